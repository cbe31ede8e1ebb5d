"""The files that students get, drawn from the templates in `kit/` under one rubric's rulings."""

import shlex
from pathlib import Path
from typing import get_args

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from grader.assignments.tic_tac_toe.rules import items
from grader.judging.assignment import Handout
from grader.model.messages import Locale
from reference.tic_tac_toe.rules import Rules
from reference.tic_tac_toe.transcript import transcript

STARTERS = {"cpp": "tic_tac_toe.cpp", "python": "tic_tac_toe.py"}
_SAMPLE_MOVES = ("2 2", "2 2", "3 1")


def starter(language: str, rules: Rules) -> dict[str, str]:
    name = STARTERS[language]
    return {name: _render(f"{language}/{name}", rules=rules)}


def kit(language: str, rules: Rules, handout: Handout) -> dict[str, str]:
    values = {
        "rules": rules,
        "handout": handout,
        "language": language,
        "file": STARTERS[language],
        "rubric": shlex.quote(handout.rubric),
        "items": items(rules),
        "sample": transcript(_SAMPLE_MOVES, "X", rules),
    }
    handouts = {
        f"HANDOUT.{locale}.md": _render(f"handout.{locale}.md", locale=locale, **values)
        for locale in get_args(Locale)
    }
    tools = {"Makefile": _render("cpp/Makefile", **values)} if language == "cpp" else {}
    return {**handouts, **starter(language, rules), **tools}


def _render(name: str, **values: object) -> str:
    loader = FileSystemLoader(Path(__file__).parent / "kit")
    templates = Environment(
        loader=loader, undefined=StrictUndefined, keep_trailing_newline=True, trim_blocks=True
    )
    return templates.get_template(f"{name}.j2").render(values)
