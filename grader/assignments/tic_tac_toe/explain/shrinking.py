"""Looks for fewer moves that show the same fault."""

from collections.abc import Iterator
from itertools import islice, product

from msgspec.structs import replace

from grader.assignments.tic_tac_toe.cases.boards import in_turn
from grader.assignments.tic_tac_toe.decks import Script, rival
from grader.assignments.tic_tac_toe.judge.bench import Bench
from grader.assignments.tic_tac_toe.judge.checks import Check
from grader.assignments.tic_tac_toe.play.console import is_runaway
from grader.assignments.tic_tac_toe.play.playing import Opponent, scripted
from reference.tic_tac_toe.game import play
from reference.tic_tac_toe.rules import Rules

MOST_RUNS, MOST_CANDIDATES = 12, 200


def shortest(check: Check, bench: Bench, opponent: Opponent) -> Check:
    """Games with refusals are short already, a hang is costly, and a computer's moves can't be left out."""
    refuses = any(isinstance(step.meaning, str) for step in check.game.steps[: check.index + 1])
    if refuses or is_runaway(check.step.outcome) or bench.rules.computer_opponent:
        return check
    tried: set[tuple[str, ...]] = set()
    while len(tried) < MOST_RUNS and not opponent.console.exhausted:
        candidates = (each for each in _shorter(check, bench.rules) if each.moves not in tried)
        if (script := next(candidates, None)) is None:
            break
        tried.add(script.moves)
        faults = bench.faults_in(opponent.play(scripted(script.starter, script.moves)))
        same = (each for each in faults if each.fault == check.fault and each.index < check.index)
        check = next(same, check)
    return check


def _shorter(check: Check, rules: Rules) -> Iterator[Script]:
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
        yield replace(script, moves=in_turn(fewer, fewer_replies))
    for fewer in _less_one(first):
        yield replace(script, starter=rival(script.starter), moves=in_turn(second, fewer))


def _less_one(entries: tuple[str, ...]) -> list[tuple[str, ...]]:
    return [entries[:at] + entries[at + 1 :] for at in range(len(entries))]
