"""Builds games, as the cells played in turn, that end in a chosen way."""

from collections.abc import Collection, Iterator, Sequence
from itertools import chain, combinations, zip_longest
from random import Random
from typing import TypeVar

from reference.tic_tac_toe.game import positions
from reference.tic_tac_toe.rules import EMPTY, Line, Rules, free_cells, other, placed

Moves = tuple[int, ...]
MoveT = TypeVar("MoveT")
MOST_TRIES, MOST_SWAPS = 40, 3000


def in_turn(first: Sequence[MoveT], second: Sequence[MoveT]) -> tuple[MoveT, ...]:
    return tuple(cell for cell in chain.from_iterable(zip_longest(first, second)) if cell is not None)


def length_of(moves: Moves, rules: Rules) -> int | None:
    """The number of the move that ends the game."""
    board = rules.empty_board
    for number, cell in enumerate(moves, 1):
        board = placed(board, cell, "X" if number % 2 else "O")
        if rules.ends_game(board, cell):
            return number
    return None


def holding(cells: Sequence[int], starts: bool, rules: Rules, random: Random, *, wins: bool) -> Moves | None:
    """One player takes `cells` in order, and the other keeps out of the way."""
    rest = [cell for cell in range(rules.board_size**2) if cell not in cells]
    for _ in range(MOST_TRIES):
        others = random.sample(rest, min(len(rest), len(cells) - starts))
        moves = in_turn(cells, others) if starts else in_turn(others, cells)
        if len(others) == len(cells) - starts and length_of(moves, rules) == (len(moves) if wins else None):
            return moves
    return None


def full_board(rules: Rules, random: Random, line: Line | None = None) -> Moves | None:
    """A draw, or else a game whose very last move makes `line`. Some boards allow neither."""
    size, kept = rules.board_size**2, line.cells if line else ()
    last_mover = "X" if size % 2 else "O"
    last = random.choice(kept) if kept else None
    cells = random.sample([cell for cell in range(size) if cell not in kept], size - len(kept))
    own = {*kept, *cells[: (size + 1) // 2 - len(kept)]}
    marks = [
        EMPTY if cell == last else last_mover if cell in own else other(last_mover) for cell in range(size)
    ]
    if not _break_lines(marks, cells, rules, random):
        return None
    first, second = (
        [cell for cell in random.sample(range(size), size) if marks[cell] == mark] for mark in "XO"
    )
    return (*in_turn(first, second), *([] if last is None else [last]))


def _break_lines(marks: list[str], movable: Sequence[int], rules: Rules, random: Random) -> bool:
    """Swap marks until no line is left."""

    def whole(lines: Collection[Line]) -> set[Line]:
        return {line for line in lines if all(marks[cell] == marks[line.cells[0]] for cell in line.cells)}

    left = whole(rules.lines)
    for _ in range(MOST_SWAPS):
        if not left:
            break
        one, another = random.choice(random.choice(sorted(left)).cells), random.choice(movable)
        if one not in movable:
            continue
        touched = {*rules.lines_through(one), *rules.lines_through(another)}
        marks[one], marks[another] = marks[another], marks[one]
        after = (left - touched) | whole(touched)
        if len(after) <= len(left):
            left = after
        else:
            marks[one], marks[another] = marks[another], marks[one]
    return not left


def triples_in(moves: Moves, starter: str, rules: Rules) -> set[tuple[str, Moves]]:
    """Each three cells that one mark holds while nobody has won."""
    unfinished = moves[:-1] if length_of(moves, rules) and not _is_draw(moves, rules) else moves
    return {
        (mark, triple)
        for mark, cells in ((starter, unfinished[::2]), (other(starter), unfinished[1::2]))
        for triple in combinations(sorted(cells), 3)
    }


def _is_draw(moves: Moves, rules: Rules) -> bool:
    own = set(moves[-1::-2])
    return not any(own.issuperset(line.cells) for line in rules.lines_through(moves[-1]))


def random_game(rules: Rules, random: Random) -> Moves:
    moves = tuple(random.sample(range(rules.board_size**2), rules.board_size**2))
    return moves[: length_of(moves, rules)]


def every_position(rules: Rules) -> Iterator[Moves]:
    """Games that together pass through every position, each through as many new ones as it can."""
    ends = positions(rules)
    unseen = set(ends)

    def neighbours(board: str, forwards: bool) -> list[tuple[int, str]]:
        x_is_next = board.count("X") == board.count("O")
        if forwards:
            return [(cell, placed(board, cell, "X" if x_is_next else "O")) for cell in free_cells(board)]
        last_mover = "O" if x_is_next else "X"
        earlier = [
            (cell, placed(board, cell, EMPTY)) for cell, mark in enumerate(board) if mark == last_mover
        ]
        return [(cell, each) for cell, each in earlier if ends.get(each) is False]

    def walk(board: str, forwards: bool) -> list[int]:
        cells = []
        while not (forwards and ends[board]) and (steps := neighbours(board, forwards)):
            cell, board = max(steps, key=lambda step: step[1] in unseen)
            unseen.discard(board)
            cells.append(cell)
        return cells

    for board in reversed(ends):
        if board in unseen:
            unseen.discard(board)
            yield (*reversed(walk(board, forwards=False)), *walk(board, forwards=True))
