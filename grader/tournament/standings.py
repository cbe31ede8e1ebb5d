"""The standings in `tournament.json`, and the marks that they give."""

from bisect import bisect_right
from collections.abc import Iterator, Mapping, Sequence
from math import fsum, sqrt
from pathlib import Path
from statistics import NormalDist
from typing import Literal

from msgspec import Struct

from grader.gradebook.grade import Grade
from grader.gradebook.ledger import read_marks, record
from grader.gradebook.marks import Mark, Marks, Points, new_mark
from grader.gradebook.store import read_json, write_json
from grader.model.messages import Locale, Message, msg
from grader.rubric.rubric import TOURNAMENT_ITEM

Gains = Sequence[float]  # by game

FILE = "tournament.json"
_MARGINS = NormalDist().inv_cdf(0.975)  # standard errors to either side, for 95% confidence


class Estimate(Struct, frozen=True):
    """A mean for one game, whose 95% confidence interval is `margin` to either side."""

    mean: float
    margin: float

    @property
    def low(self) -> float:
        return self.mean - self.margin

    @property
    def high(self) -> float:
        return self.mean + self.margin


class Baseline(Struct, frozen=True):
    name: Message
    gain: Estimate


class Entry(Struct, frozen=True, kw_only=True):
    student_id: str
    rank: int  # equal gains share the better rank
    gain: Estimate
    # Differences game by game, which cancel much of the luck of the cards.
    over_baseline: Estimate
    over_leader: Estimate
    points: float

    @property
    def may_be_best(self) -> bool:
        return self.over_leader.high >= 0


class SetApart(Struct, frozen=True):
    student_id: str
    reason: Message
    pending: bool = False  # it waits on a person or on the tool, so it gets no mark yet


class Standings(Struct, frozen=True, kw_only=True):
    format: Literal[1] = 1
    seed: str
    games: int
    max_points: float
    baselines: tuple[Baseline, ...]
    entries: tuple[Entry, ...]  # best first
    set_apart: tuple[SetApart, ...]

    def write(self, out: Path) -> None:
        write_json(out / FILE, self)


def read_standings(out: Path) -> Standings | None:
    return read_json(out / FILE, Standings) if (out / FILE).is_file() else None


def estimate(gains: Gains) -> Estimate:
    mean = fsum(gains) / len(gains)
    variance = fsum((gain - mean) ** 2 for gain in gains) / (len(gains) - 1)
    return Estimate(mean, _MARGINS * sqrt(variance / len(gains)))


def ranked(gains: Mapping[str, Gains], baseline: Gains, max_points: float) -> tuple[Entry, ...]:
    """Of n entries the first gets all the points, and each rank after it 1/n of them less."""
    estimates = {student: estimate(each) for student, each in gains.items()}
    order = sorted(gains, key=lambda student: (-estimates[student].mean, student))
    means = sorted(each.mean for each in estimates.values())

    def entry(student: str) -> Entry:
        no_better = bisect_right(means, estimates[student].mean)
        return Entry(
            student_id=student,
            rank=len(means) - no_better + 1,
            gain=estimates[student],
            over_baseline=_difference(gains[student], baseline),
            over_leader=_difference(gains[student], gains[order[0]]),
            points=round(max_points * no_better / len(means), 2),
        )

    return tuple(map(entry, order))


def _difference(gains: Gains, others: Gains) -> Estimate:
    return estimate([gain - other for gain, other in zip(gains, others, strict=True)])


MARKER = "tournament"
_SUBJECT = f"item:{TOURNAMENT_ITEM}"


def award(out: Path, standings: Standings, grades: Sequence[Grade], locale: Locale) -> None:
    if standings.max_points:
        record(out, list(_changed_marks(standings, grades, read_marks(out), locale)))


def _changed_marks(
    standings: Standings, grades: Sequence[Grade], marks: Marks, locale: Locale
) -> Iterator[Mark]:
    versions = {grade.result.student_id: grade.result.submission_sha256 for grade in grades}
    for student, points, reason in _earned(standings):
        earlier = marks.of(student).get(_SUBJECT, [])
        if any(mark.by != MARKER for mark in earlier):
            continue  # a person's mark stands
        decision = None if points is None else Points(points, standings.max_points)
        why, version = reason.say(locale), versions[student]
        wanted = [(decision, why, version)] if decision else []
        if [(mark.decision, mark.why, mark.submission_sha256) for mark in earlier] != wanted:
            replaces = [mark.id for mark in earlier]
            yield new_mark(
                student, _SUBJECT, decision, by=MARKER, why=why, submission_sha256=version, replaces=replaces
            )


def _earned(standings: Standings) -> Iterator[tuple[str, float | None, Message]]:
    for entry in standings.entries:
        reason = msg(
            "Rank {rank} of {count}, with {gain:+,.1f} a game over {games:,} games.",
            rank=entry.rank,
            count=len(standings.entries),
            gain=entry.gain.mean,
            games=standings.games,
        )
        yield entry.student_id, entry.points, reason
    for each in standings.set_apart:
        yield each.student_id, None if each.pending else 0, msg("Set apart: {reason}", reason=each.reason)
