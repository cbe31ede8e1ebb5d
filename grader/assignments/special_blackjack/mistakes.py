"""Wrong ideas that are known by the states they lead to."""

from collections.abc import Callable, Hashable, Iterator
from dataclasses import replace
from functools import partial
from typing import Any

from grader.assignments.calls.blackjack import miscounts
from grader.assignments.special_blackjack.play import Transition, values
from grader.judging.misconceptions import Misconception
from grader.model.messages import Message, msg
from reference.blackjack import Count, Outcome, standing
from reference.special_blackjack.rules import Rules
from reference.special_blackjack.steps import State

Misplay = Callable[[Transition], State]


def known_mistakes(rules: Rules) -> Iterator[Misconception]:
    for item, message, count in miscounts():
        yield Misconception({item}, message, partial(_predicted, partial(_counting, count)), spreads=True)
    for item, message, misplay in _misplays(rules):
        yield Misconception({item}, message, partial(_predicted, misplay))


def _predicted(misplay: Misplay, question: tuple[Transition, tuple[str, ...]]) -> Hashable:
    turn, fields = question
    predicted = values(misplay(turn), fields)
    return None if predicted == values(turn.expected, fields) else predicted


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


def _counting(count: Count, turn: Transition) -> State:
    return replace(turn.steps, count=count).after(turn.before, turn.function, *turn.call.arguments)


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
