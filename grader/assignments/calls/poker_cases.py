"""Five-card hands and pairs of them, built to meet each rule of Western poker."""

from collections.abc import Iterator, Sequence
from itertools import permutations
from random import Random

from reference.numbered_cards import Numbers, rank_of, suit_of
from reference.western_poker import ACE_POWER, Category, best_hand, power_of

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
