"""Honest programs of every kind run as they would outside, and the sandbox's own faults are told apart."""

import fcntl
import multiprocessing
import os
import pickle
import re
import signal
import subprocess
import sys
from pathlib import Path

import msgspec
import pytest

from grader.model.errors import GraderError, UsageError
from grader.sandbox import choose, seccomp
from grader.sandbox.base import Limits
from grader.sandbox.limits import MB
from tests.sandbox.bench import need


def test_streams_and_exit_code(limited):
    outcome = limited.run("sh", "-c", "cat /dev/stdin; echo oh >&2; exit 3", stdin=b"\xff\0")
    assert (outcome.ending, outcome.code, outcome.stdout, outcome.stderr) == ("exit", 3, b"\xff\0", b"oh\n")


def test_a_crash_names_its_signal_and_keeps_the_output(confined, language):
    outcome = confined.misbehave(language, "abort")
    assert (outcome.ending, outcome.code, outcome.stdout) == ("signal", signal.SIGABRT, b"began\n")


def test_reading_input_that_is_not_there_does_not_hang(limited, language):
    assert limited.misbehave(language, "input").stdout == b"began\nrefused\n"


def test_much_input_and_output(each_sandbox):
    data = os.urandom(MB) * 20
    assert each_sandbox.run("cat", stdin=data).stdout == data
    assert each_sandbox.run("true", stdin=data).ending == "exit"


def test_output_may_fill_its_limit_exactly(each_sandbox):
    assert each_sandbox.run("cat", stdin=bytes(MB), output_mb=1).ending == "exit"
    assert each_sandbox.run("cat", stdin=bytes(MB + 1), output_mb=1).ending == "output"


def test_a_driver_forks_shares_memory_and_sets_timers(confined):
    code = """
import mmap, os, signal
shared = mmap.mmap(-1, 200)
for series in range(200):
    if not os.fork():
        shared[series] = 1
        if series == 0:
            signal.setitimer(signal.ITIMER_VIRTUAL, 0.05)
            sum(range(10**9))
        os._exit(0)
    if status := os.wait()[1]:
        print(status)
print(sum(shared[:]))
"""
    outcome = confined.run(*confined.python(code), processes=2)
    assert outcome.stdout == b"%d\n200\n" % signal.SIGVTALRM
    assert outcome.cpu_seconds > 0.05


def test_a_sanitizer_build_is_made_and_explains_itself(confined):
    confined.plant("work/bad.cpp", "int main(int n, char**) {\n  return (new int[1])[n];\n}")
    script = f"{need('g++', 'g++')} -g -fsanitize=address bad.cpp && ./a.out"
    report = confined.run("sh", "-c", script, reserves=True).stderr
    assert b"heap-buffer-overflow" in report
    assert b"bad.cpp:2" in report


def test_python_runs_from_its_virtual_environment(each_sandbox):
    code = "import decimal, json, random; print(json.dumps(1))"
    assert each_sandbox.run(sys.executable, "-c", code, readable=[Path(sys.prefix)]).stdout == b"1\n"


def test_addresses_are_the_same_on_every_run(limited):
    if subprocess.run([need("setarch", "util-linux"), os.uname().machine, "-R", "true"]).returncode:
        pytest.skip("this container forbids fixed addresses")
    assert len({limited.run(*limited.python("print(id(object()))")).stdout for _ in range(2)}) == 1


def test_no_signal_starts_ignored_or_blocked(limited):
    masks = re.findall(rb"Sig(?:Blk|Ign):\s*(\w+)", limited.run("cat", "/proc/self/status").stdout)
    assert [int(mask, 16) & 0x7FFFFFFF for mask in masks] == [0, 0]


def test_the_sandboxes_own_faults_are_not_the_programs(limited):
    with pytest.raises(GraderError, match="no such program"):
        limited.run("./absent")
    limited.folder.rmdir()
    with pytest.raises(GraderError, match="No such file"):
        limited.run("true")


def test_a_program_cannot_pass_for_a_broken_sandbox(limited):
    outcome = limited.run("sh", "-c", "echo 'bwrap: no namespace' >&2; exit 1")
    assert (outcome.ending, outcome.code) == ("exit", 1)


def test_a_forked_worker_runs_programs_of_its_own(each_sandbox):
    each_sandbox.run("true")
    worker = multiprocessing.get_context("fork").Process(target=each_sandbox.run, args=("touch", "made"))
    worker.start()
    worker.join()
    assert each_sandbox.run("ls").stdout == b"made\n"


def test_a_sandbox_can_be_sent_to_a_worker(each_sandbox, tmp_path):
    assert pickle.loads(pickle.dumps(each_sandbox.sandbox.hiding(tmp_path))).hidden == (tmp_path.resolve(),)


def test_the_environment_names_the_sandbox(each_sandbox, monkeypatch):
    name = each_sandbox.sandbox.name
    monkeypatch.setenv("DECKGRADER_SANDBOX", name)
    assert getattr(choose.best_sandbox(), "name", None) == (None if name == "none" else name)
    monkeypatch.setenv("DECKGRADER_SANDBOX", "docker")
    with pytest.raises(UsageError, match="choose from bubblewrap, landlock, none"):
        choose.best_sandbox()


def test_landlock_steps_in_where_bubblewrap_cannot_start(make_bench, broken_bubblewrap):
    make_bench("landlock-user")
    assert choose.best_sandbox().name == "landlock"
    with pytest.raises(UsageError, match="setting up uid map: Permission denied"):
        choose.sandbox_named("bubblewrap")


def test_another_system_has_no_sandbox_but_runs_programs(tmp_path):
    code = """
import pathlib, selectors, subprocess, sys, sysconfig, pexpect, multiprocessing.util
sysconfig.get_config_vars()
sys.platform = "darwin"
from grader.sandbox import base, procfs, choose
procfs.proc_lists_children = lambda: False
procfs.proc_file = lambda path: b""
command = base.Command(("cat",), pathlib.Path(sys.argv[1]), base.Limits(idle_seconds=5))
sandbox = choose.sandbox_named("none")
with sandbox.spawn(command, echo=False) as terminal:
    terminal.send("typed\\n")
    print(choose.best_sandbox(), sandbox.run(command, b"piped").stdout, terminal.read(), terminal.outcome)
"""
    need("ps", "procps")
    env = {**os.environ, "DECKGRADER_SANDBOX": ""}
    said = subprocess.check_output([sys.executable, "-c", code, tmp_path], env=env, text=True)
    assert said == "None b'piped' b'typed\\r\\n' None\n"


def test_programs_are_watched_without_the_right_to_trace_them(make_bench):
    """So it is for root in Docker."""
    code = """
import os, pathlib, sys
from grader.sandbox import base, choose
limits = base.Limits(disk_mb=4, idle_seconds=5)
command = base.Command((sys.argv[1], "nameless_files"), pathlib.Path(), limits)
print(choose.sandbox_named("landlock").run(command).ending, flush=True)
pathlib.Path("mine").touch()
"""
    bench = make_bench("landlock-root" if os.getuid() == 0 else "landlock-user")
    drop = [need("setpriv", "util-linux"), "--bounding-set=-sys_ptrace"] if os.getuid() == 0 else []
    argv = [*drop, sys.executable, "-c", code, bench.programs / "misbehave"]
    assert subprocess.check_output(argv, cwd=bench.folder) == b"disk\n"
    assert (bench.folder / "mine").stat().st_uid == os.getuid()


def test_a_folder_may_have_any_name(limited):
    limited.home = limited.plant("-과제 '1' $x\n/work/deck").parents[1]
    assert limited.run("cat", "deck").stdout == b"canary"


def test_a_rubric_cannot_set_a_senseless_limit():
    for limit in ({"memory_mb": 0}, {"cpu_seconds": -1}, {"cpu_seconds": float("inf")}):
        with pytest.raises(msgspec.ValidationError):
            msgspec.convert(limit, Limits)


def test_system_call_numbers_match_the_kernels_headers():
    def numbers(*flags):
        listing = subprocess.check_output([need("g++", "g++"), "-E", "-dM", *flags, "-xc++", os.devnull])
        found = re.findall(r"#define __NR(?:3264)?_(\w+) (\d+)", listing.decode())
        return {name: int(number) for name, number in found if name in seccomp.NUMBERS}

    assert numbers("-include", "asm/unistd.h") == seccomp.SYSCALLS
    on_arm = {name: number for name, (_, number) in seccomp.NUMBERS.items() if number is not None}
    assert numbers("-include", "asm-generic/unistd.h") == on_arm


def test_a_python_without_the_pipe_size_constant_runs_programs(each_sandbox, monkeypatch):
    monkeypatch.delattr(fcntl, "F_SETPIPE_SZ", raising=False)
    assert each_sandbox.run("cat", stdin=b"dealt").stdout == b"dealt"


def test_where_the_seccomp_listener_is_taken_bubblewrap_is_chosen_or_advised(make_bench):
    """WSL2 with mirrored networking starts every process under a listener, on a kernel that needs ours."""
    code = """
import ctypes, os, struct
from grader.engine import doctor
from grader.sandbox import choose, landlock, seccomp, supervisor as kernel
allow_all = ctypes.create_string_buffer(struct.pack("HBBI", 6, 0, 0, 0x7FFF0000))
kernel.call(kernel.libc.prctl, kernel.PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0)
program = struct.pack("HP", 1, ctypes.addressof(allow_all))
kernel.call(kernel.libc.syscall, seccomp.SYSCALLS["seccomp"], 1, kernel.SECCOMP_NEW_LISTENER, program)
landlock.landlock_version = lambda: 1
print(choose.best_sandbox().name)
print(next(line for line in doctor.examine_machine(None) if line.subject == "landlock").remedy.say())
"""
    for name in ("landlock", "bubblewrap"):
        make_bench(f"{name}-{'root' if os.getuid() == 0 else 'user'}")
    env = {**os.environ, "DECKGRADER_SANDBOX": ""}
    chosen, remedy = subprocess.check_output([sys.executable, "-c", code], env=env, text=True).splitlines()
    assert chosen == "bubblewrap"
    assert "WSL2" in remedy
