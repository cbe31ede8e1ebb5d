"""One game to play (its cards, who dies when, what `rand` returns)."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache

import msgspec

from grader.assignments.seven_poker import wire
from grader.assignments.seven_poker.codes import ALL_CODES, decode, encode, without
from grader.assignments.seven_poker.decks import DeckGame, SevenPokerDeck
from reference.cards import format_cards, parse_cards
from reference.seven_poker.dealing import DECK_SIZE
from reference.seven_poker.game import play
from reference.seven_poker.rules import FIRST_CARDS, LAST_SET, SEATS, Rules

HAND_SIZE = FIRST_CARDS + LAST_SET
EVERY_VALUE = bytes(range(DECK_SIZE))


@dataclass(frozen=True, slots=True)
class PokerCase:
    tag: str  # the situation that it was built for
    deck: bytes  # dealt from the end
    # In a seated game each seat gets these seven, whatever order the student deals in.
    hands: tuple[bytes, ...] = ()
    dies: Mapping[int, int] | None = None  # None leaves it to the AIs' policy
    keep_user_in: bool = False
    values: bytes = EVERY_VALUE
    laid_out: bool = False  # the user is kept in, and in the last set all its cards are turned up

    def script(self, starts_series: bool, keeping: int) -> bytes:
        dies = bytes([(self.dies or {}).get(seat, 0) for seat in SEATS])
        keeping = wire.LAY_OUT if self.laid_out else keeping if self.keep_user_in else wire.LET_DIE
        return wire.SCRIPT.pack(
            starts_series, keeping, self.dies is not None, dies, b"".join(self.hands), self.deck, self.values
        )

    def as_deck_game(self) -> DeckGame:
        dies = None if self.dies is None else dict(self.dies)
        if self.hands:
            hands = tuple(format_cards(decode(hand)) for hand in self.hands)
            return DeckGame(hands=hands, dies=dies, keep_user_in=self.keep_user_in, laid_out=self.laid_out)
        cards = format_cards(decode(self.deck[::-1][: HAND_SIZE * len(SEATS)]))
        return DeckGame(cards=cards, dies=dies, keep_user_in=self.keep_user_in)


Series = Sequence[PokerCase]


def seated(
    tag: str,
    hands: Sequence[bytes],
    dies: Mapping[int, int] | None,
    order: bytes = ALL_CODES,
    keep_user_in: bool = True,
) -> PokerCase:
    """Hands that are short or absent are filled, and the deck ordered, from `order`."""
    spare = without(order, b"".join(hands))
    filled = []
    for seat in SEATS:
        hand = hands[seat] if seat < len(hands) else b""
        lacking = HAND_SIZE - len(hand)
        filled.append(hand + spare[:lacking])
        spare = spare[lacking:]
    first = b"".join(hand[:FIRST_CARDS] for hand in filled)
    return PokerCase(tag, without(order, first) + first[::-1], tuple(filled), dies, keep_user_in)


def case_of(game: DeckGame, rules: Rules) -> PokerCase:
    plan = game.plan(rules)
    if not plan.hands:
        named = encode(plan.cards)
        case = PokerCase("deck", (named + without(ALL_CODES, named))[::-1], (), plan.dies, game.keep_user_in)
        rest = EVERY_VALUE if len(set(game.rand)) < DECK_SIZE else b""
        return replace(case, values=(bytes(game.rand) + rest)[: wire.MOST_VALUES])
    # Where the deck names no card, a seat gets the one that the reference deals it.
    dealt = [turn for played in play(plan, rules).rounds for turn in played.dealt if turn[0] in played.tables]
    received = [encode(card for to, card in dealt if to == seat) for seat in SEATS]
    planned = [*map(encode, plan.hands), *[b""] * len(SEATS)]
    hands = [max(pair, key=len) for pair in zip(received, planned, strict=False)]
    rest = encode(parse_cards(game.rest))
    case = seated("deck", hands, plan.dies, without(ALL_CODES, rest) + rest[::-1], game.keep_user_in)
    return replace(case, laid_out=game.laid_out)


def series_in(deck: SevenPokerDeck, rules: Rules) -> list[Series]:
    return _series_in(deck.on_one_line(), rules)


@lru_cache(256)
def _series_in(text: str, rules: Rules) -> list[Series]:
    """Every submission plays the same decks, and the reference must play each to fill its hands."""
    deck = msgspec.json.decode(text, type=SevenPokerDeck)
    return [[case_of(game, rules) for game in series] for series in deck.series()]


ONE_RIVAL = {2: 2, 3: 2}
# Each is two ranks and a suit on from the last, so a hand filled from these has nothing to trip on.
_UNRELATED = bytes(ALL_CODES[place * 9 % DECK_SIZE] for place in range(DECK_SIZE))


def dealt_to_user(tag: str, hand: bytes) -> PokerCase:
    return seated(tag, [hand], ONE_RIVAL, _UNRELATED)


def laid_on_the_table(tag: str, cards: bytes, rules: Rules) -> Iterator[PokerCase]:
    """Which first card goes face up is the student's choice, so these suit the usual choices in turn."""
    spare, hidden = without(ALL_CODES, cards), FIRST_CARDS - rules.face_up_cards
    rising = bytes(sorted(cards))
    high, low = rising[-rules.face_up_cards :], rising[: rules.face_up_cards]
    for shown, first in (
        (high, high + spare[:hidden]),
        (low, spare[-hidden:] + low),
        (high, spare[:1] + high + spare[1:hidden]),
    ):
        yield dealt_to_user(tag, first + without(cards, shown))
