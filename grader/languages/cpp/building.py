"""Compiles and links with one set of flags, doing once whatever a class can share."""

import os
from collections.abc import Iterable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Literal, NamedTuple

from grader.cache import built_once
from grader.languages.base import Driver, shipped
from grader.languages.c_syntax import words
from grader.languages.cpp import binding, containers
from grader.languages.cpp.collisions import collisions, read_symbols
from grader.languages.cpp.compiler import Compiler
from grader.languages.cpp.includes import (
    UNIT_SUFFIXES,
    WORTH_PRECOMPILING,
    first_code_in,
    leading_headers,
    proven_by,
    units_of,
)
from grader.languages.tools import Step, ToolRun, Tools, as_argument, cached_files, write_files
from grader.sandbox.base import Sandbox

PROGRAM = "program"
MOST_AT_ONCE = 4
Stage = Literal["student", "driver", "link"]


@dataclass(frozen=True)
class Attempt:
    run: ToolRun
    failed_at: Stage | None
    renamed: tuple[str, ...] = ()


class _Containers(NamedTuple):
    declared: Path  # the header, which is the same under all flags
    code: Path  # the folder of the object


class _Vectors(NamedTuple):
    shared: _Containers
    element_header: str


class _BoundFailed(Exception):
    """Keeps a failure out of the cache."""


@dataclass(frozen=True)
class Builder:
    sandbox: Sandbox
    compiler: Compiler
    flags: tuple[str, ...]  # for every file
    header_folders: tuple[Path, ...] = ()  # searched before the compiler's own, but not for shared files
    extra_flags: tuple[str, ...] = ()  # likewise not for shared files
    link_flags: tuple[str, ...] = ()
    precompile: bool = True
    student_flags: tuple[str, ...] = ()  # for the student's own files alone
    libraries: tuple[str, ...] = ()  # flags that must follow the objects
    support: tuple[Path, ...] = ()  # folders that those flags read, and whose objects are linked in

    def build(self, sources: Mapping[str, str], driver: Driver, folder: Path) -> Attempt:
        sources, driver = binding.bound(sources, driver)
        sources = {name: text for name, text in sources.items() if name not in driver.files}
        files = {**shipped("cpp/runtime"), **sources, **driver.files}
        write_files(folder, {**sources, **driver.bound})
        units, bound_units = units_of(sources, files), units_of(driver.bound, files)
        own = _objects("student", units)
        proven = {header: seen for unit in bound_units for header, seen in proven_by(unit, files).items()}
        # Two at a time, since on a machine's first run everything waits for what these have to build.
        with ThreadPoolExecutor(1) as pool:
            vectors_made = pool.submit(self._vectors, driver, sources)
            shared = self._shared(driver)
            ready_vectors = vectors_made.result()
            compiling = partial(
                self._compiling, units, own, files, shared, self.student_flags, ready_vectors=ready_vectors
            )
            if_bound = pool.submit(compiling, proven=proven)
            bound = self.bound(bound_units, sources, driver, files, shared, ready_vectors)
        steps, readable = if_bound.result() if bound else compiling()

        fresh = [] if bound else _objects("bound", bound_units)
        for stale in (*own, *fresh, PROGRAM):
            (folder / stale).unlink(missing_ok=True)
        if fresh:
            more = self._compiling(
                bound_units, fresh, files, shared, precompile=False, first=driver.precompiled
            )
            steps, readable = steps + more[0], readable + more[1]
        cached = [shared, bound] if bound else [shared]
        # The student's objects come first, so that theirs is the copy of an inline function that is kept.
        places = [*reversed(cached), *self.support, *([ready_vectors.shared.code] if ready_vectors else [])]
        places += (place for place in dict.fromkeys(readable) if (place / containers.OBJECT).exists())
        ready = [path for place in places for path in sorted(place.glob("*.o"))]
        link = self._linking(
            [*own, *fresh, *ready, *self.libraries, *(f"-l{name}" for name in driver.libraries)]
        )
        run = self.run([*steps, *self._listing(own), link], folder, [*readable, *places])
        if not all((folder / name).exists() for name in own):
            return Attempt(run, "student")
        if not all((folder / name).exists() for name in fresh):
            return Attempt(run, "driver")

        renamed = self._clashing(run.stdout, cached, sources)
        if renamed and run.ending == "exit":
            options = [f"--redefine-sym={symbol}=deckgrader_student_{symbol}" for symbol in renamed]
            renaming = [[str(self.compiler.objcopy), *options, name] for name in own]
            again = self.run([*renaming, link], folder, places)
            run = ToolRun(again.ending, again.code, "", _before_linking(run.stderr) + again.stderr)
        return Attempt(run, None if run.succeeded else "link", tuple(renamed))

    def _shared(self, driver: Driver) -> Path:
        files = {**shipped("cpp/runtime"), **driver.shared}
        units = units_of(files, files)
        objects, level = _objects("shared", units), shared_optimization(driver)

        def build(folder: Path) -> None:
            write_files(folder, files)
            steps = [
                [self.compiler.path, *self.flags, level, "-iquote", ".", "-xc++", "-c", unit, "-o", target]
                for unit, target in zip(units, objects, strict=True)
            ]
            # Everything waits for this on a machine's first run, so it uses several cores.
            ways = min(os.cpu_count() or 1, MOST_AT_ONCE, len(steps))
            shares = [[*steps[way::ways], *self._listing(objects[way::ways])] for way in range(ways)]
            with ThreadPoolExecutor(ways) as pool:
                runs = list(pool.map(lambda share: self.run(share, folder), shares))
            for run in runs:
                run.insist("the course's driver")
            (folder / "symbols").write_text("".join(run.stdout for run in runs))

        return built_once("cpp-shared", repr((self.compiler, self.flags, files)), build)

    def _vectors(self, driver: Driver, sources: Mapping[str, str]) -> _Vectors | None:
        element = containers.unchanged_element(driver, sources) if self.precompile else None
        shared = element and self._containers(element.files())
        return _Vectors(shared, element.header) if element and shared else None

    def _containers(self, files: Mapping[str, str]) -> _Containers | None:
        """The student's flags, such as a sanitizer's, reach their code too."""
        flags = (*self.flags, *self.student_flags, "-O2")

        def build(folder: Path) -> None:
            write_files(folder, files)
            step = [self.compiler.path, *flags, "-c", containers.UNIT, "-o", containers.OBJECT]
            # From C++11 on, the library refuses this for a class that is only declared. None is shared.
            if (run := self.run([step], folder)).ending != "exit":
                run.insist("the C++ standard library")

        folder = built_once("cpp-containers", repr((self.compiler, flags, files)), build)
        if not (folder / containers.OBJECT).exists():
            return None
        return _Containers(cached_files("cpp-containers-source", files) / containers.HEADER, folder)

    def bound(
        self,
        units: list[str],
        sources: Mapping[str, str],
        driver: Driver,
        files: Mapping[str, str],
        shared: Path,
        ready_vectors: _Vectors | None = None,
    ) -> Path | None:
        """The bound objects, built where only the student's headers exist and so depending on no more."""
        if not units:
            return None
        inputs = {**_headers(sources), **driver.bound}
        objects, declared = _objects("bound", units), ready_vectors and ready_vectors.shared.declared

        def build(folder: Path) -> None:
            write_files(folder, inputs)
            steps, readable = self._compiling(
                units, objects, files, shared, first=driver.precompiled, ready_vectors=ready_vectors
            )
            run = self.run([*steps, *self._listing(objects)], folder, [*readable, shared])
            if not run.succeeded:
                raise _BoundFailed
            for name in inputs:
                (folder / name).unlink()
            (folder / "symbols").write_text(run.stdout)

        try:
            return built_once("cpp-bound", repr((shared, declared, self._unshared_flags(), inputs)), build)
        except _BoundFailed:
            return None

    def _precompiled(self, headers: set[str], flags: list[str], readable: list[Path]) -> Path:
        text = "".join(f"#include <{header}>\n" for header in sorted(headers))

        def build(folder: Path) -> None:
            write_files(folder, {"standard.h": text})
            # Not from standard.h: clang would look for that file in this folder, which is about to move.
            included = (word for header in sorted(headers) for word in ("-include", header))
            step = [self.compiler.path, *flags, *included, "-xc++-header", os.devnull, "-o", "standard.h.gch"]
            self.run([step], folder, readable).insist("the C++ standard library")

        return built_once("cpp-headers", repr((self.compiler.identity, flags, sorted(headers))), build)

    def _compiling(
        self,
        units: Sequence[str],
        objects: Sequence[str],
        files: Mapping[str, str],
        shared: Path,
        more_flags: Sequence[str] = (),
        proven: Mapping[str, frozenset[str]] | None = None,
        precompile: bool = True,
        first: str | None = None,
        ready_vectors: _Vectors | None = None,
    ) -> tuple[list[Step], list[Path]]:
        """The steps, and the folders of the headers that they read and of the containers that they need."""
        steps: list[Step] = []
        readable = []
        flags = [*self._unshared_flags(), *more_flags]
        for unit, target in zip(units, objects, strict=True):
            step: list[str | Path] = [self.compiler.path]
            is_bound = target.startswith("bound")
            leading = leading_headers(unit, files, proven or {}) if precompile and self.precompile else ()
            headers = WORTH_PRECOMPILING.intersection(leading)
            course_headers = [shared / first] if first else []
            if ready_vectors and "vector" in headers:
                fits = is_bound or first_code_in(unit, files) == ready_vectors.element_header
                course_headers += [ready_vectors.shared.declared] if fits else []
            if given := {*(() if first else headers), *map(str, course_headers)}:
                folders = [path.parent for path in course_headers]
                readable += [*folders, self._precompiled(given, flags, folders)]
                step += ["-include", readable[-1] / "standard.h"]
            step += [*flags, "-iquote", ".", "-iquote", shared]
            # After the flags, one of which may turn on the library's own checks.
            more = containers.of_ints(unit, files, leading) if ready_vectors and not is_bound else ()
            for each in filter(None, map(self._containers, more)):
                readable += [each.declared.parent, each.code]
                step += ["-include", each.declared]
            # The course's side may reach into its own classes, whatever the student made private.
            step += ["-fno-access-control"] if is_bound else []
            steps.append([*step, "-xc++", "-c", as_argument(unit), "-o", target])
        return steps, readable

    def _unshared_flags(self) -> list[str]:
        searched = (f"-isystem{folder}" for folder in self.header_folders)
        return [*self.flags, "-O0", *searched, *self.extra_flags]

    def _linking(self, objects: Iterable[str | Path]) -> Step:
        library = self.compiler.library_folder
        own_library = ["-Xlinker", "-rpath", "-Xlinker", library] if library else []
        return [self.compiler.path, *self.link_flags, *own_library, *objects, "-o", PROGRAM]

    def _listing(self, objects: Sequence[str]) -> list[Step]:
        """Not with nm, which takes ten times as long where it has plugins to load."""
        can_rename = self.compiler.readelf and self.compiler.objcopy and objects
        return [[str(self.compiler.readelf), "-sW", *objects]] if can_rename else []

    def _clashing(self, listing: str, cached: Iterable[Path], sources: Mapping[str, str]) -> list[str]:
        driver = read_symbols("".join((place / "symbols").read_text() for place in cached))
        return collisions(read_symbols(listing), driver, words("\n".join(_headers(sources).values())))

    def run(self, steps: Sequence[Step], folder: Path, readable: Iterable[Path] = ()) -> ToolRun:
        folders = (*self.compiler.readable, *self.header_folders, *self.support)
        return Tools(self.sandbox, folders, self.compiler.environment).run(steps, folder, readable)


def shared_optimization(driver: Driver) -> str:
    """A test framework takes far longer to optimize than its tests take to run."""
    return "-O0" if driver.precompiled else "-O2"


def _objects(owner: str, units: Sequence[str]) -> list[str]:
    return [f"{owner}-{index}.o" for index in range(len(units))]


def _headers(sources: Mapping[str, str]) -> dict[str, str]:
    return {name: text for name, text in sorted(sources.items()) if not name.lower().endswith(UNIT_SUFFIXES)}


def _before_linking(output: str) -> str:
    """The compiler's part of the output. The linker's begins with the first mention of an object."""
    lines = output.splitlines(keepends=True)
    end = next((index for index, line in enumerate(lines) if "student-0.o" in line or "/ld" in line), None)
    return "".join(lines[:end])
