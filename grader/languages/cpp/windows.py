"""Builds code that was written on Windows: for Visual Studio, where the rubric allows it, or in a code page.

Sources are compiled as UTF-8, but some literals only work in the code page that they were typed in.
`'Х'` is one byte in CP1251 and two in UTF-8; `char suit[3] = "♠"` fits in CP949 and not in UTF-8.
"""

import re
from collections.abc import Mapping, Sequence
from pathlib import Path

from grader.languages.base import shipped
from grader.languages.c_syntax import block_end, code_only, replace_code, replace_literals
from grader.languages.cpp.diagnostics import CompilerMessage
from grader.languages.cpp.includes import INCLUDE
from grader.languages.tools import cached_files

FLAGS = ("-fpermissive", "-include", "deckgrader_visual_studio.h")
_EMPTY_HEADERS = ("sdkddkver.h", "targetver.h", "process.h", "io.h", "direct.h", "dos.h", "crtdbg.h")
HEADERS = frozenset({"windows.h", "conio.h", "tchar.h", "stdafx.h", "pch.h", *_EMPTY_HEADERS})
NAMES = re.compile(
    r"\b(?:Sleep|_getche?|getche?|_kbhit|_tmain|_TCHAR|__int64|_itoa|GetStdHandle|SetConsole[A-Z]\w*"
    r"|(?:[fs]?scanf|[fs]?printf|strn?cpy|strcat|strtok|gets|fopen|localtime|memcpy|_itoa)_s)\b"
)

_VOID_MAIN = r"\bvoid(\s+(?:main|_tmain)\s*\()"
# A key that is read and thrown away is a pause. Waiting for it would swallow the next move.
_PAUSE = r"((?:[;{}:)]|\belse)\s*)_?getche?\s*\(\s*\)(?=\s*;)"
_LOCALE = r'\b(setlocale\s*\([^,()]*,\s*|locale(?:\s+\w+)?\s*\(\s*)" +"'
_REDECLARED = re.compile(r"'.*?(\w+)(?: ?\[[^']*|\([^']*)?' redeclared as different kind")
SINGLE_BYTE = ("cp1251", "cp1252", "cp866")
ANY_WIDTH = (*SINGLE_BYTE, "cp949", "cp932")
TOO_LONG = re.compile("initializer-string for .* is too long")

_CHARACTER = re.compile(r"(?<![LuU])'[^\x00-\x7f]'")


def headers_folder() -> Path:
    files = shipped("cpp/windows")
    return cached_files(
        "cpp-windows", {**dict.fromkeys(_EMPTY_HEADERS, ""), **files, "pch.h": files["stdafx.h"]}
    )


def is_written_for_windows(sources: Mapping[str, str]) -> bool:
    """By signs that never build here, or that build and then misbehave."""
    return any(
        any(
            include["name"].lower() in HEADERS and include["name"] not in sources
            for include in INCLUDE.finditer(text)
        )
        or re.search(f"{_VOID_MAIN}|{_LOCALE}", code_only(text))
        for text in sources.values()
    )


def adapted(sources: Mapping[str, str]) -> dict[str, str]:
    return {name: _adapted(text) for name, text in sources.items()}


def without_posix_names(sources: Mapping[str, str], errors: Sequence[CompilerMessage]) -> dict[str, str]:
    """A global called `index` or `random` is free to use on Windows, and taken here."""
    taken = {match[1] for error in errors if (match := _REDECLARED.match(error.diagnostic.text))}
    if not taken:
        return dict(sources)
    pattern = rf"(?<!#include <)\b({'|'.join(taken)})\b"
    return {name: replace_code(text, pattern, r"\1_") for name, text in sources.items()}


def _adapted(text: str) -> str:
    text = INCLUDE.sub(lambda line: line[0].lower() if line["name"].lower() in HEADERS else line[0], text)
    text = _with_int_main(text)
    text = replace_code(text, _PAUSE, r"\1deckgrader_pause()")
    return replace_code(text, _LOCALE, lambda m: m[1] + ('"C.UTF-8"' if m[1].startswith("set") else '"C"'))


def _with_int_main(text: str) -> str:
    """A bare `return;` in it would otherwise end the program with a chance exit code."""
    code = code_only(text)
    main = re.search(_VOID_MAIN + r"[^(){};]*\)\s*\{", code)
    if not main:
        return text
    end = block_end(code, main.end() - 1)
    body = replace_code(text[main.end() : end], r"\breturn\s*;", "return 0;")
    return replace_code(text[: main.end()], _VOID_MAIN, r"int\1") + body + text[end:]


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
