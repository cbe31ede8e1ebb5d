"""The course's tests: which of them a pattern names, and their files with the others cut out."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping
from fnmatch import translate
from pathlib import Path, PurePosixPath

from grader.assignments.unit_tests.rules import UnitTestRules
from grader.digests import files_under
from grader.formats import limits
from grader.formats.text import decode, read_users_file
from grader.judging.assignment import RulesError
from grader.languages.frameworks import Framework, Helper, UnitTest, blanked
from grader.languages.registry import LANGUAGES, syntax_of
from grader.model.messages import msg


class Suite:
    def __init__(self, rules: UnitTestRules, language: str, starter: Mapping[str, str]) -> None:
        """`starter` may hold files that students are given and do not hand in, such as a header."""
        kind, paths = LANGUAGES[language], _named(rules)
        self.syntax = kind.syntax
        self.files = {
            name: decode(read_users_file(path, limits.SOURCE_BYTES)).text
            for name, path in paths.items()
            if syntax_of(name)
        }
        self.data = {name: path for name, path in paths.items() if name not in self.files}
        used = [each for each in kind.test_frameworks() if any(map(each.is_used_by, self.files.values()))]
        if not used:
            problem = msg(
                "these files hold no tests for {frameworks}; list the files that do",
                frameworks=", ".join(each.name for each in kind.test_frameworks()),
            )
            raise RulesError(problem, "tests")
        if len(used) > 1:
            problem = msg(
                "these files use both {one} and {other}; keep to one", one=used[0].name, other=used[1].name
            )
            raise RulesError(problem, "tests")
        taken = {PurePosixPath(name).name for name in (*rules.files, *self.files)}
        for name, text in starter.items():
            is_program = name.endswith(self.syntax.units) and self.syntax.is_program(text)
            if not (name in taken or is_program or used[0].is_used_by(text)):
                self.files[name] = text
        self.framework: Framework = used[0](self.files, rules.files, self.data)
        self._written = [name for name in self.files if not self.framework.is_own(name)]
        try:
            self.tests = [test for file in self._written for test in self.framework.tests(file)]
        except SyntaxError as error:
            problem = msg(
                "{file}:{line}: {error}; mend that line",
                file=str(error.filename),
                line=error.lineno or 1,
                error=error.msg,
            )
            raise RulesError(problem, "tests") from None

    def named(self, patterns: Iterable[str]) -> list[UnitTest]:
        patterns = list(patterns)
        return [test for test in self.tests if not test.is_disabled and closeness(patterns, test)]

    def label(self, test: UnitTest) -> str:
        """Its name, with its file if another's test has the same."""
        is_shared = any(other.name == test.name and other.file != test.file for other in self.tests)
        return f"{test.file}::{test.name}" if is_shared else test.name

    def source(self, test: UnitTest) -> str:
        return self.files[test.file][test.start : test.end]

    def only(self, kept: Collection[UnitTest]) -> tuple[dict[str, str], dict[str, Path]]:
        """The source files and the data, less every other test and all that only those tests name."""
        others = [test for test in self.tests if test not in kept]
        excerpt = _Excerpt({name: self.files[name] for name in self._written})
        for test in others:
            has_company = any((each.file, each.suite) == (test.file, test.suite) for each in kept)
            excerpt.cut(test.file, test.start, test.end, "" if has_company else test.filler)
            excerpt.gone += f" {test.suite} {test.file} "
        helpers = defaultdict(list)
        for file in self._written:
            for helper in self.framework.helpers(file):
                if not any(test.suite == helper.name for test in kept):
                    helpers[helper.name].append((file, helper))
        spare = {*self._written, *self.data} - {test.file for test in kept}
        data = dict(self.data)
        while True:
            unused = [name for name in helpers if excerpt.orphaned(name, helpers[name])]
            unread = [name for name in spare if excerpt.orphaned_file(name, is_data=name in data)]
            if not (unused or unread):
                own = {name: text for name, text in self.files.items() if name not in self._written}
                return {**own, **excerpt.files()}, data
            for file, helper in (each for name in unused for each in helpers.pop(name)):
                excerpt.cut(file, helper.start, helper.end)
            for name in unread:
                spare.remove(name)
                data.pop(name, None)
                excerpt.drop(name)


class _Excerpt:
    """Files that parts are cut from. It tells what only those parts named."""

    def __init__(self, files: Mapping[str, str]) -> None:
        self._whole = files
        self._left = dict(files)  # at the same offsets
        self._cuts: defaultdict[str, list[tuple[int, int, str]]] = defaultdict(list)
        self.gone = ""

    def cut(self, file: str, start: int, end: int, filler: str = "") -> None:
        if (text := self._left.get(file)) is not None:
            self.gone += f"\n{text[start:end]}"
            self._left[file] = text[:start] + " " * (end - start) + text[end:]
            self._cuts[file].append((start, end, filler))

    def drop(self, file: str) -> None:
        self.gone += f"\n{self._left.pop(file, '')}"

    def orphaned(self, name: str, definitions: Collection[tuple[str, Helper]]) -> bool:
        word = _word(name)
        if not word.search(self.gone):
            return False
        return all(
            any(file == home and helper.start <= use.start() < helper.end for home, helper in definitions)
            for file, text in self._left.items()
            for use in word.finditer(text)
        )

    def orphaned_file(self, file: str, is_data: bool) -> bool:
        """Data may be named by its folder alone, and code without its suffix."""
        path, left = PurePosixPath(file), "\n".join(text for name, text in self._left.items() if name != file)
        name = _word(path.name if is_data else path.stem)
        folder = re.compile(rf"""["'/]{re.escape(path.parent.name)}["'/]""")
        by_folder = is_data and path.parent.name and folder.search(self.gone) and not folder.search(left)
        return bool(name.search(self.gone) or by_folder) and not name.search(left)

    def files(self) -> dict[str, str]:
        """Every line keeps its number, so that a report's lines are those of the kit and of the course."""
        files = {}
        for name in self._left:
            text, cuts = self._whole[name], self._cuts[name]
            inner = {one for one in cuts for other in cuts if other[0] < one[0] and one[1] <= other[1]}
            for start, end, filler in sorted(set(cuts) - inner, reverse=True):
                text = blanked(text, start, end, filler)
            files[name] = text.rstrip() + "\n" if cuts else text
        return files


def closeness(patterns: Iterable[str], test: UnitTest) -> int:
    """0 if no pattern names the test. The more that one spells out, the higher."""
    names = [
        f"{file}{name}"
        for name in (test.name, *test.aliases)
        for file in ("", f"{test.file}::", f"{PurePosixPath(test.file).name}::")
    ]
    fitting = (each for each in patterns if any(map(_wildcards(each).fullmatch, names)))
    return max((1 + len(re.sub(r"[*?]", "", each)) for each in fitting), default=0)


def _wildcards(pattern: str) -> re.Pattern[str]:
    """Brackets stand for themselves, as in Catch2's tags."""
    return re.compile(translate(pattern.replace("[", "[[]")))


def _word(name: str) -> re.Pattern[str]:
    return re.compile(rf"(?<!\w){re.escape(name)}(?!\w)")


def _named(rules: UnitTestRules) -> dict[str, Path]:
    """As they lie beside the student's files: a file by its name, and a folder with its own."""
    named: dict[str, Path] = {}
    for index, entry in enumerate(rules.tests):
        for file in (each for each in files_under(entry) if each == entry or not _is_left_over(each)):
            name = file.relative_to(entry.parent).as_posix()
            if file.name in rules.files or (rules.model and rules.model in (file, *file.parents)):
                problem = msg(
                    "{file} is a solution, and students get all that `tests` lists; name the tests alone",
                    file=name,
                )
                raise RulesError(problem, "tests", index)
            if named.setdefault(name, file) != file:
                problem = msg("two files are called {file}; rename one, or list their folders", file=name)
                raise RulesError(problem, "tests", index)
    return named


def _is_left_over(file: Path) -> bool:
    """An editor's backup or a compiler's output, either of which may hold hidden tests."""
    with file.open("rb") as content:
        is_compiled = content.read(4) in (b"\x7fELF", b"\xcf\xfa\xed\xfe", b"\xca\xfe\xba\xbe")
    return is_compiled or file.name.endswith(("~", "#", ".bak", ".orig", ".pyc"))
