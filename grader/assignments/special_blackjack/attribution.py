"""Which items each field of a call's outcome rests on."""

from collections.abc import Iterator
from dataclasses import replace

from grader.assignments.calls.blackjack import total_items
from grader.assignments.special_blackjack.play import Transition
from reference.blackjack import LIMIT, Outcome, total
from reference.special_blackjack.rules import NONE, Effect
from reference.special_blackjack.steps import CHECK, DEAL, PLAY, SETTLE

Aspect = tuple[tuple[str, ...], set[str]]  # fields, and the items that they rest on
_PAYOUTS = {
    Outcome.BUST: "payout.loss",
    Outcome.LOSS: "payout.loss",
    Outcome.DRAW: "payout.draw",
    Outcome.WIN: "payout.win",
    Outcome.BLACKJACK: "blackjack.pays",
}


def item_of(effect: Effect) -> str:
    return f"special.{effect.name.lower()}"


def aspects(turn: Transition) -> Iterator[Aspect]:
    in_a_round = turn.before.step in (DEAL, CHECK, PLAY, SETTLE) and turn.function != "special_judge"
    for fields, rests_on in _aspects(turn):
        if in_a_round and turn.round and not _is_refused_later(turn):
            rests_on = rests_on | {"rounds.fresh"}
        # What an earlier effect left behind may be the cause, but a right answer is no sign that it worked.
        if (
            in_a_round
            and turn.effects
            and "play.double_refused" not in rests_on
            and not all(map(turn.agrees, fields))
        ):
            rests_on = rests_on | set(map(item_of, turn.effects))
        yield fields, rests_on


def _aspects(turn: Transition) -> Iterator[Aspect]:
    before, after = turn.before, turn.expected

    def split(fields: tuple[str, ...], theirs: set[str], others: set[str]) -> Iterator[Aspect]:
        if turn.observed:
            yield fields, theirs
        # A fault is one mistake, so it can't be split.
        yield (
            tuple(field for field in turn.fields if field not in fields),
            others | (set() if turn.observed else theirs),
        )

    match turn.function:
        case "start":
            yield from split(
                ("chip",), {"chips.first_time" if before.saved == NONE else "chips.load"}, {"steps.start"}
            )
        case "quit_game":
            yield from split(("saved",), {"chips.save"}, {"steps.end"})
        case "play_again":
            yield turn.fields, {"steps.end"}
        case "add_bet":
            amount = turn.call.arguments[0]
            at_a_limit = amount >= before.chip or -amount >= before.bet
            items = {"bet.stake", *_if(amount < 0, "bet.take_back"), *_if(at_a_limit, "bet.limits")}
            yield from split(("chip",), items, items)
        case "confirm_bet":
            yield turn.fields, {"bet.confirm"}
        case "deal":
            yield turn.fields, {"steps.deal"}
        case "check_blackjack":
            yield (
                turn.fields,
                {"steps.check", *total_items(before.player), *_if(after.step == SETTLE, "blackjack.check")},
            )
        case "hit":
            yield turn.fields, _hit(turn)
        case "stand":
            peeked = _if(before.seen != NONE, item_of(Effect.PEEK))
            yield from split(("host",), {"play.host", *total_items(after.host), *peeked}, {"play.stand"})
        case "double_down" if after[:5] == before[:5]:
            yield turn.fields, {"play.double_refused"}
        case "double_down" if _is_refused_later(turn):
            limits = _if(before.chip == before.bet, "bet.limits")
            yield turn.fields, {"bet.stake", "play.double", "play.double_refused", *limits}
        case "double_down":
            own = {"play.double", *_if(before.chip == before.bet, "bet.limits", "play.double_refused")}
            cards = {"play.stand", "play.host", *_hit(turn), *total_items(after.host)}
            yield from split(("chip", "bet"), own | {"bet.stake"}, own | cards)
        # Whether a discard can leave a blackjack is open.
        case "settle" if before.has_hit and len(before.player) == 2 and total(before.player) == LIMIT:
            pass
        case "settle":
            yield from split(("chip",), _payout(turn), {"steps.settle"})
        case "special_judge":
            yield turn.fields, {"special.judge"}
        case "special_func":
            assert turn.effect
            # The shield shows nothing until a bust.
            if turn.effect != Effect.SHIELD or not all(map(turn.agrees, turn.fields)):
                betting = _if(turn.effect == Effect.ALL_IN, "bet.stake", "bet.limits")
                hitting = _hit(turn) if turn.effect == Effect.HIT_TWICE else ()
                yield turn.fields, {item_of(turn.effect), *betting, *hitting}


def _is_refused_later(turn: Transition) -> bool:
    """Not charged to the dearer `rounds.fresh`: code that never refuses would hide it, and score higher."""
    is_allowed = turn.function == "double_down" and turn.expected[:5] != turn.before[:5]
    return bool(is_allowed and turn.round and turn.observed and turn.observed[:5] == turn.before[:5])


def _if(condition: bool, *items: str) -> tuple[str, ...]:
    return items if condition else ()


def _hit(turn: Transition) -> set[str]:
    before, after = turn.before, turn.expected
    saved_by_shield = before.shielded and len(after.player) < len(before.player) + 1 + bool(turn.effect)
    ends_wrongly = turn.observed is not None and turn.agrees("player") and not turn.agrees("step")
    on_the_edge = total(after.player) >= LIMIT or saved_by_shield
    return {
        "play.hit",
        *total_items(after.player + turn.steps.deck[before.drawn : before.drawn + saved_by_shield]),
        *_if(on_the_edge or ends_wrongly, "play.bust"),
        *_if(saved_by_shield and not turn.effect, item_of(Effect.SHIELD)),
        *_if(before.seen != NONE, item_of(Effect.PEEK)),
    }


def _payout(turn: Transition) -> set[str]:
    before, rules = turn.before, turn.steps.rules
    totals = [total(before.player), total(before.host)]
    naturals = [
        points == LIMIT and len(cards) == 2 for points, cards in zip(totals, before[3:5], strict=True)
    ]
    other_reading = replace(
        turn.steps, rules=replace(rules, long_21_is_blackjack=not rules.long_21_is_blackjack)
    )
    other_chip = other_reading.settle(before).chip
    long_21 = (
        other_chip != turn.expected.chip
        and turn.observed is not None
        and turn.observed.chip in (other_chip, turn.expected.chip)
    )
    return {
        _PAYOUTS[turn.steps.winner(before)],
        *total_items(before.player + before.host),
        *_if(long_21, "blackjack.long_21"),
        *_if(all(naturals), "blackjack.both"),
        # The code that finds a bust or a blackjack is often the same as in the earlier steps.
        *_if(max(totals) >= LIMIT, "play.bust"),
        *_if(any(naturals) and not turn.agrees("chip"), "blackjack.check"),
    }
