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
    Thorough,
)

if TYPE_CHECKING:
    from grader.engine.batch import ClassGrading
    from grader.model.messages import Locale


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
    thorough: Thorough = None,
    compiler: Compiler = None,
    no_sandbox: NoSandbox = False,
    locale: LocaleName = None,
) -> None:
    """Grade a class, and write a report for each student.

    The output folder remembers its inboxes, rubric, roster, mapping, seed, compiler and --thorough.
    Run the command again to add an inbox, apply a changed rubric, or pick up after an interruption.
    """
    import sys
    from contextlib import nullcontext

    from grader.cluster.connection import cluster_at
    from grader.engine.batch import ClassGrading
    from grader.engine.cores import available_cores
    from grader.engine.ingest import enrol
    from grader.engine.planning import Request, earlier_batch, make_plan
    from grader.engine.workers import Workers
    from grader.gradebook.final_grade import roll_call
    from grader.gradebook.ledger import read_marks
    from grader.gradebook.store import Store
    from grader.model.messages import msg
    from grader.report.locales import choose_locale
    from grader.report.publish import publish
    from grader.report.terminal import progress, show_batch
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
        students=tuple(students or ()),
    )
    store = Store(out)
    sweep()
    plan = make_plan(request, store)
    language = choose_locale(locale, plan.grader.rubric.locale)
    waiting = msg("Waiting for another command that is writing to {folder}.", folder=str(out)).say(language)
    with (
        nullcontext() if scheduler is None else cluster_at(scheduler, language) as cluster,
        store.lock(lambda: print(waiting, file=sys.stderr)),
        Workers(jobs or available_cores()) as workers,
    ):
        if earlier_batch(store) != plan.earlier:
            plan = make_plan(request, store)
        store.remove_drafts()
        marks = read_marks(out)
        grading = ClassGrading(plan, enrol(plan, store, marks), store, marks)
        try:
            with progress(msg("Grading"), language) as update:
                grading.grade(cluster or workers, update)
        except KeyboardInterrupt:
            print(msg("Stopped. Run the same command to go on from here.").say(language), file=sys.stderr)
            raise
        grading.draw_pages(workers, language)
        grades = publish(out, language)
    _show_changes(grading, language)
    if stale := sum(grade.result.rubric_sha256 != plan.grader.rubric.sha256 for grade in grades):
        note = msg(
            "Still graded under an earlier rubric: {count}. Run without --student for them.", count=stale
        )
        print(note.say(language))
    for remark in roll_call(grading.batch):
        print(remark.say(language))
    show_batch(grades, store.index, language, plan.grader.rubric.open_rules)
    raise Exit(3 if any(grade.result.status == "grader_error" for grade in grades) else 0)


def _show_changes(grading: "ClassGrading", locale: "Locale") -> None:
    from grader.model.messages import msg

    print(msg("Submissions run this time: {count}", count=len(grading.ran)).say(locale))
    if grading.moves:
        print(msg("Automatic scores that moved: {count}", count=len(grading.moves)).say(locale))
    for move in sorted(grading.moves, key=lambda move: move.student_id):
        before, after = ("-" if score is None else f"{score:g}" for score in (move.before, move.after))
        change = "" if move.before is None or move.after is None else f" ({move.after - move.before:+g})"
        print(f"  {move.student_id}  {before} -> {after}{change}  {', '.join(move.items)}".rstrip())


def report(out: Out = DEFAULT_OUT, locale: LocaleName = None) -> None:
    """Redraw the pages and grades.csv from the stored results and marks. No student code runs."""
    from grader.gradebook.store import Store
    from grader.report.locales import choose_locale
    from grader.report.publish import publish
    from grader.report.terminal import show_batch

    store = Store(out)
    rubric = store.read_batch().rubric
    language = choose_locale(locale, rubric.locale)
    with store.lock():
        grades = publish(out, language)
    show_batch(grades, store.index, language, rubric.open_rules)
