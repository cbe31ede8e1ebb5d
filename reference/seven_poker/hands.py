"""The best combination in a set of cards, and which of two is better."""

from collections.abc import Collection
from enum import IntEnum
from typing import NamedTuple

from reference.cards import ACE, SUITS, Card
from reference.seven_poker.rules import Rules


class Combination(IntEnum):
    TOP = 0
    ONE_PAIR = 1
    TWO_PAIR = 2
    TRIPLE = 3
    STRAIGHT = 4
    FLUSH = 5
    FULL_HOUSE = 6
    FOUR_CARD = 7
    STRAIGHT_FLUSH = 8
    ROYAL_STRAIGHT_FLUSH = 9

    @property
    def label(self) -> str:
        return self.name.replace("_", " ").title()


class Condition(NamedTuple):
    name: int  # a Combination, in a correct one
    num: int
    shape: int
    pair: int = 0


# The fields that mean something. The others are never compared.
COMPARED_FIELDS: dict[int, tuple[str, ...]] = {
    Combination.TOP: ("name", "num", "shape"),
    Combination.ONE_PAIR: ("name", "num", "shape"),
    Combination.TWO_PAIR: ("name", "num", "shape", "pair"),
    Combination.TRIPLE: ("name", "num"),
    Combination.STRAIGHT: ("name", "num", "shape"),
    Combination.FLUSH: ("name", "num", "shape"),
    Combination.FULL_HOUSE: ("name", "num"),
    Combination.FOUR_CARD: ("name", "num"),
    Combination.STRAIGHT_FLUSH: ("name", "num", "shape"),
    Combination.ROYAL_STRAIGHT_FLUSH: ("name", "shape"),
}
RUN = 5
LOW_ACE = 1  # the `num` of A-2-3-4-5, where that is a straight

Strength = tuple[int, int, int, int]


def evaluate(cards: Collection[Card], ace_low: bool = False) -> Condition:
    """The best combination in one to seven distinct cards. With `ace_low`, A-2-3-4-5 is a straight."""
    # A set of ranks is an integer with one bit a rank.
    suited = [0] * (len(SUITS) + 1)
    for rank, suit in cards:
        suited[suit] |= 1 << rank
    _, a, b, c, d = suited
    held = a | b | c | d
    twice = (a & b) | (c & d) | ((a | b) & (c | d))
    thrice = (a & b & (c | d)) | (c & d & (a | b))

    def of_rank(name: Combination, rank: int, pair: int = 0) -> Condition:
        return Condition(name, rank, best_suit(cards, rank), pair)

    flush = next((suit for suit in SUITS if suited[suit].bit_count() >= RUN), 0)
    if flush and (runs := _run_starts(suited[flush], ace_low)):
        lowest = _highest(runs)
        royal = lowest + RUN - 1 == ACE
        return Condition(
            Combination.ROYAL_STRAIGHT_FLUSH if royal else Combination.STRAIGHT_FLUSH, lowest, flush
        )
    if fours := a & b & c & d:
        return of_rank(Combination.FOUR_CARD, _highest(fours))
    if thrice and twice.bit_count() > 1:
        return of_rank(Combination.FULL_HOUSE, _highest(thrice))
    if flush:
        return Condition(Combination.FLUSH, _highest(suited[flush]), flush)
    if runs := _run_starts(held, ace_low):
        return of_rank(Combination.STRAIGHT, _highest(runs))
    if thrice:
        return of_rank(Combination.TRIPLE, _highest(thrice))
    if twice.bit_count() > 1:
        higher = _highest(twice)
        return of_rank(Combination.TWO_PAIR, higher, _highest(twice ^ (1 << higher)))
    if twice:
        return of_rank(Combination.ONE_PAIR, _highest(twice))
    return of_rank(Combination.TOP, _highest(held))


def best_suit(cards: Collection[Card], rank: int) -> int:
    return max([suit for num, suit in cards if num == rank or (num, rank) == (ACE, LOW_ACE)])


def table_strength(table: Condition, rules: Rules) -> Strength:
    """Orders `table`s, to find who is dealt first."""
    second = table.pair if table.name == Combination.TWO_PAIR and rules.second_pair_decides else 0
    return (table.name, table.num, second, table.shape)


def showdown_strength(cards: Collection[Card], rules: Rules) -> Strength:
    """Orders whole hands. No two hands from one deck tie."""
    name, num, second, suit = table_strength(evaluate(cards, rules.ace_low_straight), rules)
    if name == Combination.STRAIGHT and rules.straight_suit_from == "top":
        suit = best_suit(cards, num + RUN - 1)
    return (name, num, second, suit)


def _run_starts(ranks: int, ace_low: bool) -> int:
    if ace_low:
        ranks |= ranks >> ACE << LOW_ACE
    return ranks & ranks >> 1 & ranks >> 2 & ranks >> 3 & ranks >> 4


def _highest(ranks: int) -> int:
    return ranks.bit_length() - 1
