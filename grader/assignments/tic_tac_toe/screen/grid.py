"""Finds the board on a screen, by where the marks of a few known moves appeared.

Two marks fix the spacing of rows and cells. The text around them is then the pattern by which every later
board is recognised, and a guess stands only if it reads each screen of those moves correctly.
"""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache, lru_cache
from itertools import islice, permutations, product
from typing import NamedTuple

from grader.assignments.tic_tac_toe.screen.display import Frame, columns
from grader.assignments.tic_tac_toe.screen.text import Vocabulary
from reference.tic_tac_toe.rules import EMPTY, Rules, marks_on

MOST_MARKS_TRIED = 40
Units = tuple[str, ...]


class Ruler(NamedTuple):
    """A way to cut lines into units, such that a board's cells may lie evenly spaced."""

    cut: Callable[[str], Units]
    by_character: bool


def _between(separators: str) -> Callable[[str], Units]:
    pattern = re.compile(f"([{separators}]+)")
    return lambda line: tuple(piece.strip(" '\"_") for piece in pattern.split(line))


# The later ones serve where a mark is not as wide as the empty cell that it replaces.
RULERS = (
    Ruler(columns, by_character=True),
    Ruler(tuple, by_character=True),
    Ruler(_between("|│┃║｜¦!"), by_character=False),
    Ruler(_between(r"\[\](){}<>"), by_character=False),
    Ruler(_between(r"\[\],;:"), by_character=False),
    Ruler(lambda line: tuple(line.split()), by_character=False),
)


class Orientation(NamedTuple):
    """How the order in which a program counts its cells lies on the screen."""

    swapped: bool = False  # the row comes first, or the cells are counted down each column
    from_right: bool = False
    from_bottom: bool = False
    shifted: bool = False  # each mark lands one cell too far right and down

    def drawn(self, x: int, y: int, end: int) -> tuple[int, int]:
        """Where the cell typed as (x, y) appears, all from 0, if the last is `end`."""
        x, y = (y, x) if self.swapped else (x + self.shifted, y + self.shifted)
        return end - x if self.from_right else x, end - y if self.from_bottom else y

    def typed(self, x: int, y: int, end: int) -> tuple[int, int]:
        """The other way. A shift is a fault that no typing makes up for."""
        x, y = end - x if self.from_right else x, end - y if self.from_bottom else y
        return (y, x) if self.swapped else (x, y)


ORIENTATIONS = (
    *(Orientation(swapped, right, bottom) for right, swapped, bottom in product((False, True), repeat=3)),
    Orientation(shifted=True),
)


@dataclass(frozen=True)
class ScreenView:
    boards: tuple[str, ...]
    text: tuple[str, ...]  # the lines, less the boards

    @property
    def board(self) -> str | None:
        """A key to the cells, or the next game's board, has fewer marks than the one in play."""
        return max(reversed(self.boards), key=marks_on, default=None)


def _look(unit: str) -> str:
    """The same for all the cells' numbers, for all their letters, and for all that is blank."""
    return re.sub(r"[^\W\d]+", "a", re.sub(r"\d+", "0", unit.strip(" _")))


class Grid:
    def __init__(
        self,
        ruler: Ruler,
        block: Sequence[str],
        slots: range,
        orientation: Orientation,
        vocabulary: Vocabulary,
    ) -> None:
        """`block` is a board from its first row to its last, and `slots` its cells' places in a row."""
        self.orientation = orientation
        self.vocabulary = vocabulary
        self._ruler, self._slots, self._size = ruler, slots, len(slots)
        self._stride = (len(block) - 1) // (self._size - 1)
        margin = 2 if ruler.by_character else 0
        self._span = range(max(0, slots[0] - margin), slots[-1] + margin + 1)
        self._pattern = [self._units(line) for line in block]
        cells = (row[slot] for row in self._pattern[:: self._stride] for slot in slots)
        self._blanks = {_look(cell) for cell in cells if not vocabulary.mark(cell)}
        self._read_line = cache(self._cells_in)

    def read(self, frame: Frame) -> ScreenView:
        boards, text, top, height = [], list(frame.lines), 0, len(self._pattern)
        while top + height <= len(text):
            if (cells := self._block_at(frame.lines, top)) is None:
                top += 1
                continue
            boards.append(cells)
            text[top : top + height] = map(self._beside, text[top : top + height])
            top += height
        return ScreenView(tuple(boards), tuple(line for line in text if line.strip()))

    def is_regular(self) -> bool:
        """Whether all the rows look alike, which tells a board from the text around it."""
        rows = self._pattern[:: self._stride]
        walls = (at for at in range(self._slots[0], self._slots[-1]) if at not in self._slots)
        return len(self._blanks) == 1 and all(len({_look(row[at]) for row in rows}) == 1 for at in walls)

    def _block_at(self, lines: Sequence[str], top: int) -> str | None:
        cells = ""
        for offset in range(len(self._pattern)):
            if (found := self._read_line(offset, lines[top + offset])) is None:
                return None
            cells += found
        return cells

    def _units(self, line: str) -> Units:
        units = self._ruler.cut(line)
        return units + (" " if self._ruler.by_character else "",) * (self._span.stop - len(units))

    def _cells_in(self, offset: int, line: str) -> str | None:
        units, pattern, mark = self._units(line), self._pattern[offset], self.vocabulary.mark
        slots = () if offset % self._stride else self._slots
        # Next to a mark there may be a highlight, or the rest of a wider label.
        reach = (-1, 0, 1) if self._ruler.by_character else (0,)
        marked = [slot for slot in slots if mark(units[slot]) or mark(pattern[slot])]
        free = {slot + step for slot in marked for step in reach if not step or slot + step not in slots}
        if any(units[at] != pattern[at] and at not in free for at in self._span):
            return None
        # Where the pattern has a mark, an empty cell must look like the pattern's others.
        blanks = self._blanks | ({""} if "0" in self._blanks else set())  # a short number is padded
        if any(not mark(units[slot]) and _look(units[slot]) not in blanks for slot in marked):
            return None
        return "".join(mark(units[slot]) or EMPTY for slot in slots)

    def _beside(self, line: str) -> str:
        units = self._ruler.cut(line)
        glue = "" if self._ruler.by_character else " "
        return glue.join((*units[: self._span.start], " ", *units[self._span.stop :]))


def find_grid(
    frames: Sequence[Frame], cells: Sequence[int], rules: Rules, vocabularies: Sequence[Vocabulary]
) -> Grid | None:
    """`frames` are the first one and those after the moves to `cells`, which begin with a diagonal step."""
    first, *later = frames
    fallback = None
    for grid in _fitting_grids(later, cells, rules, vocabularies):
        if grid.read(first).boards:
            return grid
        fallback = fallback or grid  # showing no board at first is the program's fault
    return fallback


def _fitting_grids(
    frames: Sequence[Frame], cells: Sequence[int], rules: Rules, vocabularies: Sequence[Vocabulary]
) -> Iterator[Grid]:
    if len(frames) < 2:
        return
    end = rules.board_size - 1
    typed = [(cell % rules.board_size, cell // rules.board_size) for cell in cells]
    spans_board = abs(typed[0][0] - typed[1][0]) == end
    for vocabulary in vocabularies:
        for ruler in RULERS:
            for orientation in ORIENTATIONS:
                places = [orientation.drawn(x, y, end) for x, y in typed]
                if max(map(max, places)) > end:
                    continue
                for block, slots in _layouts(frames[1].lines, places, end, ruler, vocabulary):
                    grid = Grid(ruler, block, slots, orientation, vocabulary)
                    if (spans_board or grid.is_regular()) and follows(grid, frames, cells, rules):
                        yield grid


def _layouts(
    lines: tuple[str, ...], places: Sequence[tuple[int, int]], end: int, ruler: Ruler, vocabulary: Vocabulary
) -> Iterator[tuple[Sequence[str], range]]:
    (x, y), (next_x, next_y) = places[:2]
    for (line, unit), (next_line, next_unit) in permutations(_marks_in(lines, ruler, vocabulary), 2):
        stride, uneven_rows = divmod(next_line - line, next_y - y)
        pitch, uneven_cells = divmod(next_unit - unit, next_x - x)
        top, left = line - y * stride, unit - x * pitch
        bottom = top + end * stride
        if (
            not (uneven_rows or uneven_cells)
            and min(stride, pitch) > 0 <= min(top, left)
            and bottom < len(lines)
        ):
            yield lines[top : bottom + 1], range(left, left + end * pitch + 1, pitch)


@lru_cache(maxsize=16)
def _marks_in(lines: tuple[str, ...], ruler: Ruler, vocabulary: Vocabulary) -> list[tuple[int, int]]:
    """The line and unit of whatever may be a mark and is no part of a word, from the bottom up."""

    def stands_alone(units: Units, at: int) -> bool:
        near = units[max(0, at - 1) : at + 2] if ruler.by_character else ()
        return not any(unit.isalpha() and not vocabulary.mark(unit) for unit in near)

    found = (
        (number, at)
        for number in reversed(range(len(lines)))
        for units in [ruler.cut(lines[number])]
        for at, unit in enumerate(units)
        if vocabulary.mark(unit) and stands_alone(units, at)
    )
    return list(islice(found, MOST_MARKS_TRIED))


def follows(grid: Grid, frames: Sequence[Frame], cells: Sequence[int], rules: Rules) -> bool:
    """Whether each frame shows the moves so far, and no others but a computer's. `cells` are as typed."""
    size = rules.board_size
    places = (grid.orientation.drawn(cell % size, cell // size, size - 1) for cell in cells)
    cells = [y * size + x for x, y in places]
    if rules.computer_opponent:
        return _follows_against_computer(grid, frames, cells)
    boards = (grid.read(frame).board or "" for frame in frames)
    return len(frames) == len(cells) and all(
        {cell for cell, mark in enumerate(board) if mark != EMPTY} == set(cells[:moves])
        for moves, board in enumerate(boards, 1)
    )


def _follows_against_computer(grid: Grid, frames: Sequence[Frame], cells: Sequence[int]) -> bool:
    boards = [grid.read(frame).board or "" for frame in frames]
    if len(boards) < len(cells) or not all(boards):
        return False
    own = boards[0][cells[0]] if max(cells) < len(boards[0]) else EMPTY
    return own != EMPTY and all(
        {cell for cell, mark in enumerate(board) if mark == own} == set(cells[:moves])
        and 0 < marks_on(board) - moves <= 2 * moves + 2
        for moves, board in enumerate(boards, 1)
    )
