"""What each of the five functions returns."""

from enum import IntEnum

from reference.blackjack import Count, Outcome, outcome, standing, total
from reference.card_judge.rules import Rules
from reference.numbered_cards import Numbers, rank_of, suit_of
from reference.western_poker import HAND_SIZE, Category, Hand, best_hand

HandCode = tuple[int | Numbers, ...]

TOO_FEW_CARDS = 10
FIRST_WINS, SECOND_WINS, DRAW, ERROR = 0, 1, 2, 99


class Action(IntEnum):
    BUST = 0
    BLACKJACK = 1
    MAY_DOUBLE = 2
    HAS_HIT = 3


def result(player: Numbers, host: Numbers, rules: Rules, count: Count = total) -> Outcome:
    return outcome(standing(player, rules, count), standing(host, rules, count), rules)


def action_judge(player: Numbers, rules: Rules, count: Count = total) -> Action:
    held = standing(player, rules, count)
    if held.bust or held.blackjack:
        return Action.BUST if held.bust else Action.BLACKJACK
    return Action.HAS_HIT if len(player) > 2 else Action.MAY_DOUBLE


def suit_num(cards: Numbers, rules: Rules) -> tuple[Numbers, ...]:
    lists = tuple(map(suit_of, cards)), tuple(map(rank_of, cards))
    return lists if rules.suit_num_form == "two_lists" else tuple(zip(*lists, strict=True))


def hand_of(cards: Numbers, rules: Rules) -> Hand | None:
    if len(cards) < HAND_SIZE:
        return None
    return best_hand(cards, wheel=rules.wheel, third_pair_kicker=rules.third_pair_kicker)


def code_of(hand: Hand | None, rules: Rules) -> HandCode:
    if hand is None:
        return (TOO_FEW_CARDS,)
    kickers = tuple(power % 13 for power in hand.kickers)
    listed = kickers if rules.list_order == "strongest_first" else kickers[::-1]
    head = (Category.ROYAL_FLUSH - hand.category, *(power % 13 for power in hand.made_of))
    return (*head, listed) if len(listed) > 1 else (*head, *listed)


def poker_hand(cards: Numbers, rules: Rules) -> HandCode:
    return code_of(hand_of(cards, rules), rules)


def poker_winner(first: Hand | None, second: Hand | None) -> int:
    if first is None or second is None:
        return ERROR
    return DRAW if first == second else FIRST_WINS if first > second else SECOND_WINS
