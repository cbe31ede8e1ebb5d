"""What the blackjack assignments have in common: how a hand is counted, and how it is miscounted."""

from collections.abc import Iterator
from functools import partial

from grader.judging.assignment import Rule
from grader.model.findings import Cards
from grader.model.messages import Message, msg
from reference.blackjack import LIMIT, BlackjackRules, Count, hard_total, total
from reference.numbered_cards import ACE, JACK, Numbers, name_of, rank_of

TOTAL_RULES = {
    "total.faces": Rule(msg("Face cards"), msg("The cards 2 to 10 count their number. J, Q and K count 10.")),
    "total.aces": Rule(msg("Aces"), msg("An ace counts 11, or 1 if 11 would take the hand over 21.")),
}


def two_blackjacks_text(rules: BlackjackRules) -> Message:
    return {
        "draw": msg("Two blackjacks draw."),
        "player": msg("If both have a blackjack, the player wins with it."),
        "host": msg("If both have a blackjack, the player loses."),
    }[rules.two_blackjacks]


def long_21_rule(rules: BlackjackRules) -> Rule:
    text = (
        msg("21 from three cards or more is a blackjack too.")
        if rules.long_21_is_blackjack
        else msg("21 from three cards or more is no blackjack, and loses to one.")
    )
    return Rule(msg("21 from more cards"), text, ("long_21_is_blackjack",))


def total_items(cards: Numbers) -> set[str]:
    return {
        "total.aces" if rank == ACE else "total.faces"
        for rank in map(rank_of, cards)
        if not ACE < rank < JACK
    }


def miscounts() -> Iterator[tuple[str, Message, Count]]:
    yield "total.aces", msg("An ace always counts 1."), hard_total
    yield "total.aces", msg("An ace always counts 11."), lambda cards: hard_total(cards) + 10 * _aces(cards)
    yield "total.aces", msg("Only one ace is ever lowered from 11 to 1."), _lowering_one_ace
    yield "total.aces", msg("Each ace is fixed as 1 or 11 before the later cards are added."), _in_order
    yield "total.faces", msg("J, Q and K count 11, 12 and 13."), _faces_by_rank
    one_short = msg("The cards 2 to 10 count one too few: a card's rank is one less than its number.")
    for low_ace in (0, 1):
        yield "total.faces", one_short, partial(_by_rank, low_ace)


def blackjack_cards(label: Message, cards: Numbers) -> Cards:
    return Cards(label, tuple(map(name_of, cards)), caption=msg("total {total}", total=total(cards)))


def _aces(cards: Numbers) -> int:
    return sum(rank_of(card) == ACE for card in cards)


def _lowering_one_ace(cards: Numbers) -> int:
    high = hard_total(cards) + 10 * _aces(cards)
    return high - 10 if high > LIMIT and _aces(cards) else high


def _in_order(cards: Numbers) -> int:
    points = 0
    for card in cards:
        points += 11 if rank_of(card) == ACE and points + 11 <= LIMIT else hard_total((card,))
    return points


def _by_rank(low_ace: int, cards: Numbers) -> int:
    hard = sum(min(rank_of(card), 10) or low_ace for card in cards)
    return hard + 10 if _aces(cards) and hard + 10 <= LIMIT else hard


def _faces_by_rank(cards: Numbers) -> int:
    hard = sum(rank_of(card) + 1 for card in cards)
    return hard + 10 if _aces(cards) and hard + 10 <= LIMIT else hard
