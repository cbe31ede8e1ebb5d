"""`tournament.json`: each strategy's average gain, and how sure that is."""

from bisect import bisect_right
from collections.abc import Mapping, Sequence
from math import fsum, sqrt
from pathlib import Path
from statistics import NormalDist
from typing import Literal

from msgspec import Struct

from grader.gradebook.store import read_json, write_json
from grader.model.messages import Message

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
