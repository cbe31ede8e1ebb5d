"""Judges one game: its moves, its refusals, and whether it ended when it should have."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from typing import Literal, cast

from msgspec import structs

from grader.assignments.tic_tac_toe.decks import Script, rival
from grader.assignments.tic_tac_toe.play.calibration import Calibration
from grader.assignments.tic_tac_toe.play.games import Exchange, PlayedGame
from grader.assignments.tic_tac_toe.play.launcher import is_runaway
from grader.assignments.tic_tac_toe.screen.display import INVISIBLE
from grader.assignments.tic_tac_toe.screen.text import Announcement
from grader.judging.checks import Check
from grader.sandbox.base import Outcome
from reference.tic_tac_toe.rules import EMPTY, MARKS, Rules, marks_on, other, placed

Fault = Literal[
    "broke",  # crashed, hung or quit
    "no_board",
    "wrong_board",
    "other_convention",
    "first_move_ignored",
    "not_played",
    "not_drawn",
    "misplaced",
    "same_starter",
    "same_player",
    "accepted",
    "derailed",
    "turn_lost",
    "move_used_up",
    "missed_win",
    "late_win",
    "false_win",
    "early_draw",
    "missed_draw",
    "goes_on",
    "no_result",
    "wrong_result",
    "two_results",
    "no_winner",
    "wrong_winner",
    "no_turn",
    "wrong_turn",
    "no_number",
    "wrong_number",
    "illegal_reply",
    "win_not_taken",
    "not_blocked",
]


class MoveCheck(Check):
    """One rule, tried at one step. Its `case` is the game, its `size` the step and its `kind` the fault.

    Where the program had to look for a line, `question` is the board and the cell just played, and
    `observed` is whether it called that a win.
    """

    @classmethod
    def at(cls, item: str, game: PlayedGame, index: int, fault: Fault | None = None) -> "MoveCheck":
        report = crash_report(game.steps[index].outcome) if fault == "broke" else None
        return cls(item, fault is None, game, size=index, kind=fault, crash_report=report)

    def with_fault(self, fault: Fault | None) -> "MoveCheck":
        return replace(self, right=fault is None, kind=fault)

    def answering(self, won: bool) -> "MoveCheck":
        self.question, self.observed = (self.step.after, self.step.last_cell), won
        return self

    @property
    def game(self) -> PlayedGame:
        return cast(PlayedGame, self.case)

    @property
    def index(self) -> int:
        return cast(int, self.size)

    @property
    def fault(self) -> Fault | None:
        return cast(Fault | None, self.kind)

    @property
    def step(self) -> Exchange:
        return self.game.steps[self.index]

    @property
    def refusals(self) -> list[Exchange]:
        """The entries so far that had to be refused."""
        return [step for step in self.game.steps[: self.index + 1] if isinstance(step.meaning, str)]

    @property
    def script(self) -> Script:
        script = self.game.script(self.index)
        return (
            structs.replace(script, starter=rival(script.starter)) if self.fault == "same_starter" else script
        )


LINE_ITEMS = {
    "row": "win.rows",
    "column": "win.columns",
    "diagonal": "win.diagonals",
    "antidiagonal": "win.diagonals",
}


def broke(outcome: Outcome | None) -> bool:
    """An exit code alone is no fault."""
    if outcome is None:
        return False
    traceback = outcome.code != 0 and b"Traceback (most recent call last)" in outcome.stdout
    return is_runaway(outcome) or outcome.ending == "signal" or traceback


def crash_report(outcome: Outcome | None) -> str | None:
    """What the terminal showed last, if the program crashed."""
    return last_output(outcome) if broke(outcome) and not is_runaway(outcome) else None


def last_output(outcome: Outcome | None) -> str:
    """However the program ended, since a sanitizer ends it with an ordinary exit."""
    if outcome is None:
        return ""
    return INVISIBLE.sub("", outcome.stdout[-20_000:].decode(errors="replace").replace("\r\n", "\n"))


def last_words(game: PlayedGame) -> tuple[str, ...]:
    """The screen at the end, with what came after a pause."""
    after = game.afterwards
    paused = after is not None and not after.went_on and not broke(after.outcome)
    return game.steps[-1].view.text + (after.view.text if after and paused else ())


@dataclass
class Judgement:
    game: PlayedGame
    checks: list[MoveCheck] = field(default_factory=list)
    prompts: list[int] = field(default_factory=list)  # the steps after which a move was rightly asked for
    wins: list[tuple[int, Announcement]] = field(default_factory=list)
    unread: int | None = None  # a step whose screen seems to hold a board that could not be read


def judge_game(game: PlayedGame, calibration: Calibration, rules: Rules) -> Judgement:
    return _GameJudge(game, calibration, rules).judge()


class _GameJudge:
    def __init__(self, game: PlayedGame, calibration: Calibration, rules: Rules) -> None:
        self.game, self.calibration, self.rules = game, calibration, rules
        self.judgement = Judgement(game)
        # Once the screen and the moves disagree, the true board is unknown. What goes right still counts.
        self.astray = False

    def judge(self) -> Judgement:
        for index, step in enumerate(self.game.steps):
            if step.entry is None:
                self._opening(step)
            elif step.cell is None:
                self._refusal(index, step)
            elif not self._move(index, step):
                break
            if not (self.astray or step.result or step.outcome or self._ended_at(index)):
                self.judgement.prompts.append(index)
        return self.judgement

    def _note(
        self,
        item: str,
        index: int,
        fault: Fault | None = None,
        *,
        derails: bool = False,
        won: bool | None = None,
    ) -> None:
        if not (fault and self.astray):
            check = MoveCheck.at(item, self.game, index, fault)
            self.judgement.checks.append(check if won is None or self.astray else check.answering(won))
        self.astray |= bool(fault) and derails

    def _ended_at(self, index: int) -> Announcement | None:
        """A result counts only if no move follows it: "X can win" is a hint."""
        step, *later = self.game.steps[index:]
        if any(each.went_on for each in later) or (step.went_on and not later and not step.outcome):
            return None
        return self.calibration.results.read(step.view.text) if index else None

    def _opening(self, step: Exchange) -> None:
        if step.outcome:
            self._note("screen.board", 0, "broke", derails=True)
        elif step.view.board is None:
            self._note("screen.board", 0, "no_board")
        elif self.rules.computer_opponent:
            self._note(
                "computer.legal", 0, "illegal_reply" if marks_on(step.after) > 1 else None, derails=True
            )
        elif step.view.board != step.after:
            self._note("screen.board", 0, "wrong_board", derails=True)

    def _refusal(self, index: int, step: Exchange) -> None:
        item = f"input.{step.meaning}"
        if step.view.board not in (None, step.before) and not is_runaway(step.outcome):
            self._note(item, index, "accepted", derails=True)
        elif self._ended_at(index) and not broke(step.outcome):
            self._note("input.same_turn", index, "move_used_up", derails=True)
        elif step.outcome:
            self._note(item, index, "broke", derails=True)

    def _refused_before(self, index: int) -> Iterator[int]:
        while isinstance(self.game.steps[index := index - 1].meaning, str):
            yield index

    def _move(self, index: int, step: Exchange) -> bool:
        """False once there is nothing more to judge."""
        said = self._ended_at(index)
        if step.result and not said and self._is_refused(step):
            self._placement(index, step)
            return False
        # The last board need not be drawn, and may be drawn with its line struck through.
        if step.result or (said and not step.went_on):
            if step.landed:
                self._turn(index, step)
        elif self._is_unread(step):
            self.judgement.unread = index
            return False
        else:
            self._placement(index, step)
        self._reply(index, step)
        if step.result:
            self._ending(index, step)
        elif said:
            self._early_end(index, step, said)
        elif step.went_on and step.outcome and not broke(step.outcome) and step.after.count(EMPTY) == 1:
            if self.rules.can_be_won(step.after, other(step.last_mark)):
                self._early_draw(index)
            else:
                self._note("result.draw", index, "no_result")
        elif step.went_on and step.outcome:
            self._note("result.ends", index, "broke", derails=True)
        elif step.went_on and not self.calibration.results.read(step.view.text):
            self._note("win.near_miss", index, won=False)
        return not said

    def _is_refused(self, step: Exchange) -> bool:
        """A program that only misses the end of the game draws the move before it asks for another."""
        unchanged = step.view.board == step.before or (step.view.board is None and not self._is_unread(step))
        return unchanged and not step.outcome and self.calibration.asks_for_move(step.frame)

    def _is_unread(self, step: Exchange) -> bool:
        if step.view.board is not None or step.outcome or len(step.view.text) < self.rules.board_size:
            return False
        cells = (
            char
            for line in self.calibration.results.news(step.view.text)
            for char in line
            if not char.isspace()
        )
        marks = [self.calibration.vocabulary.mark(char) for char in cells if not char.islower()]
        return all(marks.count(mark) >= step.after.count(mark) for mark in MARKS)

    def _placement(self, index: int, step: Exchange) -> None:
        shown, refused = step.view.board, list(self._refused_before(index))
        wrong = shown != step.after and not (self.rules.computer_opponent and self._own_marks_agree(step))
        if wrong and refused:
            # Of several in a row, any may be to blame; each has a game of its own too.
            if len(refused) == 1:
                self._note(f"input.{self.game.steps[refused[0]].meaning}", index, "derailed")
            self.astray = True
        elif wrong and step.landed and step.went_on:
            self._note("screen.board", index, "wrong_board", derails=True)
        elif wrong:
            fault: Fault = "broke" if step.outcome else "misplaced" if step.went_on else "not_played"
            self._note(
                "screen.board" if step.landed else "input.coordinates",
                index,
                "wrong_board" if step.landed else fault,
                derails=True,
            )
        else:
            self._note("input.coordinates", index)
            self._note("screen.board", index)
            self._turn(index, step)

    def _own_marks_agree(self, step: Exchange) -> bool:
        """Any other difference is then the computer's doing."""
        shown = step.view.board
        pairs = zip(shown or "", step.after, strict=False)
        return step.landed and not any(seen == EMPTY != held for seen, held in pairs)

    def _turn(self, index: int, step: Exchange) -> None:
        refused = list(self._refused_before(index))
        kept = step.due in (None, step.mark)
        if not refused:
            if step.due and (step.reply is not None or not self.rules.computer_opponent):
                self._note("turns.alternate", index, None if kept else "same_player")
            return
        self._note("input.same_turn", index, None if kept else "turn_lost")
        if len(refused) == 1:
            self._note(f"input.{self.game.steps[refused[0]].meaning}", index)

    def _reply(self, index: int, step: Exchange) -> None:
        if not self.rules.computer_opponent or step.cell is None or step.mark is None or self.astray:
            return
        board, computer = placed(step.before, step.cell, step.mark), other(step.mark)
        if self.rules.ends_game(board, step.cell) or (step.reply is None and self._ended_at(index)):
            return
        if step.reply is None or (step.view.board != step.after and not step.result):
            self._note(
                "computer.legal", index, "broke" if broke(step.outcome) else "illegal_reply", derails=True
            )
            return
        self._note("computer.legal", index)
        if wins := self.rules.winning_cells(board, computer):
            self._note("computer.takes_win", index, None if step.reply in wins else "win_not_taken")
        elif len(threats := self.rules.winning_cells(board, step.mark)) == 1:  # two can't both be blocked
            self._note("computer.blocks", index, None if step.reply in threats else "not_blocked")

    def _early_end(self, index: int, step: Exchange, said: Announcement) -> None:
        if said.kind != "draw":
            self._note("win.near_miss", index, "false_win", won=True)
        elif self.rules.can_be_won(step.after, other(step.last_mark)):
            self._early_draw(index)
        else:
            self._note("result.draw", index)

    def _early_draw(self, index: int) -> None:
        refused = any(isinstance(step.meaning, str) for step in self.game.steps[:index])
        self._note(
            *(("input.same_turn", index, "move_used_up") if refused else ("result.draw", index, "early_draw"))
        )

    def _ending(self, index: int, step: Exchange) -> None:
        assert step.last_cell is not None
        after, results = self.game.afterwards, self.calibration.results
        said = results.read(step.view.text)
        went_on = after is not None and EMPTY in step.after and after.went_on
        asks_again = not step.outcome and self.calibration.asks_for_move(step.frame)
        lines = self.rules.completed(step.after, step.last_cell)
        items = sorted({LINE_ITEMS[line.direction] for line in lines}) or ["result.draw"]
        words = sum(map(str.isalpha, self.calibration.vocabulary.words(step.frame.prompt)))
        # The next move shows on no board if it ends the game, and the last board is not drawn.
        moved_on = went_on or (asks_again and words > 0 and EMPTY in step.after)
        if said is None and not moved_on:
            said = results.read(last_words(self.game))

        if said is None and broke(step.outcome):
            self._note(items[0], index, "broke")
        elif said is None and lines and after and moved_on and (late := self._late_win(after)):
            self._note("result.ends", index, "late_win")
            self.judgement.wins.append((index, late))
            self._note(items[0], index)
        elif said is None and not lines and asks_again:
            self._note("result.draw", index, "missed_draw")
        elif lines and ((said is None and (went_on or asks_again)) or self._drawn_when_full(step, said)):
            self._note(items[0], index, "missed_win", won=False)
        else:
            self._result(index, step, said, items)
            stuck = (
                EMPTY not in step.after
                and asks_again
                and words > 1
                and step.view.boards[-1:] == (step.after,)
            )
            self._note(
                "result.ends",
                index,
                "broke" if broke(step.outcome) else "goes_on" if went_on or stuck else None,
            )

    @staticmethod
    def _drawn_when_full(step: Exchange, said: Announcement | None) -> bool:
        return said is not None and said.kind == "draw" and EMPTY not in step.after

    def _late_win(self, after: Exchange) -> Announcement | None:
        """One that the next move brings, though it makes no line of its own."""
        said = self.calibration.results.read(after.view.text)
        return said if said and said.kind != "draw" and after.result != "win" else None

    def _result(self, index: int, step: Exchange, said: Announcement | None, items: list[str]) -> None:
        if step.result == "draw":
            if said and said.kind == "draw":
                self._note("result.draw", index, won=False)
            elif said and said.kind != "both":
                self._note("result.draw", index, "false_win", won=True)
            else:
                self._note("result.draw", index, "two_results" if said else "no_result")
            return
        # Of two lines made at once, either may have been seen.
        self._note(items[0] if len(items) == 1 else "result.ends", index, won=True)
        if EMPTY not in step.after:
            self._note("win.last_move", index, "two_results" if said and said.kind == "both" else None)
        if said is None:
            self._note("result.winner", index, "no_result")
        elif said.kind == "draw":
            self._note("result.winner", index, "wrong_result")
        elif said.kind == "both" and EMPTY in step.after:
            self._note("result.winner", index, "two_results")
        elif said.kind != "both" and not self.astray:
            self.judgement.wins.append((index, said))
