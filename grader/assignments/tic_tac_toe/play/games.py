"""Plays one game, following the program's own board from move to move, and records it."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import Literal, cast

from grader.assignments.tic_tac_toe.decks import Script, Starter, rival
from grader.assignments.tic_tac_toe.play.calibration import Calibration
from grader.assignments.tic_tac_toe.play.launcher import COINS, Launcher, RunningProgram, Typist
from grader.assignments.tic_tac_toe.screen.display import Frame
from grader.assignments.tic_tac_toe.screen.grid import ScreenView
from grader.sandbox.base import Outcome
from reference.tic_tac_toe.game import COMPUTER, Refusal, meaning_of
from reference.tic_tac_toe.rules import EMPTY, MARKS, Rules, free_cells, marks_on, other, placed

GameResult = Literal["win", "draw"]


@dataclass(frozen=True)
class Exchange:
    """One entry and the screen that followed. A game's first step has no entry."""

    entry: str | None
    meaning: int | Refusal | None  # the cell, or why the entry must be refused
    before: str
    due: str | None  # whose turn it was, which is unknown until a first mark has appeared
    mark: str | None  # the one that the move put down
    after: str  # with the mark that the program chose, and the computer's reply
    reply: int | None
    result: GameResult | None  # by the rules, for `after`
    frame: Frame
    view: ScreenView
    outcome: Outcome | None
    typed: str = ""  # the entry in the program's own convention

    @property
    def cell(self) -> int | None:
        return self.meaning if isinstance(self.meaning, int) else None

    @property
    def last_cell(self) -> int | None:
        return self.cell if self.reply is None else self.reply

    @property
    def last_mark(self) -> str:
        """Empty if no move was made."""
        return "" if self.last_cell is None else self.after[self.last_cell]

    @property
    def went_on(self) -> bool:
        """Whether the program took this as one more move of the same game."""
        shown = self.view.board
        return self.cell is not None and shown is not None and marks_on(shown) > marks_on(self.before)

    @property
    def landed(self) -> bool:
        shown = self.view.board
        return self.cell is not None and shown is not None and shown[self.cell] != EMPTY


@dataclass(frozen=True)
class PlayedGame:
    starter: Starter  # as seen, or else as asked for
    steps: tuple[Exchange, ...]
    afterwards: Exchange | None  # an entry after the end, which shows whether the game is really over
    # In a program that gives the starter the same mark every time: whether this is its other starter.
    exchanged: bool = False

    def script(self, last: int) -> Script:
        moves = tuple(step.entry for step in self.steps[: last + 1] if step.entry is not None)
        return Script(format=1, starter=rival(self.starter) if self.exchanged else self.starter, moves=moves)


# After a refusal a program asks again at once, or waits for Enter first, or asks for Y alone.
Recovery = Literal["at_once", "enter", "y_alone"]
# The next entry, given the steps so far.
Chooser = Callable[[Sequence[Exchange]], str | None]


@dataclass(frozen=True)
class AdaptivePlan:
    starter: Starter
    choose: Chooser


GamePlan = Script | AdaptivePlan


def _next_entry(plan: GamePlan, steps: Sequence[Exchange]) -> str | None:
    if isinstance(plan, AdaptivePlan):
        return plan.choose(steps)
    return plan.moves[len(steps) - 1] if len(steps) <= len(plan.moves) else None


class GameRunner:
    """Plays games against one program, with the random numbers that let the wanted player start."""

    def __init__(self, launcher: Launcher, calibration: Calibration, rules: Rules) -> None:
        self.launcher, self.calibration, self.rules = launcher, calibration, rules
        self.coins: dict[Starter, str] = {}
        self.exchanging_coin: str | None = None

    def find_starters(self) -> list[PlayedGame]:
        """Toss one coin after another, until each player has started. Returns the games begun."""
        games = []
        for coin in COINS:
            games.append(self._play(Script(format=1, moves=()), coin, "at_once"))
            if any(step.landed for step in games[-1].steps):
                self.coins.setdefault(games[-1].starter, coin)
            if len(self.coins) > 1 or self.launcher.exhausted:
                return games
        # The coin may choose between two named players, of whom the starter always gets the same mark.
        for coin, game in zip(COINS, games, strict=True):
            if self._names_in(game) != self._names_in(games[0]) and not self.rules.computer_opponent:
                self.coins[rival(game.starter)] = self.exchanging_coin = coin
                return games[:1]
        return games

    def _names_in(self, game: PlayedGame) -> list[str]:
        lines = map(self.calibration.vocabulary.words, game.steps[0].view.text)
        return [word for words in lines for word in words if word not in MARKS]

    def play(self, plan: GamePlan, *, repeats_mark: bool = False) -> PlayedGame:
        """With `repeats_mark`, a program that asks for each move's mark is always given the first one."""
        person_starts = (coin for starter, coin in self.coins.items() if starter != COMPUTER)
        coin = self.coins.get(plan.starter) or next(person_starts, COINS[0])
        game = self._play(plan, coin, "at_once", repeats_mark)
        if not _stalled(game.steps):
            return game
        recoveries: list[Recovery] = (
            ["enter", "y_alone"] if len(self.calibration.convention.move) > 1 else ["enter"]
        )
        retries = (self._play(plan, coin, recovery) for recovery in recoveries)
        return next(
            (retry for retry in retries if not _stalled(retry.steps) and not _broke(retry.steps)), game
        )

    def _play(self, plan: GamePlan, coin: str, recovery: Recovery, repeats_mark: bool = False) -> PlayedGame:
        with self.launcher.session(coin, self.calibration.convention.opening) as session:
            game = _GameInProgress(session, self.calibration, self.rules, recovery)
            game.repeats_mark = repeats_mark
            while game.is_open and (entry := _next_entry(plan, game.steps)) is not None:
                game.enter(entry)
            # Only one more move can show that the last entry left the game as it should.
            if game.is_open:
                game.enter(game.any_move())
            exchanged = coin == self.exchanging_coin
            return PlayedGame(game.starter or plan.starter, tuple(game.steps), game.afterwards(), exchanged)


def _broke(steps: Iterable[Exchange]) -> bool:
    return any(step.outcome and not step.result for step in steps)


def _stalled(steps: Sequence[Exchange]) -> bool:
    """Whether the move after a refusal did not appear where it was meant to."""
    return any(
        isinstance(earlier.meaning, str) and step.cell is not None and not step.landed and not step.outcome
        for earlier, step in pairwise(steps)
    )


class _GameInProgress:
    def __init__(
        self, session: RunningProgram, calibration: Calibration, rules: Rules, recovery: Recovery
    ) -> None:
        self.session, self.calibration, self.rules, self.recovery = session, calibration, rules, recovery
        self.typist, self.repeats_mark = Typist(session, calibration.vocabulary), False
        self.starter: Starter | None = None
        self._due: str | None = None
        self._held_x: str | None = None  # set while the program has an X and asks again for its Y
        self._out_of_step = False
        view, board = calibration.grid.read(session.first_frame), rules.empty_board
        # Other boards illustrate the instructions.
        is_empty = board in view.boards and not rules.computer_opponent
        view = replace(view, boards=(board,) if is_empty else view.boards[-1:])
        if rules.computer_opponent and view.board and marks_on(view.board):
            board, self.starter, self._due = view.board, "computer", other(view.board.strip(EMPTY)[0])
        first = Exchange(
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
        """One that ends no game if there is any, and with the first field that the program holds."""
        board = self.steps[-1].after

        def drawback(cell: int) -> tuple[bool, bool]:
            elsewhere = self._held_x not in (
                None,
                self.calibration.convention.lines(self.rules.entry(cell), self.rules)[0],
            )
            return elsewhere, self.rules.ends_game(placed(board, cell, self._due or "X"), cell)

        return self.rules.entry(min(free_cells(board) or [0], key=drawback))

    def enter(self, entry: str) -> None:
        if step := self._step(entry):
            self.steps.append(step)

    def afterwards(self) -> Exchange | None:
        last = self.steps[-1]
        if last.outcome or not last.result:
            return None
        if EMPTY in last.after:
            return self._step(self.any_move())
        if self.calibration.asks_for_move(last.frame) or self.calibration.results.read(last.view.text):
            return None
        frame = self.session.type("")
        view = self.calibration.grid.read(frame)
        return replace(last, before=last.after, frame=frame, view=view, outcome=self.session.outcome)

    def _step(self, entry: str) -> Exchange | None:
        before, due = self.steps[-1].after, self._due
        meaning = meaning_of(entry, before, self.rules)
        if (frame := self._type(entry, refused=isinstance(meaning, str))) is None:
            self._out_of_step = True
            return None
        view = self.calibration.grid.read(frame)
        step = Exchange(
            entry, meaning, before, due, None, before, None, None, frame, view, self.session.outcome
        )
        step = replace(step, typed=self.typist.take_typed())
        return step if isinstance(meaning, str) else self._moved(step, meaning)

    def _moved(self, step: Exchange, cell: int) -> Exchange:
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
        result: GameResult | None = "win" if won else None if EMPTY in after else "draw"
        return replace(step, mark=mark, after=after, reply=reply, result=result)

    def _reply(self, step: Exchange, board: str, mark: str) -> int | None:
        shown = step.view.board or board
        if new := [cell for cell in free_cells(board) if shown[cell] == mark]:
            return new[0]
        # The computer's last move need not be drawn.
        over = step.outcome or self.calibration.results.read(step.view.text)
        last = self.rules.winning_cells(board, mark) or (free_cells(board) if board.count(EMPTY) == 1 else [])
        return last[0] if over and last else None

    def _type(self, entry: str, refused: bool) -> Frame | None:
        """None if the program holds another first field than the entry's."""
        calibration, typist, convention = self.calibration, self.typist, self.calibration.convention
        x, *rest = convention.lines(entry, self.rules)
        enter = not convention.keys
        if self._due and not self.repeats_mark:
            typist.mark = self._due
        if self._held_x is None:
            if not isinstance(self.steps[-1].meaning, str) or calibration.asks_for_move(typist.frame):
                self._add_to_last_screen(typist.answer(convention.before))
            frame = typist.type(x, enter=enter)
            if got_x := bool(rest) and (not refused or frame.silent or calibration.asks_for_y(frame)):
                frame = frame if self.session.outcome else typist.type(rest[0], enter=enter)
        elif got_x := bool(rest) and x == self._held_x:
            frame = typist.type(rest[0], enter=enter)
        else:
            return None
        lacks_word = len(entry.split()) == 1 and len(convention.names) == 2 and enter
        if refused and frame.silent and lacks_word:
            frame = self.session.type(x, enter=True)
        if not refused or calibration.asks_about_move(frame):
            frame += typist.answer(convention.after)
        if refused and self.recovery == "enter":
            frame += typist.type("")
        elif self.rules.computer_opponent and not (refused or convention.after or self._awaits_person(frame)):
            frame += typist.type("")  # a pause before the computer's move, or before its win
        holds_x = refused and got_x and (self.recovery == "y_alone" or calibration.asks_for_y(frame))
        self._held_x = x if holds_x else None
        return frame

    def _add_to_last_screen(self, frame: Frame) -> None:
        """Whose turn it is may be said only once the question before the move has been answered."""
        if not frame.silent:
            last = self.steps[-1]
            view = replace(last.view, text=last.view.text + self.calibration.grid.read(frame).text)
            self.steps[-1] = replace(last, view=view)

    def _awaits_person(self, frame: Frame) -> bool:
        calibration = self.calibration
        return calibration.asks_for_move(frame) or bool(
            calibration.results.read(calibration.grid.read(frame).text)
        )
