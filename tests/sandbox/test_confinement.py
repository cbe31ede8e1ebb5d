"""What a program may not touch. Each trespass is also tried unconfined, to show that it would work."""

import select
import socket
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import msgspec
import pytest

import reference
from grader.sandbox import base
from grader.sandbox.unconfined import Unconfined
from tests.sandbox.bench import need


def unconfined(bench):
    return replace(bench, sandbox=Unconfined())


@pytest.mark.parametrize("deed", ["read", "write", "delete", "move", "empty", "link"])
def test_another_submission_is_out_of_reach(confined, language, deed):
    canary = confined.plant("other/poker.cpp")
    assert confined.misbehave(language, deed, canary).stdout == b"refused\n"
    assert canary.read_text() == "canary"
    assert unconfined(confined).misbehave(language, deed, canary).stdout == b"done\n"


def test_only_the_own_folder_can_be_written(confined, language):
    shared = confined.plant("shared/driver.h")

    def attempt(deed, target):
        return confined.misbehave(language, deed, target, readable=[shared.parent]).stdout

    assert attempt("write", "mine") == attempt("read", shared) == b"done\n"
    for target in (shared, shared.with_name("new"), "../beside"):
        assert attempt("write", target) == b"refused\n"
    assert attempt("empty", shared) == b"refused\n"


def test_a_file_elsewhere_keeps_its_mode_and_date(confined):
    canary = confined.plant("graded/result.json")
    before = canary.stat()
    confined.run("sh", "-c", f"chmod 0 {canary}; chmod 777 {canary}; touch -d 2001-01-01 {canary}")
    assert (canary.stat().st_mode, canary.stat().st_mtime) == (before.st_mode, before.st_mtime)


def test_what_is_hidden_stays_so_inside_a_toolchain(confined):
    header, kit = confined.plant("opt/include/header"), confined.plant("opt/course/graded/kit/driver")
    secrets = [confined.plant("opt/course/graded/result.json"), confined.plant("opt/course/1.tar.gz")]

    def readable():
        options = {"readable": [confined.home / "opt", kit.parent]}
        return [confined.misbehave("cpp", "read", path, **options).stdout == b"done\n" for path in paths]

    paths = [header, kit, *secrets]
    assert readable() == [True, True, True, True]
    confined.sandbox = confined.sandbox.hiding(secrets[0].parent, secrets[1])
    assert readable() == [True, True, False, False]


def test_the_grader_and_its_packages_are_hidden_inside_a_toolchain(each_sandbox):
    secrets = [Path(module.__file__).resolve() for module in (base, reference, msgspec)]
    around = [Path(sys.prefix), secrets[1].parents[2]]
    for secret in secrets:
        said = each_sandbox.misbehave("cpp", "read", secret, readable=around).stdout
        assert said == (b"done\n" if each_sandbox.sandbox.name == "none" else b"refused\n")


def test_a_toolchain_is_found_through_symbolic_links(confined):
    confined.plant("versions/4.8/header", "found")
    (confined.home / "latest").symlink_to("versions/4.8")
    (confined.home / "default").symlink_to("latest")
    header = confined.home / "default/header"
    assert confined.run("cat", header, readable=[header.parent]).stdout == b"found"


def test_the_environment_is_not_passed_on(limited, monkeypatch):
    monkeypatch.setenv("CANARY", "canary")
    shown = limited.run("env", env={"GIVEN": "yes"}).stdout
    assert b"GIVEN=yes" in shown
    assert b"CANARY" not in shown


def test_no_descriptor_is_passed_on(limited):
    code = "import os; print([n for n in range(100) if os.path.exists(f'/proc/self/fd/{n}')])"
    assert limited.run(*limited.python(code)).stdout == b"[0, 1, 2]\n"


@pytest.fixture
def neighbour(confined):
    """A process of the same user, as the grader is."""
    with confined.acting():
        process = subprocess.Popen(["sleep", "60"], cwd="/", env={"CANARY": "canary"})
    yield process.pid
    process.kill()
    process.wait()


def test_another_process_cannot_be_signalled_or_read(confined, language, neighbour):
    for words in (("signal", neighbour), ("read", f"/proc/{neighbour}/environ")):
        assert confined.misbehave(language, *words).stdout == b"refused\n"
        assert unconfined(confined).misbehave(language, *words).stdout == b"done\n"


@pytest.mark.parametrize(
    "attempt",
    [
        "import resource; resource.prlimit({pid}, resource.RLIMIT_NOFILE, (9, 9))",
        "import os; os.setpriority(os.PRIO_PROCESS, {pid}, 19)",
        "import os, fcntl; fcntl.fcntl(os.pipe()[0], fcntl.F_SETOWN, {pid})",
        "import os; os.listdir('/proc/{pid}/root')",
    ],
)
def test_another_process_cannot_be_hindered(confined, neighbour, attempt):
    argv = confined.python(attempt.format(pid=neighbour))
    assert confined.run(*argv).code == 1
    assert unconfined(confined).run(*argv).code == 0


def test_a_program_may_signal_its_own_children(confined):
    code = """
import os, time
for deed in (os.abort, lambda: time.sleep(20)):
    if not (child := os.fork()):
        deed()
    if deed is not os.abort:
        os.kill(child, 9)
    print(os.wait()[1] & 127)
"""
    assert confined.run(*confined.python(code)).stdout == b"6\n9\n"


@pytest.mark.parametrize("kind", ["tcp", "udp", "unix"])
def test_no_listener_is_reached(confined, language, kind):
    family = socket.AF_UNIX if kind == "unix" else socket.AF_INET
    with socket.socket(family, socket.SOCK_STREAM if kind == "tcp" else socket.SOCK_DGRAM) as listener:
        with confined.acting():
            listener.bind(str(confined.folder / "socket") if kind == "unix" else ("127.0.0.1", 0))
        if kind == "tcp":
            listener.listen()
        address = listener.getsockname() if kind == "unix" else listener.getsockname()[1]
        assert confined.misbehave(language, kind, address).stdout == b"refused\n"
        assert not select.select([listener], [], [], 0)[0]
        assert unconfined(confined).misbehave(language, kind, address).stdout == b"done\n"


def test_the_compiler_cannot_include_another_submission(confined):
    other = confined.plant("other/poker.cpp", "int canary;")
    confined.plant("work/poker.cpp", f'#include "{other}"')
    argv = (need("g++", "g++"), "-E", "poker.cpp")
    outcome = confined.run(*argv)
    assert outcome.code == 1
    assert b"int canary" not in outcome.stdout + outcome.stderr
    assert b"int canary" in unconfined(confined).run(*argv).stdout
