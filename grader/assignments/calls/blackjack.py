"""What the blackjack assignments share: their items, the known miscounts, and hands for each rule."""

from collections.abc import Iterator, Sequence
from functools import partial
from random import Random

from grader.judging.assignment import Rule
from grader.model.findings import Cards
from grader.model.messages import Message, msg
from reference.blackjack import LIMIT, BlackjackRules, Count, hard_total, total
from reference.numbered_cards import ACE, JACK, PACK, Numbers, name_of, rank_of

TOTAL_RULES = {
    "total.faces": Rule(
        msg("Face cards"), msg("The cards 2 to 10 count their number. J, Q and K count 10."), proof="several"
    ),
    "total.aces": Rule(
        msg("Aces"), msg("An ace counts 11, or 1 if 11 would take the hand over 21."), proof="several"
    ),
}

BUSTS_AT_21 = msg("A total of exactly 21 is taken for a bust.")
MISSES_THE_PLAYERS_BUST = msg("The player's total is compared with the host's even when it is over 21.")
MISSES_THE_HOSTS_BUST = msg("The host's total is compared with the player's even when it is over 21.")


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


ACES = [card for card in PACK if rank_of(card) == ACE]
# Hands are dealt from each in turn, so that a wrong total does not hide the other rules.
PACKS = {
    "pips": [card for card in PACK if ACE < rank_of(card) < JACK],
    "faces": [card for card in PACK if rank_of(card) != ACE],
    "aces": [*PACK],
}
# The player's and the host's. A host that stands later gets more.
_TOTALS = (
    *(
        (12, 17),
        (17, 18),
        (18, 17),
        (18, 19),
        (19, 20),
        (20, 19),
        (20, 19),
        (20, 21),
        (21, 20),
        (21, 17),
        (16, 21),
    ),
    *((17, 17), (19, 19), (19, 19), (20, 20), (20, 20), (21, 21)),
    *((22, 18), (22, 21), (25, 17), (22, 22), (23, 25), (25, 23)),
    *((13, 22), (20, 22), (21, 22), (17, 26)),
)


def without(pack: Sequence[int], cards: Sequence[int]) -> list[int]:
    return [card for card in pack if card not in cards]


def adding_up_to(
    points: int, pack: Sequence[int], chance: Random, aces: int = 0, size: int = 0, stands_on: int = LIMIT + 1
) -> Numbers:
    """A hand that is no blackjack, and that someone who stands on `stands_on` would draw to its end."""
    high, others = [card for card in pack if card in ACES], without(pack, ACES)
    while True:
        cards = [*chance.sample(high, aces), *chance.sample(others, size or chance.randint(0, 4))]
        hand = tuple(chance.sample(cards, len(cards)))
        drawn_on = all(total(hand[:length]) < stands_on for length in range(2, len(hand)))
        if drawn_on and len(hand) > 1 and total(hand) == points and total(hand[:2]) != LIMIT:
            return hand


def tables(chance: Random, host_stands_on: int) -> Iterator[tuple[str, Numbers, Numbers]]:
    """The name of a kind, the player's hand and the host's."""

    def host(points: int, pack: Sequence[int], player: Numbers, aces: int = 0) -> Numbers:
        points = max(points, host_stands_on)
        return adding_up_to(points, without(pack, player), chance, aces, stands_on=host_stands_on)

    for name, pack in PACKS.items():
        for player_total, host_total in _TOTALS:
            aces = chance.choice(((1, 0), (0, 1), (1, 1), (2, 0), (0, 2))) if name == "aces" else (0, 0)
            player = adding_up_to(player_total, pack, chance, aces[0])
            yield name, player, host(host_total, pack, player, aces[1])
    pips = PACKS["pips"]
    for aces_held, points in ((2, 12), (3, 13), (4, 14), (2, 21), (3, 20), (1, 14), (1, 19), (2, 20)):
        player = adding_up_to(points, PACKS["aces"], chance, aces_held)
        yield "aces", player, host(chance.choice((18, 19)), pips, player)
    for ten in range(9, 13):
        ours, theirs = (tuple(chance.sample((ace, ace + ten), 2)) for ace in chance.sample(ACES, 2))
        yield "blackjack", ours, theirs
        for points in (chance.randint(12, 19), 20, LIMIT):
            yield "blackjack", ours, host(points, pips, ours)
            yield "blackjack", adding_up_to(points, without(pips, ours), chance), ours
