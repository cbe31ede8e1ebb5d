"""The rubric's `rules` block, the rule of each item, and the deck: a script of moves."""

import re
from dataclasses import dataclass, fields, replace
from typing import Literal

from grader.judging.assignment import Deck, Rule
from grader.model.messages import msg
from reference.tic_tac_toe.game import numbers_in
from reference.tic_tac_toe.rules import Rules


@dataclass(frozen=True)
class Wording:
    """Regular expressions, matched without regard to case."""

    # Each of these matches one whole cell or word.
    x: str = "x|х|×|✕|✖|✗|✘|❌|ｘ|xs|cross(es)?|крест(ик)?([аиуы]|о[вм]|ами?)?|엑스.?"
    o: str = "o|о|○|◯|●|⭕|〇|ｏ|ㅇ|os|noughts?|circles?|нолик([аиу]|о[вм]|ами?)?|동그라미.?"
    first: str = "one|first|перв(ы[йм]|ого|ому)|첫|선공.?"
    second: str = "two|second|втор(ой|ым|ого|ому)|두|후공.?"
    person: str = "you|your|human|player|user|вы|ты|ваша?|игрока?|человека?|당신.?|사용자.?|플레이어.?|사람.?"
    computer: str = "computer|cpu|ai|bot|i|компьютера?|бота?|ии|я|컴퓨터.?"
    # Each of these is searched for in a line.
    win: str = (
        r"\b(wins?|won|winner|victory|victorious|beats?|defeats|champion)\b"
        "|выигр|побе[дж]|승리|이겼|이김|이깁|승자|우승|승$"
    )
    loss: str = r"\b(loses?|lost|loser|(is|was|been) (beaten|defeated))\b|проигр|поражени|패배|졌"
    draw: str = (
        r"\b(drawn?|tied?|stalemate|nobody|no[- ]one|neither|(no|not a|without a) win(ners?)?"
        r"|cat'?s game|winner\W+none)\b"
        "|ничь[яюе]й?\\b|ничейн|дружба|никто|никому|(нет|без) победител|победител\\w+ не(т| выявлен| определ)"
        "|무승부|비겼|비김|비깁|동점|(승자|이긴|승리한).{0,7}없|승부.{0,6}않|아무도"
    )
    moves_made: str = r"made|played|so far|done|moves|сделано|ходов|둔 수|진행된"

    def __post_init__(self) -> None:
        for field in fields(self):
            try:
                matches_nothing = re.search(getattr(self, field.name), "")
            except re.error as error:
                raise ValueError(f"`{field.name}` is not a regular expression: {error}") from None
            if matches_nothing:
                raise ValueError(f"`{field.name}` matches empty text, and so would match every line")


@dataclass(frozen=True)
class TicTacToeRules(Rules):
    opening: tuple[str, ...] = ()  # lines that get a program through the course's own menu
    wording: Wording = Wording()


# Faults of the screen's text and of refusals stop no other game.
_OBSTACLES = ("input.coordinates", "screen.board", "turns.", "computer.legal", "win.", "result.")

LONGEST_ENTRY = 80
Starter = Literal["X", "O", "computer"]


def rival(starter: Starter) -> Starter:
    return "O" if starter == "X" else "X"


class Script(Deck, frozen=True, kw_only=True):
    starter: Starter = "X"
    moves: tuple[str, ...]

    def __post_init__(self) -> None:
        for entry in self.moves:
            if not (entry.strip() and entry.isprintable() and len(entry) <= LONGEST_ENTRY):
                raise ValueError(f"a move is one line of 1 to {LONGEST_ENTRY} printable characters")
            if re.match(r"\s*[-+]?\d+\s+[-+]?\d", entry) and not numbers_in(entry):
                raise ValueError(f"the rules don't say what `{entry}` means; put a comma after each move")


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
