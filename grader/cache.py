"""The cache of things built once. It keeps within its size, and never drops an entry that is in use.

An entry is a folder and the files named like it. Its users share a lock on its `.lease`, whose date is
the entry's last use. The kernel frees the locks of a process that ends, however it ends.
"""

import fcntl
import hashlib
import os
import re
import shutil
import threading
import time
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from grader.model.errors import UsageError
from grader.model.messages import msg

DEFAULT_MB = 1024
SECONDS_BETWEEN_PRUNINGS = 60
# Of each kind. It is more than one build uses, and lets a long batch's early entries go.
HELD = 20

_ENTRY = re.compile(r"(.+-[0-9a-f]{20})(\.lease|\.lock|\.draft)?")
_held: defaultdict[str, dict[Path, int]] = defaultdict(dict)
_holding = threading.Lock()


def cache_folder() -> Path:
    return Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "deckgrader"


def built_once(name: str, key: str, build: Callable[[Path], None]) -> Path:
    """A cached folder that `build` fills. `key` must hold everything that its content depends on.

    It is safe from pruning until this process has asked for `HELD` others of the same `name`.
    """
    folder = cache_folder() / f"{name}-{hashlib.sha256(key.encode()).hexdigest()[:20]}"
    with leased(name, folder):
        if not folder.is_dir():
            prune_if_due(folder.parent)
            _fill(folder, build)
    return folder


def _fill(folder: Path, build: Callable[[Path], None]) -> None:
    try:
        lock = folder.with_suffix(".lock").open("w")
    except OSError as error:
        raise _unwritable(error) from error
    with lock:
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


@contextmanager
def leased(kind: str, entry: Path) -> Iterator[None]:
    """The entry stays during the block, and then while it is among this process's latest of its kind."""
    try:
        entry.parent.mkdir(parents=True, exist_ok=True)
        lease = _lock(entry, fcntl.LOCK_SH)
    except OSError as error:
        # A cache that can only be read still serves what it has.
        if not os.path.isdir(entry):
            raise _unwritable(error) from error
        lease = None
    if lease is None:
        yield
        return
    try:
        with suppress(OSError):
            os.utime(lease)
        yield
    except BaseException:
        os.close(lease)
        raise
    with _holding:
        held = _held[kind]
        if entry in held:
            os.close(held.pop(entry))
        held[entry] = lease
        if len(held) > HELD:
            os.close(held.pop(next(iter(held))))


def _unwritable(error: OSError) -> UsageError:
    return UsageError(
        msg(
            "can't write the cache in {folder}: {reason}; set XDG_CACHE_HOME to a folder of your own",
            folder=str(cache_folder()),
            reason=str(error.strerror),
        )
    )


def prune_if_due(cache: Path) -> None:
    limit, stamp = _limit(), cache / "pruned"
    with suppress(OSError):
        if abs(time.time() - stamp.stat().st_mtime) < SECONDS_BETWEEN_PRUNINGS:
            return
    with suppress(OSError):
        stamp.touch()
        prune(cache, limit)


def prune(cache: Path, limit: int) -> None:
    """Remove what failed builds left, then the entries unused for longest until `limit` bytes remain."""
    entries = {cache / match[1] for name in os.listdir(cache) if (match := _ENTRY.fullmatch(name))}
    sizes = {entry: _size(entry) for entry in entries}
    total = sum(sizes.values())
    for entry in sorted(entries, key=_last_use):
        if total > limit or not entry.is_dir():
            with suppress(OSError):  # such as that it is in use
                _remove(entry)
                total -= sizes[entry]


def _limit() -> int:
    megabytes = os.environ.get("DECKGRADER_CACHE_MB", "").strip() or str(DEFAULT_MB)
    if not megabytes.isdecimal():
        raise UsageError(
            msg(
                "DECKGRADER_CACHE_MB is {text}; set it to a number, such as {size}",
                text=repr(megabytes),
                size=DEFAULT_MB,
            )
        )
    return int(megabytes) * 2**20


def _lock(entry: Path, how: int) -> int:
    """A file, not the folder, since NFS locks only what is open for writing."""
    path = entry.with_suffix(".lease")
    while True:
        lease = os.open(path, os.O_RDWR | os.O_CREAT, 0o666)
        try:
            fcntl.flock(lease, how)
            # The entry may have been removed, with this file, before the lock was granted.
            with suppress(FileNotFoundError):
                if os.path.samestat(os.fstat(lease), path.stat()):
                    return lease
        except BaseException:
            os.close(lease)
            raise
        os.close(lease)


def _remove(entry: Path) -> None:
    lease = _lock(entry, fcntl.LOCK_EX | fcntl.LOCK_NB)
    try:
        draft = entry.with_suffix(".draft")
        shutil.rmtree(draft, ignore_errors=True)
        # Renamed first, so that half of it is never taken for the whole.
        with suppress(FileNotFoundError):
            entry.rename(draft)
        shutil.rmtree(draft, ignore_errors=True)
        entry.with_suffix(".lock").unlink(missing_ok=True)
        entry.with_suffix(".lease").unlink()
    finally:
        os.close(lease)


def _last_use(entry: Path) -> float:
    with suppress(OSError):
        return entry.with_suffix(".lease").stat().st_mtime
    return 0


def _size(entry: Path) -> int:
    """In whole blocks, so that empty entries count too."""
    blocks = 0
    for folder, _, files in os.walk(entry):
        blocks += 1
        for file in files:
            with suppress(OSError):
                blocks += os.lstat(os.path.join(folder, file)).st_size // 4096 + 1
    return blocks * 4096
