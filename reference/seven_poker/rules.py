"""The fixed numbers of the game, and the rulings that a course may change."""

from dataclasses import dataclass, field
from typing import Literal

USER = 0
SEATS = (0, 1, 2, 3)
STARTING_MONEY = 10000
FIRST_CARDS = 3
LAST_SET = 4
HIGHEST_STAKE = 10000  # so that a long series stays within an `int`


@dataclass(frozen=True)
class Rules:
    # What the shuffle does with a value that it has drawn before: draw again, or count up to a free one.
    used_value: Literal["skip", "next_free"] = "skip"
    face_up_cards: Literal[1, 2] = 1  # of the first three
    last_card_face_down: bool = False
    leader_chosen: Literal["each_draw", "once"] = "each_draw"
    dead_seats_burn: bool = False  # whether a card is thrown away at each dead seat's turn
    mine_at_showdown: bool = True  # whether `user.mine` must be right when `show_result` ends
    second_pair_decides: bool = True  # before the suit, between two pairs with the same higher pair
    straight_suit_from: Literal["top", "lowest"] = "top"  # the card that settles equal straights
    exact_output: bool = False
    # More ways to print something, by its usual spelling: {"Two Pair": ("Dos Pares",), "S": ("Picas",)}.
    spellings: dict[str, tuple[str, ...]] = field(default_factory=dict, hash=False)
    ace_low_straight: bool = False  # whether A-2-3-4-5 is a straight: the lowest, with `num` 1
    stakes: tuple[int, int, int, int] = (100, 200, 400, 800)  # what going costs in sets 1 to 4

    def __post_init__(self) -> None:
        if not all(0 < stake <= HIGHEST_STAKE for stake in self.stakes):
            raise ValueError(f"each of `stakes` must be from 1 to {HIGHEST_STAKE}")

    def stake(self, set_number: int) -> int:
        """Nothing is paid before set 1."""
        return (0, *self.stakes)[set_number]
