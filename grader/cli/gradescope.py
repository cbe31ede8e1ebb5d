from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from grader.cli.options import DEFAULT_RUBRIC, LocaleName, RubricName, Speaker
from grader.model.errors import UsageError, did_you_mean
from grader.model.messages import msg


def gradescope(
    file: Annotated[Path, Argument(metavar="FILE.zip", help="The autograder to upload.")],
    rubric_name: RubricName = DEFAULT_RUBRIC,
    visibility: Annotated[
        str,
        Option(
            "--visibility",
            metavar="WHEN",
            help="When students see an item: visible, after_due_date, after_published or hidden.",
        ),
    ] = "visible",
    hidden_visibility: Annotated[
        str, Option("--hidden-visibility", metavar="WHEN", help="When they see a hidden item's points.")
    ] = "after_published",
    seed: Annotated[
        str | None, Option("--seed", metavar="TEXT", help="A private seed. [default: the rubric's]")
    ] = None,
    games: Annotated[
        int, Option("--games", min=0, max=100_000, metavar="N", help="For the leaderboard; 0 for none.")
    ] = 2000,
    minutes: Annotated[
        float, Option("--minutes", min=0.1, metavar="N", help="The assignment's timeout on Gradescope.")
    ] = 10,
    requirements: Annotated[
        list[str] | None,
        Option("--require", metavar="PACKAGE", help="A Python package that your own assignment imports."),
    ] = None,
    locale: LocaleName = None,
) -> None:
    """Write an autograder for Gradescope, after checking the rubric."""
    from typing import get_args

    import msgspec

    from grader.engine.course import check_course, starter_warnings
    from grader.engine.machine import own_grader
    from grader.gradebook.store import write_atomically
    from grader.gradescope.course import Settings, Visibility
    from grader.gradescope.packing import autograder_zip
    from grader.rubric.loading import load_rubric

    if file.suffix.lower() != ".zip":
        raise UsageError(
            msg(
                "Gradescope takes a zip file, and {file} is not named as one; end its name in .zip",
                file=str(file),
            )
        )
    for when in (visibility, hidden_visibility):
        if when not in get_args(Visibility):
            raise UsageError(
                msg(
                    "there is no visibility `{when}`; {hint}",
                    when=when,
                    hint=did_you_mean(when, get_args(Visibility)),
                )
            )
    if seed is not None and not seed.strip():
        raise UsageError(msg("--seed is empty; give it text that students can't guess"))
    rubric = load_rubric(rubric_name)
    rubric = rubric.with_seed(seed) if seed else rubric
    speaker = Speaker(locale, rubric.locale)
    stated = {
        "visibility": visibility,
        "hidden_visibility": hidden_visibility,
        "games": games,
        "minutes": minutes,
    }
    settings = msgspec.convert({**stated, "locale": speaker.locale}, Settings)
    grader = own_grader(rubric, compiler=None)
    check_course(grader)
    for warning in starter_warnings(grader):
        speaker.warn(warning)
    write_atomically(file, autograder_zip(rubric, settings, requirements or ()))
    speaker.say(
        msg(
            "Wrote {file}. Set the autograder's points to {points:g}.", file=str(file), points=rubric.auto_max
        )
    )
    if not rubric.is_public or rubric.model:
        speaker.say(msg("Keep it from students: it holds the rubric's private parts."))
