"""A game as it was played and shown."""

from dataclasses import dataclass
from typing import Literal

from grader.assignments.tic_tac_toe.decks import Script, Starter, rival
from grader.assignments.tic_tac_toe.screen.display import Frame
from grader.assignments.tic_tac_toe.screen.grid import View
from grader.sandbox.base import Outcome
from reference.tic_tac_toe.game import Refusal
from reference.tic_tac_toe.rules import EMPTY, marks_on

Result = Literal["win", "draw"]


@dataclass(frozen=True)
class Step:
    """One entry and the screen that followed. A game's first step has no entry."""

    entry: str | None
    meaning: int | Refusal | None  # the cell, or why the entry must be refused
    before: str
    due: str | None  # whose turn it was, which is unknown until a first mark has appeared
    mark: str | None  # the one that the move put down
    after: str  # with the mark that the program chose, and the computer's reply
    reply: int | None
    result: Result | None  # by the rules, for `after`
    frame: Frame
    view: View
    outcome: Outcome | None

    @property
    def cell(self) -> int | None:
        return self.meaning if isinstance(self.meaning, int) else None

    @property
    def last_cell(self) -> int | None:
        return self.cell if self.reply is None else self.reply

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
class Game:
    starter: Starter  # as seen, or else as asked for
    steps: tuple[Step, ...]
    afterwards: Step | None  # an entry after the end, which shows whether the game is really over
    # In a program that gives the starter the same mark every time: whether this is its other starter.
    exchanged: bool = False

    def script(self, last: int) -> Script:
        moves = tuple(step.entry for step in self.steps[: last + 1] if step.entry is not None)
        return Script(format=1, starter=rival(self.starter) if self.exchanged else self.starter, moves=moves)
