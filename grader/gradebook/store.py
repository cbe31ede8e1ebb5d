"""The output folder: where everything lies, and how it is written so that nothing is lost."""

import fcntl
import hashlib
import os
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO, TypeVar

import msgspec
from msgspec.structs import replace

from grader.gradebook.batch import NO_BATCH, Batch, Handin, Student, storable
from grader.intake.submission import PackedUpload
from grader.intake.upload import LOCK_FILE
from grader.model.errors import UsageError
from grader.model.messages import msg, verbatim
from grader.model.result import Item, Result
from grader.version import VERSION

T = TypeVar("T")
DRAFT_SUFFIX = ".draft"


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
        """With its paths leading from where the folder is now."""
        if not self.batch_file.is_file():
            raise UsageError(
                msg(
                    "{folder} holds no graded batch; run `grade batch`, or name its folder with --out",
                    folder=str(self.root),
                )
            )
        return read_json(self.batch_file, Batch).upgraded().seen_from(self.root)

    def write_batch(self, batch: Batch) -> None:
        write_json(self.batch_file, replace(batch, folder=storable(os.path.abspath(self.root))))

    def keep_upload(self, packed: PackedUpload) -> None:
        write_atomically(self.uploads / packed.sha256, packed.data)

    def has_upload(self, handin: Handin) -> bool:
        with suppress(UsageError):
            return bool(self.read_upload(handin))
        return False

    def read_upload(self, handin: Handin) -> PackedUpload:
        file, data = self.uploads / handin.sha256, b""
        with suppress(OSError):
            data = file.read_bytes()
        # One that was refused has no bytes.
        if not handin.refusal and hashlib.sha256(data).hexdigest() != handin.sha256:
            raise UsageError(
                msg(
                    "{file}, the copy of {name}, is lost or damaged; put that upload in an inbox again",
                    file=str(file),
                    name=handin.name,
                )
            )
        return PackedUpload(
            name=handin.own_name, data=data, sha256=handin.sha256, loose=handin.loose, refusal=handin.refusal
        )

    def student_ids(self) -> list[str]:
        """Of those who have a result."""
        return sorted(file.parent.name for file in self.root.glob("students/*/result.json"))

    def class_ids(self, batch: Batch) -> list[str]:
        """Of those who have a result, or should have one."""
        return sorted({*batch.students, *self.student_ids()})

    def read_result(self, student_id: str) -> Result:
        return read_json(self.result_file(student_id), Result)

    def result_of(self, student_id: str, batch: Batch) -> Result:
        """A student whom the batch has not reached gets a stand-in, so that no table lacks their row."""
        if os.path.exists(self.result_file(student_id)):
            return self.read_result(student_id)
        return _not_graded(student_id, batch)

    def results(self) -> Iterator[Result]:
        return map(self.read_result, self.student_ids())

    def class_results(self, batch: Batch) -> list[Result]:
        results = [self.result_of(student_id, batch) for student_id in self.class_ids(batch)]
        # Results of 0.1.0 have no key, and show a regrade that was cut short only by disagreeing.
        if len({result.rubric_sha256 for result in results if not result.batch_key}) > 1:
            return [replace(result, batch_key=result.batch_key or NO_BATCH) for result in results]
        return results

    def write_result(self, result: Result) -> None:
        write_json(self.result_file(result.student_id), result)

    def remove_results_except(self, student_ids: Collection[str]) -> None:
        for folder in self.root.glob("students/*/"):
            if folder.is_dir() and folder.name not in student_ids:
                self._remove(self.report_file(folder.name), self.result_file(folder.name))
                with suppress(OSError):
                    folder.rmdir()

    def remove_summaries(self) -> None:
        """Before results change, so that a batch that is killed leaves no table that looks whole."""
        self._remove(self.grades_csv, self.index)

    def _remove(self, *files: Path) -> None:
        for file in files:
            with _writing(file):
                file.unlink(missing_ok=True)

    @contextmanager
    def lock(self, waiting: Callable[[], None] = lambda: None) -> Iterator[None]:
        """Be the only one to rewrite results and pages."""
        with _writing(self.root):
            self.root.mkdir(parents=True, exist_ok=True)
        with locked(self.root / LOCK_FILE, waiting):
            yield

    def remove_drafts(self) -> None:
        """Remove what a killed writer left. A living writer holds a lock on its draft."""
        for draft in self.root.rglob(f".*{DRAFT_SUFFIX}"):
            with suppress(OSError), draft.open("rb") as file:
                fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
                draft.unlink()


def _not_graded(student_id: str, batch: Batch) -> Result:
    rubric, handin = batch.rubric, batch.students.get(student_id, Student()).handin
    cause = msg("This work has not been graded yet.")
    items = tuple(
        Item(
            id=name,
            points=None,
            max_points=item.points,
            outcome="manual" if item.manual else "blocked",
            title=verbatim(item.title or name),
            cause=None if item.manual else cause,
            hidden=item.hidden,
        )
        for name, item in rubric.items.items()
    )
    return Result(
        tool_version=VERSION,
        student_id=student_id,
        status="needs_review",
        cause=cause,
        auto_score=None,
        auto_max=rubric.auto_max,
        language=None,
        compiler=None,
        sandbox=None,
        seed="",
        public_cases=False,
        cases=0,
        submission_sha256=handin.sha256 if handin else None,
        rubric_sha256="",
        title=rubric.title,
        items=items,
        batch_key=NO_BATCH,
    )


@contextmanager
def locked(path: Path, waiting: Callable[[], None] = lambda: None) -> Iterator[None]:
    """The kernel frees the lock of a holder that is killed."""
    with _open_lock(path) as file:
        with _writing(path):
            try:
                fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
            except BlockingIOError:
                waiting()
                fcntl.flock(file, fcntl.LOCK_EX)
        yield


def _open_lock(path: Path) -> IO[bytes]:
    with _writing(path):
        try:
            return path.open("ab")
        except PermissionError:
            if not path.exists():
                raise
            # It is another user's. Only NFS needs a locked file to be open for writing.
            return path.open("rb")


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


class _Stamp(msgspec.Struct):
    format: int = 1


def read_json(path: Path, kind: type[T]) -> T:
    try:
        data = path.read_bytes()
        if (written := msgspec.json.decode(data, type=_Stamp).format) > 1:
            raise UsageError(
                msg(
                    "{file} has format {format}, which is newer than this deckgrader; upgrade it",
                    file=str(path),
                    format=written,
                )
            )
        return msgspec.json.decode(data, type=kind)
    except OSError as error:
        raise UsageError(
            msg("can't read {file}: {reason}", file=str(path), reason=str(error.strerror))
        ) from error
    except msgspec.DecodeError as error:
        raise UsageError(
            msg(
                "{file} is damaged ({error}); delete it and run `grade batch` again",
                file=str(path),
                error=str(error),
            )
        ) from error


@contextmanager
def _writing(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise UsageError(
            msg(
                "can't write {file}: {reason}; mend that, then run the same command",
                file=str(path),
                reason=str(error.strerror),
            )
        ) from error
