"""Detects how a program takes its moves, and where it draws its board."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice, product

from grader.assignments.tic_tac_toe.decks import TicTacToeRules
from grader.assignments.tic_tac_toe.play.launcher import COINS, Convention, Launcher, Typing
from grader.assignments.tic_tac_toe.screen.display import Frame
from grader.assignments.tic_tac_toe.screen.grid import Grid, find_grid
from grader.assignments.tic_tac_toe.screen.text import NAMES, ResultReader, Vocabulary
from grader.sandbox.base import Outcome

# A pause, the players' names, or a menu.
OPENINGS = (("",), NAMES, ("1",), ("", *NAMES), (*NAMES, ""), ("1", *NAMES), ("2",), ("y",), ("1", ""))

Moves = tuple[tuple[int, int], ...]


@dataclass(frozen=True)
class Probe:
    convention: Convention
    cells: tuple[int, ...]
    frames: tuple[Frame, ...]  # the first comes before any move
    halfway: tuple[Frame, ...]  # between X and Y, where they are typed apart
    outcome: Outcome | None
    reads_input: bool
    coin: str

    def repeated(self, launcher: Launcher, rules: TicTacToeRules) -> "Probe":
        return _try(launcher, self.convention, self.cells, self.coin, rules)


class Calibration:
    """What has been learned of one program."""

    def __init__(self, probe: Probe, grid: Grid, rules: TicTacToeRules) -> None:
        self.convention, self.grid = probe.convention, grid
        self.vocabulary = vocabulary = grid.vocabulary
        # No game can have ended this early.
        frames = probe.frames[: 2 if rules.computer_opponent else 3]
        lines = (line for frame in (*frames, *probe.halfway) for line in grid.read(frame).text)
        self.results = ResultReader(vocabulary, frozenset(map(vocabulary.shape, lines)))
        self._prompts = {vocabulary.shape(frame.prompt) for frame in frames}
        self._y_words = {vocabulary.words(frame.prompt) for frame in probe.halfway}
        self._y_shapes = {vocabulary.shape(frame.prompt) for frame in probe.halfway} - self._prompts

    def asks_for_move(self, frame: Frame) -> bool:
        return self.vocabulary.shape(frame.prompt) in self._prompts

    def asks_for_y(self, frame: Frame) -> bool:
        words, shape = self.vocabulary.words(frame.prompt), self.vocabulary.shape(frame.prompt)
        return words in self._y_words or shape in self._y_shapes


def calibrate(launcher: Launcher, rules: TicTacToeRules) -> Calibration | Probe:
    """If no board is found, the trial that kept to the rules."""
    vocabularies = [Vocabulary(rules.wording), Vocabulary(rules.wording, zero_is_o=True)]
    probes: list[Probe] = []
    for convention, moves, coin in _attempts(rules):
        probe = _try(launcher, convention, tuple(rules.cell(*move) for move in moves), coin, rules)
        probes.append(probe)
        if grid := find_grid(probe.frames, probe.cells, rules, vocabularies):
            return Calibration(probe, grid, rules)
        if launcher.exhausted or not probe.reads_input:
            break
    return next((probe for probe in probes if probe.convention.typing == "line"), probes[0])


def _attempts(rules: TicTacToeRules) -> Iterator[tuple[Convention, Moves, str]]:
    last = rules.board_size
    if rules.computer_opponent:
        # It may take any cell, so these are short and there are several.
        openings: list[Moves] = [((1, 2), (last, 1)), ((1, 2), (last, last)), ((last, 2), (1, last))]
        coins = COINS[:2]
    else:
        openings, coins = [((1, 1), (last, last), (2, last)), ((last, 1), (1, last), (1, 2))], COINS[:1]
    for number, convention in enumerate(_conventions(rules)):
        for moves, coin in product(
            openings if number < 2 or rules.computer_opponent else openings[:1], coins
        ):
            yield convention, moves, coin
    # For a program that can't reach its last row or column.
    for convention in islice(_conventions(rules), 2):
        yield convention, ((1, 1), (2, 2), (2, 1)), coins[0]


def _conventions(rules: TicTacToeRules) -> Iterator[Convention]:
    """The likeliest first, and those that the rules allow before those that they don't."""
    openings = [(*rules.opening, *lines) for lines in ((), *OPENINGS)]
    # A program that prompts for Y takes a whole line too, but only typing apart keeps in step with it.
    allowed: tuple[Typing, ...] = ("apart", "line")
    others: tuple[Typing, ...] = ("comma", "joined", "number")
    yield from (Convention(typing, 1, opening) for opening in openings for typing in allowed)
    yield from (Convention(typing, 1, opening, pauses=True) for opening in openings[:3] for typing in allowed)
    yield from (Convention(typing, 0, opening) for opening in openings[:3] for typing in allowed)
    yield from (Convention(typing, 1, opening) for opening in openings[:2] for typing in others)


def _try(
    launcher: Launcher, convention: Convention, cells: tuple[int, ...], coin: str, rules: TicTacToeRules
) -> Probe:
    with launcher.session(coin, convention.opening) as session:
        frames = [session.first_frame]
        halfway: list[Frame] = []
        for cell in cells:
            *first, last = convention.lines(rules.entry(cell), rules)
            halfway += map(session.type, first)
            if session.outcome or any(frame.silent for frame in halfway):
                break
            frames.append(session.type(last) + (session.type("") if convention.pauses else Frame()))
        return Probe(
            convention, cells, tuple(frames), tuple(halfway), session.outcome, session.reads_input, coin
        )
