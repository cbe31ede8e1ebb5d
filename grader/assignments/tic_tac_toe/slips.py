"""The slips and symptoms that are tried on faults which no known mistake explains."""

from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from functools import partial
from itertools import combinations, permutations, zip_longest
from typing import cast

from grader.assignments.tic_tac_toe.judge.moves import Fault, MoveCheck
from grader.assignments.tic_tac_toe.judge.program import TextJudge
from grader.assignments.tic_tac_toe.mistakes import TRANSPOSED_TEST, Test, any_of
from grader.judging.checks import Check
from grader.judging.inference import Trait, inferred, narrowed
from grader.judging.misconceptions import Pattern
from grader.model.messages import Message, msg
from reference.tic_tac_toe.rules import EMPTY, MARKS, Rules, marks_on, other

MOST_LINES = 4  # that are listed as missed
SMALL_BOARD = 9  # cells, of which every few can be tried


def inferred_mistakes(wrong: Sequence[MoveCheck], text: TextJudge, rules: Rules) -> Iterator[Pattern]:
    if all(check.question for check in wrong):
        slips = (
            inferred(message, partial(_fits, wins, rules)) for message, wins in _wrong_lines(wrong, rules)
        )
        traits: list[Trait] = [(msg("{mark} has moved", mark=mark), partial(_moved, mark)) for mark in MARKS]
        yield from narrowed(slips, traits, wrong)
    yield from _about_the_end(wrong, rules)
    for message, faults, test in (*_about_the_screen(wrong, text, rules), *_about_moves(wrong, rules)):
        yield _symptom(message, faults, test)


def _symptom(message: Message, faults: Collection[Fault], test: Callable[[MoveCheck], object]) -> Pattern:
    """One that is evident in each fault, so that right answers have no bearing on it."""
    return Pattern((), message, lambda c: (c.kind in faults and bool(test(cast(MoveCheck, c)))) or None)


def _moved(mark: str, question: tuple[str, int]) -> bool:
    return question[0][question[1]] == mark


def _fits(wins: Test, rules: Rules, check: Check) -> bool | None:
    predicted = wins(*check.question)
    return None if predicted == bool(rules.completed(*check.question)) else predicted == check.observed


def _listed(cells: Iterable[int], rules: Rules) -> str:
    return ", ".join(f"`{rules.entry(cell)}`" for cell in sorted(cells))


def _wrong_lines(wrong: Sequence[MoveCheck], rules: Rules) -> Iterator[tuple[Message, Test]]:
    def until_equal(order: Sequence[Sequence[int]], board: str, cell: int) -> bool:
        first = next((line for line in order if len({board[each] for each in line}) == 1), None)
        return first is not None and board[first[0]] != EMPTY

    def ending_at(ends: Callable[[Sequence[int]], Sequence[int]], board: str, cell: int) -> bool:
        return any(cell in ends(line.cells) for line in rules.completed(board, cell))

    real = [line.cells for line in rules.lines]
    rows, columns, *diagonals = (
        [line.cells for line in rules.lines if line.direction == direction]
        for direction in ("row", "column", "diagonal", "antidiagonal")
    )
    in_turn = [
        [line for pair in zip_longest(*each) for line in pair if line]
        for each in permutations((rows, columns))
    ]
    for straight in (rows + columns, columns + rows, *in_turn):
        for first_diagonal, second_diagonal in permutations(diagonals):
            slanted = first_diagonal + second_diagonal
            for order in (straight + slanted, slanted + straight):
                message = msg(
                    "The search stops at a line of empty cells, which are equal too, and misses a later line."
                )
                yield message, partial(until_equal, order)
    for ends in (lambda cells: (cells[0], cells[-1]), lambda cells: cells[:1], lambda cells: cells[-1:]):
        yield msg("A line is seen only when the last move is at its end."), partial(ending_at, ends)
    missed = {line.cells for c in wrong if not c.observed for line in rules.completed(*c.question)}
    kept = [line for line in real if line not in missed]
    if missed and not kept:
        yield msg("No line is ever seen."), any_of(kept)
    if missed == {*rows[1:], *columns[1:]}:
        yield (
            msg("The loop over the lines returns in its first turn, so only one row and one column count."),
            any_of(kept),
        )
    if 0 < len(missed) <= MOST_LINES:
        lines = "; ".join(_listed(line, rules) for line in sorted(missed))
        yield msg("These lines are not seen: {lines}.", lines=lines), any_of(kept)
    if not missed and len(rules.empty_board) <= SMALL_BOARD:
        for count in (2, 3):
            for cells in combinations(range(len(rules.empty_board)), count):
                yield (
                    msg("The cells {cells} are taken for a line.", cells=_listed(cells, rules)),
                    any_of([*real, cells]),
                )


def _about_the_end(wrong: Sequence[MoveCheck], rules: Rules) -> Iterator[Pattern]:
    def drawn_when(holds: Callable[[str], bool], check: Check) -> bool | None:
        """Whether a draw is called on just those boards without a line."""
        step = cast(MoveCheck, check).step
        went_on = check.right and check.item == "win.near_miss"
        if not (went_on or check.kind == "early_draw") or not holds(step.after):
            return None
        return not went_on

    def filled(cells: Collection[int], board: str) -> bool:
        return all(board[cell] != EMPTY for cell in cells)

    def misnamed(holds: Callable[[MoveCheck], object], check: Check) -> bool | None:
        touched = check.item == "result.winner" and holds(cast(MoveCheck, check))
        return check.kind == "wrong_winner" if touched else None

    def won_by(direction: str, check: MoveCheck) -> bool:
        return any(
            line.direction == direction
            for line in rules.completed(check.step.after, check.step.last_cell or 0)
        )

    boards = [check.step.after for check in wrong]
    cells = [cell for cell in range(len(boards[0])) if all(board[cell] != EMPTY for board in boards)]
    moves = min(map(marks_on, boards))
    message = msg("A draw is called after {count} moves, before the board is full.", count=moves)
    yield Pattern((), message, partial(drawn_when, lambda board: marks_on(board) >= moves))
    if cells and len(wrong) > 1:
        message = msg("The test for a full board looks only at {cells}.", cells=_listed(cells, rules))
        yield Pattern((), message, partial(drawn_when, partial(filled, cells)))
    straight = [line.cells for line in rules.lines if line.direction == "row"]
    message = msg("The board is taken for full as soon as one row is.")
    yield Pattern((), message, partial(drawn_when, lambda board: any(filled(row, board) for row in straight)))
    for message, holds in (
        (msg("The starter is named, whoever wins."), lambda c: c.step.last_mark != c.game.starter),
        (
            msg("The player who did not start is named, whoever wins."),
            lambda c: c.step.last_mark == c.game.starter,
        ),
        (
            msg("The winner is told from the move's number, as if X always started."),
            lambda c: c.game.starter == "O",
        ),
        (
            msg("The winner is told from the move's number, as if O always started."),
            lambda c: c.game.starter == "X",
        ),
    ):
        yield Pattern((), message, partial(misnamed, holds))
    for direction in dict.fromkeys(line.direction for line in rules.lines):
        message = msg("For one direction, the winner's name is read from a cell that is not in the line.")
        if len(wrong) > 1:
            yield _symptom(message, ["wrong_winner"], partial(won_by, direction))
    yield _symptom(msg("A win is announced as a draw."), ["wrong_result"], lambda c: c.step.result == "win")


Symptom = tuple[Message, Collection[Fault], Callable[[MoveCheck], object]]


def _about_the_screen(wrong: Sequence[MoveCheck], text: TextJudge, rules: Rules) -> Iterator[Symptom]:
    def differing(check: MoveCheck) -> set[int]:
        shown = check.step.view.board or check.step.after
        return {cell for cell, mark in enumerate(shown) if mark != check.step.after[cell]}

    def drawn_as(draw: Callable[[str], str], check: MoveCheck) -> bool:
        return check.step.view.board == draw(check.step.after)

    if {check.item for check in wrong} == {"screen.move_number"}:
        counts: list[tuple[Message, Callable[[int], int]]] = [
            (msg("The moves are counted from 2."), lambda made: made + 2),
            (msg("The move number goes up by two with each move."), lambda made: 2 * made + 1),
            (msg("The move number goes up by two with each move."), lambda made: 2 * made + 2),
            (msg("The move number goes up only once both players have moved."), lambda made: made // 2 + 1),
            (
                msg("The free cells are counted, and not the moves."),
                lambda made: len(rules.empty_board) - made,
            ),
        ]
        faults: list[Fault] = ["no_number", "wrong_number"]
        yield from ((message, faults, lambda check: True) for message, count in counts if text.shows(count))
    drawing: list[Fault] = ["wrong_board", "not_drawn", "not_played", "misplaced"]
    if {check.item for check in wrong} == {"screen.board"}:
        yield (
            msg("The board is drawn without the last move."),
            drawing,
            lambda c: (
                c.step.view.board == c.step.before
                and c.step.cell is not None
                and len({each.step.cell for each in wrong}) > rules.board_size
            ),
        )
        for mark in MARKS:
            message = msg("{mark} is drawn as {other}.", mark=mark, other=other(mark))
            yield message, drawing, partial(drawn_as, partial(_replacing, mark, other(mark)))
        if 0 < len(cells := {cell for check in wrong for cell in differing(check)}) <= rules.board_size:
            yield (
                msg("These cells are drawn wrongly: {cells}.", cells=_listed(cells, rules)),
                drawing,
                differing,
            )


def _replacing(old: str, new: str, board: str) -> str:
    return board.replace(old, new)


def _about_moves(wrong: Sequence[MoveCheck], rules: Rules) -> Iterator[Symptom]:
    def typed(number: int, check: MoveCheck) -> bool:
        return check.step.cell is not None and number in rules.coordinates(check.step.cell)

    def mirrors_a_mark(check: MoveCheck) -> bool:
        x, y = rules.coordinates(check.step.cell or 0)
        return check.step.before[rules.cell(y, x)] != EMPTY

    def is_to_move(mark: str, check: MoveCheck) -> bool:
        return check.step.mark == mark

    if len(wrong) > 1:
        for number in (rules.board_size, 1):
            message = msg(
                "A move with the number {number} is refused: a bound is one too tight.", number=number
            )
            yield message, ["not_played"], partial(typed, number)
        yield TRANSPOSED_TEST, ["not_played"], mirrors_a_mark
        for mark in MARKS:
            message = msg("Once it is the turn of {mark}, it stays so.", mark=mark)
            yield message, ["same_player"], partial(is_to_move, mark)
    yield (
        msg("An entry of one word is split in two without checking that there are two."),
        ["broke"],
        lambda check: check.item == "input.text" and "IndexError" in (check.crash_report or ""),
    )
    yield (
        msg("An entry that is not two numbers is played as a move."),
        ["accepted"],
        lambda check: check.item == "input.text",
    )
