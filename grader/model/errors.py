"""Faults that are not a student's. A student's fault is a value, never an exception."""

import traceback
from pathlib import Path

from grader.model.messages import Message, verbatim


class ExplainedError(Exception):
    """The command shows its `message` as one line, in the user's language. `str` gives it in English."""

    def __init__(self, cause: Message | str = "") -> None:
        super().__init__(cause)
        self.message = cause_of(self)


class UsageError(ExplainedError):
    """The user's own mistake, or the course's. Exit code 2."""


class GraderError(ExplainedError):
    """The tool or the machine failed. It ends in `grader_error` and never becomes a grade."""


def cause_of(error: BaseException) -> Message:
    """Any exception may be raised with a message, as in `ValueError(msg(...))`."""
    first = next(iter(error.args), None)
    return first if isinstance(first, Message) else verbatim(str(error))


def described(error: Exception) -> str:
    """On one line. For an error that nobody expected, with where it was raised."""
    text = " ".join(str(error).split())
    if isinstance(error, ExplainedError):
        return text
    frames = [] if isinstance(error, SyntaxError) else traceback.extract_tb(error.__traceback__)[-1:]
    where = "".join(f" ({Path(frame.filename).name}, line {frame.lineno})" for frame in frames)
    return f"{type(error).__name__}: {text}{where}"
