"""Asks the questions and judges the answers."""

from collections.abc import Collection, Hashable, Iterable, Iterator, Sequence
from functools import partial
from itertools import combinations
from typing import Any

from grader.assignments.calls.assignment import Called, CallExaminer
from grader.assignments.calls.poker import ace_items, hand_rests_on, hand_situation, winner_rests_on
from grader.assignments.calls.trace import Call, are_cards, command, counted
from grader.assignments.card_judge.attribution import (
    blackjack_rests_on,
    holdem_items,
    lookalike,
    result_believing,
)
from grader.assignments.card_judge.cases import questions, smaller_questions
from grader.assignments.card_judge.decks import CardJudgeDeck, Question, category_in, flat
from grader.assignments.card_judge.explain import AnswerExplainer
from grader.assignments.card_judge.mistakes import known_mistakes
from grader.assignments.card_judge.slips import inferred_mistakes
from grader.judging.assignment import Assignment, Job
from grader.judging.checks import Check, wrong_in
from grader.judging.examiner import Replay
from grader.judging.misconceptions import Mistake
from grader.model.findings import Diff, Finding
from grader.model.messages import Text, joined, msg
from reference.blackjack import Outcome
from reference.card_judge.answers import hand_of, suit_num
from reference.card_judge.rules import Rules
from reference.numbered_cards import Numbers
from reference.western_poker import HAND_SIZE, best_hand

Answers = dict[Question, Call]


class CardJudgeExaminer(CallExaminer[Rules, Question]):
    functions = ("action_judge", "result", "suit_num", "poker_hand", "poker_winner")

    def __init__(self, assignment: Assignment[Rules, Any], job: Job[Any]) -> None:
        super().__init__(assignment, job)
        self.flat_lists = job.language.name == "cpp"
        self._explainer = AnswerExplainer(self.rules, self.flat_lists)
        self._excused_hands: list[Question] = []
        # What is known of suit_num: it gives wrong answers, crashes, and is believed by poker_hand.
        self._misreads = self._reading_crashes = self._trusts_reading = False

    def cases(self) -> list[Question]:
        in_decks = (question for deck in self.job.decks for question in deck.questions())
        return [*in_decks, *questions(self.job.seed, self.caller.times)]

    def _ask(self, cases: Sequence[Question]) -> Answers:
        """poker_winner is given right answers of poker_hand, so it runs later and apart."""
        answers: Answers = {}
        for later in (False, True):
            asked = [question for question in cases if (question.function == "poker_winner") == later]
            runs = self.caller.run([question.case(self.rules) for question in asked])
            answers |= {question: calls[-1] for question, calls in zip(asked, runs, strict=True) if calls}
        return answers

    def _is_right(self, question: Question, call: Call) -> bool:
        return not call.fault and question.accepts(call.value, self.rules, self.flat_lists)

    def judge(self, cases: Sequence[Question]) -> Iterator[Check]:
        return self._checks(self._ask(cases))

    def _checks(self, answers: Answers) -> Iterator[Check]:
        wrong = [question for question, call in answers.items() if not self._is_right(question, call)]
        misread = [question for question in wrong if question.function == "suit_num"]
        self._misreads |= bool(misread)
        self._reading_crashes |= any(answers[question].fault for question in misread)
        # A function may call another of the student's, so that one is asked about the same cards.
        helpers = self._ask(
            [
                *(action for each in wrong if each.function == "result" for action in _actions(each)),
                *(_mirrored(each) for each in misread if each.seat),
                *(_reading(each) for each in answers if self._misreads and each.function == "poker_hand"),
            ]
        )
        self._trusts_reading |= any(self._follows_reading(each, answers[each], helpers) for each in wrong)
        for question, call in {**helpers, **answers}.items():
            if question.function == "poker_hand":
                yield from self._hand_after_reading(question, call, helpers)
            else:
                yield self._plain_check(question, call, helpers)

    def misconceptions(self, wrong: Sequence[Check]) -> Iterable[Mistake]:
        return known_mistakes(self.rules, wrong)

    def infer(self, wrong: Sequence[Check]) -> Iterable[Mistake]:
        return inferred_mistakes(self.rules, wrong)

    def retry(self, blocked: Collection[str]) -> Iterator[Check]:
        """poker_hand again, with a suit_num that works. C++ can't have a function replaced."""
        asked = (
            [] if self.flat_lists else [question for question in self._excused_hands if not question.again]
        )
        stand_in = partial(command, "suit_num_gives", int(not self._reading_crashes))
        cases = [
            question.case(self.rules, stand_in(*counted(*suit_num(question.cards, self.rules))))
            for question in asked
        ]
        for question, calls in zip(asked, self.caller.run(cases), strict=True):
            if calls:
                yield from self._hand_checks(question, calls[-1], question.cards)

    def smaller_cases(self, check: Check) -> Iterator[Question]:
        return smaller_questions(check.case)

    def describe(self, check: Check) -> Finding:
        return self._explainer.finding(check.case, check.detail.call, check.question)

    def deck(self, check: Check) -> CardJudgeDeck:
        question: Question = check.case
        return question.deck()

    def replay(self, deck: CardJudgeDeck) -> Replay:
        answers = self._ask(list(deck.questions()))
        expected, observed = list[Text](deck.heading()), list[Text](deck.heading())
        for question, call in answers.items():
            right = self._is_right(question, call)
            expected.append(question.line(call.value if right else self._explainer.expected(question)))
            fault = call.fault and self.caller.fault_line(question.case(self.rules), call)
            observed.append(fault or question.line(call.value))
        diff = Diff(msg("Each call and its answer"), joined(expected), joined(observed))
        return Replay(diff, wrong_in(self._checks(answers)))

    def _plain_check(self, question: Question, call: Call, helpers: Answers) -> Check:
        right = self._is_right(question, call)
        follows_from: set[str] = set()
        if question.is_blackjack:
            rests_on = blackjack_rests_on(question, call.value, right, self.rules)
            if question.function == "result" and not right:
                follows_from = self._wrong_actions_behind(question, call, helpers)
        elif question.function == "suit_num":
            rests_on = {"cards.player", "cards.opponent"} if question.seat else {"cards.player"}
            if question.seat and not call.fault and helpers.get(_mirrored(question)) == call:
                return self._check(question, call, rests_on, True, flat(call.value))
        else:
            first, second = (hand_of(cards, self.rules) for cards in (question.player, question.opponent))
            cards = question.player + question.opponent
            rests_on = winner_rests_on(first, second, cards) if first and second else {"winner.error"}
        # A bust that may be given as a loss is the same answer as a loss.
        expected = question.meaning(question.answer(self.rules), self.rules)
        return self._check(
            question, call, rests_on, right, expected[0] if len(expected) == 1 else expected, follows_from
        )

    def _wrong_actions_behind(self, question: Question, call: Call, helpers: Answers) -> set[str]:
        asked = {action: helpers[action] for action in _actions(question) if action in helpers}
        believed = result_believing(question, [each.value for each in asked.values()], self.rules)
        explained = call.value == believed or (believed, call.value) == (Outcome.BUST, Outcome.LOSS)
        return {
            item
            for action, answer in asked.items()
            if not self._is_right(action, answer)
            and (answer.fault == call.fault if call.fault else explained)
            for item in blackjack_rests_on(action, answer.value, False, self.rules)
        }

    def _cards_as_read(self, question: Question, helpers: Answers) -> Numbers | None:
        """By the student's suit_num. None if what it gives is no hand."""
        call = helpers.get(_reading(question))
        if call is None or self._is_right(_reading(question), call):
            return question.cards
        try:
            pairs = zip(*call.value, strict=True) if self.rules.suit_num_form == "two_lists" else call.value
            cards = tuple(suit * 13 + rank if rank in range(13) else -1 for suit, rank in pairs)
        except (TypeError, ValueError):
            return None
        return cards if are_cards(cards) and len(set(cards)) == len(cards) == len(question.cards) else None

    def _follows_reading(self, question: Question, call: Call, helpers: Answers) -> bool:
        cards = self._cards_as_read(question, helpers) if question.function == "poker_hand" else None
        return cards is not None and self._is_right(_holding(question, cards), call)

    def _hand_after_reading(self, question: Question, call: Call, helpers: Answers) -> Iterator[Check]:
        cards = self._cards_as_read(question, helpers)
        if cards is not None and (cards == question.cards or not self._trusts_reading):
            return self._hand_checks(question, call, question.cards)
        self._excused_hands.append(question)
        if cards is None or self._is_right(question, call):
            return self._hand_checks(question, call, question.cards, {"cards.player", "cards.opponent"})
        return self._hand_checks(question, call, cards)

    def _hand_checks(
        self, question: Question, call: Call, cards: Numbers, follows_from: Collection[str] = ()
    ) -> Iterator[Check]:
        """The combination, its kickers, and the nesting of the lists: each only if the last is right."""
        as_read = _holding(question, cards)
        check = partial(self._check, question, call, follows_from=follows_from, as_read=as_read)
        hand, expected, observed = (
            hand_of(cards, self.rules),
            flat(as_read.answer(self.rules)),
            flat(call.value),
        )
        beside = {"calls.opponent"} if question.seat else set()
        if question.again:
            other = hand_of(question.opponent, self.rules) if call.fault else None
            beside = {
                "calls.again",
                *(hand_rests_on(question.opponent, other.category, None) if other else ()),
            }
        if hand is None:
            yield check({"hand.too_few", *beside}, observed == expected, expected)
            return
        # A right answer that the first five cards give alone shows nothing of the choice among more.
        first_five = hand_of(cards[:HAND_SIZE], self.rules) or hand
        if observed != expected or first_five != hand:
            beside |= holdem_items(cards, hand)
        if len(cards) > HAND_SIZE and observed != expected:
            # Code that tries every five cards is misled by any five that it misjudges.
            for five in combinations(cards, HAND_SIZE):
                beside |= hand_rests_on(five, best_hand(five, wheel=self.rules.wheel).category, None)
        head = 1 + len(hand.made_of)
        right = observed[:head] == expected[:head]
        rests_on = hand_rests_on(cards, hand.category, category_in(observed)) | beside
        if right and first_five[:2] == hand[:2]:
            rests_on -= holdem_items(cards, hand)
        yield check(rests_on, right, expected[:head])
        if right and hand.kickers:
            yield check({"hand.kickers", *ace_items(cards), *beside}, observed == expected, expected)
        if right and (observed == expected or not hand.kickers):
            yield check({"hand.form"}, self._is_right(as_read, call), expected)

    def _check(
        self,
        question: Question,
        call: Call,
        rests_on: Collection[str],
        right: bool,
        expected: Hashable,
        follows_from: Collection[str] = (),
        as_read: Question | None = None,
    ) -> Check:
        as_read = as_read or question
        return self.check(
            rests_on,
            right,
            Called(call, question.case(self.rules)),
            case=question,
            question=as_read,
            expected=expected,
            observed=question.meaning(call.value, self.rules),
            function=question.function,
            situation=hand_situation(question.cards) if question.function == "poker_hand" else question.group,
            lookalike=lookalike(question, rests_on),
            follows_from=follows_from,
            size=(len(question.cards_shown), len(rests_on), not question.is_sorted),
        )


def _actions(question: Question) -> list[Question]:
    hands = (question.player, question.opponent)
    return [Question("action_judge", *each, group=question.group) for each in (hands, hands[::-1])]


def _reading(question: Question) -> Question:
    return question._replace(function="suit_num", again=False)


def _mirrored(question: Question) -> Question:
    """The opponent's cards in the player's hand, which must be read the same, rightly or not."""
    return question._replace(player=question.opponent, opponent=question.player, seat=0)


def _holding(question: Question, cards: Numbers) -> Question:
    return question._replace(opponent=cards) if question.seat else question._replace(player=cards)
