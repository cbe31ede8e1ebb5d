"""Faults that are not a student's. A student's fault is a value, never an exception."""

import traceback
from collections.abc import Iterable
from difflib import get_close_matches
from pathlib import Path

from grader.model.messages import Message, msg, verbatim


class ExplainedError(Exception):
    """The command shows its `message` as one line, in the user's language. `str` gives it in English."""

    def __init__(self, cause: Message | str = "") -> None:
        super().__init__(cause)
        self.message = cause_of(self)


class UsageError(ExplainedError):
    """The user's own mistake, or the course's. Exit code 2."""


class GraderError(ExplainedError):
    """The tool or the machine failed. It ends in `grader_error` and never becomes a grade."""


def did_you_mean(word: str, choices: Iterable[str]) -> Message:
    """The end of an error about an unknown word."""
    known = {choice.lower(): choice for choice in choices}
    if close := get_close_matches(word.lower()[:100], known, 1):
        return msg("did you mean `{word}`?", word=known[close[0]])
    return msg("choose from {choices}", choices=", ".join(known.values())) if known else msg("remove it")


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
