"""Running programs in Gradescope's container, where no sandbox may start and time is short."""

import os
import stat
import time
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass, field, replace
from pathlib import Path

import msgspec

from grader.model.errors import GraderError
from grader.sandbox.base import Command, Outcome, SandboxWrapper, Terminal
from grader.sandbox.running import Launch
from grader.sandbox.supervised import Supervised
from grader.sandbox.supervisor import ExecRequest

NOBODY = 65534  # where a container has too few ids for each run to get its own
ROOT = 0
# Of the time left, as CPU time and again as idle time. On half a core a run then takes under half of it.
SHARE_OF_A_RUN = 1 / 8
LEAST_SECONDS = 0.1


class OtherUser(Supervised):
    """Programs run as another user, and file modes confine them.

    All that the grader makes lies under `workplace` and is private, but for what a command is given.
    """

    name = "other-user"

    def __init__(self, workplace: Path) -> None:
        self.workplace = workplace

    def launch(
        self, command: Command, request: ExecRequest, streams: Sequence[int], cleanup: ExitStack
    ) -> Launch:
        # Otherwise a compiler would fail to find its files, and that would look like the student's fault.
        if closed := [each for each in self.workplace.parents if not each.stat().st_mode & stat.S_IXOTH]:
            raise GraderError(f"other users may not enter {closed[0]}")
        user = request.user or NOBODY
        # Opening /dev/stdin opens the pipe or the terminal anew, which only its owner may do.
        for stream in streams:
            os.fchown(stream, user, user)
        for path in command.readable:
            self._share(path, ROOT)
        self._share(command.folder, user)
        # What one run has built, the next may read and not change.
        cleanup.callback(self._share, command.folder, ROOT)
        return Launch(request._replace(user=user, obeys_file_modes=True))

    def _share(self, path: Path, owner: int) -> None:
        if self.workplace not in path.parents:
            return
        for parent in path.parents:
            if parent.is_relative_to(self.workplace):
                parent.chmod(parent.stat().st_mode | 0o011)
        _hand_over(str(path), None, owner)
        for _, folders, files, parent_descriptor in os.fwalk(path):
            for name in (*folders, *files):
                _hand_over(name, parent_descriptor, owner)


def _hand_over(name: str, parent: int | None, owner: int) -> None:
    """A link of either kind is left alone, as it could lead to any file."""
    with suppress(OSError):
        descriptor = os.open(name, os.O_RDONLY | os.O_NOFOLLOW | os.O_NONBLOCK, dir_fd=parent)
        try:
            status = os.fstat(descriptor)
            is_folder = stat.S_ISDIR(status.st_mode)
            if is_folder or (stat.S_ISREG(status.st_mode) and status.st_nlink == 1):
                os.fchown(descriptor, owner, owner)
                os.fchmod(descriptor, 0o755 if is_folder or status.st_mode & stat.S_IXUSR else 0o644)
        finally:
            os.close(descriptor)


@dataclass(frozen=True, kw_only=True)
class Deadline(SandboxWrapper):
    """Shortens each run's time limits as `end` nears, so that slow cases leave time to judge the rest."""

    end: float  # by `time.monotonic`
    cut_short: list[Command] = field(default_factory=list, compare=False)

    def run(self, command: Command, stdin: bytes = b"") -> Outcome:
        shortened = self._shortened(command)
        outcome = self.inner.run(shortened, stdin)
        self._note(command, shortened, outcome)
        return outcome

    @contextmanager
    def spawn(self, command: Command, *, echo: bool = True) -> Iterator[Terminal]:
        shortened = self._shortened(command)
        with self.inner.spawn(shortened, echo=echo) as terminal:
            yield terminal
            if terminal.outcome:
                self._note(command, shortened, terminal.outcome)

    def _shortened(self, command: Command) -> Command:
        limits, most = command.limits, max(LEAST_SECONDS, (self.end - time.monotonic()) * SHARE_OF_A_RUN)
        cpu, idle = limits.cpu_seconds, limits.idle_seconds or limits.cpu_seconds
        # A build that was cut short would pass for the student's fault.
        if command.is_build or max(cpu, idle) <= most:
            return command
        limits = msgspec.structs.replace(limits, cpu_seconds=min(cpu, most), idle_seconds=min(idle, most))
        return replace(command, limits=limits)

    def _note(self, command: Command, shortened: Command, outcome: Outcome) -> None:
        if shortened is not command and outcome.ending in ("cpu", "wall"):
            self.cut_short.append(command)
