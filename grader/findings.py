"""The exhibits, at the path that release 0.1 offered. They live in `grader.model.findings`."""

from grader.model.findings import (
    Board,
    Cards,
    Comparison,
    Diff,
    Examination,
    Exhibit,
    Field,
    Finding,
    Flag,
    Listing,
    Place,
    Table,
    Verdict,
)

__all__ = [
    "Board",
    "Cards",
    "Comparison",
    "Diff",
    "Examination",
    "Exhibit",
    "Field",
    "Finding",
    "Flag",
    "Listing",
    "Place",
    "Table",
    "Verdict",
]
