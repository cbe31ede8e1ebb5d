"""Deck files: one game or a series, as explicit cards."""

from collections import Counter

import msgspec

from grader.judging.assignment import Deck
from grader.model.messages import msg
from reference.cards import format_cards, parse_cards
from reference.seven_poker.dealing import DECK_SIZE, shuffle
from reference.seven_poker.game import Plan
from reference.seven_poker.rules import FIRST_CARDS, LAST_SET, SEATS, Rules

MOST_RANDOM_VALUES = 76  # with the 52 that follow, all that a driver's script holds


class DeckGame(msgspec.Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True):
    cards: str = ""  # in the order dealt
    hands: tuple[str, ...] = ()  # or by seat, in the order received
    rand: tuple[int, ...] = ()  # or as the shuffle's first random values; 0, 1, 2 and so on follow
    dies: dict[int, int] | None = None  # seat to set; if absent, the AIs follow their policy
    keep_user_in: bool = False  # in a student's play, even if their strategy dies
    rest: str = ""  # with `hands`: the deck that is left after the first cards, from the back
    laid_out: bool = False  # with `hands`: a student's user stays in, and shows all its cards in set 4
    new_series: bool = False  # everything starts afresh with this game

    def __post_init__(self) -> None:
        plan = self.plan()
        if bool(self.cards.strip()) + bool(self.hands) + bool(self.rand) != 1:
            raise ValueError(msg("give a game one of `cards`, `hands` and `rand`"))
        if len(self.rand) > MOST_RANDOM_VALUES or any(value not in range(DECK_SIZE) for value in self.rand):
            raise ValueError(
                msg(
                    "`rand` holds at most {limit} values, each from 0 to 51",
                    limit=MOST_RANDOM_VALUES,
                )
            )
        if len(plan.hands) > len(SEATS) or any(len(hand) > FIRST_CARDS + LAST_SET for hand in plan.hands):
            raise ValueError(msg("`hands` holds at most four hands of at most seven cards"))
        counts = Counter([*plan.cards, *(card for hand in plan.hands for card in hand)])
        if repeated := [card for card, count in counts.items() if count > 1]:
            raise ValueError(
                msg(
                    "{repeated} is in this game twice; a deck has one of each card",
                    repeated=format_cards(repeated),
                )
            )
        if (self.rest or self.laid_out) and not self.hands:
            raise ValueError(msg("`rest` and `laid_out` go with `hands`"))
        if len(set(rest := parse_cards(self.rest))) < len(rest):
            raise ValueError(msg("`rest` names a card twice"))
        for seat, set_number in (self.dies or {}).items():
            if seat not in SEATS or not 2 <= set_number <= LAST_SET:
                raise ValueError(msg("`dies` maps a seat from 0 to 3 to a set from 2 to 4"))

    def plan(self, rules: Rules | None = None) -> Plan:
        if self.rand:
            deck = shuffle([*self.rand, *range(DECK_SIZE)], rules or Rules())
            return Plan(tuple(reversed(deck)), (), self.dies)
        return Plan(parse_cards(self.cards), tuple(map(parse_cards, self.hands)), self.dies)


class SevenPokerDeck(Deck, frozen=True, kw_only=True):
    games: tuple[DeckGame, ...]

    def __post_init__(self) -> None:
        if not self.games:
            raise ValueError(msg("`games` needs at least one game"))

    def series(self) -> list[list[DeckGame]]:
        found: list[list[DeckGame]] = []
        for game in self.games:
            if game.new_series or not found:
                found.append([])
            found[-1].append(game)
        return found
