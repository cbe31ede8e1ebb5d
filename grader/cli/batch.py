"""`grade batch` and `grade report`: grade a class, and draw its pages."""

import os
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Exit, Option

from grader.cli.options import (
    DEFAULT_OUT,
    DEFAULT_RUBRIC,
    Compiler,
    Jobs,
    LocaleName,
    NoSandbox,
    Out,
    Speaker,
    Thorough,
)
from grader.model.messages import Message, joined, msg

if TYPE_CHECKING:
    from grader.engine.batch import ClassGrading
    from grader.gradebook.batch import Batch
    from grader.gradebook.grade import Grade
    from grader.gradebook.store import Store


def batch(
    paths: Annotated[
        list[Path] | None,
        Argument(metavar="PATH", help="Archives, or folders of them. With none, regrade what --out holds."),
    ] = None,
    rubric_name: Annotated[
        str | None,
        Option(
            "--rubric", metavar="NAME|FILE", help=f"A built-in rubric, or a file. [default: {DEFAULT_RUBRIC}]"
        ),
    ] = None,
    out: Out = DEFAULT_OUT,
    jobs: Jobs = None,
    scheduler: Annotated[
        str | None, Option("--scheduler", metavar="ADDRESS", help="Grade on this Dask cluster's workers.")
    ] = None,
    roster: Annotated[
        Path | None, Option("--roster", metavar="FILE", help="The class list, as CSV or xlsx.")
    ] = None,
    mapping: Annotated[
        Path | None,
        Option("--mapping", metavar="FILE", help="A table of whose each file is, and when it came."),
    ] = None,
    seed: Annotated[
        str | None,
        Option("--seed", metavar="TEXT", help="A private seed, for cases that the self-check lacks."),
    ] = None,
    students: Annotated[
        list[str] | None,
        Option("--student", metavar="ID", help="Regrade this student afresh, and nobody else."),
    ] = None,
    # For the review page, whose regrade of one student must apply nobody's unfinished edits.
    as_stored: Annotated[bool, Option("--as-stored", hidden=True)] = False,
    withdraw: Annotated[
        list[str] | None,
        Option("--withdraw", metavar="PATH", help="Stop counting this upload, or all of this inbox."),
    ] = None,
    restore: Annotated[
        list[str] | None,
        Option("--restore", metavar="PATH", help="Count an upload again that was withdrawn or replaced."),
    ] = None,
    hints: Annotated[
        bool, Option("--hints", help="Also look for suspect lines and tested fixes. It regrades nobody.")
    ] = False,
    thorough: Thorough = None,
    compiler: Compiler = None,
    no_sandbox: NoSandbox = False,
    locale: LocaleName = None,
) -> None:
    """Grade a class, and write a report for each student.

    The output folder remembers its uploads, inboxes, rubric, roster, mapping, seed, compiler and --thorough.
    Run the command again to add an inbox, apply a changed rubric, or pick up after an interruption.
    """
    from contextlib import ExitStack

    from grader.cluster.connection import cluster_at
    from grader.engine.batch import ClassGrading, likely_due
    from grader.engine.course import starter_warnings
    from grader.engine.planning import Request, earlier_batch, make_plan
    from grader.engine.work import warm_up
    from grader.engine.workers import Workers, available_cores
    from grader.gradebook.final_grade import roll_call
    from grader.gradebook.ledger import read_marks
    from grader.gradebook.store import Store
    from grader.report.progress import progress
    from grader.report.publish import publish
    from grader.sandbox.scratch import sweep

    request = Request(
        paths=tuple(paths or ()),
        default_rubric=DEFAULT_RUBRIC,
        rubric=rubric_name,
        roster=roster,
        mapping=mapping,
        seed=seed,
        compiler=compiler,
        thorough=thorough,
        no_sandbox=no_sandbox,
        withdraw=tuple(withdraw or ()),
        restore=tuple(restore or ()),
        students=tuple(students or ()),
        as_stored=as_stored,
    )
    store = Store(out)
    sweep()
    plan = make_plan(request, store)
    speaker = Speaker(locale, plan.batch.rubric.locale)
    for warning in starter_warnings(plan.grader):
        speaker.warn(warning)
    with ExitStack() as held:
        workers = held.enter_context(Workers(jobs or available_cores()))
        cluster = None if scheduler is None else held.enter_context(cluster_at(scheduler, speaker.locale))
        if scheduler is None:
            workers.preload(likely_due(plan), lambda: warm_up(plan.grader))
        held.enter_context(store.lock(speaker.waiting_for(out)))
        held.push(workers)  # so that they stop before the lock is given up
        if earlier_batch(store) != plan.earlier:
            plan = make_plan(request, store)
        store.remove_drafts()
        grading = ClassGrading(plan, store, read_marks(out))
        faults: list[Message] = []
        try:
            with progress(msg("Grading"), speaker.locale) as update:
                grading.grade(cluster or workers, update)
            if hints:
                from grader.engine.hints.stored import add_class_hints

                publish(out, speaker.locale, workers.map)  # the grades need not wait for the search
                with progress(msg("Looking for hints"), speaker.locale) as update:
                    graded = [name for name in grading.students if not students or name in students]
                    faults = add_class_hints(store, grading.setup, graded, cluster or workers, update)
        except KeyboardInterrupt:
            speaker.warn(msg("Stopped. Run the same command to go on from here."))
            raise
        grades = publish(out, speaker.locale, workers.map)
    for line in (*_changes(grading), *plan.inputs.notices, *plan.inputs.remarks, *roll_call(grading.batch)):
        speaker.say(line)
    _sum_up(grades, store, grading.batch, speaker)
    if hints:
        speaker.say(_hints_found(grades))
    for fault in faults:
        speaker.warn(fault)
    raise Exit(3 if any(grade.result.status == "grader_error" for grade in grades) else 0)


def report(out: Out = DEFAULT_OUT, locale: LocaleName = None) -> None:
    """Redraw the pages and grades.csv from the stored results and marks. No student code runs."""
    from grader.engine.planning import changes_since
    from grader.gradebook.store import Store
    from grader.report.publish import publish

    store = Store(out)
    batch = store.read_batch()
    speaker = Speaker(locale, batch.rubric.locale)
    with store.lock(speaker.waiting_for(out)):
        grades = publish(out, speaker.locale)
    _sum_up(grades, store, batch, speaker)
    for warning in changes_since(batch, store):
        speaker.warn(warning)


def _sum_up(grades: "list[Grade]", store: "Store", batch: "Batch", speaker: Speaker) -> None:
    from grader.gradebook.final_grade import left_behind
    from grader.report.terminal import show_batch

    show_batch(grades, store.index, speaker.locale, batch.rubric.open_rules)
    if warning := left_behind(grades):
        speaker.warn(warning)


def _hints_found(grades: "list[Grade]") -> Message:
    searched = [grade.result for grade in grades if grade.result.hints_sought != "none"]
    return msg(
        "Searched for hints: {count}. With a hint: {hinted}. With a tested fix: {fixed}.",
        count=len(searched),
        hinted=sum(bool(result.hints) for result in searched),
        fixed=sum(any(hint.fix for hint in result.hints) for result in searched),
    )


def _changes(grading: "ClassGrading") -> Iterator[Message]:
    from grader.formats.file_names import listed, readable

    batch = grading.batch
    if grading.plan.earlier:
        files = [Path(batch.rubric.source), *batch.options.table_paths(), *batch.options.inbox_paths()]
        found = [readable(os.path.relpath(file)) for file in files if file.is_absolute() and file.exists()]
        yield from [msg("Read: {files}", files=", ".join(found))] if found else []
    yield msg("Submissions run this time: {count}", count=grading.ran)
    if grading.moves:
        yield msg("Automatic scores that moved: {count}", count=len(grading.moves))
    for move in sorted(grading.moves, key=lambda move: move.student_id):
        before, after = ("-" if score is None else f"{score:g}" for score in (move.before, move.after))
        change = "" if move.before is None or move.after is None else f" ({move.after - move.before:+g})"
        parts = (f"  {move.student_id}  {before} -> {after}{change}", ", ".join(move.items), move.note)
        yield joined([part for part in parts if part], "  ")
    if removed := grading.removed:
        yield msg(
            "No longer in the class ({count}): {students}", count=len(removed), students=listed(removed)
        )
