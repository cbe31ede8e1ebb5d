"""Ways to play against a computer, whose moves no script can foresee."""

from collections.abc import Callable, Iterator, Sequence
from itertools import cycle
from random import Random

from grader.assignments.tic_tac_toe.cases.two_players import bad_entries
from grader.assignments.tic_tac_toe.decks import Starter
from grader.assignments.tic_tac_toe.play.playing import Case, Chooser, scripted
from grader.assignments.tic_tac_toe.play.record import Game, Step
from reference.tic_tac_toe.rules import EMPTY, Rules, free_cells, other, placed

GAMES, THOROUGH_GAMES = 36, 360
STARTERS: tuple[Starter, ...] = ("X", "computer")

# How much a cell is wanted, given how near it is to a line of one's own and to one of the computer's.
Style = Callable[[int, int, int], float]
STYLES: tuple[Style, ...] = (
    lambda own, theirs, full: own - 9 * (theirs == full),  # threatens, and never blocks
    lambda own, theirs, full: 2 * (own == full) + (theirs == full) + own / 99,  # plays to win
    lambda own, theirs, full: theirs - 9 * (own == full),  # plays for a draw
    lambda own, theirs, full: -theirs,  # keeps out of the way
)


def cases(rules: Rules, seed: str, thorough: bool) -> Iterator[Case]:
    for number, starter in zip(range(len(bad_entries(1, 1, rules)) + 2), cycle(STARTERS)):
        yield Case(starter, _with_refusal(number, rules))
    for number in range(THOROUGH_GAMES if thorough else GAMES):
        style = STYLES[number // 2 % len(STYLES)]
        yield Case(STARTERS[number % 2], _in_style(style, rules, f"{seed} {number}"))


def alternatives(game: Game, reached: set[tuple[str, int]], rules: Rules) -> Iterator[Case]:
    """A case for each move from this game's boards that is not in `reached`, which it is added to."""
    reached.update((step.before, step.cell) for step in game.steps if step.cell is not None)
    for index, step in enumerate(game.steps):
        for cell in free_cells(step.after) if not step.result else ():
            if (step.after, cell) not in reached:
                reached.add((step.after, cell))
                yield scripted(game.starter, (*game.script(index).moves, rules.entry(cell)))


def _with_refusal(number: int, rules: Rules) -> Chooser:
    def choose(steps: Sequence[Step]) -> str | None:
        board = steps[-1].after
        if len(steps) != 2:
            return rules.entry(free_cells(board)[-1]) if len(steps) == 1 else None
        marks = [
            next(cell for cell, held in enumerate(board) if held == mark)
            for mark in sorted({*board} - {EMPTY})
        ]
        entries = [*bad_entries(*rules.coordinates(free_cells(board)[0]), rules), *map(rules.entry, marks)]
        return entries[number % len(entries)]

    return choose


def _in_style(style: Style, rules: Rules, seed: str) -> Chooser:
    def choose(steps: Sequence[Step]) -> str:
        board, mark = steps[-1].after, steps[-1].mark
        random = Random(f"{seed} {board}")
        cells = free_cells(board)
        random.shuffle(cells)
        if mark is None:
            return rules.entry(cells[0])

        def wish(cell: int) -> float:
            own, theirs = (_reach(board, cell, each, rules) for each in (mark, other(mark)))
            return style(own, theirs, rules.line_length)

        return rules.entry(max(cells, key=wish))

    return choose


def _reach(board: str, cell: int, mark: str, rules: Rules) -> int:
    """The most marks in a line through `cell` that is still open, if `mark` went there."""
    after = placed(board, cell, mark)
    held = ([after[each] for each in line.cells] for line in rules.lines_through(cell))
    return max((marks.count(mark) for marks in held if other(mark) not in marks), default=0)
