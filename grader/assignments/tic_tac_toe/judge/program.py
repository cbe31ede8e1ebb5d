"""Judges all of a program's games together, and charges each fault to the one item that it belongs to."""

from collections.abc import Hashable, Iterator, Sequence
from dataclasses import replace

from grader.assignments.tic_tac_toe.judge.moves import (
    LINE_ITEMS,
    Judgement,
    MoveCheck,
    broke,
    judge_game,
    last_words,
)
from grader.assignments.tic_tac_toe.judge.text import TextJudge
from grader.assignments.tic_tac_toe.mistakes import line_mistakes
from grader.assignments.tic_tac_toe.play.calibration import Calibration
from grader.assignments.tic_tac_toe.play.games import Exchange, PlayedGame
from grader.assignments.tic_tac_toe.screen.grid import Orientation
from grader.judging.misconceptions import Diagnosis, Mistake
from reference.tic_tac_toe.game import numbers_in
from reference.tic_tac_toe.rules import EMPTY, MARKS, Rules, marks_on


class ProgramJudge:
    def __init__(self, games: Sequence[PlayedGame], calibration: Calibration, rules: Rules) -> None:
        self.calibration, self.rules = calibration, rules
        ended = [game for game in games if self._stopped(game)]
        # A win on the last move teaches nothing, since it may have been taken for a draw.
        wins = [game for game in ended if game.steps[-1].result == "win" and EMPTY in game.steps[-1].after]
        draws = [game for game in ended if game.steps[-1].result == "draw"]
        by_patterns = {text: calibration.results.read(text) for text in map(last_words, (*wins, *draws))}
        calibration.results.learn(map(last_words, wins), map(last_words, draws))
        # An ending that says something, in words that the patterns don't know or mistake.
        self.strange_ending = next(
            (
                news
                for text, said in by_patterns.items()
                if (news := calibration.results.news(text))
                and (not said or said != calibration.results.read(text))
            ),
            None,
        )
        self.judgements = [judge_game(game, calibration, rules) for game in games]
        self.text = TextJudge(self.judgements, calibration.vocabulary, rules)
        self.checks = [check for each in self.judgements for check in self._checks(each)]

    def checks_of(self, game: PlayedGame) -> list[MoveCheck]:
        """Of one more game, by what the others taught."""
        return self._checks(judge_game(game, self.calibration, self.rules))

    def _checks(self, judgement: Judgement) -> list[MoveCheck]:
        return [*map(self.text.reconsidered, judgement.checks), *self.text.checks(judgement)]

    def _stopped(self, game: PlayedGame) -> bool:
        last, after = game.steps[-1], game.afterwards
        asks_again = not last.outcome and self.calibration.asks_for_move(last.frame)
        return not (asks_again or broke(last.outcome) or (after and EMPTY in last.after and after.went_on))


REFUSAL_ITEMS = ("input.text", "input.range", "input.taken")
_ASTRAY = ("not_played", "not_drawn", "misplaced")


def charged_once(
    checks: Sequence[MoveCheck], rules: Rules, orientation: Orientation
) -> tuple[list[MoveCheck], Mistake | None]:
    """Each fault under the item that it belongs to, and the mistake that explains the wrong wins."""
    faults = {check.fault for check in checks}
    if "same_player" in faults:  # whose turn it was after a refusal can't be told
        checks = [check.with_fault(None) if check.fault == "turn_lost" else check for check in checks]
    if "late_win" in faults:
        checks = [c.with_fault(None) if c.fault == "wrong_winner" else c for c in checks]
        if "false_win" in faults:  # the move after a missed win may have brought a false one
            checks = [_as_missed(check, rules) if check.fault == "late_win" else check for check in checks]
        else:  # the last move's win never comes
            checks = [_forgiven(check) if check.fault == "missed_win" else check for check in checks]
    # A mark that seems astray may only be drawn so. One that is stored in the wrong place is unseen too.
    if "wrong_board" in faults or ("not_drawn" in faults and "misplaced" not in faults):
        checks = [c.moved_to("screen.board") if c.fault in _ASTRAY else c for c in checks]
    if faults & {"wrong_board", *_ASTRAY}:  # the move after a refusal might have gone astray anyway
        checks = [check for check in checks if check.fault != "derailed"]
    checks = list(_lost_turns(checks))
    mistake = _line_mistake(checks, rules, orientation)
    checks = list(_wins(checks, mistake))
    checks = _proven(checks)
    for check in checks:
        check.situation = _situation(check, rules)
    return checks, mistake


def _proven(checks: list[MoveCheck]) -> list[MoveCheck]:
    """Without the right answers that a program which looks for no line gives too.

    That one never ends a game, or ends each after the same number of moves.
    """
    went_on = {marks_on(check.step.after) for check in checks if check.right and check.observed is False}
    late = any(check.fault == "late_win" for check in checks)
    wins = [c for c in checks if c.right and c.item in LINE_ITEMS.values() and (c.observed or late)]
    if not any(marks_on(check.step.after) in went_on for check in wins):
        return [check for check in checks if check.fault or not check.item.startswith(("win.", "result."))]
    winners = {check.step.after[check.step.last_cell or 0]: check for check in wins}
    if len(winners) == len(MARKS) or any(check.item == "win.both_players" for check in checks):
        return [*checks, *(replace(check, item="win.both_players") for check in winners.values())]
    return checks


def _situation(check: MoveCheck, rules: Rules) -> Hashable:
    """The parts of an item, for partial credit."""
    step, item = check.step, check.item
    if item in LINE_ITEMS.values() or item == "win.last_move":
        lines = [] if step.last_cell is None else rules.completed(step.after, step.last_cell)
        return next((line for line in lines if LINE_ITEMS[line.direction] == item), next(iter(lines), None))
    if item in ("win.both_players", "result.winner", "turns.alternate", "screen.turn"):
        return step.after[step.last_cell or 0]
    if item in (*REFUSAL_ITEMS, "input.same_turn") and check.refusals:
        return _kind_of_refusal(check.refusals[-1], rules)
    if item in ("screen.board", "input.coordinates"):
        return step.cell
    if item.startswith("result."):
        return step.result
    return None if item == "turns.starter" else marks_on(step.after)


def _kind_of_refusal(step: Exchange, rules: Rules) -> Hashable:
    if (numbers := numbers_in(step.entry or "")) is None:
        return tuple(map(str.isdigit, (step.entry or "").split()))
    if step.meaning == "taken":
        return "own mark" if step.before[rules.cell(*numbers)] == step.due else "other mark"
    return tuple(
        None if 1 <= number <= rules.board_size else min(number, rules.board_size + 2) for number in numbers
    )


def _line_mistake(checks: Sequence[MoveCheck], rules: Rules, orientation: Orientation) -> Mistake | None:
    wrong = [check for check in checks if check.fault in ("missed_win", "false_win")]
    if not (wrong and any(check.observed for check in checks)):
        return None
    mistake = Diagnosis(checks).explaining(wrong, line_mistakes(rules, orientation))
    # Where every line wins, the one rule that is broken is that nothing else does.
    only_false_wins = all(check.fault == "false_win" for check in wrong)
    return replace(mistake, items=("win.near_miss",)) if mistake and only_false_wins else mistake


def _as_missed(check: MoveCheck, rules: Rules) -> MoveCheck:
    line, *_ = rules.completed(check.step.after, check.step.last_cell or 0)
    return replace(check, item=LINE_ITEMS[line.direction]).with_fault("missed_win").answering(won=False)


def _forgiven(check: MoveCheck) -> MoveCheck:
    return replace(check, item="result.ends" if EMPTY in check.step.after else "win.last_move").with_fault(
        None
    )


def _refusal_before(check: MoveCheck) -> str | None:
    """The item of the refusal, if there was just one."""
    last, earlier = (check.game.steps[max(0, check.index - back)].meaning for back in (1, 2))
    return f"input.{last}" if not isinstance(earlier, str) else None


def _lost_turns(checks: Sequence[MoveCheck]) -> Iterator[MoveCheck]:
    """A turn lost to one kind of entry is that kind's fault. Lost to several, it is a fault of its own."""
    failed = {check.item for check in checks if check.fault and check.item in REFUSAL_ITEMS}
    kinds = {_refusal_before(check) for check in checks if check.fault == "turn_lost"} - {None}
    for check in checks:
        if check.fault == "turn_lost" and len(kinds - failed) < 2 and (kinds or failed):
            if kind := _refusal_before(check):
                yield check.moved_to(kind)
        elif check.fault != "move_used_up" or not (kinds or failed):
            yield check


def _wins(checks: Sequence[MoveCheck], mistake: Mistake | None) -> Iterator[MoveCheck]:
    missed_early = {c.item for c in checks if c.fault == "missed_win" and EMPTY in c.step.after}
    false_early = any(c.fault == "false_win" and c.item == "win.near_miss" for c in checks)
    draws_work = any(c.item == "result.draw" and not c.fault for c in checks)
    for check in checks:
        on_full_board = check.fault in ("missed_win", "false_win") and EMPTY not in check.step.after
        if check.fault == "false_win" and on_full_board and not (false_early or draws_work):
            yield check.with_fault("wrong_result")
        elif mistake and check.fault in ("missed_win", "false_win"):
            (item,) = mistake.items
            yield check.moved_to(item)
            if check.item != item and not on_full_board and check.fault == "missed_win":
                yield check.with_fault(None)
        elif check.fault == "false_win":
            yield check.moved_to("win.near_miss")
        elif on_full_board and check.item not in missed_early:
            yield check.moved_to("win.last_move")
        else:
            yield check
            # The last move was never asked for, which is charged already.
            if check.fault == "early_draw" and check.step.after.count(EMPTY) == 1:
                yield check.moved_to("win.last_move").with_fault(None)
