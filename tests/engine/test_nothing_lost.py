import errno
import os
import shutil
import signal
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path

import pytest

from grader.engine.workers import Lost, Workers
from grader.model.errors import UsageError
from grader.sandbox import scratch
from grader.sandbox.base import Outcome
from grader.sandbox.unconfined import Unconfined
from tests.engine.course import ACE_LOW, RIGHT, WRONG_SUM, A, B, C

WAITS = "import select, sys\nif 'wait' in sys.argv:\n    select.select([], [], [], 120)\n" + ACE_LOW
BATCH = ("batch", "inbox", "--rubric", "course.yaml", "--jobs", 1)


def eventually(condition):
    deadline = time.monotonic() + 100
    while not (value := condition()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.05)
    return value


def processes_with(text, part="environ"):
    found = []
    for file in Path("/proc").glob(f"[0-9]*/{part}"):
        with suppress(OSError):
            found += [file.parent.name] if text.encode() in file.read_bytes() else []
    return found


@pytest.fixture
def held(course, start_grade, real_workers):
    """A batch that has stored the first student's result, and is running the second student's program."""
    for student_id, source in ((A, RIGHT), (B, WAITS), (C, WRONG_SUM)):
        course.hand_in(student_id, source)
    course.rubric("limits: {idle_seconds: 120}")
    course.batch("inbox", "--out", "undisturbed")
    gate, temporary = course.write("gate", ""), Path(tempfile.mkdtemp())
    temporary.chmod(0o755)
    process = start_grade(*BATCH, TOY_GATE=str(gate), TMPDIR=str(temporary))
    process.worker = int(eventually(gate.read_text))
    eventually(lambda: set(processes_with(str(temporary))) & set(processes_with("\0wait", "cmdline")))
    gate.unlink()
    process.temporary = temporary
    assert course.scores() == {A: 10}
    yield process
    shutil.rmtree(temporary)


@pytest.mark.parametrize(
    ("send", "number", "tidies_up"),
    [(os.killpg, signal.SIGINT, True), (os.kill, signal.SIGKILL, True), (os.killpg, signal.SIGKILL, False)],
    ids=["ctrl-c", "kill", "kill-all"],
)
@pytest.mark.long
def test_a_stopped_batch_picks_up_where_it_was(course, held, run_grade, send, number, tidies_up):
    send(held.pid, number)
    stderr = held.communicate(timeout=100)[1]
    assert "Traceback" not in stderr
    if number == signal.SIGINT:
        assert (held.returncode, stderr) == (130, "Stopped. Run the same command to go on from here.\n")
    eventually(lambda: not processes_with(str(held.temporary)))
    assert bool(list(held.temporary.iterdir())) != tidies_up

    course.write(f"graded/students/{A}/.0123.draft", "half")
    assert "run this time: 2" in run_grade(*BATCH, code=0, TMPDIR=str(held.temporary)).stdout
    assert course.files() == course.files("undisturbed")
    assert not list(held.temporary.iterdir())


def test_a_dead_worker_is_replaced_while_a_second_batch_waits_its_turn(course, held, start_grade):
    second = start_grade(*BATCH)
    assert "Waiting for another command" in second.stderr.readline()
    os.kill(held.worker, signal.SIGKILL)
    assert "run this time: 3" in held.communicate(timeout=100)[0]
    assert "run this time: 0" in second.communicate(timeout=100)[0]
    assert (held.returncode, second.returncode) == (0, 0)
    assert course.files() == course.files("undisturbed")
    assert not list(held.temporary.iterdir())


def test_a_task_that_kills_every_worker_is_given_up_alone(real_workers):
    with Workers(2) as workers:
        assert list(workers.map(os._exit, [7])) == [(7, Lost(7))]
        assert dict(workers.map(abs, [-1, -2, -3])) == {-1: 1, -2: 2, -3: 3}


PRELOADING = """
import os, sys
from grader.engine.workers import Workers

def loaded(_):
    return "colorsys" in sys.modules

if __name__ == "__main__":
    with Workers(1) as workers:
        workers.preload(5, lambda: __import__("colorsys"))
        print(*(answer for task in (loaded, os._exit, loaded) for _, answer in workers.map(task, [7])))
"""


def test_a_preloaded_worker_has_what_was_loaded_and_is_replaced_if_it_dies(tmp_path):
    (script := tmp_path / "preloading.py").write_text(PRELOADING)
    printed = subprocess.run([sys.executable, script], capture_output=True, text=True, check=True).stdout
    assert printed == "True Lost(exit_code=7) False\n"


@pytest.mark.parametrize("writes", [0, 2, 3, 4, 8])
def test_a_full_disk_stops_the_batch_and_loses_nothing(course, monkeypatch, writes):
    course.hand_in(A, RIGHT)
    course.hand_in(B, ACE_LOW)
    course.batch("inbox", "--out", "undisturbed")
    allowed = iter(range(writes))

    def fsync(descriptor):
        if next(allowed, None) is None:
            raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    with monkeypatch.context() as patch, pytest.raises(UsageError, match="No space left"):
        patch.setattr(os, "fsync", fsync)
        course.batch("inbox")
    assert course.files().items() <= course.files("undisturbed").items()
    course.batch("inbox")
    assert course.files() == course.files("undisturbed")


def test_a_build_on_a_full_disk_is_nobodys_verdict(course, monkeypatch):
    course.hand_in(A, RIGHT)
    course.batch("inbox")
    course.hand_in(B, RIGHT + "#")
    monkeypatch.setattr(scratch, "LEAST_FREE_MB", 2**50)
    with pytest.raises(UsageError, match="is full"):
        course.batch("inbox")
    assert course.scores() == {A: 10}


@pytest.mark.parametrize(
    ("load", "timeouts", "points", "runs"), [(999, 1, 10, 2), (999, 9, 2, 2), (0, 1, 2, 1)]
)
def test_a_timeout_on_a_busy_machine_is_tried_once_more(course, monkeypatch, load, timeouts, points, runs):
    course.hand_in(A, RIGHT)
    course.batch("inbox", "--no-sandbox")
    real, played = Unconfined.run, []

    def run(self, command, stdin=b""):
        if stdin.startswith(b"1 5"):
            played.append(command)
            if len(played) <= timeouts:
                return Outcome("wall", 9, b"", b"", 0)
        return real(self, command, stdin)

    monkeypatch.setattr(Unconfined, "run", run)
    monkeypatch.setattr(os, "getloadavg", lambda: (load, load, load))
    course.batch("--student", A, "--no-sandbox")
    assert (course.scores(), len(played)) == ({A: points}, runs)


def test_several_workers_give_the_same_files(course, real_workers):
    for number in range(16):
        course.hand_in(f"20160001{number:02}", (RIGHT, ACE_LOW, WRONG_SUM)[number % 3] + f"# {number}\n")
    course.batch("inbox", "--out", "serial")
    course.batch("inbox", "--jobs", 3)
    assert course.files() == course.files("serial")


def test_sweeping_spares_a_folder_in_use():
    with scratch.scratch_folder() as folder:
        (folder / "locked/inner").mkdir(parents=True)
        (folder / "locked").chmod(0)
        scratch.sweep()
        assert folder.is_dir()
    assert not folder.parent.exists()
