"""What a TA can say of one program that could not be learnt: how it is played, and what its marks are."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from grader.assignments.tic_tac_toe.decks import TicTacToeRules
from grader.assignments.tic_tac_toe.play.conventions import FIRST, SECOND, Convention, Lines, with_any_names
from grader.assignments.tic_tac_toe.screen.text import Vocabulary
from grader.model.errors import UsageError
from grader.model.findings import Setting
from grader.model.messages import msg
from reference.tic_tac_toe.rules import MARKS

CELL, COLUMN, ROW = "{cell}", "{column}", "{row}"

SETTINGS = (
    Setting(
        "opening", msg("Lines to type before the first move, with | between them"), "start | Enter | Ann"
    ),
    Setting("move", msg("What to type for one move, with | between lines"), "put {column} {row} | {mark}"),
    Setting(
        "cells", msg("The names of the cells, row by row from the top left"), "ul um ur ml mm mr ll lm lr"
    ),
    Setting("marks", msg("The two marks as they are drawn, if not X and O"), "# @"),
)


@dataclass(frozen=True)
class Instructions:
    opening: Lines
    conventions: Sequence[Convention]  # to try in place of the likely ones
    vocabularies: Sequence[Vocabulary]


def how_to_play(settings: Mapping[str, str]) -> dict[str, str]:
    """Those of a submission's settings that are this assignment's."""
    return {each.key: text for each in SETTINGS if (text := settings.get(each.key, "").strip())}


def read_instructions(settings: Mapping[str, str], rules: TicTacToeRules) -> Instructions:
    """Whatever is left out is learnt by trying. Raises `UsageError` for a setting that makes no sense."""
    opening, move, cells, marks = (how_to_play(settings).get(each.key, "") for each in SETTINGS)
    if marks and not (
        len(set(marks.split())) == 2 and len(marks.split()) == len("".join(marks.split())) == 2
    ):
        raise UsageError(msg("The marks must be two different characters, with a space between them."))
    drawn = dict(zip(marks.split(), MARKS, strict=False))
    vocabularies = [Vocabulary(rules.wording, zero_is_o, drawn) for zero_is_o in (False, True)]
    conventions = _conventions(_lines(move or CELL), cells.split(), rules) if move or cells else []
    return Instructions(_lines(opening) or rules.opening, conventions, vocabularies)


def _lines(text: str) -> Lines:
    lines = [line.strip() for line in text.split("|")] if text else []
    if not all(line.isprintable() and len(line) <= 80 for line in lines):
        raise UsageError(msg("A line to type must be at most 80 printable characters."))
    return tuple("" if line.lower() == "enter" else line for line in lines)


def _conventions(lines: Lines, cells: Sequence[str], rules: TicTacToeRules) -> list[Convention]:
    whole = "\n".join(lines)
    fields = sorted((name for name in (CELL, COLUMN, ROW) if name in whole), key=whole.index)
    at = [number for number, line in enumerate(lines) if any(name in line for name in fields)]
    if {*fields} not in ({CELL}, {COLUMN, ROW}) or at[-1] - at[0] >= len(at) or len(at) > len(fields):
        text = msg(
            "A move must hold {cell} once, or else {column} and {row} together.",
            cell=CELL,
            column=COLUMN,
            row=ROW,
        )
        raise UsageError(text)
    if cells and (fields != [CELL] or not len(cells) == len({*cells}) == rules.board_size**2):
        text = msg(
            "The cells need {number} different names, and a move that holds {cell}.",
            number=rules.board_size**2,
            cell=CELL,
        )
        raise UsageError(text)
    for name, place in zip(fields, (FIRST, SECOND), strict=False):
        lines = tuple(line.replace(name, place) for line in lines)
    move = lines[at[0] : at[-1] + 1]
    found = [Convention(move, (tuple(cells),))] if cells else with_any_names(move, rules)
    return [replace(each, before=lines[: at[0]], after=lines[at[-1] + 1 :]) for each in found]
