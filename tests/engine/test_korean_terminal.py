"""Under `locale: ko`, no command prints an English sentence."""

import re
import shutil
import sys

import pytest

from grader.cli import main
from grader.gradebook.marks import Points
from tests.engine.course import ACE_LOW, LATE, RIGHT, A, B, C

# Three words in a row, outside backticks. Paths, flags and item ids hold no such run.
ENGLISH = re.compile(r"(?<![\w./-])[A-Za-z']+,? [a-z']+,? [a-z']+(?![\w/-])")
# Code, and the operating system's own words.
QUOTED = re.compile("`[^`]*`|No such file or directory")


@pytest.fixture
def grade(course, monkeypatch, capsys):
    """Through `main`, which words the errors. The system's language is English."""
    monkeypatch.setenv("LC_ALL", "C.UTF-8")
    monkeypatch.setenv("COLUMNS", "300")

    def run(line, code=0):
        monkeypatch.setattr(sys, "argv", ["grade", *line.split()])
        with pytest.raises(SystemExit) as stop:
            main()
        said = "".join(capsys.readouterr())
        assert stop.value.code == code, said
        assert re.search("[가-힣]", said) and not ENGLISH.findall(QUOTED.sub("", said)), said

    return run


def test_a_tas_week(course, grade):
    course.own_copy(f"locale: ko\ntitle: 과제\n{LATE}")
    course.hand_in(A, RIGHT)
    course.hand_in(B, ACE_LOW, "late")
    course.hand_in("homework", RIGHT + "#")
    course.write("inbox/2016000004.tar.gz", "<html>")
    course.write("roster.csv", f"학번,이메일,비고\n{A},a@students.example,\n{C},,휴학\n")
    course.write("marks.csv", f"학번,comments.readable\n{A},3\n")
    grade("regress --rubric course.yaml")
    grade("batch inbox late --rubric course.yaml --roster roster.csv")
    grade("export all.csv")
    grade("review --import marks.csv --by ta1")
    course.mark(B, "total", Points(0, 14))
    shutil.rmtree("late")
    course.hand_in(A, ACE_LOW)
    for line in ("export all.csv", "report", "batch", "batch --withdraw late", "export drafts"):
        grade(line)
    grade("send --from ta@course.example --server 127.0.0.1:1 --student 2016000003")
    grade("gradescope upload.zip --rubric course.yaml")
    (course.out / "students" / A / "result.json").unlink()
    for line in (
        "export all.csv",
        "tournament",
        "send",
        "export all.pdf",
        "batch --student 7",
        "report --out graded --out graded",
    ):
        grade(line, code=2)


@pytest.mark.parametrize(
    "line",
    [
        "batch nowhere",
        "batch course.yaml --roster nowhere.csv",
        "batch course.yaml --compiler nowhere++",
        "check nowhere",
        "pack --id me",
        "kit kit --language cobol",
        "play no_such_deck",
        "play --against nowhere",
        "play --case {format:1}",
        "gradescope upload.tar",
    ],
)
def test_misuse(course, grade, line):
    course.rubric("locale: ko")
    grade(f"{line} --rubric course.yaml", code=2)


@pytest.mark.parametrize(
    "fault",
    [
        "titel: x",
        "items: {hand.sum: -1}",
        "items: {hand.other: 1}",
        "late: {deadline: 2016-04-12, time_zone: Seoul, penalty_a_day: 1}",
    ],
)
def test_a_fault_in_the_rubric_that_names_the_language(course, grade, fault):
    course.rubric(f"locale: ko\n{fault}")
    grade("batch inbox --rubric course.yaml", code=2)
