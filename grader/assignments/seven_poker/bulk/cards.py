"""Arrays of card sets and of Conditions, and the reference's evaluator over them.

A set of cards is an integer with four bits a rank, one for each suit. A Condition is an integer with
a byte for each field, from `name` down, so that it sorts as the tuple does.
"""

from functools import cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from grader.assignments.seven_poker.cases.case import HAND_SIZE
from grader.assignments.seven_poker.codes import CARDS
from grader.assignments.seven_poker.lookup import ANSWER, diagram
from reference.cards import ACE, RANKS, SUITS
from reference.seven_poker.hands import COMPARED_FIELDS, LOW_ACE, RUN, Combination, Condition
from reference.seven_poker.rules import Rules

Array = NDArray[Any]

NAME, NUM, SHAPE, PAIR = 24, 16, 8, 0  # where each field starts in a Condition
_SHIFTS = dict(zip(Condition._fields, (NAME, NUM, SHAPE, PAIR), strict=True))
# By combination: the bits of a Condition that count.
COMPARED = np.array([sum(255 << _SHIFTS[field] for field in COMPARED_FIELDS[name]) for name in Combination])

BITS = np.zeros(256, np.int64)  # by card code; none for a card that doesn't exist
BITS[list(CARDS)] = [1 << 4 * card.num + card.shape - 1 for card in CARDS.values()]
_LOWEST_SUIT = sum(1 << 4 * rank for rank in RANKS)
_BEST_SUIT = np.array([suits.bit_length() for suits in range(16)])


def size_of(cards: Array) -> Array:
    return np.bitwise_count(cards).astype(np.int64)


def set_of(pile: Array) -> Array:
    """The cards in a pile's first eight bytes. None, unless they are at most seven real, different ones."""
    size = pile & 255
    cards = np.zeros(len(pile), np.int64)
    for place in range(1, HAND_SIZE + 1):
        cards |= BITS[pile >> 8 * place & 255] * (place <= size)
    cards *= size_of(cards) == size
    return cards


def field(conditions: Array, shift: int) -> Array:
    return conditions >> shift & 255


def evaluate(cards: Array, rules: Rules) -> Array:
    """The Condition of each set. That of an empty one means nothing."""
    moves, all_root, suit_root = _walks(rules.ace_low_straight)
    best = _walk(moves, all_root, cards)
    shape = best_suit(cards, best >> 4 & 15)
    for suit in SUITS:
        suited = cards & _LOWEST_SUIT << suit - 1
        if len(many := np.flatnonzero(np.bitwise_count(suited) >= RUN)):
            flush = _walk(moves, suit_root, suited[many])
            shape[many[flush > best[many]]] = suit
            best[many] = np.maximum(flush, best[many])
    conditions: Array = (best >> 8 & 15) << NAME | (best >> 4 & 15) << NUM | shape << SHAPE | best & 15
    return conditions


def best_suit(cards: Array, ranks: Array) -> Array:
    suits: Array = _BEST_SUIT[cards >> 4 * np.where(ranks == LOW_ACE, ACE, ranks) & 15]
    return suits


def with_top_suit(conditions: Array, cards: Array) -> Array:
    """The same, but that a straight's `shape` is its top card's."""
    straight = field(conditions, NAME) == Combination.STRAIGHT
    top = best_suit(cards, (field(conditions, NUM) + RUN - 1) * straight)
    return np.where(straight, conditions & ~(255 << SHAPE) | top << SHAPE, conditions)


def table_strength(tables: Array, rules: Rules) -> Array:
    counts = (field(tables, NAME) == Combination.TWO_PAIR) & rules.second_pair_decides
    strength: Array = tables >> NUM << NUM | field(tables, PAIR) * counts << 8 | field(tables, SHAPE)
    return strength


def showdown_strength(conditions: Array, cards: Array, rules: Rules) -> Array:
    by_top = rules.straight_suit_from == "top"
    return table_strength(with_top_suit(conditions, cards) if by_top else conditions, rules)


@cache
def _walks(ace_low: bool) -> tuple[Array, int, int]:
    """The AI's lookup table, in which an answer leads to itself, so that all walks take the same steps."""
    entries, (all_root, suit_root) = diagram(ace_low)
    spread = np.array(entries, np.int32)
    moves = np.arange(ANSWER * 2 * 8, dtype=np.int32).reshape(-1, 8) >> 3
    for count in range(len(SUITS) + 1):
        moves[: len(spread) - count, count] = spread[count:]
    return moves.ravel(), all_root, suit_root


def _walk(moves: Array, root: int, cards: Array) -> Array:
    entries = np.full(len(cards), root)
    for rank in reversed(RANKS):
        entries = moves.take(entries * 8 + np.bitwise_count(cards & 15 << 4 * rank))
    return entries.astype(np.int64)
