"""Puts what the judges found into the framework's terms: `Check`, `Passes` and `Blocked`."""

from collections import Counter
from collections.abc import Iterator
from functools import partial

from grader.assignments.seven_poker import wire
from grader.assignments.seven_poker.items import FUNCTIONS
from grader.assignments.seven_poker.judge.attribution import Attribution
from grader.assignments.seven_poker.judge.checks import Failure
from grader.assignments.seven_poker.judge.fair_play import PEEKING, twins_in
from grader.assignments.seven_poker.judge.faults import HOME_ITEMS, is_fault
from grader.assignments.seven_poker.judge.games import JudgedGames
from grader.assignments.seven_poker.judge.hand import MINE, TABLE, is_misrating, rating_of, wrong_fields
from grader.assignments.seven_poker.judge.header import HEADER
from grader.assignments.seven_poker.judge.questions import Call, ContestedWin, RatedHand
from grader.assignments.seven_poker.judge.showdown import CATEGORY, is_wrong_winner
from grader.judging.checks import Blocked, Check, Evidence, Passes
from grader.model.findings import Flag
from grader.model.messages import msg

# A check's `function` says what its `question` is: a RatedHand, a ContestedWin, or else a Call.
RATING, WINNER = "rating", "winner"
UNREADABLE = Flag("review", "unreadable_output", msg("Some of the output could not be read."))


def wrong_check(failure: Failure, judged: JudgedGames, with_history: bool = False) -> Check:
    """Simpler is smaller: fewer games, fewer cards, fewer seats, no help from the driver, an earlier step."""
    step, game = failure.step, failure.game
    check = Check(failure.item, False, game.case, detail=failure)
    cards = step.set
    if is_misrating(failure):
        rating = rating_of(failure)
        check.function, check.question = RATING, RatedHand(rating, judged.choices.top_suit)
        cards = len(rating.cards)
    elif is_wrong_winner(failure):
        before, (winner, chosen) = game.steps[failure.index - 1], failure.seats
        check.function, check.question = WINNER, ContestedWin(before, winner, chosen, judged.rules)
    else:
        check.function, check.question = FUNCTIONS.get(step.kind, ""), Call(game, failure.index)
    if is_fault(failure):
        report = game.detail(failure.index)
        # A debugging build has nothing to say of an exit, or of memory used up.
        if report or step.ending not in (wire.EXITED, wire.OUT_OF_MEMORY):
            check.crash_report = report
    history = len(game.series()) if with_history or failure.section == "series" else 1
    check.size = (failure.unreadable, history, cards, len(step.living), step.aid, failure.index)
    check.doubt = UNREADABLE if failure.unreadable else None
    return check


def right_answers(attribution: Attribution) -> Iterator[Evidence]:
    judged, in_series = attribution.judged, attribution.in_series
    answers = judged.log.answers
    counts: Counter[str] = Counter()
    for (item, channel, *_), count in judged.log.passes.items():
        counts[item] += count
        if isinstance(channel, tuple):
            counts[channel[0]] += count
    for item, count in counts.items():
        if not item.startswith("series"):
            yield Passes(item, count, answers[item], item)
    if not judged.rules.mine_at_showdown:
        yield Passes(MINE, 0, answers[TABLE], MINE)
    yield from _showdown_despite_the_evaluator(attribution)

    later_games = sum(game.earlier is not None for game in in_series.games)
    of_series = in_series.log.passes_by_item()
    yield Passes("series.state", later_games)
    for item in ("series.bank", "series.money"):
        yield Passes(item, of_series[item], conclusive=later_games > 0)
    yield Passes(PEEKING, len(twins_in(in_series.games)), conclusive=True)
    yield Passes(HEADER, 1)

    # These count for nothing: they are what misconceptions are tried on.
    yield Passes(TABLE, 0, function=RATING, checks=partial(_right_ratings, judged))
    yield Passes(CATEGORY, 0, function=WINNER, checks=partial(_right_winners, judged))
    for kind, function in FUNCTIONS.items():
        yield Passes(HOME_ITEMS[kind], 0, function=function, checks=partial(_returned_calls, judged, kind))


def _showdown_despite_the_evaluator(attribution: Attribution) -> Iterator[Evidence]:
    """A wrong evaluator excuses wrong winners only if the comparison itself is seen to work."""
    excused = {failure.item for failure in attribution.excused}
    if excused and attribution.compares_well():
        yield from (Passes(item, 0, conclusive=True) for item in excused)
    elif excused:
        items = {*excused, *attribution.judged.log.answers}
        yield from (Blocked(item) for item in items if item.startswith("showdown"))


def _right_ratings(judged: JudgedGames) -> Iterator[Check]:
    for rating in judged.ratings:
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
                yield Check(item, True, question=Call(game, index), function=function)
