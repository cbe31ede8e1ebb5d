"""However a program takes its moves, that costs `input.coordinates` at most, and its faults are found."""

import json
from random import Random

import pytest

from grader.model.findings import Board, Listing
from grader.model.messages import say
from tests.tic_tac_toe.imitation import Style, altered, examine, lost, runs

HANDOUTS = [f"{x} {y}" for y in "123" for x in "123"]
LINES = [tuple(line) for line in runs(range(9), 3, 3)]
COORDINATES = {"input.coordinates": "failed"}


def named(names, style=None, before=None, after=None):
    """Its cells have these names. Each question is a prompt and its one right answer."""

    def insist(say, question):
        while True:
            say(question[0])
            if (yield) == question[1].format(mark=say("")):
                return

    def ask(self, say):
        if before:
            yield from insist(say, before)
        say(self.prompt)
        typed = yield
        cells = [name.format(mark=say("")) for name in names]
        if typed in cells and after:
            yield from insist(say, after)
        return cells.index(typed) if typed in cells else None

    return altered(style, ask=ask)


def asking_first(*questions, style=None):
    """Each is a prompt and the answers that it takes, or None for any."""

    def run(self, write, coin):
        for prompt, answers in questions:
            write(prompt)
            while (yield) not in (answers or ()) and answers:
                write(prompt)
        yield from Style.run(self, write, coin)

    return altered(style, run=run)


def row_then_column(self, say):
    numbers = []
    for prompt in ("{name}, row: ", "Column: "):
        say(prompt)
        while (word := (yield)) not in ("0", "1", "2"):
            say(prompt)
        numbers.append(int(word))
    return 3 * numbers[0] + numbers[1]


OTHER_CONVENTIONS = {
    "from_zero": named("012345678"),
    "keypad": named("789456123"),
    "down_each_column": named("147258369"),
    "letters": named("abcdefghi"),
    "keys_shown_on_the_screen": named("qweasdzxc", Style(intro="q w e\na s d\nz x c\n")),
    "single_keys": named("123456789", Style(reads_keys=True)),
    "chess": named([file + rank for rank in "321" for file in "abc"]),
    "row_letter": named([f"{row} {column}" for row in "ABC" for column in "123"]),
    "separator_shown_in_the_prompt": named(
        [f"({row};{column})" for row in "012" for column in "012"], Style(prompt="{name} (row;col): ")
    ),
    "row_then_column_from_zero": altered(ask=row_then_column),
    "mark_after_the_cell": named(HANDOUTS, after=("Mark? ", "{mark}")),
    "mark_before_the_cell": named(
        HANDOUTS, Style(prompt="Cell: "), before=("{name} is next. Mark? ", "{mark}")
    ),
    "mark_on_the_same_line": named([f"{{mark}} {name}" for name in HANDOUTS], Style(prompt="{name}: ")),
    "keypad_against_a_computer": named("789456123", Style(computer=True)),
}
QUESTIONS = {
    "yes_or_no": asking_first(("Rules (ja/nein)? ", ("ja", "nein"))),
    "word_in_quotes": asking_first(("Type 'go': ", ("go",))),
    "third_in_a_menu": asking_first(("1. Help\n2. About\n3. Play\n> ", ("3",))),
    "several": asking_first(
        ("Press Enter", None), ("Size? ", ("3",)), ("X or O? ", ("X", "O")), style=Style(asks_names=True)
    ),
    "each_move_is_confirmed": named(HANDOUTS, after=("Sure? [y/n] ", "y")),
    "menu_before_each_move": named(HANDOUTS, before=("1. Move  2. Resign > ", "1")),
}


@pytest.mark.parametrize("name", OTHER_CONVENTIONS)
def test_another_convention_costs_the_coordinates_alone(name):
    examination = examine(OTHER_CONVENTIONS[name])
    assert lost(examination) == COORDINATES
    assert examination.verdicts["input.coordinates"].findings[0].mistake
    assert not examination.flags


@pytest.mark.parametrize("name", QUESTIONS)
def test_a_question_costs_nothing(name):
    examination = examine(QUESTIONS[name])
    assert not lost(examination)
    assert not examination.flags


@pytest.mark.parametrize("name", [name for name in OTHER_CONVENTIONS if "computer" not in name])
def test_a_missed_line_is_charged_and_shown_as_the_program_draws_it(name):
    style, missed = OTHER_CONVENTIONS[name], Random(name).choice(LINES[:-1])

    def has_won(self, board, mark):
        return any(all(board[cell] == mark for cell in line) for line in LINES if line != missed)

    examination = examine(altered(style, has_won=has_won))
    item = {1: "win.rows", 3: "win.columns"}.get(missed[1] - missed[0], "win.diagonals")
    assert lost(examination) == COORDINATES | {item: "failed"}
    (board,) = (each for each in examination.verdicts[item].findings[0].exhibits if isinstance(each, Board))
    assert board.marked == tuple(divmod(cell, 3) for cell in sorted(missed))


@pytest.mark.parametrize(
    ("names", "also", "words"),
    [
        ("123456789", "0", "one too low"),
        ("123456789", "10", "one too high"),
        ("012345678", "-1", "one too low"),
        ("012345678", "9", "one too high"),
        ("123456789", "12", "piece of a string"),
        ([row + column for row in "ABC" for column in "123"], "D1", "one too high"),
    ],
)
def test_the_range_is_tried_on_both_sides_in_the_programs_own_terms(names, also, words):
    def ask(self, say):
        say(self.prompt)
        typed = yield
        if typed == also:
            raise ZeroDivisionError
        return list(names).index(typed) if typed in list(names) else None

    examination = examine(altered(ask=ask))
    assert lost(examination) == COORDINATES | {"input.range": "failed"}
    finding = examination.verdicts["input.range"].findings[0]
    assert f"`{also}`" in finding.summary.say() and words in finding.mistake.say()


def test_a_typed_mark_that_is_not_checked_lets_one_player_move_twice():
    def game(self, write, starter, names):
        board, due = ["."] * 9, starter
        while True:
            write(f"Move {10 - board.count('.')}\n" + self.draw([board[:3], board[3:6], board[6:]]))
            write(f"{due} to move: ")
            mark, _, name = (yield).partition(" ")
            if mark in ("X", "O") and name in HANDOUTS and board[HANDOUTS.index(name)] == ".":
                board[HANDOUTS.index(name)], due = mark, self.next_player(mark)
                if (won := self.has_won(board, mark)) or "." not in board:
                    return write(f"{mark} wins" if won else "Draw")

    assert lost(examine(altered(game=game))) == COORDINATES | {"turns.alternate": "failed"}


def test_a_first_move_that_is_ignored_is_charged_as_that():
    def run(self, write, coin):
        write(self.draw(["..."] * 3) + self.prompt.format(name="X"))
        yield
        yield from Style.run(self, write, coin)

    examination = examine(altered(run=run))
    assert lost(examination) == COORDINATES
    assert "twice" in examination.verdicts["input.coordinates"].findings[0].summary.say()


WORDS = "ul um ur ml mm mr ll lm lr"
SECRET = named([f"put {word}" for word in WORDS.split()])


def test_what_cannot_be_learnt_has_no_score_until_a_ta_says_how():
    unlearnt = examine(SECRET)
    assert unlearnt.undecided and [type(each) for each in unlearnt.exhibits] == [Listing]
    told = examine(SECRET, settings={"move": "put {cell}", "cells": WORDS})
    assert (told.undecided, lost(told), told.offers) == (None, COORDINATES, unlearnt.offers)
    assert json.loads(told.verdicts["input.coordinates"].findings[0].replay)["how_to_play"]["cells"] == WORDS


def test_what_a_ta_leaves_out_is_learnt():
    style = asking_first(
        ("Password? ", ("swordfish",)), style=named([f"{y}->{x}" for y in "012" for x in "012"])
    )
    settings = {"opening": "swordfish", "move": "{row}->{column}"}
    assert lost(examine(style, settings=settings)) == COORDINATES


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"move": "put"}, "{cell}"),
        ({"move": "{column} | y | {row}"}, "together"),
        ({"cells": "a b c"}, "9 different names"),
        ({"marks": "##"}, "two different characters"),
        ({"opening": "a\x04"}, "printable"),
        ({"move": "go {cell}"}, "No board was found"),
    ],
)
def test_a_setting_that_does_not_work_comes_back_with_its_cause(settings, cause):
    examination = examine(SECRET, settings=settings)
    assert cause in say(examination.undecided)
    assert examination.offers
