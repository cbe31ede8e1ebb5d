"""The forms of the review page: what they ask, and the mark that each makes."""

import secrets
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from itertools import islice
from pathlib import PurePath
from urllib.parse import unquote

from grader.formats.diffs import diff_of, patched_files
from grader.gradebook.batch import Handin
from grader.gradebook.final_grade import raised_flags
from grader.gradebook.marks import (
    LATE,
    PATCH,
    SETTINGS,
    TOTAL,
    VERSION_QUESTION,
    Choice,
    ChosenSettings,
    Decision,
    Excused,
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
    text_digest,
)
from grader.model.findings import Place
from grader.model.messages import Message, msg
from grader.model.result import Hint, Result
from grader.report.failure_groups import failure_groups
from grader.review.session import Session

MOST_COMPARED = 5
Form = Mapping[str, str]


@dataclass(frozen=True)
class ChoiceForm:
    """Where several things could be the work, a person chooses: among uploads, or among files in one."""

    subject: str
    text: Message
    candidates: Mapping[str, str]  # what to store, and what to call it
    answer: str | None
    open: bool  # whether grading waits for the answer
    diffs: Mapping[str, str]  # the second candidate and those after it, each against the first


def questions(session: Session, result: Result) -> Iterator[ChoiceForm]:
    student = session.batch().students.get(result.student_id)
    if not student or not student.handin:
        return
    if len(student.versions) > 1:
        versions = {version.sha256: _label(version) for version in student.versions}
        sources = {_label(each): session.opened(each).sources for each in student.versions[:MOST_COMPARED]}
        answer = None if student.doubt else student.handin.sha256
        text = msg("Which version counts?")
        yield ChoiceForm(
            f"choice:{VERSION_QUESTION}", text, versions, answer, answer is None, _diffs(sources)
        )
    preferred = session.marks().chosen_files(result.student_id)
    if student.doubt or not (preferred or result.status == "needs_review"):
        return
    for name, paths in session.opened(student.handin, preferred).rivals.items():
        settled = preferred - set(paths)
        sources = {
            path: session.opened(student.handin, settled | {path}).sources for path in paths[:MOST_COMPARED]
        }
        answer = next((path for path in paths if path in preferred), None)
        text = msg("Which file is {name}?", name=name)
        candidates = {path: path for path in paths}
        yield ChoiceForm(f"choice:file:{name}", text, candidates, answer, answer is None, _diffs(sources))


def ready_patch(result: Result) -> Hint | None:
    """Only for work that does not build. A fix of its logic would give points for the grader's work."""
    return next((hint for hint in result.hints if hint.fix and result.status != "graded"), None)


def _label(version: Handin) -> str:
    time = f" {version.submitted_at:%Y-%m-%d %H:%M}" if version.submitted_at else ""
    inbox = PurePath(unquote(version.path)).parts[-1 if version.members else -2 :][:1]
    return f"{PurePath(*inbox, version.name)}{time} ({version.sha256[:6]})"


def _diffs(sources: Mapping[str, Mapping[str, str]]) -> dict[str, str]:
    first, base = next(iter(sources.items()))
    return {
        f"{first} → {label}": diff_of(base, dict.fromkeys(base, "") | dict(other))
        for label, other in islice(sources.items(), 1, None)
    }


def marks_from(form: Form, session: Session, student_id: str) -> list[Mark]:
    """This student's first. A group's comment goes to each member, on the line where that one fails."""
    if "group" not in form:
        return [mark_from(form, session, student_id)]
    groups = (each for each in failure_groups(session.grades().values()) if student_id in each.grades)
    if not (group := next((each for each in groups if each.key == form["group"]), None)):
        raise _out_of_date()
    marks = []
    for name in sorted(group.grades, key=lambda name: name != student_id):
        own = {key: form.get(key, "") for key in ("text", "seen", "version")} | {"subject": group.subject}
        if name != student_id:
            own["version"] = group.grades[name].result.submission_sha256 or ""
        if place := group.places[name]:
            own |= {"file": place.file, "line": str(place.line)}
        marks.append(mark_from(own, session, name))
    return marks


def mark_from(form: Form, session: Session, student_id: str) -> Mark:
    """It replaces the marks that the form names as seen. Any other, whoever made it, stays in force."""
    result = session.store.result_of(student_id, session.batch())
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
        replaces=[mark.id for mark in in_force if mark.id in seen],
        kept_from=kept.author if kept and kept.author != session.by else "",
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
        return _remark(text, form, result) if text else None
    if subject in {f"flag:{flag.code}" for flag in raised_flags(result, session.batch())}:
        return Settled()
    if subject == LATE:
        return Excused()
    if subject == SETTINGS and result.offers:
        return _settings(form, result)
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


def _remark(text: str, form: Form, result: Result) -> Remark:
    """The form names the text that its line is in, as another TA may have patched the file since."""
    file, line = form.get("file", ""), form.get("line", "")
    if file not in result.sources or not line.isdecimal():
        return Remark(text)
    return Remark(text, Place(file, int(line)), form.get("digest") or text_digest(result.sources[file]))


def _settings(form: Form, result: Result) -> ChosenSettings:
    typed = {offer.key: form.get(f"setting:{offer.key}", "").strip() for offer in result.offers}
    if not (values := {key: value for key, value in typed.items() if value}):
        raise Refusal(msg("Fill in a setting first."))
    return ChosenSettings(values, read_points(form.get("penalty", "").strip() or "0", maxima(result)[TOTAL]))


def _patch(form: Form, result: Result, session: Session) -> Patch:
    handed_in = session.unpatched_sources(result)
    edited = {name: _text(form, f"source:{name}") for name in handed_in if f"source:{name}" in form}
    if "fix" in form:
        edited = _fixed(form["fix"], result)
    after = {name: text for name, text in edited.items() if text != handed_in.get(name, text)}
    if not after:
        raise Refusal(msg("Nothing was changed. Edit the source first."))
    penalty = read_points(form.get("penalty", ""), maxima(result)[TOTAL])
    return Patch({name: handed_in[name] for name in after}, after, penalty)


def _fixed(digest: str, result: Result) -> dict[str, str]:
    """The sources with the ready patch, over any earlier patch."""
    fix = ready_patch(result)
    if not (fix and fix.fix and text_digest(fix.fix) == digest):
        raise _out_of_date()
    return {**result.sources, **patched_files(result.sources, fix.fix)}


def _text(form: Form, field: str) -> str:
    return form.get(field, "").replace("\r\n", "\n")


def _out_of_date() -> Refusal:
    return Refusal(msg("This page is out of date. Reload it."))
