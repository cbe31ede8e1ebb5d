"""An inferred mistake is named only if it fits every wrong answer, and no answer speaks against it."""

from random import Random

import pytest

from grader.assignments.calls.patterns import Amount, formulas
from grader.judging.checks import Check
from grader.judging.inference import inferred, narrowed
from grader.judging.misconceptions import Diagnosis
from grader.model.messages import verbatim

TRAITS = [(verbatim(f"{n} divides it"), lambda question, n=n: question % n == 0) for n in (2, 3, 5)]


def named(answer, questions=range(1, 61)):
    """For a function that should give its argument."""
    checks = [Check("item", answer(q) == q, question=q, observed=answer(q)) for q in questions]
    zero = inferred(verbatim("It gives 0."), lambda check: check.observed == 0)
    charged = {"item": [check for check in checks if not check.right]}
    found = Diagnosis(checks).inferred(charged, charged, lambda wrong: narrowed([zero], TRAITS, wrong, 2))
    return found and found["item"].message.say()


def test_the_fewest_traits_are_named():
    assert named(lambda q: 0) == "It gives 0."
    assert named(lambda q: q if q % 3 else 0) == "It gives 0. This happens whenever 3 divides it."
    assert named(lambda q: q if q % 10 else 0).endswith("whenever 2 divides it and 5 divides it.")


def test_one_answer_against_it_or_too_few_for_it_name_nothing():
    assert not named(lambda q: q if q % 3 or q == 33 else 0)
    assert not named(lambda q: q if q % 3 else int(q == 33))
    assert not named(lambda q: q if q % 3 else 0, range(1, 6))


@pytest.mark.parametrize(
    "formula", ["chip + 3 * bet", "chip - bet / 2", "3 * bet / 2", "bet - 1", "7", "- bet"]
)
def test_a_formula_is_found_from_its_values(formula):
    chance = Random(formula)
    terms = [{"chip": chance.randint(1, 200), "bet": chance.randint(1, 30)} for _ in range(8)]
    python = "0 " * formula.startswith("-") + formula.replace("/", "//")
    wrong = [Check("item", False, question=Amount(each, 999, eval(python, dict(each)))) for each in terms]
    assert next(formulas(wrong, lambda check: check.question, verbatim)).message.say() == formula
