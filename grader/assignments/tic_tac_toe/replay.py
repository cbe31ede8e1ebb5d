"""Plays one script against a program, and marks each fault under the screen that shows it."""

from collections.abc import Iterator, Sequence

from grader.assignments.tic_tac_toe.examining import play_all
from grader.assignments.tic_tac_toe.explain import (
    breakdown,
    crash_in,
    departure,
    probe_text,
    screen_text,
    summary,
)
from grader.assignments.tic_tac_toe.judge.moves import MoveCheck
from grader.assignments.tic_tac_toe.judge.program import ProgramJudge
from grader.assignments.tic_tac_toe.play.calibration import Probe, calibrate
from grader.assignments.tic_tac_toe.play.games import GameRunner, scripted
from grader.assignments.tic_tac_toe.play.launcher import Launcher
from grader.assignments.tic_tac_toe.rules import Script, TicTacToeRules
from grader.judging.assignment import Job
from grader.model.findings import Diff
from grader.model.messages import Message, msg
from reference.tic_tac_toe.transcript import transcript


def replay(deck: Script, job: Job[Script], rules: TicTacToeRules) -> Diff:
    """Both sides are the program's own screens, since its wording is free. Faults are what differs."""
    launcher = Launcher(job, rules)
    calibration = calibrate(launcher, rules)
    if isinstance(calibration, Probe):
        label = msg("No board was found on your screen. These are a sample game and your first screens")
        return Diff(label, transcript(deck.moves, deck.starter, rules), probe_text(calibration, rules))
    runner = GameRunner(launcher, calibration, rules)
    # The other games teach how this program words its turns and results.
    judge = ProgramJudge(play_all(runner, job, rules), calibration, rules)
    game = runner.play(scripted(deck.starter, deck.moves))
    faults = judge.faults_in(game)
    notes = {index: list(_notes(faults, index, job, rules)) for index in range(len(game.steps))}
    if mistake := departure(calibration.convention, calibration.grid.orientation):
        notes[0].append(mistake)
    if deck.starter not in runner.coins and not rules.computer_opponent:
        notes[0].append(msg("{mark} starts every game, whatever the random number is.", mark=game.starter))
    expected, observed = [], []
    for index, step in enumerate(game.steps):
        if index > len(deck.moves) and not notes[index]:
            break
        lines = [*([f"‹{step.entry}›"] if step.entry else []), *screen_text(step.frame).splitlines()]
        expected += lines
        observed += [*lines, *(f"✗ {note.say()}" for note in notes[index])]
    first = next((note for each in notes.values() for note in each), None)
    label = first or msg("Your screens, with what was typed")
    return Diff(label, "\n".join(expected), "\n".join(observed))


def _notes(
    faults: Sequence[MoveCheck], index: int, job: Job[Script], rules: TicTacToeRules
) -> Iterator[Message]:
    for check in (check for check in faults if check.index == index):
        if check.fault == "broke":
            yield breakdown(check.step.entry, check.step.outcome, crash_in(check.step.outcome, job))
        else:
            yield summary(check, rules)
