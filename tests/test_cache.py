import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from grader import cache as build_cache
from grader.cache import built_once, cache_folder
from grader.model.errors import UsageError
from grader.resources import DATA

MB = 2**20


@pytest.fixture(autouse=True)
def cache(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    return cache_folder()


def entry(key, kind="object", size=MB):
    return built_once(kind, str(key), lambda folder: (folder / "data").write_bytes(bytes(size)))


def python(program):
    program = f"import sys\nfrom grader import cache as build_cache\nfrom grader.cache import *\n{program}"
    return subprocess.Popen(
        [sys.executable, "-c", program], cwd=DATA, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True
    )


def test_those_unused_for_longest_go_first(cache, monkeypatch):
    monkeypatch.setattr(build_cache, "HELD", 0)
    folders = [entry(key, "aging") for key in range(4)]
    for age, folder in enumerate(folders):
        os.utime(folder.with_suffix(".lease"), (age, age))
    entry(0, "aging")
    build_cache.prune(cache, int(2.5 * MB))
    assert [folder.is_dir() for folder in folders] == [True, False, False, True]
    assert {path.stem for path in cache.iterdir()} == {folders[0].name, folders[3].name, "pruned"}


def test_another_process_keeps_what_it_uses_until_it_is_killed(cache):
    with python("print(built_once('object', 'a', lambda folder: None), flush=True)\ninput()") as user:
        folder = user.stdout.readline().strip()
        build_cache.prune(cache, 0)
        assert os.path.isdir(folder)
        user.kill()
    build_cache.prune(cache, 0)
    assert os.listdir(cache) == ["pruned"]


def test_a_long_batch_stays_within_the_limit_and_keeps_its_shared_parts(cache, monkeypatch):
    monkeypatch.setattr(build_cache, "SECONDS_BETWEEN_PRUNINGS", 0)
    monkeypatch.setenv("DECKGRADER_CACHE_MB", "3")
    shared = entry("driver", "shared")
    own = [entry(key, size=MB // 16) for key in range(80)]
    assert all(folder.is_dir() for folder in (shared, *own[-build_cache.HELD :]))
    assert sum(file.stat().st_size for file in cache.glob("*/data")) <= 3 * MB


def test_a_build_in_progress_is_left_alone(cache):
    def build(folder):
        (folder / "first").touch()
        build_cache.prune(cache, 0)
        (folder / "second").touch()

    assert sorted(os.listdir(built_once("object", "slow", build))) == ["first", "second"]


def test_what_failed_and_killed_builds_left_goes_and_strangers_stay(cache):
    with pytest.raises(ZeroDivisionError):
        built_once("object", "fails", lambda folder: 1 / 0)
    python("built_once('object', 'killed', lambda folder: os._exit(1))").communicate()
    assert list(cache.glob("*.draft"))
    (cache / "notes").mkdir()
    build_cache.prune(cache, 100 * MB)
    assert sorted(os.listdir(cache)) == ["notes", "pruned"]


def test_users_and_a_pruner_race_safely(cache):
    program = """
build_cache.HELD = 1
for turn in range(300):
    folder = built_once("object", str(turn % 3), lambda folder: [(folder / n).touch() for n in "abc"])
    build_cache.prune(cache_folder(), 0)
    assert sorted(os.listdir(folder)) == list("abc")
"""
    users = [python(program) for _ in range(3)]
    for user in users:
        user.communicate(timeout=300)
    assert [user.returncode for user in users] == [0, 0, 0]


def test_threads_build_once():
    builds = []
    with ThreadPoolExecutor(8) as threads:
        folders = set(threads.map(lambda _: built_once("object", "one", builds.append), range(32)))
    assert len(folders) == len(builds) == 1


def test_a_cache_that_cannot_be_leased_still_serves():
    folder = entry("kept")
    # Unlike a mode, this stops root too.
    folder.with_suffix(".lease").unlink()
    folder.with_suffix(".lease").mkdir()
    assert built_once("object", "kept", lambda folder: 1 / 0) == folder


def test_a_limit_that_is_no_number_is_named(monkeypatch):
    monkeypatch.setenv("DECKGRADER_CACHE_MB", "2GB")
    with pytest.raises(UsageError, match="DECKGRADER_CACHE_MB is '2GB'"):
        entry("any")


def test_a_cache_that_cannot_be_written_is_named(tmp_path, monkeypatch):
    (tmp_path / "home").write_text("Unlike a mode, a file in the way stops root too.")
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "home"))
    with pytest.raises(UsageError, match=r"home/deckgrader.*XDG_CACHE_HOME"):
        entry("any")
