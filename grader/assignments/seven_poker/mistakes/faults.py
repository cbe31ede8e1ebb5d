"""Finds the kind of hand or game that a crash or hang comes with."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from itertools import combinations

from grader.assignments.seven_poker import wire
from grader.assignments.seven_poker.judge.checks import Failure
from grader.assignments.seven_poker.judge.showdown import STRAIGHT, item_between
from grader.assignments.seven_poker.mistakes.facts import combinations_held, traits
from grader.assignments.seven_poker.trace import PlayedGame, Step
from grader.model.messages import Message, msg
from reference.seven_poker.rules import SEATS, USER

# Which cards the failing call may have been evaluating, from the step before it.
_SOURCES: tuple[Callable[[Step], list[bytes]], ...] = (
    lambda step: [step.hand, step.face_up],
    lambda step: [step.face_up],
    lambda step: [step.hands[seat] for seat in step.living],
    lambda step: [step.hands[seat] for seat in step.living if seat != USER],
)


def name_mistake(faults: Sequence[Failure], games: Sequence[PlayedGame]) -> Message | None:
    kind = Counter(fault.step.kind for fault in faults).most_common(1)[0][0]
    failed = [_state(fault.game, fault.index) for fault in faults if fault.step.kind == kind]
    returned = [
        _state(game, index)
        for game in games
        for index, step in enumerate(game.steps)
        if step.kind == kind and not step.ending
    ]
    if not returned:
        return None
    for hands, applies in (*combinations_held(), *traits()):
        for source in _SOURCES:
            always = all(any(map(applies, source(step))) for step in failed)
            if always and not any(any(map(applies, source(step))) for step in returned):
                return msg("The code breaks down on every hand with {hands}.", hands=hands)
    for message, holds in _kinds_of_game():
        if all(map(holds, failed)) and not any(map(holds, returned)):
            return message
    return None


def _state(game: PlayedGame, index: int) -> Step:
    return game.steps[index - (game.steps[index].kind == wire.SHOW_RESULT)]


def _kinds_of_game() -> Iterator[tuple[Message, Callable[[Step], bool]]]:
    yield msg("The code breaks down whenever the user has died."), lambda step: USER not in step.living
    yield (
        msg("The code breaks down whenever an AI has died."),
        lambda step: not {*step.living} >= {*SEATS[1:]},
    )
    yield msg("The code breaks down whenever one seat is left."), lambda step: len(step.living) == 1
    yield msg("The code breaks down whenever two equal straights meet."), _has_equal_straights


def _has_equal_straights(step: Step) -> bool:
    hands = [step.hands[seat] for seat in step.living]
    return any(item_between(*pair) == STRAIGHT for pair in combinations(hands, 2))
