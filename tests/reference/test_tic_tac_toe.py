import csv
import os
from collections import Counter
from functools import cache
from pathlib import Path

import pytest

from reference.tic_tac_toe.game import computer_move, meaning_of, play, positions
from reference.tic_tac_toe.rules import Rules, free_cells, other, placed

RULES = Rules()


def winner(board):
    return next((board[cell] for cell in range(9) if RULES.completed(board, cell)), "draw")


def final_boards():
    return {board: winner(board) for board, ended in positions(RULES).items() if ended}


def test_positions_and_final_boards_have_the_published_counts():
    assert len(positions(RULES)) == 5478
    assert Counter(final_boards().values()) == {"X": 626, "O": 316, "draw": 16}


def test_games_have_the_published_counts():
    @cache
    def endings(board, mover):
        found = Counter()
        for cell in free_cells(board):
            after = placed(board, cell, mover)
            found += (
                Counter([winner(after)]) if RULES.ends_game(after, cell) else endings(after, other(mover))
            )
        return found

    assert endings(RULES.empty_board, "X") == {"X": 131_184, "O": 77_904, "draw": 46_080}
    for board, ended in positions(RULES).items():
        mover = "X" if board.count("X") == board.count("O") else "O"
        assert ended or RULES.can_be_won(board, mover) == (set(endings(board, mover)) != {"draw"})


@pytest.mark.slow
def test_final_boards_are_those_of_the_uci_endgame_set():
    file = Path(os.environ.get("DECKGRADER_PUBLIC_DATA", "")) / "data" / "uci-tic-tac-toe.csv"
    if not file.is_file():
        pytest.skip("set DECKGRADER_PUBLIC_DATA to a folder with data/uci-tic-tac-toe.csv")
    _, *rows = csv.reader(file.read_text().splitlines())
    published = {"".join(cells).upper().replace("B", "."): label == "positive" for *cells, label in rows}
    assert published == {board: result == "X" for board, result in final_boards().items()}


@pytest.mark.parametrize(("size", "length", "count"), [(3, 3, 8), (4, 3, 24), (15, 5, 572)])
def test_the_number_of_lines(size, length, count):
    assert len({line.cells for line in Rules(size, length).lines}) == count


@pytest.mark.parametrize(
    ("entry", "meaning"),
    [
        ("3 1", 2),
        (" 1  3 ", 6),
        ("2 2", "taken"),
        ("0 1", "range"),
        ("1 -1", "range"),
        ("1 b", "text"),
        ("1", "text"),
    ],
)
def test_an_entry_is_column_then_row(entry, meaning):
    assert meaning_of(entry, "....X....", RULES) == meaning


def test_a_refusal_keeps_the_turn_and_nothing_is_read_after_the_end():
    turns = list(play(["1 1", "1 1", "1 2", "2 1", "2 2", "3 1", "3 3"], "O", RULES))
    assert "".join(turn.mover for turn in turns) == "OXXOXO"
    assert turns[-1].board == "OOOXX...."


def test_the_computer_wins_before_it_blocks():
    assert computer_move("XX.OO.X..", "O", RULES) == 5
    assert computer_move("....O.XX.", "O", RULES) == 8


@pytest.mark.parametrize(("size", "length"), [(2, 2), (3, 4), (21, 5), (5, 2)])
def test_impossible_boards_are_refused(size, length):
    with pytest.raises(ValueError, match="is from 3 to"):
        Rules(size, length)
