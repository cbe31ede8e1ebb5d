"""What can be read from C++ text without a compiler: macros, functions, and the values of constants."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from grader.languages.c_syntax import code_only

_DEFINE = re.compile(r"^[ \t]*#[ \t]*define[ \t]+(\w+)(\(?)((?:\\\n|.)*)", re.MULTILINE)
_DIRECTIVE = re.compile(r"^[ \t]*#(?:\\\n|.)*", re.MULTILINE)
_HEAD = re.compile(r"(\w+)\s*\([^;{}]*\{")
_NUMBER = r"\(?\s*(-?(?:0|[1-9]\d*))\s*\)?"


class Macro(NamedTuple):
    name: str
    value: str
    line: int
    has_parameters: bool


class Function(NamedTuple):
    name: str
    head: str
    body: str
    line: int


def macros(text: str) -> Iterator[Macro]:
    code = code_only(text)
    for match in _DEFINE.finditer(code):
        value = " ".join(match[3].replace("\\\n", " ").split())
        yield Macro(match[1], value, line_at(code, match.start()), bool(match[2]))


def functions(text: str) -> Iterator[Function]:
    """Those that the text defines."""
    code = _DIRECTIVE.sub(lambda match: "\n" * match[0].count("\n"), code_only(text))
    end = 0
    while head := _HEAD.search(code, end):
        end, depth = head.end(), 1
        while depth and end < len(code):
            depth += (code[end] == "{") - (code[end] == "}")
            end += 1
        yield Function(head[1], head[0], code[head.end() : end], line_at(code, head.start()))


def constants(text: str) -> dict[str, int]:
    """Only those given once, as a decimal number or by counting on from one in an enum."""
    code = code_only(text)
    written = [(macro.name, macro.value) for macro in macros(text)]
    written += re.findall(r"\bconst(?:expr)?\b[\w\s]*?(\w+)\s*=([^;,]*);", code)
    for body in re.findall(r"\benum\b[^{};]*\{([^}#]*)\}", code):
        following = "0"
        for entry in body.split(","):
            name, _, value = (part.strip() for part in entry.partition("="))
            written.append((name, value or following))
            number = re.fullmatch(_NUMBER, value or following)
            following = str(int(number[1]) + 1) if number else "unknown"
    names = [name for name, _ in written]
    numbers = ((name, re.fullmatch(_NUMBER, value.strip())) for name, value in written)
    return {name: int(number[1]) for name, number in numbers if number and names.count(name) == 1}


def line_at(text: str, position: int) -> int:
    return text.count("\n", 0, position) + 1
