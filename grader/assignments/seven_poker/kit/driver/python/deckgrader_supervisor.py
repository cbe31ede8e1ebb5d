"""Reads a script of games, plays each series on a fresh copy of the port, and writes the trace."""

import builtins
import gc
import os
import signal
import sys
import time
from importlib import import_module

import course
import deckgrader_guard as guarding
import deckgrader_wire as wire
from deckgrader_game import Game, rand_script
from deckgrader_guard import FAULTS, FINISHED, GAMES_BEGUN, MUST_FORK, RECORDS, TEXT_SIZE, ledger
from deckgrader_piles import changed_constants, learn_small_tables
from deckgrader_runtime import IN_DEBUGGER, script_rand

MOST_RECORDS_PER_GAME = 64
START_UP_TICKS = 2500
GAMES_WORTH_PREPARING = 100
SECONDS_WORTH_A_FORK = 0.02
# As in supervisor.cpp: a fault may leave state half changed, so the next game starts afresh.
FAULTS_WORTH_A_FRESH_START = 60


def write_block(magic: bytes, first_game: int, records: bytes, text: bytes) -> None:
    count = len(records) // wire.RECORD.size
    trace.writelines([wire.BLOCK_HEAD.pack(magic, first_game, count, len(text)), records, text])
    trace.flush()


def start_up() -> None:
    poker = import_module("poker")
    course.game = Game(poker, guard, setup)
    write_block(wire.HEAD, 0, b"", changed_constants(poker).encode())


def import_again() -> None:
    """Gives the port fresh globals and classes, at a small part of the cost of a new process."""
    for name, module in list(sys.modules.items()):
        if (getattr(module, "__file__", None) or "").startswith(own_folder):
            del sys.modules[name]
    course.game = no_game
    script_rand((), 0)
    course.game = Game(import_module("poker"), guard, setup)


def starts_afresh(first: int) -> bool:
    """Whether this process has been made ready for the series that begins with this game."""
    games = next((n for n in range(first + 1, len(scripts)) if scripts[n][0]), len(scripts)) - first
    if (
        ledger[MUST_FORK]
        or ledger[FAULTS]
        or ledger[RECORDS] + (games + 1) * MOST_RECORDS_PER_GAME >= guarding.MOST_RECORDS
        or ledger[TEXT_SIZE] + games * guarding.MOST_TEXT_PER_GAME >= guarding.MOST_TEXT
        or (sys.stdout, vars(builtins)) != untouched
    ):
        return False
    # These stay set if the import ends the process, which is then no call's fault.
    ledger[FINISHED] = ledger[MUST_FORK] = 1
    started = time.process_time()
    ending, _ = guard.attempt(import_again)
    guard.take_output()
    ledger[FINISHED] = 0
    ledger[MUST_FORK] = ending or time.process_time() - started > SECONDS_WORTH_A_FORK
    return not ending


def play_series(first: int) -> None:
    os.close(trace.fileno())
    guard.arm()
    for number in range(first, len(scripts)):
        if number > first and scripts[number][0] and not starts_afresh(number):
            break
        faults = ledger[FAULTS]
        ledger[GAMES_BEGUN] += 1
        sound = course.game.play(scripts[number])
        full = ledger[RECORDS] + MOST_RECORDS_PER_GAME >= guarding.MOST_RECORDS
        if not sound or full or faults != ledger[FAULTS] <= FAULTS_WORTH_A_FRESH_START:
            break
    ledger[FINISHED] = 1


def record_death(status: int, games: int) -> None:
    """The process died where the guard could not catch it: blame the student's latest call."""
    written = list(wire.RECORD.iter_unpack(guarding.records[: ledger[RECORDS] * wire.RECORD.size]))
    if not written:
        return
    ledger[TEXT_SIZE] = sum(record[8] + record[9] for record in written)
    code = os.waitstatus_to_exitcode(status)
    ending = wire.HUNG if code == wire.HUNG else wire.CRASHED if code else wire.EXITED
    step, cause = ledger[guarding.STEP], signal.strsignal(-code) if code < 0 else ""
    detail_size = guarding.count_fault(step, ending, cause.encode())
    guarding.count_death(step, games)
    aid, state = written[-1][3], written[-1][10:]
    guarding.add_record(step, ledger[guarding.SET], ending, aid, 0, 0, 0, b"", 0, detail_size, *state)


def supervise() -> None:
    guard.arm()
    guard.patience = START_UP_TICKS
    ending, detail = guard.attempt(start_up)
    signal.setitimer(signal.ITIMER_PROF, 0)
    if ending:
        return write_block(wire.FAIL, 0, b"", detail)
    guard.take_output()
    guard.ticks, guard.patience = 0, guarding.FULL_PATIENCE
    ledger[guarding.REPLACED], ledger[guarding.HUNG] = setup[3:5]
    if len(scripts) > GAMES_WORTH_PREPARING:
        learn_small_tables()
        for *_, values in scripts:
            rand_script(values)
    # A few games are those played to confirm a failure. Probes would count the calls of an import.
    ledger[MUST_FORK] = len(scripts) <= GAMES_WORTH_PREPARING or "DECKGRADER_PROBES" in os.environ
    gc.freeze()
    first = 0
    while first < len(scripts):
        ledger[GAMES_BEGUN] = ledger[RECORDS] = ledger[TEXT_SIZE] = ledger[FINISHED] = 0
        ledger[guarding.STEP] = wire.SHUFFLE_DECK
        if IN_DEBUGGER:
            return play_series(first)
        if not (player := os.fork()):
            try:
                play_series(first)
            finally:
                os._exit(1)
        _, status = os.waitpid(player, 0)
        if not ledger[FINISHED]:
            record_death(status, first + ledger[GAMES_BEGUN])
        records = guarding.records[: ledger[RECORDS] * wire.RECORD.size]
        write_block(wire.PLAY, first, records, guarding.text[: ledger[TEXT_SIZE]])
        first += ledger[GAMES_BEGUN] or 1
    return None


setup = wire.SETUP.unpack(sys.stdin.buffer.read(wire.SETUP.size))
scripts = list(wire.SCRIPT.iter_unpack(sys.stdin.buffer.read()))
nowhere = os.open(os.devnull, os.O_WRONLY)
trace = os.fdopen(nowhere if IN_DEBUGGER else os.dup(1), "wb")
if not IN_DEBUGGER:
    os.dup2(nowhere, 1)
guard = guarding.Guard()
no_game, own_folder = course.game, os.path.join(os.getcwd(), "")
untouched = sys.stdout, vars(builtins).copy()
supervise()
os._exit(0)
