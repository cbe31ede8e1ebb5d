"""Turns a form of the review page into a mark."""

import secrets
from collections.abc import Mapping

from grader.gradebook.marks import (
    PATCH,
    TOTAL,
    Choice,
    Decision,
    Mark,
    Patch,
    Points,
    Refusal,
    Remark,
    Settled,
    maxima,
    new_mark,
    points_for,
    read_points,
    require_reason,
)
from grader.model.findings import Place
from grader.model.messages import msg
from grader.model.result import Result
from grader.review.questions import questions
from grader.review.session import Session

Form = Mapping[str, str]


def mark_from(form: Form, session: Session, student_id: str) -> Mark:
    """It replaces the marks that the page showed, and so conflicts with any that were made since."""
    result = session.store.read_result(student_id)
    if form.get("version", "") != (result.submission_sha256 or ""):
        raise Refusal(msg("Another version of this submission has been graded since. Reload the page."))
    subject, why = form.get("subject") or f"comment:{secrets.token_hex(4)}", _text(form, "why").strip()
    in_force = session.marks().of(student_id).get(subject, [])
    seen = form.get("seen", "").split()
    if kept := next((mark for mark in in_force if mark.id == form.get("keep")), None):
        decision, why = _confirmed(kept, result), kept.why
    elif "keep" in form:
        raise _out_of_date()
    elif "withdraw" in form:
        decision = None
    else:
        decision = _decision(form, subject, result, session)
        if decision and not isinstance(decision, Remark):
            require_reason(result, subject, why)
    return new_mark(
        student_id,
        subject,
        decision,
        by=session.by,
        why=why,
        submission_sha256=result.submission_sha256,
        replaces=[mark.id for mark in in_force if mark.id in seen or mark.by == session.by],
    )


def _decision(form: Form, subject: str, result: Result, session: Session) -> Decision | None:
    """Emptying a field withdraws what it held."""
    if subject in maxima(result):
        points = form.get("points", "").strip()
        if not points and _text(form, "why").strip():
            raise Refusal(msg("Enter the points too."))
        return points_for(result, subject, points) if points else None
    if subject.startswith("comment:"):
        text = _text(form, "text").strip()
        return Remark(text, _place(form, result)) if text else None
    if subject in {f"flag:{flag.code}" for flag in result.flags}:
        return Settled()
    if subject == PATCH:
        return _patch(form, result, session)
    for question in questions(session, result):
        if subject == question.subject and form.get("chosen") in question.candidates:
            return Choice(form["chosen"], tuple(sorted(question.candidates)))
    raise _out_of_date()


def _confirmed(mark: Mark, result: Result) -> Decision | None:
    """An earlier decision, as it applies to the version and the rubric of today."""
    match mark.decision:
        case Points(points) if mark.subject in maxima(result):
            return points_for(result, mark.subject, str(points))
        case Remark(text) if mark.submission_sha256 != result.submission_sha256:
            return Remark(text)
        case Patch() if mark.submission_sha256 != result.submission_sha256:
            raise Refusal(
                msg("That patch is for another version. Withdraw it, and make a new one if needed.")
            )
    return mark.decision


def _place(form: Form, result: Result) -> Place | None:
    file, line = form.get("file", ""), form.get("line", "")
    return Place(file, int(line)) if file in result.sources and line.isdecimal() else None


def _patch(form: Form, result: Result, session: Session) -> Patch:
    handed_in = session.unpatched_sources(result)
    edited = {name: _text(form, f"source:{name}") for name in handed_in if f"source:{name}" in form}
    after = {name: text for name, text in edited.items() if text != handed_in[name]}
    if not after:
        raise Refusal(msg("Nothing was changed. Edit the source first."))
    penalty = read_points(form.get("penalty", ""), maxima(result)[TOTAL])
    return Patch({name: handed_in[name] for name in after}, after, penalty)


def _text(form: Form, field: str) -> str:
    return form.get(field, "").replace("\r\n", "\n")


def _out_of_date() -> Refusal:
    return Refusal(msg("This page is out of date. Reload it."))
