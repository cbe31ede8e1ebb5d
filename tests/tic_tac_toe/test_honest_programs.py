"""However a right program looks, it loses nothing."""

import pytest

from grader.assignments.tic_tac_toe.decks import TicTacToeRules, Wording
from tests.tic_tac_toe.imitation import CLEAR, Style, altered, drawing, examine, lost, runs

BARS = drawing("| {cells} |", " | ", " ", "+---+---+---+")
KEY = "Cells:\n1 2 3\n4 5 6\n7 8 9\n"

BOARDS = {
    "compact": drawing(between=""),
    "spaces_between_bars": drawing(between="|", empty=" "),
    "only_an_outer_frame": drawing("|{cells}|", empty=" "),
    "nul": drawing(
        "\t{y}| {cells} | ", " | ", "\0", "\t -------------", above="\t X 1   2   3\n\tY-------------\n"
    ),
    "digits": drawing(" {cells}", " | ", "{number}", "---+---+---"),
    "zeros_for_empty": drawing(empty="0"),
    "zero_for_o": drawing(empty="{number}", marks="X0"),
    "small_letters": drawing("[{cells}]", "][", " ", marks="xo"),
    "cyrillic": drawing(empty="-", marks="ХО"),
    "tabs": drawing("{y}\t{cells}", "\t", "*", "", above="\t1\t2\t3\n"),
    "underscores": drawing("_{cells}_", "_|_", "_"),
    "tall_cells": drawing("     |     |\n  {cells}\n_____|_____|_____", "  |  ", " "),
    "colours": drawing(
        between=" │ ", empty="\033[2m·\033[0m", marks=("\033[1;31mX\033[m", "\033[38;5;4mO\033[m")
    ),
    "emoji": drawing(between="", empty="⬜", marks=("❌", "⭕\ufe0f")),
    "wide_marks_in_narrow_cells": drawing(between=" | ", empty=" ", marks="ＸＯ"),
    "empty_strings": drawing("| {cells} |", " | ", ""),
    "python_lists": drawing("['{cells}']", "', '", ""),
    "coordinates_in_cells": drawing(between=" ", empty="({x},{y})"),
    "dos_frame": drawing("\udcb3 {cells} \udcb3", " \udcb3 ", " ", "\udcc3" + "\udcc4" * 11 + "\udcb4"),
    "key_beside": lambda rows: "".join(
        f"{' '.join(row)}    1,{y} 2,{y} 3,{y}\n" for y, row in enumerate(rows, 1)
    ),
    "key_below": drawing(empty="{number}", below=KEY),
    "row_one_at_the_bottom": lambda rows: BARS(rows[::-1]),
}

STYLES = {
    "cleared": Style(
        screen=CLEAR + "Move {number}\n{board}", redraws_on_refusal=True, win=CLEAR + "{board}{name} won"
    ),
    "cleared_by_reset": Style(screen="\033cMove {number}\n{board}", win="{name} wins\n\033cBye"),
    "cursor_sent_home": Style(screen="\033[HMove {number}\n{board}\033[J", refusal="\033[A\033[2K"),
    "scrolls_and_erases_lines": Style(draw=BARS, prompt="\r\033[K{name} > "),
    "drawn_twice": Style(
        screen="Move {number}, turn of {name}\n{board}",
        prompt="> ",
        after_move="Move {made}, turn of {name}\n{board}",
    ),
    "last_move_reported": Style(after_move="{name} has moved.\n", prompt="Next up is {name}: "),
    "legend": Style(
        screen="Player 1 (X) - Player 2 (O)\nMove {number}\n{board}",
        names=("Player 1", "Player 2"),
        prompt="{name}: ",
    ),
    "numbered_by_order": Style(names=("Player 1", "Player 2"), names_follow_order=True),
    "player_one_has_o": Style(names=("Player 2", "Player 1"), prompt="{name} ({mark}): "),
    "numbered_from_zero": Style(names=("Player 0", "Player 1")),
    "number_only_at_the_end": Style(names=("P1", "P2"), prompt="{mark}? "),
    "typed_names": Style(asks_names=True),
    "own_names": Style(names=("Alice", "Tom"), win="{board}Well done, {name}, you win!"),
    "loser_named": Style(win="{board}{rival} loses."),
    "both_named": Style(win="{board}{rival} lost, and {name} won on move {made}."),
    "name_on_the_next_line": Style(win="{board}The winner is:\n  {name}\n"),
    "no_winner": Style(tie="{board}Game over: no winner.", win="{board}Game over. Winner: {name}"),
    "dash_for_no_winner": Style(tie="{board}Winner: -", win="{board}Winner: {name}"),
    "score_table": Style(
        win="{board}{name} wins!\nX wins: 1\nO wins: 0\nDraw: 0\n", tie="Draw!\nX wins: 0\nO wins: 0\n"
    ),
    "rules_on_every_screen": Style(screen="Three in a row wins, or it is a draw.\nMove {number}\n{board}"),
    "example_in_the_intro": Style(intro="3x3. Typing 1 1 gives:\nX . .\n. . .\n. . .\n"),
    "moves_made": Style(screen="Moves made: {made}\n{board}"),
    "number_in_the_prompt": Style(screen="{board}", prompt="[{number}/9] {name} (1-3 1-3): "),
    "no_last_board": Style(win="{name} wins", tie="Tie", pauses=("end",)),
    "pauses": Style(pauses=("start", "refusal", "result", "end")),
    "pause_after_each_move": Style(pauses=("move",)),
    "starts_again": Style(restarts=True),
    "starts_again_without_a_last_board": Style(restarts=True, win="{name} wins\n", tie="Draw\n"),
    "x_then_y": Style(prompt="{name}, X: ", y_prompt="Y: ", screen="{board}Move {number}\n"),
    "refusal_names_the_rival": Style(
        refusal="Is that cell taken by {rival}? You don't lose your turn.\n", prompt="{name}: "
    ),
    "russian_cp1251": Style(
        drawing(marks="ХО"),
        "Ход № {number}\n{board}",
        "Ход игрока {name}\nВведите X Y от 1 до 3: ",
        win="{board}Выиграл игрок {name}!",
        tie="{board}Ничья!",
        names=("Х", "О"),
        encoding="cp1251",
    ),
    "russian_ordinals": Style(
        prompt="Ходит {name} игрок: ",
        win="Победа! {name} игрок молодец",
        tie="Победителя нет",
        names=("Первый", "Второй"),
    ),
    "russian_cases": Style(
        prompt="{mark}: ", win="Победа за {name}!", tie="Без победителя", names=("крестиками", "ноликами")
    ),
    "passive_voice": Style(win="{board}{rival} is defeated by {name}", tie="{board}There is not a winner"),
    "korean": Style(
        screen="{number}턴\n{board}", prompt="{name}의 차례: ", win="{name}가 이겼습니다!", tie="비겼습니다."
    ),
    "draw_called_early": altered(
        is_drawn=lambda self, board, mover: all({"X", "O"} <= set(line) for line in runs(board, 3, 3))
    ),
    "five_in_a_row": Style(drawing("{y:2} {cells}", above="   1 2 3 4 5 6 7 8 9 10\n"), size=10, length=5),
    "numbered_cells_on_a_large_board": Style(
        drawing(between="|", empty="{number:2}", marks=(" X", " O")), size=4, length=4
    ),
    "board_with_no_draw": Style(size=5, length=3),
    "computer": Style(computer=True),
    "computer_on_a_bare_board": Style(BOARDS["zero_for_o"], computer=True),
    "computer_is_player_two": Style(names=("Player 1", "Player 2"), pauses=("result",), computer=True),
    "computer_is_the_second_player": Style(names=("First player", "Second player"), computer=True),
    "names_over_an_old_screen": Style(screen="\033[HMove {number}\n{board}\033[J", names=("Alice", "Tom")),
    "computer_says_you": Style(
        BARS,
        CLEAR + "Move {number}\n{board}",
        "Your move: ",
        win="{name} won",
        names=("You", "The computer"),
        computer=True,
    ),
    "computer_on_a_large_board": Style(size=5, length=4, computer=True),
}


def asks_again_for_each_number(again):
    def ask(self, say):
        numbers = []
        for prompt in ("{name}, column: ", "Row: "):
            say(prompt)
            while (word := (yield)) not in ("1", "2", "3"):
                say(again or prompt)
            numbers.append(int(word))
        return self.cell(*numbers)

    return altered(ask=ask)


def reads_words(self, say):
    say(self.prompt)
    words = []
    while len(words) < 2:
        words += (yield).split()
    return self.cell(*map(int, words)) if all(map(str.isdigit, words)) else None


def starter_gets_x(self, write, coin):
    yield from self.game(write, "X", self.names[:: 1 if coin & 1 else -1])


STYLES |= {
    "starter_always_gets_x": altered(Style(names=("Player 1", "Player 2")), run=starter_gets_x),
    "repeats_the_question": asks_again_for_each_number(None),
    "repeats_in_other_words": asks_again_for_each_number("From 1 to 3, please: "),
    "waits_for_two_words": altered(ask=reads_words),
    **{name: Style(draw) for name, draw in BOARDS.items()},
}


@pytest.mark.parametrize("name", STYLES)
def test_it_passes_everything_with_nothing_to_review(name):
    examination = examine(STYLES[name])
    assert not lost(examination)
    assert not examination.flags


GERMAN = Style(
    prompt="{name} ist dran: ", win="{board}{name} gewinnt.\nEnde", tie="{board}Unentschieden.\nEnde"
)


def test_unknown_wording_is_learned_and_shown_to_a_person():
    examination = examine(GERMAN)
    assert not lost(examination)
    assert [(flag.kind, flag.code) for flag in examination.flags] == [("review", "result_unread")]


def test_a_draw_in_the_words_of_a_loss_is_learned_and_shown_to_a_person():
    examination = examine(Style(tie="{board}Both players lose."))
    assert not lost(examination)
    assert [flag.code for flag in examination.flags] == ["result_unread"]


@pytest.mark.parametrize("win", ["Sorry {rival} - {name} wins", "{name}가 {rival}를 이겼습니다"])
def test_two_names_before_the_verb_are_shown_to_a_person(win):
    examination = examine(Style(win=win))
    assert not lost(examination)
    assert [flag.code for flag in examination.flags] == ["winner_unread"]


def test_a_rubric_can_add_a_language():
    examination = examine(GERMAN, TicTacToeRules(wording=Wording(win="gewinnt", draw="unentschieden")))
    assert not lost(examination)
    assert not examination.flags


def test_a_winner_whose_name_is_seen_nowhere_else_is_shown_to_a_person():
    examination = examine(Style(names=("Red", "Blue"), prompt="{mark}: "))
    assert not lost(examination)
    assert [flag.code for flag in examination.flags] == ["winner_unread"]


def test_a_board_that_cannot_be_read_goes_to_a_person():
    examination = examine(Style(drawing(marks="#@")))
    assert set(lost(examination).values()) == {"blocked"}
    assert examination.undecided
    assert not lost(examine(Style(drawing(marks="#@")), settings={"marks": "# @"}))


def test_a_courses_menu_is_passed_with_its_opening():
    def run(self, write, coin):
        while (yield) != "play":
            write("Password?\n")
        yield from Style.run(self, write, coin)

    assert lost(examine(altered(run=run)))
    assert not lost(examine(altered(run=run), TicTacToeRules(opening=("play",))))
