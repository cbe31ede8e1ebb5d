"""The verdicts on a program whose board was never found."""

import re

from grader.assignments.tic_tac_toe.decks import Script
from grader.assignments.tic_tac_toe.explain.findings import crash_in, screen_text
from grader.assignments.tic_tac_toe.explain.summaries import breakdown
from grader.assignments.tic_tac_toe.items import items
from grader.assignments.tic_tac_toe.judge.moves import broke
from grader.assignments.tic_tac_toe.play.acquaintance import Trial
from grader.assignments.tic_tac_toe.play.console import Console
from grader.assignments.tic_tac_toe.rulings import Rulings
from grader.model.findings import Examination, Finding, Flag, Listing, Verdict
from grader.model.messages import Message, msg


def unplayable(trial: Trial, console: Console, rules: Rulings) -> Examination:
    entries = tuple(map(rules.entry, trial.cells))[: len(trial.frames) - 1]
    screens = (Listing(msg("Your screens, with what was typed"), trial_text(trial, rules)),)
    crash = crash_in(trial.outcome, console.job)
    item, text, mistake = (
        "screen.board",
        breakdown(entries[-1] if entries else None, trial.outcome, crash),
        None,
    )
    if trial.outcome and not broke(trial.outcome) and _announces_win(trial, rules):
        item, text = "win.near_miss", msg("A win is announced, but nobody has a line.")
        mistake = msg("Empty cells are equal too, and are taken for a line.") if len(entries) == 1 else None
    elif trial.outcome is None:
        cause = msg("The board could not be found on the screen, so a person has to play this program.")
        verdicts = dict.fromkeys(items(rules), Verdict("blocked", cause=cause))
        return Examination(console.runs, verdicts, (Flag("review", "screen_unread", cause),), screens)
    replay = Script(format=1, moves=entries).on_one_line()
    finding = Finding(text, screens, mistake, crash.place if crash else None, replay)
    blocked = Verdict("blocked", cause=msg("No game could be played far enough to show this."))
    verdicts = dict.fromkeys(items(rules), blocked) | {
        item: Verdict("failed", (finding,), checked=1, wrong=1)
    }
    # It may have wanted something else than a move, such as a choice from a menu.
    return Examination(
        console.runs, verdicts, (Flag("review", "screen_unread", _doubt()),) if trial.reads_input else ()
    )


def trial_text(trial: Trial, rules: Rulings) -> str:
    typed = ["", *(f" ‹{rules.entry(cell)}›\n" for cell in trial.cells)]
    return "".join(entry + screen_text(frame) for entry, frame in zip(typed, trial.frames, strict=False))


def _doubt() -> Message:
    return msg("The program stopped within the first moves, so nothing else could be tried.")


def _announces_win(trial: Trial, rules: Rulings) -> bool:
    news = set(trial.frames[-1].lines) - set(trial.frames[0].lines)
    return any(re.search(rules.wording.win, line, re.I) for line in news)
