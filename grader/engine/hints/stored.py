"""Adds hints to the results of an output folder: one student's on request, or a whole class's."""

from collections.abc import Collection
from dataclasses import dataclass

from msgspec.structs import replace

from grader.engine.batch import Pool
from grader.engine.grading import Progress, no_progress
from grader.engine.hints.search import needs_search, with_hints
from grader.engine.planning import Request, make_plan
from grader.engine.work import Setup, grader_of
from grader.engine.workers import Lost
from grader.gradebook.store import Store
from grader.model.errors import GraderError, UsageError
from grader.model.messages import Message, joined, msg
from grader.model.result import Result


def add_hints(
    store: Store, student_id: str, progress: Progress = no_progress, no_sandbox: bool = False
) -> Result:
    """Search for one student's lines and fixes, in this thread, and store them. It draws no page.

    The folder is locked only while they are written. Raises `UsageError` or `GraderError`.
    """
    plan = make_plan(Request(students=(student_id,), as_stored=True, no_sandbox=no_sandbox), store)
    result = store.read_result(student_id)
    if not plan.batch.students[student_id].is_current(result):
        raise UsageError(msg("The batch has not brought this result up to date. Run `grade batch`."))
    hinted, fault = with_hints(plan.grader, result, "fixes", progress)
    with store.lock():
        if _without_hints(store.read_result(student_id)) != _without_hints(result):
            raise UsageError(msg("This work was graded again during the search. Ask for hints again."))
        store.write_result(hinted)
    if fault:
        raise GraderError(fault)
    return hinted


@dataclass(frozen=True)
class HintTask:
    setup: Setup
    result: Result


def add_class_hints(
    store: Store, setup: Setup, student_ids: Collection[str], workers: Pool, progress: Progress
) -> list[Message]:
    """Returns the faults. The caller holds the lock. A run that is cut short keeps what it has found."""
    due = [name for name in student_ids if needs_search(store.read_result(name), "fixes")]
    tasks = (HintTask(setup, store.read_result(name)) for name in due)
    faults = []
    progress(0, len(due))
    for done, (task, answer) in enumerate(workers.map(_work, tasks), 1):
        if isinstance(answer, Lost):
            died = msg("The worker died each time (exit code {code}).", code=answer.exit_code or "?")
            answer = task.result, msg("The search for hints failed: {error}", error=died)
        result, fault = answer
        store.write_result(result)
        if fault:
            faults.append(joined([result.student_id, fault], ": "))
        progress(done, len(due))
    return faults


def _work(task: HintTask) -> tuple[Result, Message | None]:
    return with_hints(grader_of(task.setup), task.result, "fixes")


def _without_hints(result: Result) -> Result:
    return replace(result, hints=(), hints_sought="none")
