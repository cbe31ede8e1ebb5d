"""Folders to build and run in. None outlives its process for long, even after `kill -9`."""

import fcntl
import os
import shutil
import subprocess
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from grader.model.errors import UsageError
from grader.model.messages import msg

PREFIX = "deckgrader-work-"
UNCLAIMED_SECONDS = 60
LEAST_FREE_MB = 32


@contextmanager
def scratch_folder() -> Iterator[Path]:
    """An empty folder. Its parent stays locked while it is in use, which is how `sweep` knows."""
    parent = Path(tempfile.mkdtemp(prefix=PREFIX)).resolve()
    lock = os.open(parent, os.O_RDONLY)
    try:
        fcntl.flock(lock, fcntl.LOCK_EX)
        folder = parent / "work"
        folder.mkdir()
        _require_room(parent)
        yield folder
        _require_room(parent)
    finally:
        _remove(parent)
        os.close(lock)


def sweep() -> None:
    """Remove the folders of killed processes."""
    for parent in Path(tempfile.gettempdir()).glob(f"{PREFIX}*"):
        with suppress(OSError):
            lock = os.open(parent, os.O_RDONLY | os.O_NOFOLLOW | os.O_DIRECTORY)
            try:
                status = os.fstat(lock)
                # An empty, new folder may be one whose maker is about to lock it.
                claimed = os.listdir(lock) or time.time() - status.st_mtime > UNCLAIMED_SECONDS
                if status.st_uid == os.geteuid() and claimed:
                    fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
                    _remove(parent)
            finally:
                os.close(lock)


def _require_room(parent: Path) -> None:
    """A build that fails for want of space looks just like a student's failure."""
    if shutil.disk_usage(parent).free < LEAST_FREE_MB * 2**20:
        raise UsageError(
            msg(
                "the disk of {folder} is full; free some or set TMPDIR, then run the same command",
                folder=str(parent.parent),
            )
        )


def _remove(parent: Path) -> None:
    with suppress(OSError, RecursionError):
        shutil.rmtree(parent)
    if parent.exists():
        # A program may have taken the rights off its folders, or nested them deeper than Python recurses.
        subprocess.run(("chmod", "-R", "u+rwx", parent), capture_output=True)
        subprocess.run(("rm", "-rf", parent), capture_output=True)
