"""Limits. The kernel caps each process; a `Meter` adds up the whole tree many times a second."""

import math
import os
import resource
import sys
import time
from collections.abc import Callable
from itertools import islice

from grader.sandbox import census, disk
from grader.sandbox.base import Command, Ending

MB = 1 << 20
TICK_SECONDS, TICK_SECONDS_BY_PS = 0.025, 0.2
# The JVM starts threads by the number of cores, so threads get room beyond `processes`.
SPARE_THREADS = 512
# One process that allocates without end should meet its own cap, and fail alone, before the tree's.
TREE_MEMORY_MARGIN = 1.25


def rlimits(command: Command, *, own_user: bool) -> dict[int, int]:
    limits = command.limits
    caps = {
        resource.RLIMIT_CORE: 0,
        resource.RLIMIT_CPU: math.ceil(limits.cpu_seconds) + 1,
        resource.RLIMIT_FSIZE: limits.disk_mb * MB,
        resource.RLIMIT_NOFILE: 256,
    }
    if sys.platform == "linux":
        # Unlike 0, this also keeps a crash from being piped to apport or systemd-coredump, which are slow.
        caps[resource.RLIMIT_CORE] = 1
        caps[resource.RLIMIT_STACK] = 8 * MB
        # This counts all the user's threads. It only slows a fork bomb down until the meter sees it.
        others = 0 if own_user else 2 * _threads_on_this_machine() + SPARE_THREADS
        caps[resource.RLIMIT_NPROC] = others + limits.processes + 2 * SPARE_THREADS
        if not command.reserves_address_space:
            caps[resource.RLIMIT_AS] = limits.memory_mb * MB
    return caps


def _threads_on_this_machine() -> int:
    fields = census.proc_file("loadavg").split()
    return int(fields[3].partition(b"/")[2]) if fields else 0


class Meter:
    def __init__(self, command: Command, warden: int, helpers: int) -> None:
        self.command = command
        self.warden = warden
        self.most_processes = command.limits.processes + helpers
        self.tick = TICK_SECONDS if census.proc_lists_children() else TICK_SECONDS_BY_PS
        self.cpu_before = census.reaped_cpu_seconds(warden)
        self.names_before = set(os.listdir(command.folder))
        self.most_disk = disk.folder_bytes(command.folder) + command.limits.disk_mb * MB
        self.cpu_seconds = self.idle_seconds = self.watched_seconds = 0.0
        self.last_reading = time.monotonic()

    def seconds_to_next_reading(self) -> float:
        return max(0.0, self.last_reading + self.tick - time.monotonic())

    def breach(self, grader_is_behind: Callable[[], object]) -> Ending | None:
        """Take a reading, and name the limit that has been passed."""
        limits = self.command.limits
        # A long gap means that the grader was held up, and perhaps the program with it.
        elapsed = min(time.monotonic() - self.last_reading, 2 * self.tick)
        self.last_reading = time.monotonic()
        orphans_cpu = census.reaped_cpu_seconds(self.warden) - self.cpu_before
        processes = list(islice(census.descendants(self.warden), self.most_processes + 1))
        self.cpu_seconds = max(self.cpu_seconds, orphans_cpu + sum(each.cpu_seconds for each in processes))
        self.watched_seconds += elapsed
        # A busy machine adds nothing here: a process that waits for a core is awake, and one that waits
        # for the grader to serve its pipes is excused.
        if processes and not any(each.awake for each in processes) and not grader_is_behind():
            self.idle_seconds += elapsed

        threads = sum(len(each.threads) for each in processes)
        if len(processes) > self.most_processes or threads > self.most_processes + SPARE_THREADS:
            return "processes"
        if self._too_much_memory(processes):
            return "memory"
        if self.cpu_seconds > limits.cpu_seconds:
            return "cpu"
        if self.disk_is_full(disk.nameless_bytes(each.pid for each in processes)):
            return "disk"
        most_idle = limits.cpu_seconds if limits.idle_seconds is None else limits.idle_seconds
        if self.idle_seconds > most_idle or self.watched_seconds > most_idle + 100 * limits.cpu_seconds + 60:
            return "wall"
        return None

    def disk_is_full(self, nameless_bytes: int = 0) -> bool:
        return nameless_bytes + disk.folder_bytes(self.command.folder, self.most_disk) >= self.most_disk

    def _too_much_memory(self, processes: list[census.Process]) -> bool:
        most = self.command.limits.memory_mb * MB * TREE_MEMORY_MARGIN
        resident = sum(each.resident_bytes for each in processes)
        return resident > most and sum(map(census.own_bytes, processes)) > most
