"""Asks the questions and judges the answers."""

from collections import Counter
from collections.abc import Collection, Hashable, Iterator, Sequence
from functools import partial
from itertools import combinations

from grader.assignments.calls.blackjack_items import blackjack_cards
from grader.assignments.calls.caller import Caller
from grader.assignments.calls.poker_items import ace_items, hand_rests_on, poker_cards, winner_rests_on
from grader.assignments.calls.tally import Check
from grader.assignments.calls.trace import Call, are_cards, command, counted, shown
from grader.assignments.card_judge.blackjack import blackjack_rests_on, result_believing
from grader.assignments.card_judge.questions import Question, flat
from grader.model.findings import Comparison, Exhibit, Field, Finding
from grader.model.messages import msg, verbatim
from reference.blackjack import Outcome
from reference.card_judge.answers import TOO_FEW_CARDS, hand_of, suit_num
from reference.card_judge.rules import Rules
from reference.numbered_cards import Numbers
from reference.western_poker import HAND_SIZE, Category, Hand, best_hand, flush_powers, power_of, straight_top

Answers = dict[Question, Call]


class Judge:
    def __init__(self, rules: Rules, caller: Caller) -> None:
        self.rules, self.caller = rules, caller
        self.flat_lists = caller.job.language.name == "cpp"
        self._excused_hands: list[Question] = []
        self._suit_num_returns = True

    def ask(self, questions: Sequence[Question]) -> Answers:
        """poker_winner is given right answers of poker_hand, so it runs later and apart."""
        answers: Answers = {}
        for later in (False, True):
            asked = [question for question in questions if (question.function == "poker_winner") == later]
            runs = self.caller.run([question.case(self.rules) for question in asked])
            answers |= {question: calls[-1] for question, calls in zip(asked, runs, strict=True) if calls}
        return answers

    def is_right(self, question: Question, call: Call) -> bool:
        return not call.fault and question.accepts(call.value, self.rules, self.flat_lists)

    def checks(self, questions: Sequence[Question]) -> Iterator[Check]:
        answers = self.ask(questions)
        wrong = [question for question, call in answers.items() if not self.is_right(question, call)]
        # A function may call another of the student's, so that one is asked about the same cards.
        misreads = any(question.function == "suit_num" for question in wrong)
        self._suit_num_returns = not any(answers[each].fault for each in wrong if each.function == "suit_num")
        helpers = self.ask(
            [
                *(
                    helper
                    for question in wrong
                    if question.function == "result"
                    for helper in _actions(question)
                ),
                *(
                    _mirrored(question)
                    for question in wrong
                    if question.function == "suit_num" and question.seat
                ),
                *(
                    _reading(question)
                    for question in answers
                    if misreads and question.function == "poker_hand"
                ),
            ]
        )
        trusts_reading = any(
            self._follows_reading(question, answers[question], helpers) for question in wrong
        )
        for question, call in {**helpers, **answers}.items():
            if question.function == "poker_hand":
                yield from self._hand_after_reading(question, call, helpers, trusts_reading)
            else:
                yield self._plain_check(question, call, helpers)

    def second_chance(self, blocked: Collection[str]) -> Iterator[Check]:
        """poker_hand again, with a suit_num that works. C++ can't have a function replaced."""
        asked = (
            [] if self.flat_lists else [question for question in self._excused_hands if not question.again]
        )
        stand_in = partial(command, "suit_num_gives", int(self._suit_num_returns))
        cases = [
            question.case(self.rules, stand_in(*counted(*suit_num(question.cards, self.rules))))
            for question in asked
        ]
        for question, calls in zip(asked, self.caller.run(cases), strict=True):
            if calls:
                yield from self._hand_checks(question, calls[-1], question.cards)

    def _plain_check(self, question: Question, call: Call, helpers: Answers) -> Check:
        right = self.is_right(question, call)
        follows_from: set[str] = set()
        if question.is_blackjack:
            rests_on = blackjack_rests_on(question, call.value, right, self.rules)
            if question.function == "result" and not right:
                follows_from = self._wrong_actions_behind(question, call, helpers)
        elif question.function == "suit_num":
            rests_on = {"cards.player", "cards.opponent"} if question.seat else {"cards.player"}
            if question.seat and not call.fault and helpers.get(_mirrored(question)) == call:
                return Check(
                    rests_on,
                    question.function,
                    True,
                    call.value,
                    0,
                    partial(self._finding, question, call, question),
                )
        else:
            first, second = (hand_of(cards, self.rules) for cards in (question.player, question.opponent))
            cards = question.player + question.opponent
            rests_on = winner_rests_on(first, second, cards) if first and second else {"winner.error"}
        return self._check(question, call, rests_on, right, question.answer(self.rules), follows_from)

    def _wrong_actions_behind(self, question: Question, call: Call, helpers: Answers) -> set[str]:
        asked = {action: helpers[action] for action in _actions(question) if action in helpers}
        believed = result_believing(question, [each.value for each in asked.values()], self.rules)
        explained = call.value == believed or (believed, call.value) == (Outcome.BUST, Outcome.LOSS)
        return {
            item
            for action, answer in asked.items()
            if not self.is_right(action, answer) and (answer.fault == call.fault if call.fault else explained)
            for item in blackjack_rests_on(action, answer.value, False, self.rules)
        }

    def _cards_as_read(self, question: Question, helpers: Answers) -> Numbers | None:
        """By the student's suit_num. None if what it gives is no hand."""
        call = helpers.get(_reading(question))
        if call is None or self.is_right(_reading(question), call):
            return question.cards
        try:
            pairs = zip(*call.value, strict=True) if self.rules.suit_num_form == "two_lists" else call.value
            cards = tuple(suit * 13 + rank if rank in range(13) else -1 for suit, rank in pairs)
        except (TypeError, ValueError):
            return None
        return cards if are_cards(cards) and len(set(cards)) == len(cards) == len(question.cards) else None

    def _follows_reading(self, question: Question, call: Call, helpers: Answers) -> bool:
        cards = self._cards_as_read(question, helpers) if question.function == "poker_hand" else None
        return cards is not None and self.is_right(_holding(question, cards), call)

    def _hand_after_reading(
        self, question: Question, call: Call, helpers: Answers, trusts: bool
    ) -> Iterator[Check]:
        cards = self._cards_as_read(question, helpers)
        if cards is not None and (cards == question.cards or not trusts):
            return self._hand_checks(question, call, question.cards)
        self._excused_hands.append(question)
        if cards is None or self.is_right(question, call):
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
        beside |= _holdem_items(cards, hand)
        if len(cards) > HAND_SIZE and observed != expected:
            # Code that tries every five cards is misled by any five that it misjudges.
            for five in combinations(cards, HAND_SIZE):
                beside |= hand_rests_on(five, best_hand(five, wheel=self.rules.wheel).category, None)
        code = observed[0] if observed else -1
        seen = Category(Category.ROYAL_FLUSH - code) if code in range(TOO_FEW_CARDS) else None
        head = 1 + len(hand.made_of)
        right = observed[:head] == expected[:head]
        yield check(hand_rests_on(cards, hand.category, seen) | beside, right, expected[:head])
        if right and hand.kickers:
            yield check({"hand.kickers", *ace_items(cards), *beside}, observed == expected, expected)
        if right and (observed == expected or not hand.kickers):
            yield check({"hand.form"}, self.is_right(as_read, call), expected)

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
        both = question.function in ("result", "poker_winner")
        return Check(
            rests_on,
            question.function,
            right,
            expected,
            10 * len(question.player + question.opponent if both else question.cards) + len(rests_on),
            partial(self._finding, question, call, as_read),
            follows_from,
            question=as_read,
            observed=question.meaning(call.value, self.rules),
        )

    def expected_value(self, question: Question) -> object:
        answer = question.answer(self.rules)
        return flat(answer) if self.flat_lists and question.function == "poker_hand" else answer

    def _finding(self, question: Question, call: Call, as_read: Question) -> Finding:
        expected, observed = shown(self.expected_value(as_read)), "" if call.fault else shown(call.value)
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
        finding = Finding(summary, tuple(exhibits), replay=question.deck().on_one_line())
        return self.caller.with_fault(finding, question.case(self.rules), call)

    def _cards_shown(self, question: Question, as_read: Question) -> Iterator[Exhibit]:
        both = question.function in ("result", "poker_winner")
        for seat, cards in enumerate((question.player, question.opponent)):
            label = verbatim(f"hands[{seat}] = {shown(cards)}")
            if question.function == "poker_winner":
                code = self.expected_value(Question("poker_hand", cards, ()))
                label = verbatim(f"p{seat} = {shown(code)}")
            if both or seat == question.seat:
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


def _holdem_items(cards: Numbers, hand: Hand) -> set[str]:
    if len(cards) <= HAND_SIZE:
        return set()
    counts = Counter(map(power_of, cards))
    sets = sum(count > 1 for count in counts.values())
    in_a_row = straight_top(counts, wheel=True) is not None
    met = {
        "holdem.best_five": True,
        "holdem.straight": in_a_row,
        "holdem.straight_flush": in_a_row and bool(flush_powers(cards)),
        "holdem.full_house": hand.category == Category.FULL_HOUSE
        and (sets > 2 or counts[hand.made_of[1]] > 2),
        "holdem.three_pairs": hand.category == Category.TWO_PAIR and sets > 2,
    }
    return {name for name in met if met[name]}
