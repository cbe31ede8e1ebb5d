import os
import signal
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from grader.sandbox import limits as limits_module
from grader.sandbox import procfs, running
from grader.sandbox.limits import MB
from tests.sandbox.bench import need

RUNAWAYS = [
    ("spin", "cpu", {"cpu_seconds": 0.2, "idle_seconds": 10}),
    ("spin_in_children", "cpu", {"cpu_seconds": 0.2, "idle_seconds": 10}),
    ("sleep", "wall", {"idle_seconds": 0.1}),
    ("allocate", "memory", {"memory_mb": 64}),
    ("allocate_in_children", "memory", {"memory_mb": 64}),
    ("fork", "processes", {"processes": 8}),
    ("print", "output", {"output_mb": 1}),
    ("one_file", "disk", {"disk_mb": 4}),
    ("many_files", "disk", {"disk_mb": 4}),
    ("nameless_files", "disk", {"disk_mb": 4}),
]


@pytest.mark.parametrize(("deed", "ending", "limits"), RUNAWAYS, ids=[row[0] for row in RUNAWAYS])
def test_a_runaway_is_stopped_and_leaves_nothing(limited, language, deed, ending, limits):
    source = limited.plant("work/poker.cpp")
    outcome = limited.misbehave(language, deed, **limits)
    assert outcome.ending == ending
    assert outcome.code != signal.SIGALRM
    assert outcome.stdout.startswith(b"began\n")
    assert len(outcome.stdout) <= MB
    assert limited.survivors() == []
    assert list(limited.folder.iterdir()) == [source]


def test_the_kernel_caps_a_fork_bomb_that_outruns_the_meter(confined, monkeypatch):
    monkeypatch.setattr(limits_module, "SPARE_THREADS", 20)
    monkeypatch.setattr(limits_module.Meter, "exceeded", lambda meter, _: time.sleep(0.01))
    code = """
import _thread, resource, time
_thread.stack_size(1 << 16)
for _ in range(min(resource.getrlimit(resource.RLIMIT_NPROC)[1], 20_000) + 1):
    _thread.start_new_thread(time.sleep, (20,))
"""
    outcome = confined.run(*confined.python(code), processes=4, reserves=True)
    assert b"can't start new thread" in outcome.stderr


def test_memory_is_limited_where_address_space_is_not(limited):
    code = "import mmap, time; room = mmap.mmap(-1, 1 << 32, mmap.MAP_PRIVATE); print(1, flush=True)\n"
    code += "kept = b'x' * (100 << 20); time.sleep(20)"
    outcome = limited.run(*limited.python(code), memory_mb=48, reserves=True)
    assert (outcome.ending, outcome.stdout) == ("memory", b"1\n")


def test_a_child_that_allocates_without_end_fails_alone(limited):
    outcome = limited.run("sh", "-c", f"{limited.programs}/misbehave allocate; echo next", memory_mb=64)
    assert (outcome.ending, outcome.stdout) == ("exit", b"began\nnext\n")


def test_memory_that_children_share_counts_once(limited):
    code = """
import os, time
kept = b"x" * (30 << 20)
for _ in range(4):
    if not os.fork():
        break
time.sleep(0.2)
"""
    assert limited.run(*limited.python(code), memory_mb=64).ending == "exit"


def test_endless_recursion_is_a_crash(limited):
    assert limited.misbehave("cpp", "recurse").code == signal.SIGSEGV
    assert b"RecursionError" in limited.misbehave("python", "recurse").stderr


def test_a_child_left_asleep_is_killed(limited, language):
    outcome = limited.misbehave(language, "orphan")
    assert (outcome.ending, outcome.code) == ("exit", 0)
    assert limited.survivors() == []


def test_files_that_were_there_do_not_count(limited):
    limited.plant("work/deck", "x" * 2 * MB)
    assert limited.misbehave("cpp", "write", "small", disk_mb=1).ending == "exit"


@pytest.mark.parametrize(
    "code",
    [
        "for n in range(2000): open(str(n), 'w')",
        "for _ in range(1200): os.mkdir('d'); os.chdir('d')",
        "os.mkdir('d', 0o300); [open(f'd/{n}', 'w').write('x' * 900_000) for n in range(3)]",
    ],
    ids=["empty files", "deep folders", "an unreadable folder"],
)
def test_disk_that_is_hard_to_count(limited, code):
    assert limited.run(*limited.python(f"import os\n{code}"), disk_mb=1).ending == "disk"
    assert list(limited.folder.iterdir()) == []


MACRO = (
    "#define A0 x,\n" + "".join(f"#define A{n + 1} A{n} A{n}\n" for n in range(23)) + "int x, y[] = {A23};"
)
TEMPLATE = """
template <int N, class T> struct Fork { enum { n = Fork<N - 1, T*>::n + Fork<N - 1, T* const>::n }; };
template <class T> struct Fork<0, T> { enum { n = 1 }; };
int n = Fork<17, int>::n;
"""


@pytest.mark.parametrize(
    "source", ['#include "/dev/zero"', MACRO, TEMPLATE], ids=["device", "macro", "template"]
)
def test_the_compiler_is_limited_too(limited, source):
    limited.plant("work/poker.cpp", source)
    # The shell's own cap ends the endless include even if the sandbox's does not.
    script = f"ulimit -d 1000000; exec {need('g++', 'g++')} -c poker.cpp"
    outcome = limited.run("sh", "-c", script, cpu_seconds=0.3, idle_seconds=10, memory_mb=200)
    assert outcome.ending in ("cpu", "memory")
    assert outcome.cpu_seconds < 1
    assert limited.survivors() == []


def test_a_starved_program_is_not_taken_for_a_sleeping_one(each_sandbox):
    core = min(os.sched_getaffinity(0))
    pinned = f"import os, time; os.sched_setaffinity(0, [{core}])\nwhile time.process_time() < "
    rivals = [subprocess.Popen([sys.executable, "-S", "-c", pinned + "5: pass"]) for _ in range(3)]
    try:
        outcome = each_sandbox.run(*each_sandbox.python(pinned + "0.15: pass"), idle_seconds=0.1)
    finally:
        for rival in rivals:
            rival.kill()
            rival.wait()
    assert (outcome.ending, outcome.code) == ("exit", 0)


def test_waiting_for_a_slow_grader_is_not_sleeping(each_sandbox, monkeypatch):
    keep = running.Running.keep
    monkeypatch.setattr(running.Running, "keep", lambda *arguments: (keep(*arguments), time.sleep(0.03)))
    outcome = each_sandbox.run("head", "-c", 4 * MB, "/dev/zero", idle_seconds=0.1)
    assert (outcome.ending, len(outcome.stdout)) == ("exit", 4 * MB)


def test_runaways_leave_their_neighbours_alone(each_sandbox):
    with ThreadPoolExecutor(4) as pool:
        forks = [pool.submit(each_sandbox.misbehave, "cpp", "fork", processes=8) for _ in range(2)]
        honest = [pool.submit(each_sandbox.run, "sh", "-c", f"echo {n} | cat", processes=8) for n in range(8)]
    assert [run.result().ending for run in forks] == ["processes"] * 2
    assert [run.result().stdout for run in honest] == [b"%d\n" % n for n in range(8)]


@pytest.mark.parametrize(("deed", "ending", "limits"), [RUNAWAYS[2], RUNAWAYS[4], RUNAWAYS[5]])
def test_limits_hold_by_ps_where_there_is_no_proc(make_bench, monkeypatch, deed, ending, limits):
    need("ps", "procps")
    monkeypatch.setattr(procfs, "proc_lists_children", lambda: False)
    monkeypatch.setattr(procfs, "proc_file", lambda path: b"")
    assert make_bench("none-user").misbehave("cpp", deed, **limits).ending == ending
