"""Finding a sandbox that works on this machine."""

import os
import tempfile
from functools import cache
from pathlib import Path

from grader.model.errors import GraderError, UsageError
from grader.model.messages import msg
from grader.sandbox.base import Command, Limits, Sandbox
from grader.sandbox.bubblewrap import Bubblewrap
from grader.sandbox.landlock import Landlock
from grader.sandbox.unconfined import Unconfined

CONFINING = (Bubblewrap(), Landlock())  # the better first
_BY_NAME = {sandbox.name: sandbox for sandbox in (*CONFINING, Unconfined())}


def best_sandbox() -> Sandbox | None:
    """The one that DECKGRADER_SANDBOX names, or else the best that starts. None if nothing confines."""
    if forced := os.environ.get("DECKGRADER_SANDBOX"):
        return None if forced == Unconfined.name else sandbox_named(forced)
    return next((sandbox for sandbox in CONFINING if startup_error(sandbox) is None), None)


def sandbox_named(name: str) -> Sandbox:
    if name not in _BY_NAME:
        raise UsageError(
            msg(
                "there is no sandbox named {name}; choose from {names}",
                name=repr(name),
                names=", ".join(_BY_NAME),
            )
        )
    if cause := startup_error(_BY_NAME[name]):
        raise UsageError(
            msg(
                "the sandbox {name} does not work here ({cause}); `grade doctor` says what to do",
                name=name,
                cause=cause,
            )
        )
    return _BY_NAME[name]


@cache
def startup_error(sandbox: Sandbox) -> str | None:
    """Why the sandbox can't run a program here, if it can't."""
    try:
        with tempfile.TemporaryDirectory(prefix="deckgrader-") as folder:
            outcome = sandbox.run(Command(("/bin/sh", "-c", ":"), Path(folder), Limits()))
    except GraderError as error:
        return " ".join(str(error).split()).removeprefix("the sandbox could not start /bin/sh: ")
    if (outcome.ending, outcome.code) == ("exit", 0):
        return None
    return " ".join(outcome.stderr.decode(errors="replace").split()) or f"{outcome.ending} {outcome.code}"
