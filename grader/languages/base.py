"""How any language is asked to build a submission, and what comes back."""

import tempfile
from abc import ABC, abstractmethod
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from copy import copy
from dataclasses import dataclass, field, replace
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, ClassVar, Literal, NamedTuple

import msgspec

from grader.languages.edits import Edit, line_endings
from grader.languages.probes import ProbeSyntax
from grader.languages.syntax import Syntax
from grader.model.findings import Flag, Place, Setting
from grader.model.messages import Message, msg
from grader.model.result import INCOMPLETE, BuildLog
from grader.sandbox.base import Command, Limits, Outcome, Sandbox

if TYPE_CHECKING:
    from grader.languages.frameworks import Framework

COMPLETION_ROUNDS = 2
SWITCH = "DECKGRADER_EDIT"  # the environment variable that picks an edit of a `Switchable`


class BuildSettings(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """A language's keys of the rubric's `build` block, each with a default."""


@dataclass(frozen=True)
class Driver:
    """The course's side of a build, as file name to text. It is empty for a whole program."""

    # Files that see the student's declarations, and so are compiled for each submission.
    bound: Mapping[str, str] = field(default_factory=dict)
    # Files that do not, and so are built once.
    shared: Mapping[str, str] = field(default_factory=dict)
    # The script or class to start, where the language needs to be told.
    entry: str | None = None
    # The untouched skeleton. If that does not build either, a failure is the driver's own.
    starter: Mapping[str, str] = field(default_factory=dict)
    # What it needs of the machine: pip's names of Python packages, -l's of C and C++ libraries, or jars.
    libraries: tuple[str, ...] = ()
    # Set for an evaluator: the names that its calls use. C and C++ bind them as they build.
    called: tuple[str, ...] = ()
    # A shared C++ header that is slow to compile, and that each bound file may be given first.
    precompiled: str | None = None
    # A C++ class of numbers in the starter's header. While it is unchanged, containers' code is shared.
    vector_element: str | None = None
    # Built in its place for a submission that compiles, but lacks something that the bound files use.
    fallback: "Driver | None" = None

    @property
    def files(self) -> dict[str, str]:
        return {**self.shared, **self.bound}


@dataclass(frozen=True)
class Program:
    argv: tuple[str, ...]
    folder: Path
    readable: tuple[Path, ...] = ()
    env: Mapping[str, str] = field(default_factory=dict)
    reserves_address_space: bool = False
    encoding: str = "utf-8"  # of what it prints
    is_fallback: bool = False  # whether it was built with `Driver.fallback`

    def command(self, limits: Limits, *arguments: str, **env: str) -> Command:
        return Command(
            (*self.argv, *arguments),
            self.folder,
            limits,
            self.readable,
            {**self.env, **env},
            self.reserves_address_space,
        )


@dataclass(frozen=True)
class Build:
    program: Program | None
    log: BuildLog
    flags: tuple[Flag, ...] = ()
    # Set when the build failed here but might not with the course's own compiler.
    doubt: Message | None = None
    supplied: tuple[str, ...] = ()  # the functions that were missing, and were taken from the starter


@dataclass(frozen=True)
class Completion:
    """Sources with the starter's version of each function in `supplied`. Every line keeps its number."""

    sources: Mapping[str, str]
    supplied: tuple[str, ...] = ()


@dataclass(frozen=True)
class Switchable:
    """Many edits in one build. An edit that is neither in `numbers` nor `broken` needs a build of its own."""

    sources: Mapping[str, str]  # as they were built
    numbers: Mapping[int, int]  # by an edit's index: the value of `SWITCH` that picks it
    broken: frozenset[int]  # the indexes of those that do not compile


@dataclass(frozen=True)
class MemoryFault:
    message: Message
    place: Place


class MemoryChecker(ABC):
    """A build that looks for overruns and uninitialised reads."""

    logging: Program  # notes each, and goes on
    neutral: Program  # makes them harmless: variables start at zero, and arrays have room around them

    @abstractmethod
    def faults(self) -> list[MemoryFault]:
        """What the runs of `logging` have noted, in the order met."""


class DebuggerCommand(NamedTuple):
    argv: tuple[str, ...]
    env: Mapping[str, str]


# From the program's arguments, a file that holds its input, and whether a driver will name a failing call.
Debugger = Callable[[Sequence[str], Path, bool], DebuggerCommand]


@dataclass(frozen=True)
class Crash:
    """What a language's own report says of a crash, trimmed to the student's files."""

    cause: str
    report: str
    place: Place | None


@dataclass(frozen=True)
class Health:
    """One line of `grade doctor`."""

    state: Literal["ok", "note", "FAILED"]  # grading goes on despite a note
    subject: str
    found: Message
    remedy: Message | None = None


class Extras:
    """What an assignment needs installed beside a language. By default, nothing."""

    requirements: tuple[str, ...] = ()  # for pip

    def version(self) -> str:
        """Raises `MissingToolchain` if it is not installed."""
        return ""

    def install_script(self) -> str:
        """Shell commands that give it to the Gradescope image."""
        return ""


class Language(ABC):
    """Its package may also hold `call_driver/`, `evaluator/`, and the Gradescope image's `install.sh`."""

    name: ClassVar[str]  # that of its package
    suffixes: ClassVar[tuple[str, ...]]  # of the files that it builds, the usual one first
    syntax: ClassVar[Syntax]
    probes: ClassVar[ProbeSyntax | None] = None  # without them, hints point only at crashes
    settings_type: ClassVar[type[BuildSettings]] = BuildSettings
    # What to change in a rubric's settings, in turn, to build the course's own program on any machine.
    lenient_settings: ClassVar[tuple[Mapping[str, object], ...]] = ({},)

    only_on_request: ClassVar[bool] = False  # whether a rubric that names no files leaves it out

    main_file: ClassVar[str]  # the usual name of a whole program
    empty_program: ClassVar[str]  # NAME stands for its file's name, less the suffix
    empty_unit: ClassVar[str] = ""  # another source file that holds nothing yet
    hello_program: ClassVar[str]  # prints the line `hello`

    # For an assignment that calls single functions: what to start, where the language needs to be told,
    # and the CPU time for one call, of which an honest one needs a thousandth.
    call_entry: ClassVar[str | None] = None
    call_milliseconds: ClassVar[int] = 500

    # For `assignment: functions`: what to start in `evaluator/`, and whether a build binds the names called.
    evaluator_entry: ClassVar[str | None] = None
    binds_calls: ClassVar[bool] = False

    # Where there are memory faults: what makes the debugging build report them all, leaks too.
    memory_environment: ClassVar[Mapping[str, str]] = {}

    # What the search for a fix counts for one start of a small program, and for one `rebuild`, in
    # hundredths of a second. With None there is no search.
    search_costs: ClassVar[tuple[int, int] | None] = None

    def __init__(self, sandbox: Sandbox, settings: BuildSettings, compiler: Path | None = None) -> None:
        """`settings` is the rubric's whole `build` block."""
        self.sandbox = sandbox
        self.settings = settings
        self.compiler = compiler

    @classmethod
    def call_driver(cls) -> Mapping[str, str]:
        """The files that run cases of function calls, for an assignment's binding."""
        return shipped(f"{cls.name}/call_driver")

    @classmethod
    def evaluator(cls, called: Collection[str], setup: Mapping[str, str]) -> Driver:
        """What runs calls that it is sent as text, beside the course's `setup` files."""
        files = shipped(f"{cls.name}/evaluator")
        return Driver(setup, files, cls.evaluator_entry, called=tuple(sorted(called)))

    @classmethod
    def stubs(cls, model: Mapping[str, str], called: Collection[str]) -> Mapping[str, str]:
        """The model's files, with only what is called, and that left for students to write."""
        return {}

    @classmethod
    def test_frameworks(cls) -> Sequence[type["Framework"]]:
        """Those that a course's unit tests may be written for."""
        return ()

    @classmethod
    def install_script(cls) -> str:
        """Shell commands that give the Gradescope image this toolchain."""
        script = Path(__file__).parent / cls.name / "install.sh"
        return script.read_text(encoding="utf-8") if script.exists() else ""

    def terms(self) -> Message | None:
        """What a handout must say of these settings."""
        return None

    def requirements(self) -> tuple[str, ...]:
        """What pip must install for these settings."""
        return ()

    def require_named_toolchain(self) -> None:  # noqa: B027
        """Raise `MissingToolchain` if the user asked for a particular one, and it is not there."""

    def self_test(self) -> Iterator[Health]:
        """What `grade doctor` tries beyond `hello_program`."""
        yield from ()

    @abstractmethod
    def toolchain(self) -> str:
        """The compiler or interpreter and its version. Raises `MissingToolchain` if there is none."""

    @abstractmethod
    def build(self, sources: Mapping[str, str], driver: Driver, folder: Path) -> Build:
        """Build in the empty `folder`, inside the sandbox."""

    def build_completed(
        self, sources: Mapping[str, str], driver: Driver, folder: Path
    ) -> tuple[Mapping[str, str], Build]:
        """Build with the starter's version of any function that is missing. Returns the sources used."""
        first = build = self.build(sources, driver, _new_folder(folder))
        if driver.called and build.program:  # an evaluator says itself what is missing
            return sources, build
        done = Completion(sources)
        # A compiler's errors hide the linker's, so one round may not show all that is missing.
        for _ in range(COMPLETION_ROUNDS if driver.files else 0):
            if not (more := self.completed(done.sources, driver, build)).supplied:
                break
            done = Completion(more.sources, (*done.supplied, *more.supplied))
            build = self.build(done.sources, driver, _new_folder(folder))
            if build.program:
                return done.sources, replace(build, supplied=done.supplied)
        if self.binds_calls and driver.called and "deckgrader" in first.log.output:
            return sources, self._without_binding(sources, driver, folder, first)
        if driver.fallback and not first.program:
            build = self.build(sources, driver.fallback, _new_folder(folder))
            if build.program:
                lack = msg(
                    "Your files compile, but lack something that the course's code uses: {error}",
                    error=first.log.first_error(),
                )
                program, flag = replace(build.program, is_fallback=True), Flag("warning", INCOMPLETE, lack)
                return sources, replace(build, program=program, flags=(*build.flags, flag))
        return sources, first

    def rebuild(self, sources: Mapping[str, str], driver: Driver, folder: Path) -> bool:
        """Fill `folder` as `build` does, for sources that built before a small edit. It may check less."""
        return self.build(sources, driver, folder).program is not None

    def build_switchable(
        self, sources: Mapping[str, str], driver: Driver, edits: Sequence[tuple[str, Edit]], folder: Path
    ) -> Switchable | None:
        """Fill `folder` as `build` does, with all these edits of the files named, if that is quicker."""
        return None

    def build_repairs(
        self, sources: Mapping[str, str], driver: Driver, log: BuildLog
    ) -> Iterator[tuple[str, Edit]]:
        """Edits that may mend the first error, the likeliest first. By default, a line lacks its end."""
        place = next((each.place for each in log.diagnostics if each.severity == "error"), None)
        for file, text in sources.items() if self.syntax.grammar else ():
            line = place.line if place and place.file == file else None
            yield from ((file, edit) for edit in line_endings(text, self.syntax, line))

    def _without_binding(
        self, sources: Mapping[str, str], driver: Driver, folder: Path, first: Build
    ) -> Build:
        """The submission's own errors alone. If it has none, the failure may be the binding's."""
        alone = self.build(sources, replace(driver, called=("",)), _new_folder(folder))
        if not alone.program:
            return alone
        error = first.log.first_error()
        doubt = msg("The submission compiles, but not together with the course's code: {error}", error=error)
        return replace(first, doubt=doubt)

    def run_quickly(self, command: Command, inputs: Sequence[bytes]) -> Iterator[Outcome | None]:
        """A short cut to the outcomes of the first inputs, in an empty folder. The others are yet to run."""
        yield from ()

    def build_for_debugging(self, sources: Mapping[str, str], driver: Driver, folder: Path) -> Program | None:
        """A build whose crashes explain themselves on standard error, if the usual one's do not."""
        return None

    def debugger(self, sources: Mapping[str, str], driver: Driver, folder: Path) -> Debugger | None:
        """For sources that build. It may raise `MissingToolchain`."""
        return None

    def memory_checker(
        self, sources: Mapping[str, str], driver: Driver, folder: Path
    ) -> MemoryChecker | None:
        """None for a language without such faults, or a toolchain that can't find them."""
        return None

    def read_memory_fault(self, report: str, sources: Mapping[str, str]) -> MemoryFault | None:
        """From the standard error of a debugging build that ran with `memory_environment`."""
        return None

    def completed(self, sources: Mapping[str, str], driver: Driver, build: Build) -> Completion:
        """The sources of `build`, with the functions that they lack added from `driver.starter`."""
        return Completion(sources)

    def setting_that_builds(
        self, sources: Mapping[str, str], driver: Driver
    ) -> tuple[Setting, Message] | None:
        """For work that failed to build: what a TA could set so that it does, and the same in words."""
        return None

    def with_settings(self, values: Mapping[str, str]) -> tuple["Language", tuple[Setting, ...]]:
        """As a TA has set it for one student, and the settings that it took. It may raise `BadSetting`."""
        return self, ()

    def running_in(self, sandbox: Sandbox) -> "Language":
        other = copy(self)
        other.sandbox = sandbox
        return other

    @classmethod
    def described(cls, toolchain: str) -> Message | None:
        """What this language's `toolchain` returned, if it holds words to translate."""
        return None

    @abstractmethod
    def read_crash(self, report: str, sources: Mapping[str, str]) -> Crash | None:
        """Read a traceback or a sanitizer's report."""


class MissingToolchain(Exception):
    """The language is not installed here, which is never the student's fault."""

    def __init__(self, message: Message) -> None:
        super().__init__(message.say())
        self.message = message


class BadSetting(Exception):
    """What a TA set for one student can't be used."""

    def __init__(self, message: Message, setting: Setting) -> None:
        super().__init__(message.say())
        self.message, self.setting = message, setting


def _new_folder(parent: Path) -> Path:
    return Path(tempfile.mkdtemp(dir=parent))


@cache
def shipped(folder: str) -> dict[str, str]:
    """The text of the files in a folder of this package."""
    root = Path(__file__).parent / folder
    paths = sorted(path for path in root.rglob("*") if path.is_file() and "__pycache__" not in path.parts)
    return {path.relative_to(root).as_posix(): path.read_text(encoding="utf-8") for path in paths}
