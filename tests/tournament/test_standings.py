import random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from grader.model.errors import UsageError
from grader.tournament.standings import Estimate, estimate, ranked, read_standings
from grader.tournament.views import axis_over


def test_a_known_interval():
    found = estimate([0, 2] * 50)
    assert (found.mean, found.margin) == (1, pytest.approx(1.96 / 99**0.5, rel=1e-4))


def test_intervals_hold_the_true_mean_about_95_times_in_100():
    chance = random.Random(1)
    # As lopsided as poker: many small losses and a few large wins, for a mean of 0.
    estimates = [estimate(chance.choices([-1500, 4500], [3, 1], k=400)) for _ in range(1000)]
    assert 930 <= sum(each.low <= 0 <= each.high for each in estimates) <= 970


def test_ties_share_the_better_rank_and_its_points():
    gains = {"d": [0, 0], "c": [1, 3], "b": [3, 1], "a": [5, 5]}
    entries = ranked(gains, [0, 0], max_points=4)
    assert [(e.student_id, e.rank, e.points) for e in entries] == [
        ("a", 1, 4),
        ("b", 2, 3),
        ("c", 2, 3),
        ("d", 4, 1),
    ]


def test_differences_game_by_game_see_through_shared_luck():
    chance = random.Random(2)
    luck = [chance.gauss(0, 1000) for _ in range(500)]
    gains = {"best": [each + 5 for each in luck], "steady": luck, "noisy": luck[::-1]}
    entries = {entry.student_id: entry for entry in ranked(gains, luck, 0)}
    assert entries["steady"].gain.high > entries["best"].gain.mean
    assert {name for name, entry in entries.items() if entry.may_be_best} == {"best", "noisy"}
    assert entries["best"].over_baseline.low == pytest.approx(5)


@given(st.lists(st.builds(Estimate, st.integers(-(10**6), 10**6), st.integers(0, 10**4)), min_size=1))
def test_the_axis_takes_in_every_interval(estimates):
    axis = axis_over(estimates)
    assert 0 in axis.ticks and 2 <= len(axis.ticks) <= 11
    assert all(0 <= axis.share(each.low) <= axis.share(each.high) <= 1 for each in estimates)


def test_a_newer_format_is_refused(tmp_path):
    assert read_standings(tmp_path) is None
    (tmp_path / "tournament.json").write_text('{"format": 2}')
    with pytest.raises(UsageError, match="newer"):
        read_standings(tmp_path)
