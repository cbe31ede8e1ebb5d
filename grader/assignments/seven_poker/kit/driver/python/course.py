"""The `course` module that a port imports under grading. The driver's game plays its part."""

import deckgrader_wire as wire
from deckgrader_runtime import RAND_MAX, rand, srand

__all__ = ["RAND_MAX", "Course", "Player_AI", "rand", "srand"]


class _NoGame:
    """What the course's functions do while the port is being imported: nothing."""

    def __getattr__(self, name: str) -> object:
        return lambda *arguments: []


game = _NoGame()


class Player_AI:
    """Its hidden cards are kept by the game, so that every look at them is seen."""

    def __init__(self, seat: int) -> None:
        self.money = 10000
        self._revive(seat)

    def _revive(self, seat: int) -> None:
        from poker import Condition

        self.name = self._seat = seat
        self.table = Condition()
        self.my_table_cards = []
        self.table_cards = ""

    def get_mine(self) -> list:
        game.course_called(wire.GET_MINE)
        return game.hand_of(self._seat)

    @property
    def _my_cards(self) -> list:
        game.course_called(wire.LOOK_UP)
        return game.hand_of(self._seat)

    @_my_cards.setter
    def _my_cards(self, cards: list) -> None:
        game.course_called(wire.LOOK_UP)

    @property
    def _mine(self) -> object:
        game.course_called(wire.LOOK_UP)
        return type(self.table)()


class Course:
    def first_draw_AI(self, ai: list) -> None:
        game.course_called(wire.FIRST_DRAW_AI, ai)

    def verify_cards_AI(self, ai: list) -> None:
        game.course_called(wire.VERIFY_CARDS_AI, ai)

    def show_table_AI(self, ai: list) -> None:
        game.course_called(wire.SHOW_TABLE_AI, ai)

    def go_or_die_AI(self, user: object, ai: list, set: int) -> None:
        game.course_called(wire.GO_OR_DIE_AI, ai)

    def show_result_AI(self, ai: list) -> None:
        game.course_called(wire.SHOW_RESULT_AI, ai)

    def draw_AI(self, one: Player_AI) -> None:
        game.draw_called(one)


def _read_cards(cards: list, condition: object) -> None:
    game.course_called(wire.LOOK_UP)
