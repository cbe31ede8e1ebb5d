"""Games that put chosen cards before the student's evaluator."""

from collections.abc import Iterator

from grader.assignments.seven_poker.cases.case import Case, seated
from grader.assignments.seven_poker.codes import ALL_CODES, without
from reference.seven_poker.rules import FIRST_CARDS, Rules

ONE_RIVAL = {2: 2, 3: 2}


def dealt_to_user(tag: str, hand: bytes) -> Case:
    return seated(tag, [hand], ONE_RIVAL)


def laid_on_the_table(tag: str, cards: bytes, rules: Rules) -> Iterator[Case]:
    """Which first card goes face up is the student's choice, so these suit the usual choices in turn."""
    spare, hidden = without(ALL_CODES, cards), FIRST_CARDS - rules.face_up_cards
    rising = bytes(sorted(cards))
    high, low = rising[-rules.face_up_cards :], rising[: rules.face_up_cards]
    for shown, first in (
        (high, high + spare[:hidden]),
        (low, spare[-hidden:] + low),
        (high, spare[:1] + high + spare[1:hidden]),
    ):
        yield dealt_to_user(tag, first + without(cards, shown))
