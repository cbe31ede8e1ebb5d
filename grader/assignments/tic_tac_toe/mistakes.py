"""Known mistakes, each with what it predicts that a program does."""

from collections.abc import Callable, Collection, Iterator, Sequence
from functools import partial
from itertools import product
from typing import cast

from grader.assignments.tic_tac_toe.judge.moves import LINE_ITEMS, Fault, MoveCheck, broke
from grader.assignments.tic_tac_toe.judge.program import TextJudge
from grader.assignments.tic_tac_toe.play.conventions import APART, ON_ONE_LINE, Convention
from grader.assignments.tic_tac_toe.play.games import Exchange
from grader.assignments.tic_tac_toe.screen.grid import Orientation
from grader.judging.checks import Check
from grader.judging.misconceptions import Misconception, Pattern
from grader.model.findings import Verdict
from grader.model.messages import Message, msg
from reference.tic_tac_toe.game import numbers_in
from reference.tic_tac_toe.rules import EMPTY, MARKS, SHORTEST_LINE, Rules, lines, marks_on, placed

Test = Callable[[str, int], bool]

GOES_ON, LATE_WIN, LOST_TURN = "goes on", "late win", "lost turn"  # each is one cause behind several items
TRANSPOSED_TEST = msg("The test for a taken cell has the column and the row exchanged.")
SHORTER_LINE = msg("Too few marks in a row are taken for a line.")


def _wins_if(item: str, message: Message, wins: Test) -> Misconception:
    return Misconception((item,), message, lambda question: wins(*question))


def any_of(groups: Collection[Sequence[int]]) -> Test:
    return lambda board, cell: any(all(board[each] == board[cell] for each in group) for group in groups)


def line_mistakes(rules: Rules, orientation: Orientation) -> Iterator[Misconception]:
    """Wrong ways to look for a line, the likeliest first."""
    yield from _lines_left_out(rules, orientation)
    yield from _wrong_conditions(rules)
    if rules.board_size == 3:
        yield from _slips(rules)
        yield from _slips_in_a_loop(rules)


def _lines_left_out(rules: Rules, orientation: Orientation) -> Iterator[Misconception]:
    left_out = {
        ("row",): msg("Rows are not checked."),
        ("column",): msg("Columns are not checked."),
        ("diagonal", "antidiagonal"): msg("Diagonals are not checked."),
        ("diagonal",): msg("The diagonal from the top left to the bottom right is not checked."),
        ("antidiagonal",): msg("The diagonal from the top right to the bottom left is not checked."),
    }
    for directions, message in left_out.items():
        kept = [line.cells for line in rules.lines if line.direction not in directions]
        yield _wins_if(LINE_ITEMS[directions[0]], message, any_of(kept))
    edges = {
        0: msg("A loop starts one step late, so lines in the first row or column are missed."),
        rules.board_size - 1: msg(
            "A loop stops one step early, so lines in the last row or column are missed."
        ),
    }
    # First and last are as the program counts, from 0.
    size, unswapped = rules.board_size, orientation._replace(swapped=False)
    counted = {
        line: [unswapped.typed(cell % size, cell // size, size - 1) for cell in line.cells]
        for line in rules.lines
    }
    groups = (("row",), ("column",), ("row", "column"), ("diagonal",), ("antidiagonal",), tuple(LINE_ITEMS))
    for edge, message in edges.items():
        for directions in groups:
            for axis in (0, 1, None):
                kept = [
                    line.cells
                    for line in rules.lines
                    if line.direction not in directions or not _touches(counted[line], edge, axis)
                ]
                yield _wins_if(LINE_ITEMS[directions[0]], message, any_of(kept))


def _touches(places: Sequence[tuple[int, int]], edge: int, axis: int | None) -> bool:
    """Whether a line reaches the edge on one axis, or with no axis, lies along either edge."""
    on_edge = [[place[each] == edge for place in places] for each in (0, 1)]
    return any(map(all, on_edge)) if axis is None else any(on_edge[axis])


def _wrong_conditions(rules: Rules) -> Iterator[Misconception]:
    size, length = rules.board_size, rules.line_length
    real = [line.cells for line in rules.lines]
    wins = any_of(real)
    yield _wins_if(
        "win.last_move",
        msg("A full board is called a draw before looking for a line."),
        lambda board, cell: EMPTY in board and wins(board, cell),
    )
    yield _wins_if(
        "win.near_miss",
        msg("A full line wins even if it holds both marks."),
        lambda board, cell: any(all(board[each] != EMPTY for each in line) for line in real),
    )

    def from_move(first: int, board: str, cell: int) -> bool:
        return marks_on(board) >= first and wins(board, cell)

    for first in (2 * length, 2 * length + 1):
        message = msg("No line is looked for before move {number}.", number=first)
        yield _wins_if("win.rows", message, partial(from_move, first))
    for shorter in range(2, length):
        short = [line.cells for line in lines(size, shorter)]
        yield _wins_if("win.near_miss", SHORTER_LINE, any_of(short))
    for steps in ((1,), (size + 1,), (size - 1,), (size + 1, size - 1), (1, size + 1, size - 1)):
        runs = [range(start, start + step * length, step) for step in steps for start in range(size**2)]
        yield _wins_if(
            "win.near_miss",
            msg("A line runs over the edge of the board and on into the next row."),
            any_of([*real, *(run for run in runs if run[-1] < size**2)]),
        )
    if length < size:
        longer = any_of([line.cells for line in lines(size, length + 1)])
        yield _wins_if(
            "win.rows",
            msg("A run that is longer than the line needed does not win."),
            lambda board, cell: wins(board, cell) and not longer(board, cell),
        )


def _slips(rules: Rules) -> Iterator[Misconception]:
    without = {line: [each.cells for each in rules.lines if each != line] for line in rules.lines}
    others = any_of(without[rules.lines[-1]])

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
        yield _wins_if(item, msg("One line is left out of the check."), any_of(rest))
        for dropped in line.cells:
            pair = [cell for cell in line.cells if cell != dropped]
            yield _wins_if(
                item, msg("The check of one line compares only two of its cells."), any_of([*rest, pair])
            )
            for stray in (cell for cell in range(len(rules.empty_board)) if cell not in line.cells):
                yield _wins_if(
                    item, msg("The check of one line has a wrong index."), any_of([*rest, [*pair, stray]])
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
            yield _wins_if(LINE_ITEMS[direction], message, any_of([*rest, *slipped]))


def rulings_behind(verdict: Verdict, rules: Rules) -> tuple[str, ...]:
    """Those of which another value would explain the failures."""
    is_shorter = any(finding.mistake == SHORTER_LINE for finding in verdict.findings)
    return ("line_length",) if is_shorter and rules.line_length > SHORTEST_LINE else ()


EMPTY_CELLS_WIN = Pattern(
    ("win.near_miss",),
    msg("Empty cells are equal too, and are taken for a line."),
    lambda check: check.size == 1,
)


def other_mistakes(
    wrong: Sequence[MoveCheck], convention: Convention, text: TextJudge, rules: Rules
) -> Iterator[Pattern]:
    """Those that are known by the way in which an item's checks fail."""
    if how := departure(convention):
        yield _shown_by("input.coordinates", how, lambda check: True)
    yield _fails_as(
        "input.coordinates", "first_move_ignored", msg("One read too many comes before the game's loop.")
    )
    for item in ("input.text", "input.range", "input.taken", "input.same_turn"):
        message = msg("The turn passes, or a move is counted, whether or not the entry was valid.")
        yield _shown_by(item, message, lambda check: check.cause == LOST_TURN)
        yield _shown_by(
            item,
            msg("A second bad entry in a row is not refused, as with `if` in place of `while`."),
            _follows_a_refusal,
        )
    yield from _range_mistakes([check for check in wrong if check.item == "input.range"], rules)
    if any(check.fault == "not_played" for check in wrong):
        yield _shown_by("input.taken", TRANSPOSED_TEST, partial(_has_a_free_mirror, rules))
    yield from _refusal_mistakes({check.fault for check in wrong if check.item == "input.taken"}, rules)
    yield from _screen_mistakes(text)
    yield _fails_as("win.both_players", "missed_win", msg("Only one player's lines are looked for."))
    yield from _result_mistakes()
    yield _fails_as("turns.starter", "same_starter", msg("The starter does not depend on the random number."))
    if convention.asks_for_mark:
        yield _fails_as("turns.alternate", "same_player", msg("The mark that is typed is not checked."))
    yield _always("turns.alternate", "same_player", msg("The turn never passes to the other player."))

    def blocked_instead(check: MoveCheck) -> bool:
        step = check.step
        return step.reply is not None and bool(
            rules.completed(placed(step.after, step.reply, step.mark or "X"), step.reply)
        )

    yield _shown_by(
        "computer.takes_win",
        msg("The computer blocks even when it could win."),
        blocked_instead,
    )


def _shown_by(item: str, message: Message, test: Callable[[MoveCheck], object]) -> Pattern:
    """A mistake that is named if every fault of the item passes the test."""
    return Pattern(
        (item,), message, lambda check: None if check.right else bool(test(cast(MoveCheck, check)))
    )


def _fails_as(item: str, fault: Fault, message: Message) -> Pattern:
    return _shown_by(item, message, lambda check: check.fault == fault)


def _always(item: str, fault: Fault, message: Message) -> Pattern:
    """One that any right answer of the item rules out."""
    return Pattern((item,), message, lambda check: check.kind == fault if check.item == item else None)


def _refused_entries(check: MoveCheck) -> list[Exchange]:
    return [step for step in check.refusals if f"input.{step.meaning}" == check.item]


def _range_mistakes(wrong: Sequence[MoveCheck], rules: Rules) -> Iterator[Pattern]:
    size = rules.board_size
    entries = (step.entry or "" for check in wrong for step in _refused_entries(check))
    outside = {number for entry in entries for number in numbers_in(entry) or () if not 1 <= number <= size}
    if not outside:
        return
    typed = [
        numbers
        for check in wrong
        for step in _refused_entries(check)[-1:]
        if (numbers := numbers_in(step.entry or ""))
    ]
    sides = {(axis, number > size) for pair in typed for axis, number in enumerate(pair) if number in outside}
    axes = {axis for axis, _ in sides}
    if len(sides) == 2 and axes == {0} and all(0 <= (y - 1) * size + x - 1 < size**2 for x, y in typed):
        message = msg("Only the cell's index is tested, so a column out of range lands in another row.")
    elif len(sides) == 2 and len(axes) == 1:
        message = (
            msg("The range of the row is not tested.")
            if 1 in axes
            else msg("The range of the column is not tested.")
        )
    elif outside == {0}:
        message = msg("The lower bound is one too low.")
    elif max(outside) < 1:
        message = msg("Numbers that are too small are not refused.")
    elif outside == {size + 1}:
        message = msg("The upper bound is one too high.")
    elif outside <= {12, 23}:
        message = msg("The test is for a piece of a string such as `123`, which `12` and `23` pass too.")
    elif min(outside) > size:
        message = msg("Numbers that are too large are not refused.")
    elif any(check.fault == "accepted" or check.crash_report for check in wrong):
        message = msg(
            "Numbers are used though out of range: the test is missing, comes too late, or can never be true."
        )
    else:
        return
    yield _shown_by("input.range", message, lambda check: True)


def _follows_a_refusal(check: MoveCheck) -> bool:
    return len(check.refusals) > 1 and check.fault in ("accepted", "broke", "turn_lost")


def _has_a_free_mirror(rules: Rules, check: MoveCheck) -> bool:
    entries = ((step, numbers_in(step.entry or "")) for step in _refused_entries(check))
    return any(at and step.before[rules.cell(at[1], at[0])] == EMPTY for step, at in entries)


def _quits(check: MoveCheck) -> bool:
    outcome = check.step.outcome
    return check.fault == "broke" and not broke(outcome)


def _played_on(is_unseen: Callable[[str, str | None], bool], rules: Rules, check: MoveCheck) -> bool:
    """Whether a move to a taken cell went wrong on such a mark, for the player whose turn it was."""
    entries = ((step, numbers_in(step.entry or "")) for step in _refused_entries(check))
    return check.fault != "broke" and any(
        at and is_unseen(step.before[rules.cell(*at)], step.due) for step, at in entries
    )


def _refusal_mistakes(faults_on_taken_cells: Collection[Fault | None], rules: Rules) -> Iterator[Pattern]:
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
        lambda check: (
            check.fault == "derailed" and all(step.typed[-1:].isdigit() for step in _refused_entries(check))
        ),
    )
    yield _shown_by(
        "input.same_turn",
        msg("The turn passes, or a move is counted, whether or not the entry was valid."),
        lambda check: True,
    )
    for item in ("input.text", "input.range", "input.taken"):
        yield _shown_by(item, msg("After such an entry the program ends, and does not ask again."), _quits)
    if "accepted" in faults_on_taken_cells or "turn_lost" in faults_on_taken_cells:
        for message, is_unseen in (
            (msg("Only the other player's marks count as taken."), lambda mark, due: mark == due),
            (msg("Only a player's own marks count as taken."), lambda mark, due: mark != due),
            (msg("Only cells that hold {mark} count as taken.", mark="X"), lambda mark, due: mark != "X"),
            (msg("Only cells that hold {mark} count as taken.", mark="O"), lambda mark, due: mark != "O"),
        ):
            yield _shown_by("input.taken", message, partial(_played_on, is_unseen, rules))
    if "accepted" in faults_on_taken_cells:
        yield _shown_by(
            "input.taken",
            msg("A cell is written to without checking that it is free."),
            lambda check: check.fault in ("accepted", "turn_lost"),
        )
    for item in ("input.text", "input.range", "input.taken"):
        yield _fails_as(
            item, "turn_lost", msg("Such an entry marks no cell, but the turn passes all the same.")
        )


def _screen_mistakes(text: TextJudge) -> Iterator[Pattern]:
    yield _fails_as("screen.board", "no_board", msg("The board is drawn after each move, and not before it."))
    if text.counts_from_zero:
        yield _shown_by("screen.move_number", msg("The moves are counted from 0."), lambda check: True)
    if text.numbers_stand_still:
        yield _fails_as(
            "screen.move_number", "no_number", msg("The move number is not printed, or never goes up.")
        )
    yield _shown_by(
        "screen.move_number",
        msg("The move number goes up before the entry has been checked."),
        lambda check: check.fault == "wrong_number" and check.refusals,
    )
    if text.same_words_for_both:
        yield _fails_as("screen.turn", "no_turn", msg("Both players are asked in the same words."))
    yield _always(
        "screen.turn", "wrong_turn", msg("The two players' names are exchanged where a move is asked for.")
    )


def _result_mistakes() -> Iterator[Pattern]:
    def names_only(mark: str) -> Callable[[Check], bool | None]:
        def fits(check: Check) -> bool | None:
            fault = None if cast(MoveCheck, check).step.last_mark == mark else "wrong_winner"
            return check.kind == fault if check.item == "result.winner" else None

        return fits

    winner, draw, ends = "result.winner", "result.draw", "result.ends"
    yield _always(
        winner, "wrong_winner", msg("The turn passes to the other player before the winner is announced.")
    )
    for mark in MARKS:
        yield Pattern((winner,), msg("The same player is named, whoever wins."), names_only(mark))
    yield _always(winner, "no_winner", msg("One announcement serves for both players."))
    for item in (winner, draw):
        yield _always(item, "no_result", msg("The game's loop is left without printing the result."))
    goes_on = msg("The game's loop is not left once the result has been announced.")
    for item in (ends, winner, draw, "win.last_move"):
        yield _shown_by(item, goes_on, lambda check: check.cause == GOES_ON)
    for item in (winner, "win.last_move"):
        yield _fails_as(item, "two_results", msg("A draw is announced without checking that nobody has won."))
    yield _always(draw, "missed_draw", msg("The check for a full board is missing, or is never true."))
    yield _always(draw, "wrong_result", msg("Whatever ends the game is announced as a win."))
    yield _shown_by(
        draw,
        msg("The game's loop stops one move short of a full board."),
        lambda check: check.fault == "early_draw" and check.step.after.count(EMPTY) == 1,
    )
    late = msg("The board is checked for a line only after the other player's next move.")
    yield from (
        _shown_by(item, late, lambda check: check.cause == LATE_WIN)
        for item in (ends, winner, "win.last_move")
    )


def departure(convention: Convention) -> Message | None:
    """How a program's way of taking moves differs from the handout's. Row 1 may be the bottom one."""
    orientation, firsts = convention.orientation, {names[0] for names in convention.names}
    if len(convention.names) == 1:
        if firsts <= {"0", "1"}:
            return msg("A cell is chosen by one number, and not by its column and row.")
        return msg("A cell is chosen by its name, and not by its column and row.")
    if not firsts <= {"0", "1"}:
        return msg("Columns or rows are named by letters, and not by numbers.")
    if "0" in firsts and orientation.swapped:
        return msg("The row comes first, and both are counted from 0. The cell is `board[y - 1][x - 1]`.")
    if "0" in firsts or orientation.shifted:
        return msg(
            "Columns and rows are counted from 0: the numbers are used as indices without subtracting 1."
        )
    if orientation.swapped:
        return msg("The first number is taken for the row. The cell is `board[y - 1][x - 1]`.")
    if orientation.from_right:
        return msg("Columns are counted from the right.")
    if convention.asks_for_mark:
        return msg("The mark has to be typed with each move, though the program knows whose turn it is.")
    if convention.move not in (APART, ON_ONE_LINE):
        return msg("The two numbers can't be typed with a space between them.")
    return None
