"""The user that root's programs run as. The kernel would not cap the processes of root itself."""

import ctypes
import os
import struct
from collections.abc import Iterator
from contextlib import contextmanager

from grader.sandbox.census import proc_file
from grader.sandbox.warden import CAPABILITY_VERSION, call, libc

# CAP_DAC_OVERRIDE, CAP_KILL, CAP_SETGID, CAP_SETUID and CAP_SETPCAP, all of which Docker grants.
_TO_CHANGE_USER = sum(1 << number for number in (1, 5, 6, 7, 8))
_TO_INSPECT_ANYONE = 1 << 19  # CAP_SYS_PTRACE, which it does not
# Near the top of the range, far from the ids that people and containers are given.
_FIRST_SPARE_USER = 0x7F000000
_THIS_THREAD = struct.pack("Ii", CAPABILITY_VERSION, 0)


def spare_user(warden: int) -> int | None:
    """A user id for one run alone, if this is root and may take one."""
    if os.geteuid() != 0 or proc_file("self/uid_map").split() != [b"0", b"0", b"4294967295"]:
        return None
    return _FIRST_SPARE_USER + warden if _holds(_TO_CHANGE_USER) else None


@contextmanager
def inspecting(user: int | None) -> Iterator[None]:
    """Open `user`'s processes in /proc to this thread. Root in a container must pass for that user."""
    if user is None or _holds(_TO_INSPECT_ANYONE):
        yield
        return
    capabilities = _capabilities()

    def pass_for(uid: int, gid: int) -> None:
        libc.setfsuid(uid)
        libc.setfsgid(gid)
        call(libc.capset, _THIS_THREAD, capabilities)  # which the change of user has altered

    try:
        pass_for(user, user)
        yield
    finally:
        pass_for(os.geteuid(), os.getegid())


def _capabilities() -> bytes:
    sets = ctypes.create_string_buffer(24)
    call(libc.capget, _THIS_THREAD, ctypes.addressof(sets))
    return sets.raw


def _holds(wanted: int) -> bool:
    effective: int = struct.unpack_from("I", _capabilities())[0]
    return effective & wanted == wanted
