"""Proves printouts true and complete. All are split into cards at once, and each layout is read once.

A proof may doubt a right printout, but must pass none that `OutputReader` finds fault with.
"""

from collections import defaultdict
from collections.abc import Collection, Sequence
from functools import cached_property
from itertools import count
from typing import AnyStr

import numpy as np

from grader.assignments.seven_poker import wire
from grader.assignments.seven_poker.bulk import cards
from grader.assignments.seven_poker.bulk.cards import BITS, NAME, Array, field, size_of
from grader.assignments.seven_poker.bulk.state import Showdowns
from grader.assignments.seven_poker.bulk.steps import Passed, StepTable
from grader.assignments.seven_poker.codes import encode
from grader.assignments.seven_poker.judge.printing import CARDS, TABLE, WINNER
from grader.assignments.seven_poker.output.layout import Layout
from grader.assignments.seven_poker.output.reading import MOST_BYTES, OutputReader
from grader.assignments.seven_poker.output.tokens import plain_text
from grader.assignments.seven_poker.trace import TracedGame
from reference.seven_poker.hands import Combination
from reference.seven_poker.rules import SEATS, USER

# No card, word or escape reaches across this, and no printout that is read holds a zero byte.
_BREAK = "\n\0\n"
_CARD = "C"  # stands for a card in plain text, which has no capitals
_SAMPLE = 20  # printouts from which the notation is guessed
_MOST_PADDING = 8
_NOBODY, _STRANGER = -1, len(SEATS)  # the seat of a row that names none, or none at the table
_NO_NAME = -1
_EVERY_NAME = (1 << len(Combination)) - 1


class Printouts:
    """What some steps printed, read in their usual notation. Arrays go by printout, or by row of cards."""

    def __init__(self, steps: StepTable, rows: Array, reader: OutputReader) -> None:
        self._reader = reader
        text, (starts, ends) = steps.text, steps.text_spans
        spans = zip(starts[rows].tolist(), ends[rows].tolist(), strict=True)
        printed, self._printed = _numbered([text[start:end] for start, end in spans])
        fit = [len(each) <= MOST_BYTES and 0 not in each and 0xFF not in each for each in printed]
        printed = [each if is_fit else b"" for each, is_fit in zip(printed, fit, strict=True)]
        self._text = plain_text(_BREAK.encode().join(printed))
        self._notation = reader.notation_of(plain_text(b"\n".join(printed[:: len(printed) // _SAMPLE + 1])))

        parts = reader.lexicon.notations[self._notation].split(self._text)
        self._outlines, outline = _numbered(_unpadded(_CARD.join(parts[::2])).split(_BREAK))
        self.layouts = [reader.layout(*each.split(_CARD)) for each in self._outlines]
        self._layout = outline[self._printed]
        counts = np.array([each.count(_CARD) for each in self._outlines])[outline]
        self.count = counts[self._printed]  # of cards
        self.fit = np.array(fit, bool)[self._printed]
        self.fit &= self.spread([not layout.other_cards for layout in self.layouts], bool)
        words, word = _numbered(parts[1::2])
        bits = BITS[list(encode(map(reader.lexicon.card, words)))][word]
        self._read_rows(bits, _starts(counts)[self._printed])

    def spread(self, by_layout: Sequence[object], kind: type = np.int64) -> Array:
        values: Array = np.array(by_layout, kind)[self._layout]
        return values

    def _read_rows(self, bits: Array, first_cards: Array) -> None:
        """A row's cards follow one another, unless the layout has cards in another notation."""
        known = [[] if layout.other_cards else layout.rows for layout in self.layouts]
        facts = [
            (
                row.places[0],
                len(row.places),
                _NOBODY if row.seat is None else row.seat if row.seat in SEATS else _STRANGER,
                _NO_NAME if row.combination is None else row.combination,
                row.describes,
            )
            for rows in known
            for row in rows
        ]
        lengths = np.array(list(map(len, known)), np.int64)
        own = lengths[self._layout]
        self.printout = np.repeat(np.arange(len(own)), own)  # of each row
        places = np.arange(own.sum()) + (_starts(lengths)[self._layout] - _starts(own))[self.printout]
        first, size, self.seat, self.named, describes = np.array(facts, np.int64).reshape(-1, 5)[places].T
        self.describes = describes > 0
        first += first_cards[self.printout]
        # The sum of a row's bits is their set, and has fewer bits than the row if a card repeats.
        sums = np.append(0, bits.cumsum())
        self.cards = sums[first + size] - sums[first]
        self.fit &= ~self.any((self.cards <= 0) | (size_of(self.cards) != size))

    def any(self, by_row: Array) -> Array:
        found = np.zeros(len(self.fit), bool)
        found[self.printout[by_row]] = True
        return found

    def cards_in(self, rows: Array | slice = slice(None)) -> Array:
        found = np.zeros(len(self.fit), np.int64)
        np.bitwise_or.at(found, self.printout[rows], self.cards[rows])
        return found

    @cached_property
    def other_count(self) -> Array:
        """How many cards each holds if it is read in the other notation."""
        outlines = self._reader.lexicon.notations[1 - self._notation].sub(_CARD, self._text).split(_BREAK)
        counts: Array = np.array([outline.count(_CARD) for outline in outlines])[self._printed]
        return counts

    def surely_read(self) -> Array:
        """Beside words that were not read, the other notation must not find more cards."""
        other = self._reader.lexicon.notations[1 - self._notation]
        # It can do so only with a suit from between the cards, which may pair with the rank of one.
        doubtful = self.spread(
            [
                bool(layout.unknown and other.search(outline.replace(_CARD, "2\n2")))
                for layout, outline in zip(self.layouts, self._outlines, strict=True)
            ],
            bool,
        )
        return self.fit & ~(doubtful & (self.other_count > self.count)) if doubtful.any() else self.fit


def _unpadded(outlines: str) -> str:
    """Cards that are aligned in columns would otherwise give nearly every printout a layout of its own."""
    for _ in range(_MOST_PADDING):
        if f"  {_CARD}" not in outlines:
            break
        outlines = outlines.replace(f"  {_CARD}", f" {_CARD}")
    return outlines


def _numbered(texts: list[AnyStr]) -> tuple[list[AnyStr], Array]:
    """The different texts, and the place of each text among them."""
    places: dict[AnyStr, int] = defaultdict(count().__next__)
    found = np.fromiter(map(places.__getitem__, texts), np.int64, len(texts))
    return list(places), found


def _starts(lengths: Array) -> Array:
    starts: Array = lengths.cumsum() - lengths
    return starts


def prove_tables(steps: StepTable, reader: OutputReader) -> list[TracedGame]:
    """Also that no other call before the result prints a hidden card."""
    (starts, ends), usual = steps.text_spans, ~steps.unusual[steps.game]
    is_table = (steps.kind == wire.SHOW_TABLE) & steps.user_lives
    rows = np.flatnonzero(is_table & usual)
    tables, face_up = Printouts(steps, rows, reader), steps.cards("face_up", rows)
    right = tables.surely_read() & (face_up > 0) & (tables.cards_in() == face_up)
    right &= ~tables.any(tables.seat > USER)
    if (naming := tables.named > 0).any():
        names = field(cards.evaluate(face_up, steps.rules), NAME)
        right &= ~tables.any(naming & (tables.named < names[tables.printout]))

    others = np.flatnonzero((ends > starts) & ~is_table & (steps.kind != wire.SHOW_RESULT) & usual)
    remarks = Printouts(steps, others, reader)
    visible = steps.cards("face_up", others) * (steps.kind[others] != wire.SHUFFLE_DECK)
    harmless = remarks.fit & (remarks.other_count < np.maximum(remarks.count, 1))
    harmless &= remarks.cards_in() & ~visible == 0
    doubted = [steps.faults_in(wire.SHOW_TABLE), rows[~right], others[~harmless]]
    return steps.settle(doubted, [Passed(TABLE, rows, face_up, steps.set[rows])])


def prove_results(
    steps: StepTable, showdowns: Showdowns, reader: OutputReader, misjudged: Collection[int]
) -> list[TracedGame]:
    """Where the right seat was paid. `misjudged` is as for `judge_results`."""
    games = np.flatnonzero(showdowns.paid_rightly)
    rows, winner, living = steps.last[games], showdowns.winner[games], showdowns.living[games]
    everyone, names = showdowns.hands[:, games], field(showdowns.conditions[:, games], NAME)
    hands, name = everyone * showdowns.lives[:, games], field(showdowns.best[games], NAME)
    results = Printouts(steps, rows, reader)
    claims = results.spread(list(map(_claims, results.layouts))).reshape(len(rows), 4 + len(SEATS)).T
    in_order, said_dead, said_winner, said_name = claims[:4]

    right = results.surely_read() & (results.cards_in() & ~np.bitwise_or.reduce(hands) == 0)
    for seat in SEATS:
        right &= results.cards_in((results.seat == seat) & ~results.describes) == hands[seat]
    right &= ~results.any((results.seat == _STRANGER) & ~results.describes)
    right &= (in_order > 0) & (said_dead & living == 0) & (said_winner == winner)
    right &= (said_name == name) | np.isin(name, list(misjudged))
    right &= ((claims[4:] >> names & 1 > 0) | (hands == 0)).all(axis=0)
    if (naming := (results.named != _NO_NAME) & ~results.describes).any():
        right &= ~results.any(
            naming & (results.named != field(cards.evaluate(results.cards, steps.rules), NAME))
        )

    doubted = np.setdiff1d(steps.last, rows[right], assume_unique=True)
    user_lives, channels = living >> USER & 1, (False, True)
    passes = [Passed(CARDS, rows, showdowns.of_seat(hands, winner), user_lives, channels)]
    # By name, since `judge_results` must see each one that is ever printed rightly.
    for some in (name == each for each in Combination):
        passes.append(Passed(WINNER, rows[some], winner[some], user_lives[some], channels))
    return steps.settle([doubted], passes)


def _claims(layout: Layout) -> tuple[int, ...]:
    """Whether the seats are in order, the dead, the winner, its combination, and each seat's combinations."""
    seats = list(dict.fromkeys(row.seat for row in layout.rows if row.seat is not None))
    said = layout.said_to_have
    return (
        seats == sorted(seats),
        sum(1 << seat for seat in SEATS if seat in layout.said_dead),
        next((seat for seat in SEATS if layout.winners == [seat]), _NOBODY),
        layout.combinations[0] if len(set(layout.combinations)) == 1 else _NO_NAME,
        *(sum(1 << name for name in said[seat]) if seat in said else _EVERY_NAME for seat in SEATS),
    )
