"""What an instructor's folder holds."""

import re
import sys
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from importlib.metadata import packages_distributions
from pathlib import Path

from grader.assignments.homework.model import only_language, read_program
from grader.formats import limits
from grader.formats.text import decode, read_users_file
from grader.languages.frameworks import Framework, UnitTest
from grader.languages.registry import LANGUAGES, language_of, syntax_of
from grader.model.errors import UsageError
from grader.model.messages import msg

MODEL_NAMES = ("model", "solution", "reference", "answer")
STARTER_NAMES = ("starter", "skeleton")
TEST_FOLDERS = ("test", "tests")
# A script needs no main function: it reads or prints outside any function, or reads standard input.
_SCRIPT = re.compile(
    r"(?m)^(?!def |class )\S.*\b(?:input|print|main|log)\(|^(?:print|main)\(|\bstdin\b|\binput\("
)


def text_of(file: Path) -> str:
    return decode(read_users_file(file, limits.SOURCE_BYTES)).text


@dataclass
class CourseFolder:
    root: Path
    named_model: Path | None = None

    @cached_property
    def tests(self) -> dict[Path, str]:
        places = [self.root, *(self.root / name for name in TEST_FOLDERS)]
        files = (file for place in places if place.is_dir() for file in _sources_in(place))
        return {file: text for file in files if _declared(file, text := text_of(file))}

    @property
    def declared_tests(self) -> list[UnitTest]:
        return [test for file, text in self.tests.items() for test in _declared(file, text)]

    @property
    def test_paths(self) -> list[Path]:
        """The tests' files or folder, and what they include or import that students do not hand in."""
        if not self.tests:
            return []
        paths = [file if file.parent == self.root else file.parent for file in self.tests]
        named = self.named_by_tests | {"conftest"}
        given = (file for file in _sources_in(self.root) if file not in (self.model, self.starter))
        paths += [file for file in given if {file.name, file.stem} & named and file.name not in self.sources]
        texts = "\n".join(self.tests.values())
        data = (path for path in sorted(self.root.iterdir()) if not language_of(path.name))
        paths += [
            path
            for path in data
            if re.search(rf"""["']{re.escape(path.name)}["'/]""", texts)
            and path not in (self.model, self.starter)
        ]
        return list(dict.fromkeys(paths))

    @cached_property
    def named_by_tests(self) -> set[str]:
        """The headers, modules or classes."""
        syntaxes = ((syntax_of(file.name), text) for file, text in self.tests.items())
        return {Path(name).name for syntax, text in syntaxes if syntax for name in syntax.names_used(text)}

    @cached_property
    def inputs(self) -> list[Path]:
        """The .in files here and in the folders below, but not among a batch's output."""
        files = (file for depth in range(3) for file in self.root.glob("*/" * depth + "[!.]*.in"))
        return sorted(
            file
            for file in files
            if file.is_file()
            and "." not in file.stem  # such as config.h.in
            and not any(part.startswith((".", "graded")) for part in file.relative_to(self.root).parts)
        )

    @cached_property
    def starter(self) -> Path | None:
        return self._called(STARTER_NAMES)

    @cached_property
    def setup(self) -> Path | None:
        """The course's own code for calls to use, but not the script that builds a Python package."""
        path = self._called(("setup",))
        is_packaging = path and path.is_file() and re.search(r"\b(?:setuptools|distutils)\b", text_of(path))
        return None if is_packaging or path == self.named_model else path

    @cached_property
    def model(self) -> Path | None:
        if self.named_model:
            if not self.named_model.exists():
                raise UsageError(msg("--model: there is no {path}", path=str(self.named_model)))
            return self.named_model
        others = [
            file for file in _sources_in(self.root) if file not in (*self.tests, self.starter, self.setup)
        ]
        others = [file for file in others if file.name not in ("conftest.py", "setup.py")]
        if self.tests and (units := [file for file in others if not _is_for_tests(file)]):
            others = units
        if model := self._called(MODEL_NAMES) or (others[0] if len(others) == 1 else None):
            return model
        if others:
            raise UsageError(
                msg(
                    "several files could be the model: {files}. Move the model's into a folder `model`, "
                    "or name it with --model",
                    files=", ".join(file.name for file in others),
                )
            )
        if not (self.inputs and all(file.with_suffix(".out").exists() for file in self.inputs)):
            raise UsageError(
                msg(
                    "{folder} holds no model; put a solution there, such as model.c or model.py",
                    folder=str(self.root),
                )
            )
        return None

    @cached_property
    def language(self) -> str | None:
        return only_language(self.model) if self.model else None

    @cached_property
    def sources(self) -> dict[str, str]:
        """The model's."""
        return read_program(self.model, self.language) if self.model and self.language else {}

    @property
    def tested_file(self) -> str | None:
        """What the tests take a lone `model.py` or `model.cpp` to be called."""
        if not (self.model and self.language):
            return None
        beside = {file.stem for file in _sources_in(self.root)}
        if self.language == "python":
            text = "\n".join(self.tests.values())
            known = {*sys.stdlib_module_names, *packages_distributions(), *beside}
            imported = ",".join(re.findall(r"(?m)^(?:from|import) +(\w+(?:, *\w+)*)", text))
            stems = [name for name in re.findall(r"\w+", imported) if name not in known]
        elif self.language == "java":
            stems = re.findall(r"\bclass\s+(\w+)", text_of(self.model))
        else:
            stems = [
                Path(name).stem for name in LANGUAGES[self.language].syntax.names_used(text_of(self.model))
            ]
        return f"{stems[0]}{self.model.suffix}" if stems else None

    @property
    def is_program(self) -> bool:
        if self.language is None:
            return True
        kind = LANGUAGES[self.language]
        codes = map(kind.syntax.code_only, self.sources.values())
        is_script = kind.syntax.headers == () and self.language != "java"
        return any(kind.syntax.is_program(code) or (is_script and _SCRIPT.search(code)) for code in codes)

    @property
    def compiler_flags(self) -> list[str]:
        """The standard, the warnings and the libraries that a Makefile names."""
        makefile = self.root / "Makefile"
        lines = (
            re.findall(r"(?m)^(?:C|CXX|LD)(?:FLAGS|LIBS)\s*[:+?]?=([^#\n]*)", text_of(makefile))
            if makefile.is_file()
            else []
        )
        words = (word for line in lines for word in line.split())
        return list(
            dict.fromkeys(
                word for word in words if re.fullmatch(r"-(?:std=|ansi|pedantic|pthread|[WDl])[^$]*", word)
            )
        )

    @property
    def packages(self) -> list[str]:
        """Those that a Python model and its setup import, by the names that pip knows."""
        imports = r"(?m)^\s*(?:from|import)\s+([A-Za-z]\w*)"
        own = {**self.sources, **(read_program(self.setup, "python") if self.setup else {})}
        modules = {name for text in own.values() for name in re.findall(imports, text)}
        known = packages_distributions() if self.language == "python" and (modules or self.tests) else {}
        # What else the tests import is the student's.
        modules |= {
            name for text in self.tests.values() for name in re.findall(imports, text) if name in known
        }
        modules -= {*sys.stdlib_module_names, "pytest", *(Path(name).stem for name in own)}
        if self.language != "python" or not modules:
            return []
        return sorted({known.get(name, [name])[0] for name in modules})

    def _called(self, names: tuple[str, ...]) -> Path | None:
        paths = [*(path for path in sorted(self.root.iterdir()) if path.is_dir()), *_sources_in(self.root)]
        return next((path for name in names for path in paths if path.stem.lower() == name), None)


def _frameworks(file: Path) -> Sequence[type[Framework]]:
    return LANGUAGES[language_of(file.name) or ""].test_frameworks()


def _declared(file: Path, text: str) -> list[UnitTest]:
    """A file that takes its framework from a header of the course's does not say which that is."""
    frameworks = [kind({file.name: text}) for kind in _frameworks(file)]
    if any(each.is_own(file.name) for each in frameworks):
        return []
    try:
        used = [each for each in frameworks if each.is_used_by(text)] or frameworks
        return max((list(each.tests(file.name)) for each in used), key=len, default=[])
    except SyntaxError as error:
        raise UsageError(
            msg(
                "{file}:{line}: {error}; mend that line",
                file=str(file),
                line=error.lineno or 1,
                error=error.msg,
            )
        ) from None


def _is_for_tests(file: Path) -> bool:
    """A header, or a file that only starts the framework."""
    is_header = (syntax := syntax_of(file.name)) is not None and file.name.endswith(syntax.headers)
    return is_header or any(kind.is_used_by(text_of(file)) for kind in _frameworks(file))


def _sources_in(folder: Path) -> list[Path]:
    files = (file for file in sorted(folder.iterdir()) if file.is_file() and not file.name.startswith("."))
    return [file for file in files if language_of(file.name)]
