"""Starts the program on a terminal, and keeps a runaway from using up the grader's time."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from msgspec.structs import replace

from grader.assignments.tic_tac_toe.play.conventions import MARK
from grader.assignments.tic_tac_toe.screen.display import Display, Frame
from grader.assignments.tic_tac_toe.screen.text import Vocabulary
from grader.judging.assignment import Job
from grader.sandbox.base import Limits, Outcome, Terminal
from reference.tic_tac_toe.rules import MARKS, Rules, other

ENTER = "\n"
# Values of DECKGRADER_RAND. The first two differ in `rand() & 1`, in `rand() > RAND_MAX / 2`, and in what
# each common call of Python's `random` returns.
COINS = ("1,1879048193", "5,268435458", *map(str, range(6, 20)))

# So that `setlocale(LC_ALL, "")` lets wide characters out. Naming a locale that is missing would throw.
LOCALE = {"LANG": "C.UTF-8"} if any(Path("/usr/lib/locale").glob("C.[uU][tT][fF]*8")) else {}

RUNAWAY_SECONDS = 14  # for all of a submission's hangs together
LEAST_SECONDS, HEALTHY_MARGIN = 0.2, 4
CELLS_IN_PLAIN_LIMITS, THINKING_ALLOWANCE = 50, 5
FLOOD_BYTES_READ = 2000


def is_runaway(outcome: Outcome | None) -> bool:
    return outcome is not None and outcome.ending not in ("exit", "signal")


class RunningProgram:
    """One run of the program."""

    def __init__(self, terminal: Terminal, encoding: str, opening: tuple[str, ...]) -> None:
        self._terminal = terminal
        self._display = Display(encoding)
        self.first_frame = self._shown(terminal.read())
        self.reads_input = self.outcome is None
        self.needed_enter = True  # for the last line
        for line in opening:
            self.first_frame += self.type(line)

    @property
    def outcome(self) -> Outcome | None:
        return self._terminal.outcome

    def type(self, line: str, *, enter: bool | None = None) -> Frame:
        """By default Enter follows, as from a person, unless the program has answered without it."""
        if self.outcome:
            return Frame()
        self._terminal.send(line + ENTER * (enter or not line))
        output = self._terminal.read()
        self.needed_enter = bool(enter or not line or not (output.strip() or self.outcome))
        if enter is None and line and self.needed_enter:
            self._terminal.send(ENTER)
            output += self._terminal.read()
        return self._shown(output)

    def _shown(self, output: bytes) -> Frame:
        return self._display.show(output[:FLOOD_BYTES_READ] if is_runaway(self.outcome) else output)


class Typist:
    """Types the lines of moves, with the mark that is due where a program asks for it."""

    def __init__(self, session: RunningProgram, vocabulary: Vocabulary) -> None:
        self._session = session
        self.frame = session.first_frame  # the latest
        self._typed: list[str] = []
        self._mark_is_guessed = True
        # The last line that names one mark. In `X Y` it is no mark.
        named = ({*vocabulary.words(line)} & {*MARKS, "y"} for line in reversed(self.frame.lines))
        self.mark = next((words.pop() for words in named if len(words) == 1 and "y" not in words), "X")

    def type(self, line: str, *, enter: bool | None = None) -> Frame:
        self._typed.append(line.replace(MARK, self.mark))
        self.frame = self._session.type(self._typed[-1], enter=enter)
        return self.frame

    def answer(self, lines: Sequence[str]) -> Frame:
        shown = Frame()
        for line in lines:
            question = self.frame
            shown += self.type(line)
            if line == MARK and self._mark_is_guessed and self.frame.prompt == question.prompt:
                self.mark = other(self.mark)
                shown += self.type(line)
            self._mark_is_guessed &= line != MARK
        return shown

    def take_typed(self) -> str:
        """All that was typed since this was last asked."""
        typed, self._typed = self._typed, []
        return " ".join(filter(None, typed))


class Launcher:
    def __init__(self, job: Job[Any], rules: Rules) -> None:
        self.job = job
        self.runs = 0
        self.limits = _scaled(job.limits, rules)
        self._lost_seconds = 0.0
        self._slowest_healthy: float | None = None

    @property
    def exhausted(self) -> bool:
        return (
            self._lost_seconds + self._current_limits().cpu_seconds > RUNAWAY_SECONDS
            and self._lost_seconds > 0
        )

    def forget_hangs(self) -> None:
        """Those that guesses about its input brought about say nothing of how a program plays."""
        self._lost_seconds = 0.0

    @contextmanager
    def session(self, coin: str, opening: tuple[str, ...]) -> Iterator[RunningProgram]:
        limits, program = self._current_limits(), self.job.program
        command = program.command(limits, DECKGRADER_RAND=coin, **LOCALE)
        with self.job.language.sandbox.spawn(command, echo=False) as terminal:
            yield RunningProgram(terminal, program.encoding, opening)
            outcome = terminal.stop() if terminal.outcome is None else terminal.outcome
        self.runs += 1
        if not is_runaway(outcome):
            self._slowest_healthy = max(self._slowest_healthy or 0, outcome.cpu_seconds)
        elif outcome.ending == "wall":
            self._lost_seconds += limits.idle_seconds or limits.cpu_seconds
        else:
            self._lost_seconds += max(outcome.cpu_seconds, LEAST_SECONDS)

    def ends_at_end_of_input(self) -> bool:
        """Over a pipe, since a terminal can be read again after its end."""
        outcome = self.job.language.sandbox.run(self.job.program.command(self._short_limits()))
        return not is_runaway(outcome)

    def _current_limits(self) -> Limits:
        """Once a program has really hung, it is not waited for much longer than its other games took."""
        return self._short_limits() if self._lost_seconds >= self.limits.cpu_seconds else self.limits

    def _short_limits(self) -> Limits:
        if self._slowest_healthy is None:
            return self.limits
        seconds = LEAST_SECONDS + HEALTHY_MARGIN * self._slowest_healthy
        return replace(self.limits, cpu_seconds=min(self.limits.cpu_seconds, round(seconds, 1)))


def _scaled(limits: Limits, rules: Rules) -> Limits:
    """A large board is drawn more often and at more length, and a computer has to think."""
    room = max(1, rules.board_size**2 // CELLS_IN_PLAIN_LIMITS)
    thinking = THINKING_ALLOWANCE if rules.computer_opponent else 1
    return replace(
        limits, cpu_seconds=limits.cpu_seconds * max(room, thinking), output_mb=limits.output_mb * room**2
    )
