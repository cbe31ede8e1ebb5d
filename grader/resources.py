"""Where shipped data and things built once are kept."""

import fcntl
import hashlib
import os
import shutil
from collections.abc import Callable
from pathlib import Path

from grader.eviction import leased, prune_if_due

_PACKAGE = Path(__file__).resolve().parent
# A wheel carries the data folders inside the package; a checkout has them beside it.
DATA = _PACKAGE / "data" if (_PACKAGE / "data").is_dir() else _PACKAGE.parent


def cache_folder() -> Path:
    return Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "deckgrader"


def built_once(name: str, key: str, build: Callable[[Path], None]) -> Path:
    """A cached folder that `build` fills. `key` must hold everything that its content depends on.

    It is safe from pruning until this process has asked for `eviction.HELD` others of the same `name`.
    """
    folder = cache_folder() / f"{name}-{hashlib.sha256(key.encode()).hexdigest()[:20]}"
    with leased(name, folder):
        if not folder.is_dir():
            prune_if_due(folder.parent)
            _fill(folder, build)
    return folder


def _fill(folder: Path, build: Callable[[Path], None]) -> None:
    with folder.with_suffix(".lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not folder.is_dir():
            draft = folder.with_suffix(".draft")
            shutil.rmtree(draft, ignore_errors=True)
            draft.mkdir()
            try:
                build(draft)
                draft.rename(folder)
            finally:
                shutil.rmtree(draft, ignore_errors=True)
