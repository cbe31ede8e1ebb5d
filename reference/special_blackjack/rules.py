"""The announced rulings, which a rubric's `rules` block sets."""

from collections.abc import Mapping
from dataclasses import dataclass
from enum import IntEnum
from typing import Literal

from reference.blackjack import BlackjackRules
from reference.numbered_cards import Numbers, parse_numbers

NONE = -1  # no card, or no saved chips


class Effect(IntEnum):
    SHIELD = 1
    PEEK = 2
    DISCARD = 4
    SEE_HOST = 8
    HIT_TWICE = 16
    ALL_IN = 32
    HALF_BET = 64


@dataclass(frozen=True)
class Rules(BlackjackRules):
    starting_chips: int = 100
    host_stands_on: Literal[17, 18, 19] = 19
    blackjack_pays: tuple[int, int] = (3, 2)
    draw_returns_bet: bool = True
    double_stands: bool = True
    special_cards: str = "H2 D2 S5 H3 S3 C4 D4"  # one for each effect, where a deck names none
    chained_effects: bool = False
    shield_lasts: Literal["round", "game"] = "round"
    shield_works_once: bool = True
    discard: Literal["chosen", "first"] = "chosen"
    hit_twice_stops_at_bust: bool = True
    all_in: Literal["adds", "replaces"] = "adds"
    half_bet_rounds: Literal["down", "up"] = "down"

    def __post_init__(self) -> None:
        if not 1 <= self.starting_chips <= 1_000_000:
            raise ValueError("`starting_chips` runs from 1 to 1000000")
        if not all(1 <= part <= 100 for part in self.blackjack_pays):
            raise ValueError("`blackjack_pays` is two numbers from 1 to 100, such as [3, 2]")
        if len(parse_numbers(self.special_cards)) != len(Effect):
            raise ValueError("`special_cards` names seven cards, for the effects 1, 2, 4, 8, 16, 32 and 64")


def special_array(cards: Mapping[Effect, int]) -> Numbers:
    """What `special_judge` is given: the card of each effect in turn."""
    return tuple(cards.get(effect, NONE) for effect in Effect)
