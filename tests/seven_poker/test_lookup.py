import random
import shutil
import subprocess
from itertools import combinations, combinations_with_replacement

import pytest

from grader.assignments.seven_poker.lookup import STORED, cpp_lookup, generated, python_lookup
from reference.cards import FULL_DECK, RANKS, SUITS, Card
from reference.seven_poker.hands import evaluate

MAIN = """
#include <cstdio>
#include "lookup.h"
int main() {
    int count, nums[52], shapes[52], found[4];
    while (scanf("%d", &count) == 1) {
        for (int i = 0; i < count; i++) scanf("%d %d", nums + i, shapes + i);
        look_up(nums, shapes, count, found);
        printf("%d %d %d %d\\n", found[0], found[1], found[2], found[3]);
    }
}
"""


@pytest.fixture(scope="module", params=["python", "cpp"])
def look_up_all(request, tmp_path_factory):
    if request.param == "python":
        module = {}
        exec(python_lookup(), module)
        return lambda hands: [module["look_up"](hand) for hand in hands]
    if not shutil.which("g++"):
        pytest.skip("install g++")
    folder = tmp_path_factory.mktemp("lookup")
    (folder / "lookup.h").write_text(cpp_lookup())
    (folder / "main.cpp").write_text(MAIN)
    subprocess.run(["g++", "-std=c++98", "-pedantic-errors", "main.cpp"], cwd=folder, check=True)

    def run(hands):
        text = "\n".join(f"{len(hand)} " + " ".join(f"{n} {s}" for n, s in hand) for hand in hands)
        done = subprocess.run([folder / "a.out"], input=text, capture_output=True, text=True, check=True)
        return [tuple(map(int, line.split())) for line in done.stdout.splitlines()]

    return run


def every_kind_of_hand():
    """Every multiset of ranks, and every flush, with suits and other cards at random."""
    chance = random.Random(1)
    for size in range(1, 8):
        for ranks in combinations_with_replacement(RANKS, size):
            if all(ranks.count(rank) <= 4 for rank in ranks):
                yield [Card(r, s) for r in set(ranks) for s in chance.sample(SUITS, ranks.count(r))]
    for size in range(5, 8):
        for ranks in combinations(RANKS, size):
            suit = chance.choice(SUITS)
            others = [card for card in FULL_DECK if card.shape != suit]
            yield [Card(rank, suit) for rank in ranks] + chance.sample(others, 7 - size)


@pytest.fixture(scope="module")
def hands():
    return list(every_kind_of_hand())


def test_the_table_agrees_with_the_reference(look_up_all, hands):
    assert look_up_all(hands) == [evaluate(hand) for hand in hands]


def test_the_table_for_ace_low_straights_agrees_too(hands):
    exec(python_lookup(ace_low=True), module := {})
    wheels = [hand for hand in hands if {card.num for card in hand} >= {14, 2, 3, 4}]
    assert [module["look_up"](hand) for hand in wheels] == [evaluate(hand, ace_low=True) for hand in wheels]


def test_cards_from_a_broken_deck_are_passed_over(look_up_all):
    broken = [[], [(0, 0), (1, 4), (15, 1), (9, 5), (-3, -3)], [(9, 2)] * 6, FULL_DECK]
    assert look_up_all(broken) == [(0, 0, 0, 0), (0, 0, 0, 0), (0, 9, 2, 0), evaluate(FULL_DECK[:7])]


def test_the_stored_diagram_is_that_of_the_reference():
    is_current = STORED.read_text() == generated()
    assert is_current, "run: python -m grader.assignments.seven_poker.lookup"
