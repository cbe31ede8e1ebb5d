"""Known misconceptions about what makes each combination."""

from collections.abc import Callable, Container, Iterator, Sequence
from functools import partial

from grader.assignments.seven_poker.cases.situations import (
    FLUSH,
    FOUR,
    FULL_HOUSE,
    PAIR,
    ROYAL,
    RUNS,
    STRAIGHT,
    STRAIGHT_FLUSH,
    TOP,
    TRIPLE,
    TWO_PAIR,
)
from grader.assignments.seven_poker.judge.hand import wrong_fields
from grader.assignments.seven_poker.judge.questions import RatedHand
from grader.assignments.seven_poker.mistakes.facts import Idea, Test
from grader.model.messages import msg
from reference.cards import ACE, Card
from reference.seven_poker.hands import LOW_ACE, RUN, Condition, evaluate

_WHEEL = {ACE, 2, 3, 4, 5}
_WRAPS = [{13, ACE, 2, 3, 4}, {12, 13, ACE, 2, 3}, {11, 12, 13, ACE, 2}]


def about_runs() -> Iterator[Idea]:
    def longer(hand: RatedHand) -> bool:
        return hand.name in RUNS and hand.right.num - 1 in hand.run_ranks

    def lowest_five(hand: RatedHand) -> bool | None:
        if not longer(hand):
            return None
        lowest = min(
            low for low in range(2, hand.right.num + 1) if hand.run_ranks >= {*range(low, hand.right.num)}
        )
        return hand.says(name=min(hand.name, STRAIGHT_FLUSH), num=lowest)

    def spans_five(hand: RatedHand) -> bool:
        ranks = sorted(card.num for card in hand.cards)
        return any(high - low == RUN - 1 for low, high in zip(ranks, ranks[RUN - 1 :], strict=False))

    def straight(hand: RatedHand, applies: object) -> bool | None:
        return hand.missed(hand.name == STRAIGHT and applies)

    def is_wheel(hand: RatedHand) -> bool:
        return hand.name in RUNS and hand.right.num == LOW_ACE

    def ace_low(hand: RatedHand, runs: Sequence[set[int]]) -> bool | None:
        held = any(run <= hand.counts.keys() for run in runs)
        return hand.said.name == STRAIGHT if held and hand.name <= STRAIGHT and not is_wheel(hand) else None

    def suited_ace_low(hand: RatedHand, runs: Sequence[set[int]]) -> bool | None:
        return (
            hand.seen(any(run <= {*hand.suited} for run in runs), STRAIGHT_FLUSH, ROYAL)
            if hand.name == FLUSH
            else None
        )

    yield msg("A-2-3-4-5 is being counted as a straight."), lambda h: ace_low(h, [_WHEEL])
    yield (
        msg("A-2-3-4-5 of one suit is being counted as a straight flush."),
        lambda h: suited_ace_low(h, [_WHEEL]),
    )
    yield msg("A-2-3-4-5 is not being counted as a straight."), lambda h: h.missed(is_wheel(h))
    yield (
        msg("The `num` of A-2-3-4-5 is not 1."),
        lambda h: h.said.name == h.name and h.said.num != LOW_ACE if is_wheel(h) else None,
    )
    wraps = msg("Straights wrap round from the ace to the two, as in Q-K-A-2-3.")
    for runs in (_WRAPS, [_WHEEL, *_WRAPS], _WRAPS[1:2]):
        yield wraps, partial(ace_low, runs=runs)
        yield wraps, partial(suited_ace_low, runs=runs)
    yield msg("10-J-Q-K-A is not being counted as a straight."), lambda h: _run_at(h, 10)
    yield msg("2-3-4-5-6 is not being counted as a straight."), lambda h: _run_at(h, 2)
    broken = msg("A pair inside a run breaks the straight.")
    for inside in (slice(1, -1), slice(0, -1), slice(1, None), slice(None)):
        yield broken, partial(_pair_breaks, inside)
    yield msg("Five ranks in a row are never recognised."), lambda h: h.missed(h.name in RUNS)
    yield msg("A run of more than five cards is missed."), lambda h: h.missed(longer(h))
    yield msg("In a run of six or seven, the lowest five are taken."), lowest_five
    yield (
        msg("A straight is missed when a higher card is held as well."),
        lambda h: straight(h, max(h.counts) > h.run[-1]),
    )
    yield (
        msg("A straight is missed when a lower card is held as well."),
        lambda h: straight(h, min(h.counts) < h.run[0]),
    )
    yield (
        msg("Four ranks in a row are being counted as a straight."),
        lambda h: h.seen(_has_run(h.counts, 4), STRAIGHT),
    )
    yield (
        msg("Four face-up cards in a row are being counted as a straight."),
        lambda h: h.seen(len(h.cards) == 4 and _has_run(h.counts, 4), STRAIGHT),
    )
    yield (
        msg("Five cards within five ranks are taken for a straight, even with a pair among them."),
        lambda h: h.seen(spans_five(h), STRAIGHT),
    )
    yield (
        msg("A triple is tested before a straight."),
        lambda h: h.said.name == TRIPLE if h.name == STRAIGHT and h.held(3) else None,
    )
    yield (
        msg("Two pair is tested before a straight."),
        lambda h: h.said.name == TWO_PAIR if h.name == STRAIGHT and len(h.held(2)) > 1 else None,
    )


def _run_at(hand: RatedHand, lowest: int) -> bool | None:
    if hand.name not in RUNS or hand.right.num != lowest:
        return None
    return (
        hand.said.name < hand.name or hand.said.num != lowest
        if hand.name != ROYAL
        else hand.said.name < ROYAL
    )


def _pair_breaks(inside: slice, hand: RatedHand) -> bool | None:
    if hand.name != STRAIGHT or not any(hand.counts[rank] > 1 for rank in hand.run):
        return None
    if not any(hand.counts[rank] > 1 for rank in hand.run[inside]):
        # A pair at an end leaves the run whole, but either of its cards may be taken.
        return wrong_fields(hand.right, hand.said) == ("shape",) or None
    return hand.said.name < STRAIGHT or hand.said.num < hand.right.num


def _has_run(ranks: Container[int], length: int) -> bool:
    return any(all(low + step in ranks for step in range(length)) for low in range(2, ACE))


def about_flushes() -> Iterator[Idea]:
    def flush(test: Test) -> Test:
        return lambda hand: test(hand) if hand.name == FLUSH else None

    def plain_run(hand: RatedHand) -> int:
        starts = (low for low in range(2, ACE) if all(low + step in hand.counts for step in range(RUN)))
        return max(starts, default=LOW_ACE)

    def by_plain_run(hand: RatedHand) -> bool | None:
        if hand.name != STRAIGHT_FLUSH or plain_run(hand) == hand.right.num:
            return None
        return hand.said.name != STRAIGHT_FLUSH or hand.said.num == plain_run(hand)

    combined = msg("A straight and a flush made of different cards are combined into a straight flush.")
    yield combined, flush(lambda h: h.seen(_has_run(h.counts, RUN), STRAIGHT_FLUSH, ROYAL))
    yield (
        combined,
        lambda h: (
            by_plain_run(h) if h.name != FLUSH else h.seen(_has_run(h.counts, RUN), STRAIGHT_FLUSH, ROYAL)
        ),
    )
    yield msg("A straight flush is sought only in the highest straight, whatever its suits."), by_plain_run
    yield (
        msg("A straight is tested before a flush."),
        flush(lambda h: h.said.name == STRAIGHT if _has_run(h.counts, RUN) else None),
    )
    yield (
        msg("A flush needs exactly five cards of the suit; six or seven are missed."),
        lambda h: h.missed(h.name in (FLUSH, STRAIGHT_FLUSH, ROYAL) and len(h.suited) > RUN),
    )
    yield (
        msg("Four cards of a suit are being counted as a flush."),
        lambda h: h.seen(len(h.suited) == RUN - 1, FLUSH),
    )
    yield (
        msg("Four face-up cards of a suit are being counted as a flush."),
        lambda h: h.seen(len(h.suited) == len(h.cards) == RUN - 1, FLUSH),
    )
    yield msg("The ace counts as low in a flush."), flush(lambda h: h.says(num=max(set(h.suited) - {ACE})))
    yield (
        msg("An ace is not counted toward a flush."),
        flush(
            lambda h: (
                (h.said.name < FLUSH if len(h.suited) == RUN else h.said.num != ACE)
                if ACE in h.suited
                else None
            )
        ),
    )
    first_five = msg("Of six or seven cards in a suit, only the first five are looked at.")
    yield (
        first_five,
        lambda h: (
            h.describes([Card(num, h.right.shape) for num in h.suited[:RUN]]) if len(h.suited) > RUN else None
        ),
    )
    yield first_five, flush(lambda h: h.says(num=max(h.suited[:RUN])))
    for text, kept in (
        (msg("Of six or seven cards in a suit, only the lowest five are looked at."), slice(RUN)),
        (msg("Of six or seven cards in a suit, only the highest five are looked at."), slice(-RUN, None)),
    ):
        yield text, partial(_five_of_suit, kept, False)
        yield text, partial(_five_of_suit, kept, True)
    yield (
        msg("A straight flush is taken for a royal whenever an ace is held."),
        lambda h: h.seen(h.name == STRAIGHT_FLUSH and ACE in h.counts, ROYAL),
    )
    yield (
        msg("A straight flush is taken for a royal whenever its suit has an ace."),
        lambda h: h.seen(h.name == STRAIGHT_FLUSH and ACE in h.suited, ROYAL),
    )
    yield (
        msg("9-10-J-Q-K of one suit is being counted as a royal."),
        lambda h: h.seen(h.name == STRAIGHT_FLUSH and h.right.num == 9, ROYAL),
    )
    yield (
        msg("10-J-Q-K-A beside a flush is taken for a royal, though its suits differ."),
        lambda h: h.seen(len(h.suited) >= RUN and h.counts.keys() >= {*range(10, 15)}, ROYAL),
    )


def _five_of_suit(kept: slice, flush_only: bool, hand: RatedHand) -> bool | None:
    if len(hand.suited) <= RUN or (flush_only and hand.name != FLUSH):
        return None
    return hand.describes([Card(num, hand.right.shape) for num in sorted(hand.suited)[kept]])


def about_groups() -> Iterator[Idea]:
    def three_pairs(test: Test) -> Test:
        return lambda hand: test(hand) if hand.name == TWO_PAIR and len(hand.held(2)) == 3 else None

    def full_house(applies: Callable[[RatedHand], object]) -> Test:
        return lambda hand: hand.missed(hand.name == FULL_HOUSE and applies(hand))

    yield msg("Two triples are not being counted as a full house."), full_house(lambda h: not h.held(2))
    yield (
        msg("A triple with two pairs is not being counted as a full house."),
        full_house(lambda h: len(h.held(2)) == 2),
    )
    yield (
        msg("A full house is found only with exactly one triple and one pair."),
        full_house(lambda h: len(h.held(2)) != 1),
    )
    yield (
        msg("A full house is missed when its pair is higher than its triple."),
        full_house(lambda h: h.held(2) and min(h.held(2)) > h.right.num),
    )
    yield (
        msg("A full house is missed when its pair is lower than its triple."),
        full_house(lambda h: not h.held(2) or max(h.held(2)) < h.right.num),
    )
    yield (
        msg("A triple is counted as its own pair, making a full house."),
        lambda h: h.seen(h.held(3), FULL_HOUSE),
    )
    yield (
        msg("Of two triples, the lower is taken."),
        lambda h: h.says(num=h.held(3)[0]) if h.name == FULL_HOUSE else None,
    )
    yield (
        msg("Three pairs are not being counted as two pair."),
        three_pairs(lambda h: h.said.name != TWO_PAIR),
    )
    yield (
        msg("Of three pairs, the lowest two are taken."),
        three_pairs(lambda h: h.says(num=h.held(2)[1], pair=h.held(2)[0])),
    )
    yield (
        msg("Of three pairs, the lowest is taken as the second."),
        three_pairs(lambda h: h.says(pair=h.held(2)[0])),
    )
    yield (
        msg("The two pairs are the wrong way round: `num` is the higher."),
        lambda h: h.says(num=h.right.pair, pair=h.right.num) if h.name == TWO_PAIR else None,
    )
    yield (
        msg("`pair` is not set for two pair."),
        lambda h: h.said.name == TWO_PAIR and h.said.pair < 2 if h.name == TWO_PAIR else None,
    )
    yield (
        msg("A full house is tested before four of a kind."),
        lambda h: h.said.name == FULL_HOUSE if h.name == FOUR and (h.held(2) or h.held(3)) else None,
    )
    yield (
        msg("Four of a kind beside a triple is being counted as a full house."),
        lambda h: h.said.name == FULL_HOUSE if h.name == FOUR and h.held(3) else None,
    )
    yield msg("The ace counts as the lowest rank."), _ace_is_low


def _ace_is_low(hand: RatedHand) -> bool | None:
    if hand.name not in (TOP, PAIR, TWO_PAIR, TRIPLE) or ACE not in hand.counts:
        return None
    low = evaluate([Card(1 if num == ACE else num, shape) for num, shape in hand.cards])
    answers = (
        low,
        Condition(*(ACE if value == 1 and place % 2 else value for place, value in enumerate(low))),
    )
    return None if low.name == STRAIGHT else any(not wrong_fields(one, hand.said) for one in answers)
