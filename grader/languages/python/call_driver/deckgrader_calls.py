"""Runs each case on a fresh copy of the student's module. The trace is described in trace.py."""

import json
import os
import signal
import sys
from importlib.machinery import SourceFileLoader

from deckgrader_runtime import IN_DEBUGGER, STDERR_WANTED, before_call

MOST_VALUES = 60
LOADING_TIMES = 4  # as long as a call

_patience = 0 if IN_DEBUGGER else int(sys.argv[1]) / 1000
_nowhere = os.open(os.devnull, os.O_WRONLY)
_trace = _nowhere if IN_DEBUGGER else os.dup(1)
_code = {}


def _say(text):
    os.write(_trace, f"\x1edeckgrader {text}\n".encode())


def _plain(value, depth=4):
    if value is None or (isinstance(value, int | float) and abs(value) < 1e15):
        return value
    if isinstance(value, list | tuple) and depth:
        return [each if type(each) is bool else _plain(each, depth - 1) for each in value[:MOST_VALUES]]
    return (value if isinstance(value, str) else repr(value))[:200].encode(errors="replace").decode()


def _fault(kind, frames, cause):
    """`frames` are pairs of a frame and its line, outermost first."""
    import linecache

    lines = ["Traceback (most recent call last):"]
    for frame, line in frames[-30:]:
        file = frame.f_code.co_filename
        lines.append(f'  File "{file}", line {line}, in {frame.f_code.co_name}')
        lines.append(f"    {linecache.getline(file, line).strip()}")
    _say("!" + json.dumps([kind, "\n".join([*lines, cause]).encode(errors="replace").decode()]))


def _hung(number, frame):
    # An exception could be caught by the very loop that it is meant to end.
    frames = []
    while frame:
        frames.insert(0, (frame, frame.f_lineno or frame.f_code.co_firstlineno))
        frame = frame.f_back
    _fault("hang", frames, "TimeoutError")
    os._exit(0)


def watch(function, action, arguments=(), times=1):
    """Call the student's code through `action`, and record what that returns."""
    _say(" ".join([f">{function}", *map(str, arguments)]))
    signal.setitimer(signal.ITIMER_PROF, _patience * times)
    before_call(function)
    value = action()
    _say("=" + json.dumps(_plain(value)))
    return value


def load(name):
    """A fresh copy of the student's module."""
    module = sys.modules[name] = type(sys)(name)
    module.__file__ = os.path.abspath(f"{name}.py")
    if name not in _code:
        _code[name] = SourceFileLoader(name, module.__file__).get_code(name)
    watch("load", lambda: exec(_code[name], vars(module)), times=LOADING_TIMES)
    return module


def counted(numbers):
    """The lists in `numbers`, each of which comes after its length."""
    rest = iter(numbers)
    return [[next(rest) for _ in range(length)] for length in rest]


def serve(binding):
    """`binding` is made anew for each case, and has a method for each command."""
    cases = sys.stdin.read().splitlines()
    if not IN_DEBUGGER:
        os.dup2(_nowhere, 1)
    if not STDERR_WANTED:
        os.dup2(_nowhere, 2)
    signal.signal(signal.SIGPROF, _hung)
    for case in cases:
        _say(".")
        try:
            bound = binding()
            for command, *numbers in map(str.split, case.split(";")):
                getattr(bound, command)(*map(int, numbers))
        except BaseException as error:
            if IN_DEBUGGER:
                raise
            signal.setitimer(signal.ITIMER_PROF, 0)
            frames, step = [], error.__traceback__
            while step:
                frames.append((step.tb_frame, step.tb_lineno))
                step = step.tb_next
            kind = "exit" if isinstance(error, SystemExit) else "throw"
            _fault(kind, frames, f"{type(error).__name__}: {error}"[:300])
    os._exit(0)
