"""The standings as a page, a plot and a few lines for the terminal."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from math import ceil, floor, log10
from pathlib import Path

from grader.gradebook.store import write_atomically
from grader.model.messages import Locale, msg, translatable
from grader.report.environment import environment
from grader.report.text import visible
from grader.tournament.standings import Estimate, Standings

PAGE, PLOT = "tournament.html", "tournament.svg"
_MOST_LISTED = 10
_MOST_TICKS = 8


@dataclass(frozen=True)
class Axis:
    ticks: list[float]

    def share(self, value: float) -> float:
        return (value - self.ticks[0]) / (self.ticks[-1] - self.ticks[0])


def axis_over(estimates: list[Estimate]) -> Axis:
    """Round ticks that take in every interval, and zero."""
    low, high = min(0, *(each.low for each in estimates)), max(0, *(each.high for each in estimates))
    least = (high - low or 1) / _MOST_TICKS
    step = next(size for digit in (1, 2, 5, 10) if (size := digit * 10.0 ** floor(log10(least))) >= least)
    first = floor(low / step)
    return Axis([step * tick for tick in range(first, max(ceil(high / step), first + 1) + 1)])


def draw(out: Path, standings: Standings, title: str, names: Mapping[str, str], locale: Locale) -> None:
    axis = axis_over([each.gain for each in standings.entries] + [each.gain for each in standings.baselines])
    for file, template in ((PLOT, "tournament/plot.svg"), (PAGE, "tournament/page.html")):
        drawn = environment(locale).get_template(template)
        write_atomically(
            out / file, drawn.render(standings=standings, axis=axis, title=translatable(title), names=names)
        )


def summary(out: Path, standings: Standings, names: Mapping[str, str], locale: Locale) -> Iterator[str]:
    def line(rank: object, gain: Estimate, name: str) -> str:
        return visible(f"{rank:>4}  {gain.mean:+9,.1f} ± {gain.margin:<6,.1f} {name}".rstrip())

    yield msg("Average gain a game over {games:,} games, with 95% confidence", games=standings.games).say(
        locale
    )
    for entry in standings.entries[:_MOST_LISTED]:
        yield line(entry.rank, entry.gain, f"{entry.student_id} {names.get(entry.student_id, '')}")
    for baseline in standings.baselines:
        yield line("", baseline.gain, f"({baseline.name.say(locale)})")
    counts = msg(
        "Ranked: {ranked}. Set apart: {apart}.", ranked=len(standings.entries), apart=len(standings.set_apart)
    )
    yield counts.say(locale)
    if standings.max_points:
        yield msg("The points are in the gradebook.").say(locale)
    yield visible(msg("Standings: {path}", path=str(out / PAGE)).say(locale))
