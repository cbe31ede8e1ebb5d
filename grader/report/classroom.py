"""The class as a whole: its statistics, who needs a person, and `index.html`."""

from collections import Counter, defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from math import ceil
from statistics import mean, median

from grader.gradebook.batch import Batch
from grader.gradebook.final_grade import is_left_behind, left_behind
from grader.gradebook.grade import Grade
from grader.model.messages import Locale, Message, joined, msg
from grader.model.result import Item
from grader.report.environment import environment
from grader.report.failure_groups import failure_groups
from grader.report.scores import STATUSES
from grader.report.similarity import Pair

# Fewer failures than this say nothing about the handout, whatever their share.
FEWEST_TO_WARN = 3
MOST_BINS = 12
# A result's cause is worded for the student. This is what the TA does about it.
NEXT_STEPS = {
    "needs_review": msg("(TA: decide it in `grade review`.)"),
    "unreadable": msg("(TA: ask for a new upload, or set a final score.)"),
    "grader_error": msg("(TA: run `grade doctor`, then `grade batch` again.)"),
}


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


@dataclass(frozen=True)
class Similar:
    pairs: int  # of two students
    like_known: int  # students whose work resembles a known solution

    @classmethod
    def among(cls, pairs: Sequence[Pair]) -> "Similar":
        known = [pair.left.work.name for pair in pairs if pair.right.work.known]
        return cls(len(pairs) - len(known), len(set(known)))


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
        if (settings := tuple(name for name in _rulings_behind(tally) if name not in already_open))
    ]


def _rulings_behind(tally: ItemTally) -> list[str]:
    """Those that may explain most of the failures."""
    items = (item for grade in tally.failed for item in grade.result.items if item.id == tally.item.id)
    counts = Counter(name for item in items for name in item.settings)
    return [name for name, count in counts.items() if count > len(tally.failed) / 2]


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
    if result.status in NEXT_STEPS and grade.score is None and not is_left_behind(grade):
        return [joined((result.cause or STATUSES[result.status], NEXT_STEPS[result.status]), " "), *doubts]
    return doubts


def awaits_marks(grade: Grade) -> bool:
    unmarked = (item.outcome == "manual" and item.id not in grade.awards for item in grade.result.items)
    return grade.score is None and grade.result.status != "missing" and any(unmarked)


def class_page(
    grades: Sequence[Grade], batch: Batch, similar: Similar, locale: Locale, tournament: bool = False
) -> str:
    rubric, scores = batch.rubric, automatic_scores(grades)
    tallies, mistakes = tally_items(grades), shared_mistakes(grades)
    queue = [(grade, reasons) for grade in grades if (reasons := concerns(grade))]
    unmarked = [grade for grade in grades if awaits_marks(grade)]
    unknown = [grade for grade in grades if batch.roster and grade.result.student_id not in batch.roster]
    # What the table can be narrowed to, by the key that links and rows use.
    groups: dict[str, tuple[Message, list[Grade]]] = {
        "queue": (msg("Needs a person"), [grade for grade, _ in queue]),
        "unmarked": (msg("Not marked yet"), unmarked),
        "unknown": (msg("Not on the roster"), unknown),
        "penalty": (msg("Has a penalty"), [grade for grade in grades if grade.penalties]),
    }
    for status, label in STATUSES.items():
        groups[status] = label, [grade for grade in grades if grade.result.status == status]
    for index, tally in enumerate(tallies):
        groups[f"i{index}"] = msg("Fails {item}", item=tally.item.id), tally.failed
    for index, shared in enumerate(mistakes):
        groups[f"m{index}"] = shared.mistake, shared.grades
    alike = failure_groups(grades)
    for index, group in enumerate(alike):
        groups[f"g{index}"] = group.title, list(group.grades.values())
    memberships = defaultdict(list)
    for key, (_, members) in groups.items():
        for grade in members:
            memberships[grade.result.student_id].append(key)
    return (
        environment(locale)
        .get_template("class.html")
        .render(
            title=rubric.title,
            grades=grades,
            unfinished=left_behind(grades),
            scores=scores,
            maximum=rubric.auto_max,
            median=median(scores) if scores else None,
            mean=mean(scores) if scores else None,
            bins=histogram(scores, rubric.auto_max),
            tallies=tallies,
            mistakes=mistakes,
            alike=alike,
            disputed=disputed_rules(tallies, rubric.open_rules),
            queue=queue,
            unmarked=unmarked,
            unknown=unknown,
            stray_mail=[notice for notice in batch.notices if notice.student_id not in batch.students],
            groups=groups,
            memberships=memberships,
            similar=similar,
            tournament=tournament,
        )
    )
