"""Reading calls, comparing values, and drawing cases."""

import ast
import math
import random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from grader.assignments.functions.cases import Step, steps_of
from grader.assignments.functions.generating import from_generator, from_template
from grader.assignments.functions.values import Equality, Map, Opaque, Set, Single, literal, written
from grader.assignments.functions.wire import answer_in, request
from grader.assignments.homework.templates import smaller_choices

VALUES = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(),
    lambda inner: (
        st.lists(inner, max_size=3)
        | st.lists(inner, max_size=3).map(tuple)
        | st.lists(inner, max_size=3).map(lambda each: Set(tuple(each)))
        | st.lists(st.tuples(inner, inner), max_size=3).map(lambda each: Map(tuple(each)))
    ),
    max_leaves=6,
)


def value(text):
    return literal(ast.parse(text, mode="eval").body)


@given(VALUES)
def test_a_value_survives_a_kits_rubric_and_the_wire(each):
    (step,) = steps_of(f"f() -> {written(each)}")
    assert Equality().holds(each, step.value)
    sent = request([Step(written(each))], as_source=False)
    assert Equality().holds(each, answer_in(f"={sent}", "").value)


@given(st.sampled_from("=!?"), st.text("ltedifsgboN0129- x,"))
def test_any_line_that_a_program_prints_is_read_as_some_answer(head, rest):
    answer = answer_in(head + rest, "")
    assert answer.kind in ("value", "raised", "missing", "misfit")
    assert written(answer.value)


@pytest.mark.parametrize(
    ("expected", "found", "terms", "same"),
    [
        ("3", "3.0", {}, True),
        ("0.3", "0.1 + 0.2", {}, True),
        ("1234567.89", "1234567.88", {}, False),
        ("10**18 + 1", "1e18", {}, False),
        ("10**400", "1e308", {}, False),
        ("nan", "nan", {}, True),
        ("inf", "1e308", {"relative_tolerance": 1}, False),
        ("1", "'1'", {}, False),
        ("None", "0", {}, False),
        ("[1.0]", "[1.01]", {"tolerance": 0.01}, True),
        ("[1.0]", "[1.02]", {"tolerance": 0.01}, False),
        ("[1, 2]", "(1, 2)", {}, False),
        ("[1, 2]", "(1, 2)", {"exact_types": False}, True),
        ("{1: 2}", "{'1': 2}", {}, False),
        ("{1: 2, 10: 3}", "{'10': 3, '1': 2}", {"exact_types": False}, True),
        ("{'a': 1, 'b': {2, 3}}", "{'b': {3, 2}, 'a': 1}", {}, True),
        ("[[1, 2], 3]", "[3, [1, 2]]", {"any_order": True}, True),
        ("[[1, 2], 3]", "[3, [2, 1]]", {"any_order": True}, False),
        ("[1, 1, 2]", "[1, 2, 2]", {"any_order": True}, False),
    ],
)
def test_what_counts_as_the_same_value(expected, found, terms, same):
    assert Equality(**terms).holds(value(expected), value(found)) is same


def test_a_single_precision_answer_is_held_to_its_own_digits():
    assert Equality().holds(math.pi, Single("3.1415927"))
    assert not Equality().holds(math.pi, 3.1415927)
    assert not Equality().holds([], Opaque("generator"))


def test_steps_part_outside_quotes_and_brackets_alone():
    text = "s = f('a;b -> c', [1,\n 2])  # why; not\n\ns.g(\"#\") -> 'x;'; h() -> raises"
    assert steps_of(text) == (
        Step("s = f('a;b -> c', [1,\n 2])"),
        Step('s.g("#")', "'x;'"),
        Step("h()", "raises"),
    )
    assert [Step(each).function for each in ("list(f(g(1)))", "s.top().name", "xs")] == ["f", "top", ""]


@given(st.lists(st.integers(-20, 20), max_size=30))
def test_any_choices_give_a_call_that_the_template_allows(choices):
    recipe = from_template("f([{sorted 0..4 x 1..9}], [{2 x [1..2 x '3 letters']}], {{1: {'a'|None}}})")
    numbers, rows, chosen = map(ast.literal_eval, ast.parse(recipe(choices)[0]).body[0].value.args)
    assert numbers == sorted(numbers) and len(numbers) <= 4 and set(numbers) <= set(range(1, 10))
    assert len(rows) == 2 and all(1 <= len(row) <= 2 and {*map(len, row)} == {3} for row in rows)
    assert chosen in ({1: "a"}, {1: None})


GENERATORS = """
def every_way(random):
    values = random.sample(range(50), random.randint(2, 9))
    random.shuffle(values)
    while not (step := random.randrange(-3, 4)):
        pass
    yield f"f({values}, {step}, {random.uniform(1, 2)}, {random.choices('ab', k=2)}, {random.gauss(0, 1)})"

def pairs(random):
    return f"f({[(random.randint(0, 9), random.randint(0, 9)) for _ in range(random.randint(0, 9))]})"
"""


def test_a_generators_choices_replay_its_case_and_smaller_ones_keep_its_preconditions(tmp_path):
    (file := tmp_path / "make.py").write_text(GENERATORS)
    recipe, kept = from_generator(file, "every_way"), 0
    for seed in range(3):
        text, choices, repeats = recipe(random.Random(seed))
        assert recipe(choices)[0] == text
        for smaller in smaller_choices(choices, repeats):
            try:
                values, step, *_ = ast.literal_eval(recipe(smaller)[0][1:])
            except ValueError:  # its loop found no step
                continue
            kept += 1
            assert step and len(set(values)) == len(values) >= 2
    assert kept > 100


def test_any_entry_of_a_generators_list_can_be_dropped(tmp_path):
    (file := tmp_path / "make.py").write_text(GENERATORS)
    recipe = from_generator(file, "pairs")
    _, choices, repeats = recipe([3, 1, 2, 3, 4, 5, 6])
    smaller = {recipe(each)[0] for each in smaller_choices(choices, repeats)}
    assert {"f([(1, 2), (3, 4)])", "f([(1, 2), (5, 6)])", "f([(3, 4), (5, 6)])"} <= smaller
