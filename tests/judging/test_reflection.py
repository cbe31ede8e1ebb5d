"""Source code that reaches past the kit is flagged in every language, and honest code is not."""

import pytest

from grader.judging.reflection import reflection_flags
from grader.languages.registry import LANGUAGES
from tests import corpus


def flagged_lines(language, text, starter=""):
    return [
        flag.place.line for flag in reflection_flags({"f": text}, {"f": starter}, LANGUAGES[language].syntax)
    ]


@pytest.mark.parametrize(
    ("language", "line"),
    [
        ("python", "import deckgrader_calls as d"),
        ("python", 'helper = course.play.__globals__["evaluate"]'),
        ("python", 'helper = getattr(course.play, "__globals__")'),
        ("python", "import os, inspect"),
        ("python", "from sys import argv, modules"),
        ("javascript", 'const calls = require("./deckgrader_calls");'),
        ("javascript", "const loaded = require.cache;"),
        ("java", 'Object f = Poker3.class.getDeclaredField("use");'),
        ("java", "int n = DeckgraderRuntime.randCalls();"),
        ("cpp", 'void *p = dlsym(0, "look_up");'),
        ("cpp", "namespace deckgrader { int look_up(); }"),
    ],
)
def test_it_is_flagged_at_its_line_unless_it_is_a_comment_or_the_starters(language, line):
    comment = "#" if language == "python" else "//"
    assert flagged_lines(language, f"x = 'a'\n{line}\n") == [2]
    assert flagged_lines(language, f"x = 'a'\n{comment} it's {line}\n") == []
    assert flagged_lines(language, f"{line}\n", starter=line) == []


@pytest.mark.parametrize("assignment", corpus.ASSIGNMENTS)
def test_no_solution_is_flagged(assignment):
    for sample in corpus.solutions(assignment).values():
        texts = (content.decode(errors="replace") for content in sample.files.values())
        assert [line for text in texts for line in flagged_lines(sample.language, text)] == [], sample.name


def test_the_flag_reaches_the_result(grade_sources):
    result = grade_sources({"judge.py": "import deckgrader_calls\n"}, "card_judge")
    assert [(flag.kind, flag.code) for flag in result.flags] == [("review", "prying")]
