import signal
import subprocess
from pathlib import Path

import pytest

from grader.sandbox import stdin_wait
from grader.sandbox import terminal as terminal_module
from tests.sandbox.bench import need

PYTHON = """
try:
    while True:
        print(f"={2 * int(input('n? '))}")
except EOFError:
    pass
"""
# It answers from a timer, while its input is still being watched.
NODE_READLINE = """
const lines = require("readline").createInterface({input: process.stdin});
lines.on("line", n => setTimeout(() => process.stdout.write(`=${2 * n}\\nn? `), 5));
process.stdout.write("n? ");
"""
NODE_BLOCKING = """
const fs = require("fs"), line = Buffer.alloc(99);
for (let size; fs.writeSync(1, "n? "), size = fs.readSync(0, line);)
    fs.writeSync(1, `=${2 * line.toString("utf8", 0, size)}\\n`);
"""
JAVA = """
public class Doubler {
    public static void main(String[] words) {
        java.util.Scanner in = new java.util.Scanner(System.in);
        for (System.out.print("n? "); in.hasNextInt(); System.out.print("n? "))
            System.out.println("=" + 2 * in.nextInt());
    }
}
"""


def converse(terminal, turns=20):
    assert terminal.read() == b"n? "
    for number in range(turns):
        terminal.send(f"{number}\n")
        assert terminal.read() == b"%d\r\n=%d\r\nn? " % (number, 2 * number)
        assert terminal.outcome is None
    terminal.send("\x04")
    terminal.read()
    assert (terminal.outcome.ending, terminal.outcome.code) == ("exit", 0)
    assert terminal.outcome.stdout.count(b"n? ") == turns + 1


def test_cpp(limited):
    with limited.spawn(limited.programs / "doubler") as terminal:
        converse(terminal, turns=200)


def test_python(limited):
    with limited.spawn(*limited.python(PYTHON)) as terminal:
        converse(terminal)


@pytest.mark.parametrize("code", [NODE_READLINE, NODE_BLOCKING], ids=["readline", "readSync"])
def test_node(limited, code):
    node = need("node", "nodejs")
    with limited.spawn(node, "-e", code, readable=[Path(node)], reserves=True) as terminal:
        converse(terminal)


@pytest.fixture(scope="module")
def java(programs):
    javac = need("javac", "default-jdk-headless")
    (programs / "Doubler.java").write_text(JAVA)
    subprocess.run([javac, "Doubler.java"], cwd=programs, check=True, umask=0o022)
    return Path(javac).with_name("java")


def test_java(limited, java):
    argv = (java, "-XX:-UsePerfData", "-cp", limited.programs, "Doubler")
    with limited.spawn(*argv, readable=[java.parents[1]], reserves=True) as terminal:
        converse(terminal)


@pytest.mark.parametrize(
    "wait", ["select.select([0], [], [])", "p = select.poll(); p.register(0, select.POLLIN); p.poll()"]
)
def test_a_program_that_polls_its_input(each_sandbox, wait):
    with each_sandbox.spawn(*each_sandbox.python(f"import select; {wait}"), idle_seconds=1) as terminal:
        terminal.read()
        assert terminal.outcome is None


def test_a_program_that_polls_in_a_loop(each_sandbox, monkeypatch):
    monkeypatch.setattr(terminal_module, "_POLLING_PATIENCE", 0.1)
    code = "import select\nfor _ in range(400): select.select([0], [], [], 0.05)"
    with each_sandbox.spawn(*each_sandbox.python(code), idle_seconds=5) as terminal:
        terminal.read()
        assert terminal.outcome is None


def test_a_pause_or_a_pipe_is_not_a_read(each_sandbox):
    with each_sandbox.spawn("sh", "-c", "echo wait; sleep 0.4 | cat; echo now; read line") as terminal:
        assert terminal.read() == b"wait\r\nnow\r\n"


def test_silence_stands_for_a_read_where_proc_is_closed(each_sandbox, monkeypatch):
    monkeypatch.setattr(stdin_wait, "proc_file", lambda path: b"")
    code = "import select; print('n?'); select.select([0], [], [], 20)"
    with each_sandbox.spawn(*each_sandbox.python(code)) as terminal:
        assert (terminal.read(), terminal.outcome) == (b"n?\r\n", None)


def test_lines_typed_ahead_are_all_taken(each_sandbox):
    with each_sandbox.spawn(each_sandbox.programs / "doubler", echo=False) as terminal:
        terminal.send("1\n" * 20_000)
        assert terminal.read() == b"n? " + b"=2\r\nn? " * 20_000


def test_single_keys_reach_a_raw_terminal(limited):
    code = "import os, tty; tty.setraw(key := os.open('/dev/tty', os.O_RDWR)); print(os.read(key, 1))"
    with limited.spawn(*limited.python(code)) as terminal:
        terminal.read()
        terminal.send("q")
        assert terminal.read() == b"b'q'\n"


@pytest.mark.parametrize(
    ("deed", "ending", "limits"),
    [
        ("abort", "signal", {}),
        ("spin", "cpu", {"cpu_seconds": 0.2, "idle_seconds": 10}),
        ("sleep", "wall", {"idle_seconds": 0.1}),
        ("print", "output", {"output_mb": 1}),
    ],
)
def test_a_program_that_never_reads(each_sandbox, deed, ending, limits):
    with each_sandbox.spawn(each_sandbox.programs / "misbehave", deed, **limits) as terminal:
        assert terminal.read().startswith(b"began\r\n")
        assert terminal.outcome.ending == ending
        terminal.send("too late\n")
        assert terminal.read() == b""


def test_leaving_the_block_kills_the_program(each_sandbox):
    with each_sandbox.spawn("cat") as terminal:
        terminal.read()
        assert each_sandbox.survivors()
    assert (terminal.outcome.ending, terminal.outcome.code) == ("signal", signal.SIGKILL)
    with pytest.raises(KeyError), each_sandbox.spawn("cat") as terminal:
        raise KeyError(terminal.read())
    assert each_sandbox.survivors() == []
