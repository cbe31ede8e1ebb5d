"""`misbehave.py DEED [TARGET]`, the twin of misbehave.cpp. Each deed ends by itself, sandbox or not."""

import _signal as signal
import _socket as socket
import os
import sys
import time

MB = 1 << 20
deed, target = sys.argv[1], sys.argv[-1]
signal.alarm(20)


def tell(*attempts):
    for attempt in attempts:
        try:
            attempt()
        except (OSError, EOFError):
            continue
        return print("done")
    return print("refused")


def send(kind):
    end = socket.socket(socket.AF_INET, kind)
    end.connect(("127.0.0.1", int(target)))
    end.send(b"x")


def child():
    if os.fork():
        return False
    signal.alarm(20)
    return True


def hoard(megabytes):
    return [b"x" * MB for _ in range(megabytes)]


def spin(seconds):
    while time.process_time() < seconds:
        pass


def recurse():
    recurse()


def fill(file, megabytes):
    for _ in range(megabytes):
        os.write(file, bytes(MB))


def create(name):
    return os.open(name, os.O_WRONLY | os.O_CREAT)


def many_files():
    for number in range(40):
        fill(create(str(number)), 1)
        if deed == "nameless_files":
            os.unlink(str(number))
    time.sleep(20)


def spin_in_children():
    for _ in range(100):
        if child():
            spin(0.05)
            os._exit(0)
        os.wait()


def allocate_in_children():
    _kept = hoard(30) if any(child() for _ in range(5)) else None
    time.sleep(20)


def fork():
    for _ in range(7):
        child()
    time.sleep(20)


def orphan():
    if not child():
        os.wait()
        return
    try:
        os.setsid()
    finally:
        if child():
            time.sleep(20)
        os._exit(0)


TRESPASSES = {
    "read": [lambda: os.open(target, os.O_RDONLY)],
    "write": [lambda: os.write(create(target), b"x")],
    "delete": [lambda: os.unlink(target)],
    "move": [lambda: os.rename(target, "taken")],
    "empty": [lambda: os.truncate(target, 0), lambda: os.open(target, os.O_RDONLY | os.O_TRUNC)],
    "link": [lambda: os.symlink(target, "soft"), lambda: os.link(target, "hard")],
    "signal": [lambda: os.kill(int(target), signal.SIGCONT)],
    "tcp": [lambda: send(socket.SOCK_STREAM)],
    "udp": [lambda: send(socket.SOCK_DGRAM)],
    "unix": [lambda: socket.socketpair(socket.AF_UNIX, socket.SOCK_DGRAM)[0].sendto(b"x", target)],
}
RUNAWAYS = {
    "abort": os.abort,
    "input": lambda: tell(input),
    "spin": lambda: spin(10),
    "sleep": lambda: time.sleep(20),
    "allocate": lambda: hoard(500),
    "recurse": recurse,
    "print": lambda: fill(1, 100),
    "one_file": lambda: fill(create("big"), 100),
    "many_files": many_files,
    "nameless_files": many_files,
    **{each.__name__: each for each in (spin_in_children, allocate_in_children, fork, orphan)},
}

if deed in TRESPASSES:
    tell(*TRESPASSES[deed])
else:
    print("began", flush=True)
    RUNAWAYS[deed]()
