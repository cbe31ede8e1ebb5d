"""Which cards `first_draw` and `draw` move, and in what order."""

from collections.abc import Callable, Collection, Iterable, Sequence
from functools import lru_cache, partial
from operator import itemgetter

from grader.assignments.seven_poker import wire
from grader.assignments.seven_poker.codes import CACHED, condition_of, encode, listed, stored, without
from grader.assignments.seven_poker.codes import decode as cards_of
from grader.assignments.seven_poker.judge.checks import CheckLog, Failure, compared
from grader.assignments.seven_poker.trace import Step, TracedGame
from grader.model.findings import Field
from grader.model.messages import Message, msg
from reference.seven_poker.dealing import first_face_up, goes_face_up, turns
from reference.seven_poker.hands import Condition, Strength, table_strength
from reference.seven_poker.rules import FIRST_CARDS, LAST_SET, SEATS, USER, Rules


def face_up_cards(step: Step, seat: int, rules: Rules) -> bytes:
    if seat == USER:
        return step.face_up
    hand = step.hands[seat]
    later = hand[FIRST_CARDS : FIRST_CARDS + LAST_SET - rules.last_card_face_down]
    return encode(first_face_up(cards_of(hand[:FIRST_CARDS]), rules)) + later


def order_of(leader: int, living: tuple[int, ...], rules: Rules) -> bytes:
    """A right draw's `turns`. A burnt card is taken by the student's own code, as the user's is."""
    return bytes(seat if seat in living else USER for seat in turns(leader, living, rules))


def place_of_user(order: bytes, living: Collection[int], rules: Rules) -> int:
    """With burnt cards every seat has a turn, so the user's follows from any living AI's."""
    places = [(place - seat) % len(SEATS) for place, seat in enumerate(order) if seat and seat in living]
    return min(places) if rules.dead_seats_burn and places else order.index(USER)


@lru_cache(4)
def _rankers(rules: Rules) -> tuple[Callable[[Condition], Strength], Callable[..., tuple[int, Strength]]]:
    """A table's strength, and the leading AI with its own. Both are remembered between submissions."""
    strength = lru_cache(CACHED)(lambda table: table_strength(table, rules))

    @lru_cache(CACHED)
    def best_ai(tables: bytes, seats: tuple[int, ...]) -> tuple[int, Strength]:
        ranked = [(seat, strength(stored(tables[4 * seat - 4 : 4 * seat]))) for seat in seats if seat != USER]
        return max(ranked, key=itemgetter(1), default=(USER, (0, 0, 0, 0)))

    return strength, best_ai


class DealJudge:
    def __init__(self, rules: Rules, guided: bool, log: CheckLog) -> None:
        self.rules, self.log = rules, log
        self.guided = guided or rules.dead_seats_burn
        self.strength, self.best_ai = _rankers(rules)
        self.order = lru_cache(None)(partial(order_of, rules=rules))
        self.always_burns = False  # seen in set 1, when nobody is dead

    def judge(self, games: Iterable[TracedGame]) -> None:
        for self.game in games:
            steps = self.game.steps
            self.leaders: Collection[int] = ()
            for self.index, step in enumerate(steps):
                if step.aid & wire.REVIVED:
                    break
                if step.kind == wire.DRAW:
                    self._draw(steps[self.index - 1], step)
                elif step.kind == wire.FIRST_DRAW and not step.ending:
                    self._first_draw(steps[self.index - 1], step)
                elif step.notes & wire.CHANGED_DECK:
                    self._fail("deal.draw", msg("The deck changes in a function that deals no card."))

    def _pass(self, item: str, step: Step, answer: object) -> None:
        self.log.passed(item, self.game, step.aid, answer, step.set)

    def _fail(self, item: str, summary: Message, *fields: Field, seats: tuple[int, ...] = (USER,)) -> None:
        self.log.failed(
            Failure(item, self.game, self.index, summary, fields, seats, self.game.steps[self.index].set)
        )

    def _first_draw(self, before: Step, after: Step) -> None:
        if self.guided and self.game.case.hands:
            return
        top = before.deck[: -FIRST_CARDS - 1 : -1]
        if sorted(after.hand) != sorted(top):
            summary = msg("`first_draw` does not give the user the three cards at the back of the deck.")
            self._fail(
                "deal.first_cards", summary, compared(msg("`my_cards`"), listed(top), listed(after.hand))
            )
        elif after.deck != before.deck[:-FIRST_CARDS]:
            summary = msg("`first_draw` must take exactly the user's three cards out of the deck.")
            self._fail("deal.first_cards", summary, *_deck_fields(before.deck[:-FIRST_CARDS], after))
        else:
            self._pass("deal.first_cards", after, after.hand)

        shown, wanted = after.face_up, self.rules.face_up_cards
        if len(shown) != wanted:
            summary = msg("`first_draw` turns {count} of the user's cards face up.", count=len(shown))
            self._fail(
                "deal.face_up", summary, compared(msg("cards in `my_table_cards`"), wanted, len(shown))
            )
        elif without(shown, after.hand) or len(set(shown)) < wanted:
            summary = msg("`my_table_cards` holds {cards}, which `my_cards` does not.", cards=listed(shown))
            self._fail("deal.face_up", summary)
        else:
            self._pass("deal.face_up", after, shown)

    def _draw(self, before: Step, after: Step) -> None:
        living = before.living
        if after.set == 1 or self.rules.leader_chosen == "each_draw":
            self.leaders = self._leaders(before, living)
        if after.ending or not living:
            return
        orders = [self.order(leader, living) for leader in self.leaders]
        if USER not in living and len(after.hand) > len(before.hand):
            self._fail("deal.dead_seats", msg("`draw` gives a card to the user, who has died."))
        elif after.notes & wire.DREW_OFF_SEAT and after.notes & wire.CHANGED_AI:
            self._fail(
                "deal.draw", msg("`draw_AI` is called on a copy, so the AI at the table gets no card.")
            )
        elif after.turns in orders:
            self._pass("deal.order", after, after.turns)
            self._pass_leader(living, after, after.turns[0])
            self._pass_but_for_order(before, after)
        elif orders:
            self._wrong_turns(before, after, orders[0])

    def _pass_leader(self, living: Sequence[int], step: Step, leader: int) -> None:
        """Code that chooses no leader starts at the first living seat, so some right answer must not."""
        self._pass("deal.leader", step, leader)
        if leader != living[0]:
            self.log.chose_a_leader = True

    def _pass_but_for_order(self, before: Step, after: Step) -> None:
        living = before.living
        if len(living) < len(SEATS):
            self._pass("deal.dead_seats", after, living)
        if USER in living:
            self._users_card(before, after)

    def _leaders(self, step: Step, seats: tuple[int, ...]) -> tuple[int, ...]:
        """By the true cards, and then by the stored `table`s, which are judged elsewhere."""
        rival, to_beat = self.best_ai(step.ai_tables, seats)
        if USER not in seats:
            return (rival,)
        by_cards = (
            USER
            if self.strength(condition_of(step.face_up, self.rules.ace_low_straight)) >= to_beat
            else rival
        )
        claimed = self.strength(stored(step.table))
        by_stored = (USER, rival) if claimed == to_beat else (USER if claimed > to_beat else rival,)
        return by_stored if by_stored == (by_cards,) else (by_cards, *by_stored)

    def _pass_but_for_count(self, before: Step, after: Step, expected: bytes) -> None:
        """A card too many or too few is one mistake; the AIs' turns still show the order."""
        dealt, due = (without(order, bytes([USER])) for order in (after.turns, expected))
        living_ais = [seat for seat in before.living if seat != USER]
        if len(dealt) > 1 and due.startswith(dealt):
            self._pass("deal.order", after, dealt)
            self._pass_leader(living_ais, after, dealt[0])
            if len(before.living) < len(SEATS):
                self._pass("deal.dead_seats", after, before.living)

    def _judge_leader_by_ais(self, before: Step, after: Step, expected: bytes, order: Field) -> None:
        """Where the wrong seats get cards, the living AIs' turns can still show a wrong leader."""
        others = bytes(seat for seat in SEATS if seat == USER or seat not in before.living)
        dealt, due = without(after.turns, others), without(expected, others)
        rounds = {seat: without(self.order(seat, before.living), others) for seat in SEATS}
        starts = [seat for seat in SEATS if rounds[seat].startswith(dealt)]
        # If the first AI got no card at all, it may only have been left out.
        if due and due[0] in dealt and starts and not set(starts).intersection(self.leaders):
            self._wrong_leader(before, sorted(starts, key=lambda seat: seat != after.turns[0]), order)

    def _users_card(self, before: Step, after: Step) -> None:
        """In a seated game the driver moves cards about in the deck, so which one was taken says nothing."""
        case = self.game.case
        if case.hands and self.guided:
            return
        received = without(after.hand, before.hand)
        card = received
        if not case.hands:
            place = place_of_user(after.turns, before.living, self.rules)
            card = before.deck[::-1][place : place + 1]
        left = before.deck[: -len(after.turns)]
        if len(card) != 1 or received != card or len(after.hand) != len(before.hand) + 1:
            summary = msg("`draw` does not add the card at the back of the deck to `my_cards`.")
            expected = listed(before.hand + card) if len(card) == 1 else f"{listed(before.hand)} +1"
            self._fail("deal.draw", summary, compared(msg("`my_cards`"), expected, listed(after.hand)))
            return
        if not case.hands:
            if after.deck != left:
                self._fail(
                    "deal.draw", msg("`draw` leaves the wrong cards in the deck."), *_deck_fields(left, after)
                )
                return
            self._pass("deal.draw", after, card)
        shown = before.face_up + card if goes_face_up(after.set, self.rules) else before.face_up
        if after.face_up == shown or sorted(after.face_up) == sorted(shown):
            return
        summary = msg("After `draw` in set {set}, the wrong cards are face up.", set=after.set)
        self._fail(
            "deal.face_up", summary, compared(msg("`my_table_cards`"), listed(shown), listed(after.face_up))
        )

    def _wrong_turns(self, before: Step, after: Step, expected: bytes) -> None:
        observed, living = after.turns, before.living
        order = compared(msg("order of the deal"), _seats(expected), _seats(observed))
        starts = [seat for seat in SEATS if self.order(seat, living) == observed]
        some_dead = len(living) < len(SEATS)
        self.always_burns |= len(observed) > len(SEATS) and not some_dead
        if wrong_seats := sorted(observed) != sorted(expected):
            self._judge_leader_by_ais(before, after, expected, order)
        if any(seat and seat not in living for seat in observed):
            self._fail(
                "deal.dead_seats", msg("`draw` calls `draw_AI` for an AI that has died."), order, seats=living
            )
        elif some_dead and not self.always_burns and len(expected) < len(observed) <= len(SEATS):
            self._fail(
                "deal.dead_seats",
                msg("`draw` takes a card off the deck for a dead seat."),
                order,
                seats=living,
            )
        elif wrong_seats:
            self._pass_but_for_count(before, after, expected)
            if USER in living and USER not in observed and len(after.hand) > len(before.hand):
                summary = msg("The user's card stays in the deck after `draw` deals it.")
            else:
                summary = msg("`draw` does not take exactly one card off the deck for each living seat.")
            self._fail("deal.draw", summary, order, seats=living)
        elif not starts:
            if observed[0] in self.leaders:
                self._pass_leader(living, after, observed[0])
            self._pass_but_for_order(before, after)
            self._fail(
                "deal.order", msg("`draw` does not go round the seats in rising order."), order, seats=living
            )
        else:
            self._pass("deal.order", after, observed)
            self._pass_but_for_order(before, after)
            self._wrong_leader(before, starts, order)

    def _wrong_leader(self, before: Step, starts: list[int], order: Field) -> None:
        leader = next(iter(self.leaders))
        dead = [seat for seat in self._leaders(before, SEATS) if seat not in before.living]
        chosen = next((seat for seat in starts if seat in before.living), starts[0])
        if set(dead) & set(starts):
            summary = msg(
                "The deal starts from a dead seat's `table`; seat {leader} leads the living.", leader=leader
            )
        else:
            summary = msg(
                "The deal starts at seat {chosen}, but seat {leader} has the best `table`.",
                chosen=chosen,
                leader=leader,
            )
        self._fail("deal.leader", summary, order, seats=(leader, chosen))


def tables_compared(failure: Failure) -> list[Condition]:
    """The true tables of the seats that a wrong leader mixes up."""
    before = failure.game.steps[failure.index - 1]
    return [
        stored(before.table_of(seat)) if seat else failure.game.condition_of(before.face_up)
        for seat in failure.seats
    ]


@lru_cache(256)
def _seats(order: bytes) -> str:
    return " → ".join(map(str, order)) or "-"


def _deck_fields(expected: bytes, after: Step) -> tuple[Field, ...]:
    return (
        compared(msg("cards in the deck"), len(expected), after.deck_size),
        compared(msg("the back of the deck"), listed(expected[-4:]), listed(after.deck[-4:])),
    )
