"""The filter of system calls, which closes what the filesystem policy leaves open."""

import errno
import platform
import struct
import sys
from collections.abc import Iterator
from functools import cache

# x86_64 and aarch64. The second lacks the older forms of some calls.
NUMBERS: dict[str, tuple[int, int | None]] = {
    "add_key": (248, 217),
    "bind": (49, 200),
    "bpf": (321, 280),
    "chmod": (90, None),
    "chown": (92, None),
    "chroot": (161, 51),
    "clone": (56, 220),
    "connect": (42, 203),
    "epoll_pwait": (281, 22),
    "epoll_wait": (232, None),
    "fallocate": (285, 47),
    "fanotify_init": (300, 262),
    "fchmod": (91, 52),
    "fchmodat": (268, 53),
    "fchown": (93, 55),
    "fchownat": (260, 54),
    "fcntl": (72, 25),
    "fremovexattr": (199, 16),
    "fsetxattr": (190, 7),
    "futimesat": (261, None),
    "inotify_add_watch": (254, 27),
    "ioctl": (16, 29),
    "ioprio_set": (251, 30),
    "keyctl": (250, 219),
    "kill": (62, 129),
    "lchown": (94, None),
    "link": (86, None),
    "linkat": (265, 37),
    "lremovexattr": (198, 15),
    "lsetxattr": (189, 6),
    "migrate_pages": (256, 238),
    "mknod": (133, None),
    "mknodat": (259, 33),
    "mount": (165, 40),
    "move_pages": (279, 239),
    "mq_open": (240, 180),
    "mq_unlink": (241, 181),
    "msgctl": (71, 187),
    "msgget": (68, 186),
    "msgrcv": (70, 188),
    "msgsnd": (69, 189),
    "open": (2, None),
    "openat": (257, 56),
    "perf_event_open": (298, 241),
    "pivot_root": (155, 41),
    "poll": (7, None),
    "ppoll": (271, 73),
    "prlimit64": (302, 261),
    "process_vm_readv": (310, 270),
    "process_vm_writev": (311, 271),
    "pselect6": (270, 72),
    "ptrace": (101, 117),
    "removexattr": (197, 14),
    "request_key": (249, 218),
    "rt_sigqueueinfo": (129, 138),
    "rt_tgsigqueueinfo": (297, 240),
    "sched_setaffinity": (203, 122),
    "sched_setattr": (314, 274),
    "sched_setparam": (142, 118),
    "sched_setscheduler": (144, 119),
    "seccomp": (317, 277),
    "select": (23, None),
    "semctl": (66, 191),
    "semget": (64, 190),
    "semop": (65, 193),
    "semtimedop": (220, 192),
    "setns": (308, 268),
    "setpgid": (109, 154),
    "setpriority": (141, 140),
    "setsid": (112, 157),
    "setxattr": (188, 5),
    "shmat": (30, 196),
    "shmctl": (31, 195),
    "shmget": (29, 194),
    "socket": (41, 198),
    "socketpair": (53, 199),
    "symlink": (88, None),
    "symlinkat": (266, 36),
    "syslog": (103, 116),
    "tgkill": (234, 131),
    "tkill": (200, 130),
    "truncate": (76, 45),
    "umount2": (166, 39),
    "unshare": (272, 97),
    "userfaultfd": (323, 282),
    "utime": (132, None),
    "utimensat": (280, 88),
    "utimes": (235, None),
}
_PROCESSORS = {"x86_64": (0, 0xC000003E), "aarch64": (1, 0xC00000B7)}

SUPPORTED = sys.platform == "linux" and sys.maxsize > 2**32 and platform.machine() in _PROCESSORS
_COLUMN, AUDIT_ARCH = _PROCESSORS.get(platform.machine(), (0, 0))
SYSCALLS = {name: number for name, row in NUMBERS.items() if (number := row[_COLUMN]) is not None}
_REFUSED = {
    "the network": "socket connect bind",
    "other processes": "ptrace process_vm_readv process_vm_writev migrate_pages move_pages",
    "namespaces": "unshare setns mount umount2 pivot_root chroot",
    "the kernel": "bpf perf_event_open userfaultfd keyctl add_key request_key syslog",
    "objects that outlive a process": "shmget shmat shmctl semget semop semtimedop semctl "
    "msgget msgsnd msgrcv msgctl mq_open mq_unlink",
    "leaving the process group, which is killed as one": "setsid setpgid",
    "files that would mislead or block the grader": "symlink symlinkat link linkat mknod mknodat",
    "what Landlock lets anyone do to any file": "chown fchown lchown fchownat truncate setxattr lsetxattr "
    "fsetxattr removexattr lremovexattr fremovexattr inotify_add_watch fanotify_init setpriority ioprio_set",
}
# Tools such as `cp` and `ar` would complain if these failed, so they succeed and do nothing.
_IGNORED = "utime utimes futimesat utimensat"
_ONLY_ON_ITSELF = "prlimit64 sched_setaffinity sched_setscheduler sched_setparam sched_setattr"
_SIGNALS = "kill tkill tgkill rt_sigqueueinfo rt_tgsigqueueinfo"
# From here on come io_uring, clone3, openat2, the pidfd calls, x32 and whatever is added next. Libraries
# fall back on older calls when these seem not to exist.
_FIRST_RECENT_CALL = 424

_NEW_NAMESPACES, _CLONE_PARENT = 0x7E020000, 0x8000
_F_SETOWN, _F_SETOWN_EX = 8, 15
_TIOCSTI, _TIOCSETD, _FIOSETOWN, _SIOCSPGRP = 0x5412, 0x5423, 0x8901, 0x8902
_O_TRUNC, _O_ACCMODE, _SOCK_STREAM = 0o1000, 3, 1

_LOAD, _AND, _EQUAL, _AT_LEAST, _RETURN = 0x20, 0x54, 0x15, 0x35, 0x06
_KILL, _ERRNO, _ASK_SUPERVISOR, _ALLOW = 0x80000000, 0x50000, 0x7FC00000, 0x7FFF0000
_REFUSE = _ERRNO | errno.EPERM


@cache
def seccomp_filter(*, filters_signals: bool = False) -> bytes:
    code = [
        *(_step(_LOAD, 4), _step(_EQUAL, AUDIT_ARCH, if_so=1), _step(_RETURN, _KILL)),
        *(_step(_LOAD, 0), _step(_AT_LEAST, _FIRST_RECENT_CALL, if_not=1), _always(_ERRNO | errno.ENOSYS)),
    ]
    for names, verdict in _rules(filters_signals):
        for name in names.split():
            if name in SYSCALLS:
                code += [_step(_EQUAL, SYSCALLS[name], if_not=len(verdict) // 8), verdict]
    return b"".join([*code, _always(_ALLOW)])


def _rules(filters_signals: bool) -> Iterator[tuple[str, bytes]]:
    yield " ".join(_REFUSED.values()), _always(_REFUSE)
    yield _IGNORED, _always(_ERRNO)
    yield "fallocate", _always(_ERRNO | errno.EOPNOTSUPP)  # it can take disk past the cap on a file's size
    yield _ONLY_ON_ITSELF, _when(0, [0], _ALLOW, _REFUSE)
    yield "clone", _when(0, [0], _ALLOW, _REFUSE, mask=_NEW_NAMESPACES | _CLONE_PARENT)
    # A datagram socket could send to any address.
    yield "socketpair", _when(1, [_SOCK_STREAM], _ALLOW, _REFUSE, mask=0xF)
    # These have the kernel signal a process of the caller's choice, or tamper with the terminal.
    yield "fcntl", _when(1, [_F_SETOWN, _F_SETOWN_EX], _REFUSE, _ALLOW)
    yield "ioctl", _when(1, [_FIOSETOWN, _SIOCSPGRP, _TIOCSTI, _TIOCSETD], _REFUSE, _ALLOW)
    # Landlock does not cover modes. A linker needs this one, which takes nothing from the file's owner.
    yield "chmod fchmod", _when(1, [0o700], _ALLOW, _ERRNO)
    yield "fchmodat", _when(2, [0o700], _ALLOW, _ERRNO)
    # Before Linux 6.2, Landlock lets a file be emptied by opening it for anything but writing.
    emptying = [_O_TRUNC, _O_TRUNC | _O_ACCMODE]
    yield "open", _when(1, emptying, _REFUSE, _ALLOW, mask=_O_TRUNC | _O_ACCMODE)
    yield "openat", _when(2, emptying, _REFUSE, _ALLOW, mask=_O_TRUNC | _O_ACCMODE)
    if filters_signals:
        yield _SIGNALS, _always(_ASK_SUPERVISOR)


def _step(operation: int, value: int, if_so: int = 0, if_not: int = 0) -> bytes:
    return struct.pack("HBBI", operation, if_so, if_not, value)


def _always(action: int) -> bytes:
    return _step(_RETURN, action)


def _when(argument: int, values: list[int], then: int, otherwise: int, mask: int = 0xFFFFFFFF) -> bytes:
    """Decide by the low half of an argument, which is all that the kernel reads of these."""
    tests = [_step(_EQUAL, value, if_so=len(values) - place) for place, value in enumerate(values)]
    load = [_step(_LOAD, 16 + 8 * argument), _step(_AND, mask)]
    return b"".join([*load, *tests, _always(otherwise), _always(then)])
