"""Proposes simpler games that may show the same failure."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import combinations

from grader.assignments.seven_poker import wire
from grader.assignments.seven_poker.cases.case import HAND_SIZE, PokerCase, Series, laid_on_the_table, seated
from grader.assignments.seven_poker.codes import decode
from grader.assignments.seven_poker.judge.attribution import alike, same_question
from grader.assignments.seven_poker.judge.checks import Failure
from grader.assignments.seven_poker.judge.hand import is_misrating, rating_of
from reference.seven_poker.hands import RUN
from reference.seven_poker.rules import FIRST_CARDS, SEATS, USER, Rules


def may_replace(other: Failure, failure: Failure) -> bool:
    """Whether `other`, met in a simpler game, may be shown in place of `failure`."""
    if failure.section == "series":
        return other.game.earlier is not None and (alike(failure, other) or same_question(failure, other))
    return other.game.earlier is None and alike(failure, other)


def simpler_games(failure: Failure, rules: Rules) -> list[Series]:
    if failure.section == "series":
        history = failure.game.series()
        return [history[-length:] for length in (2, 3, 4, 6, 9, 14) if length < len(history)]
    cases = [*_alone(failure), *_fewer_seats(failure), *_fewer_cards(failure, rules)]
    return [[case] for case in cases]


def _alone(failure: Failure) -> Iterator[PokerCase]:
    """As a first game, where a strategy that looks at its money may choose otherwise, and shift the deal."""
    case, step = failure.game.case, failure.step
    if not failure.game.earlier or failure.twin:
        return
    yield case
    hands = failure.game.steps[failure.index - 1].hands if step.kind == wire.SHOW_RESULT else step.hands
    cards = b"".join(hands)
    if len(set(decode(cards))) == len(cards) and max(map(len, hands)) <= HAND_SIZE:
        dies = {seat: len(hands[seat]) - FIRST_CARDS for seat in SEATS[1:] if seat not in step.living}
        if all(set_number > 1 for set_number in dies.values()):
            yield seated(case.tag, hands, dies, case.deck, keep_user_in=USER in step.living)


def _fewer_seats(failure: Failure) -> Iterator[PokerCase]:
    case, step = failure.game.case, failure.step
    idle = [seat for seat in SEATS[1:] if seat in step.living and seat not in failure.seats]
    if (
        failure.section in ("showdown", "deal")
        and case.hands
        and case.dies is not None
        and idle
        and step.set > 2
    ):
        yield replace(case, dies={**case.dies, **dict.fromkeys(idle, 2)})


def _fewer_cards(failure: Failure, rules: Rules) -> Iterable[PokerCase]:
    if not is_misrating(failure) or len(cards := rating_of(failure).cards) <= RUN:
        return ()
    condition_of = failure.game.condition_of
    name = condition_of(cards).name
    fives = [five for five in map(bytes, combinations(cards, RUN)) if condition_of(five).name == name]
    layouts = [laid_on_the_table(failure.game.case.tag, five, rules) for five in fives]
    return [case for group in zip(*layouts, strict=True) for case in group]
