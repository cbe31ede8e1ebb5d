import os
import shutil
import signal
import socket
import subprocess
import sys

import pytest

from grader.model.errors import UsageError
from grader.resources import DATA
from grader.version import VERSION
from tests.cluster.loopback import Loopback, stop, until
from tests.engine.course import ACE_LOW, BROKEN, RIGHT, WRONG_SUM, A, B, C

pytest.importorskip("distributed", reason="install Dask: pip install '.[cluster]'")

BATCH = ("batch", "inbox", "--rubric", "course.yaml", "--jobs", 1)
WAITS = f"import sys, time\nif sys.argv[1:] == ['wait']:\n    time.sleep(100)\n{RIGHT}"
PYTHON_ONLY = "languages: [python]\nlimits: {idle_seconds: 120}\n"


@pytest.fixture
def cluster(tmp_path):
    with Loopback(tmp_path / "machines") as loopback:
        yield loopback


@pytest.mark.long
def test_results_equal_a_local_runs_though_workers_die_and_unfit_ones_join(course, cluster, start_grade):
    for number, source in enumerate((RIGHT, WAITS, WRONG_SUM, ACE_LOW, BROKEN, RIGHT + "\n")):
        course.hand_in(int(A) + number, source)
    course.write("own/secret.yaml", "format: 1\nranks: [2]\n")
    course.own_copy(PYTHON_ONLY + "hidden: {seed: plum, decks: [own]}")
    course.batch("inbox", "--out", "local")

    batch = start_grade(*BATCH, "--scheduler", cluster.address)
    assert batch.stderr.readline() == f"Waiting for a worker to join {cluster.address}.\n"
    for folder in ("inbox", "own", "toy"):  # no worker can read them now
        (course.folder / folder).rename(course.folder / f"{folder}.away")
    gate = course.write("gate", "")
    doomed = cluster.worker("doomed", TOY_GATE=str(gate))
    until(gate.read_text)
    assert course.scores() == {A: 10}
    stop(doomed)

    cluster.worker("bare", DECKGRADER_SANDBOX="none")
    refusal = next(line for line in batch.stderr if not line.startswith("Waiting"))
    assert refusal.startswith("Refused the worker bare (tcp://127.0.0.1:")
    assert "no sandbox starts there" in refusal
    assert course.scores() == {A: 10}

    cluster.worker("steady", threads=2)
    stdout, stderr = batch.communicate(timeout=300)
    assert batch.returncode == 0, stderr
    assert "run this time: 6" in stdout
    assert "Traceback" not in stderr
    assert course.files() == course.files("local")

    for folder in ("inbox", "own", "toy"):
        (course.folder / f"{folder}.away").rename(course.folder / folder)
    assert "run this time: 0" in course.batch("inbox")

    hinted = start_grade(*BATCH, "--hints", "--student", int(A) + 4, "--scheduler", cluster.address)
    assert "With a tested fix: 1." in hinted.communicate(timeout=300)[0]


@pytest.mark.long
def test_with_no_fit_worker_each_is_named_and_nothing_is_lost(course, cluster, run_grade):
    course.hand_in(A, RIGHT)
    course.batch("inbox")
    for number in range(1, 4):
        course.hand_in(int(A) + number, ACE_LOW + "\n" * number)

    compiler = course.write(
        "other/g++", f'#!/bin/sh\nexec {shutil.which("g++")} -U__GNUC__ -D__GNUC__=99 "$@"\n'
    )
    compiler.chmod(0o755)
    compiler.with_name("g++-4.8").symlink_to(compiler)
    cluster.worker("newer", PATH=f"{compiler.parent}:{os.environ['PATH']}")
    course.write("older/sitecustomize.py", "import grader.version\ngrader.version.VERSION = '0.0.0'")
    cluster.worker("older", PYTHONPATH=f"{course.folder / 'older'}:{DATA}")
    course.write("without/sitecustomize.py", "import sys\nsys.modules['grader'] = None")
    cluster.worker("without", PYTHONPATH=str(course.folder / "without"))

    *refusals, last = run_grade(*BATCH, "--scheduler", cluster.address, code=2).stderr.splitlines()
    newer, older, without = sorted(refusals)
    assert newer.startswith("Refused the worker newer (") and "for cpp it has g++ 99." in newer
    assert older.endswith(f"it has deckgrader 0.0.0, and this machine has {VERSION}")
    assert without.startswith("Refused the worker without (") and "deckgrader does not start" in without
    assert last.startswith(f"grade: no worker of {cluster.address} is fit to grade")
    assert course.scores() == {A: 10}
    assert "run this time: 3" in course.batch("inbox")


@pytest.mark.long
def test_over_tls_a_batch_outlives_a_process_and_resumes_after_losing_its_scheduler(
    course, start_grade, run_grade
):
    if not shutil.which("openssl"):
        pytest.skip("install OpenSSL: apt install openssl")
    request = "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=test"
    subprocess.run(
        [*request.split(), "-keyout", "key.pem", "-out", "cert.pem"], check=True, capture_output=True
    )
    pair = f"{{cert: {course.folder}/cert.pem, key: {course.folder}/key.pem}}"
    tls = f"{{ca-file: {course.folder}/cert.pem, scheduler: {pair}, worker: {pair}, client: {pair}}}"
    config = str(
        course.write("dask.yaml", f"distributed: {{comm: {{require-encryption: true, tls: {tls}}}}}")
    )
    for student_id, source in ((A, RIGHT), (B, WAITS), (C, WRONG_SUM)):
        course.hand_in(student_id, source)
    course.rubric(PYTHON_ONLY)
    gate = course.write("gate", "")

    with Loopback(course.folder / "machines", "tls", DASK_CONFIG=config) as cluster:
        stranger = run_grade(
            *BATCH, "--scheduler", cluster.address, code=2, DASK_DISTRIBUTED__COMM__TIMEOUTS__CONNECT="1s"
        )
        assert len(stranger.stderr.splitlines()) == 1
        cluster.worker("minded", nanny=True, TOY_GATE=str(gate))
        batch = start_grade(*BATCH, "--scheduler", cluster.address, DASK_CONFIG=config)
        first = until(gate.read_text)
        os.kill(int(first), signal.SIGKILL)
        until(lambda: gate.read_text() not in ("", first))
        stop(cluster.scheduler)
        stderr = batch.communicate(timeout=300)[1]
    assert batch.returncode == 2
    assert stderr.startswith(f"grade: lost the scheduler at {cluster.address};") and stderr.count("\n") == 1
    assert "run this time: 2" in course.batch("inbox")
    assert course.scores() == {A: 10, B: 10, C: 7}


@pytest.mark.parametrize(
    "address", ["tcp://127.0.0.1:{port}", "pigeon://127.0.0.1:{port}", "127.0.0.1:port", ""]
)
def test_an_unreachable_scheduler_is_one_line_and_writes_nothing(course, address):
    import dask.config

    course.hand_in(A, RIGHT)
    with socket.socket() as deaf, dask.config.set({"distributed.comm.timeouts.connect": "0.2s"}):
        deaf.bind(("127.0.0.1", 0))
        with pytest.raises(UsageError, match=r"^(can't reach the scheduler at|--scheduler is empty)[^\n]*$"):
            course.batch("inbox", "--scheduler", address.format(port=deaf.getsockname()[1]))
    assert not course.out.exists()


def test_without_dask_the_extra_is_named(course, monkeypatch):
    monkeypatch.setitem(sys.modules, "distributed", None)
    course.hand_in(A, RIGHT)
    with pytest.raises(UsageError, match=r"deckgrader\[cluster\]"):
        course.batch("inbox", "--scheduler", "tcp://127.0.0.1:0")
