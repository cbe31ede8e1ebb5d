"""Confinement by bubblewrap: the program gets its own files, processes and network."""

import os
import platform
import shutil
from collections.abc import Iterator, Sequence
from contextlib import ExitStack
from functools import cache

from grader.model.errors import GraderError
from grader.sandbox import seccomp
from grader.sandbox.base import Command
from grader.sandbox.filesystem_policy import DEVICES, FilesystemPolicy
from grader.sandbox.running import Launch, open_pipe
from grader.sandbox.seccomp import seccomp_filter
from grader.sandbox.supervised import Supervised
from grader.sandbox.supervisor import ExecRequest

_SYSTEM_PATH = "/usr/bin:/bin"
_STREAM_LINKS = {
    "/dev/fd": "/proc/self/fd",
    "/dev/stdin": "/proc/self/fd/0",
    "/dev/stdout": "/proc/self/fd/1",
    "/dev/stderr": "/proc/self/fd/2",
}


class Bubblewrap(Supervised):
    name = "bubblewrap"

    def launch(
        self, command: Command, request: ExecRequest, streams: Sequence[int], cleanup: ExitStack
    ) -> Launch:
        if not seccomp.SUPPORTED:
            raise GraderError("it needs 64-bit Linux on x86 or Arm")
        bwrap = shutil.which("bwrap")
        if bwrap is None:
            raise GraderError("bwrap is not installed")
        (rules, rules_writer), (status, status_writer) = open_pipe(cleanup), open_pipe(cleanup)
        with rules_writer:
            rules_writer.write(seccomp_filter())
        argv = (
            os.path.abspath(bwrap),
            *("--unshare-pid", "--unshare-net", "--unshare-ipc", "--die-with-parent"),
            *("--seccomp", "3", "--json-status-fd", "4"),
            *_mounts(FilesystemPolicy(command, self.hidden)),
            *_as_user(request.user, fixes_addresses=not command.is_build),
            *request.argv,
        )

        def exit_code(code: int) -> int | None:
            status_writer.close()
            if code >= 0 and b"exit-code" not in status.readall():
                return None
            # Like a shell, bubblewrap turns a death by signal into 128 plus its number.
            return 128 - code if 128 < code < 160 else code

        return Launch(request._replace(argv=argv), (rules.fileno(), status_writer.fileno()), 2, exit_code)


def _mounts(policy: FilesystemPolicy) -> Iterator[str]:
    covers = [path for path, visible in policy.layers.items() if not visible and os.path.isdir(path)]
    for path, visible in policy.layers.items():
        yield from (
            ("--tmpfs", path) if path in covers else ("--ro-bind", path if visible else os.devnull, path)
        )
    for device in DEVICES:
        yield from ("--dev-bind-try", device, device)
    yield from ("--proc", "/proc", "--bind", policy.folder, policy.folder, "--chdir", policy.folder)
    for link, target in {**policy.links(), **_STREAM_LINKS}.items():
        yield from ("--symlink", target, link)
    for path in (*covers, "/proc", "/"):
        yield from ("--remount-ro", path)


def _as_user(user: int | None, fixes_addresses: bool) -> Iterator[str]:
    """The last options, and for root a command that does what the supervisor's `drop_privileges` does."""
    yield from ("--cap-drop", "ALL")
    setpriv = _system_tool("setpriv")
    if user is None or setpriv is None:
        yield from ("--unshare-user-try", "--")
        return
    for capability in ("CAP_DAC_OVERRIDE", "CAP_SETGID", "CAP_SETUID", "CAP_SETPCAP"):
        yield from ("--cap-add", capability)
    yield from ("--", setpriv, f"--reuid={user}", f"--regid={user}", "--clear-groups")
    yield from ("--securebits=+noroot,+no_setuid_fixup", "--inh-caps=-setgid,-setuid,-setpcap,+dac_override")
    yield from ("--ambient-caps=+dac_override", "--")
    # Starting setpriv as root has undone the supervisor's fixing of addresses.
    if fixes_addresses and (setarch := _system_tool("setarch")):
        yield from (setarch, platform.machine(), "--addr-no-randomize")


@cache
def _system_tool(name: str) -> str | None:
    return shutil.which(name, path=_SYSTEM_PATH)
