"""Takes the inboxes' uploads into the output folder, without forgetting any taken in before."""

from contextlib import suppress
from datetime import datetime
from pathlib import Path

from msgspec.structs import replace

from grader.engine.planning import Plan
from grader.formats.file_names import is_safe_id
from grader.gradebook.marks import VERSION_QUESTION, Marks
from grader.gradebook.store import Batch, Handin, Store, Student, restored, storable
from grader.intake.roster import Student as RosterRow
from grader.intake.submission import Entry, Upload
from grader.intake.upload import read_upload
from grader.model.findings import Flag
from grader.model.messages import msg
from grader.rubric.late_policy import LatePolicy


def enrol(plan: Plan, store: Store, marks: Marks) -> Batch:
    """The batch, as it is now stored, with a copy of every upload."""
    rubric, roster = plan.grader.rubric, plan.given.roster
    before = plan.earlier.students if plan.earlier else {}
    found = {entry.student_id: _student(entry, store) for entry in plan.entries}
    claimed = {version.sha256 for student in found.values() for version in student.versions}
    skipped = {Path(file).name for file, label in plan.given.mapping.items() if label.skip}

    students: dict[str, Student] = {}
    for name in sorted({*found, *before, *roster}):
        old, new = before.get(name), found.get(name)
        if plan.only and name not in plan.only:
            students |= {name: old} if old else {}
            continue
        row = roster.get(name) or RosterRow(name)
        if old and old.handin and _is_gone(old.handin, new):
            renamed = not is_safe_id(name) and old.handin.sha256 in claimed
            if not renamed and old.handin.name not in skipped:
                new = _outlived(_timed(old, row.submitted_at), new, rubric.late, row.extension)
        if new or name in roster:
            students[name] = _as_chosen(replace(new or Student(), extension=row.extension), name, marks)

    batch = Batch(
        rubric=rubric,
        roster={name: row.name for name, row in roster.items()} or None,
        students=students,
        given=plan.given,
        compiler=str(plan.grader.compiler) if plan.grader.compiler else None,
        thorough=plan.grader.thorough,
    )
    store.write_batch(batch)
    for name in set(store.student_ids()) - students.keys():
        store.remove_result(name)
    return batch


def _student(entry: Entry, store: Store) -> Student:
    versions = tuple(_kept(upload, store) for upload in (entry.upload, *entry.others))
    return Student(handin=versions[0], versions=versions, flags=entry.flags, doubt=entry.doubt)


def _kept(upload: Upload, store: Store) -> Handin:
    parcel = read_upload(upload)
    store.keep_upload(parcel)
    return Handin(
        name=upload.name,
        sha256=parcel.sha256,
        submitted_at=upload.submitted_at,
        own_name=parcel.name,
        loose=parcel.loose,
        refusal=parcel.refusal,
        path=storable(upload.path),
        members=tuple((storable(place), name) for place, name in upload.members),
    )


def _is_gone(handin: Handin, now: Student | None) -> bool:
    """One that is still in its inbox, yet is no longer this student's, was skipped or given to another."""
    if now and handin in now.versions:
        return False
    members = tuple((restored(place), name) for place, name in handin.members)
    # An LMS's outer zip may have been replaced by one that lacks this member.
    with suppress(KeyError):
        upload = Upload(path=Path(restored(handin.path)), members=members, name=handin.name)
        return not upload.path.exists() or read_upload(upload).sha256 != handin.sha256
    return True


def _timed(student: Student, time: datetime | None) -> Student:
    if student.handin is None or student.handin.submitted_at:
        return student
    return replace(student, handin=replace(student.handin, submitted_at=time))


def _outlived(old: Student, new: Student | None, late: LatePolicy | None, extension: str) -> Student:
    """What is in the inboxes now counts, unless it is late and the version that left them was not."""

    def days_late(student: Student) -> int | None:
        time = student.handin and student.handin.submitted_at
        return late.days_late(time, extension) if late and time else None

    if new is None or new.handin is None:
        return old
    if days_late(old) == 0 and days_late(new):
        note = msg("{file} came after the deadline, so an earlier version was graded.", file=new.handin.name)
        flags = [flag for flag in old.flags if flag.code != "late_version"]
        versions = tuple(dict.fromkeys((*old.versions, *new.versions)))
        return replace(old, versions=versions, flags=(*flags, Flag("warning", "late_version", note)))
    return new


def _as_chosen(student: Student, name: str, marks: Marks) -> Student:
    """A version that a person chose in the review."""
    sha256 = marks.chosen(name, VERSION_QUESTION)
    chosen = next((version for version in student.versions if version.sha256 == sha256), None)
    return replace(student, handin=chosen, doubt=None) if chosen else student
