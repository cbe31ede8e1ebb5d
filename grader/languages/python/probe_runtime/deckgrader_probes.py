"""Logs the probes that each call hits, in the format that languages/probes.py gives.

The log is mapped, so it survives a crash, a fork and a kill.
"""

import mmap
import os
import sys

ROW_SIZE = 0
COUNT_SIZE, FUNCTION_SIZE = 4, 2
MOST_HITS = 500_000  # in one call; more is taken for an endless loop

if "DECKGRADER_PROBES" in os.environ:
    with open(os.environ["DECKGRADER_PROBES"], "r+b") as _file:
        _log = mmap.mmap(_file.fileno(), 0)
else:
    _log = bytearray(COUNT_SIZE + ROW_SIZE)
_begun = memoryview(_log)[:COUNT_SIZE].cast("I")
_row = _FIRST = COUNT_SIZE + FUNCTION_SIZE  # where the row's probes start
_inside, _hits = False, 0
sys.setrecursionlimit(2 * sys.getrecursionlimit())  # each call now takes two frames


class Endless(BaseException):
    pass


def hit(probe, value=None):
    global _hits
    _log[_row + probe] = 1
    _hits += 1
    if _hits > MOST_HITS:
        raise Endless
    return value


def test(probe, value):
    if value is not True and value is not False:
        try:
            probe += not value
        except Exception:  # such as an array of comparisons
            return value
    return hit(probe + (value is False), value)


def function(probe):
    def decorate(inner):
        def logged(*arguments, **named):
            global _row, _inside, _hits
            if _inside:
                _log[_row + probe] = 1
                return inner(*arguments, **named)
            start = COUNT_SIZE + (_begun[0] + 1) * ROW_SIZE
            if start + ROW_SIZE <= len(_log):
                _begun[0] += 1
                _row = start + FUNCTION_SIZE
                _log[start:_row] = (probe + 1).to_bytes(FUNCTION_SIZE, sys.byteorder)
            _log[_row + probe] = 1
            _inside, _hits = True, 0
            try:
                return inner(*arguments, **named)
            finally:
                _row, _inside, _hits = _FIRST, False, 0

        for name in ("__name__", "__qualname__", "__module__", "__doc__"):
            setattr(logged, name, getattr(inner, name))
        logged.__wrapped__ = inner
        return logged

    return decorate
