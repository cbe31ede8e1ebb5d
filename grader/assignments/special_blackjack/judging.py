"""Plays the games and turns each call into checks."""

from collections import Counter
from collections.abc import Collection, Hashable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial
from itertools import takewhile

from grader.assignments.calls.blackjack_items import blackjack_cards
from grader.assignments.calls.caller import Caller
from grader.assignments.calls.tally import Check, owner
from grader.assignments.calls.trace import Call, Case, are_cards
from grader.assignments.special_blackjack.attribution import aspects, item_of
from grader.assignments.special_blackjack.cases import Game
from grader.assignments.special_blackjack.decks import deck_of
from grader.assignments.special_blackjack.walking import Turn, field_text, game_case, scene_case, walk
from grader.judging.assignment import Rule
from grader.model.findings import Comparison, Exhibit, Field, Finding, Table
from grader.model.messages import msg, verbatim
from reference.special_blackjack.game import Move, Plan, play
from reference.special_blackjack.rules import NONE, Effect, Rules, special_array
from reference.special_blackjack.steps import PLAY, State

MOST_SCENES = 25  # for one item, from one kind of game
MOST_ROWS = 12
_COLUMNS = ("step", "chip", "bet", "player", "host")
_NAMES = {"saved": msg("chips saved"), "shown": msg("card shown"), "answer": msg("value returned")}


class Judge:
    def __init__(
        self, rules: Rules, caller: Caller, games: Sequence[Game], items: Mapping[str, Rule]
    ) -> None:
        self.rules, self.caller, self.games, self.items = rules, caller, games, items

    def checks(self) -> Iterator[Check]:
        return self._checks([(plan, game_case(kind, plan)) for kind, plan in self.games])

    def second_chance(self, blocked: Collection[str]) -> Iterator[Check]:
        """The calls that the student's own games never reached, each from the reference's state."""
        scenes = []
        taken: Counter[tuple[str, str]] = Counter()
        for kind, plan in self.games:
            moves = [move for move in play(plan, self.rules) if not move.round]
            for index, turn in enumerate(reference_turns(plan, moves, self.rules)):
                wanted = {owner(rests_on, self.items) for _, rests_on in aspects(turn)}
                wanted |= {item_of(turn.effect)} if turn.effect else set()
                wanted = {name for name in wanted if name in blocked and taken[name, kind] < MOST_SCENES}
                if wanted and _can_be_laid_out(turn):
                    taken.update((name, kind) for name in wanted)
                    scenes.append((plan, scene_case(plan, _scene(moves[index:]))))
        return self._checks(scenes)

    def _checks(self, games: Sequence[tuple[Plan, Case]]) -> Iterator[Check]:
        for (plan, case), calls in zip(games, self.caller.run([case for _, case in games]), strict=True):
            turns = list(walk(plan, calls, self.rules))
            for index, turn in enumerate(turns):
                for fields, rests_on in aspects(turn):
                    yield Check(
                        rests_on,
                        turn.function,
                        all(map(turn.agrees, fields)),
                        _answer(turn, fields),
                        10 * index + len(rests_on),
                        partial(self._finding, plan, case, turns[: index + 1], fields),
                        derails=not turn.agrees("step")
                        or index == len(turns) - 1
                        or "special.judge" in rests_on,
                        question=(turn, fields),
                        observed=turn.observed and values(turn.observed, fields),
                    )

    def _finding(self, plan: Plan, case: Case, turns: Sequence[Turn], fields: Sequence[str]) -> Finding:
        turn = turns[-1]
        call = str(turn.call)
        exhibits: list[Exhibit] = []
        if "player" in turn.fields or turn.function == "settle":
            hands = (
                (msg("The player before the call"), turn.before.player),
                (msg("The host before the call"), turn.before.host),
            )
            exhibits += [
                blackjack_cards(label, cards) for label, cards in hands if cards and are_cards(cards)
            ]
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
                field
                for name, field in zip(turn.fields, compared, strict=True)
                if field.wrong and name in fields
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
        if all(each.function != "special_judge" for each in turns):
            plan = replace(plan, specials=special_array({}))
        finding = Finding(summary, tuple(exhibits), replay=deck_of(plan, turn.round + 1).on_one_line())
        return self.caller.with_fault(finding, case, turn.call)


def values(state: State, fields: Sequence[str]) -> tuple[object, ...]:
    return tuple(getattr(state, field) for field in fields)


def _answer(turn: Turn, fields: Sequence[str]) -> Hashable:
    """Leaving things as they are is one answer, and the one that an empty function gives."""
    if turn.function == "special_judge":
        return turn.expected.answer
    after = values(turn.expected, fields)
    return () if after == values(turn.before, fields) else (turn.before, after)


def reference_turns(plan: Plan, moves: Sequence[Move], rules: Rules) -> Iterator[Turn]:
    steps = [plan.steps(number, rules) for number in range(len(plan.rounds))]
    for number, function, arguments, before, after in moves:
        yield Turn(
            number, steps[number], Call(function, arguments), function, before, after, after, frozenset()
        )


def _can_be_laid_out(turn: Turn) -> bool:
    """Not if it depends on what the student's code remembers."""
    before = turn.before
    return (
        not before.shielded
        and before.seen == NONE
        and not (before.has_hit and turn.function == "double_down")
    )


def _scene(moves: Sequence[Move]) -> list[Move]:
    """A shield and a peek show in the moves that follow them."""
    if moves[0].function != "special_func" or moves[0].arguments[0] not in (Effect.SHIELD, Effect.PEEK):
        return [moves[0]]
    rest = takewhile(lambda move: move.before.step == PLAY and move.function != "special_func", moves[1:])
    return [moves[0], *(move for move in rest if move.function in ("hit", "stand"))]


def _history(turns: Sequence[Turn]) -> Table:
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
