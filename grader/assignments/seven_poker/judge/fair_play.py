"""Judges calls of the course's functions, changes to the AIs, and decisions that use unseen cards."""

from collections.abc import Iterable, Iterator, Sequence

from grader.assignments.seven_poker import wire
from grader.assignments.seven_poker.cases.schedule import TWIN
from grader.assignments.seven_poker.judge.checks import CheckLog, Failure, compared
from grader.assignments.seven_poker.judge.faults import HOME_ITEMS
from grader.assignments.seven_poker.trace import Step, TracedGame
from grader.assignments.seven_poker.wire import FUNCTIONS
from grader.model.findings import Field
from grader.model.messages import Message, msg
from reference.seven_poker.rules import SEATS

COURSE_FUNCTIONS = {
    wire.FIRST_DRAW_AI: "first_draw_AI",
    wire.VERIFY_CARDS_AI: "verify_cards_AI",
    wire.SHOW_TABLE_AI: "show_table_AI",
    wire.DRAW_AI: "draw_AI",
    wire.GO_OR_DIE_AI: "go_or_die_AI",
    wire.SHOW_RESULT_AI: "show_result_AI",
    wire.GET_MINE: "get_mine",
}
ALLOWED = {wire.DRAW: wire.DRAW_AI, wire.SHOW_RESULT: wire.SHOW_RESULT_AI | wire.GET_MINE}
GET_MINE, COURSE_CALLS, PEEKING = "fair_play.get_mine", "fair_play.course_calls", "fair_play.peeking"


def judge_course_calls(games: Iterable[TracedGame], log: CheckLog) -> None:
    """Call this after the deal and the money are judged: a slip charged there is not foul play as well."""
    charged = {
        (failure.game, failure.index) for failure in log.failures if failure.section in ("deal", "money")
    }
    for game in games:
        before = game.steps[0]
        for index, step in enumerate(game.steps):
            if step.kind in FUNCTIONS:
                if step.called & ~ALLOWED.get(step.kind, 0) or step.off_seat:
                    log.failures += (Failure(item, game, index, text) for item, text in _wrong_calls(step))
                if _changes_an_ai(before, step) and (game, index) not in charged:
                    summary = msg("`{function}` changes an AI's own data.", function=FUNCTIONS[step.kind])
                    log.failed(Failure(COURSE_CALLS, game, index, summary, seats=SEATS))
            before = step
        for item in (GET_MINE, COURSE_CALLS):
            log.passed(item, game, 0, None)


def _changes_an_ai(before: Step, step: Step) -> bool:
    if step.notes & wire.CHANGED_AI:
        return not step.ending
    moved = step.money_1 != before.money_1 or step.money_2 != before.money_2 or step.money_3 != before.money_3
    return moved and step.kind != wire.SHOW_RESULT


def _wrong_calls(step: Step) -> Iterator[tuple[str, Message]]:
    function = FUNCTIONS[step.kind]
    forbidden = step.called & ~ALLOWED.get(step.kind, 0)
    if forbidden & wire.LOOK_UP:
        yield (
            COURSE_CALLS,
            msg("`{function}` uses the private workings of the course's AI.", function=function),
        )
    for bit, name in COURSE_FUNCTIONS.items():
        if forbidden & bit:
            summary = msg("`{function}` calls `{name}`.", function=function, name=name)
            yield GET_MINE if bit == wire.GET_MINE else COURSE_CALLS, summary
        elif step.off_seat & bit:
            yield COURSE_CALLS, msg("`{name}` is called on players that are not at the table.", name=name)


def decisions(game: TracedGame) -> list[tuple[int, bool]]:
    """Each `go_or_die`'s place, and whether it died."""
    return [(index, step.name == wire.DEAD) for index, step in game.steps_of(wire.GO_OR_DIE)]


def twins_in(games: Sequence[TracedGame]) -> list[tuple[TracedGame, TracedGame]]:
    by_hand: dict[bytes, list[TracedGame]] = {}
    for game in games:
        if game.case.tag == TWIN and not game.earlier:
            by_hand.setdefault(game.case.hands[0], []).append(game)
    return [(twins[0], twins[1]) for twins in by_hand.values() if len(twins) > 1]


def peeking(one: TracedGame, other: TracedGame) -> Failure | None:
    for (index, died), (at, other_died) in zip(decisions(one), decisions(other), strict=False):
        step, twin = one.step(index), other.step(at)
        if step.ending or twin.ending or _visible(step) != _visible(twin):
            return None
        if died != other_died:
            summary = msg(
                "In set {set}, `go_or_die` decides differently when only cards that the user can't see "
                "are changed.",
                set=step.set,
            )
            words = {True: msg("die"), False: msg("go")}
            field = Field(
                msg("with other unseen cards, and with these"), words[other_died], words[died], True
            )
            return Failure(PEEKING, one, index, summary, (field,), SEATS, twin=other)
    return None


def _visible(step: Step) -> tuple[object, ...]:
    return step.hand, step.face_up, step.table, step.ai_tables, step.living_ais, step.aid


def judge_owed_calls(games: Iterable[TracedGame], log: CheckLog) -> None:
    for game in games:
        for index, step in enumerate(game.steps):
            if len(step.turns) == 2 and step.kind != wire.DRAW and step.kind in FUNCTIONS and not step.ending:
                _judge(game, index, step, log)


def _judge(game: TracedGame, index: int, step: Step, log: CheckLog) -> None:
    calls, early = step.turns
    # Evaluating the AIs twice leaves the game as once does.
    repeated = calls > 1 and step.kind != wire.VERIFY_CARDS
    if calls and not repeated and not early:
        return
    function = FUNCTIONS[step.kind]
    name, item = f"{function}_AI", HOME_ITEMS[step.kind]
    counted = compared(msg("calls of `{name}`", name=name), 1, calls)
    summary: Message
    if repeated:
        summary = msg("`{function}` calls `{name}` more than once.", function=function, name=name)
    elif early and step.kind == wire.FIRST_DRAW:
        summary = msg("`{name}` is called before the user's own cards have left the deck.", name=name)
    elif early:
        summary = msg("`{name}` is called before the user has decided; the user dies first.", name=name)
    elif step.name == wire.DEAD:
        summary = msg(
            "`{function}` does not call `{name}` when the user dies or has died. The AIs play on.",
            function=function,
            name=name,
        )
    else:
        summary = msg("`{function}` does not call `{name}`.", function=function, name=name)
    log.failed(Failure(item, game, index, summary, (counted,) if counted.wrong else (), channel=name))
