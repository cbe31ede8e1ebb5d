"""Several runs in one launch of the sandbox, which costs ten times what a small C program does."""

import signal
import struct
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from grader.cache import built_once
from grader.languages.base import shipped
from grader.languages.cpp.compiler import Compiler
from grader.languages.tools import Tools, write_files
from grader.sandbox.base import Command, Outcome, Sandbox
from grader.sandbox.running import OUT_OF_MEMORY

LONGEST_INPUT = 1 << 16
LEAST_CPU_SECONDS = 0.1  # twice what each.c allows a run
_CRASHES = (signal.SIGABRT, signal.SIGFPE, signal.SIGSEGV)
_REPORT = struct.Struct("3I")


def runner(tools: Tools, compiler: Compiler) -> Path:
    files = shipped("c/launcher")

    def build(folder: Path) -> None:
        write_files(folder, files)
        tools.run([[compiler.path, "-std=gnu11", "-O2", *files, "-o", "each"]], folder).insist("each.c")

    return built_once("c-quick", repr((compiler.identity, files)), build) / "each"


def run_each(
    sandbox: Sandbox, each: Path, command: Command, inputs: Sequence[bytes]
) -> Iterator[Outcome | None]:
    """An outcome is given only where a launch of its own would have given the same."""
    if command.limits.cpu_seconds < LEAST_CPU_SECONDS or max(map(len, inputs)) > LONGEST_INPUT:
        return
    together = replace(command, argv=(str(each), *command.argv), readable=(*command.readable, each.parent))
    told = sandbox.run(together, b"".join(struct.pack("I", len(data)) + data for data in inputs)).stdout
    at = 0
    while at + _REPORT.size <= len(told):
        status, *sizes = _REPORT.unpack_from(told, at)
        start = at + _REPORT.size
        if (at := start + sum(sizes)) > len(told):
            return
        yield _outcome(status, told[start : start + sizes[0]], told[start + sizes[0] : at])


def _outcome(status: int, stdout: bytes, stderr: bytes) -> Outcome | None:
    """None for a failure that the sandbox might put down to a limit, or take for a signal."""
    code, crash = status >> 8, status & 0x7F
    if status and (code >= 128 or crash not in (0, *_CRASHES) or OUT_OF_MEMORY.search(stdout + stderr)):
        return None
    return Outcome("signal" if crash else "exit", crash or code, stdout, stderr, 0.0)
