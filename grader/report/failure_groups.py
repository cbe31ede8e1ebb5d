"""Students who fail in the same way, so that a TA writes one comment for them all."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

from grader.digests import fingerprint
from grader.gradebook.grade import Grade
from grader.model.findings import Finding, Listing, Place
from grader.model.messages import Message, verbatim
from grader.model.result import BUILD_ITEM, Item, Result


@dataclass
class FailureGroup:
    key: str
    example: Finding  # the first member's
    items: dict[str, Item] = field(default_factory=dict)  # that any member fails so
    grades: dict[str, Grade] = field(default_factory=dict)
    places: dict[str, Place | None] = field(default_factory=dict)  # by student

    @property
    def title(self) -> Message:
        return self.example.mistake or self.example.summary

    @property
    def subject(self) -> str:
        """Of each member's copy of the comment."""
        return f"comment:group-{self.key}"

    @property
    def comments(self) -> dict[str, str]:
        """By student, of those who have it."""
        own = ((name, each) for name, grade in self.grades.items() for each in grade.comments)
        return {name: comment.text for name, comment in own if comment.subject == self.subject}


def failure_groups(grades: Iterable[Grade]) -> list[FailureGroup]:
    """Those of two or more, the largest first. The same students on several items are one group."""
    ways: dict[str, FailureGroup] = {}
    for grade in grades:
        for item, finding, way in _failures(grade.result):
            key = fingerprint(way)[:12]
            group = ways.setdefault(key, FailureGroup(key, finding))
            group.items[item.id] = item
            group.grades[grade.result.student_id] = grade
            group.places.setdefault(grade.result.student_id, finding.place)
    by_members: dict[frozenset[str], list[FailureGroup]] = defaultdict(list)
    for group in ways.values():
        if len(group.grades) > 1:
            by_members[frozenset(group.grades)].append(group)
    for first, *others in by_members.values():
        for other in others:
            first.items |= other.items
    return sorted((first for first, *_ in by_members.values()), key=lambda group: -len(group.grades))


def _failures(result: Result) -> Iterator[tuple[Item, Finding, object]]:
    """Each failed item's first finding, and what it has in common with a classmate's that is like it.

    Cases are shrunk, so one mistake tends to end in one case with one wrong answer.
    """
    for item in (each for each in result.items if each.outcome == "failed" and each.findings):
        finding = item.findings[0]
        errors = (
            [each for each in result.build.diagnostics if each.severity == "error"] if result.build else []
        )
        if item.id == BUILD_ITEM and errors:
            cause = re.sub(r"'[^']*\w[^']*'", "'…'", errors[0].text)
            yield item, Finding(verbatim(cause), place=errors[0].place), cause
        elif finding.mistake:
            yield item, finding, finding.mistake.say()
        elif finding.place:  # a crash or a memory fault, whose details name the student's own lines
            yield item, finding, (item.id, re.sub(r"\S*\d\S*", "", finding.summary.say()), finding.replay)
        else:
            answers = [each for each in finding.exhibits if not isinstance(each, Listing)]
            yield item, finding, (item.id, finding.summary, finding.replay, answers)
