"""No confinement, only limits: for one's own code, and for macOS."""

from collections.abc import Sequence
from contextlib import ExitStack

from grader.sandbox.base import Command
from grader.sandbox.running import Launch
from grader.sandbox.supervised import Supervised
from grader.sandbox.supervisor import ExecRequest


class Unconfined(Supervised):
    name = "none"

    def launch(
        self, command: Command, request: ExecRequest, streams: Sequence[int], cleanup: ExitStack
    ) -> Launch:
        return Launch(request._replace(user=None))
