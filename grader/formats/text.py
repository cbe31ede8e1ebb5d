"""Bytes to text, for sources, file names, tables and YAML."""

import re
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from grader.formats.limits import MB
from grader.model.errors import UsageError
from grader.model.messages import msg

# The code pages that are tried besides Unicode, unless the rubric's `encodings` names the course's own.
DEFAULT_ENCODINGS = ("cp949", "cp932", "cp1251", "cp1252", "cp866")
_UNICODE = ("utf_8", "utf_16", "utf_32")  # the last two are tried only after a byte order mark


class Decoded(NamedTuple):
    text: str  # with every line ending in \n
    encoding: str  # Python's name for it
    newline: str


def decode(
    data: bytes, encodings: Sequence[str] = DEFAULT_ENCODINGS, *, mostly_utf_8: bool = False
) -> Decoded:
    """With `mostly_utf_8`, nothing is weighed: valid UTF-8 always wins, but CP1252 reads as CP1251."""
    encoding = _encoding_of(data, encodings, mostly_utf_8)
    # Old editors end a file with Ctrl-Z, and joining files leaves byte order marks inside.
    text = data.decode(encoding, "replace").replace("\ufeff", "").rstrip("\x1a\0")
    newline = "\r\n" if "\r\n" in text else "\r" if "\r" in text else "\n"
    return Decoded(re.sub(r"\r\r?\n|\r", "\n", text), encoding, newline)


def is_unmarked_utf_16(text: str) -> bool:
    """Without a byte order mark it is read a byte at a time, which leaves a NUL beside each ASCII letter."""
    return text.count("\0") > len(text) / 4


def _encoding_of(data: bytes, encodings: Sequence[str], mostly_utf_8: bool) -> str:
    from charset_normalizer import from_bytes

    steps, sample_bytes = (1, 0) if mostly_utf_8 else (5, 512)
    # A threshold over 1 turns off the guess at a language: code reads as English, which favours CP1252.
    match = from_bytes(
        data, steps, sample_bytes, cp_isolation=[*_UNICODE, *encodings], language_threshold=1.1
    ).best()
    # What fits none of them is shown with marks where it can't be read, so that a stray byte costs nothing.
    encoding = match.encoding if match else "utf_8"
    return "utf_8_sig" if match and match.bom and encoding == "utf_8" else encoding


def read_users_file(path: Path, limit: int) -> bytes:
    """A file that the user named, such as a rubric or a roster."""
    try:
        with path.open("rb") as file:
            data = file.read(limit + 1)
    except OSError as error:
        raise UsageError(
            msg("{file}: can't be read ({reason})", file=str(path), reason=str(error.strerror))
        ) from None
    if len(data) > limit:
        raise UsageError(
            msg(
                "{file}: larger than the limit of {limit} MB; is it the right file?",
                file=str(path),
                limit=limit // MB,
            )
        )
    return data
