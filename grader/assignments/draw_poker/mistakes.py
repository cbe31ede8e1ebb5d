"""Wrong ideas that are known by the answers they lead to."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial

from grader.assignments.calls import poker
from grader.assignments.draw_poker.play import SEATS, DrawTurn
from grader.judging.misconceptions import Misconception
from grader.model.messages import msg
from reference.draw_poker.game import DEALER_WINS, USER_WINS, hand_of, winner
from reference.draw_poker.rules import Rules
from reference.numbered_cards import Numbers
from reference.western_poker import Category, Hand, flush_powers, power_of

Mishand = Callable[[Numbers, Category], Category]


def known_mistakes(rules: Rules) -> Iterator[Misconception]:
    def under(other: Rules) -> Mishand:
        return lambda cards, _: hand_of(cards, other).category

    for item, message, mishand in (
        ("hand.wheel", poker.MISSES_THE_WHEEL, under(replace(rules, wheel=False))),
        ("hand.wheel", poker.SEES_A_WHEEL, under(replace(rules, wheel=True))),
        (
            "hand.full_house",
            msg("A full house is taken for three of a kind."),
            under(replace(rules, full_house=False)),
        ),
        ("hand.ace", poker.WRAPS_AROUND, _wrapping),
        (
            "hand.royal_flush",
            poker.MISSES_THE_ROYAL,
            lambda _, category: min(category, Category.STRAIGHT_FLUSH),
        ),
        (
            "hand.straight",
            msg("Any hand whose ranks span five is taken for a straight, even with a pair."),
            _spanning,
        ),
    ):
        yield Misconception({item}, message, partial(_seeing, rules, mishand))
    for item, message, view in (
        ("winner.ace", poker.ACE_IS_LOW, _low_ace),
        ("winner.kickers", poker.IGNORES_KICKERS, lambda hand: hand._replace(kickers=())),
        ("winner.kickers", poker.IGNORES_KICKERS, _top_card_only),
        (
            "winner.ranks",
            msg("Equal combinations are always taken for a push."),
            lambda hand: Hand(hand.category),
        ),
    ):
        yield Misconception({item}, message, partial(_comparing, rules, view))
    yield Misconception({"money.win"}, msg("A win returns only the stake."), partial(_paying, USER_WINS, 1))
    yield Misconception(
        {"money.loss"},
        msg("A loss takes the bet from money a second time."),
        partial(_paying, DEALER_WINS, -1),
    )


def _seeing(rules: Rules, mishand: Mishand, turn: DrawTurn) -> int | None:
    if (seat := turn.call.function.removesuffix(".check")) not in SEATS:
        return None
    cards = getattr(turn.dealt, seat)
    category = hand_of(cards, rules).category
    return None if (seen := mishand(cards, category)) == category else rules.code(seen)


def _comparing(rules: Rules, view: Callable[[Hand], Hand], turn: DrawTurn) -> int | None:
    if turn.call.function != "judge":
        return None
    user, dealer = (hand_of(getattr(turn.dealt, seat), rules) for seat in SEATS)
    return winner(view(user), view(dealer), rules)


def _paying(who_won: int, bets: int, turn: DrawTurn) -> int | None:
    asked = turn.call.function == "pay" and turn.call.arguments == (who_won,)
    return int(turn.before.money + bets * turn.before.bet) if asked else None


def _wrapping(cards: Numbers, category: Category) -> Category:
    if not poker.wrapped_top(cards):
        return category
    return Category.STRAIGHT_FLUSH if flush_powers(cards) else Category.STRAIGHT


def _spanning(cards: Numbers, category: Category) -> Category:
    powers = sorted(map(power_of, cards))
    return max(category, Category.STRAIGHT) if powers[-1] - powers[0] == 4 else category


def _top_card_only(hand: Hand) -> Hand:
    return hand._replace(kickers=() if hand.made_of else hand.kickers[:1])


def _low_ace(hand: Hand) -> Hand:
    """A program that sorts its own cards also moves the ace to the end of each list."""
    if hand.category in (Category.STRAIGHT, Category.STRAIGHT_FLUSH):
        return hand
    low = poker.with_low_ace(hand)
    made_of = (
        low.made_of if hand.category == Category.FULL_HOUSE else tuple(sorted(low.made_of, reverse=True))
    )
    return Hand(hand.category, made_of, tuple(sorted(low.kickers, reverse=True)))
