"""Fits Java sources, however an IDE arranged them, to one package and to the run time."""

import re
from collections import defaultdict
from collections.abc import Mapping
from itertools import product
from pathlib import PurePosixPath

from grader.languages.c_syntax import code_only, replace_code
from grader.model.findings import Place
from grader.model.result import Diagnostic

_PACKAGE = r"^[ \t]*package\s+([\w.]+)\s*;"
_TYPE = r"(?:class|interface|enum|record)\s+(\w+)"
_MAIN = r"\bstatic\s+(?:(?:public|final)\s+)*void\s+main\s*\((?!\s*\))"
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
    sources = _with_distinct_classes(sources)
    code = code_only("\n".join(sources.values()))
    packages = set(re.findall(_PACKAGE, code, re.MULTILINE))
    types = set(re.findall(rf"\b{_TYPE}", code))
    rewrites = dict(_TO_RUNTIME)
    if "Random" not in types:
        rewrites[_NEW_RANDOM] = "new DeckgraderRuntime.Random"
    ready = {}
    for name, text in sources.items():
        text = in_default_package(text, packages, types)
        for pattern, replacement in rewrites.items():
            text = replace_code(text, pattern, replacement)
        ready[name] = _fit_to_file(text, PurePosixPath(name).stem)
    return ready


def package_of(text: str) -> str:
    declared = re.search(_PACKAGE, code_only(text), re.MULTILINE)
    return declared[1] if declared else ""


def classes_in(text: str) -> list[str]:
    return [match[1] for match in _top_level(code_only(text), rf"\b{_TYPE}")]


def near_miss_of_main(sources: Mapping[str, str]) -> Diagnostic | None:
    """A method that was meant to start the program, and that Java would not start."""
    for name, text in sources.items():
        if meant := re.search(r"\b(?:void|int)\s+((?i:main))\s*\(", code := code_only(text)):
            place = Place(name, code.count("\n", 0, meant.start()) + 1)
            return Diagnostic("error", f"{meant[1]} is not `public static void main(String[] args)`", place)
    return None


def main_class(sources: Mapping[str, str]) -> str | None:
    """The top-level class with a main method; `Main`, or else the largest file's, if there are several."""
    found = []
    for text in sorted(sources.values(), key=len, reverse=True):
        code = code_only(text)
        if main := re.search(_MAIN, code):
            found += [match[1] for match in _top_level(code[: main.start()], rf"\b{_TYPE}")][-1:]
    return "Main" if "Main" in found else next(iter(found), None)


def _with_distinct_classes(sources: Mapping[str, str]) -> dict[str, str]:
    """Where packages `a` and `b` each have a class `Util`, they become `Util_a` and `Util_b`."""
    homes = defaultdict(set)
    for text in sources.values():
        for name in classes_in(text):
            homes[name].add(package_of(text))
    shared = {name: packages for name, packages in homes.items() if len(packages) > 1}
    renamed = dict(sources)
    for file, (name, packages) in product(sources, shared.items()):
        renamed[file] = _with_package_in_name(renamed[file], name, packages)
    return renamed


def _with_package_in_name(text: str, name: str, packages: set[str]) -> str:
    def distinct(package: str) -> str:
        return "_".join([name, *filter(None, package.split("."))])

    # In Java's own order: a class imported by name, the file's package, then whole packages imported.
    imports = re.findall(r"\bimport\s+([\w.]+)\.(\w+|\*)\s*;", code_only(text))
    by_name, whole = ([package for package, what in imports if what == wanted] for wanted in (name, "*"))
    meant = next((each for each in (*by_name, package_of(text), *whole) if each in packages), "")
    for package in filter(None, packages):
        qualified = f"{package}.{distinct(package)}"
        text = replace_code(text, rf"(?<![\w.]){re.escape(package)}\.{name}\b", qualified)
    return replace_code(text, rf"(?<![\w.]){name}\b", distinct(meant))


def in_default_package(text: str, packages: set[str], types: set[str]) -> str:
    if not packages:
        return text
    own = "|".join(map(re.escape, sorted(packages, key=len, reverse=True)))
    text = replace_code(text, rf"{_PACKAGE}|\bimport\s+(?:{own})\.(?:\w+|\*)\s*;", "")
    # Nothing can be imported from the default package, so such members are named in full instead.
    members = rf"import\s+(?:static\s+)?(?:{own})\.({'|'.join(types)})\.(\w+)\s*;"
    for owner, member in re.findall(members, code_only(text)):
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
