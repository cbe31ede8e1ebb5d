"""The files that students get, drawn from the templates in `kit/` under one rubric's rulings."""

from collections import defaultdict
from collections.abc import Mapping
from functools import cache
from pathlib import Path
from typing import get_args

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from grader.assignments.seven_poker.lookup import cpp_lookup, python_lookup
from grader.judging.assignment import Handout
from grader.model.messages import Locale, translated
from reference.cards import parse_cards
from reference.seven_poker.game import Plan, play
from reference.seven_poker.rules import Rules
from reference.seven_poker.transcript import transcript

_STARTERS = {"cpp": ("poker.cpp", "poker.h"), "python": ("poker.py",)}
_COURSE_FILES = {
    "cpp": ("main.cpp", "main_iter.cpp", "course.h", "game.cpp", "ai.cpp", "Makefile"),
    "python": ("main.py", "main_iter.py", "game.py", "course.py"),
}
_LOOKUPS = {"cpp": ("lookup.h", cpp_lookup), "python": ("lookup.py", python_lookup)}
_SAMPLE_HANDS = (
    "D4 C9 SA H10 C2 D9 H4",
    "H2 H3 D7 C8 DK S5 C6",
    "S2 S7 HQ DQ SJ C5 CK",
    "C3 D6 HJ S8 D2 H7 S10",
)


def starter(language: str, rules: Rules) -> dict[str, str]:
    return {name: _render(f"{language}/{name}", rules=rules) for name in _STARTERS[language]}


def kit(language: str, rules: Rules, handout: Handout) -> dict[str, str]:
    course = {
        name: _render(f"{language}/{name}", rules=rules, build=handout.build)
        for name in _COURSE_FILES[language]
    }
    handouts = {
        f"HANDOUT.{locale}.md": _render(
            f"handout.{locale}.md",
            rules=rules,
            handout=handout,
            language=language,
            sample=_sample_output(rules),
            sections=_sections(handout.points, locale),
        )
        for locale in get_args(Locale)
    }
    name, lookup = _LOOKUPS[language]
    return {**handouts, **starter(language, rules), **course, name: lookup()}


def _sample_output(rules: Rules) -> str:
    game = play(Plan(hands=tuple(map(parse_cards, _SAMPLE_HANDS))), rules)
    return "\n".join(line for line in transcript([game]).splitlines() if not line.startswith("#"))


def _sections(points: Mapping[str, float], locale: Locale) -> dict[str, dict[str, float]]:
    """The items' points, under each section's title."""
    sections: dict[str, dict[str, float]] = defaultdict(dict)
    for item, worth in points.items():
        title = item.partition(".")[0].replace("_", " ").capitalize()
        sections[translated(title, locale)][item] = worth
    return sections


def _render(name: str, **values: object) -> str:
    return _templates().select_template([f"{name}.j2", name]).render(values)


@cache
def _templates() -> Environment:
    return Environment(
        loader=FileSystemLoader(Path(__file__).parent / "kit"),
        undefined=StrictUndefined,
        keep_trailing_newline=True,
        trim_blocks=True,
        lstrip_blocks=True,
    )
