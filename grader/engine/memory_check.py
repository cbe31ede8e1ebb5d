"""Warns of memory faults, by repeating an examination's runs on a build that looks for them.

It changes no verdict. Where the faults explain a failure, it only takes away the misconception named.
"""

import dataclasses
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from functools import cache
from itertools import chain
from pathlib import Path
from queue import SimpleQueue
from threading import Thread
from typing import Literal

from msgspec.structs import replace

from grader.languages.base import Driver, Language, MemoryChecker, MemoryFault, Program
from grader.model.errors import ExplainedError
from grader.model.findings import Examination, Flag
from grader.model.messages import joined, nmsg
from grader.sandbox.base import Command, Outcome, Sandbox, SandboxWrapper, Terminal

When = Literal["never", "if_points_lost", "always", "thorough"]

# For all the repeated runs together, and for any one.
CPU_SECONDS: dict[When, tuple[float, float]] = {
    "if_points_lost": (0.5, 0.15),
    "always": (1.5, 1.1),
    "thorough": (30, 22),
}
LEAST_SECONDS = 0.05
MOST_FAULTS = 5


@dataclass(frozen=True)
class Run:
    command: Command
    arguments: tuple[str, ...]
    stdin: bytes = b""
    # On a terminal: the keys typed, with None wherever the screen was read.
    steps: list[str | bytes | None] | None = None


@dataclass(frozen=True, kw_only=True)
class Recorder(SandboxWrapper):
    """Keeps what one program was given."""

    program: Program
    runs: list[Run] = field(default_factory=list, compare=False)
    tell: Callable[[Run], None] = field(default=lambda run: None, compare=False)  # before each starts

    def run(self, command: Command, stdin: bytes = b"") -> Outcome:
        self._keep(command, stdin)
        return self.inner.run(command, stdin)

    @contextmanager
    def spawn(self, command: Command, *, echo: bool = True) -> Iterator[Terminal]:
        with self.inner.spawn(command, echo=echo) as terminal:
            recording = RecordingTerminal(terminal)
            self._keep(command, steps=recording.steps)
            yield recording

    def _keep(
        self, command: Command, stdin: bytes = b"", steps: list[str | bytes | None] | None = None
    ) -> None:
        length = len(self.program.argv)
        if command.argv[:length] == self.program.argv:
            self.runs.append(Run(command, command.argv[length:], stdin, steps))
            self.tell(self.runs[-1])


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


class FaultSearch:
    """A build that looks for faults, and the runs that have been repeated on it."""

    def __init__(
        self, language: Language, sources: Mapping[str, str], driver: Driver, folder: Path, when: When
    ) -> None:
        self._build = cache(lambda: language.memory_checker(sources, driver, folder))
        self.language, self._inputs = language, (sources, driver)
        self._seconds_left, self._most_a_run = CPU_SECONDS[when]
        self._repeated: list[Run] = []

    @property
    def checker(self) -> MemoryChecker | None:
        return self._build()

    def is_of(self, sources: Mapping[str, str], driver: Driver) -> bool:
        return self._inputs == (sources, driver)

    def repeat(self, run: Run) -> None:
        """Unless it has been, or the time is spent."""
        if not self.checker or self._seconds_left < LEAST_SECONDS or run in self._repeated:
            return
        self._repeated.append(run)
        seconds = min(self._seconds_left, self._most_a_run)
        limits = replace(run.command.limits, cpu_seconds=seconds, idle_seconds=1)
        command = self.checker.logging.command(limits, *run.arguments, **run.command.env)
        outcome = _repeat(dataclasses.replace(run, command=command), self.language.sandbox)
        self._seconds_left -= outcome.cpu_seconds + (outcome.ending == "wall")

    def faults(self, runs: Sequence[Run]) -> list[MemoryFault]:
        # From both ends: the first runs reach every rule, and the last are those about failures.
        for run in chain.from_iterable(zip(runs, reversed(runs), strict=True)):
            self.repeat(run)
        return self.checker.faults()[:MOST_FAULTS] if self.checker else []


class BackgroundSearch:
    """Builds for a search and repeats the first run on another core, while the examination goes on."""

    def __init__(self, search: FaultSearch) -> None:
        self._search = search
        self._runs: SimpleQueue[Run | None] = SimpleQueue()
        self._thread = Thread(target=self._work, daemon=True)
        self._thread.start()

    def offer(self, run: Run) -> None:
        # The keys of a run on a terminal are not known until it ends.
        self._runs.put(run if run.steps is None else None)

    def cancel(self) -> None:
        self._runs.put(None)

    def finish(self) -> FaultSearch:
        self.cancel()
        self._thread.join()
        return self._search

    def _work(self) -> None:
        # The main thread meets the same fault, if it goes on with this search.
        with suppress(ExplainedError, OSError):
            if self._search.checker and (run := self._runs.get()):
                self._search.repeat(run)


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
