"""Builds C. Finding the compiler, reading its messages and reading crashes are shared with C++."""

import dataclasses
import re
import shutil
import sys
from collections.abc import Collection, Iterator, Mapping, Sequence
from copy import copy
from functools import cached_property
from pathlib import Path
from typing import Literal, get_args

from grader.cache import built_once
from grader.languages.base import (
    Build,
    Completion,
    Crash,
    Debugger,
    Driver,
    Language,
    MemoryFault,
    MissingToolchain,
    Program,
    Switchable,
    shipped,
)
from grader.languages.c import batched_runs
from grader.languages.c.binding import bound
from grader.languages.c.grammar import GRAMMAR
from grader.languages.c.hints import header_for, hints
from grader.languages.cpp import build_repairs, crashes, debuggers, missing_functions, switchable
from grader.languages.cpp.building import PROGRAM, Builder, shared_optimization
from grader.languages.cpp.compiler import Compiler, inspect
from grader.languages.cpp.course_flags import CourseFlags, FlagSettings
from grader.languages.cpp.diagnostics import read_remarks
from grader.languages.cpp.includes import UNIT_SUFFIXES, units_of
from grader.languages.cpp.language import OUT_OF_ROOM, Cpp
from grader.languages.cpp.probes import CProbes
from grader.languages.cpp.stubs import stubs
from grader.languages.edits import Edit
from grader.languages.frameworks import Framework
from grader.languages.tools import (
    CHANGED_INTERFACE,
    NO_MISTAKE_NAMED,
    TOO_COSTLY,
    Step,
    ToolRun,
    Tools,
    as_argument,
    build_log,
    stopped_build,
    write_files,
)
from grader.model.findings import Flag
from grader.model.messages import Message, msg
from grader.model.result import BuildLog
from grader.sandbox.base import Command, Outcome
from grader.sandbox.scratch import scratch_folder

Standard = Literal["c90", "c99", "c11", "c17"]
# What the compilers of most courses take by default. A newer gcc's own default refuses older code.
USUAL_STANDARD = "gnu17"
CPP_STANDARD = "-std=gnu++17"  # for a driver
_RUNTIME = "deckgrader_runtime.cpp"  # which is valid C too


class CSettings(FlagSettings, frozen=True):
    standard: Standard = "c17"


class C(Language):
    name = "c"
    suffixes = (".c",)
    syntax = dataclasses.replace(
        Cpp.syntax, units=suffixes, headers=(".h",), built_as={}, grammar=GRAMMAR, highlighter="c"
    )
    probes = CProbes(".c", "1", "0")
    settings_type = CSettings
    only_on_request = True  # elsewhere a .c file is built as C++
    search_costs = (1, 8)
    main_file = "main.c"
    empty_program = "#include <stdio.h>\n\nint main(void) {\n    /* Your code here. */\n    return 0;\n}\n"
    empty_unit = "#include <stdio.h>\n"  # since -pedantic refuses an empty file
    memory_environment = crashes.MEMORY_ENVIRONMENT
    hello_program = '#include <stdio.h>\nint main(void) { puts("hello"); return 0; }\n'
    binds_calls = True

    @classmethod
    def evaluator(cls, called: Collection[str], setup: Mapping[str, str]) -> Driver:
        """That of C++, which is valid C too."""
        driver = Cpp.evaluator(called, setup)
        shared = {name.replace(".cpp", ".c"): text for name, text in driver.shared.items()}
        return dataclasses.replace(driver, shared=shared)

    @classmethod
    def stubs(cls, model: Mapping[str, str], called: Collection[str]) -> Mapping[str, str]:
        return stubs(model, called, GRAMMAR)

    @classmethod
    def test_frameworks(cls) -> tuple[type[Framework], ...]:
        return Cpp.test_frameworks()

    @cached_property
    def standard(self) -> str:
        stated = getattr(self.settings, "standard", None)
        return str(stated) if stated in get_args(Standard) else USUAL_STANDARD

    @cached_property
    def course_flags(self) -> CourseFlags:
        return CourseFlags.of(self.settings)

    @cached_property
    def chosen(self) -> Compiler:
        """`--compiler` names a C++ compiler, so it has no say here."""
        if not (path := shutil.which("gcc") or shutil.which("cc")):
            raise MissingToolchain(msg("C needs gcc, which is not installed. Install the package gcc."))
        compiler = inspect(path, "c")
        self.course_flags.require_known(self.sandbox, compiler, "c", self.standard)
        return compiler

    def terms(self) -> Message | None:
        return self.course_flags.terms("gcc", self.standard)

    def toolchain(self) -> str:
        flags = " ".join((self.standard, *self.course_flags.stated))
        return f"{self.chosen.family} {self.chosen.version} ({flags})"

    def build(self, sources: Mapping[str, str], driver: Driver, folder: Path) -> Build:
        run = self._build(sources, driver, folder)
        if stopped := stopped_build(run):
            return stopped
        diagnostics = [remark.diagnostic for remark in read_remarks(run.stderr)]
        if run.succeeded:
            set_aside = msg("Your own main function was set aside, and the course's was used.")
            flags = (Flag("repair", "own_main", set_aside),) if self._has_two_mains(sources, driver) else ()
            return Build(
                self.course_flags.able_to_run(self._program(folder)),
                build_log(run.stderr, diagnostics),
                flags,
            )
        errors = [each for each in diagnostics if each.severity == "error"]
        if OUT_OF_ROOM.search(run.stderr):
            return Build(None, build_log(run.stderr, diagnostics, [TOO_COSTLY]))
        advice = [*hints(errors, sources), *self.course_flags.hints(errors)]
        if errors and errors[0].place and errors[0].place.file in driver.files:
            advice = [CHANGED_INTERFACE]
        unexplained = not errors or "internal compiler error" in run.stderr
        return Build(
            None, build_log(run.stderr, diagnostics, advice), doubt=NO_MISTAKE_NAMED if unexplained else None
        )

    def build_switchable(
        self, sources: Mapping[str, str], driver: Driver, edits: Sequence[tuple[str, Edit]], folder: Path
    ) -> Switchable | None:
        quiet = self._with_flag(
            "-w"
        )  # or the course's flags might turn warnings about the copies into errors
        return switchable.build_switchable(
            sources, edits, GRAMMAR, lambda texts: quiet._build(texts, driver, folder)
        )

    def build_repairs(
        self, sources: Mapping[str, str], driver: Driver, log: BuildLog
    ) -> Iterator[tuple[str, Edit]]:
        def output() -> str:
            with scratch_folder() as folder:
                return self._with_flag(build_repairs.FIX_ITS)._build(sources, driver, folder).stderr

        errors = [each for each in log.diagnostics if each.severity == "error"]
        yield from build_repairs.build_repairs(sources, errors, GRAMMAR, header_for, output)
        yield from super().build_repairs(sources, driver, log)

    def run_quickly(self, command: Command, inputs: Sequence[bytes]) -> Iterator[Outcome | None]:
        if sys.platform == "linux":
            yield from batched_runs.run_each(
                self.sandbox, batched_runs.runner(self._tools, self.chosen), command, inputs
            )

    def build_for_debugging(self, sources: Mapping[str, str], driver: Driver, folder: Path) -> Program | None:
        if not self._build(sources, driver, folder, (*crashes.FLAGS, "-O0", "-w")).succeeded:
            return None
        return dataclasses.replace(
            self._program(folder), env=crashes.ENVIRONMENT, reserves_address_space=True
        )

    def debugger(self, sources: Mapping[str, str], driver: Driver, folder: Path) -> Debugger | None:
        if not self._build(sources, driver, folder, debuggers.FLAGS).succeeded:
            return None
        units = [name for name in sources if name.endswith(self.suffixes) and name not in driver.files]
        return debuggers.debugger(self._program(folder), units)

    def completed(self, sources: Mapping[str, str], driver: Driver, build: Build) -> Completion:
        if build.program:
            return Completion(sources)
        return missing_functions.completed(sources, driver.starter, build.log, self.suffixes)

    def read_memory_fault(self, report: str, sources: Mapping[str, str]) -> MemoryFault | None:
        return crashes.read_memory_fault(report, sources)

    def read_crash(self, report: str, sources: Mapping[str, str]) -> Crash | None:
        return crashes.read_crash(report, sources)

    def _with_flag(self, flag: str) -> "C":
        other = copy(self)
        other.chosen, other.course_flags = self.chosen, CourseFlags((*self.course_flags.stated, flag))
        return other

    def _build(
        self, sources: Mapping[str, str], driver: Driver, folder: Path, checks: Sequence[str] = ()
    ) -> ToolRun:
        """The course's flags are for the student's files alone, and `checks` for the bound ones too."""
        sources, driver = bound(sources, driver)
        sources = {name: text for name, text in sources.items() if name not in driver.files}
        write_files(folder, {**sources, **driver.bound})
        shared, compiler, files = self._shared(driver), self.chosen, {**sources, **driver.files}
        searched = ["-pipe", "-iquote", ".", "-iquote", str(shared)]
        own = [f"-std={self.standard}", *searched, *self.course_flags.compiling, *checks]
        units = [as_argument(unit) for unit in units_of(sources, files, self.suffixes)]
        libraries = [*self.course_flags.linking, *(f"-l{name}" for name in driver.libraries), "-lm"]
        if any(name.endswith(UNIT_SUFFIXES) for name in driver.files):
            libraries.append("-lstdc++")
        cached = (
            [shared, crashes.leak_check(self.sandbox, compiler)] if crashes.SANITIZERS in checks else [shared]
        )
        bound_units = _driver_units(driver.bound)
        if driver.precompiled:  # tests in C++, which a class shares as far as its headers are the same
            in_cpp = [unit for unit in bound_units if unit.endswith(UNIT_SUFFIXES)]
            builder = Builder(self.sandbox, compiler, (CPP_STANDARD, "-pipe"), extra_flags=tuple(checks))
            if compiled := builder.bound(in_cpp, _headers_only(sources), driver, files, shared):
                cached.append(compiled)
                bound_units = [unit for unit in bound_units if unit not in in_cpp]
        ready = (path for place in cached for path in sorted(place.glob("*.o")))
        linked: list[str | Path] = [*ready, *compiler.link_flags, *libraries]
        if not driver.files:
            step = [compiler.path, *own, "-xc", *units, "-xnone", *linked, "-o", PROGRAM]
            # Reading libm is a quarter of the link, and few programs use it.
            if not any("math.h" in text for text in sources.values()):
                run = self._tools.run([[word for word in step if word != "-lm"]], folder, cached)
                if not re.search("undefined (reference|symbol)", run.stderr):
                    return run
            return self._tools.run([step], folder, cached)

        objects = {f"student-{index}.o": unit for index, unit in enumerate(units)}
        steps: list[Step] = [[compiler.path, *own, "-xc", "-c", unit, "-o", o] for o, unit in objects.items()]
        if self._has_two_mains(sources, driver):
            steps += [[str(compiler.objcopy), "--localize-symbol=main", name] for name in objects]
        for index, unit in enumerate(bound_units):
            objects[f"bound-{index}.o"] = unit
            steps.append([compiler.path, *searched, *checks, *_dialect(unit), "-o", f"bound-{index}.o"])
        return self._tools.run(
            [
                *steps,
                [compiler.path, *self.course_flags.compiling, *checks, *objects, *linked, "-o", PROGRAM],
            ],
            folder,
            cached,
        )

    def _shared(self, driver: Driver) -> Path:
        files, level = {**shipped("cpp/runtime"), **driver.shared}, shared_optimization(driver)

        def build(folder: Path) -> None:
            write_files(folder, files)
            steps = [
                [self.chosen.path, level, "-iquote", ".", *_dialect(unit), "-o", f"shared-{index}.o"]
                for index, unit in enumerate(_driver_units(files))
            ]
            self._tools.run(steps, folder).insist("the course's driver")

        return built_once("c-shared", repr((self.chosen, files)), build)

    def _has_two_mains(self, sources: Mapping[str, str], driver: Driver) -> bool:
        own = (text for name, text in sources.items() if name not in driver.files)
        return all(any(map(self.syntax.is_program, texts)) for texts in (driver.files.values(), own))

    def _program(self, folder: Path) -> Program:
        library = self.chosen.library_folder
        return Program((str(folder / PROGRAM),), folder, (Path(library),) if library else ())

    @cached_property
    def _tools(self) -> Tools:
        return Tools(self.sandbox, self.chosen.readable, self.chosen.environment)


def _driver_units(files: Mapping[str, str]) -> list[str]:
    """A driver may be in C++, as the tests of C code often are."""
    return units_of(files, files, (".c", *UNIT_SUFFIXES))


def _headers_only(sources: Mapping[str, str]) -> dict[str, str]:
    return {name: text for name, text in sources.items() if not name.endswith(".c")}


def _dialect(unit: str) -> list[str]:
    is_c = unit == _RUNTIME or unit.endswith(".c")
    return [*((f"-std={USUAL_STANDARD}", "-xc") if is_c else (CPP_STANDARD, "-xc++")), "-c", unit]
