"""Who wins in `show_result`, and whether that seat is paid the bank."""

from collections.abc import Iterable, Sequence
from functools import lru_cache
from typing import Literal, NamedTuple

from grader.assignments.seven_poker import wire
from grader.assignments.seven_poker.codes import CACHED, condition_of, decode
from grader.assignments.seven_poker.judge.checks import CheckLog, Failure, compared
from grader.assignments.seven_poker.output.reading import OutputReader
from grader.assignments.seven_poker.trace import Step, TracedGame
from grader.model.messages import Message, msg
from reference.seven_poker.hands import Combination, Strength, showdown_strength
from reference.seven_poker.rules import SEATS, USER, Rules

CATEGORY, NUMBER, SECOND_PAIR = "showdown.category", "showdown.number", "showdown.second_pair"
SUIT, STRAIGHT, LIVING = "showdown.suit", "showdown.straight", "showdown.living"
USER_CONTENDS, AIS_CONTEND = "user contends", "AIs contend"
ALONE, USER_WINS, AI_WINS = "alone", "user wins", "AI wins"
ANNOUNCEMENTS_TRIED = 60

Witness = Literal["either", "payment", "announcement"]


class Showdown(NamedTuple):
    game: TracedGame
    at: int
    before: Step
    winner: int
    runner_up: int | None
    chosen: int | None  # the student's winner
    paid: int | None  # the one seat that gained

    def deciding_item(self, rival: int) -> str:
        hands = self.before.hands
        return (
            item_between(hands[self.winner], hands[rival], self.game.rules)
            if rival in self.before.living
            else LIVING
        )


def is_wrong_winner(failure: Failure) -> bool:
    return failure.channel in (USER_CONTENDS, AIS_CONTEND)


def item_between(hand: bytes, other_hand: bytes, rules: Rules) -> str:
    """The rule that parts two hands."""
    one, other = condition_of(hand, rules.ace_low_straight), condition_of(other_hand, rules.ace_low_straight)
    if one.name != other.name:
        return CATEGORY
    if one.num != other.num:
        return NUMBER
    if one.pair != other.pair:
        return SECOND_PAIR
    return STRAIGHT if one.name == Combination.STRAIGHT else SUIT


@lru_cache(CACHED)
def strength(hand: bytes, rules: Rules) -> Strength:
    return showdown_strength(cards, rules) if (cards := decode(hand)) else (0, 0, 0, 0)


def showdowns_in(
    games: Iterable[TracedGame], rules: Rules, reader: OutputReader, witness: Witness = "either"
) -> list[Showdown]:
    found = []
    for game in games:
        at, after = game.length - 1, game.last
        if after.kind != wire.SHOW_RESULT or not (before := game.step(at - 1)).living:
            continue
        hands = before.hands
        winner, *others = sorted(before.living, key=lambda seat: strength(hands[seat], rules), reverse=True)
        chosen = paid = _paid(before, after)
        if witness == "announcement" or (chosen != winner and witness == "either"):
            # Naming the right seat and paying another is a fault in the payment.
            named = reader.announced(game.printed(at))[0]
            if chosen is None or named == winner or (named is not None and witness == "announcement"):
                chosen = named
        found.append(Showdown(game, at, before, winner, others[0] if others else None, chosen, paid))
    return found


def best_witness(showdowns: Sequence[Showdown], reader: OutputReader) -> Witness:
    """Which tells the student's winner, if the payment or the announcement has a fault of its own."""
    rightly = [one for one in showdowns if one.paid == one.winner]
    if len(rightly) == len(showdowns):
        return "either"
    tried = rightly[-ANNOUNCEMENTS_TRIED:]
    misnamed = sum(reader.announced(one.game.printed(one.at))[0] not in (one.winner, None) for one in tried)
    if misnamed > len(tried) / 10:
        return "payment"
    misdirected = (one for one in showdowns if one.paid not in (one.winner, None))
    return "announcement" if any(one.chosen == one.winner for one in misdirected) else "either"


def _paid(before: Step, after: Step) -> int | None:
    paid = [seat for seat, gain in enumerate(_gains(before, after)) if gain > 0]
    return paid[0] if len(paid) == 1 else None


def judge_showdowns(showdowns: Iterable[Showdown], rules: Rules, log: CheckLog) -> None:
    for showdown in showdowns:
        game, at, before, winner, runner_up, chosen, _ = showdown
        after, living = game.last, before.living
        if not after.ending:
            _judge_payment(showdown, after, log)
        # A call that was cut short is charged for that, but a right winner still shows that the rule works.
        if chosen is None or chosen not in SEATS or (after.ending and chosen != winner):
            continue
        if chosen != winner:
            item, seats = showdown.deciding_item(chosen), (winner, chosen)
            fields = (compared(msg("winning seat"), winner, chosen),)
            summary = _wrong_winner(item, winner, chosen)
            log.failed(Failure(item, game, at, summary, fields, seats, _channel(seats)))
            continue
        if runner_up is not None:
            log.passed(
                showdown.deciding_item(runner_up), game, after.aid, winner, _channel((winner, runner_up))
            )
        hands = before.hands
        best = game.condition_of(hands[winner])
        if any(game.condition_of(hands[seat]) > best for seat in SEATS if seat not in living):
            log.passed(LIVING, game, after.aid, winner, _channel((winner,)))


def _channel(seats: tuple[int, ...]) -> str:
    return USER_CONTENDS if USER in seats else AIS_CONTEND


def _gains(before: Step, after: Step) -> list[int]:
    return [now - then for then, now in zip(before.money, after.money, strict=True)]


def _judge_payment(showdown: Showdown, after: Step, log: CheckLog) -> None:
    before, chosen = showdown.before, showdown.chosen
    gains = _gains(before, after)
    expected = [before.bank * (seat == (chosen if chosen in SEATS else showdown.winner)) for seat in SEATS]
    situation = ALONE if len(before.living) == 1 else USER_WINS if chosen == USER else AI_WINS
    if gains == expected:
        log.passed("money.payout", showdown.game, after.aid, chosen, situation)
        return
    if any(gains):
        summary = msg(
            "`show_result` must move the whole bank, {bank}, to the winner alone.", bank=before.bank
        )
    else:
        summary = msg("`show_result` pays nobody.")
    fields = tuple(
        compared(
            msg("money of seat {seat}", seat=seat), before.money[seat] + expected[seat], after.money[seat]
        )
        for seat in SEATS
    )
    log.failed(Failure("money.payout", showdown.game, showdown.at, summary, fields, before.living, situation))


def _wrong_winner(item: str, winner: int, chosen: int) -> Message:
    reasons = {
        CATEGORY: msg("its combination is higher"),
        NUMBER: msg("its number is higher"),
        SECOND_PAIR: msg("the higher pairs are equal, and the rule on second pairs decides"),
        SUIT: msg("the numbers are equal, and its suit is higher"),
        STRAIGHT: msg("the straights are equal, and the deciding card's suit is higher"),
        LIVING: msg("a seat that has died can't win"),
    }
    return msg(
        "Seat {chosen} is given the game, but seat {winner} wins: {reason}.",
        chosen=chosen,
        winner=winner,
        reason=reasons[item],
    )
