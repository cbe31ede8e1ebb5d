"""Turns a fault into a finding: a sentence, the moves, the board and the screen."""

import re
import signal
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import islice, product

from msgspec import structs

from grader.assignments.tic_tac_toe.cases import in_turn
from grader.assignments.tic_tac_toe.judge.moves import Fault, MoveCheck, broke
from grader.assignments.tic_tac_toe.judge.program import ProgramJudge
from grader.assignments.tic_tac_toe.play.calibration import Probe
from grader.assignments.tic_tac_toe.play.games import Exchange, GameRunner, PlayedGame, scripted
from grader.assignments.tic_tac_toe.play.launcher import Convention, Launcher, is_runaway
from grader.assignments.tic_tac_toe.rules import Script, TicTacToeRules, items, rival
from grader.assignments.tic_tac_toe.screen.display import INVISIBLE, Frame
from grader.judging.assignment import Job
from grader.languages.base import Crash
from grader.model.findings import Board, Examination, Exhibit, Finding, Flag, Listing, Verdict
from grader.model.messages import Message, msg
from grader.sandbox.base import Outcome
from reference.tic_tac_toe.game import play
from reference.tic_tac_toe.rules import EMPTY, Rules, marks_on, placed

MOST_FINDINGS, MOST_SCREEN_LINES = 2, 28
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
        ("" if step.entry is None else f" ‹{step.entry}›\n") + screen_text(step.frame) for step in steps
    )


def crash_in(outcome: Outcome | None, job: Job[Script]) -> Crash | None:
    if outcome is None:
        return None
    shown = outcome.stdout[-20_000:].decode(errors="replace").replace("\r\n", "\n")
    return job.language.read_crash(INVISIBLE.sub("", shown), job.sources)


class FaultExplainer:
    def __init__(self, judge: ProgramJudge, runner: GameRunner) -> None:
        self.judge, self.runner, self.rules = judge, runner, judge.rules

    def findings(self, wrong: Sequence[MoveCheck]) -> tuple[Finding, ...]:
        """The shortest game of each kind of fault."""
        kinds = {check.fault: check for check in sorted(wrong, key=lambda check: check.index, reverse=True)}
        chosen = sorted(kinds.values(), key=lambda check: check.index)[:MOST_FINDINGS]
        mistakes = [self._mistake(wrong), *[None] * MOST_FINDINGS]
        return tuple(
            self._finding(shortest(check, self.judge, self.runner), mistake)
            for check, mistake in zip(chosen, mistakes, strict=False)
        )

    def first_impressions(self, games: Sequence[PlayedGame]) -> dict[str, Verdict]:
        """The verdicts that follow from getting to know the program."""
        verdicts = {}
        starters = {game.starter for game in games if any(step.landed for step in game.steps)}
        # A computer may always go second.
        if len(starters) > 1 or self.runner.exchanging_coin or (starters and self.rules.computer_opponent):
            verdicts["turns.starter"] = Verdict("passed", checked=len(games))
        elif starters:
            (mark,) = starters
            finding = Finding(
                msg("{mark} starts every game, whatever the random number is.", mark=mark),
                replay=Script(format=1, starter=rival(mark), moves=("1 1",)).on_one_line(),
            )
            verdicts["turns.starter"] = Verdict("failed", (finding,), checked=len(games), wrong=len(games))
        calibration = self.judge.calibration
        if mistake := departure(calibration.convention, calibration.grid.orientation):
            script = Script(format=1, starter=games[0].starter, moves=("2 1",))
            frame = self.runner.play(scripted(script.starter, script.moves)).steps[1].frame
            typed = " ".join(calibration.convention.lines("2 1", self.rules))
            exhibits = (
                _board(msg("Where `2 1` belongs"), placed(self.rules.empty_board, 1, "X"), [1], self.rules),
                Listing(msg("Your screen after `{entry}`", entry=typed), screen_text(frame)),
            )
            text = msg("`2 1` must mark the second column of the first row, and it does not.")
            finding = Finding(text, exhibits, mistake, replay=script.on_one_line())
            verdicts["input.coordinates"] = Verdict(
                "failed", (finding,), checked=len(games), wrong=len(games)
            )
        return verdicts

    def _finding(self, check: MoveCheck, mistake: Message | None) -> Finding:
        step, script = check.step, check.game.script(check.index)
        crash = self._crash(check) if check.fault == "broke" else None
        text = (
            breakdown(step.entry, step.outcome, crash)
            if check.fault == "broke"
            else summary(check, self.rules)
        )
        exhibits = [*self._moves(script.moves, check.game.starter), *self._boards(check)]
        if crash:
            exhibits.append(Listing(msg("Where it happened"), crash.report))
        elif shown := screen_text(step.frame):
            exhibits.append(Listing(msg("Your screen then"), shown))
        return Finding(text, tuple(exhibits), mistake, crash.place if crash else None, script.on_one_line())

    def _crash(self, check: MoveCheck) -> Crash | None:
        job, outcome = self.runner.launcher.job, check.step.outcome
        crash = crash_in(outcome, job)
        if crash or outcome is None or outcome.ending != "signal" or not (program := job.debug_build()):
            return crash
        again = GameRunner(
            Launcher(replace(job, program=program), self.rules), self.judge.calibration, self.rules
        )
        again.coins = self.runner.coins
        script = check.game.script(check.index)
        return crash_in(again.play(scripted(script.starter, script.moves)).steps[-1].outcome, job)

    @staticmethod
    def _moves(moves: Sequence[str], starter: str) -> Iterator[Exhibit]:
        if moves:
            label = (
                msg("Typed, after the computer has started")
                if starter == "computer"
                else msg("Typed, with {mark} starting", mark=starter)
            )
            yield Listing(label, ", ".join(moves))

    def _boards(self, check: MoveCheck) -> Iterator[Exhibit]:
        step, rules = check.step, self.rules
        if step.entry is None:
            return
        marked = [] if step.last_cell is None else [step.last_cell]
        if step.last_cell is not None and (lines := rules.completed(step.after, step.last_cell)):
            marked = [cell for line in lines for cell in line.cells]
        if check.fault in ("win_not_taken", "not_blocked") and step.reply is not None:
            board = placed(step.after, step.reply, EMPTY)
            owner = step.after[step.reply] if check.fault == "win_not_taken" else step.mark or ""
            yield _board(
                msg("The computer's turn, and the cell to take"),
                board,
                rules.winning_cells(board, owner),
                rules,
            )
            return
        yield _board(msg("The board after these moves"), step.after, marked, rules)
        if check.fault in _BOARD_FAULTS and (shown := step.view.board) and shown != step.after:
            differing = [cell for cell, mark in enumerate(shown) if mark != step.after[cell]]
            yield _board(msg("The board that your program shows"), shown, differing, rules)

    def _mistake(self, wrong: Sequence[MoveCheck]) -> Message | None:
        """Only one that accounts for every fault of the item."""
        item, faults = wrong[0].item, {check.fault for check in wrong}
        misconception = self.judge.misconception
        if misconception and faults <= {"missed_win", "false_win"}:
            return misconception.message
        if item in ("input.text", "input.range"):
            return _unchecked_entry(wrong)
        if faults == {"wrong_number"}:
            if self.judge.screens.counts_from_zero:
                return msg("The moves are counted from 0.")
            if all(
                any(isinstance(s.meaning, str) for s in check.game.steps[: check.index + 1])
                for check in wrong
            ):
                return msg("The move number goes up before the entry has been checked.")
        always = all(check.fault for check in self.judge.checks if check.item == item)
        if faults == {"wrong_winner"} and always:
            return msg("The turn passes to the other player before the winner is announced.")
        if faults == {"late_win"}:
            return msg("The turn passes to the other player before the board is checked for a line.")
        if item == "input.same_turn":
            return msg("The turn passes, or a move is counted, whether or not the entry was valid.")
        if item == "input.taken" and faults <= {"accepted", "turn_lost"} and "accepted" in faults:
            return msg("A cell is written to without checking that it is free.")
        return None


def departure(convention: Convention, orientation: str) -> Message | None:
    """How a program's way of naming cells differs from the rule's."""
    if convention.typing in ("comma", "joined"):
        return msg("The two numbers can't be typed with a space between them.")
    if convention.typing == "number":
        return msg("A cell is chosen by one number, and not by its column and row.")
    if convention.origin == 0 or orientation == "shifted":
        return msg(
            "Columns and rows are counted from 0: the numbers are used as indices without subtracting 1."
        )
    if orientation.startswith("swapped"):
        return msg("The first number is taken for the row. The cell is `board[y - 1][x - 1]`.")
    if orientation in ("mirrored", "turned"):
        return msg("Columns are counted from the right.")
    return None


def _unchecked_entry(wrong: Sequence[MoveCheck]) -> Message | None:
    entries = [
        step.entry or ""
        for check in wrong
        for step in check.game.steps[: check.index + 1]
        if f"input.{step.meaning}" == check.item
    ]
    endings = [check.step.outcome for check in wrong]
    if wrong[0].item == "input.range":
        if all("-1" in entry or "0" in entry.split() for entry in entries):
            return msg("Numbers that are too small are not refused.")
        return None
    if all(each and each.ending in ("cpu", "output") for each in endings):
        return msg(
            "Text leaves the input stream failed, or stays in it. Clear the error, then discard the line."
        )
    if all(each and b"ValueError" in each.stdout for each in endings):
        return msg("The `ValueError` from converting or unpacking the entry is not caught.")
    if all(check.fault == "derailed" for check in wrong) and all(entry[-1:].isdigit() for entry in entries):
        return msg("The rest of a refused line is not discarded, and is read as the next move.")
    return None


def _board(label: Message, board: str, marked: Iterable[int], rules: Rules) -> Board:
    places = (divmod(cell, rules.board_size) for cell in sorted(set(marked)))
    return Board(label, rules.rows(board), tuple(places))


def summary(check: MoveCheck, rules: Rules) -> Message:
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


MOST_RUNS, MOST_CANDIDATES = 12, 200


def shortest(check: MoveCheck, judge: ProgramJudge, runner: GameRunner) -> MoveCheck:
    """Games with refusals are short already, a hang is costly, and a computer's moves can't be left out."""
    refuses = any(isinstance(step.meaning, str) for step in check.game.steps[: check.index + 1])
    if refuses or is_runaway(check.step.outcome) or judge.rules.computer_opponent:
        return check
    tried: set[tuple[str, ...]] = set()
    while len(tried) < MOST_RUNS and not runner.launcher.exhausted:
        candidates = (each for each in _shorter(check, judge.rules) if each.moves not in tried)
        if (script := next(candidates, None)) is None:
            break
        tried.add(script.moves)
        faults = judge.faults_in(runner.play(scripted(script.starter, script.moves)))
        same = (each for each in faults if each.fault == check.fault and each.index < check.index)
        check = next(same, check)
    return check


def _shorter(check: MoveCheck, rules: Rules) -> Iterator[Script]:
    """Those that still end in the same way by the rules, so that no run is wasted."""
    script = check.game.script(check.index)
    ending = _ending(script, rules)
    return (each for each in islice(_without_some(script), MOST_CANDIDATES) if _ending(each, rules) == ending)


def _ending(script: Script, rules: Rules) -> object:
    turns = list(play(script.moves, script.starter, rules))
    if not turns or len(turns) < len(script.moves):
        return None
    last = turns[-1]
    lines = rules.completed(last.board, last.meaning) if isinstance(last.meaning, int) else None
    return last.meaning, last.mover, lines


def _without_some(script: Script) -> Iterator[Script]:
    """Without one move of each player, or without one of the starter's, who then goes second."""
    first, second = script.moves[::2], script.moves[1::2]
    for fewer, fewer_replies in product(_less_one(first), _less_one(second)):
        yield structs.replace(script, moves=in_turn(fewer, fewer_replies))
    for fewer in _less_one(first):
        yield structs.replace(script, starter=rival(script.starter), moves=in_turn(second, fewer))


def _less_one(entries: tuple[str, ...]) -> list[tuple[str, ...]]:
    return [entries[:at] + entries[at + 1 :] for at in range(len(entries))]


def unplayable(probe: Probe, launcher: Launcher, rules: TicTacToeRules) -> Examination:
    entries = tuple(map(rules.entry, probe.cells))[: len(probe.frames) - 1]
    screens = (Listing(msg("Your screens, with what was typed"), probe_text(probe, rules)),)
    crash = crash_in(probe.outcome, launcher.job)
    item, text, mistake = (
        "screen.board",
        breakdown(entries[-1] if entries else None, probe.outcome, crash),
        None,
    )
    if probe.outcome and not broke(probe.outcome) and _announces_win(probe, rules):
        item, text = "win.near_miss", msg("A win is announced, but nobody has a line.")
        mistake = msg("Empty cells are equal too, and are taken for a line.") if len(entries) == 1 else None
    elif probe.outcome is None:
        cause = msg("The board could not be found on the screen, so a person has to play this program.")
        verdicts = dict.fromkeys(items(rules), Verdict("blocked", cause=cause))
        return Examination(launcher.runs, verdicts, (Flag("review", "screen_unread", cause),), screens)
    replay = Script(format=1, moves=entries).on_one_line()
    finding = Finding(text, screens, mistake, crash.place if crash else None, replay)
    blocked = Verdict("blocked", cause=msg("No game could be played far enough to show this."))
    verdicts = dict.fromkeys(items(rules), blocked) | {
        item: Verdict("failed", (finding,), checked=1, wrong=1)
    }
    # It may have wanted something else than a move, such as a choice from a menu.
    return Examination(
        launcher.runs, verdicts, (Flag("review", "screen_unread", _doubt()),) if probe.reads_input else ()
    )


def probe_text(probe: Probe, rules: TicTacToeRules) -> str:
    typed = ["", *(f" ‹{rules.entry(cell)}›\n" for cell in probe.cells)]
    return "".join(entry + screen_text(frame) for entry, frame in zip(typed, probe.frames, strict=False))


def _doubt() -> Message:
    return msg("The program stopped within the first moves, so nothing else could be tried.")


def _announces_win(probe: Probe, rules: TicTacToeRules) -> bool:
    news = set(probe.frames[-1].lines) - set(probe.frames[0].lines)
    return any(re.search(rules.wording.win, line, re.I) for line in news)
