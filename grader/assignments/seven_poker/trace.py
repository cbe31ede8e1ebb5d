"""Reads what a driver wrote. The student's process could write on it, so nothing here is trusted."""

import re
from collections.abc import Container, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import accumulate, pairwise, repeat
from struct import calcsize
from typing import NamedTuple

from grader.assignments.seven_poker import wire
from grader.assignments.seven_poker.cases.case import PokerCase
from grader.assignments.seven_poker.codes import condition_of
from reference.seven_poker.hands import Condition
from reference.seven_poker.rules import LAST_SET, SEATS, USER, Rules


class Step(NamedTuple):
    """The state after one call. `wire` names the values."""

    kind: int
    set: int
    ending: int
    aid: int
    notes: int
    called: int
    off_seat: int
    # In a draw: the seats that took a card, with 0 wherever the student's own code did.
    # In a step that owes a call for the AIs: how many were made, and whether the first came too early.
    turns: bytes
    text_size: int
    detail_size: int
    deck_size: int
    deck: bytes  # only around a shuffle or a deal
    hand: bytes
    face_up: bytes
    name: int
    living_ais: int  # one bit a seat
    user_money: int
    money_1: int
    money_2: int
    money_3: int
    bank: int
    table: bytes
    mine: bytes
    ai_tables: bytes
    hand_1: bytes
    hand_2: bytes
    hand_3: bytes

    @property
    def living(self) -> tuple[int, ...]:
        return SEATS_OF[self.living_ais & 0b1110 | (self.name != wire.DEAD)]

    @property
    def hands(self) -> tuple[bytes, ...]:
        return (self.hand, self.hand_1, self.hand_2, self.hand_3)

    @property
    def money(self) -> tuple[int, ...]:
        return (self.user_money, self.money_1, self.money_2, self.money_3)

    def table_of(self, seat: int) -> bytes:
        return self.table if seat == USER else self.ai_tables[4 * seat - 4 : 4 * seat]


SEATS_OF = [tuple(seat for seat in SEATS if mask >> seat & 1) for mask in range(16)]


def _fields() -> dict[str, slice]:
    codes: list[str] = []
    for count, code in re.findall(r"(\d*)([a-zA-Z])", wire.RECORD.format):
        codes += [count + code] if code in "sp" else [code] * int(count or 1)
    ends = accumulate(map(calcsize, codes), initial=0)
    return {name: slice(*span) for name, span in zip(Step._fields, pairwise(ends), strict=True)}


FIELDS = _fields()  # where each lies in a record
_SIZE = wire.RECORD.size
_LAST_AID: int = FIELDS["aid"].start - _SIZE
_START = re.compile(bytes([wire.START]))


@dataclass(eq=False)
class TracedGame:
    """Most games are judged in bulk, from their `records`, so `steps` are made only when asked for."""

    case: PokerCase
    rules: Rules
    records: memoryview
    text: bytes  # what its steps printed, each followed by its detail
    earlier: "TracedGame | None"  # the game before it on the same objects
    events: Sequence[int]  # the calls that have a note or did not return

    @cached_property
    def steps(self) -> list[Step]:
        # Several times faster than Step(*fields).
        return list(map(tuple.__new__, repeat(Step), wire.RECORD.iter_unpack(self.records)))

    @property
    def length(self) -> int:
        return len(self.records) // _SIZE

    @property
    def aid(self) -> int:
        """That of its last step, without making the step."""
        return self.records[_LAST_AID]

    @cached_property
    def last(self) -> Step:
        return self.step(self.length - 1)

    @cached_property
    def _offsets(self) -> list[int]:
        return list(accumulate([step.text_size + step.detail_size for step in self.steps], initial=0))

    def step(self, index: int) -> Step:
        """One step, without making the others."""
        if "steps" in self.__dict__:
            return self.steps[index]
        return tuple.__new__(Step, wire.RECORD.unpack_from(self.records, index * _SIZE))

    def steps_of(self, *kinds: int) -> list[tuple[int, Step]]:
        """These steps and their places, without making the others."""
        all_kinds = self.records[FIELDS["kind"].start :: _SIZE].tolist()
        return [(index, self.step(index)) for index, kind in enumerate(all_kinds) if kind in kinds]

    def condition_of(self, cards: bytes) -> Condition:
        return condition_of(cards, self.rules.ace_low_straight)

    def printed(self, index: int) -> bytes:
        start = self._offsets[index]
        return self.text[start : start + self.steps[index].text_size]

    def detail(self, index: int) -> str:
        """What the driver could tell of a fault."""
        start = self._offsets[index] + self.steps[index].text_size
        return self.text[start : start + self.steps[index].detail_size].decode(errors="replace")

    def series(self) -> list[PokerCase]:
        """The cases of its series, up to this one."""
        cases, game = [self.case], self.earlier
        while game:
            cases.append(game.case)
            game = game.earlier
        return cases[::-1]


def events_in(games: Iterable[TracedGame]) -> Iterator[tuple[TracedGame, int, Step]]:
    """The calls that have a note or did not return, which most games lack."""
    return ((game, at, game.step(at)) for game in games for at in game.events)


@dataclass
class Trace:
    games: list[TracedGame] = field(default_factory=list)
    changed_constants: str = ""
    start_up_error: str = ""
    ending: str = ""  # of the whole run
    errors: str = ""  # its standard error


def read_trace(output: bytes, cases: Sequence[PokerCase], rules: Rules, starts: Container[int] = ()) -> Trace:
    """`starts` numbers the games that begin a series, since a block may hold several."""
    trace = Trace()
    next_game = 0
    for magic, first, records, text in _blocks(output):
        if magic == wire.HEAD:
            trace.changed_constants = text.decode(errors="replace")
        elif magic == wire.FAIL:
            trace.start_up_error = text.decode(errors="replace")
        elif first >= next_game:
            games = list(_games(output, records, text, cases[first:], rules))
            for number, game in enumerate(games, first):
                game.earlier = None if number in starts else game.earlier
            trace.games += games
            next_game = first + len(games)
    return trace


def _blocks(output: bytes) -> Iterator[tuple[bytes, int, slice, bytes]]:
    position = 0
    while 0 <= (position := output.find(wire.PLAY[:4], position)) <= len(output) - wire.BLOCK_HEAD.size:
        magic, first, count, text_size = wire.BLOCK_HEAD.unpack_from(output, position)
        start = position + wire.BLOCK_HEAD.size
        middle = start + count * _SIZE
        if magic not in (wire.HEAD, wire.FAIL, wire.PLAY) or middle + text_size > len(output):
            position += 1
            continue
        position = middle + text_size
        yield magic, first, slice(start, middle), output[middle:position]


def _games(
    output: bytes, records: slice, text: bytes, cases: Sequence[PokerCase], rules: Rules
) -> Iterator[TracedGame]:
    def column(field: str, byte: int = 0) -> bytes:
        return output[records.start + FIELDS[field].start + byte : records.stop : _SIZE]

    kinds, sets, endings, notes = map(column, ("kind", "set", "ending", "notes"))
    (text_low, detail_low), (text_high, detail_high) = (
        (column("text_size", byte), column("detail_size", byte)) for byte in (0, 1)
    )

    def text_size(own: slice) -> int:
        return sum(text_low[own] + detail_low[own]) + 256 * sum(text_high[own] + detail_high[own])

    starts = [found.start() for found in _START.finditer(kinds)]
    sound = min(map(_sound_length, (kinds, sets, endings), (wire.START, LAST_SET, wire.OUT_OF_MEMORY)))
    eventful = any(endings + notes)
    view, game = memoryview(output)[records], None
    offset = text_size(slice(starts[0])) if starts else 0
    for case, (start, end) in zip(cases, pairwise([*starts, len(kinds)]), strict=False):
        if end > sound:
            return
        events = [at - start for at in range(start, end) if endings[at] or notes[at]] if eventful else ()
        printed = text[offset : (offset := offset + text_size(slice(start, end)))]
        yield (game := TracedGame(case, rules, view[start * _SIZE : end * _SIZE], printed, game, events))


def _sound_length(column: bytes, highest: int) -> int:
    """How many values come before the first that is too high."""
    return len(column) - len(column.lstrip(bytes(range(highest + 1))))
