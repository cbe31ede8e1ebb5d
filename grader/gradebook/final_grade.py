"""Puts results, marks and the rubric's penalties together. Nothing here is stored."""

from collections.abc import Iterable, Iterator
from difflib import SequenceMatcher
from pathlib import Path

from grader.formats.file_names import listed
from grader.gradebook.batch import Batch, Student
from grader.gradebook.grade import AppliedPatch, AppliedSettings, Award, Comment, Grade
from grader.gradebook.ledger import marks_key, read_marks
from grader.gradebook.marks import (
    LATE,
    PATCH,
    SETTINGS,
    TOTAL,
    VERSION_QUESTION,
    Choice,
    ChosenSettings,
    Mark,
    Marks,
    Patch,
    Points,
    Remark,
    Settled,
    automatic,
    differ,
    in_conflict,
    maxima,
    text_digest,
)
from grader.gradebook.store import Store
from grader.model.findings import Flag, Place
from grader.model.messages import Message, joined, msg, verbatim
from grader.model.result import DOES_NOT_RUN, Penalty, Result

# Flags about the marks themselves. They go away when the marks are put right, and can't be settled.
CONFLICT = "marks.conflict"
OUTDATED = "marks.outdated"
UNFINISHED = "marks.unfinished"
LEFT_BEHIND = "batch.unfinished"  # likewise, until `grade batch` has run to its end
ABOUT_MARKS = (CONFLICT, OUTDATED, UNFINISHED, LEFT_BEHIND)
OFFER = "settings_offered"


def load_grades(out: Path) -> list[Grade]:
    store = Store(out)
    batch, marks = store.read_batch(), read_marks(out)
    return [grade_of(result, batch, marks) for result in store.class_results(batch)]


def load_grade(out: Path, student_id: str) -> Grade:
    store = Store(out)
    return grade_of(store.read_result(student_id), store.read_batch(), read_marks(out))


def grade_of(result: Result, batch: Batch, marks: Marks | None = None) -> Grade:
    """For a lone result, as in a self-check, pass `Batch(rubric=rubric)`."""
    student = batch.students.get(result.student_id, Student())
    marks = marks or Marks()
    marked = _StudentMarks(result, marks)
    awards, total, patch, settings = marked.awards(), marked.total(), marked.patch(), marked.settings()
    points = [awards[item.id].points if item.id in awards else item.points for item in result.items]
    earned = sum(each or 0 for each in points)
    late, submitted_at = batch.rubric.late, student.handin.submitted_at if student.handin else None
    lateness = late.penalty(earned, submitted_at, student.extension) if late and submitted_at else None
    excused = marked.excused(lateness)
    penalties = list(_penalties(result, batch, patch, settings))
    penalties += [lateness] if lateness and not excused else []
    unfinished = tuple(marked.unfinished(student))
    if not (current := student.is_current(result)):
        note = msg("The batch has not brought this result up to date. Run `grade batch`.")
        unfinished = (Flag("review", LEFT_BEHIND, note),)
    elif not unfinished and result.batch_key and result.marks_key != marks_key(marks, result.student_id):
        note = msg("A patch, choice or setting has changed since this was graded. Run `grade batch`.")
        unfinished = (Flag("review", UNFINISHED, note),)
    score: float | None = round(max(0.0, earned - sum(penalty.points for penalty in penalties)), 2)
    if total and current:
        score = total.points
    elif None in points or unfinished or marked.disputed():
        score = None
    flags = [flag for flag in raised_flags(result, batch) if not (total and flag.code == OFFER)]
    return Grade(
        result=result,
        name=(batch.roster or {}).get(result.student_id, ""),
        file=student.handin.name if student.handin else "",
        submitted_at=late.local(submitted_at) if late and submitted_at else submitted_at,
        awards=awards,
        total=total,
        comments=tuple(marked.comments()),
        penalties=() if total else tuple(penalties),
        lateness=lateness,
        excused=excused,
        patch=patch,
        settings=settings,
        flags=(*(flag for flag in flags if not marked.settled(flag)), *marked.doubts(), *unfinished),
        score=score,
        max_score=maxima(result)[TOTAL],
        hints_allowed=batch.rubric.hints,
    )


def is_left_behind(grade: Grade) -> bool:
    return any(flag.code == LEFT_BEHIND for flag in grade.flags)


def left_behind(grades: Iterable[Grade]) -> Message | None:
    """Says so if the batch is unfinished, or mixes two rubrics."""
    if students := [grade.result.student_id for grade in grades if is_left_behind(grade)]:
        return msg(
            "The batch is unfinished; run `grade batch`. Not graded, or out of date ({count}): {students}.",
            count=len(students),
            students=listed(students),
        )
    return None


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
        SETTINGS: msg("Settings"),
        LATE: msg("Lateness"),
        "comment": msg("Comment"),
        "choice": msg("What to grade"),
    }
    return titles.get(subject) or kinds.get(kind) or verbatim(key)


def doubt_about(marks: list[Mark], result: Result) -> Flag | None:
    """What is amiss with the marks in force on one subject."""
    mark, subject = marks[-1], subject_title(result, marks[-1].subject)
    fields: dict[str, str | Message] = {"subject": subject, "who": _authors(marks)}
    if in_conflict(marks):
        return Flag("review", CONFLICT, msg("{subject}: the marks of {who} differ.", **fields))
    if differ(marks):
        return Flag(
            "review", CONFLICT, msg("{subject}: the points of {who} agree; the notes differ.", **fields)
        )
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
    result: Result, batch: Batch, patch: AppliedPatch | None, settings: AppliedSettings | None
) -> Iterator[Penalty]:
    """All but lateness. A code is charged once, however many flags have it."""
    priced = (f for f in result.flags if f.kind == "repair" or (f.kind, f.code) == ("warning", DOES_NOT_RUN))
    for code, flag in {flag.code: flag for flag in priced}.items():
        if points := batch.rubric.penalties.get(code):
            yield Penalty(points, flag.message)
    if patch and patch.penalty:
        yield Penalty(patch.penalty, msg("A TA patched the code so that it builds."))
    if settings and settings.penalty:
        yield Penalty(settings.penalty, msg("A TA had it graded with other settings."))


def raised_flags(result: Result, batch: Batch) -> Iterator[Flag]:
    """The result's, mail that brought no work, and a zero that a setting would lift; settled or not."""
    yield from result.flags
    for notice in batch.notices:
        if notice.student_id == result.student_id:
            yield Flag("review", f"mail:{notice.key}", notice.reason)
    if result.status == "build_failed" and result.offers and not result.settings:
        offers = joined((joined((offer.label, offer.suggested), ": ") for offer in result.offers), ", ")
        note = msg("It does not build, but can be graded with other settings ({offers}).", offers=offers)
        yield Flag("review", OFFER, note)


class _StudentMarks:
    """One student's marks, read against the result as it is now."""

    def __init__(self, result: Result, marks: Marks) -> None:
        self.result = result
        self.history = marks.history_of(result.student_id)
        self.in_force = marks.of(result.student_id)
        self.agreed = {subject: each[-1] for subject, each in self.in_force.items() if not in_conflict(each)}

    def awards(self) -> dict[str, Award]:
        awards = {item.id: self._award(self.agreed.get(f"item:{item.id}")) for item in self.result.items}
        return {item: award for item, award in awards.items() if award}

    def total(self) -> Award | None:
        """A zero for absence must not outlive the arrival of the work."""
        return self._award(self._current(TOTAL))

    def patch(self) -> AppliedPatch | None:
        mark = self._current(PATCH)
        if (
            mark
            and isinstance(patch := mark.decision, Patch)
            and patch.after.items() <= self.result.sources.items()
        ):
            return AppliedPatch(patch.diff(), patch.penalty, *self._signed(PATCH))
        return None

    def settings(self) -> AppliedSettings | None:
        mark = self._current(SETTINGS)
        if (
            mark
            and isinstance(chosen := mark.decision, ChosenSettings)
            and chosen.values == self.result.settings
        ):
            labels = {offer.key: offer.label for offer in self.result.offers}
            values = tuple((labels.get(key) or verbatim(key), value) for key, value in chosen.values.items())
            return AppliedSettings(values, chosen.penalty, *self._signed(SETTINGS))
        return None

    def excused(self, lateness: Penalty | None) -> Award | None:
        return Award(lateness.points, *self._signed(LATE)) if lateness and self._current(LATE) else None

    def comments(self) -> Iterator[Comment]:
        for subject, mark in self.agreed.items():
            if isinstance(remark := mark.decision, Remark):
                yield Comment(remark.text, mark.author, self._place_now(mark, remark), subject)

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
        if (self._current(SETTINGS) or self.result.settings) and not self.settings():
            yield Flag("review", UNFINISHED, msg("A TA's settings have not been graded yet."))
        mark = self.agreed.get(f"choice:{VERSION_QUESTION}")
        if mark and isinstance(choice := mark.decision, Choice):
            versions = {version.sha256 for version in student.versions}
            if choice.chosen not in versions:
                return
            if choice.chosen != self.result.submission_sha256:
                yield Flag("review", UNFINISHED, msg("The chosen version has not been graded yet."))
            elif versions - {choice.chosen, *choice.among}:
                yield Flag(
                    "review", UNFINISHED, msg("Another version came after {who} chose one.", who=mark.author)
                )

    def _current(self, subject: str) -> Mark | None:
        """The agreed mark, if anyone made it on the version that is graded now."""
        marks = self.in_force[subject] if subject in self.agreed else []
        return next(
            (mark for mark in marks[::-1] if mark.submission_sha256 == self.result.submission_sha256), None
        )

    def _award(self, mark: Mark | None) -> Award | None:
        if mark and isinstance(mark.decision, Points):
            return Award(mark.decision.points, *self._signed(mark.subject))
        return None

    def _signed(self, subject: str) -> tuple[str, str]:
        """The authors and the reasons of all the marks that agree, so that none is lost."""
        marks = self.in_force[subject]
        return _authors(marks), " ".join(dict.fromkeys(mark.why for mark in marks if mark.why))

    def _place_now(self, mark: Mark, remark: Remark) -> Place | None:
        """Where the line that was commented on is in the source as it is graded now."""
        now = self.result.sources.get(remark.place.file) if remark.place else None
        if remark.place is None or now is None or not self._current(mark.subject):
            return None
        file, known, at_the_time = remark.place.file, [now], None
        for each in self.history:
            if each.subject != PATCH or each.submission_sha256 != mark.submission_sha256:
                continue
            patch = each.decision if isinstance(each.decision, Patch) else Patch({}, {}, 0)
            known += [side[file] for side in (patch.before, patch.after) if file in side]
            at_the_time = patch.after.get(file) if each.at <= mark.at else at_the_time
        if remark.text_digest:
            then = next((text for text in known if text_digest(text) == remark.text_digest), None)
        else:  # without a digest, the times tell which patch was in force
            then = at_the_time or known[1 if len(known) > 1 else 0]
        return None if then is None else Place(file, _moved_line(remark.place.line, then, now))


def _authors(marks: list[Mark]) -> str:
    return ", ".join(dict.fromkeys(mark.author for mark in marks))


def _moved_line(line: int, before: str, after: str) -> int:
    """A changed line goes to the likest of its replacements, and a deleted one to what follows it."""
    if before == after:
        return line
    old, new = before.removesuffix("\n").split("\n"), after.removesuffix("\n").split("\n")
    for change, start, end, new_start, new_end in SequenceMatcher(None, old, new, False).get_opcodes():
        if not start < line <= end:
            continue
        if change == "equal":
            return line - start + new_start
        likeness = [SequenceMatcher(None, old[line - 1], each).ratio() for each in new[new_start:new_end]]
        return min(new_start + (likeness.index(max(likeness)) if likeness else 0) + 1, len(new))
    return len(new)
