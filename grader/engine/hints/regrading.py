"""Tests a fix by grading the changed sources in full, on the rubric's seed and on another."""

from collections.abc import Mapping
from difflib import SequenceMatcher
from functools import lru_cache

from grader.engine.grading import Grader
from grader.engine.scoring import score
from grader.formats.diffs import diff_of
from grader.intake.submission import Submission
from grader.model.findings import Place
from grader.model.result import Hint, Result


def regraded(grader: Grader, result: Result, sources: Mapping[str, str]) -> Result:
    submission = Submission(
        sha256="", language=result.language, sources=dict(sources), settings=result.settings
    )
    return score(grader.examine(submission), grader.rubric, result.student_id)


@lru_cache(maxsize=1)  # a class shares the cases of that seed
def on_another_seed(grader: Grader) -> Grader:
    rubric = grader.rubric.with_seed(f"{grader.rubric.seed}, again")
    return Grader(rubric, grader.sandbox.inner, grader.compiler)


def passed(result: Result) -> set[str]:
    """Not those that are only spared, because their mistake is charged under another item."""
    return {item.id for item in result.items if item.outcome == "passed" and not item.cause}


def lost(before: Result, after: Result) -> set[str]:
    """The items that earn less than they did."""
    return {
        old.id
        for old, new in zip(before.items, after.items, strict=True)
        if (new.points or 0) < (old.points or 0) or old.id in passed(before) - passed(after)
    }


def hint_of(result: Result, fixed: Result, items: set[str]) -> Hint:
    changed = {name: text for name, text in fixed.sources.items() if text != result.sources[name]}
    places = [
        Place(name, line)
        for name, text in changed.items()
        for kind, start, end, _, _ in line_changes(result.sources[name], text)
        if kind != "equal"
        # What is added is marked at the line above it.
        for line in range(start + 1, end + 1) or [max(start, 1)]
    ]
    claimed = tuple(item.id for item in result.items if item.id in items)
    return Hint(
        claimed, tuple(dict.fromkeys(places)), diff_of(result.sources, changed), score=fixed.auto_score
    )


def line_changes(before: str, after: str) -> list[tuple[str, int, int, int, int]]:
    return list(SequenceMatcher(None, before.split("\n"), after.split("\n"), autojunk=False).get_opcodes())
