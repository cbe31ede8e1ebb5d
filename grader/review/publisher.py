"""Keeps results, reports and grades.csv in step with the marks."""

import subprocess
import sys
import threading
from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import grader
from grader.gradebook.marks import PATCH, Mark, Refusal
from grader.gradebook.store import Store
from grader.model.messages import Locale, msg
from grader.report.publish import publish

# The first entry of the path would be the current folder, where students' files may lie.
_GRADE = "import sys; sys.path[0] = sys.argv.pop(1); from grader.cli import main; main()"


class Publisher:
    """Redraws the pages behind the TA's back. Marks that come during one round share the next."""

    def __init__(self, store: Store, locale: Locale) -> None:
        self.store, self.locale = store, locale
        self.trouble: str | None = None  # why the last round failed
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
            self.trouble = None
        except Exception as error:  # a pool would keep it to itself
            self.trouble = str(error) or repr(error)


def regrade(store: Store, marks: Iterable[Mark], locale: Locale, no_sandbox: bool) -> None:
    """Regrade those whose new marks change what is built.

    It runs `grade batch` as a process of its own, since the engine forks and the server has threads.
    """
    changed = {
        mark.student_id for mark in marks if mark.subject == PATCH or mark.subject.startswith("choice:")
    }
    if not (students := sorted(changed.intersection(store.student_ids()))):
        return
    command = [
        *(sys.executable, "-c", _GRADE, str(Path(grader.__file__).resolve().parent.parent)),
        *("batch", f"--out={store.root}", f"--locale={locale}"),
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
