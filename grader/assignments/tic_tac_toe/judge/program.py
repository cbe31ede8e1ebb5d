"""Judges all of a program's games together, which alone show its words for turns, numbers and winners."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass
from itertools import product

from grader.assignments.tic_tac_toe.judge.moves import (
    Fault,
    Judgement,
    MoveCheck,
    broke,
    judge_game,
    last_words,
)
from grader.assignments.tic_tac_toe.play.calibration import Calibration
from grader.assignments.tic_tac_toe.play.games import Exchange, PlayedGame
from grader.assignments.tic_tac_toe.screen.text import (
    COMPUTER,
    PERSON,
    Announcement,
    Mover,
    Text,
    Vocabulary,
    Words,
    find_counter,
    find_turn_signs,
    is_number,
)
from reference.tic_tac_toe.rules import EMPTY, MARKS, Rules, marks_on, other


class ProgramJudge:
    def __init__(self, games: Sequence[PlayedGame], calibration: Calibration, rules: Rules) -> None:
        self.calibration, self.rules = calibration, rules
        ended = [game for game in games if self._stopped(game)]
        # A win on the last move teaches nothing, since it may have been taken for a draw.
        wins = [game for game in ended if game.steps[-1].result == "win" and EMPTY in game.steps[-1].after]
        draws = [game for game in ended if game.steps[-1].result == "draw"]
        by_patterns = {text: calibration.results.read(text) for text in map(last_words, (*wins, *draws))}
        calibration.results.learn(map(last_words, wins), map(last_words, draws))
        # An ending that says something, in words that the patterns don't know or mistake.
        self.strange_ending = next(
            (
                news
                for text, said in by_patterns.items()
                if (news := calibration.results.news(text))
                and (not said or said != calibration.results.read(text))
            ),
            None,
        )
        self.judgements = [judge_game(game, calibration, rules) for game in games]
        self.text = TextJudge(self.judgements, calibration.vocabulary, rules)
        self.checks = [check for each in self.judgements for check in self._checks(each)]

    def checks_of(self, game: PlayedGame) -> list[MoveCheck]:
        """Of one more game, by what the others taught."""
        return self._checks(judge_game(game, self.calibration, self.rules))

    def _checks(self, judgement: Judgement) -> list[MoveCheck]:
        return [*map(self.text.reconsidered, judgement.checks), *self.text.checks(judgement)]

    def _stopped(self, game: PlayedGame) -> bool:
        last, after = game.steps[-1], game.afterwards
        asks_again = not last.outcome and self.calibration.asks_for_move(last.frame)
        return not (asks_again or broke(last.outcome) or (after and EMPTY in last.after and after.went_on))


@dataclass(frozen=True)
class Prompt:
    """A screen on which a move is asked for."""

    game: PlayedGame
    index: int

    @property
    def step(self) -> Exchange:
        return self.game.steps[self.index]

    @property
    def text(self) -> Text:
        return self.step.view.text

    @property
    def follows_refusal(self) -> bool:
        return any(isinstance(step.meaning, str) for step in self.game.steps[: self.index + 1])

    @property
    def player(self) -> Mover | None:
        """Whoever did move next."""
        step = next((step for step in self.game.steps[self.index + 1 :] if step.cell is not None), None)
        if step is None or step.mark is None or not step.landed or step.due not in (None, step.mark):
            return None
        return _player(step.mark, self.game)


class TextJudge:
    """Learns a program's habits from all its games, and then holds each game to them."""

    def __init__(self, judgements: Sequence[Judgement], vocabulary: Vocabulary, rules: Rules) -> None:
        self.rules = rules
        plain = [prompt for each in judgements for prompt in _prompts(each) if not prompt.follows_refusal]
        turns = [(prompt.text, player) for prompt in plain if (player := prompt.player)]
        self.turns_were_seen = len({player.mark for _, player in turns}) > 1
        signs = [] if rules.computer_opponent else find_turn_signs(turns, vocabulary)
        self.sign = next(iter(signs), None)
        self._plain, self._vocabulary = plain, vocabulary
        self._find_counter(plain, vocabulary)
        words = [
            ({word for line in text for word in vocabulary.words(line)}, who.mark) for text, who in turns
        ]
        # Two sets may be the players' numbers.
        self.numbers_stand_still = len({frozenset(filter(is_number, each)) for each, _ in words}) <= 2
        said = ({frozenset(each) for each, mark in words if mark == side} for side in MARKS)
        self.same_words_for_both = not set.isdisjoint(*said)
        # Each name, with the sign that it belongs to and its side there.
        self.names = {
            name: (sign, side)
            for sign in signs
            if not any(sign.contradicts(*turn) for turn in turns)
            for side in (True, False)
            for name in sign.names(side)
        }
        wins = [(said, each.game, index) for each in judgements for index, said in each.wins]
        # If turns and results always disagree, it is the one that calls X or the starter 2 that is wrong.
        self.turns_are_exchanged = (
            {self._is_right(*win) for win in wins} == {False}
            and all(said.player(self.names) in ("1", "2") for said, _, _ in wins)
            and self.names.keys().isdisjoint(MARKS)
            and "2" in self.names
            and self.names["2"][1]
        )
        if self.turns_are_exchanged:
            self.names = {}
        self._ambiguous = any(said.is_ambiguous(self._known_names) for said, _, _ in wins)
        self._unnamed = [
            (win[0], _winner(*win[1:], rules.computer_opponent))
            for win in wins
            if self._is_right(*win) is None
        ]
        self.names_differ, self.names_are_usual = _weigh_names(self._unnamed)
        # A good computer never loses, and then there is no second announcement to compare with.
        if rules.computer_opponent and len({game.steps[at].reply is None for _, game, at in wins}) == 1:
            self.names_differ = True

    def _find_counter(self, prompts: Sequence[Prompt], vocabulary: Vocabulary) -> None:
        """Against a computer, either all the moves or the person's own may be counted."""
        self.counter, self.counts_from_zero = None, False
        for own_moves, first in product((False, True) if self.rules.computer_opponent else (False,), (1, 0)):
            self.own_moves, self.first_number = own_moves, first
            self.counter = find_counter([(each.text, self._number(each)) for each in prompts], vocabulary)
            if self.counter:
                made = any(self.counter.counts_moves_made(each.text) for each in prompts)
                self.counts_from_zero = first == 0 and not made
                return

    def shows(self, number_after: Callable[[int], int]) -> bool:
        """Whether the screens show this number, given how many moves have been made."""
        numbered = [(each.text, number_after(marks_on(each.step.after))) for each in self._plain]
        counter = find_counter(numbered, self._vocabulary)
        return counter is not None and not any(counter.contradicts(*each) for each in numbered)

    def _number(self, prompt: Prompt) -> int:
        return marks_on(prompt.step.after) // (2 if self.own_moves else 1) + self.first_number

    def checks(self, judgement: Judgement) -> Iterator[MoveCheck]:
        # A refusal that was mishandled is charged as that, whatever the screen then says.
        mishandled = any(check.fault and check.item.startswith("input.") for check in judgement.checks)
        for prompt in _prompts(judgement):
            if not (mishandled and prompt.follows_refusal):
                yield from self._turn(prompt)
                yield from self._move_number(prompt)
        for index, said in judgement.wins:
            right = self._is_right(said, judgement.game, index)
            fault: Fault | None = "wrong_winner" if right is False else None
            if right is None and not self.names_differ:
                fault = "no_winner"
            yield MoveCheck.at("result.winner", judgement.game, index, fault)

    def reconsidered(self, check: MoveCheck) -> MoveCheck:
        """A move that leaves no mark, yet is counted and passes the turn, was played and is not drawn."""
        if check.fault != "not_played" or not (self.counter and self.sign and check.step.due):
            return check
        prompt, mover = Prompt(check.game, check.index), _player(check.step.due, check.game)
        counted = self.counter.contradicts(prompt.text, self._number(prompt) - 1)
        return (
            check.with_fault("not_drawn") if counted and self.sign.contradicts(prompt.text, mover) else check
        )

    @property
    def guessed_names(self) -> bool:
        return self._ambiguous or (bool(self._unnamed) and self.names_differ and not self.names_are_usual)

    @property
    def _known_names(self) -> Collection[str]:
        return (PERSON, COMPUTER) if self.rules.computer_opponent else self.names

    def _turn(self, prompt: Prompt) -> Iterator[MoveCheck]:
        fault: Fault | None
        if self.rules.computer_opponent:  # only the person is ever asked
            fault = None if any(char.isalpha() for line in prompt.text for char in line) else "no_turn"
        elif (player := prompt.player) is None or not self.turns_were_seen:
            return
        elif self.sign is None:
            fault = "no_turn"
        else:
            wrong = self.turns_are_exchanged or self.sign.contradicts(prompt.text, player)
            fault = "wrong_turn" if wrong else None
        if prompt.index or fault != "no_turn":
            yield MoveCheck.at("screen.turn", prompt.game, prompt.index, fault)

    def _move_number(self, prompt: Prompt) -> Iterator[MoveCheck]:
        if self.counter is None:
            if marks_on(prompt.step.after) > 1:
                yield MoveCheck.at("screen.move_number", prompt.game, prompt.index, "no_number")
        else:
            wrong = self.counts_from_zero or self.counter.contradicts(prompt.text, self._number(prompt))
            yield MoveCheck.at(
                "screen.move_number", prompt.game, prompt.index, "wrong_number" if wrong else None
            )

    def _is_right(self, said: Announcement, game: PlayedGame, index: int) -> bool | None:
        """None if nobody is named in a way that is known."""
        winner = _winner(game, index, self.rules.computer_opponent)
        if said.is_ambiguous(self._known_names):  # flagged, for a person to read
            return True
        name = said.player(self._known_names)
        if name is None:
            return None
        if name in MARKS:
            is_winner = name == winner.mark
        elif self.rules.computer_opponent:
            is_winner = (name == COMPUTER) == (game.steps[index].reply is not None)
        else:
            sign, side = self.names[name]
            is_winner = side == winner.side(sign.by_mark)
        return is_winner == (said.kind == "win")


def _prompts(judgement: Judgement) -> list[Prompt]:
    return [Prompt(judgement.game, index) for index in judgement.prompts]


def _winner(game: PlayedGame, index: int, against_computer: bool) -> Mover:
    step = game.steps[index]
    mark = step.mark or "X"
    if against_computer:  # where it is the person who may be Player 1, whoever starts
        return Mover(mark, True) if step.reply is None else Mover(other(mark), False)
    return _player(mark, game)


def _player(mark: str, game: PlayedGame) -> Mover:
    return Mover(mark, (mark == game.starter) != game.exchanged)


def _weigh_names(wins: Sequence[tuple[Announcement, Mover]]) -> tuple[bool, bool]:
    """Whether each winner has a word of their own, and whether that is 1 for X or for the starter."""
    for by_mark in (True, False):
        sides: dict[bool, list[Words]] = defaultdict(list)
        for said, winner in wins:
            sides[winner.side(by_mark)].append(said.surroundings[1])
        own = {
            side: set.intersection(*map(set, lines)).difference(*sides[not side])
            for side, lines in list(sides.items())
        }
        if len(own) == 2 and all(own.values()):
            return True, {word for word in own[True] if is_number(word)} in ({"1"}, {"0"})
    return False, False
