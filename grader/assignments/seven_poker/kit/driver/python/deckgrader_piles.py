"""A port's cards and Conditions, in the trace's own numbers. It mirrors piles.cpp."""

from collections.abc import Iterable
from copy import copy
from itertools import combinations_with_replacement
from struct import Struct
from types import ModuleType

import deckgrader_lookup as lookup
from deckgrader_wire import NO_CARD

SUITS = {"CLOVER": 1, "HEART": 2, "DIAMOND": 3, "SPADE": 4}
_NAMES = (
    "TOP ONE_PAIR TWO_PAIR TRIPLE STRAIGHT FLUSH FULL_HOUSE FOUR_CARD STRAIGHT_FLUSH ROYAL_STRAIGHT_FLUSH"
)
COMBINATIONS = {name: number for number, name in enumerate(_NAMES.split())}
PAIRS = {rank * 8 + suit: (rank, suit) for rank in range(2, 15) for suit in SUITS.values()}
REAL = bytes(PAIRS)
NAMES = {
    card: " CHDS"[suit] + ["2", "3", "4", "5", "6", "7", "8", "9", "10", "J", "Q", "K", "A"][rank - 2]
    for card, (rank, suit) in PAIRS.items()
}
UNKNOWN = 127
CONDITION = Struct("4b")
BYTES = [bytes([value]) for value in range(256)]
ACE, FLUSH, MOST_CARDS = 14, 5, 7
_RANK_OF, _SUIT_OF = bytes(card // 8 for card in range(256)), bytes(card % 8 for card in range(256))
_BY_RANKS: dict[bytes, tuple[bytes, int, bytes]] = {}


def changed_constants(poker: ModuleType) -> str:
    found = ((name, getattr(poker, name, given), given) for name, given in (SUITS | COMBINATIONS).items())
    return "".join(f"{name} {narrow(value)} {given}\n" for name, value, given in found if value != given)


def sound(cards: bytes) -> bool:
    """Real cards, and none twice."""
    return len(REAL.translate(None, cards)) + len(cards) == len(REAL)


def card_names(cards: bytes) -> str:
    return " ".join([NAMES[card] for card in cards])


def evaluate(cards: bytes) -> bytes:
    """The game sets `lookup.forbidden`, so that a student's call is recorded and evaluates nothing."""
    if lookup.forbidden() or not cards:
        return bytes(4)
    size = len(cards)
    if size > MOST_CARDS or not sound(cards):
        return _looked_up(cards)
    if size >= FLUSH and max(map(cards.translate(_SUIT_OF).count, SUITS.values())) >= FLUSH:
        return _looked_up(cards)
    # Short of a flush, only the ranks decide; the suit is then the best one held of the rank named.
    rising = bytes(sorted(cards))
    ranks = rising.translate(_RANK_OF)
    if not (known := _BY_RANKS.get(ranks)):
        name, num, _, pair = _looked_up(cards)
        known = _BY_RANKS[ranks] = bytes([name, num]), ranks.rfind(ACE if num == 1 else num), BYTES[pair]
    start, place, end = known
    return start + BYTES[rising[place] & 7] + end


def learn_small_tables() -> None:
    """Before the first fork, so that no series has to."""
    for size in (1, 2, 3):
        for ranks in combinations_with_replacement(range(2, ACE + 1), size):
            evaluate(bytes(rank * 8 + suit for suit, rank in enumerate(ranks, 1)))


def _looked_up(cards: bytes) -> bytes:
    return bytes(lookup.look_up([PAIRS[card] for card in cards if card in PAIRS]))


def narrow(value: object, most: int = UNKNOWN) -> int:
    return int(value) if isinstance(value, int | float) and -most <= value <= most else most


def clone(card: object) -> object:
    if not getattr(card, "__dict__", None):
        return copy(card)
    twin = object.__new__(type(card))
    twin.__dict__.update(card.__dict__)
    return twin


class Translator:
    """Between the port's constants, which it may have changed, and the trace's."""

    def __init__(self, poker: ModuleType) -> None:
        self.suits = [getattr(poker, name, given) for name, given in SUITS.items()]
        self.combinations = [getattr(poker, name, given) for name, given in COMBINATIONS.items()]
        self.is_identity = self.suits + self.combinations == [*SUITS.values(), *COMBINATIONS.values()]
        shapes = {shape: _translate(self.suits, 1, shape) for shape in (*range(8), *self.suits)}
        self.codes = {
            rank: {shape: BYTES[rank * 8 + suit] for shape, suit in shapes.items() if 0 <= suit < 8}
            for rank in range(16)
        }
        self.conditions: dict[tuple[object, ...], bytes] = {}

    def read_cards(self, cards: Iterable[object]) -> bytes:
        codes = self.codes
        try:
            return b"".join([codes[card.num][card.shape] for card in cards])
        except Exception:
            if not isinstance(cards, list | tuple):
                return b""
            return b"".join(map(self.read_card, cards[-99:]))

    def read_card(self, card: object) -> bytes:
        try:
            return self.codes[card.num][card.shape]
        except Exception:
            return BYTES[NO_CARD]

    def read_condition(self, condition: object) -> bytes:
        try:
            fields = name, num, shape, pair = condition.name, condition.num, condition.shape, condition.pair
            if fields not in self.conditions:
                name, shape = _translate(self.combinations, 0, name), _translate(self.suits, 1, shape)
                self.conditions[fields] = CONDITION.pack(name, narrow(num), shape, narrow(pair))
            return self.conditions[fields]
        except Exception:
            return bytes([UNKNOWN] * 4)

    def write_condition(self, condition: object, fields: bytes) -> None:
        name, condition.num, suit, condition.pair = fields
        condition.name = self.combinations[name]
        condition.shape = self.suits[suit - 1] if suit else 0


def _translate(numbers: list[object], first: int, value: object) -> int:
    if value in numbers:
        return first + numbers.index(value)
    return UNKNOWN if value in range(first, first + len(numbers)) else narrow(value)
