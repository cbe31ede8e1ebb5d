"""Picks the games that show where a mistake is, and says which call in them gave each answer."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import chain, islice

from grader.assignments.seven_poker import wire
from grader.assignments.seven_poker.cases.case import Series
from grader.assignments.seven_poker.cases.schedule import SERIES_LENGTH, TWIN
from grader.assignments.seven_poker.judge.attribution import Attribution, same_question
from grader.assignments.seven_poker.judge.checks import Failure
from grader.assignments.seven_poker.judge.fair_play import COURSE_FUNCTIONS, PEEKING
from grader.assignments.seven_poker.judge.hand import ITEMS, is_misrating
from grader.assignments.seven_poker.judge.questions import ContestedWin, StepCall
from grader.assignments.seven_poker.trace import TracedGame
from grader.assignments.seven_poker.wire import FUNCTIONS
from grader.judging.checks import Check
from grader.judging.reruns import PRINTED, JudgedCall, Subject

WRONG_ANSWERS_WANTED = 8
LEAST_SHARE = 8  # one series in so many is always played
RIGHT_ANSWERS = 40  # of each sort, for each item
MOST_HISTORY = 160  # games played again only for what they leave behind
_RATING = FUNCTIONS[wire.VERIFY_CARDS]
# By item or section.
_SUBJECTS = {
    "shuffle": Subject(("deck",)),
    "deal.first_cards": Subject(("my_cards", "deck")),
    "deal.face_up": Subject(("my_table_cards",)),
    "deal.draw": Subject(("my_cards", "deck", "draw_AI")),
    "deal.order": Subject(("draw_AI",)),
    "deal.leader": Subject(used=("table",), forbidden=("mine", "get_mine")),
    "deal.dead_seats": Subject(used=("name",)),
    "hand.table": Subject(("table",), forbidden=("my_cards",)),
    "hand.mine": Subject(("mine",)),
    "showdown.category": Subject(used=("name",)),
    "showdown.number": Subject(used=("num",)),
    "showdown.second_pair": Subject(used=("pair",)),
    "showdown.suit": Subject(used=("shape",)),
    "showdown.straight": Subject(used=("shape",)),
    "showdown.living": Subject(used=("name",)),
    "money.stakes": Subject(("money", "bank")),
    "money.dying": Subject(used=("name",)),
    "money.payout": Subject(("money",), ("bank",)),
    "series.bank": Subject(("bank",)),
    "series.money": Subject(used=("money",)),
    "output": Subject((PRINTED,)),
    "output.table": Subject((PRINTED,), ("my_table_cards",), forbidden=("my_cards",)),
    "fair_play.get_mine": Subject(forbidden=("get_mine",)),
    "fair_play.course_calls": Subject(
        forbidden=tuple(n for n in COURSE_FUNCTIONS.values() if n.endswith("_AI") and n != "draw_AI")
    ),
    "fair_play.peeking": Subject(forbidden=("deck", "get_mine")),
}


def series_showing(
    planned: Sequence[Series], decks: int, wrong: Mapping[str, int], slow: bool
) -> list[Series]:
    """The first `decks`, and as small a share of the others as holds a few wrong answers of each item."""
    stride = max(1 + slow, min(LEAST_SHARE, min(wrong.values()) // WRONG_ANSWERS_WANTED))
    rest = planned[decks:]
    twins = [series for series in rest if series[0].tag == TWIN]
    streaks = [series for series in rest if len(series) > SERIES_LENGTH]
    usual = [series for series in rest if series[0].tag != TWIN and len(series) <= SERIES_LENGTH]
    return [
        *planned[:decks],
        *(twins if PEEKING in wrong else ()),
        *(streaks if any(item.startswith("series") for item in wrong) else ()),
        *usual[::stride],
    ]


def right_calls(attribution: Attribution, wrong: Sequence[Check]) -> Iterator[Check]:
    """Calls of the functions that failed. Those under an item were asked about the same rule."""
    judged = attribution.judged
    spoilt = _spoilt(judged.log.failures)
    by_item: dict[str, list[Failure]] = defaultdict(list)
    for check in wrong:
        if isinstance(check.detail, Failure):
            by_item[check.item].append(check.detail)
    for item, failures in by_item.items():
        for call in islice(_alike(item, attribution, spoilt), RIGHT_ANSWERS):
            yield Check(item, True, detail=call, function=_function(call))
        kinds = {_responsible(failure).after.kind for failure in failures}
        calls = (
            StepCall(game, at)
            for game in judged.games[:: len(judged.games) // RIGHT_ANSWERS + 1]
            for at, step in enumerate(game.steps)
            if step.kind in kinds and not (step.ending or step.aid) and StepCall(game, at) not in spoilt
        )
        yield from (Check("", True, detail=call, function=_function(call)) for call in calls)


def _alike(item: str, attribution: Attribution, spoilt: Collection[StepCall]) -> Iterator[StepCall]:
    judged = attribution.judged
    if item in ITEMS:
        for rating in judged.ratings:
            if ITEMS[rating.expected.name] == item and StepCall(rating.game, rating.at) not in spoilt:
                yield _last_to_rate(StepCall(rating.game, rating.at))
    elif item.startswith("showdown"):
        for one in judged.showdowns:
            contest = ContestedWin(one.before, one.winner, one.winner, judged.rules, one.runner_up)
            if StepCall(one.game, one.at) not in spoilt and contest.bears_on(item):
                yield StepCall(one.game, one.at)


def play_again(
    attribution: Attribution, checks: Sequence[Check], names: Mapping[str, str]
) -> Iterator[JudgedCall]:
    """All in one run. A wrong answer is left out if it does not recur. `names` are a course's own."""
    plans: dict[TracedGame, Series] = {}
    checks, history = [check for check in checks if isinstance(check.detail, Failure | StepCall)], 0
    for check in checks:
        game = check.detail.game
        # Only a fault of `series` needs the games before it.
        earlier = game.series() if check.item.startswith("series") else [game.case]
        if game not in plans and history + len(earlier) - 1 <= MOST_HISTORY:
            plans[game] = earlier
            history += len(earlier) - 1
    judged = attribution.more(plans.values())
    if len(judged.games) != sum(map(len, plans.values())):
        return
    games = iter(judged.games)
    again = {game: list(islice(games, len(series)))[-1] for game, series in plans.items()}
    numbers, spoilt = _numbered(judged.games), _spoilt(judged.log.failures)
    failures: dict[TracedGame, list[Failure]] = defaultdict(list)
    for failure in judged.log.failures:
        failures[failure.game].append(failure)

    for check in checks:
        if not (game := again.get(check.detail.game)):
            continue
        if check.right:
            call, about = StepCall(game, check.detail.at), Subject()
            same = call.at < len(game.steps) and call.after.kind == check.detail.after.kind
            if call in spoilt or not same:
                continue
        elif recurred := _recurred(check.detail, game, failures[game]):
            call, about = _responsible(recurred), _subject(check.item, recurred)
            about = about._replace(left_over=check.item.startswith("series"))
        else:
            continue
        if call in numbers:
            function = _function(call)
            yield JudgedCall(check, names.get(function, function), numbers[call], _renamed(about, names))


def _spoilt(failures: Sequence[Failure]) -> set[StepCall]:
    """`mine` is judged only at the end, so where a hand is misrated, any earlier call may have erred too."""
    calls = {call for each in failures for call in (StepCall(each.game, each.index), _responsible(each))}
    misrated = {each.game for each in failures if is_misrating(each)}
    return calls | {StepCall(game, at) for game in misrated for at in range(len(game.steps))}


def _recurred(failure: Failure, game: TracedGame, found: Sequence[Failure]) -> Failure | None:
    if failure.item == PEEKING:  # which takes a second game to see
        return replace(failure, game=game) if failure.index < len(game.steps) else None
    alike = [other for other in found if same_question(failure, other)]
    return next(chain((other for other in alike if other.index == failure.index), alike), None)


def _numbered(games: Sequence[TracedGame]) -> dict[StepCall, int]:
    made: Counter[int] = Counter()
    numbers = {}
    for game in games:
        for at, step in enumerate(game.steps):
            if step.kind in FUNCTIONS and step.ending != wire.SKIPPED:
                numbers[StepCall(game, at)] = made[step.kind]
                made[step.kind] += 1
    return numbers


def _function(call: StepCall) -> str:
    return FUNCTIONS.get(call.after.kind, "")


def _responsible(failure: Failure) -> StepCall:
    """The call that went wrong, which may be earlier than the one after which it shows."""
    call = StepCall(failure.game, failure.index)
    if failure.item == "series.bank" and (earlier := failure.game.earlier):
        return StepCall(earlier, len(earlier.steps) - 1)
    return _last_to_rate(call) if is_misrating(failure) else call


def _last_to_rate(call: StepCall) -> StepCall:
    """`mine` is judged after `show_result`, but most set it in `verify_cards`."""
    if call.after.kind != wire.SHOW_RESULT or call.after.mine != call.before.mine:
        return call
    kinds = [step.kind for step in call.game.steps]
    rated = [at for at, kind in enumerate(kinds) if kind == wire.VERIFY_CARDS]
    return StepCall(call.game, rated[-1]) if rated else call


def _subject(item: str, failure: Failure) -> Subject:
    item = failure.item if item == "series.state" else item
    if not (item in ITEMS and is_misrating(failure)):
        return _SUBJECTS.get(item) or _SUBJECTS.get(item.partition(".")[0], Subject())
    wrong = [field.name.say() for field in failure.fields if field.wrong]
    return Subject(used=("name",) if "name" in wrong else tuple(wrong), shared_with=_RATING)


def _renamed(subject: Subject, names: Mapping[str, str]) -> Subject:
    changed, used, forbidden = (tuple(names.get(name, name) for name in each) for each in subject[:3])
    return Subject(
        changed, used, forbidden, names.get(subject.shared_with, subject.shared_with), subject.left_over
    )
