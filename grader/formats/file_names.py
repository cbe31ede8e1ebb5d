"""Names of files, as other systems write them."""

import re
import unicodedata
from collections.abc import Iterable

from grader.formats.text import decode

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


def readable(name: str | bytes) -> str:
    """Whatever its encoding, in composed form (macOS splits Hangul), and with no control characters."""
    data = name if isinstance(name, bytes) else name.encode("utf-8", "surrogateescape")
    text = data.decode() if data.isascii() else decode(data).text
    return re.sub(r"[\0-\x1f\x7f-\x9f]", "\ufffd", unicodedata.normalize("NFC", text))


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
