"""`batch.json`: what `grade batch` was given and took in, so that every later command needs only `--out`."""

import os
from collections.abc import Callable, Iterator
from contextlib import suppress
from datetime import datetime
from functools import cache
from pathlib import Path
from typing import Literal
from urllib.parse import quote, unquote_to_bytes

import msgspec
from msgspec.structs import replace

from grader.intake.roster import MappingRow, RosterRow
from grader.intake.submission import Mail, Notice
from grader.model.findings import Flag
from grader.model.messages import Message
from grader.model.result import Result
from grader.rubric.rubric import Rubric

NO_BATCH = "none"  # a `batch_key` that is never current


class Handin(msgspec.Struct, frozen=True, kw_only=True, omit_defaults=True):
    """One upload, as it was taken in. Its bytes are kept under `uploads/`."""

    name: str
    sha256: str
    submitted_at: datetime | None = None
    # The rest of its `PackedUpload`, and of its `Upload`.
    own_name: str = ""
    loose: bool = False
    refusal: Message | None = None
    path: str = ""
    members: tuple[tuple[str, str], ...] = ()
    where: str = ""
    flags: tuple[Flag, ...] = ()
    mail: Mail | None = None
    content: str = ""  # equal for the same files however packed; set once the student has a second upload
    # Why it does not count: `--withdraw`, a mapping row, or a newer file that took its place in the inbox.
    set_aside: Literal["withdrawn", "skipped", "replaced"] | None = None

    @property
    def place(self) -> str:
        """The end of its path, for messages."""
        return "/".join(self.where.split("/")[-2:])

    @property
    def location(self) -> Path:
        """Of its first file, which may be inside a zip."""
        return Path(restored(self.path), *(restored(place) for place, _ in self.members[:1]))


Received = dict[str, tuple[Handin, ...]]  # by student id


class Student(msgspec.Struct, frozen=True, kw_only=True, omit_defaults=True):
    # The version that is graded, with the roster's time if it has none. None for an absent student.
    handin: Handin | None = None
    versions: tuple[Handin, ...] = ()  # those that count and differ
    flags: tuple[Flag, ...] = ()  # about the id and the versions; they are in the result too
    doubt: Message | None = None  # set while a person must choose among the versions
    extension: str = ""  # from the roster, as `LatePolicy.due` takes it
    batch_key: str = ""  # of all that the result is to be made from, apart from marks

    def is_current(self, result: Result) -> bool:
        """It is not when a batch was cut short, or left this student out after something changed."""
        wanted = self.handin and self.handin.sha256
        return result.batch_key == self.batch_key and (not wanted or wanted == result.submission_sha256)


class BatchOptions(msgspec.Struct, frozen=True, kw_only=True, omit_defaults=True):
    """What the TA told `grade batch`, which holds until it is told otherwise. Paths are `storable`."""

    inboxes: tuple[str, ...] = ()
    seed: str | None = None
    # A table is read again while its file is there. Its rows serve once the file is gone.
    roster_file: str | None = None
    roster: dict[str, RosterRow] = {}
    mapping_file: str | None = None
    mapping: dict[str, MappingRow] = {}

    def inbox_paths(self) -> list[Path]:
        return [Path(restored(inbox)) for inbox in self.inboxes]

    def table_paths(self) -> list[Path]:
        return [Path(restored(file)) for file in (self.roster_file, self.mapping_file) if file]


class Batch(msgspec.Struct, frozen=True, kw_only=True):
    """It holds the hidden seed, so it is never released."""

    format: Literal[1] = 1
    rubric: Rubric
    roster: dict[str, str] | None = None  # student id to name
    students: dict[str, Student] = {}
    received: Received = {}  # every upload ever taken in
    notices: tuple[Notice, ...] = ()  # of every mailbox so far
    options: BatchOptions = msgspec.field(default=BatchOptions(), name="given")
    compiler: str | None = None
    thorough: bool = False
    folder: str = ""  # where the output folder was when this was written
    course_key: str = ""  # of all that the students' `batch_key`s have in common
    files_key: str = ""  # of the course's own decks, code and other files that the rubric names

    def upgraded(self) -> "Batch":
        """0.1.0 listed only the versions that differ, and gave the graded one the roster's time."""
        if self.folder:
            return self
        received = {name: tuple(self._received_from(name)) for name in self.students}
        return replace(self, received={name: each for name, each in received.items() if each})

    def _received_from(self, name: str) -> Iterator[Handin]:
        student, row = self.students[name], self.options.roster.get(name)
        flags = tuple(flag for flag in student.flags if flag.code not in ("other_versions", "late_version"))
        for version in student.versions:
            path = unquote_to_bytes(version.path).decode(errors="replace").lstrip("/")
            yield replace(
                version,
                where=f"{path}/{version.name}" if version.members else path,
                flags=flags if version is student.versions[0] else (),
                submitted_at=None
                if row and row.submitted_at == version.submitted_at
                else version.submitted_at,
            )

    def seen_from(self, folder: Path) -> "Batch":
        """With paths that lead from the output folder as they did, after it was moved or copied.

        One that leads nowhere from there, while its file is still in the old place, stays as it is.
        """
        old, new = restored(self.folder), os.path.abspath(folder)
        with suppress(OSError):
            if not old or os.path.samefile(old, new):
                return self

        @cache
        def moved(path: str) -> str:
            beside = os.path.normpath(os.path.join(new, os.path.relpath(path, old)))
            return path if os.path.exists(path) and not os.path.exists(beside) else beside

        def moved_stored(path: str) -> str:
            return storable(moved(restored(path)))

        def moved_upload(handin: Handin) -> Handin:
            inbox = next((each for each in options.inboxes if f"{handin.path}/".startswith(f"{each}/")), None)
            root = inbox or handin.path
            return replace(handin, path=moved_stored(root) + handin.path.removeprefix(root))

        options = self.options
        # Among the rulings, only a file's presence tells a path from other text.
        rubric = _with_paths(
            msgspec.to_builtins(self.rubric),
            lambda text: moved(text) if os.path.exists(moved(text)) else text,
        )
        return replace(
            self,
            rubric=msgspec.convert(rubric, Rubric),
            received={name: tuple(map(moved_upload, each)) for name, each in self.received.items()},
            options=replace(
                options,
                inboxes=tuple(map(moved_stored, options.inboxes)),
                roster_file=options.roster_file and moved_stored(options.roster_file),
                mapping_file=options.mapping_file and moved_stored(options.mapping_file),
            ),
            compiler=self.compiler and moved(self.compiler),
        )


def _with_paths(value: object, change: Callable[[str], str]) -> object:
    if isinstance(value, dict):
        return {key: _with_paths(each, change) for key, each in value.items()}
    if isinstance(value, list | tuple):
        return [_with_paths(each, change) for each in value]
    is_path = isinstance(value, str) and value.startswith("/") and value.strip("/.")
    return change(str(value)) if is_path else value


def storable(path: Path | str) -> str:
    """JSON is UTF-8, and a path need not be."""
    return quote(os.fsencode(path))


def restored(text: str) -> str:
    return os.fsdecode(unquote_to_bytes(text))
