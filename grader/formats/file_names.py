"""Files as other systems write them: their names, and what their first bytes say that they are."""

import re
import unicodedata
from collections.abc import Iterable, Sequence

from grader.formats.text import DEFAULT_ENCODINGS, decode

_CLUTTER = {
    "__macosx",
    "__pycache__",
    "node_modules",
    "venv",
    "cmakefiles",
    "ipch",
    "thumbs.db",
    "desktop.ini",
}
_PACKED = re.compile(r"\.(tar|gz|gzip|tgz|targz|zip|7z|bz2|tbz2?|xz|txz|zst|rar|egg|alz)$", re.I)
_LISTED = 8
_SAFE_ID = re.compile(r"[^\W_][\w.@+-]{0,63}")
HEAD_BYTES = 512

_SIGNATURES = {
    "gzip": rb"\x1f\x8b",
    "bzip2": rb"BZh[1-9]",
    "xz": rb"\xfd7zXZ\0",
    "zip": rb"PK(\x03\x04|\x05\x06|\x07\x08)",
    "7z": rb"7z\xbc\xaf\x27\x1c",
    "tar": rb".{257}ustar|.{148}[0-7 ]{6}\0 |\0{512}",
    "RAR": rb"Rar!\x1a\x07",
    "EGG": rb"EGGA",
    "ALZ": rb"ALZ\x01",
    "Zstandard": rb"\x28\xb5\x2f\xfd",
    "PDF": rb"%PDF-",
    "RTF": rb"\{\\rtf",
    "HWP/Office": rb"\xd0\xcf\x11\xe0",
    "PNG": rb"\x89PNG",
    "JPEG": rb"\xff\xd8\xff",
    "ELF": rb"\x7fELF",
    "EXE": rb"MZ.\0",
    "LNK": rb"L\0\0\0\x01\x14\x02\0",
    "html": rb"(?i)(\xef\xbb\xbf)?\s*<(!doctype|html|head|meta|script|!--|\?xml)",
}
ARCHIVES = ("gzip", "bzip2", "xz", "zip", "7z", "tar", "RAR", "EGG", "ALZ", "Zstandard")


def format_of(data: bytes) -> str | None:
    head = data[:HEAD_BYTES]
    return next((name for name, signature in _SIGNATURES.items() if re.match(signature, head, re.S)), None)


def readable(name: str | bytes, encodings: Sequence[str] = DEFAULT_ENCODINGS) -> str:
    """Whatever its encoding, in composed form (macOS splits Hangul), and with no control characters."""
    # The system, tarfile and zipfile give a name that is not UTF-8 as bytes, or with those bytes escaped.
    if isinstance(name, str) and re.search("[\udc80-\udcff]", name):
        name = name.encode("utf-8", "surrogateescape")
    text = name if isinstance(name, str) else decode(name, encodings, mostly_utf_8=True).text
    return re.sub(r"[\0-\x1f\x7f-\x9f]", "\ufffd", unicodedata.normalize("NFC", text))


def is_safe_id(text: str) -> bool:
    """Whether a student id can name a folder and be part of a link."""
    return bool(_SAFE_ID.fullmatch(text)) and not text.endswith(".")


def is_clutter(name: str) -> bool:
    """Whether a system, an editor or a tool left this file or folder."""
    return name.startswith((".", "#", "~$")) or name.endswith("~") or name.lower() in _CLUTTER


def is_archive_name(name: str) -> bool:
    return bool(_PACKED.search(name))


def suffix(name: str) -> str:
    return name[name.rindex(".") :].lower() if "." in name else ""


def stem(name: str) -> str:
    return name.rpartition(".")[0] or name


def listed(names: Iterable[str]) -> str:
    """For a message, so never long."""
    unique = list(dict.fromkeys(names))
    return ", ".join(name[-120:] for name in unique[:_LISTED]) + (", …" if len(unique) > _LISTED else "")
