"""How much disk a program has taken, and getting it back."""

import math
import os
import stat
import subprocess
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from grader.sandbox.census import proc_folder

_LEAST = 4096  # charged for any file, so that endless empty ones count too
_DEEPEST = 64


def folder_bytes(folder: Path, enough: float = math.inf) -> float:
    """Stops counting past `enough`. What can't be measured, being too deep or locked, is infinite."""
    total = 0
    folders = [(str(folder), 0)]
    for path, depth in folders:
        if depth > _DEEPEST:
            return math.inf
        try:
            with os.scandir(path) as entries:
                for entry in entries:
                    with suppress(FileNotFoundError):
                        total += _size(entry.stat(follow_symlinks=False))
                        if entry.is_dir(follow_symlinks=False):
                            folders.append((entry.path, depth + 1))
                    if total > enough:
                        return total
        except (FileNotFoundError, NotADirectoryError):
            continue
        except OSError:
            return math.inf
    return total


def nameless_bytes(pids: Iterable[int]) -> int:
    """The size of files that were deleted but are still open."""
    sizes = {}
    for pid in pids:
        for descriptor in proc_folder(f"{pid}/fd"):
            with suppress(OSError):
                file = os.stat(f"/proc/{pid}/fd/{descriptor}")
                if stat.S_ISREG(file.st_mode) and file.st_nlink == 0:
                    sizes[file.st_dev, file.st_ino] = _size(file)
    return sum(sizes.values())


def remove_all_but(folder: Path, kept: set[str]) -> None:
    # These two tools manage trees of any depth, which `shutil.rmtree` does not.
    subprocess.run(["chmod", "-R", "u+rwX", folder.absolute()], capture_output=True, check=False)
    for entry in folder.absolute().iterdir():
        if entry.name in kept:
            continue
        try:
            entry.unlink()
        except OSError:
            subprocess.run(["rm", "-rf", entry], capture_output=True, check=False)


def _size(file: os.stat_result) -> int:
    return max(file.st_size, file.st_blocks * 512, _LEAST)
