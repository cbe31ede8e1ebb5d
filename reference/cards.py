"""Playing cards, written as a suit's letter and a rank: `SA`, `H10`."""

from collections.abc import Iterable
from typing import NamedTuple

CLOVER, HEART, DIAMOND, SPADE = SUITS = (1, 2, 3, 4)
JACK, QUEEN, KING, ACE = 11, 12, 13, 14
RANKS = tuple(range(2, ACE + 1))

SUIT_LETTERS = {SPADE: "S", DIAMOND: "D", HEART: "H", CLOVER: "C"}
RANK_NAMES = {rank: str(rank) for rank in RANKS} | {JACK: "J", QUEEN: "Q", KING: "K", ACE: "A"}


class Card(NamedTuple):
    """Cards sort by rank, then suit."""

    num: int
    shape: int

    def __str__(self) -> str:
        return SUIT_LETTERS[self.shape] + RANK_NAMES[self.num]


FULL_DECK = tuple(Card(rank, suit) for rank in RANKS for suit in SUITS)
_BY_NAME = {str(card): card for card in FULL_DECK}


def parse_cards(text: str) -> tuple[Card, ...]:
    names = text.replace(",", " ").split()
    for name in names:
        if name.upper() not in _BY_NAME:
            raise ValueError(f"{name!r} is no card; write S, D, H or C and a rank, as in SA or H10")
    return tuple(_BY_NAME[name.upper()] for name in names)


def format_cards(cards: Iterable[Card]) -> str:
    return " ".join(map(str, cards))
