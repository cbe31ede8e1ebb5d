"""Finds a course's own faults before any student can be blamed for them."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path

from grader.cache import built_once
from grader.digests import fingerprint
from grader.engine.fingerprint import grader_key
from grader.engine.grading import Grader, examined
from grader.engine.scoring import score
from grader.intake.upload import read_upload, upload_at
from grader.model.errors import GraderError, UsageError, described
from grader.model.result import Item, Result


def check_course(grader: Grader) -> None:
    """Raises `UsageError` for a fault. What has passed once is remembered, and not run again."""
    grader.decks  # noqa: B018 - a bad deck is the course's fault
    check_starters(grader)
    if not grader.rubric.model and grader.assignment.needs_model():
        raise _course_fault(
            "only a correct solution can show that its files are mapped rightly; name one under `model`"
        )
    if grader.rubric.model:
        model = read_upload(upload_at(Path(grader.rubric.model)))
        depends_on = [grader_key(grader), model.sha256, grader.rubric.items, usable_languages(grader)]
        built_once("model-checked", fingerprint(depends_on), lambda _: _check_model(grader))


def check_starters(grader: Grader, only: str | None = None) -> None:
    key = grader_key(grader)
    for language in [only] if only else usable_languages(grader):
        depends_on = [key, language, grader.toolchain(language)]
        built_once("starter-checked", fingerprint(depends_on), partial(_check_starter, grader, language))


def usable_languages(grader: Grader) -> dict[str, str]:
    """Those that are installed, with their toolchains. Nobody may need the others."""
    return {name: toolchain for name in grader.files if (toolchain := grader.toolchain(name))}


def model_result(grader: Grader) -> Result:
    submission = grader.open(upload_at(Path(grader.rubric.model or "")), self_check=True)
    with _blaming_the_assignment(grader):
        return score(grader.examine(submission), grader.rubric, "model")


def lost_items(result: Result) -> list[Item]:
    return [item for item in result.items if item.outcome in ("failed", "blocked")]


def _check_starter(grader: Grader, language: str, _: Path) -> None:
    assignment = grader.assignment
    with _blaming_the_assignment(grader):
        if not (starter := assignment.starter(language)):
            return
        with grader.built(assignment, language, starter) as (build, job):
            if job is None:
                raise _course_fault(f"its {language} starter does not build: {build.log.first_error()}")
            try:
                assignment.check_course(job)
            except UsageError as error:
                raise _course_fault(str(error)) from error
            if not grader.rubric.is_built_in:
                examined(assignment, job)


def _check_model(grader: Grader) -> None:
    result = model_result(grader)
    if result.status != "graded":
        cause = result.build.first_error() if result.build else result.cause and result.cause.say()
        raise _course_fault(f"its model {grader.rubric.model} can't be graded: {cause}")
    if lost := lost_items(result):
        names = ", ".join(item.id for item in lost)
        raise _course_fault(f"its model {grader.rubric.model} loses {names}; `grade regress` says why")


def _course_fault(cause: str) -> UsageError:
    return UsageError(f"the course's own material is at fault, so nobody was graded: {cause}")


@contextmanager
def _blaming_the_assignment(grader: Grader) -> Iterator[None]:
    try:
        yield
    except (UsageError, OSError):
        raise
    except Exception as error:
        cause = described(error)
        raise (GraderError(cause) if grader.rubric.is_built_in else _course_fault(cause)) from error
