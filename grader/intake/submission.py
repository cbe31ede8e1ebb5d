"""What was handed in, before and after it is opened."""

from datetime import datetime
from pathlib import Path
from typing import Literal

import msgspec

from grader.model.findings import Flag
from grader.model.messages import Message


class Submission(msgspec.Struct, frozen=True, kw_only=True):
    """The files to grade, decoded and under the names that the assignment expects."""

    sha256: str
    language: str | None = None
    sources: dict[str, str] = {}
    rivals: dict[str, tuple[str, ...]] = {}  # by name, the differing files that could each be it
    flags: tuple[Flag, ...] = ()
    settings: dict[str, str] = {}  # what a TA set for this one submission
    # Set, with its cause, when there is nothing that can be built.
    status: Literal["unreadable", "needs_review", "build_failed"] | None = None
    cause: Message | None = None


class Upload(msgspec.Struct, frozen=True, kw_only=True):
    """One archive or folder in an inbox."""

    path: Path
    # Set when it is only part of `path`, a folder or an LMS's outer zip: where each of its files is in
    # there, and the name that the student gave it.
    members: tuple[tuple[str, str], ...] = ()
    name: str
    submitted_at: datetime | None = None  # from the LMS or a table, never the file's date
    where: str = ""  # its whole path, also within a zip or a mailbox, for a mapping table to match
    flags: tuple[Flag, ...] = ()  # about its name and its time

    @property
    def place(self) -> str:
        """The end of its path, for messages."""
        return "/".join(self.where.split("/")[-2:])


class Parcel(msgspec.Struct, frozen=True, kw_only=True):
    """An upload as bytes, which can be opened on another machine."""

    name: str
    data: bytes
    sha256: str  # of `data`: for one archive, what `sha256sum` prints
    loose: bool = False  # files that came in no archive, and were packed here
    refusal: Message | None = None  # why it could not be read


class Entry(msgspec.Struct, frozen=True, kw_only=True):
    """What one student handed in, over all the inboxes."""

    student_id: str  # safe as the name of a folder
    upload: Upload  # the one to grade
    identified: bool = True  # if not, `student_id` is a stand-in that can't be taken for an id
    others: tuple[Upload, ...] = ()  # versions that differ from `upload`
    flags: tuple[Flag, ...] = ()
    doubt: Message | None = None  # set when a person must choose the version: `needs_review`
