"""A game as a row of calls, each with the state before and after it."""

from collections.abc import Iterator, Sequence
from random import Random
from typing import Any, NamedTuple

from grader.assignments.calls.trace import LOADING, Call, are_cards, shown
from grader.assignments.draw_poker.decks import DrawDeck
from grader.model.messages import Message, Text, joined, msg, say
from reference.draw_poker import game
from reference.draw_poker.rules import Rules
from reference.numbered_cards import Numbers, names_of, parse_numbers, rest_of_pack
from reference.western_poker import HAND_SIZE

SEATS = ("user", "dealer")


class DrawState(NamedTuple):
    """In a student's state, a field may hold anything."""

    money: Any
    bet: Any = 0
    answer: Any = None
    user_value: Any = 0
    dealer_value: Any = 0
    user: Any = ()
    dealer: Any = ()
    use: Any = ()  # the cards that are marked

    @property
    def has_hands(self) -> bool:
        return (
            is_hand(self.user) and is_hand(self.dealer) and len({*self.user, *self.dealer}) == 2 * HAND_SIZE
        )

    @property
    def purse(self) -> game.Purse:
        return game.Purse(self.money, self.bet)


class DrawTurn(NamedTuple):
    round: int
    call: Call
    before: DrawState
    after: DrawState | None  # None after a fault
    exchanges: int = 0  # earlier in this round
    dealt: DrawState | None = None  # as it was before the hands were checked


def is_hand(cards: Any) -> bool:
    return are_cards(cards) and len(cards) == HAND_SIZE


def places_kept(turn: DrawTurn) -> set[int]:
    """Of those chosen for an exchange, the ones that still hold the user's old card."""
    if not (turn.after and is_hand(turn.after.user)):
        return set()
    return {place for place in turn.call.arguments if turn.after.user[place] == turn.before.user[place]}


def walk(deck: DrawDeck, calls: Sequence[Call]) -> Iterator[DrawTurn]:
    state = dealt = DrawState(deck.money)
    number, exchanges = -1, 0
    for call in calls:
        if call.function in ("deal", "lay", LOADING):
            number, exchanges = number + 1, 0
        after = None if call.fault else DrawState(*call.value[0], *call.value[1:])
        yield DrawTurn(max(number, 0), call, state, after, exchanges, dealt)
        if after is None:
            return
        state, exchanges = after, exchanges + (call.function == "change")
        dealt = dealt if call.function.endswith(".check") else after


def reference_play(deck: DrawDeck, rules: Rules) -> Iterator[tuple[Call, DrawState]]:
    state, chance = DrawState(deck.money), Random(deck.shuffle)
    for each in deck.rounds:
        user, dealer = each.hands()
        first = parse_numbers(each.draws)
        rest = list(rest_of_pack(user + dealer + first))
        chance.shuffle(rest)
        unused = iter((*first, *rest))
        hands = [cards or tuple(next(unused) for _ in range(HAND_SIZE)) for cards in (user, dealer)]
        state = state._replace(user=hands[0], dealer=hands[1], use=tuple(sorted(hands[0] + hands[1])))
        yield Call("lay" if user else "deal"), state
        for _ in range(each.bet):
            state = expected_after(Call("betOne"), state, rules)
            yield Call("betOne"), state
        for count, places in enumerate(each.exchanges()):
            state = state if count else _exchanged(state, places, unused, rules)
            yield Call("change", places), state
        for function in ("user.check", "dealer.check", "judge", "pay"):
            call = Call(function, (state.answer,) if function == "pay" else ())
            state = expected_after(call, state, rules)
            yield call, state


def expected_after(call: Call, state: DrawState, rules: Rules) -> DrawState:
    """For the calls that leave nothing to chance."""
    if call.function in ("betOne", "pay"):
        purse = game.pay(state.purse, *call.arguments) if call.arguments else game.bet_one(state.purse)
        return state._replace(money=purse.money, bet=purse.bet)
    if call.function == "judge":
        return state._replace(
            answer=game.winner(game.hand_of(state.user, rules), game.hand_of(state.dealer, rules), rules)
        )
    seat = call.function.removesuffix(".check")
    return state._replace(**{f"{seat}_value": game.useful_value(getattr(state, seat), rules)})


def _exchanged(state: DrawState, places: Numbers, unused: Iterator[int], rules: Rules) -> DrawState:
    user = game.exchanged(state.user, places, unused)
    dealer = game.exchanged(state.dealer, game.dealers_choice(state.dealer, rules), unused)
    return state._replace(user=user, dealer=dealer, use=tuple(sorted({*state.use, *user, *dealer})))


def cards_text(cards: Any) -> str:
    return names_of(cards) or "-" if are_cards(cards) else shown(cards)


def as_written(call: Call) -> Call:
    """The places to exchange are set beforehand, and are no argument."""
    return call._replace(arguments=()) if call.function == "change" else call


def call_text(call: Call) -> Text:
    if call.function == "change":
        return msg("change() of {places}", places=shown(call.arguments))
    return msg("laid out") if call.function == "lay" else str(call)


def outcome_text(call: Call, state: DrawState) -> Text:
    if call.function in ("betOne", "pay"):
        return f"money {shown(state.money)}  bet {shown(state.bet)}"
    if call.function == "judge":
        return shown(state.answer)
    if (seat := call.function.removesuffix(".check")) in SEATS:
        return f"usefulValue {shown(getattr(state, f'{seat}_value'))}  {cards_text(getattr(state, seat))}"
    hands = msg(
        "user {user}  dealer {dealer}  in use {count}",
        user=cards_text(state.user),
        dealer=cards_text(state.dealer),
        count=len(state.use),
    )
    return hands if call.function == "change" else joined((hands, f"money {shown(state.money)}"), "  ")


def line(call: Call, state: DrawState) -> Message:
    return after_call(call, outcome_text(call, state))


def after_call(call: Call, outcome: Text) -> Message:
    text = call_text(call)
    return joined((text, " " * max(1, 23 - len(say(text))), outcome), "")
