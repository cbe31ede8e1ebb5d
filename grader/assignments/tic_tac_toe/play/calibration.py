"""Detects how a program takes its moves, and where it draws its board.

A probe types a few moves in one convention, and succeeds if their marks are found on the screen. One that
fails still shows what the program asks next, and the answers to that become further probes.
"""

import heapq
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import count, product

from grader.assignments.tic_tac_toe.play.conventions import MARK, Convention, Lines, likely_conventions
from grader.assignments.tic_tac_toe.play.instructions import Instructions
from grader.assignments.tic_tac_toe.play.launcher import COINS, Launcher, Typist
from grader.assignments.tic_tac_toe.screen.display import Frame
from grader.assignments.tic_tac_toe.screen.grid import Grid, find_grid, follows
from grader.assignments.tic_tac_toe.screen.text import NAMES, ResultReader, Vocabulary, Words
from grader.sandbox.base import Outcome
from reference.tic_tac_toe.rules import MARKS, Rules, marks_on, other

MOST_PROBES, LONGEST_OPENING, MOST_OFFERED = 160, 8, 6
# Probes are tried by rising cost. Where a board is shown, each convention costs 1 more than the last.
CONVENTION_WITHOUT_BOARD, ANSWER_WITHOUT_BOARD, ANSWER_BESIDE_BOARD = 3, 0.5, 3
SCREEN_SEEN_BEFORE, IGNORED_MOVE, SMALL_MOVES, OTHER_MOVES = 5, 10, 16, 3

_OFFERED = re.compile(
    r"\w+(?: ?/ ?\w+)+|\w+ (?:or|или|또는) \w+"  # yes/no, X or O
    r"|(?<!\w)['\"“«`(\[]\w+['\"”»`)\]]"  # 'start', [1]
    r"|(?m:(?:^|(?<=\s))\w(?=[.):] | - ))"  # 1. Play
)

Cells = tuple[int, ...]


@dataclass(frozen=True)
class Probe:
    convention: Convention
    cells: Cells
    coin: str
    typed: tuple[str, ...]  # for each frame but the first
    frames: tuple[Frame, ...]  # the first comes before any move
    halfway: tuple[Frame, ...]  # between a move's two fields, where they are typed apart
    questions: tuple[Frame, ...]  # the other screens within a move
    outcome: Outcome | None
    reads_input: bool
    opened: bool  # whether the program still ran after the opening


class Calibration:
    """What has been learnt of one program."""

    def __init__(self, probe: Probe, grid: Grid, rules: Rules) -> None:
        self.convention, self.grid = replace(probe.convention, orientation=grid.orientation), grid
        self.vocabulary = vocabulary = grid.vocabulary
        # No game can have ended this early.
        frames = probe.frames[: 2 if rules.computer_opponent else 3]
        lines = (
            line for frame in (*frames, *probe.halfway, *probe.questions) for line in grid.read(frame).text
        )
        self.results = ResultReader(vocabulary, frozenset(map(vocabulary.shape, lines)))
        self._prompts = {vocabulary.shape(frame.prompt) for frame in frames}
        self._y_words = {vocabulary.words(frame.prompt) for frame in probe.halfway}
        self._y_shapes = {vocabulary.shape(frame.prompt) for frame in probe.halfway} - self._prompts
        self._questions = {vocabulary.shape(frame.prompt) for frame in probe.questions if not frame.silent}

    def asks_for_move(self, frame: Frame) -> bool:
        return self.vocabulary.shape(frame.prompt) in self._prompts

    def asks_for_y(self, frame: Frame) -> bool:
        words, shape = self.vocabulary.words(frame.prompt), self.vocabulary.shape(frame.prompt)
        return words in self._y_words or shape in self._y_shapes

    def asks_about_move(self, frame: Frame) -> bool:
        """Whether this is the question that follows a move, such as which mark to put there."""
        return any(self.convention.after) and self.vocabulary.shape(frame.prompt) in self._questions


def calibrate(launcher: Launcher, rules: Rules, instructions: Instructions) -> Calibration | Probe:
    """If no board is found, the probe that best shows why."""
    return _ConventionSearch(launcher, rules, instructions).run()


def run_probe(
    launcher: Launcher, convention: Convention, cells: Cells, coin: str, rules: Rules, vocabulary: Vocabulary
) -> Probe:
    with launcher.session(coin, convention.opening) as session:
        opened, typist = session.outcome is None, Typist(session, vocabulary)
        frames, typed, keys = [session.first_frame], [], []
        halfway: list[Frame] = []
        questions: list[Frame] = []
        for cell in cells:
            if session.outcome:
                break
            if convention.before:
                questions.append(typist.answer(convention.before))
            for line in convention.lines(rules.entry(cell), rules):
                halfway.append(typist.type(line))
                keys.append(not session.needed_enter)
                if halfway[-1].silent and len(convention.move) > 1:  # it reads both fields at one prompt
                    break
            frame = halfway.pop()
            if frame.silent and len(convention.move) > 1 and not convention.after:
                break
            for line in convention.after:
                questions.append(frame)
                frame += typist.answer([line])
            frames.append(frame)
            typed.append(typist.take_typed())
            typist.mark = typist.mark if rules.computer_opponent else other(typist.mark)
        return Probe(
            replace(convention, keys=bool(keys) and all(keys)),
            *(cells, coin, tuple(typed), tuple(frames), tuple(halfway), tuple(questions)),
            *(session.outcome, session.reads_input, opened),
        )


@dataclass(order=True)
class _PlannedProbe:
    cost: float
    number: int
    convention: Convention = field(compare=False)
    moves: int = field(compare=False)  # an index into `_ConventionSearch.moves`
    # For the first probe after an opening: the question that the opening's last answer was given to.
    answers: Frame | None = field(compare=False)


class _ConventionSearch:
    def __init__(self, launcher: Launcher, rules: Rules, instructions: Instructions) -> None:
        self.launcher, self.rules, self.instructions = launcher, rules, instructions
        self.vocabularies = instructions.vocabularies
        self.moves = _probing_moves(rules)
        self.probes: list[Probe] = []
        self._waiting: list[_PlannedProbe] = []
        self._numbers = count()
        self._seen: Counter[Words] = Counter()  # prompts
        self._answered: dict[Lines, Words] = {}  # the last question of each opening

    def run(self) -> Calibration | Probe:
        self._add_opening(0, self.instructions.opening, Frame())
        unconfirmed = None
        while self._waiting and len(self.probes) < MOST_PROBES and not self.launcher.exhausted:
            attempt = heapq.heappop(self._waiting)
            probe = self._try(attempt.convention, attempt.moves)
            if grid := self._grid(probe):
                if self._is_confirmed(probe, grid):
                    return Calibration(self._with_names(probe, grid, attempt.moves), grid, self.rules)
                unconfirmed = unconfirmed or Calibration(probe, grid, self.rules)
            if not probe.reads_input:
                break
            if probe.opened and attempt.answers is not None:
                self._explore(attempt.cost, probe, attempt.answers)
            if not (probe.outcome or attempt.moves):
                self._follow_up(attempt.cost, probe)
        as_told = (probe for probe in self.probes if probe.convention.opening == self.instructions.opening)
        return unconfirmed or next(
            (each for each in as_told if len(each.convention.move) == 1), self.probes[0]
        )

    def _try(self, convention: Convention, moves: int) -> Probe:
        cells, coin = self.moves[moves]
        self.probes.append(
            run_probe(self.launcher, convention, cells, coin, self.rules, self.vocabularies[0])
        )
        return self.probes[-1]

    def _grid(self, probe: Probe) -> Grid | None:
        grid = find_grid(probe.frames, probe.cells, self.rules, self.vocabularies)
        return grid if grid and not self._played_unawares(probe, grid) else None

    def _played_unawares(self, probe: Probe, grid: Grid) -> bool:
        """Whether a guessed answer, or half of a move, was itself taken for a move."""
        later = map(grid.read, probe.frames[1:])
        if probe.convention.opening != self.instructions.opening and self._starts_with_marks(probe, grid):
            return True
        between = (grid.read(frame).board for frame in probe.halfway[1:])
        return any(
            shown and marks_on(shown) > marks_on(view.board or "")
            for shown, view in zip(between, later, strict=False)
        )

    def _starts_with_marks(self, probe: Probe, grid: Grid) -> bool:
        boards = grid.read(probe.frames[0]).boards
        return bool(boards) and marks_on(boards[-1]) > self.rules.computer_opponent

    def _is_confirmed(self, probe: Probe, grid: Grid) -> bool:
        """What was there before any move is no mark of ours, such as a row's label 0.

        A computer's marks can happen to lie where ours were meant to, but not in two different games.
        """
        if not self.rules.computer_opponent:
            return not self._starts_with_marks(probe, grid)
        others = (number for number, (cells, _) in enumerate(self.moves[:-1]) if cells != probe.cells)
        again = (self._try(probe.convention, number) for number in others)
        return any(follows(grid, each.frames[1:], each.cells, self.rules) for each in again)

    def _with_names(self, probe: Probe, grid: Grid, moves: int) -> Probe:
        """A question that took any answer may have asked for a name, which later tells whose turn it is."""
        for at in range(len(self.instructions.opening), len(probe.convention.opening)):
            opening = probe.convention.opening
            unused = [name for name in NAMES if name not in opening[:at]]
            if opening[at] in NAMES or not unused or probe.convention.ignores_first_move:
                continue
            later = (NAMES[1] if line == unused[0] else line for line in opening[at + 1 :])
            named = self._try(replace(probe.convention, opening=(*opening[:at], unused[0], *later)), moves)
            shown = any(unused[0] in line for frame in named.frames[1:] for line in frame.lines)
            if shown and follows(grid, named.frames[1:], named.cells, self.rules):
                probe = named
        return probe

    def _add(self, cost: float, convention: Convention, moves: int = 0, answers: Frame | None = None) -> None:
        heapq.heappush(self._waiting, _PlannedProbe(cost, next(self._numbers), convention, moves, answers))

    def _add_opening(self, cost: float, opening: Lines, question: Frame) -> None:
        self._answered[opening] = self._shape(question)
        self._add(cost, replace(self._conventions(Frame())[0], opening=opening), answers=question)

    def _add_with_other_moves(self, cost: float, convention: Convention, first: int = 0) -> None:
        """A computer may take any cell that a probe needs."""
        for moves in range(first, len(self.moves) - 1 if self.rules.computer_opponent else 1):
            self._add(cost + OTHER_MOVES * moves, convention, moves)

    def _conventions(self, frame: Frame) -> Sequence[Convention]:
        return self.instructions.conventions or likely_conventions(frame.lines, self.rules)

    def _shape(self, frame: Frame) -> Words:
        return self.vocabularies[0].shape(frame.prompt)

    def _explore(self, cost: float, probe: Probe, question: Frame) -> None:
        """Plan what to try at the prompt that an opening has led to: each convention, and each answer."""
        opening, frame = probe.convention.opening, probe.frames[0]
        if not question.silent and self._shape(frame) == self._shape(question):
            return  # the answer was refused
        seen = self._seen[self._shape(frame)]
        self._seen[self._shape(frame)] += 1
        # A new question is progress, unless it only follows a refused move.
        cost = SCREEN_SEEN_BEFORE * seen + (cost if _shows_board(question, self.rules) else 0)
        has_board = _shows_board(frame, self.rules)
        for rank, each in enumerate(self._conventions(frame)):
            convention = replace(each, opening=opening)
            price = cost + rank * (1 if has_board or rank < 2 else CONVENTION_WITHOUT_BOARD)
            self._add_with_other_moves(price, convention, first=rank == 0)
            if rank < 2 and has_board:  # for a program that misdraws a cell, or can't reach its last row
                self._add(price + OTHER_MOVES, convention, 1)
                self._add(price + SMALL_MOVES, convention, len(self.moves) - 1)
            if rank < 6 and has_board and not self.rules.computer_opponent:
                twice = (*opening, *convention.lines(self.rules.entry(probe.cells[0]), self.rules))
                self._add(price + IGNORED_MOVE, replace(convention, opening=twice, ignores_first_move=True))
        if not seen and len(opening) < len(self.instructions.opening) + LONGEST_OPENING:
            step = ANSWER_BESIDE_BOARD if has_board else ANSWER_WITHOUT_BOARD
            for rank, lines in enumerate(_opening_answers(frame, opening, self.rules), 1):
                self._add_opening(cost + rank * step, (*opening, *lines), frame)

    def _follow_up(self, cost: float, probe: Probe) -> None:
        """A new prompt after the first move may be a question that comes with every move."""
        convention, (first, *later) = probe.convention, probe.frames
        if not later or convention.before or convention.ignores_first_move or len(convention.after) > 1:
            return
        asked = self._shape(later[0])
        if asked in map(self._shape, (first, *probe.questions[:1])):
            return
        seen = self._seen[(MARK, *asked)]
        self._seen[(MARK, *asked)] += 1
        cost += 1 + SCREEN_SEEN_BEFORE * seen
        *opening, last = convention.opening or ("",)
        if last and asked == self._answered[convention.opening]:
            before = (MARK if last in MARKS else last,)
            self._add_with_other_moves(cost, replace(convention, opening=tuple(opening), before=before))
        answers = dict.fromkeys(["", MARK, *_offered(Frame((later[0].prompt,)))[:2], "y"])
        for rank, answer in enumerate(answers):
            self._add_with_other_moves(cost + rank, replace(convention, after=(*convention.after, answer)))


def _probing_moves(rules: Rules) -> list[tuple[Cells, str]]:
    """With their coins. Each begins with a diagonal step, and the last keeps off the far edges."""
    last = rules.board_size
    moves: list[tuple[tuple[int, int], ...]]
    if rules.computer_opponent:
        moves = [((1, 2), (last, 1)), ((1, 2), (last, last)), ((last, 2), (1, last))]
    else:
        moves = [((1, 1), (last, last), (2, last)), ((last, 1), (1, last), (1, 2))]
    tries = [*product(moves, COINS[: 1 + rules.computer_opponent]), (((1, 1), (2, 2), (2, 1)), COINS[0])]
    return [(tuple(rules.cell(*move) for move in each), coin) for each, coin in tries]


def _shows_board(frame: Frame, rules: Rules) -> bool:
    """A guess, which only orders the search: enough lines that hold no word."""
    bare = [line for line in frame.lines if line.strip() and not re.search(r"[^\W\d_]{3}|[가-힣]", line)]
    return len(bare) >= rules.board_size


def _offered(frame: Frame) -> list[str]:
    """The answers that the screen itself names, those nearest to the prompt first."""
    found = (each for line in reversed(frame.lines) for each in _OFFERED.findall(line))
    words = (word for each in found for word in re.findall(r"\w+", re.sub(" (or|или|또는) ", " ", each)))
    return list(dict.fromkeys(words))[:MOST_OFFERED]


def _opening_answers(frame: Frame, opening: Lines, rules: Rules) -> Iterator[Lines]:
    """Two questions in the same words, as for the two players' names, must be answered together."""
    name = NAMES[NAMES[0] in opening]
    yield from ((each,) for each in dict.fromkeys([*_offered(frame), "", name]))
    yield NAMES
    usual = ("1", "y", str(rules.board_size), "X", "2", "n", "O", "Y", "yes")
    yield from ((each,) for each in usual if each not in _offered(frame))
    yield from (MARKS, ("", ""))
