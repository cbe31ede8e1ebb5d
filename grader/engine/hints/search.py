"""Finds the hints for one result: first the suspect lines, and then fixes on them."""

from msgspec.structs import replace

from grader.engine.grading import Grader, Progress, no_progress
from grader.engine.hints.lines import find_suspects, hints_of
from grader.engine.hints.trial_edits import after_trials
from grader.model.errors import described
from grader.model.messages import Message, msg
from grader.model.result import HINT_LEVELS, HintLevel, Result


def needs_search(result: Result, level: HintLevel) -> bool:
    """Correct work needs none, and neither does work that has had one."""
    lost_points = result.auto_score is not None and result.auto_score < result.auto_max
    return lost_points and HINT_LEVELS.index(result.hints_sought) < HINT_LEVELS.index(level)


def with_hints(
    grader: Grader, result: Result, level: HintLevel, progress: Progress = no_progress
) -> tuple[Result, Message | None]:
    """The result with its hints, and the fault that cut the search short, if any."""
    if not needs_search(result, level):
        return result, None
    try:
        suspects = find_suspects(grader, result, progress)
        result = replace(result, hints=hints_of(suspects), hints_sought="lines")
        suspects = after_trials(grader, result, suspects)
        result = replace(result, hints=hints_of(suspects))
        if level == "fixes":
            from grader.engine.hints.fixes import find_fixes

            fixes = find_fixes(grader, result, suspects, progress)
            result = replace(result, hints=(*fixes, *result.hints), hints_sought="fixes")
    except Exception as error:  # a hint is not worth a grade
        return result, msg("The search for hints failed: {error}", error=described(error))
    return result, None
