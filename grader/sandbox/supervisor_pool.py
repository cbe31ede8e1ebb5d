"""The grader's side of its supervisors. Each is started once, and then lent to one run after another."""

import os
import socket
import subprocess
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from multiprocessing.util import Finalize

from grader.model.errors import GraderError
from grader.sandbox import supervisor
from grader.sandbox.supervisor import ExecRequest, ExecResult


class Supervisor:
    def __init__(self) -> None:
        self.channel, theirs = socket.socketpair()
        with theirs:
            # In a session of its own, Ctrl-C does not reach it before it has cleaned up.
            self.process = subprocess.Popen(
                [sys.executable, "-I", "-S", f"-Xutf8={sys.flags.utf8_mode}", supervisor.__file__],
                stdin=theirs.fileno(),
                stdout=subprocess.DEVNULL,
                cwd="/",
                start_new_session=True,
            )
        self.busy = False
        self._report = ExecResult(0, 0, "nothing was started")
        # Unlike `atexit`, this runs in worker processes too, so `time` counts the programs' CPU.
        self.close = Finalize(None, self._close, exitpriority=0)
        _channels.add(self.channel)

    def start(self, request: ExecRequest, descriptors: Sequence[int]) -> None:
        self.busy = True
        supervisor.send(self.channel, request, descriptors)

    def kill(self) -> None:
        with suppress(ConnectionError):
            supervisor.send(self.channel, ())

    def finish(self) -> ExecResult:
        """Kill the program unless it has ended, and wait until nothing is left of it."""
        if self.busy:
            self.kill()
            try:
                self._report = ExecResult(*supervisor.receive(self.channel)[0])
            except (EOFError, ConnectionError):
                raise GraderError("the process that supervises the sandbox has died") from None
            self.busy = False
        return self._report

    def _close(self) -> None:
        _channels.discard(self.channel)
        self.channel.close()
        self.process.wait()


_idle: list[Supervisor] = []
_channels: set[socket.socket] = set()


@contextmanager
def borrowed_supervisor() -> Iterator[Supervisor]:
    borrowed = _idle_supervisor() or Supervisor()
    try:
        yield borrowed
    finally:
        if borrowed.busy:
            borrowed.close()
        else:
            _idle.append(borrowed)


def _idle_supervisor() -> Supervisor | None:
    with suppress(IndexError):
        while (candidate := _idle.pop()).process.poll() is not None:
            candidate.close()
        return candidate
    return None


def _forget_after_fork() -> None:
    """A forked worker must neither use its parent's supervisors nor keep them from seeing the parent die."""
    for channel in _channels:
        channel.close()
    for inherited in _idle:
        inherited.process.poll()  # learns that it is not our child, so that dropping it gives no warning
    _channels.clear()
    _idle.clear()


os.register_at_fork(after_in_child=_forget_after_fork)
