"""An autograder that explains every deduction. What an outside assignment needs is exported here.

docs/python-assignments.md describes these names. Each is imported when first asked for, so that the
command starts quickly.
"""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from grader.judging.assignment import Assignment, Deck, Files, Job, Rule
    from grader.judging.checked_assignment import CheckedAssignment
    from grader.judging.checks import Check, Passes
    from grader.judging.examiner import Examiner
    from grader.judging.misconceptions import Misconception
    from grader.languages.base import Driver
    from grader.model.errors import UsageError
    from grader.model.findings import Diff, Examination, Finding, Listing, Verdict
    from grader.model.messages import verbatim

__all__ = [
    "Assignment",
    "Check",
    "CheckedAssignment",
    "Deck",
    "Diff",
    "Driver",
    "Examination",
    "Examiner",
    "Files",
    "Finding",
    "Job",
    "Listing",
    "Misconception",
    "Passes",
    "Rule",
    "UsageError",
    "Verdict",
    "verbatim",
]
_HOMES = (
    "model.errors",
    "model.messages",
    "model.findings",
    "languages.base",
    "judging.assignment",
    "judging.checks",
    "judging.misconceptions",
    "judging.examiner",
    "judging.checked_assignment",
)


def __getattr__(name: str) -> object:
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    homes = (import_module(f"{__name__}.{home}") for home in _HOMES)
    return next(getattr(home, name) for home in homes if hasattr(home, name))
