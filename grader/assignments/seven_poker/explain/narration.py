"""The student's play of a game as text, beside what the rules ask of the same play."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence

from grader.assignments.seven_poker import wire
from grader.assignments.seven_poker.codes import condition_of, decode, listed, stored
from grader.assignments.seven_poker.items import FUNCTIONS
from grader.assignments.seven_poker.judge.showdown import Showdown
from grader.assignments.seven_poker.judge.tally import Failure
from grader.assignments.seven_poker.output.tokens import decode as decode_text
from grader.assignments.seven_poker.trace import Played, Step
from grader.model.findings import Diff
from grader.model.messages import Message
from reference.cards import RANKS, SUITS
from reference.seven_poker.hands import Combination, Condition
from reference.seven_poker.rules import USER
from reference.seven_poker.transcript import cards_line, describe, money_line, table_line, winner_line

MOST_LINES = 40  # of one call's output
_COLOUR = re.compile(r"\x1b\[[0-9;]*m")


def narrate(
    label: Message, games: Sequence[Played], failures: Iterable[Failure], showdowns: Iterable[Showdown]
) -> Diff:
    """The two sides differ only where a rule is broken, so the student's open choices show no difference."""
    failed: dict[tuple[Played, int], list[Failure]] = defaultdict(list)
    for failure in failures:
        failed[failure.game, failure.index].append(failure)
    results = {showdown.game: showdown for showdown in showdowns}
    expected: list[str] = []
    observed: list[str] = []
    for number, game in enumerate(games, 1):
        heading = [f"=== Game {number} ==="] if len(games) > 1 else []
        expected += heading
        observed += heading
        for index, step in enumerate(game.steps):
            if step.kind not in FUNCTIONS:
                continue
            own = failed[game, index]
            printed = printed_lines(game, index)
            wanted = printed
            if any(failure.section == "output" for failure in own):
                wanted = lines_wanted(step, results.get(game))
            notes = list(_notes(game.steps[index - 1], step, describe_result=not own))
            expected += [*_heading(step), *wanted, *notes, *_values(own, "expected")]
            observed += [*_heading(step), *printed, *notes, *_values(own, "observed")]
            observed += (f"# {failure.item}: {failure.summary.say()}" for failure in own)
    return Diff(label, "\n".join(expected) + "\n", "\n".join(observed) + "\n")


def printed_lines(game: Played, index: int) -> list[str]:
    lines = _COLOUR.sub("", decode_text(game.printed(index))).replace("\r\n", "\n").split("\n")
    lines = lines[:-1] if not lines[-1] else lines
    return [line[:300] for line in lines[:MOST_LINES]] + ["…"] * (len(lines) > MOST_LINES)


def lines_wanted(step: Step, showdown: Showdown | None) -> list[str]:
    if step.kind == wire.SHOW_TABLE:
        return [table_line(USER, decode(step.face_up))]
    if step.kind != wire.SHOW_RESULT or not showdown:
        return []
    hands, living = showdown.before.hands, showdown.before.living
    seat = showdown.chosen if showdown.chosen in living and showdown.chosen is not None else showdown.winner
    lines = [cards_line(one, decode(hands[one])) for one in living]
    return [*lines, winner_line(seat, condition_of(hands[seat]).name)]


def _heading(step: Step) -> list[str]:
    headings = {wire.SHUFFLE_DECK: "First cards", wire.DRAW: f"Set {step.set}", wire.SHOW_RESULT: "Result"}
    return [f"--- {headings[step.kind]} ---"] if step.kind in headings else []


def _notes(before: Step, step: Step, describe_result: bool) -> Iterator[str]:
    if step.kind == wire.SHOW_RESULT:
        for seat in before.living:
            hand = before.hands[seat]
            yield f"# seat {seat} holds {listed(hand)}: {_described(condition_of(hand))}"
    if not describe_result or step.ending:
        return
    if step.kind == wire.FIRST_DRAW:
        yield f"# my_cards: {listed(step.hand)}"
    elif step.kind == wire.DRAW:
        yield f"# dealt to {', '.join(map(str, step.turns))}; my_cards: {listed(step.hand)}"
    elif step.kind == wire.VERIFY_CARDS:
        yield f"# table: {_described(stored(step.table))}"
    elif step.kind == wire.GO_OR_DIE:
        yield "# dies" if step.name == wire.DEAD else f"# goes; money {step.user_money}, bank {step.bank}"
    elif step.kind == wire.SHOW_RESULT:
        yield money_line(step.money)


def _described(condition: Condition) -> str:
    if condition.name not in set(Combination):
        return str(tuple(condition))
    num = condition.num if condition.num in RANKS else RANKS[0]
    return describe(
        condition._replace(num=num, shape=condition.shape if condition.shape in SUITS else SUITS[0])
    )


def _values(failures: Iterable[Failure], side: str) -> Iterator[str]:
    for failure in failures:
        for field in failure.fields:
            name = field.name.say().replace("`", "")
            yield f"# {name}: {getattr(field, side) if field.wrong else field.observed}"
