"""Puts results, marks and the rubric's penalties together. Nothing here is stored."""

from collections.abc import Iterator
from pathlib import Path

from grader.formats.file_names import listed
from grader.gradebook.grade import AppliedPatch, Award, Comment, Grade, Penalty
from grader.gradebook.ledger import read_marks
from grader.gradebook.marks import (
    PATCH,
    TOTAL,
    VERSION_QUESTION,
    Choice,
    Mark,
    Marks,
    Patch,
    Points,
    Remark,
    Settled,
    in_conflict,
)
from grader.gradebook.points import automatic, maxima
from grader.gradebook.store import Batch, Store, Student
from grader.model.findings import Flag
from grader.model.messages import Message, msg, verbatim
from grader.model.result import Result

# Flags about the marks themselves. They go away when the marks are put right, and can't be settled.
CONFLICT = "marks.conflict"
OUTDATED = "marks.outdated"
UNFINISHED = "marks.unfinished"


def load_grades(out: Path) -> list[Grade]:
    store = Store(out)
    batch, marks = store.read_batch(), read_marks(out)
    return [grade_of(result, batch, marks) for result in store.results()]


def load_grade(out: Path, student_id: str) -> Grade:
    store = Store(out)
    return grade_of(store.read_result(student_id), store.read_batch(), read_marks(out))


def grade_of(result: Result, batch: Batch, marks: Marks | None = None) -> Grade:
    """For a lone result, as in a self-check, pass `Batch(rubric=rubric)`."""
    student = batch.students.get(result.student_id, Student())
    marked = _Marked(result, marks or Marks())
    awards, total, patch = marked.awards(), marked.total(), marked.patch()
    points = [awards[item.id].points if item.id in awards else item.points for item in result.items]
    earned = sum(each or 0 for each in points)
    penalties = () if total else tuple(_penalties(result, batch, student, patch, earned))
    unfinished = tuple(marked.unfinished(student))
    score: float | None = round(max(0.0, earned - sum(penalty.points for penalty in penalties)), 2)
    if total:
        score = total.points
    elif None in points or unfinished or marked.disputed():
        score = None
    submitted_at = student.handin.submitted_at if student.handin else None
    late = batch.rubric.late
    return Grade(
        result=result,
        name=(batch.roster or {}).get(result.student_id, ""),
        file=student.handin.name if student.handin else "",
        submitted_at=late.local(submitted_at) if late and submitted_at else submitted_at,
        awards=awards,
        total=total,
        comments=tuple(marked.comments()),
        penalties=penalties,
        patch=patch,
        flags=(*(flag for flag in result.flags if not marked.settled(flag)), *marked.doubts(), *unfinished),
        score=score,
        max_score=maxima(result)[TOTAL],
    )


def roll_call(batch: Batch) -> Iterator[Message]:
    """What a TA should know of the roster and the times before trusting the penalties."""
    if batch.roster and (strangers := [each for each in batch.students if each not in batch.roster]):
        yield msg("Not on the roster ({count}): {students}", count=len(strangers), students=listed(strangers))
    untimed = [
        each for each, student in batch.students.items() if student.handin and not student.handin.submitted_at
    ]
    if batch.rubric.late and untimed:
        yield msg(
            "No time is known, so taken as on time ({count}): {students}",
            count=len(untimed),
            students=listed(untimed),
        )


def subject_title(result: Result, subject: str) -> Message:
    kind, _, key = subject.partition(":")
    titles = {f"item:{item.id}": item.title for item in result.items}
    kinds = {
        TOTAL: msg("Final score"),
        PATCH: msg("Patch"),
        "comment": msg("Comment"),
        "choice": msg("What to grade"),
    }
    return titles.get(subject) or kinds.get(kind) or verbatim(key)


def doubt_about(marks: list[Mark], result: Result) -> Flag | None:
    """What is amiss with the marks in force on one subject."""
    mark, subject = marks[-1], subject_title(result, marks[-1].subject)
    fields: dict[str, str | Message] = {
        "subject": subject,
        "who": ", ".join(dict.fromkeys(m.by for m in marks)),
    }
    if in_conflict(marks):
        return Flag("review", CONFLICT, msg("{subject}: the marks of {who} differ.", **fields))
    if isinstance(mark.decision, Settled | Choice):
        return None
    if all(each.submission_sha256 != result.submission_sha256 for each in marks):
        return Flag("review", OUTDATED, msg("{subject}: {who} marked another version of the work.", **fields))
    if not isinstance(mark.decision, Points):
        return None
    then, now = mark.decision.out_of, maxima(result).get(mark.subject)
    if now is None:
        return Flag(
            "review", OUTDATED, msg("{subject}: {who} marked it, and the rubric has dropped it.", **fields)
        )
    if then != now:
        changed = msg(
            "{subject}: {who} marked it out of {then:g}; it is now out of {now:g}.",
            then=then,
            now=now,
            **fields,
        )
        return Flag("review", OUTDATED, changed)
    # A regrade may have made an override pointless, or turned it into a deduction.
    before, since = mark.decision.instead_of, automatic(result, mark.subject)
    if before is not None and since not in (before, mark.decision.points):
        return Flag(
            "review",
            OUTDATED,
            msg("{subject}: the automatic points moved after {who} overrode them.", **fields),
        )
    return None


def _penalties(
    result: Result, batch: Batch, student: Student, patch: AppliedPatch | None, earned: float
) -> Iterator[Penalty]:
    # A kind of repair is charged once, however many files needed it.
    for code, flag in {flag.code: flag for flag in result.flags if flag.kind == "repair"}.items():
        if points := batch.rubric.penalties.get(code):
            yield Penalty(points, flag.message)
    if patch and patch.penalty:
        yield Penalty(patch.penalty, msg("A TA patched the code so that it builds."))
    late, submitted_at = batch.rubric.late, student.handin and student.handin.submitted_at
    if late and submitted_at and (penalty := late.penalty(earned, submitted_at, student.extension)):
        yield penalty


class _Marked:
    """One student's marks, read against the result as it is now."""

    def __init__(self, result: Result, marks: Marks) -> None:
        self.result = result
        self.in_force = marks.of(result.student_id)
        self.agreed = {subject: each[-1] for subject, each in self.in_force.items() if not in_conflict(each)}

    def awards(self) -> dict[str, Award]:
        awards = {item.id: _award(self.agreed.get(f"item:{item.id}")) for item in self.result.items}
        return {item: award for item, award in awards.items() if award}

    def total(self) -> Award | None:
        """A zero for absence must not outlive the arrival of the work."""
        return _award(self._current(TOTAL))

    def patch(self) -> AppliedPatch | None:
        mark = self._current(PATCH)
        if (
            mark
            and isinstance(patch := mark.decision, Patch)
            and patch.after.items() <= self.result.sources.items()
        ):
            return AppliedPatch(patch.diff(), patch.penalty, mark.by, mark.why)
        return None

    def comments(self) -> Iterator[Comment]:
        for subject, mark in self.agreed.items():
            if isinstance(remark := mark.decision, Remark):
                yield Comment(remark.text, mark.by, remark.place if self._current(subject) else None)

    def settled(self, flag: Flag) -> bool:
        mark = self._current(f"flag:{flag.code}")
        return flag.kind == "review" and mark is not None and isinstance(mark.decision, Settled)

    def disputed(self) -> bool:
        """Comments that differ hold up no score."""
        return any(
            not subject.startswith("comment:") for subject in self.in_force.keys() - self.agreed.keys()
        )

    def doubts(self) -> Iterator[Flag]:
        yield from filter(None, (doubt_about(marks, self.result) for marks in self.in_force.values()))

    def unfinished(self, student: Student) -> Iterator[Flag]:
        """Decisions on what to grade that the result does not bear out."""
        if self._current(PATCH) and not self.patch():
            yield Flag("review", UNFINISHED, msg("A TA's patch has not been graded yet."))
        elif self.patch() and self.result.status != "graded":
            yield Flag("review", UNFINISHED, msg("It does not build with the patch either."))
        mark = self.agreed.get(f"choice:{VERSION_QUESTION}")
        if mark and isinstance(choice := mark.decision, Choice):
            versions = {version.sha256 for version in student.versions}
            if choice.chosen not in versions:
                return
            if choice.chosen != self.result.submission_sha256:
                yield Flag("review", UNFINISHED, msg("The chosen version has not been graded yet."))
            elif versions - {choice.chosen, *choice.among}:
                yield Flag(
                    "review", UNFINISHED, msg("Another version came after {who} chose one.", who=mark.by)
                )

    def _current(self, subject: str) -> Mark | None:
        """The agreed mark, if anyone made it on the version that is graded now."""
        marks = self.in_force[subject] if subject in self.agreed else []
        return next(
            (mark for mark in marks[::-1] if mark.submission_sha256 == self.result.submission_sha256), None
        )


def _award(mark: Mark | None) -> Award | None:
    return (
        Award(mark.decision.points, mark.by, mark.why) if mark and isinstance(mark.decision, Points) else None
    )
