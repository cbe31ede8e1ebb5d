"""Which of a student's files matter, in the languages that load files by name."""

import re
from collections.abc import Mapping
from pathlib import PurePosixPath

from grader.languages.base import Build, BuildLog, Driver
from grader.messages import msg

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


def own_file(path: str, sources: Mapping[str, str]) -> str | None:
    """The student's file that a stack frame's path means."""
    matches = (name for name in sources if f"/{path}".endswith(f"/{name}"))
    return max(matches, key=len, default=None)


def _stem(name: str) -> str:
    path = PurePosixPath(name)
    return path.parent.name if path.stem == "__init__" else path.stem


def _names(text: str, file: str) -> bool:
    loading = r"(?:import|from|require|load|open|read)[^\n]{0,200}?"
    return bool(re.search(rf"(?:{loading}|['\"])\b{re.escape(_stem(file))}\b", text))
