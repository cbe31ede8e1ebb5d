"""One program from its start to its outcome."""

import os
import re
import signal
from collections.abc import Callable, Sequence

from grader.model.errors import GraderError
from grader.sandbox import disk
from grader.sandbox.base import Command, Ending, Outcome
from grader.sandbox.launch import Launch
from grader.sandbox.limits import MB, Meter
from grader.sandbox.users import inspecting
from grader.sandbox.warden import Report
from grader.sandbox.wardens import Warden

# At its own cap a process is refused memory, not killed, so only its last words tell.
_OUT_OF_MEMORY = re.compile(rb"std::bad_alloc|MemoryError|out of memory|memory exhausted")


class Running:
    def __init__(self, command: Command, launch: Launch, warden: Warden, streams: Sequence[int]) -> None:
        self.command = command
        self.launch = launch
        self.warden = warden
        self.meter = Meter(command, warden.process.pid, launch.helpers)
        self.stdout, self.stderr = bytearray(), bytearray()
        self.breach: Ending | None = None
        warden.start(launch.order, (*streams, *launch.descriptors))

    def keep(self, stream: bytearray, data: bytes) -> None:
        room = self.command.limits.output_mb * MB - len(self.stdout) - len(self.stderr)
        stream += data[:room]
        if len(data) > room:
            self.breach = self.breach or "output"

    def check_limits(self, grader_is_behind: Callable[[], object]) -> None:
        if not self.breach and self.meter.seconds_to_next_reading() == 0:
            with inspecting(self.launch.order.user):
                self.breach = self.meter.breach(grader_is_behind) or self.breach

    def outcome(self, report: Report) -> Outcome:
        last_words = bytes((self.stderr or self.stdout)[-1000:])
        code = self.launch.exit_code(os.waitstatus_to_exitcode(report.status))
        if report.failure or code is None:
            cause = report.failure or last_words.decode(errors="replace").strip()
            raise GraderError(f"the sandbox could not start {self.command.argv[0]}: {cause}")
        cpu_seconds = max(report.cpu_seconds, self.meter.cpu_seconds)
        ending = self.breach or self._ending(code, cpu_seconds, last_words)
        if ending == "disk" or (self.breach and self.meter.disk_is_full()):
            disk.remove_all_but(self.command.folder, self.meter.names_before)
        return Outcome(ending, abs(code), bytes(self.stdout), bytes(self.stderr), cpu_seconds)

    def _ending(self, code: int, cpu_seconds: float, last_words: bytes) -> Ending:
        if code == -signal.SIGXFSZ or self.meter.disk_is_full():
            return "disk"
        if cpu_seconds > self.command.limits.cpu_seconds:
            return "cpu"
        if code != 0 and _OUT_OF_MEMORY.search(last_words):
            return "memory"
        return "signal" if code < 0 else "exit"
