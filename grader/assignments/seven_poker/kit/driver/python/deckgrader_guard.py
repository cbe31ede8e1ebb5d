"""Calls the student's functions so that no fault in one ends the run. It mirrors guard.cpp."""

import io
import mmap
import os
import signal
import sys
from collections.abc import Callable

import deckgrader_wire as wire
from deckgrader_runtime import IN_DEBUGGER, STDERR_WANTED, before_call, srand_calls

TICK_SECONDS, FULL_PATIENCE, MOST_WASTED_TICKS = 0.004, 250, 1000
FAILURES_BEFORE_REPLACING, NEARLY_ALL = 12, 0.9
MOST_TEXT_PER_CALL, MOST_TEXT_PER_GAME, TEXT_KEPT_OF_FLOOD = 16384, 24576, 512
MOST_RECORDS, MOST_TEXT, MOST_DETAIL = 8192, 1 << 22, 2000

# The ledger is shared with the supervisor, so it outlives the process that plays a series.
GAMES_BEGUN, RECORDS, TEXT_SIZE, FINISHED, STEP, SET, REPLACED, HUNG, FAULTS, WASTED_TICKS = range(10)
MUST_FORK = 10  # for each series
RETURNS, FAILURES, SLOWEST_TICKS, DEATHS = 16, 24, 32, 40  # plus a step
ledger = memoryview(mmap.mmap(-1, 192)).cast("i")
records = mmap.mmap(-1, MOST_RECORDS * wire.RECORD.size)
text = mmap.mmap(-1, MOST_TEXT)


class Hung(BaseException):
    def __str__(self) -> str:
        return "the call did not end"


class EmptyInput(io.TextIOBase):
    """Gives Enter, however it is read, and no answer."""

    def __init__(self) -> None:
        self.was_read = False

    def read(self, size: int | None = -1) -> str:
        self.was_read = True
        return "\n"

    def readline(self, size: int | None = -1) -> str:
        return self.read()


class Printed(io.BytesIO):
    def close(self) -> None:
        pass

    def readable(self) -> bool:
        """Or each write would reset a decoder."""
        return False


class Guard:
    def __init__(self) -> None:
        self.printed = Printed()
        self.input = sys.stdin = EmptyInput()
        if not IN_DEBUGGER:
            sys.stdout = io.TextIOWrapper(self.printed, "utf-8", "backslashreplace")
        if not STDERR_WANTED:
            sys.stderr = open(os.devnull, "w")  # noqa: SIM115
        self.calling, self.ticks, self.patience = False, 0, FULL_PATIENCE
        self.output_budget = MOST_TEXT_PER_GAME
        self.seedings = 0  # as `srand_calls` last counted them
        self.forked = False
        self.troubled = 0  # the steps, one bit each, that are replaced or have hung
        os.register_at_fork(after_in_child=lambda: setattr(self, "forked", True))
        signal.signal(signal.SIGPROF, self.on_tick)

    def arm(self) -> None:
        self.forked, self.troubled = False, ledger[REPLACED] | ledger[HUNG]
        if not IN_DEBUGGER:
            signal.setitimer(signal.ITIMER_PROF, TICK_SECONDS, TICK_SECONDS)

    def on_tick(self, number: int, frame: object) -> None:
        self.ticks += 1
        if self.ticks > self.patience + FULL_PATIENCE:  # the student's code catches everything
            os._exit(wire.HUNG)
        if self.ticks > self.patience and self.calling:
            self.calling = False
            raise Hung

    def attempt(self, function: Callable[[], object]) -> tuple[int, bytes]:
        self.ticks = 0
        try:
            self.calling = True
            function()
            self.calling = False
        except BaseException as error:
            if IN_DEBUGGER:
                raise
            self.calling = False
            endings = {Hung: wire.HUNG, SystemExit: wire.EXITED, MemoryError: wire.OUT_OF_MEMORY}
            return endings.get(type(error), wire.THREW), _traceback(error)
        return wire.RETURNED, b""

    def call(self, step: int, set_number: int, function: Callable[[], object]) -> tuple[int, int, int, int]:
        """Returns the ending, the notes, and the sizes of the text and the detail added to the ledger."""
        if self.troubled and self.troubled >> step & 1:
            if ledger[REPLACED] >> step & 1:
                return wire.SKIPPED, 0, 0, 0
            self.patience = min(4 + 4 * ledger[SLOWEST_TICKS + step], FULL_PATIENCE)
        ledger[STEP], ledger[SET] = step, set_number
        if IN_DEBUGGER:
            before_call(wire.FUNCTIONS[step])
        ending, detail = self.attempt(function)
        spent, self.ticks, self.patience = self.ticks, 0, FULL_PATIENCE
        if self.forked:
            os._exit(0)

        notes = text_size = 0
        if srand_calls() != self.seedings:
            notes, self.seedings = wire.SEEDED_RAND, srand_calls()
        if self.input.was_read:
            notes, self.input.was_read = notes | wire.READ_INPUT, False
        if printed := self.take_output():
            if len(printed) > MOST_TEXT_PER_CALL or len(printed) > self.output_budget:
                notes, printed = notes | wire.FLOODED, printed[:TEXT_KEPT_OF_FLOOD]
            else:
                self.output_budget -= len(printed)
            text_size = add_text(printed)
        if ending:
            ledger[WASTED_TICKS] += spent
            detail_size = count_fault(step, ending, detail, text_size)
            self.troubled = ledger[REPLACED] | ledger[HUNG]
            return ending, notes, text_size, detail_size
        ledger[RETURNS + step] = 1
        if spent and spent > ledger[SLOWEST_TICKS + step]:
            ledger[SLOWEST_TICKS + step] = spent
        return ending, notes, text_size, 0

    def take_output(self) -> bytes:
        try:
            sys.stdout.flush()
        except Exception:
            return b""
        if not self.printed.tell():
            return b""
        printed = self.printed.getvalue()
        self.printed.seek(0)
        self.printed.truncate()
        return printed


def add_text(more: bytes) -> int:
    start = ledger[TEXT_SIZE]
    more = more[: MOST_TEXT - start]
    text[start : start + len(more)] = more
    ledger[TEXT_SIZE] = start + len(more)
    return len(more)


def add_record(*fields: object) -> None:
    wire.RECORD.pack_into(records, ledger[RECORDS] * wire.RECORD.size, *fields)
    ledger[RECORDS] += 1


def count_fault(step: int, ending: int, detail: bytes, text_size: int = 0) -> int:
    ledger[FAULTS] += 1
    ledger[FAILURES + step] += 1
    if ending == wire.HUNG:
        ledger[HUNG] |= 1 << step
    # What show_result prints before a fault can still be judged.
    useless = not ledger[RETURNS + step] and not (step == wire.SHOW_RESULT and text_size)
    hopeless = ledger[FAILURES + step] >= FAILURES_BEFORE_REPLACING and useless
    if hopeless or ledger[WASTED_TICKS] > MOST_WASTED_TICKS:
        ledger[REPLACED] |= 1 << step
        ledger[WASTED_TICKS] //= 2
    return add_text(detail)


def count_death(step: int, games: int) -> None:
    """A death costs the rest of the game, so calls that returned are no reason to keep the function."""
    ledger[DEATHS + step] += 1
    if ledger[DEATHS + step] >= max(FAILURES_BEFORE_REPLACING, NEARLY_ALL * games):
        ledger[REPLACED] |= 1 << step


def _traceback(error: BaseException) -> bytes:
    import traceback

    lines = traceback.format_exception(type(error), error, error.__traceback__, limit=-8, chain=False)
    return "".join(line[:300] for line in lines).encode(errors="backslashreplace")[:MOST_DETAIL]
