"""What a Dask worker runs. It answers with pickled bytes, or with text that says why it is unfit.

Any two versions must be able to refuse each other, so `serve` keeps its name and signature.
"""

import multiprocessing
import os
import pickle
import threading
from dataclasses import dataclass, replace
from functools import lru_cache
from multiprocessing.util import Finalize

from grader.digests import digest_of, fingerprint, tool_digest
from grader.engine.course import check_starters
from grader.engine.work import Setup, grader_of
from grader.engine.workers import Lost, Workers
from grader.model.errors import UsageError, described
from grader.model.messages import msg
from grader.rubric.decks import built_in_deck_files
from grader.rubric.discovery import code_files
from grader.sandbox.choose import best_sandbox
from grader.sandbox.scratch import sweep
from grader.version import VERSION

_thread = threading.local()


def serve(version: str, digest: str, request: bytes) -> bytes | str:
    """Judging is pure Python, so each of Dask's threads hands its work to a process of its own."""
    if not hasattr(_thread, "pool"):
        sweep()
        # Dask's workers are daemons, which may not have children lest they orphan them. Ours follow.
        multiprocessing.current_process().daemon = False
        _thread.pool = Workers(1)
        Finalize(None, _thread.pool.__exit__, exitpriority=0)
    pool: Workers = _thread.pool
    [(_, answer)] = pool.map(_answer, [(version, digest, request)])
    return pickle.dumps(answer) if isinstance(answer, Lost) else answer


def _answer(sent: tuple[str, str, bytes]) -> bytes | str:
    version, digest, request = sent
    if version != VERSION:
        return f"it has deckgrader {VERSION}, and this machine has {version}"
    if digest != tool_digest():
        return f"its deckgrader {VERSION} has other code than this machine's"
    try:
        function, task, wanted, run = pickle.loads(request)
        return pickle.dumps(function(replace(task, setup=local_setup(task.setup, wanted, run))))
    except Exception as error:
        # A submission's own troubles are in its evidence, so this one is the machine's.
        return described(error)


@dataclass(frozen=True)
class Installation:
    """What a verdict depends on that can't be sent along with a task."""

    assignment: str  # a digest, since a plugin may be installed in another version
    toolchains: tuple[tuple[str, str | None], ...]


@lru_cache(maxsize=1)
def installation(setup: Setup) -> Installation:
    grader = grader_of(setup)
    files = (code_files(grader.rubric.assignment), built_in_deck_files(grader.rubric))
    toolchains = tuple((language, grader.toolchain(language)) for language in grader.files)
    return Installation(fingerprint([digest_of(each) for each in files]), toolchains)


@lru_cache(maxsize=4)
def local_setup(setup: Setup, wanted: Installation, run: str) -> Setup:
    """The setup with this machine's sandbox and compiler. Raises `UsageError` if they will not do.

    Each `run` is checked afresh, as a worker may outlive an upgrade of its machine.
    """
    if (sandbox := best_sandbox()) is None:
        raise UsageError(msg("no sandbox starts there; run `grade doctor` on it"))
    own = replace(
        setup,
        key=fingerprint([setup.key, run]),
        sandbox=sandbox.hiding(*setup.sandbox.hidden),
        compiler=setup.compiler if setup.compiler and os.path.exists(setup.compiler) else None,
    )
    grader, found = grader_of(own), installation(own)
    if found.assignment != wanted.assignment:
        raise UsageError(
            msg("it has another version of the assignment {assignment}", assignment=grader.rubric.assignment)
        )
    for (language, has), (_, needs) in zip(found.toolchains, wanted.toolchains, strict=True):
        if has != needs:
            raise UsageError(
                msg(
                    "for {language} it has {has}, and this machine has {needs}",
                    language=language,
                    has=has or msg("nothing"),
                    needs=needs or msg("nothing"),
                )
            )
    # A broken machine fails quickly, and so would take most of the class.
    check_starters(grader)
    return own
