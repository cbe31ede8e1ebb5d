"""`grade init`, `kit` and `regress`: what an instructor runs before the assignment goes out."""

import shlex
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, get_args

from typer import Argument, Exit, Option

from grader.cli.options import DEFAULT_RUBRIC, Compiler, Jobs, LocaleName, NoSandbox, RubricName, Speaker
from grader.model.errors import UsageError, did_you_mean
from grader.model.messages import msg

if TYPE_CHECKING:
    from grader.engine.grading import Grader
    from grader.rubric.rubric import Rubric

MOST_MUTANTS = 200


def init(
    folder: Annotated[
        Path, Argument(metavar="[DIR]", help="It holds a model solution, and any tests or .in files.")
    ] = Path(),
    model: Annotated[
        Path | None, Option("--model", metavar="PATH", help="The solution, if its name does not tell.")
    ] = None,
    kind: Annotated[
        str | None,
        Option("--kind", metavar="console|functions|unit_tests", help="[default: by what DIR holds]"),
    ] = None,
    force: Annotated[bool, Option("--force", help="Overwrite rubric.yaml.")] = False,
    compiler: Compiler = None,
    no_sandbox: NoSandbox = False,
    locale: LocaleName = None,
) -> None:
    """Write a rubric for homework of your own, and check it against the model."""
    from grader.assignments.homework.drafting.folder import CourseFolder
    from grader.assignments.homework.drafting.rubric import Draft, Kind
    from grader.engine.machine import own_grader
    from grader.gradebook.store import write_atomically
    from grader.rubric.loading import load_rubric

    speaker, file = Speaker(locale, None), folder / "rubric.yaml"
    kinds = {name: name for name in get_args(Kind)}
    if kind is not None and kind not in kinds:
        raise UsageError(msg("--kind can't be `{kind}`; {fix}", kind=kind, fix=did_you_mean(kind, kinds)))
    if not folder.is_dir():
        raise UsageError(msg("{folder} is not a folder", folder=str(folder)))
    if file.exists() and not force:
        raise UsageError(msg("{file} exists already; edit it, or overwrite it with --force", file=str(file)))
    draft = Draft(CourseFolder(folder, model), file, kinds.get(kind))
    write_atomically(file, draft.text(speaker.locale))
    speaker.say(msg("Wrote {file}", file=str(file)))
    try:
        holds = _check_rubric(
            own_grader(load_rubric(file), compiler, no_sandbox, locale=speaker.locale), speaker
        )
    except UsageError as error:
        print("FAILED", error.message.say(speaker.locale))
        holds = False
    if draft.guesses_cases:
        speaker.say(msg("These cases are guesses. Replace them with your own."))
    rubric = shlex.quote(str(file))
    speaker.say(
        msg(
            "Next, edit it and run `grade regress --rubric {rubric}`. "
            "`grade kit kit --rubric {rubric}` writes what students get.",
            rubric=rubric,
        )
    )
    raise Exit(0 if holds else 1)


def kit(
    folder: Annotated[Path, Argument(metavar="DIR", help="Where to write the kit.")],
    rubric_name: RubricName = DEFAULT_RUBRIC,
    language: Annotated[
        str | None, Option("--language", metavar="NAME", help="[default: the assignment's first]")
    ] = None,
    force: Annotated[bool, Option("--force", help="Overwrite files that differ from the kit's.")] = False,
) -> None:
    """Write the starter files and the handout that students get."""
    from grader.engine.kits import kit_files
    from grader.gradebook.store import write_atomically
    from grader.rubric.loading import load_rubric

    rubric = load_rubric(rubric_name, public=True)
    files = {folder / name: content for name, content in kit_files(rubric, language).items()}
    if Path(rubric.source) in map(Path.resolve, files):
        raise UsageError(
            msg(
                "the kit would overwrite {rubric} with its public part; name another folder",
                rubric=rubric_name,
            )
        )
    changed = [file for file, content in files.items() if file.is_file() and file.read_bytes() != content]
    if changed and not force:
        raise UsageError(
            msg(
                "{file} differs from the kit's; name another folder, or overwrite it with --force",
                file=str(changed[0]),
            )
        )
    for file, content in files.items():
        write_atomically(file, content)
        print(file)
    if rubric.load_assignment().named_decks():  # the cases are the course's own
        _warn_of_starter(rubric_name, language or rubric.languages[0], Speaker(None, rubric.locale))


def _warn_of_starter(rubric_name: str, language: str, speaker: Speaker) -> None:
    from grader.engine.course import starter_warnings
    from grader.engine.machine import own_grader
    from grader.rubric.loading import load_rubric

    # A kit needs neither a compiler nor the hidden files. Any other fault is for `regress` to tell.
    with suppress(UsageError):
        if (grader := own_grader(load_rubric(rubric_name), None, locale=speaker.locale)).toolchain(language):
            for warning in starter_warnings(grader, only=language):
                speaker.warn(warning)


def regress(
    rubric_name: Annotated[
        str | None, Option("--rubric", metavar="NAME|FILE", help="[default: every built-in rubric]")
    ] = None,
    update: Annotated[bool, Option("--update", help="Rewrite the golden transcripts that differ.")] = False,
    mutants: Annotated[
        bool, Option("--mutants", help="List the small changes of the model that keep full marks.")
    ] = False,
    most: Annotated[
        int | None, Option("--most", min=1, metavar="N", help=f"Mutants to try. [default: {MOST_MUTANTS}]")
    ] = None,
    jobs: Jobs = None,
    compiler: Compiler = None,
    no_sandbox: NoSandbox = False,
    locale: LocaleName = None,
) -> None:
    """Replay every deck against its golden transcript, and check a course's rubric."""
    from grader.engine.machine import own_grader
    from grader.rubric.loading import built_in_rubrics, load_rubric

    if mutants and not rubric_name:
        raise UsageError(msg("--mutants needs a --rubric that names a `model`"))
    if most and not mutants:
        raise UsageError(msg("--most goes with --mutants"))
    holds = []
    for rubric in map(load_rubric, [rubric_name] if rubric_name else built_in_rubrics()):
        speaker = Speaker(locale, rubric.locale)
        holds.append(_replay_decks(rubric, update, speaker))
        if mutants or not rubric.is_built_in:
            grader = own_grader(rubric, compiler, no_sandbox, locale=speaker.locale)
            holds.append(rubric.is_built_in or _check_rubric(grader, speaker))
            if mutants and holds[-1]:
                holds.append(_try_mutants(grader, most or MOST_MUTANTS, jobs, speaker))
            elif mutants:
                speaker.say(msg("No mutant is tried until those checks hold."))
    raise Exit(0 if all(holds) else 1)


def _try_mutants(grader: "Grader", most: int, jobs: int | None, speaker: Speaker) -> bool:
    from grader.engine.mutants.proof import Proof
    from grader.engine.workers import Workers, available_cores
    from grader.report.progress import progress

    proof = Proof(grader, most)
    with (
        Workers(jobs or available_cores()) as workers,
        progress(msg("Grading mutants"), speaker.locale) as update,
    ):
        proof.run(workers, update)
    for paragraph in proof.report():
        print()
        speaker.say(paragraph)
    return not proof.gaps


def _replay_decks(rubric: "Rubric", update: bool, speaker: Speaker) -> bool:
    from grader.engine.course import replay
    from grader.formats.file_names import listed
    from grader.rubric.decks import built_in_deck_files, deck_files, own_deck_files

    replays = [
        replay(file, rubric) for file in (deck_files if rubric.is_built_in else own_deck_files)(rubric)
    ]
    differing = [each for each in replays if not each.agrees]
    for each in differing:
        if each.golden is not None or not update:
            speaker.say(each.difference())
        if update:
            each.update()
            speaker.say(msg("Wrote {file}", file=str(each.golden_file)))
    if replays:
        speaker.say(
            msg(
                "{title}: {count} of {total} decks match their goldens.",
                title=rubric.title,
                count=len(replays) - len(differing),
                total=len(replays),
            )
        )
    if differing and not update:
        speaker.say(msg("If the change is meant, run this again with --update."))
    # The built-in goldens are of the built-in rulings, so a course that differs from them has not failed.
    built_in = [] if rubric.is_built_in else built_in_deck_files(rubric)
    if moved := [file.stem for file in built_in if not replay(file, rubric).agrees]:
        speaker.say(
            msg(
                "This rubric's rulings change the play of some built-in decks, which is no fault: {decks}",
                decks=listed(moved),
            )
        )
    return update or not differing


def _check_rubric(grader: "Grader", speaker: Speaker) -> bool:
    from grader.engine.course import RubricChecker, starter_warnings

    holds = []
    for check in RubricChecker(grader).checks():
        print("ok    " if check.holds else "FAILED", check.text.say(speaker.locale))
        holds.append(check.holds)
    for warning in starter_warnings(grader):
        speaker.say(warning)
    if grader.rubric.model is None:
        speaker.say(
            msg("Name a solution under `model` to confirm that full marks and every item can be reached.")
        )
    return all(holds)
