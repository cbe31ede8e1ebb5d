"""What a misconception is asked about: a rated hand, a contest between hands, or any one call."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from grader.assignments.seven_poker.cases.situations import FLUSH, STRAIGHT
from grader.assignments.seven_poker.codes import NOTHING, condition_of, decode, usual_condition
from grader.assignments.seven_poker.judge.deal import face_up_cards
from grader.assignments.seven_poker.judge.hand import Rating, right_answer, wrong_fields
from grader.assignments.seven_poker.judge.showdown import LIVING, item_between, strength
from grader.assignments.seven_poker.trace import Step, TracedGame
from reference.cards import ACE, SUITS, Card
from reference.seven_poker.hands import LOW_ACE, RUN, Combination, Strength, evaluate
from reference.seven_poker.rules import SEATS, Rules


class StepCall(NamedTuple):
    game: TracedGame
    at: int

    @property
    def before(self) -> Step:
        return self.game.steps[self.at - 1]

    @property
    def after(self) -> Step:
        return self.game.steps[self.at]


class RatedHand:
    """One answer, and the facts about its cards that misconceptions turn on."""

    def __init__(self, rating: Rating, top_suit: bool) -> None:
        self.rating, self.cards = rating, decode(rating.cards)
        self.right, self.said = (
            right_answer(rating.cards, top_suit, rating.game.rules.ace_low_straight),
            rating.observed,
        )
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
        return [card.shape for card in self.cards if card.num == _held_as(rank)]

    def says(self, **fields: int) -> bool:
        """Whether the answer is the right one but for these fields; a new `num` may bring a new `shape`."""
        wrong = wrong_fields(self.right._replace(**fields), self.said)
        return not wrong or (wrong == ("shape",) and fields.get("num", self.right.num) != self.right.num)

    def describes(self, cards: Sequence[Card]) -> bool:
        wrong = wrong_fields(
            evaluate(cards, self.rating.game.rules.ace_low_straight) if cards else NOTHING, self.said
        )
        return not wrong or (wrong == ("shape",) and self.said.name == STRAIGHT)

    def missed(self, applies: object) -> bool | None:
        return self.said.name < self.name if applies else None

    def seen(self, applies: object, *names: int) -> bool | None:
        return self.said.name in names if applies and self.name < max(names) else None


class Contender(NamedTuple):
    seat: int
    cards: bytes
    name: int
    num: int
    pair: int
    suit: int
    shown: Strength  # of its face-up cards

    def ranks(self) -> list[int]:
        held = [card.num for card in decode(self.cards)]
        suited = [card.num for card in decode(self.cards) if card.shape == self.suit]
        ranked = sorted(suited if self.name == Combination.FLUSH else held, key=lambda r: (held.count(r), r))
        return sorted(suited)[::-1][:RUN] if self.name == Combination.FLUSH else ranked[::-1][:RUN]

    def suit_at(self, offset: int, choose: Callable[[list[int]], int] = max) -> int:
        suits = [card.shape for card in decode(self.cards) if card.num == _held_as(self.num + offset)]
        return choose(suits) if self.name == Combination.STRAIGHT else self.suit


@dataclass
class ContestedWin:
    before: Step
    winner: int
    chosen: int  # the student's winner
    rules: Rules
    runner_up: int | None = None

    @cached_property
    def contenders(self) -> tuple[list[Contender], list[Contender]]:
        """The living, and the dead."""
        everyone = []
        for seat, cards in enumerate(self.before.hands):
            name, num, _, suit = strength(cards, self.rules)
            shown = strength(face_up_cards(self.before, seat, self.rules), self.rules)
            everyone.append(
                Contender(
                    seat,
                    cards,
                    name,
                    num,
                    usual_condition(cards).pair * (name == Combination.TWO_PAIR),
                    suit,
                    shown,
                )
            )
        living = [each for each in everyone if each.seat in self.before.living]
        return living, [each for each in everyone if each not in living]

    def combination(self, seat: int) -> int:
        return condition_of(self.before.hands[seat], self.rules.ace_low_straight).name

    def bears_on(self, item: str) -> bool:
        if item == LIVING:
            return len(self.before.living) < len(SEATS)
        hands = self.before.hands
        rival = self.runner_up
        return rival is not None and item_between(hands[self.winner], hands[rival], self.rules) == item


def _held_as(rank: int) -> int:
    return ACE if rank == LOW_ACE else rank
