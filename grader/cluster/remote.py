"""What a Dask worker runs. It answers with pickled bytes, or with text that says why it is unfit.

Any two versions must be able to refuse each other, so `serve` keeps its name and signature.
"""

import multiprocessing
import pickle
import threading
from dataclasses import replace
from multiprocessing.util import Finalize

from grader.cluster.compatibility import fitted
from grader.digests import tool_digest
from grader.engine.workers import Lost, Workers
from grader.model.errors import described
from grader.sandbox.scratch import sweep
from grader.version import VERSION

_thread = threading.local()


def serve(version: str, digest: str, order: bytes) -> bytes | str:
    """Judging is pure Python, so each of Dask's threads hands its work to a process of its own."""
    if not hasattr(_thread, "helper"):
        sweep()
        # Dask's workers are daemons, which may not have children lest they orphan them. Ours follow.
        multiprocessing.current_process().daemon = False
        _thread.helper = Workers(1)
        Finalize(None, _thread.helper.__exit__, exitpriority=0)
    helper: Workers = _thread.helper
    [(_, answer)] = helper.map(_answer, [(version, digest, order)])
    return pickle.dumps(answer) if isinstance(answer, Lost) else answer


def _answer(request: tuple[str, str, bytes]) -> bytes | str:
    version, digest, order = request
    if version != VERSION:
        return f"it has deckgrader {VERSION}, and this machine has {version}"
    if digest != tool_digest():
        return f"its deckgrader {VERSION} has other code than this machine's"
    try:
        function, task, equipment, run = pickle.loads(order)
        return pickle.dumps(function(replace(task, setup=fitted(task.setup, equipment, run))))
    except Exception as error:
        # A submission's own troubles are in its evidence, so this one is the machine's.
        return described(error)
