"""The announced rulings, which a rubric's `rules` block sets."""

from dataclasses import dataclass
from typing import Literal

from reference.blackjack import BlackjackRules


@dataclass(frozen=True)
class Rules(BlackjackRules):
    bust_may_be_a_loss: bool = True
    suit_num_form: Literal["two_lists", "pairs"] = "two_lists"
    list_order: Literal["strongest_first", "weakest_first"] = "strongest_first"
    wheel: bool = True
    third_pair_kicker: bool = True
