"""A wrong call as a finding: the hands, the game until then, and the fields side by side."""

from collections.abc import Sequence

from grader.assignments.calls.blackjack import blackjack_cards
from grader.assignments.calls.patterns import Codes, in_words
from grader.assignments.calls.trace import are_cards
from grader.assignments.special_blackjack.play import Transition, field_text
from grader.model.findings import Comparison, Exhibit, Field, Finding, Table
from grader.model.messages import Message, Text, msg, verbatim
from reference.special_blackjack.steps import BET, CHECK, DEAL, END, PLAY, SETTLE, START, State

MOST_ROWS = 12
_COLUMNS = ("step", "chip", "bet", "player", "host")
_CODES: dict[str, Codes] = {
    "step": {
        START: msg("before the start"),
        BET: msg("betting"),
        DEAL: msg("dealing"),
        CHECK: msg("looking for a blackjack"),
        PLAY: msg("the player's turn"),
        SETTLE: msg("paying"),
        END: msg("again or quit"),
    },
    "answer": {0: msg("no special card")},
}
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
                field_name(name),
                _in_words(turn.expected, name),
                _in_words(turn.observed, name),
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


def field_name(field: str) -> Message:
    return _NAMES.get(field, verbatim(field))


def _in_words(state: State, field: str) -> Text:
    return in_words(getattr(state, field), _CODES[field]) if field in _CODES else field_text(state, field)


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
