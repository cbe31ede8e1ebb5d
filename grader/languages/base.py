"""How any language is asked to build a submission, and what comes back."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import ClassVar, Literal

import msgspec

from grader.languages.syntax import Syntax
from grader.model.findings import Flag, Place
from grader.model.messages import Message
from grader.model.result import BuildLog
from grader.sandbox.base import Command, Limits, Sandbox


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


class Language(ABC):
    """Its package may also hold `call_driver/`, and an `install.sh` for the Gradescope image."""

    name: ClassVar[str]  # that of its package
    suffixes: ClassVar[tuple[str, ...]]  # of the files that it builds, the usual one first
    syntax: ClassVar[Syntax]
    settings_type: ClassVar[type[BuildSettings]] = BuildSettings
    # A program that was written for any rubric builds under one of these.
    lenient_settings: ClassVar[tuple[Mapping[str, object], ...]] = ({},)

    main_file: ClassVar[str]  # the usual name of a whole program
    empty_program: ClassVar[str]  # NAME stands for its file's name, less the suffix
    hello_program: ClassVar[str]  # prints the line `hello`

    # For an assignment that calls single functions: what to start, where the language needs to be told,
    # and the CPU time for one call, of which an honest one needs a thousandth.
    call_entry: ClassVar[str | None] = None
    call_milliseconds: ClassVar[int] = 500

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
    def install_script(cls) -> str:
        """Shell commands that give the Gradescope image this toolchain."""
        script = Path(__file__).parent / cls.name / "install.sh"
        return script.read_text(encoding="utf-8") if script.exists() else ""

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

    def build_for_debugging(self, sources: Mapping[str, str], driver: Driver, folder: Path) -> Program | None:
        """A build whose crashes explain themselves on standard error, if the usual one's do not."""
        return None

    @abstractmethod
    def read_crash(self, report: str, sources: Mapping[str, str]) -> Crash | None:
        """Read a traceback or a sanitizer's report."""


class MissingToolchain(Exception):
    """The language is not installed here, which is never the student's fault."""

    def __init__(self, message: Message) -> None:
        super().__init__(message.say())
        self.message = message


@cache
def shipped(folder: str) -> dict[str, str]:
    """The text of the files in a folder of this package."""
    root = Path(__file__).parent / folder
    paths = sorted(path for path in root.rglob("*") if path.is_file() and "__pycache__" not in path.parts)
    return {path.relative_to(root).as_posix(): path.read_text(encoding="utf-8") for path in paths}
