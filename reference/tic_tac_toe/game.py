"""One game, from what the players type."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Literal

from reference.tic_tac_toe.rules import EMPTY, Rules, free_cells, other, placed

Refusal = Literal["text", "range", "taken"]
COMPUTER = "computer"

_TWO_NUMBERS = re.compile(r"\s*([-+]?[0-9]+)\s+([-+]?[0-9]+)\s*")


@dataclass(frozen=True)
class Ply:
    mover: str
    entry: str | None  # None for the computer's move
    meaning: int | Refusal  # the cell played, or why the entry was refused
    board: str  # afterwards


def numbers_in(entry: str) -> tuple[int, int] | None:
    match = _TWO_NUMBERS.fullmatch(entry)
    return (int(match[1]), int(match[2])) if match else None


def meaning_of(entry: str, board: str, rules: Rules) -> int | Refusal:
    if (numbers := numbers_in(entry)) is None:
        return "text"
    if not all(1 <= number <= rules.board_size for number in numbers):
        return "range"
    cell = rules.cell(*numbers)
    return cell if board[cell] == EMPTY else "taken"


def computer_move(board: str, mark: str, rules: Rules) -> int:
    """The least that is asked of a computer: win, or else block, or else take the first free cell."""
    return (rules.winning_cells(board, mark) or rules.winning_cells(board, other(mark)) or free_cells(board))[
        0
    ]


def play(entries: Iterable[str], starter: str, rules: Rules) -> Iterator[Ply]:
    """`starter` is a mark, or `COMPUTER`, who then plays X. Entries after the end are left unread."""
    board, typed = rules.empty_board, iter(entries)
    mover = "X" if starter == COMPUTER else starter
    computer = (mover if starter == COMPUTER else other(mover)) if rules.computer_opponent else None
    while True:
        entry = None
        if mover == computer:
            meaning: int | Refusal = computer_move(board, mover, rules)
        elif (entry := next(typed, None)) is not None:
            meaning = meaning_of(entry, board, rules)
        else:
            return
        if isinstance(meaning, int):
            board = placed(board, meaning, mover)
        yield Ply(mover, entry, meaning, board)
        if isinstance(meaning, int):
            if rules.ends_game(board, meaning):
                return
            mover = other(mover)


def positions(rules: Rules) -> dict[str, bool]:
    """Every board that can arise when X starts, by number of marks, and whether it ends the game."""
    found = {rules.empty_board: False}
    waiting = [rules.empty_board]
    for board in waiting:  # which grows as boards are found
        mover = "X" if board.count("X") == board.count("O") else "O"
        for cell in free_cells(board):
            if (after := placed(board, cell, mover)) not in found:
                found[after] = rules.ends_game(after, cell)
                if not found[after]:
                    waiting.append(after)
    return found
