"""Blackjack hands, built to meet each rule."""

from collections.abc import Iterator, Sequence
from random import Random

from reference.blackjack import LIMIT, total
from reference.numbered_cards import ACE, JACK, PACK, Numbers, rank_of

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
