"""Confinement by Landlock and seccomp, which need neither root, nor namespaces, nor an install."""

import os
import stat
import struct
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, suppress

from grader.model.errors import GraderError
from grader.sandbox import seccomp
from grader.sandbox.base import Command
from grader.sandbox.filesystem_policy import DEVICES, FilesystemPolicy, inside
from grader.sandbox.running import Launch
from grader.sandbox.seccomp import seccomp_filter
from grader.sandbox.supervised import Supervised
from grader.sandbox.supervisor import ExecRequest, call, libc

_CREATE_RULESET, _ADD_RULE = 444, 445
_ASK_VERSION = _PATH_BENEATH = 1
_O_PATH = 0o10000000

_EXECUTE, _WRITE, _READ, _LIST, _TRUNCATE = 1, 2, 4, 8, 1 << 14
_FILE_RIGHTS = _EXECUTE | _WRITE | _READ | _TRUNCATE
_RIGHTS_BY_VERSION = {1: (1 << 13) - 1, 2: (1 << 14) - 1, 3: (1 << 15) - 1}
_SCOPES_SINCE, _SCOPE_SIGNALS = 6, 2


def landlock_version() -> int:
    if not seccomp.SUPPORTED:
        raise GraderError("it needs 64-bit Linux on x86 or Arm")
    try:
        return call(libc.syscall, _CREATE_RULESET, 0, 0, _ASK_VERSION)
    except OSError as error:
        raise GraderError("this kernel does not offer Landlock") from error


class Landlock(Supervised):
    name = "landlock"

    def launch(
        self, command: Command, request: ExecRequest, streams: Sequence[int], cleanup: ExitStack
    ) -> Launch:
        version = landlock_version()
        handled = _RIGHTS_BY_VERSION[min(version, 3)]
        filters_signals = version < _SCOPES_SINCE
        attributes = struct.pack("3Q", handled, 0, 0 if filters_signals else _SCOPE_SIGNALS)
        ruleset = call(libc.syscall, _CREATE_RULESET, attributes, len(attributes), 0)
        cleanup.callback(os.close, ruleset)

        policy = FilesystemPolicy(command, self.hidden)
        _allow(ruleset, policy.folder, handled)
        terminal = [os.ttyname(streams[0])] if os.isatty(streams[0]) else []
        for path, rights in (*_readable(policy), *((path, _READ | _WRITE) for path in (*DEVICES, *terminal))):
            with suppress(FileNotFoundError, PermissionError):
                _allow(ruleset, path, rights)
        confined = request._replace(
            seccomp_filter=seccomp_filter(filters_signals=filters_signals),
            seccomp_call=seccomp.SYSCALLS["seccomp"],
            filters_signals=filters_signals,
        )
        return Launch(confined, (ruleset,))


def _readable(policy: FilesystemPolicy) -> Iterator[tuple[str, int]]:
    # Sanitizers and the JVM read their own entries. Landlock itself guards what is private in the others.
    yield "/proc", _READ | _LIST
    hidden = [path for path, visible in policy.layers.items() if not visible]
    for path, visible in policy.layers.items():
        if visible:
            yield from _around(path, hidden)


def _around(path: str, hidden: list[str]) -> Iterator[tuple[str, int]]:
    """Landlock can only allow, so a folder that holds something hidden is allowed piece by piece."""
    hidden = [each for each in hidden if inside(each, path)]
    if not hidden:
        yield path, _READ | _LIST | _EXECUTE
    elif path not in hidden:
        yield path, _LIST
        with suppress(PermissionError), os.scandir(path) as entries:
            for entry in entries:
                if not entry.is_symlink():
                    yield from _around(entry.path, hidden)


def _allow(ruleset: int, path: str, rights: int) -> None:
    descriptor = os.open(path, _O_PATH)
    try:
        if not stat.S_ISDIR(os.fstat(descriptor).st_mode):
            rights &= _FILE_RIGHTS
        call(libc.syscall, _ADD_RULE, ruleset, _PATH_BENEATH, struct.pack("=Qi", rights, descriptor), 0)
    finally:
        os.close(descriptor)
