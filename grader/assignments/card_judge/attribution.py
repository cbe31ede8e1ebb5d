"""Which items an answer rests on."""

from collections import Counter
from collections.abc import Collection, Hashable, Sequence
from dataclasses import replace

from grader.assignments.calls.blackjack import total_items
from grader.assignments.card_judge.decks import Question
from reference.blackjack import LIMIT, Outcome, Standing, outcome, standing, total
from reference.card_judge.answers import Action
from reference.card_judge.rules import Rules
from reference.numbered_cards import Numbers
from reference.western_poker import HAND_SIZE, Category, Hand, flush_powers, power_of, straight_top


def blackjack_rests_on(question: Question, value: object, right: bool, rules: Rules) -> set[str]:
    is_result = question.function == "result"
    hands = (question.player, question.opponent) if is_result else (question.player,)
    totals = [total(cards) for cards in hands]
    naturals = [len(cards) == 2 and points == LIMIT for cards, points in zip(hands, totals, strict=True)]
    # A hand of exactly 21 is the edge of two rules. The answer tells which of them went wrong.
    other_reading = replace(rules, long_21_is_blackjack=not rules.long_21_is_blackjack)
    long_21 = totals.count(LIMIT) > sum(naturals) and (right or value == question.answer(other_reading))
    edge = LIMIT if right or long_21 else LIMIT - 1
    met = {
        "blackjack.natural": any(naturals),
        "blackjack.long_21": long_21,
        "blackjack.both": naturals == [True, True],
    }
    if is_result:
        met |= {
            "result.higher": max(totals) <= LIMIT and totals[0] != totals[1],
            "result.draw": totals[0] == totals[1] <= LIMIT,
            "result.bust": totals[0] > edge or value == Outcome.BUST,
            "result.host_bust": totals[1] > edge and totals[0] <= LIMIT,
        }
        if not right and totals == [LIMIT, LIMIT] and value == Outcome.WIN:
            met["result.bust"] = False
    else:
        met |= {
            "action.choices": totals[0] <= LIMIT,
            "action.bust": totals[0] > LIMIT or value == Action.BUST,
        }
        met["blackjack.natural"] |= value == Action.BLACKJACK and not long_21
    return {name for name in met if met[name]} | total_items(sum(hands, ()))


def lookalike(question: Question, rests_on: Collection[str]) -> Hashable:
    """An answer can be guessed from the number of cards. Only for two items is that the rule."""
    if {*rests_on} <= {"action.choices", "hand.too_few"} or question.function in ("suit_num", "poker_winner"):
        return None
    if not question.is_blackjack:
        return len(question.cards) < HAND_SIZE
    return len(question.player) > 2, question.compares and len(question.opponent) > 2


def result_believing(question: Question, actions: Sequence[object], rules: Rules) -> Outcome | None:
    """The result if the student's action_judge were right about each of the two hands."""
    if len(actions) != 2 or not all(action in tuple(Action) for action in actions):
        return None
    player, host = (
        Standing(standing(cards, rules).total, action == Action.BUST, action == Action.BLACKJACK)
        for cards, action in zip((question.player, question.opponent), actions, strict=True)
    )
    return outcome(player, host, rules)


def holdem_items(cards: Numbers, hand: Hand) -> set[str]:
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
