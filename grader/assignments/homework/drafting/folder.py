"""What an instructor's folder holds."""

import re
import sys
from dataclasses import dataclass
from functools import cached_property
from importlib.metadata import packages_distributions
from pathlib import Path

from grader.assignments.homework.model import only_language, read_program
from grader.formats import limits
from grader.formats.text import decode, read_users_file
from grader.languages.registry import LANGUAGES, language_of
from grader.model.errors import UsageError
from grader.model.messages import msg

MODEL_NAMES = ("model", "solution", "reference", "answer")
STARTER_NAMES = ("starter", "skeleton")
TEST_FOLDERS = ("test", "tests")
_TESTS = re.compile(
    r"(?m)^\s*(?:(?:async )?def test|TEST(?:_F|_P|_CASE)?\s*\(|SCENARIO\s*\(|@(?:Parameterized)?Test\b)"
)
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
        return {file: text for file in files if _TESTS.search(text := text_of(file))}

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
    def model(self) -> Path | None:
        if self.named_model:
            if not self.named_model.exists():
                raise UsageError(msg("--model: there is no {path}", path=str(self.named_model)))
            return self.named_model
        others = [file for file in _sources_in(self.root) if file not in (*self.tests, self.starter)]
        others = [file for file in others if file.name not in ("conftest.py", "setup.py")]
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
        """Those that a Python model imports, by the names that pip knows."""
        imports = r"(?m)^\s*(?:from|import)\s+([A-Za-z]\w*)"
        modules = {name for text in self.sources.values() for name in re.findall(imports, text)}
        modules -= {*sys.stdlib_module_names, *(Path(name).stem for name in self.sources)}
        if self.language != "python" or not modules:
            return []
        known = packages_distributions()
        return sorted({known.get(name, [name])[0] for name in modules})

    def _called(self, names: tuple[str, ...]) -> Path | None:
        paths = [*(path for path in sorted(self.root.iterdir()) if path.is_dir()), *_sources_in(self.root)]
        return next((path for name in names for path in paths if path.stem.lower() == name), None)


def _sources_in(folder: Path) -> list[Path]:
    files = (file for file in sorted(folder.iterdir()) if file.is_file() and not file.name.startswith("."))
    return [file for file in files if language_of(file.name)]
