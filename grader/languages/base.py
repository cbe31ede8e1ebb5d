"""How any language is asked to build a submission, and what comes back."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import ClassVar, Literal

import msgspec

from grader.model.findings import Flag, Place
from grader.model.messages import Message
from grader.model.result import BuildLog
from grader.sandbox.base import Command, Limits, Sandbox


class BuildSettings(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """The rubric's `build` block."""

    standard: Literal["gnu++98", "c++11"] = "gnu++98"
    require_gxx48: bool = False
    allow_windows_code: bool = False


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


class Language(ABC):
    name: ClassVar[str]
    suffixes: ClassVar[tuple[str, ...]]

    def __init__(self, sandbox: Sandbox, settings: BuildSettings, compiler: Path | None = None) -> None:
        self.sandbox = sandbox
        self.settings = settings
        self.compiler = compiler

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
