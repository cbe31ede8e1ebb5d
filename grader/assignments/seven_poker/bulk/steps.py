"""The steps of many games as arrays, with a row for each, and the counting of their passes."""

from collections.abc import Hashable, Iterable, Sequence
from functools import cached_property
from itertools import compress
from typing import NamedTuple

import numpy as np

from grader.assignments.seven_poker import wire
from grader.assignments.seven_poker.bulk.cards import Array, set_of
from grader.assignments.seven_poker.judge.checks import CheckLog
from grader.assignments.seven_poker.trace import FIELDS, TracedGame
from reference.seven_poker.rules import SEATS, USER, Rules

ALL_SEATS = (1 << len(SEATS)) - 1
_HARMLESS_NOTES = wire.READ_INPUT | wire.SEEDED_RAND
_HANDS = ("hand", "hand_1", "hand_2", "hand_3")
_MONEY = ("user_money", "money_1", "money_2", "money_3")
_DECK_ROOM = FIELDS["deck"].stop - FIELDS["deck"].start - 1


class Passed(NamedTuple):
    """The rows that pass an item, if their game is proved right."""

    item: str
    rows: Array
    answers: Array  # numbers that differ where the right answers do
    channel: Array | int = 0  # as a place in `channels`
    channels: Sequence[Hashable] = range(256)
    aided: bool = True  # whether the driver's help is recorded with it


class StepTable:
    def __init__(self, games: Sequence[TracedGame], rules: Rules, log: CheckLog) -> None:
        self.games, self.rules, self._log = games, rules, log
        self._records = b"".join([game.records for game in games])
        lengths = np.array([game.length for game in games])
        self.last = np.cumsum(lengths) - 1  # each game's last row
        self.first = self.last + 1 - lengths
        self.game = np.repeat(np.arange(len(games)), lengths)  # each row's game
        self.kind, self.set, self.aid = (self.column(name).copy() for name in ("kind", "set", "aid"))
        self.name = self.column("name", "i1").copy()
        self.user_lives = self.name != wire.DEAD
        self.revived = self.aid & wire.REVIVED > 0
        self._faults = np.flatnonzero(self.column("ending"))
        self._tags = list(dict.fromkeys(tags := [game.case.tag for game in games]))
        self._tag = np.array(list(map({tag: place for place, tag in enumerate(self._tags)}.get, tags)))

    def column(self, field: str, kind: str = "u1", skip: int = 0) -> Array:
        """A field of every record, read as this NumPy type from `skip` bytes into it."""
        start, size = FIELDS[field].start + skip, wire.RECORD.size
        return np.ndarray(len(self._records) // size, kind, self._records, start, size)

    def faults_in(self, *kinds: int) -> Array:
        """The rows of these steps that did not return."""
        faults: Array = self._faults[np.isin(self.kind[self._faults], kinds)]
        return faults

    def cards(self, field: str, rows: Array) -> Array:
        return set_of(self.column(field, "<i8")[rows])

    def hands(self, rows: Array) -> Array:
        """By seat, and then by row."""
        return np.stack([self.cards(field, rows) for field in _HANDS])

    def conditions(self, field: str, rows: Array, skip: int = 0) -> Array:
        return self.column(field, ">u4", skip)[rows].astype(np.int64)

    def living(self, rows: Array) -> Array:
        """One bit a seat."""
        seats: Array = self.column("living_ais")[rows] & ALL_SEATS - (1 << USER) | self.user_lives[rows]
        return seats.astype(np.int64)

    def decks(self, rows: Array) -> tuple[Array, Array]:
        """Their sizes, and their cards."""
        decks = self.column("deck", f"({_DECK_ROOM + 1},)u1")[rows]
        return np.minimum(decks[:, 0], _DECK_ROOM).astype(np.int64), decks[:, 1:]

    @cached_property
    def money(self) -> Array:
        """By seat, and then by row."""
        return np.array([self.column(field, "<i4") for field in _MONEY], np.int64)

    @cached_property
    def bank(self) -> Array:
        return self.column("bank", "<i4").astype(np.int64)

    @cached_property
    def text(self) -> bytes:
        return b"".join([game.text for game in self.games])

    @cached_property
    def text_spans(self) -> tuple[Array, Array]:
        """Where each row's printout starts and ends in `text`."""
        size = self.column("text_size", "<u2").astype(np.int64)
        whole = size + self.column("detail_size", "<u2")
        starts = np.cumsum(whole) - whole
        lengths = np.array([len(game.text) for game in self.games])
        ends = np.cumsum(lengths)
        starts += (ends - lengths - starts[self.first])[self.game]
        return starts, starts + size

    @cached_property
    def unusual(self) -> Array:
        """By game: whether the driver noted something amiss, or its steps are not those of a whole game."""
        odd = self.column("notes") & 255 - _HARMLESS_NOTES > 0
        odd[1:] |= self.revived[:-1] & ~self.revived[1:] & (self.kind[1:] != wire.START)
        results = self.kind == wire.SHOW_RESULT
        results[self.last] ^= True
        cut_off = self.text_spans[1] > np.cumsum([len(game.text) for game in self.games])[self.game]
        return self.games_with(np.flatnonzero(odd | results | cut_off))

    def games_with(self, rows: Array) -> Array:
        found = np.zeros(len(self.games), bool)
        found[self.game[rows]] = True
        return found

    def listed(self, chosen: Array) -> list[TracedGame]:
        return [self.games[number] for number in np.flatnonzero(chosen).tolist()]

    def settle(self, doubted: Iterable[Array], passes: Sequence[Passed]) -> list[TracedGame]:
        """Counts the passes of the games that have no doubted row, and gives the games that are left.

        For each item, the games with its lowest and its highest answer are left too, so that the
        step-by-step judge sees two answers that differ, if there are two.
        """
        left = self.unusual | self.games_with(np.concatenate(list(doubted)))
        for each in passes:
            if len(proved := np.flatnonzero(~left[self.game[each.rows]])):
                answers = each.answers[proved]
                left[self.game[each.rows[proved[[answers.argmin(), answers.argmax()]]]]] = True
        for each in passes:
            self._count(each, ~left)
        return self.listed(left)

    def _count(self, passed: Passed, proved: Array) -> None:
        games, tags = self.game[passed.rows], len(self._tags)
        aided = passed.aided & (self.aid[passed.rows] & 255 - self._log.harmless_aid > 0)
        keys = (np.asarray(passed.channel, np.int64) * 2 + aided) * tags + self._tag[games]
        counts = np.bincount(keys[proved[games]])
        for number, start in enumerate(range(0, len(counts), tags)):
            if any(by_tag := counts[start : start + tags].tolist()):
                situations = self._log.passes[passed.item, passed.channels[number // 2], number % 2 == 1]
                situations.update(dict(compress(zip(self._tags, by_tag, strict=False), by_tag)))
