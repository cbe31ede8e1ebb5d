"""Combines the samples' mistakes, unwritten functions and strategies, and checks what scores must satisfy.

Mending a mistake or writing a function never lowers the score, and mistakes together cost no item that none
of them costs alone. `benchmarks/properties.py` runs the whole sweep, and the tests run a seeded slice.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import cache
from itertools import combinations
from random import Random

from grader.model.result import Result
from tests import corpus
from tests.corpus import Change, Sample

Combination = tuple[Change, ...]
KINDS = ("pairs", "related", "triples", "unwritten", "strategies")
# Sections of which the first gives the second its input.
FEEDS = {("hand", "showdown"), ("showdown", "money"), ("money", "series"), ("shuffle", "deal")}
NEAR_LINES = 12
# One adds the very payment that the other takes away, so together they are a correct program.
CANCELLING = {"first_stake_paid_twice", "first_stake_not_paid"}


def name_of(changes: Combination) -> str:
    return f"{changes[0].solution}+" + "+".join(change.name for change in changes)


def combined(assignment: str, changes: Combination) -> Sample | None:
    """None if the changes touch the same text, and so can't all be made, or if they undo each other."""
    if CANCELLING.issubset(_names(changes)):
        return None
    try:
        forwards, backwards = (corpus.changed(assignment, order) for order in (changes, changes[::-1]))
    except ValueError:
        return None
    return Sample(assignment, name_of(changes), forwards) if forwards == backwards else None


def sweep(
    assignment: str, kind: str, most: int | None = None, seed: str = "", largest: int = 99
) -> list[Combination]:
    """Every combination of a kind, or a seeded choice of them. None has more than `largest` changes."""
    candidates = [each for name in corpus.solutions(assignment) for each in _of_kind(assignment, name, kind)]
    Random(f"{assignment} {kind} {seed}").shuffle(candidates)
    possible = (
        changes for changes in candidates if len(changes) <= largest and combined(assignment, changes)
    )
    return [changes for changes, _ in zip(possible, range(most or len(candidates)), strict=False)]


def _of_kind(assignment: str, solution: str, kind: str) -> Iterator[Combination]:
    own = [change for change in corpus.changes(assignment) if change.solution == solution]
    mistakes, unwritten, strategies = (
        [change for change in own if change.kind == each] for each in ("mistake", "unwritten", "strategy")
    )
    subsets = [each for size in range(len(unwritten)) for each in combinations(unwritten, size + 1)]
    if kind == "unwritten":
        yield from subsets
    elif kind == "strategies":
        for strategy in strategies:
            yield from ((mistake, strategy) for mistake in mistakes)
            yield from ((*each, strategy) for each in subsets if strategy.writes not in _names(each))
    elif kind == "related":
        yield from (pair for pair in combinations(mistakes, 2) if _are_related(assignment, *pair))
    else:
        yield from combinations(mistakes, 2 if kind == "pairs" else 3)


def _are_related(assignment: str, first: Change, second: Change) -> bool:
    """Whether one is likely to hide the other: in one section, in two that feed each other, or close by."""
    sections = first.section, second.section
    return (
        first.section == second.section
        or not FEEDS.isdisjoint((sections, sections[::-1]))
        or any(
            file == other_file and abs(line - other_line) <= NEAR_LINES
            for file, line in _places(assignment, first)
            for other_file, other_line in _places(assignment, second)
        )
    )


@cache
def _places(assignment: str, change: Change) -> list[tuple[str, int]]:
    before, after = corpus.solutions(assignment)[change.solution].files, corpus.changed(assignment, [change])
    places = []
    for name in before:
        lines = zip(before[name].split(b"\n"), after[name].split(b"\n"), strict=False)
        places += [(name, number) for number, (old, new) in enumerate(lines) if old != new][:1]
    return places


def _names(changes: Combination) -> list[str]:
    return [change.name for change in changes]


@dataclass
class Sweeper:
    """Grades each combination once."""

    assignment: str
    grade: Callable[[Sample], Result]
    _results: dict[frozenset[Change], Result | None] = field(default_factory=dict)

    def result(self, changes: Combination) -> Result | None:
        """None for one that can't be made, or has no score to compare."""
        if (key := frozenset(changes)) not in self._results:
            sample = combined(self.assignment, changes)
            result = sample and self.grade(sample)
            self._results[key] = result if result and result.status == "graded" else None
        return self._results[key]

    def lowered(self, changes: Combination) -> list[str]:
        """Each step forward that lowers the score, in words."""
        steps = [
            (changes, tuple(other for other in changes if other is not change), f"without {change.name}")
            for change in changes
            if change.kind != "strategy" and len(changes) > 1
        ]
        *others, last = changes
        if last.writes and (empty := _unwritten(self.assignment).get((last.solution, last.writes))):
            steps.append(((*others, empty), changes, f"with {last.name}"))
        found = []
        for first, second, step in steps:
            before, after = self.result(first), self.result(second)
            if before and after and after.auto_score < before.auto_score:
                newly = sorted(set(corpus.lost_items(after)) - set(corpus.lost_items(before)))
                found.append(f"{name_of(first)}: {before.auto_score:g}, {step} {after.auto_score:g} {newly}")
        return found

    def stray(self, changes: Combination) -> list[str]:
        """The items that mistakes lose together and that none loses alone."""
        together, *alone = map(self.result, (changes, *((change,) for change in changes)))
        if not (together and all(alone)) or any(change.kind == "unwritten" for change in changes):
            return []
        # An item whose mistake is charged under a dearer one has failed too, though it keeps its points.
        broken = {item.id for each in alone for item in each.items if item.outcome == "passed" and item.cause}
        return sorted(set(corpus.lost_items(together)).difference(broken, *map(corpus.lost_items, alone)))


@cache
def _unwritten(assignment: str) -> dict[tuple[str, str], Change]:
    changes = corpus.changes(assignment)
    return {(change.solution, change.name): change for change in changes if change.kind == "unwritten"}
