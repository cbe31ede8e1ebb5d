import re

import pytest

from grader import Deck, UsageError
from grader.engine.course import check_course
from tests.handins import edited, hand_in, result_of, write_files
from tests.interface import factoring
from tests.interface.factoring import MODULE, SOLUTION

RUBRIC = ("--rubric", "factoring.yaml")
MINIMAL = """\
from grader import Assignment, Examination, Files, Rule, Verdict, verbatim

class ASSIGNMENT(Assignment):
    def files(self):
        return {"python": Files(("factors.py",))}

    def items(self):
        return {"factors.pair": Rule(verbatim("Greeting"), verbatim("Say that you are working."))}

    def examine(self, job):
        return Examination(1, {"factors.pair": Verdict("passed" if job.run(b"").stdout else "failed")})
"""


def test_the_guides_example_grades_a_class(tmp_path, run_grade):
    factoring.by_path(tmp_path)
    works = {
        "2016710501": SOLUTION,
        "2016710502": "def factors(n):\n    return 2, n // 2\n",
        "2016710503": "def factors(n):\n    return n / 0\n",
    }
    for student, source in works.items():
        hand_in(tmp_path / "inbox", student, {"factors.py": source})
    run_grade("batch", "inbox", *RUBRIC, "--jobs", "1", code=0)
    assert [result_of(tmp_path / "graded", student)["auto_score"] for student in works] == [10, 1, 1]
    pages = [(tmp_path / "graded" / "students" / student / "report.html").read_text() for student in works]
    assert "factors(9) returned 2, 4." in pages[1] and "Every number is taken to be even." in pages[1]
    assert "factors(4) did not return." in pages[2] and "ZeroDivisionError" in pages[2]


def test_the_guides_example_is_short_and_gets_the_whole_framework(tmp_path, run_grade, grade_sources):
    factoring.by_path(tmp_path)
    assert len(MODULE.splitlines()) < 150
    source = {"factors.py": "def factors(n):\n    assert n % 7\n" + SOLUTION.partition("\n")[2]}
    (finding,) = grade_sources(source, tmp_path / "factoring.yaml").items[1].findings
    assert (finding.replay, finding.place.line, finding.mistake) == ('{"format":1,"n":14}', 2, None)
    against = ("--against", write_files(tmp_path / "work", source))
    assert "factors.pair" in run_grade("play", *RUBRIC, "--case", finding.replay, *against).stdout
    run_grade("kit", "kit", *RUBRIC, code=0)
    assert "whose product is n" in (tmp_path / "kit" / "HANDOUT.en.md").read_text()


@pytest.mark.parametrize("install", [factoring.by_package, factoring.by_entry_point])
def test_it_is_found_as_a_package_and_by_its_entry_point(tmp_path, run_grade, install):
    write_files(tmp_path, {"work/factors.py": SOLUTION})
    assert "10 / 10" in run_grade("check", "work", *RUBRIC, code=0, **install(tmp_path)).stdout


def test_a_minimal_assignment_needs_three_methods(tmp_path, grader_for):
    factoring.by_path(tmp_path)
    grader = grader_for(write_files(tmp_path, {"factoring.py": MINIMAL}) / "factoring.yaml")
    check_course(grader)
    assert grader.grade({"factors.py": "print('working')"}).auto_score == 10
    with pytest.raises(UsageError, match="plays no decks"):
        grader.assignment.transcript(Deck(format=1))


@pytest.mark.parametrize(
    ("old", "new", "told"),
    [
        ("def examiner", "def examinr", "is incomplete; give it examiner"),
        ('verbatim("A pair of factors")', '"A pair"', "goes through `verbatim`"),
        ('verbatim(f"factors({check.question}) {ending}.")', '"Wrong"', "goes through `verbatim`"),
        ("chance = random.Random(self.job.seed)", "chance = self.job.sede", "(factoring.py, line 37)"),
    ],
)
def test_a_fault_in_the_assignment_is_the_courses(tmp_path, grader_for, old, new, told):
    factoring.by_path(tmp_path)
    write_files(tmp_path, {"factoring.py": edited(MODULE, old, new)})
    with pytest.raises(UsageError, match=re.escape(told)):
        check_course(grader_for(tmp_path / "factoring.yaml"))
