"""The unit of work: bytes in, evidence out. It reads no file of the batch, so any machine can do it."""

import errno
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import Path
from typing import Protocol, TypeVar

import msgspec
from msgspec.structs import replace

from grader.digests import fingerprint, tool_digest
from grader.engine.evidence import Evidence
from grader.engine.grading import Grader, Progress, no_progress
from grader.engine.memory_check import When
from grader.gradebook.marks import Mark, Marks
from grader.intake.submission import PackedUpload, Submission
from grader.languages.base import MissingToolchain
from grader.model.errors import UsageError, described
from grader.model.messages import msg
from grader.rubric.bundle import Bundle
from grader.rubric.rubric import Rubric
from grader.sandbox.base import Sandbox


@dataclass(frozen=True)
class Setup:
    """What a worker needs to make the same `Grader`."""

    key: str
    bundle: Bundle = field(compare=False)
    sandbox: Sandbox
    compiler: Path | None
    thorough: bool

    @classmethod
    def of(cls, grader: Grader) -> "Setup":
        return cls(grader_key(grader), grader.bundle, grader.sandbox.inner, grader.compiler, grader.thorough)


class HasSetup(Protocol):
    """A dataclass that any worker can take. A cluster's puts in its own sandbox and compiler."""

    @property
    def setup(self) -> Setup: ...


TaskT = TypeVar("TaskT", bound=HasSetup)


@dataclass(frozen=True)
class Task:
    setup: Setup
    student_id: str
    packed: PackedUpload
    patch: Mark | None = None
    preferred: frozenset[str] = frozenset()  # files that a TA chose among rivals
    settings: dict[str, str] = field(default_factory=dict)


def grader_key(grader: Grader) -> str:
    """Of all that can change a verdict but the submission and its toolchain. Points and titles can't."""
    return fingerprint([course_key(grader), grader.sandbox.name])


def course_key(grader: Grader) -> str:
    return fingerprint([tool_digest(), grader.bundle.digest, built_with(grader.rubric), grader.thorough])


def built_with(rubric: Rubric) -> str:
    """A digest of the drivers and starters, which an assignment may read from any file."""
    assignments = map(rubric.load_assignment, rubric.readings())
    texts = [(each.driver(name), each.starter(name)) for each in assignments for name in rubric.languages]
    return fingerprint(msgspec.to_builtins(texts, enc_hook=dict))


def work(task: Task) -> Evidence:
    grader = grader_of(task.setup)
    with_patch = Marks([task.patch] if task.patch else []).patched

    def opened() -> Submission:
        submission = grader.open(task.packed, preferred=task.preferred)
        return replace(with_patch(task.student_id, submission), settings=task.settings)

    return attempt(grader, task.packed.sha256, opened)


def attempt(
    grader: Grader,
    sha256: str,
    opened: Callable[[], Submission],
    progress: Progress = no_progress,
    check_memory: When = "if_points_lost",
) -> Evidence:
    """The tool's own fault becomes `grader_error`. One that would hit every student is raised."""
    submission = Submission(sha256=sha256)
    try:
        submission = opened()
        return grader.examine(submission, progress, check_memory)
    except MissingToolchain as error:
        cause = error.message
    except UsageError:
        raise
    except Exception as error:
        if isinstance(error, OSError) and error.errno in (errno.ENOSPC, errno.EDQUOT):
            raise UsageError(
                msg("the disk is full ({error}); free some, then run the same command", error=str(error))
            ) from error
        cause = msg("The grader failed: {error}", error=described(error))
    return replace(Evidence.of(submission), status="grader_error", cause=cause)


def warm_up(grader: Grader) -> None:
    """Loads what grading will need. A fault is left for the grading to meet, and to report."""
    with suppress(Exception):
        grader.assignment.warm_up(grader.rubric.seed)


@lru_cache(maxsize=1)
def grader_of(setup: Setup) -> Grader:
    return Grader(setup.bundle.unpack(), setup.sandbox, setup.compiler, setup.thorough)
