"""A grade laid out by section and item, for the page and the terminal alike."""

import shlex
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal

from grader.gradebook.final_grade import LEFT_BEHIND
from grader.gradebook.grade import Award, Grade
from grader.model.findings import Finding, Flag
from grader.model.messages import Message, msg, translatable
from grader.model.result import Item

State = Literal["passed", "partial", "failed", "blocked", "pending", "marked", "ungraded"]

STATES: dict[str, Message] = {
    "passed": msg("Passed"),
    "partial": msg("Partly right"),
    "failed": msg("Failed"),
    "blocked": msg("Blocked"),
    "pending": msg("Not marked yet"),
    "marked": msg("Marked by a TA"),
    "ungraded": msg("Not graded"),
}
STATUSES: dict[str, Message] = {
    "graded": msg("Graded"),
    "build_failed": msg("Did not build"),
    "unreadable": msg("Could not be opened"),
    "needs_review": msg("Waiting for a TA"),
    "missing": msg("Not handed in"),
    "grader_error": msg("The grader failed"),
}
FLAG_KINDS: dict[str, Message] = {
    "repair": msg("Repaired"),
    "warning": msg("Warning"),
    "review": msg("For a TA to check"),
}
PARTIAL_CREDIT = msg("Partial credit: this item earns the share of its situations that pass.")
HEADLINE_CODES = (LEFT_BEHIND, "memory_fault_explains", "does_not_run", "late_version")


@dataclass(frozen=True)
class Line:
    """One item, with any points that a person gave for it."""

    item: Item
    award: Award | None

    @property
    def points(self) -> float | None:
        return self.award.points if self.award else self.item.points

    @property
    def state(self) -> State:
        if self.award:
            return "marked"
        if self.item.outcome == "manual":
            return "pending"
        if self.item.outcome == "failed" and self.item.points:
            return "partial"
        return "ungraded" if self.item.points is None else self.item.outcome

    @property
    def lost(self) -> float:
        return 0 if self.points is None else max(0, self.item.max_points - self.points)


@dataclass(frozen=True)
class Section:
    id: str
    lines: tuple[Line, ...]

    @property
    def title(self) -> Message:
        return section_title(self.id)

    @property
    def points(self) -> float | None:
        return total(self.lines)

    @property
    def max_points(self) -> float:
        return sum(line.item.max_points for line in self.lines)

    @property
    def lost(self) -> float:
        return sum(line.lost for line in self.lines)


def section_title(section: str) -> Message:
    """The id in words. The catalog translates those of the built-in rubrics."""
    return translatable(section.replace("_", " ").capitalize())


def total(lines: Iterable[Line]) -> float | None:
    points = [line.points for line in lines if line.points is not None]
    return sum(points) if points else None


def sections_of(grade: Grade) -> list[Section]:
    sections: dict[str, list[Line]] = {}
    for item in grade.result.items:
        sections.setdefault(item.id.partition(".")[0], []).append(Line(item, grade.awards.get(item.id)))
    return [Section(name, tuple(lines)) for name, lines in sections.items()]


def score_terms(grade: Grade) -> list[tuple[Message, float]]:
    """What is added to the automatic score, in order. With a final score, they add up to it."""
    awarded = [line for section in sections_of(grade) for line in section.lines if line.award]
    changes = [
        (line.points or 0) - (line.item.points or 0) for line in awarded if line.item.outcome != "manual"
    ]
    marked = total(line for line in awarded if line.item.outcome == "manual")
    terms = [(msg("Changes by a TA"), sum(changes))] if changes else []
    terms += [] if marked is None else [(msg("Marked by a TA"), marked)]
    terms += [(penalty.reason, -penalty.points) for penalty in grade.penalties]
    if grade.score is not None:
        rest = round(grade.score - (grade.result.auto_score or 0) - sum(points for _, points in terms), 2)
        if grade.total:
            terms.append((msg("Adjusted by {who}", who=grade.total.by), rest))
        elif grade.score == 0 and rest:
            terms.append((msg("No score is below 0"), rest))
    return terms


def headlines(grade: Grade) -> list[Flag]:
    """The flags to read before the score."""
    return [flag for code in HEADLINE_CODES for flag in grade.flags if flag.code == code]


def failures_of(grade: Grade) -> list[Line]:
    """In the rubric's order, which is the order to mend them in: early faults can hide later ones."""
    return [Line(item, grade.awards.get(item.id)) for item in grade.result.items if item.outcome == "failed"]


def blocked_by_cause(grade: Grade) -> list[tuple[Message | None, list[Line]]]:
    """One crash can block thirty items, and is told once."""
    groups: dict[str, tuple[Message | None, list[Line]]] = {}
    for item in grade.result.items:
        if item.outcome == "blocked" and item.points is not None:
            _, lines = groups.setdefault(repr(item.cause), (item.cause, []))
            lines.append(Line(item, grade.awards.get(item.id)))
    return list(groups.values())


def replay_command(grade: Grade, finding: Finding) -> str | None:
    """It is run in the folder of the source files, unless a self-check was given another path."""
    if finding.replay is None:
        return None
    rubric = ("--rubric", grade.result.rubric) if grade.result.rubric else ()
    against = grade.checked_path or "."
    return shlex.join(("grade", "play", *rubric, "--case", finding.replay, "--against", against))
