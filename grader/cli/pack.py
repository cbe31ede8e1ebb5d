from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from grader.cli.options import DEFAULT_RUBRIC, LocaleName, RubricName
from grader.model.errors import UsageError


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
    from grader.model.messages import msg
    from grader.report.locales import choose_locale
    from grader.report.text import visible
    from grader.rubric.loading import load_rubric
    from grader.sandbox.unconfined import Unconfined

    rubric = load_rubric(rubric_name, public=True)
    language = choose_locale(locale, rubric.locale)
    if len(ids := IdFinder(rubric.id_pattern).ids_in(student_id)) != 1:
        pattern = rubric.id_pattern or DEFAULT_ID_PATTERN
        raise UsageError(f"{student_id!r} is not a student id; one matches {pattern}")
    submission = Grader(rubric, Unconfined()).open(existing_upload(folder), self_check=True)
    if submission.cause:
        raise UsageError(visible(f"{folder}: {submission.cause.say(language)}"))
    file = out / f"{ids[0]}.tar.gz"
    write_atomically(file, archive({name: text.encode() for name, text in submission.sources.items()}))
    for flag in submission.flags:
        print(visible(flag.message.say(language)))
    print(
        visible(
            msg("Packed {files} into {path}", files=", ".join(submission.sources), path=str(file)).say(
                language
            )
        )
    )
