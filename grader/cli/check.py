from pathlib import Path
from typing import Annotated

from typer import Argument, Exit

from grader.cli.options import DEFAULT_OUT, DEFAULT_RUBRIC, Compiler, LocaleName, Out, RubricName, Thorough


def check(
    path: Annotated[Path, Argument(metavar="PATH", help="Your archive, or the folder of your source files.")],
    rubric_name: RubricName = DEFAULT_RUBRIC,
    out: Out = DEFAULT_OUT,
    compiler: Compiler = None,
    thorough: Thorough = None,
    locale: LocaleName = None,
) -> None:
    """Check your own work on the public cases. It exits 0 on full automatic marks."""
    from grader.engine.machine import own_grader
    from grader.engine.self_check import self_check
    from grader.gradebook.store import write_json
    from grader.model.messages import msg
    from grader.report.locales import choose_locale
    from grader.report.publish import publish_student
    from grader.report.terminal import progress, show_check
    from grader.rubric.loading import load_rubric

    rubric = load_rubric(rubric_name, public=True)
    language = choose_locale(locale, rubric.locale)
    grader = own_grader(rubric, compiler, thorough=bool(thorough), locale=language)
    with progress(msg("Checking"), language) as update:
        grade = self_check(grader, path, rubric_name, update)
    # Apart from `students/`, so that a TA's look at one archive never disturbs a batch.
    page, result = out / "check" / "report.html", grade.result
    write_json(page.with_name("result.json"), result)
    publish_student(page, grade, language)
    show_check(grade, page, language)
    raise Exit(3 if result.status == "grader_error" else int(result.auto_score != result.auto_max))
