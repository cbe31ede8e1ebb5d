"""pytest, which runs unittest's tests too."""

import ast
import builtins
import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from textwrap import dedent

from grader.languages.base import Driver, shipped
from grader.languages.frameworks import Framework, Helper, UnitTest
from grader.languages.python.packages import installed

_FUNCTIONS = (ast.FunctionDef, ast.AsyncFunctionDef)
_DISABLED = re.compile(r"(?:[\w.]+\.)?(?:skip|xfail|expectedFailure)\b")
_FIXTURE = re.compile(r"(?:[\w.]+\.)?fixture\b")


class Pytest(Framework):
    name = "pytest"
    requirements = ("pytest>=8",)
    startup_seconds = 2

    @classmethod
    def is_used_by(cls, text: str) -> bool:
        return bool(re.search(r"(?m)^\s*(?:async )?def test", text))

    def version(self) -> str:
        return installed(self.requirements).versions[0].replace("==", " ")

    def tests(self, file: str) -> Iterator[UnitTest]:
        """Raises `SyntaxError`."""
        return self._tests(file, ast.parse(self.files[file], file).body, (), False)

    def helpers(self, file: str) -> Iterator[Helper]:
        for node in ast.parse(self.files[file]).body:
            if isinstance(node, (*_FUNCTIONS, ast.ClassDef)):
                is_automatic = any("autouse" in each for each in _decorators(node))
                # A class that only inherits its tests is run without being named.
                inherits = isinstance(node, ast.ClassDef) and not any(map(_is_test, node.body))
                if not (_is_test(node) or is_automatic or (inherits and "Test" in ast.unparse(node))):
                    yield Helper(node.name, *self._span(file, node))
            elif isinstance(node, ast.Assign | ast.AnnAssign):
                target = node.targets[0] if isinstance(node, ast.Assign) else node.target
                if isinstance(target, ast.Name):
                    yield Helper(target.id, *self._span(file, node))

    def driver(self, files: Mapping[str, str]) -> Driver:
        return Driver(
            files, shipped("python/test_driver"), "deckgrader_tests.py", libraries=self.requirements
        )

    def parameters(self, test: UnitTest) -> list[list[str]]:
        cases = []
        with suppress(SyntaxError, ValueError, TypeError):
            for node in ast.walk(ast.parse(dedent(self.files[test.file][test.start : test.end]))):
                if isinstance(node, ast.Call) and getattr(node.func, "attr", "") == "parametrize":
                    named, rows = map(ast.literal_eval, node.args[:2])
                    names = named.replace(",", " ").split() if isinstance(named, str) else named
                    for row in rows:
                        pairs = zip(names, row if len(names) > 1 else [row], strict=True)
                        cases.append([f"{name} = {value!r}" for name, value in pairs])
        return cases or [[]]

    def assertions(self, steps: Sequence[tuple[str, str]], raised: Sequence[str]) -> str:
        """It imports what the tests have not."""
        errors = raised[0] if len(raised) == 1 else f"({', '.join(raised)})"
        line = "; ".join(_assertion(source, value, errors) for source, value in steps)
        nodes = [node for node in ast.walk(ast.parse(line)) if isinstance(node, ast.Name)]
        known = {*dir(builtins), *(node.id for node in nodes if isinstance(node.ctx, ast.Store))}
        imported = re.findall(r"\bimport +(\([^)]*|.*)", "\n".join(self.files.values()))
        known.update(re.findall(r"\w+", " ".join(imported)))
        module = self.handed_in[0].removesuffix(".py")
        imports = (
            "import pytest" if name == "pytest" else f"from {module} import {name}"
            for name in sorted({node.id for node in nodes} - known)
        )
        return "; ".join([*imports, line])

    def selector(self, test: UnitTest) -> str:
        return f"{test.file}\t{test.name}"

    def gist(self, failure: str) -> str:
        """Without the account of how each value came about, and of how they differ."""
        return re.split(r"\n \+ |\n *\n", failure)[0]

    def _tests(
        self, file: str, body: Sequence[ast.stmt], classes: tuple[str, ...], are_disabled: bool
    ) -> Iterator[UnitTest]:
        for node in body:
            is_disabled = are_disabled or any(map(_DISABLED.match, _decorators(node)))
            if isinstance(node, ast.ClassDef):
                yield from self._tests(file, node.body, (*classes, node.name), is_disabled)
            elif isinstance(node, _FUNCTIONS) and _is_test(node):
                path, (start, end) = (*classes, node.name), self._span(file, node)
                needs_filler = classes and node is body[0] and all(map(_is_test, body))
                yield UnitTest(
                    file,
                    "::".join(path),
                    start,
                    end,
                    suite=classes[-1] if classes else "",
                    aliases=(node.name, ".".join(path)),
                    is_disabled=is_disabled,
                    filler=self.files[file][start : start + node.col_offset] + "pass" if needs_filler else "",
                )

    def _span(self, file: str, node: ast.stmt) -> tuple[int, int]:
        """Whole lines, with the decorators and the comments above and within."""
        lines = self.files[file].split("\n")
        first = min(each.lineno for each in (node, *getattr(node, "decorator_list", ()))) - 1
        last = node.end_lineno or node.lineno
        while first and lines[first - 1].lstrip().startswith("#"):
            first -= 1
        while (
            last < len(lines) and lines[last].find("#") > node.col_offset and lines[last].lstrip()[0] == "#"
        ):
            last += 1
        return sum(len(line) + 1 for line in lines[:first]), len("\n".join(lines[:last]))


def _assertion(source: str, value: str, errors: str) -> str:
    if value == "raises":
        return f"pytest.raises({errors}, lambda: {source})"
    if "." in value and re.fullmatch(r"[\[(]?[0-9e.,+ -]*[])]?", value):
        value = f"pytest.approx({value})"
    return f"assert {source} == {value}" if value else source


def _decorators(node: ast.stmt) -> list[str]:
    return [ast.unparse(each) for each in getattr(node, "decorator_list", ())]


def _is_test(node: ast.stmt) -> bool:
    is_named_so = isinstance(node, _FUNCTIONS) and node.name.startswith("test")
    return is_named_so and not any(map(_FIXTURE.match, _decorators(node)))
