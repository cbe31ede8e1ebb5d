"""Proves deals, ratings, money, showdowns and fair play right. Each proof gives the games that are left.

A proof may doubt a right step, but must count exactly the passes that its judge in `judge/` would.
"""

from functools import lru_cache

import numpy as np

from grader.assignments.seven_poker import wire
from grader.assignments.seven_poker.bulk import cards
from grader.assignments.seven_poker.bulk.cards import BITS, NAME, NUM, PAIR, Array, field, size_of
from grader.assignments.seven_poker.bulk.steps import ALL_SEATS, Passed, StepTable
from grader.assignments.seven_poker.cases.case import HAND_SIZE
from grader.assignments.seven_poker.judge import deal, fair_play, hand, money, showdown
from grader.assignments.seven_poker.trace import SEATS_OF, TracedGame
from grader.assignments.seven_poker.wire import FUNCTIONS
from reference.seven_poker.dealing import goes_face_up
from reference.seven_poker.hands import Combination
from reference.seven_poker.rules import FIRST_CARDS, LAST_SET, SEATS, STARTING_MONEY, USER, Rules

_SETS = range(LAST_SET + 1)
_NO_CHANNEL = (None,)
_SEAT_BITS = 1 << np.array(SEATS)[:, None]
_NEGATIVE = 0x80808080  # the signs of a stored Condition's fields


def prove_deals(steps: StepTable, guided: bool) -> list[TracedGame]:
    seated = np.array([bool(game.case.hands) for game in steps.games])[steps.game]
    watched = ~(seated & (guided or steps.rules.dead_seats_burn))  # the user's cards are not stacked
    doubted = [steps.faults_in(wire.FIRST_DRAW, wire.DRAW)]
    passes: list[Passed] = []
    for more_doubted, more_passes in (_first_draws(steps, watched), _draws(steps, seated, watched)):
        doubted += more_doubted
        passes += more_passes
    return steps.settle(doubted, passes)


def _first_draws(steps: StepTable, watched: Array) -> tuple[list[Array], list[Passed]]:
    rows = np.flatnonzero((steps.kind == wire.FIRST_DRAW) & ~steps.revived & watched)
    held, shown = steps.cards("hand", rows), steps.cards("face_up", rows)
    top, kept = _taken(steps, rows, FIRST_CARDS)
    right = kept & (size_of(held) == FIRST_CARDS) & (held == top[0] | top[1] | top[2])
    right &= (size_of(shown) == steps.rules.face_up_cards) & (shown & ~held == 0)
    sets = steps.set[rows]
    return [rows[~right]], [
        Passed("deal.first_cards", rows, held, sets),
        Passed("deal.face_up", rows, shown, sets),
    ]


def _taken(steps: StepTable, rows: Array, count: Array | int) -> tuple[Array, Array]:
    """The cards on top of the deck before these rows, and whether it lost just `count` of them."""
    (size, deck), (size_after, deck_after) = steps.decks(rows - 1), steps.decks(rows)
    top = BITS[deck[np.arange(len(rows)), size - 1 - np.arange(len(SEATS))[:, None]]]
    changed = (deck != deck_after) & (np.arange(deck.shape[1]) < size_after[:, None])
    return top, (size >= len(SEATS)) & (size_after == size - count) & ~changed.any(axis=1)


def _draws(steps: StepTable, seated: Array, watched: Array) -> tuple[list[Array], list[Passed]]:
    rules, rows = steps.rules, np.flatnonzero((steps.kind == wire.DRAW) & ~steps.revived)
    sets, living, user_lives = steps.set[rows], steps.living(rows - 1), steps.user_lives[rows - 1]
    orders, places = _orders(rules)
    count = steps.column("turns")[rows].astype(np.int64)
    turns = steps.column("turns", "<i8")[rows] & (256 << 8 * np.minimum(count, len(SEATS))) - 1
    fitting = _leaders(steps, rows, living) & (orders[:, living] == turns)
    right = fitting.any(axis=0) & (living > 0)
    right &= user_lives | (steps.column("hand")[rows] == steps.column("hand")[rows - 1])

    held, held_before = steps.cards("hand", rows), steps.cards("hand", rows - 1)
    shown, shown_before = steps.cards("face_up", rows), steps.cards("face_up", rows - 1)
    card = held ^ held_before
    turned_up = card * np.array([goes_face_up(number, rules) for number in _SETS])[sets]
    received = (held_before > 0) & (held_before & card == 0) & (size_of(card) == 1)
    received &= (shown_before > 0) & (shown_before & card == 0) & (shown == shown_before | turned_up)
    right &= received | ~(user_lives & watched[rows])

    natural = np.flatnonzero(user_lives & ~seated[rows])
    top, kept = _taken(steps, rows[natural], count[natural])
    place = places[fitting.argmax(axis=0), living][natural]
    right[natural] &= kept & (card[natural] == top[place, np.arange(len(natural))])

    leader, some_dead = turns >> 8 & 255, living != ALL_SEATS
    chosen = living & -living != 1 << leader % len(SEATS)  # and not merely the first living seat
    return [rows[~right]], [
        Passed("deal.order", rows, turns, sets),
        *(Passed("deal.leader", rows[some], leader[some], sets[some]) for some in (chosen, ~chosen)),
        Passed("deal.dead_seats", rows[some_dead], living[some_dead], sets[some_dead]),
        Passed("deal.draw", rows[natural], card[natural], sets[natural]),
    ]


@lru_cache(4)
def _orders(rules: Rules) -> tuple[Array, Array]:
    """By leader and living seats: the turns as a record holds them, and the user's place among them."""
    orders, places = np.zeros((2, len(SEATS), len(SEATS_OF)), np.int64)
    for leader in SEATS:
        for seats, living in enumerate(SEATS_OF):
            order = deal.order_of(leader, living, rules)
            orders[leader, seats] = int.from_bytes(bytes([len(order)]) + order, "little")
            places[leader, seats] = deal.place_of_user(order, living, rules) if USER in living else 0
    return orders, places


def _leaders(steps: StepTable, rows: Array, living: Array) -> Array:
    """By seat, and then by draw: whether it may be dealt first."""
    rules, before = steps.rules, rows - 1
    tables = np.stack([steps.conditions("ai_tables", before, 4 * place) for place in range(len(SEATS) - 1)])
    rivals = np.where(living & _SEAT_BITS[1:], cards.table_strength(tables, rules), -1)
    to_beat, user_lives = rivals.max(axis=0), steps.user_lives[before]
    shown, stored = steps.cards("face_up", before), steps.conditions("table", before)
    true = cards.table_strength(cards.evaluate(shown, rules), rules)
    claimed = np.where(stored & _NEGATIVE, true, cards.table_strength(stored, rules))
    leaders: Array = np.array(SEATS)[:, None] == rivals.argmax(axis=0) + 1
    leaders &= ~user_lives | (true < to_beat) | (claimed < to_beat)
    leaders[USER] = user_lives & ((true >= to_beat) | (claimed >= to_beat))
    leaders &= (to_beat >= 0) & ((shown > 0) | ~user_lives) & ~(tables & _NEGATIVE).any(axis=0)
    if rules.leader_chosen == "once":
        in_first_set = steps.set[rows] == 1
        chosen_at = np.maximum.accumulate(np.arange(len(rows)) * in_first_set)
        same_game = steps.game[rows[chosen_at]] == steps.game[rows]
        leaders = leaders[:, chosen_at] & same_game & in_first_set[chosen_at]
    return leaders


class Ratings:
    """What `table` and `mine` held, beside what they should."""

    def __init__(self, steps: StepTable) -> None:
        self._steps = steps
        tables = np.flatnonzero((steps.kind == wire.VERIFY_CARDS) & steps.user_lives)
        whole = ~np.array([game.case.laid_out for game in steps.games]) & steps.rules.mine_at_showdown
        mine = steps.last[whole & steps.user_lives[steps.last - 1]]
        self.rows = np.concatenate([tables, mine])
        self.of_mine = np.arange(len(self.rows)) >= len(tables)
        self.cards = np.concatenate([steps.cards("face_up", tables), steps.cards("hand", mine - 1)])
        self.observed = np.concatenate([steps.conditions("table", tables), steps.conditions("mine", mine)])
        self.expected = cards.evaluate(self.cards, steps.rules)
        self._doubted = np.append(
            steps.faults_in(wire.VERIFY_CARDS, wire.SHOW_RESULT), self.rows[self.cards == 0]
        )

    def votes_for_top_suit(self) -> tuple[int, list[TracedGame]]:
        """Those of the usual games, and the games that are left."""
        left = self._steps.unusual | self._steps.games_with(self._doubted)
        names = field(self.expected, NAME), field(self.observed, NAME)
        straight = (names[0] == Combination.STRAIGHT) & (names[1] == Combination.STRAIGHT)
        voting = straight & ~left[self._steps.game[self.rows]]
        lowest, said = self.expected[voting], field(self.observed[voting], cards.SHAPE)
        top = cards.with_top_suit(lowest, self.cards[voting])
        votes = np.sum(said == field(top, cards.SHAPE)) - np.sum(said == field(lowest, cards.SHAPE))
        return int(votes), self._steps.listed(left)

    def prove(self, top_suit: bool) -> list[TracedGame]:
        expected = cards.with_top_suit(self.expected, self.cards) if top_suit else self.expected
        names, sizes = field(expected, NAME), size_of(self.cards)
        right = (expected ^ self.observed) & cards.COMPARED[names] == 0
        passes = []
        for member, own in ((hand.TABLE, ~self.of_mine), (hand.MINE, self.of_mine)):
            channels = [(member, size) for size in range(HAND_SIZE + 1)]
            for name, item in enumerate(hand.ITEMS):
                some = np.flatnonzero(own & (names == name))
                passes.append(Passed(item, self.rows[some], expected[some], sizes[some], channels))
        return self._steps.settle([self._doubted, self.rows[~right]], passes)


def prove_money(steps: StepTable) -> list[TracedGame]:
    kind, purse, bank = steps.kind, steps.money[USER], steps.bank
    later = np.array([game.earlier is not None for game in steps.games])
    doubted = [steps.faults_in(wire.FIRST_DRAW, wire.GO_OR_DIE)]
    doubted.append(steps.first[~later & (purse[steps.first] != STARTING_MONEY)])

    opening = np.flatnonzero(np.isin(kind, money.OPENING) & ~steps.revived)
    dealt = opening[kind[opening] == wire.FIRST_DRAW]
    doubted.append(opening[(steps.money[:, opening] != steps.money[:, opening - 1]).any(axis=0)])
    doubted.append(dealt[bank[dealt] != 0])
    opening, dealt = opening[later[steps.game[opening]]], dealt[later[steps.game[dealt]]]

    rows = np.flatnonzero(~np.isin(kind, money.OPENING + money.NOT_JUDGED) & ~steps.revived)
    paid, banked = purse[rows - 1] - purse[rows], bank[rows] - bank[rows - 1]
    in_turn = steps.user_lives[rows - 1] & (steps.set[rows] > 0)
    deciding = (kind[rows] == wire.GO_OR_DIE) & steps.user_lives[rows - 1]
    doubted.append(rows[~in_turn & ((paid != 0) | (banked != 0))])
    doubted.append(rows[~deciding & (steps.name[rows] != steps.name[rows - 1])])

    # The first stake may be paid in `draw`, so what moves is summed over each set.
    starts_set = (kind[rows] == wire.DRAW) | (np.diff(steps.game[rows], prepend=-1) > 0)
    start = np.maximum.accumulate(np.arange(len(rows)) * starts_set)
    paid, banked = ((moved.cumsum() - (moved.cumsum() - moved)[start])[deciding] for moved in (paid, banked))
    rows = rows[deciding]
    sets, goes = steps.set[rows], steps.name[rows] == USER
    stake = np.array([steps.rules.stake(number) for number in _SETS])[sets] * goes
    allowed = np.where(goes, sets > 0, ~steps.user_lives[rows] & (sets != 1))
    doubted.append(rows[~allowed | (paid != stake) | (banked != stake)])

    purses = np.dot([1 << 16 * seat for seat in SEATS], steps.money[:, opening])
    return steps.settle(
        doubted,
        [
            Passed("series.bank", dealt, purse[dealt], channels=_NO_CHANNEL, aided=False),
            Passed("series.money", opening, purses, channels=_NO_CHANNEL, aided=False),
            Passed("money.stakes", rows[goes], stake[goes], sets[goes]),
            Passed("money.dying", rows[goes], steps.name[rows[goes]], sets[goes]),
        ],
    )


class Showdowns:
    """Each game's last step. The arrays with two axes go by seat, and then by game."""

    def __init__(self, steps: StepTable) -> None:
        self._steps, before = steps, steps.last - 1
        self.hands, self.living = steps.hands(before), steps.living(before)
        self.lives = self.living & _SEAT_BITS > 0
        self.conditions = cards.evaluate(self.hands.ravel(), steps.rules).reshape(self.hands.shape)
        strengths = cards.showdown_strength(self.conditions, self.hands, steps.rules)
        self.winner, self._runner_up = np.argsort(-strengths * self.lives, axis=0, kind="stable")[:2]
        self.best = self.of_seat(self.conditions, self.winner)
        due = steps.bank[before] * (np.array(SEATS)[:, None] == self.winner)
        paid = (steps.money[:, steps.last] - steps.money[:, before] == due).all(axis=0)
        sound = self.hands.all(axis=0) & (self.living > 0) & (steps.bank[before] > 0)
        returned = ~steps.games_with(steps.faults_in(wire.SHOW_RESULT))
        self.paid_rightly = paid & sound & returned & ~steps.unusual

    @staticmethod
    def of_seat(values: Array, seats: Array) -> Array:
        return values[seats, np.arange(len(seats))]

    def prove(self) -> list[TracedGame]:
        rows, winner, best = self._steps.last, self.winner, self.best
        contested = size_of(self.living) > 1
        payee = np.where(contested, 1 + (winner == USER), 0)
        passes = [
            Passed(
                "money.payout", rows, winner, payee, (showdown.ALONE, showdown.AI_WINS, showdown.USER_WINS)
            )
        ]

        contenders = (showdown.AIS_CONTEND, showdown.USER_CONTENDS)
        user_contends = (winner == USER) | (self._runner_up == USER)
        differences = best ^ self.of_seat(self.conditions, self._runner_up)
        for item, decides in (
            (showdown.CATEGORY, field(differences, NAME) > 0),
            (showdown.NUMBER, field(differences, NUM) > 0),
            (showdown.SECOND_PAIR, field(differences, PAIR) > 0),
            (showdown.STRAIGHT, field(best, NAME) == Combination.STRAIGHT),
            (showdown.SUIT, True),
        ):
            some, contested = contested & decides, contested & np.logical_not(decides)
            passes.append(Passed(item, rows[some], winner[some], user_contends[some], contenders))
        some = (~self.lives & (self.conditions > best)).any(axis=0)
        passes.append(Passed(showdown.LIVING, rows[some], winner[some], winner[some] == USER, contenders))
        return self._steps.settle([rows[~self.paid_rightly]], passes)


def prove_fair_play(steps: StepTable) -> list[TracedGame]:
    """Also that the calls owed to the AIs were made."""
    rows = np.flatnonzero(np.isin(steps.kind, list(FUNCTIONS)))
    kind = steps.kind[rows]
    allowed = np.array([fair_play.ALLOWED.get(each, 0) for each in range(wire.START)], np.uint8)
    wrong = (steps.column("called")[rows] & ~allowed[kind] > 0) | (steps.column("off_seat")[rows] > 0)
    ai_money = steps.money[1:]
    wrong |= (ai_money[:, 1:] != ai_money[:, :-1]).any(axis=0)[rows - 1] & (kind != wire.SHOW_RESULT)
    size, calls, early = (steps.column("turns", skip=place)[rows] for place in range(3))
    wrong |= (size == 2) & (kind != wire.DRAW) & ((calls != 1) | (early > 0))
    items, alike = (fair_play.GET_MINE, fair_play.COURSE_CALLS), np.zeros(len(steps.games))
    passes = [Passed(item, steps.first, alike, channels=_NO_CHANNEL, aided=False) for item in items]
    return steps.settle([rows[wrong]], passes)
