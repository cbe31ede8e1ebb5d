"""One TA's view of an output folder. It sees what other commands write there, and rereads only that."""

import threading
from collections.abc import Callable, Collection, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any, TypeVar

from grader.engine.grading import Grader
from grader.gradebook.final_grade import grade_of
from grader.gradebook.grade import Grade
from grader.gradebook.ledger import FOLDER, read_marks, record
from grader.gradebook.marks import PATCH, Mark, Marks
from grader.gradebook.store import Batch, Handin, Store
from grader.intake.submission import Submission
from grader.model.errors import UsageError
from grader.model.messages import Locale
from grader.model.result import Result
from grader.review.publisher import Publisher, regrade
from grader.sandbox.unconfined import Unconfined

T = TypeVar("T")


class Session:
    def __init__(self, out: Path, by: str, locale: Locale, no_sandbox: bool = False) -> None:
        self.store = Store(out)
        self.by, self.locale, self.no_sandbox = by, locale, no_sandbox
        self.publisher = Publisher(self.store, locale)
        self._remembered: dict[object, tuple[object, Any]] = {}
        self._lock = threading.RLock()

    def batch(self) -> Batch:
        return self._recall("batch", _stamp(self.store.batch_file), self.store.read_batch)

    def marks(self) -> Marks:
        files = sorted((self.store.root / FOLDER).glob("*.jsonl"))
        return self._recall("marks", list(map(_stamp, files)), lambda: read_marks(self.store.root))

    def grades(self) -> dict[str, Grade]:
        batch, marks, batch_stamp = self.batch(), self.marks(), _stamp(self.store.batch_file)

        def grade(student_id: str) -> Grade:
            inputs = batch_stamp, _stamp(self.store.result_file(student_id)), marks.of(student_id)
            return self._recall(
                ("grade", student_id),
                inputs,
                lambda: grade_of(self.store.read_result(student_id), batch, marks),
            )

        return {student_id: grade(student_id) for student_id in self.store.student_ids()}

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

    def record(self, mark: Mark) -> None:
        """The mark is on disk before anything that could fail is tried."""
        record(self.store.root, [mark])
        self.publisher.request()
        regrade(self.store, [mark], self.locale, self.no_sandbox)

    def _grader(self) -> Grader:
        """It builds and runs nothing, so it needs no sandbox."""
        stamp = _stamp(self.store.batch_file)
        return self._recall("grader", stamp, lambda: Grader(self.batch().rubric, Unconfined()))

    def _recall(self, key: object, inputs: object, make: Callable[[], T]) -> T:
        with self._lock:
            if key not in self._remembered or self._remembered[key][0] != inputs:
                self._remembered[key] = inputs, make()
            value: T = self._remembered[key][1]
            return value


def _stamp(file: Path) -> tuple[int, int, int] | None:
    try:
        stat = file.stat()
    except OSError:
        return None
    return stat.st_ino, stat.st_mtime_ns, stat.st_size
