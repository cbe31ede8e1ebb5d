"""A wrong answer as a finding: the cards, and the two answers side by side."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from grader.assignments.calls.blackjack import blackjack_cards
from grader.assignments.calls.patterns import Codes, in_words
from grader.assignments.calls.poker import poker_cards, title_of
from grader.assignments.calls.trace import Call, shown
from grader.assignments.card_judge.decks import Question, category_in, flat
from grader.model.findings import Comparison, Exhibit, Field, Finding
from grader.model.messages import Text, msg, verbatim
from reference.blackjack import Outcome
from reference.card_judge.answers import DRAW, ERROR, FIRST_WINS, SECOND_WINS, TOO_FEW_CARDS, Action, hand_of
from reference.card_judge.rules import Rules

CODES: dict[str, Codes] = {
    "action_judge": {
        Action.BUST: msg("a bust"),
        Action.BLACKJACK: msg("a blackjack"),
        Action.MAY_DOUBLE: msg("may double"),
        Action.HAS_HIT: msg("has hit, so may not double"),
    },
    "result": {
        Outcome.BUST: msg("a bust"),
        Outcome.LOSS: msg("a loss"),
        Outcome.DRAW: msg("a draw"),
        Outcome.BLACKJACK: msg("a win with a blackjack"),
        Outcome.WIN: msg("a win"),
    },
    "poker_winner": {
        FIRST_WINS: msg("p0 wins"),
        SECOND_WINS: msg("p1 wins"),
        DRAW: msg("a draw"),
        ERROR: msg("no hand to compare"),
    },
}


@dataclass(frozen=True)
class AnswerExplainer:
    rules: Rules
    flat_lists: bool  # the language has no nested lists

    def expected(self, question: Question) -> object:
        answer = question.answer(self.rules)
        return flat(answer) if self.flat_lists and question.function == "poker_hand" else answer

    def finding(self, question: Question, call: Call, as_read: Question) -> Finding:
        expected = _in_words(question.function, self.expected(as_read))
        observed = "" if call.fault else _in_words(question.function, call.value)
        summary = msg(
            "{call} gave {observed}, but should give {expected}.",
            call=str(question),
            observed=observed,
            expected=expected,
        )
        if question.again:
            summary = msg("After earlier calls: {summary}", summary=summary)
        exhibits = [*self._cards_shown(question, as_read)]
        exhibits.append(
            Comparison(msg("The answer"), (Field(verbatim(str(question)), expected, observed, True),))
        )
        return Finding(summary, tuple(exhibits))

    def _cards_shown(self, question: Question, as_read: Question) -> Iterator[Exhibit]:
        for seat, cards in enumerate((question.player, question.opponent)):
            label = verbatim(f"hands[{seat}] = {shown(cards)}")
            if question.function == "poker_winner":
                code = self.expected(Question("poker_hand", cards, ()))
                label = verbatim(f"p{seat} = {shown(code)}")
            if question.compares or seat == question.seat:
                hand = (
                    None
                    if question.is_blackjack or question.function == "suit_num"
                    else hand_of(cards, self.rules)
                )
                yield (
                    blackjack_cards(label, cards)
                    if question.is_blackjack
                    else poker_cards(label, cards, hand)
                )
        if as_read != question:
            yield poker_cards(
                msg("As your suit_num reads them"), as_read.cards, hand_of(as_read.cards, self.rules)
            )


def _in_words(function: str, value: Any) -> Text:
    if function == "poker_hand" and (category := category_in(flat(value))) is not None:
        return in_words(value, {value: title_of(category)})
    return in_words(value, CODES.get(function, {(TOO_FEW_CARDS,): msg("Too few cards")}))
