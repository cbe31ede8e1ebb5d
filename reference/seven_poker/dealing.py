"""From random values to a deck, and from the deck to the seats."""

from collections.abc import Collection, Iterable, Mapping, Sequence

from reference.cards import ACE, FULL_DECK, Card
from reference.seven_poker.hands import Condition, table_strength
from reference.seven_poker.rules import LAST_SET, SEATS, Rules

DECK_SIZE = len(FULL_DECK)


def card_for(value: int) -> Card:
    """The card of a random value in 0..51. Its suit is the reference's own choice."""
    rank = value % 13 + 1
    return Card(ACE if rank == 1 else rank, value // 13 + 1)


def values_kept(values: Iterable[int], rules: Rules) -> list[int]:
    """The values that enter the deck, in order, from those drawn."""
    kept: dict[int, None] = {}
    for value in values:
        while value in kept and rules.used_value == "next_free":
            value = (value + 1) % DECK_SIZE
        kept.setdefault(value)
        if len(kept) == DECK_SIZE:
            break
    return list(kept)


def shuffle(values: Iterable[int], rules: Rules) -> list[Card]:
    """The deck, which is dealt from its end."""
    return [card_for(value) for value in values_kept(values, rules)]


def first_face_up(cards: Sequence[Card], rules: Rules) -> list[Card]:
    return sorted(cards, reverse=True)[: rules.face_up_cards]


def goes_face_up(set_number: int, rules: Rules) -> bool:
    return not (set_number == LAST_SET and rules.last_card_face_down)


def leader_of(tables: Mapping[int, Condition], rules: Rules) -> int:
    return max(tables, key=lambda seat: table_strength(tables[seat], rules))


def turns(leader: int, living: Collection[int], rules: Rules) -> list[int]:
    """The seats at which a card leaves the deck, in order. At a dead one it is burnt."""
    cycle = SEATS[leader:] + SEATS[:leader]
    return [seat for seat in cycle if seat in living or rules.dead_seats_burn]
