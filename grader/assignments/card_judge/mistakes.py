"""Wrong ideas that are known by the answers they lead to."""

from collections import Counter
from collections.abc import Callable, Hashable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from typing import cast

from grader.assignments.calls import poker
from grader.assignments.calls.blackjack import (
    BUSTS_AT_21,
    MISSES_THE_HOSTS_BUST,
    MISSES_THE_PLAYERS_BUST,
    miscounts,
)
from grader.assignments.calls.patterns import constant_answer, described
from grader.assignments.card_judge.decks import Question, category_in, flat
from grader.assignments.card_judge.explain import CODES
from grader.judging.checks import Check
from grader.judging.misconceptions import Misconception, Mistake
from grader.model.messages import Message, msg
from reference.blackjack import LIMIT, Count, Outcome, outcome, standing, total
from reference.card_judge import answers
from reference.card_judge.rules import Rules
from reference.numbered_cards import Numbers
from reference.western_poker import ACE_POWER, HAND_SIZE, Category, Hand, flush_powers, power_of, straight_top

Mishand = Callable[[Numbers, Hand], Hand | None]


def known_mistakes(rules: Rules, wrong: Sequence[Check]) -> Iterator[Mistake]:
    # A constant fits many a misconception by chance, so it comes first.
    for function, codes in CODES.items():
        yield from constant_answer(wrong, function, codes, given)
    for function in ("suit_num", "poker_hand"):
        yield from constant_answer(wrong, function, {}, given)
    yield from _misconceptions(rules)
    yield from _misreadings(rules)
    yield from _hand_patterns(rules)


def given(check: Check) -> Hashable:
    return cast(Hashable, check.detail.call.value)


def _misreadings(rules: Rules) -> Iterator[Misconception]:
    def misreading(read: Callable[[int], tuple[float, float]], question: Question) -> Numbers:
        pairs = [tuple(int(n) if n == int(n) else -1 for n in read(card)) for card in question.cards]
        return flat(tuple(zip(*pairs, strict=True)) if rules.suit_num_form == "two_lists" else tuple(pairs))

    readings: list[tuple[Message, Callable[[int], tuple[float, float]]]] = [
        (msg("The suit is taken as `card % 4`. It is `card / 13`."), lambda card: (card % 4, card % 13)),
        (msg("The suit is taken as `card % 4`. It is `card / 13`."), lambda card: (card % 4, card // 4)),
        (msg("The suit, `card / 13`, is not rounded down."), lambda card: (card / 13, card % 13)),
        (msg("The ranks are counted from 1."), lambda card: (card // 13, card % 13 + 1)),
        (msg("The suits are counted from 1."), lambda card: (card // 13 + 1, card % 13)),
        (msg("The suits and the ranks have changed places."), lambda card: (card % 13, card // 13)),
    ]
    for message, read in readings:
        yield Misconception({"cards.player"}, message, partial(misreading, read), functions={"suit_num"})
    for item, function in (("cards.opponent", "suit_num"), ("calls.opponent", "poker_hand")):
        yield Misconception(
            {item},
            msg("`{function}` ignores `n`, and always reads hands[0].", function=function),
            lambda question: flat(question._replace(seat=0).answer(rules)) if question.seat else None,
            functions={function},
        )


def reading(rules: Rules, check: Check) -> poker.Reading | None:
    hand = answers.hand_of(check.question.cards, rules)
    return hand and (check.question.cards, hand, category_in(flat(given(check))))


def _hand_patterns(rules: Rules) -> Iterator[Mistake]:
    def lists_too_many(check: Check) -> bool:
        observed = flat(given(check))
        return category_in(observed) == Category.FLUSH and len(observed) > 1 + HAND_SIZE

    yield from poker.unseen_combinations(partial(reading, rules), "poker_hand")
    for item, message, test in (
        (
            "hand.form",
            msg("The ranks are put straight into the answer, and not into a list of their own."),
            lambda check: given(check) == flat(given(check)),
        ),
        (
            "holdem.best_five",
            msg("A flush of six or seven cards is not cut to its best five."),
            lists_too_many,
        ),
        ("calls.again", poker.CARRIES_OVER, lambda check: check.question.again),
    ):
        yield described(item, message, test, "poker_hand")


def _misconceptions(rules: Rules) -> Iterator[Misconception]:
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

    def ignoring_bust(seat: int, question: Question) -> Numbers | None:
        held = [standing(cards, rules) for cards in question[1:3]]
        held[seat] = held[seat]._replace(bust=False)
        return unless_right(
            question, outcome(held[0], held[1], rules) if question.function == "result" else None
        )

    def busting_at_21(question: Question) -> Numbers | None:
        def count(cards: Numbers) -> int:
            return total(cards) + (total(cards) == LIMIT and len(cards) > 2)

        return counting(count, question) if question.function == "action_judge" else None

    def skipping_a_suit(place: int, cards: Numbers, hand: Hand) -> Hand | None:
        return answers.hand_of(poker.flush_without(place, cards), rules)

    yield Misconception({"action.bust"}, BUSTS_AT_21, busting_at_21)
    yield Misconception({"result.bust"}, MISSES_THE_PLAYERS_BUST, partial(ignoring_bust, 0))
    yield Misconception({"result.host_bust"}, MISSES_THE_HOSTS_BUST, partial(ignoring_bust, 1))
    for place, message in poker.SKIPS_A_SUIT.items():
        yield Misconception({"hand.flush"}, message, partial(seeing, partial(skipping_a_suit, place)))
    for category, message in (
        (Category.TWO_PAIR, msg("The lower pair comes first.")),
        (Category.FULL_HOUSE, msg("The rank of the two comes before the rank of the three.")),
    ):
        yield Misconception({poker.item_of(category)}, message, partial(seeing, partial(_reversed, category)))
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
    for view in (_without_the_last_kicker, _without_the_fifth_rank):
        yield Misconception({"winner.kickers"}, poker.SKIPS_THE_LAST_KICKER, partial(comparing, view))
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


def _reversed(category: Category, cards: Numbers, hand: Hand) -> Hand | None:
    return hand._replace(made_of=hand.made_of[::-1]) if hand.category == category else None


def _without_the_last_kicker(hand: Hand) -> Hand:
    return hand._replace(kickers=hand.kickers[:-1])


def _without_the_fifth_rank(hand: Hand) -> Hand:
    return hand._replace(kickers=hand.kickers[: HAND_SIZE - 1])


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
