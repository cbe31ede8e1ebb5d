"""Deck files: one game or a series, as explicit cards."""

from collections import Counter

import msgspec

from grader.assignments.base import Deck
from reference.cards import format_cards, parse_cards
from reference.seven_poker.game import Plan
from reference.seven_poker.rules import FIRST_CARDS, LAST_SET, SEATS


class DeckGame(msgspec.Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True):
    cards: str = ""  # in the order dealt
    hands: tuple[str, ...] = ()  # or by seat, in the order received
    dies: dict[int, int] | None = None  # seat to set; if absent, the AIs follow their policy

    def __post_init__(self) -> None:
        plan = self.plan()
        if bool(plan.cards) == bool(plan.hands):
            raise ValueError("give a game either `cards` or `hands`")
        if len(plan.hands) > len(SEATS) or any(len(hand) > FIRST_CARDS + LAST_SET for hand in plan.hands):
            raise ValueError("`hands` holds at most four hands of at most seven cards")
        counts = Counter([*plan.cards, *(card for hand in plan.hands for card in hand)])
        if repeated := [card for card, count in counts.items() if count > 1]:
            raise ValueError(f"{format_cards(repeated)} is in this game twice; a deck has one of each card")
        for seat, set_number in (self.dies or {}).items():
            if seat not in SEATS or not 2 <= set_number <= LAST_SET:
                raise ValueError("`dies` maps a seat from 0 to 3 to a set from 2 to 4")

    def plan(self) -> Plan:
        return Plan(parse_cards(self.cards), tuple(map(parse_cards, self.hands)), self.dies)


class SevenPokerDeck(Deck, frozen=True, kw_only=True):
    games: tuple[DeckGame, ...]

    def __post_init__(self) -> None:
        if not self.games:
            raise ValueError("`games` needs at least one game")
