from pathlib import Path
from typing import Annotated

from typer import Argument, Option, echo

from grader.cli.options import DEFAULT_OUT, LocaleName, Out
from grader.model.errors import UsageError

File = Annotated[Path, Argument(help="grades.csv, grades.xlsx, or reports.zip for each student's report.")]
Canvas = Annotated[Path | None, Option(metavar="FILE", help="Fill in this gradebook, exported from Canvas.")]
Moodle = Annotated[Path | None, Option(metavar="FILE", help="Fill in this Moodle grading worksheet.")]
Column = Annotated[str | None, Option(metavar="NAME", help="The column to fill in, if it is not clear.")]


def export(
    file: File,
    out: Out = DEFAULT_OUT,
    canvas: Canvas = None,
    moodle: Moodle = None,
    column: Column = None,
    locale: LocaleName = None,
) -> None:
    """Write the grades for a spreadsheet, Canvas or Moodle, or the reports to hand back."""
    from grader.formats.file_names import is_safe_id, listed
    from grader.formats.spreadsheets import as_csv, as_xlsx
    from grader.gradebook.export import grade_rows
    from grader.gradebook.final_grade import load_grades
    from grader.gradebook.lms import fill_canvas, fill_moodle
    from grader.gradebook.store import Store, write_atomically
    from grader.report.locales import choose_locale
    from grader.report.text import visible
    from grader.report.zip_export import bundle

    template, kind = canvas or moodle, file.suffix.lower()
    if canvas and moodle:
        raise UsageError("give --canvas or --moodle, not both")
    if column and not template:
        raise UsageError("--column goes with --canvas or --moodle")
    if kind not in (kinds := (".csv",) if template else (".csv", ".xlsx", ".zip")):
        raise UsageError(f"can't tell what to write to {file}; end its name in {' or '.join(kinds)}")
    batch = Store(out).read_batch()
    inputs = (template, batch.given.roster_file, batch.given.mapping_file)
    if file.resolve() in (Path(each).resolve() for each in inputs if each):
        raise UsageError(f"{file} is a table that is read, not one to write; name a new one")
    language = choose_locale(locale, batch.rubric.locale)
    if not (grades := load_grades(out)):
        raise UsageError(f"{out} holds no results yet; run `grade batch`")

    count, warnings = len(grades), list[str]()
    if template:
        given = (template, grades, column, batch.rubric.encodings)
        filled = fill_canvas(*given) if canvas else fill_moodle(*given, language)
        content, count = filled.content, filled.count
        warnings = [warning.say(language) for warning in filled.warnings]
    elif kind == ".zip":
        owned = [grade for grade in grades if is_safe_id(grade.result.student_id)]
        content, count = bundle(owned, language), len(owned)
        if count < len(grades):
            warnings.append(f"Left out until a mapping table says whose they are: {len(grades) - count}.")
    else:
        content = (as_csv if kind == ".csv" else as_xlsx)(grade_rows(grades))
    write_atomically(file, content)

    echo(f"Wrote {file}: {count} of {len(grades)} students.")
    blank = [grade.result for grade in grades if grade.score is None]
    doubted = [grade.result for grade in grades if any(flag.kind == "review" for flag in grade.flags)]
    for label, results in (
        ("Not handed in, and so without a score", [each for each in blank if each.status == "missing"]),
        ("Still pending, and so without a score", [each for each in blank if each.status != "missing"]),
        ("Flagged for a TA to check", doubted),
    ):
        if results:
            warnings.append(f"{label} ({len(results)}): {listed(each.student_id for each in results)}.")
    for warning in warnings:
        echo(visible(warning), err=True)
