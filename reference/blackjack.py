"""What a blackjack hand is worth, and who wins."""

from collections.abc import Callable
from dataclasses import dataclass
from enum import IntEnum
from typing import Literal, NamedTuple

from reference.numbered_cards import ACE, Numbers, rank_of

LIMIT = 21
Count = Callable[[Numbers], int]


@dataclass(frozen=True)
class BlackjackRules:
    two_blackjacks: Literal["draw", "player", "host"] = "draw"
    long_21_is_blackjack: bool = False  # 21 from three cards or more


class Outcome(IntEnum):
    BUST = 0
    LOSS = 1
    DRAW = 2
    BLACKJACK = 3
    WIN = 4


class Standing(NamedTuple):
    total: int
    bust: bool
    blackjack: bool


def hard_total(cards: Numbers) -> int:
    return sum(min(rank_of(card) + 1, 10) for card in cards)


def total(cards: Numbers) -> int:
    hard = hard_total(cards)
    return hard + 10 if hard + 10 <= LIMIT and ACE in map(rank_of, cards) else hard


def standing(cards: Numbers, rules: BlackjackRules, count: Count = total) -> Standing:
    points = count(cards)
    return Standing(
        points, points > LIMIT, points == LIMIT and (len(cards) == 2 or rules.long_21_is_blackjack)
    )


def outcome(player: Standing, host: Standing, rules: BlackjackRules) -> Outcome:
    if player.bust:
        return Outcome.BUST
    if player.blackjack and host.blackjack:
        return {"draw": Outcome.DRAW, "player": Outcome.BLACKJACK, "host": Outcome.LOSS}[rules.two_blackjacks]
    if player.blackjack or host.blackjack:
        return Outcome.BLACKJACK if player.blackjack else Outcome.LOSS
    if host.bust or player.total > host.total:
        return Outcome.WIN
    return Outcome.DRAW if player.total == host.total else Outcome.LOSS
