"""Cards as the numbers 0 to 51: card i has rank `i % 13`, of which 0 is the ace, and suit `i // 13`."""

from collections import Counter
from collections.abc import Iterable

from reference.cards import ACE as ACE_NUM
from reference.cards import CLOVER, DIAMOND, HEART, SPADE, Card, parse_cards

Numbers = tuple[int, ...]

PACK = range(52)
ACE, JACK = 0, 10
_CARDS = [Card(num, suit) for suit in (SPADE, HEART, DIAMOND, CLOVER) for num in (ACE_NUM, *range(2, 14))]


def rank_of(card: int) -> int:
    return card % 13


def suit_of(card: int) -> int:
    return card // 13


def name_of(card: int) -> str:
    return str(_CARDS[card])


def names_of(cards: Iterable[int]) -> str:
    return " ".join(map(name_of, cards))


def parse_numbers(text: str) -> Numbers:
    """From names such as `SA H10`, none of which may come twice."""
    cards = tuple(map(_CARDS.index, parse_cards(text)))
    if repeated := [card for card, count in Counter(cards).items() if count > 1]:
        raise ValueError(f"{names_of(repeated)} is there twice; a deck has one of each card")
    return cards


def rest_of_pack(cards: Iterable[int]) -> Numbers:
    return tuple(sorted(set(PACK) - set(cards)))
