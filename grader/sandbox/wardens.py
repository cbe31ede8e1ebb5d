"""The grader's side of its wardens. Each is started once, and then lent to one run after another."""

import os
import socket
import subprocess
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from multiprocessing.util import Finalize

from grader.model.errors import GraderError
from grader.sandbox import warden
from grader.sandbox.warden import Order, Report


class Warden:
    def __init__(self) -> None:
        self.channel, theirs = socket.socketpair()
        with theirs:
            # In a session of its own, Ctrl-C does not reach it before it has cleaned up.
            self.process = subprocess.Popen(
                [sys.executable, "-I", "-S", f"-Xutf8={sys.flags.utf8_mode}", warden.__file__],
                stdin=theirs.fileno(),
                stdout=subprocess.DEVNULL,
                cwd="/",
                start_new_session=True,
            )
        self.busy = False
        self._report = Report(0, 0, "nothing was started")
        # Unlike `atexit`, this runs in worker processes too, so `time` counts the programs' CPU.
        self.dismiss = Finalize(None, self._dismiss, exitpriority=0)
        _channels.add(self.channel)

    def start(self, order: Order, descriptors: Sequence[int]) -> None:
        self.busy = True
        warden.send(self.channel, order, descriptors)

    def kill(self) -> None:
        with suppress(ConnectionError):
            warden.send(self.channel, ())

    def finish(self) -> Report:
        """Kill the program unless it has ended, and wait until nothing is left of it."""
        if self.busy:
            self.kill()
            try:
                self._report = Report(*warden.receive(self.channel)[0])
            except (EOFError, ConnectionError):
                raise GraderError("the process that supervises the sandbox has died") from None
            self.busy = False
        return self._report

    def _dismiss(self) -> None:
        _channels.discard(self.channel)
        self.channel.close()
        self.process.wait()


_idle: list[Warden] = []
_channels: set[socket.socket] = set()


@contextmanager
def borrowed_warden() -> Iterator[Warden]:
    borrowed = _idle_warden() or Warden()
    try:
        yield borrowed
    finally:
        if borrowed.busy:
            borrowed.dismiss()
        else:
            _idle.append(borrowed)


def _idle_warden() -> Warden | None:
    with suppress(IndexError):
        while (candidate := _idle.pop()).process.poll() is not None:
            candidate.dismiss()
        return candidate
    return None


def _disown() -> None:
    """A forked worker must neither use its parent's wardens nor keep them from seeing the parent die."""
    for channel in _channels:
        channel.close()
    for inherited in _idle:
        inherited.process.poll()  # learns that it is not our child, so that dropping it gives no warning
    _channels.clear()
    _idle.clear()


os.register_at_fork(after_in_child=_disown)
