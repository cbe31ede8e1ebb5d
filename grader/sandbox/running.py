"""One program from its start to its outcome, fed and read through pipes."""

import fcntl
import os
import re
import selectors
import signal
import sys
from collections.abc import Callable, Sequence
from contextlib import ExitStack, suppress
from dataclasses import dataclass
from io import FileIO

from grader.model.errors import GraderError
from grader.sandbox.base import Command, Ending, Outcome
from grader.sandbox.limits import MB, Meter, remove_all_but
from grader.sandbox.procfs import inspecting
from grader.sandbox.supervisor import ExecRequest, ExecResult
from grader.sandbox.supervisor_pool import Supervisor

# At its own cap a process is refused memory, not killed, so only the end of its output tells.
OUT_OF_MEMORY = re.compile(rb"std::bad_alloc|MemoryError|out of memory|memory exhausted")
_CHUNK = 1 << 18
_F_SETPIPE_SZ = 1031  # which `fcntl` lacks in a Python that was built against old headers


@dataclass(frozen=True)
class Launch:
    request: ExecRequest
    descriptors: tuple[int, ...] = ()  # the program gets them after its standard streams
    helpers: int = 0  # processes of the sandbox's own, which don't count against the limit
    # From the started process's exit code to the program's, negative for a signal. None if it never ran.
    exit_code: Callable[[int], int | None] = lambda code: code


class Running:
    def __init__(
        self, command: Command, launch: Launch, supervisor: Supervisor, streams: Sequence[int]
    ) -> None:
        self.command = command
        self.launch = launch
        self.supervisor = supervisor
        self.meter = Meter(command, supervisor.process.pid, launch.helpers)
        self.stdout, self.stderr = bytearray(), bytearray()
        self.exceeded: Ending | None = None
        supervisor.start(launch.request, (*streams, *launch.descriptors))

    def keep(self, stream: bytearray, data: bytes) -> None:
        room = self.command.limits.output_mb * MB - len(self.stdout) - len(self.stderr)
        stream += data[:room]
        if len(data) > room:
            self.exceeded = self.exceeded or "output"

    def check_limits(self, grader_is_behind: Callable[[], object]) -> None:
        if not self.exceeded and self.meter.seconds_to_next_reading() == 0:
            with inspecting(self.launch.request.user):
                self.exceeded = self.meter.exceeded(grader_is_behind) or self.exceeded

    def outcome(self, report: ExecResult) -> Outcome:
        output_tail = bytes((self.stderr or self.stdout)[-1000:])
        code = self.launch.exit_code(os.waitstatus_to_exitcode(report.status))
        if report.failure or code is None:
            cause = report.failure or output_tail.decode(errors="replace").strip()
            raise GraderError(f"the sandbox could not start {self.command.argv[0]}: {cause}")
        cpu_seconds = max(report.cpu_seconds, self.meter.cpu_seconds)
        ending = self.exceeded or self._ending(code, cpu_seconds, output_tail)
        if ending == "disk" or (self.exceeded and self.meter.disk_is_full()):
            remove_all_but(self.command.folder, self.meter.names_before)
        return Outcome(ending, abs(code), bytes(self.stdout), bytes(self.stderr), cpu_seconds)

    def _ending(self, code: int, cpu_seconds: float, output_tail: bytes) -> Ending:
        if code == -signal.SIGXFSZ or self.meter.disk_is_full():
            return "disk"
        if cpu_seconds > self.command.limits.cpu_seconds:
            return "cpu"
        if code != 0 and OUT_OF_MEMORY.search(output_tail):
            return "memory"
        return "signal" if code < 0 else "exit"


def open_pipe(cleanup: ExitStack) -> tuple[FileIO, FileIO]:
    reader, writer = os.pipe()
    if sys.platform == "linux":
        with suppress(PermissionError):
            fcntl.fcntl(reader, _F_SETPIPE_SZ, _CHUNK)
    return cleanup.enter_context(FileIO(reader, "r")), cleanup.enter_context(FileIO(writer, "w"))


def exchange(running: Running, script: bytes, stdin: FileIO, stdout: FileIO, stderr: FileIO) -> Outcome:
    """The caller keeps the program's ends open too, so no write breaks and no read meets the end."""
    outputs = {stdout: running.stdout, stderr: running.stderr}
    unsent = memoryview(script)
    for pipe in (stdin, *outputs):
        os.set_blocking(pipe.fileno(), False)
    with selectors.DefaultSelector() as selector:
        selector.register(stdin, selectors.EVENT_WRITE)
        selector.register(running.supervisor.channel, selectors.EVENT_READ)
        for pipe in outputs:
            selector.register(pipe, selectors.EVENT_READ)
        ready: set[object] = set()
        while not running.exceeded and running.supervisor.channel not in ready:
            ready = {key.fileobj for key, _ in selector.select(running.meter.seconds_to_next_reading())}
            if stdin in ready:
                unsent = unsent[stdin.write(unsent[:_CHUNK]) or 0 :]
                if not unsent:
                    selector.unregister(stdin)
                    stdin.close()
            for pipe, kept in outputs.items():
                if pipe in ready:
                    running.keep(kept, pipe.read(_CHUNK) or b"")
            running.check_limits(lambda: selector.select(0))
    report = running.supervisor.finish()
    for pipe, kept in outputs.items():
        running.keep(kept, pipe.readall() or b"")
    return running.outcome(report)
