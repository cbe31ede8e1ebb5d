"""Mending a mistake never lowers the score, and two mistakes cost no item that neither costs alone."""

from functools import cache
from itertools import combinations
from random import Random

import pytest

from grader.rubric.loading import load_rubric
from tests.tic_tac_toe.imitation import DOTS, altered, examine, lost, runs

LINES = [tuple(line) for line in runs(range(9), 3, 3)]
MISTAKES = (
    *("row_first", "from_zero", "text_crashes", "four_crashes", "overwrites", "taken_costs_turn"),
    *("x_starts", "number_from_zero", "no_number", "refusals_numbered", "rival_asked", "nobody_asked"),
    *("no_columns", "no_last_row", "no_antidiagonal", "false_line", "only_x_wins", "draw_first", "late_win"),
    *("rival_wins", "nobody_named", "no_draw", "silent_draw", "early_draw", "goes_on", "no_last_board"),
)
# A win that is called late changes what each of these shows.
HIDING = [("false_line", "late_win"), ("draw_first", "late_win"), ("late_win", "rival_wins")]
PAIRS = list(combinations(MISTAKES, 2))
QUICK = [*HIDING, *Random(0).sample(PAIRS, 20)]


def program(has):
    left_out = {
        "no_columns": [(0, 3, 6), (1, 4, 7), (2, 5, 8)],
        "no_last_row": [(6, 7, 8)],
        "no_antidiagonal": [(2, 4, 6)],
    }
    lines = [line for line in LINES if not any(line in left_out.get(name, ()) for name in has)]
    lines += [(1, 5, 6)] * ("false_line" in has)

    def cell_of(typed):
        try:
            x, y = (int(word) - ("from_zero" not in has) for word in typed.split())
        except ValueError:
            return 1 // 0 if "text_crashes" in has else None
        if "four_crashes" in has and 3 in (x, y):
            raise ZeroDivisionError
        return None if not {x, y} <= {0, 1, 2} else 3 * x + y if "row_first" in has else 3 * y + x

    def game(self, write, starter, names):
        board, mark, number = (
            ["."] * 9,
            "X" if "x_starts" in has else starter,
            int("number_from_zero" not in has),
        )
        while True:
            rival = self.next_player(mark)
            write(f"Move {number}\n" * ("no_number" not in has) + DOTS([board[:3], board[3:6], board[6:]]))
            write(
                "Next: " if "nobody_asked" in has else f"{rival if 'rival_asked' in has else mark} to move: "
            )
            cell = cell_of((yield))
            if cell is None or (board[cell] != "." and "overwrites" not in has):
                number += "refusals_numbered" in has
                mark = rival if cell is not None and "taken_costs_turn" in has else mark
                continue
            board[cell], number = mark, number + 1
            judged = "X" if "only_x_wins" in has else rival if "late_win" in has else mark
            won = any(all(board[each] == judged for each in line) for line in lines)
            free = board.count(".")
            last = DOTS([board[:3], board[3:6], board[6:]]) * ("no_last_board" not in has)
            if won and (free or "draw_first" not in has):
                name = "Somebody" if "nobody_named" in has else rival if "rival_wins" in has else mark
                write(f"{last}{name} wins!\n")
                if "goes_on" not in has or not free:
                    return
            elif free <= ("early_draw" in has) and "no_draw" not in has:
                return write(last + "Draw\n" * ("silent_draw" not in has))
            mark = rival

    return altered(game=game)


@cache
def lost_with(*mistakes):
    """Each item with its cause. Those that share one cost only the dearest."""
    examination = examine(program(mistakes))
    return {item: examination.verdicts[item].shared_cause or item for item in lost(examination)}


def cost(causes):
    return sum(max(points()[item] for item in causes if causes[item] == each) for each in {*causes.values()})


@cache
def points():
    return {item: stated.points for item, stated in load_rubric("tic_tac_toe").items.items()}


@pytest.mark.parametrize(
    "pair",
    [
        pytest.param(pair, id="+".join(pair), marks=() if pair in QUICK else pytest.mark.slow)
        for pair in PAIRS
    ],
)
@pytest.mark.long
def test_two_mistakes(pair):
    together, alone = lost_with(*pair), [lost_with(each) for each in pair]
    assert together.keys() <= alone[0].keys() | alone[1].keys()
    assert cost(together) >= max(map(cost, alone))
