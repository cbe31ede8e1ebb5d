"""Cards and Conditions as the trace holds them, and the rules cached on that form."""

from collections.abc import Iterable
from functools import lru_cache
from struct import Struct

from grader.model.messages import Message, joined, msg
from reference.cards import FULL_DECK, RANK_NAMES, SUIT_LETTERS, Card
from reference.seven_poker.hands import COMPARED_FIELDS, Condition, evaluate

CARDS = {card.num * 8 + card.shape: card for card in FULL_DECK}
ALL_CODES = bytes(CARDS)
NOTHING = Condition(0, 0, 0)
# More than one submission's games hold, so that the next in a batch finds most of its hands here.
CACHED = 1 << 16
_CONDITION = Struct("4b")
_COMBINATIONS = (
    msg("Top"),
    msg("One Pair"),
    msg("Two Pair"),
    msg("Triple"),
    msg("Straight"),
    msg("Flush"),
    msg("Full House"),
    msg("Four Card"),
    msg("Straight Flush"),
    msg("Royal Straight Flush"),
)


def encode(cards: Iterable[Card]) -> bytes:
    return bytes([num * 8 + shape for num, shape in cards])


@lru_cache(CACHED)
def decode(codes: bytes) -> tuple[Card, ...]:
    """The real cards among these."""
    return tuple([CARDS[code] for code in codes if code in CARDS])


@lru_cache(CACHED)
def condition_of(codes: bytes, ace_low: bool) -> Condition:
    cards = decode(codes)
    return evaluate(cards, ace_low) if cards else NOTHING


def usual_condition(codes: bytes) -> Condition:
    """With A-2-3-4-5 no straight, whatever the rubric rules: for building and describing cases."""
    return condition_of(codes, False)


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


def combination_name(name: int) -> Message:
    """A number that is no combination's is shown as it is."""
    return (
        _COMBINATIONS[name] if 0 <= name < len(_COMBINATIONS) else msg("no combination ({name})", name=name)
    )


def described(condition: Condition) -> Message:
    """The fields that count, as in `Two Pair, num 9, shape S, pair 3`."""
    values = {
        "num": RANK_NAMES.get(condition.num, condition.num),
        "shape": SUIT_LETTERS.get(condition.shape, condition.shape),
        "pair": RANK_NAMES.get(condition.pair, condition.pair),
    }
    fields = (f"{field} {values[field]}" for field in COMPARED_FIELDS.get(condition.name, ())[1:])
    return joined([combination_name(condition.name), *fields], ", ")


def _odd_card(code: int) -> str:
    return f"Card({code // 8},{code % 8})" if code < 128 else "Card(?)"
