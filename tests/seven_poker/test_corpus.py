"""Every sample submission gets the verdict that it is labelled with."""

from functools import cache

import pytest

from tests import corpus

SOLUTIONS = corpus.solutions("seven_poker")
MISTAKES = corpus.mistakes("seven_poker")
TWINS = [name for name in MISTAKES if f"{name}_py" in MISTAKES]
RECORDED = corpus.recorded("seven_poker")


def mostly_slow(names, quick_one_in):
    return [
        pytest.param(name, marks=[pytest.mark.slow] if number % quick_one_in else [])
        for number, name in enumerate(names)
    ]


@pytest.fixture(scope="module")
def graded(grade_sample):
    return cache(lambda name: grade_sample(MISTAKES[name]))


@pytest.mark.parametrize("name", SOLUTIONS)
def test_a_correct_solution_loses_nothing(name, grade_sample):
    result = grade_sample(SOLUTIONS[name])
    assert corpus.lost_items(result) == []
    assert (result.auto_score, result.auto_max) == (90, 90)
    assert result.cases >= 2000
    assert [flag.code for flag in result.flags if flag.kind == "review"] == []


@pytest.mark.parametrize(
    "name", mostly_slow([name for name in MISTAKES if name.removesuffix("_py") not in TWINS], quick_one_in=20)
)
def test_a_mistake_is_charged_to_its_own_section(name, graded):
    check(name, graded(name))


@pytest.mark.parametrize("name", mostly_slow(TWINS, quick_one_in=12))
@pytest.mark.long
def test_a_mistake_gets_the_same_findings_in_both_languages(name, graded):
    results = [graded(name), graded(f"{name}_py")]
    check(name, results[0])
    check(f"{name}_py", results[1])
    cpp, python = (
        {item.id: [f.mistake for f in item.findings] for item in r.items if item.outcome != "passed"}
        for r in results
    )
    assert cpp == python


def check(name, result):
    sample = MISTAKES[name]
    assert sample.is_caught_in(result), corpus.lost_items(result)
    if sample.charged:
        assert sample.stray_sections_in(result) == set()
    assert corpus.summary(result) == RECORDED[name]
