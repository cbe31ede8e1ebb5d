"""Which mutants a model has, and how their inputs are varied and written."""

import random
from contextlib import suppress
from itertools import islice

import pytest
from hypothesis import given
from hypothesis import strategies as st

from grader.assignments.console.case_search import ConsoleSearch
from grader.assignments.console.cases import ConsoleCase, PlannedCase
from grader.assignments.functions.case_search import CallSearch
from grader.assignments.functions.cases import CallCase
from grader.assignments.functions.generating import PlannedCase as PlannedCall
from grader.assignments.homework.variations import Variation
from grader.engine.mutants.changes import mutants_of, sampled
from grader.formats.yaml_files import on_one_line, parse_yaml
from grader.languages.registry import LANGUAGES

PYTHON = LANGUAGES["python"].syntax.grammar
SIGNS = list("a0 .-:,#\"'\\{[\t\r\n\0\x7f\u2028\ufeff한😀")
GIVEN = "def given(n):\n    return n + 1\n"
MODEL = f"""{GIVEN}
def own(n, word):
    room = 100  # no mutants
    if word == "stop":
        return n * 2.5
    return n - 7 - 8 - 9
"""


def test_what_the_starter_gives_and_marked_lines_are_left_alone():
    sources = {"a.py": MODEL, "b.py": "size = 3\n"}
    mutants = mutants_of(sources, {"a.py": GIVEN, "b.py": "size = 3\n"}, PYTHON)
    assert {(each.file, each.edit.line) for each in mutants} == {("a.py", 6), ("a.py", 7), ("a.py", 8)}
    assert mutants[0].diff(sources) == ['- if word == "stop":', '+ if word != "stop":']
    assert mutants[0].constants[0] == "stop" and 2.5 in mutants[0].constants


def test_a_sample_is_repeatable_and_reaches_every_line():
    mutants = mutants_of({"a.py": MODEL}, {}, PYTHON)
    assert [each.edit.line for each in sampled(mutants, 4)] == [2, 6, 7, 8]
    assert sampled(mutants, 6) == sampled(mutants, 6)
    assert sampled(mutants, 1000) == mutants


@given(st.integers(0, 999), st.lists(st.integers(-99, 99), min_size=2, max_size=6))
def test_a_mild_variation_keeps_sign_order_and_an_entry(seed, numbers):
    mild = Variation(random.Random(seed), (0, 60), is_bold=False)
    new = mild.number(numbers[0], numbers)
    assert isinstance(new, int) and (new > 0, new < 0) == (numbers[0] > 0, numbers[0] < 0)
    entries = mild.in_order(sorted(numbers), mild.entries(sorted(numbers), mild.number))
    assert entries and entries == sorted(entries)


@given(st.text(SIGNS) | st.sampled_from(["-", "null", "~", "007", "a: b", "-1", "\x85", "no", "..."]))
def test_any_text_reads_back_from_its_line(text):
    assert parse_yaml(f"- {on_one_line({'input': text})}", "line").convert(list[dict[str, str]]) == [
        {"input": text}
    ]


@pytest.mark.parametrize(
    "stated",
    [
        {"input": "2\nann 3.50\nbob -4\n"},
        {"input": "3 1 2 3\n\n  x  \r\n"},
        {"input": "\n", "arguments": ("in.txt", "-n", "5"), "files": {"in.txt": "", "b": "한 글 1e9"}},
        {"dialogue": ("1", "")},
    ],
)
def test_any_variation_of_an_input_is_a_case(stated):
    search = ConsoleSearch.__new__(ConsoleSearch)
    search.stated = [PlannedCase(ConsoleCase(format=1, **stated))]
    assert len(walked(search)) > 5


@pytest.mark.parametrize(
    "call",
    [
        "f({'a': [1, 2.5]}, {1, 2}, None, '', (), key=True)",
        "g = Grid([[1, 2], [3, 4]]); g.put((1, 'x')); g.rows[0]",
        "xs = [1e999, -3]; n = 2; f(xs, n); f(xs, 2, lambda x: [x]); xs",
    ],
)
def test_any_variation_of_a_call_is_a_case(call):
    search = CallSearch.__new__(CallSearch)
    search.stated, search._passes_lengths = [PlannedCall(CallCase(format=1, call=call))], True
    assert len(walked(search)) > 5


def walked(search):
    """The cases met in some runs of variations, each shortened too."""
    met = set()
    for seed in range(15):
        case, variation = search.stated[0], Variation(random.Random(seed), (0, 2.5, "a"), is_bold=seed % 2)
        for _ in range(4):
            with suppress(ValueError):  # no call is left
                case = search.varied(case, variation)
            met.update(each.deck.on_one_line() for each in (case, *islice(search.shorter(case), 3)))
    return met
