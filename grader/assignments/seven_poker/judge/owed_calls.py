"""In a course's own kit: the calls for the AIs that the student's functions owe, and a dead user's steps."""

from collections.abc import Iterable

from grader.assignments.seven_poker import wire
from grader.assignments.seven_poker.items import FUNCTIONS
from grader.assignments.seven_poker.judge.faults import HOME_ITEMS
from grader.assignments.seven_poker.judge.tally import Failure, Tally, compared
from grader.assignments.seven_poker.trace import Played, Step
from grader.model.messages import Message, msg


def judge_owed_calls(games: Iterable[Played], tally: Tally) -> None:
    for game in games:
        for index, step in enumerate(game.steps):
            if len(step.turns) == 2 and step.kind != wire.DRAW and step.kind in FUNCTIONS and not step.ending:
                _judge(game, index, step, tally)


def _judge(game: Played, index: int, step: Step, tally: Tally) -> None:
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
    tally.failed(Failure(item, game, index, summary, (counted,) if counted.wrong else (), channel=name))
