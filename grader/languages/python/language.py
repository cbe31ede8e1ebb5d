"""Python runs isolated: the standard library, the rubric's packages, the driver and the student's files."""

import ast
import keyword
import os
import platform
import re
import sys
import sysconfig
from collections.abc import Collection, Iterator, Mapping
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from textwrap import indent
from typing import Annotated

from msgspec import Meta

from grader.cache import built_once
from grader.languages.base import (
    Build,
    BuildSettings,
    Completion,
    Crash,
    Debugger,
    DebuggerCommand,
    Driver,
    Language,
    Program,
    shipped,
)
from grader.languages.edits import Edit
from grader.languages.frameworks import Framework
from grader.languages.python.build_repairs import build_repairs
from grader.languages.python.frameworks import Pytest
from grader.languages.python.grammar import GRAMMAR
from grader.languages.python.packages import ONE_THREAD, Packages, installed
from grader.languages.python.probes import PythonProbes
from grader.languages.python.stubs import stubs
from grader.languages.scripts import (
    MAX_FRAMES,
    NOTHING_TO_START,
    ending_of,
    files_in_use,
    is_named_by,
    is_undefined,
    main_file,
    own_file,
    own_files,
    reported,
    syntax_failure,
)
from grader.languages.syntax import QUOTED, Lexer, Syntax
from grader.languages.tools import (
    LOOKS_LIKE_CODE,
    UNCLOSED_BRACKET,
    Tools,
    build_log,
    shortened,
    stopped_build,
    write_files,
)
from grader.model.findings import Flag, Place
from grader.model.messages import Message, msg
from grader.model.result import BuildLog

# A virtual environment's own interpreter would look for the environment, which holds the grader.
INTERPRETER = os.path.realpath(getattr(sys, "_base_executable", sys.executable))
# Not -I, which would ignore the hash seed. The sandbox passes on no other variable.
PYTHON = (INTERPRETER, "-S", "-s", "-B", "-X", "utf8")
ENVIRONMENT = {"PYTHONHASHSEED": "0", "PYTHONIOENCODING": "utf-8:backslashreplace"}

_COMMENT = r"""#[^\n]*|\"\"\".*?(?:\"\"\"|\Z)|'''.*?(?:'''|\Z)"""  # or docstring
_CODING_LINE = re.compile(r"\A((?:[^\n]*\n)??[ \t]*#[^\n]*?coding[:=][ \t]*)[-\w.]+")
_FUNCTION_BODY = re.compile(r"(?m)^([ \t]*)def .*\n(?:(?:\1[ \t]+\S.*|[ \t]*)\n)*")
_AS_METHOD = "\nclass _Starter:\n{2}\n{0}.{1} = vars(_Starter)['{1}']\n"
_FRAME = re.compile(r'^  File "(?P<file>.*)", line (?P<line>\d+)(?P<rest>.*(?:\n    .*)*)', re.MULTILINE)


def code_only(text: str) -> str:
    def blank(match: re.Match[str]) -> str:
        spaces = re.sub(".", " ", match[0])
        return spaces if match[0][0] == "#" or len(spaces) < 2 else f'"{spaces[1:-1]}"'

    return re.sub(f"(?s){_COMMENT}|{QUOTED}", blank, text)


def modules_used(text: str) -> list[str]:
    imports = re.findall(r"(?m)^[ \t]*(?:from|import)[ \t]+([\w., ]+)", text)
    return re.findall(r"\w+", " ".join(imports))


def declared_as_utf8(text: str) -> str:
    return _CODING_LINE.sub(r"\1utf-8", text)


class PythonSettings(BuildSettings, frozen=True):
    packages: Annotated[tuple[str, ...], Meta(description="Python packages that students may import.")] = ()


class Python(Language):
    name = "python"
    suffixes = (".py",)
    syntax = Syntax(
        units=suffixes,
        lexer=Lexer(
            skipped=rf"{_COMMENT}|^[ \t]*(?:import |from \S+ import )[^\n]*",
            strings=rf"[fbr]{{0,2}}(?:{QUOTED})",
            keywords=frozenset((*keyword.kwlist, "self", "int", "bool", "float")),
        ),
        grammar=GRAMMAR,
        highlighter="python",
        code_only=code_only,
        names_used=modules_used,
        program_start=r'__name__\s*==\s*"',
        declared_as_utf8=declared_as_utf8,
        reflection=(
            r"\b(?:_getframe|__globals__|__closure__|__code__|__subclasses__|__import__|f_back|f_globals"
            r"|tb_frame|settrace|setprofile|sys\.modules)\b|\bfrom +sys +import +.*\bmodules\b"
            r"|^[ \t]*(?:from|import(?: +[\w. ]+,)*) +(?:inspect|ctypes|gc|importlib|__main__|reference)\b"
        ),
    )
    probes = PythonProbes()
    settings_type = PythonSettings
    search_costs = (4, 0)
    main_file = "main.py"
    empty_program = "# Your code here.\n"
    hello_program = 'print("hello")\n'
    call_entry = "deckgrader_binding.py"
    evaluator_entry = "deckgrader_evaluator.py"

    @classmethod
    def stubs(cls, model: Mapping[str, str], called: Collection[str]) -> Mapping[str, str]:
        return {name: stubs(text, called) for name, text in model.items()}

    @classmethod
    def test_frameworks(cls) -> tuple[type[Framework], ...]:
        return (Pytest,)

    def toolchain(self) -> str:
        packages = self._packages()
        return f"Python {platform.python_version()}" + (
            f" ({', '.join(packages.versions)})" if packages else ""
        )

    def terms(self) -> Message | None:
        if not (packages := ", ".join(self.requirements())):
            return None
        return msg("Besides the standard library, you may import {packages}.", packages=packages)

    def requirements(self) -> tuple[str, ...]:
        return tuple(getattr(self.settings, "packages", ()))

    def build(self, sources: Mapping[str, str], driver: Driver, folder: Path) -> Build:
        own = own_files(sources, driver, self.suffixes)
        entry = driver.entry or main_file(own, r"__name__\s*==")
        if entry is None:
            return NOTHING_TO_START
        shared = self._shared(driver)
        # The text was decoded on the way in, so a coding line no longer tells the truth.
        recoded = {name: declared_as_utf8(text) for name, text in own.items()}
        write_files(folder, {**sources, **recoded, **driver.bound})
        checked = [*files_in_use(own, driver, entry), *self._scripts(driver.bound)]
        run = self._tools.run([[*PYTHON, shared / "deckgrader_compile.py", *checked]], folder, [shared])
        if stopped := stopped_build(run):
            return stopped
        run.insist("the Python checker")

        if failure := syntax_failure(run.stdout, own, driver, _hints):
            return failure

        present = {Path(part).stem for name in (*own, *driver.files) for part in Path(name).parts}
        packages = self._packages(*driver.libraries)
        present |= packages.modules if packages else set()
        flags = tuple(
            Flag("warning", "missing_module", _missing(module, self.requirements()), place)
            for module, place in reported("import", run.stdout)
            if place.file in own and module not in {*present, *_importable()}
        )
        script = (shared if entry in driver.shared else folder) / entry
        argv = (*PYTHON, str(shared / "deckgrader_start.py"), str(script))
        program = Program(argv, folder, (*self._tools.readable, shared), ENVIRONMENT)
        if packages:
            linked = packages.linked()
            program = replace(
                program,
                readable=(*program.readable, linked, *packages.paths),
                env={**ENVIRONMENT, **ONE_THREAD, "PYTHONPATH": str(linked)},
            )
        return Build(program, build_log(run.stderr, ()), flags)

    def debugger(self, sources: Mapping[str, str], driver: Driver, folder: Path) -> Debugger | None:
        if (program := self.build(sources, driver, folder).program) is None:
            return None
        own = os.pathsep.join(str(folder / name) for name in own_files(sources, driver, self.suffixes))
        return lambda arguments, typed, has_stop: DebuggerCommand(
            (*program.argv, *arguments),
            {**program.env, "DECKGRADER_SOURCES": own, "DECKGRADER_INPUT": str(typed)},
        )

    def rebuild(self, sources: Mapping[str, str], driver: Driver, folder: Path) -> bool:
        """Bad syntax shows when the program starts."""
        own = own_files(sources, driver, self.suffixes)
        recoded = {name: declared_as_utf8(text) for name, text in own.items()}
        write_files(folder, {**sources, **recoded, **driver.bound})
        return True

    def build_repairs(
        self, sources: Mapping[str, str], driver: Driver, log: BuildLog
    ) -> Iterator[tuple[str, Edit]]:
        for error in log.diagnostics[:1]:
            if error.place and (file := error.place.file) in sources:
                yield from (
                    (file, edit) for edit in build_repairs(sources[file], error.text, error.place.line)
                )
        yield from super().build_repairs(sources, driver, log)

    def completed(self, sources: Mapping[str, str], driver: Driver, build: Build) -> Completion:
        code = "\n".join(map(code_only, sources.values()))
        outermost = _FUNCTION_BODY.sub("", code + "\n")
        changed, supplied = dict(sources), []
        for file, text in driver.starter.items() if build.program else ():
            for owner, function in _functions(text) if file in sources and file.endswith(".py") else ():
                is_task = _is_stub(function) or is_named_by(driver, function.name)
                if not (is_task and is_undefined(function.name, sources, code, outermost)):
                    continue
                if not owner:
                    changed[file] += f"\n{ast.unparse(function)}\n"
                elif re.search(rf"(?m)^class\s+{owner}\b", sources[file]):
                    changed[file] += _AS_METHOD.format(
                        owner, function.name, indent(ast.unparse(function), " ")
                    )
                else:
                    continue
                supplied.append(function.name)
        return Completion(changed, tuple(supplied))

    def read_crash(self, report: str, sources: Mapping[str, str]) -> Crash | None:
        report = ending_of(report)
        traceback = report.rpartition("Traceback (most recent call last):\n")[2]
        frames = list(_FRAME.finditer(traceback))
        if not frames:
            return None
        after = traceback[frames[-1].end() :].splitlines()
        cause = next((line for line in after if line and not line.startswith(" ")), "")[:300]
        own = [
            (Place(file, int(frame["line"])), frame["rest"])
            for frame in frames
            if (file := own_file(frame["file"], sources)) and "/lib/python" not in frame["file"]
        ]
        lines = list(dict.fromkeys(f'  File "{place.file}", line {place.line}{rest}' for place, rest in own))
        trimmed = "\n".join(["Traceback (most recent call last):", *lines[-MAX_FRAMES:], cause])
        return Crash(cause, shortened(trimmed), own[-1][0] if own else None)

    def _packages(self, *more: str) -> Packages | None:
        wanted = (*self.requirements(), *more)
        return installed(wanted) if wanted else None

    @cached_property
    def _tools(self) -> Tools:
        library = Path(sysconfig.get_path("stdlib"))
        # Beside the standard library are the shared libraries that the interpreter was linked with.
        return Tools(self.sandbox, (Path(INTERPRETER), library.resolve().parent), ENVIRONMENT)

    def _shared(self, driver: Driver) -> Path:
        files = {**shipped("python/runtime"), **driver.shared}

        def build(folder: Path) -> None:
            write_files(folder, files)
            run = self._tools.run([[*PYTHON, "deckgrader_compile.py", *self._scripts(files)]], folder)
            run.insist("the course's driver")
            syntax_failure(run.stdout, {}, Driver(shared=files), _hints)

        return built_once("python-shared", repr((INTERPRETER, sys.version, files)), build)

    def _scripts(self, files: Mapping[str, str]) -> list[str]:
        return [name for name in files if name.endswith(self.suffixes)]


def _functions(starter: str) -> Iterator[tuple[str, ast.FunctionDef]]:
    """Each with its class's name, if it is a method."""
    for node in ast.parse(starter).body:
        owner, members = (node.name, node.body) if isinstance(node, ast.ClassDef) else ("", [node])
        for member in members:
            if isinstance(member, ast.FunctionDef) and not member.name.startswith("_"):
                yield owner, member


def _is_stub(function: ast.FunctionDef) -> bool:
    """It uses no name, so at most it returns a constant."""
    return not any(isinstance(node, ast.Name) for statement in function.body for node in ast.walk(statement))


def _importable() -> set[str]:
    return {*sys.stdlib_module_names, "deckgrader_runtime"} - {"msvcrt", "winsound", "winreg"}


def _missing(module: str, packages: tuple[str, ...]) -> Message:
    if packages:
        return msg(
            "{module} cannot be imported in grading, which has only the standard library and {packages}.",
            module=module,
            packages=", ".join(packages),
        )
    return msg(
        "{module} cannot be imported in grading, which has only Python's standard library.", module=module
    )


def _hints(error: str, line: str) -> Iterator[Message]:
    if re.search(r"call to '(print|exec)'|exception types must be paren", error) or "<>" in line:
        yield msg("This is Python 2. Grading uses Python 3, where print is a function: print(text).")
    elif error.startswith("TabError"):
        yield msg("The indentation mixes tabs and spaces. Use spaces alone.")
    elif error.startswith("IndentationError"):
        yield msg("Lines of one block must be indented alike, and a line that ends in a colon needs a block.")
    elif re.search("invalid (non-printable )?character", error):
        yield LOOKS_LIKE_CODE
    elif "was never closed" in error:
        yield UNCLOSED_BRACKET
