"""Reads from /proc what a program's processes are doing and using, and as which user they run."""

import ctypes
import os
import struct
import subprocess
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import cache

from grader.sandbox.supervisor import CAPABILITY_VERSION, call, libc

_PAGE = os.sysconf("SC_PAGE_SIZE")
_TICKS = os.sysconf("SC_CLK_TCK")
# Running, waiting for a core, or waiting for the disk. The last is U on macOS.
_AWAKE = (b"R", b"D", b"U")
# CAP_DAC_OVERRIDE, CAP_KILL, CAP_SETGID, CAP_SETUID and CAP_SETPCAP, all of which Docker grants.
_TO_CHANGE_USER = sum(1 << number for number in (1, 5, 6, 7, 8))
_TO_INSPECT_ANYONE = 1 << 19  # CAP_SYS_PTRACE, which it does not
# Near the top of the range, far from the ids that people and containers are given.
_FIRST_SPARE_USER = 0x7F000000
_THIS_THREAD = struct.pack("Ii", CAPABILITY_VERSION, 0)


@dataclass(frozen=True)
class Process:
    pid: int
    threads: tuple[int, ...]
    awake: bool
    cpu_seconds: float  # with that of the children it has waited for
    resident_bytes: int


def proc_file(path: str) -> bytes:
    """A file of /proc. It is empty if the process has gone, or is not ours to look at."""
    try:
        with open(f"/proc/{path}", "rb", buffering=0) as file:
            return file.readall()
    except OSError:
        return b""


def proc_folder(path: str) -> list[int]:
    try:
        return [int(name) for name in os.listdir(f"/proc/{path}")]
    except OSError:
        return []


@cache
def proc_lists_children() -> bool:
    return os.path.exists(f"/proc/self/task/{os.getpid()}/children")


def descendants(root: int) -> Iterator[Process]:
    """Parents come before their children, so a child that is reaped meanwhile is never counted twice."""
    return _from_proc(root) if proc_lists_children() else _from_ps(root)


def reaped_cpu_seconds(pid: int) -> float:
    return sum(map(int, _status(str(pid))[13:15])) / _TICKS


def own_bytes(process: Process) -> int:
    """Resident memory, with each shared page divided among those who share it. Slow to ask for."""
    for line in proc_file(f"{process.pid}/smaps_rollup").splitlines():
        if line.startswith(b"Pss:"):
            return int(line.split()[1]) * 1024
    if fields := _status(str(process.pid)):
        return int(fields[21]) * _PAGE
    return 0 if proc_lists_children() else process.resident_bytes


def _status(path: str) -> list[bytes]:
    # The name before the fields is the program's to choose, and may hold spaces and brackets.
    return proc_file(f"{path}/stat").rpartition(b")")[2].split()


def _from_proc(root: int) -> Iterator[Process]:
    family = proc_file(f"{root}/task/{root}/children").split()
    seen = set()
    for pid in map(int, family):
        if pid in seen or not (fields := _status(str(pid))):
            continue
        seen.add(pid)
        threads = [pid] if fields[17] == b"1" else proc_folder(f"{pid}/task")
        others = [_status(f"{pid}/task/{thread}") for thread in threads if thread != pid]
        living = [each for each in (fields, *others) if each]
        for thread in threads:
            family += proc_file(f"{pid}/task/{thread}/children").split()
        yield Process(
            pid,
            tuple(threads),
            awake=any(each[0] in _AWAKE for each in living),
            cpu_seconds=sum(map(int, fields[11:15])) / _TICKS,
            resident_bytes=max(int(each[21]) for each in living) * _PAGE,
        )


def _from_ps(root: int) -> Iterator[Process]:
    columns = [word for name in ("pid", "ppid", "state", "rss", "time") for word in ("-o", f"{name}=")]
    table = subprocess.run(["ps", "-A", *columns], capture_output=True, check=False).stdout
    children = defaultdict(list)
    for row in table.splitlines():
        with suppress(ValueError):
            pid, parent, state, kilobytes, clock = row.split()
            seconds = sum(float(part) * 60**place for place, part in enumerate(reversed(clock.split(b":"))))
            process = Process(int(pid), (int(pid),), state[:1] in _AWAKE, seconds, int(kilobytes) * 1024)
            children[int(parent)].append(process)
    family = children.pop(root, [])
    for process in family:
        family += children.pop(process.pid, [])
        yield process


def spare_user(supervisor: int) -> int | None:
    """A user id for one run alone, if this is root and may take one."""
    if os.geteuid() != 0 or proc_file("self/uid_map").split() != [b"0", b"0", b"4294967295"]:
        return None
    return _FIRST_SPARE_USER + supervisor if _holds(_TO_CHANGE_USER) else None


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
