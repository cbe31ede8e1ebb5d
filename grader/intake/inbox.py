"""From the TAs' inboxes to one entry a student: whose each upload is, and which version counts."""

import hashlib
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from datetime import datetime, timezone
from pathlib import Path
from typing import Protocol

from msgspec.structs import replace

from grader.formats.file_names import listed
from grader.formats.file_types import Unreadable
from grader.intake.archives import Contents
from grader.intake.discovery import Sighting, browse
from grader.intake.ids import IdFinder, stand_in_id
from grader.intake.lms import LmsName
from grader.intake.roster import Label, Roster, Student
from grader.intake.submission import Entry, Upload
from grader.intake.upload import read_upload
from grader.model.errors import UsageError
from grader.model.findings import Flag
from grader.model.messages import msg


class Deadline(Protocol):
    """What is needed of the rubric's `late` block."""

    def local(self, time: datetime) -> datetime: ...

    def days_late(self, submitted_at: datetime, extension: str = "") -> int: ...


def find_uploads(
    paths: Iterable[Path],
    *,
    id_pattern: str | None = None,
    roster: Roster | None = None,
    mapping: Mapping[str, Label] | None = None,
    late: Deadline | None = None,
) -> list[Entry]:
    """Sorted by id, with the unidentified last. Reads only competing versions and files with no id."""
    roster = roster or {}
    finder = IdFinder(id_pattern, roster)
    sightings = {each.where: each for path in paths for each in browse(path, finder)}
    labelled = list(_labelled(sightings.values(), mapping or {}))
    directory = _Directory(roster)

    # What any file of one LMS user says of their id holds for all their files.
    claims: dict[str, list[str]] = defaultdict(list)
    settled: dict[str, str] = {}
    for sighting, label in labelled:
        claims[_owner(sighting)] += _claims(sighting, finder, directory)
        if label.student_id:
            settled[_owner(sighting)] = finder.known.get(label.student_id.casefold(), label.student_id)

    versions: dict[str, list[Sighting]] = defaultdict(list)
    spellings: dict[str, str] = {}
    unidentified: dict[str, Flag] = {}
    for sighting, label in labelled:
        owner = _owner(sighting)
        ids = [settled[owner]] if owner in settled else list(dict.fromkeys(claims[owner]))
        if len(ids) == 1:
            student_id = spellings.setdefault(ids[0].casefold(), ids[0])
        else:
            student_id = _stand_in(sighting)
            unidentified[student_id] = _no_id(sighting.upload.name, ids)
        upload = replace(sighting.upload, submitted_at=label.submitted_at or sighting.upload.submitted_at)
        versions[student_id].append(sighting._replace(upload=upload))

    entries = [
        _entry(roster.get(student_id) or Student(student_id), group, late, unidentified.get(student_id))
        for student_id, group in versions.items()
    ]
    return sorted(entries, key=lambda entry: (not entry.identified, entry.student_id))


def _labelled(
    sightings: Iterable[Sighting], mapping: Mapping[str, Label]
) -> Iterator[tuple[Sighting, Label]]:
    used = set()
    for sighting in sightings:
        parts = ["", *sighting.where.split("/")]
        endings = ["/".join(parts[start:]) for start in range(len(parts))]
        used.update(keys := [ending for ending in endings if ending in mapping])
        label = mapping[keys[0]] if keys else Label()
        if not label.skip:
            yield sighting, label
    for file, label in mapping.items():
        if file not in used and not label.skip:
            raise UsageError(f"{label.source}: no inbox holds `{file}`; correct the name or delete the row")


class _Directory:
    """Finds students in the roster by what an LMS calls them."""

    def __init__(self, roster: Roster) -> None:
        self.ids: dict[tuple[str, str], set[str]] = defaultdict(set)
        for student in roster.values():
            keys = [("canvas", student.canvas_id), ("login", student.login.partition("@")[0].casefold())]
            keys += [("name", spelling) for spelling in _spellings(student.name)]
            for key in keys:
                self.ids[key].add(student.student_id)

    def find(self, kind: str, *values: str) -> list[str]:
        matches = (self.ids.get((kind, value), ()) for value in values if value)
        return next((list(ids) for ids in matches if len(ids) == 1), [])


def _spellings(name: str) -> list[str]:
    """Canvas writes `lastfirst`, Moodle `First Last`, and a roster either."""
    words = re.findall(r"[^\W_]+", name.casefold())[:10]
    return ["".join(words[start:] + words[:start]) for start in range(len(words))]


def _owner(sighting: Sighting) -> str:
    return sighting.lms.user if sighting.lms else sighting.where


def _claims(sighting: Sighting, finder: IdFinder, directory: _Directory) -> list[str]:
    ids = [each for name in sighting.own_names for each in finder.ids_in(name)]
    lms = sighting.lms or LmsName("", "")
    account = (
        directory.find("canvas", lms.canvas_id)
        or directory.find("login", *(login.partition("@")[0].casefold() for login in lms.logins))
        or [each for login in lms.logins[-1:] for each in finder.ids_in(login)]
        or finder.ids_in(lms.person)
    )
    named = account or directory.find("name", *_spellings(lms.person))
    # The LMS knows who logged in. A file under a classmate's id is for a person to look at, but a
    # slip that makes nobody's id is not.
    if named and finder.known and named[0].casefold() in finder.known:
        ids = [each for each in ids if each.casefold() in finder.known]
    return ids + named


def _stand_in(sighting: Sighting) -> str:
    if lms := sighting.lms:
        return stand_in_id(lms.person or "".join(lms.logins[-1:]), lms.user)
    return stand_in_id(sighting.upload.name, sighting.upload.name + read_upload(sighting.upload).sha256)


def _no_id(file: str, ids: list[str]) -> Flag:
    if ids:
        note = msg(
            "{file} points to more than one student ({ids}). Say whose it is in a mapping table.",
            file=file,
            ids=listed(ids),
        )
    else:
        note = msg("{file} has no student id in its name. Say whose it is in a mapping table.", file=file)
    return Flag("review", "no_student_id", note)


def _entry(student: Student, group: list[Sighting], late: Deadline | None, no_id: Flag | None) -> Entry:
    def time(sighting: Sighting) -> datetime:
        when = sighting.upload.submitted_at
        if when is None:
            return datetime.min.replace(tzinfo=timezone.utc)
        return late.local(when) if late else when.replace(tzinfo=when.tzinfo or timezone.utc)

    def on_time(sighting: Sighting) -> bool:
        return not (late and late.days_late(time(sighting), student.extension))

    group = sorted(group, key=lambda sighting: (time(sighting), len(sighting.upload.name), sighting.where))
    content = {sighting.where: _content(sighting.upload) if len(group) > 1 else "" for sighting in group}
    timed = [sighting for sighting in group if sighting.upload.submitted_at]
    chosen = ([sighting for sighting in timed if on_time(sighting)] or timed or group[:1])[-1]
    # Handing the same work in again does not make it later.
    chosen = next(each for each in timed or group if content[each.where] == content[chosen.where])
    others = [sighting for sighting in group if content[sighting.where] != content[chosen.where]]

    doubt = None
    if others and (
        {content[each.where] for each in timed} != set(content.values())
        or any(time(each) == time(chosen) for each in others)
    ):
        doubt = msg(
            "These versions differ, and no trusted time says which is the last: {files}. "
            "In a mapping table, give their times or `skip` all but one.",
            files=_places([chosen, *others]),
        )
    upload = replace(chosen.upload, submitted_at=chosen.upload.submitted_at or student.submitted_at)
    flags = [no_id] if no_id else []
    if others and not doubt:
        note = msg(
            "{file} was graded, not its other versions: {others}.", file=upload.name, others=_places(others)
        )
        flags.append(Flag("warning", "other_versions", note))
    if chosen.lms and chosen.lms.late and not upload.submitted_at:
        note = msg("Canvas marks this upload as late, but gives no time. Give the time in the roster.")
        flags.append(Flag("review", "marked_late", note))
    if not no_id and not chosen.lms and upload.name != (proper := f"{student.student_id}.tar.gz"):
        flags.append(
            Flag("repair", "archive_name", msg("{file} was read as {name}.", file=upload.name, name=proper))
        )
    return Entry(
        student_id=student.student_id,
        upload=upload,
        identified=not no_id,
        others=tuple(sighting.upload for sighting in others),
        flags=tuple(flags),
        doubt=doubt,
    )


def _places(sightings: list[Sighting]) -> str:
    return listed("/".join(sighting.where.split("/")[-2:]) for sighting in sightings)


def _content(upload: Upload) -> str:
    """The same for the same files, however and whenever they were packed."""
    parcel, contents = read_upload(upload), Contents()
    try:
        contents.unpack(parcel.data)
        while contents.unpack_inner()[0]:
            pass
    except Unreadable:
        return parcel.sha256
    digest = hashlib.sha256()
    for member in sorted(contents.members.values(), key=lambda member: (len(member.parts), member.parts)):
        digest.update(member.name.encode() + hashlib.sha256(member.data or b"").digest())
    return digest.hexdigest() if contents.members else parcel.sha256
