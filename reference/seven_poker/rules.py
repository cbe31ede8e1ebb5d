"""The fixed numbers of the game, and the rulings that a course may change."""

from dataclasses import dataclass, field
from typing import Literal

USER = 0
SEATS = (0, 1, 2, 3)
STARTING_MONEY = 10000
STAKES = {1: 100, 2: 200, 3: 400, 4: 800}  # by set
FIRST_CARDS = 3
LAST_SET = 4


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
