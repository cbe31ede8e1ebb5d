"""A seeded slice of `benchmarks.properties`: a fix never lowers a score, and mistakes cost nothing extra."""

import pytest

from tests import properties


@pytest.mark.parametrize(
    ("kind", "most"),
    [
        ("pairs", 2),
        ("strategies", 1),
        ("unwritten", 1),
        *(pytest.param(kind, 10, marks=pytest.mark.slow) for kind in properties.KINDS),
    ],
)
@pytest.mark.long
def test_combinations_are_scored_fairly(kind, most, grade_sample, short_schedule, no_debug_build):
    sweeper = properties.Sweeper("seven_poker", grade_sample)
    tried = list(filter(sweeper.result, properties.sweep("seven_poker", kind, most)))
    assert tried
    for changes in tried:
        assert (sweeper.lowered(changes), sweeper.stray(changes)) == ([], [])
