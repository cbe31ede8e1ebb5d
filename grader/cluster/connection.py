"""Reaches a Dask scheduler. Every way of failing to is one line."""

import logging
import warnings
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from importlib.util import find_spec
from typing import TYPE_CHECKING, Any

from grader.model.errors import UsageError
from grader.model.messages import Locale, msg

if TYPE_CHECKING:
    from grader.cluster.pool import Cluster


@contextmanager
def cluster_at(address: str, locale: Locale) -> Iterator["Cluster"]:
    if find_spec("distributed") is None:
        raise UsageError(
            msg("--scheduler needs Dask; install deckgrader with its extra, as deckgrader[cluster]")
        )
    from grader.cluster.pool import Cluster

    with _quietly(), _client(address) as client:
        yield Cluster(client, address, locale)


def _client(address: str) -> Any:
    from distributed import Client

    if not address.strip():  # Dask would start a cluster of its own
        raise UsageError(msg("--scheduler is empty; give it an address, such as tls://HOST:8786"))
    # In two steps, since one that failed to start must be closed too, or it complains at exit.
    client: Any = Client.__new__(Client)
    try:
        client.__init__(address, name="deckgrader", set_as_default=False)
    except Exception as error:
        with suppress(Exception):
            client.close()
        cause = " ".join(str(error.__cause__ or error).split()) or type(error).__name__
        raise UsageError(
            msg(
                "can't reach the scheduler at {address} ({cause}); check that it runs, and the "
                "address and TLS settings (docs/cluster.md)",
                address=address,
                cause=cause,
            )
        ) from error
    return client


@contextmanager
def _quietly() -> Iterator[None]:
    """Dask logs tracebacks, and warns of versions and sizes, for what we report ourselves."""
    logger = logging.getLogger("distributed")
    loggers = [logger, logger.getChild("client")]
    levels = [each.level for each in loggers]
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", module="distributed")
        for each in loggers:
            each.setLevel(logging.CRITICAL + 1)
        try:
            yield
        finally:
            for each, level in zip(loggers, levels, strict=True):
                each.setLevel(level)
