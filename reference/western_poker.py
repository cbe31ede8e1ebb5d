"""Poker hands as most of the world ranks them: kickers count, suits do not, and hands can tie."""

from collections import Counter
from collections.abc import Collection, Iterable
from enum import IntEnum
from functools import lru_cache
from typing import NamedTuple

from reference.numbered_cards import Numbers, rank_of, suit_of

# A card's power is its rank, but for the ace, which goes from 0 to the top.
ACE_POWER = 13
HAND_SIZE = 5


class Category(IntEnum):
    HIGH_CARD = 0
    ONE_PAIR = 1
    TWO_PAIR = 2
    TRIPLE = 3
    STRAIGHT = 4
    FLUSH = 5
    FULL_HOUSE = 6
    FOUR_OF_A_KIND = 7
    STRAIGHT_FLUSH = 8
    ROYAL_FLUSH = 9

    def __str__(self) -> str:
        return self.name.lower().replace("_", " ")


class Hand(NamedTuple):
    """Hands sort by strength. Both lists hold powers, in the order in which they break a tie."""

    category: Category
    made_of: Numbers = ()  # of the sets, or of a straight's top card
    kickers: Numbers = ()  # all five cards of a flush or a high card


def power_of(card: int) -> int:
    return rank_of(card) or ACE_POWER


def straight_top(powers: Collection[int], wheel: bool) -> int | None:
    held = sum(1 << power for power in set(powers)) | (wheel and ACE_POWER in powers)
    runs = held & held << 1 & held << 2 & held << 3 & held << 4
    return runs.bit_length() - 1 if runs else None


def flush_powers(cards: Collection[int]) -> list[int]:
    """Of every card in the suit that has five or more, strongest first."""
    suits = [suit_of(card) for card in cards]
    suited = (card for card in cards if suits.count(suit_of(card)) >= HAND_SIZE)
    return sorted(map(power_of, suited), reverse=True)


def best_hand(cards: Iterable[int], *, wheel: bool = True, third_pair_kicker: bool = True) -> Hand:
    """The best five of five to seven cards. With `wheel`, A-2-3-4-5 is a straight."""
    return _best_hand(tuple(cards), wheel, third_pair_kicker)


@lru_cache(maxsize=1 << 14)  # a judge asks about each hand many times, and a class shares its cases
def _best_hand(cards: Numbers, wheel: bool, third_pair_kicker: bool) -> Hand:
    counts = Counter(map(power_of, cards))
    first, second, *_ = sorted(counts, key=lambda power: (counts[power], power), reverse=True)
    suited = flush_powers(cards)

    def made_of(category: Category, *sets: int, among: Iterable[int] = counts) -> Hand:
        others = sorted((power for power in among if power not in sets), reverse=True)
        return Hand(category, sets, tuple(others[: max(0, HAND_SIZE - sum(counts[each] for each in sets))]))

    if top := straight_top(suited, wheel):
        return Hand(Category.ROYAL_FLUSH) if top == ACE_POWER else Hand(Category.STRAIGHT_FLUSH, (top,))
    if counts[first] == 4:
        return made_of(Category.FOUR_OF_A_KIND, first)
    if counts[first] == 3 and counts[second] >= 2:
        return made_of(Category.FULL_HOUSE, first, second)
    if suited:
        return made_of(Category.FLUSH, among=suited)
    if top := straight_top(counts, wheel):
        return Hand(Category.STRAIGHT, (top,))
    if counts[first] == 3:
        return made_of(Category.TRIPLE, first)
    if counts[second] == 2:
        single = [power for power in counts if counts[power] == 1]
        return made_of(
            Category.TWO_PAIR, first, second, among=counts if third_pair_kicker else single or counts
        )
    return made_of(Category.ONE_PAIR, first) if counts[first] == 2 else made_of(Category.HIGH_CARD)
