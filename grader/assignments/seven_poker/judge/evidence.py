"""Puts what the judges found into the framework's terms: `Check`, `Passes` and `Blocked`."""

from collections import Counter, defaultdict
from collections.abc import Collection, Hashable, Iterable, Iterator
from functools import partial

from grader.assignments.seven_poker import wire
from grader.assignments.seven_poker.judge.attribution import Attribution
from grader.assignments.seven_poker.judge.checks import Failure
from grader.assignments.seven_poker.judge.fair_play import PEEKING, twins_in
from grader.assignments.seven_poker.judge.faults import HOME_ITEMS, is_fault
from grader.assignments.seven_poker.judge.games import JudgedGames
from grader.assignments.seven_poker.judge.hand import (
    ITEMS,
    MINE,
    TABLE,
    Rating,
    is_misrating,
    rating_of,
    situation_of,
    wrong_fields,
)
from grader.assignments.seven_poker.judge.header import HEADER
from grader.assignments.seven_poker.judge.questions import ContestedWin, RatedHand, StepCall
from grader.assignments.seven_poker.judge.showdown import CATEGORY, is_wrong_winner
from grader.assignments.seven_poker.wire import FUNCTIONS
from grader.judging.checks import Blocked, Check, Evidence, Passes
from grader.model.findings import Flag
from grader.model.messages import msg

# A check's `function` says what its `question` is: a RatedHand, a ContestedWin, or else a StepCall.
RATING, WINNER = "rating", "winner"
UNREADABLE = Flag("review", "unreadable_output", msg("Some of the output could not be read."))


def wrong_check(failure: Failure, judged: JudgedGames, with_history: bool = False) -> Check:
    """Simpler is smaller: fewer games, fewer cards, fewer seats, no help, an earlier step."""
    step, game = failure.step, failure.game
    check = Check(failure.item, False, game.case, detail=failure)
    cards = step.set
    in_series = failure.section == "series" or (with_history and game.earlier is not None)
    fault = is_fault(failure)
    check.situation = "fault" if fault else failure.channel
    if is_misrating(failure) and not in_series:
        rating = rating_of(failure)
        check.function, check.question = RATING, RatedHand(rating, judged.choices.top_suit)
        cards, check.situation = len(rating.cards), situation_of(rating, failure.item)
    elif is_wrong_winner(failure) and not in_series:
        before, (winner, chosen) = game.steps[failure.index - 1], failure.seats
        check.function, check.question = WINNER, ContestedWin(before, winner, chosen, judged.rules)
        check.situation = check.question.combination(winner)
    else:
        check.function, check.question = FUNCTIONS.get(step.kind, ""), StepCall(game, failure.index)
    if fault:
        check.kind = "fault"
        report = game.detail(failure.index)
        # A debugging build has nothing to say of an exit, or of memory used up.
        if report or step.ending not in (wire.EXITED, wire.OUT_OF_MEMORY):
            check.crash_report = report
    history = len(game.series()) if in_series else 1 + bool(game.earlier)
    check.size = (
        failure.unreadable,
        history,
        cards,
        len(step.living),
        step.aid,
        failure.index,
    )
    check.doubt = UNREADABLE if failure.unreadable else None
    return check


def right_answers(attribution: Attribution, failed: Collection[str]) -> Iterator[Evidence]:
    judged, in_series = attribution.judged, attribution.in_series
    answers = judged.log.answers
    counts: dict[str, Counter[Hashable]] = defaultdict(Counter)  # by item and situation
    for (item, channel, _), situations in judged.log.passes.items():
        count = situations.total()
        counts[item][channel] += count
        if isinstance(channel, tuple):
            counts[channel[0]][channel] += count
    counts |= _by_situation(judged, failed)
    for item in (item for item in counts if not item.startswith("series")):
        yield from (Passes(item, n, answers[item], item, situation) for situation, n in counts[item].items())
    if not judged.log.chose_a_leader:
        yield Blocked("deal.leader")
    if not judged.rules.mine_at_showdown:
        yield Passes(MINE, 0, answers[TABLE], MINE)
    yield from _showdown_despite_the_evaluator(attribution)

    later_games = sum(game.earlier is not None for game in in_series.games)
    of_series = in_series.log.passes_by_item()
    yield Passes("series.state", later_games)
    for item in ("series.bank", "series.money"):
        yield Passes(item, of_series[item], conclusive=later_games > 0)
    if not (answers[TABLE] or answers[MINE] or answers["money.stakes"] or answers["money.payout"]):
        cause = msg("No hand is rated and no money moves yet, so later games have nothing to keep right.")
        yield from (Blocked(item, cause) for item in ("series.bank", "series.money", "series.state"))
    yield Passes(PEEKING, len(twins_in(in_series.games)), conclusive=True)
    yield Passes(HEADER, 1)

    # These count for nothing: they are what misconceptions are tried on.
    yield Passes(TABLE, 0, function=RATING, checks=lambda: _right_ratings(judged, judged.ratings))
    yield Passes(CATEGORY, 0, function=WINNER, checks=partial(_right_winners, judged))
    for kind, function in FUNCTIONS.items():
        yield Passes(HOME_ITEMS[kind], 0, function=function, checks=partial(_returned_calls, judged, kind))


def _by_situation(judged: JudgedGames, failed: Collection[str]) -> dict[str, Counter[Hashable]]:
    """The right answers of the failed `hand` and `showdown` items, by the kind of hand."""
    rated = {item: Counter[Hashable]() for item in failed if item.startswith("hand")}
    names = {name for name, item in enumerate(ITEMS) if item in rated}
    bearing = (
        [each for each in judged.ratings if each.member in rated or each.expected.name in names]
        if rated
        else []
    )
    for check in _right_ratings(judged, bearing):
        rating = check.question.rating
        for item in rated.keys() & {ITEMS[rating.expected.name], rating.member}:
            rated[item][situation_of(rating, item)] += 1
    contested = {item: Counter[Hashable]() for item in failed if item.startswith("showdown")}
    for check in _right_winners(judged) if contested else ():
        for item in filter(check.question.bears_on, contested):
            contested[item][check.question.combination(check.question.winner)] += 1
    return rated | contested


def _showdown_despite_the_evaluator(attribution: Attribution) -> Iterator[Evidence]:
    """A wrong evaluator excuses wrong winners only if the comparison itself is seen to work."""
    excused = {failure.item for failure in attribution.excused}
    if excused and attribution.compares_well():
        yield from (Passes(item, 0, conclusive=True) for item in excused)
    elif excused:
        items = {*excused, *attribution.judged.log.answers}
        yield from (Blocked(item) for item in items if item.startswith("showdown"))


def _right_ratings(judged: JudgedGames, ratings: Iterable[Rating]) -> Iterator[Check]:
    for rating in ratings:
        hand = RatedHand(rating, judged.choices.top_suit)
        if hand.cards and not wrong_fields(hand.right, hand.said):
            yield Check(rating.member, True, question=hand, function=RATING)


def _right_winners(judged: JudgedGames) -> Iterator[Check]:
    for one in judged.showdowns:
        if one.chosen == one.winner:
            contest = ContestedWin(one.before, one.winner, one.winner, judged.rules, one.runner_up)
            yield Check(CATEGORY, True, question=contest, function=WINNER)


def _returned_calls(judged: JudgedGames, kind: int) -> Iterator[Check]:
    item, function = HOME_ITEMS[kind], FUNCTIONS[kind]
    for game in judged.games:
        for index, step in enumerate(game.steps):
            if step.kind == kind and not step.ending:
                yield Check(item, True, question=StepCall(game, index), function=function)
