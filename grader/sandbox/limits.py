"""Limits. The kernel caps each process; a `Meter` adds up the whole tree many times a second."""

import math
import os
import resource
import stat
import subprocess
import sys
import time
from collections.abc import Callable, Iterable
from contextlib import suppress
from itertools import islice
from pathlib import Path

from grader.sandbox import procfs
from grader.sandbox.base import Command, Ending

MB = 1 << 20
TICK_SECONDS, SLOW_TICK_SECONDS = 0.025, 0.2
DISK_TICK_SECONDS = 0.1  # measuring files costs more than the rest of a reading
# The JVM starts threads by the number of cores, so threads get room beyond `processes`.
SPARE_THREADS = 512
# One process that allocates without end should meet its own cap, and fail alone, before the tree's.
TREE_MEMORY_MARGIN = 1.25
_LEAST = 4096  # charged for any file, so that endless empty ones count too
_DEEPEST = 64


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
    fields = procfs.proc_file("loadavg").split()
    return int(fields[3].partition(b"/")[2]) if fields else 0


class Meter:
    def __init__(self, command: Command, supervisor: int, helpers: int) -> None:
        self.command = command
        self.supervisor = supervisor
        self.most_processes = command.limits.processes + helpers
        self.tick = (
            TICK_SECONDS if procfs.proc_lists_children() and not command.is_build else SLOW_TICK_SECONDS
        )
        self.cpu_before = procfs.reaped_cpu_seconds(supervisor)
        self.names_before = set(os.listdir(command.folder))
        self.most_disk = folder_bytes(command.folder) + command.limits.disk_mb * MB
        self.cpu_seconds = self.idle_seconds = self.watched_seconds = 0.0
        self.last_reading = time.monotonic()
        self.last_disk_reading = -math.inf

    def seconds_to_next_reading(self) -> float:
        return max(0.0, self.last_reading + self.tick - time.monotonic())

    def exceeded(self, grader_is_behind: Callable[[], object]) -> Ending | None:
        """Take a reading, and name the limit that has been passed."""
        limits = self.command.limits
        # A long gap means that the grader was held up, and perhaps the program with it.
        elapsed = min(time.monotonic() - self.last_reading, 2 * self.tick)
        self.last_reading = time.monotonic()
        orphans_cpu = procfs.reaped_cpu_seconds(self.supervisor) - self.cpu_before
        processes = list(islice(procfs.descendants(self.supervisor), self.most_processes + 1))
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
        if self.last_reading - self.last_disk_reading >= DISK_TICK_SECONDS:
            self.last_disk_reading = self.last_reading
            if self.disk_is_full(deleted_file_bytes(each.pid for each in processes)):
                return "disk"
        most_idle = limits.cpu_seconds if limits.idle_seconds is None else limits.idle_seconds
        if self.idle_seconds > most_idle or self.watched_seconds > most_idle + 100 * limits.cpu_seconds + 60:
            return "wall"
        return None

    def disk_is_full(self, deleted_bytes: int = 0) -> bool:
        return deleted_bytes + folder_bytes(self.command.folder, self.most_disk) >= self.most_disk

    def _too_much_memory(self, processes: list[procfs.Process]) -> bool:
        most = self.command.limits.memory_mb * MB * TREE_MEMORY_MARGIN
        resident = sum(each.resident_bytes for each in processes)
        return resident > most and sum(map(procfs.own_bytes, processes)) > most


def folder_bytes(folder: Path, enough: float = math.inf) -> float:
    """Stops counting past `enough`. What can't be measured, being too deep or locked, is infinite."""
    total = 0
    folders = [(str(folder), 0)]
    for path, depth in folders:
        if depth > _DEEPEST:
            return math.inf
        try:
            with os.scandir(path) as entries:
                for entry in entries:
                    with suppress(FileNotFoundError):
                        total += _size(entry.stat(follow_symlinks=False))
                        if entry.is_dir(follow_symlinks=False):
                            folders.append((entry.path, depth + 1))
                    if total > enough:
                        return total
        except (FileNotFoundError, NotADirectoryError):
            continue
        except OSError:
            return math.inf
    return total


def deleted_file_bytes(pids: Iterable[int]) -> int:
    """The size of files that were deleted but are still open."""
    sizes = {}
    for pid in pids:
        for descriptor in procfs.proc_folder(f"{pid}/fd"):
            with suppress(OSError):
                file = os.stat(f"/proc/{pid}/fd/{descriptor}")
                if stat.S_ISREG(file.st_mode) and file.st_nlink == 0:
                    sizes[file.st_dev, file.st_ino] = _size(file)
    return sum(sizes.values())


def remove_all_but(folder: Path, kept: set[str]) -> None:
    # These two tools manage trees of any depth, which `shutil.rmtree` does not.
    subprocess.run(["chmod", "-R", "u+rwX", folder.absolute()], capture_output=True, check=False)
    for entry in folder.absolute().iterdir():
        if entry.name in kept:
            continue
        try:
            entry.unlink()
        except OSError:
            subprocess.run(["rm", "-rf", entry], capture_output=True, check=False)


def _size(file: os.stat_result) -> int:
    return max(file.st_size, file.st_blocks * 512, _LEAST)
