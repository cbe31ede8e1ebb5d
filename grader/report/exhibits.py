"""Lays out exhibits for the page and the terminal alike: cards' faces, and texts side by side."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from difflib import SequenceMatcher
from itertools import groupby, zip_longest

from grader.model.messages import Message, msg
from grader.report.text import lines_of

_SUITS = {
    "S": ("♠", msg("spades")),
    "D": ("♦", msg("diamonds")),
    "H": ("♥", msg("hearts")),
    "C": ("♣", msg("clubs")),
}


@dataclass(frozen=True)
class Face:
    rank: str
    symbol: str
    red: bool
    name: Message


def face_of(card: str) -> Face | None:
    """None for anything but a suit letter and a rank, which is then shown as it is."""
    if not re.fullmatch("[SDHC]([2-9JQKA]|10)", card):
        return None
    symbol, suit = _SUITS[card[0]]
    return Face(card[1:], symbol, card[0] in "DH", msg("{rank} of {suit}", rank=card[1:], suit=suit))


CONTEXT = 3
# Matching is quadratic at worst, and a runaway program prints without end.
MOST_LINES = 400
MOST_WORDS = 200

Words = tuple[tuple[str, bool], ...]  # pieces of a line, and whether each differs


@dataclass(frozen=True)
class DiffRow:
    expected: Words | None
    observed: Words | None
    same: bool = False


@dataclass(frozen=True)
class DiffRun:
    """Neighbouring rows. A long run of equal lines is folded away."""

    rows: tuple[DiffRow, ...]
    folded: bool = False


@dataclass(frozen=True)
class SideBySide:
    runs: tuple[DiffRun, ...]
    agreement: Message | None  # what to say when no line differs
    skipped_before: int
    skipped_after: int


def side_by_side(expected: str, observed: str) -> SideBySide:
    left, right = lines_of(expected), lines_of(observed)
    agreement = msg("No difference.") if expected == observed else msg("Only the line ends differ.")
    same, longest = left == right, max(len(left), len(right))
    # A text too long to show whole is shown from near its first difference.
    first = next((at for at, (a, b) in enumerate(zip_longest(left, right)) if a != b), 0)
    start = max(0, first - MOST_LINES // 2) if longest > MOST_LINES else 0
    left, right = left[start : start + MOST_LINES], right[start : start + MOST_LINES]
    runs = tuple(run for run in _runs(left, right) if run.rows)
    return SideBySide(runs, agreement if same else None, start, max(0, longest - start - MOST_LINES))


def _runs(left: list[str], right: list[str]) -> Iterator[DiffRun]:
    changes = SequenceMatcher(None, left, right, autojunk=False).get_opcodes()
    for index, (change, start, end, other_start, other_end) in enumerate(changes):
        if change != "equal":
            pairs = _paired(left[start:end], right[other_start:other_end])
            yield DiffRun(tuple(_changed(expected, observed) for expected, observed in pairs))
            continue
        rows = tuple(DiffRow(((line, False),), ((line, False),), same=True) for line in left[start:end])
        head = CONTEXT if index > 0 else 0
        tail = len(rows) - (CONTEXT if index < len(changes) - 1 else 0)
        if len(changes) > 1 and tail - head > CONTEXT:
            yield from (DiffRun(rows[:head]), DiffRun(rows[head:tail], folded=True), DiffRun(rows[tail:]))
        else:
            yield DiffRun(rows)


def _paired(left: list[str], right: list[str]) -> Iterator[tuple[str | None, str | None]]:
    """Where one side has lines to spare, those least like the other side's next line stand alone."""
    longer, shorter = (left, right) if len(left) > len(right) else (right, left)
    partners: list[str | None] = []
    for index, line in enumerate(shorter):
        words = set(line.split())
        choices = longer[len(partners) : len(longer) - len(shorter) + index + 1]
        likeness = [len(words.intersection(choice.split())) for choice in choices]
        partners += [None] * likeness.index(max(likeness)) + [line]
    return zip_longest(longer, partners) if longer is left else zip_longest(partners, longer)


def _changed(expected: str | None, observed: str | None) -> DiffRow:
    left, right = (re.findall(r"\w+|\s+|.", line or "") for line in (expected, observed))
    kept_left: set[int] = set()
    kept_right: set[int] = set()
    matcher = SequenceMatcher(None, left[:MOST_WORDS], right[:MOST_WORDS], autojunk=False)
    for start, other_start, size in matcher.get_matching_blocks():
        kept_left.update(range(start, start + size))
        kept_right.update(range(other_start, other_start + size))
    return DiffRow(
        None if expected is None else _marked(left, kept_left),
        None if observed is None else _marked(right, kept_right),
    )


def _marked(words: list[str], kept: set[int]) -> Words:
    runs = groupby(enumerate(words), key=lambda word: word[0] not in kept)
    return tuple(("".join(word for _, word in run), differs) for differs, run in runs)
