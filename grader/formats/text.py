"""Bytes to text, for sources, file names, tables and YAML."""

import codecs
import re
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from grader.formats.limits import MB
from grader.model.errors import UsageError

_MARKS = {
    codecs.BOM_UTF32_LE: "utf-32",
    codecs.BOM_UTF32_BE: "utf-32",
    codecs.BOM_UTF8: "utf-8-sig",
    codecs.BOM_UTF16_LE: "utf-16",
    codecs.BOM_UTF16_BE: "utf-16",
}
_SAMPLE_BYTES = 8192


class Decoded(NamedTuple):
    text: str  # with every line ending in \n
    encoding: str
    newline: str


def decode(data: bytes) -> Decoded:
    encoding = encoding_of(data)
    # Old editors end a file with Ctrl-Z, and joining files leaves byte order marks inside.
    text = data.decode(encoding, "replace").replace("\ufeff", "").rstrip("\x1a\0")
    newline = "\r\n" if "\r\n" in text else "\r" if "\r" in text else "\n"
    return Decoded(re.sub(r"\r\r?\n|\r", "\n", text), encoding, newline)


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


def encoding_of(data: bytes) -> str:
    for mark, encoding in _MARKS.items():
        if data.startswith(mark):
            return encoding
    head = data[:_SAMPLE_BYTES].rstrip(b"\0")
    even, odd = head[::2].count(0), head[1::2].count(0)
    if abs(even - odd) > len(head) / 8:
        return "utf-16-be" if even > odd else "utf-16-le"
    try:
        data.decode()
    except UnicodeDecodeError:
        sample = b"\n".join(line for line in data.splitlines() if not line.isascii())[:_SAMPLE_BYTES]
        return max(_EVERYDAY, key=lambda encoding: _everyday_share(sample, encoding))
    return "utf-8"


def _everyday_share(sample: bytes, encoding: str) -> float:
    text = sample.decode(encoding, "replace")
    return _EVERYDAY[encoding](text) / max(1, _beyond_ascii(text))


def _beyond_ascii(text: str) -> int:
    return len(text) - len(text.encode("ascii", "ignore"))


def _led_by(encoding: str, *leads: range) -> Callable[[str], int]:
    """National standards keep their everyday characters together, under a few lead bytes."""

    def count(text: str) -> int:
        codes = (character.encode(encoding, "ignore") for character in text)
        return sum(len(code) == 2 and any(code[0] in lead for lead in leads) for code in codes)

    return count


def _matching(pattern: str) -> Callable[[str], int]:
    return lambda text: _beyond_ascii("".join(re.findall(pattern, text)))


# General detectors need more than a one-word comment or a few names, which is often all there is. So each
# reading is scored by its share of everyday characters in the course's languages; ties go to the earlier.
_EVERYDAY = {
    "utf-8": _matching("[\u0800-\ufffc]|[À-ÿА-яЁё]"),  # with a few damaged bytes
    "cp949": _led_by("euc_kr", range(0xA1, 0xA5), range(0xA6, 0xA7), range(0xB0, 0xC9)),
    "cp1252": _matching(r"(?<=[A-Za-z])[À-ÿ‘’“”]{1,2}(?![^\0-~])|(?<![^\0-~])[À-ÿ‘“](?=[A-Za-z])|[–—\xa0©°]"),
    "cp932": _led_by("shift_jis", range(0x81, 0x84), range(0x88, 0x99)),
    "cp1251": _matching(r"(?<![^\W\d_])(?:[А-ЯЁ]?[а-яё]+|[А-ЯЁ]+)(?![^\W\d_])|[«»–—№]"),
}
