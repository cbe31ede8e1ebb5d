"""Runs a submission with the course's real main, where no driver repairs or survives anything."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

import msgspec

from grader.judging.assignment import CourseProgram, Job
from grader.languages.base import Driver
from grader.model.errors import UsageError
from grader.model.findings import Flag
from grader.model.messages import Message, msg
from grader.model.result import DOES_NOT_RUN
from grader.sandbox.base import Outcome
from grader.sandbox.scratch import scratch_folder

SEEDS, MOST_STOPPED = 5, 2  # games tried, and how many of them may run into a limit
SECONDS = 3


class CourseBuildFailed(UsageError):
    pass


@contextmanager
def run_course_program(
    job: Job[Any], driver: Driver, typed: bytes = CourseProgram.typed
) -> Iterator[Callable[..., Outcome]]:
    """Builds it, and gives the means to run it with arguments and environment variables."""
    limits = msgspec.structs.replace(job.limits, cpu_seconds=SECONDS, idle_seconds=SECONDS, output_mb=1)
    with scratch_folder() as folder:
        build = job.language.build(job.sources, driver, folder)
        if not (program := build.program):
            text = msg(
                "it does not build with the course's own files: {error}", error=build.log.first_error()
            )
            raise CourseBuildFailed(text)
        yield lambda *arguments, **env: job.language.sandbox.run(
            program.command(limits, *arguments, **env), typed
        )


def how_it_ended(outcome: Outcome, job: Job[Any]) -> Message | None:
    """Nothing, if it ended well."""
    if outcome.ending == "exit" and not outcome.code:
        return None
    if outcome.ending in ("cpu", "wall", "output"):
        return msg("It never ends.")
    errors = outcome.stderr.decode(errors="replace").strip()
    crash = job.language.read_crash(errors, job.sources)
    cause = crash.cause if crash else errors.rpartition("\n")[2].strip()[:200]
    return msg("It crashes: {cause}", cause=cause) if cause else msg("It crashes.")


def does_not_run(job: Job[Any], course: CourseProgram) -> tuple[Flag, ...]:
    """A warning for the student and a doubt for a person, if no game of several is finished."""
    outcomes: list[Outcome] = []
    try:
        with run_course_program(job, course.driver, course.typed) as run:
            while len(outcomes) < SEEDS and sum(o.ending in ("cpu", "wall") for o in outcomes) < MOST_STOPPED:
                outcomes.append(outcome := run(DECKGRADER_RAND=str(len(outcomes) + 1)))
                if not how_it_ended(outcome, job) and course.last_line in outcome.stdout:
                    return ()
    except CourseBuildFailed:  # it built with the driver, so the course's files may be at fault
        return ()
    ending = how_it_ended(outcomes[0], job) or msg("It exits in the middle of the game.")
    warning = msg(
        "With the course's real main, this program does not finish one game, though its functions "
        "earn points when tested apart. {ending}",
        ending=ending,
    )
    doubt = msg("The real program does not finish one game. Decide whether its score should stand.")
    return Flag("warning", DOES_NOT_RUN, warning), Flag("review", f"{DOES_NOT_RUN}.review", doubt)
