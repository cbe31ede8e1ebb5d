"""Looks for the simplest case that fails in the same way, within a budget."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from itertools import islice
from typing import Any

from grader.judging.checks import Check, wrong_in
from grader.judging.examiner import Examiner


@dataclass
class _Search:
    original: Check
    best: Check
    tried: list[Any] = field(default_factory=list)  # a list, since cases need not be hashable

    def next_cases(self, examiner: Examiner[Any, Any]) -> list[Any]:
        room = min(examiner.shrink_batch, examiner.shrink_budget - len(self.tried))
        cases = list(islice((case for case in examiner.simpler(self.best) if case not in self.tried), room))
        self.tried += cases
        return cases


def shrink(
    examples: Sequence[Check], examiner: Examiner[Any, Any], stands: Callable[[Check], bool]
) -> list[Check]:
    """The smallest form found of each. Each round's cases are run together, as a run costs more than a case.

    `stands` says whether a wrong answer would be charged, and to the same mistake.
    """
    searches = [_Search(check, check) for check in examples]
    while cases := [case for search in searches for case in search.next_cases(examiner)]:
        wrong = wrong_in(examiner.judge(cases))
        for search in searches:
            original = search.original
            alike = (each for each in wrong if examiner.same_failure(original, each))
            found = (each if each.item == original.item else each.moved_to(original.item) for each in alike)
            search.best = min([search.best, *filter(stands, found)], key=lambda check: check.size)
    return [search.best for search in searches]
