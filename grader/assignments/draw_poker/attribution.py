"""Judges one call from the state before it, in each respect that rests on other items."""

from collections import Counter
from collections.abc import Hashable, Iterable, Iterator
from functools import partial
from typing import NamedTuple

from grader.assignments.calls.patterns import Codes, in_words
from grader.assignments.calls.poker import hand_rests_on, title_of, winner_rests_on
from grader.assignments.calls.trace import LOADING, are_cards
from grader.assignments.draw_poker.play import SEATS, DrawState, DrawTurn, cards_text, expected_after, is_hand
from grader.model.messages import Message, msg
from reference.draw_poker.game import DEALER_WINS, PUSH, USER_WINS, WINNERS, dealers_choice, hand_of
from reference.draw_poker.rules import Rules
from reference.numbered_cards import Numbers, names_of
from reference.western_poker import best_hand

_PAYOUTS = {USER_WINS: "money.win", DEALER_WINS: "money.loss", PUSH: "money.push"}
WINNER_CODES: Codes = {
    USER_WINS: msg("the user wins"),
    DEALER_WINS: msg("the dealer wins"),
    PUSH: msg("a draw"),
}


def hand_codes(rules: Rules) -> Codes:
    return {code: title_of(rules.category(code)) for code in range(len(rules.order))}


class Aspect(NamedTuple):
    rests_on: set[str]
    expected: Hashable
    complaint: Message | None  # None if the call is right in this respect
    marked: Numbers = ()  # the cards at fault


def aspects(turn: DrawTurn, rules: Rules) -> Iterator[Aspect]:
    function, before = turn.call.function, turn.before
    later: set[str] = set()
    if function in (LOADING, "lay", "stake"):
        found: Iterable[Aspect] = [] if turn.after else [_fault({"deal.hands"})]
    elif function == "deal":
        found, later = _deal(turn), {"rounds.cards"}
    elif function == "change":
        found, later = _change(turn, rules) if before.has_hands else [], {"rounds.cards"}
    elif function in ("betOne", "pay"):
        found = _money(turn, rules) if all(type(amount) is int for amount in before.purse) else []
    elif turn.dealt and turn.dealt.has_hands:
        found, later = (_judge if function == "judge" else _check)(turn, turn.dealt, rules), {"rounds.hands"}
    else:
        found = []
    return (aspect._replace(rests_on=aspect.rests_on | later) if turn.round else aspect for aspect in found)


def _fault(rests_on: set[str]) -> Aspect:
    return Aspect(rests_on, None, msg("The call did not return."))


def _differs(
    turn: DrawTurn, name: str, observed: Hashable, expected: Hashable, codes: Codes | None = None
) -> Message | None:
    if observed == expected:
        return None
    text = cards_text if name.endswith(".value") else partial(in_words, codes=codes or {})
    return msg(
        "After {call}, {name} is {observed} but should be {expected}.",
        call=str(turn.call),
        name=name,
        observed=text(observed),
        expected=text(expected),
    )


def _deal(turn: DrawTurn) -> Iterator[Aspect]:
    before, after = turn.before, turn.after
    if after is None:
        yield _fault({"deal.hands"})
        return
    if not (
        is_hand(after.user) and is_hand(after.dealer) and all(len(set(cards)) > 1 for cards in after[5:7])
    ):
        yield Aspect({"deal.hands"}, None, msg("deal() did not give five cards from 0 to 51 to each player."))
        return
    cards = after.user + after.dealer
    if before.user == after.user or before.dealer == after.dealer:
        yield Aspect(
            {"deal.hands", "cards.random"}, None, msg("deal() gave a player the same hand as before.")
        )
        return
    yield Aspect({"deal.hands"}, cards, None)
    yield from _cards_taken(turn, after, cards, used=())


def _cards_taken(turn: DrawTurn, after: DrawState, cards: Numbers, used: Numbers) -> Iterator[Aspect]:
    call, right = f"{turn.call.function}()", {*used, *cards}
    marked = set(after.use) if are_cards(after.use) else set()
    complaint = None
    if right - marked:
        complaint = msg(
            "After {call}, use is false for {cards}, though dealt.",
            call=call,
            cards=names_of(sorted(right - marked)),
        )
    elif marked - right:
        complaint = msg(
            "After {call}, use is true for {cards}, though not dealt in this round.",
            call=call,
            cards=names_of(sorted(marked - right)),
        )
    yield Aspect({"cards.marked"}, cards, complaint, tuple(right - marked))
    earlier = {*used, *turn.before.user, *turn.before.dealer} if turn.call.function == "change" else set()
    twice = tuple(card for card, count in Counter(cards).items() if count > 1 or card in earlier)
    repeat = msg("{call} dealt {cards}, which had been dealt already.", call=call, cards=names_of(twice))
    # Wrong marks are no excuse for taking a card that stayed marked all through the call.
    held_twice = {card for card in twice if (after.user + after.dealer).count(card) > 1}
    was_marked = held_twice & marked & {*used} if earlier else not complaint
    excuses = set() if was_marked else {"cards.marked"}
    yield Aspect({*excuses, "cards.unused"}, cards, repeat if twice else None, twice)


def _change(turn: DrawTurn, rules: Rules) -> Iterator[Aspect]:
    before, after, places = turn.before, turn.after, turn.call.arguments
    if after is None:
        yield _fault({"change.chosen", "change.once"} if turn.exchanges else {"change.chosen"})
    elif turn.exchanges:
        same = _as_sets(before) == _as_sets(after)
        complaint = None if same else msg("A second change() in one round exchanged cards again.")
        yield Aspect({"change.once"}, places if turn.dealt and len(before.use) > 10 else (), complaint)
    else:
        new: list[int] = []
        for seat, chosen, item in (
            ("user", places, "change.chosen"),
            ("dealer", dealers_choice(before.dealer, rules), "change.dealer"),
        ):
            old, hand = getattr(before, seat), getattr(after, seat)
            kept = [card for place, card in enumerate(old) if place not in chosen]
            if not is_hand(hand) or (lost := tuple(card for card in kept if card not in hand)):
                complaint = msg(
                    "change() did not keep the cards of {seat} that were not to be exchanged.", seat=seat
                )
                yield Aspect({item}, places, complaint, lost if is_hand(hand) else ())
                if seat == "user" or not is_hand(hand):
                    return
                new += (card for card in hand if card not in old)
                continue
            taken = [*(Counter(hand) - Counter(kept)).elements()]
            if stale := tuple(old[place] for place in chosen if hand[place] == old[place]):
                complaint = msg(
                    "change() left {cards} in the hand of {seat}.", cards=names_of(stale), seat=seat
                )
                # It may have been drawn again, which is the other items' business.
                yield Aspect({item, "cards.marked", "cards.unused"}, places, complaint, stale)
                if len(stale) == len(chosen):
                    return
            else:
                yield Aspect({item}, places, None)
            new += (card for card in taken if card not in stale)
        if new and are_cards(before.use):
            yield from _cards_taken(turn, after, tuple(new), before.use)


def _as_sets(state: DrawState) -> list[object]:
    return [sorted(cards) if are_cards(cards) else cards for cards in (state.user, state.dealer)]


def _money(turn: DrawTurn, rules: Rules) -> Iterator[Aspect]:
    before, after, call = turn.before, turn.after, turn.call
    if call.function == "pay":
        if not (before.bet > 0 and call.arguments[0] in WINNERS):
            return
        aspects = {"money": {_PAYOUTS[call.arguments[0]]}, "bet": {"money.cleared"}}
    else:
        aspects = dict.fromkeys(
            ("money", "bet"), {"money.bet", "money.limit"} if before.money <= 1 else {"money.bet"}
        )
    if after is None:
        yield _fault(aspects["money"])
        return
    expected = expected_after(call, before, rules)
    for name, rests_on in aspects.items():
        was, right, observed = (getattr(state, name) for state in (before, expected, after))
        # Leaving things as they are is one answer, and the one that an empty function gives.
        yield Aspect(rests_on, () if was == right else (was, right), _differs(turn, name, observed, right))


def _check(turn: DrawTurn, dealt: DrawState, rules: Rules) -> Iterator[Aspect]:
    seat = turn.call.function.removesuffix(".check")
    cards = getattr(dealt, seat)
    category = best_hand(cards, wheel=rules.wheel).category
    if turn.after is None:
        yield _fault(hand_rests_on(cards, category, None))
        return
    value, left = getattr(turn.after, f"{seat}_value"), getattr(turn.after, seat)
    expected = rules.code(hand_of(cards, rules).category)
    seen = rules.category(value) if type(value) is int and value in range(len(rules.order)) else None
    yield Aspect(
        hand_rests_on(cards, category, seen),
        expected,
        _differs(turn, "usefulValue", value, expected, hand_codes(rules)),
    )
    if not (are_cards(left) and sorted(left) == sorted(cards)):
        yield Aspect({"hand.keeps_cards"}, expected, _differs(turn, f"{seat}.value", left, cards))
    elif value == expected:
        yield Aspect({"hand.keeps_cards"}, expected, None)


def _judge(turn: DrawTurn, dealt: DrawState, rules: Rules) -> Iterator[Aspect]:
    user, dealer = (hand_of(getattr(dealt, seat), rules) for seat in SEATS)
    rests_on = winner_rests_on(user, dealer, dealt.user + dealt.dealer)
    if turn.after is None:
        yield _fault(rests_on)
        return
    expected, observed = expected_after(turn.call, dealt, rules).answer, turn.after.answer
    complaint = msg(
        "{call} gave {observed}, but should give {expected}.",
        call="judge()",
        observed=in_words(observed, WINNER_CODES),
        expected=in_words(expected, WINNER_CODES),
    )
    yield Aspect(rests_on, expected, None if observed == expected else complaint)
