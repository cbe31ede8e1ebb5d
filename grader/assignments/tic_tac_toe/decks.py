"""A move script: who starts, and what is typed."""

import re
from typing import Literal

from grader.judging.assignment import Deck
from reference.tic_tac_toe.game import numbers_in

LONGEST_ENTRY = 80
Starter = Literal["X", "O", "computer"]


def rival(starter: Starter) -> Starter:
    return "O" if starter == "X" else "X"


class Script(Deck, frozen=True, kw_only=True):
    starter: Starter = "X"
    moves: tuple[str, ...]

    def __post_init__(self) -> None:
        for entry in self.moves:
            if not (entry.strip() and entry.isprintable() and len(entry) <= LONGEST_ENTRY):
                raise ValueError(f"a move is one line of 1 to {LONGEST_ENTRY} printable characters")
            if re.match(r"\s*[-+]?\d+\s+[-+]?\d", entry) and not numbers_in(entry):
                raise ValueError(f"the rules don't say what `{entry}` means; put a comma after each move")
