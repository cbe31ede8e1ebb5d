"""Turns a fault into a finding: a sentence, the moves, the board and the screen."""

import signal
from collections.abc import Iterable, Iterator, Mapping, Sequence

from grader.assignments.tic_tac_toe.decks import TicTacToeRules
from grader.assignments.tic_tac_toe.judge.moves import Fault, MoveCheck
from grader.assignments.tic_tac_toe.judge.program import ProgramJudge
from grader.assignments.tic_tac_toe.play.calibration import Probe
from grader.assignments.tic_tac_toe.play.conventions import Convention
from grader.assignments.tic_tac_toe.play.games import Exchange, PlayedGame
from grader.assignments.tic_tac_toe.play.launcher import is_runaway
from grader.assignments.tic_tac_toe.screen.display import Frame
from grader.assignments.tic_tac_toe.screen.text import Vocabulary
from grader.languages.base import Crash
from grader.model.findings import Board, Diff, Exhibit, Finding, Flag, Listing, Verdict
from grader.model.messages import Message, Text, joined, msg
from grader.sandbox.base import Outcome
from reference.tic_tac_toe.rules import EMPTY, MARKS, Rules, marks_on, placed

MOST_SCREEN_LINES = 28
_BOARD_FAULTS = (
    "wrong_board",
    "not_played",
    "not_drawn",
    "misplaced",
    "accepted",
    "derailed",
    "illegal_reply",
)


def screen_text(frame: Frame) -> str:
    return "\n".join(frame.lines[-MOST_SCREEN_LINES:]).strip("\n")


def conversation(steps: Iterable[Exchange]) -> str:
    """Each screen, with what was typed after it."""
    return "".join(
        ("" if step.entry is None else f" ‹{step.typed}›\n") + screen_text(step.frame) for step in steps
    )


def finding(check: MoveCheck, crash: Crash | None, convention: Convention, rules: Rules) -> Finding:
    exhibits: list[Exhibit] = []
    if moves := [step.typed for step in check.game.steps[1 : check.index + 1]]:
        label = (
            msg("Typed, after the computer has started")
            if check.game.starter == "computer"
            else msg("Typed, with {mark} starting", mark=check.game.starter)
        )
        exhibits += [Listing(label, ", ".join(moves)), *_boards(check, rules)]
    if not crash and (shown := screen_text(check.step.frame)):
        exhibits.append(Listing(msg("Your screen then"), shown))
    return Finding(summary(check, crash, convention, rules), tuple(exhibits))


def marks_drawn(frame: Frame, rules: TicTacToeRules) -> int:
    """A count of the marks on lines that hold no other letter, for a board that was never found."""
    vocabulary = Vocabulary(rules.wording, False, {})
    letters = ([word for word in vocabulary.words(line) if word.isalpha()] for line in frame.lines)
    return sum(len(words) for words in letters if {*words} <= {*MARKS})


def probe_text(probe: Probe) -> str:
    typed = ["", *(f" ‹{each}›\n" for each in probe.typed)]
    return "".join(entry + screen_text(frame) for entry, frame in zip(typed, probe.frames, strict=True))


def annotated(game: PlayedGame, moves: int, notes: Sequence[tuple[int, Message]]) -> Diff:
    """Both sides are the program's own screens, since its wording is free. The notes are what differs."""
    expected: list[Text] = []
    observed: list[Text] = []
    for index, step in enumerate(game.steps[: max([moves, *(index for index, _ in notes)]) + 1]):
        lines = [*([f"‹{step.typed}›"] if step.entry else []), *screen_text(step.frame).splitlines()]
        expected += lines
        observed += [*lines, *(joined(["✗", note], " ") for at, note in notes if at == index)]
    label = min(notes, key=lambda note: note[0])[1] if notes else msg("Your screens, with what was typed")
    return Diff(label, joined(expected), joined(observed))


def reading_doubts(judge: ProgramJudge, verdicts: Mapping[str, Verdict]) -> Iterator[Flag]:
    """Where the screen may have been misread."""
    blocked = any(verdict.outcome == "blocked" for verdict in verdicts.values())
    if blocked and verdicts["screen.board"].outcome == "failed":
        text = msg(
            "The board is drawn wrongly, so some rules could not be tried. They may work all the same."
        )
        yield Flag("review", "board_misleads", text)
    if unread := next((each for each in judge.judgements if each.unread is not None), None):
        text = msg(
            "After the moves {moves} the board could not be read, so that game was left out.",
            moves=", ".join(step.typed for step in unread.game.steps[1 : (unread.unread or 0) + 1]),
        )
        yield Flag("review", "board_unread", text)
    if judge.strange_ending:
        text = msg(
            "A game ended with “{text}”, which the rubric's wording does not know. "
            "It was read by comparing the endings of all the games.",
            text=" / ".join(line.strip() for line in judge.strange_ending)[:200],
        )
        yield Flag("review", "result_unread", text)
    if judge.text.guessed_names:
        text = msg("It could not be told which player the announcement of a win names.")
        yield Flag("review", "winner_unread", text)


def _boards(check: MoveCheck, rules: Rules) -> Iterator[Board]:
    step = check.step
    marked = [] if step.last_cell is None else [step.last_cell]
    if step.last_cell is not None and (lines := rules.completed(step.after, step.last_cell)):
        marked = [cell for line in lines for cell in line.cells]
    if check.fault in ("win_not_taken", "not_blocked") and step.reply is not None:
        board = placed(step.after, step.reply, EMPTY)
        owner = step.after[step.reply] if check.fault == "win_not_taken" else step.mark or ""
        label = msg("The computer's turn, and the cell to take")
        yield _board(label, board, rules.winning_cells(board, owner), rules)
        return
    yield _board(msg("The board after these moves"), step.after, marked, rules)
    if check.fault in _BOARD_FAULTS and (shown := step.view.board) and shown != step.after:
        differing = [cell for cell, mark in enumerate(shown) if mark != step.after[cell]]
        yield _board(msg("The board that your program shows"), shown, differing, rules)


def _board(label: Message, board: str, marked: Iterable[int], rules: Rules) -> Board:
    places = (divmod(cell, rules.board_size) for cell in sorted(set(marked)))
    return Board(label, rules.rows(board), tuple(places))


def summary(check: MoveCheck, crash: Crash | None, convention: Convention, rules: Rules) -> Message:
    assert check.fault
    step = check.step
    if check.fault == "broke":
        return breakdown(step.entry and step.typed, step.outcome, crash)
    entry, number = step.typed, marks_on(step.after) + 1
    refused = check.refusals[-1].typed if check.refusals else ""
    mark = step.last_mark
    reply = "" if step.reply is None else " ".join(convention.lines(rules.entry(step.reply), rules))
    summaries: dict[Fault, Message] = {
        "no_board": msg("No board is shown before the first move."),
        "wrong_board": msg("The board on the screen is not the one that the moves have made."),
        "other_convention": msg(
            "The move `{wanted}` has to be typed as `{entry}`. "
            "The other rules were judged in your program's terms.",
            wanted=step.entry or "",
            entry=entry,
        ),
        "first_move_ignored": msg("The first move is read and ignored, so that it has to be typed twice."),
        "same_starter": msg(
            "{mark} starts every game, whatever the random number is.", mark=check.game.starter
        ),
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
        "early_draw": msg("The game ends without a winner while it can still be won."),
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
