"""The programs that hold the tests.

The engine builds the visible tests. The hidden ones are built apart, so that no compiler's message and no
running test can quote them under a visible item. If tests do not build together, each check's
are built alone.
"""

from collections.abc import Mapping
from contextlib import ExitStack, suppress
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

from grader.assignments.unit_tests.rules import UnitTestDeck
from grader.digests import needed_bytes
from grader.judging.assignment import Job
from grader.languages.base import Build, Program
from grader.languages.frameworks import UnitTest
from grader.sandbox.scratch import scratch_folder

if TYPE_CHECKING:
    from grader.assignments.unit_tests.assignment import UnitTests

Tests = tuple[UnitTest, ...]


class Builds:
    def __init__(self, assignment: "UnitTests", cleanup: ExitStack) -> None:
        self._assignment, self._cleanup = assignment, cleanup
        self._built: dict[Tests, Job[UnitTestDeck] | Build] = {}

    def holding(
        self, job: Job[UnitTestDeck], item: str, test: UnitTest
    ) -> tuple[Tests, Job[UnitTestDeck] | Build]:
        """The tests that are built with this one, and the job that runs them or else the failed build."""
        assignment = self._assignment
        is_hidden = test in assignment.hidden_tests
        together = assignment.hidden_tests if is_hidden else assignment.visible_tests
        if not (is_hidden or job.program.is_fallback):
            return together, job
        if is_hidden and isinstance(built := self._build(job, together), Job):
            return together, built
        alone = tuple(each for each in assignment.tests_of[item] if each in together)
        return alone, self._build(job, alone)

    def supply(self, program: Program, tests: Tests) -> None:
        """Puts the tests' data in the program's folder."""
        _copy(self._assignment.excerpt(tests)[1], program.folder)

    def _build(self, job: Job[UnitTestDeck], tests: Tests) -> Job[UnitTestDeck] | Build:
        if tests not in self._built:
            driver = self._assignment.driver_for(tests)

            @cache
            def debug_build() -> Program | None:
                return job.language.build_for_debugging(job.sources, driver, self._folder())

            build = job.language.build(job.sources, driver, self._folder())
            self._built[tests] = (
                replace(job, program=build.program, debug_build=debug_build) if build.program else build
            )
        return self._built[tests]

    def _folder(self) -> Path:
        return self._cleanup.enter_context(scratch_folder())


def _copy(data: Mapping[str, Path], folder: Path) -> None:
    """The program may have run there already, and left links."""
    for name, source in data.items():
        if (file := folder / name).resolve() == folder.resolve() / name:
            with suppress(FileExistsError, NotADirectoryError):
                file.parent.mkdir(parents=True, exist_ok=True)
                with file.open("xb") as copy:
                    copy.write(needed_bytes(source))
