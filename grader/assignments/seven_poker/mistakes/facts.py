"""Facts about a hand that misconceptions and crashes depend on."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cached_property, partial

from grader.assignments.seven_poker.cases.situations import (
    FLUSH,
    RUNS,
    STRAIGHT,
)
from grader.assignments.seven_poker.codes import NOTHING, condition_of, decode, suit_name
from grader.assignments.seven_poker.judge.hand import Rating, right_answer, wrong_fields
from grader.model.messages import Message, msg, verbatim
from reference.cards import ACE, RANK_NAMES, RANKS, SUITS, Card
from reference.seven_poker.hands import RUN, Combination, evaluate


class RatedHand:
    """One answer, and the facts about its cards that misconceptions turn on."""

    def __init__(self, rating: Rating, top_suit: bool) -> None:
        self.rating, self.cards = rating, decode(rating.cards)
        self.right, self.said = right_answer(rating.cards, top_suit), rating.observed
        self.name, self.top_suit = self.right.name, top_suit

    @cached_property
    def counts(self) -> Counter[int]:
        return Counter(card.num for card in self.cards)

    @cached_property
    def suited(self) -> list[int]:
        """The ranks of the commonest suit, in the order held."""
        suit = max(SUITS, key=[card.shape for card in self.cards].count)
        return [card.num for card in self.cards if card.shape == suit]

    @cached_property
    def run_ranks(self) -> set[int]:
        return set(self.suited if self.name >= FLUSH else self.counts)

    @property
    def run(self) -> range:
        return range(self.right.num, self.right.num + RUN)

    def held(self, times: int) -> list[int]:
        return sorted(rank for rank, count in self.counts.items() if count == times)

    def suits_of(self, rank: int) -> list[int]:
        return [card.shape for card in self.cards if card.num == rank]

    def says(self, **fields: int) -> bool:
        """Whether the answer is the right one but for these fields; a new `num` may bring a new `shape`."""
        wrong = wrong_fields(self.right._replace(**fields), self.said)
        return not wrong or (wrong == ("shape",) and fields.get("num", self.right.num) != self.right.num)

    def describes(self, cards: Sequence[Card]) -> bool:
        wrong = wrong_fields(evaluate(cards) if cards else NOTHING, self.said)
        return not wrong or (wrong == ("shape",) and self.said.name == STRAIGHT)

    def missed(self, applies: object) -> bool | None:
        return self.said.name < self.name if applies else None

    def seen(self, applies: object, *names: int) -> bool | None:
        return self.said.name in names if applies and self.name < max(names) else None


# Whether the answer is what the misconception predicts, or None for a hand that it has no bearing on.
Test = Callable[[RatedHand], bool | None]
Misconception = tuple[Message, Test]


def only_with(names: Iterable[int], mistake: Message) -> Message:
    """For a misconception that the other combinations don't bear out."""
    labels = ", ".join(Combination(name).label for name in sorted(names))
    return msg("With {combinations}: {mistake}", combinations=labels, mistake=mistake)


Kind = tuple[Message, Callable[[bytes], bool]]


def combinations_held() -> Iterator[Kind]:
    for combination in Combination:
        yield verbatim(combination.label), partial(_makes, combination)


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
    yield msg("a lower card beside it"), lambda cards: condition_of(cards).num > min(cards, default=0) // 8
    yield msg("two or more cards of its `num`"), lambda cards: _held(condition_of(cards).num, cards) > 1
    yield msg("two or more cards of its top rank"), lambda cards: _held(_top_of(cards), cards) > 1


def _makes(combination: int, cards: bytes) -> bool:
    return bool(cards) and condition_of(cards).name == combination


def _groups(cards: bytes) -> list[int]:
    return list(Counter(card // 8 for card in cards).values())


def _held(rank: int, cards: bytes) -> int:
    return sum(card // 8 == rank for card in cards)


def _top_of(cards: bytes) -> int:
    name, num, *_ = condition_of(cards)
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
    return bool(getattr(condition_of(cards), field) == value)


def _lacks_suit(suit: int, cards: bytes) -> bool:
    return condition_of(cards).num * 8 + suit not in cards
