"""Grades a class: from the cache where nothing changed, and in workers where something did."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Protocol

import msgspec

from grader.digests import fingerprint
from grader.engine.evidence import Evidence
from grader.engine.grading import Progress
from grader.engine.planning import Plan
from grader.engine.scoring import score
from grader.engine.work import Setup, Task, work
from grader.engine.workers import Lost, Workers
from grader.gradebook.final_grade import grade_of
from grader.gradebook.grade import Grade
from grader.gradebook.marks import PATCH, Marks
from grader.gradebook.store import Batch, Handin, Store, write_atomically
from grader.model.errors import UsageError
from grader.model.messages import Locale, msg
from grader.model.result import Result
from grader.report.publish import publish_student
from grader.sandbox.scratch import sweep

# Fewer pages than this are drawn sooner than a worker starts.
PAGES_WORTH_WORKERS = 16


class Pool(Protocol):
    """This machine's workers, or a cluster's."""

    def map(
        self, function: Callable[[Task], Evidence], tasks: Iterable[Task]
    ) -> Iterator[tuple[Task, Evidence | Lost]]: ...


@dataclass(frozen=True)
class Move:
    """The same submission has another automatic score than it had."""

    student_id: str
    before: float | None
    after: float | None
    items: tuple[str, ...]


class ClassGrading:
    """One run. Each result is stored as it comes, so a run that is cut short loses only work in hand."""

    def __init__(self, plan: Plan, batch: Batch, store: Store, marks: Marks) -> None:
        self.grader, self.only = plan.grader, plan.only
        self.batch, self.store, self.marks = batch, store, marks
        self.setup = Setup.of(plan.grader)
        self.ran: list[str] = []  # whose submissions were opened and run
        self.changed: list[str] = []
        self.moves: list[Move] = []

    def grade(self, workers: Pool, progress: Progress) -> None:
        names = [name for name in self.batch.students if not self.only or name in self.only]
        due = []
        for name in names:
            if evidence := self._known(name):
                self._record(name, evidence)
            else:
                due.append(name)
        progress(0, len(due))
        rushed = []
        for name, evidence in self._run(workers, due):
            if evidence.rushed:
                rushed.append(name)
            else:
                self._finish(name, evidence)
                progress(len(self.ran), len(due))
        # One at a time, now that the machine is as quiet as the batch can make it.
        for name in rushed:
            self._finish(*next(self._run(workers, [name])))
            progress(len(self.ran), len(due))
        sweep()  # after any worker that was killed

    def draw_pages(self, workers: Workers, locale: Locale) -> None:
        """Ahead of publishing, which draws in this process whatever page is then out of date."""
        if len(self.changed) >= PAGES_WORTH_WORKERS:
            pages = (
                (
                    self.store.report_file(name),
                    grade_of(self.store.read_result(name), self.batch, self.marks),
                    locale,
                )
                for name in self.changed
            )
            for _ in workers.map(_draw, pages):
                pass

    def _run(self, workers: Pool, names: list[str]) -> Iterator[tuple[str, Evidence]]:
        tasks = (
            Task(
                self.setup,
                name,
                self.store.read_upload(handin),
                self.marks.agreed(name, PATCH),
                self.marks.chosen_files(name),
                self.marks.settings(name, handin.sha256),
            )
            for name in names
            if (handin := self.batch.students[name].handin)
        )
        for task, answer in workers.map(work, tasks):
            if isinstance(answer, Lost):
                cause = msg("The worker died each time (exit code {code}).", code=answer.exit_code or "?")
                answer = Evidence(status="grader_error", cause=cause, submission_sha256=task.parcel.sha256)
            yield task.student_id, answer

    def _known(self, name: str) -> Evidence | None:
        student = self.batch.students[name]
        if student.handin is None:
            return Evidence(status="missing", cause=msg("Nothing was handed in."))
        if student.doubt:
            return Evidence(
                status="needs_review", cause=student.doubt, submission_sha256=student.handin.sha256
            )
        if self.only:
            return None
        with suppress(OSError, msgspec.DecodeError):
            evidence = msgspec.json.decode(self._cache_file(name).read_bytes(), type=Evidence)
            if evidence.compiler is None or evidence.compiler == self.grader.toolchain(
                evidence.language or ""
            ):
                return evidence
        return None

    def _finish(self, name: str, evidence: Evidence) -> None:
        if evidence.status != "grader_error":
            write_atomically(self._cache_file(name), msgspec.json.encode(evidence))
        self._record(name, evidence)
        self.ran.append(name)

    def _record(self, name: str, evidence: Evidence) -> None:
        flags = self.batch.students[name].flags
        result = score(evidence, self.batch.rubric, name, flags, self._key(name))
        before = None
        with suppress(UsageError):
            before = self.store.read_result(name)
        if result == before:
            return
        self.store.write_result(result)
        self.changed.append(name)
        if before and before.submission_sha256 == result.submission_sha256:
            self.moves += _moved(before, result)

    def _cache_file(self, name: str) -> Path:
        return self.store.cache / f"{self._key(name)}.json"

    def _key(self, name: str) -> str:
        handin: Handin | None = self.batch.students[name].handin
        if handin is None:
            return ""
        patch = self.marks.agreed(name, PATCH)
        mend = patch and [patch.submission_sha256, patch.decision]
        chosen = [*sorted(self.marks.chosen_files(name)), *self.marks.settings(name, handin.sha256).items()]
        return fingerprint([self.setup.key, handin.sha256, handin.own_name, handin.loose, mend, chosen])


def _moved(before: Result, after: Result) -> list[Move]:
    if before.auto_score == after.auto_score:
        return []
    old, new = ({item.id: item.points for item in each.items} for each in (before, after))
    both_graded = before.status == after.status == "graded"
    items = tuple(name for name in {**old, **new} if both_graded and old.get(name) != new.get(name))
    return [Move(after.student_id, before.auto_score, after.auto_score, items)]


def _draw(page: tuple[Path, Grade, Locale]) -> None:
    publish_student(*page)
