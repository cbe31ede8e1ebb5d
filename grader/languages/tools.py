"""What every language needs for running its build tools inside the sandbox, and for their failures."""

import re
import shlex
import shutil
import subprocess
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from grader.cache import built_once
from grader.languages.base import Build
from grader.model.errors import GraderError
from grader.model.messages import Message, msg
from grader.model.result import BuildLog, Diagnostic
from grader.sandbox.base import Command, Ending, Limits, Sandbox

BUILD_LIMITS = Limits(cpu_seconds=30, memory_mb=1024, processes=64, output_mb=16, disk_mb=256)
MAX_LOG_CHARACTERS = 20_000
MAX_DIAGNOSTICS = 50
_NEARLY_FULL_BYTES = 32 << 20

Step = Sequence[str | Path]
CHANGED_INTERFACE = msg(
    "Your files compile, but the course's code cannot use them. "
    "Keep every class, member and signature of the starter as it was given."
)
LOOKS_LIKE_CODE = msg(
    "The line holds a character that only looks like code, such as a curly quote or a full-width space. "
    "Type the line again."
)
NO_MISTAKE_NAMED = msg("The compiler failed without naming a mistake in the submission.")
TOO_COSTLY = msg(
    "The build ran into a limit on time, memory or size. "
    "Look for an include, a macro or a template that never ends, or for a huge array."
)
UNCLOSED_BRACKET = msg("A bracket or a brace is opened and never closed.")


@dataclass(frozen=True)
class ToolRun:
    ending: Ending
    code: int
    stdout: str
    stderr: str

    @property
    def succeeded(self) -> bool:
        return self.ending == "exit" and self.code == 0

    def insist(self, what: str) -> None:
        """For work on the course's own files, whose failure is no student's."""
        if not self.succeeded:
            raise GraderError(f"{what} does not build ({self.ending} {self.code}):\n{shortened(self.stderr)}")


@dataclass(frozen=True)
class Tools:
    """A toolchain's place in the sandbox."""

    sandbox: Sandbox
    readable: tuple[Path, ...]
    env: Mapping[str, str]
    reserves_address_space: bool = False

    def run(self, steps: Sequence[Step], folder: Path, readable: Iterable[Path] = ()) -> ToolRun:
        """Run the steps until one fails, all in one launch of the sandbox."""
        commands = [tuple(map(str, step)) for step in steps]
        script = " && ".join(map(shlex.join, commands))
        command = Command(
            commands[0] if len(commands) == 1 else ("/bin/sh", "-c", script),
            folder,
            BUILD_LIMITS,
            tuple(dict.fromkeys((*self.readable, *readable))),
            {"TMPDIR": str(folder), **self.env},
            self.reserves_address_space,
            is_build=True,
        )
        outcome = self.sandbox.run(command)
        stdout, stderr = (data.decode(errors="backslashreplace") for data in (outcome.stdout, outcome.stderr))
        run = ToolRun(outcome.ending, outcome.code, stdout, stderr)
        if not run.succeeded and shutil.disk_usage(folder).free < _NEARLY_FULL_BYTES:
            raise GraderError(f"the disk that holds {folder} is full")
        return run


def write_files(folder: Path, files: Mapping[str, str]) -> None:
    for name, text in files.items():
        if Path(name).is_absolute() or ".." in Path(name).parts:
            raise GraderError(f"the file name {name!r} leads out of the build folder")
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(text.encode(errors="replace"))


def as_argument(name: str) -> str:
    """A student's file name, in a form that no tool takes for an option."""
    return f"./{name}" if name.startswith(("-", "@")) else name


def cached_files(name: str, files: Mapping[str, str]) -> Path:
    return built_once(name, repr(files), lambda folder: write_files(folder, files))


def version_of(*argv: str) -> str | None:
    """The first version number that an installed tool prints, or None if it does not run."""
    try:
        run = subprocess.run(argv, capture_output=True, text=True, errors="replace", timeout=120)
    except (OSError, subprocess.TimeoutExpired):
        return None
    version = re.search(r"^(?:javac |v)(\d[\d._]*)", run.stdout + run.stderr, re.MULTILINE)
    return version[1] if version and not run.returncode else None


def shortened(text: str) -> str:
    return text if len(text) <= MAX_LOG_CHARACTERS else text[:MAX_LOG_CHARACTERS] + "\n[...]\n"


def build_log(output: str, diagnostics: Iterable[Diagnostic], hints: Iterable[Message] = ()) -> BuildLog:
    distinct_hints = {repr(hint): hint for hint in hints}
    kept = tuple(dict.fromkeys(diagnostics))[:MAX_DIAGNOSTICS]
    return BuildLog(shortened(output), kept, tuple(distinct_hints.values())[:MAX_DIAGNOSTICS])


def stopped_build(run: ToolRun) -> Build | None:
    """The verdict on a build that the sandbox stopped, or that something else killed."""
    if run.ending == "exit":
        return None
    if run.ending in ("wall", "signal"):
        doubt = msg("The build was stopped before it finished. The machine may have been too busy.")
        return Build(None, build_log(run.stderr, ()), doubt=doubt)
    return Build(None, build_log(run.stderr, (), [TOO_COSTLY]))
