"""The progress bar. It imports little, so that the work can start sooner."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from grader.model.messages import Locale, Message
from grader.report.text import visible


@contextmanager
def progress(label: Message, locale: Locale) -> Iterator[Callable[[int, int], None]]:
    """Yields `update(done, total)`. The bar goes to standard error, and only if that is a terminal."""
    if not sys.stderr.isatty():
        yield lambda done, total: None
        return
    from rich.console import Console
    from rich.progress import BarColumn, MofNCompleteColumn, Progress, TextColumn, TimeRemainingColumn

    columns = TextColumn("{task.description}", markup=False), BarColumn(), MofNCompleteColumn()
    # No refreshing thread and no captured streams: workers are started while the bar is up.
    with Progress(
        *columns,
        TimeRemainingColumn(),
        console=Console(stderr=True),
        transient=True,
        auto_refresh=False,
        redirect_stdout=False,
        redirect_stderr=False,
    ) as bar:
        task = bar.add_task(visible(label.say(locale)), total=None)
        yield lambda done, total: bar.update(task, completed=done, total=total, refresh=True)
