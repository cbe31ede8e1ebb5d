"""Grades one's own work, in this process."""

import os
import sys
from collections.abc import Callable
from pathlib import Path
from threading import Thread

from msgspec.structs import replace

from grader.engine.course import check_starters
from grader.engine.grading import Grader, Progress
from grader.engine.scoring import score
from grader.engine.work import attempt, warm_up
from grader.gradebook.batch import Batch
from grader.gradebook.final_grade import grade_of
from grader.gradebook.grade import Grade
from grader.gradebook.student_view import shown_hints
from grader.intake.ids import IdFinder
from grader.intake.submission import Submission, Upload
from grader.intake.upload import upload_at
from grader.languages.base import MissingToolchain
from grader.model.errors import UsageError
from grader.model.messages import Message, msg
from grader.model.result import Result
from grader.sandbox.scratch import sweep

NO_ID = "self-check"


def self_check(
    grader: Grader,
    path: Path,
    rubric_name: str,
    progress: Progress,
    meanwhile: Callable[[], object] = lambda: None,
) -> Grade:
    """The replay commands name the path and the rubric as they were typed, so they work from here.

    `meanwhile` is called in another thread, while this one waits for the compiler and the program.
    """
    submission = open_own(grader, path)
    _warm_up_meanwhile(grader, meanwhile)
    evidence = attempt(grader, submission.sha256, lambda: submission, progress, check_memory="always")
    if evidence.rushed:
        evidence = attempt(grader, submission.sha256, lambda: submission, progress, check_memory="always")
    ids = IdFinder(grader.rubric.id_pattern).ids_in(upload_at(path).name)
    result = score(evidence, grader.rubric, ids[0] if len(ids) == 1 else NO_ID)
    result = replace(result, rubric=rubric_name)
    typed = os.fsencode(path).decode(errors="replace")
    return replace(grade_of(result, Batch(rubric=grader.rubric)), file=typed, checked_path=typed)


def own_hints(grader: Grader, result: Result, progress: Progress) -> tuple[Result, Message | None]:
    """As `with_hints`, but only those that the rubric allows, since the student can read `result.json`."""
    from grader.engine.hints.search import with_hints  # late, as correct work never needs it

    result, fault = with_hints(grader, result, grader.rubric.hints, progress)
    return replace(result, hints=tuple(shown_hints(result, grader.rubric.hints))), fault


def _warm_up_meanwhile(grader: Grader, meanwhile: Callable[[], object]) -> None:
    def prepare() -> None:
        warm_up(grader)
        meanwhile()

    # Or each file that the build reads would wait 5 ms for the interpreter's lock.
    sys.setswitchinterval(0.0001)
    Thread(target=prepare).start()


def open_own(grader: Grader, path: Path) -> Submission:
    """Also makes sure that this machine and the course's material can build it."""
    submission = grader.open(existing_upload(path), self_check=True)
    if submission.language and not submission.status:
        sweep()
        try:
            grader.required_toolchain(grader.language(submission.language))
        except MissingToolchain as error:
            raise UsageError(error.message) from error
        check_starters(grader, only=submission.language)
    return submission


def existing_upload(path: Path) -> Upload:
    if not os.path.exists(path):
        raise UsageError(msg("{path}: no such file or folder", path=str(path)))
    return upload_at(path)
