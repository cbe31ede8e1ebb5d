"""Ranks a student's lines by how likely each is to hold the mistake. See docs/developers/hints.md."""

import math
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import zip_longest

from grader.engine.grading import Grader, Progress
from grader.engine.hints.coverage import Coverage, measure
from grader.engine.hints.dependencies import Dependencies
from grader.engine.hints.features import Features, Values
from grader.engine.hints.weights import WEIGHTS
from grader.languages.grammar import Node
from grader.languages.registry import LANGUAGES
from grader.model.findings import Place
from grader.model.result import BUILD_ITEM, MOST_LINES, Hint, Item, Result

MOST_ITEMS, MOST_HIDDEN_ITEMS = 5, 3  # that are looked into
MOST_RANKED = 40
MOST_CHARACTERS = 100_000  # of the files that are ranked
# The evidence is weak if the first lines together, or a line alone, are less likely than this.
LEAST_TOGETHER, LEAST_ALONE = 0.15, 0.01
# How alike two items' rankings are, from 0 to 1, if they share a mistake.
ALIKE_IN_A_SECTION, ALIKE_ELSEWHERE = 0.3, 0.75


@dataclass(frozen=True)
class Suspects:
    """Where one mistake may be."""

    items: tuple[str, ...]  # the failed items that seem to share it: all hidden, or none
    ranked: tuple[Place, ...]  # the likeliest first
    strong: int = 0  # how many of the first have evidence enough to be shown
    function: str | None = None  # where something seems to be missing
    hidden: bool = False
    chance: float = 1.0  # that one of the first lines is faulty


@dataclass(frozen=True)
class Observed:
    """All that the ranking is made from."""

    result: Result
    starter: Mapping[str, str]
    coverage: Coverage

    def features(self) -> Features:
        grammar = LANGUAGES[self.result.language or ""].syntax.grammar
        assert grammar
        code = Dependencies(_trees(self.result, self.starter), grammar)
        return Features(code, self.coverage, self.result, self.starter)


def find_suspects(grader: Grader, result: Result, progress: Progress) -> list[Suspects]:
    """The likeliest mistake first."""
    if result.status != "graded" or not LANGUAGES[result.language or ""].syntax.grammar:
        return []
    return ranked(observe(grader, result, progress))


def observe(grader: Grader, result: Result, progress: Progress) -> Observed:
    starter = grader.assignment.starter(result.language or "")
    # A crash or a hang has told its line already, and would be slow to run again.
    unplaced = [item for item in failed_items(result) if not _is_placed(item)]
    progress(0, 3)
    coverage = measure(grader, result, _trees(result, starter), unplaced, progress)
    progress(3, 3)
    return Observed(result, starter, coverage)


def failed_items(result: Result) -> list[Item]:
    """A few, from each section in turn. Which shown items they are never depends on the hidden ones."""
    chosen = []
    for hidden, most in ((False, MOST_ITEMS), (True, MOST_HIDDEN_ITEMS)):
        sections = defaultdict(list)
        for item in result.items:
            if item.outcome == "failed" and item.hidden == hidden and item.id != BUILD_ITEM:
                sections[_section(item)].append(item)
        chosen += [item for turn in zip_longest(*sections.values()) for item in turn if item][:most]
    return chosen


def ranked(observed: Observed) -> list[Suspects]:
    features = observed.features()
    if not features.lines:
        return []

    def kind_of(item: Item) -> object:
        return item.hidden, features.unwritten(item), features.has_evidence(item)

    groups: list[list[tuple[Item, Values]]] = []
    for item in failed_items(observed.result):
        values = features.of(item)
        scores = {
            place: sum(weight * values[name].get(place, 0) for name, weight in WEIGHTS.items())
            for place in features.code.lines
        }
        peers = (each for each in groups if kind_of(each[0][0]) == kind_of(item))
        group = next((each for each in peers if _share_a_mistake(each, item, scores)), [])
        groups += [] if group else [group]
        group.append((item, scores))
    found = [_suspects(group, features) for group in groups]
    return [suspects for _, suspects in sorted(found, key=lambda each: -each[0])]


def hints_of(suspects: Sequence[Suspects]) -> tuple[Hint, ...]:
    """The mistakes take turns at the few lines. Those of hidden items have as many again, for the staff."""
    places: dict[Suspects, list[Place]] = {each: [] for each in suspects}
    for hidden in (False, True):
        turns = zip_longest(*(_strong(each) for each in suspects if each.hidden == hidden))
        owners: dict[Place, Suspects] = {}
        for place, owner in (pair for turn in turns for pair in turn if pair):
            owners.setdefault(place, owner)
        for place, owner in list(owners.items())[:MOST_LINES]:
            places[owner].append(place)
    return tuple(
        Hint(each.items, tuple(own), None, each.function)
        for each, own in places.items()
        if own or each.function
    )


def _strong(suspects: Suspects) -> Iterator[tuple[Place, Suspects]]:
    return ((place, suspects) for place in suspects.ranked[: suspects.strong])


def _trees(result: Result, starter: Mapping[str, str]) -> dict[str, Node]:
    """Of the files that the student has worked on."""
    syntax = LANGUAGES[result.language or ""].syntax
    own = {
        name: text
        for name, text in result.sources.items()
        if name.endswith(syntax.suffixes) and text != starter.get(name)
    }
    if not syntax.grammar or sum(map(len, own.values())) > MOST_CHARACTERS:
        return {}
    return {name: syntax.grammar.parse(text) for name, text in own.items()}


def _section(item: Item) -> str:
    return item.id.partition(".")[0]


def _is_placed(item: Item) -> bool:
    return bool(item.findings) and all(finding.place for finding in item.findings)


def _chances(scores: Sequence[Values]) -> Values:
    mean = {place: math.exp(sum(each[place] for each in scores) / len(scores)) for place in scores[0]}
    total = sum(mean.values())
    return {place: value / total for place, value in mean.items()}


def _share_a_mistake(group: Sequence[tuple[Item, Values]], item: Item, scores: Values) -> bool:
    theirs, own = _chances([each for _, each in group]), _chances([scores])
    alike = sum(math.sqrt(chance * theirs[place]) for place, chance in own.items())
    in_section = _section(item) in {_section(other) for other, _ in group}
    return alike >= (ALIKE_IN_A_SECTION if in_section else ALIKE_ELSEWHERE)


def _suspects(group: Sequence[tuple[Item, Values]], features: Features) -> tuple[float, Suspects]:
    """With the chance of its first lines."""
    items, chances = [item for item, _ in group], _chances([scores for _, scores in group])
    order = sorted(chances, key=lambda place: -chances[place])[:MOST_RANKED]
    first = order[:MOST_LINES]
    together = sum(chances[place] for place in first)
    unwritten = next(filter(None, map(features.unwritten, items)), None)
    has_evidence = any(map(features.has_evidence, items)) and not unwritten and together >= LEAST_TOGETHER
    strong = sum(chances[place] >= LEAST_ALONE for place in first) if has_evidence else 0
    function = unwritten or next(filter(None, map(features.incomplete, items)), None)
    ids = tuple(item.id for item in items)
    return together * bool(strong), Suspects(ids, tuple(order), strong, function, items[0].hidden, together)
