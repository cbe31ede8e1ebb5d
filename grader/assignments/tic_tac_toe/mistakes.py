"""Known mistakes, each with what it predicts that a program does."""

from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass
from itertools import product

from grader.assignments.tic_tac_toe.judge.moves import LINE_ITEMS
from grader.model.messages import Message, msg
from reference.tic_tac_toe.rules import EMPTY, MARKS, Rules, lines

Answer = tuple[str, int, bool]  # a board, the cell just played, and whether that was taken for a win
Test = Callable[[str, int], bool]


@dataclass(frozen=True)
class Misconception:
    item: str
    message: Message
    wins: Test


def explaining(answers: Collection[Answer], rules: Rules) -> Misconception | None:
    wrong = [each for each in answers if bool(rules.completed(*each[:2])) != each[2]]
    if not wrong or not any(won for _, _, won in answers):
        return None
    for candidate in _misconceptions(rules):
        if all(candidate.wins(board, cell) == won for board, cell, won in (*wrong, *answers)):
            return candidate
    return None


def _any_of(groups: Collection[Sequence[int]]) -> Test:
    return lambda board, cell: any(all(board[each] == board[cell] for each in group) for group in groups)


def _misconceptions(rules: Rules) -> Iterator[Misconception]:
    yield from _lines_left_out(rules)
    yield from _wrong_conditions(rules)
    if rules.board_size == 3:
        yield from _slips(rules)
        yield from _slips_in_a_loop(rules)


def _lines_left_out(rules: Rules) -> Iterator[Misconception]:
    left_out = {
        ("row",): msg("Rows are not checked."),
        ("column",): msg("Columns are not checked."),
        ("diagonal", "antidiagonal"): msg("Diagonals are not checked."),
        ("diagonal",): msg("The diagonal from the top left to the bottom right is not checked."),
        ("antidiagonal",): msg("The diagonal from the top right to the bottom left is not checked."),
    }
    for directions, message in left_out.items():
        kept = [line.cells for line in rules.lines if line.direction not in directions]
        yield Misconception(LINE_ITEMS[directions[0]], message, _any_of(kept))
    edges = {
        1: msg("A loop starts one step late, so lines in the first row or column are missed."),
        rules.board_size: msg("A loop stops one step early, so lines in the last row or column are missed."),
    }
    groups = (("row",), ("column",), ("row", "column"), ("diagonal",), ("antidiagonal",), tuple(LINE_ITEMS))
    for edge, message in edges.items():
        for directions in groups:
            for axis in (0, 1, None):
                kept = [
                    line.cells
                    for line in rules.lines
                    if line.direction not in directions or not _touches(line.cells, edge, axis, rules)
                ]
                yield Misconception(LINE_ITEMS[directions[0]], message, _any_of(kept))


def _touches(cells: Sequence[int], edge: int, axis: int | None, rules: Rules) -> bool:
    """Whether a line reaches the edge on one axis, or with no axis, lies along either edge."""
    on_edge = [[rules.coordinates(cell)[each] == edge for cell in cells] for each in (0, 1)]
    return any(map(all, on_edge)) if axis is None else any(on_edge[axis])


def _wrong_conditions(rules: Rules) -> Iterator[Misconception]:
    size, length = rules.board_size, rules.line_length
    real = [line.cells for line in rules.lines]
    wins = _any_of(real)
    yield Misconception(
        "win.last_move",
        msg("A full board is called a draw before looking for a line."),
        lambda board, cell: EMPTY in board and wins(board, cell),
    )
    for mark in MARKS:
        yield Misconception(
            "win.both_players", msg("Only one player's lines are looked for."), _only(mark, wins)
        )
    yield Misconception(
        "win.near_miss",
        msg("A full line wins even if it holds both marks."),
        lambda board, cell: any(all(board[each] != EMPTY for each in line) for line in real),
    )
    for shorter in range(2, length):
        short = [line.cells for line in lines(size, shorter)]
        yield Misconception(
            "win.near_miss", msg("Too few marks in a row are taken for a line."), _any_of(short)
        )
    for steps in ((1,), (size + 1,), (size - 1,), (size + 1, size - 1), (1, size + 1, size - 1)):
        runs = [range(start, start + step * length, step) for step in steps for start in range(size**2)]
        yield Misconception(
            "win.near_miss",
            msg("A line runs over the edge of the board and on into the next row."),
            _any_of([*real, *(run for run in runs if run[-1] < size**2)]),
        )
    if length < size:
        longer = _any_of([line.cells for line in lines(size, length + 1)])
        yield Misconception(
            "win.rows",
            msg("A run that is longer than the line needed does not win."),
            lambda board, cell: wins(board, cell) and not longer(board, cell),
        )


def _only(mark: str, wins: Test) -> Test:
    return lambda board, cell: board[cell] == mark and wins(board, cell)


def _slips(rules: Rules) -> Iterator[Misconception]:
    without = {line: [each.cells for each in rules.lines if each != line] for line in rules.lines}
    others = _any_of(without[rules.lines[-1]])

    def overruns(board: str, cell: int) -> bool:
        # One step beyond the bottom left corner lies, in memory, the bottom right one.
        pairs = sum(board[one] == board[another] != EMPTY for one, another in ((2, 4), (4, 6), (6, 8)))
        return pairs == 2 or others(board, cell)

    yield Misconception(
        "win.diagonals",
        msg("The loop over a diagonal runs one step too far, and compares a cell beyond the board's edge."),
        overruns,
    )
    for line, rest in without.items():
        item = LINE_ITEMS[line.direction]
        yield Misconception(item, msg("One line is left out of the check."), _any_of(rest))
        for dropped in line.cells:
            pair = [cell for cell in line.cells if cell != dropped]
            yield Misconception(
                item, msg("The check of one line compares only two of its cells."), _any_of([*rest, pair])
            )
            for stray in (cell for cell in range(len(rules.empty_board)) if cell not in line.cells):
                yield Misconception(
                    item, msg("The check of one line has a wrong index."), _any_of([*rest, [*pair, stray]])
                )


def _slips_in_a_loop(rules: Rules) -> Iterator[Misconception]:
    """One of the three cells that a loop compares is fixed, or is taken from another line or place."""
    message = msg("In the loop over the rows or the columns, one of the three cells has a wrong index.")
    straight = {
        direction: [line.cells for line in rules.lines if line.direction == direction]
        for direction in ("row", "column")
    }
    fixed = [(cell,) * rules.board_size for cell in range(len(rules.empty_board))]
    for direction, looped in straight.items():
        rest = [line.cells for line in rules.lines if line.direction != direction]
        for at, strays in product(range(rules.board_size), (*fixed, *straight["row"], *straight["column"])):
            slipped = [
                (*cells[:at], stray, *cells[at + 1 :]) for cells, stray in zip(looped, strays, strict=True)
            ]
            yield Misconception(LINE_ITEMS[direction], message, _any_of([*rest, *slipped]))
