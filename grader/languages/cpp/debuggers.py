"""Starts gdb or lldb on a C or C++ program, and lets it run until the student's code is entered."""

import shlex
import shutil
import sys
from collections.abc import Callable, Sequence
from pathlib import Path

from grader.languages.base import Debugger, DebuggerCommand, MissingToolchain, Program
from grader.model.messages import msg

FLAGS = ("-g", "-O0", "-w")
_FAILING_CALL = "deckgrader_failing_call"  # the run time calls it just before that call


def debugger(program: Program, units: Sequence[str]) -> Debugger:
    """`program` must be built with -g, and `units` are the student's own."""
    commands_for, path = _installed()

    def command(arguments: Sequence[str], typed: Path, has_stop: bool) -> DebuggerCommand:
        argv = commands_for(program.argv[0], arguments, typed, units, has_stop)
        return DebuggerCommand((path, *argv), program.env)

    return command


def _gdb(program: str, arguments: Sequence[str], typed: Path, units: Sequence[str], stop: bool) -> list[str]:
    # Names that start with an underscore are the compiler's. The pipe hides a line for each breakpoint.
    in_own_code = [f"pipe -d ||| rbreak {unit}:^[^_] ||| cat >/dev/null" for unit in units]
    run = f"run {shlex.join(arguments)} < {shlex.quote(str(typed))}"
    start = [f"tbreak {_FAILING_CALL}", run, *in_own_code, "continue"] if stop else [*in_own_code, run]
    settings = [
        "confirm off",
        "debuginfod enabled off",
        "print inferior-events off",
        "follow-fork-mode child",
    ]
    commands = [*(f"set {each}" for each in settings), *start, "delete"]
    return ["-q", *(word for command in commands for word in ("-ex", command)), program]


def _lldb(program: str, arguments: Sequence[str], typed: Path, units: Sequence[str], stop: bool) -> list[str]:
    files = " ".join(f"--file {shlex.quote(unit)}" for unit in units)
    in_own_code = f"breakpoint set --one-shot true {files} --source-pattern-regexp ."
    run = f"process launch --stdin {shlex.quote(str(typed))}"
    at_stop = f"breakpoint set --one-shot true --name {_FAILING_CALL}"
    commands = [at_stop, run, in_own_code, "continue"] if stop else [in_own_code, run]
    return [*(word for command in commands for word in ("-o", command)), "--", program, *arguments]


def _installed() -> tuple[Callable[[str, Sequence[str], Path, Sequence[str], bool], list[str]], str]:
    known = {"gdb": _gdb, "lldb": _lldb}
    for name in sorted(known, reverse=sys.platform == "darwin"):
        if path := shutil.which(name):
            return known[name], path
    raise MissingToolchain(msg("--debug needs gdb or lldb. Install one of them."))
