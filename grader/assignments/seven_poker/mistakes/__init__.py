"""The known misconceptions, by the part of the game that they concern."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from grader.assignments.seven_poker.judge.evidence import RATING, WINNER
from grader.assignments.seven_poker.judge.faults import is_fault
from grader.assignments.seven_poker.judge.games import JudgedGames
from grader.assignments.seven_poker.mistakes import faults, hands, showdown
from grader.judging.checks import Check
from grader.judging.misconceptions import Pattern


def candidates(wrong: Sequence[Check], judged: JudgedGames) -> Iterator[Pattern]:
    """Those for a whole section come first, since one mistake is likelier than one for each item."""
    by_section: dict[str, list[Check]] = defaultdict(list)
    by_item: dict[str, list[Check]] = defaultdict(list)
    for check in wrong:
        if check.question is not None:
            by_section[check.detail.section].append(check)
            by_item[check.item].append(check)
    sections = (checks for checks in by_section.values() if len({check.item for check in checks}) > 1)
    for checks in (*sections, *by_item.values()):
        functions = {check.function for check in checks}
        if all(is_fault(check.detail) for check in checks):
            yield from faults.patterns(checks, judged.games)
        elif functions == {RATING} and checks[0].detail.section == "hand":
            yield from hands.patterns(checks)
        elif functions == {WINNER} and checks[0].detail.section == "showdown":
            yield from showdown.patterns(checks)
