"""Plays one game, following the program's own board from move to move."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import Literal, cast

from grader.assignments.tic_tac_toe.decks import Starter, rival
from grader.assignments.tic_tac_toe.play.acquaintance import Acquaintance
from grader.assignments.tic_tac_toe.play.console import COINS, Console, Session
from grader.assignments.tic_tac_toe.play.record import Game, Result, Step
from grader.assignments.tic_tac_toe.screen.display import Frame
from reference.tic_tac_toe.game import COMPUTER, meaning_of
from reference.tic_tac_toe.rules import EMPTY, MARKS, Rules, free_cells, marks_on, other, placed

# After a refusal a program asks again at once, or waits for Enter first, or asks for Y alone.
Recovery = Literal["at_once", "enter", "y_alone"]
# The next entry, given the steps so far.
Chooser = Callable[[Sequence[Step]], str | None]


@dataclass(frozen=True)
class Case:
    starter: Starter
    choose: Chooser


def scripted(starter: Starter, entries: Sequence[str]) -> Case:
    return Case(starter, lambda steps: entries[len(steps) - 1] if len(steps) <= len(entries) else None)


class Opponent:
    """The person at the keyboard."""

    def __init__(self, console: Console, known: Acquaintance, rules: Rules) -> None:
        self.console, self.known, self.rules = console, known, rules
        self.coins: dict[Starter, str] = {}
        self.exchanging_coin: str | None = None

    def find_starters(self) -> list[Game]:
        """Toss one coin after another, until each player has started. Returns the games begun."""
        games = []
        for coin in COINS:
            games.append(self._play(scripted("X", ()), coin, "at_once"))
            if any(step.landed for step in games[-1].steps):
                self.coins.setdefault(games[-1].starter, coin)
            if len(self.coins) > 1 or self.console.exhausted:
                return games
        # The coin may choose between two named players, of whom the starter always gets the same mark.
        for coin, game in zip(COINS, games, strict=True):
            if self._names_in(game) != self._names_in(games[0]) and not self.rules.computer_opponent:
                self.coins[rival(game.starter)] = self.exchanging_coin = coin
                return games[:1]
        return games

    def _names_in(self, game: Game) -> list[str]:
        lines = map(self.known.vocabulary.words, game.steps[0].view.text)
        return [word for words in lines for word in words if word not in MARKS]

    def play(self, case: Case) -> Game:
        person_starts = (coin for starter, coin in self.coins.items() if starter != COMPUTER)
        coin = self.coins.get(case.starter) or next(person_starts, COINS[0])
        game = self._play(case, coin, "at_once")
        if not _stalled(game.steps):
            return game
        recoveries: list[Recovery] = (
            ["enter", "y_alone"] if self.known.manner.typing == "apart" else ["enter"]
        )
        retries = (self._play(case, coin, recovery) for recovery in recoveries)
        return next(
            (retry for retry in retries if not _stalled(retry.steps) and not _broke(retry.steps)), game
        )

    def _play(self, case: Case, coin: str, recovery: Recovery) -> Game:
        with self.console.session(coin, self.known.manner.opening) as session:
            table = _Table(session, self.known, self.rules, recovery)
            while table.is_open and (entry := case.choose(table.steps)) is not None:
                table.enter(entry)
            # Only one more move can show that the last entry left the game as it should.
            if table.is_open:
                table.enter(table.any_move())
            exchanged = coin == self.exchanging_coin
            return Game(table.starter or case.starter, tuple(table.steps), table.afterwards(), exchanged)


def _broke(steps: Iterable[Step]) -> bool:
    return any(step.outcome and not step.result for step in steps)


def _stalled(steps: Sequence[Step]) -> bool:
    """Whether the move after a refusal did not appear where it was meant to."""
    return any(
        isinstance(earlier.meaning, str) and step.cell is not None and not step.landed and not step.outcome
        for earlier, step in pairwise(steps)
    )


class _Table:
    def __init__(self, session: Session, known: Acquaintance, rules: Rules, recovery: Recovery) -> None:
        self.session, self.known, self.rules, self.recovery = session, known, rules, recovery
        self.starter: Starter | None = None
        self._due: str | None = None
        self._held_x: str | None = None  # set while the program has an X and asks again for its Y
        self._out_of_step = False
        view, board = known.grid.read(session.first_frame), rules.empty_board
        # Other boards illustrate the instructions.
        is_empty = board in view.boards and not rules.computer_opponent
        view = replace(view, boards=(board,) if is_empty else view.boards[-1:])
        if rules.computer_opponent and view.board and marks_on(view.board):
            board, self.starter, self._due = view.board, "computer", other(view.board.strip(EMPTY)[0])
        first = Step(
            None,
            None,
            rules.empty_board,
            None,
            None,
            board,
            None,
            None,
            session.first_frame,
            view,
            session.outcome,
        )
        self.steps = [first]

    @property
    def is_open(self) -> bool:
        last = self.steps[-1]
        stuck = last.cell is not None and not last.went_on
        return not (last.outcome or last.result or stuck or self._out_of_step)

    def any_move(self) -> str:
        """One that ends no game if there is any, and in the column that the program holds."""
        board = self.steps[-1].after

        def drawback(cell: int) -> tuple[bool, bool]:
            elsewhere = self._held_x not in (
                None,
                self.known.manner.lines(self.rules.entry(cell), self.rules)[0],
            )
            return elsewhere, self.rules.ends_game(placed(board, cell, self._due or "X"), cell)

        return self.rules.entry(min(free_cells(board) or [0], key=drawback))

    def enter(self, entry: str) -> None:
        if step := self._step(entry):
            self.steps.append(step)

    def afterwards(self) -> Step | None:
        last = self.steps[-1]
        if last.outcome or not last.result:
            return None
        if EMPTY in last.after:
            return self._step(self.any_move())
        if self.known.asks_for_move(last.frame) or self.known.announcer.read(last.view.text):
            return None
        frame = self.session.type("")
        view = self.known.grid.read(frame)
        return replace(last, before=last.after, frame=frame, view=view, outcome=self.session.outcome)

    def _step(self, entry: str) -> Step | None:
        before, due = self.steps[-1].after, self._due
        meaning = meaning_of(entry, before, self.rules)
        if (frame := self._type(entry, refused=isinstance(meaning, str))) is None:
            self._out_of_step = True
            return None
        view = self.known.grid.read(frame)
        step = Step(entry, meaning, before, due, None, before, None, None, frame, view, self.session.outcome)
        return step if isinstance(meaning, str) else self._moved(step, meaning)

    def _moved(self, step: Step, cell: int) -> Step:
        shown = step.view.board or step.before
        seen = shown[cell] if step.landed and step.went_on else None
        if self.rules.computer_opponent and step.due:
            seen = step.due
        mark = seen or step.due or "X"
        if seen and not self.starter:
            self.starter = cast(Starter, seen)
        after, reply = placed(step.before, cell, mark), None
        if self.rules.computer_opponent and not self.rules.ends_game(after, cell):
            reply = self._reply(step, after, other(mark))
            after = after if reply is None else placed(after, reply, other(mark))
        self._due = mark if self.rules.computer_opponent else other(mark)
        won = self.rules.completed(after, cell if reply is None else reply)
        result: Result | None = "win" if won else None if EMPTY in after else "draw"
        return replace(step, mark=mark, after=after, reply=reply, result=result)

    def _reply(self, step: Step, board: str, mark: str) -> int | None:
        shown = step.view.board or board
        if new := [cell for cell in free_cells(board) if shown[cell] == mark]:
            return new[0]
        # The computer's last move need not be drawn.
        over = step.outcome or self.known.announcer.read(step.view.text)
        last = self.rules.winning_cells(board, mark) or (free_cells(board) if board.count(EMPTY) == 1 else [])
        return last[0] if over and last else None

    def _type(self, entry: str, refused: bool) -> Frame | None:
        """None if the program holds another column than the entry's."""
        known, session = self.known, self.session
        x, *rest = known.manner.lines(entry, self.rules)
        if self._held_x is None:
            frame = session.type(x)
            if got_x := bool(rest) and (not refused or frame.silent or known.asks_for_y(frame)):
                frame = frame if session.outcome else session.type(rest[0])
        elif got_x := bool(rest) and x == self._held_x:
            frame = session.type(rest[0])
        else:
            return None
        if refused and frame.silent and len(entry.split()) == 1:  # it waits for a second word
            frame = session.type(x)
        if self.recovery == "enter" if refused else known.manner.pauses:
            frame += session.type("")
        elif self.rules.computer_opponent and not (refused or self._awaits_person(frame)):
            frame += session.type("")  # a pause before the computer's move, or before its win
        holds_x = refused and got_x and (self.recovery == "y_alone" or known.asks_for_y(frame))
        self._held_x = x if holds_x else None
        return frame

    def _awaits_person(self, frame: Frame) -> bool:
        known = self.known
        return known.asks_for_move(frame) or bool(known.announcer.read(known.grid.read(frame).text))
