from dataclasses import dataclass
from datetime import datetime, timedelta

import pytest
from hypothesis import given
from hypothesis import strategies as st

from grader.intake.versions import choose_version
from grader.rubric.late_policy import LatePolicy

DUE = datetime(2026, 4, 12, 23, 59)


@dataclass(frozen=True)
class Version:
    content: str
    minutes_late: int | None
    points: float | None = 0
    place: str = ""

    @property
    def name(self):
        return f"{self.content}.tar.gz"

    @property
    def submitted_at(self):
        return None if self.minutes_late is None else DUE + timedelta(minutes=self.minutes_late)


def choose(counts, *versions, extension=""):
    late = LatePolicy(
        deadline=f"{DUE:%F %R}", time_zone="Asia/Seoul", grace_minutes=10, penalty_a_day=10, counts=counts
    )
    return choose_version(versions, late, extension, lambda version: version.points)


STUB, PERFECT = Version("stub", -60, 5), Version("perfect", 31, 90)


@pytest.mark.parametrize(
    ("counts", "versions", "chosen"),
    [
        ("last_on_time", [STUB, PERFECT], "stub"),
        ("last_on_time", [Version("first", 31), Version("second", 90)], "second"),
        ("last", [STUB, PERFECT], "perfect"),
        ("last", [Version("good", -60, 90), Version("worse", 31, 5)], "worse"),
        ("best", [STUB, PERFECT], "perfect"),
        ("best", [Version("good", -90, 90), Version("worse", -60, 5)], "good"),
        ("best", [Version("good", -60, 85), PERFECT], "good"),
        ("best", [Version("equal after the penalty", -60, 80), PERFECT], "equal after the penalty"),
        ("best", [Version("first", -90, 80), Version("second", -60, 80)], "second"),
        ("best", [Version("a", None, 80), Version("b", None, 70)], "a"),
    ],
)
def test_which_version_counts(counts, versions, chosen):
    selection = choose(counts, *versions)
    assert (selection.chosen.content, selection.doubt) == (chosen, None)


def test_a_late_version_that_was_passed_over_is_explained_and_goes_to_a_person():
    flags = {flag.code: flag for flag in choose("last_on_time", STUB, PERFECT).flags}
    assert (flags["late_version"].kind, flags["late_version_passed_over"].kind) == ("warning", "review")
    for fact in ("perfect.tar.gz", "2026-04-13 00:30", "2026-04-12 23:59"):
        assert fact in flags["late_version"].message.say()


@pytest.mark.parametrize(
    "selection",
    [
        choose("last", STUB, PERFECT),
        choose("best", STUB, PERFECT),
        choose("last_on_time", STUB, PERFECT, extension="1"),
        choose("last_on_time", Version("perfect", -90), STUB, PERFECT),
    ],
    ids=["last", "best", "an extension", "the same work came on time too"],
)
def test_nothing_else_is_called_passed_over(selection):
    assert [flag.code for flag in selection.flags] == ["other_versions"]


def test_best_asks_a_person_about_a_version_without_a_score():
    selection = choose("best", STUB, Version("unreadable", -30, None))
    assert (selection.chosen, [flag.kind for flag in selection.flags]) == (STUB, ["warning", "review"])


@pytest.mark.parametrize("minutes", [None, -60])
def test_versions_that_no_time_tells_apart_are_a_doubt(minutes):
    assert choose("last_on_time", STUB, Version("other", minutes)).doubt


@given(
    st.sampled_from(["last_on_time", "last", "best"]),
    st.lists(
        st.builds(
            lambda points, minutes: Version(str(points), minutes, points),
            st.sampled_from([0, 50, 55, 90]),
            st.sampled_from([-90, -60, 31, 3000]),
        ),
        min_size=1,
        max_size=5,
    ),
    st.randoms(),
)
def test_order_and_copies_change_nothing_and_the_same_work_is_never_later(counts, versions, random):
    selection = choose(counts, *versions)
    assert choose(counts, *random.sample(versions * 2, 2 * len(versions))).chosen == selection.chosen or (
        selection.doubt
    )
    alike = [each.minutes_late for each in versions if each.content == selection.chosen.content]
    assert selection.chosen.minutes_late == min(alike)
    assert sorted(each.content for each in selection.versions) == sorted({each.content for each in versions})
