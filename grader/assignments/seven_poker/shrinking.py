"""Proposes simpler games that may show the same failure."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import combinations

from grader.assignments.seven_poker.cases.case import PokerCase, Series, laid_on_the_table
from grader.assignments.seven_poker.codes import condition_of
from grader.assignments.seven_poker.judge.checks import Failure
from grader.assignments.seven_poker.judge.faults import is_fault
from grader.assignments.seven_poker.judge.hand import is_misrating, rating_of
from reference.seven_poker.hands import RUN
from reference.seven_poker.rules import SEATS, Rules

GAMES_AN_ITEM = 24


def size(failure: Failure) -> tuple[int, ...]:
    """Simpler is smaller: fewer cards, fewer seats, an earlier step, and no help from the driver."""
    step = failure.step
    cards = len(rating_of(failure).cards) if is_misrating(failure) else step.set
    history = len(failure.game.series()) if failure.section == "series" else 0
    return failure.unreadable, history, cards, len(step.living), step.aid, failure.index


def alike(failure: Failure, other: Failure) -> bool:
    """Whether `other` is the same failure, met in a game judged apart from the rest."""
    if is_fault(failure) or is_fault(other):
        return (failure.step.kind, failure.step.ending) == (other.step.kind, other.step.ending)
    if is_misrating(failure) and is_misrating(other):
        first, second = rating_of(failure), rating_of(other)
        if failure.item == first.member != second.member:
            return False
        return (first.expected.name, first.observed.name) == (second.expected.name, second.observed.name)
    return failure.item == other.item and failure.summary.text == other.summary.text


def simpler_games(failure: Failure, rules: Rules) -> list[Series]:
    if failure.section == "series":
        history = failure.game.series()
        return [history[-length:] for length in (2, 3, 4, 6, 9, 14) if length < len(history)]
    cases = [*_fewer_seats(failure), *_fewer_cards(failure, rules)]
    return [[case] for case in cases[:GAMES_AN_ITEM]]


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
    name = condition_of(cards).name
    fives = [five for five in map(bytes, combinations(cards, RUN)) if condition_of(five).name == name]
    layouts = [laid_on_the_table(failure.game.case.tag, five, rules) for five in fives]
    return [case for group in zip(*layouts, strict=True) for case in group]
