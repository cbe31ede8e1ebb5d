"""Assignments that were written against release 0.1 grade as they did there."""

from pathlib import Path

import pytest

from grader import Finding, verbatim
from grader.engine.kits import kit_files
from grader.model.findings import Place
from grader.rubric.loading import load_rubric
from tests.interface.factoring import SOLUTION

RELEASED = Path(__file__).parent / "released"
DOUBLING = RELEASED / "doubling.yaml"


def test_the_guides_example(grade_sources):
    sources = (SOLUTION, "def factors(n):\n    return 2, n // 2\n")
    right, wrong = (grade_sources({"factors.py": each}, RELEASED / "factoring.yaml") for each in sources)
    assert (right.auto_score, wrong.auto_score) == (10, 1)
    assert wrong.items[1].findings[0].summary.say() == "factors(15) returned 2, 7."


@pytest.mark.parametrize(
    ("body", "outcomes", "summary", "mistake", "line"),
    [
        ("n * n", ["failed", "blocked"], "double(3) gave 9.", "It squares.", None),
        ("abs(2 * n)", ["passed", "failed"], "double(-1) gave 2.", None, None),
        ("2 * n // (n > 0)", ["passed", "failed"], "double(-1) crashed: ZeroDivisionError", None, 2),
    ],
)
def test_an_assignment_that_calls_tally(grade_sources, body, outcomes, summary, mistake, line):
    _, *items = grade_sources({"double.py": f"def double(n):\n    return {body}\n"}, DOUBLING).items
    (finding,) = (finding for item in items for finding in item.findings)
    assert [item.outcome for item in items] == outcomes
    assert finding.summary.say().startswith(summary)
    assert (finding.mistake and finding.mistake.say(), finding.place and finding.place.line) == (
        mistake,
        line,
    )


def test_its_kit_is_written_from_the_shared_frame():
    files = kit_files(load_rubric(DOUBLING), "python")
    assert files["double.py"].startswith(b"def double")
    assert b"Write `double(n)`." in files["HANDOUT.en.md"] and b"The sign is kept." in files["HANDOUT.en.md"]


@pytest.mark.parametrize("place", [Place("a.py", 3), None])
@pytest.mark.parametrize("replay", ['{"format":1}', None])
def test_a_finding_takes_its_replay_and_its_place_in_either_order(replay, place):
    first = (verbatim("Wrong"), (), None)
    named = Finding(*first, replay=replay, place=place)
    assert (named.replay, named.place) == (replay, place)
    assert Finding(*first, replay, place) == Finding(*first, place, replay) == named
    assert Finding(*first, replay) == Finding(*first, replay=replay)
    assert Finding(*first, place) == Finding(*first, place=place)
