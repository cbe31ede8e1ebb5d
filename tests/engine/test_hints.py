"""When hints are sought, kept and dropped. A stand-in for the ranking points at line 4."""

import json

import pytest

from grader.engine.hints import search
from grader.engine.hints.lines import Suspects
from grader.engine.hints.stored import add_hints
from grader.gradebook.store import Store
from grader.model.errors import GraderError, UsageError
from grader.model.findings import Place
from tests.engine.course import RIGHT, WRONG_SUM, A, B, ran

HINT = {"items": ["hand.sum"], "places": [{"file": "hand.py", "line": 4}], "fix": None}


def searching(monkeypatch, meanwhile=lambda: None):
    """Returns the list of those who have been searched."""
    searched = []

    def find_suspects(grader, result, progress):
        searched.append(result.student_id)
        progress(1, 1)
        meanwhile()
        return [Suspects(("hand.sum",), (Place("hand.py", 4),), 1)]

    monkeypatch.setattr(search, "find_suspects", find_suspects)
    monkeypatch.setattr("grader.engine.hints.fixes.find_fixes", lambda *given: [])
    return searched


@pytest.fixture
def graded(course):
    course.hand_in(A, RIGHT)
    course.hand_in(B, WRONG_SUM.replace("sum(ranks) + 1", "'many'"))
    course.batch("inbox")
    return course


def test_a_graded_class_gets_hints_once_and_keeps_them_until_it_is_regraded(graded, monkeypatch):
    searched, before = searching(monkeypatch), graded.result(B)
    assert before["hints"] == []
    assert ran(graded.batch("--hints")) == 0
    assert graded.result(B) == {**before, "hints": [HINT], "hints_sought": "fixes"}
    graded.rubric("hints: none")
    assert ran(graded.batch("--hints")) == 0
    assert (searched, graded.result(B)["hints"]) == ([B], [HINT])
    graded.batch("--student", B)
    assert graded.result(B)["hints"] == []


def test_one_student_gets_hints_on_request(graded, monkeypatch):
    searching(monkeypatch)
    steps = []
    add_hints(Store(graded.out), B, lambda done, total: steps.append(done))
    assert steps and graded.result(B)["hints"] == [HINT]


def test_hints_never_overwrite_a_result_that_changed_during_the_search(graded, monkeypatch):
    graded.hand_in(B, RIGHT)
    searching(monkeypatch, graded.batch)
    with pytest.raises(UsageError, match="graded again"):
        add_hints(Store(graded.out), B)
    assert graded.scores()[B] == graded.scores()[A]


def test_a_fault_in_the_search_loses_no_result(graded, monkeypatch):
    searching(monkeypatch, lambda: 1 / 0)
    before = graded.result(B)
    assert f"{B}: The search for hints failed: ZeroDivisionError" in graded.batch("--hints")
    with pytest.raises(GraderError, match="ZeroDivisionError"):
        add_hints(Store(graded.out), B)
    assert graded.result(B) == before
    assert "The search for hints failed" in graded.run("check", f"inbox/{B}.tar.gz", code=1)
    assert (graded.out / "check/report.html").exists()


@pytest.mark.parametrize(
    ("rubric", "student", "searches", "hints"),
    [
        ("", B, 1, [HINT]),
        ("", A, 0, []),
        ("hints: none", B, 0, []),
        ("items: {hand.sum: {hidden: true}}", B, 1, []),
    ],
)
def test_a_self_check_stores_what_the_rubric_allows(graded, monkeypatch, rubric, student, searches, hints):
    searched = searching(monkeypatch)
    graded.rubric(rubric)
    graded.run("check", f"inbox/{student}.tar.gz", code=None)
    assert len(searched) == searches
    assert json.loads((graded.out / "check/result.json").read_bytes())["hints"] == hints
