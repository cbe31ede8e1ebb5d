"""Replays one deck on a submission, and runs its failing case again: for standard error, or in a debugger."""

import dataclasses
import os
import shutil
import signal
import subprocess
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from grader.engine.grading import driver_of
from grader.engine.memory_check import RecordingTerminal
from grader.judging.assignment import Assignment, Deck, Job, Stop
from grader.languages.base import Debugger, MissingToolchain, Program
from grader.model.errors import UsageError
from grader.model.findings import Diff
from grader.model.messages import msg
from grader.sandbox.base import Command, Outcome, SandboxWrapper, Terminal
from grader.sandbox.scratch import scratch_folder

MOST_ERRORS = 4000  # characters of standard error, from its end
_INHERITED = ("HOME", "LANG", "PATH", "TERM")  # by a debugger


@dataclass(frozen=True)
class CaseRun:
    """How the program is started for one case. Its folder lasts only as long as the callback."""

    command: Command
    typed: bytes
    on_terminal: bool
    stop: Stop | None


def with_errors(assignment: Assignment[Any, Any], deck: Deck, job: Job[Any]) -> tuple[Diff, str]:
    """Grading drops standard error, where a flood would spoil a verdict, so it takes a run of its own."""
    errors = []

    def keep(run: CaseRun) -> None:
        if not run.on_terminal:  # there it is part of the screen
            command = dataclasses.replace(run.command, env={**run.command.env, "DECKGRADER_STDERR": "1"})
            errors.append(job.language.sandbox.run(command, run.typed).stderr)

    diff = _replay(assignment, deck, job, keep)
    text = b"".join(errors).decode(job.program.encoding, "replace").replace(f"{job.program.folder}/", "")
    return diff, "[…]" * (len(text) > MOST_ERRORS) + text[-MOST_ERRORS:]


def debug(
    assignment: Assignment[Any, Any], deck: Deck, job: Job[Any], announce: Callable[[Stop | None], None]
) -> None:
    """Hands the terminal to a debugger, outside the sandbox."""
    started = []

    def start(run: CaseRun) -> None:
        started.append(run)
        announce(run.stop)
        # Such as the data of unit tests.
        shutil.copytree(
            job.program.folder, folder, symlinks=True, copy_function=_copy_if_missing, dirs_exist_ok=True
        )
        # A case may have a folder of its own, which holds its files.
        _start(debugger, run, job.program, folder if run.command.folder == job.program.folder else None)

    with scratch_folder() as folder:
        debugger = _debugger(assignment, job, folder)
        _replay(assignment, deck, job, start)
    if not started:
        raise UsageError(msg("this case can't be run in a debugger; leave out --debug"))


def _copy_if_missing(source: str, target: str) -> None:
    if os.path.isfile(source) and not os.path.lexists(target):
        shutil.copy(source, target)


def _debugger(assignment: Assignment[Any, Any], job: Job[Any], folder: Path) -> Debugger:
    try:
        debugger = job.language.debugger(job.sources, driver_of(assignment, job.language), folder)
    except MissingToolchain as error:
        raise UsageError(error.message) from error
    if debugger is None:
        raise UsageError(
            msg("--debug has no debugger for this {language} program", language=job.language.name)
        )
    return debugger


def _start(debugger: Debugger, run: CaseRun, program: Program, cwd: Path | None) -> None:
    with scratch_folder() as folder, _interrupts_ignored():
        (folder / "input").write_bytes(run.typed)
        argv, env = debugger(run.command.argv[len(program.argv) :], folder / "input", run.stop is not None)
        inherited = {name: os.environ[name] for name in _INHERITED if name in os.environ}
        stop = f"{run.stop.earlier} {run.stop.function}" if run.stop else ""
        env = {**inherited, **run.command.env, **env, "DECKGRADER_STDERR": "1", "DECKGRADER_STOP": stop}
        subprocess.run(argv, cwd=cwd or run.command.folder, env=env, check=False)


def _replay(
    assignment: Assignment[Any, Any], deck: Deck, job: Job[Any], handle: Callable[[CaseRun], None]
) -> Diff:
    sandbox = _Interceptor(inner=job.language.sandbox, program=job.program)

    def after_replay(rerun: Callable[[], object], stop: Stop | None) -> None:
        sandbox.waiting.append(lambda command, typed, screen: handle(CaseRun(command, typed, screen, stop)))
        with suppress(_Intercepted):
            rerun()
        sandbox.waiting.clear()

    watched = dataclasses.replace(job, language=job.language.running_in(sandbox), after_replay=after_replay)
    return assignment.replay(deck, watched)


class _Intercepted(BaseException):
    """Ends the examiner's rerun, whose outcome is not needed."""


@dataclass(frozen=True, kw_only=True)
class _Interceptor(SandboxWrapper):
    """Gives the next run of `program` to whoever is waiting for it."""

    program: Program
    waiting: list[Callable[[Command, bytes, bool], None]] = field(default_factory=list, compare=False)

    def run(self, command: Command, stdin: bytes = b"") -> Outcome:
        self._hand_over(command, stdin, False)
        return self.inner.run(command, stdin)

    @contextmanager
    def spawn(self, command: Command, *, echo: bool = True) -> Iterator[Terminal]:
        # What is typed depends on what is shown, so the game is played first.
        with self.inner.spawn(command, echo=echo) as terminal:
            recording = RecordingTerminal(terminal)
            yield recording
        keys = (each.encode() if isinstance(each, str) else each for each in filter(None, recording.steps))
        self._hand_over(command, b"".join(keys), True)

    def _hand_over(self, command: Command, typed: bytes, on_terminal: bool) -> None:
        if self.waiting and command.argv[: len(self.program.argv)] == self.program.argv:
            self.waiting.pop()(command, typed, on_terminal)
            raise _Intercepted


@contextmanager
def _interrupts_ignored() -> Iterator[None]:
    """Ctrl-C is for the debugger. A handler, since SIG_IGN would be inherited."""
    before = signal.signal(signal.SIGINT, lambda number, frame: None)
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, before)
