"""The items that the Western poker assignments have in common, and which of them an answer rests on."""

from collections.abc import Iterable

from grader.judging.assignment import Rule
from grader.model.findings import Cards
from grader.model.messages import Message, msg
from reference.numbered_cards import Numbers, name_of
from reference.western_poker import ACE_POWER, Category, Hand, power_of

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
