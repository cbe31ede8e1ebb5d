"""GoogleTest, doctest and Catch2, for C and C++."""

import re
from abc import abstractmethod
from collections.abc import Iterator, Mapping
from functools import cached_property, lru_cache
from itertools import pairwise
from pathlib import Path, PurePosixPath
from typing import ClassVar

from grader.languages.base import BuildSettings, Driver, shipped
from grader.languages.c_syntax import block_end, code_only, functions, with_comments_above, without_nested
from grader.languages.cpp.includes import INCLUDE, UNIT_SUFFIXES
from grader.languages.frameworks import Framework, Helper, UnitTest, blanked, line_at
from grader.model.messages import Message, msg

INCLUDE_FOLDERS = (Path("/usr/local/include"), Path("/usr/include"))
HEADER = "deckgrader_framework.h"
_OWN_MAIN = re.compile(r"(?m)^[ \t]*#[ \t]*define[ \t]+(?:DOCTEST_CONFIG_IMPLEMENT|CATCH_CONFIG_[MR])\w*")
_STRING = re.compile(r'"((?:\\.|[^"\\])*)"')
_CONSTANT = re.compile(r"(?m)^(?:static |const |constexpr )+[^;=(){}]*?(\w+)\s*(?:\[[^;=]*\]\s*)?=[^;]*;")


class _CppFramework(Framework):
    header_pattern: ClassVar[str]  # the names that it is included by
    macros: ClassVar[str]  # that declare a test
    runner: ClassVar[str]
    package: ClassVar[str]
    version_file: ClassVar[str]  # a pattern, from a folder of headers

    @classmethod
    def is_used_by(cls, text: str) -> bool:
        return any(re.fullmatch(cls.header_pattern, each["name"]) for each in INCLUDE.finditer(text))

    @property
    @abstractmethod
    def headers(self) -> tuple[str, ...]:
        """As the system has them."""

    @property
    def libraries(self) -> tuple[str, ...]:
        return ()

    @abstractmethod
    def _test(self, file: str, macro: str, arguments: list[str], start: int, end: int) -> UnitTest: ...

    def is_own(self, file: str) -> bool:
        return PurePosixPath(file).name in ("doctest.h", "catch.hpp")

    def version(self) -> str:
        if not (self._copy or all(map(_is_installed, self.headers))):
            raise self.missing(self.package)
        text = self.files[self._copy] if self._copy else _installed_text(self.version_file)
        numbers = re.findall(r"(?m)^#define \w+_VERSION_(?:MAJOR|MINOR|PATCH) (\d+)|^Version: ([\d.]+)", text)
        return f"{self.name} {'.'.join(map(''.join, numbers))}".strip()

    def install_script(self) -> str:
        header = f"/usr/include/{self.headers[-1]}"
        return "" if self._copy else f"test -e {header} || apt_install {self.package}\n"

    def objection(self, settings: BuildSettings) -> Message | None:
        standard = getattr(settings, "standard", "")
        is_c = any(name.endswith(".c") for name in self.handed_in)
        if is_c or standard in ("c++14", "c++17", "c++20"):
            return None
        return msg(
            "{framework} needs C++14 or later; write `build: {{standard: c++17}}`", framework=self.name
        )

    def tests(self, file: str) -> Iterator[UnitTest]:
        text = self.files[file]
        for macro, arguments, start, end in _uses(self.macros, text):
            if (body := re.compile(r"\s*\{").match(_code(text), end)) is not None:
                end = block_end(_code(text), body.end() - 1)
                yield self._test(file, macro, arguments, with_comments_above(text, start), end)

    def helpers(self, file: str) -> Iterator[Helper]:
        text = self.files[file]
        code = _code(text)
        outermost = without_nested(code)
        for function in functions(code):
            if outermost[function.body] == "{" and re.fullmatch(r"\w*[a-z]\w*", function.name):
                yield Helper(function.name, with_comments_above(text, function.start), function.end)
        for constant in _CONSTANT.finditer(outermost):
            yield Helper(constant[1], with_comments_above(text, constant.start()), constant.end())

    def driver(self, files: Mapping[str, str]) -> Driver:
        runners = shipped("cpp/test_driver")
        shared = {name: runners[name] for name in ("deckgrader_tests.h", self.runner)}
        included = [f'"{self._copy}"'] if self._copy else [f"<{name}>" for name in self.headers]
        shared[HEADER] = "#ifndef DECKGRADER_FRAMEWORK_H\n#define DECKGRADER_FRAMEWORK_H\n"
        shared[HEADER] += "".join(f"#include {name}\n" for name in included) + "#endif\n"
        if self._copy:
            shared[self._copy] = self.files[self._copy]
        bound = {name: self._adapted(text) for name, text in files.items() if not self.is_own(name)}
        headers = [name for name in self.handed_in if not name.endswith((*UNIT_SUFFIXES, ".c"))]
        suffix = ".c" if any(name.endswith(".c") for name in self.handed_in) else ".cpp"
        start = "".join(f'#include "{name}"\n' for name in headers) + "int main(void) { return 0; }\n"
        given = {name: text for name, text in bound.items() if self._student_may_need(name, text)}
        fallback = Driver({**given, f"deckgrader_headers{suffix}": start})
        return Driver(bound, shared, libraries=self.libraries, precompiled=HEADER, fallback=fallback)

    def selector(self, test: UnitTest) -> str:
        text = self.files[test.file]
        return f"{line_at(text, test.start)}\t{line_at(text, test.end)}\t{test.file}"

    @cached_property
    def _copy(self) -> str | None:
        return next(filter(self.is_own, self.files), None)

    def _student_may_need(self, file: str, text: str) -> bool:
        names = {each["name"] for each in INCLUDE.finditer(text)}
        return not (file.endswith((*UNIT_SUFFIXES, ".c")) and names & {HEADER, *self.handed_in})

    def _adapted(self, text: str) -> str:
        """Without its own main, and including the student's files from where the build has them."""

        def included(line: re.Match[str]) -> str:
            name = line["name"]
            if re.fullmatch(self.header_pattern, name):
                return f'#include "{HEADER}"'
            bare = PurePosixPath(name).name
            is_moved = line["opening"] == '"' and bare in (*self.handed_in, *self.files)
            return f'#include "{bare}"' if is_moved or name in self.handed_in else line[0]

        for function in functions(_code(text)):
            if function.name == "main":
                text = blanked(text, function.start, function.end)
                break
        return _OWN_MAIN.sub("", INCLUDE.sub(included, text))


class GoogleTest(_CppFramework):
    name = "GoogleTest"
    header_pattern = r"g(?:test|mock)/g(?:test|mock)[\w-]*\.h"
    macros = r"(?:GTEST_|TYPED_)?TEST(?:_F|_P)?"
    runner = "deckgrader_googletest.cpp"
    package = "libgtest-dev libgmock-dev"
    version_file = "../lib*/*/pkgconfig/gtest.pc"

    @property
    def headers(self) -> tuple[str, ...]:
        mocks = any("gmock/gmock" in text for text in self.files.values())
        return ("gtest/gtest.h", "gmock/gmock.h")[: 1 + mocks]

    @property
    def libraries(self) -> tuple[str, ...]:
        return (*(header.partition("/")[0] for header in reversed(self.headers)), "pthread")

    def gist(self, failure: str) -> str:
        return re.sub(r"\n +Which is: ", " is ", failure)

    def helpers(self, file: str) -> Iterator[Helper]:
        """A suite's parameters are test data, and GoogleTest objects to those that no test takes."""
        yield from super().helpers(file)
        text = self.files[file]
        for _, arguments, start, end in _uses("INSTANTIATE_TEST_(?:SUITE|CASE)_P", text):
            yield Helper(arguments[1], with_comments_above(text, start), end + text.startswith(";", end))
        code = _code(text)
        for fixture in re.finditer(r"(?m)^(?:class|struct) (\w+)\s*:[^;{]*TestWithParam[^;{]*\{", code):
            end = block_end(code, fixture.end() - 1)
            yield Helper(fixture[1], fixture.start(), end + text.startswith(";", end))

    def _test(self, file: str, macro: str, arguments: list[str], start: int, end: int) -> UnitTest:
        suite, name = arguments[0], arguments[-1]
        is_disabled = any(each.startswith("DISABLED_") for each in arguments)
        return UnitTest(file, f"{suite}.{name}", start, end, suite, (name,), is_disabled)


class Doctest(_CppFramework):
    name = "doctest"
    header_pattern = r"(?:.*/)?doctest\.h"
    macros = r"(?:DOCTEST_)?(?:TEST_CASE(?:_FIXTURE|_TEMPLATE)?|SCENARIO)"
    runner = "deckgrader_doctest.cpp"
    package = "doctest-dev"
    version_file = "doctest/doctest.h"

    @property
    def headers(self) -> tuple[str, ...]:
        return ("doctest/doctest.h",)

    def _test(self, file: str, macro: str, arguments: list[str], start: int, end: int) -> UnitTest:
        head, code = ",".join(arguments), _code(self.files[file])
        name = _title(head, macro)
        is_disabled = bool(re.search(r"\b(?:skip|may_fail|should_fail)\(\s*(?:true)?\s*\)", code_only(head)))
        suites = [
            _title(named[0], "")
            for _, named, _, after in _uses("(?:DOCTEST_)?TEST_SUITE", self.files[file])
            if after < start < block_end(code, code.find("{", after))
        ]
        return UnitTest(file, name, start, end, "", tuple(f"{each}.{name}" for each in suites), is_disabled)


class Catch2(_CppFramework):
    name = "Catch2"
    header_pattern = r"(?:.*/)?catch\.hpp|catch2/[\w/]+\.hpp"
    macros = r"(?:CATCH_)?(?:(?:TEMPLATE_(?:PRODUCT_|LIST_)?)?TEST_CASE|SCENARIO)(?:_METHOD)?(?:_SIG)?"
    runner = "deckgrader_catch2.cpp"
    package = "catch2"
    version_file = "../share/pkgconfig/catch2.pc"

    @property
    def headers(self) -> tuple[str, ...]:
        """Version 3 is a library, and version 2 one header. Either runs most tests written for the other."""
        is_3 = not self._copy and _is_installed("catch2/catch_all.hpp")
        return ("catch2/catch_all.hpp",) if is_3 else ("catch2/catch.hpp",)

    @property
    def libraries(self) -> tuple[str, ...]:
        return ("Catch2",) if "catch2/catch_all.hpp" in self.headers else ()

    def install_script(self) -> str:
        return "" if self._copy else f"test -d /usr/include/catch2 || apt_install {self.package}\n"

    def _test(self, file: str, macro: str, arguments: list[str], start: int, end: int) -> UnitTest:
        head = ",".join(arguments)
        tags = re.findall(r"\[[^]]*\]", "".join(_STRING.findall(head)[1:2]))
        is_disabled = any(tag.startswith(("[.", "[!hide", "[!mayfail", "[!shouldfail")) for tag in tags)
        return UnitTest(file, _title(head, macro), start, end, "", tuple(tags), is_disabled)


def _is_installed(header: str) -> bool:
    return any((folder / header).exists() for folder in INCLUDE_FOLDERS)


def _installed_text(pattern: str) -> str:
    files = (file for folder in INCLUDE_FOLDERS for file in sorted(folder.glob(pattern)))
    return next((file.read_text(errors="replace") for file in files), "")


@lru_cache(maxsize=16)
def _code(text: str) -> str:
    """As `code_only` gives it, and with no namespace around anything."""
    code = code_only(text)
    for opening in re.finditer(r"\bnamespace\b[\w\s:]*\{", code):
        start, end = opening.start(), block_end(code, opening.end() - 1)
        head = re.sub(".", " ", opening[0][:-1])
        code = f"{code[:start]}{head};{code[opening.end() : end - 1]};{code[end:]}"
    return code


def _uses(macros: str, text: str) -> Iterator[tuple[str, list[str], int, int]]:
    """Each macro at the start of a line, with its arguments and its extent."""
    code = _code(text)
    for use in re.finditer(rf"(?m)(?<!\\\n)^[ \t]*({macros})\s*\(", code):
        depth, edges = 0, [use.end() - 1]
        for mark in re.compile("[(){},]").finditer(code, use.end()):
            depth += (mark[0] in "({") - (mark[0] in ")}")
            if depth < 0 or (mark[0] == "," and not depth):
                edges.append(mark.start())
            if depth < 0:
                arguments = [text[before + 1 : after].strip() for before, after in pairwise(edges)]
                yield use[1], arguments, use.start(), mark.end()
                break


def _title(arguments: str, macro: str) -> str:
    return re.sub(r"\\(.)", r"\1", title[1]) if (title := _STRING.search(arguments)) else macro
