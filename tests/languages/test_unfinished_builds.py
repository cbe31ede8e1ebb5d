"""Work that lacks a function, or needs a newer standard."""

import re

import pytest

from grader.engine.scoring import score
from grader.intake.submission import Submission
from grader.languages.c_syntax import code_only, functions
from grader.languages.registry import toolchain_message
from tests import corpus

OFFERED = {
    "seven_poker": ("cpp", "python"),
    "card_judge": ("cpp", "python", "javascript"),
    "special_blackjack": ("cpp", "python", "javascript"),
    "draw_poker": ("cpp", "python", "java"),
}
PYTHON_FUNCTION = r"(?m)^( *)def ({})\(.*\n(?:\1 .*\n|\n)*"


def without(file, text, name=r"[a-z]\w*"):
    """The text less the functions that `name` matches, and their names."""
    if file.endswith(".py"):
        pattern = re.compile(PYTHON_FUNCTION.format(name))
        return pattern.sub("", text), [match[2] for match in pattern.finditer(text)]
    removed = []
    for function in reversed(list(functions(code_only(text)))) if not file.endswith(".h") else ():
        if re.fullmatch(name, short := function.name.rpartition("::")[2]):
            text = text[: function.start] + text[function.end :]
            removed.append(short)
    return text, removed


def supplied(grader, language, sources):
    with grader.built(grader.assignment, language, sources) as (build, _):
        assert build.program, build.log.output
        return sorted(build.supplied)


def solution(assignment, name):
    return {file: data.decode() for file, data in corpus.solutions(assignment)[name].files.items()}


@pytest.mark.parametrize(
    ("assignment", "language"), [(name, language) for name in OFFERED for language in OFFERED[name]]
)
def test_every_function_of_every_starter_can_be_missing(grader_for, assignment, language):
    grader = grader_for(assignment)
    emptied = {file: without(file, text) for file, text in grader.assignment.starter(language).items()}
    removed = sorted(name for _, names in emptied.values() for name in names)
    assert removed
    assert supplied(grader, language, {file: text for file, (text, _) in emptied.items()}) == removed


@pytest.mark.parametrize(
    ("assignment", "sample", "file", "function", "sections"),
    [
        ("card_judge", "cpp", "judge.cpp", "action_judge", ["action"]),
        ("card_judge", "python", "judge.py", "action_judge", ["action"]),
        ("card_judge", "counting", "judge.js", "result", ["result", "blackjack"]),
        ("draw_poker", "arrays", "Poker3.java", "pay", ["money"]),
        ("seven_poker", "counting", "poker.cpp", "show_table", ["output"]),
    ],
)
def test_a_missing_function_costs_its_own_items_and_the_build(
    grade_sources, assignment, sample, file, function, sections
):
    sources = solution(assignment, sample)
    sources[file] = without(file, sources[file], function)[0]
    result = grade_sources(sources, assignment)
    lost = corpus.lost_items(result)
    assert result.status == "graded"
    assert "package.build" in lost
    assert {corpus.section_of(item) for item in lost} == {"package", *sections}
    assert (
        function
        in next(item for item in result.items if item.id == "package.build").findings[0].summary.say()
    )


def test_a_function_may_be_gone_from_the_header_too(grader_for):
    sources = solution("seven_poker", "counting")
    sources["poker.h"] = sources["poker.h"].replace("void show_table(Player &user);", "")
    sources["poker.cpp"] = without("poker.cpp", sources["poker.cpp"], "show_table|go_or_die")[0]
    assert supplied(grader_for(), "cpp", sources) == ["go_or_die", "show_table"]


def test_another_error_beside_a_missing_function_is_reported_as_it_is(grade_sources):
    result = grade_sources({"judge.cpp": "int helper();\nint result() { return helper(); }"}, "card_judge")
    assert result.status == "build_failed"
    assert "helper" in result.build.output


@pytest.mark.parametrize(
    ("language", "file", "definition"),
    [
        ("python", "judge.py", "result = lambda: 5"),
        ("python", "judge.py", "from helper import *"),
        ("python", "judge.py", "if True:\n    def result(): return 5"),
        ("python", "judge.py", "globals()['result'] = int"),
        ("javascript", "judge.js", "const result = () => 5;"),
        ("javascript", "judge.js", "const { result } = require('./helper.js');"),
        ("javascript", "judge.js", "module.exports = { result() { return 5; } };"),
        ("javascript", "judge.js", "(() => { result = function () { return 5; }; })();"),
    ],
)
def test_a_function_that_is_defined_in_another_way_is_not_missing(grader_for, language, file, definition):
    grader = grader_for("card_judge")
    text = without(file, grader.assignment.starter(language)[file], "result")[0]
    helper = {"helper.py": "def result(): return 5"} if "*" in definition else {}
    assert supplied(grader, language, {file: f"{text}\n{definition}\n", **helper}) == []


@pytest.mark.parametrize(
    ("language", "file", "code"),
    [
        ("python", "judge.py", "def total():\n    result = 0\n    return result\n"),
        ("javascript", "judge.js", "function total() { let result = 0; return result; }"),
    ],
)
def test_a_local_variable_is_not_the_function(grader_for, language, file, code):
    grader = grader_for("card_judge")
    text = without(file, grader.assignment.starter(language)[file], "result")[0]
    assert supplied(grader, language, {file: f"{text}\n{code}"}) == ["result"]


@pytest.fixture
def grade_with(grader_for):
    grader = grader_for("card_judge")

    def grade(addition, **settings):
        sources = {"judge.cpp": solution("card_judge", "cpp")["judge.cpp"] + addition}
        submission = Submission(sha256="", language="cpp", sources=sources, settings=settings)
        return score(grader.examine(submission), grader.rubric, "sample")

    return grade


@pytest.mark.parametrize(
    ("code", "standard"),
    [
        ("void f() { int a[2]; for (int &x : a) x = 0; }", "c++11"),
        ("int f() { int a[2] = {1, 2}; auto [x, y] = a; return x + y; }", "c++17"),
    ],
)
def test_the_oldest_standard_that_builds_is_named_and_can_be_graded_under(grade_with, code, standard):
    refused = grade_with(code)
    assert (refused.status, refused.auto_score) == ("build_failed", 0)
    assert standard in refused.cause.say()
    [offer] = refused.offers
    graded = grade_with(code, **{offer.key: offer.suggested})
    assert (offer.suggested, graded.auto_score) == (standard, graded.auto_max)
    assert standard in graded.compiler
    assert [each.key for each in graded.offers] == [offer.key]


def test_no_standard_is_offered_for_a_plain_error_and_an_unknown_one_is_refused(grade_with):
    assert grade_with("int f() { return x; }").offers == ()
    result = grade_with("", standard="c++99 -o x")
    assert (result.status, len(result.offers)) == ("needs_review", 1)
    assert "c++17" in result.cause.say()


def test_the_compiler_line_is_translated():
    line = "g++ 12.2.0 (gnu++98, stand-in for g++ 4.8)"
    assert toolchain_message(line).say() == line
    assert "stand-in" not in toolchain_message(line).say("ko")
    assert toolchain_message("Python 3.11.7").say("ko") == "Python 3.11.7"
