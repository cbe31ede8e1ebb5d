"""One script played against a program, set beside what the rules ask at each step."""

from collections.abc import Iterator, Sequence

from grader.assignments.tic_tac_toe.decks import Script
from grader.assignments.tic_tac_toe.examining import play_all
from grader.assignments.tic_tac_toe.explain.findings import crash_in, departure, screen_text
from grader.assignments.tic_tac_toe.explain.summaries import breakdown, summary
from grader.assignments.tic_tac_toe.explain.unplayable import trial_text
from grader.assignments.tic_tac_toe.judge.bench import Bench
from grader.assignments.tic_tac_toe.judge.checks import Check
from grader.assignments.tic_tac_toe.play.acquaintance import Trial, get_acquainted
from grader.assignments.tic_tac_toe.play.console import Console
from grader.assignments.tic_tac_toe.play.playing import Opponent, scripted
from grader.assignments.tic_tac_toe.rulings import Rulings
from grader.judging.assignment import Job
from grader.model.findings import Diff
from grader.model.messages import Message, msg
from reference.tic_tac_toe.transcript import transcript


def replay(deck: Script, job: Job[Script], rules: Rulings) -> Diff:
    """Both sides are the program's own screens, since its wording is free. Faults are what differs."""
    console = Console(job, rules)
    known = get_acquainted(console, rules)
    if isinstance(known, Trial):
        label = msg("No board was found on your screen. These are a sample game and your first screens")
        return Diff(label, transcript(deck.moves, deck.starter, rules), trial_text(known, rules))
    opponent = Opponent(console, known, rules)
    # The other games teach how this program words its turns and results.
    bench = Bench(play_all(opponent, job, rules), known, rules)
    game = opponent.play(scripted(deck.starter, deck.moves))
    faults = bench.faults_in(game)
    notes = {index: list(_notes(faults, index, job, rules)) for index in range(len(game.steps))}
    if mistake := departure(known.manner, known.grid.orientation):
        notes[0].append(mistake)
    if deck.starter not in opponent.coins and not rules.computer_opponent:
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


def _notes(faults: Sequence[Check], index: int, job: Job[Script], rules: Rulings) -> Iterator[Message]:
    for check in (check for check in faults if check.index == index):
        if check.fault == "broke":
            yield breakdown(check.step.entry, check.step.outcome, crash_in(check.step.outcome, job))
        else:
            yield summary(check, rules)
