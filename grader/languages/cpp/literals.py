"""Sources are compiled as UTF-8, but some literals only work in the code page that they were typed in.

`'Х'` is one byte in CP1251 and two in UTF-8; `char suit[3] = "♠"` fits in CP949 and not in UTF-8.
"""

import re
from collections.abc import Mapping, Sequence

from grader.languages.c_syntax import code_only, replace_literals

SINGLE_BYTE = ("cp1251", "cp1252", "cp866")
ANY_WIDTH = (*SINGLE_BYTE, "cp949", "cp932")
TOO_LONG = re.compile("initializer-string for .* is too long")

_CHARACTER = re.compile(r"(?<![LuU])'[^\x00-\x7f]'")


def has_wide_character(sources: Mapping[str, str]) -> bool:
    """Whether a character literal needs more than one byte of UTF-8."""
    for text in sources.values():
        starts = [match.start() for match in _CHARACTER.finditer(text)]
        code = code_only(text) if starts else ""
        if any(code[start] == "'" for start in starts):
            return True
    return False


def in_code_page(sources: Mapping[str, str], candidates: Sequence[str]) -> tuple[dict[str, str], str] | None:
    """The sources with their literals in the first code page that holds them all, and that code page."""
    for code_page in candidates:
        try:
            return {name: _recoded(text, code_page) for name, text in sources.items()}, code_page
        except UnicodeEncodeError:
            continue
    return None


def _recoded(text: str, code_page: str) -> str:
    def escaped(character: re.Match[str]) -> str:
        return "".join(f"\\{byte:03o}" for byte in character[0].encode(code_page))

    return replace_literals(text, lambda literal: re.sub(r"[^\x00-\x7f]", escaped, literal))
