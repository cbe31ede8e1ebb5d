"""What people decide about submissions. A mark is never changed: a later one names it as replaced."""

import re
import secrets
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Mapping
from datetime import datetime, timezone
from hashlib import sha256
from typing import Annotated, Literal

import msgspec

from grader.formats.diffs import diff_of
from grader.intake.submission import Submission
from grader.model.errors import UsageError
from grader.model.findings import Place
from grader.model.messages import msg
from grader.model.result import Result

# Subjects. The others are `item:<id>`, `comment:<any key>`, `flag:<code>` and `choice:<question>`.
TOTAL = "total"
PATCH = "patch"
SETTINGS = "settings"
LATE = "late"
VERSION_QUESTION = "version"  # the other questions are `file:<name>`

NotNegative = Annotated[float, msgspec.Meta(ge=0)]


class Points(msgspec.Struct, frozen=True, omit_defaults=True, tag="points"):
    points: NotNegative
    out_of: NotNegative  # what the rubric gave at the time
    instead_of: float | None = None  # the automatic points that an override set aside


class Remark(msgspec.Struct, frozen=True, omit_defaults=True, tag="remark"):
    text: str
    place: Place | None = None
    text_digest: str = ""  # of the file as it was shown, since a patch moves lines


class Settled(msgspec.Struct, frozen=True, tag="settled"):
    """A person looked at a flag."""


class Choice(msgspec.Struct, frozen=True, tag="choice"):
    """Which of several candidates to grade."""

    chosen: str  # an upload's SHA-256, or a path in the upload
    among: tuple[str, ...] = ()


class Patch(msgspec.Struct, frozen=True, tag="mend"):
    """The files that a patch changes, whole."""

    before: dict[str, str]
    after: dict[str, str]
    penalty: NotNegative

    def diff(self) -> str:
        return diff_of(self.before, self.after)


class ChosenSettings(msgspec.Struct, frozen=True, tag="settings"):
    """What to grade this one submission with, by the keys of its result's `offers`."""

    values: dict[str, str]
    penalty: NotNegative = 0


class Excused(msgspec.Struct, frozen=True, tag="excused"):
    """Lateness costs nothing."""


Decision = Points | Remark | Settled | Choice | Patch | ChosenSettings | Excused


class Mark(msgspec.Struct, frozen=True, kw_only=True):
    format: Literal[1]
    id: str
    student_id: str
    subject: str
    decision: Decision | None  # None withdraws what it replaces
    why: str = ""
    by: str
    at: Annotated[datetime, msgspec.Meta(tz=True)]
    submission_sha256: str | None = None  # the version that was looked at
    replaces: tuple[str, ...] = ()
    kept_from: str = ""  # whose mark this repeats, if `by` only chose to keep it

    @property
    def author(self) -> str:
        return self.kept_from or self.by

    @property
    def needs_regrade(self) -> bool:
        return self.subject in (PATCH, SETTINGS) or self.subject.startswith("choice:")


class Marks:
    """The marks in force. Those made without sight of each other all stay, so order never matters."""

    def __init__(self, marks: Iterable[Mark] = ()) -> None:
        self.history = sorted({mark.id: mark for mark in marks}.values(), key=lambda mark: (mark.at, mark.id))
        replaced = {old for mark in self.history for old in mark.replaces}
        self._in_force: dict[str, dict[str, list[Mark]]] = defaultdict(dict)
        self._histories: dict[str, list[Mark]] = defaultdict(list)
        for mark in self.history:
            self._histories[mark.student_id].append(mark)
            if mark.id not in replaced and mark.decision is not None:
                self._in_force[mark.student_id].setdefault(mark.subject, []).append(mark)

    def of(self, student_id: str) -> Mapping[str, list[Mark]]:
        """By subject, oldest first."""
        return self._in_force.get(student_id, {})

    def history_of(self, student_id: str) -> list[Mark]:
        return self._histories.get(student_id, [])

    def agreed(self, student_id: str, subject: str) -> Mark | None:
        """The latest mark on a subject, unless there is a conflict."""
        marks = self.of(student_id).get(subject, [])
        return marks[-1] if marks and not in_conflict(marks) else None

    def chosen(self, student_id: str, question: str) -> str | None:
        mark = self.agreed(student_id, f"choice:{question}")
        return mark.decision.chosen if mark and isinstance(mark.decision, Choice) else None

    def chosen_files(self, student_id: str) -> frozenset[str]:
        """Paths in the upload that a person preferred to their rivals."""
        subjects = (subject for subject in self.of(student_id) if subject.startswith("choice:file:"))
        paths = (self.chosen(student_id, subject.removeprefix("choice:")) for subject in subjects)
        return frozenset(filter(None, paths))

    def settings(self, student_id: str, submission_sha256: str) -> dict[str, str]:
        """What a TA set for this very version."""
        mark = self.agreed(student_id, SETTINGS)
        if mark and isinstance(mark.decision, ChosenSettings) and mark.submission_sha256 == submission_sha256:
            return mark.decision.values
        return {}

    def patched(self, student_id: str, submission: Submission) -> Submission:
        """What to grade: the submission with a TA's patch, if one was made for this very version."""
        mark = self.agreed(student_id, PATCH)
        if not mark or not isinstance(mark.decision, Patch) or mark.submission_sha256 != submission.sha256:
            return submission
        if not mark.decision.before.items() <= submission.sources.items():
            return submission  # another of its rival files has been chosen since
        sources = {**submission.sources, **mark.decision.after}
        return msgspec.structs.replace(submission, sources=sources, status=None, cause=None)


def text_digest(text: str) -> str:
    return sha256(text.encode(errors="replace")).hexdigest()[:16]


def in_conflict(marks: list[Mark]) -> bool:
    return any(mark.decision != marks[0].decision for mark in marks)


def differ(marks: list[Mark]) -> bool:
    """Whether a person must keep one of them: they conflict, or give equal points with other notes."""
    notes = {mark.why for mark in marks if mark.why and isinstance(mark.decision, Points)}
    return in_conflict(marks) or len(notes) > 1


def new_mark(
    student_id: str,
    subject: str,
    decision: Decision | None,
    *,
    by: str,
    why: str = "",
    submission_sha256: str | None,
    replaces: Iterable[str] = (),
    kept_from: str = "",
) -> Mark:
    return Mark(
        format=1,
        id=secrets.token_hex(8),
        student_id=student_id,
        subject=subject,
        decision=decision,
        why=why,
        by=by,
        at=datetime.now(timezone.utc),
        submission_sha256=submission_sha256,
        replaces=tuple(replaces),
        kept_from=kept_from,
    )


class Refusal(UsageError):
    """A mark that can't be accepted as it was entered."""


def maxima(result: Result) -> dict[str, float]:
    """By subject: each item, and the final score."""
    items = {f"item:{item.id}": item.max_points for item in result.items}
    return {**items, TOTAL: round(sum(items.values()), 6)}


def automatic(result: Result, subject: str) -> float | None:
    """A missing automatic score counts as 0 here, so that its arrival is noticed."""
    if subject == TOTAL:
        return result.auto_score or 0
    items = (item for item in result.items if f"item:{item.id}" == subject and item.outcome != "manual")
    return next((item.points or 0 for item in items), None)


def points_for(result: Result, subject: str, text: str) -> Points:
    out_of = maxima(result)[subject]
    return Points(read_points(text, out_of), out_of, automatic(result, subject))


def read_points(text: str, out_of: float) -> float:
    """`8`, `8.5`, `8,5` or `8/10`."""
    number = r"((?:\d+(?:[.,]\d*)?|[.,]\d+)(?:E[+-]\d\d)?)"
    written = re.fullmatch(
        rf"\+?{number}(?:\s*/\s*{number})?\s*점?", unicodedata.normalize("NFKC", text).strip()
    )
    if written:
        points, stated = (float((part or str(out_of)).replace(",", ".")) for part in written.groups())
        if points <= out_of == stated:
            return points
    raise Refusal(msg("“{text}” is not a number from 0 to {maximum}.", text=text, maximum=f"{out_of:g}"))


def require_reason(result: Result, subject: str, why: str) -> None:
    """Only the mark of a manual item may go without one."""
    manual = {f"item:{item.id}" for item in result.items if item.outcome == "manual"}
    if subject not in manual and not why:
        raise Refusal(msg("Say why."))
