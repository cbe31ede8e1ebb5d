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


class Mail(msgspec.Struct, frozen=True, omit_defaults=True):
    """What is kept of a student's e-mail. All of it is the sender's own text."""

    sender: str  # the address
    subject: str = ""
    text: str = ""
    message_id: str = ""


class Notice(msgspec.Struct, frozen=True):
    """A student's mail that brought nothing to grade, for a TA to look at."""

    student_id: str
    mail: Mail
    received: datetime | None
    reason: Message
    key: str  # the same in every mailbox that holds this mail


class Upload(msgspec.Struct, frozen=True, kw_only=True):
    """One archive or folder in an inbox."""

    path: Path
    # Set when it is only part of `path`, a folder, an LMS's outer zip or a mailbox: where each of its
    # files is in there, and the name that the student gave it.
    members: tuple[tuple[str, str], ...] = ()
    name: str
    submitted_at: datetime | None = None  # from a mail server, the LMS or a table, never the file's date
    where: str = ""  # its whole path, also within a zip or a mailbox, for a mapping table to match
    flags: tuple[Flag, ...] = ()  # about its name and its time
    mail: Mail | None = None  # set when its members are a mail's attachments

    @property
    def place(self) -> str:
        """The end of its path, for messages."""
        return "/".join(self.where.split("/")[-2:])


class PackedUpload(msgspec.Struct, frozen=True, kw_only=True):
    """An upload as bytes, which can be opened on another machine."""

    name: str
    data: bytes
    sha256: str  # of `data`: for one archive, what `sha256sum` prints
    loose: bool = False  # files that came in no archive, and were packed here
    refusal: Message | None = None  # why it could not be read
