"""One game to play: its cards, who dies when, and what `rand` returns."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from grader.assignments.seven_poker import wire
from grader.assignments.seven_poker.codes import ALL_CODES, decode, encode, without
from grader.assignments.seven_poker.decks import DeckGame
from reference.cards import format_cards
from reference.seven_poker.dealing import DECK_SIZE
from reference.seven_poker.game import play
from reference.seven_poker.rules import FIRST_CARDS, LAST_SET, SEATS, Rules

HAND_SIZE = FIRST_CARDS + LAST_SET
EVERY_VALUE = bytes(range(DECK_SIZE))


@dataclass(frozen=True, slots=True)
class Case:
    tag: str  # the situation that it was built for
    deck: bytes  # dealt from the end
    # In a seated game each seat gets these seven, whatever order the student deals in.
    hands: tuple[bytes, ...] = ()
    dies: Mapping[int, int] | None = None  # None leaves it to the AIs' policy
    keep_user_in: bool = False
    values: bytes = EVERY_VALUE

    def script(self, starts_series: bool, keeping: int) -> bytes:
        dies = bytes([(self.dies or {}).get(seat, 0) for seat in SEATS])
        keeping = keeping if self.keep_user_in else wire.LET_DIE
        return wire.SCRIPT.pack(
            starts_series, keeping, self.dies is not None, dies, b"".join(self.hands), self.deck, self.values
        )

    def as_deck_game(self) -> DeckGame:
        dies = None if self.dies is None else dict(self.dies)
        if self.hands:
            hands = tuple(format_cards(decode(hand)) for hand in self.hands)
            return DeckGame(hands=hands, dies=dies, keep_user_in=self.keep_user_in)
        cards = format_cards(decode(self.deck[::-1][: HAND_SIZE * len(SEATS)]))
        return DeckGame(cards=cards, dies=dies, keep_user_in=self.keep_user_in)


Series = Sequence[Case]


def seated(
    tag: str,
    hands: Sequence[bytes],
    dies: Mapping[int, int] | None,
    order: bytes = ALL_CODES,
    keep_user_in: bool = True,
) -> Case:
    """Hands that are short or absent are filled, and the deck ordered, from `order`."""
    spare = without(order, b"".join(hands))
    filled = []
    for seat in SEATS:
        hand = hands[seat] if seat < len(hands) else b""
        lacking = HAND_SIZE - len(hand)
        filled.append(hand + spare[:lacking])
        spare = spare[lacking:]
    first = b"".join(hand[:FIRST_CARDS] for hand in filled)
    return Case(tag, without(order, first) + first[::-1], tuple(filled), dies, keep_user_in)


def case_of(game: DeckGame, rules: Rules) -> Case:
    plan = game.plan(rules)
    if not plan.hands:
        named = encode(plan.cards)
        case = Case("deck", (named + without(ALL_CODES, named))[::-1], (), plan.dies, game.keep_user_in)
        return (
            replace(case, values=(bytes(game.rand) + EVERY_VALUE)[: wire.MOST_VALUES]) if game.rand else case
        )
    # Where the deck names no card, a seat gets the one that the reference deals it.
    dealt = [turn for played in play(plan, rules).rounds for turn in played.dealt if turn[0] in played.tables]
    received = [encode(card for to, card in dealt if to == seat) for seat in SEATS]
    planned = [*map(encode, plan.hands), *[b""] * len(SEATS)]
    hands = [max(pair, key=len) for pair in zip(received, planned, strict=False)]
    return seated("deck", hands, plan.dies, keep_user_in=game.keep_user_in)
