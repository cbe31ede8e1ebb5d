"""Notices a time limit that was met while the machine was busy, so that the run can be tried again."""

import os
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field

from grader.engine.workers import available_cores
from grader.sandbox.base import Command, Outcome, SandboxWrapper, Terminal

# A program that took this many times its CPU time was sharing its core, and so its caches.
SHARED_CORE = 1.5


@dataclass(frozen=True, kw_only=True)
class LoadMonitor(SandboxWrapper):
    rushed: list[Command] = field(default_factory=list, compare=False)

    def run(self, command: Command, stdin: bytes = b"") -> Outcome:
        started = time.monotonic()
        outcome = self.inner.run(command, stdin)
        self._note(command, outcome, started)
        return outcome

    @contextmanager
    def spawn(self, command: Command, *, echo: bool = True) -> Iterator[Terminal]:
        started = time.monotonic()
        with self.inner.spawn(command, echo=echo) as terminal:
            yield terminal
            if terminal.outcome:
                self._note(command, terminal.outcome, started)

    def _note(self, command: Command, outcome: Outcome, started: float) -> None:
        shared = outcome.ending == "cpu" and time.monotonic() - started > SHARED_CORE * outcome.cpu_seconds
        if shared or (outcome.ending in ("cpu", "wall") and os.getloadavg()[0] > available_cores()):
            self.rushed.append(command)
