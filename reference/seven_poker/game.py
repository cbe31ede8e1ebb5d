"""A whole game, as the record of what happened."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass

from reference.cards import FULL_DECK, Card
from reference.seven_poker.dealing import first_face_up, goes_face_up, leader_of, turns
from reference.seven_poker.hands import Combination, Condition, evaluate, showdown_strength
from reference.seven_poker.rules import FIRST_CARDS, SEATS, STARTING_MONEY, USER, Rules

Hands = Mapping[int, tuple[Card, ...]]  # by living seat


@dataclass(frozen=True)
class Plan:
    """A fixed deck: `cards` in the order dealt, or `hands` as each seat receives them.

    Cards that it doesn't name follow from the lowest. `dies` gives the set in which a seat dies;
    without it the AIs follow their policy, and the user always goes.
    """

    cards: tuple[Card, ...] = ()
    hands: tuple[tuple[Card, ...], ...] = ()
    dies: Mapping[int, int] | None = None


@dataclass(frozen=True)
class Round:
    """The first three cards (set 0), or one set."""

    set_number: int
    dealt: tuple[tuple[int, Card], ...]
    tables: Hands
    died: tuple[int, ...] = ()


@dataclass(frozen=True)
class Game:
    rounds: tuple[Round, ...]
    hands: Hands
    winner: int
    bank: int
    money: tuple[int, ...]
    rules: Rules


def ai_dies(set_number: int, own: Condition, other_tables: Iterable[Condition]) -> bool:
    """The AI's policy. The last AI alive is not asked."""
    if set_number == 1:
        return False
    beaten = any(table.name > own.name for table in other_tables)
    return beaten or (set_number >= 3 and own.name == Combination.TOP)


def winner_of(hands: Hands, rules: Rules) -> int:
    return max(hands, key=lambda seat: showdown_strength(hands[seat], rules))


def play_series(plans: Iterable[Plan], rules: Rules) -> list[Game]:
    games: list[Game] = []
    for plan in plans:
        games.append(play(plan, rules, games[-1].money if games else None))
    return games


def play(plan: Plan, rules: Rules, money: Sequence[int] | None = None) -> Game:
    purses = list(money or [STARTING_MONEY] * len(SEATS))
    next_card = _dealer(plan)
    hands = {seat: tuple(next_card(seat) for _ in range(FIRST_CARDS)) for seat in SEATS}
    tables = {seat: tuple(first_face_up(hands[seat], rules)) for seat in SEATS}
    rounds = [Round(0, tuple((seat, card) for seat in SEATS for card in hands[seat]), dict(tables))]
    bank, leader, ace_low = 0, USER, rules.ace_low_straight

    for set_number, stake in enumerate(rules.stakes, 1):
        if set_number == 1 or rules.leader_chosen == "each_draw":
            leader = leader_of({seat: evaluate(cards, ace_low) for seat, cards in tables.items()}, rules)
        dealt = tuple((seat, next_card(seat)) for seat in turns(leader, hands, rules))
        for seat, card in dealt:
            if seat in hands:
                hands[seat] += (card,)
                tables[seat] += (card,) if goes_face_up(set_number, rules) else ()
        shown = dict(tables)
        for seat in shown:
            if _dies(seat, set_number, plan, hands, tables, ace_low):
                del hands[seat], tables[seat]
            else:
                purses[seat] -= stake
                bank += stake
        rounds.append(Round(set_number, dealt, shown, tuple(seat for seat in shown if seat not in hands)))
        if len(hands) == 1:
            break

    winner = winner_of(hands, rules)
    purses[winner] += bank
    return Game(tuple(rounds), hands, winner, bank, tuple(purses), rules)


def _dies(seat: int, set_number: int, plan: Plan, hands: Hands, tables: Hands, ace_low: bool) -> bool:
    if set_number == 1 or hands.keys() - {USER} == {seat}:
        return False
    if plan.dies is not None:
        return plan.dies.get(seat) == set_number
    others = (evaluate(cards, ace_low) for other, cards in tables.items() if other != seat)
    return seat != USER and ai_dies(set_number, evaluate(hands[seat], ace_low), others)


def _dealer(plan: Plan) -> Callable[[int], Card]:
    named = {*plan.cards, *(card for hand in plan.hands for card in hand)}
    deck = iter([*plan.cards, *(card for card in FULL_DECK if card not in named)])
    waiting = {seat: list(hand) for seat, hand in enumerate(plan.hands)}
    return lambda seat: waiting[seat].pop(0) if waiting.get(seat) else next(deck)
