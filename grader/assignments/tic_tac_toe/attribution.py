"""Charges each fault to the one item that it belongs to, and drops right answers that prove nothing."""

from collections.abc import Hashable, Iterator, Sequence
from dataclasses import replace

from grader.assignments.tic_tac_toe.judge.moves import (
    LINE_ITEMS,
    MoveCheck,
)
from grader.assignments.tic_tac_toe.mistakes import GOES_ON, LATE_WIN, LOST_TURN, line_mistakes
from grader.assignments.tic_tac_toe.play.games import Exchange
from grader.assignments.tic_tac_toe.screen.grid import Orientation
from grader.judging.misconceptions import Diagnosis, Mistake
from reference.tic_tac_toe.game import numbers_in
from reference.tic_tac_toe.rules import EMPTY, MARKS, Rules, free_cells, marks_on, other

REFUSAL_ITEMS = ("input.text", "input.range", "input.taken")
_ASTRAY = ("not_played", "not_drawn", "misplaced")


def charged_once(
    checks: Sequence[MoveCheck], rules: Rules, orientation: Orientation
) -> tuple[list[MoveCheck], Mistake | None]:
    """Each fault under the item that it belongs to, and the mistake that explains the wrong wins."""
    faults = {check.fault for check in checks}
    if "same_player" in faults:  # whose turn it was after a refusal can't be told
        checks = [check.with_fault(None) if check.fault == "turn_lost" else check for check in checks]
    checks = _late_wins(list(_ended_anyway(checks, rules)), rules)
    if "goes_on" in faults:  # after a win on the last move, it goes on to announce a draw
        checks = [replace(c, cause=GOES_ON) if c.fault in ("goes_on", "two_results") else c for c in checks]
    # A mark that seems astray may only be drawn so. One that is stored in the wrong place is unseen too.
    if "wrong_board" in faults or ("not_drawn" in faults and "misplaced" not in faults):
        checks = [c.moved_to("screen.board") if c.fault in _ASTRAY else c for c in checks]
    if faults & {"wrong_board", *_ASTRAY}:  # the move after a refusal might have gone astray anyway
        checks = [check for check in checks if check.fault != "derailed"]
    # A board on which a draw is called anyway shows nothing of the refusals before it.
    drawn = {_free(check) for check in checks if check.fault == "early_draw"}
    checks = [check for check in checks if check.fault != "move_used_up" or _free(check) not in drawn]
    checks = list(_lost_turns(checks))
    unseen = _mark_that_never_wins(checks)
    apart = [c for c in checks if c.observed is False and c.step.last_mark == unseen]
    checks = [c for c in checks if c.observed is not False or c.step.last_mark != unseen]
    mistake = _line_mistake(checks, rules, orientation)
    apart = [check.moved_to("win.both_players") if check.fault else check for check in apart]
    checks = _proven([*_wins(checks, mistake), *apart])
    for check in checks:
        check.situation = _situation(check, rules)
    return checks, mistake


def _free(check: MoveCheck) -> tuple[int, ...]:
    return tuple(free_cells(check.step.after))


def _ended_anyway(checks: Sequence[MoveCheck], rules: Rules) -> Iterator[MoveCheck]:
    """A line was missed if its game ends just as those without a line do, and other wins are announced."""
    unsaid = ("no_result", "wrong_result", "early_draw")
    ends = {marks_on(c.step.after) for c in checks if c.item == "result.draw" and c.fault in unsaid}
    winners = [check for check in checks if check.item == "result.winner"]
    missed = {
        (id(check.game), check.index)
        for check in winners
        if check.fault in unsaid and marks_on(check.step.after) in ends
    }
    if all(check.fault in unsaid for check in winners):
        missed = set()
    for check in checks:
        if (id(check.game), check.index) not in missed or not check.item.startswith(("win.", "result.")):
            yield check
        elif check.item == "result.winner":
            yield _as_missed(check, rules)


def _late_wins(checks: list[MoveCheck], rules: Rules) -> list[MoveCheck]:
    """Wins are called late by habit, or else the move after a missed win happened to bring a false one."""
    late = sum(check.fault == "late_win" for check in checks)
    if not late:
        return checks
    checks = [check.with_fault(None) if check.fault == "wrong_winner" else check for check in checks]
    on_time = sum(check.right and bool(check.observed) for check in checks)
    if any(check.fault == "false_win" for check in checks) and late < on_time:
        return [_as_missed(check, rules) if check.fault == "late_win" else check for check in checks]

    # Lateness hides a wrong winner, and a draw that is looked for first. It is charged as the dearest
    # of the three, or else mending it could lower the score.
    def attributed(check: MoveCheck) -> list[MoveCheck]:
        after = check.game.afterwards
        if check.fault == "late_win":
            return [replace(each, cause=LATE_WIN) for each in (check, check.moved_to("result.winner"))]
        if check.fault == "missed_win" and EMPTY not in check.step.after:
            return [replace(check.moved_to("win.last_move"), cause=LATE_WIN, question=None, observed=None)]
        had_no_chance = check.fault == "missed_win" and (not after or after.result)
        return [replace(check, item="result.ends").with_fault(None) if had_no_chance else check]

    return [each for check in checks for each in attributed(check)]


def _mark_that_never_wins(checks: Sequence[MoveCheck]) -> str | None:
    """One whose lines are missed in several directions, while the other mark's are seen."""
    called = {check.step.last_mark for check in checks if check.observed}
    if len(called) != 1:
        return None
    mark = other(called.pop())
    missed = (c for c in checks if c.fault == "missed_win" and c.step.last_mark == mark)
    return mark if len({check.item for check in missed}) > 1 else None


def _proven(checks: list[MoveCheck]) -> list[MoveCheck]:
    """Without the right answers that a program which looks for no line gives too.

    That one never ends a game, or ends each after the same number of moves.
    """
    went_on = {marks_on(check.step.after) for check in checks if check.right and check.observed is False}
    late = any(check.fault == "late_win" for check in checks)
    wins = [c for c in checks if c.right and c.item in LINE_ITEMS.values() and (c.observed or late)]
    if not any(marks_on(check.step.after) in went_on for check in wins):
        return [check for check in checks if check.fault or not check.item.startswith(("win.", "result."))]
    winners = {check.step.last_mark: check for check in wins}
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
        return step.last_mark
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
    wrong = [check for check in checks if check.fault in ("missed_win", "false_win") and not check.cause]
    if not (wrong and any(check.observed for check in checks)):
        return None
    mistake = Diagnosis(checks).explaining(wrong, line_mistakes(rules, orientation))
    # Where every line wins, the one rule that is broken is that nothing else does.
    only_false_wins = all(check.fault == "false_win" for check in wrong)
    return replace(mistake, items=("win.near_miss",)) if mistake and only_false_wins else mistake


def _as_missed(check: MoveCheck, rules: Rules) -> MoveCheck:
    line, *_ = rules.completed(check.step.after, check.step.last_cell or 0)
    return replace(check, item=LINE_ITEMS[line.direction]).with_fault("missed_win").answering(won=False)


def _refusal_before(check: MoveCheck) -> str | None:
    """The item of the refusal, if there was just one."""
    last, earlier = (check.game.steps[max(0, check.index - back)].meaning for back in (1, 2))
    return f"input.{last}" if not isinstance(earlier, str) else None


def _lost_turns(checks: Sequence[MoveCheck]) -> Iterator[MoveCheck]:
    """A turn lost to one kind of entry is that kind's fault. Lost to several, it is charged as the dearest.

    After such an entry the screen is out of step too, even in a game that ends before the loss shows.
    """
    failed = {check.item for check in checks if check.fault and check.item in REFUSAL_ITEMS}
    kinds = {_refusal_before(check) for check in checks if check.fault == "turn_lost"} - {None}
    for check in checks:
        if check.fault == "turn_lost" and len(kinds - failed) < 2 and (kinds or failed):
            if kind := _refusal_before(check):
                yield check.moved_to(kind)
        elif check.fault == "turn_lost":
            # Were it cheaper than a turn lost to one kind, mending the other kinds would lower the score.
            kind = _refusal_before(check)
            moved = [check.moved_to(kind)] if kind and kind not in failed else []
            yield from (replace(each, cause=LOST_TURN) for each in (check, *moved))
        elif check.fault in ("wrong_turn", "wrong_number"):
            if kinds.isdisjoint(f"input.{step.meaning}" for step in check.refusals):
                yield check
        elif check.fault != "move_used_up" or not (kinds or failed):
            yield check


def _wins(checks: Sequence[MoveCheck], mistake: Mistake | None) -> Iterator[MoveCheck]:
    missed_early = {c.item for c in checks if c.fault == "missed_win" and EMPTY in c.step.after}
    false_early = any(c.fault == "false_win" and c.item == "win.near_miss" for c in checks)
    draws_work = any(c.item == "result.draw" and not c.fault for c in checks)
    for check in checks:
        on_full_board = check.fault in ("missed_win", "false_win") and EMPTY not in check.step.after
        if check.cause:
            yield check
        elif check.fault == "false_win" and on_full_board and not (false_early or draws_work):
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
