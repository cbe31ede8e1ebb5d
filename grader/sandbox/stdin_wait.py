"""Telling from /proc whether a sleeping program waits for its terminal in `select`, `poll` or `epoll`."""

import math
import os
import re
import select
import struct
from collections.abc import Iterator
from contextlib import suppress

from grader.sandbox.procfs import Process, proc_file
from grader.sandbox.seccomp import SYSCALLS

_NAMES = {number: name for name, number in SYSCALLS.items()}
_EPOLL_ENTRY = re.compile(rb"tfd:\s*(\d+) events:\s*([0-9a-f]+)")
_MOST_DESCRIPTORS = 1024


def can_inspect(process: Process) -> bool:
    return bool(proc_file(f"{process.pid}/syscall"))


def scheduler_counters(processes: list[Process]) -> list[bytes]:
    """Something that changes whenever any of the threads runs."""
    return [proc_file(f"{each.pid}/task/{thread}/schedstat") for each in processes for thread in each.threads]


def poll_timeouts(process: Process, terminal: int) -> Iterator[float]:
    """For each thread that polls the device `terminal` for input, the seconds until it would give up."""
    for thread in process.threads:
        with suppress(OSError, ValueError, OverflowError, struct.error):  # it woke up meanwhile
            number, *words = proc_file(f"{process.pid}/task/{thread}/syscall").split()
            descriptors, timeout = _polled(process.pid, _NAMES.get(int(number)), [int(w, 16) for w in words])
            if any(os.stat(f"/proc/{process.pid}/fd/{each}").st_rdev == terminal for each in descriptors):
                yield timeout


def _polled(pid: int, name: str | None, arguments: list[int]) -> tuple[list[int], float]:
    if name in ("epoll_wait", "epoll_pwait"):
        entries = _EPOLL_ENTRY.findall(proc_file(f"{pid}/fdinfo/{arguments[0]}"))
        watched = [int(descriptor) for descriptor, events in entries if int(events, 16) & select.POLLIN]
        return watched, _milliseconds(arguments[3])
    if name in ("poll", "ppoll"):
        table = _memory(pid, arguments[0], 8 * min(arguments[1], _MOST_DESCRIPTORS))
        watched = [each for each, events, _ in struct.iter_unpack("ihh", table) if events & select.POLLIN]
        return watched, _milliseconds(arguments[2]) if name == "poll" else _seconds_at(pid, arguments[2])
    if name in ("select", "pselect6") and arguments[1]:
        count = min(arguments[0], _MOST_DESCRIPTORS)
        bits = int.from_bytes(_memory(pid, arguments[1], (count + 7) // 8), "little")
        return [each for each in range(count) if bits >> each & 1], _seconds_at(pid, arguments[4])
    return [], 0


def _milliseconds(word: int) -> float:
    return math.inf if word & 1 << 31 else word / 1000


def _seconds_at(pid: int, address: int) -> float:
    return float(struct.unpack("q", _memory(pid, address, 8))[0]) if address else math.inf


def _memory(pid: int, address: int, size: int) -> bytes:
    with open(f"/proc/{pid}/mem", "rb", buffering=0) as memory:
        return os.pread(memory.fileno(), size, address)
