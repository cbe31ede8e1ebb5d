"""Bytes to text, for sources, file names, tables and YAML."""

import re
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from grader.formats.limits import MB
from grader.model.errors import UsageError

# The code pages that are tried besides Unicode, unless the rubric's `encodings` names the course's own.
DEFAULT_ENCODINGS = ("cp949", "cp932", "cp1251", "cp1252", "cp866")
_UTF_8 = ("ascii", "utf_8")
_WIDE = ("utf_16", "utf_16_le", "utf_16_be", "utf_32")


class Decoded(NamedTuple):
    text: str  # with every line ending in \n
    encoding: str  # Python's name for it
    newline: str


def decode(data: bytes, encodings: Sequence[str] = DEFAULT_ENCODINGS) -> Decoded:
    encoding = _encoding_of(data, (*_UTF_8, *_WIDE, *encodings))
    # Old editors end a file with Ctrl-Z, and joining files leaves byte order marks inside.
    text = data.decode(encoding, "replace").replace("\ufeff", "").rstrip("\x1a\0")
    newline = "\r\n" if "\r\n" in text else "\r" if "\r" in text else "\n"
    return Decoded(re.sub(r"\r\r?\n|\r", "\n", text), encoding, newline)


def decode_name(data: bytes, encodings: Sequence[str] = DEFAULT_ENCODINGS) -> str:
    """A file's name or a mail header, which is never in UTF-16."""
    return data.decode(_encoding_of(data, (*_UTF_8, *encodings)), "replace")


def _encoding_of(data: bytes, candidates: Sequence[str]) -> str:
    from charset_normalizer import from_bytes

    # A threshold over 1 turns off the guess at a language: code reads as English, which favours CP1252.
    match = from_bytes(data, cp_isolation=list(candidates), language_threshold=1.1).best()
    if match is None or match.encoding in _UTF_8:
        return "utf_8_sig" if match is not None and match.bom else "utf_8"
    return match.encoding


def read_users_file(path: Path, limit: int) -> bytes:
    """A file that the user named, such as a rubric or a roster."""
    try:
        with path.open("rb") as file:
            data = file.read(limit + 1)
    except OSError as error:
        raise UsageError(f"{path}: can't be read ({error.strerror})") from None
    if len(data) > limit:
        raise UsageError(f"{path}: larger than the limit of {limit // MB} MB; is it the right file?")
    return data
