"""One sentence for each fault."""

import signal

from grader.assignments.tic_tac_toe.judge.checks import Check, Fault
from grader.assignments.tic_tac_toe.play.console import is_runaway
from grader.languages.base import Crash
from grader.model.messages import Message, msg
from grader.sandbox.base import Outcome
from reference.tic_tac_toe.rules import Rules, marks_on


def summary(check: Check, rules: Rules) -> Message:
    """For any fault but a crash."""
    assert check.fault
    step = check.step
    entry, number = step.entry or "", marks_on(step.after) + 1
    refusals = [
        each.entry or "" for each in check.game.steps[: check.index + 1] if isinstance(each.meaning, str)
    ]
    refused = refusals[-1] if refusals else ""
    mark = "" if step.last_cell is None else step.after[step.last_cell]
    reply = "" if step.reply is None else rules.entry(step.reply)
    summaries: dict[Fault, Message] = {
        "no_board": msg("No board is shown before the first move."),
        "wrong_board": msg("The board on the screen is not the one that the moves have made."),
        "not_played": msg("`{entry}` names a free cell, but no mark appears there.", entry=entry),
        "not_drawn": msg("`{entry}` is counted as a move, but the board does not show it.", entry=entry),
        "misplaced": msg("The mark for `{entry}` appears in another cell.", entry=entry),
        "same_player": msg("{mark} moves twice in a row.", mark=step.mark or ""),
        "accepted": msg("`{entry}` must be refused, but it changes the board.", entry=entry),
        "derailed": msg(
            "After `{refused}`, the move `{entry}` is not played as it was typed.",
            refused=refused,
            entry=entry,
        ),
        "turn_lost": msg(
            "After `{refused}` it is still the turn of {due}, but {mark} moves.",
            refused=refused,
            due=step.due or "",
            mark=step.mark or "",
        ),
        "move_used_up": msg("After refused entries, the game ends while there are still moves to make."),
        "missed_win": msg("{mark} has made a line, but the program does not call it a win.", mark=mark),
        "late_win": msg(
            "{mark} has made a line, but the win is announced only after one more move.", mark=mark
        ),
        "false_win": msg("A win is announced, but nobody has a line."),
        "early_draw": msg("A draw is announced while the game can still be won."),
        "missed_draw": msg("The board is full, but the program asks for another move."),
        "goes_on": msg("The result is announced, but the game goes on."),
        "no_result": msg("The game is over, but the screen does not say how it ended."),
        "wrong_result": msg("{mark} has made a line, but a draw is announced.", mark=mark)
        if step.result == "win"
        else msg("The game is a draw, but a win is announced."),
        "two_results": msg("Both a win and a draw are announced."),
        "no_winner": msg("{mark} has won, but the screen does not say who.", mark=mark),
        "wrong_winner": msg("{mark} has won, but the other player is named.", mark=mark),
        "no_turn": msg("Nothing on the screen tells whose turn it is."),
        "wrong_turn": msg("The screen gives the turn to one player, but the next move is the other's."),
        "no_number": msg(
            "This is move {number}, but no number on the screen counts the moves.", number=number
        ),
        "wrong_number": msg("This is move {number}, but the screen shows another number.", number=number),
        "illegal_reply": msg("The computer does not answer with exactly one mark in a free cell."),
        "win_not_taken": msg("The computer could have won, but it played `{reply}`.", reply=reply),
        "not_blocked": msg("The computer had a line to block, but it played `{reply}`.", reply=reply),
    }
    return summaries[check.fault]


def breakdown(entry: str | None, outcome: Outcome | None, crash: Crash | None) -> Message:
    how = _how(outcome, crash)
    if entry is None:
        return msg("Before it asks for a move, the program {breaks}.", breaks=how)
    return msg("After `{entry}`, the program {breaks}.", entry=entry, breaks=how)


def _how(outcome: Outcome | None, crash: Crash | None) -> Message:
    if outcome and is_runaway(outcome):
        return {
            "output": msg("prints without end"),
            "cpu": msg("runs on without ever asking for input"),
            "wall": msg("stands still without asking for input"),
        }.get(outcome.ending, msg("uses more memory, processes or disk than it may"))
    if crash:
        return msg("crashes: {cause}", cause=crash.cause)
    if outcome and outcome.ending == "signal":
        name = signal.strsignal(outcome.code) if outcome.code in signal.valid_signals() else None
        return msg("crashes: {cause}", cause=name or outcome.code)
    return msg("ends with the game unfinished")
