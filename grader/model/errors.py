"""Faults that are not a student's. A student's fault is a value, never an exception."""

import traceback
from pathlib import Path


class UsageError(Exception):
    """The user's own mistake, or the course's. Shown as one line that names the cause; exit code 2."""


class GraderError(Exception):
    """The tool or the machine failed. It ends in `grader_error` and never becomes a grade."""


def described(error: Exception) -> str:
    """On one line. For an error that nobody expected, with where it was raised."""
    text = " ".join(str(error).split())
    if isinstance(error, UsageError | GraderError):
        return text
    frames = [] if isinstance(error, SyntaxError) else traceback.extract_tb(error.__traceback__)[-1:]
    where = "".join(f" ({Path(frame.filename).name}, line {frame.lineno})" for frame in frames)
    return f"{type(error).__name__}: {text}{where}"
