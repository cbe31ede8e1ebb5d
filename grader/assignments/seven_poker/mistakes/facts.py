"""Facts about a hand that misconceptions and crashes depend on."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from typing import Any

from grader.assignments.seven_poker.cases.situations import (
    RUNS,
)
from grader.assignments.seven_poker.codes import combination_name, suit_name, usual_condition
from grader.assignments.seven_poker.judge.questions import RatedHand, StepCall
from grader.judging.checks import Check
from grader.judging.misconceptions import Pattern
from grader.model.messages import Message, joined, msg, verbatim
from reference.cards import ACE, RANK_NAMES, RANKS, SUITS
from reference.seven_poker.hands import RUN, Combination

# Whether the answer is what the misconception predicts, or None for a hand that it has no bearing on.
Test = Callable[[RatedHand], bool | None]
Idea = tuple[Message, Test]
CallIdea = tuple[Message, Callable[[StepCall], bool | None]]


def foretells(predicted: object, right: object, observed: object) -> bool | None:
    """A mistake that predicts the right answer explains no wrong one."""
    return None if predicted == right else predicted == observed


def in_step(kind: int, ideas: Iterable[CallIdea]) -> Iterator[CallIdea]:
    """These say nothing of other functions, nor of a call that did not return."""

    def limited(test: Callable[[StepCall], bool | None], call: StepCall) -> bool | None:
        return test(call) if call.after.kind == kind and not call.after.ending else None

    return ((text, partial(limited, test)) for text, test in ideas)


def pattern(
    wrong: Sequence[Check],
    message: Message,
    test: Callable[[Any], bool | None],
    among: Callable[[Any], object],
) -> Pattern:
    """A mistake behind these wrong answers, which the right answers `among` can rule out."""

    def fits(check: Check) -> bool | None:
        return test(check.question) if not check.right or among(check.question) else None

    return Pattern({c.item for c in wrong}, message, fits, functions={c.function for c in wrong})


def only_with(names: Iterable[int], mistake: Message) -> Message:
    """For a misconception that the other combinations don't bear out."""
    labels = joined(map(combination_name, sorted(names)), ", ")
    return msg("With {combinations}: {mistake}", combinations=labels, mistake=mistake)


Kind = tuple[Message, Callable[[bytes], bool]]


def combinations_held() -> Iterator[Kind]:
    for combination in Combination:
        yield combination_name(combination), partial(_makes, combination)


def traits() -> Iterator[Kind]:
    yield msg("three pairs"), lambda cards: _groups(cards).count(2) == 3
    yield msg("three pairs"), lambda cards: sum(size > 1 for size in _groups(cards)) == 3
    yield msg("two triples"), lambda cards: _groups(cards).count(3) == 2
    yield msg("three or more of a rank"), lambda cards: max(_groups(cards), default=0) > 2
    yield msg("two ranks that repeat"), lambda cards: sum(size > 1 for size in _groups(cards)) > 1
    yield msg("a rank that repeats"), lambda cards: max(_groups(cards), default=0) > 1
    yield msg("a pair"), lambda cards: 2 in _groups(cards)
    for count in range(RUN - 1, RUN + 3):
        yield msg("{count} or more cards of a suit", count=count), partial(_has_suited, count)
        yield msg("{count} ranks in a row", count=count), partial(_has_run, count)
    yield verbatim("A-2-3-4-5"), lambda cards: {ACE, 2, 3, 4, 5} <= {card // 8 for card in cards}
    for count in range(1, RUN + 1):
        yield msg("{count} cards in all", count=count), partial(_has_size, range(count, count + 1))
    yield msg("more than five cards"), partial(_has_size, range(RUN + 1, RUN + 3))
    for rank in RANKS:
        yield msg("a card of rank {rank}", rank=RANK_NAMES[rank]), partial(_has_rank, rank)
        yield msg("the `num` {rank}", rank=RANK_NAMES[rank]), partial(_field_is, "num", rank)
    for suit in SUITS:
        yield msg("no {suit} of its rank", suit=suit_name(suit)), partial(_lacks_suit, suit)
    for suit in SUITS:
        yield msg("the `shape` {suit}", suit=suit_name(suit)), partial(_field_is, "shape", suit)
    yield msg("a higher card beside it"), lambda cards: _top_of(cards) < max(cards, default=0) // 8
    yield msg("no higher card beside it"), lambda cards: _top_of(cards) == max(cards, default=0) // 8
    yield msg("a lower card beside it"), lambda cards: usual_condition(cards).num > min(cards, default=0) // 8
    yield msg("two or more cards of its `num`"), lambda cards: _held(usual_condition(cards).num, cards) > 1
    yield msg("two or more cards of its top rank"), lambda cards: _held(_top_of(cards), cards) > 1


def _makes(combination: int, cards: bytes) -> bool:
    return bool(cards) and usual_condition(cards).name == combination


def _groups(cards: bytes) -> list[int]:
    return list(Counter(card // 8 for card in cards).values())


def _held(rank: int, cards: bytes) -> int:
    return sum(card // 8 == rank for card in cards)


def _top_of(cards: bytes) -> int:
    name, num, *_ = usual_condition(cards)
    return num + RUN - 1 if name in RUNS else num


def _has_suited(count: int, cards: bytes) -> bool:
    return max(Counter(card % 8 for card in cards).values(), default=0) >= count


def _has_run(length: int, cards: bytes) -> bool:
    held = {card // 8 for card in cards}
    return any(held >= {*range(low, low + length)} for low in RANKS)


def _has_size(sizes: range, cards: bytes) -> bool:
    return len(cards) in sizes


def _has_rank(rank: int, cards: bytes) -> bool:
    return _held(rank, cards) > 0


def _field_is(field: str, value: int, cards: bytes) -> bool:
    return bool(getattr(usual_condition(cards), field) == value)


def _lacks_suit(suit: int, cards: bytes) -> bool:
    return usual_condition(cards).num * 8 + suit not in cards
