"""The kind of hand that a crash or hang comes with, if it comes with every such hand and no other."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from functools import partial

from grader.assignments.seven_poker import wire
from grader.assignments.seven_poker.codes import condition_of
from grader.assignments.seven_poker.judge.tally import Failure
from grader.assignments.seven_poker.trace import Played, Step
from grader.messages import Message, msg, verbatim
from reference.cards import ACE, RANKS
from reference.seven_poker.hands import RUN, Combination

# Which cards the failing call may have been evaluating, from the step before it.
_SOURCES: tuple[Callable[[Step], list[bytes]], ...] = (
    lambda step: [step.hand, step.face_up],
    lambda step: [step.face_up],
    lambda step: [step.hands[seat] for seat in step.living],
)


def name_mistake(faults: Sequence[Failure], games: Sequence[Played]) -> Message | None:
    kind = Counter(fault.step.kind for fault in faults).most_common(1)[0][0]
    failed = [_state(fault.game, fault.index) for fault in faults if fault.step.kind == kind]
    returned = [
        _state(game, index)
        for game in games
        for index, step in enumerate(game.steps)
        if step.kind == kind and not step.ending
    ]
    for hands, applies in _kinds_of_hand():
        for source in _SOURCES:
            always = all(any(map(applies, source(step))) for step in failed)
            if always and not any(any(map(applies, source(step))) for step in returned):
                return msg("The code breaks down on every hand with {hands}.", hands=hands)
    return None


def _state(game: Played, index: int) -> Step:
    return game.steps[index - (game.steps[index].kind in (wire.SHOW_RESULT, wire.DRAW))]


def _kinds_of_hand() -> Iterator[tuple[Message, Callable[[bytes], bool]]]:
    for combination in Combination:
        yield verbatim(combination.label), partial(_makes, combination)
    yield msg("three pairs"), lambda cards: _groups(cards).count(2) == 3
    yield msg("three pairs"), lambda cards: sum(size > 1 for size in _groups(cards)) == 3
    yield msg("two triples"), lambda cards: _groups(cards).count(3) == 2
    yield msg("two triples"), lambda cards: sum(size > 2 for size in _groups(cards)) == 2
    yield msg("three or more of a rank"), lambda cards: max(_groups(cards), default=0) > 2
    yield msg("five or more cards of a suit"), lambda cards: _most_suited(cards) >= RUN
    yield msg("six or more cards of a suit"), lambda cards: _most_suited(cards) > RUN
    yield msg("five ranks in a row"), partial(_has_run, RUN)
    yield msg("six ranks in a row"), partial(_has_run, RUN + 1)
    yield msg("A-2-3-4-5"), lambda cards: {ACE, 2, 3, 4, 5} <= {card // 8 for card in cards}
    yield msg("an ace"), lambda cards: max(cards, default=0) // 8 == ACE


def _makes(combination: int, cards: bytes) -> bool:
    return bool(cards) and condition_of(cards).name == combination


def _groups(cards: bytes) -> list[int]:
    return list(Counter(card // 8 for card in cards).values())


def _most_suited(cards: bytes) -> int:
    return max(Counter(card % 8 for card in cards).values(), default=0)


def _has_run(length: int, cards: bytes) -> bool:
    held = {card // 8 for card in cards}
    return any(held >= {*range(low, low + length)} for low in RANKS)
