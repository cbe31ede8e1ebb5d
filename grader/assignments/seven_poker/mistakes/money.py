"""Known misconceptions about stakes, dying, the payout, and what one game leaves to the next."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial

from grader.assignments.seven_poker import wire
from grader.assignments.seven_poker.judge.games import GamesJudge
from grader.assignments.seven_poker.judge.questions import StepCall
from grader.assignments.seven_poker.mistakes.facts import CallIdea, foretells, in_step
from grader.assignments.seven_poker.trace import Step
from grader.assignments.seven_poker.wire import FUNCTIONS
from grader.model.messages import Message, joined, msg
from reference.seven_poker.dealing import DECK_SIZE
from reference.seven_poker.rules import SEATS, STARTING_MONEY, USER, Rules

Moved = tuple[int, int]  # from the user, and into the bank


def _moved(call: StepCall) -> Moved:
    """In this set, since the first stake may be paid in `draw`."""
    steps = call.game.steps[: call.at]
    start = next(
        (steps[at - 1] for at in reversed(range(call.at)) if steps[at].kind == wire.DRAW), call.before
    )
    return start.user_money - call.after.user_money, call.after.bank - start.bank


def about_stakes(wrong: Sequence[StepCall], rules: Rules) -> Iterator[CallIdea]:
    def going(predict: Callable[[StepCall, int], Moved], call: StepCall) -> bool | None:
        if call.after.name == wire.DEAD:
            return None
        return _moved(call) == predict(call, rules.stake(call.after.set))

    def by_set(stakes: dict[int, int]) -> Callable[[StepCall, int], Moved]:
        return lambda call, due: (stakes.get(call.after.set, due),) * 2

    first = rules.stake(1)
    ideas: list[tuple[Message, Callable[[StepCall, int], Moved]]] = [
        (msg("No stake is ever paid."), lambda c, due: (0, 0)),
        (msg("The stake leaves the user's money, but never reaches the bank."), lambda c, due: (due, 0)),
        (msg("The stake reaches the bank, but the user does not pay it."), lambda c, due: (0, due)),
        (msg("The stake replaces what the bank held."), lambda c, due: (due, due - c.before.bank)),
        (msg("The stake is added to the user's money."), lambda c, due: (-due, due)),
        (
            msg("The AIs' stakes are added to the bank too; they pay their own."),
            lambda c, due: (due, due * len(c.before.living)),
        ),
        (msg("Set 1's stake is paid twice."), by_set({1: 2 * first})),
        (msg("Set 1's stake is not paid."), by_set({1: 0})),
        (msg("Every stake is twice what it should be."), lambda c, due: (2 * due, 2 * due)),
        (
            msg("The stake rises by {stake} a set.", stake=first),
            lambda c, due: (first * c.after.set,) * 2,
        ),
    ]
    decisions = [call for call in wrong if call.after.kind == wire.GO_OR_DIE]
    paid = dict(sorted({call.after.set: _moved(call)[0] for call in decisions}.items()))
    listed = joined((msg("{stake} in set {set}", stake=stake, set=at) for at, stake in paid.items()), ", ")
    ideas.append((msg("The stake is {stakes}.", stakes=listed), by_set(paid)))
    yield from ((text, partial(going, predict)) for text, predict in ideas)
    yield (
        msg("The user stops paying, but is not marked as dead."),
        lambda c: (c.after.set > 1 and c.after.name == USER and _moved(c) == (0, 0)) or None,
    )


def about_dying(rules: Rules) -> Iterator[CallIdea]:
    def dying(test: Callable[[StepCall], bool]) -> Callable[[StepCall], bool | None]:
        return lambda call: test(call) if call.after.name == wire.DEAD else None

    yield (
        msg("The strategy may die in set 1."),
        lambda c: (c.after.name == wire.DEAD and c.after.set == 1) or None,
    )
    yield (
        msg("The user pays the stake of the set in which they die."),
        dying(lambda c: _moved(c) == (rules.stake(c.after.set),) * 2),
    )
    yield msg("The user takes money back on dying."), dying(lambda c: _moved(c)[0] < 0)
    yield (
        msg("A death is marked with some other `name` than -1."),
        lambda c: c.after.name not in (USER, wire.DEAD) or None,
    )


def about_the_payout(judge: GamesJudge) -> Iterator[CallIdea]:
    def pays(predict: Callable[[Step, int], dict[int, int] | None], call: StepCall) -> bool | None:
        """`predict` gives the seats' gains, or None where the code would break down."""
        showdown = judge.showdown_of(call.game) if call.after.kind == wire.SHOW_RESULT else None
        if (
            not showdown
            or (seat := showdown.winner if showdown.chosen is None else showdown.chosen) not in SEATS
        ):
            return None
        gains = predict(call.before, seat)
        if gains is None or call.after.ending:
            return gains is None and showdown.paid is None
        return all(call.after.money[each] - call.before.money[each] == gains.get(each, 0) for each in SEATS)

    ideas: list[tuple[Message, Callable[[Step, int], dict[int, int] | None]]] = [
        (
            msg("No winner is ever paid: the bank is emptied first, goes to a copy, or is not paid at all."),
            lambda s, winner: {},
        ),
        (msg("Only the user is ever paid; a winning AI is not."), lambda s, w: {USER: s.bank * (w == USER)}),
        (msg("Only the AIs are ever paid; a winning user is not."), lambda s, w: {w: s.bank * (w != USER)}),
        (msg("The user is paid, whoever wins."), lambda s, w: {USER: s.bank}),
        (msg("The bank replaces the winner's money."), lambda s, w: {w: s.bank - s.money[w]}),
        (msg("The winner is paid twice."), lambda s, w: {w: 2 * s.bank}),
        (msg("A winning user is paid twice."), lambda s, w: {w: s.bank * (1 + (w == USER))}),
        (msg("Nobody is paid when only one seat is left."), lambda s, w: {w: s.bank * (len(s.living) > 1)}),
        (
            msg("The winner's seat is used as its index in `ai`, which is one less."),
            lambda s, w: None if w == SEATS[-1] else {w + (w != USER): s.bank},
        ),
    ]
    yield from ((text, partial(pays, predict)) for text, predict in ideas)


def about_later_games(wrong: Sequence[StepCall], rules: Rules) -> Iterator[CallIdea]:
    """These calls are right in a first game, so the cause is something that an earlier game left."""

    def bank_left(winners: Sequence[int], call: StepCall) -> bool | None:
        if not (earlier := call.game.earlier) or len(earlier.steps) < 2:
            return None
        before, after = earlier.steps[-2:]
        won = [seat for seat in SEATS if after.money[seat] > before.money[seat]]
        return foretells(before.bank if won[0] in winners else 0, 0, call.after.bank) if won else None

    def deck_left(call: StepCall) -> bool | None:
        if not (earlier := call.game.earlier):
            return None
        left = next((step.deck for step in earlier.steps[::-1] if step.kind == wire.DRAW), b"")
        return call.after.deck_size > DECK_SIZE or (bool(left) and call.after.deck.startswith(left[:8]))

    def money_reset(call: StepCall) -> bool | None:
        moved = [now for then, now in zip(call.before.money, call.after.money, strict=True) if then != now]
        return set(moved) == {STARTING_MONEY} or None

    def stops_at_zero(call: StepCall) -> bool | None:
        short = call.before.user_money < rules.stake(call.after.set) and call.after.name == USER
        return call.after.user_money == 0 if short else None

    def with_debt(call: StepCall) -> bool:
        return min(call.before.money) < max(rules.stakes)

    yield from in_step(
        wire.FIRST_DRAW,
        [
            (msg("The bank is never emptied."), partial(bank_left, SEATS)),
            (msg("The bank is emptied only when the user wins."), partial(bank_left, SEATS[1:])),
            (msg("The bank is emptied only when an AI wins."), partial(bank_left, [USER])),
        ],
    )
    yield from in_step(wire.SHUFFLE_DECK, [(msg("The last game's cards are left in the deck."), deck_left)])
    yield msg("Money is set back to {money} in each game.", money=STARTING_MONEY), money_reset
    yield from in_step(wire.GO_OR_DIE, [(msg("The user's money is not allowed below zero."), stops_at_zero)])
    kind = wrong[0].after.kind
    if kind not in FUNCTIONS:
        return
    if all(map(with_debt, wrong)):
        text = msg(
            "`{function}` goes wrong only when a seat is short of money. Money may go below zero, and play "
            "goes on.",
            function=FUNCTIONS[kind],
        )
    else:
        text = msg(
            "`{function}` is right in a first game, so it uses a member, a global or a `static` that is not "
            "reset for the next.",
            function=FUNCTIONS[kind],
        )
    yield text, lambda call: (call.after.kind == kind and call.game.earlier is not None) or None
