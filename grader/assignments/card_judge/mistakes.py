"""Wrong ideas that are known by the answers they lead to."""

from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial

from grader.assignments.calls import poker
from grader.assignments.calls.blackjack import miscounts
from grader.assignments.card_judge.decks import Question
from grader.judging.misconceptions import Misconception
from grader.model.messages import msg
from reference.blackjack import LIMIT, Count, Outcome, total
from reference.card_judge import answers
from reference.card_judge.rules import Rules
from reference.numbered_cards import Numbers
from reference.western_poker import ACE_POWER, Category, Hand, flush_powers, power_of, straight_top

Mishand = Callable[[Numbers, Hand], Hand | None]


def known_mistakes(rules: Rules) -> Iterator[Misconception]:
    def unless_right(question: Question, value: object) -> Numbers | None:
        wrong = value is not None and not question.accepts(value, rules, flat_lists=False)
        return question.meaning(value, rules) if wrong else None

    def under(**rulings: object) -> Callable[[Question], Numbers | None]:
        other = replace(rules, **rulings)  # type: ignore[arg-type]
        # poker_winner is given the right codes, whatever the student makes of the cards.
        return lambda question: (
            None if question.function == "poker_winner" else unless_right(question, question.answer(other))
        )

    def counting(count: Count, question: Question) -> Numbers | None:
        if question.function == "result":
            return unless_right(question, answers.result(question.player, question.opponent, rules, count))
        action = answers.action_judge(question.player, rules, count) if question.is_blackjack else None
        return unless_right(question, action)

    def seeing(mishand: Mishand, question: Question) -> Numbers | None:
        hand = answers.hand_of(question.cards, rules) if question.function == "poker_hand" else None
        seen = hand and mishand(question.cards, hand)
        return unless_right(question, seen and answers.code_of(seen, rules))

    def comparing(view: Callable[[Hand], Hand], question: Question) -> Numbers | None:
        if question.function != "poker_winner":
            return None
        hands = (answers.hand_of(cards, rules) for cards in (question.player, question.opponent))
        return unless_right(question, answers.poker_winner(*(hand and view(hand) for hand in hands)))

    for item, message, count in miscounts():
        yield Misconception({item}, message, partial(counting, count), spreads=True)
    yield Misconception(
        {"result.bust"}, msg("The host's bust is looked at before the player's."), _host_first
    )
    yield Misconception(
        {"blackjack.long_21"}, msg("Any 21 is taken for a blackjack."), under(long_21_is_blackjack=True)
    )
    yield Misconception(
        {"blackjack.both"},
        msg("The player's blackjack wins without a look at the host's."),
        under(two_blackjacks="player"),
    )
    yield Misconception({"hand.wheel"}, poker.MISSES_THE_WHEEL, under(wheel=False))
    yield Misconception({"hand.wheel"}, poker.SEES_A_WHEEL, under(wheel=True))
    yield Misconception(
        {"hand.kickers"}, msg("The lists run weakest first."), under(list_order="weakest_first")
    )
    yield Misconception(
        {"holdem.three_pairs"},
        msg("The kicker is sought only among single cards."),
        under(third_pair_kicker=False),
    )
    for item, message, mishand in (
        ("hand.ace", poker.WRAPS_AROUND, _wrapping),
        ("hand.royal_flush", poker.MISSES_THE_ROYAL, _no_royal),
        (
            "holdem.straight_flush",
            msg("Any straight beside any flush is taken for a straight flush."),
            _apart,
        ),
        ("holdem.full_house", msg("A second three of a kind is not used as the pair."), _two_triples),
    ):
        yield Misconception({item}, message, partial(seeing, mishand))
    yield Misconception({"winner.ace"}, poker.ACE_IS_LOW, partial(comparing, poker.with_low_ace))
    yield Misconception(
        {"winner.kickers"},
        poker.IGNORES_KICKERS,
        partial(comparing, lambda hand: hand._replace(kickers=())),
    )
    yield Misconception(
        {"winner.combination"},
        msg("The higher code is taken for the stronger combination."),
        partial(
            comparing, lambda hand: hand._replace(category=Category(Category.ROYAL_FLUSH - hand.category))
        ),
    )


def _host_first(question: Question) -> Numbers | None:
    both_bust = (
        question.function == "result" and min(total(question.player), total(question.opponent)) > LIMIT
    )
    return (Outcome.WIN,) if both_bust else None


def _wrapping(cards: Numbers, hand: Hand) -> Hand | None:
    if top := poker.wrapped_top(tuple(flush_powers(cards))):
        return max(hand, Hand(Category.STRAIGHT_FLUSH, (top,)))
    top = poker.wrapped_top(cards)
    return max(hand, Hand(Category.STRAIGHT, (top,))) if top else None


def _no_royal(cards: Numbers, hand: Hand) -> Hand | None:
    return Hand(Category.STRAIGHT_FLUSH, (ACE_POWER,)) if hand.category == Category.ROYAL_FLUSH else None


def _apart(cards: Numbers, hand: Hand) -> Hand | None:
    top = straight_top([power_of(card) for card in cards], wheel=True)
    if not (top and flush_powers(cards)):
        return None
    return Hand(Category.ROYAL_FLUSH) if top == ACE_POWER else Hand(Category.STRAIGHT_FLUSH, (top,))


def _two_triples(cards: Numbers, hand: Hand) -> Hand | None:
    counts = Counter(map(power_of, cards))
    if hand.category != Category.FULL_HOUSE or counts[hand.made_of[1]] != 3:
        return None
    others = sorted(counts.keys() - {hand.made_of[0]}, reverse=True)
    return Hand(Category.TRIPLE, hand.made_of[:1], tuple(others[:2]))
