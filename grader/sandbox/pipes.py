"""Feeding a program and collecting its output through pipes."""

import fcntl
import os
import selectors
import sys
from contextlib import ExitStack, suppress
from io import FileIO

from grader.sandbox.base import Outcome
from grader.sandbox.running import Running

_CHUNK = 1 << 18


def open_pipe(cleanup: ExitStack) -> tuple[FileIO, FileIO]:
    reader, writer = os.pipe()
    if sys.platform == "linux":
        with suppress(PermissionError):
            fcntl.fcntl(reader, fcntl.F_SETPIPE_SZ, _CHUNK)
    return cleanup.enter_context(FileIO(reader, "r")), cleanup.enter_context(FileIO(writer, "w"))


def exchange(running: Running, script: bytes, stdin: FileIO, stdout: FileIO, stderr: FileIO) -> Outcome:
    """The caller keeps the program's ends open too, so no write breaks and no read meets the end."""
    outputs = {stdout: running.stdout, stderr: running.stderr}
    unsent = memoryview(script)
    for pipe in (stdin, *outputs):
        os.set_blocking(pipe.fileno(), False)
    with selectors.DefaultSelector() as selector:
        selector.register(stdin, selectors.EVENT_WRITE)
        selector.register(running.warden.channel, selectors.EVENT_READ)
        for pipe in outputs:
            selector.register(pipe, selectors.EVENT_READ)
        ready: set[object] = set()
        while not running.breach and running.warden.channel not in ready:
            ready = {key.fileobj for key, _ in selector.select(running.meter.seconds_to_next_reading())}
            if stdin in ready:
                unsent = unsent[stdin.write(unsent[:_CHUNK]) or 0 :]
                if not unsent:
                    selector.unregister(stdin)
                    stdin.close()
            for pipe, kept in outputs.items():
                if pipe in ready:
                    running.keep(kept, pipe.read(_CHUNK) or b"")
            running.check_limits(lambda: selector.select(0))
    report = running.warden.finish()
    for pipe, kept in outputs.items():
        running.keep(kept, pipe.readall() or b"")
    return running.outcome(report)
