"""Fits Java sources, however an IDE arranged them, to one package and to the run time."""

import re
from collections.abc import Mapping
from pathlib import PurePosixPath

from grader.languages.c_syntax import code_only, replace_code

_PACKAGE = r"^[ \t]*package\s+([\w.]+)\s*;"
_TYPE = r"(?:class|interface|enum|record)\s+(\w+)"
_MAIN = r"\bstatic\s+(?:(?:public|final)\s+)*void\s+main\s*\("
_TO_RUNTIME = {
    r"(?<![\w.])(?:java\.lang\.)?Math\s*\.(?=\s*random\s*\()": "DeckgraderRuntime.",
    r"(?<![\w.])(?:java\.lang\.)?Thread\s*\.(?=\s*sleep\s*\()": "DeckgraderRuntime.",
    r"(?<![\w.])(?:java\.lang\.)?System\s*\.(?=\s*(?:currentTimeMillis|nanoTime)\s*\()": "DeckgraderRuntime.",
    r"(?<![\w.])(?:java\.util\.)?Collections\s*\.(?=\s*shuffle\s*\()": "DeckgraderRuntime.",
    r"(?<![\w.])(?:java\.util\.concurrent\.)?TimeUnit\s*\.\s*\w+\s*\.(?=\s*sleep\s*\()": "DeckgraderRuntime.",
}
_NEW_RANDOM = r"\bnew\s+(?:java\.util\.)?Random(?=\s*\()"


def prepared(sources: Mapping[str, str]) -> dict[str, str]:
    """Every line keeps its number, and every file its name."""
    code = code_only("\n".join(sources.values()))
    packages = set(re.findall(_PACKAGE, code, re.MULTILINE))
    types = set(re.findall(rf"\b{_TYPE}", code))
    rewrites = dict(_TO_RUNTIME)
    if "Random" not in types:
        rewrites[_NEW_RANDOM] = "new DeckgraderRuntime.Random"
    ready = {}
    for name, text in sources.items():
        text = _in_default_package(text, packages, types)
        for pattern, replacement in rewrites.items():
            text = replace_code(text, pattern, replacement)
        ready[name] = _fit_to_file(text, PurePosixPath(name).stem)
    return ready


def main_class(sources: Mapping[str, str]) -> str | None:
    """The top-level class with a main method; `Main`, or else the largest file's, if there are several."""
    found = []
    for text in sorted(sources.values(), key=len, reverse=True):
        code = code_only(text)
        if main := re.search(_MAIN, code):
            found += [match[1] for match in _top_level(code[: main.start()], rf"\b{_TYPE}")][-1:]
    return "Main" if "Main" in found else next(iter(found), None)


def _in_default_package(text: str, packages: set[str], types: set[str]) -> str:
    if not packages:
        return text
    own = "|".join(map(re.escape, sorted(packages, key=len, reverse=True)))
    text = replace_code(text, rf"{_PACKAGE}|^[ \t]*import\s+(?:{own})\.(?:\w+|\*)\s*;", "")
    # Nothing can be imported from the default package, so such members are named in full instead.
    for owner, member in re.findall(rf"import\s+(?:static\s+)?(?:{own})\.(\w+)\.(\w+)\s*;", code_only(text)):
        text = replace_code(text, rf"import\s+(?:static\s+)?(?:{own})\.{owner}\.{member}\s*;", "")
        text = replace_code(text, rf"(?<![\w.])(?<!case ){member}\b", f"{owner}.{member}")
    return replace_code(text, rf"(?<![\w.])(?:{own})\.(?=(?:{'|'.join(types)})\b)", "")


def _fit_to_file(text: str, stem: str) -> str:
    """A class that is not public may live in a file of any name."""
    for match in _top_level(code_only(text), rf"\bpublic\s+(?:(?:final|abstract)\s+)*{_TYPE}"):
        if match[1] != stem:
            text = text[: match.start()] + " " * len("public") + text[match.start() + len("public") :]
    return text


def _top_level(code: str, pattern: str) -> list[re.Match[str]]:
    found, depth = [], 0
    for match in re.finditer(rf"{pattern}|[{{}}]", code):
        depth += {"{": 1, "}": -1}.get(match[0], 0)
        if match[1] and not depth:
            found.append(match)
    return found
