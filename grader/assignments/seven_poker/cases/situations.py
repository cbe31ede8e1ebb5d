"""The hands and contests that each expose one rule, and how cards are drawn for them.

A pattern has one word a card. A number is that many ranks above a base, which runs through its
whole range; `x`, `y`, `z` and `w` are different ranks; `A` is the ace. A suffix of `a` to `d`
stands for one suit, the same throughout. `|` parts the hands of a contest.
"""

from collections.abc import Iterator, Sequence
from random import Random
from typing import NamedTuple

from grader.assignments.seven_poker.cases.case import HAND_SIZE
from grader.assignments.seven_poker.codes import ALL_CODES, usual_condition, without
from reference.cards import ACE, RANKS, SUITS
from reference.seven_poker.hands import Combination

TOP, PAIR, TWO_PAIR, TRIPLE, STRAIGHT, FLUSH, FULL_HOUSE, FOUR, STRAIGHT_FLUSH, ROYAL = Combination
RUNS = (STRAIGHT, STRAIGHT_FLUSH, ROYAL)
SUITED = (FLUSH, STRAIGHT_FLUSH, ROYAL)
_TRIES = 40


class Situation(NamedTuple):
    pattern: str
    combination: Combination
    games: int = 8
    base: int | None = None  # fixes the base's rank


PLAIN = {
    TOP: Situation("x", TOP, 13),
    PAIR: Situation("x x", PAIR, 26),
    TWO_PAIR: Situation("x x y y", TWO_PAIR, 26),
    TRIPLE: Situation("x x x", TRIPLE, 26),
    STRAIGHT: Situation("0 1 2 3 4", STRAIGHT, 27),
    FLUSH: Situation("xa ya za wa va", FLUSH, 26),
    FULL_HOUSE: Situation("x x x y y", FULL_HOUSE, 26),
    FOUR: Situation("x x x x", FOUR, 26),
    STRAIGHT_FLUSH: Situation("0a 1a 2a 3a 4a", STRAIGHT_FLUSH, 27),
    ROYAL: Situation("0a 1a 2a 3a 4a", ROYAL, 12, base=10),
}

HANDS = {
    **{combination.name.lower(): situation for combination, situation in PLAIN.items()},
    "lowest_top": Situation("0 1 2 3 5 6 7", TOP, 6),
    "ace_to_five": Situation("A 0 1 2 3", TOP, base=2),
    "ace_to_six": Situation("A 0 1 2 3 4", STRAIGHT, 4, base=2),
    "jack_to_two": Situation("9 10 11 A 0", TOP, 4, base=2),
    "queen_to_three": Situation("10 11 A 0 1", TOP, 4, base=2),
    "king_to_four": Situation("11 A 0 1 2", TOP, 4, base=2),
    "run_of_four": Situation("0 1 2 3", TOP, 10),
    "run_of_four_with_pair": Situation("0 1 1 2 3", PAIR, 10),
    "pair_across_five_ranks": Situation("0 2 2 3 4", PAIR, 9),
    "run_with_gap": Situation("0 1 2 4 5 6", TOP),
    "four_suited": Situation("xa ya za wa", TOP),
    "three_pairs": Situation("x x y y z z", TWO_PAIR, 20),
    "ten_to_ace": Situation("0 1 2 3 4", STRAIGHT, base=10),
    **{f"pair_at_{n}_of_run": Situation(f"0 1 2 3 4 {n}", STRAIGHT, 9) for n in range(5)},
    "two_pairs_in_run": Situation("0 1 1 2 3 3 4", STRAIGHT, 6),
    "both_ends_paired": Situation("0 0 1 2 3 4 4", STRAIGHT, 9),
    "triple_in_run": Situation("0 1 2 2 2 3 4", STRAIGHT, 6),
    "triple_starts_run": Situation("0 0 0 1 2 3 4", STRAIGHT, 6),
    "run_of_six": Situation("0 1 2 3 4 5", STRAIGHT),
    "run_of_seven": Situation("0 1 2 3 4 5 6", STRAIGHT, 7),
    "run_below_two": Situation("0 1 2 3 4 6 7", STRAIGHT, 6),
    "run_above_two": Situation("0 1 3 4 5 6 7", STRAIGHT, 6),
    "run_below_pair": Situation("0 1 2 3 4 6 6", STRAIGHT, 6),
    "run_with_four_suited": Situation("0a 1a 2a 3a 4b", STRAIGHT, 6),
    "lowest_flush": Situation("0a 1a 2a 3a 5a", FLUSH),
    "flush_with_ace": Situation("Aa xa ya za wa", FLUSH),
    "flush_below_ace": Situation("Ab xa ya za wa va", FLUSH),
    "flush_of_six": Situation("xa ya za wa va ua", FLUSH, 14),
    "flush_of_seven": Situation("xa ya za wa va ua ta", FLUSH, 10),
    "flush_with_top_paired": Situation("0a 1a 3a 4a 6a 6b", FLUSH),
    "flush_with_triple": Situation("xa ya za wa va x x", FLUSH, 6),
    "flush_with_two_pairs": Situation("xa ya za wa va x y", FLUSH, 6),
    "flush_beside_run": Situation("0a 1a 2a 3a 4b xa", FLUSH),
    "flush_beside_run_at_ends": Situation("0a 1a 2b 3a 4a xa", FLUSH),
    "flush_beside_ten_to_ace": Situation("0b 1a 2a 3a 4a xa", FLUSH, 6, base=10),
    "suited_ace_to_five": Situation("Aa 0a 1a 2a 3a", FLUSH, 6, base=2),
    "suited_queen_to_three": Situation("10a 11a Aa 0a 1a", FLUSH, 4, base=2),
    "two_triples": Situation("x x x y y y", FULL_HOUSE, 16),
    "triple_and_two_pairs": Situation("x x x y y z z", FULL_HOUSE, 16),
    "four_with_pair": Situation("x x x x y y", FOUR),
    "four_with_triple": Situation("x x x x y y y", FOUR),
    "suited_run_of_six": Situation("0a 1a 2a 3a 4a 5a", STRAIGHT_FLUSH),
    "suited_run_of_seven": Situation("0a 1a 2a 3a 4a 5a 6a", STRAIGHT_FLUSH, 6),
    "suited_run_below_plain": Situation("0a 1a 2a 3a 4a 5b", STRAIGHT_FLUSH),
    "suited_run_below_suited": Situation("0a 1a 2a 3a 4a 6a", STRAIGHT_FLUSH, 7),
    "suited_run_above_suited": Situation("0a 2a 3a 4a 5a 6a", STRAIGHT_FLUSH, 6),
    "suited_run_with_pairs": Situation("0a 1a 2a 3a 4a 0 2", STRAIGHT_FLUSH),
    "suited_run_with_triple": Situation("0a 1a 2a 3a 4a 4 4", STRAIGHT_FLUSH, 4),
    "suited_run_with_ace": Situation("0a 1a 2a 3a 4a Aa", STRAIGHT_FLUSH),
    "nine_to_king_with_ace": Situation("0a 1a 2a 3a 4a Ab", STRAIGHT_FLUSH, 4, base=9),
    "royal_with_nine": Situation("0a 1a 2a 3a 4a 5a", ROYAL, 4, base=9),
    "royal_with_eight": Situation("0a 1a 2a 3a 4a 5a 6a", ROYAL, 4, base=8),
    "royal_with_pairs": Situation("0a 1a 2a 3a 4a 0 4", ROYAL, 6, base=10),
    "royal_with_low_card": Situation("0a 1a 2a 3a 4a xa", ROYAL, 4, base=10),
}

CONTESTS = {
    "same_top": Situation("0 | 0", TOP, 16, base=ACE),
    "same_king": Situation("0 | 0", TOP, 8, base=13),
    "same_pair": Situation("x x | x x", PAIR, 26),
    "same_higher_pair": Situation("4 4 0 0 | 4 4 2 2", TWO_PAIR, 18),
    "close_second_pairs": Situation("2 2 0 0 | 2 2 1 1", TWO_PAIR, 11),
    "same_two_pairs": Situation("x x y y | x x y y", TWO_PAIR, 24),
    "crossed_pairs": Situation("3 3 0 0 | 2 2 1 1", TWO_PAIR, 10),
    "same_run": Situation("0 1 2 3 4 | 0 1 2 3 4", STRAIGHT, 36),
    "same_run_top_paired": Situation("0 1 2 3 4 4 | 0 1 2 3 4", STRAIGHT, 18),
    "same_run_tops_paired": Situation("0 1 2 3 4 4 | 0 1 2 3 4 4", STRAIGHT, 9),
    "same_run_one_longer": Situation("0 1 2 3 4 5 | 1 2 3 4 5", STRAIGHT),
    "three_same_runs": Situation("0 1 2 3 4 | 0 1 2 3 4 | 0 1 2 3 4", STRAIGHT, 18),
    "next_run": Situation("0 1 2 3 4 | 1 2 3 4 5", STRAIGHT),
    "same_flush_top": Situation("7a 0a 1a 3a 6a | 7b 0b 2b 4b 5b", FLUSH, 24),
    "crossed_full_houses": Situation("2 2 2 0 0 | 1 1 1 3 3", FULL_HOUSE, 10),
    "same_suited_run": Situation("0a 1a 2a 3a 4a | 0b 1b 2b 3b 4b", STRAIGHT_FLUSH, 18),
    "two_royals": Situation("0a 1a 2a 3a 4a | 0b 1b 2b 3b 4b", ROYAL, 16, base=10),
}

# Face-up cards, which decide who is dealt first.
TABLES = (
    "x | x",
    "x x | x x",
    "x x | y y",
    "x x y y | x x z z",
    "2 2 0 0 | 2 2 1 1",
    "x x y y | x x y y",
    "3 3 0 0 | 2 2 1 1",
    "x x x | y y z z",
    "x x x | y y y",
    "x x x x | y y y",
)


def cores(pattern: str, base: int | None, number: int, random: Random) -> list[bytes] | None:
    """The cards that a pattern names, if they exist. Successive numbers step through the ranks."""
    words = pattern.replace("|", " ").split()
    reach = max((int(word.rstrip("abcd")) for word in words if word[0].isdigit()), default=0)
    base = base or RANKS[number % (len(RANKS) - reach)]
    first = RANKS[number % len(RANKS)]
    others = random.sample([rank for rank in RANKS if rank != first], 6)
    ranks = {"A": ACE, **dict(zip("xyzwvut", [first, *others], strict=True))}
    suits = dict(zip("abcd", random.sample(SUITS, len(SUITS)), strict=True))
    hands: list[bytes] = []
    used: set[int] = set()
    for part in pattern.split("|"):
        hand = []
        for word in part.split():
            name = word.rstrip("abcd")
            rank = ranks[name] if name in ranks else base + int(name)
            wanted = [suits[word[-1]]] if name != word else SUITS
            if not (free := [rank * 8 + suit for suit in wanted if rank * 8 + suit not in used]):
                return None
            hand.append(random.choice(free))
            used.add(hand[-1])
        hands.append(bytes(hand))
    return hands


def draw(situations: Sequence[Situation], number: int, random: Random) -> list[bytes]:
    """Whole hands, each with its pattern's cards first and its situation's combination."""
    return next(hands for hands in _attempts(situations, number, random) if hands)


def _attempts(situations: Sequence[Situation], number: int, random: Random) -> Iterator[list[bytes] | None]:
    while True:
        for _ in range(_TRIES):
            yield _attempt(situations, number, random)
        number += 1  # these ranks don't allow it


def _attempt(situations: Sequence[Situation], number: int, random: Random) -> list[bytes] | None:
    wanted = []
    for index, situation in enumerate(situations):
        found = cores(situation.pattern, situation.base, random.randrange(999) if index else number, random)
        if found is None:
            return None
        wanted += [(core, situation.combination) for core in found]
    used = b"".join(core for core, _ in wanted)
    if len(set(used)) < len(used):
        return None
    hands = []
    for core, combination in wanted:
        if (hand := filled(core, combination, without(ALL_CODES, used), random)) is None:
            return None
        hands.append(hand)
        used += hand
    return hands


def filled(core: bytes, combination: int, spare: bytes, random: Random) -> bytes | None:
    if len(core) >= 5 and usual_condition(core).name != combination:
        return None
    for _ in range(_TRIES):
        hand = core + bytes(random.sample(spare, HAND_SIZE - len(core)))
        if usual_condition(hand).name == combination:
            return hand
    return None
