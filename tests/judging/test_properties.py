"""A seeded slice of `benchmarks/properties.py`, for every game."""

from functools import cache

import pytest

from tests import corpus, properties

TRIED = {"pairs": 2, "triples": 1, "unwritten": 1, "strategies": 1}


@pytest.fixture(scope="module")
def sweeper_for(grade_sample):
    return cache(lambda assignment: properties.Sweeper(assignment, grade_sample))


@pytest.mark.parametrize(
    ("assignment", "changes"),
    [
        pytest.param(assignment, changes, id=f"{assignment}-{properties.name_of(changes)}")
        for assignment in corpus.ASSIGNMENTS
        for kind, most in TRIED.items()
        for changes in properties.sweep(assignment, kind, most, largest=3)
    ],
)
@pytest.mark.long
def test_no_fix_lowers_the_score_and_nothing_else_is_charged(assignment, changes, sweeper_for):
    sweeper = sweeper_for(assignment)
    assert sweeper.lowered(changes) == []
    assert sweeper.stray(changes) == []
