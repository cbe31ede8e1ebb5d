"""From failures and positive judged to each item's outcome."""

from collections.abc import Collection, Iterable, Mapping, Sequence

from grader.assignments.seven_poker.codes import condition_of
from grader.assignments.seven_poker.judge.attribution import Attribution
from grader.assignments.seven_poker.judge.checks import Failure
from grader.assignments.seven_poker.judge.fair_play import PEEKING, twins_in
from grader.assignments.seven_poker.judge.hand import MINE, TABLE
from grader.assignments.seven_poker.judge.showdown import LIVING
from grader.model.findings import Finding, Verdict
from grader.model.messages import Message, msg

# Doing nothing breaks none of these, so they are earned only beside real work.
_RESTRAINTS = ("series", "fair_play")
ITEMS_OF_REAL_WORK = 6
_ONE_ANSWER_IS_ENOUGH = ("shuffle.distinct", "money.stakes", "money.dying")
# What a section's games can't be reached without, besides its own items.
_NEEDS = {
    "hand": ("deal",),
    "showdown": ("hand", "money", "output"),
    "money": ("showdown",),
    "output": ("showdown",),
}
MOSTLY_RIGHT, CONTESTS_THAT_SHOW_SKILL = 0.6, 20


def verdicts(
    items: Collection[str],
    attribution: Attribution,
    failures: Mapping[str, Sequence[Failure]],
    findings: Mapping[str, tuple[Finding, ...]],
) -> dict[str, Verdict]:
    passes = attribution.judged.log.passes_by_item()
    for item in ("series.bank", "series.money"):
        passes[item] = attribution.in_series.log.passes_by_item()[item]
    passes["series.state"] = sum(game.earlier is not None for game in attribution.in_series.games)
    passes[PEEKING], passes["fair_play.header"] = len(twins_in(attribution.in_series.games)), 1
    for member in (TABLE, MINE):
        passes[member] = sum(
            n
            for (_, kind, *_), n in attribution.judged.log.passes.items()
            if isinstance(kind, tuple) and kind[0] == member
        )
    shown = {item for item in items if item not in findings and _is_shown(item, attribution)}
    worked = len(shown) >= ITEMS_OF_REAL_WORK
    later_games = any(game.earlier for game in attribution.in_series.games)

    def verdict(item: str) -> Verdict:
        wrong = len(failures.get(item, ()))
        checked = passes[item] + wrong
        if item in findings:
            if wrong and all(failure.unreadable for failure in failures[item]):
                cause = msg("The output could not be read, so a person will look at it.")
                return Verdict("blocked", findings[item], cause, checked, wrong)
            return Verdict("failed", findings[item], None, max(checked, 1), max(wrong, 1))
        if item in shown or (item.startswith(_RESTRAINTS) and worked and (later_games or "fair" in item)):
            return Verdict("passed", checked=checked)
        return Verdict("blocked", cause=_cause(item, findings, worked))

    return {item: verdict(item) for item in items}


def _is_shown(item: str, attribution: Attribution) -> bool:
    """Whether it was answered rightly on cases whose right answers differ."""
    if item.startswith(_RESTRAINTS):
        return False
    if item == MINE and not attribution.judge.rules.mine_at_showdown:
        return _is_shown(TABLE, attribution)
    answers = len(attribution.judged.log.answers[item])
    if item.startswith("showdown") and attribution.excused:
        excused = any(failure.item == item for failure in attribution.excused)
        return (answers > 1 or excused) and _compares_well(attribution)
    return answers >= (1 if item in _ONE_ANSWER_IS_ENOUGH else 2)


def _compares_well(attribution: Attribution) -> bool:
    """A wrong evaluator excuses wrong winners only if the comparison itself is seen to work."""
    judged = attribution.judged
    contests = [one for one in judged.showdowns if one.runner_up is not None and one.chosen is not None]
    wrong = {failure.game for failure in attribution.excused if failure.item != LIVING}
    user_unsure = MINE in judged.broken_members
    sound = [
        one
        for one in contests
        if not (user_unsure and 0 in one.before.living)
        and all(
            condition_of(one.before.hands[seat]).name not in judged.misjudged for seat in one.before.living
        )
    ]
    winners = {one.winner for one in sound if one.chosen == one.winner}
    if (
        len(sound) >= CONTESTS_THAT_SHOW_SKILL
        and len(winners) > 1
        and len(wrong & {one.game for one in sound}) < len(sound) / 10
    ):
        return True
    if user_unsure and not judged.misjudged:
        contests = [one for one in contests if 0 not in (one.winner, one.chosen)]
    return sum(one.chosen == one.winner for one in contests) > MOSTLY_RIGHT * len(contests)


def _cause(item: str, failed: Iterable[str], worked: bool) -> Message:
    section = item.partition(".")[0]
    if section in _RESTRAINTS and not worked:
        return msg("Too little of the game works yet for this rule to be put to the test.")
    for needed in (section, *_NEEDS.get(section, ())):
        if blocker := next((other for other in failed if other.startswith(needed)), None):
            return msg("No game could show this rule being kept. Mend `{item}` first.", item=blocker)
    return msg("No game could show this rule being kept.")
