"""`grade check` and `grade pack`: what a student runs before handing in."""

from importlib import import_module
from pathlib import Path
from typing import Annotated

from typer import Argument, Exit, Option

from grader.cli.options import (
    DEFAULT_OUT,
    DEFAULT_RUBRIC,
    Compiler,
    LocaleName,
    Out,
    RubricName,
    Speaker,
    Thorough,
)
from grader.model.errors import UsageError
from grader.model.messages import joined, msg


def check(
    path: Annotated[Path, Argument(metavar="PATH", help="Your archive, or the folder of your source files.")],
    rubric_name: RubricName = DEFAULT_RUBRIC,
    out: Out = DEFAULT_OUT,
    compiler: Compiler = None,
    thorough: Thorough = None,
    locale: LocaleName = None,
) -> None:
    """Check your own work on the public cases. It exits 0 on full automatic marks."""
    from msgspec.structs import replace

    from grader.engine.machine import own_grader
    from grader.engine.self_check import own_hints, self_check
    from grader.gradebook.store import write_json
    from grader.report.locales import choose_locale
    from grader.report.progress import progress
    from grader.rubric.loading import load_rubric

    rubric = load_rubric(rubric_name, public=True)
    language = choose_locale(locale, rubric.locale)
    grader = own_grader(rubric, compiler, thorough=bool(thorough), locale=language)
    with progress(msg("Checking"), language) as update:
        grade = self_check(grader, path, rubric_name, update, meanwhile=_import_reports)
    from grader.report.publish import publish_student
    from grader.report.terminal import show_check

    # Apart from `students/`, so that a TA's look at one archive never disturbs a batch.
    page, result = out / "check" / "report.html", grade.result
    write_json(page.with_name("result.json"), result)
    if result.auto_score != result.auto_max:
        publish_student(page, grade, language)  # in case the search is interrupted
        with progress(msg("Looking for hints"), language) as update:
            result, fault = own_hints(grader, result, update)
        if fault:
            Speaker(locale, rubric.locale).warn(fault)
        grade = replace(grade, result=result)
        write_json(page.with_name("result.json"), result)
    publish_student(page, grade, language)
    show_check(grade, page, language)
    raise Exit(3 if result.status == "grader_error" else int(result.auto_score != result.auto_max))


def _import_reports() -> None:
    import_module("grader.report.publish")
    import_module("grader.report.terminal")


def pack(
    student_id: Annotated[str, Option("--id", metavar="ID", help="Your id, which names the archive.")],
    folder: Annotated[Path, Argument(metavar="[FOLDER]", help="Where your source files are.")] = Path(),
    rubric_name: RubricName = DEFAULT_RUBRIC,
    out: Annotated[Path, Option("--out", metavar="DIR", help="Where to write the archive.")] = Path(),
    locale: LocaleName = None,
) -> None:
    """Make the archive to hand in, <student id>.tar.gz, of just the files that are graded."""
    from grader.engine.grading import Grader
    from grader.engine.kits import archive
    from grader.engine.self_check import existing_upload
    from grader.gradebook.store import write_atomically
    from grader.intake.ids import DEFAULT_ID_PATTERN, IdFinder
    from grader.rubric.loading import load_rubric
    from grader.sandbox.unconfined import Unconfined

    rubric = load_rubric(rubric_name, public=True)
    speaker = Speaker(locale, rubric.locale)
    if len(ids := IdFinder(rubric.id_pattern).ids_in(student_id)) != 1:
        pattern = rubric.id_pattern or DEFAULT_ID_PATTERN
        raise UsageError(
            msg("{text} is not a student id; one matches {pattern}", text=repr(student_id), pattern=pattern)
        )
    submission = Grader(rubric, Unconfined()).open(existing_upload(folder), self_check=True)
    if submission.cause:
        raise UsageError(joined([str(folder), submission.cause], ": "))
    file = out / f"{ids[0]}.tar.gz"
    write_atomically(file, archive({name: text.encode() for name, text in submission.sources.items()}))
    for flag in submission.flags:
        speaker.say(flag.message)
    speaker.say(msg("Packed {files} into {path}", files=", ".join(submission.sources), path=str(file)))
