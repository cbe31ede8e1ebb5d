"""Calls that did not return: which item each is charged to."""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import combinations

from grader.assignments.seven_poker import wire
from grader.assignments.seven_poker.judge import hand
from grader.assignments.seven_poker.judge.checks import CheckLog, Failure
from grader.assignments.seven_poker.judge.showdown import CATEGORY, LIVING, item_between, strength
from grader.assignments.seven_poker.output.reading import OutputReader
from grader.assignments.seven_poker.trace import TracedGame, events_in
from grader.assignments.seven_poker.wire import FUNCTIONS
from grader.model.messages import Message, msg
from reference.seven_poker.rules import SEATS, USER

HOME_ITEMS = {
    wire.SHUFFLE_DECK: "shuffle.distinct",
    wire.FIRST_DRAW: "deal.first_cards",
    wire.VERIFY_CARDS: hand.TABLE,
    wire.SHOW_TABLE: "output.table",
    wire.DRAW: "deal.draw",
    wire.GO_OR_DIE: "money.stakes",
    wire.SHOW_RESULT: CATEGORY,
}
# The evaluator can run inside any of these.
_EVALUATING = (wire.VERIFY_CARDS, wire.GO_OR_DIE, wire.SHOW_RESULT, wire.DRAW)
_WITH_DEAD_SEATS = {wire.DRAW: "deal.dead_seats", wire.SHOW_RESULT: LIVING}
PAYOUT = "money.payout"
NEARLY_ALL, RARE = 0.9, 0.6

_Call = tuple[TracedGame, int]
# By step: the items whose hands or contests its faults come with, and the item for any other fault.
Blame = dict[int, tuple[list[str], str]]


def is_fault(failure: Failure) -> bool:
    return failure.step.ending > wire.SKIPPED


def judge_faults(games: Sequence[TracedGame], log: CheckLog, known: Blame, reader: OutputReader) -> Blame:
    """A fault belongs to the kind of hand or contest that it keeps coming with, or else to its function."""
    faults = [(game, i) for game, i, step in events_in(games) if step.ending > wire.SKIPPED]
    blamed_hands: list[str] | None = None
    blame = dict(known)
    for kind in (*_EVALUATING, wire.SHUFFLE_DECK, wire.FIRST_DRAW, wire.SHOW_TABLE):
        own = [(game, index) for game, index in faults if game.steps[index].kind == kind]
        if not own:
            continue
        calls = [(game, i) for game in games for i, step in enumerate(game.steps) if step.kind == kind]
        made = [(game, index) for game, index in calls if game.steps[index].ending != wire.SKIPPED]
        features = {call: _features(call) for call in made}
        items = _companions(own, features)
        if kind == wire.VERIFY_CARDS:
            blamed_hands = items
        # Where `verify_cards` fails now and then, so may any other call that evaluates a hand.
        evaluator = kind in _EVALUATING and blamed_hands is not None and len(own) < len(made)
        home = hand.TABLE if evaluator and not blamed_hands else HOME_ITEMS[kind]
        suspects, home = blame.setdefault(kind, ([*(blamed_hands or ()), *items], home))
        for game, index in own:
            item = next((item for item in suspects if item in features[game, index]), home).partition(":")[0]
            if kind == wire.SHOW_RESULT and _stopped_before_paying(game, index, reader):
                item = PAYOUT
            step = game.steps[index]
            seats = game.steps[index - 1].living if kind in (wire.SHOW_RESULT, wire.DRAW) else (USER,)
            summary = fault_summary(kind, step.ending)
            log.failed(Failure(item, game, index, summary, seats=seats if step.hand else (), channel=kind))
    return blame


def _stopped_before_paying(game: TracedGame, index: int, reader: OutputReader) -> bool:
    """The hands were compared and the result printed, so only the payment was left."""
    unpaid = game.steps[index].money == game.steps[index - 1].money
    return unpaid and None not in reader.announced(game.printed(index))


def _features(call: _Call) -> set[str]:
    game, index = call
    step, before = game.steps[index], game.steps[index - 1]
    if step.kind not in _EVALUATING:
        return set()
    hands = [step.face_up, step.hand]
    contest = set()
    if step.kind == wire.SHOW_RESULT:
        hands = [before.hands[seat] for seat in before.living]
        contest = {item_between(one, other, game.rules) for one, other in combinations(hands, 2)}
        winner = max(before.living, key=lambda seat: strength(before.hands[seat], game.rules), default=USER)
        contest |= {f"{PAYOUT}:{winner}", f"{PAYOUT}:{'user' if winner == USER else 'AI'}"}
    if step.kind in _WITH_DEAD_SEATS and len(before.living) < len(SEATS):
        contest.add(_WITH_DEAD_SEATS[step.kind])
    return contest | {hand.ITEMS[game.condition_of(cards).name] for cards in hands}


def _companions(faults: Sequence[_Call], features: dict[_Call, set[str]]) -> list[str]:
    """One feature, or a few kinds of hand, that nearly all faults have and most calls lack."""
    everywhere = Counter(feature for found in features.values() for feature in found)
    present = Counter(feature for call in faults for feature in features[call])
    risks = {feature: count / everywhere[feature] for feature, count in present.items()}
    # Who wins goes with many kinds of hand, so it is blamed only if it nearly always brings the fault.
    likely = (feature for feature in risks if not feature.startswith(PAYOUT) or risks[feature] >= NEARLY_ALL)
    by_risk = sorted(likely, key=lambda feature: (-risks[feature], feature))
    for chosen in _candidates(by_risk):
        covered = sum(not features[call].isdisjoint(chosen) for call in faults)
        exposed = sum(not found.isdisjoint(chosen) for found in features.values())
        limit = NEARLY_ALL if chosen in ([LIVING], [f"{PAYOUT}:AI"]) else RARE
        if covered >= NEARLY_ALL * len(faults) and exposed <= limit * len(features):
            return chosen
    return []


def _candidates(by_risk: list[str]) -> Iterator[list[str]]:
    yield from ([feature] for feature in by_risk[:3])
    hands = [feature for feature in by_risk if feature in hand.ITEMS]
    yield from (hands[:count] for count in (2, 3, 4))


def fault_summary(kind: int, ending: int) -> Message:
    function = FUNCTIONS[kind]
    return {
        wire.CRASHED: msg("`{function}` crashes.", function=function),
        wire.THREW: msg("`{function}` ends with an exception.", function=function),
        wire.EXITED: msg("`{function}` ends the whole program instead of returning.", function=function),
        wire.HUNG: msg("`{function}` never returns.", function=function),
        wire.OUT_OF_MEMORY: msg("`{function}` runs out of memory.", function=function),
    }[ending]
