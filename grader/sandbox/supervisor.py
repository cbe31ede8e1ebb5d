"""A small process that starts programs for the grader, one at a time, and leaves none of them alive.

It adopts every orphan, and kills them all when the program ends, when the grader asks, or when the grader
dies. It runs as a script and imports little, which keeps its forks cheap.
"""

import ctypes
import errno
import fcntl
import marshal
import os
import resource
import select
import signal
import socket
import struct
import sys
import termios
from collections.abc import Sequence
from contextlib import suppress
from typing import Any, NamedTuple, NoReturn

LINUX = sys.platform == "linux"
libc = ctypes.CDLL(None, use_errno=True)

PR_SET_SECUREBITS, PR_SET_CHILD_SUBREAPER, PR_SET_NO_NEW_PRIVS, PR_CAP_AMBIENT = 28, 36, 38, 47
PR_CAP_AMBIENT_RAISE = 2
SECBIT_NOROOT, SECBIT_NO_SETUID_FIXUP = 1, 4
CAP_DAC_OVERRIDE = 1
CAPABILITY_VERSION = 0x20080522
ADDR_NO_RANDOMIZE = 0x40000
LANDLOCK_RESTRICT_SELF = 446
SECCOMP_SET_MODE_FILTER, SECCOMP_NEW_LISTENER, SECCOMP_CONTINUE = 1, 8, 1
SECCOMP_RECEIVE, SECCOMP_SEND = 0xC0502100, 0xC0182101
RULESET = 3  # the descriptor after the standard streams
LISTENER_TAKEN = "the kernel allows one seccomp listener, and this system has its own"


class ExecRequest(NamedTuple):
    argv: tuple[str, ...]
    env: dict[str, str]
    folder: str
    rlimits: dict[int, int]
    user: int | None = None
    # With a filter comes a Landlock ruleset, and the supervisor confines the program itself.
    seccomp_filter: bytes = b""
    seccomp_call: int = 0
    filters_signals: bool = False
    obeys_file_modes: bool = False  # with nothing else to confine it, `user` keeps no privilege at all


class ExecResult(NamedTuple):
    status: int  # as `wait` gives it
    cpu_seconds: float
    failure: str  # why the program never started


def send(channel: socket.socket, message: tuple[Any, ...], descriptors: Sequence[int] = ()) -> None:
    data = marshal.dumps(tuple(message), 4)
    header = struct.pack("I", len(data))
    if descriptors:
        socket.send_fds(channel, [header], descriptors)
        header = b""
    channel.sendall(header + data)


def receive(channel: socket.socket) -> tuple[tuple[Any, ...], list[int]]:
    header, descriptors, _, _ = socket.recv_fds(channel, 4, 8)
    if not header:
        raise EOFError
    data, (size,) = b"", struct.unpack("I", header)
    while len(data) < size:
        if not (more := channel.recv(size - len(data))):
            raise EOFError
        data += more
    return marshal.loads(data), descriptors


def call(function: Any, *arguments: int | bytes) -> int:
    """Call the C library. Numbers go as longs, as the functions with variable arguments need."""
    result: int = function(*(ctypes.c_long(a) if isinstance(a, int) else a for a in arguments))
    if result < 0:
        raise OSError(ctypes.get_errno(), f"{function.__name__}: {os.strerror(ctypes.get_errno())}")
    return result


def drop_privileges(user: int | None) -> None:
    """Root becomes `user`, but still passes file modes: its toolchain may lie in its private home."""
    kept = 0
    if user is not None:
        call(libc.prctl, PR_SET_SECUREBITS, SECBIT_NOROOT | SECBIT_NO_SETUID_FIXUP, 0, 0, 0)
        os.setgroups([])
        os.setgid(user)
        os.setuid(user)
        kept = 1 << CAP_DAC_OVERRIDE
    call(libc.capset, struct.pack("Ii", CAPABILITY_VERSION, 0), struct.pack("6I", kept, kept, kept, 0, 0, 0))
    if kept:
        call(libc.prctl, PR_CAP_AMBIENT, PR_CAP_AMBIENT_RAISE, CAP_DAC_OVERRIDE, 0, 0)
    call(libc.prctl, PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0)


def confine(request: ExecRequest, to_supervisor: socket.socket) -> None:
    drop_privileges(request.user)
    call(libc.syscall, LANDLOCK_RESTRICT_SELF, RULESET, 0)
    os.close(RULESET)
    code = ctypes.create_string_buffer(request.seccomp_filter)
    program = struct.pack("HP", len(request.seccomp_filter) // 8, ctypes.addressof(code))
    flags = SECCOMP_NEW_LISTENER if request.filters_signals else 0
    try:
        listener = call(libc.syscall, request.seccomp_call, SECCOMP_SET_MODE_FILTER, flags, program)
    except OSError as error:
        raise OSError(LISTENER_TAKEN) if error.errno == errno.EBUSY else error from None
    if request.filters_signals:
        send(to_supervisor, ("",), [listener])


def exec_program(request: ExecRequest, descriptors: list[int], to_supervisor: socket.socket) -> NoReturn:
    """Turn this forked child into the program."""
    try:
        os.setsid()
        lifted = [fcntl.fcntl(each, fcntl.F_DUPFD_CLOEXEC, len(descriptors)) for each in descriptors]
        for number, descriptor in enumerate(lifted):
            os.dup2(descriptor, number)
        if os.isatty(0):
            fcntl.ioctl(0, termios.TIOCSCTTY, 0)
        os.chdir(request.folder)
        if request.seccomp_filter:
            confine(request, to_supervisor)
        elif request.obeys_file_modes and request.user:
            os.setgroups([])
            os.setgid(request.user)
            os.setuid(request.user)
            drop_privileges(None)
        for kind, wanted in request.rlimits.items():
            ceiling = resource.getrlimit(kind)[1]
            value = wanted if ceiling == resource.RLIM_INFINITY else min(wanted, ceiling)
            resource.setrlimit(kind, (value, value))
        os.execve(request.argv[0], request.argv, request.env)
    except Exception as error:
        send(to_supervisor, (str(error),))
    finally:
        os._exit(127)


def filter_signal(listener: int, group: int) -> None:
    """Let a signal go only to the program's own process group, where Landlock is too old to see to it."""
    notice = bytearray(80)
    with suppress(OSError):  # the sender has died
        fcntl.ioctl(listener, SECCOMP_RECEIVE, notice)
        (identity,), (argument,) = struct.unpack_from("Q", notice), struct.unpack_from("Q", notice, 32)
        target = ctypes.c_int(argument).value
        try:
            error = 0 if target in (0, -group) or (target > 0 and os.getpgid(target) == group) else 1  # EPERM
        except OSError as missing:
            error = missing.errno or 1
        answer = struct.pack("QqiI", identity, 0, -error, 0 if error else SECCOMP_CONTINUE)
        fcntl.ioctl(listener, SECCOMP_SEND, answer)


def kill_on_close(group: int) -> tuple[int, ...]:
    """A pipe whose closing makes the kernel kill `group`, in case the supervisor itself is killed."""
    ends = os.pipe()
    if sys.platform == "linux":
        for end in ends:
            fcntl.fcntl(end, fcntl.F_SETOWN, -group)
            fcntl.fcntl(end, fcntl.F_SETSIG, signal.SIGKILL)
            fcntl.fcntl(end, fcntl.F_SETFL, os.O_ASYNC)
    return ends


def kill_all(leader: int) -> dict[int, int]:
    """Kill and reap every descendant. Returns the statuses by process id."""
    statuses = {}
    while True:
        doomed = [-leader]
        with suppress(OSError), open(f"/proc/self/task/{os.getpid()}/children", "rb") as children:
            doomed += map(int, children.read().split())
        for target in doomed:
            with suppress(OSError):
                os.kill(target, signal.SIGKILL)
        try:
            child, status = os.wait()
            while child:
                statuses[child] = status
                child, status = os.waitpid(-1, os.WNOHANG)
        except ChildProcessError:
            return statuses


def await_end(leader: int, grader: socket.socket, deaths: int, listeners: list[int]) -> int | None:
    """The program's status, or None if the grader spoke or died first."""
    events = select.poll()
    for source in (grader.fileno(), deaths, *listeners):
        events.register(source, select.POLLIN)
    while True:
        for source, event in events.poll():
            if source == grader.fileno():
                return None
            if source == deaths:
                os.read(deaths, 4096)
                while (reaped := os.waitpid(-1, os.WNOHANG))[0]:
                    if reaped[0] == leader:
                        return reaped[1]
            elif event & select.POLLIN:
                filter_signal(source, leader)


def children_cpu() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def supervise(request: ExecRequest, descriptors: list[int], grader: socket.socket, deaths: int) -> ExecResult:
    cpu_before = children_cpu()
    from_child, to_supervisor = socket.socketpair()
    for descriptor in descriptors:
        os.set_inheritable(descriptor, False)
    leader = os.fork()
    if leader == 0:
        exec_program(request, descriptors, to_supervisor)
    failure = ""
    listeners: list[int] = []
    try:
        descriptors += kill_on_close(leader)
        to_supervisor.close()
        with from_child, suppress(EOFError):  # `execve` closes the other end
            while not failure:
                (failure,), listeners = receive(from_child)
                descriptors += listeners
        status = await_end(leader, grader, deaths, listeners)
    finally:
        statuses = kill_all(leader)
        for descriptor in descriptors:
            os.close(descriptor)
    return ExecResult(statuses[leader] if status is None else status, children_cpu() - cpu_before, failure)


def serve(grader: socket.socket) -> None:
    if LINUX:
        call(libc.prctl, PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)
        # Fixed addresses make a read of uninitialised memory repeat itself. Containers may refuse.
        libc.personality(ADDR_NO_RANDOMIZE)
    os.umask(0o077)
    # What is ignored or blocked here would be so in the program, however the grader was started.
    signal.pthread_sigmask(signal.SIG_SETMASK, [])
    for number in signal.valid_signals():
        if signal.getsignal(number) == signal.SIG_IGN:
            signal.signal(number, signal.SIG_DFL)
    deaths, wakeup = os.pipe()
    os.set_blocking(wakeup, False)
    signal.signal(signal.SIGCHLD, lambda *_: None)
    signal.set_wakeup_fd(wakeup, warn_on_full_buffer=False)
    with suppress(EOFError, ConnectionError):
        while True:
            request, descriptors = receive(grader)
            if request:  # an empty one asks to stop the program, which has been done by now
                send(grader, supervise(ExecRequest(*request), descriptors, grader, deaths))


if __name__ == "__main__":
    serve(socket.socket(fileno=0))
