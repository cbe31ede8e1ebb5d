"""What was handed in, before and after it is opened."""

from datetime import datetime
from pathlib import Path
from typing import Literal

import msgspec

from grader.findings import Flag
from grader.messages import Message


class Submission(msgspec.Struct, frozen=True, kw_only=True):
    """The files to grade, decoded and under the names that the assignment expects."""

    sha256: str
    language: str | None = None
    sources: dict[str, str] = {}
    flags: tuple[Flag, ...] = ()
    # Set, with its cause, when there is nothing that can be built.
    status: Literal["unreadable", "needs_review", "build_failed"] | None = None
    cause: Message | None = None


class Upload(msgspec.Struct, frozen=True, kw_only=True):
    """One archive or folder in an inbox."""

    path: Path
    member: str | None = None  # its place within `path`, when that is an LMS's outer zip
    name: str
    submitted_at: datetime | None = None  # from the LMS or a table, never the file's date
