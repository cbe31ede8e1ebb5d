"""Ranks a student's lines by how likely each is to hold the mistake."""

from collections.abc import Sequence
from dataclasses import dataclass

from grader.engine.grading import Grader, Progress
from grader.model.findings import Place
from grader.model.result import MOST_LINES, Hint, Result


@dataclass(frozen=True)
class Suspects:
    """Where one mistake may be."""

    items: tuple[str, ...]  # the failed items that seem to share it: all hidden, or none
    ranked: tuple[Place, ...]  # the likeliest first
    strong: int = 0  # how many of the first have evidence enough to be shown
    function: str | None = None  # where something seems to be missing


def find_suspects(grader: Grader, result: Result, progress: Progress) -> list[Suspects]:
    """The likeliest mistake first."""
    found = []
    for item in result.items:
        if places := tuple(dict.fromkeys(each.place for each in item.findings if each.place)):
            found.append(Suspects((item.id,), places, len(places)))
    return found


def hints_of(suspects: Sequence[Suspects]) -> tuple[Hint, ...]:
    return tuple(
        Hint(each.items, each.ranked[: min(each.strong, MOST_LINES)], None, each.function)
        for each in suspects
        if each.strong or each.function
    )
