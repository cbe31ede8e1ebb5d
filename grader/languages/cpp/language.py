"""Builds a submission as it is, then in other ways where the first failure is not the student's doing."""

import re
import shutil
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import suppress
from copy import copy
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Literal

import msgspec

from grader.cache import built_once
from grader.languages import c_syntax
from grader.languages.base import (
    BadSetting,
    Build,
    Completion,
    Crash,
    Debugger,
    Driver,
    Health,
    Language,
    MemoryChecker,
    MemoryFault,
    MissingToolchain,
    Program,
    Switchable,
)
from grader.languages.cpp import (
    build_repairs,
    crashes,
    debuggers,
    gxx48_stand_in,
    memory,
    missing_functions,
    switchable,
    windows,
)
from grader.languages.cpp.building import PROGRAM, Attempt, Builder
from grader.languages.cpp.compiler import Compiler, find_compiler, inspect
from grader.languages.cpp.course_flags import CourseFlags, FlagSettings
from grader.languages.cpp.diagnostics import CompilerMessage, read_remarks
from grader.languages.cpp.frameworks import Catch2, Doctest, GoogleTest
from grader.languages.cpp.grammar import GRAMMAR
from grader.languages.cpp.hints import doubt_about_the_course, header_for, hints
from grader.languages.cpp.includes import UNIT_SUFFIXES
from grader.languages.cpp.probes import CProbes
from grader.languages.cpp.stubs import stubs
from grader.languages.edits import Edit
from grader.languages.frameworks import Framework
from grader.languages.syntax import Syntax
from grader.languages.tools import CHANGED_INTERFACE, TOO_COSTLY, ToolRun, build_log, stopped_build
from grader.model.errors import GraderError, UsageError
from grader.model.findings import Flag, Setting
from grader.model.messages import Message, msg, verbatim
from grader.model.result import BuildLog
from grader.sandbox.scratch import scratch_folder

MAX_ATTEMPTS = 6
STANDARDS = ("gnu++98", "c++11", "c++14", "c++17", "c++20")
KNOWN_TO_GXX48 = STANDARDS[:2]
_STAND_IN = ", stand-in for g++ 4.8"
_LENIENT = {"allow_windows_code": True, "require_gxx48": False}
_STANDARD = Setting("standard", msg("C++ standard"), example="c++17")
OUT_OF_ROOM = re.compile(
    "out of memory|memory exhausted|Cannot allocate memory|bad_alloc|File size limit|File too large"
    "|CPU time limit|relocation (?:truncated|overflow)"
)


@dataclass(frozen=True)
class Variant:
    """One way to put a submission before the compiler."""

    sources: Mapping[str, str]
    flags: tuple[str, ...] = ()
    for_windows: bool = False
    encoding: str = "utf-8"
    precompile: bool = True


class CppSettings(FlagSettings, frozen=True):
    standard: Literal["gnu++98", "c++11", "c++14", "c++17", "c++20"] = "gnu++98"
    require_gxx48: bool = False
    allow_windows_code: bool = False


class Cpp(Language):
    name = "cpp"
    suffixes = (*UNIT_SUFFIXES, ".h", ".hpp")
    syntax = Syntax(
        units=(*UNIT_SUFFIXES, ".c"),
        headers=(".h", ".hpp", ".hh", ".hxx", ".inl", ".inc"),
        built_as={".c": ".cpp"},
        lexer=c_syntax.LEXER,
        grammar=GRAMMAR,
        highlighter="grader.languages.cpp.highlighting:CppHighlighter",
        code_only=c_syntax.code_only,
        names_used=re.compile(r'(?m)^[ \t]*#[ \t]*include[ \t]*"([^"\n]+)"').findall,
        program_start=r"\b(?:int|void|auto)\s+(?:main|_tmain|wmain)\s*\(|(?m:^main\s*\()",
        include_line=r'(?m)^([ \t]*#[ \t]*include[ \t]*)(["<])([^">\n]+)[">]',
        reflection=r"\b(?:dlsym|dlopen|asm|__asm(?:__)?|__builtin_(?:frame|return)_address)\b|/proc/self",
    )
    probes = CProbes(".cpp", "true", "false")
    settings_type = CppSettings
    lenient_settings = (_LENIENT, {**_LENIENT, "standard": "c++11"})
    memory_environment = crashes.MEMORY_ENVIRONMENT
    search_costs = (1, 40)
    main_file = "main.cpp"
    empty_program = "#include <iostream>\n\nint main() {\n    // Your code here.\n    return 0;\n}\n"
    # The header is one of those that are precompiled.
    hello_program = '#include <iostream>\nint main() { std::cout << "hello\\n"; }\n'
    binds_calls = True

    @classmethod
    def stubs(cls, model: Mapping[str, str], called: Collection[str]) -> Mapping[str, str]:
        return stubs(model, called, GRAMMAR)

    @classmethod
    def test_frameworks(cls) -> tuple[type[Framework], ...]:
        return (GoogleTest, Doctest, Catch2)

    @cached_property
    def options(self) -> CppSettings:
        stated = msgspec.structs.asdict(self.settings)
        if stated.get("standard") not in STANDARDS:  # it is C's
            stated.pop("standard", None)
        return CppSettings(**{key: stated[key] for key in CppSettings.__struct_fields__ if key in stated})

    @cached_property
    def course_flags(self) -> CourseFlags:
        return CourseFlags.of(self.settings)

    @property
    def _is_modern(self) -> bool:
        """Whether the rubric asks for the system's compiler as it is, and not for g++ 4.8."""
        return bool(self.options.flags) or self.options.standard not in KNOWN_TO_GXX48

    @cached_property
    def standard(self) -> str:
        """The rubric's, unless a TA has set a newer one for this student."""
        return self.options.standard

    def terms(self) -> Message | None:
        return self.course_flags.terms("g++", self.options.standard)

    def require_named_toolchain(self) -> None:
        if self.compiler or self.options.require_gxx48:
            self.toolchain()

    def self_test(self) -> Iterator[Health]:
        if self.chosen.is_gxx48:
            yield Health("ok", "g++ 4.8", verbatim(self.chosen.path))
        else:
            remedy = msg(
                "To use the real one, unpack its packages as docs/compilers.md says under `Getting g++ 4.8`, "
                "and name it with --compiler. That needs no root."
            )
            yield Health("note", "g++ 4.8", msg("{path} stands in for it.", path=self.chosen.path), remedy)
        yield crashes.health(self)
        if self._memory_builder:
            yield Health("ok", "memory", msg("Reports will warn of overruns and uninitialised variables."))
        else:
            found = msg("Reports can't warn of overruns and uninitialised variables. Grades are the same.")
            yield Health("note", "memory", found, msg("Install a recent g++ with its libasan and libubsan."))
        if "-fuse-ld=gold" in self.chosen.link_flags:
            yield Health("ok", "gold", msg("The faster linker is in use."))
        else:
            remedy = msg("Install the package that holds ld.gold: binutils-gold, or binutils.")
            yield Health("note", "gold", msg("Linking is slower without it. Grades are the same."), remedy)

    @cached_property
    def chosen(self) -> Compiler:
        compiler = find_compiler(
            self.compiler, prefer_gxx48=self.options.require_gxx48 or not self._is_modern
        )
        if self._is_modern:
            self.course_flags.require_known(self.sandbox, compiler, "c++", self.options.standard)
        if self.options.require_gxx48 and not compiler.is_gxx48:
            raise MissingToolchain(
                msg(
                    "The rubric requires g++ 4.8, but {path} is version {version}. "
                    "Name a g++ 4.8 with --compiler.",
                    path=compiler.path,
                    version=compiler.version,
                )
            )
        return compiler

    def toolchain(self) -> str:
        role = _STAND_IN if self._stands_in(self.chosen) else ""
        flags = " ".join((self.standard, *self.course_flags.stated))
        return f"{self.chosen.family} {self.chosen.version} ({flags}{role})"

    @classmethod
    def described(cls, toolchain: str) -> Message | None:
        if parts := re.fullmatch(rf"(.*) \((.*){re.escape(_STAND_IN)}\)", toolchain):
            return msg("{compiler} ({standard}, stand-in for g++ 4.8)", compiler=parts[1], standard=parts[2])
        return None

    def build(self, sources: Mapping[str, str], driver: Driver, folder: Path) -> Build:
        builder = self._builder(self.chosen)
        variant, attempt = self._settle(builder, sources, driver, folder)
        if stopped := stopped_build(attempt.run):
            return stopped
        if attempt.failed_at == "driver" and driver.fallback:
            # This is shown only if the fallback fails too, so the fault is in the student's headers.
            attempt = replace(attempt, failed_at="student")
        if attempt.failed_at == "driver" and driver.starter:
            _insist_on_starter(builder, driver)

        remarks = read_remarks(attempt.run.stderr)
        errors = [remark for remark in remarks if remark.is_error]
        standing_in = self._stands_in(self.chosen)
        refused = (
            list(dict.fromkeys(gxx48_stand_in.refusals(variant.sources, remarks))) if standing_in else []
        )
        output = gxx48_stand_in.as_from_gxx48(attempt.run.stderr, refused)
        diagnostics = [
            *refused,
            *(remark.diagnostic for remark in remarks if not gxx48_stand_in.is_bait(remark)),
        ]
        flags = tuple(gxx48_stand_in.suspicions(sources, self.standard)) if standing_in else ()
        if not (attempt.failed_at or refused):
            program = self.course_flags.able_to_run(self._program(self.chosen, variant, driver, folder))
            return Build(
                program, build_log(output, diagnostics), (*_flags(variant, attempt, remarks), *flags)
            )

        advice = hints([*refused, *(error.diagnostic for error in errors)], sources, self.standard)
        advice += self.course_flags.hints(error.diagnostic for error in errors)
        doubt = None
        if OUT_OF_ROOM.search(output):
            advice = [TOO_COSTLY]
        elif not refused:
            doubt = doubt_about_the_course(attempt, errors, driver)
            doubt = doubt or (gxx48_stand_in.doubt(sources, errors) if standing_in else None)
        if attempt.failed_at == "driver":
            in_header = any(e.diagnostic.place and e.diagnostic.place.file in sources for e in errors)
            advice = [CHANGED_INTERFACE, *(advice if in_header else ())]
        return Build(None, build_log(output, diagnostics, advice), flags, doubt)

    def build_switchable(
        self, sources: Mapping[str, str], driver: Driver, edits: Sequence[tuple[str, Edit]], folder: Path
    ) -> Switchable | None:
        builder = self._builder(self.chosen)
        if builder.student_flags:  # which may turn warnings about the copies into errors
            builder = replace(builder, student_flags=(*builder.student_flags, "-w"))

        def build(texts: Mapping[str, str]) -> ToolRun:
            return self._settle(builder, texts, driver, folder)[1].run

        return switchable.build_switchable(sources, edits, GRAMMAR, build, tables=True)

    def build_repairs(
        self, sources: Mapping[str, str], driver: Driver, log: BuildLog
    ) -> Iterator[tuple[str, Edit]]:
        def output() -> str:
            """g++ 4.8 has no fix-its, so the system's compiler is asked."""
            builder = self._builder(next(self._sanitizing_compilers(), self.chosen))
            flags = (*builder.student_flags, build_repairs.FIX_ITS)
            with scratch_folder() as folder:
                asking = replace(builder, student_flags=flags, precompile=False)
                return self._settle(asking, sources, driver, folder)[1].run.stderr

        errors = [each for each in log.diagnostics if each.severity == "error"]
        yield from build_repairs.build_repairs(sources, errors, GRAMMAR, header_for, output)
        yield from super().build_repairs(sources, driver, log)

    def build_for_debugging(self, sources: Mapping[str, str], driver: Driver, folder: Path) -> Program | None:
        for compiler in self._sanitizing_compilers():
            usual = self._builder(compiler)
            builder = replace(
                usual,
                extra_flags=(*usual.extra_flags, *crashes.FLAGS),
                student_flags=(*usual.student_flags, "-O0", "-w"),
                link_flags=(crashes.SANITIZERS, *usual.link_flags),
                precompile=False,
                support=(crashes.leak_check(self.sandbox, compiler),),
            )
            variant, attempt = self._settle(builder, sources, driver, folder)
            if not attempt.failed_at:
                program = self._program(compiler, variant, driver, folder)
                return replace(program, env=crashes.ENVIRONMENT, reserves_address_space=True)
        return None

    def debugger(self, sources: Mapping[str, str], driver: Driver, folder: Path) -> Debugger | None:
        usual = self._builder(self.chosen)
        builder = replace(usual, student_flags=(*usual.student_flags, *debuggers.FLAGS), precompile=False)
        variant, attempt = self._settle(builder, sources, driver, folder)
        units = [name for name in sources if name.endswith(UNIT_SUFFIXES) and name not in driver.files]
        program = self._program(self.chosen, variant, driver, folder)
        return None if attempt.failed_at else debuggers.debugger(program, units or list(sources))

    def memory_checker(
        self, sources: Mapping[str, str], driver: Driver, folder: Path
    ) -> MemoryChecker | None:
        if builder := self._memory_builder:
            # The markers are placed by patterns, which odd code can mislead.
            for texts, variables in (memory.marked(sources), (sources, [])):
                variant, attempt = self._settle(builder, texts, driver, folder)
                if not attempt.failed_at:
                    program = self._program(builder.compiler, variant, driver, folder)
                    return memory.Checker(program, builder, sources, variables)
        return None

    def completed(self, sources: Mapping[str, str], driver: Driver, build: Build) -> Completion:
        return (
            Completion(sources)
            if build.program
            else missing_functions.completed(sources, driver.starter, build.log)
        )

    def setting_that_builds(
        self, sources: Mapping[str, str], driver: Driver
    ) -> tuple[Setting, Message] | None:
        for standard in STANDARDS[STANDARDS.index(self.standard) + 1 :]:
            if self._under(standard)._builds(sources, driver):
                words = msg(
                    "The submission builds as {newer}, but not as {standard}, which the course asks for.",
                    newer=standard,
                    standard=self.standard,
                )
                return msgspec.structs.replace(_STANDARD, suggested=standard), words
        return None

    def with_settings(self, values: Mapping[str, str]) -> tuple[Language, tuple[Setting, ...]]:
        if (standard := values.get(_STANDARD.key)) is None:
            return self, ()
        if standard.lower() not in STANDARDS:
            known = ", ".join(STANDARDS)
            raise BadSetting(
                msg("{name} is none of the standards {known}.", name=standard, known=known), _STANDARD
            )
        return self._under(standard.lower()), (_STANDARD,)

    def read_memory_fault(self, report: str, sources: Mapping[str, str]) -> MemoryFault | None:
        return crashes.read_memory_fault(report, sources)

    def read_crash(self, report: str, sources: Mapping[str, str]) -> Crash | None:
        return crashes.read_crash(report, sources)

    @property
    def _memory_builder(self) -> Builder | None:
        builders = (memory.checking(self._builder(compiler)) for compiler in self._sanitizing_compilers())
        return next(filter(None, builders), None)

    def _under(self, standard: str) -> "Cpp":
        other = copy(self)
        other.standard = standard
        if standard not in KNOWN_TO_GXX48 and self.chosen.is_gxx48:
            other.chosen = next(self._sanitizing_compilers(), self.chosen)
        return other

    def _builds(self, sources: Mapping[str, str], driver: Driver) -> bool:
        """The student's files alone come first, so that no driver is built for a standard in vain."""
        headers = {name: text for name, text in driver.files.items() if not name.endswith(UNIT_SUFFIXES)}
        alone = replace(self._builder(self.chosen), precompile=False)
        try:
            with scratch_folder() as folder:
                if self._settle(alone, sources, Driver(headers), folder)[1].failed_at == "student":
                    return False
            with scratch_folder() as folder:
                return self.build_completed(sources, driver, folder)[1].program is not None
        except GraderError:  # the compiler or the driver does not know this standard
            return False

    def _stands_in(self, compiler: Compiler) -> bool:
        return not (compiler.is_gxx48 or self._is_modern) and self.standard in KNOWN_TO_GXX48

    def _sanitizing_compilers(self) -> Iterator[Compiler]:
        """The system's g++ comes first: an old compiler's sanitizers are missing, or fail on a new kernel."""
        if (system := shutil.which("g++")) and system != self.chosen.path:
            with suppress(UsageError):
                yield inspect(system)
        if not self.chosen.is_gxx48:
            yield self.chosen

    def _builder(self, compiler: Compiler) -> Builder:
        course = self.course_flags
        flags = (f"-std={self.standard}", "-pipe", *(() if self._is_modern else compiler.compile_flags))
        builder = Builder(
            self.sandbox,
            compiler,
            flags,
            (),
            ("-Wreturn-type",),
            (*compiler.link_flags, *course.compiling),
            student_flags=course.compiling,
            libraries=course.linking,
        )
        return (
            gxx48_stand_in.builder_like_gxx48(builder, self.standard)
            if self._stands_in(compiler)
            else builder
        )

    def _settle(
        self, builder: Builder, sources: Mapping[str, str], driver: Driver, folder: Path
    ) -> tuple[Variant, Attempt]:
        """The variant that builds, or else the last one tried."""
        variant = Variant(sources)
        if self.options.allow_windows_code and windows.is_written_for_windows(sources):
            variant = _for_windows(variant)
        if windows.has_wide_character(sources):
            variant = _in_code_page(variant, windows.SINGLE_BYTE)
        for _ in range(MAX_ATTEMPTS):
            tried, attempt = variant, _adjusted(builder, variant).build(variant.sources, driver, folder)
            if (
                not attempt.failed_at
                or attempt.run.ending != "exit"
                or OUT_OF_ROOM.search(attempt.run.stderr)
            ):
                break
            variant = next(
                (other for other in self._alternatives(builder, tried, attempt) if other != tried), tried
            )
            if variant == tried:
                break
        return tried, attempt

    def _alternatives(self, builder: Builder, variant: Variant, attempt: Attempt) -> Iterator[Variant]:
        errors = [remark for remark in read_remarks(attempt.run.stderr) if remark.is_error]
        # A header given early can make a name ambiguous that was not so where the student used it,
        # or instantiate what the student specializes.
        if any(re.search("ambiguous|after instantiation", error.diagnostic.text) for error in errors):
            yield replace(variant, precompile=False)
        if variant.encoding == "utf-8" and windows.TOO_LONG.search(attempt.run.stderr):
            yield _in_code_page(variant, windows.ANY_WIDTH)
        if self._stands_in(builder.compiler):
            yield replace(variant, sources=gxx48_stand_in.rewritten(variant.sources, errors))
            yield replace(
                variant, flags=tuple(dict.fromkeys((*variant.flags, *gxx48_stand_in.flags_for(errors))))
            )
        if variant.for_windows:
            yield replace(variant, sources=windows.without_posix_names(variant.sources, errors))
        elif self.options.allow_windows_code and attempt.failed_at == "student":
            yield _for_windows(variant)

    @staticmethod
    def _program(compiler: Compiler, variant: Variant, driver: Driver, folder: Path) -> Program:
        # A driver forks many times, and each child would look up the library's symbols again.
        env = {"LD_BIND_NOW": "1"} if driver.files else {}
        return Program((str(folder / PROGRAM),), folder, compiler.readable, env, encoding=variant.encoding)


def _for_windows(variant: Variant) -> Variant:
    return replace(variant, sources=windows.adapted(variant.sources), for_windows=True)


def _in_code_page(variant: Variant, candidates: Sequence[str]) -> Variant:
    found = windows.in_code_page(variant.sources, candidates)
    return replace(variant, sources=found[0], encoding=found[1]) if found else variant


def _adjusted(builder: Builder, variant: Variant) -> Builder:
    folders, flags = ((windows.headers_folder(),), windows.FLAGS) if variant.for_windows else ((), ())
    return replace(
        builder,
        header_folders=(*builder.header_folders, *folders),
        extra_flags=(*builder.extra_flags, *variant.flags, *flags),
        precompile=builder.precompile and variant.precompile and not (variant.flags or variant.for_windows),
    )


def _insist_on_starter(builder: Builder, driver: Driver) -> None:
    def build(folder: Path) -> None:
        attempt = builder.build(driver.starter, driver, folder)
        if attempt.failed_at == "driver":
            errors = (remark.diagnostic for remark in read_remarks(attempt.run.stderr) if remark.is_error)
            placed = (
                f"{error.place.file}:{error.place.line}: {error.text}" for error in errors if error.place
            )
            cause = next(placed, attempt.run.stderr)
            raise GraderError(f"the course's driver does not compile with its own starter: {cause}")

    built_once("cpp-starter", repr((builder.compiler.identity, builder.flags, driver)), build)


def _flags(variant: Variant, attempt: Attempt, remarks: Sequence[CompilerMessage]) -> Iterator[Flag]:
    if variant.for_windows:
        yield Flag("repair", "windows_code", msg("Built with replacements for what only Windows has."))
    if "main" in attempt.renamed:
        yield Flag(
            "repair", "own_main", msg("Your own main function was set aside, and the course's was used.")
        )
    places = (r.diagnostic.place for r in remarks if "-Wreturn-type" in r.diagnostic.text)
    for place in dict.fromkeys(place for place in places if place and place.file in variant.sources):
        message = msg(
            "This function can end without returning a value. What its caller gets is then left to chance."
        )
        yield Flag("warning", "missing_return", message, place)
