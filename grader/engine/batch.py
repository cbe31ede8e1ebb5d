"""Grades a class: from the cache where nothing changed, and in workers where something did."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Protocol

import msgspec
from msgspec.structs import replace

from grader.digests import fingerprint
from grader.engine.evidence import Evidence
from grader.engine.grading import Progress
from grader.engine.planning import Plan
from grader.engine.scoring import score
from grader.engine.selection import Selector
from grader.engine.work import Setup, Task, TaskT, work
from grader.engine.workers import Answer, Lost
from grader.gradebook.batch import Batch, Handin, Student
from grader.gradebook.ledger import marks_key
from grader.gradebook.marks import PATCH, Marks
from grader.gradebook.store import Store, write_atomically
from grader.model.errors import UsageError
from grader.model.messages import Message, msg
from grader.model.result import Result
from grader.sandbox.scratch import sweep


class Pool(Protocol):
    """This machine's workers, or a cluster's."""

    def map(
        self, function: Callable[[TaskT], Answer], tasks: Iterable[TaskT]
    ) -> Iterator[tuple[TaskT, Answer | Lost]]: ...


@dataclass(frozen=True)
class Move:
    """A student has another automatic score than before, or another version is graded."""

    student_id: str
    before: float | None
    after: float | None
    items: tuple[str, ...]
    note: Message | None  # if it is not the same version that is graded


class ClassGrading:
    """One run. Each result is stored as it comes, so a run that is cut short loses only work in hand.

    The batch is stored first, with the key that each result must have. So every reader can tell what is left.
    """

    def __init__(self, plan: Plan, store: Store, marks: Marks) -> None:
        self.plan, self.store, self.marks = plan, store, marks
        self.setup = Setup.of(plan.grader)
        self.only = plan.request.students
        self.students = dict(self._class())
        self._regraded: set[str] = set()
        self.ran = 0  # how many submissions were opened and run
        self.moves: list[Move] = []
        self.removed = sorted(
            (plan.earlier.students.keys() if plan.earlier else set()) - self.students.keys()
        )
        self._evidence: dict[str, dict[str, Evidence]] = {}  # of students with a version still to run

    @property
    def batch(self) -> Batch:
        return replace(self.plan.batch, students=self.students)

    def grade(self, workers: Pool, progress: Progress) -> None:
        self._begin()
        due: list[tuple[str, Handin]] = []
        for name, student in self.students.items():
            if self.only and name not in self.only:
                continue
            if not (versions := self._to_grade(name)):
                self._record(name, _without_running(student))
            for version in versions:
                if evidence := self._cached(name, version):
                    self._add(name, evidence)
                else:
                    due.append((name, version))
        progress(0, len(due))
        rushed = []
        for name, version, evidence in self._run(workers, due):
            if evidence.rushed:
                rushed.append((name, version))
            else:
                self._finish(name, version, evidence)
                progress(self.ran, len(due))
        # One at a time, now that the machine is as quiet as the batch can make it.
        for each in rushed:
            self._finish(*next(self._run(workers, [each])))
            progress(self.ran, len(due))
        self.store.write_batch(self.batch)  # with the versions that scored best
        sweep()  # after any worker that was killed

    def _begin(self) -> None:
        if ingest := self.plan.inputs.ingest:
            ingest.keep_copies()
        if not self.plan.earlier or self.plan.earlier.students != self.students:
            self.store.remove_summaries()
        self.store.remove_results_except(self.students)
        self.store.write_batch(self.batch)

    def _class(self) -> Iterator[tuple[str, Student]]:
        batch, before = self.plan.batch, self.plan.earlier.students if self.plan.earlier else {}
        for name in sorted({*batch.received, *batch.options.roster}):
            selector, old = self._selector(name), before.get(name)
            student = selector.student()
            left_alone = self.plan.request.as_stored and name not in self.only
            # Which version scores best is known from last time, if nothing has changed.
            if old and (left_alone or (selector.needs_scores and old.batch_key == student.batch_key)):
                student = old
            if student.handin or name in batch.options.roster:
                yield name, student

    def _selector(self, name: str) -> Selector:
        return Selector(self.plan.batch, name, self.marks)

    def _to_grade(self, name: str) -> tuple[Handin, ...]:
        student = self.students[name]
        if len(student.versions) > 1 and self._selector(name).needs_scores:
            return student.versions
        return (student.handin,) if student.handin and not student.doubt else ()

    def _run(self, workers: Pool, due: list[tuple[str, Handin]]) -> Iterator[tuple[str, Handin, Evidence]]:
        versions = {(name, version.sha256): version for name, version in due}
        damaged: list[tuple[str, Handin, Evidence]] = []

        def tasks() -> Iterator[Task]:
            for name, version in due:
                try:
                    packed = self.store.read_upload(version)
                except UsageError as error:
                    damaged.append((name, version, _failure(error.message, version)))
                    continue
                patch, files = self.marks.agreed(name, PATCH), self.marks.chosen_files(name)
                yield Task(self.setup, name, packed, patch, files, self.marks.settings(name, version.sha256))

        for task, answer in workers.map(work, tasks()):
            version = versions[task.student_id, task.packed.sha256]
            if isinstance(answer, Lost):
                cause = msg("The worker died each time (exit code {code}).", code=answer.exit_code or "?")
                answer = _failure(cause, version)
            yield task.student_id, version, answer
        yield from damaged

    def _cached(self, name: str, version: Handin) -> Evidence | None:
        if self.only:
            return None
        with suppress(OSError, msgspec.DecodeError):
            evidence = msgspec.json.decode(self._cache_file(name, version).read_bytes(), type=Evidence)
            toolchain = evidence.compiler and self.plan.grader.toolchain(evidence.language or "")
            if toolchain == evidence.compiler:
                return evidence
        return None

    def _finish(self, name: str, version: Handin, evidence: Evidence) -> None:
        if evidence.status != "grader_error":
            write_atomically(self._cache_file(name, version), msgspec.json.encode(evidence))
        self._regraded.add(name)
        self._add(name, evidence)
        self.ran += 1

    def _add(self, name: str, evidence: Evidence) -> None:
        """Records the student's result once every version that competes has been run."""
        if (count := len(self._to_grade(name))) == 1:
            return self._record(name, evidence)
        found = self._evidence.setdefault(name, {})
        found[evidence.submission_sha256 or ""] = evidence
        if len(found) < count:
            return None
        del self._evidence[name]
        scores = {
            sha256: score(each, self.plan.batch.rubric, name).auto_score for sha256, each in found.items()
        }
        self.students[name] = student = self._selector(name).student(scores)
        assert student.handin
        best = _without_running(student) if student.doubt else found[student.handin.sha256]
        # The version that the tool failed on may be the best.
        failed = next((each for each in found.values() if each.status == "grader_error"), None)
        return self._record(name, _failure(failed.cause, student.handin) if failed else best)

    def _record(self, name: str, evidence: Evidence) -> None:
        student = self.students[name]
        key = self._key(name, student.handin) if student.handin else ""
        result = score(evidence, self.plan.batch.rubric, name, student.flags, key)
        result = replace(result, batch_key=student.batch_key, marks_key=marks_key(self.marks, name))
        before = None
        with suppress(UsageError):
            before = self.store.read_result(name)
        if before and name not in self._regraded and _same_verdicts(before, result):
            result = replace(result, hints=before.hints, hints_sought=before.hints_sought)
        if result == before:
            return
        self.store.remove_summaries()
        self.store.write_result(result)
        if before and before.submission_sha256:
            self.moves += _moved(before, result, student.handin)

    def _cache_file(self, name: str, version: Handin) -> Path:
        return self.store.cache / f"{self._key(name, version)}.json"

    def _key(self, name: str, version: Handin) -> str:
        patch = self.marks.agreed(name, PATCH)
        decided = [
            patch and [patch.submission_sha256, patch.decision],
            sorted(self.marks.chosen_files(name)),
            self.marks.settings(name, version.sha256),
        ]
        return fingerprint([self.setup.key, version.sha256, version.own_name, version.loose, decided])


def likely_due(plan: Plan) -> int:
    """About how many students are to be run, as far as can be told without the output folder's lock."""
    earlier, received = plan.earlier, plan.batch.received
    if plan.request.students:
        return len(plan.request.students)
    if not earlier or earlier.course_key != plan.batch.course_key:
        return len(received)
    return sum(versions != earlier.received.get(name) for name, versions in received.items())


def _without_running(student: Student) -> Evidence:
    if student.handin is None:
        return Evidence(status="missing", cause=msg("Nothing was handed in."))
    return Evidence(status="needs_review", cause=student.doubt, submission_sha256=student.handin.sha256)


def _failure(cause: Message | None, version: Handin) -> Evidence:
    return Evidence(status="grader_error", cause=cause, submission_sha256=version.sha256)


def _same_verdicts(before: Result, after: Result) -> bool:
    """Hints rest on the points and on which items are hidden, as well as on the evidence."""
    return (before.fingerprint, before.items) == (after.fingerprint, after.items)


def _moved(before: Result, after: Result, handin: Handin | None) -> list[Move]:
    same_version = before.submission_sha256 == after.submission_sha256
    if same_version and before.auto_score == after.auto_score:
        return []
    old, new = ({item.id: item.points for item in each.items} for each in (before, after))
    both_graded = before.status == after.status == "graded"
    items = tuple(name for name in {**old, **new} if both_graded and old.get(name) != new.get(name))
    note = None
    if not same_version and after.status in ("missing", "needs_review"):
        note = msg("no upload counts now") if handin is None else msg("now waits for a person")
    elif not same_version and handin:
        note = msg("now graded from {file}", file=handin.place)
    return [Move(after.student_id, before.auto_score, after.auto_score, items, note)]
