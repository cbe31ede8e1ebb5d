"""Known mistakes, each with what it predicts that a program does."""

from collections.abc import Callable, Collection, Iterator, Sequence
from itertools import product
from typing import cast

from grader.assignments.tic_tac_toe.judge.moves import LINE_ITEMS, Fault, MoveCheck
from grader.assignments.tic_tac_toe.judge.text import TextJudge
from grader.assignments.tic_tac_toe.play.calibration import Calibration
from grader.judging.misconceptions import Misconception, Pattern
from grader.model.messages import Message, msg
from reference.tic_tac_toe.rules import EMPTY, MARKS, Rules, lines

Test = Callable[[str, int], bool]


def _wins_if(item: str, message: Message, wins: Test) -> Misconception:
    return Misconception((item,), message, lambda question: wins(*question))


def _any_of(groups: Collection[Sequence[int]]) -> Test:
    return lambda board, cell: any(all(board[each] == board[cell] for each in group) for group in groups)


def line_mistakes(rules: Rules) -> Iterator[Misconception]:
    """Wrong ways to look for a line, the likeliest first."""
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
        yield _wins_if(LINE_ITEMS[directions[0]], message, _any_of(kept))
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
                yield _wins_if(LINE_ITEMS[directions[0]], message, _any_of(kept))


def _touches(cells: Sequence[int], edge: int, axis: int | None, rules: Rules) -> bool:
    """Whether a line reaches the edge on one axis, or with no axis, lies along either edge."""
    on_edge = [[rules.coordinates(cell)[each] == edge for cell in cells] for each in (0, 1)]
    return any(map(all, on_edge)) if axis is None else any(on_edge[axis])


def _wrong_conditions(rules: Rules) -> Iterator[Misconception]:
    size, length = rules.board_size, rules.line_length
    real = [line.cells for line in rules.lines]
    wins = _any_of(real)
    yield _wins_if(
        "win.last_move",
        msg("A full board is called a draw before looking for a line."),
        lambda board, cell: EMPTY in board and wins(board, cell),
    )
    for mark in MARKS:
        yield _wins_if("win.both_players", msg("Only one player's lines are looked for."), _only(mark, wins))
    yield _wins_if(
        "win.near_miss",
        msg("A full line wins even if it holds both marks."),
        lambda board, cell: any(all(board[each] != EMPTY for each in line) for line in real),
    )
    for shorter in range(2, length):
        short = [line.cells for line in lines(size, shorter)]
        yield _wins_if("win.near_miss", msg("Too few marks in a row are taken for a line."), _any_of(short))
    for steps in ((1,), (size + 1,), (size - 1,), (size + 1, size - 1), (1, size + 1, size - 1)):
        runs = [range(start, start + step * length, step) for step in steps for start in range(size**2)]
        yield _wins_if(
            "win.near_miss",
            msg("A line runs over the edge of the board and on into the next row."),
            _any_of([*real, *(run for run in runs if run[-1] < size**2)]),
        )
    if length < size:
        longer = _any_of([line.cells for line in lines(size, length + 1)])
        yield _wins_if(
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

    yield _wins_if(
        "win.diagonals",
        msg("The loop over a diagonal runs one step too far, and compares a cell beyond the board's edge."),
        overruns,
    )
    for line, rest in without.items():
        item = LINE_ITEMS[line.direction]
        yield _wins_if(item, msg("One line is left out of the check."), _any_of(rest))
        for dropped in line.cells:
            pair = [cell for cell in line.cells if cell != dropped]
            yield _wins_if(
                item, msg("The check of one line compares only two of its cells."), _any_of([*rest, pair])
            )
            for stray in (cell for cell in range(len(rules.empty_board)) if cell not in line.cells):
                yield _wins_if(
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
            yield _wins_if(LINE_ITEMS[direction], message, _any_of([*rest, *slipped]))


EMPTY_CELLS_WIN = Pattern(
    ("win.near_miss",),
    msg("Empty cells are equal too, and are taken for a line."),
    lambda check: check.size == 1,
)


def other_mistakes(
    wrong: Sequence[MoveCheck], calibration: Calibration, text: TextJudge
) -> Iterator[Pattern]:
    """Those that are known by the way in which an item's checks fail."""
    if how := departure(calibration):
        yield _shown_by("input.coordinates", how, lambda check: True)
    yield from _input_mistakes({check.fault for check in wrong if check.item == "input.taken"})
    if text.counts_from_zero:
        yield _shown_by("screen.move_number", msg("The moves are counted from 0."), lambda check: True)
    yield _shown_by(
        "screen.move_number",
        msg("The move number goes up before the entry has been checked."),
        lambda check: check.fault == "wrong_number" and check.refusals,
    )
    yield Pattern(
        ("result.winner",),
        msg("The turn passes to the other player before the winner is announced."),
        lambda check: check.kind == "wrong_winner" if check.item == "result.winner" else None,
    )
    yield _shown_by(
        "result.ends",
        msg("The turn passes to the other player before the board is checked for a line."),
        lambda check: check.fault == "late_win",
    )


def _shown_by(item: str, message: Message, test: Callable[[MoveCheck], object]) -> Pattern:
    """A mistake that is named if every fault of the item passes the test."""
    return Pattern(
        (item,), message, lambda check: None if check.right else bool(test(cast(MoveCheck, check)))
    )


def _input_mistakes(faults_on_taken_cells: Collection[Fault | None]) -> Iterator[Pattern]:
    def entries(check: MoveCheck) -> list[str]:
        return [step.entry or "" for step in check.refusals if f"input.{step.meaning}" == check.item]

    yield _shown_by(
        "input.range",
        msg("Numbers that are too small are not refused."),
        lambda check: all("-1" in entry or "0" in entry.split() for entry in entries(check)),
    )
    yield _shown_by(
        "input.text",
        msg("Text leaves the input stream failed, or stays in it. Clear the error, then discard the line."),
        lambda check: check.step.outcome and check.step.outcome.ending in ("cpu", "output"),
    )
    yield _shown_by(
        "input.text",
        msg("The `ValueError` from converting or unpacking the entry is not caught."),
        lambda check: "ValueError" in (check.crash_report or ""),
    )
    yield _shown_by(
        "input.text",
        msg("The rest of a refused line is not discarded, and is read as the next move."),
        lambda check: check.fault == "derailed" and all(entry[-1:].isdigit() for entry in entries(check)),
    )
    yield _shown_by(
        "input.same_turn",
        msg("The turn passes, or a move is counted, whether or not the entry was valid."),
        lambda check: True,
    )
    if "accepted" in faults_on_taken_cells:
        yield _shown_by(
            "input.taken",
            msg("A cell is written to without checking that it is free."),
            lambda check: check.fault in ("accepted", "turn_lost"),
        )


def departure(calibration: Calibration) -> Message | None:
    """How a program's way of naming cells differs from the rule's."""
    convention, orientation = calibration.convention, calibration.grid.orientation
    if convention.typing in ("comma", "joined"):
        return msg("The two numbers can't be typed with a space between them.")
    if convention.typing == "number":
        return msg("A cell is chosen by one number, and not by its column and row.")
    if convention.origin == 0 or orientation == "shifted":
        return msg(
            "Columns and rows are counted from 0: the numbers are used as indices without subtracting 1."
        )
    if orientation.startswith("swapped"):
        return msg("The first number is taken for the row. The cell is `board[y - 1][x - 1]`.")
    if orientation in ("mirrored", "turned"):
        return msg("Columns are counted from the right.")
    return None
