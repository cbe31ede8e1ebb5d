"""A game as a driver's case, and its trace as calls, each from the state that the student's code left."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from grader.assignments.calls.trace import LOADING, Call, Case, are_cards, command, counted, shown
from reference.blackjack import total
from reference.numbered_cards import names_of
from reference.special_blackjack.game import Move, Plan
from reference.special_blackjack.rules import NONE, Effect, Rules
from reference.special_blackjack.steps import State, Steps

# In the order in which a driver reports them. The two hands follow.
_NUMBERS = ("step", "chip", "bet", "drawn", "saved", "shown", "answer")
# The hands matter only from the deal to the payout. When they are cleared is the student's choice.
_BETWEEN_ROUNDS = ("start", "add_bet", "confirm_bet", "settle", "play_again", "quit_game")


@dataclass(frozen=True)
class Transition:
    """One call: what it should have left, and what it did leave."""

    round: int
    steps: Steps
    call: Call
    function: str
    before: State
    expected: State
    observed: State | None  # its fields may hold anything; None after a fault
    effects: frozenset[Effect]  # those that came earlier in the game
    round_effects: frozenset[Effect] = frozenset()  # of those, the ones in this round
    spare_shield: bool = False  # an earlier round ended with the shield up, and it has not been used since

    @property
    def fields(self) -> tuple[str, ...]:
        """Those that are compared."""
        hands = () if self.function in _BETWEEN_ROUNDS else ("player", "host")
        asked = {
            "saved": self.function == "quit_game",
            "shown": self.expected.shown != NONE,
            "answer": self.function == "special_judge",
        }
        return ("step", "chip", "bet", *hands, *(name for name in asked if asked[name]))

    @property
    def starts_in_debt(self) -> bool:
        """From a negative amount, which right play never reaches and of which the rules say nothing."""
        before = self.before
        return before.saved < NONE if self.function == "start" else min(before.chip, before.bet) < 0

    def agrees(self, field: str) -> bool:
        if self.observed is None:
            return False
        ours, theirs = getattr(self.expected, field), getattr(self.observed, field)
        if field == "player" and self.effect == Effect.DISCARD and are_cards(theirs):
            return sorted(ours) == sorted(theirs)
        return bool(ours == theirs)

    @property
    def effect(self) -> Effect | None:
        return Effect(self.call.arguments[0]) if self.function == "special_func" else None

    def corrected(self) -> State:
        """What was observed, with each wrong field put right."""
        wrong = {field: getattr(self.expected, field) for field in self.fields if not self.agrees(field)}
        return (self.observed or self.expected)._replace(**wrong)


def game_case(kind: str, plan: Plan) -> Case:
    commands = [command("table", plan.saved, *plan.specials)]
    for number, each in enumerate(plan.rounds):
        commands += [command("round", number, each.pick, *each.deck), "advance"]
        commands += (command(f"press_{press.button}", press.amount) for press in each.presses)
    return Case("game", kind, tuple(commands))


def scene_case(plan: Plan, moves: Sequence[Move]) -> Case:
    """These calls alone, from a state that is laid out for the first."""
    state, this_round = moves[0].before, plan.rounds[moves[0].round]
    commands = (
        command("table", state.saved, *plan.specials),
        command("round", moves[0].round, this_round.pick, *this_round.deck),
        command("lay", *counted((state.step, state.chip, state.bet, state.drawn), state.player, state.host)),
        *(command(move.function, *move.arguments) for move in moves),
    )
    return Case(moves[0].function, str(moves[0].arguments), commands)


def walk(plan: Plan, calls: Sequence[Call], rules: Rules) -> Iterator[Transition]:
    state, number, steps = State(saved=plan.saved), 0, plan.steps(0, rules)
    effects: frozenset[Effect] = frozenset()
    round_effects, spare_shield = effects, False
    for call in calls:
        if call.function == "round" and call.fault:
            call = Call(LOADING, fault=call.fault)  # the game could not read the student's variables
        if call.function == "round":
            number, round_effects = call.arguments[0], frozenset()
            state, steps = state._replace(drawn=0), plan.steps(number, rules)
        elif call.function == "lay" and not call.fault:
            state = _observed(call.value, state)
        elif _has_an_answer(call, state):
            function = "start" if call.function == LOADING else call.function
            expected = steps.after(state, function, *call.arguments)
            observed = None if call.fault else _observed(call.value, expected)
            turn = Transition(
                number, steps, call, function, state, expected, observed, effects, round_effects, spare_shield
            )
            yield turn
            if observed is None:
                return
            state = observed._replace(shielded=_still_shielded(turn, observed))
            spare_shield |= function == "settle" and turn.before.shielded
            spare_shield &= turn.effect != Effect.SHIELD and not _threw_a_card_away(turn, observed)
            if turn.effect:
                effects, round_effects = effects | {turn.effect}, round_effects | {turn.effect}
        else:
            return


def reference_turns(plan: Plan, moves: Sequence[Move], rules: Rules) -> Iterator[Transition]:
    steps = [plan.steps(number, rules) for number in range(len(plan.rounds))]
    for number, function, arguments, before, after in moves:
        yield Transition(
            number, steps[number], Call(function, arguments), function, before, after, after, frozenset()
        )


def values(state: State, fields: Sequence[str]) -> tuple[object, ...]:
    return tuple(getattr(state, field) for field in fields)


def _threw_a_card_away(turn: Transition, observed: State) -> bool:
    hits = turn.function in ("hit", "double_down") or turn.effect == Effect.HIT_TWICE
    return hits and are_cards(observed.player) and len(observed.player) < len(turn.expected.player)


def _still_shielded(turn: Transition, observed: State) -> bool:
    """A program that miscounts a hand uses its shield at another time: when it throws a card away."""
    hits = 2 if turn.effect == Effect.HIT_TWICE else int(turn.function == "hit")
    if hits and turn.before.shielded and are_cards(observed.player) and not turn.agrees("player"):
        kept_all = len(observed.player) >= len(turn.before.player) + hits
        return kept_all or not turn.steps.rules.shield_works_once
    return observed.shielded


def _observed(value: Any, unseen: State) -> State:
    numbers, player, host = value
    return unseen._replace(player=player, host=host, **dict(zip(_NUMBERS, numbers, strict=True)))


def _has_an_answer(call: Call, state: State) -> bool:
    """The rules say nothing of a state that is no game's."""
    if call.function in (LOADING, "start"):
        return type(state.saved) is int
    if call.function == "lay" or not all(type(number) is int for number in (state.chip, state.bet)):
        return False
    if call.function in ("add_bet", "confirm_bet", "deal", "play_again", "quit_game"):
        return True
    if not (
        are_cards(state.player) and are_cards(state.host) and min(len(state.player), len(state.host)) >= 2
    ):
        return False
    if call.function == "check_blackjack":
        return len(state.player) == len(state.host) == 2
    return call.function != "special_func" or (
        len(call.arguments) == 1 and call.arguments[0] in tuple(Effect)
    )


def field_text(state: State, field: str) -> str:
    value = getattr(state, field)
    if field in ("player", "host") and are_cards(value):
        return f"{names_of(value)} ({total(value)})" if value else "-"
    if field in ("shown", "saved") and value == NONE:
        return "-"
    return names_of([value]) if field == "shown" and are_cards((value,)) else shown(value)


def line(turn: Transition, state: State) -> str:
    fields = (f"{field} {field_text(state, field)}" for field in turn.fields)
    return f"{turn.call!s:18} {'  '.join(fields)}"
