from pathlib import Path
from typing import Annotated

from typer import Option

from grader.cli.options import DEFAULT_OUT, Jobs, LocaleName, NoSandbox, Out, Speaker
from grader.model.errors import UsageError


def tournament(
    out: Out = DEFAULT_OUT,
    games: Annotated[
        int, Option("--games", min=100, max=100_000, metavar="N", help="Games that each entry plays.")
    ] = 5000,
    seed: Annotated[
        str | None, Option("--seed", metavar="TEXT", help="Picks the decks. [default: the batch's]")
    ] = None,
    jobs: Jobs = None,
    no_sandbox: NoSandbox = False,
    locale: LocaleName = None,
) -> None:
    """Rank the strategies of a graded class over the same decks."""
    from grader.engine.machine import class_grader
    from grader.engine.planning import changes_since
    from grader.engine.workers import Workers, available_cores
    from grader.gradebook.final_grade import left_behind, load_grades
    from grader.gradebook.store import Store
    from grader.model.messages import msg
    from grader.report.progress import progress
    from grader.report.publish import publish
    from grader.tournament.playing import run_tournament
    from grader.tournament.standings import award
    from grader.tournament.views import draw, summary

    store = Store(out)
    speaker = Speaker(locale, store.read_batch().rubric.locale)
    language = speaker.locale
    with store.lock(speaker.waiting_for(out)), Workers(jobs or available_cores()) as workers:
        batch, grades = store.read_batch(), load_grades(out)
        # Ranks and points depend on every entry.
        if unfinished := left_behind(grades):
            raise UsageError(unfinished)
        compiler = Path(batch.compiler) if batch.compiler else None
        secrets = [out, *batch.options.inbox_paths()]
        grader = class_grader(batch.rubric, compiler, no_sandbox, thorough=False, secrets=secrets)
        with progress(msg("Playing"), language) as update:
            standings = run_tournament(grader, grades, seed or batch.rubric.seed, games, workers, update)
        standings.write(out)
        draw(out, standings, batch.rubric.title, batch.roster or {}, language)
        award(out, standings, grades, language)
        publish(out, language)
    print(*summary(out, standings, batch.roster or {}, language), sep="\n")
    for warning in changes_since(batch, store).edits:
        speaker.warn(warning)
