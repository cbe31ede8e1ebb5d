"""Finds the messages in an mbox, a Maildir or an .eml file, and reads one at a time."""

import mailbox
import re
from collections.abc import Iterator
from contextlib import closing
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from grader.formats import limits
from grader.formats.file_names import HEAD_BYTES, suffix

# The line that starts a message in an mbox, and the first header. A line of text may start with "From " too.
_MBOX_START = re.compile(rb"(\xef\xbb\xbf)?From [^\n]*\n[!-9;-~]+:")
_HEADER_BYTES = 256 * 1024


class StoredMessage(NamedTuple):
    """Where a message's bytes are."""

    file: Path
    start: int
    size: int

    @property
    def is_too_large(self) -> bool:
        return self.size > limits.MAIL_BYTES

    def read(self) -> bytes:
        """Of one that is too large, only enough for the headers."""
        with self.file.open("rb") as file:
            file.seek(self.start)
            data = file.read(_HEADER_BYTES if self.is_too_large else self.size)
        if not _MBOX_START.match(data):
            return data.removeprefix(b"\xef\xbb\xbf")
        return re.sub(rb"\n>(>*From )", rb"\n\1", data.partition(b"\n")[2])


def is_mailbox(path: Path) -> bool:
    if path.is_dir():
        return (path / "cur").is_dir() and any((path / name).is_dir() for name in ("new", "tmp"))
    if not path.is_file():
        return False
    # Thunderbird keeps an index beside each mbox, which is empty for an empty folder.
    if suffix(path.name) in (".eml", ".mbox") or (not path.suffix and path.with_suffix(".msf").exists()):
        return True
    return _starts_a_message(path, 0)


def messages_in(path: Path) -> Iterator[StoredMessage]:
    if path.is_dir():
        # A Maildir's subfolders are those whose names start with a dot.
        for pattern in ("cur/[!.]*", "new/[!.]*", ".*/cur/[!.]*", ".*/new/[!.]*"):
            files = (file for file in sorted(path.glob(pattern)) if file.is_file() and not file.is_symlink())
            yield from (StoredMessage(file, 0, file.stat().st_size) for file in files)
    elif size := path.stat().st_size:
        starts = [0]
        if suffix(path.name) != ".eml":
            with closing(_Mbox(path)) as mbox:
                starts += [start for start in mbox.starts() if start and _starts_a_message(path, start)]
        for start, stop in zip(starts, [*starts[1:], size], strict=True):
            yield StoredMessage(path, start, stop - start)


def _starts_a_message(path: Path, offset: int) -> bool:
    with path.open("rb") as file:
        file.seek(offset)
        return bool(_MBOX_START.match(file.read(HEAD_BYTES)))


class _Mbox(mailbox.mbox):
    """Gives offsets, so that a message can be read again later without a second pass over the file."""

    _file: Any
    _lookup: Any

    def __init__(self, path: Path) -> None:
        super().__init__(path, create=False)
        self._file.readline = partial(self._file.readline, limits.MB)  # a damaged file may have no line ends

    def starts(self) -> Iterator[int]:
        return (self._lookup(key)[0] for key in self.iterkeys())
