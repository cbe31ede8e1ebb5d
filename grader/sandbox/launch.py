"""How one kind of sandbox asks a warden to start a command."""

import os
from collections.abc import Callable
from dataclasses import dataclass

from grader.sandbox.census import proc_file
from grader.sandbox.warden import Order

# CAP_DAC_OVERRIDE, CAP_KILL, CAP_SETGID, CAP_SETUID and CAP_SETPCAP, all of which Docker grants.
_NEEDED_CAPABILITIES = sum(1 << number for number in (1, 5, 6, 7, 8))
# systemd leaves the ids from here up to 2**31 unused.
_FIRST_SPARE_USER = 0x7F000000


@dataclass(frozen=True)
class Launch:
    order: Order
    descriptors: tuple[int, ...] = ()  # the program gets them after its standard streams
    helpers: int = 0  # processes of the sandbox's own, which don't count against the limit
    # From the started process's exit code to the program's, negative for a signal. None if it never ran.
    exit_code: Callable[[int], int | None] = lambda code: code


def spare_user(warden: int) -> int | None:
    """A user id for one run alone, if this is root. The kernel would not cap root's processes."""
    if os.geteuid() != 0 or proc_file("self/uid_map").split() != [b"0", b"0", b"4294967295"]:
        return None
    capabilities = int(proc_file("self/status").partition(b"CapEff:")[2].split()[0], 16)
    return _FIRST_SPARE_USER + warden if capabilities & _NEEDED_CAPABILITIES == _NEEDED_CAPABILITIES else None
