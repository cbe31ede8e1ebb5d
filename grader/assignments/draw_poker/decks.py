"""Deck files: rounds that the program deals, or whose hands are laid out."""

from typing import Annotated

from msgspec import Meta, Struct

from grader.assignments.calls.trace import Case, command
from grader.judging.assignment import Deck
from grader.model.messages import msg
from reference.numbered_cards import Numbers, parse_numbers
from reference.western_poker import HAND_SIZE

Place = Annotated[int, Meta(ge=0, lt=HAND_SIZE)]


class DrawRound(Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True):
    user: str = ""  # if both hands are absent, `deal` deals them
    dealer: str = ""
    bet: Annotated[int, Meta(ge=0, le=100)] = 0
    change: tuple[Place, ...] | None = None
    change_again: bool = False
    draws: str = ""  # what the reference takes from the deck first

    def __post_init__(self) -> None:
        parse_numbers(f"{self.user} {self.dealer} {self.draws}")
        if {len(cards) for cards in self.hands()} not in ({0}, {HAND_SIZE}):
            raise ValueError(msg("give five cards each to `user` and `dealer`, or leave both out"))

    def hands(self) -> tuple[Numbers, Numbers]:
        return parse_numbers(self.user), parse_numbers(self.dealer)

    def exchanges(self) -> list[Numbers]:
        if self.change is None:
            return []
        places = tuple(sorted(set(self.change)))
        return [places, places or tuple(range(HAND_SIZE))] if self.change_again else [places]

    def commands(self) -> list[str]:
        user, dealer = self.hands()
        return [
            command("lay", *user, *dealer) if user else "deal",
            *["betOne"] * self.bet,
            *(command("change", *places) for places in self.exchanges()),
            *("user.check", "dealer.check", "judge", "pay"),
        ]


class DrawDeck(Deck, frozen=True, kw_only=True):
    money: Annotated[int, Meta(ge=0, le=1_000_000)] = 100
    shuffle: Annotated[int, Meta(ge=0, lt=2**31)] = 0  # picks the random numbers that the program gets
    rounds: tuple[DrawRound, ...]

    def __post_init__(self) -> None:
        if not self.rounds:
            raise ValueError(msg("`rounds` needs at least one round"))

    def case(self, kind: str) -> Case:
        commands = [
            command("new", self.shuffle, self.money),
            *(c for each in self.rounds for c in each.commands()),
        ]
        return Case("laid out" if self.rounds[0].user else "dealt", kind, tuple(commands))
