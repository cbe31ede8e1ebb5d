"""Wrong ideas that are known by the answers they lead to."""

from collections.abc import Callable, Collection, Hashable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from typing import cast

from grader.assignments.calls import poker
from grader.assignments.calls.patterns import constant_answer, described
from grader.assignments.calls.trace import are_cards
from grader.assignments.draw_poker.attribution import WINNER_CODES, hand_codes
from grader.assignments.draw_poker.play import (
    SEATS,
    DrawState,
    DrawTurn,
    expected_after,
    is_hand,
    places_kept,
)
from grader.judging.checks import Check
from grader.judging.misconceptions import Misconception, Mistake, Pattern
from grader.model.messages import Message, msg
from reference.draw_poker.game import DEALER_WINS, PUSH, USER_WINS, Purse, hand_of, winner
from reference.draw_poker.rules import Rules
from reference.numbered_cards import PACK, Numbers, rank_of, suit_of
from reference.western_poker import HAND_SIZE, Category, Hand, flush_powers, power_of

Mishand = Callable[[Numbers, Category], Category]


def known_mistakes(rules: Rules, wrong: Sequence[Check]) -> Iterator[Mistake]:
    def given(check: Check) -> Hashable:
        return check.observed

    # A constant fits many a misconception by chance, so it comes first.
    yield from constant_answer(wrong, "judge", WINNER_CODES, given)
    yield from constant_answer(wrong, "check", hand_codes(rules), given)
    yield from _misconceptions(rules)
    yield from _about_hands(rules)
    yield from _about_cards()
    yield from _about_money(rules)


def reading(rules: Rules, check: Check) -> poker.Reading:
    cards, value = checked(check.question), check.observed
    seen = rules.category(value) if type(value) is int and value in range(len(rules.order)) else None
    return cards, hand_of(cards, rules), seen


def _about_hands(rules: Rules) -> Iterator[Pattern]:
    def keeps_the_best(check: Check) -> bool:
        turn = check.question
        return bool(check.observed == getattr(turn.before, f"{_seat(turn)}_value"))

    def keeps_ranks(check: Check) -> bool:
        left, cards = getattr(check.question.after, _seat(check.question)), checked(check.question)
        ranks = (rank_of, power_of, lambda card: rank_of(card) + 1, lambda card: power_of(card) + 1)
        return are_cards(left) and any(sorted(left) == sorted(map(rank, cards)) for rank in ranks)

    def prefers_high_cards(check: Check) -> bool:
        hands = (hand_of(getattr(check.question.dealt, seat), rules) for seat in SEATS)
        user, dealer = (hand.made_of + hand.kickers for hand in hands)
        return check.observed == (USER_WINS if user > dealer else DEALER_WINS)

    yield from poker.unseen_combinations(partial(reading, rules), "check")
    kept = msg("usefulValue is not reset, so an earlier hand's is kept.")
    yield described("rounds.hands", kept, keeps_the_best, "check")
    yield described("rounds.hands", poker.CARRIES_OVER, lambda check: True, "check")
    stale = msg("What breaks a tie, such as point, is not reset, so it builds on an earlier hand's.")
    yield described(
        "rounds.hands", stale, lambda check: "winner.combination" not in check.depends_on, "judge"
    )
    yield described("rounds.hands", poker.CARRIES_OVER, lambda check: True, "check", "judge")
    yield described(
        "hand.keeps_cards", msg("check() overwrites the cards with their ranks."), keeps_ranks, "check"
    )
    outweighs = msg("High ranks can outweigh a stronger combination.")
    yield described("winner.combination", outweighs, prefers_high_cards, "judge")


def _about_cards() -> Iterator[Pattern]:
    def pattern(item: str, message: Message, holds: Callable[[DrawTurn, DrawState], object]) -> Pattern:
        def test(check: Check) -> object:
            turn = check.question
            return turn and are_cards(turn.after.use) and holds(turn, turn.after)

        return described(item, message, test, "deal", "change")

    def lacks(cards: Collection[int], check: Check) -> bool:
        return check.question is None and {*PACK} - cast(tuple[int, set[int]], check.observed)[1] == {*cards}

    def keeps_place(place: int, check: Check) -> bool | None:
        turn = check.question
        if check.item != "change.chosen" or place not in turn.call.arguments:
            return None
        return places_kept(turn) == {place}

    def runs_dry(check: Check) -> bool | None:
        turn = check.question
        if not (turn and turn.round and check.function == "deal" and are_cards(turn.before.use)):
            return (
                True
                if turn and check.crash_report is not None and len(turn.before.use) == len(PACK)
                else None
            )
        if turn.after is None:
            return len(turn.before.use) > len(PACK) - 2 * HAND_SIZE
        return are_cards(turn.after.use) and {*turn.before.use} < {*turn.after.use}

    def exchanges_again(check: Check) -> bool | None:
        return not check.right and check.crash_report is None if check.item == "change.once" else None

    yield pattern(
        "deal.hands", msg("deal() changes no card."), lambda turn, after: after[5:7] == turn.before[5:7]
    )
    yield pattern("cards.marked", msg("No card is ever marked in use."), lambda turn, after: not after.use)
    yield pattern(
        "cards.marked",
        msg("A card that is thrown away is marked as unused again."),
        lambda turn, after: turn.call.function == "change" and {*turn.before.use} - {*after.use},
    )
    yield pattern(
        "cards.marked",
        msg("The cards that change() takes are not marked."),
        lambda turn, after: turn.call.function == "change" and after.use == turn.before.use,
    )
    for functions in (("deal",), ("change",), ("deal", "change")):
        message = msg(
            "{calls} can take a card that is in use: the test is missing, or is made only once.",
            calls=", ".join(f"{function}()" for function in functions),
        )
        yield described("cards.unused", message, lambda check: True, *functions)
    for card, message in (
        (PACK[-1], msg("The random number stops at 50, so the last card never comes.")),
        (PACK[0], msg("The random number starts at 1, so the first card never comes.")),
    ):
        yield described("cards.random", message, partial(lacks, {card}))
    yield described(
        "cards.random", msg("The lowest unused card is taken, and not a random one."), _only_low_cards
    )
    yield pattern(
        "change.chosen", msg("change() changes no card."), lambda turn, after: after[5:7] == turn.before[5:7]
    )
    for place in range(HAND_SIZE):
        message = msg("The card at place {place} is never exchanged.", place=place)
        yield Pattern({"change.chosen"}, message, partial(keeps_place, place))
    yield pattern(
        "change.dealer",
        msg("The dealer's cards are exchanged at the places that the user chose."),
        lambda turn, after: (
            is_hand(after.dealer) and differing(turn.before.dealer, after.dealer) <= {*turn.call.arguments}
        ),
    )
    yield Pattern(
        {"change.once"}, msg("Nothing records that the cards have been exchanged."), exchanges_again
    )
    yield pattern(
        "change.once",
        msg("Keeping all the cards does not use up the exchange."),
        lambda turn, after: len(turn.before.use) == 2 * HAND_SIZE,
    )
    yield Pattern(
        {"rounds.cards"}, msg("use is not cleared for a new round, so the deck runs out."), runs_dry
    )


def _only_low_cards(check: Check) -> bool:
    return check.question is None and max(cast(tuple[int, set[int]], check.observed)[1]) < 4 * HAND_SIZE


def differing(before: Numbers, after: Numbers) -> set[int]:
    return {place for place in range(HAND_SIZE) if before[place] != after[place]}


def _about_money(rules: Rules) -> Iterator[Pattern]:
    def leaving(
        arguments: Numbers | None, mispay: Callable[[Purse, Purse], Purse], check: Check
    ) -> bool | None:
        turn = check.question
        right = expected_after(turn.call, turn.before, rules).purse
        predicted = mispay(turn.before.purse, right) if arguments in (None, turn.call.arguments) else right
        return None if predicted == right else bool(turn.after and turn.after.purse == predicted)

    def paying(bets: int) -> Callable[[Purse, Purse], Purse]:
        return lambda purse, right: Purse(purse.money + bets * purse.bet, 0)

    payouts = {"money.win", "money.loss", "money.push", "money.cleared"}
    mispaid: list[tuple[set[str], Message, Numbers | None, Callable[[Purse, Purse], Purse]]] = [
        (payouts, msg("`{call}` changes nothing.", call="pay"), None, lambda purse, right: purse),
        ({"money.win"}, msg("A win returns only the stake."), (USER_WINS,), paying(1)),
        ({"money.loss"}, msg("A loss takes the bet from money a second time."), (DEALER_WINS,), paying(-1)),
        ({"money.push"}, msg("A draw does not return the bet."), (PUSH,), paying(0)),
        (
            {"money.cleared"},
            msg("bet is never set back to 0."),
            None,
            lambda p, right: Purse(right.money, p.bet),
        ),
    ]
    for items, message, arguments, mispay in mispaid:
        yield Pattern(items, message, partial(leaving, arguments, mispay), functions={"pay"})
    misplaced: list[tuple[str, Message, Callable[[Purse, Purse], Purse]]] = [
        ("money.bet", msg("`{call}` changes nothing.", call="betOne"), lambda purse, right: purse),
        (
            "money.bet",
            msg("The stake does not leave money."),
            lambda purse, right: Purse(purse.money, right.bet),
        ),
        (
            "money.limit",
            msg("A bet is taken even with no money."),
            lambda p, right: Purse(p.money - 1, p.bet + 1),
        ),
        ("money.limit", msg("The last dollar cannot be bet."), lambda p, right: p if p.money == 1 else right),
    ]
    for item, message, mispay in misplaced:
        yield Pattern({item}, message, partial(leaving, None, mispay), functions={"betOne"})


def _seat(turn: DrawTurn) -> str:
    return turn.call.function.removesuffix(".check")


def checked(turn: DrawTurn) -> Numbers:
    return cast(Numbers, getattr(turn.dealt, _seat(turn)))


def _misconceptions(rules: Rules) -> Iterator[Misconception]:
    def under(other: Rules) -> Mishand:
        return lambda cards, _: hand_of(cards, other).category

    for item, message, mishand in (
        ("hand.wheel", poker.MISSES_THE_WHEEL, under(replace(rules, wheel=False))),
        ("hand.wheel", poker.SEES_A_WHEEL, under(replace(rules, wheel=True))),
        (
            "hand.full_house",
            msg("A full house is taken for three of a kind."),
            under(replace(rules, full_house=False)),
        ),
        ("hand.ace", poker.WRAPS_AROUND, _wrapping),
        (
            "hand.royal_flush",
            poker.MISSES_THE_ROYAL,
            lambda _, category: min(category, Category.STRAIGHT_FLUSH),
        ),
        (
            "hand.straight",
            msg("Any hand whose ranks span five is taken for a straight, even with a pair."),
            _spanning,
        ),
    ):
        yield Misconception({item}, message, partial(_seeing, rules, mishand))
    for place, message in poker.SKIPS_A_SUIT.items():
        yield Misconception(
            {"hand.flush"}, message, partial(_seeing, rules, partial(_skipping, rules, place))
        )
    for item, message, view in (
        (
            "winner.kickers",
            poker.SKIPS_THE_LAST_KICKER,
            lambda hand: hand._replace(kickers=hand.kickers[:-1]),
        ),
        ("winner.ace", poker.ACE_IS_LOW, _low_ace),
        ("winner.kickers", poker.IGNORES_KICKERS, lambda hand: hand._replace(kickers=())),
        ("winner.kickers", poker.IGNORES_KICKERS, _top_card_only),
        (
            "winner.ranks",
            msg("Equal combinations are always taken for a push."),
            lambda hand: Hand(hand.category),
        ),
    ):
        yield Misconception({item}, message, partial(_comparing, rules, view))


def _seeing(rules: Rules, mishand: Mishand, turn: DrawTurn) -> int | None:
    if _seat(turn) not in SEATS:
        return None
    cards = checked(turn)
    category = hand_of(cards, rules).category
    return None if (seen := mishand(cards, category)) == category else rules.code(seen)


def _comparing(rules: Rules, view: Callable[[Hand], Hand], turn: DrawTurn) -> int | None:
    if turn.call.function != "judge":
        return None
    user, dealer = (hand_of(getattr(turn.dealt, seat), rules) for seat in SEATS)
    return winner(view(user), view(dealer), rules)


def _skipping(rules: Rules, place: int, cards: Numbers, category: Category) -> Category:
    if len({suit_of(card) for at, card in enumerate(cards) if at != place}) > 1:
        return category
    return max(hand_of(poker.flush_without(place, cards), rules).category, Category.FLUSH)


def _wrapping(cards: Numbers, category: Category) -> Category:
    if not poker.wrapped_top(cards):
        return category
    return Category.STRAIGHT_FLUSH if flush_powers(cards) else Category.STRAIGHT


def _spanning(cards: Numbers, category: Category) -> Category:
    powers = sorted(map(power_of, cards))
    return max(category, Category.STRAIGHT) if powers[-1] - powers[0] == 4 else category


def _top_card_only(hand: Hand) -> Hand:
    return hand._replace(kickers=() if hand.made_of else hand.kickers[:1])


def _low_ace(hand: Hand) -> Hand:
    """A program that sorts its own cards also moves the ace to the end of each list."""
    if hand.category in (Category.STRAIGHT, Category.STRAIGHT_FLUSH):
        return hand
    low = poker.with_low_ace(hand)
    made_of = (
        low.made_of if hand.category == Category.FULL_HOUSE else tuple(sorted(low.made_of, reverse=True))
    )
    return Hand(hand.category, made_of, tuple(sorted(low.kickers, reverse=True)))
