"""Mutants of a solution to a built-in game."""

import pytest

from grader.assignments.card_judge.cases import questions
from tests.guides import ROOT
from tests.handins import edited
from tests.mutants.proofs import assert_closes_the_gaps, catches, grader_of, proved

SOLUTION = ROOT / "fixtures/submissions/card_judge/solutions/python/judge.py"


@pytest.mark.long
def test_a_mistake_that_only_another_seed_shows_gets_a_deck(tmp_path):
    asked = (each for each in questions("mutants 0", 1) if each.function == "poker_hand" and not each.seat)
    hand = sorted(next(each.player for each in asked if len(each.player) == 7))
    rare = f"def poker_hand(n):\n    if sorted(hands[n]) == {hand} and n > 0 * n:\n        return [10]\n"
    model = edited(SOLUTION.read_text(), "def poker_hand(n):\n", rare)
    stated = {"extends": "card_judge", "languages": ["python"], "model": "model"}
    proof = proved(
        grader_of(tmp_path, stated, {"model/judge.py": model}), "n >= 0 * n", "points(cards) >= 21"
    )
    assert sorted(tried.outcome for tried in proof.results.values()) == ["caught", "survived"]
    (catch,) = catches(proof).values()
    assert_closes_the_gaps(
        grader_of(tmp_path, {**stated, "decks": ["decks"]}, {"decks/a.yaml": catch.line}), proof
    )
