"""What a misconception about hands is tested on."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from functools import cached_property

from grader.assignments.seven_poker.cases.situations import (
    FLUSH,
    STRAIGHT,
)
from grader.assignments.seven_poker.codes import NOTHING, decode
from grader.assignments.seven_poker.judge.hand import Reading, right_answer, wrong_fields
from grader.model.messages import Message, msg
from reference.cards import SUITS, Card
from reference.seven_poker.hands import RUN, Combination, evaluate


class Hand:
    """One answer, and the facts about its cards that misconceptions turn on."""

    def __init__(self, reading: Reading, top_suit: bool) -> None:
        self.reading, self.cards = reading, decode(reading.cards)
        self.right, self.said = right_answer(reading.cards, top_suit), reading.observed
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
Test = Callable[[Hand], bool | None]
Misconception = tuple[Message, Test]


def only_with(names: Iterable[int], mistake: Message) -> Message:
    """For a misconception that the other combinations don't bear out."""
    labels = ", ".join(Combination(name).label for name in sorted(names))
    return msg("With {combinations}: {mistake}", combinations=labels, mistake=mistake)
