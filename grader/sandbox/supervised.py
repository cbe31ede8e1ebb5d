"""What all the sandboxes share: a supervisor starts the program, and a meter holds it to its limits."""

import os
import shutil
from abc import abstractmethod
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import replace

from grader.model.errors import GraderError
from grader.sandbox.base import Command, Outcome, Sandbox, Terminal
from grader.sandbox.limits import rlimits
from grader.sandbox.procfs import spare_user
from grader.sandbox.running import Launch, Running, exchange, open_pipe
from grader.sandbox.supervisor import ExecRequest
from grader.sandbox.supervisor_pool import borrowed_supervisor


class Supervised(Sandbox):
    @abstractmethod
    def launch(
        self, command: Command, request: ExecRequest, streams: Sequence[int], cleanup: ExitStack
    ) -> Launch:
        """Add confinement to `request`, which by itself only sets limits."""

    def run(self, command: Command, stdin: bytes = b"") -> Outcome:
        with ExitStack() as cleanup, _machine_faults(command):
            (source, feed), (stdout, out), (stderr, err) = (open_pipe(cleanup) for _ in range(3))
            running = self._start(command, [end.fileno() for end in (source, out, err)], cleanup)
            return exchange(running, stdin, feed, stdout, stderr)

    @contextmanager
    def spawn(self, command: Command, *, echo: bool = True) -> Iterator[Terminal]:
        from grader.sandbox.terminal import PseudoTerminal, TerminalSession

        with ExitStack() as cleanup:
            with _machine_faults(command):
                device = PseudoTerminal(cleanup, echo=echo)
                command = replace(command, env={"TERM": "xterm", **command.env})
                conversation = TerminalSession(
                    self._start(command, [device.programs_end] * 3, cleanup), device
                )
            yield conversation
            conversation.stop()

    def _start(self, command: Command, streams: Sequence[int], cleanup: ExitStack) -> Running:
        folder = os.path.abspath(command.folder)
        env = {
            "PATH": "/usr/local/bin:/usr/bin:/bin",
            "HOME": folder,
            "TMPDIR": folder,
            "TZ": "UTC0",
            "MALLOC_ARENA_MAX": "1",  # or each thread would reserve 64 MB of the address space
            "LSAN_OPTIONS": "detect_leaks=0",  # it works by ptrace
            **command.env,
        }
        command = replace(command, argv=(_locate(command.argv[0], folder, env["PATH"]), *command.argv[1:]))
        supervisor = cleanup.enter_context(borrowed_supervisor())
        user = spare_user(supervisor.process.pid)
        request = ExecRequest(command.argv, env, folder, rlimits(command, own_user=user is not None), user)
        return Running(command, self.launch(command, request, streams, cleanup), supervisor, streams)


def _locate(program: str, folder: str, search_path: str) -> str:
    found = shutil.which(os.path.join(folder, program) if "/" in program else program, path=search_path)
    if found is None:
        raise GraderError(f"the sandbox could not start {program}: there is no such program")
    return found


@contextmanager
def _machine_faults(command: Command) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise GraderError(f"the sandbox could not run {command.argv[0]}: {error}") from error
