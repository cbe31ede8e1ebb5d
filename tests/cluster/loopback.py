"""A real Dask scheduler and real workers on 127.0.0.1, each with a cache and temporary folder of its own."""

import json
import os
import signal
import subprocess
import sys
import time
from contextlib import ExitStack, suppress

from grader.resources import DATA

LOCAL = ("--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0")


def until(condition, seconds=300):
    deadline = time.monotonic() + seconds
    while not (found := condition()):
        assert time.monotonic() < deadline, "waited in vain"
        time.sleep(0.05)
    return found


class Loopback(ExitStack):
    def __init__(self, folder, protocol="tcp", **env):
        super().__init__()
        self.folder, self.protocol, self.env = folder, protocol, env

    def __enter__(self):
        file = self.folder / "scheduler.json"
        options = ("--port", 0, "--protocol", self.protocol, "--scheduler-file", file, "--idle-timeout", 900)
        self.scheduler = self._start("scheduler", ["scheduler", *options])
        until(lambda: file.exists() and file.read_text().endswith("}"))
        self.address = json.loads(file.read_text())["address"]
        return self

    def worker(self, name, threads=1, nanny=False, **env):
        """Returns once it has joined."""
        options = ("--name", name, "--nthreads", threads, "--memory-limit", 0, "--death-timeout", 300)
        command = ["worker", self.address, *options, "--nanny" if nanny else "--no-nanny"]
        process = self._start(name, command, **env)
        until(lambda: "Registered to" in self.log(name))
        return process

    def log(self, name):
        return (self.folder / name / "log").read_text()

    def _start(self, name, command, **env):
        home = self.folder / name
        home.mkdir(parents=True)
        own = {"XDG_CACHE_HOME": str(home), "TMPDIR": str(home), "PYTHONPATH": str(DATA)}
        with (home / "log").open("w") as log:
            process = subprocess.Popen(
                [sys.executable, "-m", f"distributed.cli.dask_{command[0]}", *map(str, command[1:]), *LOCAL],
                cwd=home,
                env={**os.environ, **own, **self.env, **env},
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                start_new_session=True,
            )
        self.callback(stop, process)
        return process


def stop(process):
    """As when its machine loses power."""
    if process.returncode is None:
        with suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGKILL)
        process.wait()
