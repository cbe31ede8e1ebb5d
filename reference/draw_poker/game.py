"""The hands, the exchange and the money."""

from collections.abc import Collection, Iterator
from typing import NamedTuple

from reference.draw_poker.rules import Rules
from reference.numbered_cards import Numbers, rank_of
from reference.western_poker import Category, Hand, best_hand

USER_WINS, DEALER_WINS, PUSH = WINNERS = (0, 1, 2)


class Purse(NamedTuple):
    money: int
    bet: int = 0


def hand_of(cards: Numbers, rules: Rules) -> Hand:
    hand = best_hand(cards, wheel=rules.wheel)
    if hand.category == Category.FULL_HOUSE and not rules.full_house:
        return Hand(Category.TRIPLE, hand.made_of[:1], hand.made_of[1:] * 2)
    return hand


def useful_value(cards: Numbers, rules: Rules) -> int:
    return rules.code(hand_of(cards, rules).category)


def winner(user: Hand, dealer: Hand, rules: Rules) -> int:
    mine, theirs = (
        (rules.code(hand.category), hand.made_of + hand.kickers if rules.ties == "ranks" else ())
        for hand in (user, dealer)
    )
    return PUSH if mine == theirs else USER_WINS if mine > theirs else DEALER_WINS


def dealers_choice(cards: Numbers, rules: Rules) -> Numbers:
    """The places of the cards that the dealer exchanges."""
    if rules.dealer == "stands" or best_hand(cards, wheel=rules.wheel).category >= Category.STRAIGHT:
        return ()
    ranks = [rank_of(card) for card in cards]
    return tuple(place for place, rank in enumerate(ranks) if ranks.count(rank) == 1)


def exchanged(cards: Numbers, places: Collection[int], unused: Iterator[int]) -> Numbers:
    return tuple(next(unused) if place in places else card for place, card in enumerate(cards))


def bet_one(purse: Purse) -> Purse:
    return Purse(purse.money - 1, purse.bet + 1) if purse.money > 0 else purse


def pay(purse: Purse, who_won: int) -> Purse:
    return Purse(purse.money + purse.bet * {USER_WINS: 2, DEALER_WINS: 0, PUSH: 1}[who_won])
