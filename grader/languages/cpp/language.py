"""Chooses the compiler and flags for a submission, and turns the attempt into a verdict."""

from collections.abc import Mapping
from dataclasses import replace
from functools import cached_property
from pathlib import Path

from grader.languages.base import Build, Crash, Driver, Language, Program
from grader.languages.cpp import crashes
from grader.languages.cpp.building import PROGRAM, Builder
from grader.languages.cpp.compiler import Compiler, find_compiler
from grader.languages.cpp.diagnostics import read_remarks
from grader.languages.cpp.includes import UNIT_SUFFIXES
from grader.languages.tools import build_log


class Cpp(Language):
    name = "cpp"
    suffixes = (*UNIT_SUFFIXES, ".h", ".hpp")

    @cached_property
    def chosen(self) -> Compiler:
        return find_compiler(self.compiler)

    def toolchain(self) -> str:
        return f"{self.chosen.family} {self.chosen.version}"

    def _builder(self) -> Builder:
        flags = (f"-std={self.settings.standard}", *self.chosen.compile_flags, "-D_GLIBCXX_USE_CXX11_ABI=0")
        return Builder(self.sandbox, self.chosen, flags, link_flags=self.chosen.link_flags)

    def build(self, sources: Mapping[str, str], driver: Driver, folder: Path) -> Build:
        attempt = self._builder().build(sources, driver, folder)
        program = (
            None if attempt.failed_at else Program((str(folder / PROGRAM),), folder, self.chosen.readable)
        )
        return Build(
            program, build_log(attempt.run.stderr, [r.diagnostic for r in read_remarks(attempt.run.stderr)])
        )

    def build_for_debugging(self, sources: Mapping[str, str], driver: Driver, folder: Path) -> Program | None:
        builder = replace(
            self._builder(),
            extra_flags=crashes.FLAGS,
            link_flags=(crashes.SANITIZERS, "-no-pie"),
            precompile=False,
        )
        if builder.build(sources, driver, folder).failed_at:
            return None
        return Program((str(folder / PROGRAM),), folder, self.chosen.readable, crashes.ENVIRONMENT, True)

    def read_crash(self, report: str, sources: Mapping[str, str]) -> Crash | None:
        return crashes.read_crash(report, sources)
