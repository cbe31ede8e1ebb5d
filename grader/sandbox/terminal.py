"""Talking to a program on a pseudo-terminal, in step with its reads."""

import fcntl
import os
import select
import struct
import sys
import termios
import time
from contextlib import ExitStack, suppress
from itertools import islice

import pexpect
from pexpect.fdpexpect import fdspawn

from grader.sandbox import procfs, stdin_wait
from grader.sandbox.base import Outcome
from grader.sandbox.procfs import inspecting
from grader.sandbox.running import Running

ROWS, COLUMNS = 50, 132
_FIRST_PAUSE, _LONGEST_PAUSE = 0.0002, 0.005
# A poll with a shorter timeout may be a timer that prints more, so it counts only once it has lasted.
_LONG_TIMEOUT, _POLLING_PATIENCE = 5.0, 2.0
# Where /proc doesn't say what a program waits for, a silent sleep this long is taken for a read.
_BLIND_PATIENCE = 0.25


class PseudoTerminal:
    def __init__(self, cleanup: ExitStack, *, echo: bool) -> None:
        master, self.programs_end = os.openpty()
        cleanup.callback(os.close, master)
        cleanup.callback(os.close, self.programs_end)
        # Opened anew, since the program's end must go on blocking.
        self._probe = os.open(os.ttyname(self.programs_end), os.O_RDONLY | os.O_NONBLOCK | os.O_NOCTTY)
        cleanup.callback(os.close, self._probe)
        self.number = os.fstat(self._probe).st_rdev
        fcntl.ioctl(master, termios.TIOCSWINSZ, struct.pack("4H", ROWS, COLUMNS, 0, 0))
        if not echo:
            modes = termios.tcgetattr(self._probe)
            modes[3] &= ~termios.ECHO
            termios.tcsetattr(self._probe, termios.TCSANOW, modes)
        os.set_blocking(master, False)
        self.keyboard_and_screen: fdspawn[bytes] = fdspawn(master)

    def shown(self) -> bytes:
        try:
            data: bytes = self.keyboard_and_screen.read_nonblocking(1 << 16, timeout=0)
        except (pexpect.TIMEOUT, pexpect.EOF, BlockingIOError):
            return b""
        return data

    def has_unread_input(self) -> bool:
        """Polling also makes the kernel deliver keys that are still on their way."""
        return bool(select.select([self._probe], [], [], 0)[0])

    def has_blocked_reader(self) -> bool:
        """Linux lets one reader in at a time, so even an empty read must wait while another is blocked."""
        try:
            os.read(self._probe, 0)
        except OSError as error:
            return sys.platform == "linux" and isinstance(error, BlockingIOError)
        return False


class TerminalSession:
    def __init__(self, running: Running, device: PseudoTerminal) -> None:
        self.outcome: Outcome | None = None
        self._running = running
        self._device = device
        self._unsent = b""
        self._returned = 0
        self._polling_since: float | None = None
        self._last_activity = 0.0

    def send(self, keys: str | bytes) -> None:
        self._unsent += keys.encode() if isinstance(keys, str) else keys
        self._type()

    def read(self) -> bytes:
        if self.outcome is None and not self._await_input_wanted():
            self.stop()
        new = bytes(self._running.stdout[self._returned :])
        self._returned += len(new)
        return new

    def stop(self) -> Outcome:
        if self.outcome is None:
            supervisor = self._running.supervisor
            supervisor.kill()
            # On macOS a process cannot end until its output has been taken.
            while supervisor.busy and not self._await_event(_LONGEST_PAUSE):
                self._collect()
            report = supervisor.finish()
            while self._collect():
                pass
            self.outcome = self._running.outcome(report)
        return self.outcome

    def _await_input_wanted(self) -> bool:
        running = self._running
        self._polling_since, self._last_activity = None, time.monotonic()
        running.meter.idle_seconds = 0
        pause = _FIRST_PAUSE
        while not running.exceeded and not self._await_event(pause):
            self._type()
            if not self._collect():
                if self._wants_input() and not self._collect():
                    return True
                pause = min(1.5 * pause, _LONGEST_PAUSE)
            running.check_limits(self._collect)
        return False

    def _await_event(self, seconds: float) -> bool:
        """Wait for output or for the program's end, and say whether it has ended."""
        end, screen = self._running.supervisor.channel.fileno(), self._device.keyboard_and_screen.fileno()
        return end in select.select([end, screen], [], [], seconds)[0]

    def _type(self) -> None:
        if self._unsent and self.outcome is None:
            with suppress(BlockingIOError):
                self._unsent = self._unsent[self._device.keyboard_and_screen.send(self._unsent[:1024]) :]

    def _collect(self) -> bool:
        if data := self._device.shown():
            self._running.keep(self._running.stdout, data)
            self._last_activity = time.monotonic()
        return bool(data)

    def _sleepers(self) -> list[procfs.Process]:
        """All the program's processes if none is awake, and otherwise none."""
        meter = self._running.meter
        processes = list(islice(procfs.descendants(meter.supervisor), meter.most_processes))
        return [] if any(each.awake for each in processes) else processes

    def _wants_input(self) -> bool:
        # In this order: a reader that is asleep after the input is gone has finished with that input.
        if self._unsent or self._device.has_unread_input() or not (sleepers := self._sleepers()):
            self._last_activity = time.monotonic()
            return False
        if self._device.has_blocked_reader():
            return True
        with inspecting(self._running.launch.request.user):
            return self._polls_input(sleepers)

    def _polls_input(self, sleepers: list[procfs.Process]) -> bool:
        if not stdin_wait.can_inspect(sleepers[-1]):
            return time.monotonic() - self._last_activity > _BLIND_PATIENCE
        before = stdin_wait.scheduler_counters(sleepers)
        timeouts = [
            each for process in sleepers for each in stdin_wait.poll_timeouts(process, self._device.number)
        ]
        # Threads are looked at one by one, and one may have woken another in between.
        if not timeouts or stdin_wait.scheduler_counters(self._sleepers()) != before:
            return False
        self._polling_since = self._polling_since or time.monotonic()
        return max(timeouts) >= _LONG_TIMEOUT or time.monotonic() - self._polling_since > _POLLING_PATIENCE
