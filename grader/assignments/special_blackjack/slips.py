"""The slips and symptoms that are tried on wrong answers which no known mistake explains."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import permutations
from typing import Any

from grader.assignments.calls import blackjack_slips, patterns
from grader.assignments.calls.blackjack_slips import Misstanding, for_seats
from grader.assignments.calls.patterns import Amount
from grader.assignments.calls.trace import are_cards
from grader.assignments.special_blackjack.explain import field_name
from grader.assignments.special_blackjack.mistakes import Misplay, as_if, left_undone, only_in, predicted
from grader.assignments.special_blackjack.play import Transition
from grader.judging.checks import Check
from grader.judging.inference import Trait, inferred, narrowed, one_of
from grader.judging.misconceptions import Pattern
from grader.model.messages import Message, msg
from reference.blackjack import LIMIT, Count, Outcome, hard_total, outcome, standing, total
from reference.numbered_cards import Numbers, rank_of
from reference.special_blackjack.rules import NONE, Effect
from reference.special_blackjack.steps import PLAY, SETTLE, State, Steps

Question = tuple[Transition, tuple[str, ...]]
_NUMBERS = ("chip", "bet", "saved", "step", "answer")


def inferred_mistakes(wrong: Sequence[Check]) -> Iterator[Pattern]:
    misplays = (
        *_in_the_hosts_turn(),
        *_in_the_players_turn(),
        *_in_effects(),
        *_in_finding_effects(),
        *_in_totals(),
    )
    slips = [inferred(message, partial(_fits, misplay)) for message, misplay in misplays]
    calls = one_of(wrong, lambda q: _call(q[0]), lambda name: msg("`{function}` is called", function=name))
    yield from narrowed([*slips, *_in_memory()], calls, wrong)
    returned = [check for check in wrong if check.crash_report is None]
    yield from left_undone(returned, whole=False)
    traits = list(_traits(wrong))
    yield from patterns.breakdowns(wrong, traits)
    yield from narrowed([*_symptoms(wrong), *patterns.failures(wrong)], traits, wrong, most=2)


def _fits(misplay: Misplay, check: Check) -> bool | None:
    state = predicted(misplay, check.question)
    return None if state is None else state == check.observed


def _call(turn: Transition) -> str:
    return f"special_func({turn.effect.value})" if turn.effect else turn.function


@dataclass(frozen=True)
class _Variant(Steps):
    """The steps with one of them replaced, wherever the others call it too."""

    host_draws: Callable[[State, int], bool] | None = None  # given how many it has drawn
    rate: Callable[[int, Numbers], Any] | None = None  # a seat's `Standing`
    on_hit: Callable[[Steps, State, State], State] | None = None  # from the states before and after

    def stand(self, state: State) -> State:
        """A wrong count may never let the host stand, so it stops at the end of the deck."""
        first = state.drawn
        draws = self.host_draws or (lambda now, _: self.count(now.host) < self.rules.host_stands_on)
        while draws(state, state.drawn - first) and state.drawn < len(self.deck):
            state = state._replace(host=(*state.host, self.deck[state.drawn]), drawn=state.drawn + 1)
        return state._replace(step=SETTLE, seen=NONE)

    def winner(self, state: State) -> Outcome:
        if not self.rate:
            return super().winner(state)
        return outcome(self.rate(0, state.player), self.rate(1, state.host), self.rules)

    def hit(self, state: State) -> State:
        after = super().hit(state)
        return self.on_hit(self, state, after) if self.on_hit else after


def _varied(turn: Transition, **changes: Any) -> State:
    steps = _Variant(**{**vars(turn.steps), **changes})
    return steps.after(turn.before, turn.function, *turn.call.arguments)


def _in_the_hosts_turn() -> Iterator[tuple[Message, Misplay]]:
    def drawing(draws: Callable[[State, int, bool], bool]) -> Misplay:
        """`draws` is told how many the host has drawn, and whether it should draw."""

        def misplay(turn: Transition) -> State:
            limit = turn.steps.rules.host_stands_on
            return _varied(turn, host_draws=lambda state, n: draws(state, n, total(state.host) < limit))

        return misplay

    def under(limit: int, state: State, *_: object) -> bool:
        return total(state.host) < limit

    def counting(count: Count, turn: Transition) -> State:
        return _varied(turn, host_draws=lambda state, _: count(state.host) < turn.steps.rules.host_stands_on)

    def taking_the_seen_card(turn: Transition) -> State:
        return as_if(turn, drawn=turn.before.drawn - (turn.before.seen != NONE))

    for limit in range(12, LIMIT + 2):
        yield msg("The host stands on {total}.", total=limit), drawing(partial(under, limit))
    yield msg("The host draws no card."), drawing(lambda *_: False)
    yield (
        msg("The host draws one card at most, as with `if` in place of `while`."),
        drawing(lambda _, n, due: due and not n),
    )
    yield msg("The host draws a card before its total is looked at."), drawing(lambda _, n, due: due or not n)
    ahead = msg("The host stops as soon as it is ahead of the player.")
    yield ahead, drawing(lambda state, _, due: due and total(state.host) <= total(state.player))
    yield ahead, drawing(lambda state, _, due: due and total(state.host) < total(state.player))
    chases = msg("The host goes on drawing while it is behind the player.")
    yield chases, drawing(lambda state, _, due: due or total(state.host) < total(state.player))
    yield chases, drawing(lambda state, _, due: due or total(state.host) <= total(state.player))
    yield chases, drawing(lambda state, *_: total(state.host) < total(state.player))
    yield chases, drawing(lambda state, *_: total(state.host) <= total(state.player))
    yield (
        msg("The host draws on the total that it should stand on, if an ace counts 11."),
        partial(counting, lambda cards: total(cards) - (total(cards) != hard_total(cards))),
    )
    for message, count in blackjack_slips.wrong_counts():
        yield msg("When the host draws: {mistake}", mistake=message), partial(counting, count)
    yield (
        msg("After a stand, the card that was seen goes to the host."),
        only_in("stand", taking_the_seen_card),
    )
    yield (
        msg("The host draws although the player has a blackjack."),
        only_in(
            "check_blackjack", lambda t: t.steps.stand(t.before) if t.expected.step == SETTLE else t.expected
        ),
    )


def _in_the_players_turn() -> Iterator[tuple[Message, Misplay]]:
    def hitting(on_hit: Callable[[Steps, State, State], State]) -> Misplay:
        return partial(_varied, on_hit=on_hit)

    def shielding(on_bust: Callable[[Steps, State, int], State]) -> Misplay:
        def on_hit(steps: Steps, before: State, after: State) -> State:
            card = steps.deck[before.drawn % len(steps.deck)] if before.seen == NONE else before.seen
            return on_bust(steps, after, card) if after.player == before.player else after

        return hitting(on_hit)

    def doubling(play: Callable[[Steps, State], State]) -> Misplay:
        def misplay(turn: Transition) -> State:
            staked = turn.steps.add_bet(turn.before, turn.before.bet)
            return play(turn.steps, staked) if turn.expected.bet != turn.before.bet else turn.expected

        return only_in("double_down", misplay)

    def dealing(player: bool, host: bool, turn: Transition) -> State:
        before, after = turn.before, turn.expected
        if not (are_cards(before.player) and are_cards(before.host)):
            return after
        return after._replace(
            player=before.player * player + after.player, host=before.host * host + after.host
        )

    def at_21(then: Callable[[Steps, State], State], steps: Steps, before: State, after: State) -> State:
        return then(steps, after) if total(after.player) == LIMIT and after.player != before.player else after

    yield (
        msg("The host draws although the player has bust."),
        hitting(lambda steps, _, after: steps.stand(after) if after.step == SETTLE else after),
    )
    yield (
        msg("The host draws although the player has bust."),
        doubling(lambda s, state: s.stand(s.hit(state))),
    )
    yield msg("On 21 the player is made to stand."), hitting(partial(at_21, lambda s, state: s.stand(state)))
    yield (
        msg("A hit over 21 does not end the player's turn."),
        hitting(lambda _, __, after: after._replace(step=PLAY)),
    )
    yield (
        msg("A total of 22 is not taken for a bust."),
        hitting(
            lambda _, __, after: after._replace(step=PLAY) if total(after.player) == LIMIT + 1 else after
        ),
    )
    yield (
        msg("The bust is looked for before the new card is added."),
        hitting(
            lambda _, before, after: after._replace(step=SETTLE if total(before.player) > LIMIT else PLAY)
        ),
    )
    yield (
        msg("The new card is put at the front of the hand."),
        hitting(
            lambda _, before, after: after._replace(player=after.player[len(before.player) :] + before.player)
        ),
    )
    yield msg("Doubling draws no card for the player."), doubling(lambda steps, state: steps.stand(state))
    yield (
        msg("After doubling, the host does not draw."),
        doubling(lambda steps, state: steps.hit(state)._replace(step=SETTLE)),
    )
    yield (
        msg(
            "Whether the player has hit is told from the number of cards, which a discard brings back to two."
        ),
        only_in("double_down", lambda turn: as_if(turn, has_hit=len(turn.before.player) > 2)),
    )
    for player, host in ((True, True), (True, False), (False, True)):
        names = ", ".join(["player"] * player + ["host"] * host)
        message = msg("The last round's cards stay in {hands}.", hands=names)
        yield message, only_in("deal", partial(dealing, player, host))
    yield (
        msg("The shield lets play go on, but the card that busts stays in the hand."),
        shielding(lambda _, state, card: state._replace(player=(*state.player, card))),
    )
    yield (
        msg("The shield throws away the first card, and not the one that busts."),
        shielding(lambda _, state, card: state._replace(player=(*state.player[1:], card))),
    )
    ends = msg("The shield throws the card away, but the turn ends all the same.")
    yield ends, shielding(lambda _, state, card: state._replace(step=SETTLE))
    yield ends, shielding(lambda steps, state, card: steps.stand(state))
    yield msg("The shield never stops a bust."), partial(as_if, shielded=False)


def _in_effects() -> Iterator[tuple[Message, Misplay]]:
    def discarding(step: int, turn: Transition) -> State:
        return replace(turn.steps, pick=turn.steps.pick + step).after(
            turn.before, turn.function, Effect.DISCARD
        )

    def acting_as(other: Effect, turn: Transition) -> State:
        return turn.steps.after(turn.before, "special_func", other)

    def showing(card: Callable[[State], int], turn: Transition) -> State:
        return turn.expected._replace(shown=card(turn.before))

    def unchecked(turn: Transition) -> State:
        return replace(turn.steps, count=lambda cards: 0).after(turn.before, "special_func", Effect.HIT_TWICE)

    def keeping(turn: Transition) -> State:
        if turn.effect != Effect.PEEK:
            return as_if(turn, seen=NONE)
        return turn.expected._replace(player=(*turn.before.player, turn.expected.shown))

    def refunding(turn: Transition) -> State:
        return turn.expected._replace(chip=turn.before.chip + turn.before.bet - turn.expected.bet)

    def cutting(turn: Transition) -> State:
        return turn.expected._replace(player=turn.before.player[: turn.steps.pick % len(turn.before.player)])

    for step in (1, -1):
        message = msg("The card beside the chosen one is discarded. Places count from 0.")
        yield message, only_in(Effect.DISCARD, partial(discarding, step))
    yield msg("The card that is seen goes into the hand."), keeping
    yield msg("Every card from the chosen one on is discarded."), only_in(Effect.DISCARD, cutting)
    yield (
        msg("One card is shown, and another is drawn and kept."),
        only_in(
            Effect.PEEK,
            lambda t: t.expected._replace(shown=t.steps.deck[t.expected.drawn % len(t.steps.deck)]),
        ),
    )
    yield (
        msg("A card of the player's is shown."),
        only_in(Effect.SEE_HOST, partial(showing, lambda s: s.player[1])),
    )
    yield msg("The half that is lost goes back to chip."), only_in(Effect.HALF_BET, refunding)
    yield msg("Effect 16 adds its cards without looking for a bust."), only_in(Effect.HIT_TWICE, unchecked)
    for effect, other in permutations(Effect, 2):
        if other != Effect.SHIELD:  # which shows nothing at first
            message = msg(
                "Effect {effect} does what effect {other} should.", effect=effect.value, other=other.value
            )
            yield message, only_in(effect, partial(acting_as, other))


def _in_finding_effects() -> Iterator[tuple[Message, Misplay]]:
    def finding(effects: Callable[[State, Numbers], Sequence[int]]) -> Misplay:
        """`effects` gives the places in the list of special cards that match."""

        def misplay(turn: Transition) -> State:
            places = effects(turn.before, turn.steps.specials)
            return turn.expected._replace(answer=1 << places[0] if places else 0)

        return only_in("special_judge", misplay)

    def among(cards: Callable[[State], Numbers], order: int, state: State, specials: Numbers) -> list[int]:
        if order:
            return [specials.index(card) for card in cards(state)[::order] if card in specials]
        return [place for place, card in enumerate(specials) if card in cards(state)]

    def numbering(number: Callable[[int], int], turn: Transition) -> State:
        effect = turn.expected.answer
        return turn.expected._replace(answer=number(effect.bit_length() - 1) if effect else 0)

    wrong_card = msg("`special_judge` looks at another card than the player's last.")
    for cards in (lambda s: s.player[:1], lambda s: s.player[-2:-1], lambda s: s.host[-1:]):
        yield wrong_card, finding(partial(among, cards, 0))
    for order in (0, 1, -1):
        message = msg("`special_judge` looks at the whole hand, and not only at its last card.")
        yield message, finding(partial(among, lambda state: state.player, order))
    yield (
        msg("`special_judge` compares ranks, and not whole cards."),
        finding(lambda s, cards: [at for at, c in enumerate(cards) if rank_of(c) == rank_of(s.player[-1])]),
    )
    yield (
        msg("Card 0 is taken for no card."),
        finding(lambda state, cards: [at for at, card in enumerate(cards) if card == state.player[-1] != 0]),
    )
    for formula, number in (
        ("2 << i", lambda place: 2 << place),
        ("(1 << i) / 2", lambda place: (1 << place) // 2),
        ("2 * i", lambda place: 2 * place),
        ("2 * (i + 1)", lambda place: 2 * place + 2),
        ("i * i", lambda place: place * place),
        ("2 ^ i", lambda place: 2 ^ place),
        ("64 >> i", lambda place: 64 >> place),
    ):
        message = msg("For cards[i], `special_judge` gives `{formula}`, and not `1 << i`.", formula=formula)
        yield message, only_in("special_judge", partial(numbering, number))


def _in_totals() -> Iterator[tuple[Message, Misplay]]:
    def rating(misjudge: Misstanding, seats: Sequence[int], turn: Transition) -> State:
        def rate(seat: int, cards: Numbers) -> Any:
            held = standing(cards, turn.steps.rules)
            return misjudge(cards, held) if seat in seats else held

        return _varied(turn, rate=rate)

    def checking(misjudge: Misstanding, turn: Transition) -> State:
        if turn.function != "check_blackjack":
            return rating(misjudge, (0, 1), turn)
        held = misjudge(turn.before.player, standing(turn.before.player, turn.steps.rules))
        return turn.expected._replace(step=SETTLE if held.blackjack else PLAY)

    for message, misjudge in blackjack_slips.wrong_standings():
        yield message, partial(checking, misjudge)
        for seats in blackjack_slips.SEATS[1:]:
            yield for_seats(message, seats), partial(rating, misjudge, seats)
    yield from ((message, partial(_varied, count=count)) for message, count in blackjack_slips.wrong_counts())


def _in_memory() -> Iterator[Pattern]:
    """Slips in what a program keeps between calls, which only the earlier calls can tell."""

    def remembering(
        message: Message, recall: Callable[[Transition, Sequence[Transition]], dict[str, Any]]
    ) -> Pattern:
        def fits(check: Check) -> bool | None:
            turns, index = check.detail.context
            return _fits(lambda turn: as_if(turn, **recall(turn, turns[:index])), check)

        return inferred(message, fits)

    def hits(turn: Transition) -> bool:
        return (
            turn.function == "hit"
            or turn.effect == Effect.HIT_TWICE
            or turn.expected.has_hit > turn.before.has_hit
        )

    def since(effect: Effect, earlier: Sequence[Transition]) -> Sequence[Transition]:
        """From the last call of the effect on."""
        return next(
            (earlier[at:] for at in reversed(range(len(earlier))) if earlier[at].effect == effect), ()
        )

    def seen_again(turn: Transition, earlier: Sequence[Transition]) -> dict[str, Any]:
        after = since(Effect.PEEK, earlier)
        return {"seen": after[0].expected.seen} if after and after[0].round == turn.round else {}

    def seen_last_round(turn: Transition, earlier: Sequence[Transition]) -> dict[str, Any]:
        after = since(Effect.PEEK, earlier)
        return {"seen": after[0].expected.seen} if after and not any(map(hits, after)) else {}

    def shield_spent(turn: Transition, earlier: Sequence[Transition]) -> dict[str, Any]:
        return {"shielded": False} if any(map(hits, since(Effect.SHIELD, earlier))) else {}

    yield remembering(
        msg("The card that was seen is not forgotten, so every later hit takes it again."), seen_again
    )
    yield remembering(msg("A card that was seen and not taken is kept for the next round."), seen_last_round)
    yield remembering(msg("The next hit uses up the shield, even if it does not bust."), shield_spent)


def _symptoms(wrong: Sequence[Check]) -> Iterator[Pattern]:
    call = _call(wrong[0].question[0])

    def concerns(field: str, check: Check) -> Transition | None:
        turn, fields = check.question
        return turn if _call(turn) == call and field in fields and turn.observed else None

    def amount(field: str, check: Check) -> Amount | None:
        if not (turn := concerns(field, check)):
            return None
        terms = (
            {"chip": turn.before.chip, "bet": turn.before.bet} if field in ("chip", "bet", "saved") else {}
        )
        if turn.function in ("add_bet", "start") and terms:
            terms |= (
                {"amount": turn.call.arguments[0]} if turn.call.arguments else {"load()": turn.before.saved}
            )
        return Amount(terms, getattr(turn.expected, field), getattr(turn.observed, field))

    def sets(field: str, formula: str) -> Message:
        if formula == field:
            return msg("`{call}` leaves {name} as it is.", call=call, name=field)
        if field == "answer":
            return msg("`{function}` gives {value}.", function=call, value=formula)
        return msg("`{call}` sets {name} to `{formula}`.", call=call, name=field_name(field), formula=formula)

    def holding(field: str, compares: Callable[[int, int], bool], check: Check) -> bool | None:
        turn = concerns(field, check)
        if not (turn and are_cards(cards := getattr(turn.observed, field))):
            return None
        return compares(len(cards), len(getattr(turn.expected, field)))

    def idle(check: Check) -> bool | None:
        unchanged = _fits(lambda turn: turn.before._replace(shown=NONE, answer=NONE), check)
        return unchanged if _call(check.question[0]) == call else None

    yield inferred(msg("`{call}` changes nothing.", call=call), idle)
    for field in _NUMBERS:
        yield from patterns.formulas(wrong, partial(amount, field), partial(sets, field))
    for field in ("player", "host"):
        message = msg("`{call}` leaves too many cards in {name}.", call=call, name=field)
        yield inferred(message, partial(holding, field, int.__gt__))
        message = msg("`{call}` leaves too few cards in {name}.", call=call, name=field)
        yield inferred(message, partial(holding, field, int.__lt__))


def _traits(wrong: Sequence[Check]) -> Iterator[Trait]:
    def of_turn(test: Callable[[Transition], Any], question: Question) -> Any:
        return test(question[0])

    def hands(question: Question) -> tuple[Numbers, Numbers]:
        """As the call should leave them."""
        turn = question[0]
        return (
            (turn.expected.player, turn.expected.host)
            if {*turn.fields} > {"host"} or turn.function == "settle"
            else ((), ())
        )

    def ends(*outcomes: Outcome) -> Callable[[Transition], bool]:
        return lambda turn: turn.function == "settle" and turn.steps.winner(turn.before) in outcomes

    def betting(test: Callable[[State, int], bool]) -> Callable[[Transition], bool]:
        return lambda turn: turn.function == "add_bet" and test(turn.before, *turn.call.arguments)

    tests: list[tuple[Message, Callable[[Transition], object]]] = [
        (msg("the player wins with a blackjack"), ends(Outcome.BLACKJACK)),
        (msg("the player wins without a blackjack"), ends(Outcome.WIN)),
        (msg("the player wins"), ends(Outcome.WIN, Outcome.BLACKJACK)),
        (msg("the round is a draw"), ends(Outcome.DRAW)),
        (msg("the player loses"), ends(Outcome.LOSS, Outcome.BUST)),
        (msg("the amount is negative"), betting(lambda _, amount: amount < 0)),
        (msg("the amount is all the chips"), betting(lambda state, amount: amount == state.chip)),
        (msg("the amount is more than the chips"), betting(lambda state, amount: amount > state.chip)),
        (msg("the whole bet is taken back"), betting(lambda state, amount: -amount == state.bet)),
        (msg("more than the bet is taken back"), betting(lambda state, amount: -amount > state.bet)),
        (msg("the amount is within the limits"), betting(lambda s, amount: -s.bet <= amount <= s.chip)),
        (msg("nothing is saved"), lambda turn: turn.function == "start" and turn.before.saved == NONE),
        (msg("chips are saved"), lambda turn: turn.function == "start" and turn.before.saved != NONE),
        (
            msg("the shield should stop a bust"),
            lambda t: t.before.shielded > t.expected.shielded and t.before.step == PLAY,
        ),
        (msg("the call should change nothing"), lambda turn: turn.expected[:5] == turn.before[:5]),
        (
            msg("the player may double"),
            lambda t: t.function == "double_down" and t.expected.bet != t.before.bet,
        ),
        (msg("there is a bet already"), lambda turn: turn.before.bet > 0),
        (msg("chip equals bet"), lambda turn: turn.before.chip == turn.before.bet),
        (msg("chip is less than bet"), lambda turn: turn.before.chip < turn.before.bet),
        (msg("chip is 0"), lambda turn: turn.before.chip == 0),
        (msg("the bet is odd"), lambda turn: turn.before.bet % 2),
        (msg("the last card is not special"), lambda turn: turn.expected.answer == 0),
        (msg("the shield is up"), lambda turn: turn.before.shielded),
        (msg("a card has been seen"), lambda turn: turn.before.seen != NONE),
        (msg("the effect changes the bet"), lambda turn: turn.effect in (Effect.ALL_IN, Effect.HALF_BET)),
        (msg("a round has been played before"), lambda turn: turn.round),
    ]
    effect = partial(of_turn, lambda t: t.effect.value if t.effect else max(t.expected.answer, 0) or None)
    yield from one_of(wrong, effect, lambda listed: msg("the effect is {effect}", effect=listed))
    yield from ((message, partial(of_turn, test)) for message, test in tests)
    yield from blackjack_slips.table_traits(wrong, hands)
    bet = partial(of_turn, lambda turn: turn.before.bet)
    yield from one_of(wrong, bet, lambda listed: msg("bet is {amount}", amount=listed))
