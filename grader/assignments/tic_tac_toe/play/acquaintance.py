"""A few opening moves, tried in one manner after another until their marks are found on the screen."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice, product

from grader.assignments.tic_tac_toe.play.console import COINS, Console, Manner, Typing
from grader.assignments.tic_tac_toe.rulings import Rulings
from grader.assignments.tic_tac_toe.screen.display import Frame
from grader.assignments.tic_tac_toe.screen.grid import Grid, find_grid
from grader.assignments.tic_tac_toe.screen.results import Announcer
from grader.assignments.tic_tac_toe.screen.words import NAMES, Vocabulary
from grader.sandbox.base import Outcome

# A pause, the players' names, or a menu.
OPENINGS = (("",), NAMES, ("1",), ("", *NAMES), (*NAMES, ""), ("1", *NAMES), ("2",), ("y",), ("1", ""))

Moves = tuple[tuple[int, int], ...]


@dataclass(frozen=True)
class Trial:
    manner: Manner
    cells: tuple[int, ...]
    frames: tuple[Frame, ...]  # the first comes before any move
    halfway: tuple[Frame, ...]  # between X and Y, where they are typed apart
    outcome: Outcome | None
    reads_input: bool


class Acquaintance:
    """What has been learned of one program."""

    def __init__(self, trial: Trial, grid: Grid, rules: Rulings) -> None:
        self.manner, self.grid = trial.manner, grid
        self.vocabulary = vocabulary = grid.vocabulary
        # No game can have ended this early.
        frames = trial.frames[: 2 if rules.computer_opponent else 3]
        lines = (line for frame in (*frames, *trial.halfway) for line in grid.read(frame).text)
        self.announcer = Announcer(vocabulary, frozenset(map(vocabulary.shape, lines)))
        self._prompts = {vocabulary.shape(frame.prompt) for frame in frames}
        self._y_words = {vocabulary.words(frame.prompt) for frame in trial.halfway}
        self._y_shapes = {vocabulary.shape(frame.prompt) for frame in trial.halfway} - self._prompts

    def asks_for_move(self, frame: Frame) -> bool:
        return self.vocabulary.shape(frame.prompt) in self._prompts

    def asks_for_y(self, frame: Frame) -> bool:
        words, shape = self.vocabulary.words(frame.prompt), self.vocabulary.shape(frame.prompt)
        return words in self._y_words or shape in self._y_shapes


def get_acquainted(console: Console, rules: Rulings) -> Acquaintance | Trial:
    """If no board is found, the trial that kept to the rules."""
    vocabularies = [Vocabulary(rules.wording), Vocabulary(rules.wording, zero_is_o=True)]
    trials: list[Trial] = []
    for manner, moves, coin in _attempts(rules):
        trial = _try(console, manner, tuple(rules.cell(*move) for move in moves), coin, rules)
        trials.append(trial)
        if grid := find_grid(trial.frames, trial.cells, rules, vocabularies):
            return Acquaintance(trial, grid, rules)
        if console.exhausted or not trial.reads_input:
            break
    return next((trial for trial in trials if trial.manner.typing == "line"), trials[0])


def _attempts(rules: Rulings) -> Iterator[tuple[Manner, Moves, str]]:
    last = rules.board_size
    if rules.computer_opponent:
        # It may take any cell, so these are short and there are several.
        probes: list[Moves] = [((1, 2), (last, 1)), ((1, 2), (last, last)), ((last, 2), (1, last))]
        coins = COINS[:2]
    else:
        probes, coins = [((1, 1), (last, last), (2, last)), ((last, 1), (1, last), (1, 2))], COINS[:1]
    for number, manner in enumerate(_manners(rules)):
        for moves, coin in product(probes if number < 2 or rules.computer_opponent else probes[:1], coins):
            yield manner, moves, coin
    # For a program that can't reach its last row or column.
    for manner in islice(_manners(rules), 2):
        yield manner, ((1, 1), (2, 2), (2, 1)), coins[0]


def _manners(rules: Rulings) -> Iterator[Manner]:
    """The likeliest first, and those that the rules allow before those that they don't."""
    openings = [(*rules.opening, *lines) for lines in ((), *OPENINGS)]
    # A program that prompts for Y takes a whole line too, but only typing apart keeps in step with it.
    allowed: tuple[Typing, ...] = ("apart", "line")
    others: tuple[Typing, ...] = ("comma", "joined", "number")
    yield from (Manner(typing, 1, opening) for opening in openings for typing in allowed)
    yield from (Manner(typing, 1, opening, pauses=True) for opening in openings[:3] for typing in allowed)
    yield from (Manner(typing, 0, opening) for opening in openings[:3] for typing in allowed)
    yield from (Manner(typing, 1, opening) for opening in openings[:2] for typing in others)


def _try(console: Console, manner: Manner, cells: tuple[int, ...], coin: str, rules: Rulings) -> Trial:
    with console.session(coin, manner.opening) as session:
        frames = [session.first_frame]
        halfway: list[Frame] = []
        for cell in cells:
            *first, last = manner.lines(rules.entry(cell), rules)
            halfway += map(session.type, first)
            if session.outcome or any(frame.silent for frame in halfway):
                break
            frames.append(session.type(last) + (session.type("") if manner.pauses else Frame()))
        return Trial(manner, cells, tuple(frames), tuple(halfway), session.outcome, session.reads_input)
