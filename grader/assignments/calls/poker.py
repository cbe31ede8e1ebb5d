"""What the Western poker assignments share: their items, and hands that meet each rule."""

from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from functools import partial
from itertools import permutations
from random import Random

from grader.judging.assignment import Rule
from grader.judging.checks import Check
from grader.judging.misconceptions import Pattern
from grader.model.findings import Cards
from grader.model.messages import Message, msg
from reference.numbered_cards import Numbers, name_of, rank_of, suit_of
from reference.western_poker import ACE_POWER, HAND_SIZE, Category, Hand, best_hand, power_of

_COMBINATIONS = {
    Category.HIGH_CARD: (
        msg("High card"),
        msg("No other combination. Three or four cards in a row are nothing."),
    ),
    Category.ONE_PAIR: (msg("A pair"), msg("Two cards of one rank.")),
    Category.TWO_PAIR: (msg("Two pairs"), msg("Two cards of one rank and two of another.")),
    Category.TRIPLE: (msg("Three of a kind"), msg("Three cards of one rank.")),
    Category.STRAIGHT: (msg("A straight"), msg("Five ranks in a row.")),
    Category.FLUSH: (msg("A flush"), msg("Five cards of one suit.")),
    Category.FULL_HOUSE: (msg("A full house"), msg("Three cards of one rank and two of another.")),
    Category.FOUR_OF_A_KIND: (msg("Four of a kind"), msg("Four cards of one rank.")),
    Category.STRAIGHT_FLUSH: (msg("A straight flush"), msg("Five ranks in a row, all of one suit.")),
    Category.ROYAL_FLUSH: (msg("A royal flush"), msg("10, J, Q, K and A of one suit.")),
}
_BUILT_ON = {
    Category.TWO_PAIR: (Category.ONE_PAIR,),
    Category.FULL_HOUSE: (Category.ONE_PAIR, Category.TRIPLE),
    Category.STRAIGHT_FLUSH: (Category.STRAIGHT, Category.FLUSH),
    Category.ROYAL_FLUSH: (Category.STRAIGHT, Category.FLUSH, Category.STRAIGHT_FLUSH),
}
WHEEL = frozenset({ACE_POWER, 1, 2, 3, 4})
Reading = tuple[Numbers, Hand, Category | None]  # the cards, what they are, and what they were taken for

SKIPS_A_SUIT = {
    0: msg("The test for a flush skips the first card."),
    HAND_SIZE - 1: msg("The test for a flush skips the last card."),
}
SKIPS_THE_LAST_KICKER = msg("The last card of a tie is never compared.")
CARRIES_OVER = msg("Something that is counted for one hand is not cleared before the next.")
MISSES_THE_WHEEL = msg("A-2-3-4-5 is not seen as a straight.")
SEES_A_WHEEL = msg("A-2-3-4-5 is taken for a straight.")
ACE_IS_LOW = msg("The ace is numbered 0, and so is treated as the lowest rank.")
IGNORES_KICKERS = msg("The kickers are not compared.")
WRAPS_AROUND = msg("Straights go round the corner, as in Q-K-A-2-3.")
MISSES_THE_ROYAL = msg("A royal flush is reported as an ordinary straight flush.")


def item_of(category: Category) -> str:
    return f"hand.{category.name.lower()}"


def title_of(category: Category) -> Message:
    return _COMBINATIONS[category][0]


def combination_rule(category: Category, answer: Message, *settings: str) -> Rule:
    title, meaning = _COMBINATIONS[category]
    return Rule(title, msg("{meaning} {answer}", meaning=meaning, answer=answer), settings)


def wheel_rule(wheel: bool) -> Rule:
    text = (
        msg("A-2-3-4-5 is a straight, whose top card is the five.")
        if wheel
        else msg("A-2-3-4-5 is no straight.")
    )
    return Rule(msg("Ace to five"), text, ("wheel",))


def hand_rests_on(cards: Numbers, expected: Category, observed: Category | None) -> set[str]:
    """Seeing a stronger combination than there is, is a mistake in that one."""
    category = max(expected, expected if observed is None else observed)
    return {item_of(each) for each in (category, *_BUILT_ON.get(category, ()))} | ace_items(cards)


def hand_situation(cards: Numbers) -> Hashable:
    """For partial credit: a flush by its suit, and any other combination by its leading rank."""
    if len(cards) < HAND_SIZE:
        return len(cards)
    hand, suits = best_hand(cards), [suit_of(card) for card in cards]
    detail = (
        max(suits, key=suits.count)
        if hand.category == Category.FLUSH
        else (*hand.made_of, *hand.kickers, 0)[0]
    )
    return len(cards), hand.category, detail


def ace_items(cards: Numbers) -> set[str]:
    powers = set(map(power_of, cards))
    return {name for name, met in (("hand.ace", ACE_POWER in powers), ("hand.wheel", powers >= WHEEL)) if met}


def winner_rests_on(first: Hand, second: Hand, cards: Iterable[int]) -> set[str]:
    if first.category != second.category:
        return {"winner.combination"}
    if first == second:
        return {"winner.draw"}
    items = {"winner.ranks"} if first.made_of != second.made_of else {"winner.ranks", "winner.kickers"}
    return items | ({"winner.ace"} if ACE_POWER in map(power_of, cards) else set())


def unseen_combinations(reading: Callable[[Check], Reading | None], function: str) -> Iterator[Pattern]:
    """A combination that is missed: always, in one suit, or at one end of the ranks."""

    def misses(category: Category, where: Callable[[Numbers, Hand], bool], check: Check) -> bool | None:
        if not (read := reading(check)):
            return None
        cards, hand, seen = read
        touched = hand.category == category and where(cards, hand)
        return (seen is not None and seen < category) if touched else None

    for category in (each for each in Category if each != Category.HIGH_CARD):
        title, items = title_of(category), {item_of(category), "hand.ace"}
        pattern = partial(Pattern, items, functions={function})
        message = msg("“{combination}” is never recognised.", combination=title)
        yield pattern(message, partial(misses, category, lambda cards, hand: True))
        for suit in SUITS if category in (Category.FLUSH, Category.STRAIGHT_FLUSH) else ():
            message = msg("“{combination}” is missed in suit {suit}.", combination=title, suit=suit)
            yield pattern(message, partial(misses, category, partial(_is_in_suit, suit)))
        for power, rank in ((ACE_POWER, "A"), (ACE_POWER - 1, "K"), (1, "2")):
            message = msg("“{combination}” is missed when its rank is {rank}.", combination=title, rank=rank)
            yield pattern(message, partial(misses, category, partial(_is_of_rank, power)))


def _is_in_suit(suit: int, cards: Numbers, hand: Hand) -> bool:
    return sum(suit_of(card) == suit for card in cards) >= HAND_SIZE


def _is_of_rank(power: int, cards: Numbers, hand: Hand) -> bool:
    return power in hand.made_of


def flush_without(place: int, cards: Numbers) -> Numbers:
    """The cards as they look to a test for a flush that skips one place."""
    others = {suit_of(card) for at, card in enumerate(cards) if at != place}
    suited = len(cards) == HAND_SIZE == len(set(map(rank_of, cards))) and len(others) == 1
    return tuple(min(others) * 13 + rank_of(card) for card in cards) if suited else cards


def wrapped_top(cards: Numbers) -> int | None:
    """The top of five ranks that are in a row only by way of K-A-2."""
    powers = set(map(power_of, cards))
    return next(
        (top for top in (1, 2, 3) if all((top - step - 1) % 13 + 1 in powers for step in range(5))), None
    )


def with_low_ace(hand: Hand) -> Hand:
    """The same lists, as they compare if the ace stays 0."""
    return Hand(hand.category, *(tuple(power % 13 for power in powers) for powers in hand[1:]))


def poker_cards(label: Message, cards: Numbers, hand: Hand | None) -> Cards:
    """With the sets marked."""
    in_a_row = hand is None or hand.category in (Category.STRAIGHT, Category.STRAIGHT_FLUSH)
    marked = [card for card in cards if hand and not in_a_row and power_of(card) in hand.made_of]
    caption = title_of(hand.category) if hand else None
    return Cards(label, tuple(map(name_of, cards)), tuple(map(name_of, marked)), caption=caption)


SHAPES = {
    Category.HIGH_CARD: (1, 1, 1, 1, 1),
    Category.ONE_PAIR: (2, 1, 1, 1),
    Category.TWO_PAIR: (2, 2, 1),
    Category.TRIPLE: (3, 1, 1),
    Category.FLUSH: (1, 1, 1, 1, 1),
    Category.FULL_HOUSE: (3, 2),
    Category.FOUR_OF_A_KIND: (4, 1),
}
SUITS = range(4)
SUIT_SWAPS = list(permutations(SUITS))
BELOW_THE_ACE = range(1, ACE_POWER)


def dealt(powers: Sequence[int], chance: Random, suited: int = 0) -> Numbers:
    """Cards of these powers, shuffled. The first `suited`, which all differ, are alone in their suit."""
    suit = chance.choice(SUITS)
    cards = [suit * 13 + power % 13 for power in powers[:suited]]
    for power in powers[suited:]:
        free = [card for each in SUITS if (card := each * 13 + power % 13) not in cards]
        cards.append(chance.choice([card for card in free if not suited or suit_of(card) != suit] or free))
    chance.shuffle(cards)
    return tuple(cards)


def sets(shape: Sequence[int], chance: Random, ace: bool = False) -> list[int]:
    powers = chance.sample(BELOW_THE_ACE, len(shape))
    if ace:
        powers[chance.randrange(len(shape))] = ACE_POWER
    return _repeated(powers, shape)


def _repeated(powers: Sequence[int], counts: Sequence[int]) -> list[int]:
    return [power for power, count in zip(powers, counts, strict=True) for _ in range(count)]


def run_to(top: int, length: int = 5) -> list[int]:
    """It goes round the corner where it must."""
    return [(top - step - 1) % 13 + 1 for step in range(length)]


def example(category: Category, chance: Random, ace: bool = False) -> Numbers:
    suited = category in (Category.FLUSH, Category.STRAIGHT_FLUSH, Category.ROYAL_FLUSH)
    while True:
        if category in SHAPES:
            powers = sets(SHAPES[category], chance, ace)
        elif category == Category.ROYAL_FLUSH:
            powers = run_to(ACE_POWER)
        else:
            powers = run_to(chance.choice((4, ACE_POWER)) if ace else chance.randint(5, 12))
        cards = dealt(powers, chance, 5 * suited)
        if best_hand(cards).category == category:
            return cards


def five_card_hands(chance: Random) -> Iterator[tuple[str, Numbers]]:
    """Each with the name of its kind."""
    for category in SHAPES:
        yield from ((category.name, example(category, chance)) for _ in range(10))
        yield from ((f"{category.name} ace", example(category, chance, ace=True)) for _ in range(5))
    # Every rank and every suit, for a loop that stops one short.
    for power in range(1, ACE_POWER + 1):
        for count in (2, 3, 4):
            others = chance.sample([other for other in BELOW_THE_ACE if other != power], 5 - count)
            yield f"set of {count}", dealt([power] * count + others, chance)
    for suit in SUITS:
        for category in (Category.FLUSH, Category.STRAIGHT_FLUSH, Category.ROYAL_FLUSH):
            yield category.name, tuple(suit * 13 + rank_of(card) for card in example(category, chance))
    for top in range(1, ACE_POWER + 1):
        kind = "run" if 4 < top < ACE_POWER else "run with an ace"
        yield from ((kind, dealt(run_to(top), chance, suited)) for suited in (1, 4, 5))
    for top in range(5, ACE_POWER):
        low, high = top - 4, top
        yield "four in a row", dealt([*run_to(top, 4), chance.choice(run_to(top, 4))], chance)
        yield "four in a row", dealt([*run_to(top, 4), top - 5 if top > 5 else top + 2], chance)
        yield "span of five", dealt([low, high, low + 1, low + 3, chance.choice((low, high))], chance)
    for place in range(5):
        flush = list(example(Category.FLUSH, chance))
        flush[place] = (flush[place] + 13) % 52
        yield "four suited", tuple(flush)


def rival_hands(chance: Random, share_cards: bool) -> Iterator[tuple[str, Numbers, Numbers]]:
    """Both ways round, and decided by each card in turn."""
    for kind, first, second in _rivals(chance):
        for suits in chance.sample(SUIT_SWAPS, len(SUIT_SWAPS)):
            moved = [suits[suit_of(card)] * 13 + rank_of(card) for card in second]
            if share_cards or not set(moved) & set(first):
                other = tuple(chance.sample(moved, 5))
                yield kind, first, other
                yield kind, other, first
                break


def _rivals(chance: Random) -> Iterator[tuple[str, Numbers, Numbers]]:
    for category in Category:
        # The stronger kind in low cards against the weaker in high ones, for a score that overflows.
        for weaker in map(Category, range(max(0, category - 2), category)):
            low = min((example(category, chance) for _ in range(8)), key=best_hand)
            yield "kinds", low, max((example(weaker, chance, ace=True) for _ in range(8)), key=best_hand)
            yield "kinds", example(category, chance), example(weaker, chance)
        for ace in (False, False, False, True, True):
            yield f"{category.name} {ace}", example(category, chance, ace), example(category, chance)
        for ace in (False, True):
            cards = example(category, chance, ace)
            yield "tie", cards, cards
            if category in SHAPES:
                yield from ((f"{category.name} {ace}", cards, other) for other in _neighbours(cards, chance))
    # The sets above, between and below the other cards, for code that has a branch for each place.
    for shape in dict.fromkeys(SHAPES.values()):
        for counts in sorted(set(permutations(shape))):
            spaced = sorted(chance.sample(BELOW_THE_ACE[::2], len(shape)))
            cards = dealt(_repeated(spaced, counts), chance, 1)
            yield from (("places", cards, other) for other in _neighbours(cards, chance))
    for suited in (1, 5):
        yield "wheel", dealt(run_to(4), chance, suited), dealt(run_to(5), chance, suited)
    # A higher card beside lower ones, for kickers that are added up or compared from the wrong end.
    for pair in ([], [6, 6]):
        first, second = [12, 3, 2, 1, 5][: 5 - len(pair)], [11, 10, 9, 8, 4][: 5 - len(pair)]
        yield "kickers", dealt(first + pair, chance, 1), dealt(second + pair, chance, 1)
    # The next rank up with the lowest cards, against the highest: for a score whose digits overlap.
    for top in (12, ACE_POWER):
        for first, second in (
            ([7, 7, 3, 2, 1], [6, 6, top, 11, 10]),
            ([9, 9, 5, 5, 1], [9, 9, 4, 4, top]),
            ([12, 12, 1, 1, 2], [11, 11, 10, 10, top]),
            ([7, 7, 7, 2, 1], [6, 6, 6, top, 11]),
            ([7, 7, 7, 1, 1], [6, 6, 6, top, top]),
            ([7, 7, 7, 7, 1], [6, 6, 6, 6, top]),
        ):
            yield "digits", dealt(first, chance), dealt(second, chance)


def _neighbours(cards: Numbers, chance: Random) -> Iterator[Numbers]:
    """Each differs from `cards` in one rank, by as little as it can."""
    powers = sorted(set(map(power_of, cards)))
    for old in powers:
        free = [power for power in BELOW_THE_ACE if power not in powers]
        new = min(free, key=lambda power: (abs(power - old), chance.random()))
        yield tuple(suit_of(card) * 13 + new if power_of(card) == old else card for card in cards)
