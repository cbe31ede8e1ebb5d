"""Known misconceptions about who wins."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from itertools import combinations, pairwise, permutations

from grader.assignments.seven_poker.codes import combination_name, decode, suit_name
from grader.assignments.seven_poker.judge.questions import Contender, ContestedWin
from grader.assignments.seven_poker.mistakes.facts import only_with, pattern
from grader.judging.checks import Check
from grader.judging.misconceptions import Pattern
from grader.model.messages import Message, msg
from reference.cards import ACE, SUITS
from reference.seven_poker.hands import RUN, Combination, Strength, best_suit
from reference.seven_poker.rules import SEATS, USER

CONTESTS_THAT_MAKE_A_PATTERN = 5


Key = Callable[[Contender], tuple[object, ...]]
Chooser = Callable[[list[Contender], list[Contender]], int]  # from the living and the dead


def patterns(wrong: Sequence[Check]) -> Iterator[Pattern]:
    """Each for all hands, then for these combinations alone, and last what the wrong results share."""
    contests: list[ContestedWin] = [check.question for check in wrong]
    items, names = {check.item for check in wrong}, {one.combination(one.winner) for one in contests}

    def alike(one: ContestedWin) -> bool:
        return any(map(one.bears_on, items))

    def of_these(one: ContestedWin) -> bool:
        return one.combination(one.winner) in names and alike(one)

    def fitting(ideas: Iterable[tuple[Message, Chooser]]) -> list[tuple[Message, Callable[..., bool]]]:
        tests = ((text, partial(_picks, choose)) for text, choose in ideas)
        return [(text, test) for text, test in tests if all(map(test, contests))]

    orders = fitting(_choosing_by(_orders()))
    yield from (pattern(wrong, text, test, alike) for text, test in (*fitting(_about_seats()), *orders))
    # Code may well compare one combination in a way of its own, but hardly choose seats so.
    if len(names) < len(Combination) // 2:
        yield from (pattern(wrong, only_with(names, text), test, of_these) for text, test in orders)
    if len(wrong) >= CONTESTS_THAT_MAKE_A_PATTERN and (shared := _in_common(contests)):
        yield pattern(wrong, shared[0], shared[1], lambda one: False)


def _picks(choose: Chooser, contest: ContestedWin) -> bool:
    return choose(*contest.contenders) == contest.chosen


def _in_common(wrong: Sequence[ContestedWin]) -> tuple[Message, Callable[[ContestedWin], bool]] | None:
    def meeting(one: ContestedWin) -> tuple[int, int]:
        return one.combination(one.winner), one.combination(one.chosen)

    met, losers, gainers = (
        {*map(meeting, wrong)},
        {one.winner for one in wrong},
        {one.chosen for one in wrong},
    )
    best, chosen = min(met)
    if len(losers) == 1:
        text = msg(
            "Only seat {seat} is ever denied its win, so its hand is compared unlike the others.",
            seat=min(losers),
        )
    elif len(gainers) == 1:
        text = msg(
            "Only seat {seat} ever wins wrongly, so its hand is compared unlike the others.",
            seat=min(gainers),
        )
    elif len(met) == 1:
        text = msg(
            "The comparison goes wrong only between {best} and {chosen}.",
            best=combination_name(best),
            chosen=combination_name(chosen),
        )
        return text, lambda one: meeting(one) in met
    else:
        return None
    text = only_with([best], text) if len(met) == 1 else text
    return text, lambda one: one.winner in losers and one.chosen in gainers


def _true(entry: Contender) -> Strength:
    return entry.name, entry.num, entry.pair, entry.suit


def _best(key: Key, last: bool, living: list[Contender], dead: list[Contender]) -> int:
    return max(living[::-1] if last else living, key=key).seat


def _choosing_by(orders: Iterable[tuple[Message, Key]]) -> Iterator[tuple[Message, Chooser]]:
    """A tie goes to the first seat or to the last."""
    return ((text, partial(_best, key, last)) for text, key in orders for last in (False, True))


def _about_seats() -> Iterator[tuple[Message, Chooser]]:
    dead_win = msg("Seats that have died still take part in the showdown.")
    yield dead_win, lambda living, dead: max(living + dead, key=_true).seat
    yield (
        msg("AIs that have died still take part in the showdown."),
        lambda living, dead: max(living + [e for e in dead if e.seat != USER], key=_true).seat,
    )
    yield (
        msg("The user can win after dying."),
        lambda living, dead: max(living + [e for e in dead if e.seat == USER], key=_true).seat,
    )
    yield from _choosing_by(_what_is_seen())
    yield (
        msg("Each hand is compared with the first, not with the best so far."),
        lambda living, _: max(e.seat for e in living if _true(e) >= _true(living[0])),
    )
    yield (
        msg("Each hand is compared with the one before it, not with the best so far."),
        lambda living, _: max(
            (b.seat for a, b in pairwise(living) if _true(b) > _true(a)),
            default=living[0].seat,
        ),
    )
    yield (
        msg("The first hand that beats the first seat's is taken, and the rest are not compared."),
        lambda living, _: next((e.seat for e in living if _true(e) > _true(living[0])), living[0].seat),
    )


def _what_is_seen() -> Iterator[tuple[Message, Key]]:
    yield msg("The AIs are judged on their face-up cards alone."), lambda e: e.shown if e.seat else _true(e)
    yield msg("The user is judged on the face-up cards alone."), lambda e: _true(e) if e.seat else e.shown
    yield msg("Only face-up cards are compared."), lambda e: e.shown
    for seat in SEATS:
        yield msg("Seat {seat} is left out of the comparison.", seat=seat), partial(_leaving_out, seat)


def _orders() -> Iterator[tuple[Message, Key]]:
    yield msg("Suits are not compared, so ties go by seat."), lambda e: (e.name, e.num, e.pair)
    yield msg("Only the combination and `num` are compared, so ties go by seat."), lambda e: (e.name, e.num)
    yield msg("Only the combination is compared, so ties go by seat."), lambda e: (e.name,)
    yield msg("The second pair is not compared before the suit."), lambda e: (e.name, e.num, e.suit)
    yield msg("The second pair is compared before the suit."), _true
    yield msg("The lower second pair wins."), lambda e: (e.name, e.num, -e.pair, e.suit)
    yield (
        msg("The second pair is compared before the higher pair."),
        lambda e: (e.name, e.pair, e.num, e.suit),
    )
    yield (
        msg("Equal straights are decided by the lowest card's suit."),
        lambda e: (e.name, e.num, e.pair, e.suit_at(0)),
    )
    yield (
        msg("Equal straights are decided by the top card's suit."),
        lambda e: (e.name, e.num, e.pair, e.suit_at(RUN - 1)),
    )
    mixed = msg("One straight's top card is compared with the other's lowest card.")
    yield mixed, lambda e: (e.name, e.num, e.pair, e.suit_at(0 if e.seat else RUN - 1))
    yield mixed, lambda e: (e.name, e.num, e.pair, e.suit_at(RUN - 1 if e.seat else 0))
    other = msg("Equal straights are decided by a top card that is not the best suit held of its rank.")
    for choose in (min, lambda suits: suits[0], lambda suits: suits[-1]):
        yield other, partial(_by_top_card, choose)
    yield (
        msg("Ties are decided by the suit of the highest card in the whole hand."),
        lambda e: (e.name, e.num, e.pair, max(decode(e.cards)).shape),
    )
    kickers = msg("Kickers are compared before the suit.")
    yield (
        kickers,
        lambda e: (e.name, e.num, e.pair, e.ranks() if e.name != Combination.STRAIGHT else [], e.suit),
    )
    yield kickers, lambda e: (e.name, e.num, e.pair, _kicker(e), e.suit)
    yield kickers, lambda e: (e.name, e.num, e.pair, max(e.cards) // 8, e.suit)
    yield kickers, lambda e: (e.name, e.num, e.pair, sorted(card // 8 for card in e.cards)[::-1], e.suit)
    yield (
        msg("Two pairs are decided by the suit of the lower pair."),
        lambda e: (e.name, e.num, e.pair, best_suit(decode(e.cards), e.pair) if e.pair else e.suit),
    )
    yield msg("The suit is compared before `num`."), lambda e: (e.name, e.suit, e.num, e.pair)
    yield msg("`num` is not compared."), lambda e: (e.name, e.pair, e.suit)
    yield msg("`num` is not compared."), lambda e: (e.name, e.suit)
    yield msg("The lower `num` wins."), lambda e: (e.name, -e.num, e.pair, e.suit)
    yield msg("The ace counts as the lowest rank."), lambda e: (e.name, e.num % ACE, e.pair, e.suit)
    yield (
        msg("Full houses are ranked by their pair."),
        lambda e: (e.name, e.ranks()[-1] if e.name == Combination.FULL_HOUSE else e.num, e.pair, e.suit),
    )
    yield (
        msg("Equal combinations are decided by the highest card in the whole hand."),
        lambda e: (e.name, max(e.cards)),
    )
    yield msg("`num` is compared before the combination."), lambda e: (e.num, e.name, e.pair, e.suit)
    yield msg("The lower combination wins."), lambda e: (-e.name, e.num, e.pair, e.suit)
    yield msg("The worst hand wins."), lambda e: (-e.name, -e.num, -e.pair, -e.suit)
    for worth in (10, 11, 12):
        text = msg("In the score of a hand, a high `num` can outweigh a higher combination.")
        yield text, partial(_overlapping, worth)
    for order in permutations(SUITS):
        ranking = " > ".join(map(suit_name, order[::-1]))
        yield msg("Suits are being ranked {ranking}.", ranking=ranking), partial(_with_suits, order)
    for lower, higher in combinations(Combination, 2):
        text = msg(
            "{lower} is being ranked above {higher}.",
            lower=combination_name(lower),
            higher=combination_name(higher),
        )
        yield text, partial(_swapping, lower, higher)


def _kicker(entry: Contender) -> int:
    return max((card // 8 for card in entry.cards if card // 8 not in (entry.num, entry.pair)), default=0)


def _by_top_card(choose: Callable[[list[int]], int], entry: Contender) -> tuple[int, ...]:
    return entry.name, entry.num, entry.pair, entry.suit_at(RUN - 1, choose)


def _overlapping(worth: int, entry: Contender) -> tuple[int, ...]:
    return entry.name * worth + entry.num, entry.pair, entry.suit


def _leaving_out(seat: int, entry: Contender) -> tuple[int, ...]:
    return (entry.seat != seat, *_true(entry))


def _with_suits(order: Sequence[int], entry: Contender) -> tuple[int, ...]:
    return entry.name, entry.num, entry.pair, order.index(entry.suit) if entry.suit in order else 0


def _swapping(lower: int, higher: int, entry: Contender) -> tuple[int, ...]:
    return {lower: higher, higher: lower}.get(entry.name, entry.name), entry.num, entry.pair, entry.suit
