"""The slips and symptoms that are tried on wrong answers which no known mistake explains."""

from collections.abc import Callable, Iterator, Sequence
from functools import lru_cache, partial
from typing import cast

from grader.assignments.calls import patterns, poker_slips
from grader.assignments.calls.patterns import Amount
from grader.assignments.calls.poker_slips import Held, Mishand, TieBreak
from grader.assignments.calls.trace import are_cards
from grader.assignments.draw_poker.attribution import WINNER_CODES, hand_codes
from grader.assignments.draw_poker.mistakes import checked, differing, reading
from grader.assignments.draw_poker.play import SEATS, DrawState, DrawTurn, expected_after, is_hand
from grader.judging.checks import Check
from grader.judging.inference import Trait, inferred, narrowed, one_of
from grader.judging.misconceptions import Pattern
from grader.model.messages import Message, msg
from reference.draw_poker import game
from reference.draw_poker.rules import Rules
from reference.numbered_cards import PACK, rank_of
from reference.western_poker import HAND_SIZE, Hand

_hand_of = lru_cache(maxsize=4096)(game.hand_of)
_PLACES = frozenset(range(HAND_SIZE))
_LATER: Trait = (msg("a round has been played before"), lambda turn: turn.round)


def inferred_mistakes(rules: Rules, wrong: Sequence[Check]) -> Iterator[Pattern]:
    if any(check.question is None for check in wrong):
        return _about_the_spread(wrong)
    functions = {check.function for check in wrong}
    if len(functions) > 1 and functions != {"deal", "change"}:
        return iter(())
    about = {"check": _about_hands, "judge": _about_winners, "betOne": _about_money, "pay": _about_money}
    return about.get(wrong[0].function, _about_cards)(rules, wrong)


def _observed(check: Check) -> object:
    return check.observed


def _slip(message: Message, answer: Callable[[DrawTurn], int], function: str) -> Pattern:
    def fits(check: Check) -> bool | None:
        untouched = check.item == "hand.keeps_cards" or (value := answer(check.question)) == check.expected
        return None if untouched else value == check.observed

    return inferred(message, fits, function)


def _about_hands(rules: Rules, wrong: Sequence[Check]) -> Iterator[Pattern]:
    def held(turn: DrawTurn) -> Held:
        return checked(turn), _hand_of(checked(turn), rules)

    def seeing(mishand: Mishand, turn: DrawTurn) -> int:
        return rules.code(mishand(*held(turn)).category)

    def leaving(test: Callable[[Sequence[int], Sequence[int]], bool], check: Check) -> bool | None:
        turn = check.question
        left = turn.after and getattr(turn.after, turn.call.function.removesuffix(".check"))
        if check.item != "hand.keeps_cards" or not isinstance(left, tuple):
            return None
        return test(checked(turn), left)

    mishands = poker_slips.wrong_hands(lambda cards: _hand_of(cards, rules))
    slips = (_slip(message, partial(seeing, mishand), "check") for message, mishand in mishands)
    yield from narrowed(slips, poker_slips.hand_scopes(wrong, held), wrong)
    traits = [_LATER, *poker_slips.hand_traits(wrong, held)]
    yield from patterns.breakdowns(wrong, traits)
    symptoms = [
        *poker_slips.wrong_combinations(wrong, partial(reading, rules), "check"),
        *patterns.same_answer(wrong, "check", hand_codes(rules), _observed),
        *patterns.failures(wrong),
        inferred(
            msg("check() puts other numbers in place of the cards."),
            partial(leaving, lambda cards, left: not {*left} <= {*cards}),
        ),
    ]
    yield from narrowed(symptoms, traits, wrong, most=2)
    yield patterns.described(
        "hand.keeps_cards",
        msg("check() loses a card and holds another twice, as when a swap overwrites one of its two."),
        partial(leaving, lambda cards, left: len(left) == HAND_SIZE and {*left} < {*cards}),
    )


def _about_winners(rules: Rules, wrong: Sequence[Check]) -> Iterator[Pattern]:
    def rivals(turn: DrawTurn) -> tuple[Held, Held]:
        user, dealer = (getattr(turn.dealt, seat) for seat in SEATS)
        return (user, _hand_of(user, rules)), (dealer, _hand_of(dealer, rules))

    def comparing(tie_break: TieBreak, turn: DrawTurn) -> int:
        user, dealer = (Hand(hand.category, tie_break(cards, hand)) for cards, hand in rivals(turn))
        return game.winner(user, dealer, rules)

    def by_ranks_alone(turn: DrawTurn) -> int:
        user, dealer = (poker_slips.ranks_of(hand) for _, hand in rivals(turn))
        return game.PUSH if user == dealer else int(user < dealer)

    def breaks_ties(check: Check) -> bool | None:
        return check.observed in (game.USER_WINS, game.DEALER_WINS) if check.expected == game.PUSH else None

    slips = [_slip(text, partial(comparing, each), "judge") for text, each in poker_slips.wrong_tie_breaks()]
    slips.append(_slip(msg("Only the ranks are compared, and not usefulValue."), by_ranks_alone, "judge"))
    yield from narrowed(slips, poker_slips.rival_scopes(wrong, rivals), wrong)
    if len({check.observed for check in wrong}) > 1:
        yield inferred(
            msg("Something other than the ranks, such as the suits, breaks a tie."), breaks_ties, "judge"
        )
    yield from patterns.stuck_answers(wrong, "judge", WINNER_CODES, _observed)
    traits = [*poker_slips.rival_traits(wrong, rivals), _LATER]
    yield from patterns.breakdowns(wrong, traits)
    symptoms = [
        *poker_slips.wrong_winners("judge", lambda check: (check.expected, check.observed)),
        *patterns.same_answer(wrong, "judge", WINNER_CODES, _observed),
        *patterns.failures(wrong),
    ]
    yield from narrowed(symptoms, traits, wrong, most=2)


def _about_money(rules: Rules, wrong: Sequence[Check]) -> Iterator[Pattern]:
    function = wrong[0].function

    def amount(name: str, check: Check) -> Amount | None:
        turn = check.question
        if check.function != function or turn.after is None:
            return None
        right = expected_after(turn.call, turn.before, rules)
        return Amount(turn.before.purse._asdict(), getattr(right, name), getattr(turn.after, name))

    def sets(name: str, formula: str) -> Message:
        if formula == name:
            return msg("`{call}` leaves {name} as it is.", call=function, name=name)
        return msg("`{call}` sets {name} to `{formula}`.", call=function, name=name, formula=formula)

    def exchanging(first: int, second: int, check: Check) -> bool | None:
        turn = check.question
        if (winner := turn.call.arguments[0]) not in (first, second):
            return None
        return bool(turn.after) and turn.after.purse == game.pay(turn.before.purse, first + second - winner)

    for first, second in ((0, 1), (1, 2), (0, 2)):
        message = msg("pay({first}) and pay({second}) have changed places.", first=first, second=second)
        yield inferred(message, partial(exchanging, first, second), "pay")
    traits: list[Trait] = [
        *one_of(
            wrong,
            lambda turn: next(iter(turn.call.arguments), None),
            lambda listed: msg("`winner` is {code}", code=listed),
        ),
        (msg("there is no money"), lambda turn: turn.before.money == 0),
        (msg("there is money"), lambda turn: turn.before.money > 0),
        (msg("there is a bet already"), lambda turn: turn.before.bet > 0),
        (msg("the bet is at least the money"), lambda turn: turn.before.bet >= turn.before.money),
        *one_of(
            wrong, lambda turn: turn.before.money, lambda listed: msg("money is {amount}", amount=listed)
        ),
        _LATER,
    ]
    yield from patterns.breakdowns(wrong, traits)
    symptoms = [
        each
        for name in ("money", "bet")
        for each in patterns.formulas(wrong, partial(amount, name), partial(sets, name))
    ]
    yield from narrowed(symptoms, traits, wrong, most=2)


def _about_the_spread(wrong: Sequence[Check]) -> Iterator[Pattern]:
    def comes(check: Check) -> set[int]:
        return cast(tuple[int, set[int]], check.observed)[1] if check.question is None else set()

    seen = {card for check in wrong for card in comes(check)}
    if seen and len(seen) == max(seen) - min(seen) + 1 < len(PACK):
        message = msg("Only the cards {low} to {high} ever come.", low=min(seen), high=max(seen))
        yield patterns.described("cards.random", message, comes)


def _about_cards(rules: Rules, wrong: Sequence[Check]) -> Iterator[Pattern]:
    def symptom(message: Message, shows: Callable[[DrawTurn, DrawState], object], function: str) -> Pattern:
        """It is judged on the items that failed, since a call can be right in its other respects."""

        def fits(check: Check) -> bool | None:
            turn = check.question
            if check.item not in items or not turn.after or not are_cards(turn.after.use):
                return None
            if check.function == function:
                return bool(shows(turn, turn.after)) or None
            # An exchange from marks that the deal left wrong goes wrong in its turn.
            dealt_wrongly = (
                function == "deal"
                and not check.right
                and turn.before.use != (*sorted(turn.before.user + turn.before.dealer),)
            )
            return dealt_wrongly or None

        return inferred(message, fits)

    def exchanging(choose: Callable[[Sequence[int]], object], check: Check) -> bool | None:
        turn = check.question
        if turn.exchanges or not (turn.after and is_hand(turn.after.user)):
            return None
        predicted = choose(turn.call.arguments)
        changed = differing(turn.before.user, turn.after.user)
        alone = turn.after.dealer == turn.before.dealer or rules.dealer != "stands"
        return None if predicted == {*turn.call.arguments} else alone and predicted == changed

    def undealt(place: int, turn: DrawTurn, after: DrawState) -> bool:
        return any(is_hand(cards) and cards[place] == 0 for cards in (after.user, after.dealer))

    def unmarked(places: Sequence[int], turn: DrawTurn, after: DrawState) -> bool:
        if not (is_hand(after.user) and is_hand(after.dealer)):
            return False
        cards = after.user + after.dealer
        return {*after.use} == {card for place, card in enumerate(cards) if place not in places}

    items = {check.item for check in wrong}
    choices: list[tuple[Message, Callable[[Sequence[int]], object]]] = [
        (msg("change() changes no card."), lambda chosen: set()),
        (msg("The chosen cards are kept, and the others are exchanged."), lambda chosen: _PLACES - {*chosen}),
        (msg("All five cards are exchanged, whichever are chosen."), lambda chosen: _PLACES),
        (msg("The loop ends after the first card that is exchanged."), lambda chosen: {*chosen[:1]}),
        (msg("Only the last of the chosen cards is exchanged."), lambda chosen: {*chosen[-1:]}),
        (
            msg("The first cards are exchanged, and not the chosen ones."),
            lambda chosen: {*range(len(chosen))},
        ),
        (
            msg("The loop ends at the first card that is kept."),
            lambda c: {p for at, p in enumerate(c) if p == at},
        ),
    ]
    beside = msg("The card beside the chosen one is exchanged: an index is off by one.")
    for step in (1, -1):
        choices += ((beside, partial(_shifted, step, wraps)) for wraps in (True, False))
    for most in (2, 3, 4):
        choices.append((msg("No more than {count} cards are exchanged.", count=most), partial(_first, most)))
    exchanges = (inferred(message, partial(exchanging, choose), "change") for message, choose in choices)
    yield from narrowed(exchanges, [], wrong)
    yield inferred(
        msg("deal() does not allow a new exchange, so change() works only in the first round."),
        lambda check: exchanging(lambda chosen: set(), check) if check.question.round else None,
        "change",
    )
    for seat, places in zip(SEATS, (range(HAND_SIZE), range(HAND_SIZE, 2 * HAND_SIZE)), strict=True):
        yield symptom(
            msg("The cards of {seat} are not marked.", seat=seat), partial(unmarked, places), "deal"
        )
        yield symptom(msg("deal() gives {seat} no cards.", seat=seat), partial(_gets_none, seat), "deal")
    for place in range(HAND_SIZE):
        message = msg("deal() deals no card to place {place}.", place=place)
        yield symptom(message, partial(undealt, place), "deal")
        message = msg("The card at place {place} is not marked.", place=place)
        yield symptom(message, partial(unmarked, (place, place + HAND_SIZE)), "deal")
    tests: list[tuple[Message, Callable[[DrawTurn, DrawState], object]]] = [
        (msg("Both players get the same cards."), lambda _, after: after.user == after.dealer),
        (
            msg("A hand is not five cards long."),
            lambda _, after: any(are_cards(cards) and not is_hand(cards) for cards in after[5:7]),
        ),
        (
            msg("The number 52 is dealt. The cards are 0 to 51."),
            lambda _, after: any(isinstance(cards, tuple) and len(PACK) in cards for cards in after[5:7]),
        ),
        (
            msg("`use` is marked at a card's rank or place, and not at the card's own number."),
            lambda _, after: after.use and all(card == rank_of(card) for card in after.use),
        ),
        (
            msg("use is not cleared for a new round, so the deck runs out."),
            lambda turn, after: (
                turn.round and are_cards(turn.before.use) and {*turn.before.use} < {*after.use}
            ),
        ),
        (
            msg("Some marks of the last round are not cleared."),
            lambda turn, after: (
                turn.round and after.has_hands and {*after.use} > {*after.user, *after.dealer}
            ),
        ),
        (
            msg("More cards are marked than are dealt."),
            lambda _, after: after.has_hands and {*after.use} > {*after.user, *after.dealer},
        ),
    ]
    yield from (symptom(message, shows, "deal") for message, shows in tests)
    yield symptom(
        msg("change() exchanges cards of the dealer's."),
        lambda turn, after: is_hand(after.dealer) and {*after.dealer} != {*turn.before.dealer},
        "change",
    )
    yield symptom(
        msg("One new card is put in every chosen place."),
        lambda t, after: (
            is_hand(after.user)
            and len({after.user[p] for p in t.call.arguments}) == 1 < len(t.call.arguments)
        ),
        "change",
    )
    traits = [(msg("the cards have been exchanged already"), lambda turn: turn.exchanges), _LATER]
    traits += (
        (msg("the card at place {place} is chosen", place=place), partial(_is_chosen, place))
        for place in _PLACES
    )
    yield from patterns.breakdowns(wrong, traits)


def _gets_none(seat: str, turn: DrawTurn, after: DrawState) -> bool:
    return bool(getattr(after, seat) in ((), (0,) * HAND_SIZE))


def _is_chosen(place: int, turn: DrawTurn) -> bool:
    return place in turn.call.arguments


def _shifted(step: int, wraps: bool, chosen: Sequence[int]) -> set[int]:
    return {(place + step) % HAND_SIZE for place in chosen if wraps or place + step in _PLACES}


def _first(count: int, chosen: Sequence[int]) -> set[int]:
    return {*chosen[:count]}
