"""A wrong call as a finding: the hands, the game until then, and the fields side by side."""

from collections.abc import Sequence

from grader.assignments.calls.blackjack import blackjack_cards
from grader.assignments.calls.trace import are_cards
from grader.assignments.special_blackjack.play import Transition, field_text
from grader.model.findings import Comparison, Exhibit, Field, Finding, Table
from grader.model.messages import msg, verbatim

MOST_ROWS = 12
_COLUMNS = ("step", "chip", "bet", "player", "host")
_NAMES = {"saved": msg("chips saved"), "shown": msg("card shown"), "answer": msg("value returned")}


def finding_of(turns: Sequence[Transition], fields: Sequence[str]) -> Finding:
    turn = turns[-1]
    call = str(turn.call)
    exhibits: list[Exhibit] = []
    if "player" in turn.fields or turn.function == "settle":
        hands = (
            (msg("The player before the call"), turn.before.player),
            (msg("The host before the call"), turn.before.host),
        )
        exhibits += [blackjack_cards(label, cards) for label, cards in hands if cards and are_cards(cards)]
    exhibits.append(_history(turns))
    summary = verbatim(call)
    if turn.observed:
        compared = [
            Field(
                _NAMES.get(name, verbatim(name)),
                field_text(turn.expected, name),
                field_text(turn.observed, name),
                not turn.agrees(name),
            )
            for name in turn.fields
        ]
        wrong = next(
            field for name, field in zip(turn.fields, compared, strict=True) if field.wrong and name in fields
        )
        summary = msg(
            "After {call}, {name} is {observed} but should be {expected}.",
            call=call,
            name=wrong.name,
            observed=wrong.observed,
            expected=wrong.expected,
        )
        if turn.before.shielded and not turn.agrees("player"):
            summary = msg("{summary} Effect 1 was still in force.", summary=summary)
        exhibits.append(Comparison(msg("After {call}", call=call), tuple(compared)))
    return Finding(summary, tuple(exhibits))


def _history(turns: Sequence[Transition]) -> Table:
    rows = [
        (
            str(turn.call),
            *(
                field_text(turn.observed, name) if turn.observed and name in turn.fields else ""
                for name in _COLUMNS
            ),
        )
        for turn in turns[-MOST_ROWS:]
    ]
    header = (msg("Call"), *map(verbatim, _COLUMNS))
    return Table(msg("Your game, after each call"), header, tuple(rows), len(rows) - 1)
