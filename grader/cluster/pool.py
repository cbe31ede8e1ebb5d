"""Hands tasks to a cluster's workers as they come free, and takes them from any that is unfit or gone.

Each task is pinned to one worker. Dask itself would give an unfit worker the most, as it is soonest done.
"""

import pickle
import sys
import time
import uuid
from collections import Counter, deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import FIRST_COMPLETED, Future, wait
from dataclasses import dataclass, replace
from math import inf
from typing import Any

import dask.config
from dask.utils import parse_timedelta
from distributed import Client, KilledWorker

from grader.cluster.remote import installation, serve
from grader.digests import tool_digest
from grader.engine.work import TaskT
from grader.engine.workers import ATTEMPTS, Answer, Lost
from grader.model.errors import UsageError
from grader.model.messages import Locale, Message, msg
from grader.report.text import visible
from grader.version import VERSION

POLL_SECONDS = 1
MOST_BYTES_IN_FLIGHT = 32 * 2**20
NO_WORKERS_TIMEOUT = "10 minutes"
GO_ON = msg("finished results are kept, so run the same command to go on")


@dataclass(frozen=True)
class _Request:
    task: Any
    pickled: bytes
    deaths: int = 0

    def __reduce__(self) -> tuple[object, ...]:
        """Unpickling runs it. So a worker that lacks deckgrader fails one task, and the scheduler none."""
        return serve, (VERSION, tool_digest(), self.pickled)


@dataclass(frozen=True)
class _Worker:
    label: str
    threads: int


class Cluster:
    def __init__(self, client: Client, address: str, locale: Locale) -> None:
        self._client: Any = client  # most of its methods are untyped
        self._address, self._locale = address, locale
        self._run = uuid.uuid4().hex
        self._timeout = parse_timedelta(
            dask.config.get("distributed.scheduler.no-workers-timeout") or NO_WORKERS_TIMEOUT
        )
        self._workers: dict[str, _Worker] = {}  # by address
        self._refused: dict[str, str] = {}  # by address, why
        self._polled_at = -inf
        self._idle_since: float | None = None
        self._any_was_fit = False
        self._waiting: deque[_Request] = deque()
        self._in_flight: dict[Future[bytes | str], tuple[str, _Request]] = {}

    def map(
        self, function: Callable[[TaskT], Answer], tasks: Iterable[TaskT]
    ) -> Iterator[tuple[TaskT, Answer | Lost]]:
        """In any order. Tasks are drawn only as workers come free, so few are in memory at once."""
        requests = (
            _Request(task, pickle.dumps((function, task, installation(task.setup), self._run)))
            for task in tasks
        )
        while self._has_waiting(requests) or self._in_flight:
            if time.monotonic() - self._polled_at >= POLL_SECONDS:
                yield from self._poll_workers()
            self._send(requests)
            self._wait_for_workers()
            for future in wait(self._in_flight, POLL_SECONDS, FIRST_COMPLETED).done:
                yield from self._receive(future)

    def _has_waiting(self, requests: Iterator[_Request]) -> bool:
        if not self._waiting and (request := next(requests, None)):
            self._waiting.append(request)
        return bool(self._waiting)

    def _poll_workers(self) -> Iterator[tuple[Any, Any]]:
        self._require_scheduler()
        self._workers = {
            address: _Worker(
                address if info["name"] == address else f"{info['name']} ({address})", info["nthreads"]
            )
            for address, info in self._client.scheduler_info(n_workers=-1)["workers"].items()
            if info["status"] == "running"
        }
        self._polled_at = time.monotonic()
        # One that comes back at the same address may have been mended.
        self._refused = {address: why for address, why in self._refused.items() if address in self._workers}
        for future, (address, _) in list(self._in_flight.items()):
            if address not in self._workers:
                yield from self._receive(future)

    def _send(self, requests: Iterator[_Request]) -> None:
        busy = Counter(address for address, _ in self._in_flight.values())
        size = sum(len(request.pickled) for _, request in self._in_flight.values())
        free = [
            (slot, address)
            for address, worker in self._workers.items()
            if address not in self._refused
            for slot in range(busy[address], worker.threads)
        ]
        for _, address in sorted(free):
            if size >= MOST_BYTES_IN_FLIGHT or not self._has_waiting(requests):
                return
            request = self._waiting.popleft()
            self._require_scheduler()
            executor = self._client.get_executor(workers=[address], pure=False)
            self._in_flight[executor.submit(pickle.loads, pickle.dumps(request))] = address, request
            size += len(request.pickled)

    def _wait_for_workers(self) -> None:
        if self._in_flight or not self._waiting:
            self._idle_since = None
            return
        refusal = next((f"{self._workers[at].label}: {why}" for at, why in self._refused.items()), None)
        if refusal and not self._any_was_fit:
            raise UsageError(
                msg(
                    "no worker of {address} is fit to grade ({refusal}); {go_on}",
                    address=self._address,
                    refusal=refusal,
                    go_on=GO_ON,
                )
            )
        if self._idle_since is None:
            self._idle_since = time.monotonic()
            self._tell(msg("Waiting for a worker to join {address}.", address=self._address))
        if time.monotonic() - self._idle_since > self._timeout:
            raise UsageError(
                msg(
                    "no fit worker joined {address} in {patience:g} s; {go_on}",
                    address=self._address,
                    patience=self._timeout,
                    go_on=GO_ON,
                )
            )
        time.sleep(POLL_SECONDS)

    def _receive(self, future: Future[bytes | str]) -> Iterator[tuple[Any, Any]]:
        """One that has not answered is cancelled, and counts as a death of its worker."""
        address, request = self._in_flight.pop(future)
        if future.cancel() or isinstance(error := future.exception(), KilledWorker):
            if request.deaths + 1 < ATTEMPTS:
                self._waiting.append(replace(request, deaths=request.deaths + 1))
            else:
                yield request.task, Lost(None)
            self._polled_at = -inf
            return
        answer = f"deckgrader does not start there: {error}" if error else future.result()
        if isinstance(answer, bytes):
            self._any_was_fit = True
            yield request.task, pickle.loads(answer)
            return
        self._waiting.append(request)
        if address in self._workers and address not in self._refused:
            self._refused[address] = answer
            label = self._workers[address].label
            self._tell(msg("Refused the worker {worker}: {cause}", worker=label, cause=answer))

    def _tell(self, message: Message) -> None:
        wipe = "\r\x1b[K" if sys.stderr.isatty() else ""  # the progress bar, which is drawn again below
        print(wipe + visible(message.say(self._locale)), file=sys.stderr)

    def _require_scheduler(self) -> None:
        if self._client.status != "running":
            raise UsageError(
                msg("lost the scheduler at {address}; {go_on}", address=self._address, go_on=GO_ON)
            )
