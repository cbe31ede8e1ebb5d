"""Faults that are not a student's. A student's fault is a value, never an exception."""


class UsageError(Exception):
    """The user's own mistake, or the course's. Shown as one line that names the cause; exit code 2."""


class GraderError(Exception):
    """The tool or the machine failed. It ends in `grader_error` and never becomes a grade."""
