"""What can go wrong in naming and comparing Western poker hands, and the traits of such hands."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import combinations
from typing import Any

from grader.assignments.calls.poker import (
    ACE_IS_LOW,
    IGNORES_KICKERS,
    SKIPS_THE_LAST_KICKER,
    WHEEL,
    Reading,
    run_to,
    title_of,
)
from grader.judging.checks import Check
from grader.judging.inference import Trait, inferred, one_of
from grader.judging.misconceptions import Pattern
from grader.model.messages import Message, msg
from reference.numbered_cards import Numbers, name_of, rank_of, suit_of
from reference.western_poker import (
    ACE_POWER,
    HAND_SIZE,
    Category,
    Hand,
    best_hand,
    flush_powers,
    power_of,
    straight_top,
)

Held = tuple[Numbers, Hand]
Mishand = Callable[[Numbers, Hand], Hand]
TieBreak = Callable[[Numbers, Hand], Numbers]  # the higher wins between equal combinations
RUNS = (Category.STRAIGHT, Category.STRAIGHT_FLUSH, Category.ROYAL_FLUSH)


def wrong_hands(rate: Callable[[Numbers], Hand]) -> Iterator[tuple[Message, Mishand]]:
    """Slips that change which cards are rated."""

    def part(cut: slice, cards: Numbers, hand: Hand) -> Hand:
        return rate(cards[cut]) if len(cards[cut]) >= HAND_SIZE else hand

    def counting(cut: slice, cards: Numbers, hand: Hand) -> Hand:
        if hand.category in (*RUNS, Category.FLUSH) or len(cards) > HAND_SIZE:
            return hand
        return best_hand(cards[cut]) if len({*map(rank_of, cards[cut])}) > 1 else hand

    def ace_low(cards: Numbers, hand: Hand) -> Hand:
        low = best_hand((suit_of(card) * 13 + (rank_of(card) + 1) % 13 for card in cards), wheel=False)
        if low.category == Category.ROYAL_FLUSH:
            low = Hand(Category.STRAIGHT_FLUSH, (ACE_POWER,))
        return Hand(low.category, *(tuple(power - 1 or ACE_POWER for power in each) for each in low[1:]))

    def misreading(read: Callable[[int], int], cards: Numbers, hand: Hand) -> Hand:
        misread = tuple(map(read, cards))
        return rate(misread) if len({*map(rank_of, misread)}) > 1 else hand

    def flush_of_five(cards: Numbers, hand: Hand) -> Hand:
        if len(flush_powers(cards)) <= HAND_SIZE:
            return hand
        return rate(tuple(place % 4 * 13 + rank_of(card) for place, card in enumerate(cards)))

    def best_by_code(
        order: int, arranged: Callable[[Numbers], Sequence[int]], cards: Numbers, _: Hand
    ) -> Hand:
        fives = [*combinations(arranged(cards), HAND_SIZE)][::order]
        return max(map(rate, fives), key=lambda hand: hand.category)

    def royal_to_the_king(cards: Numbers, hand: Hand) -> Hand:
        if hand.category == Category.ROYAL_FLUSH:
            return Hand(Category.STRAIGHT_FLUSH, (ACE_POWER,))
        return Hand(Category.ROYAL_FLUSH) if hand[:2] == (Category.STRAIGHT_FLUSH, (ACE_POWER - 1,)) else hand

    yield ACE_IS_LOW, ace_low
    yield ACE_IS_LOW, lambda cards, hand: hand if hand.category in RUNS else ace_low(cards, hand)
    yield (
        msg("A straight flush with an ace is taken for a royal flush, even A-2-3-4-5."),
        lambda _, hand: Hand(Category.ROYAL_FLUSH) if hand[:2] == (Category.STRAIGHT_FLUSH, (4,)) else hand,
    )
    yield msg("A flush is seen only with exactly five cards of a suit, and not with more."), flush_of_five
    yield msg("The test for a royal flush is one rank too low: it finds 9-10-J-Q-K."), royal_to_the_king
    by_code = msg("The choices of five cards are compared by their code alone, and not by their ranks.")
    for arranged in (tuple, sorted):
        yield from ((by_code, partial(best_by_code, order, arranged)) for order in (1, -1))
    yield msg("Only the first five cards are looked at."), partial(part, slice(HAND_SIZE))
    yield msg("Only the last five cards are looked at."), partial(part, slice(-HAND_SIZE, None))
    yield msg("The seventh card is never looked at."), partial(part, slice(6))
    yield (
        msg("Only the five highest cards are looked at."),
        lambda cards, _: rate(tuple(sorted(cards, key=power_of)[-HAND_SIZE:])),
    )
    for message, cut in (
        (msg("The last card is left out when the ranks are counted."), slice(-1)),
        (msg("The first card is left out when the ranks are counted."), slice(1, None)),
    ):
        yield from ((message, partial(view, cut)) for view in (counting, part))
    for message, read in (
        (msg("The suit is taken as `card % 4`. It is `card / 13`."), lambda c: c % 4 * 13 + c % 13),
        (msg("The rank is taken as `card / 4`. It is `card % 13`."), lambda c: c % 4 * 13 + c // 4),
        (msg("The rank is taken as `card / 4`. It is `card % 13`."), lambda c: c // 13 * 13 + c // 4),
        (
            msg("Rank 0 is taken for the two and 12 for the ace. The ace is 0."),
            lambda c: c // 13 * 13 + (c + 1) % 13,
        ),
    ):
        yield message, partial(misreading, read)
    for divisor in (12, 14, 26):
        yield (
            msg("The suit is taken as `card / {divisor}`. It is `card / 13`.", divisor=divisor),
            partial(misreading, partial(_in_suit_by, divisor)),
        )


def _in_suit_by(divisor: int, card: int) -> int:
    return card // divisor * 13 + card % 13


def wrong_combinations(
    wrong: Sequence[Check], reading: Callable[[Check], Reading | None], function: str
) -> Iterator[Pattern]:
    """Symptoms: one combination is taken for another."""

    def symptom(message: Message, touched: Callable[[Category], bool], shows: Callable[..., bool]) -> Pattern:
        def fits(check: Check) -> bool | None:
            read = reading(check)
            return shows(read[1].category, read[2]) if read and touched(read[1].category) else None

        return inferred(message, fits, function)

    reads = [reading(check) for check in wrong if check.function == function and check.question]
    taken = {read[1].category: read[2] for read in reads if read}
    if not taken or (seen := taken[held := min(taken)]) is None or seen == held:
        return
    first, second = title_of(held), title_of(seen)
    if taken.get(seen) == held:
        yield symptom(
            msg("The codes of “{first}” and “{second}” have changed places.", first=first, second=second),
            lambda category: category in (held, seen),
            lambda category, given: {category, given} == {held, seen},
        )
    yield symptom(
        msg("“{first}” is taken for “{second}”.", first=first, second=second),
        lambda category: category == held,
        lambda _, given: given == seen,
    )
    yield symptom(
        msg("A weaker hand is taken for “{combination}”.", combination=second),
        lambda category: category < seen,
        lambda _, given: given == seen,
    )
    yield symptom(
        msg("“{combination}” is missed.", combination=first),
        lambda category: category == held,
        lambda _, given: given is not None and given < held,
    )
    yield symptom(
        msg("The hand is rated too low."),
        lambda category: category > Category.HIGH_CARD,
        lambda category, given: given is not None and given < category,
    )
    if len(taken) > 1 and seen - held in (-1, 1):
        yield symptom(
            msg("The code is that of the neighbouring combination: it is off by one."),
            lambda category: category >= held and category + seen - held in list(Category),
            lambda category, given: given == category + seen - held,
        )


def hand_scopes(wrong: Sequence[Check], held: Callable[[Any], Held | None]) -> Iterator[Trait]:
    """The traits by which a program branches, so that a slip may be in one branch alone."""
    yield from one_of(
        wrong,
        partial(_of_hand, held, lambda _, hand: hand.category),
        lambda listed: msg("a hand is “{combination}”", combination=listed),
        title_of,
    )
    yield msg("a hand has more than five cards"), partial(_of_hand, held, lambda c, _: len(c) > HAND_SIZE)


def hand_traits(wrong: Sequence[Check], held: Callable[[Any], Held | None]) -> Iterator[Trait]:
    def run(length: int, cards: Numbers, hand: Hand) -> bool:
        powers = {*map(power_of, cards)}
        return any(powers >= {*run_to(top, length)} for top in range(length - 1, ACE_POWER + 1))

    def shape(cards: Numbers) -> list[int]:
        return sorted(Counter(map(rank_of, cards)).values(), reverse=True)

    def suited(cards: Numbers) -> tuple[int, int]:
        return Counter(map(suit_of, cards)).most_common(1)[0]

    def paired_in_run(cards: Numbers, hand: Hand) -> bool:
        powers = [*map(power_of, cards)]
        top = straight_top(powers, wheel=True)
        return top is not None and any(powers.count(power) > 1 for power in run_to(top)[1:-1])

    def spans_five(order: Callable[[int], int], cards: Numbers, hand: Hand) -> bool:
        return max(map(order, cards)) - min(map(order, cards)) == HAND_SIZE - 1

    def set_at(end: Callable[..., int], order: Callable[[int], int], cards: Numbers, hand: Hand) -> bool:
        return power_of(end(cards, key=order)) in hand.made_of

    def set_inside(order: Callable[[int], int], cards: Numbers, hand: Hand) -> bool:
        return bool(hand.made_of) and not any(set_at(end, order, cards, hand) for end in (min, max))

    def run_at(end: slice, order: Callable[[int], int], cards: Numbers, hand: Hand) -> bool:
        low, *others = sorted(map(order, cards))[end]
        return others == [low + 1, low + 2, low + 3]

    def between_pairs(order: Callable[[int], int], cards: Numbers, hand: Hand) -> bool:
        return len(hand.made_of) == 2 and all(set_at(end, order, cards, hand) for end in (min, max))

    tests: list[tuple[Message, Callable[[Numbers, Hand], object]]] = [
        (msg("a hand holds an ace"), lambda cards, _: ACE_POWER in map(power_of, cards)),
        (msg("a hand has exactly five cards"), lambda cards, _: len(cards) == HAND_SIZE),
        (msg("a hand has seven cards"), lambda cards, _: len(cards) == 7),
        (msg("a hand holds A-2-3-4-5"), lambda cards, _: {*map(power_of, cards)} >= WHEEL),
        (msg("a hand holds 10-J-Q-K-A"), lambda c, _: {*map(power_of, c)} >= {*run_to(ACE_POWER)}),
        (msg("five ranks are in a row"), partial(run, 5)),
        (msg("four ranks are in a row"), partial(run, 4)),
        (msg("six or seven ranks are in a row"), partial(run, 6)),
        (msg("five cards share a suit"), lambda cards, _: suited(cards)[1] >= 5),
        (msg("four cards share a suit"), lambda cards, _: suited(cards)[1] >= 4),
        (msg("six or seven cards share a suit"), lambda cards, _: suited(cards)[1] >= 6),
        (msg("a rank inside the straight is held twice"), paired_in_run),
        (msg("a rank is held twice or more"), lambda cards, _: shape(cards)[0] > 1),
        (msg("a rank is held three times"), lambda cards, _: shape(cards)[0] == 3),
        (msg("no rank is held twice"), lambda cards, _: shape(cards)[0] == 1),
        (msg("two ranks are held three times"), lambda cards, _: shape(cards)[:2] == [3, 3]),
        (msg("three ranks are held twice or more"), lambda cards, _: sum(n > 1 for n in shape(cards)) > 2),
        (msg("two ranks are held twice or more"), lambda cards, _: sum(n > 1 for n in shape(cards)) > 1),
        (msg("the three are lower than the two"), lambda _, h: h.made_of[:1] < h.made_of[1:]),
        (msg("the three are higher than the two"), lambda _, h: h.made_of[:1] > h.made_of[1:] > ()),
        (msg("aces make the combination"), lambda _, hand: ACE_POWER in hand.made_of),
        (msg("an ace is a kicker"), lambda _, hand: ACE_POWER in hand.kickers),
    ]
    for order in (power_of, rank_of):
        tests += [
            (msg("the combination holds the highest card"), partial(set_at, max, order)),
            (msg("the combination holds the lowest card"), partial(set_at, min, order)),
            (msg("the combination has other cards above and below it"), partial(set_inside, order)),
            (msg("the odd card lies between the two pairs"), partial(between_pairs, order)),
            (msg("the highest and the lowest rank are four apart"), partial(spans_five, order)),
            (msg("the four lowest cards are in a row"), partial(run_at, slice(4), order)),
            (msg("the four highest cards are in a row"), partial(run_at, slice(-4, None), order)),
            (msg("the cards are not in order"), partial(_is_unsorted, order)),
        ]
    tests += [
        (msg("a card is higher than the combination"), lambda c, h: not set_at(max, power_of, c, h)),
        (msg("a hand holds no ace"), lambda cards, _: ACE_POWER not in map(power_of, cards)),
    ]
    yield from hand_scopes(wrong, held)
    yield from ((message, partial(_of_hand, held, test)) for message, test in tests)
    yield from one_of(
        wrong,
        partial(_of_hand, held, lambda _, hand: next(iter(hand.made_of + hand.kickers), None)),
        lambda listed: msg("the leading rank is {rank}", rank=listed),
        lambda power: name_of(power % 13)[1:],
    )
    yield from one_of(
        wrong,
        partial(_of_hand, held, lambda cards, _: suited(cards)[0] if suited(cards)[1] >= 4 else None),
        lambda listed: msg("the suit is {suit}", suit=listed),
    )


def _is_unsorted(order: Callable[[int], int], cards: Numbers, hand: Hand) -> bool:
    return list(cards) != sorted(cards, key=order)


def _of_hand(held: Callable[[Any], Held | None], value: Callable[[Numbers, Hand], Any], question: Any) -> Any:
    return value(*both) if (both := held(question)) else None


def ranks_of(hand: Hand) -> Numbers:
    return hand.made_of + hand.kickers


def wrong_tie_breaks() -> Iterator[tuple[Message, TieBreak]]:
    def falling(cards: Numbers) -> Numbers:
        return tuple(sorted(map(power_of, cards), reverse=True))

    def low_ace(powers: Numbers, resorted: bool = False) -> Numbers:
        ranks = [power % 13 for power in powers]
        return tuple(sorted(ranks, reverse=True) if resorted else ranks)

    def negated(powers: Numbers) -> Numbers:
        return tuple(-power for power in powers)

    def wheel_on_top(ace: Numbers, cards: Numbers, hand: Hand) -> Numbers:
        return ace if hand.category in RUNS and hand.made_of == (4,) else ranks_of(hand)

    def first(count: int, cards: Numbers, hand: Hand) -> Numbers:
        return ranks_of(hand)[:count]

    def first_kickers(count: int, cards: Numbers, hand: Hand) -> Numbers:
        return hand.made_of + hand.kickers[:count]

    def digits(base: int, cards: Numbers, hand: Hand) -> Numbers:
        return (sum(power * base**place for place, power in enumerate(reversed(ranks_of(hand)))),)

    yield msg("Equal combinations are always taken for a draw."), lambda _, hand: ()
    yield IGNORES_KICKERS, lambda _, hand: hand.made_of
    yield SKIPS_THE_LAST_KICKER, lambda _, hand: ranks_of(hand)[:-1]
    yield msg("Only the leading rank is compared."), partial(first, 1)
    yield msg("Only the first kicker is compared."), partial(first_kickers, 1)
    for count in (2, 3, 4):
        yield msg("Only the first {count} ranks are compared.", count=count), partial(first, count)
        yield msg("Only the first {count} kickers are compared.", count=count), partial(first_kickers, count)
    yield msg("The leading rank is never compared."), lambda _, hand: ranks_of(hand)[1:]
    yield msg("The first kicker is never compared."), lambda _, hand: hand.made_of + hand.kickers[1:]
    yield msg("The second pair is never compared."), lambda _, hand: hand.made_of[:1] + hand.kickers
    yield msg("The second set is compared before the first."), lambda _, h: h.made_of[::-1] + h.kickers
    yield msg("The kickers are compared from the weakest up."), lambda _, h: h.made_of + h.kickers[::-1]
    kickers_first = msg("The kickers are compared before the sets.")
    yield kickers_first, lambda _, hand: hand.kickers + hand.made_of
    yield kickers_first, lambda _, h: h.kickers + h.made_of[:: -1 if h.category == Category.FULL_HOUSE else 1]
    yield msg("The ranks are compared from the last to the first."), lambda _, hand: ranks_of(hand)[::-1]
    yield msg("The lower rank wins a tie."), lambda _, hand: negated(ranks_of(hand))
    yield msg("The lower kicker wins a tie."), lambda _, hand: hand.made_of + negated(hand.kickers)
    yield msg("The highest card breaks a tie, whatever the sets are."), lambda cards, _: falling(cards)[:1]
    in_order = msg("The cards are compared from the highest down, whatever the sets are.")
    yield in_order, lambda cards, hand: hand.made_of if hand.category in RUNS else falling(cards)
    yield in_order, lambda cards, _: falling(cards)
    yield in_order, lambda _, hand: tuple(sorted(ranks_of(hand), reverse=True))
    yield msg("The cards are compared from the lowest up."), lambda cards, _: falling(cards)[::-1]
    added = msg("The ranks are added up, so several low cards can outweigh a high one.")
    yield added, lambda _, hand: (sum(ranks_of(hand)),)
    yield added, lambda cards, _: (sum(falling(cards)),)
    yield added, lambda cards, hand: hand.made_of if hand.category in RUNS else (sum(falling(cards)),)
    yield added, lambda _, hand: (*hand.made_of, sum(hand.kickers))
    yield added, lambda _, hand: (sum(hand.made_of), *hand.kickers)
    for ace in ((ACE_POWER,), (ACE_POWER, 4), (ACE_POWER - 1, ACE_POWER)):
        yield msg("In A-2-3-4-5 the ace is taken for the top card. The five is."), partial(wheel_on_top, ace)
    yield ACE_IS_LOW, lambda _, hand: low_ace(ranks_of(hand))
    yield (
        ACE_IS_LOW,
        lambda _, h: low_ace(h.made_of, h.category == Category.TWO_PAIR) + low_ace(h.kickers, True),
    )
    in_kickers = msg("Among the kickers the ace stays 0, and so loses.")
    yield in_kickers, lambda _, hand: hand.made_of + low_ace(hand.kickers)
    yield in_kickers, lambda _, hand: hand.made_of + low_ace(hand.kickers, True)
    yield in_kickers, lambda _, h: h.made_of + (low_ace(h.kickers) if h.kickers[1:] else h.kickers)
    in_sets = msg("Outside the kickers the ace stays 0, and so loses.")
    yield in_sets, lambda _, hand: low_ace(hand.made_of) + hand.kickers
    yield in_sets, lambda _, h: low_ace(h.made_of) + (h.kickers if h.kickers[1:] else low_ace(h.kickers))
    overlapping = msg(
        "The ranks are packed into one number with too small a base, so a later one can outweigh an earlier."
    )
    yield from ((overlapping, partial(digits, base)) for base in range(2, 13))
    yield (
        msg("Ranks are compared as text, where “9” comes after “10”."),
        lambda _, hand: tuple(sorted(range(14), key=str).index(power) for power in ranks_of(hand)),
    )


def rival_scopes(
    wrong: Sequence[Check], rivals: Callable[[Any], tuple[Held, Held] | None]
) -> Iterator[Trait]:
    def shared(question: Any) -> Category | None:
        both = rivals(question)
        return both[0][1].category if both and both[0][1].category == both[1][1].category else None

    yield from one_of(
        wrong, shared, lambda listed: msg("both hands are “{combination}”", combination=listed), title_of
    )


def rival_traits(
    wrong: Sequence[Check], rivals: Callable[[Any], tuple[Held, Held] | None]
) -> Iterator[Trait]:
    def of_hands(value: Callable[[Hand, Hand], Any], question: Any) -> Any:
        return value(both[0][1], both[1][1]) if (both := rivals(question)) else None

    def deciding(first: Hand, second: Hand) -> tuple[int, int] | None:
        """The place of the first ranks that differ, and the higher of them."""
        pairs = enumerate(zip(ranks_of(first), ranks_of(second), strict=False))
        differing = ((place, max(pair)) for place, pair in pairs if pair[0] != pair[1])
        return next(differing, None) if first.category == second.category else None

    def meeting(categories: Sequence[Category]) -> Message:
        return msg(
            "“{first}” meets “{second}”", first=title_of(categories[0]), second=title_of(categories[1])
        )

    tests: list[tuple[Message, Callable[[Hand, Hand], object]]] = [
        (msg("the two hands are equal"), lambda first, second: first == second),
        (msg("the combinations are the same"), lambda first, second: first.category == second.category),
        (msg("the combinations differ"), lambda first, second: first.category != second.category),
        (msg("ranks break the tie"), deciding),
        (msg("kickers break the tie"), lambda first, second: first[:2] == second[:2] and first != second),
        (msg("the sets break the tie"), lambda a, b: a.category == b.category and a.made_of != b.made_of),
        (msg("an ace breaks the tie"), lambda a, b: (deciding(a, b) or (0, 0))[1] == ACE_POWER),
        (
            msg("a hand holds A-2-3-4-5"),
            lambda *both: any(h.category in RUNS and h.made_of == (4,) for h in both),
        ),
        (msg("the first hand is the stronger"), lambda first, second: first > second),
        (msg("the second hand is the stronger"), lambda first, second: first < second),
    ]
    yield from ((message, partial(of_hands, test)) for message, test in tests)
    yield from rival_scopes(wrong, rivals)
    kinds = partial(of_hands, lambda a, b: (*sorted((a.category, b.category)),) if a[0] != b[0] else None)
    yield from one_of(wrong, kinds, lambda listed: listed, meeting)
    for category in Category:
        holds = partial(_either_is, category)
        yield msg("a hand is “{combination}”", combination=title_of(category)), partial(of_hands, holds)
    yield from one_of(
        wrong,
        partial(of_hands, lambda a, b: found[0] + 1 if (found := deciding(a, b)) else None),
        lambda listed: msg("rank number {place} of the hands breaks the tie", place=listed),
    )


def _either_is(category: Category, first: Hand, second: Hand) -> bool:
    return category in (first.category, second.category)


def wrong_winners(function: str, codes: Callable[[Check], tuple[object, object]]) -> Iterator[Pattern]:
    """A symptom of a function that gives 0 or 1 for the winner. `codes` gives the right one and its own."""

    def fits(check: Check) -> bool | None:
        expected, observed = codes(check)
        return {expected, observed} == {0, 1} if expected in (0, 1) else None

    yield inferred(msg("The weaker hand wins."), fits, function)
