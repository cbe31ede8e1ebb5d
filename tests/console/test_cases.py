"""Generated cases, `rand` scripts, and what a wrong rubric is told."""

import random
import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from grader.assignments.console.rand import MOST_CHOICES, RAND_MAX, raw_values
from grader.assignments.homework.templates import TemplateDraw
from grader.model.errors import UsageError
from grader.rubric.loading import load_rubric
from tests.handins import write_files


def drawings(template):
    return {TemplateDraw(random.Random(seed)).text(template) for seed in range(200)}


@pytest.mark.parametrize(
    ("template", "texts"),
    [
        ("{-1..1}", {"-1", "0", "1"}),
        ("{0.09..0.1}", {"0.09", "0.10"}),
        ("{0.0000000..0.0000001}", {"0.0000000", "0.0000001"}),
        ("{red | dark green}", {"red", "dark green"}),
        ("{n = 0..2}:{n x 7}", {"0:", "1:7", "2:7 7"}),
        ("{a = 1..2} {a..2} {a}", {"1 1 1", "1 2 1", "2 2 2"}),
        ("{2 times} {0..1}\nend\n", {f"{a}\n{b}\nend\n" for a in "01" for b in "01"}),
        ("{0..1 times} a\nb", {"b", "a\nb"}),
        ("{{{1..1}}}", {"{1}"}),
    ],
)
def test_a_template_gives_all_of_its_texts_and_no_others(template, texts):
    assert drawings(template) == texts


@given(st.lists(st.integers()))
def test_any_choices_give_a_text_that_the_template_allows(choices):
    count, *numbers, word = TemplateDraw(choices).text("{n = 1..4} {n x -3..7} {2 letters}").split()
    assert int(count) == len(numbers) in range(1, 5)
    assert all(-3 <= int(each) <= 7 for each in numbers) and re.fullmatch("[a-z]{2}", word)


def test_words():
    words = drawings("{2 x 1..3 letters}")
    assert len(words) > 150
    assert all(re.fullmatch("[a-z]{1,3} [a-z]{1,3}", each) for each in words)


@given(st.integers(1, MOST_CHOICES).flatmap(lambda n: st.tuples(st.integers(0, n - 1), st.just(n))))
def test_an_outcome_holds_for_a_remainder_and_for_scaling(drawn):
    outcome, choices = drawn
    (value,) = raw_values(f"{outcome}/{choices}")
    assert value % choices == int(value / (RAND_MAX + 1) * choices) == outcome


def rubric(tmp_path, rules, check="cases: [a]"):
    text = "format: 1\nassignment: console\nitems: {a.b: 1}\n"
    text += f"rules:\n  {rules}\n  checks:\n    a.b: {{{check}}}\n"
    write_files(tmp_path, {"r.yaml": text, "m.py": "", "two/m.py": "", "two/m.cpp": "", "m.rb": ""})
    return load_rubric(tmp_path / "r.yaml")


def test_the_seed_decides_the_generated_cases_and_no_others(tmp_path):
    check = "cases: [fixed, {generate: 3, input: '{1..999999}'}]"
    rules = rubric(tmp_path, "model: m.py", check).load_assignment().rules
    one, again, other = ([case.deck.input for case in rules.cases(seed)] for seed in ("one", "one", "other"))
    assert one == again
    assert len(one) == 4
    assert set(one) & set(other) == {"fixed"}


def test_files_choose_the_languages(tmp_path):
    first, *others = rubric(tmp_path, "model: m.py").languages
    assert first == "python" and {"cpp", "javascript", "java"} <= set(others)
    files = rubric(tmp_path, "model: m.py\n  files: [a.h, a.cpp, Hw.java]").load_assignment().files()
    assert {name: (each.required, each.any_name) for name, each in files.items()} == {
        "cpp": (("a.h", "a.cpp"), False),
        "java": (("Hw.java",), True),
    }


@pytest.mark.parametrize(
    ("check", "told"),
    [
        ("cases: []", "needs `cases`"),
        ("cases: [{inptu: a}]", "did you mean `input`?"),
        ("cases: [{input: a, dialogue: [b]}]", "not both"),
        ('cases: [{dialogue: ["a\\nb"]}]', "one line of text"),
        ("cases: [{dialogue: [a], output: b}]", "a list for a dialogue"),
        ("cases: [{dialogue: [a], output: [b]}]", "and after each line"),
        ("cases: [{rand: 6/6}]", "outcomes count from 0"),
        ("cases: [{rand: -1}]", "can't hold -1"),
        ("cases: [{generate: 2, input: '{9..1}'}]", "an empty range"),
        ("cases: [{generate: 2, input: '{n x 1}'}]", "no earlier field sets n"),
        ("cases: [{generate: 2, input: '{1-9}'}]", "{1-9} is not a field"),
        ("cases: [{generate: 2, input: '{1..9'}]", "lone brace"),
        ("cases: [{generate: 2, input: '{999 x 999 x 1}'}]", "more than the limit"),
        ("cases: [{generate: 2, output: a}]", "can't state its `output`"),
        ("cases: [a], compare: token", "did you mean `tokens`?"),
        ("cases: [a], pattern: '('", "not a regular expression"),
        ("cases: [a], compare: exact, tolerance: 1", "has no tolerance"),
        ("cases: [a], compare: tokens, pattern: x", "has no effect"),
    ],
)
def test_a_wrong_check_is_told_with_its_line(tmp_path, check, told):
    with pytest.raises(UsageError, match=rf"r\.yaml:7: .*{re.escape(told)}"):
        rubric(tmp_path, "model: m.py", check)


@pytest.mark.parametrize(
    ("rules", "told"),
    [
        ("task: a", "name the `model` program"),
        ("model: absent.py", "there is no file"),
        ("model: two", "holds programs in cpp and python"),
        ("model: m.rb", "holds no source file"),
        ("model: m.py\n  files: [a.txt]", "not a source file's name"),
        ("model: m.py\n  compare: pattern", "needs one"),
    ],
)
def test_wrong_rules_are_told(tmp_path, rules, told):
    with pytest.raises(UsageError, match=rf"r\.yaml:\d: .*{re.escape(told)}"):
        rubric(tmp_path, rules)
