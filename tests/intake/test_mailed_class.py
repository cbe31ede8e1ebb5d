"""From two TAs' mailboxes to the gradebook, through the command."""

import csv

import pytest

from tests.handins import result_of
from tests.intake.mailboxes import LATE_POLICY, PRIVATE, two_mailboxes

RUBRIC = f"""\
format: 1
assignment: console
languages: [python]
items: {{seven: 10}}
rules: {{checks: {{seven: {{cases: [{{input: '', output: '7'}}]}}}}}}
{LATE_POLICY}
"""
RIGHT = {"main.py": "import helper\nprint(helper.SEVEN)\n", "helper.py": "SEVEN = 7\n"}
WRONG = RIGHT | {"helper.py": "SEVEN = 6\n"}


@pytest.mark.long
def test_two_mailboxes_become_a_gradebook_that_outlives_them(tmp_path, run_grade):
    course = two_mailboxes(tmp_path, RIGHT, WRONG)
    (tmp_path / "hw.yaml").write_text(RUBRIC)
    out = tmp_path / "graded"

    def scores():
        with (out / "grades.csv").open(encoding="utf-8-sig") as file:
            return {row["student_id"]: row["score"] for row in csv.DictReader(file)}

    options = ("--rubric", "hw.yaml", "--roster", course.roster, "--mapping", course.mapping)
    done = run_grade("batch", *course.inboxes, *options, code=0)
    expected = {
        name: {"right": str(10 - 2 * each.days_late), "wrong": "0", None: ""}[each.work]
        for name, each in course.students.items()
    }
    assert scores() == expected
    for name, each in course.students.items():
        assert {flag["code"] for flag in result_of(out, name)["flags"]} >= set(each.codes), each.trouble
        assert not each.noticed or f"Mail from {name}" in done.stdout + done.stderr
    assert not [file for file in out.rglob("*") if file.is_file() and PRIVATE.encode() in file.read_bytes()]

    (passed_over,) = (name for name, each in course.students.items() if "late_version" in each.codes)
    report = (out / "students" / passed_over / "report.html").read_text()
    assert "2026-04-13 00:30" in report and "settle" not in report

    (tmp_path / "ta1.mbox").unlink()
    (tmp_path / "hw.yaml").write_text(RUBRIC.replace("penalty_a_day", "counts: best, penalty_a_day"))
    run_grade("batch", code=0)
    assert scores() == expected | {passed_over: "8"}
