"""A game: which functions each button sets off."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

from reference.numbered_cards import Numbers, rest_of_pack
from reference.special_blackjack.rules import NONE, Rules
from reference.special_blackjack.steps import BET, CHECK, DEAL, END, PLAY, SETTLE, START, State, Steps

# The step in which each button works, and its function.
BUTTONS = {
    "bet": (BET, "add_bet"),
    "deal": (BET, "confirm_bet"),
    "hit": (PLAY, "hit"),
    "double": (PLAY, "double_down"),
    "stand": (PLAY, "stand"),
    "again": (END, "play_again"),
    "quit": (END, "quit_game"),
}
AUTOMATIC = {START: "start", DEAL: "deal", CHECK: "check_blackjack", SETTLE: "settle"}


class Press(NamedTuple):
    button: str
    amount: int = 0

    def __str__(self) -> str:
        return f"bet {self.amount}" if self.button == "bet" else self.button


class Round(NamedTuple):
    cards: Numbers  # the top of the deck
    presses: tuple[Press, ...]
    pick: int = 0

    @property
    def deck(self) -> Numbers:
        return self.cards + rest_of_pack(self.cards)


@dataclass(frozen=True)
class Plan:
    rounds: tuple[Round, ...]
    specials: Numbers
    saved: int = NONE

    def steps(self, number: int, rules: Rules) -> Steps:
        return Steps(rules, self.rounds[number].deck, self.specials, self.rounds[number].pick)


class Move(NamedTuple):
    round: int
    function: str
    arguments: Numbers
    before: State
    after: State


def play(plan: Plan, rules: Rules) -> Iterator[Move]:
    state = State(saved=plan.saved)
    for number, this_round in enumerate(plan.rounds):
        table = _Table(plan.steps(number, rules), number, state._replace(drawn=0))
        yield from table.advance()
        for press in this_round.presses:
            yield from table.press(press)
        state = table.state


@dataclass
class _Table:
    steps: Steps
    number: int
    state: State

    def call(self, function: str, *arguments: int) -> Move:
        before, self.state = self.state, self.steps.after(self.state, function, *arguments)
        return Move(self.number, function, arguments, before, self.state)

    def advance(self) -> Iterator[Move]:
        for step, function in AUTOMATIC.items():
            if self.state.step == step:
                yield self.call(function)

    def press(self, press: Press) -> Iterator[Move]:
        step, function = BUTTONS[press.button]
        if self.state.step != step:
            return
        held = len(self.state.player)
        yield self.call(function, press.amount) if press.button == "bet" else self.call(function)
        while press.button == "hit" and self.state.step == PLAY and len(self.state.player) > held:
            held = len(self.state.player)
            yield self.call("special_judge")
            if self.state.answer:
                yield self.call("special_func", self.state.answer)
            if not self.steps.rules.chained_effects:
                break
        yield from self.advance()
