import os
import shutil
import subprocess
import tempfile
from pathlib import Path

import pytest

from grader.sandbox import landlock, supervisor
from grader.sandbox.bubblewrap import Bubblewrap
from grader.sandbox.choose import startup_error
from grader.sandbox.unconfined import Unconfined
from tests.sandbox.bench import NOBODY, SYSTEM_PYTHON, Bench, need

USERS = {"root": 0, "user": NOBODY} if os.getuid() == 0 else {"user": os.getuid()}
SANDBOXES = {sandbox.name: sandbox for sandbox in (Bubblewrap(), landlock.Landlock(), Unconfined())}
CONFINED = [f"{name}-{user}" for name in ("bubblewrap", "landlock") for user in USERS]
CROSSED = ("bubblewrap-user", "landlock-root")
_startup_errors = {}


@pytest.fixture(scope="session")
def programs():
    # Not under pytest's own temporary folder, which is closed to other users.
    with tempfile.TemporaryDirectory(prefix="sandbox-test-") as name:
        folder = Path(name).resolve()
        shutil.copytree(Path(__file__).parent / "programs", folder, dirs_exist_ok=True)
        shutil.copy(supervisor.__file__, folder)
        for source in folder.glob("*.cpp"):
            subprocess.run([need("g++", "g++"), "-w", source, "-o", source.with_suffix("")], check=True)
        subprocess.run(["chmod", "-R", "a+rX", folder], check=True)
        yield folder


@pytest.fixture
def make_bench(programs, monkeypatch):
    with tempfile.TemporaryDirectory(prefix="sandbox-test-") as name:

        def make(kind):
            sandbox, user, *version = kind.split("-")
            bench = Bench(SANDBOXES[sandbox], USERS[user], Path(name).resolve(), programs)
            if bench.user != os.getuid():
                need(SYSTEM_PYTHON, "python3")
                os.chown(bench.home, bench.user, bench.user)
            with bench.acting():
                bench.folder.mkdir(exist_ok=True)
                if kind not in _startup_errors:
                    _startup_errors[kind] = startup_error.__wrapped__(bench.sandbox)
            if _startup_errors[kind]:
                pytest.skip(f"{sandbox}: {_startup_errors[kind]}; `grade doctor` says what to install")
            if version:
                monkeypatch.setattr(landlock, "landlock_version", lambda: int(version[0]))
            return bench

        yield make


@pytest.fixture(params=[*CONFINED, "landlock-user-1"])
def confined(request, make_bench):
    """Each sandbox for each user, and Landlock held to what its first version can do."""
    return make_bench(request.param)


@pytest.fixture(
    params=[
        pytest.param(kind, marks=[pytest.mark.slow] * (os.getuid() == 0 and kind in CROSSED))
        for kind in (*CONFINED, "none-user")
    ]
)
def limited(request, make_bench):
    """The meter is the same for all, so only the slow sweep crosses every sandbox with every user."""
    return make_bench(request.param)


@pytest.fixture(params=[f"{name}-{next(iter(USERS))}" for name in SANDBOXES])
def each_sandbox(request, make_bench):
    """As the present user only."""
    return make_bench(request.param)


@pytest.fixture(params=["cpp", "python"])
def language(request):
    return request.param


@pytest.fixture
def broken_bubblewrap(tmp_path, monkeypatch):
    """A bwrap that fails as the real one does on a stock Ubuntu 24.04."""
    bwrap = tmp_path / "bwrap"
    bwrap.write_text("#!/bin/sh\necho 'bwrap: setting up uid map: Permission denied' >&2\nexit 1\n")
    bwrap.chmod(0o755)
    monkeypatch.setenv("PATH", f"{tmp_path}:{os.environ['PATH']}")
    monkeypatch.delenv("DECKGRADER_SANDBOX", raising=False)
    startup_error.cache_clear()
    yield
    startup_error.cache_clear()
