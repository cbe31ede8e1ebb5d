"""Warns of memory faults, by repeating an examination's runs on a build that looks for them.

It changes no verdict. Where the faults explain a failure, it only takes away the misconception named.
"""

import dataclasses
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from itertools import chain
from typing import Literal

from msgspec.structs import replace

from grader.languages.base import MemoryChecker, MemoryFault, Program
from grader.model.findings import Examination, Flag
from grader.model.messages import joined, nmsg
from grader.sandbox.base import Command, Outcome, Sandbox, SandboxWrapper, Terminal

When = Literal["never", "if_points_lost", "always", "thorough"]

# For all the repeated runs together.
CPU_SECONDS: dict[When, float] = {"if_points_lost": 0.5, "always": 1.5, "thorough": 30}
LEAST_SECONDS = 0.05
MOST_FAULTS = 5


@dataclass(frozen=True)
class Run:
    command: Command
    stdin: bytes = b""
    # On a terminal: the keys typed, with None wherever the screen was read.
    steps: list[str | bytes | None] | None = None


@dataclass(frozen=True, kw_only=True)
class Recorder(SandboxWrapper):
    """Keeps what one program was given."""

    program: Program
    runs: list[Run] = field(default_factory=list, compare=False)

    def run(self, command: Command, stdin: bytes = b"") -> Outcome:
        self._keep(Run(command, stdin))
        return self.inner.run(command, stdin)

    @contextmanager
    def spawn(self, command: Command, *, echo: bool = True) -> Iterator[Terminal]:
        with self.inner.spawn(command, echo=echo) as terminal:
            recording = RecordingTerminal(terminal)
            self._keep(Run(command, steps=recording.steps))
            yield recording

    def _keep(self, run: Run) -> None:
        if run.command.argv[: len(self.program.argv)] == self.program.argv:
            self.runs.append(run)


@dataclass(frozen=True)
class RecordingTerminal:
    inner: Terminal
    steps: list[str | bytes | None] = field(default_factory=list)

    @property
    def outcome(self) -> Outcome | None:
        return self.inner.outcome

    def read(self) -> bytes:
        self.steps.append(None)
        return self.inner.read()

    def send(self, keys: str | bytes) -> None:
        self.steps.append(keys)
        self.inner.send(keys)

    def stop(self) -> Outcome:
        return self.inner.stop()


def lost_items(examination: Examination) -> list[str]:
    return [item for item, verdict in examination.verdicts.items() if verdict.outcome != "passed"]


def find_faults(
    checker: MemoryChecker, recorder: Recorder, sandbox: Sandbox, when: When
) -> list[MemoryFault]:
    left = CPU_SECONDS[when]
    most = left * 0.75
    # From both ends: the first runs reach every rule, and the last are those about failures.
    count = len(recorder.runs)
    for index in dict.fromkeys(chain.from_iterable((each, count - 1 - each) for each in range(count))):
        if left < LEAST_SECONDS:
            break
        run = recorder.runs[index]
        limits = replace(run.command.limits, cpu_seconds=min(left, most), idle_seconds=1)
        arguments = run.command.argv[len(recorder.program.argv) :]
        command = checker.logging.command(limits, *arguments, **run.command.env)
        outcome = _repeat(dataclasses.replace(run, command=command), sandbox)
        left -= outcome.cpu_seconds + (outcome.ending == "wall")
    return checker.faults()[:MOST_FAULTS]


def _repeat(run: Run, sandbox: Sandbox) -> Outcome:
    if run.steps is None:
        return sandbox.run(run.command, run.stdin)
    with sandbox.spawn(run.command) as terminal:
        for keys in run.steps:
            if keys is None:
                terminal.read()
            else:
                terminal.send(keys)
        return terminal.stop()


def with_faults(
    examination: Examination, faults: list[MemoryFault], neutral: Examination | None
) -> Examination:
    """Faults explain an item that crashed at one, or goes otherwise in `neutral`, where they do no harm."""
    verdicts, explained = dict(examination.verdicts), False
    for item in lost_items(examination):
        verdict = verdicts[item]
        other = neutral.verdicts.get(item, verdict) if neutral else verdict
        crashed_there = any(finding.place == fault.place for finding in verdict.findings for fault in faults)
        if (
            crashed_there
            or other.outcome == "passed"
            or (other.outcome == verdict.outcome and other.wrong != verdict.wrong)
        ):
            explained = True
            findings = tuple(replace(finding, mistake=None) for finding in verdict.findings)
            verdicts[item] = replace(verdict, findings=findings)
    code = "memory_fault_explains" if explained else "memory_fault"
    flags = [Flag("warning", code, fault.message, fault.place) for fault in faults]
    if explained:
        advice = nmsg(
            "Mend this first: it changes your program's answers.",
            "Mend these memory faults first: they change your program's answers.",
            count=len(flags),
        )
        flags[-1] = replace(flags[-1], message=joined((flags[-1].message, advice), " "))
    return replace(examination, verdicts=verdicts, flags=(*flags, *examination.flags))
