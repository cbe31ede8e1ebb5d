"""Known misconceptions about shuffling and dealing."""

from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import replace
from functools import cache, lru_cache, partial
from typing import Any

from grader.assignments.seven_poker import wire
from grader.assignments.seven_poker.codes import stored, without
from grader.assignments.seven_poker.judge.deal import face_up_cards
from grader.assignments.seven_poker.judge.questions import StepCall
from grader.assignments.seven_poker.judge.shuffle import MOST_EARLY_CALLS
from grader.assignments.seven_poker.mistakes.facts import CallIdea, foretells, in_step
from grader.assignments.seven_poker.trace import Step
from grader.model.messages import Message, msg, nmsg
from reference.cards import ACE, SUITS
from reference.seven_poker.dealing import DECK_SIZE, card_for, goes_face_up, turns, values_kept
from reference.seven_poker.hands import Strength, table_strength
from reference.seven_poker.rules import FIRST_CARDS, LAST_SET, SEATS, USER, Rules

IN_PLACE_BY_CHANCE = 15  # cards of a deck that was mixed in some other way
_LEFT_OUT = msg("The face-up card is left out of `my_cards`.")


def about_the_shuffle(wrong: Sequence[StepCall], rules: Rules) -> Iterator[CallIdea]:
    def usual(value: int) -> int:
        return card_for(value).num

    def kept(values: bytes) -> list[int]:
        return values_kept(values, rules)

    @cache
    def decks_of(
        values: bytes, order: Callable[[bytes], Sequence[int]], rank: Callable[[int], int]
    ) -> list[list[int]]:
        starts = range(MOST_EARLY_CALLS + 1)
        return [[*map(rank, order(values[start:] + values[:start]))] for start in starts]

    def decks(
        call: StepCall, order: Callable[[bytes], Sequence[int]], rank: Callable[[int], int]
    ) -> list[list[int]]:
        return decks_of(call.game.case.values, order, rank)

    def ranks(call: StepCall) -> list[int]:
        return [card // 8 for card in call.after.deck]

    def built(
        order: Callable[[bytes], Sequence[int]], rank: Callable[[int], int], call: StepCall
    ) -> bool | None:
        """None where the ranks are right, since a fault in the suits is then the one to explain."""
        right = decks(call, kept, usual)
        # On rising values, ranks that are one too high look like right ones after an early call.
        if any(ranks(call) == own != due for own, due in zip(decks(call, order, rank), right, strict=True)):
            return True
        return None if ranks(call) in right else False

    def has_suits(suits: Callable[[set[int]], bool], call: StepCall) -> bool:
        return ranks(call) in decks(call, kept, usual) and suits({card % 8 for card in call.after.deck})

    def adds_nothing(call: StepCall) -> bool:
        """A later game finds what the last one left."""
        return call.after.deck_size <= (DECK_SIZE - FIRST_CARDS * len(SEATS) if call.game.earlier else 0)

    def stops_early(call: StepCall) -> bool:
        return size < DECK_SIZE and ranks(call) in [deck[:size] for deck in decks(call, kept, usual)]

    def mixed_otherwise(call: StepCall) -> bool:
        in_place = (sum(map(int.__eq__, ranks(call), deck)) for deck in decks(call, kept, usual))
        return len(set(call.after.deck)) == DECK_SIZE and max(in_place) < IN_PLACE_BY_CHANCE

    first, size = wrong[0].after.deck, wrong[0].after.deck_size
    if rules.used_value == "skip":
        other_ruling = replace(rules, used_value="next_free")
        reused = msg("A value that was drawn before moves up to the next free one, and is not skipped.")
    else:
        other_ruling = replace(rules, used_value="skip")
        reused = msg("A value that was drawn before is skipped, and does not move up to the next free one.")
    ideas: list[CallIdea] = [
        (msg("`shuffle_deck` puts no card in the deck."), adds_nothing),
        (msg("A value that was drawn before is used again."), partial(built, lambda v: v[:DECK_SIZE], usual)),
        (reused, partial(built, lambda v: values_kept(v, other_ruling), usual)),
        (
            msg("A value that was drawn before is skipped, but no other is drawn in its place."),
            partial(built, lambda v: [*dict.fromkeys(v[:DECK_SIZE])], usual),
        ),
        (
            msg("Cards go in at the front of the deck, not the back."),
            partial(built, lambda v: kept(v)[::-1], usual),
        ),
        (msg("The ace is stored as 1, not 14."), partial(built, kept, lambda r: r % 13 + 1)),
    ]
    formulas: dict[str, Callable[[int], int]] = {
        "r % 13 + 2": lambda r: r % 13 + 2,
        "r % 13": lambda r: r % 13,
        "r / 4 + 1": lambda r: r // 4 + 1,
        "r / 4 + 2": lambda r: r // 4 + 2,
    }
    for formula, rank in formulas.items():
        text = msg("The rank of a value r is taken as `{formula}`, not `r % 13 + 1`.", formula=formula)
        ideas += [(text, partial(built, kept, each)) for each in (rank, partial(_with_ace_high, rank))]
    ideas += [
        (msg("Suits are numbered from 0 to 3, not from 1 to 4."), partial(has_suits, {0, 1, 2, 3}.__eq__)),
        (msg("One suit is used twice, and another never."), partial(has_suits, set(SUITS).__gt__)),
        (
            nmsg("The shuffle stops at {count} card.", "The shuffle stops at {count} cards.", count=size),
            stops_early,
        ),
    ]
    if len({call.game.case.values for call in wrong}) > 1:
        text = msg("The deck is the same in every game, whatever `rand` gives.")
        ideas.append((text, lambda call: call.after.deck == first))
    text = msg("The deck is mixed in some other way, as by swapping cards, and not left in the order drawn.")
    yield from in_step(wire.SHUFFLE_DECK, [*ideas, (text, mixed_otherwise)])


def _with_ace_high(rank: Callable[[int], int], value: int) -> int:
    return ACE if rank(value) == 1 else rank(value)


def about_the_first_cards(wrong: Sequence[StepCall]) -> Iterator[CallIdea]:
    return in_step(wire.FIRST_DRAW, _first_cards(len(wrong[0].after.hand)))


def about_face_up_cards(wrong: Sequence[StepCall], rules: Rules) -> Iterator[CallIdea]:
    def shows_a_fourth(call: StepCall) -> bool:
        return call.before.deck[-FIRST_CARDS - 1 : -FIRST_CARDS] == call.after.face_up[:1]

    def last_card(shown: bool, call: StepCall) -> bool | None:
        return _gained(call) == (1, shown) if call.after.set == LAST_SET else None

    text = msg("The face-up card is the deck's next one, not one of the user's three.")
    first: list[CallIdea] = [(text, shows_a_fourth), (_LEFT_OUT, _moves_to_the_table)]
    if (shown := len(wrong[0].after.face_up)) != rules.face_up_cards:
        text = nmsg(
            "{count} of the first cards goes face up.", "{count} of the first cards go face up.", count=shown
        )
        first.append((text, lambda call: len(call.after.face_up) == shown))
    yield from in_step(wire.FIRST_DRAW, first)
    later: list[CallIdea] = [
        (msg("New cards are never turned face up."), _living(lambda c: _gained(c) == (1, 0)))
    ]
    if goes_face_up(LAST_SET, rules):
        later.append((msg("The seventh card is kept face down."), _living(partial(last_card, False))))
    else:
        later.append((msg("The seventh card is turned face up."), _living(partial(last_card, True))))
    yield from in_step(wire.DRAW, later)


def about_the_draw(item: str, rules: Rules) -> Iterator[CallIdea]:
    if item != "deal.leader":  # what becomes of the user's card explains no leader
        yield from in_step(wire.DRAW, _users_card())
    for text, predict in (*_turns(rules), *_leaders(rules)):
        yield from in_step(wire.DRAW, [(text, partial(_deals_as, predict))])
    for seat in SEATS:
        text = msg("The order of the deal goes wrong only when seat {seat} leads.", seat=seat)
        yield from in_step(wire.DRAW, [(text, partial(_is_wrong_under, seat, rules))])


def _first_cards(held: int) -> Iterator[CallIdea]:
    def takes(places: slice, call: StepCall) -> bool:
        return sorted(call.after.hand) == sorted(call.before.deck[::-1][places])

    def removes(count: int, call: StepCall) -> bool:
        return takes(slice(FIRST_CARDS), call) and call.after.deck_size == DECK_SIZE - count

    yield msg("`first_draw` gives the user no cards."), lambda c: not c.after.hand
    yield (
        msg("The first cards are taken from the front of the deck, not the back."),
        partial(takes, slice(-3, None)),
    )
    yield msg("The first cards are not removed from the deck."), partial(removes, 0)
    yield (
        msg("The first cards are not removed from the deck."),
        lambda c: c.after.hand == c.before.deck[-1:] * FIRST_CARDS,
    )
    yield msg("`first_draw` removes the AIs' cards too; `first_draw_AI` does that."), partial(removes, 12)
    yield msg("A card is thrown away before the user's first three."), partial(takes, slice(1, 4))
    yield (
        msg("The first cards go round the table one at a time, not three to a seat."),
        partial(takes, slice(0, 12, 4)),
    )
    yield _LEFT_OUT, _moves_to_the_table
    if held != FIRST_CARDS:
        text = nmsg("The user starts with {count} card.", "The user starts with {count} cards.", count=held)
        yield text, partial(takes, slice(held))


def _moves_to_the_table(call: StepCall) -> bool:
    after = call.after
    return bool(after.face_up) and sorted(after.hand + after.face_up) == sorted(
        call.before.deck[-FIRST_CARDS:]
    )


def _living(test: Callable[[StepCall], bool | None]) -> Callable[[StepCall], bool | None]:
    return lambda call: test(call) if USER in call.before.living else None


def _gained(call: StepCall) -> tuple[int, int]:
    """Cards in the user's hand, and face up."""
    before, after = call.before, call.after
    return len(after.hand) - len(before.hand), len(after.face_up) - len(before.face_up)


def _users_card() -> Iterator[CallIdea]:
    def stays_in_deck(call: StepCall) -> bool:
        return _gained(call)[0] == 1 and USER not in call.after.turns

    def from_the_front(call: StepCall) -> bool | None:
        return (
            None
            if call.game.case.hands
            else without(call.after.hand, call.before.hand) == call.before.deck[:1]
        )

    def on_a_copy(call: StepCall) -> bool:
        return bool(call.after.notes & wire.DREW_OFF_SEAT)

    yield msg("`draw` deals no cards."), lambda c: not c.after.turns and _gained(c) == (0, 0)
    yield msg("The user's new card is not removed from the deck."), _living(stays_in_deck)
    yield msg("The user's new card is taken from the front of the deck."), _living(from_the_front)
    yield msg("The user's new card is left out of `my_cards`."), _living(lambda c: _gained(c) == (0, 1))
    yield msg("`draw` never gives the user a card."), _living(lambda c: _gained(c) == (0, 0))
    yield msg("`draw_AI` is given a copy of the AI, not the one at the table."), on_a_copy
    yield (
        msg("The user is still dealt cards after dying."),
        lambda c: None if USER in c.before.living else _gained(c)[0] == 1,
    )


Turns = Callable[[StepCall], Sequence[int]]  # the seats at which a card leaves the deck


def _deals_as(predict: Turns, call: StepCall) -> bool | None:
    right = _round_from(_leader(call, call.game.rules), call, call.game.rules)
    return foretells([*predict(call)], right, [*call.after.turns])


def _tables(step: Step, rules: Rules, seats: Collection[int]) -> dict[int, Strength]:
    return {seat: table_strength(stored(step.table_of(seat)), rules) for seat in seats}


def _best(strengths: dict[int, Strength]) -> int:
    return max(strengths, key=strengths.__getitem__, default=USER)


def _before_set_1(call: StepCall) -> Step:
    return next(call.game.steps[at - 1] for at, step in enumerate(call.game.steps) if step.kind == wire.DRAW)


def _leader(call: StepCall, rules: Rules) -> int:
    step = call.before if rules.leader_chosen == "each_draw" else _before_set_1(call)
    return _leader_after(step, rules)


@lru_cache(4)
def _leader_after(step: Step, rules: Rules) -> int:
    return _best(_tables(step, rules, step.living))


def _round_from(leader: int, call: StepCall, rules: Rules) -> list[int]:
    living = call.before.living
    return [seat if seat in living else USER for seat in turns(leader, living, rules)]


def _is_wrong_under(leader: int, rules: Rules, call: StepCall) -> bool | None:
    if _leader(call, rules) != leader:
        return None
    return call.after.turns != bytes(_round_from(leader, call, rules)) or None


def _turns(rules: Rules) -> Iterator[tuple[Message, Turns]]:
    """The right leader, and then a wrong round."""

    def cycle(call: StepCall, way: int = 1) -> list[int]:
        return [(_leader(call, rules) + way * step) % len(SEATS) for step in SEATS]

    def living(call: StepCall, seats: Sequence[int]) -> list[int]:
        return [seat for seat in seats if seat in call.before.living]

    def up_to_a_dead_seat(call: StepCall) -> list[int]:
        seats = cycle(call)
        return seats[
            : min((at for at, seat in enumerate(seats) if seat not in call.before.living), default=4)
        ]

    yield msg("Cards go round in falling seat order."), lambda c: living(c, cycle(c, -1))
    yield (
        msg("After the leader, the other seats are served from seat 0."),
        lambda c: living(c, [cycle(c)[0], *sorted(cycle(c)[1:])]),
    )
    yield (
        msg("The round stops at seat 3, so the seats before the leader get no card."),
        lambda c: living(c, SEATS[cycle(c)[0] :]),
    )
    yield msg("The round stops at the first dead seat."), up_to_a_dead_seat
    yield msg("`draw` never calls `draw_AI`."), lambda c: living(c, [USER])
    yield msg("A card is thrown away before each round."), lambda c: [USER, *living(c, cycle(c))]
    yield msg("A card is thrown away after each round."), lambda c: [*living(c, cycle(c)), USER]
    yield (
        msg("AIs that have died are still dealt cards."),
        lambda c: [s for s in cycle(c) if s or living(c, [s])],
    )
    yield msg("Seats that have died are still dealt cards."), cycle
    if rules.dead_seats_burn:
        yield msg("No card is thrown away for a dead seat."), lambda c: living(c, cycle(c))
    else:
        yield (
            msg("A card is thrown away for each dead seat."),
            lambda c: [s * len(living(c, [s])) for s in cycle(c)],
        )


def _leaders(rules: Rules) -> Iterator[tuple[Message, Turns]]:
    """A wrong leader, and then the right round."""

    def starting(choose: Callable[[StepCall], int]) -> Turns:
        return lambda call: _round_from(choose(call), call, rules)

    def by(key: Callable[[int, Strength], Any], last: bool, call: StepCall) -> int:
        tables = _tables(call.before, rules, call.before.living[:: -1 if last else 1])
        return max(tables, key=lambda seat: key(seat, tables[seat]), default=USER)

    def by_whole_hand(call: StepCall) -> int:
        tables = _tables(call.before, rules, call.before.living)
        own = (
            {USER: table_strength(call.game.condition_of(call.before.hand), rules)} if USER in tables else {}
        )
        return _best(tables | own)

    def by_card(choose: Callable[[bytes], int], call: StepCall) -> int:
        shown = {seat: face_up_cards(call.before, seat, rules) or b"\0" for seat in call.before.living}
        return max(shown, key=lambda seat: choose(shown[seat]), default=USER)

    def leaving_out(absent: int, seat: int, table: Strength) -> object:
        return seat != absent, table

    yield msg("No leader is chosen: every round starts at seat 0."), starting(lambda c: USER)
    yield (
        msg("The round starts at the seat after the leader."),
        starting(lambda c: (_leader(c, rules) + 1) % 4),
    )
    yield (
        msg("The round starts at the seat before the leader."),
        starting(lambda c: (_leader(c, rules) - 1) % 4),
    )
    yield (
        msg("The leader is chosen only once, before set 1."),
        starting(lambda c: _leader(c, replace(rules, leader_chosen="once"))),
    )
    yield (
        msg("The leader is chosen anew in each set."),
        starting(lambda c: _leader(c, replace(rules, leader_chosen="each_draw"))),
    )
    yield (
        msg("A dead seat's `table` can still lead."),
        starting(lambda c: _best(_tables(c.before, rules, SEATS))),
    )
    yield (
        msg("A dead seat's `table` can still lead."),
        starting(lambda c: _best(_tables(c.before, rules, {*c.before.living, USER}))),
    )
    yield msg("The user's hidden cards count in choosing the leader."), starting(by_whole_hand)
    yield msg("The highest face-up card leads, whatever the combinations."), starting(partial(by_card, max))
    keys: list[tuple[Message, Callable[[int, Strength], Any]]] = [
        (msg("The worst `table` leads."), lambda _, t: [-field for field in t]),
        (msg("Suits are not compared in choosing the leader."), lambda _, t: t[:3]),
        (msg("Only the combination and `num` are compared in choosing the leader."), lambda _, t: t[:2]),
        (msg("Only the combination is compared in choosing the leader."), lambda _, t: t[0]),
        (msg("The second pair is not compared in choosing the leader."), lambda _, t: (*t[:2], t[3])),
        (msg("The lower suit leads."), lambda _, t: (*t[:3], -t[3])),
        (msg("The combination is not compared in choosing the leader."), lambda _, t: (t[1], t[3])),
        *(
            (msg("Seat {seat} is left out in choosing the leader.", seat=s), partial(leaving_out, s))
            for s in SEATS
        ),
    ]
    for text, key in keys:
        yield from ((text, starting(partial(by, key, last))) for last in (False, True))
