"""What a real cluster would be slow to show, on a stand-in for Dask's client."""

import pickle
from concurrent.futures import Future
from dataclasses import replace
from types import SimpleNamespace

import pytest

pytest.importorskip("distributed", reason="install Dask: pip install '.[cluster]'")

import dask.config

from grader.cluster import pool, remote
from grader.cluster.remote import installation, local_setup
from grader.engine.evidence import Evidence
from grader.engine.machine import own_grader
from grader.engine.work import Setup, Task, work
from grader.engine.workers import ATTEMPTS, Lost
from grader.intake.submission import PackedUpload
from grader.model.errors import UsageError
from grader.rubric.loading import load_rubric
from grader.version import VERSION

ANSWER = pickle.dumps(Evidence(status="graded"))


class Client:
    """`behave(client, address)` gives a worker's answer, or None if it gives none."""

    status = "running"

    def __init__(self, threads, behave):
        self.threads, self.behave, self.sent = threads, behave, []

    def scheduler_info(self, n_workers):
        running = {at: {"name": at, "nthreads": n, "status": "running"} for at, n in self.threads.items()}
        return {"workers": running}

    def get_executor(self, workers, pure):
        return SimpleNamespace(submit=lambda *_: self._submit(*workers))

    def _submit(self, address):
        self.sent.append(address)
        future = Future()
        if answer := self.behave(self, address):
            future.set_result(answer)
        return future

    def map(self, tasks):
        return pool.Cluster(self, "the scheduler", "en").map(work, tasks)


@pytest.fixture(autouse=True)
def quick(monkeypatch):
    monkeypatch.setattr(pool, "POLL_SECONDS", 0)


@pytest.fixture
def task(course):
    setup = Setup.of(own_grader(load_rubric(course.rubric("languages: [python]")), None))
    return Task(setup, "a", PackedUpload(name="a.tar.gz", data=b"", sha256=""))


@pytest.mark.parametrize(("megabytes", "in_flight"), [(0, 8), (12, 3), (40, 1)])
def test_tasks_are_drawn_only_as_threads_and_memory_allow(task, megabytes, in_flight):
    task = replace(task, packed=PackedUpload(name="a", data=bytes(megabytes * 2**20), sha256=""))
    client, tasks = Client({"x": 4, "y": 4}, lambda *_: ANSWER), iter([task] * 100)
    next(client.map(tasks))
    assert len(client.sent) == in_flight
    assert len(list(tasks)) >= 100 - in_flight - 1


def test_a_task_that_kills_every_worker_is_given_up(task):
    def die(client, address):
        client.threads = {f"{address} again": 1}

    client = Client({"x": 1}, die)
    assert list(client.map([task])) == [(task, Lost(None))]
    assert len(client.sent) == ATTEMPTS


def test_a_worker_that_restarts_unfit_is_named_once_and_waited_out(task, capsys):
    client = Client({"x": 1}, lambda client, _: ANSWER if len(client.sent) == 1 else "it is unfit")
    with dask.config.set({"distributed.scheduler.no-workers-timeout": "50ms"}):
        answers = client.map([task] * 3)
        next(answers)
        with pytest.raises(UsageError, match="no fit worker joined"):
            next(answers)
    assert client.sent == ["x", "x"]
    assert capsys.readouterr().err.count("Refused the worker x: it is unfit\n") == 1


def test_other_code_under_the_same_version_is_refused():
    assert "has other code" in remote._answer((VERSION, "another digest", b""))


def test_another_version_of_the_assignment_is_refused(task):
    wanted = installation(task.setup)
    assert local_setup(task.setup, wanted, "run").bundle == task.setup.bundle
    with pytest.raises(UsageError, match="another version of the assignment"):
        local_setup(task.setup, replace(wanted, assignment="another digest"), "run")
