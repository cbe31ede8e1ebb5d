"""A place to try a sandbox, as the present user or as an ordinary one."""

import os
import shutil
import sys
import time
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

import pytest

# Imported now, since an ordinary user may be unable to read root's Python later.
import grader.sandbox.terminal  # noqa: F401
from grader.sandbox import supervisor, supervisor_pool
from grader.sandbox.base import Command, Limits, Sandbox
from grader.sandbox.procfs import inspecting

NOBODY = 65534
SYSTEM_PYTHON = "/usr/bin/python3"
_nobodys_supervisors = []


def need(program, package):
    if not (found := shutil.which(program)):
        pytest.skip(f"install {package}")
    return os.path.realpath(found)


@dataclass
class Bench:
    sandbox: Sandbox
    user: int
    home: Path  # all of it is the user's, so only the sandbox stands in a program's way
    programs: Path

    @property
    def folder(self):
        return self.home / "work"

    def plant(self, name, text="canary"):
        path = self.home / name
        with self.acting():
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text(text)
        return path

    def command(self, *argv, readable=(), env=None, reserves=False, **limits):
        readable = (self.programs, *self._python()[1], *readable)
        return Command(tuple(map(str, argv)), self.folder, Limits(**limits), readable, env or {}, reserves)

    def run(self, *argv, stdin=b"", **options):
        command = self.command(*argv, **options)
        with self.acting():
            return self.sandbox.run(command, stdin)

    @contextmanager
    def spawn(self, *argv, echo=True, **options):
        command = self.command(*argv, **options)
        with self.acting(), self.sandbox.spawn(command, echo=echo) as terminal:
            yield terminal

    def python(self, code):
        return self._python()[0], "-S", "-c", code

    def misbehave(self, language, *words, **options):
        script = (self._python()[0], "-S", self.programs / "misbehave.py")
        return self.run(
            *(script if language == "python" else [self.programs / "misbehave"]), *words, **options
        )

    def survivors(self):
        return working_in(self.folder)

    @contextmanager
    def acting(self):
        if self.user == os.geteuid():
            yield
            return
        with pytest.MonkeyPatch.context() as patch:
            patch.setattr(sys, "executable", SYSTEM_PYTHON)
            patch.setattr(supervisor, "__file__", str(self.programs / "supervisor.py"))
            patch.setattr(supervisor_pool, "_idle", _nobodys_supervisors)
            # The saved id is the way back. No program inherits it.
            os.setresgid(self.user, self.user, 0)
            os.setresuid(self.user, self.user, 0)
            try:
                yield
            finally:
                os.setresuid(0, 0, 0)
                os.setresgid(0, 0, 0)

    def _python(self):
        if self.user != os.getuid():
            return SYSTEM_PYTHON, ()
        return os.path.realpath(sys.executable), (Path(sys.base_prefix),)


def working_in(folder):
    """The processes whose home is `folder`."""
    found = []
    for entry in Path("/proc").glob("[0-9]*"):
        with suppress(OSError), inspecting(entry.stat().st_uid or None if os.geteuid() == 0 else None):
            if f"HOME={folder}".encode() in (entry / "environ").read_bytes().split(b"\0"):
                found.append(int(entry.name))
    return found


def eventually(condition):
    """Shorter than the life of a runaway, so that one which merely ran out of time fails the test."""
    deadline = time.monotonic() + 15
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)
