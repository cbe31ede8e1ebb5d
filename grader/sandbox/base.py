"""What a sandbox is asked to run, and how the run ended."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

import msgspec


class Limits(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    cpu_seconds: float = 60  # of the command and all its children
    memory_mb: int = 512
    processes: int = 64
    output_mb: int = 64
    disk_mb: int = 64


@dataclass(frozen=True)
class Command:
    argv: tuple[str, ...]
    folder: Path  # the working directory, and the only place that can be written
    limits: Limits
    readable: tuple[Path, ...] = ()  # beyond the system's libraries and programs
    env: Mapping[str, str] = field(default_factory=dict)
    # Sanitizers, Node.js and the JVM map far more memory than they use.
    reserves_address_space: bool = False


Ending = Literal["exit", "signal", "cpu", "wall", "memory", "processes", "output", "disk"]


@dataclass(frozen=True)
class Outcome:
    ending: Ending
    code: int  # the exit code, or the signal's number
    stdout: bytes
    stderr: bytes
    cpu_seconds: float


class Sandbox(ABC):
    name: str

    @abstractmethod
    def run(self, command: Command, stdin: bytes = b"") -> Outcome:
        """Run to the end and leave no process behind. The sandbox's own failure is a `GraderError`."""
