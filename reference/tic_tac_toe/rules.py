"""The board and its lines. A board is a string of its cells, row by row; a cell is an index into it."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from typing import Literal, NamedTuple

EMPTY = "."
MARKS = ("X", "O")
SHORTEST_LINE, LARGEST_BOARD = 3, 20

Direction = Literal["row", "column", "diagonal", "antidiagonal"]
_STEPS: dict[Direction, tuple[int, int]] = {
    "row": (1, 0),
    "column": (0, 1),
    "diagonal": (1, 1),
    "antidiagonal": (-1, 1),
}


class BoardLine(NamedTuple):
    direction: Direction
    cells: tuple[int, ...]


@dataclass(frozen=True)
class Rules:
    board_size: int = 3
    line_length: int = 3
    computer_opponent: bool = False

    def __post_init__(self) -> None:
        if not SHORTEST_LINE <= self.board_size <= LARGEST_BOARD:
            raise ValueError(f"`board_size` is from {SHORTEST_LINE} to {LARGEST_BOARD}")
        if not SHORTEST_LINE <= self.line_length <= self.board_size:
            raise ValueError(f"`line_length` is from {SHORTEST_LINE} to `board_size`")

    @property
    def empty_board(self) -> str:
        return EMPTY * self.board_size**2

    @property
    def lines(self) -> tuple[BoardLine, ...]:
        return lines(self.board_size, self.line_length)

    def cell(self, x: int, y: int) -> int:
        return (y - 1) * self.board_size + x - 1

    def coordinates(self, cell: int) -> tuple[int, int]:
        """Column and then row, from 1."""
        return cell % self.board_size + 1, cell // self.board_size + 1

    def entry(self, cell: int) -> str:
        return "{} {}".format(*self.coordinates(cell))

    def rows(self, board: str) -> tuple[str, ...]:
        return tuple(
            board[start : start + self.board_size] for start in range(0, len(board), self.board_size)
        )

    def lines_through(self, cell: int) -> tuple[BoardLine, ...]:
        return _lines_through(self.board_size, self.line_length, cell)

    def completed(self, board: str, cell: int) -> list[BoardLine]:
        """The lines that the mark in `cell` is part of."""
        mark = board[cell]
        if mark == EMPTY:
            return []
        return [line for line in self.lines_through(cell) if all(board[each] == mark for each in line.cells)]

    def ends_game(self, board: str, cell: int) -> bool:
        return EMPTY not in board or bool(self.completed(board, cell))

    def winning_cells(self, board: str, mark: str) -> list[int]:
        return [cell for cell in free_cells(board) if self.completed(placed(board, cell, mark), cell)]

    def can_be_won(self, board: str, mover: str) -> bool:
        """Whether any way of playing on makes a line."""
        free = board.count(EMPTY)
        moves_left = {mover: (free + 1) // 2, other(mover): free // 2}
        return any(
            other(mark) not in held and held.count(EMPTY) <= moves_left[mark]
            for held in ([board[cell] for cell in line.cells] for line in self.lines)
            for mark in MARKS
        )


def other(mark: str) -> str:
    return "O" if mark == "X" else "X"


def placed(board: str, cell: int, mark: str) -> str:
    return board[:cell] + mark + board[cell + 1 :]


def free_cells(board: str) -> list[int]:
    return [cell for cell, mark in enumerate(board) if mark == EMPTY]


def marks_on(board: str) -> int:
    return len(board) - board.count(EMPTY)


@cache
def lines(size: int, length: int) -> tuple[BoardLine, ...]:
    return tuple(line for direction in _STEPS for line in _lines_towards(direction, size, length))


def _lines_towards(direction: Direction, size: int, length: int) -> Iterator[BoardLine]:
    right, down = _STEPS[direction]
    for y in range(size - down * (length - 1)):
        for x in range(size):
            if 0 <= x + right * (length - 1) < size:
                yield BoardLine(
                    direction, tuple((y + down * step) * size + x + right * step for step in range(length))
                )


@cache
def _lines_through(size: int, length: int, cell: int) -> tuple[BoardLine, ...]:
    return tuple(line for line in lines(size, length) if cell in line.cells)
