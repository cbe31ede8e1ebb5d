"""The rubric's items, each with the rule that it stands for."""

from dataclasses import replace

from grader.judging.assignment import Rule
from grader.model.messages import msg
from reference.tic_tac_toe.rules import Rules

# Faults of the screen's text and of refusals stop no other game.
_OBSTACLES = ("input.coordinates", "screen.board", "turns.", "computer.legal", "win.", "result.")


def items(rules: Rules) -> dict[str, Rule]:
    computer = _computer() if rules.computer_opponent else {}
    stated = {**_screen(), **_turns(), **_input(rules), **_wins(rules), **_results(), **computer}
    # The judge drops the right answers that prove nothing, so any that is left will do.
    return {item: replace(rule, proof="any", needs=(*_OBSTACLES, item[:4])) for item, rule in stated.items()}


def _screen() -> dict[str, Rule]:
    return {
        "screen.board": Rule(
            msg("The board"), msg("Before each move the screen shows the board, with every X and O so far.")
        ),
        "screen.move_number": Rule(
            msg("The move number"),
            msg("Before each move the screen shows its number, from 1. A refused entry is not counted."),
        ),
        "screen.turn": Rule(
            msg("Whose turn it is"), msg("Before each move the screen says whose turn it is.")
        ),
    }


def _turns() -> dict[str, Rule]:
    return {
        "turns.starter": Rule(
            msg("Who starts"),
            msg("`rand() & 1` picks the starter. Either value may stand for either player."),
        ),
        "turns.alternate": Rule(msg("Taking turns"), msg("X and O move in turn.")),
    }


def _input(rules: Rules) -> dict[str, Rule]:
    return {
        "input.coordinates": Rule(
            msg("Column, then row"),
            msg(
                "A move is typed as `X Y`: the column and then the row, each from 1 to {size}.",
                size=rules.board_size,
            ),
            ("board_size",),
        ),
        "input.text": Rule(
            msg("Text is refused"),
            msg("An entry that is not two numbers changes nothing, and is asked for again."),
        ),
        "input.range": Rule(
            msg("Numbers out of range are refused"),
            msg(
                "A number below 1 or above {size} changes nothing, and is asked for again.",
                size=rules.board_size,
            ),
            ("board_size",),
        ),
        "input.taken": Rule(
            msg("A taken cell is refused"),
            msg("A move to a taken cell changes nothing, and is asked for again."),
        ),
        "input.same_turn": Rule(
            msg("A refusal costs no move"),
            msg(
                "After a refused entry the same player moves, and the game has as many moves left as before."
            ),
        ),
    }


def _wins(rules: Rules) -> dict[str, Rule]:
    length, settings = rules.line_length, ("line_length",)
    return {
        "win.rows": Rule(
            msg("Winning in a row"), msg("{length} of one mark side by side win.", length=length), settings
        ),
        "win.columns": Rule(
            msg("Winning in a column"),
            msg("{length} of one mark above one another win.", length=length),
            settings,
        ),
        "win.diagonals": Rule(
            msg("Winning on a diagonal"),
            msg("{length} of one mark along a diagonal, in either direction, win.", length=length),
            settings,
        ),
        "win.both_players": Rule(msg("Either player can win"), msg("A line wins for X and for O alike.")),
        "win.last_move": Rule(
            msg("Winning on the last move"),
            msg("A line made by the move that fills the board is a win, and no draw."),
        ),
        "win.near_miss": Rule(
            msg("Nothing else wins"), msg("The game goes on while neither player has a whole line.")
        ),
    }


def _results() -> dict[str, Rule]:
    return {
        "result.winner": Rule(msg("The winner is named"), msg("After a win the screen says who won.")),
        "result.draw": Rule(
            msg("A draw is announced"),
            msg("A full board without a line is a draw. It may be called as soon as nobody can win."),
        ),
        "result.ends": Rule(
            msg("The game ends there"),
            msg("The game ends with the move that decides it, and no sooner or later."),
        ),
    }


def _computer() -> dict[str, Rule]:
    settings = ("computer_opponent",)
    return {
        "computer.legal": Rule(
            msg("The computer's moves are legal"),
            msg("On its turn the computer puts one mark of its own in a free cell."),
            settings,
        ),
        "computer.takes_win": Rule(
            msg("The computer takes a win"),
            msg("If one move would win, the computer makes such a move."),
            settings,
        ),
        "computer.blocks": Rule(
            msg("The computer blocks"),
            msg("Otherwise, if its opponent could win with the next move, the computer takes that cell."),
            settings,
        ),
    }
