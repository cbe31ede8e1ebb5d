"""Cards and Conditions as the trace holds them, and the rules cached on that form."""

from collections.abc import Iterable
from functools import lru_cache
from struct import Struct

from reference.cards import FULL_DECK, RANK_NAMES, SUIT_LETTERS, Card
from reference.seven_poker.hands import Condition, evaluate

CARDS = {card.num * 8 + card.shape: card for card in FULL_DECK}
ALL_CODES = bytes(CARDS)
NOTHING = Condition(0, 0, 0)
# More than one submission's games hold, so that the next in a batch finds most of its hands here.
CACHED = 1 << 16
_CONDITION = Struct("4b")


def encode(cards: Iterable[Card]) -> bytes:
    return bytes([num * 8 + shape for num, shape in cards])


@lru_cache(CACHED)
def decode(codes: bytes) -> tuple[Card, ...]:
    """The real cards among these."""
    return tuple([CARDS[code] for code in codes if code in CARDS])


@lru_cache(CACHED)
def condition_of(codes: bytes) -> Condition:
    cards = decode(codes)
    return evaluate(cards) if cards else NOTHING


@lru_cache(CACHED)
def stored(fields: bytes) -> Condition:
    return Condition(*_CONDITION.unpack(fields))


def without(codes: bytes, removed: bytes) -> bytes:
    return codes.translate(None, removed)


def names(codes: bytes) -> tuple[str, ...]:
    """A card that doesn't exist is shown by the numbers that it holds."""
    return tuple(str(CARDS[code]) if code in CARDS else _odd_card(code) for code in codes)


def listed(codes: bytes) -> str:
    return " ".join(names(codes)) or "-"


def rank_name(rank: int) -> str:
    name = RANK_NAMES.get(rank, str(rank))
    return name if name == str(rank) else f"{rank} ({name})"


def suit_name(suit: int) -> str:
    return {"S": "SPADE", "D": "DIAMOND", "H": "HEART", "C": "CLOVER"}.get(
        SUIT_LETTERS.get(suit, ""), str(suit)
    )


def _odd_card(code: int) -> str:
    return f"Card({code // 8},{code % 8})" if code < 128 else "Card(?)"
