"""What a sandbox is asked to run, and how the run ended."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from contextlib import AbstractContextManager
from copy import copy
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Annotated, Literal, Protocol

import msgspec

_Seconds = Annotated[float, msgspec.Meta(gt=0, le=1e6)]
_Count = Annotated[int, msgspec.Meta(gt=0, le=10**6)]


class Limits(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    cpu_seconds: _Seconds = 60  # of the command and all its children
    memory_mb: _Count = 512
    processes: _Count = 64
    output_mb: _Count = 64
    disk_mb: _Count = 64
    # Time spent asleep or blocked, counted anew for each input on a terminal. By default `cpu_seconds`.
    idle_seconds: _Seconds | None = None


@dataclass(frozen=True)
class Command:
    argv: tuple[str, ...]
    folder: Path  # the working directory, and the only place that can be written
    limits: Limits
    readable: tuple[Path, ...] = ()  # beyond the system's libraries and programs
    env: Mapping[str, str] = field(default_factory=dict)
    # Sanitizers, Node.js and the JVM map far more memory than they use.
    reserves_address_space: bool = False
    # A compiler runs nothing of the student's, so it is metered less often and needs no fixed addresses.
    is_build: bool = False


Ending = Literal["exit", "signal", "cpu", "wall", "memory", "processes", "output", "disk"]


@dataclass(frozen=True)
class Outcome:
    ending: Ending
    code: int  # the exit code, or the signal's number
    stdout: bytes
    stderr: bytes
    cpu_seconds: float


class Terminal(Protocol):
    """A program on a pseudo-terminal. Its standard error is on the terminal too."""

    @property
    def outcome(self) -> Outcome | None:
        """Set once `read` has seen the program end. Its `stdout` is all that the terminal showed."""

    def read(self) -> bytes:
        """Wait until the program is blocked reading its input, or has ended. Returns what is new."""

    def send(self, keys: str | bytes) -> None:
        """Type `keys`. A line needs its "\\n"; "\\x04" at the start of one is the end of the input."""

    def stop(self) -> Outcome:
        """Kill the program unless it has ended."""


class Sandbox(ABC):
    name: str
    hidden: tuple[Path, ...] = ()

    def hiding(self, *paths: Path) -> "Sandbox":
        """The same sandbox, where `paths` can't be read even if they lie inside a toolchain's folder."""
        other = copy(self)
        other.hidden = (*self.hidden, *(path.resolve() for path in paths))
        return other

    @abstractmethod
    def run(self, command: Command, stdin: bytes = b"") -> Outcome:
        """Run to the end and leave no process behind. The sandbox's own failure is a `GraderError`."""

    @abstractmethod
    def spawn(self, command: Command, *, echo: bool = True) -> AbstractContextManager[Terminal]:
        """Start on a pseudo-terminal. Leaving the block kills whatever still runs."""


@dataclass(frozen=True, kw_only=True)
class SandboxWrapper(Sandbox):
    """Passes every run on to `inner`. A subclass watches or adjusts them."""

    inner: Sandbox

    @property
    def name(self) -> str:  # type: ignore[override]
        return self.inner.name

    def hiding(self, *paths: Path) -> Sandbox:
        return replace(self, inner=self.inner.hiding(*paths))

    def run(self, command: Command, stdin: bytes = b"") -> Outcome:
        return self.inner.run(command, stdin)

    def spawn(self, command: Command, *, echo: bool = True) -> AbstractContextManager[Terminal]:
        return self.inner.spawn(command, echo=echo)
