"""What a class's grades say together."""

from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from math import ceil

from grader.gradebook.grade import Grade
from grader.model.messages import Message, msg
from grader.model.result import Item
from grader.report.scores import STATUSES

# Fewer failures than this say nothing about the handout, whatever their share.
FEWEST_TO_WARN = 3
MOST_BINS = 12


@dataclass
class ItemTally:
    """How one item went among those whose programs ran."""

    item: Item
    passed: int = 0
    blocked: int = 0
    failed: list[Grade] = field(default_factory=list)

    @property
    def judged(self) -> int:
        return self.passed + len(self.failed)

    @property
    def failure_rate(self) -> float:
        return len(self.failed) / self.judged if self.judged else 0


@dataclass(frozen=True)
class SharedMistake:
    mistake: Message
    grades: list[Grade]


@dataclass(frozen=True)
class DisputedRule:
    """An announced rule that most of the class fails, which may be the handout's fault."""

    tally: ItemTally
    settings: tuple[str, ...]

    @property
    def message(self) -> Message:
        return msg(
            "{failed} of {judged} students fail “{title}” ({item}), which rests on an announced rule.",
            failed=len(self.tally.failed),
            judged=self.tally.judged,
            title=self.tally.item.title,
            item=self.tally.item.id,
        )

    @property
    def remedy(self) -> str:
        return "open_rules: {" + ", ".join(f"{setting}: [...]" for setting in self.settings) + "}"


@dataclass(frozen=True)
class Bin:
    low: float
    high: float
    count: int


def tally_items(grades: Sequence[Grade]) -> list[ItemTally]:
    """The automatic items, the most failed first."""
    tallies: dict[str, ItemTally] = {}
    for grade in grades:
        for item in grade.result.items:
            if item.outcome == "manual" or item.points is None:
                continue
            tally = tallies.setdefault(item.id, ItemTally(item))
            tally.passed += item.outcome == "passed"
            tally.blocked += item.outcome == "blocked" and grade.result.status == "graded"
            if item.outcome == "failed":
                tally.failed.append(grade)
    return sorted(tallies.values(), key=lambda tally: -tally.failure_rate)


def shared_mistakes(grades: Sequence[Grade]) -> list[SharedMistake]:
    """Students by named mistake, the commonest first."""
    groups: dict[str, SharedMistake] = {}
    for grade in grades:
        findings = (finding for item in grade.result.items for finding in item.findings)
        named = {finding.mistake.say(): finding.mistake for finding in findings if finding.mistake}
        for words, mistake in named.items():
            groups.setdefault(words, SharedMistake(mistake, [])).grades.append(grade)
    return sorted(groups.values(), key=lambda group: -len(group.grades))


def disputed_rules(tallies: Sequence[ItemTally], already_open: Collection[str] = ()) -> list[DisputedRule]:
    return [
        DisputedRule(tally, settings)
        for tally in tallies
        if tally.failure_rate > 0.5 and len(tally.failed) >= FEWEST_TO_WARN
        if (settings := tuple(name for name in tally.item.settings if name not in already_open))
    ]


def automatic_scores(grades: Sequence[Grade]) -> list[float]:
    return [grade.result.auto_score for grade in grades if grade.result.auto_score is not None]


def histogram(scores: Sequence[float], maximum: float) -> list[Bin]:
    """Bins of a round width, each from `low` up to but not including `high`; full marks stand alone."""
    widths = (step * 10**power for power in range(12) for step in (1, 2, 5))
    width = next(width for width in widths if maximum / width <= MOST_BINS)
    below = ceil(maximum / width)
    counts = Counter(below if score >= maximum else int(max(score, 0) // width) for score in scores)
    bins = [Bin(at * width, min((at + 1) * width, maximum), counts[at]) for at in range(below)]
    return [*bins, Bin(maximum, maximum, counts[below])]


def concerns(grade: Grade) -> list[Message]:
    """Why this grade needs a person, apart from the marks that every grade needs."""
    result = grade.result
    doubts = [flag.message for flag in grade.flags if flag.kind == "review"]
    if result.status in ("needs_review", "unreadable", "grader_error") and grade.score is None:
        return [result.cause or STATUSES[result.status], *doubts]
    return doubts


def awaits_marks(grade: Grade) -> bool:
    unmarked = (item.outcome == "manual" and item.id not in grade.awards for item in grade.result.items)
    return grade.score is None and grade.result.status != "missing" and any(unmarked)
