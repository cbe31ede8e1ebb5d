"""The `Condition`s that the student's evaluator stores in `table` and `mine`."""

from collections import Counter
from collections.abc import Callable, Collection, Hashable, Iterable, Sequence
from functools import cache, lru_cache
from typing import NamedTuple

from grader.assignments.seven_poker import wire
from grader.assignments.seven_poker.cases.situations import FLUSH, RUNS, STRAIGHT
from grader.assignments.seven_poker.codes import (
    CACHED,
    combination_name,
    condition_of,
    decode,
    listed,
    rank_name,
    stored,
    suit_name,
)
from grader.assignments.seven_poker.judge.checks import PROVEN, CheckLog, Failure
from grader.assignments.seven_poker.trace import TracedGame, events_in
from grader.model.findings import Field
from grader.model.messages import msg, verbatim
from reference.cards import ACE
from reference.seven_poker.hands import COMPARED_FIELDS, RUN, Combination, Condition, best_suit
from reference.seven_poker.rules import Rules

TABLE, MINE = "hand.table", "hand.mine"
ITEMS = (*(f"hand.{combination.name.lower()}" for combination in list(Combination)[:-1]), "hand.royal")
# These need no more than a pair's worth of logic, so they are as easy in seven cards as in three.
_SIMPLEST = (Combination.TOP, Combination.ONE_PAIR, Combination.TWO_PAIR)


class Rating(NamedTuple):
    """What the student's code made of some cards."""

    member: str  # TABLE or MINE
    cards: bytes
    observed: Condition
    game: TracedGame
    at: int
    aid: int

    @property
    def expected(self) -> Condition:
        return condition_of(self.cards, self.game.rules.ace_low_straight)


def ratings_in(games: Iterable[TracedGame], rules: Rules, mine_is_early: bool) -> list[Rating]:
    """If `mine_is_early`, it can be judged even where `show_result` does not return."""
    ratings = []
    for game in games:
        evaluated = True  # or else the driver stood in
        for index, step in game.steps_of(wire.VERIFY_CARDS, wire.SHOW_RESULT):
            if step.kind == wire.VERIFY_CARDS and step.name != wire.DEAD:
                evaluated = not step.ending
                if evaluated and not step.notes & wire.CHANGED_CARDS:
                    ratings.append(Rating(TABLE, step.face_up, stored(step.table), game, index, step.aid))
            elif step.kind == wire.SHOW_RESULT and rules.mine_at_showdown:
                before = game.step(index - 1)
                if not evaluated or before.name == wire.DEAD or game.case.laid_out:
                    continue
                if not step.ending:
                    ratings.append(Rating(MINE, before.hand, stored(step.mine), game, index, step.aid))
                elif mine_is_early:
                    ratings.append(
                        Rating(MINE, before.hand, stored(before.mine), game, index - 1, before.aid)
                    )
    return ratings


def sets_mine_early(games: Iterable[TracedGame]) -> bool:
    """Whether `mine` is mostly right already, in the games where `show_result` does not return."""
    cut_short = (
        game for game in games if game.events and game.last.ending and game.last.kind == wire.SHOW_RESULT
    )
    states = [(game, game.steps[-2]) for game in cut_short if game.steps[-2].name != wire.DEAD]
    right = sum(game.condition_of(step.hand)[:2] == stored(step.mine)[:2] for game, step in states)
    return right > len(states) / 2


def situation_of(rating: Rating, item: str) -> Hashable:
    """The kinds of hand within one item, for partial credit."""
    name, num, shape, _ = rating.expected
    if item in ITEMS and item != ITEMS[name]:
        return "taken for it"
    ranks, suits = [card // 8 for card in rating.cards], [card % 8 for card in rating.cards]
    longer = num - 1 in ranks if name in RUNS else name == FLUSH and suits.count(shape) > RUN
    repeats = len(ranks) - len(set(ranks))
    return name, repeats, longer, len(ranks) > RUN, num + (RUN - 1) * (name in RUNS) == ACE


def is_misrating(failure: Failure) -> bool:
    return isinstance(failure.channel, tuple)


def rating_of(failure: Failure) -> Rating:
    step, game = failure.step, failure.game
    if step.kind == wire.VERIFY_CARDS:
        return Rating(TABLE, step.face_up, stored(step.table), game, failure.index, step.aid)
    return Rating(MINE, game.steps[failure.index - 1].hand, stored(step.mine), game, failure.index, step.aid)


def votes_for_top_suit(ratings: Iterable[Rating]) -> int:
    """A straight's `shape` may be its lowest card's or its top card's, if it is always the same one."""
    votes = 0
    for rating in ratings:
        if rating.observed.name == STRAIGHT == rating.expected.name:
            votes += (
                rating.observed.shape
                == right_answer(rating.cards, True, rating.game.rules.ace_low_straight).shape
            )
            votes -= rating.observed.shape == rating.expected.shape
    return votes


def right_answer(cards: bytes, top_suit: bool, ace_low: bool) -> Condition:
    expected = condition_of(cards, ace_low)
    if top_suit and expected.name == STRAIGHT:
        return expected._replace(shape=best_suit(decode(cards), expected.num + RUN - 1))
    return expected


@lru_cache(CACHED)
def wrong_fields(expected: Condition, observed: Condition) -> tuple[str, ...]:
    fields = COMPARED_FIELDS[expected.name]
    return tuple(field for field in fields if getattr(expected, field) != getattr(observed, field))


def judge_hands(
    games: Sequence[TracedGame], ratings: Sequence[Rating], top_suit: bool, log: CheckLog
) -> None:
    for member, cards, observed, game, index, aid in ratings:
        expected, channel = right_answer(cards, top_suit, game.rules.ace_low_straight), (member, len(cards))
        if expected == observed or not wrong_fields(expected, observed):
            log.passed(ITEMS[expected.name], game, aid, expected, channel)
            log.answers[member].add(expected)
            continue
        # Seeing a combination that isn't there is a fault in the test for that combination.
        blamed = observed.name if expected.name < observed.name < len(ITEMS) else expected.name
        summary = msg(
            "`{member}` is wrong for {cards}, which make {combination}.",
            member=member.partition(".")[2],
            cards=listed(cards),
            combination=combination_name(expected.name),
        )
        log.failed(Failure(ITEMS[blamed], game, index, summary, _fields(expected, observed), channel=channel))
    for game, index, step in events_in(games):
        if step.notes & wire.CHANGED_CARDS and step.kind == wire.VERIFY_CARDS:
            summary = msg("`verify_cards` changes which cards the user holds or shows.")
            log.failed(Failure(TABLE, game, index, summary))


def _describes(rating: Rating, cards: bytes) -> bool:
    return rating.game.condition_of(cards)[:2] == rating.observed[:2]


def _describes_earlier_cards(rating: Rating) -> bool:
    """Whether the answer was right for what the user held or showed at some time in this game."""
    piles = (pile for step in rating.game.steps[: rating.at + 1] for pile in (step.hand, step.face_up))
    return any(_describes(rating, pile) for pile in piles)


def _describes_the_table(rating: Rating) -> bool:
    return _describes(rating, rating.game.steps[rating.at - 1].face_up)


def _shows_hidden_cards(wrong_tables: Collection[Rating]) -> bool:
    """Whether two simple kinds of wrong answer are mostly right for the whole hand."""
    said = Counter(rating.observed.name for rating in wrong_tables)
    of_the_hand = Counter(
        rating.observed.name
        for rating in wrong_tables
        if _describes(rating, rating.game.steps[rating.at].hand)
    )
    return sum(of_the_hand[name] > max(PROVEN, said[name] / 2) for name in _SIMPLEST) > 1


def broken_members(misrated: Collection[Rating], ratings: Callable[[], Iterable[Rating]]) -> set[str]:
    """`table` or `mine`, if it is stale, or wrong for simple hands that the other gets right."""
    if not misrated:
        return set()
    wrong = Counter((rating.member, rating.expected.name) for rating in misrated)
    seen = cache(lambda: Counter((rating.member, rating.expected.name) for rating in ratings()))

    def fails_alone(member: str, other: str, name: int) -> bool:
        if wrong[other, name] or not wrong[member, name]:
            return False
        return wrong[member, name] > seen()[member, name] / 10 and seen()[other, name] > 2

    def is_stale(member: str) -> bool:
        # A wrong suit alone is no sign of other cards.
        own = [each for each in misrated if each.member == member and each.observed[:2] != each.expected[:2]]
        varied = len({rating.expected.name for rating in own}) > len(_SIMPLEST)
        return varied and all(map(_describes_earlier_cards, own))

    # Where one member rates the other's cards, the evaluator is seen to work though both are wrong.
    if _shows_hidden_cards([rating for rating in misrated if rating.member == TABLE]):
        return {TABLE, MINE} if is_stale(MINE) else {TABLE}
    if (
        is_stale(TABLE)
        and is_stale(MINE)
        and all(_describes_the_table(rating) for rating in misrated if rating.member == MINE)
    ):
        return {TABLE, MINE}
    return {
        member
        for member, other in ((TABLE, MINE), (MINE, TABLE))
        if sum(fails_alone(member, other, name) for name in _SIMPLEST) > 1
        or (is_stale(member) and not is_stale(other))
    }


@lru_cache(CACHED)
def _fields(expected: Condition, observed: Condition) -> tuple[Field, ...]:
    def shown(condition: Condition, field: str) -> str:
        value: int = getattr(condition, field)
        if field == "name":
            return Combination(value).name if 0 <= value < len(ITEMS) else str(value)
        return suit_name(value) if field == "shape" else rank_name(value)

    counted, wrong = COMPARED_FIELDS[expected.name], wrong_fields(expected, observed)
    return tuple(
        Field(
            verbatim(name),
            shown(expected, name) if name in counted else "–",
            shown(observed, name),
            name in wrong,
        )
        for name in Condition._fields
    )
