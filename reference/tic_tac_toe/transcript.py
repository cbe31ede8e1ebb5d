"""A game as one acceptable program would show it."""

from collections.abc import Iterable, Iterator

from reference.tic_tac_toe.game import COMPUTER, play
from reference.tic_tac_toe.rules import EMPTY, Rules, marks_on, other

_REFUSALS = {
    "text": "Type two numbers.",
    "range": "That is off the board.",
    "taken": "That cell is taken.",
}


def transcript(entries: Iterable[str], starter: str, rules: Rules) -> str:
    return "\n".join(_lines(entries, starter, rules)) + "\n"


def _lines(entries: Iterable[str], starter: str, rules: Rules) -> Iterator[str]:
    board, mover = rules.empty_board, "X" if starter == COMPUTER else starter
    yield from _screen(board, rules)
    for turn in play(entries, starter, rules):
        if isinstance(turn.meaning, str):
            yield from (f"{mover} to move: {turn.entry}", _REFUSALS[turn.meaning])
            continue
        asked = "to move:" if turn.entry else "(the computer) plays"
        yield from (f"{mover} {asked} {turn.entry or rules.entry(turn.meaning)}", "")
        board = turn.board
        won = rules.completed(board, turn.meaning)
        if won or EMPTY not in board:
            yield from (*_drawn(board, rules), f"{mover} wins!" if won else "It is a draw.")
            return
        mover = other(mover)
        yield from _screen(board, rules)
    yield f"{mover} to move:"


def _screen(board: str, rules: Rules) -> list[str]:
    return [f"Move {marks_on(board) + 1}", *_drawn(board, rules)]


def _drawn(board: str, rules: Rules) -> list[str]:
    width = len(str(rules.board_size))
    numbers = [str(number) for number in range(1, rules.board_size + 1)]
    rows = [["", *numbers], *([number, *row] for number, row in zip(numbers, rules.rows(board), strict=True))]
    return [" ".join(cell.rjust(width) for cell in row) for row in rows]
