"""A wrong call as a finding, and as a line of a replay."""

from collections.abc import Collection, Iterator, Sequence
from typing import cast

from grader.assignments.calls.poker import title_of
from grader.assignments.calls.trace import are_cards, shown
from grader.assignments.draw_poker.attribution import Aspect, aspects
from grader.assignments.draw_poker.play import (
    SEATS,
    DrawState,
    DrawTurn,
    after_call,
    call_text,
    expected_after,
    line,
    outcome_text,
)
from grader.judging.checks import Check
from grader.model.findings import Cards, Exhibit, Finding, Table
from grader.model.messages import Message, joined, msg, verbatim
from reference.draw_poker.game import hand_of
from reference.draw_poker.rules import Rules
from reference.numbered_cards import name_of, names_of, rest_of_pack

MOST_ROWS = 10


def finding_of(turns: Sequence[DrawTurn], aspect: Aspect, rules: Rules) -> Finding:
    turn = turns[-1]
    assert aspect.complaint
    exhibits = [*_hands_shown(turn, aspect, rules)]
    if turn.round or turn.call.function in ("betOne", "pay", "change"):
        exhibits.append(_history(turns))
    return Finding(aspect.complaint, tuple(exhibits))


def line_asked_for(turn: DrawTurn, rules: Rules) -> Message:
    broken = [aspect for aspect in aspects(turn, rules) if aspect.complaint]
    if turn.after and not broken:
        return line(turn.call, turn.after)
    if broken and turn.dealt and turn.call.function not in ("load", "lay", "deal", "change"):
        state = turn.before if turn.call.function in ("betOne", "pay") else turn.dealt
        return line(turn.call, expected_after(turn.call, state, rules))
    # Where chance decides, there is no one right line.
    complaints = [aspect.complaint for aspect in broken if aspect.complaint and turn.after]
    return after_call(turn.call, joined(("[", joined(complaints or [msg("returns")], " "), "]"), ""))


def _hands_shown(turn: DrawTurn, aspect: Aspect, rules: Rules) -> Iterator[Exhibit]:
    function = turn.call.function
    marked = tuple(map(name_of, aspect.marked))

    def row(label: Message, state: DrawState, seat: str, titled: bool) -> Iterator[Cards]:
        cards = getattr(state, seat)
        if cards and are_cards(cards):
            title = title_of(hand_of(cards, rules).category) if titled else None
            yield Cards(label, tuple(map(name_of, cards)), marked, caption=title)

    for seat in SEATS:
        if function in ("judge", f"{seat}.check") and turn.dealt:
            yield from row(
                verbatim(f"{seat}.value = {shown(getattr(turn.dealt, seat))}"), turn.dealt, seat, True
            )
        if function == "change":
            yield from row(msg("{seat}, before", seat=seat), turn.before, seat, False)
        if function in ("deal", "change") and turn.after:
            yield from row(msg("{seat}, after", seat=seat), turn.after, seat, False)


def narrow_spread(check: Check) -> Finding:
    count, seen = cast(tuple[int, Collection[int]], check.observed)
    summary = msg(
        "Of {count} cards that {call} dealt, only {different} were different.",
        count=count,
        call=f"{check.function}()",
        different=len(seen),
    )
    never = Cards(msg("Never dealt"), tuple(names_of(rest_of_pack(seen)).split()))
    return Finding(summary, (never,))


def _history(turns: Sequence[DrawTurn]) -> Table:
    rows = [
        (call_text(turn.call), outcome_text(turn.call, turn.after) if turn.after else "")
        for turn in turns[-MOST_ROWS:]
    ]
    return Table(msg("Your game, after each call"), (msg("Call"), msg("Outcome")), tuple(rows), len(rows) - 1)
