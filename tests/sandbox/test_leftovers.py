"""However the grader ends, nothing that it started lives on."""

import os
import signal
from contextlib import contextmanager, suppress
from pathlib import Path

import pytest

from grader.model.errors import GraderError
from grader.sandbox import procfs
from tests.sandbox.bench import eventually


def alive(pid):
    return procfs.proc_file(f"{pid}/stat").rpartition(b") ")[2][:1] not in (b"", b"Z")


@contextmanager
def busy_grader(bench):
    """A grader and its supervisor, amid a run of many sleeping processes. It exits 3 on a `GraderError`."""
    grader = os.fork()
    if grader == 0:
        try:
            os.setsid()
            signal.signal(signal.SIGINT, signal.default_int_handler)
            bench.run("sh", "-c", "trap '' HUP INT TERM; for n in 1 2 3 4 5; do sleep 20 & done; wait")
        except GraderError:
            os._exit(3)
        finally:
            os._exit(0)
    try:
        eventually(lambda: len(bench.survivors()) >= 6)
        yield grader, int(Path(f"/proc/{grader}/task/{grader}/children").read_text())
    finally:
        with suppress(ChildProcessError):
            if os.waitpid(grader, os.WNOHANG)[0] == 0:
                os.kill(grader, signal.SIGKILL)
                os.waitpid(grader, 0)


@pytest.mark.parametrize("number", [signal.SIGKILL, signal.SIGINT])
def test_the_grader_is_killed(limited, number):
    with busy_grader(limited) as (grader, supervisor):
        os.killpg(grader, number)
        eventually(lambda: not limited.survivors() and not alive(supervisor))


def test_the_grader_and_its_supervisor_are_both_killed(limited):
    with busy_grader(limited) as (grader, supervisor):
        for pid, number in (
            (supervisor, signal.SIGSTOP),
            (grader, signal.SIGKILL),
            (supervisor, signal.SIGKILL),
        ):
            os.kill(pid, number)
        eventually(lambda: not limited.survivors())


def test_a_dead_supervisor_is_the_graders_fault(limited):
    with busy_grader(limited) as (grader, supervisor):
        os.kill(supervisor, signal.SIGKILL)
        assert os.waitstatus_to_exitcode(os.waitpid(grader, 0)[1]) == 3
        eventually(lambda: not limited.survivors())


def test_runs_leave_no_descriptor_open(each_sandbox):
    def run_both_ways():
        each_sandbox.run("true")
        with each_sandbox.spawn("cat") as terminal:
            terminal.read()
        return len(os.listdir("/proc/self/fd"))

    assert run_both_ways() >= run_both_ways()
