"""A fault with its shortest moves, its board, the screen and a likely cause."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

from grader.assignments.tic_tac_toe.decks import Script, rival
from grader.assignments.tic_tac_toe.explain.shrinking import shortest
from grader.assignments.tic_tac_toe.explain.summaries import breakdown, summary
from grader.assignments.tic_tac_toe.judge.bench import Bench
from grader.assignments.tic_tac_toe.judge.checks import Check
from grader.assignments.tic_tac_toe.play.console import Console, Manner
from grader.assignments.tic_tac_toe.play.playing import Opponent, scripted
from grader.assignments.tic_tac_toe.play.record import Game, Step
from grader.assignments.tic_tac_toe.screen.display import INVISIBLE, Frame
from grader.judging.assignment import Job
from grader.languages.base import Crash
from grader.model.findings import Board, Exhibit, Finding, Listing, Verdict
from grader.model.messages import Message, msg
from grader.sandbox.base import Outcome
from reference.tic_tac_toe.rules import EMPTY, Rules, placed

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


def conversation(steps: Iterable[Step]) -> str:
    """Each screen, with what was typed after it."""
    return "".join(
        ("" if step.entry is None else f" ‹{step.entry}›\n") + screen_text(step.frame) for step in steps
    )


def crash_in(outcome: Outcome | None, job: Job[Script]) -> Crash | None:
    if outcome is None:
        return None
    shown = outcome.stdout[-20_000:].decode(errors="replace").replace("\r\n", "\n")
    return job.language.read_crash(INVISIBLE.sub("", shown), job.sources)


class Explainer:
    def __init__(self, bench: Bench, opponent: Opponent) -> None:
        self.bench, self.opponent, self.rules = bench, opponent, bench.rules

    def findings(self, wrong: Sequence[Check]) -> tuple[Finding, ...]:
        """The shortest game of each kind of fault."""
        kinds = {check.fault: check for check in sorted(wrong, key=lambda check: check.index, reverse=True)}
        chosen = sorted(kinds.values(), key=lambda check: check.index)[:MOST_FINDINGS]
        mistakes = [self._mistake(wrong), *[None] * MOST_FINDINGS]
        return tuple(
            self._finding(shortest(check, self.bench, self.opponent), mistake)
            for check, mistake in zip(chosen, mistakes, strict=False)
        )

    def first_impressions(self, games: Sequence[Game]) -> dict[str, Verdict]:
        """The verdicts that follow from getting to know the program."""
        verdicts = {}
        starters = {game.starter for game in games if any(step.landed for step in game.steps)}
        # A computer may always go second.
        if len(starters) > 1 or self.opponent.exchanging_coin or (starters and self.rules.computer_opponent):
            verdicts["turns.starter"] = Verdict("passed", checked=len(games))
        elif starters:
            (mark,) = starters
            finding = Finding(
                msg("{mark} starts every game, whatever the random number is.", mark=mark),
                replay=Script(format=1, starter=rival(mark), moves=("1 1",)).on_one_line(),
            )
            verdicts["turns.starter"] = Verdict("failed", (finding,), checked=len(games), wrong=len(games))
        known = self.bench.known
        if mistake := departure(known.manner, known.grid.orientation):
            script = Script(format=1, starter=games[0].starter, moves=("2 1",))
            frame = self.opponent.play(scripted(script.starter, script.moves)).steps[1].frame
            typed = " ".join(known.manner.lines("2 1", self.rules))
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

    def _finding(self, check: Check, mistake: Message | None) -> Finding:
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

    def _crash(self, check: Check) -> Crash | None:
        job, outcome = self.opponent.console.job, check.step.outcome
        crash = crash_in(outcome, job)
        if crash or outcome is None or outcome.ending != "signal" or not (program := job.debug_build()):
            return crash
        again = Opponent(Console(replace(job, program=program), self.rules), self.bench.known, self.rules)
        again.coins = self.opponent.coins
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

    def _boards(self, check: Check) -> Iterator[Exhibit]:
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

    def _mistake(self, wrong: Sequence[Check]) -> Message | None:
        """Only one that accounts for every fault of the item."""
        item, faults = wrong[0].item, {check.fault for check in wrong}
        misconception = self.bench.misconception
        if misconception and faults <= {"missed_win", "false_win"}:
            return misconception.message
        if item in ("input.text", "input.range"):
            return _unchecked_entry(wrong)
        if faults == {"wrong_number"}:
            if self.bench.screens.counts_from_zero:
                return msg("The moves are counted from 0.")
            if all(
                any(isinstance(s.meaning, str) for s in check.game.steps[: check.index + 1])
                for check in wrong
            ):
                return msg("The move number goes up before the entry has been checked.")
        always = all(check.fault for check in self.bench.checks if check.item == item)
        if faults == {"wrong_winner"} and always:
            return msg("The turn passes to the other player before the winner is announced.")
        if faults == {"late_win"}:
            return msg("The turn passes to the other player before the board is checked for a line.")
        if item == "input.same_turn":
            return msg("The turn passes, or a move is counted, whether or not the entry was valid.")
        if item == "input.taken" and faults <= {"accepted", "turn_lost"} and "accepted" in faults:
            return msg("A cell is written to without checking that it is free.")
        return None


def departure(manner: Manner, orientation: str) -> Message | None:
    """How a program's way of naming cells differs from the rule's."""
    if manner.typing in ("comma", "joined"):
        return msg("The two numbers can't be typed with a space between them.")
    if manner.typing == "number":
        return msg("A cell is chosen by one number, and not by its column and row.")
    if manner.origin == 0 or orientation == "shifted":
        return msg(
            "Columns and rows are counted from 0: the numbers are used as indices without subtracting 1."
        )
    if orientation.startswith("swapped"):
        return msg("The first number is taken for the row. The cell is `board[y - 1][x - 1]`.")
    if orientation in ("mirrored", "turned"):
        return msg("Columns are counted from the right.")
    return None


def _unchecked_entry(wrong: Sequence[Check]) -> Message | None:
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
