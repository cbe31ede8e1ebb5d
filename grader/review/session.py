"""One TA's session on an output folder: what it reads, saves, regrades and redraws."""

import subprocess
import sys
import threading
from collections.abc import Callable, Collection, Iterable, Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path
from typing import Any, TypeVar

import grader
from grader.engine.grading import Grader
from grader.engine.hints.stored import add_hints
from grader.gradebook.batch import Batch, Handin
from grader.gradebook.final_grade import grade_of
from grader.gradebook.grade import Grade
from grader.gradebook.ledger import FOLDER, read_marks, record
from grader.gradebook.marks import PATCH, Mark, Marks, Refusal
from grader.gradebook.store import Store
from grader.intake.submission import Submission
from grader.model.errors import UsageError
from grader.model.messages import Locale, msg
from grader.model.result import Result
from grader.report.publish import publish
from grader.sandbox.unconfined import Unconfined

T = TypeVar("T")
# The first entry of the path would be the current folder, where students' files may lie.
_GRADE = "import sys; sys.path[0] = sys.argv.pop(1); from grader.cli import main; main()"


class Publisher:
    """Redraws the pages and grades.csv in the background. Marks that come during one round share the next."""

    def __init__(self, store: Store, locale: Locale) -> None:
        self.store, self.locale = store, locale
        self.error: str | None = None  # why the last round failed
        self._due = threading.Event()
        self._rounds = ThreadPoolExecutor(1)

    def request(self) -> None:
        if not self._due.is_set():
            self._due.set()
            self._rounds.submit(self._publish)

    def finish(self) -> None:
        self._rounds.shutdown()

    def _publish(self) -> None:
        self._due.clear()
        try:
            with self.store.lock():
                publish(self.store.root, self.locale)
            self.error = None
        except Exception as error:  # a pool would keep it to itself
            self.error = str(error) or repr(error)


def regrade(store: Store, marks: Iterable[Mark], locale: Locale, no_sandbox: bool) -> None:
    """Regrade those whose new marks change what is built.

    It runs `grade batch` as a process of its own, since the engine forks and the server has threads.
    """
    changed = {mark.student_id for mark in marks if mark.needs_regrade}
    if not (students := sorted(changed.intersection(store.student_ids()))):
        return
    command = [
        *(sys.executable, "-c", _GRADE, str(Path(grader.__file__).resolve().parent.parent)),
        *("batch", "--as-stored", f"--out={store.root}", f"--locale={locale}"),
        *(f"--student={student}" for student in students),
        *(["--no-sandbox"] if no_sandbox else []),
    ]
    batch = subprocess.run(
        command, stdin=subprocess.DEVNULL, capture_output=True, text=True, errors="replace"
    )
    # With 3, the grader's fault is in the student's result for all to see.
    if batch.returncode and (batch.returncode != 3 or "grade: " in batch.stderr):
        cause = batch.stderr.strip().rpartition("\n")[2].removeprefix("grade: ")
        raise Refusal(msg("Saved, but not regraded: {cause}", cause=cause))


class Session:
    """It sees what other commands write to the folder, and rereads only the files that changed."""

    def __init__(self, out: Path, by: str, locale: Locale, no_sandbox: bool = False) -> None:
        self.store = Store(out)
        self.by, self.locale, self.no_sandbox = by, locale, no_sandbox
        self.publisher = Publisher(self.store, locale)
        self._cache: dict[object, tuple[object, Any]] = {}
        self._lock = threading.RLock()
        self._searching = threading.Lock()
        self.searched: dict[str, tuple[int, int]] = {}  # the progress of each search for hints

    def batch(self) -> Batch:
        return self._cached("batch", _stamp(self.store.batch_file), self.store.read_batch)

    def marks(self) -> Marks:
        files = sorted((self.store.root / FOLDER).glob("*.jsonl"))
        return self._cached("marks", list(map(_stamp, files)), lambda: read_marks(self.store.root))

    def grades(self) -> dict[str, Grade]:
        batch, marks, batch_stamp = self.batch(), self.marks(), _stamp(self.store.batch_file)

        def grade(student_id: str) -> Grade:
            inputs = batch_stamp, _stamp(self.store.result_file(student_id)), marks.history_of(student_id)
            return self._cached(
                ("grade", student_id),
                inputs,
                lambda: grade_of(self.store.result_of(student_id, batch), batch, marks),
            )

        return {student_id: grade(student_id) for student_id in self.store.class_ids(batch)}

    def opened(self, handin: Handin, preferred: Collection[str] = ()) -> Submission:
        """An upload's files as they were handed in."""
        return self._grader().open(self.store.read_upload(handin), preferred=preferred)

    def starter(self, language: str | None) -> Mapping[str, str]:
        """Marking must go on in a folder that was copied without the course's own files."""
        with suppress(UsageError, OSError):
            return self._grader().assignment.starter(language) if language else {}
        return {}

    def unpatched_sources(self, result: Result) -> dict[str, str]:
        marks, student = self.marks(), self.batch().students.get(result.student_id)
        if student and student.handin and PATCH in marks.of(result.student_id):
            return self.opened(student.handin, marks.chosen_files(result.student_id)).sources
        return result.sources

    def record(self, *marks: Mark) -> None:
        """The marks are on disk before anything that could fail is tried."""
        record(self.store.root, marks)
        self.publisher.request()
        regrade(self.store, marks, self.locale, self.no_sandbox)

    def find_hints(self, student_id: str) -> None:
        """One search at a time. Marking goes on meanwhile."""

        def progress(done: int, total: int) -> None:
            self.searched[student_id] = done, total

        try:
            with self._searching:
                add_hints(self.store, student_id, progress, self.no_sandbox)
        finally:
            self.searched.pop(student_id, None)
            self.publisher.request()

    def _grader(self) -> Grader:
        """It builds and runs nothing, so it needs no sandbox."""
        stamp = _stamp(self.store.batch_file)
        return self._cached("grader", stamp, lambda: Grader(self.batch().rubric, Unconfined()))

    def _cached(self, key: object, inputs: object, make: Callable[[], T]) -> T:
        with self._lock:
            if key not in self._cache or self._cache[key][0] != inputs:
                self._cache[key] = inputs, make()
            value: T = self._cache[key][1]
            return value


def _stamp(file: Path) -> tuple[int, int, int] | None:
    try:
        stat = file.stat()
    except OSError:
        return None
    return stat.st_ino, stat.st_mtime_ns, stat.st_size
