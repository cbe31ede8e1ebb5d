"""`grade export`: the grades for a gradebook, and the reports to hand back."""

from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from grader.cli.options import DEFAULT_OUT, LocaleName, Out, Speaker
from grader.model.errors import UsageError
from grader.model.messages import Message, msg

if TYPE_CHECKING:
    from grader.gradebook.grade import Grade

File = Annotated[
    Path,
    Argument(
        help="grades.csv or grades.xlsx; reports.zip; or, for mail to each student, mail.mbox or a folder."
    ),
]
Canvas = Annotated[Path | None, Option(metavar="FILE", help="Fill in this gradebook, exported from Canvas.")]
Moodle = Annotated[Path | None, Option(metavar="FILE", help="Fill in this Moodle grading worksheet.")]
Column = Annotated[str | None, Option(metavar="NAME", help="The column to fill in, if it is not clear.")]
Partial = Annotated[
    bool, Option("--partial", help="Go on after an unfinished batch, without the grades that it lacks.")
]
Sender = Annotated[str | None, Option("--from", metavar="ADDRESS", help="Whom the mail is from.")]
MailTemplate = Annotated[
    Path | None, Option("--template", metavar="FILE", help="The course's own subject and text for the mail.")
]
FOLDER = "/"


def export(
    file: File,
    out: Out = DEFAULT_OUT,
    canvas: Canvas = None,
    moodle: Moodle = None,
    column: Column = None,
    sender: Sender = None,
    template: MailTemplate = None,
    partial: Partial = False,
    locale: LocaleName = None,
) -> None:
    """Write the grades for a spreadsheet, Canvas or Moodle, or the reports to hand back or mail."""
    from grader.engine.planning import changes_since
    from grader.formats.file_names import is_safe_id, readable
    from grader.formats.spreadsheets import as_csv, as_xlsx
    from grader.gradebook.export import grade_rows, log_export
    from grader.gradebook.final_grade import is_left_behind
    from grader.gradebook.lms import fill_canvas, fill_moodle
    from grader.gradebook.store import Store, write_atomically
    from grader.report.mail import recipients, write_drafts, write_mailbox
    from grader.report.outbox import Outbox
    from grader.report.publish import zipped_reports

    worksheet, name = canvas or moodle, readable(str(file))
    suffix = FOLDER if file.is_dir() else file.suffix.lower() or FOLDER
    is_mail = suffix in (".mbox", FOLDER)
    if canvas and moodle:
        raise UsageError(msg("give --canvas or --moodle, not both"))
    if column and not worksheet:
        raise UsageError(msg("--column goes with --canvas or --moodle"))
    if suffix not in (suffixes := (".csv",) if worksheet else (".csv", ".xlsx", ".zip", ".mbox", FOLDER)):
        raise UsageError(
            msg(
                "can't tell what to write to {file}; end its name in {endings}",
                file=name,
                endings=", ".join(each for each in suffixes if each != FOLDER),
            )
        )
    if (sender or template) and not is_mail:
        raise UsageError(msg("--from and --template go with mail: FILE.mbox, or a folder"))
    store = Store(out)
    batch = store.read_batch()
    if file.resolve() in (each.resolve() for each in (worksheet, *batch.options.table_paths()) if each):
        raise UsageError(msg("{file} is a table that is read, not one to write; name a new one", file=name))
    if is_mail and file.resolve() in map(Path.resolve, batch.options.inbox_paths()):
        raise UsageError(msg("{file} is an inbox; name a new one", file=name))
    speaker = Speaker(locale, batch.rubric.locale)
    grades = finished_grades(out, partial)
    warnings = [*changes_since(batch, store), *_gaps(grades)]

    if worksheet:
        given = (worksheet, grades, column, batch.rubric.encodings)
        filled = fill_canvas(*given) if canvas else fill_moodle(*given, speaker.locale)
        kind, count = "canvas" if canvas else "moodle", filled.count
        warnings[:0] = filled.warnings
        write_atomically(file, filled.content)
    elif suffix == ".zip":
        ready = [each for each in grades if is_safe_id(each.result.student_id) and not is_left_behind(each)]
        kind, count = "reports", len(ready)
        write_atomically(file, zipped_reports(ready, speaker.locale))
    elif is_mail:
        outbox, (people, unreachable) = Outbox(out), recipients(grades, batch)
        composer = outbox.composer(outbox.account(sender, template), speaker.locale)
        kind, count = "mail", len(people)
        warnings += unreachable
        if suffix == FOLDER:
            warnings += write_drafts(file, composer, people)
        else:
            write_mailbox(file, composer, people)
    else:
        kind, count = "table", sum(not is_left_behind(grade) for grade in grades)
        write_atomically(file, (as_csv if suffix == ".csv" else as_xlsx)(grade_rows(grades, speaker.locale)))
    if kind in ("reports", "mail") and (
        nameless := sum(not is_safe_id(each.result.student_id) for each in grades)
    ):
        warnings.append(msg("Left out until a mapping table says whose they are: {count}.", count=nameless))

    speaker.say(msg("Wrote {file}: {count} of {total} students.", file=name, count=count, total=len(grades)))
    try:
        for line in log_export(out, kind, readable(file.name), grades):
            speaker.say(line)
    except UsageError as error:  # such as in a folder that can only be read
        warnings.append(
            msg("Can't tell what has changed since the last export: {cause}", cause=error.message)
        )
    for warning in warnings:
        speaker.warn(warning)


def finished_grades(out: Path, partial: bool) -> "list[Grade]":
    from grader.gradebook.final_grade import left_behind, load_grades

    if not (grades := load_grades(out)):
        raise UsageError(msg("{folder} holds no results yet; run `grade batch`", folder=str(out)))
    if (unfinished := left_behind(grades)) and not partial:
        raise UsageError(msg("{problem} To go on without them, add --partial.", problem=unfinished))
    return grades


def _gaps(grades: "list[Grade]") -> Iterator[Message]:
    from grader.formats.file_names import listed
    from grader.gradebook.final_grade import is_left_behind, left_behind

    if unfinished := left_behind(grades):
        yield unfinished
    grades = [grade for grade in grades if not is_left_behind(grade)]
    blank = [grade.result for grade in grades if grade.score is None]
    doubted = [grade.result for grade in grades if any(flag.kind == "review" for flag in grade.flags)]
    for label, results in (
        (msg("Not handed in, and so without a score"), [each for each in blank if each.status == "missing"]),
        (msg("Still pending, and so without a score"), [each for each in blank if each.status != "missing"]),
        (msg("Flagged for a TA to check"), doubted),
    ):
        if results:
            students = listed(each.student_id for each in results)
            yield msg("{label} ({count}): {students}.", label=label, count=len(results), students=students)
