"""Wrong ideas that are known by the states they lead to."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import pairwise
from math import ceil
from typing import Any, cast

from grader.assignments.calls.blackjack import (
    BUSTS_AT_21,
    MISSES_THE_HOSTS_BUST,
    MISSES_THE_PLAYERS_BUST,
    miscounts,
)
from grader.assignments.calls.patterns import described
from grader.assignments.special_blackjack.attribution import item_of
from grader.assignments.special_blackjack.explain import field_name
from grader.assignments.special_blackjack.play import Transition, values
from grader.judging.checks import Check
from grader.judging.misconceptions import Misconception, Mistake, Pattern
from grader.model.messages import Message, msg
from reference.blackjack import LIMIT, Count, Outcome, outcome, standing, total
from reference.numbered_cards import Numbers
from reference.special_blackjack.rules import NONE, Effect, Rules
from reference.special_blackjack.steps import DEAL, State

Misplay = Callable[[Transition], State]
_COUNTS_CARDS = ("check_blackjack", "hit", "double_down", "stand", "settle", "special_func")
_NOT_ROUNDED = msg("The amount is not rounded down to whole chips.")


def known_mistakes(rules: Rules, wrong: Sequence[Check]) -> Iterator[Mistake]:
    returned = [check for check in wrong if check.crash_report is None]
    # An empty function fits many a misconception by chance, so it comes first.
    yield from left_undone(returned, whole=True)
    for item, message, count in miscounts():
        yield Misconception({item}, message, partial(predicted, partial(_counting, count)), spreads=True)
    busting = only_in("settle", partial(_counting, _busting_at_21))
    yield Misconception({"payout.loss"}, BUSTS_AT_21, partial(predicted, busting), spreads=True)
    for item, message, misplay in (*_misplays(rules), *_slips(), *_slips_in_effects()):
        yield Misconception({item}, message, partial(predicted, misplay))
    kept = msg("A hit in one round still forbids doubling in the next.")
    yield described("play.double_refused", kept, _kept_hit, "double_down")


def predicted(misplay: Misplay, question: tuple[Transition, tuple[str, ...]]) -> Hashable:
    turn, fields = question
    if (state := misplay(turn)) == turn.expected:
        return None
    left = values(state, fields)
    return None if left == values(turn.expected, fields) else left


def _misplays(rules: Rules) -> Iterator[tuple[str, Message, Misplay]]:
    def under(**rulings: Any) -> Misplay:
        other = replace(rules, **rulings)
        return lambda turn: replace(turn.steps, rules=other).after(
            turn.before, turn.function, *turn.call.arguments
        )

    for stands_on in (17, 18, 19):
        yield (
            "play.host",
            msg("The host stands on {total}.", total=stands_on),
            under(host_stands_on=stands_on),
        )
    yield "play.double", msg("After doubling, the player does not stand."), under(double_stands=False)
    yield (
        "payout.win",
        msg("A win adds the bet only once, though the stake has already left chip."),
        _paying(Outcome.WIN, 1),
    )
    yield "payout.loss", msg("A loss takes the bet from chip a second time."), _paying(Outcome.LOSS, -1)
    for misplay in (_paying(Outcome.DRAW, 0), _losing_plain_draws):
        yield "payout.draw", msg("A draw does not return the bet."), misplay
    yield "blackjack.pays", msg("A blackjack is paid like any other win."), _paying(Outcome.BLACKJACK, 2)
    yield "blackjack.long_21", msg("Any 21 is taken for a blackjack."), under(long_21_is_blackjack=True)
    yield (
        "blackjack.long_21",
        msg("A blackjack only draws with a longer 21."),
        only_in("settle", _drawing_21s),
    )
    yield (
        "blackjack.both",
        msg("The player's blackjack wins without a look at the host's."),
        under(two_blackjacks="player"),
    )
    yield (
        "special.hit_twice",
        msg("The second card is drawn even after a bust."),
        under(hit_twice_stops_at_bust=False),
    )
    yield (
        "special.all_in",
        msg("The chips replace the bet instead of being added to it."),
        under(all_in="replaces"),
    )
    yield "special.half_bet", msg("The half is rounded up."), under(half_bet_rounds="up")


def _slips() -> Iterator[tuple[str, Message, Misplay]]:
    def betting(refused: Callable[[State, int], bool]) -> Misplay:
        def misplay(turn: Transition) -> State:
            state, (amount,) = turn.before, turn.call.arguments
            moved = state._replace(chip=state.chip - amount, bet=state.bet + amount)
            return state if refused(state, amount) else moved

        return only_in("add_bet", misplay)

    def dealing(player: slice, host: slice) -> Misplay:
        def misplay(turn: Transition) -> State:
            cards = turn.expected.player + turn.expected.host
            return turn.expected._replace(player=cards[player], host=cards[host])

        return only_in("deal", misplay)

    def ignoring_bust(seat: int, turn: Transition) -> State:
        rules = turn.steps.rules
        held = [standing(cards, rules) for cards in (turn.before.player, turn.before.host)]
        held[seat] = held[seat]._replace(bust=False)
        result = outcome(held[0], held[1], rules)
        bets = {Outcome.WIN: 2, Outcome.DRAW: int(rules.draw_returns_bet)}.get(result, 0)
        chip = turn.before.chip + bets * turn.before.bet
        return turn.expected if result == Outcome.BLACKJACK else turn.expected._replace(chip=chip)

    def paying_blackjack(rounded: Callable[[float], Any], turn: Transition) -> State:
        (gain, per), (chip, bet) = turn.steps.rules.blackjack_pays, turn.before[1:3]
        won = turn.steps.winner(turn.before) == Outcome.BLACKJACK
        return turn.expected._replace(chip=chip + bet + rounded(bet * gain / per)) if won else turn.expected

    def busting_at_21(turn: Transition) -> State:
        hits = turn.function in ("hit", "double_down", "special_func")
        return _counting(_busting_at_21, turn) if hits else turn.expected

    def doubling_on_credit(turn: Transition) -> State:
        lent = max(0, turn.before.bet - turn.before.chip)
        state = as_if(turn, chip=turn.before.chip + lent)
        return turn.expected if turn.before.has_hit else state._replace(chip=state.chip - lent)

    no_save = msg("A saved 0 is taken for nothing saved.")
    yield "chips.load", no_save, only_in("start", lambda turn: as_if(turn, saved=turn.before.saved or NONE))
    yield "chips.load", msg("What was saved is never used."), only_in("start", partial(as_if, saved=NONE))
    limits: list[tuple[Message, Callable[[State, int], bool]]] = [
        (msg("A bet of all the chips is refused."), lambda s, n: n >= s.chip or -n > s.bet),
        (msg("Taking the whole bet back is refused."), lambda s, n: n > s.chip or -n >= s.bet),
        (msg("More than the chips can be bet."), lambda s, n: -n > s.bet),
        (msg("More than the bet can be taken back."), lambda s, n: n > s.chip),
        (msg("The amount is never checked."), lambda s, n: False),
    ]
    yield from (("bet.limits", message, betting(refused)) for message, refused in limits)
    no_bet = msg("The deal goes ahead with no bet.")
    yield "bet.confirm", no_bet, only_in("confirm_bet", lambda turn: turn.before._replace(step=DEAL))
    yield "steps.deal", msg("The cards go to each side in turn."), dealing(slice(0, 4, 2), slice(1, 4, 2))
    yield "steps.deal", msg("The host's cards are drawn first."), dealing(slice(2, 4), slice(0, 2))
    yield "play.bust", BUSTS_AT_21, busting_at_21
    after_a_hit = msg("The player may double after a hit.")
    yield "play.double_refused", after_a_hit, only_in("double_down", partial(as_if, has_hit=False))
    on_credit = msg("The player may double without the chips for it.")
    yield "play.double_refused", on_credit, only_in("double_down", doubling_on_credit)
    yield "payout.loss", MISSES_THE_PLAYERS_BUST, only_in("settle", partial(ignoring_bust, 0))
    yield "payout.win", MISSES_THE_HOSTS_BUST, only_in("settle", partial(ignoring_bust, 1))
    for rounded in (float, ceil):
        yield "blackjack.pays", _NOT_ROUNDED, only_in("settle", partial(paying_blackjack, rounded))


def _slips_in_effects() -> Iterator[tuple[str, Message, Misplay]]:
    def numbering(first: int, turn: Transition) -> State:
        effect = turn.expected.answer
        return turn.expected._replace(answer=effect.bit_length() - 1 + first if effect else 0)

    def falling_through(following: Effect, turn: Transition) -> State:
        state = turn.steps.after(turn.expected, "special_func", following)
        return state._replace(shown=turn.expected.shown) if state.shown == NONE else state

    def discarding(kept: slice, turn: Transition) -> State:
        return turn.expected._replace(player=turn.before.player[kept])

    def halving_exactly(turn: Transition) -> State:
        return turn.expected._replace(bet=cast(int, turn.before.bet / 2))

    by_place = msg(
        "The card's place in the list is returned, and not the effect's number: 1, 2, 4, 8 and so on."
    )
    for first in (0, 1):
        yield "special.judge", by_place, only_in("special_judge", partial(numbering, first))
    yield (
        "special.shield",
        msg("An unused shield lasts into the next round."),
        lambda turn: as_if(turn, shielded=True) if turn.spare_shield else turn.expected,
    )
    yield (
        "special.shield",
        msg("The shield is not used up when it has worked."),
        lambda turn: as_if(turn, shielded=True) if Effect.SHIELD in turn.round_effects else turn.expected,
    )
    yield (
        "special.peek",
        msg("A hit draws a new card, and not the one that was seen."),
        partial(as_if, seen=NONE),
    )
    yield (
        "special.peek",
        msg("A seen card that is number 0 is taken for no card."),
        lambda turn: as_if(turn, seen=turn.before.seen or NONE),
    )
    for message, kept in (
        (msg("The last card is always the one discarded."), slice(-1)),
        (msg("The first card is always the one discarded."), slice(1, None)),
    ):
        yield "special.discard", message, only_in(Effect.DISCARD, partial(discarding, kept))
    yield (
        "special.see_host",
        msg("The host's face-up card, host[0], is shown."),
        only_in(Effect.SEE_HOST, lambda turn: turn.expected._replace(shown=turn.before.host[0])),
    )
    unshielded = msg("Effect 16 draws its cards without regard to the shield.")
    yield "special.hit_twice", unshielded, only_in(Effect.HIT_TWICE, partial(as_if, shielded=False))
    once = msg("Effect 16 hits only once.")
    yield (
        "special.hit_twice",
        once,
        only_in(Effect.HIT_TWICE, lambda turn: turn.steps.after(turn.before, "hit")),
    )
    yield "special.half_bet", _NOT_ROUNDED, only_in(Effect.HALF_BET, halving_exactly)
    for effect, following in pairwise(Effect):
        message = msg(
            "Effect {effect} goes on into effect {following}, as when a `break` is missing.",
            effect=effect.value,
            following=following.value,
        )
        yield item_of(effect), message, only_in(effect, partial(falling_through, following))


def _drawing_21s(turn: Transition) -> State:
    before, rules = turn.before, turn.steps.rules
    player, host = standing(before.player, rules), standing(before.host, rules)
    if player.total != host.total or player.blackjack == host.blackjack:
        return turn.expected
    return turn.expected._replace(chip=before.chip + before.bet * rules.draw_returns_bet)


def _kept_hit(check: Check) -> bool:
    turn, fields = check.question
    return bool(turn.round and check.observed == values(as_if(turn, has_hit=True), fields))


def left_undone(wrong: Sequence[Check], whole: bool) -> Iterator[Pattern]:
    """A function or an effect that changes nothing, or that never changes one field."""

    def unchanged(subject: str | Effect, field: str | None, check: Check) -> bool | None:
        turn, _ = check.question
        before = turn.before._replace(shown=NONE, answer=NONE)
        left = turn.expected._replace(**{field: getattr(before, field)}) if field else before
        state = predicted(only_in(subject, lambda turn: left), check.question)
        return None if state is None else state == check.observed

    suspects: dict[tuple[str | Effect, str | None], set[str]] = defaultdict(set)
    for check in wrong:
        turn, fields = check.question
        for field in [None] if whole else (field for field in fields if not turn.agrees(field)):
            suspects[turn.effect or turn.function, field].add(check.item)
    for (subject, field), items in suspects.items():
        call = subject if isinstance(subject, str) else f"special_func({subject.value})"
        message = (
            msg("`{call}` never changes {name}.", call=call, name=field_name(field))
            if field
            else msg("`{call}` changes nothing.", call=call)
        )
        yield Pattern(items, message, partial(unchanged, subject, field))


def only_in(subject: str | Effect, misplay: Misplay) -> Misplay:
    """Only in one function, or for one effect."""
    return lambda turn: misplay(turn) if subject in (turn.function, turn.effect) else turn.expected


def as_if(turn: Transition, **fields: Any) -> State:
    """The right call, from a state that differs in these fields."""
    return turn.steps.after(turn.before._replace(**fields), turn.function, *turn.call.arguments)


def _counting(count: Count, turn: Transition) -> State:
    if turn.function not in _COUNTS_CARDS:
        return turn.expected
    return replace(turn.steps, count=count).after(turn.before, turn.function, *turn.call.arguments)


def _busting_at_21(cards: Numbers) -> int:
    return total(cards) + (total(cards) == LIMIT)


def _losing_plain_draws(turn: Transition) -> State:
    """Two blackjacks often have a line of their own."""
    both = turn.function == "settle" and standing(turn.before.host, turn.steps.rules).blackjack
    return turn.expected if both else _paying(Outcome.DRAW, 0)(turn)


def _paying(outcome: Outcome, bets: int) -> Misplay:
    def misplay(turn: Transition) -> State:
        # A bust is a loss.
        if turn.function != "settle" or max(turn.steps.winner(turn.before), Outcome.LOSS) != outcome:
            return turn.expected
        return turn.expected._replace(chip=turn.before.chip + bets * turn.before.bet)

    return misplay
