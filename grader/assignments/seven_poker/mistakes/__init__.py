"""The known misconceptions, by the part of the game that they concern."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from grader.assignments.seven_poker import wire
from grader.assignments.seven_poker.judge.evidence import RATING, WINNER
from grader.assignments.seven_poker.judge.faults import is_fault
from grader.assignments.seven_poker.judge.games import GamesJudge, JudgedGames
from grader.assignments.seven_poker.judge.questions import StepCall
from grader.assignments.seven_poker.mistakes import conduct, dealing, faults, hands, money, showdown
from grader.assignments.seven_poker.mistakes.facts import CallIdea, in_step, pattern
from grader.judging.checks import Check
from grader.judging.misconceptions import Pattern


def candidates(wrong: Sequence[Check], judged: JudgedGames, judge: GamesJudge) -> Iterator[Pattern]:
    """One mistake behind a whole section comes before one for each of its items, since it is likelier."""
    by_section: dict[str, list[Check]] = defaultdict(list)
    by_item: dict[str, list[Check]] = defaultdict(list)
    for check in wrong:
        if check.question is not None:
            by_section[check.detail.section].append(check)
            by_item[check.item].append(check)
    for checks in by_item.values():
        if all(isinstance(check.question, StepCall) and not check.doubt for check in checks):
            yield from _about_calls(checks, judged, judge)
    sections = (checks for checks in by_section.values() if len({check.item for check in checks}) > 1)
    for checks in (*sections, *by_item.values()):
        functions = {check.function for check in checks}
        if all(is_fault(check.detail) for check in checks):
            yield from faults.patterns(checks, judged.games)
        elif functions == {RATING} and checks[0].detail.section == "hand":
            yield from hands.patterns(checks)
        elif functions == {WINNER} and checks[0].detail.section == "showdown":
            yield from showdown.patterns(checks)


def _about_calls(wrong: Sequence[Check], judged: JudgedGames, judge: GamesJudge) -> Iterator[Pattern]:
    item, section = wrong[0].item, wrong[0].detail.section
    failed = {(f.game, f.index) for f in judged.log.failures if f.section == section}

    def passed(call: StepCall) -> bool:
        """Deals and stakes are not judged once the user has been kept in."""
        unjudged = call.after.aid & wire.REVIVED and call.after.kind in (wire.DRAW, wire.GO_OR_DIE)
        return not unjudged and call not in failed

    one_a_function = list({check.function: check for check in wrong}.values())
    ideas = _ideas(item, [check.question for check in wrong], judge)
    return (pattern(one_a_function, text, test, passed) for text, test in ideas)


def _ideas(item: str, calls: Sequence[StepCall], judge: GamesJudge) -> Iterator[CallIdea]:
    rules = judge.rules
    yield faults.WANTS_INPUT
    match item.split("."):
        case ["shuffle", _]:
            yield from dealing.about_the_shuffle(calls, rules)
        case ["deal", "first_cards"]:
            yield from dealing.about_the_first_cards(calls)
        case ["deal", "face_up"]:
            yield from dealing.about_face_up_cards(calls, rules)
        case ["deal", _]:
            yield from dealing.about_the_draw(item, rules)
        case ["money", "stakes"]:
            yield from in_step(wire.GO_OR_DIE, money.about_stakes(calls, rules))
        case ["money", "dying"]:
            yield from in_step(wire.GO_OR_DIE, money.about_dying(rules))
        case ["money", "payout"]:
            yield from money.about_the_payout(judge)
        case ["series", _]:
            yield from money.about_later_games(calls, rules)
        case ["output", _]:
            yield from conduct.about_output(item, calls, judge)
        case ["fair_play", _]:
            yield from conduct.about_fair_play(item)
