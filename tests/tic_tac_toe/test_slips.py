"""Slips in one plain program are each charged in one section, and named."""

import pytest

from tests.corpus import section_of
from tests.tic_tac_toe.imitation import DOTS, altered, examine

PROGRAM = r"""
def game(self, write, starter, names):
    board, mark, n = ["."]*9, starter, 1
    LINES=[(0,1,2),(3,4,5),(6,7,8),(0,3,6),(1,4,7),(2,5,8),(0,4,8),(2,4,6)]
    def won(m): return any(all(board[c]==m for c in l) for l in LINES)
    def show(): b=board; return DOTS([b[:3],b[3:6],b[6:]])
    while True:
        write(f"Move {n}\n"+show()); tries=0
        while True:
            write(f"{mark} to move: "); tries+=1
            try: x,y=map(int,(yield).split())
            except ValueError: write("No\n"); continue
            if not (1<=x<=3 and 1<=y<=3): write("Range\n"); continue
            cell=3*(y-1)+x-1
            if not -9<=cell<9: 1//0
            if board[cell]!=".": write("Taken\n"); continue
            break
        board[cell]=mark; n+=1
        if won(mark): return write(show()+f"{mark} wins!\n")
        if "." not in board: return write(show()+"Draw\n")
        mark="O" if mark=="X" else "X"
"""
# Words of what must be named, and then each text and its replacement.
SLIPS = {
    "row_unchecked": ("range of the row", "1<=x<=3 and 1<=y<=3", "1<=x<=3"),
    "index_checked": ("cell's index", "1<=x<=3 and 1<=y<=3", "0<=3*(y-1)+x-1<9"),
    "bound_too_tight": ("one too tight", "1<=y<=3", "1<=y<3"),
    "only_x_is_taken": ("hold X", 'board[cell]!="."', 'board[cell]=="X"'),
    "own_mark_overwritten": ("other player's marks", 'board[cell]!="."', 'board[cell] not in (".",mark)'),
    "taken_transposed": ("column and the row exchanged", 'board[cell]!="."', 'board[3*(x-1)+y-1]!="."'),
    "text_quits": ("program ends", '"No\\n"); continue', '"No\\n"); return'),
    "retry_once": ("second bad entry", 'board[cell]!="."', 'board[cell]!="." and tries<2'),
    "counted_by_two": ("up by two", "n+=1", "n+=2"),
    "first_win_missed": ("before move 6", "if won(mark)", "if n>6 and won(mark)"),
    "empty_line": (
        "line of empty cells",
        "return any(all(board[c]==m for c in l) for l in LINES)",
        'return next((board[a] for a,b,c in LINES if board[a]==board[b]==board[c]),".")==m',
    ),
    "no_diagonals_for_o": (
        "whenever O has moved",
        "for l in LINES",
        'for l in (LINES if m=="X" else LINES[:6])',
    ),
    "extra_line": ("`1 1`, `2 2`, `2 3`", "(2,4,6)]", "(2,4,6),(0,4,7)]"),
    "draw_last_row": ("looks only at", '"." not in board', '"." not in board[6:]'),
    "draw_after_seven": ("after 7 moves", '"." not in board', "n>7"),
    "parity_named": ("as if X always started", "{mark} wins", "{'XO'[n%2]} wins"),
    "stuck_on_o": ("stays so", '"O" if mark=="X" else "X"', '"O"'),
    "all_lose_turn": (
        "whether or not the entry",
        '"No\\n");',
        '"No\\n"); mark=self.next_player(mark);',
        '"Range\\n");',
        '"Range\\n"); mark=self.next_player(mark);',
        '"Taken\\n");',
        '"Taken\\n"); mark=self.next_player(mark);',
    ),
    "late_win": (
        "other player's next move",
        "        if won(mark)",
        "        mark=self.next_player(mark)\n        if won(mark)",
        '        mark="O" if mark=="X" else "X"\n',
        "",
    ),
    "goes_on": ("loop is not left", "if won(mark): return write", "if won(mark): write"),
}
QUICK = {"bound_too_tight", "only_x_is_taken", "empty_line", "draw_after_seven", "all_lose_turn", "late_win"}


def program(*edits):
    text, names = PROGRAM, {"DOTS": DOTS}
    for old, new in zip(edits[::2], edits[1::2], strict=True):
        assert text.count(old) == 1
        text = text.replace(old, new)
    exec(text, names)
    return altered(game=names["game"])


@pytest.mark.parametrize(
    "name", [pytest.param(n, marks=() if n in QUICK else pytest.mark.slow) for n in SLIPS]
)
def test_a_slip_is_named_and_charged_in_one_place(name):
    words, *edits = SLIPS[name]
    verdicts = examine(program(*edits)).verdicts
    failed = {item: verdict for item, verdict in verdicts.items() if verdict.outcome == "failed"}
    assert len({verdict.shared_cause or section_of(item) for item, verdict in failed.items()}) == 1
    assert all(words in verdict.findings[0].mistake.say() for verdict in failed.values())
