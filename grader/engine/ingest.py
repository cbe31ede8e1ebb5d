"""Adds what the inboxes hold to the uploads received before. One that was taken in is never forgotten."""

import os
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from msgspec.structs import replace

from grader.formats.file_names import is_safe_id, listed, readable
from grader.gradebook.batch import Handin, Received, restored, storable
from grader.gradebook.store import Store
from grader.intake.inbox import Inbox, mapping_key
from grader.intake.roster import MappingRow
from grader.intake.submission import Upload
from grader.intake.upload import read_upload
from grader.intake.versions import content_digest
from grader.model.errors import UsageError
from grader.model.messages import Message, msg, nmsg

SHORTEST_DIGEST = 6  # as much of a SHA-256 as the review page shows


@dataclass(eq=False)
class _Entry:
    student_id: str
    handin: Handin
    upload: Upload | None = None  # None when it is in no inbox now
    is_new: bool = False

    def change(self, **fields: Any) -> None:
        self.handin = replace(self.handin, **fields)


class Ingest:
    """It writes nothing until `keep_copies`."""

    def __init__(
        self, inbox: Inbox, earlier: Received, mapping: Mapping[str, MappingRow], store: Store
    ) -> None:
        self.store = store
        present = [
            _Entry(name, _handin(upload), upload, is_new=True)
            for name, uploads in inbox.uploads.items()
            for upload in uploads
        ]
        known = [_Entry(name, handin) for name, handins in earlier.items() for handin in handins]
        absent = _unmatched(known, present, lambda each: (each.handin.location, each.handin.sha256))
        # Rows that name no upload, present or not.
        self.unused_rows = dict(inbox.unused_labels)
        for each in absent:
            self._apply_row(each, mapping, inbox.unused_labels)
        # Nothing was taken in of a file that could not be read, so it is forgotten once it can.
        locations = {each.handin.location for each in present}
        absent = [each for each in absent if not (each.handin.refusal and each.handin.location in locations)]
        # What was withdrawn stays so when it is moved. Under another name, it was handed in again.
        names = {(each.handin.name, each.handin.sha256) for each in present if each.is_new}
        stay = [
            each
            for each in absent
            if each.handin.set_aside == "withdrawn" and (each.handin.name, each.handin.sha256) not in names
        ]
        absent = [*stay, *_not_moved([each for each in absent if each not in stay], present)]
        _withdraw_copies(present)
        _mark_replaced(absent, present)
        self.entries = [*present, *absent]

    def set_aside(self, name: str, withdrawn: bool) -> bool:
        """Withdraw or restore the uploads that `name` stands for. Says whether there are any."""
        entries = self._named(name)
        for each in entries:
            each.change(set_aside="withdrawn" if withdrawn else None)
        return bool(entries)

    def received(self) -> Received:
        by_student = defaultdict(list)
        for each in sorted(
            self.entries, key=lambda each: (each.student_id, each.handin.where, each.handin.sha256)
        ):
            by_student[each.student_id].append(each)
        for entries in by_student.values():
            if len({each.handin.sha256 for each in entries}) > 1:
                for each in entries:
                    each.change(content=each.handin.content or self._content(each))
        return {name: tuple(each.handin for each in entries) for name, entries in by_student.items()}

    def keep_copies(self) -> None:
        """This also mends a copy that is damaged."""
        for each in self.entries:
            if each.upload and not self.store.has_upload(each.handin):
                self.store.keep_upload(read_upload(each.upload))

    def absent(self) -> list[Handin]:
        """Those that count, though no inbox holds them."""
        present = {(each.student_id, each.handin.sha256) for each in self.entries if each.upload}
        return [
            each.handin
            for each in self.entries
            if not each.handin.set_aside and (each.student_id, each.handin.sha256) not in present
        ]

    def notices(self) -> Iterator[Message]:
        if absent := self.absent():
            yield nmsg(
                "{count} upload is in no inbox now, and counts until you --withdraw it: {files}",
                "{count} uploads are in no inbox now, and count until you --withdraw them: {files}",
                count=len(absent),
                files=listed(handin.place for handin in absent),
            )
        for reason, label in (("withdrawn", msg("Withdrawn")), ("replaced", msg("Replaced by a newer file"))):
            if handins := [each.handin for each in self.entries if each.handin.set_aside == reason]:
                yield msg(
                    "{label}, and not counted unless you --restore them ({count}): {files}",
                    label=label,
                    count=len(handins),
                    files=listed(map(_label, handins)),
                )

    def _apply_row(
        self, entry: _Entry, mapping: Mapping[str, MappingRow], unused: Mapping[str, MappingRow]
    ) -> None:
        """A file that has gone keeps its student and time, unless a row of its own says otherwise."""
        key = mapping_key(entry.handin.where, mapping)
        row = mapping[key] if key else MappingRow()
        if entry.handin.set_aside in (None, "skipped"):
            entry.change(set_aside="skipped" if row.skip else None)
        if key is None or key not in unused:
            return
        self.unused_rows.pop(key, None)
        entry.change(submitted_at=row.submitted_at or entry.handin.submitted_at)
        if row.student_id and row.student_id.casefold() != entry.student_id.casefold():
            entry.student_id = row.student_id
            entry.change(flags=tuple(flag for flag in entry.handin.flags if flag.code != "no_student_id"))

    def _named(self, name: str) -> list[_Entry]:
        """All in a folder; else every copy of the one with this path, end of a path or start of a SHA-256."""
        path = Path(os.path.realpath(name))
        if entries := [each for each in self.entries if path in each.handin.location.parents]:
            return entries
        ending = "/" + readable(name).removeprefix("./").strip("/")
        entries = [each for each in self.entries if each.handin.location == path] or [
            each
            for each in self.entries
            if f"/{each.handin.where}".endswith(ending)
            or (len(name) >= SHORTEST_DIGEST and each.handin.sha256.startswith(name))
        ]
        # A file's earlier contents share its path.
        entries = [each for each in entries if each.handin.set_aside != "replaced"] or entries
        if len({(each.student_id, each.handin.sha256) for each in entries}) > 1:
            raise UsageError(
                msg(
                    "{name} could be any of {files}; give more of the path, or the digest in brackets",
                    name=name,
                    files=listed(_label(each.handin) for each in entries),
                )
            )
        copies = {(each.student_id, each.handin.content or each.handin.sha256) for each in entries}
        return [
            each
            for each in self.entries
            if (each.student_id, each.handin.content or each.handin.sha256) in copies
        ]

    def _content(self, entry: _Entry) -> str:
        with suppress(UsageError):
            packed = read_upload(entry.upload) if entry.upload else self.store.read_upload(entry.handin)
            return content_digest(packed)
        return entry.handin.sha256


def _handin(upload: Upload) -> Handin:
    packed = read_upload(upload)
    return Handin(
        name=upload.name,
        sha256=packed.sha256,
        submitted_at=upload.submitted_at,
        own_name=packed.name,
        loose=packed.loose,
        refusal=packed.refusal,
        path=storable(upload.path),
        members=tuple((storable(place), name) for place, name in upload.members),
        where=upload.where,
        flags=upload.flags,
        mail=upload.mail,
    )


def _label(handin: Handin) -> str:
    return f"{handin.place} ({handin.sha256[:SHORTEST_DIGEST]})"


def _unmatched(
    known: Iterable[_Entry], present: list[_Entry], key: Callable[[_Entry], object]
) -> list[_Entry]:
    """New uploads take the place of known ones with the same key. Returns the known ones that are left."""
    candidates = defaultdict(list)
    for each in present:
        if each.is_new:
            candidates[key(each)].append(each)
    left = []
    for old in known:
        if not (same := candidates.get(key(old))):
            left.append(old)
            continue
        new = same.pop(0)
        # One that was replaced and is back counts as new, and so can replace in turn.
        new.is_new = old.handin.set_aside == "replaced"
        withdrawn = old.handin.set_aside == "withdrawn"
        new.change(content=old.handin.content, set_aside="withdrawn" if withdrawn else None)
    return left


def _not_moved(absent: list[_Entry], present: list[_Entry]) -> list[_Entry]:
    """Less those that were moved or renamed. One whose time would be lost stays, beside its copy."""
    absent = _unmatched(
        absent, present, lambda each: (each.student_id, each.handin.sha256, each.handin.submitted_at)
    )
    untimed = [each for each in absent if not each.handin.submitted_at]
    untimed = _unmatched(untimed, present, lambda each: (each.student_id, each.handin.sha256))
    absent = [*untimed, *(each for each in absent if each.handin.submitted_at)]
    nameless = [each for each in absent if not is_safe_id(each.student_id)]
    nameless = _unmatched(nameless, present, lambda each: each.handin.sha256)
    return [*nameless, *(each for each in absent if is_safe_id(each.student_id))]


def _withdraw_copies(present: list[_Entry]) -> None:
    """A second download, or the other TA's mailbox, does not bring back what was withdrawn."""

    def identity(entry: _Entry) -> object:
        handin = entry.handin
        # One mail reaches two mailboxes at different times.
        occasion = (handin.mail and handin.mail.message_id) or handin.submitted_at
        return entry.student_id, handin.name, handin.sha256, occasion

    withdrawn = {identity(each) for each in present if each.handin.set_aside == "withdrawn"}
    for each in present:
        if each.is_new and identity(each) in withdrawn:
            each.change(set_aside="withdrawn")


def _mark_replaced(absent: list[_Entry], present: list[_Entry]) -> None:
    """A file that gave way to a new one of the same student's, in the same folder, with no other time."""

    def slot(entry: _Entry) -> object:
        path = Path(restored(entry.handin.path))
        return entry.student_id, path if entry.handin.members else path.parent, entry.handin.submitted_at

    arrivals = {slot(each) for each in present if each.is_new and not each.handin.refusal}
    for each in absent:
        if not each.handin.set_aside and slot(each) in arrivals:
            each.change(set_aside="replaced")
