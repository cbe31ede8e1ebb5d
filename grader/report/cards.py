"""Playing cards, as they are drawn."""

import re
from dataclasses import dataclass

from grader.model.messages import Message, msg

_SUITS = {
    "S": ("♠", msg("spades")),
    "D": ("♦", msg("diamonds")),
    "H": ("♥", msg("hearts")),
    "C": ("♣", msg("clubs")),
}


@dataclass(frozen=True)
class Face:
    rank: str
    symbol: str
    red: bool
    name: Message


def face_of(card: str) -> Face | None:
    """None for anything but a suit letter and a rank, which is then shown as it is."""
    if not re.fullmatch("[SDHC]([2-9JQKA]|10)", card):
        return None
    symbol, suit = _SUITS[card[0]]
    return Face(card[1:], symbol, card[0] in "DH", msg("{rank} of {suit}", rank=card[1:], suit=suit))
