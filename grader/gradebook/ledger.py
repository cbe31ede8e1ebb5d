"""The marks on disk: `marks/<TA>.jsonl` in the output folder, one mark a line, only ever added to."""

from collections.abc import Iterator
from pathlib import Path

import msgspec

from grader.errors import UsageError
from grader.gradebook.marks import Mark, Marks

FOLDER = "marks"


def read_marks(out: Path) -> Marks:
    return Marks(read_ledgers(out / FOLDER))


def read_ledgers(path: Path) -> Iterator[Mark]:
    """Every mark in one file, or in a folder of them."""
    for file in [path] if path.is_file() else sorted(path.glob("[!.]*.jsonl")):
        for number, line in enumerate(file.read_bytes().removeprefix(b"\xef\xbb\xbf").splitlines(), 1):
            if line.strip():
                yield _decode(line, f"{file}, line {number}")


def _decode(line: bytes, where: str) -> Mark:
    try:
        fields = msgspec.json.decode(line, type=dict[str, object])
        if isinstance(version := fields.get("format"), int) and version > 1:
            raise UsageError(f"{where}: marks in format {version} need a newer deckgrader")
        return msgspec.convert(fields, Mark)
    except (msgspec.DecodeError, UnicodeDecodeError) as error:
        raise UsageError(f"{where}: not a mark ({error}). Copy the file again, or delete the line") from None
