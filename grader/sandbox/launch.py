"""How one kind of sandbox asks a warden to start a command."""

from collections.abc import Callable
from dataclasses import dataclass

from grader.sandbox.warden import Order


@dataclass(frozen=True)
class Launch:
    order: Order
    descriptors: tuple[int, ...] = ()  # the program gets them after its standard streams
    helpers: int = 0  # processes of the sandbox's own, which don't count against the limit
    # From the started process's exit code to the program's, negative for a signal. None if it never ran.
    exit_code: Callable[[int], int | None] = lambda code: code
