"""What judging a game yields."""

from dataclasses import dataclass
from typing import Literal

from grader.assignments.tic_tac_toe.play.record import Game, Step

Fault = Literal[
    "broke",  # crashed, hung or quit
    "no_board",
    "wrong_board",
    "not_played",
    "not_drawn",
    "misplaced",
    "same_player",
    "accepted",
    "derailed",
    "turn_lost",
    "move_used_up",
    "missed_win",
    "late_win",
    "false_win",
    "early_draw",
    "missed_draw",
    "goes_on",
    "no_result",
    "wrong_result",
    "two_results",
    "no_winner",
    "wrong_winner",
    "no_turn",
    "wrong_turn",
    "no_number",
    "wrong_number",
    "illegal_reply",
    "win_not_taken",
    "not_blocked",
]


@dataclass(frozen=True)
class Check:
    """One rule, tried at one step. Without a fault it is evidence that the rule works."""

    item: str
    game: Game
    index: int
    fault: Fault | None = None

    @property
    def step(self) -> Step:
        return self.game.steps[self.index]
