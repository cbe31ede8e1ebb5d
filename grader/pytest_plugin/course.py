"""One rubric as the plugin's tests and fixtures use it. Nothing is built until a test asks."""

import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

import msgspec
import pytest

from grader.engine.course import RubricChecker, lost_items
from grader.engine.grading import Grader
from grader.engine.machine import own_grader
from grader.engine.scoring import score
from grader.engine.self_check import open_own
from grader.judging.examiner import JudgedDiff
from grader.model.errors import UsageError
from grader.model.messages import msg, say
from grader.report.locales import choose_locale
from grader.report.text import visible
from grader.rubric.decks import deck_named
from grader.rubric.loading import load_rubric
from grader.sandbox.unconfined import Unconfined

_COURSES = pytest.StashKey[dict[str, "CourseUnderTest"]]()


@dataclass(frozen=True)
class Graded:
    """What `grade_folder` gives. A failed assertion shows all but `result`."""

    status: str
    score: float | None  # automatic
    max_score: float
    lost: dict[str, str]  # why, by item id
    result: dict[str, Any] = field(repr=False)  # as in result.json


@contextmanager
def failing_on_misuse() -> Iterator[None]:
    """The cause alone, as the command gives it."""
    try:
        yield
    except UsageError as error:
        raise pytest.fail.Exception(visible(str(error)), pytrace=False) from None


class CourseUnderTest:
    def __init__(self, name: str, compiler: str | None) -> None:
        self.rubric = load_rubric(name)
        self.locale = choose_locale(None, self.rubric.locale)
        self._compiler = compiler

    @cached_property
    def grader(self) -> Grader:
        compiler = None
        if self._compiler:
            compiler = Path(self._compiler).absolute() if "/" in self._compiler else Path(self._compiler)
        grader = own_grader(self.rubric, compiler, locale=self.locale)
        if isinstance(grader.sandbox, Unconfined):  # pytest hides the line that says so
            warnings.warn("No sandbox starts here, so the code runs unconfined.", stacklevel=1)
        return grader

    @cached_property
    def checker(self) -> RubricChecker:
        return RubricChecker(self.grader)

    @failing_on_misuse()
    def grade(self, path: Path) -> Graded:
        result = score(self.grader.examine(open_own(self.grader, path)), self.rubric, path.name)
        lost = {
            item.id: say(item.findings[0].summary if item.findings else item.cause or "", self.locale)
            for item in lost_items(result)
        }
        stored = msgspec.json.decode(msgspec.json.encode(result))
        return Graded(result.status, result.auto_score, result.auto_max, lost, stored)

    @failing_on_misuse()
    def play(self, name: str, against: str | Path | None) -> str:
        deck = deck_named(name, self.rubric)
        assignment = self.rubric.load_assignment(deck.rules)
        if against is None:
            return say(assignment.transcript(deck), self.locale)
        submission = open_own(self.grader, Path(against))
        if submission.status or submission.language is None:
            raise UsageError(submission.cause or msg("The submission can't be played."))
        with self.grader.built(assignment, submission.language, submission.sources) as (build, job):
            if job is None:
                raise UsageError(build.log.first_error() or msg("The submission does not build."))
            diff = assignment.replay(deck, job)
        failures = diff.failures if isinstance(diff, JudgedDiff) else ()
        return "\n".join(say(text, self.locale) for text in (diff.observed, *failures))


def course_of(config: pytest.Config, name: str) -> CourseUnderTest:
    courses = config.stash.setdefault(_COURSES, {})
    if name not in courses:
        courses[name] = CourseUnderTest(name, config.getoption("--rubric-compiler"))
    return courses[name]
