"""The misconception behind each failed item, where a known one explains it."""

from collections.abc import Mapping, Sequence
from functools import cache

from grader.assignments.seven_poker.codes import decode
from grader.assignments.seven_poker.explain import fault_mistakes, hand_mistakes, showdown_mistakes
from grader.assignments.seven_poker.judge.evidence import Evidence
from grader.assignments.seven_poker.judge.faults import is_fault
from grader.assignments.seven_poker.judge.hand import is_misreading, reading_of
from grader.assignments.seven_poker.judge.tally import Failure
from grader.model.messages import Message
from reference.seven_poker.rules import Rules


def name_mistakes(
    failed: Mapping[str, Sequence[Failure]], evidence: Evidence, rules: Rules
) -> dict[str, Message | None]:
    """One that explains a whole section is likelier than one for each of its items."""

    @cache
    def named(start: str) -> Message | None:
        items = [item for item in failed if item.startswith(f"{start}.") or item == start]
        return _name([failure for item in items for failure in failed[item]], evidence, rules)

    return {item: named(failures[0].section) or named(item) for item, failures in failed.items()}


def _name(failures: Sequence[Failure], evidence: Evidence, rules: Rules) -> Message | None:
    section, items = failures[0].section, {failure.item for failure in failures}
    if all(map(is_fault, failures)):
        return fault_mistakes.name_mistake(failures, evidence.games)
    if section == "hand" and all(map(is_misreading, failures)):
        unaided = any(not failure.step.aid for failure in failures)
        readings = [r for r in evidence.readings if not (unaided and r.game.steps[r.at].aid)]
        misread = [*map(reading_of, failures)]
        if not all(decode(reading.cards) for reading in (*misread, *readings)):
            return None  # the driver never asks about no cards, so the trace was written on
        return hand_mistakes.name_mistake(misread, readings, evidence.habits.top_suit)
    if section == "showdown" and not any(failure.step.ending for failure in failures):
        games = {failure.game for failure in failures}
        wrong = [one for one in evidence.showdowns if one.game in games]
        right = [
            one for one in evidence.showdowns if one.chosen == one.winner and any(map(one.bears_on, items))
        ]
        return showdown_mistakes.name_mistake(wrong, right, rules) if wrong else None
    return None
