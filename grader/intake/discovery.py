"""Looks through inboxes, and tells an upload from a folder or a zip of uploads."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from msgspec.structs import replace

from grader.formats import limits
from grader.formats.file_names import (
    format_of,
    is_archive_name,
    is_clutter,
    readable,
    suffix,
)
from grader.intake.archives import split_path, zip_name
from grader.intake.ids import IdFinder, LmsName, is_moodle_download, parse_lms_name
from grader.intake.mailboxes import is_mailbox
from grader.intake.submission import Upload
from grader.intake.unreadable import Unreadable
from grader.intake.upload import is_output_folder, outer_zip
from grader.languages.registry import SOURCE_SUFFIXES
from grader.model.errors import UsageError
from grader.model.messages import msg

# What a TA keeps beside the uploads. With an id in its name, such a file is a student's all the same.
_PAPERWORK = (
    *(".csv", ".tsv", ".xlsx", ".xls", ".txt", ".md", ".yaml", ".yml", ".json", ".html", ".log", ".sh"),
    *(".msf", ".dat", ".plist", "table_of_contents"),  # mail programs' indexes
)
_FOLDER_DEPTH = 20


class Candidate(NamedTuple):
    """An upload, and what its surroundings say of it."""

    upload: Upload
    ids: tuple[str, ...]  # those in the names that the student chose, or that their mail points to
    lms: LmsName | None = None

    @property
    def owner(self) -> str:
        """The same for all that one LMS user handed in."""
        return self.lms.user if self.lms else self.upload.where


@dataclass
class _Item:
    """A file or a folder, on disk or in an outer zip."""

    name: str
    root: Path
    place: str  # within `root`
    zipped: bool = False
    children: dict[str, _Item] | None = None
    where: str = ""
    is_mailbox: bool = False

    def below(self) -> list[_Item]:
        return list((self.children or {}).values())

    def files(self, prefix: str = "") -> Iterator[tuple[str, str]]:
        for child in self.below():
            if child.children is None:
                yield child.place, prefix + child.name
            else:
                yield from child.files(f"{prefix}{child.name}/")


class Discovery:
    def __init__(self, finder: IdFinder, encodings: Sequence[str]) -> None:
        self.finder = finder
        self.encodings = encodings
        self.mailboxes: dict[str, Path] = {}  # those that the searches came across, by their whole path

    def search(self, path: Path) -> Iterator[Candidate]:
        if not path.exists():
            raise UsageError(msg("{file}: no such file or folder", file=str(path)))
        try:
            real = path.resolve()
            item = self._from_disk(real.parent, real, 0)
            item.name = self._readable(path.name if path.is_file() else real.name)
            if item.children is not None and is_output_folder(real):
                raise UsageError(
                    msg("{file}: this is a folder of results, not of submissions", file=str(path))
                )
            is_inbox = item.children is not None and not self._is_one_upload(item, named=True)
            yield from self._candidates(item.below() if is_inbox else [item], named=not is_inbox)
        except OSError as error:
            raise UsageError(
                msg(
                    "{file}: can't be read ({reason})",
                    file=str(error.filename or path),
                    reason=str(error.strerror),
                )
            ) from None

    def _from_disk(self, root: Path, path: Path, depth: int) -> _Item:
        item = _Item(
            self._readable(path.name),
            root,
            str(path.relative_to(root)),
            where="/".join(map(self._readable, path.parts[1:])),
        )
        if not path.is_symlink() and self._is_mailbox(path):
            item.is_mailbox = True
        elif path.is_dir() and not path.is_symlink():
            item.children = {}
            try:
                entries = sorted(path.iterdir()) if depth < _FOLDER_DEPTH else []
            except OSError:
                if not depth:
                    raise
                entries = []  # one student's locked folder gets its own verdict when it is read
            for entry in entries:
                if not is_clutter(entry.name) and not (entry.is_dir() and is_output_folder(entry)):
                    item.children[entry.name] = self._from_disk(root, entry, depth + 1)
        return item

    def _from_zip(self, item: _Item) -> _Item | None:
        path = item.root / item.place
        try:
            if item.zipped or path.is_symlink() or not path.is_file():
                return None
            with path.open("rb") as file:
                if format_of(file.read(8)) != "zip":
                    return None
            infos = outer_zip(path).infolist()
        except (OSError, Unreadable):
            return None
        top = _Item(item.name, path, "", True, {}, item.where)
        for info in infos[: limits.MEMBERS * 10]:
            parts, folder = split_path(name := zip_name(info, self.encodings)), top
            if name.endswith("/") or not 0 < len(parts) <= _FOLDER_DEPTH or any(map(is_clutter, parts)):
                continue
            for part in parts:
                folder.children = folder.children or {}
                child = _Item(part, path, info.filename, True, None, f"{folder.where}/{part}")
                folder = folder.children.setdefault(part, child)
        return top

    def _owners(self, item: _Item) -> set[str]:
        """The students that the names inside a folder point to."""
        owners: set[str] = set()
        for child in item.below():
            if lms := parse_lms_name(child.name):
                owners.add(lms.user)
            elif (ids := self.finder.ids_in(child.name)) and (
                child.below() or is_archive_name(child.name) or suffix(child.name) in SOURCE_SUFFIXES
            ):
                owners.add(ids[0])
            else:
                owners |= self._owners(child)
        return owners

    def _is_one_upload(self, folder: _Item, named: bool = False) -> bool:
        """`named` is for a folder on the command line, which is an inbox unless it plainly is not."""
        if self._is_moodle_download(folder) or self._is_folder_of_mail(folder):
            return False
        owners, ids = self._owners(folder), self.finder.ids_in(folder.name)
        if ids:
            # The number may be a course's. But a student's folder stays theirs, whatever else is in it.
            others = owners - set(ids)
            return not others or (not named and (len(others) == 1 or _holds_sources(folder)))
        if owners or any(is_archive_name(child.name) for child in folder.below()):
            return not named and not owners and _holds_sources(folder)
        if named or sum(map(_holds_sources, folder.below())) > 1:
            return _holds_sources(folder)
        return bool(folder.below())

    def _is_outer_zip(self, zipped: _Item, named: bool) -> bool:
        owners, ids = self._owners(zipped), self.finder.ids_in(zipped.name)
        from_lms = any(parse_lms_name(part) for _, name in zipped.files() for part in name.split("/"))
        if ids and not named and not self._is_moodle_download(zipped):
            return False  # or a student could hand in work under a classmate's id
        return from_lms or (len(owners - set(ids)) > 1 and not _holds_sources(zipped))

    def _candidates(self, items: list[_Item], named: bool = False) -> Iterator[Candidate]:
        attempts: dict[tuple[str, object], list[tuple[_Item, LmsName]]] = defaultdict(list)
        loose: dict[str, list[_Item]] = defaultdict(list)
        for item in items:
            ids = self.finder.ids_in(item.name)
            if lms := parse_lms_name(item.name):
                attempts[lms.user, lms.submitted_at].append((item, lms))
            elif item.is_mailbox:
                self.mailboxes[item.where] = item.root / item.place
            elif item.children is not None:
                if named or self._is_one_upload(item):
                    yield self._whole(item)
                else:
                    yield from self._candidates(item.below())
            elif (zipped := self._from_zip(item)) and not ids and _is_zip_of_mail(zipped):
                raise UsageError(msg("{file}: this is a zip of mail; unpack it first", file=item.name))
            elif zipped and self._is_outer_zip(zipped, named):
                yield from self._candidates(zipped.below())
            elif len(ids) == 1 and not is_archive_name(item.name) and suffix(item.name):
                loose[ids[0]].append(item)
            elif named or ids or (suffix(item.name) or item.name) not in _PAPERWORK:
                yield self._whole(item)
        # `<id>.cpp` and `<id>.h` are one upload, and `<id>.pdf` beside `<id>.tar.gz` is not a second version.
        packed = {
            each
            for item in items
            if item.children is not None or is_archive_name(item.name)
            for each in self.finder.ids_in(item.name)
        }
        for student_id, group in loose.items():
            if sources := [item for item in group if suffix(item.name) in SOURCE_SUFFIXES]:
                yield self._together(sources[0], [(item.place, item.name) for item in sources])
            elif student_id not in packed:
                yield from map(self._whole, group)
        for attempt in attempts.values():
            attempt.sort(key=lambda pair: (pair[1].is_receipt, not is_archive_name(pair[1].file)))
            members: list[tuple[str, str]] = []
            for item, lms in attempt:
                members += [(item.place, lms.file or item.name)] if item.children is None else item.files()
            members = members[: len(members) - sum(lms.is_receipt for _, lms in attempt)] or members
            yield (
                self._together(attempt[0][0], members, attempt[0][1])
                if members
                else self._whole(attempt[0][0], attempt[0][1])
            )

    def _whole(self, item: _Item, lms: LmsName | None = None) -> Candidate:
        if item.zipped:
            members = tuple(item.files()) or ((item.place, item.name),)
            upload = Upload(path=item.root, members=members, name=item.name)
        elif (item.root / item.place).is_symlink():
            upload = Upload(path=item.root, members=((item.place, item.name),), name=item.name)
        else:
            upload = Upload(path=item.root / item.place, name=item.name)
        return Candidate(
            replace(upload, where=item.where), () if lms else tuple(self.finder.ids_in(item.name)), lms
        )

    def _together(
        self, first: _Item, members: list[tuple[str, str]], lms: LmsName | None = None
    ) -> Candidate:
        time = lms.submitted_at if lms else None
        upload = Upload(
            path=first.root, members=tuple(members), name=first.name, submitted_at=time, where=first.where
        )
        ids = (each for _, name in members for each in self.finder.ids_in(name.partition("/")[0]))
        return Candidate(upload, tuple(ids), lms)

    def _readable(self, name: str) -> str:
        return readable(name, self.encodings)

    def _is_mailbox(self, path: Path) -> bool:
        if is_archive_name(path.name) or suffix(path.name) in SOURCE_SUFFIXES:
            return False
        try:
            # A student's own folder may have subfolders named like a Maildir's.
            return is_mailbox(path) and not (
                path.is_dir() and self.finder.ids_in(path.name) and _has_sources(path)
            )
        except OSError:
            return False  # it gets its own verdict when it is read

    def _is_folder_of_mail(self, folder: _Item) -> bool:
        """A student's own folder stays one upload, or it could hold mail with any time and any id."""
        if self.finder.ids_in(folder.name) and not all(child.is_mailbox for child in folder.below()):
            return False
        holds_mail = (child.is_mailbox or self._is_folder_of_mail(child) for child in folder.below())
        return any(holds_mail) and not _holds_sources(folder)

    def _is_moodle_download(self, item: _Item) -> bool:
        on_roster = any(each.casefold() in self.finder.known for each in self.finder.ids_in(item.name))
        return not on_roster and is_moodle_download(item.name, [child.name for child in item.below()])


def _has_sources(folder: Path) -> bool:
    return any(suffix(file.name) in SOURCE_SUFFIXES for file in folder.glob("*/*"))


def _is_zip_of_mail(zipped: _Item) -> bool:
    """As Google Takeout makes."""
    suffixes = {suffix(name) for _, name in zipped.files()}
    return bool(suffixes & {".mbox", ".eml"}) and suffixes <= {".mbox", ".eml", *_PAPERWORK}


def _holds_sources(item: _Item) -> bool:
    return any(suffix(child.name) in SOURCE_SUFFIXES for child in item.below())
