"""Worker processes that outlive neither their parent nor their work, and how many cores they can use."""

import ctypes
import gc
import math
import multiprocessing
import os
import signal
import sys
import threading
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from multiprocessing.connection import Connection, wait
from pathlib import Path
from typing import Any, Generic, TypeVar

from grader.model.errors import GraderError, UsageError

Task = TypeVar("Task")
Answer = TypeVar("Answer")

ATTEMPTS = 3
SECONDS_TO_CLEAN_UP = 10
_M_TRIM_THRESHOLD, _M_MMAP_THRESHOLD = -1, -3  # of glibc's malloc.h


@dataclass(frozen=True)
class Lost:
    """In place of an answer, when every worker that took the task died."""

    exit_code: int | None


class Workers:
    """A pool on this machine. `concurrent.futures` gives up on every task when one worker dies."""

    def __init__(self, size: int) -> None:
        self.size = size
        self._workers: list[_Worker] = []

    def __enter__(self) -> "Workers":
        return self

    def __exit__(self, *exception: object) -> None:
        for worker in self._workers:
            worker.process.terminate()
        while self._workers:
            self._workers.pop().reap()

    def preload(self, count: int, warm_up: Callable[[], object]) -> None:
        """Forks up to `count` workers now, to share this process's modules and what `warm_up` loads.

        Call it before taking a lock, which they would go on holding. Any later worker starts from nothing.
        """
        if not (count and _may_fork()):
            return
        warm_up()
        gc.freeze()  # or each worker's collector would touch, and so copy, every page
        for _ in range(min(count, self.size) if _may_fork() else 0):
            self._start_worker(forked=True)
        gc.unfreeze()

    def map(
        self, function: Callable[[Task], Answer], tasks: Iterable[Task]
    ) -> Iterator[tuple[Task, Answer | Lost]]:
        """In any order. Tasks are drawn only as workers come free, so few are in memory at once."""
        busy: dict[_Worker, _Attempt[Task]] = {}

        def start(attempt: _Attempt[Task]) -> None:
            worker = (
                next((worker for worker in self._workers if worker not in busy), None) or self._start_worker()
            )
            busy[worker] = attempt
            # A worker that died while idle shows as an end of file when its answer is read.
            with suppress(OSError):
                worker.pipe.send((function, attempt.task))

        def finished() -> Iterator[tuple[Task, Answer | Lost]]:
            ready = wait([worker.pipe for worker in busy])
            for worker in [worker for worker in busy if worker.pipe in ready]:
                attempt = busy.pop(worker)
                try:
                    answer = worker.pipe.recv()
                except (EOFError, OSError):
                    self._workers.remove(worker)
                    answer = Lost(worker.reap())
                    if attempt.number < ATTEMPTS:
                        start(_Attempt(attempt.task, attempt.number + 1))
                        continue
                if isinstance(answer, Exception):
                    raise answer
                yield attempt.task, answer

        for task in tasks:
            start(_Attempt(task, 1))
            while len(busy) >= self.size:
                yield from finished()
        while busy:
            yield from finished()

    def _start_worker(self, forked: bool = False) -> "_Worker":
        self._workers.append(_Worker(forked))
        return self._workers[-1]


@dataclass(frozen=True)
class _Attempt(Generic[Task]):
    task: Task
    number: int


class _Worker:
    def __init__(self, forked: bool) -> None:
        context = multiprocessing.get_context("fork") if forked else multiprocessing.get_context("spawn")
        self.pipe, far_end = context.Pipe()
        self.process = context.Process(target=_serve, args=(far_end,))
        # Ctrl-C is the parent's to handle. A blocked signal is inherited, so none is felt while starting.
        before = signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGINT})
        try:
            self.process.start()
        finally:
            signal.pthread_sigmask(signal.SIG_SETMASK, before)
        far_end.close()

    def reap(self) -> int | None:
        self.process.join(SECONDS_TO_CLEAN_UP)
        self.process.kill()
        self.process.join()
        self.pipe.close()
        return self.process.exitcode


def _may_fork() -> bool:
    """Another thread may hold a lock that the child would never get, and macOS's libraries forbid it."""
    return sys.platform == "linux" and threading.active_count() == 1


def _serve(pipe: "Connection[Any, Any]") -> None:
    # A handler, unlike ignoring the signal, is not passed on to the programs that the worker starts.
    signal.signal(signal.SIGINT, lambda number, frame: None)
    signal.pthread_sigmask(signal.SIG_UNBLOCK, {signal.SIGINT})
    signal.signal(signal.SIGTERM, _unwind)
    signal.signal(signal.SIGHUP, _unwind)
    threading.Thread(target=_follow_parent, daemon=True).start()
    # Each submission's trace takes megabytes, which are dear to get from the kernel anew.
    if set_option := getattr(ctypes.CDLL(None), "mallopt", None):
        set_option(_M_TRIM_THRESHOLD, 128 << 20)
        set_option(_M_MMAP_THRESHOLD, 32 << 20)
    with suppress(EOFError, ConnectionError):
        while True:
            function, task = pipe.recv()
            pipe.send(_answer(function, task))


def _answer(function: Callable[[Task], Answer], task: Task) -> Answer | Exception:
    try:
        return function(task)
    except (UsageError, GraderError, OSError) as error:
        return error


def _unwind(number: int, frame: object) -> None:
    """Ends the process through its `finally` blocks, which stop programs and tidy up."""
    signal.signal(number, lambda number, frame: None)
    sys.exit(128 + number)


def _follow_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        signal.pthread_kill(threading.main_thread().ident or os.getpid(), signal.SIGTERM)


def available_cores(root: Path = Path("/")) -> int:
    """The least of the affinity mask and every control group's quota, as in a container or under Slurm."""
    affinity = getattr(os, "sched_getaffinity", None)
    cores = len(affinity(0)) if affinity else os.cpu_count() or 1
    return max(1, min([cores, *map(math.ceil, _quotas(root))]))


def _quotas(root: Path) -> Iterator[float]:
    try:
        memberships = (root / "proc/self/cgroup").read_text().splitlines()
    except OSError:
        return
    for membership in memberships:
        _, controllers, group = membership.split(":", 2)
        if controllers and "cpu" not in controllers.split(","):
            continue
        files = ("cpu.cfs_quota_us", "cpu.cfs_period_us") if controllers else ("cpu.max",)
        own = Path(group.lstrip("/"))
        for level in (own, *own.parents):
            folder = root / "sys/fs/cgroup" / controllers / level
            # No limit is written `max` by version 2, and -1 by version 1.
            with suppress(OSError, ValueError):
                quota, period = map(int, " ".join((folder / file).read_text() for file in files).split())
                if quota > 0:
                    yield quota / period
