"""Builds code written for Visual Studio, where the rubric allows it."""

import re
from collections.abc import Mapping, Sequence
from pathlib import Path

from grader.languages.base import shipped
from grader.languages.c_syntax import code_only, replace_code
from grader.languages.cpp.diagnostics import Remark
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


def without_posix_names(sources: Mapping[str, str], errors: Sequence[Remark]) -> dict[str, str]:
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
    depth, end = 1, len(code)
    for brace in re.compile("[{}]").finditer(code, main.end()):
        depth += 1 if brace[0] == "{" else -1
        if not depth:
            end = brace.start()
            break
    body = replace_code(text[main.end() : end], r"\breturn\s*;", "return 0;")
    return replace_code(text[: main.end()], _VOID_MAIN, r"int\1") + body + text[end:]
