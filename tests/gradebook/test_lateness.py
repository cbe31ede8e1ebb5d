from datetime import datetime

import pytest

from grader.formats.dates import read_time
from grader.formats.yaml_files import load_yaml
from grader.model.errors import UsageError
from grader.rubric.late_policy import LatePolicy


def policy(**changes):
    stated = {"deadline": "2026-04-12 23:59", "time_zone": "Asia/Seoul", "penalty_a_day": 10}
    return LatePolicy(**{**stated, **changes})


@pytest.mark.parametrize(
    ("submitted", "changes", "extension", "days"),
    [
        ("2026-04-12 23:59:59", {}, "", 0),
        ("2026-04-13 00:00:00", {}, "", 1),
        ("2026-04-13 23:59:59", {}, "", 1),
        ("2026-04-14 00:00:00", {}, "", 2),
        ("2026-04-12 14:59:00+00:00", {}, "", 0),
        ("2026-04-12 15:00:00+00:00", {}, "", 1),
        ("2026-04-13 00:09:59", {"grace_minutes": 10}, "", 0),
        ("2026-04-13 00:10:00", {"grace_minutes": 10}, "", 1),
        ("2026-04-12 23:00:00", {"deadline": "2026-04-12"}, "", 0),
        ("2026-04-12 17:01:00", {"deadline": "12 April 2026, 5 PM"}, "", 1),
        ("2026-04-13 00:00:30", {"deadline": "2026-04-12 24:00"}, "", 1),
        ("2026-04-14 23:00:00", {}, "2", 0),
        ("2026-04-15 01:00:00", {}, "2일", 1),
        ("2026-04-13 11:00:00", {}, "0.5 days", 0),
        ("2026-04-20 23:00:00", {}, "2026-04-20", 0),
        ("2026-04-20 23:00:00", {}, "2026-04-20 12:00", 1),
        # A day is a day on the wall, also when the clocks go back.
        ("2026-11-01 23:30:00", {"deadline": "2026-10-31", "time_zone": "America/New_York"}, "1", 0),
        ("2026-11-01 23:30:00", {"deadline": "2026-10-31", "time_zone": "America/New_York"}, "", 1),
    ],
)
def test_days_late(submitted, changes, extension, days):
    assert policy(**changes).days_late(datetime.fromisoformat(submitted), extension) == days


@pytest.mark.parametrize(
    ("changes", "points"),
    [
        ({}, 30),
        ({"cap": 25}, 25),
        ({"penalty_a_day": "10%"}, 24),
        ({"cap": "25%"}, 20),
        ({"penalty_a_day": 50}, 80),
    ],
)
def test_the_penalty_for_three_days_on_eighty_points(changes, points):
    assert policy(**changes).penalty(80, datetime(2026, 4, 15, 9)).points == points


@pytest.mark.parametrize(
    "text",
    [
        "2026-04-03T21:05",
        "2026/04/03 21:05:00",
        "2026. 4. 3. 오후 9:05:00",
        "2026-04-03 오후 9:05",
        "2026년 4월 3일(금) 21:05",
        "2026년 4월 3일, 금요일, 21시 05분",
        "Friday, 3 April 2026, 9:05 PM",
        "Apr 3, 2026 at 9:05pm",
        "2026-04-03 12:05Z",
        "2026-04-03 21:05 KST",
        "2026-04-03 21:05 UTC+9",
    ],
)
def test_times_as_people_write_them(text):
    assert f"{policy().local(read_time(text)):%F %T}" == "2026-04-03 21:05:00"


@pytest.mark.parametrize(
    "text",
    [
        "03/04/2026 21:05",
        "26-04-13",
        "April 3",
        "21:05",
        "115.88",
        "soon",
        "2026-04-03 21:05 XYZ",
        "9" * 30,
    ],
)
def test_a_time_is_never_guessed(text):
    with pytest.raises(ValueError, match="write it like 2026-04-12 23:59"):
        read_time(text)


@pytest.mark.parametrize(
    ("line", "complaint"),
    [
        ("time_zone: Seoul", "not a time zone"),
        ("deadline: Friday", "not a whole date"),
        ("penalty_a_day: -10", "not a penalty"),
        ("cap: half", "not a penalty"),
    ],
)
def test_a_bad_policy_is_refused_with_its_file(tmp_path, line, complaint):
    good = ["deadline: 2026-04-12 23:59:00", "time_zone: Asia/Seoul", "penalty_a_day: 10%", "cap: 50"]
    file = tmp_path / "late.yaml"
    file.write_text("\n".join(good))
    assert load_yaml(file, LatePolicy).penalty(100, datetime(2026, 4, 13, 9)).points == 10
    file.write_text("\n".join(line if each[:3] == line[:3] else each for each in good))
    with pytest.raises(UsageError, match=f"late.yaml.*{complaint}"):
        load_yaml(file, LatePolicy)
