"""Reads what a driver wrote. The student's process could write on it, so nothing here is trusted."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import accumulate, repeat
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
        return _SEATS_OF[self.living_ais & 0b1110 | (self.name != wire.DEAD)]

    @property
    def hands(self) -> tuple[bytes, ...]:
        return (self.hand, self.hand_1, self.hand_2, self.hand_3)

    @property
    def money(self) -> tuple[int, ...]:
        return (self.user_money, self.money_1, self.money_2, self.money_3)

    def table_of(self, seat: int) -> bytes:
        return self.table if seat == USER else self.ai_tables[4 * seat - 4 : 4 * seat]


_SEATS_OF = [tuple(seat for seat in SEATS if mask >> seat & 1) for mask in range(16)]


@dataclass(eq=False, slots=True)
class TracedGame:
    case: PokerCase
    rules: Rules
    steps: list[Step]
    earlier: "TracedGame | None"  # the game before it in the same process
    eventful: bool  # some call has a note, or did not return
    _text: bytes
    _offsets: Sequence[int]

    def condition_of(self, cards: bytes) -> Condition:
        return condition_of(cards, self.rules.ace_low_straight)

    def printed(self, index: int) -> bytes:
        start = self._offsets[index]
        return self._text[start : start + self.steps[index].text_size]

    def detail(self, index: int) -> str:
        """What the driver could tell of a fault."""
        start = self._offsets[index] + self.steps[index].text_size
        return self._text[start : start + self.steps[index].detail_size].decode(errors="replace")

    def series(self) -> list[PokerCase]:
        """The cases of its process, up to this one."""
        cases, game = [self.case], self.earlier
        while game:
            cases.append(game.case)
            game = game.earlier
        return cases[::-1]


def events_in(games: Iterable[TracedGame]) -> Iterator[tuple[TracedGame, int, Step]]:
    """The calls that have a note or did not return, which most games lack."""
    for game in games:
        if game.eventful:
            yield from ((game, at, step) for at, step in enumerate(game.steps) if step.notes or step.ending)


@dataclass
class Trace:
    games: list[TracedGame] = field(default_factory=list)
    changed_constants: str = ""
    start_up_error: str = ""
    ending: str = ""  # of the whole run
    errors: str = ""  # its standard error


def read_trace(output: bytes, cases: Sequence[PokerCase], rules: Rules) -> Trace:
    trace = Trace()
    next_game = 0
    for magic, first, records, text in _blocks(output):
        if magic == wire.HEAD:
            trace.changed_constants = text.decode(errors="replace")
        elif magic == wire.FAIL:
            trace.start_up_error = text.decode(errors="replace")
        elif first >= next_game:
            games = list(_games(records, text, cases[first:], rules))
            trace.games += games
            next_game = first + len(games)
    return trace


def _blocks(output: bytes) -> Iterator[tuple[bytes, int, bytes, bytes]]:
    position = 0
    while 0 <= (position := output.find(wire.PLAY[:4], position)) <= len(output) - wire.BLOCK_HEAD.size:
        magic, first, count, text_size = wire.BLOCK_HEAD.unpack_from(output, position)
        start = position + wire.BLOCK_HEAD.size
        middle = start + count * wire.RECORD.size
        if magic not in (wire.HEAD, wire.FAIL, wire.PLAY) or middle + text_size > len(output):
            position += 1
            continue
        position = middle + text_size
        yield magic, first, output[start:middle], output[middle:position]


def _games(records: bytes, text: bytes, cases: Sequence[PokerCase], rules: Rules) -> Iterator[TracedGame]:
    # Several times faster than Step(*fields).
    steps: list[Step] = list(map(tuple.__new__, repeat(Step), wire.RECORD.iter_unpack(records)))
    offsets = list(accumulate([step.text_size + step.detail_size for step in steps], initial=0))
    kinds, sets, endings, _, notes = (records[column :: wire.RECORD.size] for column in range(5))
    starts = [found.start() for found in re.finditer(bytes([wire.START]), kinds)]
    game = None
    for case, start, end in zip(cases, starts, [*starts[1:], len(steps)], strict=False):
        own = slice(start, end)
        if (
            max(kinds[own]) > wire.START
            or max(sets[own]) > LAST_SET
            or max(endings[own]) > wire.OUT_OF_MEMORY
        ):
            return
        eventful = any(endings[own] + notes[own])
        yield (game := TracedGame(case, rules, steps[own], game, eventful, text, offsets[own]))
