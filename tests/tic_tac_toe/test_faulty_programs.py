"""Each fault costs its own item and no other, and is explained."""

from dataclasses import replace
from itertools import combinations
from types import SimpleNamespace

import msgspec
import pytest

from grader.assignments.tic_tac_toe import ASSIGNMENT
from grader.assignments.tic_tac_toe.decks import Script, TicTacToeRules
from grader.model.findings import Board
from grader.model.messages import say
from tests.tic_tac_toe.imitation import CLEAR, Spin, Style, altered, drawing, examine, job_for, lost, runs

LINES = [tuple(line) for line in runs(range(9), 3, 3)]
LARGE, COMPUTER = Style(size=7, length=5), Style(computer=True)


def with_lines(lines, style=None):
    return altered(
        style, has_won=lambda self, board, mark: any(all(board[c] == mark for c in line) for line in lines)
    )


def failing(when, error):
    def has_won(self, board, mark):
        if when(board):
            raise error
        return Style.has_won(self, board, mark)

    return altered(has_won=has_won)


def single_number(self, say):
    say(self.prompt)
    word = yield
    return int(word) - 1 if word.isdigit() and 1 <= int(word) <= 9 else None


def refusals_pass_the_turn(kinds):
    def game(self, write, starter, names):
        board, mark = ["."] * 9, starter
        while True:
            write(f"Move {10 - board.count('.')}\n" + self.draw([board[:3], board[3:6], board[6:]]))
            cell = yield from self.ask(lambda prompt, mark=mark: write(prompt.format(name=mark)))
            if cell is not None and board[cell] == ".":
                board[cell] = mark
            elif ("invalid" if cell is None else "taken") not in kinds:
                continue
            if (won := self.has_won(board, mark)) or "." not in board:
                return write(f"{mark} wins" if won else "Draw")
            mark = self.next_player(mark)

    return altered(game=game)


def winning_if(condition):
    return altered(
        has_won=lambda self, board, mark: condition(board, mark) and Style.has_won(self, board, mark)
    )


def thinking(first, second=lambda self, board: []):
    return altered(
        COMPUTER,
        think=lambda self, board: (first(self, board) or second(self, board) or [board.index(".")])[0],
    )


def own_win(self, board):
    return self.winning_cells(board, "O")


def block(self, board):
    return self.winning_cells(board, "X")


# The program, the item that fails, and words of the mistake that is named.
FAULTS = {
    "no_rows": (with_lines([line for line in LINES if line[1] - line[0] != 1]), "win.rows", "Rows are not"),
    "one_column_missing": (with_lines(set(LINES) - {(1, 4, 7)}), "win.columns", "One line is left out"),
    "wrong_index": (with_lines({*LINES, (0, 4, 7)} - {(0, 4, 8)}), "win.diagonals", "wrong index"),
    "fixed_index_in_a_loop": (
        with_lines({*LINES, (3, 4, 2), (6, 7, 2)} - {(3, 4, 5), (6, 7, 8)}),
        "win.rows",
        "In the loop",
    ),
    "exchanged_indices_in_a_loop": (
        with_lines({*LINES, (0, 3, 2), (1, 4, 5)} - {(0, 3, 6), (1, 4, 7)}),
        "win.columns",
        "In the loop",
    ),
    "two_cells_compared": (with_lines([*LINES, (6, 7)]), "win.near_miss", "only two"),
    "swapped": (
        altered(cell=lambda self, x, y: Style.cell(self, y, x)),
        "input.coordinates",
        "taken for the row",
    ),
    "mirrored": (
        altered(cell=lambda self, x, y: Style.cell(self, 4 - x, y)),
        "input.coordinates",
        "from the right",
    ),
    "from_zero": (
        altered(cell=lambda self, x, y: Style.cell(self, x + 1, y + 1)),
        "input.coordinates",
        "from 0",
    ),
    "zero_accepted": (
        altered(cell=lambda self, x, y: Style.cell(self, x or 3, y)),
        "input.range",
        "one too low",
    ),
    "taken_costs_the_turn": (refusals_pass_the_turn({"taken"}), "input.taken", "turn passes"),
    "only_x_wins": (winning_if(lambda board, mark: mark == "X"), "win.both_players", "Only one player"),
    "draw_before_win": (winning_if(lambda board, mark: "." in board), "win.last_move", "full board"),
    "no_draw": (altered(is_drawn=lambda self, board, mover: False), "result.draw", "full board"),
    "x_starts": (
        altered(run=lambda self, write, coin: Style.run(self, write, 0)),
        "turns.starter",
        "random number",
    ),
    "number_from_zero": (Style(screen="Move {made}\n{board}"), "screen.move_number", "from 0"),
    "one_number": (altered(ask=single_number), "input.coordinates", "one number"),
    "no_first_board": (Style(screen="Move {number}\n", after_move="{board}"), "screen.board", "not before"),
    "number_stands_still": (Style(screen="Move 1\n{board}"), "screen.move_number", "never goes up"),
    "turn_stands_still": (Style(prompt="Turn: X. X Y: "), "screen.turn", "same words"),
    "turn_by_order_with_marks": (Style(names_follow_order=True, win="{mark} wins"), "screen.turn", None),
    "x_is_always_the_winner": (Style(win="{board}X wins"), "result.winner", "same player"),
    "player_one_is_always_the_winner": (
        Style(win="Player 1 wins", names=("1", "2")),
        "result.winner",
        "same player",
    ),
    "rival_is_the_winner": (Style(win="{rival} wins"), "result.winner", "before the winner"),
    "turn_numbers_exchanged": (Style(names=("P1", "P2"), prompt="{rival}: "), "screen.turn", "exchanged"),
    "winner_numbers_exchanged": (
        Style(names=("P1", "P2"), names_follow_order=True, prompt="{name} ({mark}): ", win="{rival} wins"),
        "result.winner",
        "before the winner",
    ),
    "win_is_silent": (Style(win="{board}"), "result.winner", "without printing"),
    "draw_is_a_win": (Style(tie="{board}{name} wins"), "result.draw", "as a win"),
    "draw_is_won_by_an_empty_cell": (Style(tie="{board}- wins!"), "result.draw", "as a win"),
    "draw_is_only_game_over": (
        Style(win="Game over\n{name} wins", tie="Game over"),
        "result.draw",
        "without printing",
    ),
    "crash_on_a_draw": (
        failing(
            lambda board: "." not in board and not any(len({*line}) == 1 for line in runs(board, 3, 3)),
            ZeroDivisionError,
        ),
        "result.draw",
        None,
    ),
    "missed_behind_a_cleared_screen": (
        with_lines(set(LINES) - {(2, 4, 6)}, Style(screen=CLEAR + "Move {number}\n{board}", pauses=("end",))),
        "win.diagonals",
        "top right",
    ),
    "false_win_then_a_new_game": (
        with_lines([*LINES, (1, 5, 6)], Style(restarts=True)),
        "win.near_miss",
        "`2 1`, `3 2`, `1 3`",
    ),
    "false_win_then_a_pause": (
        with_lines([*LINES, (1, 5, 6)], Style(pauses=("end",))),
        "win.near_miss",
        "`2 1`, `3 2`, `1 3`",
    ),
    "large_board_wraps": (
        with_lines([*runs(range(49), 7, 5), *(range(start, start + 5) for start in range(45))], LARGE),
        "win.near_miss",
        "over the edge",
    ),
    "large_board_stops_early": (
        with_lines(
            [line for line in runs(range(49), 7, 5) if line[1] - line[0] != 7 or line[-1] < 42], LARGE
        ),
        "win.columns",
        "stops one step early",
    ),
    "computer_never_blocks": (thinking(own_win), "computer.blocks", None),
    "computer_never_finishes": (thinking(block), "computer.takes_win", "could win"),
    "computer_blocks_first": (thinking(block, own_win), "computer.takes_win", "could win"),
    "computer_overwrites": (
        thinking(own_win, lambda self, board: block(self, board) or ([0] if board.count("X") == 2 else [])),
        "computer.legal",
        None,
    ),
}


@pytest.mark.parametrize("name", FAULTS)
@pytest.mark.long
def test_a_fault_is_charged_to_its_item_alone(name):
    style, item, mistake = FAULTS[name]
    examination = examine(style)
    assert lost(examination) == {item: "failed"}
    finding = examination.verdicts[item].findings[0]
    assert mistake in finding.mistake.say() if mistake else finding.mistake is None

    script = msgspec.json.decode(finding.replay, type=Script)
    replayed = ASSIGNMENT(TicTacToeRules(style.size, style.length, style.computer)).replay(
        script, job_for(style)
    )
    assert any(f"Fails `{item}`" in say(line) for line in replayed.failures)


def test_a_right_program_replays_with_no_difference():
    replayed = ASSIGNMENT(TicTacToeRules()).replay(
        Script(format=1, starter="O", moves=("2 2", "a")), job_for(Style())
    )
    assert replayed.expected == replayed.observed
    assert "‹2 2›\nMove 2\n. . .\n. O .\n. . .\nTurn: X. X Y:\n‹a›\nNo." in say(replayed.observed)


@pytest.mark.parametrize("seed", ["one", "two"])
def test_every_line_and_every_other_three_cells_are_tried_for_both_marks(seed):
    won, held = set(), set()

    def has_won(self, board, mark):
        triples = set(combinations([cell for cell in range(9) if board[cell] == mark], 3))
        lines = triples.intersection(LINES)
        (won if lines else held).update((mark, triple) for triple in lines or triples)
        return bool(lines)

    examine(altered(has_won=has_won), seed=seed)
    assert (len(won), len(held)) == (2 * 8, 2 * 76)


def test_the_seed_varies_the_games():
    def boards(seed):
        seen = []
        examine(
            altered(is_drawn=lambda self, board, mover: seen.append("".join(board)) or "." not in board),
            seed=seed,
        )
        return seen

    assert boards("one") == boards("one") != boards("two")


@pytest.mark.slow
def test_thorough_reaches_every_position_for_both_starters():
    seen = set()

    def has_won(self, board, mark):
        seen.add(("".join(board), mark))
        return any(board[a] == board[b] == board[c] == mark for a, b, c in LINES)

    assert not lost(examine(altered(has_won=has_won), thorough=True))
    assert len(seen) == 2 * (5478 - 1)


def test_a_finding_has_the_fewest_moves_and_marks_the_line():
    (finding,) = examine(with_lines(set(LINES) - {(2, 4, 6)})).verdicts["win.diagonals"].findings
    assert len(msgspec.json.decode(finding.replay)["moves"]) == 5
    assert [each.marked for each in finding.exhibits if isinstance(each, Board)] == [((0, 2), (1, 1), (2, 0))]


def test_a_false_win_is_cut_down_to_its_own_marks():
    (finding,) = examine(with_lines([*LINES, (0, 5, 7)])).verdicts["win.near_miss"].findings
    assert len(msgspec.json.decode(finding.replay)["moves"]) == 5


def test_a_program_that_never_ends_a_game_earns_nothing_for_near_misses():
    assert {"win.near_miss", "result.draw", "win.rows"} <= lost(examine(with_lines([]))).keys()


def test_one_player_moving_for_ever_is_one_failure():
    outcomes = lost(examine(altered(next_player=lambda self, mark: mark)))
    assert [item for item in outcomes if outcomes[item] == "failed"] == ["turns.alternate"]


def test_a_refused_last_row_is_found():
    examination = examine(altered(cell=lambda self, x, y: Style.cell(self, x, y) if max(x, y) < 3 else None))
    assert [item for item, outcome in lost(examination).items() if outcome == "failed"] == [
        "input.coordinates"
    ]


def test_a_cell_that_is_drawn_from_another_is_one_failure():
    style = Style(lambda rows: drawing()([rows[0], [*rows[1][:2], rows[1][1]], rows[2]]))
    outcomes = lost(examine(style))
    assert {item for item in outcomes if outcomes[item] == "failed"} == {"screen.board"}


def test_a_row_that_is_never_drawn_is_the_boards_fault_and_goes_to_a_person():
    examination = examine(Style(lambda rows: drawing()([*rows[:2], "..."])))
    assert [item for item, outcome in lost(examination).items() if outcome == "failed"] == ["screen.board"]
    assert [flag.code for flag in examination.flags] == ["board_misleads"]


def test_a_false_win_after_a_missed_one_is_no_late_win():
    strays = [(0, 1, 3), (0, 1, 5), (3, 4, 1), (6, 7, 1), (6, 7, 3), (3, 4, 0), (6, 7, 0)]
    examination = examine(with_lines({*LINES, *strays} - {(3, 4, 5), (6, 7, 8)}))
    assert lost(examination).keys() == {"win.rows", "win.near_miss"}


def test_a_line_of_both_marks_is_named():
    style = altered(has_won=lambda self, board, mark: any("." not in line for line in runs(board, 3, 3)))
    assert "both marks" in examine(style).verdicts["win.near_miss"].findings[0].mistake.say()


def test_three_empty_cells_taken_for_a_line_are_named():
    style = altered(has_won=lambda self, board, mark: any(len({*line}) == 1 for line in runs(board, 3, 3)))
    assert "Empty cells" in examine(style).verdicts["win.near_miss"].findings[0].mistake.say()


@pytest.mark.parametrize("marks", [1, 3, 4, 5])
@pytest.mark.parametrize("computer", [False, True])
def test_hanging_in_every_game_costs_the_grader_little(marks, computer):
    clock = SimpleNamespace(seconds=0)
    style = replace(failing(lambda board: 9 - board.count(".") >= marks, Spin), computer=computer)
    examination = examine(style, clock=clock)
    # A hang before any mark has appeared may come of typing the wrong thing.
    assert examination.undecided or "failed" in lost(examination).values()
    assert marks <= 1 + 2 * computer or not examination.undecided
    assert 0 < clock.seconds <= 15


def test_a_hang_fails_only_its_own_games():
    examination = examine(failing(lambda board: board[0] == board[4] == board[8] != ".", Spin))
    assert lost(examination) == {"win.diagonals": "failed"}


def test_a_false_win_in_unknown_words_is_found():
    style = with_lines([*LINES, (0, 2)], Style(win="Ha vinto {name}", tie="Pareggio"))
    assert lost(examine(style)) == {"win.near_miss": "failed"}


def test_a_missed_win_is_not_also_a_wrong_winner_when_no_last_board_is_drawn():
    style = with_lines(set(LINES) - {(6, 7, 8)}, Style(win="{name} wins", tie="Draw"))
    assert lost(examine(style)) == {"win.rows": "failed"}


@pytest.mark.parametrize(
    "wins", [lambda board, mark: board.count(mark) == 3, lambda board, mark: "." not in board]
)
def test_counting_moves_in_place_of_looking_for_lines_earns_no_win(wins):
    examination = examine(altered(has_won=lambda self, board, mark: wins(board, mark)))
    assert {item for item in examination.verdicts if item.startswith(("win.", "result."))} <= {
        *lost(examination)
    }


def test_a_slip_keeps_more_of_an_item_than_no_work_does():
    shares = [
        examine(with_lines(set(LINES) - set(rows))).verdicts["win.rows"].share
        for rows in ([(0, 1, 2)], [(0, 1, 2), (3, 4, 5)], [(0, 1, 2), (3, 4, 5), (6, 7, 8)])
    ]
    assert shares == pytest.approx([2 / 3, 1 / 3, 0], abs=0.001)


def test_only_a_ruling_that_explains_the_failures_is_blamed():
    def blamed(style):
        verdicts = examine(style, TicTacToeRules(5, 4)).verdicts.values()
        return [verdict.settings for verdict in verdicts if verdict.outcome == "failed"]

    assert blamed(Style(size=5, length=3)) == [("line_length",)]
    assert blamed(altered(Style(size=5, length=4), cell=lambda self, x, y: Style.cell(self, y, x))) == [()]
