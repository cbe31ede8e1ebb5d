"""What the languages share that load files by name: which files matter, and how to quote them."""

import json
import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from pathlib import PurePosixPath

from grader.languages.base import Build, Driver
from grader.languages.tools import build_log
from grader.model.errors import GraderError
from grader.model.findings import Place
from grader.model.messages import Message, msg
from grader.model.result import BuildLog, Diagnostic

MAX_FRAMES = 12
NOTHING_TO_START = Build(None, BuildLog(hints=(msg("No file holds a program to start."),)))


def main_file(sources: Mapping[str, str], looks_like_main: str) -> str | None:
    """The file that a person would run: one that no other names, preferably marked or called `main`."""

    def likelihood(name: str) -> tuple[bool, bool, bool, int]:
        others = (text for other, text in sources.items() if other != name)
        return (
            _stem(name).lower() == "main",
            not any(_names(text, name) for text in others),
            bool(re.search(looks_like_main, sources[name])),
            len(sources[name]),
        )

    return max(sorted(sources), key=likelihood, default=None)


def files_in_use(sources: Mapping[str, str], driver: Driver, entry: str) -> list[str]:
    """A broken file that nothing loads is no reason to fail the build."""
    used = [
        name for name in sources if name == entry or any(_names(text, name) for text in driver.files.values())
    ]
    for user in used:  # which grows as files are found
        used += [name for name in sources if name not in used and _names(sources[user], name)]
    return used or list(sources)


def own_files(sources: Mapping[str, str], driver: Driver, suffixes: tuple[str, ...]) -> dict[str, str]:
    """The student's code, less any copies of the course's files."""
    return {
        name: text for name, text in sources.items() if name.endswith(suffixes) and name not in driver.files
    }


def is_named_by(driver: Driver, function: str) -> bool:
    """Unlike a helper in the starter, which a student may drop."""
    return any(re.search(rf"""[."']{re.escape(function)}\b""", text) for text in driver.files.values())


def is_undefined(function: str, sources: Mapping[str, str], code: str, outermost: str) -> bool:
    """Whether the sources define `function` in none of the ways that they could.

    `code` is all of them less comments and strings, and `outermost` is that less functions' bodies.
    """
    name = rf"\b{re.escape(function)}\b"
    defined = (
        rf"\b(?:def|function\*?)\s+{name}|\.{name}\s*=(?!=)|\b(?:global|import)\b.{{0,200}}{name}|__getattr__"
    )
    return not (
        re.search(defined, code)
        or re.search(rf"{name}(?!\s*\()", outermost)
        or any(re.search(rf"""["']{name}["']""", text) for text in sources.values())
    )


def ending_of(report: str) -> str:
    """The part of standard error that can hold a crash report. A program may have printed anything."""
    return "\n".join(line[:2000] for line in report[-200_000:].replace("\r\n", "\n").split("\n"))


def own_file(path: str, sources: Mapping[str, str]) -> str | None:
    """The student's file that a stack frame's path means."""
    matches = (name for name in sources if f"/{path}".endswith(f"/{name}"))
    return max(matches, key=len, default=None)


def reported(wanted: str, stdout: str) -> Iterator[tuple[str, Place]]:
    """From a syntax checker, each of whose lines is a JSON list of kind, file, line and text."""
    for kind, file, line, text in map(json.loads, stdout.split("\n")[:-1]):
        if kind == wanted:
            yield text, Place(file, line)


def _source_line(place: Place, files: Mapping[str, str]) -> str:
    return "".join(files[place.file].split("\n")[place.line - 1 : place.line]).strip()


def _quoted(text: str, place: Place, files: Mapping[str, str]) -> str:
    return f"{place.file}:{place.line}: {text}\n    {_source_line(place, files)[:300]}\n"


def syntax_failure(
    stdout: str, own: Mapping[str, str], driver: Driver, hints: Callable[[str, str], Iterable[Message]]
) -> Build | None:
    """The verdict if a syntax checker found errors. `hints` is given each error and its line."""
    errors = list(reported("error", stdout))
    output = "".join(_quoted(text, place, {**own, **driver.files}) for text, place in errors)
    if any(place.file not in own for _, place in errors):
        raise GraderError(f"the course's driver does not compile:\n{output}")
    advice = (hint for text, place in errors for hint in hints(text, _source_line(place, own)))
    diagnostics = [Diagnostic("error", text, place) for text, place in errors]
    return Build(None, build_log(output, diagnostics, advice)) if errors else None


def _stem(name: str) -> str:
    path = PurePosixPath(name)
    return path.parent.name if path.stem == "__init__" else path.stem


def _names(text: str, file: str) -> bool:
    loading = r"(?:import|from|require|load|open|read)[^\n]{0,200}?"
    return bool(re.search(rf"(?:{loading}|['\"])\b{re.escape(_stem(file))}\b", text))
