"""For a container in which no sandbox starts: programs run as another user, and file modes confine them."""

import os
import stat
from collections.abc import Sequence
from contextlib import ExitStack, suppress
from pathlib import Path

from grader.model.errors import GraderError
from grader.sandbox.base import Command
from grader.sandbox.running import Launch
from grader.sandbox.supervised import Supervised
from grader.sandbox.supervisor import ExecRequest

NOBODY = 65534  # where a container has too few ids for each run to get its own
ROOT = 0


class OtherUser(Supervised):
    """All that the grader makes lies under `workplace` and is private, but for what a command is given."""

    name = "other-user"

    def __init__(self, workplace: Path) -> None:
        self.workplace = workplace

    def launch(
        self, command: Command, request: ExecRequest, streams: Sequence[int], cleanup: ExitStack
    ) -> Launch:
        # Otherwise a compiler would fail to find its files, and that would look like the student's fault.
        if closed := [each for each in self.workplace.parents if not each.stat().st_mode & stat.S_IXOTH]:
            raise GraderError(f"other users may not enter {closed[0]}")
        user = request.user or NOBODY
        for path in command.readable:
            self._share(path, ROOT)
        self._share(command.folder, user)
        # What one run has built, the next may read and not change.
        cleanup.callback(self._share, command.folder, ROOT)
        return Launch(request._replace(user=user, obeys_file_modes=True))

    def _share(self, path: Path, owner: int) -> None:
        if self.workplace not in path.parents:
            return
        for parent in path.parents:
            if parent.is_relative_to(self.workplace):
                parent.chmod(parent.stat().st_mode | 0o011)
        _hand_over(str(path), None, owner)
        for _, folders, files, parent_descriptor in os.fwalk(path):
            for name in (*folders, *files):
                _hand_over(name, parent_descriptor, owner)


def _hand_over(name: str, parent: int | None, owner: int) -> None:
    """A link of either kind is left alone, as it could lead to any file."""
    with suppress(OSError):
        descriptor = os.open(name, os.O_RDONLY | os.O_NOFOLLOW | os.O_NONBLOCK, dir_fd=parent)
        try:
            status = os.fstat(descriptor)
            is_folder = stat.S_ISDIR(status.st_mode)
            if is_folder or (stat.S_ISREG(status.st_mode) and status.st_nlink == 1):
                os.fchown(descriptor, owner, owner)
                os.fchmod(descriptor, 0o755 if is_folder or status.st_mode & stat.S_IXUSR else 0o644)
        finally:
            os.close(descriptor)
