from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

from typer import Argument, Exit, Option

from grader.cli.options import DEFAULT_RUBRIC, Compiler, LocaleName, RubricName, Speaker
from grader.model.errors import UsageError

if TYPE_CHECKING:
    from grader.judging.assignment import Deck, Stop
    from grader.model.messages import Locale
    from grader.rubric.rubric import Rubric


def play(
    name: Annotated[
        str | None, Argument(metavar="[DECK]", help="A deck's name or file. With none, list the decks.")
    ] = None,
    case: Annotated[
        str | None, Option("--case", metavar="ONE_LINE_DECK", help="A deck as a report gives it.")
    ] = None,
    against: Annotated[
        Path | None,
        Option("--against", metavar="PATH", help="Play this archive or folder beside the reference."),
    ] = None,
    real: Annotated[
        bool, Option("--real", help="With --against: run the course's own main, with nothing repaired.")
    ] = False,
    rubric_name: RubricName = DEFAULT_RUBRIC,
    compiler: Compiler = None,
    locale: LocaleName = None,
    debug: Annotated[
        bool,
        Option(
            "--debug", help="With --against: start gdb, lldb or pdb at the failing call, with no sandbox."
        ),
    ] = False,
) -> None:
    """Show how the reference plays a deck, alone or beside a submission."""
    from grader.model.messages import msg
    from grader.report.locales import choose_locale
    from grader.rubric.decks import deck_named, parse_deck
    from grader.rubric.loading import load_rubric

    rubric = load_rubric(rubric_name, public=True)
    language = choose_locale(locale, rubric.locale)
    if name is not None and case is not None:
        raise UsageError(msg("give a DECK or --case, not both"))
    if real and not against:
        raise UsageError(msg("--real needs --against and a submission"))
    if debug and (real or not against):
        raise UsageError(msg("--debug needs --against and a submission, and does not go with --real"))
    if debug and against and against.is_file():
        # An archive is how other people's work arrives.
        raise UsageError(
            msg("--debug runs the code with no sandbox. If you trust it, unpack it and name the folder")
        )
    if case is not None:
        deck = parse_deck(case, "--case", rubric)
    elif name is not None:
        deck = deck_named(name, rubric)
    elif against:
        raise UsageError(msg("--against needs a DECK or --case; `grade play` lists the decks"))
    else:
        _list_decks(rubric)
        return
    if against:
        _play_against(
            against, "real" if real else "debug" if debug else "replay", deck, rubric, compiler, language
        )
    else:
        print(rubric.load_assignment(deck.rules).transcript(deck).removesuffix("\n"))


def _list_decks(rubric: "Rubric") -> None:
    from grader.report.text import visible
    from grader.rubric.decks import deck_files, read_deck

    decks = {file.stem: read_deck(file, rubric) for file in deck_files(rubric)}
    decks |= rubric.load_assignment().named_decks()
    width = max(map(len, decks), default=0)
    for name, deck in decks.items():
        print(visible(f"{name:{width}}  {' '.join(deck.about.split())}".rstrip()))


def _play_against(
    path: Path,
    how: Literal["replay", "real", "debug"],
    deck: "Deck",
    rubric: "Rubric",
    compiler: Path | None,
    locale: "Locale",
) -> None:
    from grader.engine import replay
    from grader.engine.machine import own_grader
    from grader.engine.self_check import open_own
    from grader.judging.examiner import JudgedDiff
    from grader.model.findings import Listing
    from grader.model.messages import joined, msg
    from grader.report.terminal import show_exhibit

    grader = own_grader(rubric, compiler, locale=locale)
    submission = open_own(grader, path)
    if submission.status or submission.language is None:
        cause = submission.cause.say(locale) if submission.cause else ""
        show_exhibit(Listing(msg("The submission can't be played."), cause), locale)
        raise Exit(1)
    assignment = rubric.load_assignment(deck.rules)
    with grader.built(assignment, submission.language, submission.sources) as (build, job):
        if job is None:
            show_exhibit(Listing(msg("The submission does not build."), build.log.output), locale)
            raise Exit(1)
        if how == "real":
            show_exhibit(assignment.play_real(deck, job), locale)
        elif how == "debug":
            replay.debug(assignment, deck, job, lambda stop: _announce(stop, locale))
        else:
            diff, errors = replay.with_errors(assignment, deck, job)
            show_exhibit(diff, locale)
            if errors.strip():
                show_exhibit(Listing(msg("Standard error"), errors), locale)
            if isinstance(diff, JudgedDiff) and diff.failures:
                Speaker(locale, None).say(joined(["", *diff.failures]))


def _announce(stop: "Stop | None", locale: "Locale") -> None:
    from grader.model.messages import msg

    where = msg("The debugger stops where your code begins. The case's input is typed for you.")
    if stop:
        where = msg(
            "The debugger stops at the call that fails: call {number} of `{function}`.",
            number=stop.earlier + 1,
            function=stop.function,
        )
    keys = msg("`n` runs a line, `s` steps in, `p NAME` prints a value, `c` goes on, and `q` quits.")
    print(where.say(locale), keys.say(locale), sep="\n", flush=True)
