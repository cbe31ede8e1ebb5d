"""Names the misconception behind each failed item."""

from collections.abc import Mapping, Sequence
from functools import cache

from grader.assignments.seven_poker.codes import decode
from grader.assignments.seven_poker.judge.checks import Failure
from grader.assignments.seven_poker.judge.faults import is_fault
from grader.assignments.seven_poker.judge.games import JudgedGames
from grader.assignments.seven_poker.judge.hand import is_misrating, rating_of
from grader.assignments.seven_poker.mistakes import faults as fault_mistakes
from grader.assignments.seven_poker.mistakes import hands as hand_mistakes
from grader.assignments.seven_poker.mistakes import showdown as showdown_mistakes
from grader.model.messages import Message
from reference.seven_poker.rules import Rules


def name_mistakes(
    failed: Mapping[str, Sequence[Failure]], judged: JudgedGames, rules: Rules
) -> dict[str, Message | None]:
    """One that explains a whole section is likelier than one for each of its items."""

    @cache
    def named(start: str) -> Message | None:
        items = [item for item in failed if item.startswith(f"{start}.") or item == start]
        return _name([failure for item in items for failure in failed[item]], judged, rules)

    return {item: named(failures[0].section) or named(item) for item, failures in failed.items()}


def _name(failures: Sequence[Failure], judged: JudgedGames, rules: Rules) -> Message | None:
    section, items = failures[0].section, {failure.item for failure in failures}
    if all(map(is_fault, failures)):
        return fault_mistakes.name_mistake(failures, judged.games)
    if section == "hand" and all(map(is_misrating, failures)):
        unaided = any(not failure.step.aid for failure in failures)
        ratings = [r for r in judged.ratings if not (unaided and r.game.steps[r.at].aid)]
        misrated = [*map(rating_of, failures)]
        if not all(decode(rating.cards) for rating in (*misrated, *ratings)):
            return None  # the driver never asks about no cards, so the trace was written on
        return hand_mistakes.name_mistake(misrated, ratings, judged.choices.top_suit)
    if section == "showdown" and not any(failure.step.ending for failure in failures):
        games = {failure.game for failure in failures}
        wrong = [one for one in judged.showdowns if one.game in games]
        right = [
            one for one in judged.showdowns if one.chosen == one.winner and any(map(one.bears_on, items))
        ]
        return showdown_mistakes.name_mistake(wrong, right, rules) if wrong else None
    return None
