"""The output folder: where everything lies, and how it is written so that nothing is lost."""

import fcntl
import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from datetime import datetime
from pathlib import Path
from typing import Literal, TypeVar
from urllib.parse import quote, unquote_to_bytes

import msgspec

from grader.intake.roster import Label
from grader.intake.roster import Student as RosterRow
from grader.intake.submission import Parcel
from grader.intake.upload import LOCK_FILE
from grader.model.errors import UsageError
from grader.model.findings import Flag
from grader.model.messages import Message
from grader.model.result import Result
from grader.rubric.rubric import Rubric

T = TypeVar("T")
DRAFT_SUFFIX = ".draft"


class Handin(msgspec.Struct, frozen=True, kw_only=True, omit_defaults=True):
    """One version of a student's work. Its bytes are kept under `uploads/`."""

    name: str
    sha256: str
    submitted_at: datetime | None = None
    # The rest of its `Parcel`, and of its `Upload`.
    own_name: str = ""
    loose: bool = False
    refusal: Message | None = None
    path: str = ""
    members: tuple[tuple[str, str], ...] = ()


class Student(msgspec.Struct, frozen=True, kw_only=True, omit_defaults=True):
    handin: Handin | None = None  # the version that is graded; None for an absent student
    versions: tuple[Handin, ...] = ()  # all of them, from every inbox so far
    flags: tuple[Flag, ...] = ()  # about the id and the versions; they are in the result too
    doubt: Message | None = None  # set while a person must choose among the versions
    extension: str = ""  # from the roster, as `LatePolicy.due` takes it


class Given(msgspec.Struct, frozen=True, kw_only=True, omit_defaults=True):
    """What the TA told `grade batch`, which holds until it is told otherwise. Paths are `storable`."""

    inboxes: tuple[str, ...] = ()
    seed: str | None = None
    # A table is read again while its file is there. Its rows serve once the file is gone.
    roster_file: str | None = None
    roster: dict[str, RosterRow] = {}
    mapping_file: str | None = None
    mapping: dict[str, Label] = {}


class Batch(msgspec.Struct, frozen=True, kw_only=True):
    """`batch.json`: what `grade batch` was given, so that every later command needs only `--out`.

    It holds the hidden seed, so it is never released.
    """

    format: Literal[1] = 1
    rubric: Rubric
    roster: dict[str, str] | None = None  # student id to name
    students: dict[str, Student] = {}
    given: Given = Given()
    compiler: str | None = None
    thorough: bool = False


class Store:
    def __init__(self, root: Path) -> None:
        self.root = root
        self.index = root / "index.html"
        self.grades_csv = root / "grades.csv"
        self.batch_file = root / "batch.json"
        self.uploads = root / "uploads"
        self.cache = root / "cache"  # can be deleted at the cost of a regrade

    def student_folder(self, student_id: str) -> Path:
        return self.root / "students" / student_id

    def result_file(self, student_id: str) -> Path:
        return self.student_folder(student_id) / "result.json"

    def report_file(self, student_id: str) -> Path:
        return self.student_folder(student_id) / "report.html"

    def read_batch(self) -> Batch:
        if not self.batch_file.is_file():
            raise UsageError(
                f"{self.root} holds no graded batch; run `grade batch`, or name its folder with --out"
            )
        return read_json(self.batch_file, Batch)

    def write_batch(self, batch: Batch) -> None:
        write_json(self.batch_file, batch)

    def keep_upload(self, parcel: Parcel) -> None:
        write_atomically(self.uploads / parcel.sha256, parcel.data)

    def read_upload(self, handin: Handin) -> Parcel:
        try:
            data = (self.uploads / handin.sha256).read_bytes()
        except OSError as error:
            raise UsageError(
                f"{self.uploads} has lost its copy of {handin.name}; name its inbox again"
            ) from error
        return Parcel(
            name=handin.own_name, data=data, sha256=handin.sha256, loose=handin.loose, refusal=handin.refusal
        )

    def student_ids(self) -> list[str]:
        """Of those who have a result."""
        return sorted(file.parent.name for file in self.root.glob("students/*/result.json"))

    def read_result(self, student_id: str) -> Result:
        return read_json(self.result_file(student_id), Result)

    def results(self) -> Iterator[Result]:
        return map(self.read_result, self.student_ids())

    def write_result(self, result: Result) -> None:
        write_json(self.result_file(result.student_id), result)

    def remove_result(self, student_id: str) -> None:
        self.report_file(student_id).unlink(missing_ok=True)
        self.result_file(student_id).unlink()
        with suppress(OSError):
            self.student_folder(student_id).rmdir()

    @contextmanager
    def lock(self, waiting: Callable[[], None] = lambda: None) -> Iterator[None]:
        """Be the only one to rewrite results and pages. The kernel frees the lock of a killed holder."""
        with _writing(self.root):
            self.root.mkdir(parents=True, exist_ok=True)
            file = (self.root / LOCK_FILE).open("a")
        with file:
            try:
                fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
            except BlockingIOError:
                waiting()
                fcntl.flock(file, fcntl.LOCK_EX)
            yield

    def remove_drafts(self) -> None:
        """Remove what a killed writer left. A living writer holds a lock on its draft."""
        for draft in self.root.rglob(f".*{DRAFT_SUFFIX}"):
            with suppress(OSError), draft.open("rb") as file:
                fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
                draft.unlink()


def write_atomically(path: Path, content: bytes | str) -> None:
    """Afterwards `path` holds all of `content` or what it held before. An unchanged file is left alone."""
    data = content.encode() if isinstance(content, str) else content
    with suppress(OSError):
        if path.stat().st_size == len(data) and path.read_bytes() == data:
            return
    draft = path.with_name(f".{os.urandom(8).hex()}{DRAFT_SUFFIX}")
    with _writing(path):
        path.parent.mkdir(parents=True, exist_ok=True)
        try:
            with draft.open("xb") as file:
                fcntl.flock(file, fcntl.LOCK_EX)
                file.write(data)
                file.flush()
                os.fsync(file.fileno())
                draft.replace(path)
        finally:
            draft.unlink(missing_ok=True)


def write_json(path: Path, value: object) -> None:
    write_atomically(path, msgspec.json.format(msgspec.json.encode(value), indent=1) + b"\n")


def storable(path: Path | str) -> str:
    """JSON is UTF-8, and a path need not be."""
    return quote(os.fsencode(path))


def restored(text: str) -> str:
    return os.fsdecode(unquote_to_bytes(text))


class _Stamp(msgspec.Struct):
    format: int = 1


def read_json(path: Path, kind: type[T]) -> T:
    try:
        data = path.read_bytes()
        if (written := msgspec.json.decode(data, type=_Stamp).format) > 1:
            raise UsageError(f"{path} has format {written}, which is newer than this deckgrader; upgrade it")
        return msgspec.json.decode(data, type=kind)
    except OSError as error:
        raise UsageError(f"can't read {path}: {error.strerror}") from error
    except msgspec.DecodeError as error:
        raise UsageError(f"{path} is damaged ({error}); delete it and run `grade batch` again") from error


@contextmanager
def _writing(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise UsageError(
            f"can't write {path}: {error.strerror}; mend that, then run the same command"
        ) from error
