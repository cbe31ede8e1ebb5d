"""What running one submission showed, before any points. It is what the cache keeps."""

import msgspec

from grader.intake.submission import Submission
from grader.model.findings import Examination, Flag, Setting
from grader.model.messages import Message
from grader.model.result import BuildLog, Status
from grader.rubric.rubric import Reading


class Evidence(msgspec.Struct, frozen=True, kw_only=True, omit_defaults=True):
    status: Status
    cause: Message | None = None
    submission_sha256: str | None = None
    language: str | None = None
    sources: dict[str, str] = {}
    flags: tuple[Flag, ...] = ()
    compiler: str | None = None
    sandbox: str | None = None
    build: BuildLog | None = None
    supplied: tuple[str, ...] = ()  # the functions that were missing, and were taken from the starter
    offers: tuple[Setting, ...] = ()
    settings: dict[str, str] = {}
    # One for each reading of the open rulings, since points decide which is the best.
    examinations: tuple[tuple[Reading, Examination], ...] = ()
    # A run met a time limit that a quiet machine might not have met.
    rushed: bool = False

    @classmethod
    def of(cls, submission: Submission) -> "Evidence":
        """What is known before anything is built."""
        return cls(
            status=submission.status or "graded",
            cause=submission.cause,
            submission_sha256=submission.sha256,
            language=submission.language,
            sources=submission.sources,
            flags=submission.flags,
            settings=submission.settings,
        )
