"""Reads the TAs' inboxes, and says whose each upload is."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from msgspec.structs import replace

from grader.formats.file_names import is_archive_name, listed
from grader.formats.text import DEFAULT_ENCODINGS
from grader.intake.discovery import Candidate, Discovery
from grader.intake.ids import IdFinder, stand_in_id
from grader.intake.mail import MailSorter
from grader.intake.roster import Directory, MappingRow, RosterRow
from grader.intake.submission import Notice, Upload
from grader.intake.upload import read_upload
from grader.model.findings import Flag
from grader.model.messages import Message, msg

OTHER_SENDER = "other_sender"


@dataclass
class Inbox:
    """What all the inboxes hold together."""

    # By student id, in order. An upload that is nobody's is under a `stand_in_id`, and comes last.
    uploads: dict[str, list[Upload]] = field(default_factory=dict)
    unused_labels: dict[str, MappingRow] = field(default_factory=dict)  # rows that name no file there
    notices: list[Notice] = field(default_factory=list)
    remarks: list[Message] = field(default_factory=list)  # for the TA who runs the batch


def read_inboxes(
    paths: Iterable[Path],
    *,
    id_pattern: str | None = None,
    roster: Mapping[str, RosterRow] | None = None,
    mapping: Mapping[str, MappingRow] | None = None,
    encodings: Sequence[str] = DEFAULT_ENCODINGS,
) -> Inbox:
    roster, mapping = roster or {}, mapping or {}
    finder, directory = IdFinder(id_pattern, roster), Directory(roster)
    discovery = Discovery(finder, encodings)
    candidates = {each.upload.where: each for path in paths for each in discovery.search(path)}
    sorter = MailSorter(finder, directory, encodings)
    for where, mailbox in discovery.mailboxes.items():
        sorter.read(mailbox, where)
    mail = sorter.sorted()
    for each in mail.candidates:
        candidates.setdefault(each.upload.where, each)
    named = {ending for where in candidates for ending in _endings(where)} if mapping else set()
    inbox = Inbox(
        unused_labels={file: row for file, row in mapping.items() if not (row.skip or file in named)},
        notices=mail.notices,
        remarks=mail.remarks,
    )
    rows = (mapping.get(mapping_key(where, mapping) or "", MappingRow()) for where in candidates)
    mapped = [(each, row) for each, row in zip(candidates.values(), rows, strict=True) if not row.skip]

    # What any file of one LMS user says of their id holds for all their files.
    claims: dict[str, list[str]] = defaultdict(list)
    settled: dict[str, str] = {}
    for candidate, row in mapped:
        claims[candidate.owner] += _claims(candidate, finder, directory)
        if row.student_id:
            settled[candidate.owner] = finder.known.get(row.student_id.casefold(), row.student_id)

    uploads: dict[str, list[Upload]] = defaultdict(list)
    spellings: dict[str, str] = {}
    for candidate, row in mapped:
        owner, upload = candidate.owner, candidate.upload
        if row.submitted_at:  # the flags so far are all about a mail's time
            upload = replace(upload, submitted_at=row.submitted_at, flags=())
        ids = [settled[owner]] if owner in settled else list(dict.fromkeys(claims[owner]))
        if len(ids) == 1:
            student_id = spellings.setdefault(ids[0].casefold(), ids[0])
            flags = tuple(_flags(candidate, upload, roster.get(student_id) or RosterRow(student_id)))
            if owner not in settled:
                flags += tuple(_other_sender(upload, uploads[student_id], directory))
            flags += tuple(_loose_follow_up(upload, uploads[student_id]))
        else:
            student_id, flags = _stand_in(candidate), (_no_id(upload, ids),)
        uploads[student_id].append(replace(upload, flags=upload.flags + flags))
    inbox.uploads = {name: uploads[name] for name in sorted(uploads, key=lambda name: (name[0] == "_", name))}
    return inbox


def mapping_key(where: str, mapping: Mapping[str, MappingRow]) -> str | None:
    """The file, as the mapping table writes it, that names the most of an upload's path."""
    return next((ending for ending in _endings(where) if ending in mapping), None)


def _endings(where: str) -> list[str]:
    parts = ["", *where.split("/")]
    return ["/".join(parts[start:]) for start in range(len(parts))]


def _claims(candidate: Candidate, finder: IdFinder, directory: Directory) -> list[str]:
    """The ids that its names and its account point to."""
    ids = list(candidate.ids)
    if (lms := candidate.lms) is None:
        return ids
    account = (
        directory.by_canvas_id(lms.canvas_id)
        or directory.by_login(*lms.logins)
        or [each for login in lms.logins[-1:] for each in finder.ids_in(login)]
        or finder.ids_in(lms.person)
        or directory.by_name(lms.person)
    )
    # The LMS knows who logged in. A file under a classmate's id is for a person to look at, but a
    # slip that makes nobody's id is not.
    if account and account[0].casefold() in finder.known:
        ids = [each for each in ids if each.casefold() in finder.known]
    return ids + account


def _flags(candidate: Candidate, upload: Upload, student: RosterRow) -> Iterator[Flag]:
    if candidate.lms and candidate.lms.late and not (upload.submitted_at or student.submitted_at):
        note = msg("Canvas marks this upload as late, but gives no time. Give the time in the roster.")
        yield Flag("review", "marked_late", note)
    if not candidate.lms and upload.name != (proper := f"{student.student_id}.tar.gz"):
        yield Flag("repair", "archive_name", msg("{file} was read as {name}.", file=upload.name, name=proper))


def _other_sender(upload: Upload, earlier: list[Upload], directory: Directory) -> Iterator[Flag]:
    """Anybody can send a file under a classmate's id, and it would replace the classmate's own."""
    first = next((each.mail.sender for each in earlier if each.mail and each.mail.sender), None)
    if (
        upload.mail
        and first not in (None, upload.mail.sender)
        and not directory.has_email(upload.mail.sender)
    ):
        note = msg(
            "{file} came from {sender}, but this student's first version came from {first}. "
            "Check that it is theirs.",
            file=upload.name,
            sender=upload.mail.sender,
            first=str(first),
        )
        yield Flag("review", OTHER_SENDER, note)


def _loose_follow_up(upload: Upload, earlier: list[Upload]) -> Iterator[Flag]:
    """A question with a file attached, or one corrected file, would replace the whole work."""
    names = {name for _, name in upload.members}
    if not upload.mail or any(map(is_archive_name, names)):
        return
    if before := {name for each in earlier if each.mail for _, name in each.members} - names:
        note = msg(
            "This mail has only {files}, and an earlier one had {before}. "
            "Check that it is a whole new version, or choose the earlier one.",
            files=listed(sorted(names)),
            before=listed(sorted(before)),
        )
        yield Flag("review", "loose_follow_up", note)


def _stand_in(candidate: Candidate) -> str:
    if lms := candidate.lms:
        return stand_in_id(lms.person or "".join(lms.logins[-1:]), lms.user)
    return stand_in_id(candidate.upload.name, candidate.upload.name + read_upload(candidate.upload).sha256)


def _no_id(upload: Upload, ids: list[str]) -> Flag:
    file = upload.place if upload.mail else upload.name
    if ids:
        note = msg(
            "{file} points to more than one student ({ids}). Say whose it is in a mapping table.",
            file=file,
            ids=listed(ids),
        )
    else:
        note = msg("{file} has no student id in its name. Say whose it is in a mapping table.", file=file)
    return Flag("review", "no_student_id", note)
