"""The marks on disk: `marks/<TA>.jsonl` in the output folder, one mark a line, only ever added to."""

import fcntl
import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

import msgspec

from grader.formats.text import decode
from grader.gradebook.marks import Mark, Marks
from grader.gradebook.store import write_atomically
from grader.model.errors import UsageError

FOLDER = "marks"


def read_marks(out: Path) -> Marks:
    return Marks(read_ledgers(out / FOLDER))


def read_ledgers(path: Path) -> Iterator[Mark]:
    """Every mark in one file, or in a folder of them."""
    for file in [path] if path.is_file() else sorted(path.glob("[!.]*.jsonl")):
        for number, line in enumerate(_lines(file), 1):
            if line.strip():
                yield _decode(line, f"{file}, line {number}")


def record(out: Path, marks: Iterable[Mark]) -> list[Mark]:
    """Add marks to their authors' files, each file whole or not at all. Returns those that were new."""
    folder = out / FOLDER
    with _locked(out):
        known = {mark.id for mark in read_ledgers(folder)}
        new = list({mark.id: mark for mark in marks if mark.id not in known}.values())
        for author in dict.fromkeys(mark.by for mark in new):
            file = folder / (re.sub(r"[^\w-]", "_", author)[:60] + ".jsonl")
            lines = _lines(file) if file.exists() else []
            lines += [msgspec.json.encode(mark).decode() for mark in new if mark.by == author]
            write_atomically(file, "".join(f"{line}\n" for line in lines if line))
    return new


@contextmanager
def _locked(out: Path) -> Iterator[None]:
    """Not the store's lock, so that marking goes on while a batch runs."""
    try:
        file = (out / ".marks.lock").open("a")
    except OSError as error:
        raise UsageError(f"can't write marks in {out}: {error.strerror}") from error
    with file:
        fcntl.flock(file, fcntl.LOCK_EX)
        yield


def _lines(file: Path) -> list[str]:
    try:
        return decode(file.read_bytes()).text.split("\n")
    except OSError as error:
        raise UsageError(f"can't read {file}: {error.strerror}") from error


def _decode(line: str, where: str) -> Mark:
    try:
        fields = msgspec.json.decode(line, type=dict[str, object])
        if isinstance(version := fields.get("format"), int) and version > 1:
            raise UsageError(f"{where}: marks in format {version} need a newer deckgrader")
        return msgspec.convert(fields, Mark)
    except msgspec.DecodeError as error:
        raise UsageError(f"{where}: not a mark ({error}). Copy the file again, or delete the line") from None
