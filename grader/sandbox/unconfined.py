"""No confinement, only limits: for one's own code, and for macOS."""

from collections.abc import Sequence
from contextlib import ExitStack

from grader.sandbox.base import Command
from grader.sandbox.launch import Launch
from grader.sandbox.supervised import Supervised
from grader.sandbox.warden import Order


class Unconfined(Supervised):
    name = "none"

    def launch(self, command: Command, order: Order, streams: Sequence[int], cleanup: ExitStack) -> Launch:
        return Launch(order._replace(user=None))
