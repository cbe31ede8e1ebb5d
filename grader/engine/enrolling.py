"""Takes the inboxes' uploads into the output folder, without forgetting any taken in before."""

import os
from contextlib import suppress
from pathlib import Path
from urllib.parse import quote, unquote_to_bytes

from msgspec.structs import replace

from grader.engine.planning import Plan
from grader.findings import Flag
from grader.gradebook.lateness import LatePolicy
from grader.gradebook.marks import VERSION_QUESTION, Marks
from grader.gradebook.store import Batch, Handin, Store, Student
from grader.intake.parcels import read_upload
from grader.intake.submission import Entry, Upload
from grader.messages import msg


def enrol(plan: Plan, store: Store, marks: Marks) -> Batch:
    """The batch, as it is now stored, with a copy of every upload."""
    rubric, roster = plan.grader.rubric, plan.given.roster
    before = plan.earlier.students if plan.earlier else {}
    found = {entry.student_id: _student(entry, store) for entry in plan.entries}
    renamed = {version.sha256 for name in found.keys() - before.keys() for version in found[name].versions}

    students: dict[str, Student] = {}
    for name in sorted({*found, *before, *roster}):
        old, new = before.get(name), found.get(name)
        if plan.only and name not in plan.only:
            students |= {name: old} if old else {}
            continue
        extension = roster[name].extension if name in roster else ""
        if old and old.handin and _is_gone(old.handin, new) and old.handin.sha256 not in renamed:
            new = _outlived(old, new, rubric.late, extension)
        if new or name in roster:
            students[name] = _as_chosen(replace(new or Student(), extension=extension), name, marks)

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
        path=_storable(upload.path),
        members=tuple((_storable(place), name) for place, name in upload.members),
    )


def _is_gone(handin: Handin, now: Student | None) -> bool:
    """One that is still in its inbox, yet is no longer this student's, was skipped or given to another."""
    if now and handin.sha256 in (version.sha256 for version in now.versions):
        return False
    members = tuple((_restored(place), name) for place, name in handin.members)
    # An LMS's outer zip may have been replaced by one that lacks this member.
    with suppress(KeyError):
        upload = Upload(path=Path(_restored(handin.path)), members=members, name=handin.name)
        return not upload.path.exists() or read_upload(upload).sha256 != handin.sha256
    return True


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


def _storable(path: Path | str) -> str:
    return quote(os.fsencode(path))


def _restored(text: str) -> str:
    return os.fsdecode(unquote_to_bytes(text))
