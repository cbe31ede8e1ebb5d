"""Finds the kind of hand or game that a crash or hang comes with."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import combinations

from grader.assignments.seven_poker import wire
from grader.assignments.seven_poker.judge.questions import StepCall
from grader.assignments.seven_poker.judge.showdown import STRAIGHT, item_between
from grader.assignments.seven_poker.mistakes.facts import CallIdea, combinations_held, pattern, traits
from grader.assignments.seven_poker.trace import Step, TracedGame
from grader.judging.checks import Check
from grader.judging.misconceptions import Pattern
from grader.model.messages import Message, msg
from reference.seven_poker.rules import SEATS, USER, Rules

# Which cards the failing call may have been evaluating, from the step before it.
_SOURCES: tuple[Callable[[Step], list[bytes]], ...] = (
    lambda step: [step.hand, step.face_up],
    lambda step: [step.face_up],
    lambda step: [step.hands[seat] for seat in step.living],
    lambda step: [step.hands[seat] for seat in step.living if seat != USER],
)
WANTS_INPUT: CallIdea = (
    msg("It waits for an answer on standard input. The handout says that the functions read no input."),
    lambda call: bool(call.after.ending and call.after.notes & wire.READ_INPUT) or None,
)


def patterns(faults: Sequence[Check], games: Sequence[TracedGame]) -> Iterator[Pattern]:
    """What every failing call has. Any call that has it too, and returns, rules it out."""
    calls: list[StepCall] = [check.question for check in faults]
    kind = Counter(call.after.kind for call in calls).most_common(1)[0][0]
    if not any(step.kind == kind and not step.ending for game in games for step in game.steps):
        return

    def breaks_down(holds: Callable[[Step], bool], call: StepCall) -> bool | None:
        if call.after.kind != kind:
            return True
        state = call.before if kind == wire.SHOW_RESULT else call.after
        return call.after.ending != wire.RETURNED if holds(state) else None

    for message, holds in (*_kinds_of_hand(), *_kinds_of_game()):
        test = partial(breaks_down, holds)
        if all(map(test, calls)):
            yield pattern(faults, message, test, lambda call: call.after.kind == kind)


def _kinds_of_hand() -> Iterator[tuple[Message, Callable[[Step], bool]]]:
    def meets(applies: Callable[[bytes], bool], source: Callable[[Step], list[bytes]], step: Step) -> bool:
        return any(map(applies, source(step)))

    for hands, applies in (*combinations_held(), *traits()):
        message = msg("The code breaks down on every hand with {hands}.", hands=hands)
        yield from ((message, partial(meets, applies, source)) for source in _SOURCES)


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
    return any(item_between(one, other, Rules()) == STRAIGHT for one, other in combinations(hands, 2))
