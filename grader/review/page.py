"""What the review page shows of one student."""

from collections import Counter
from collections.abc import Iterator, Mapping
from datetime import datetime
from typing import Literal

from msgspec.structs import replace

from grader.engine.hints.search import needs_search
from grader.formats.diffs import file_diff
from grader.gradebook.batch import Batch, Student
from grader.gradebook.final_grade import ABOUT_MARKS, CONFLICT, doubt_about, left_behind, subject_title
from grader.gradebook.grade import Grade
from grader.gradebook.marks import PATCH, Mark, Marks, Patch, Remark, text_digest
from grader.intake.submission import Mail
from grader.model.messages import Text
from grader.model.result import Item
from grader.report.classroom import awaits_marks, concerns
from grader.report.environment import environment
from grader.report.failure_groups import failure_groups
from grader.report.scores import blocked_by_cause, failures_of
from grader.report.student import line_notes
from grader.review.forms import questions, ready_patch
from grader.review.session import Session
from grader.rubric.rubric import TOURNAMENT_ITEM

MOST_REUSABLE = 200


def needs_work(grade: Grade) -> bool:
    unmarked = any(item.id not in grade.awards for item in _to_mark(grade))
    absent = grade.result.status == "missing" and grade.score is None
    return bool(concerns(grade) or absent or (unmarked and awaits_marks(grade)))


def outcome_of(mark: Mark, session: Session) -> Literal["saved", "conflict", "agreed", "unused"]:
    """What the page tells the TA of a mark that has just been stored."""
    grade = session.grades()[mark.student_id]
    in_force = session.marks().of(mark.student_id).get(mark.subject, [])
    doubt = doubt_about(in_force, grade.result) if in_force else None
    if (doubt and doubt.code == CONFLICT) or (mark.decision is None and in_force):
        return "conflict"
    if len(in_force) > 1:
        return "agreed"
    return "unused" if grade.total and mark.decision and mark.subject.startswith("item:") else "saved"


def review_page(session: Session, student_id: str) -> str:
    grades, marks, batch = session.grades(), session.marks(), session.batch()
    grade, in_force = grades[student_id], marks.of(student_id)
    result, ids = grade.result, list(grades)
    at = ids.index(student_id)
    others = ids[at + 1 :] + ids[:at]
    to_do = {each for each in ids if needs_work(grades[each])}
    handed_in = session.unpatched_sources(result)
    return (
        environment(session.locale)
        .get_template("review/page.html")
        .render(
            by=session.by,
            grades=grades,
            to_do=to_do,
            unfinished=left_behind(grades.values()),
            concerns=concerns,
            previous=others[-1] if others else None,
            following=others[0] if others else None,
            next_to_do=next((each for each in others if each in to_do), None),
            unscored=sum(each.score is None for each in grades.values()),
            grade=replace(grade, checked_path=grade.file),  # a TA replays against the upload
            result=result,
            stranger=batch.roster and student_id not in batch.roster,
            manual=_to_mark(grade),
            in_force=in_force,
            doubtful=[
                (subject, doubt) for subject, each in in_force.items() if (doubt := doubt_about(each, result))
            ],
            history=marks.history_of(student_id)[::-1],
            mail=_mail(batch, student_id),
            subject_title=subject_title,
            questions=list(questions(session, result)),
            publish_error=session.publisher.error,
            to_settle=[
                flag for flag in grade.flags if flag.kind == "review" and flag.code not in ABOUT_MARKS
            ],
            failures=failures_of(grade),
            blocked=blocked_by_cause(grade),
            alike=[each for each in failure_groups(grades.values()) if student_id in each.grades],
            marks=marks,
            notes=line_notes(grade),
            digests={file: text_digest(text) for file, text in result.sources.items()},
            reusable=list(_reusable(marks, grades))[:MOST_REUSABLE],
            changes=_changes(session.starter(result.language), handed_in),
            can_search=needs_search(result, "fixes"),
            ready=ready_patch(result),
            text_digest=text_digest,
            usual_penalty=_usual_penalty(marks),
            handed_in=handed_in,
            drafts=_drafts(in_force, handed_in),
        )
    )


def _to_mark(grade: Grade) -> list[Item]:
    """The tournament's points are not a TA's to give, only to override."""
    return [item for item in grade.result.items if item.outcome == "manual" and item.id != TOURNAMENT_ITEM]


def _mail(batch: Batch, student_id: str) -> list[tuple[Mail, datetime | None, Text]]:
    """Each message once, with when it came and what it brought. That of the graded version is first."""
    graded = batch.students.get(student_id, Student()).handin
    handins = [*filter(None, [graded]), *batch.received.get(student_id, ())]
    messages: dict[Mail, tuple[datetime | None, Text]] = {}
    for handin in handins:
        if handin.mail:
            messages.setdefault(handin.mail, (handin.submitted_at, handin.name))
    for notice in batch.notices:
        if notice.student_id == student_id:
            messages.setdefault(notice.mail, (notice.received, notice.reason))
    late = batch.rubric.late
    return [
        (mail, late.local(at) if late and at else at, brought) for mail, (at, brought) in messages.items()
    ]


def _reusable(marks: Marks, grades: Mapping[str, Grade]) -> Iterator[tuple[str, int]]:
    """Every comment in use and how often, in the order of first use, so that its key stays the same."""
    uses = Counter(comment.text for grade in grades.values() for comment in grade.comments)
    texts = dict.fromkeys(mark.decision.text for mark in marks.history if isinstance(mark.decision, Remark))
    return ((text, uses[text]) for text in texts if uses[text])


def _changes(starter: Mapping[str, str], sources: Mapping[str, str]) -> dict[str, str]:
    """The smallest change first, which is usually the header's."""
    diffs = {name: file_diff(name, starter[name], text) for name, text in sources.items() if name in starter}
    return dict(sorted(diffs.items(), key=lambda each: len(each[1])))


def _usual_penalty(marks: Marks) -> float:
    """That of the class's latest patch, so that like cases are priced alike."""
    patches = (mark.decision for mark in reversed(marks.history) if isinstance(mark.decision, Patch))
    return next((patch.penalty for patch in patches), 0)


def _drafts(in_force: Mapping[str, list[Mark]], handed_in: dict[str, str]) -> dict[str, str]:
    """What the patch editor starts from."""
    for mark in reversed(in_force.get(PATCH, [])):
        if isinstance(mark.decision, Patch) and mark.decision.before.items() <= handed_in.items():
            return {**handed_in, **mark.decision.after}
    return handed_in
