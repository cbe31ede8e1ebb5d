"""The checks of a first rubric."""

import ast
import os
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path

from grader.assignments.homework.drafting.folder import CourseFolder
from grader.languages.frameworks import UnitTest
from grader.languages.registry import LANGUAGES

Checks = dict[str, dict[str, object]]  # by the last part of the item's id
Parameter = tuple[str, str]  # its name, and its type if that is written
MOST_GROUPS = 12
GUESSED_INPUT = "3\n1 2 3"

_HEAD = re.compile(
    r"(?m)^[ \t]{0,4}(?P<before>(?:[\w:<>\[\],]+[ \t*&]+)+)(?P<name>\w+)"
    r"\s*\((?P<parameters>[^(){};]*)\)[^{};\n]*\s*\{"
    r"|^(?:export )?(?:const|let) (?P<arrow>\w+) = \((?P<names>[^()]*)\) =>"
)
# The first kind that a parameter's type, or else its name, fits. Each has three values.
_SAMPLES: tuple[tuple[str, str, tuple[object, ...]], ...] = (
    (
        r"(?i)(?:list|vector|sequence|tuple)\W+(?:std::)?str|String\[",
        r"words|names|lines|strings",
        (["pear", "fig"], ["a", "b", "a"], ["one"]),
    ),
    (r"(?i)\bstr|char\s*(?:\*|\[)", r"s|t|text|word|name|string|line|sentence", ("level", "two words", "a")),
    (
        r"(?i)list|vector|sequence|tuple|iterable|\[|\*",
        r"\w\w+s|xs|lst|list|seq|arr|array|data",
        ([1, 2, 5], [2, 2, 7, 9], [4]),
    ),
    (r"bool", r"flag|is_\w+", (True, False, True)),
    (r"char", r"ch|char|letter", ("a", "z", "e")),
    (r"float|double", r"(?!)", (1.5, 4.0, 0.25)),
    (r"", r".*", (3, 7, 1)),
)


def from_inputs(course: CourseFolder) -> Checks:
    """One for each folder or, in a lone folder, for each way in which the names start."""
    folders = list(dict.fromkeys(file.parent for file in course.inputs))
    if not folders:
        return {"example": {"cases": [GUESSED_INPUT]}}
    if folders == [course.root]:  # which holds more than cases, so the rubric can't name it whole
        return {"cases": {"cases": [_paired(file) for file in course.inputs]}}
    folders = [folder for folder in folders if folder != course.root]
    starts = sorted({re.sub(r"[\d_-]*$", "", file.stem) for file in course.inputs})
    apart = not any(one != other and other.startswith(one) for one in starts for other in starts)
    if (
        {file.parent for file in course.inputs} == {folders[0]}
        and apart
        and 1 < len(starts) <= min(MOST_GROUPS, len(course.inputs) / 2)
    ):
        return {start: {"folder": folders[0], "match": f"{start}*"} for start in starts}
    outermost = [folder for folder in folders if not set(folder.parents) & set(folders)]
    loose = [_paired(file) for file in course.inputs if file.parent == course.root]
    checks: Checks = {str(folder.relative_to(course.root)): {"folder": folder} for folder in outermost}
    return checks | ({"other cases": {"cases": loose}} if loose else {})


def _paired(file: Path) -> dict[str, Path]:
    output = file.with_suffix(".out")
    return {"input_file": file, **({"output_file": output} if output.exists() else {})}


def from_tests(tests: Sequence[UnitTest]) -> Checks:
    """One for each suite if there are several, or else for each first word of the tests' names."""
    groups: dict[str, list[str]] = defaultdict(list)
    has_suites = len({test.suite for test in tests}) > 1
    for test in (each for each in tests if not each.is_disabled):
        own = re.split(r"::|\.", test.name)[-1] if test.suite else test.name
        if has_suites and test.suite:
            groups[re.sub(r"^Test_*|_*Tests?$", "", test.suite)].append(test.name.removesuffix(own))
        else:
            groups[re.findall(r"(?:test_*)?([A-Z]?[a-z0-9]+|\w*)", own)[0]].append(own)
    patterns = {}
    for word, names in groups.items():
        start = os.path.commonprefix(names)  # noqa: RUF071 - they are not paths
        taken = any(name.startswith(start) for other in groups if other != word for name in groups[other])
        whole = [f"{name}*" if name.endswith((".", "::")) else name for name in dict.fromkeys(names)]
        patterns[word or "tests"] = whole if taken else [f"{start}*"]
    return {word: {"tests": each} for word, each in patterns.items()}


def from_functions(course: CourseFolder) -> Checks:
    """One for each function. The calls are those of its doctests, or else guesses from its parameters."""
    checks: Checks = {}
    for text in course.sources.values():
        for name, parameters in _functions(text, course.language or ""):
            shown = re.findall(rf"(?m)^\s*>>> ({name}\(.*\))\s*$", text)
            guessed = (f"{name}({', '.join(map(repr, _arguments(parameters, n)))})" for n in range(3))
            checks.setdefault(name, {"calls": list(dict.fromkeys(shown or guessed))})
    return checks


def _functions(text: str, language: str) -> Iterator[tuple[str, list[Parameter]]]:
    """Those that the model offers, and not its helpers."""
    if language == "python":
        with suppress(SyntaxError):  # which checking the rubric will report
            for node in ast.parse(text).body:
                if (
                    isinstance(node, ast.FunctionDef)
                    and not node.name.startswith("_")
                    and node.name != "main"
                ):
                    required = node.args.args[: len(node.args.args) - len(node.args.defaults)]
                    yield (
                        node.name,
                        [(it.arg, ast.unparse(it.annotation) if it.annotation else "") for it in required],
                    )
        return
    for head in _HEAD.finditer(LANGUAGES[language].syntax.code_only(text)):
        name, before = head["name"] or head["arrow"], (head["before"] or "").split()
        is_static = "static" in before
        if is_static != (language == "java") or {"private", "else", "return"} & {*before} or name == "main":
            continue
        written = re.split(r",(?![^<]*>)", head["parameters"] or head["names"] or "")
        parts = (re.fullmatch(r"\s*(.*?)(\w+)\s*(\[.*\])?\s*", each.partition("=")[0]) for each in written)
        yield name, [(each[2], each[1] + (each[3] or "")) for each in parts if each and each[2] != "void"]


def _arguments(parameters: list[Parameter], variant: int) -> list[object]:
    values: list[object] = []
    for position, (name, kind) in enumerate(parameters):
        samples = next(
            samples
            for types, names, samples in _SAMPLES
            if (re.search(types, kind) if kind.strip() else re.fullmatch(names, name))
        )
        value = samples[(variant + position) % 3]
        before = values[-1] if values else None
        is_length = isinstance(before, list) and re.search(r"[*\[]", parameters[position - 1][1])
        counts = re.fullmatch("n|len|length|size|count", name)
        values.append(len(before) if is_length and counts and isinstance(before, list) else value)
    return values
