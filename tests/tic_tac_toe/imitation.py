"""Programs in many styles that run inside the test, so that hundreds of gradings cost no sandbox."""

import random
from collections.abc import Callable
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache
from itertools import product
from operator import itemgetter
from pathlib import Path
from types import SimpleNamespace

from grader.assignments.tic_tac_toe import ASSIGNMENT
from grader.assignments.tic_tac_toe.decks import TicTacToeRules
from grader.judging.assignment import Job
from grader.languages.base import Program
from grader.languages.registry import LANGUAGES
from grader.sandbox.base import Limits, Outcome

CLEAR = "\033[H\033[2J"


def drawing(row="{cells}", between=" ", empty=".", rule=None, marks="XO", above="", below=""):
    """`empty` and `row` are formats, of a cell's `number`, `x` and `y`, and of a row's `y` and `cells`."""

    def draw(rows):
        glyphs = dict(zip("XO", marks, strict=True))
        lines = [
            row.format(
                y=y,
                cells=between.join(
                    glyphs.get(cell) or empty.format(number=(y - 1) * len(rows) + x, x=x, y=y)
                    for x, cell in enumerate(cells, 1)
                ),
            )
            for y, cells in enumerate(rows, 1)
        ]
        return above + ("\n" if rule is None else f"\n{rule}\n").join(lines) + "\n" + below

    return draw


DOTS = drawing()


@cache
def lines(size, length):
    """Worked out apart from the reference."""
    starts = product(range(size), range(size), ((1, 0), (0, 1), (1, 1), (-1, 1)))
    paths = ([(x + right * n, y + down * n) for n in range(length)] for x, y, (right, down) in starts)
    inside = (path for path in paths if all(0 <= x < size and y < size for x, y in path))
    return [tuple(y * size + x for x, y in path) for path in inside]


def runs(board, size, length):
    """The marks along each line."""
    return (itemgetter(*line)(board) for line in lines(size, length))


class Spin(Exception):
    """Stands for a loop without end."""


@dataclass
class Style:
    """A right program. A subclass or a field makes it look, or be, different."""

    draw: Callable = DOTS
    screen: str = "Move {number}\n{board}"
    prompt: str = "Turn: {name}. X Y: "
    y_prompt: str | None = None
    refusal: str = "No.\n"
    win: str = "{board}{name} wins!\n"
    tie: str = "{board}Draw.\n"
    intro: str = ""
    after_move: str = ""
    names: tuple = ("X", "O")
    names_follow_order: bool = False
    asks_names: bool = False
    redraws_on_refusal: bool = False
    pauses: tuple = ()  # at the "start", on a "refusal", after a "move", before the "result", at the "end"
    restarts: bool = False
    reads_keys: bool = False
    encoding: str = "utf-8"
    size: int = 3
    length: int = 3
    computer: bool = False

    def has_won(self, board, mark):
        return (mark,) * self.length in runs(board, self.size, self.length)

    def is_drawn(self, board, mover):
        return "." not in board

    def cell(self, x, y):
        return (y - 1) * self.size + x - 1 if 1 <= x <= self.size and 1 <= y <= self.size else None

    def next_player(self, mark):
        return "O" if mark == "X" else "X"

    def winning_cells(self, board, mark):
        free = (cell for cell, held in enumerate(board) if held == ".")
        return [cell for cell in free if self.has_won([*board[:cell], mark, *board[cell + 1 :]], mark)]

    def think(self, board):
        free = [cell for cell, held in enumerate(board) if held == "."]
        wanted = self.winning_cells(board, "O") or self.winning_cells(board, "X") or free
        return random.Random("".join(board)).choice(wanted)

    def ask(self, say):
        say(self.prompt)
        words = (yield).split()
        if self.y_prompt:
            say(self.y_prompt)
            words += (yield).split()
        try:
            x, y = map(int, words)
        except ValueError:
            return None
        return self.cell(x, y)

    def run(self, write, coin):
        write(self.intro)
        yield from self.pause("start", write)
        names = list(self.names)
        for number in (0, 1) if self.asks_names else ():
            write(f"Name {number + 1}? ")
            names[number] = yield
        while True:
            yield from self.game(write, "XO"[coin & 1], names)
            if not self.restarts:
                break
        yield from self.pause("end", write)

    def pause(self, where, write):
        if where in self.pauses:
            write("...")
            yield

    def game(self, write, starter, names):
        board, mark, size = ["."] * self.size**2, starter, self.size
        order = [starter, Style.next_player(self, starter)] if self.names_follow_order else ["X", "O"]

        def say(text):
            """Returns the mark that is due."""
            made, side = size**2 - board.count("."), order.index(mark)
            shown = self.draw([board[start : start + size] for start in range(0, size**2, size)])
            values = {"name": names[side], "rival": names[1 - side], "mark": mark, "board": shown}
            write(text.format(number=made + 1, made=made, **values))
            return mark

        while True:
            say(self.screen)
            if self.computer and mark == "O":
                cell = self.think(board)
            else:
                while (cell := (yield from self.ask(say))) is None or board[cell] != ".":
                    say(self.refusal)
                    yield from self.pause("refusal", write)
                    say(self.screen if self.redraws_on_refusal else "")
            board[cell] = mark
            say(self.after_move)
            yield from self.pause("move", write)
            if (won := self.has_won(board, mark)) or self.is_drawn(board, self.next_player(mark)):
                yield from self.pause("result", write)
                return say(self.win if won else self.tie)
            mark = self.next_player(mark)


class _Terminal:
    def __init__(self, style, command, clock):
        self.outcome, self.limits, self.style, self.clock = None, command.limits, style, clock
        self.unread, self.typed = [], ""
        self.program = style.run(self.unread.append, int(command.env["DECKGRADER_RAND"].split(",")[-1]))
        self.resume(None)

    def resume(self, line):
        try:
            self.program.send(line)
        except StopIteration:
            self.stop()
        except ZeroDivisionError:
            self.outcome = Outcome("signal", 8, b"", b"", 0.01)
        except Spin:
            self.clock.seconds += self.limits.cpu_seconds
            self.outcome = Outcome("cpu", 9, b"", b"", self.limits.cpu_seconds)

    def send(self, keys):
        """The program gets whole lines, or with `reads_keys` each key."""
        self.typed += keys
        while self.typed and not self.outcome and (self.style.reads_keys or "\n" in self.typed):
            line, _, rest = self.typed.partition("\n")
            line, self.typed = (self.typed[0], self.typed[1:]) if self.style.reads_keys else (line, rest)
            self.resume(line)

    def read(self):
        text, self.unread[:] = "".join(self.unread), []
        return text.replace("\n", "\r\n").encode(self.style.encoding, "surrogateescape")

    def stop(self):
        self.outcome = self.outcome or Outcome("exit", 0, b"", b"", 0.01)
        return self.outcome


def job_for(style, seed="public", thorough=False, clock=None, settings=None):
    @contextmanager
    def spawn(command, echo):
        yield _Terminal(style, command, clock or SimpleNamespace(seconds=0))

    sandbox = SimpleNamespace(spawn=spawn, run=lambda command: Outcome("exit", 0, b"", b"", 0))
    language = SimpleNamespace(
        name="python",
        syntax=LANGUAGES["python"].syntax,
        sandbox=sandbox,
        read_crash=lambda report, sources: None,
    )
    program = Program(("imitation",), Path(), encoding=style.encoding)
    return Job(
        language,
        {},
        program,
        Limits(cpu_seconds=2),
        seed,
        (),
        lambda: None,
        thorough,
        settings=settings or {},
    )


def examine(style, rules=None, **options):
    rules = rules or TicTacToeRules(style.size, style.length, style.computer)
    return ASSIGNMENT(rules).examine(job_for(style, **options))


def lost(examination):
    return {item: each.outcome for item, each in examination.verdicts.items() if each.outcome != "passed"}


def altered(style=None, **methods):
    """The style with some of its methods replaced."""
    return type("Altered", (type(style or Style()),), methods)(**vars(style or Style()))
