"""Follows `#include` lines, to learn which standard headers a file may be given precompiled."""

import posixpath
import re
from collections.abc import Iterator, Mapping, Set
from functools import lru_cache

from grader.languages.c_syntax import code_only

UNIT_SUFFIXES = (".cpp", ".cc", ".cxx", ".c++")
# Nearly all the time goes on these, and few enough combinations occur for a class to share them.
WORTH_PRECOMPILING = frozenset({"algorithm", "iostream", "string", "vector"})
MAX_DEPTH = 20

INCLUDE = re.compile(r'^[ \t]*#[ \t]*include[ \t]*(?P<opening>[<"])(?P<name>[^>"\n]+)[>"]', re.MULTILINE)
_GUARD = re.compile(r"\s*#\s*ifndef\s+(\w+)\s*#\s*define\s+\1\b")
# A macro in capitals cannot change a standard header, whose own names are lower-case or reserved.
_HARMLESS = re.compile(r"#\s*(pragma\s+(once|warning)|endif|define\s+(?!NDEBUG)([A-Z][A-Z0-9_]*|_CRT_\w+)\b)")


def leading_headers(unit: str, files: Mapping[str, str], proven: Mapping[str, Set[str]]) -> frozenset[str]:
    """The standard headers that a unit can be given up front.

    That must not hide that code above an `#include` needed it. So the list ends at the first code,
    unless that is in a header that is `proven` to compile with no more than it has here.
    """
    headers: set[str] = set()
    for kind, name in _walk(unit, files, {unit}, 0):
        if kind == "standard":
            headers.add(name)
        elif kind == "unknown" or name not in proven or not proven[name] <= headers:
            break
    return frozenset(headers)


def proven_by(unit: str, files: Mapping[str, str]) -> dict[str, frozenset[str]]:
    """For a unit that compiles: the standard headers that came before the code of each local header."""
    headers: set[str] = set()
    proven: dict[str, frozenset[str]] = {}
    for kind, name in _walk(unit, files, {unit}, 0):
        if kind == "unknown":
            break
        if kind == "standard":
            headers.add(name)
        else:
            proven.setdefault(name, frozenset(headers))
    return proven


def first_code_in(unit: str, files: Mapping[str, str]) -> str | None:
    """The file that holds a unit's first line of code, unless a directive may change its meaning."""
    events = (event for event in _walk(unit, files, {unit}, 0) if event[0] != "standard")
    kind, name = next(events, ("unknown", unit))
    return name if kind == "code" else None


def has_unknown_directive(text: str) -> bool:
    return any(kind in ("unknown", "local") for kind, _ in _lines(text))


def units_of(
    sources: Mapping[str, str], files: Mapping[str, str], suffixes: tuple[str, ...] = UNIT_SUFFIXES
) -> list[str]:
    """The sources to compile. One that any of `files` includes is part of that file instead."""
    included = {
        resolve(target, name, files)
        for name, text in files.items()
        for kind, target in _lines(text)
        if kind == "local" and target != name
    }
    units = [name for name in sources if name.lower().endswith(suffixes)]
    return [name for name in units if name not in included] or units


def resolve(target: str, includer: str, files: Mapping[str, str]) -> str | None:
    beside = posixpath.normpath(posixpath.join(posixpath.dirname(includer), target))
    return next((name for name in (beside, target) if name in files), None)


def _walk(name: str, files: Mapping[str, str], seen: set[str], depth: int) -> Iterator[tuple[str, str]]:
    for kind, target in _lines(files[name]):
        if kind != "local":
            yield kind, target or name
        elif (found := resolve(target, name, files)) is None or depth > MAX_DEPTH:
            yield "unknown", name
        elif found not in seen:
            seen.add(found)
            yield from _walk(found, files, seen, depth + 1)


@lru_cache(maxsize=64)
def _lines(text: str) -> tuple[tuple[str, str], ...]:
    """The includes of a file, between runs of `code` and of directives with an `unknown` effect."""
    code = code_only(text)
    guard = _GUARD.match(code)
    start = guard.end() if guard else 0
    events: list[tuple[str, str]] = []
    for line, original in zip(code[start:].split("\n"), text[start:].split("\n"), strict=True):
        line = line.strip()
        if not line or _HARMLESS.match(line):
            continue
        if not line.startswith("#"):
            event = ("code", "")
        elif include := INCLUDE.match(original):
            event = ("standard" if include["opening"] == "<" else "local", include["name"])
        else:
            event = ("unknown", "")
        if event not in events[-1:]:
            events.append(event)
    return tuple(events)
