"""The marks on disk: `marks/<TA>.jsonl` in the output folder, one mark a line, only ever added to."""

import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path

import msgspec

from grader.digests import fingerprint
from grader.formats.text import decode
from grader.gradebook.marks import Mark, Marks
from grader.gradebook.store import locked, write_atomically
from grader.model.errors import UsageError
from grader.model.messages import msg

FOLDER = "marks"
# Every mark that the folder held at the last save. It shows when a file was cut short, replaced or deleted.
BACKUP = "marks-backup.jsonl"


def read_marks(out: Path) -> Marks:
    backup = out / BACKUP
    # Read first, as it is written last.
    saved = list(_marks_in(backup)) if backup.exists() else []
    marks = {mark.id: mark for mark in read_ledgers(out / FOLDER)}
    if lost := [mark for mark in saved if mark.id not in marks]:
        raise UsageError(
            msg(
                "{folder} has lost marks by {who} ({count}); copy {backup} into it to get them back, "
                "or delete that file to go on without them",
                folder=str(out / FOLDER),
                who=", ".join(sorted({mark.by for mark in lost})),
                count=len(lost),
                backup=str(backup),
            )
        )
    return Marks(marks.values())


def read_ledgers(path: Path) -> Iterator[Mark]:
    """Every mark in one file, or in a folder of them."""
    for file in [path] if path.is_file() else sorted(path.glob("[!.]*.jsonl")):
        if not (marks := list(_marks_in(file))):
            raise UsageError(
                msg(
                    "{file} is empty, so its marks are lost; replace it with a copy, "
                    "such as the output folder's {backup}, or delete it",
                    file=str(file),
                    backup=BACKUP,
                )
            )
        yield from marks


def record(out: Path, marks: Iterable[Mark]) -> list[Mark]:
    """Add marks to their authors' files, each file whole or not at all. Returns those that were new."""
    # Not the store's lock, so that marking goes on while a batch runs.
    with locked(out / ".marks.lock"):
        known = {mark.id: mark for mark in read_marks(out).history}
        new = list({mark.id: mark for mark in marks if mark.id not in known}.values())
        for author in dict.fromkeys(mark.by for mark in new):
            file = out / FOLDER / (re.sub(r"[^\w-]", "_", author)[:60] + ".jsonl")
            lines = _lines(file) if file.exists() else []
            lines += [msgspec.json.encode(mark).decode() for mark in new if mark.by == author]
            write_atomically(file, "".join(f"{line}\n" for line in lines if line))
        if new:
            with suppress(UsageError):  # the marks are saved, and must not be reported as refused
                write_atomically(out / BACKUP, msgspec.json.Encoder().encode_lines([*known.values(), *new]))
    return new


def marks_key(marks: Marks, student_id: str) -> str:
    """Of the marks that decide what is built. A result holds the key that it was made under."""
    agreed = (marks.agreed(student_id, subject) for subject in sorted(marks.of(student_id)))
    decided = [(mark.submission_sha256, mark.decision) for mark in agreed if mark and mark.needs_regrade]
    return fingerprint(decided) if decided else ""


def _marks_in(file: Path) -> Iterator[Mark]:
    for number, line in enumerate(_lines(file), 1):
        if line.strip():
            yield _decode(line, str(file), number)


def _lines(file: Path) -> list[str]:
    try:
        return file.read_bytes().decode("utf-8-sig").split("\n")
    except UnicodeDecodeError:  # an editor saved it in another encoding
        return decode(file.read_bytes()).text.split("\n")
    except OSError as error:
        raise UsageError(
            msg("can't read {file}: {reason}", file=str(file), reason=str(error.strerror))
        ) from error


def _decode(line: str, file: str, number: int) -> Mark:
    try:
        fields = msgspec.json.decode(line, type=dict[str, object])
        if isinstance(version := fields.get("format"), int) and version > 1:
            raise UsageError(
                msg(
                    "{file}, line {line}: marks in format {format} need a newer deckgrader",
                    file=file,
                    line=number,
                    format=version,
                )
            )
        return msgspec.convert(fields, Mark)
    except msgspec.DecodeError as error:
        raise UsageError(
            msg(
                "{file}, line {line}: not a mark ({error}). Copy the file again, or delete the line",
                file=file,
                line=number,
                error=str(error),
            )
        ) from None
