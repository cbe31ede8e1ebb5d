"""Deck files: each round's cards and the buttons pressed."""

import re
from typing import Annotated

from msgspec import Meta, Struct

from grader.judging.assignment import Deck
from grader.model.messages import msg
from reference.numbered_cards import name_of, names_of, parse_numbers
from reference.special_blackjack.game import BUTTONS, Plan, Press, Round
from reference.special_blackjack.rules import NONE, Effect, Rules, special_array

MOST_HITS = 20  # so that a round can't empty the deck


class BlackjackRound(Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True):
    cards: str
    buttons: str
    discard: Annotated[int, Meta(ge=0, le=51)] = 0

    def __post_init__(self) -> None:
        if sum(press.button == "hit" for press in self.round().presses) > MOST_HITS:
            raise ValueError(msg("a round has at most {limit} hits", limit=MOST_HITS))

    def round(self) -> Round:
        presses = tuple(_press(text.strip()) for text in self.buttons.split(",") if text.strip())
        return Round(parse_numbers(self.cards), presses, self.discard)


class BlackjackDeck(Deck, frozen=True, kw_only=True):
    saved: Annotated[int, Meta(ge=0, le=1_000_000)] | None = None
    specials: dict[Effect, str] | None = None  # if absent, the rubric's `special_cards`
    rounds: tuple[BlackjackRound, ...]

    def __post_init__(self) -> None:
        if not self.rounds:
            raise ValueError(msg("`rounds` needs at least one round"))
        names = (self.specials or {}).values()
        parse_numbers(" ".join(names))
        if any(len(parse_numbers(name)) != 1 for name in names):
            raise ValueError(msg("`specials` gives one card to an effect, as in {{16: S5}}"))

    def plan(self, rules: Rules) -> Plan:
        own = special_array(
            {effect: parse_numbers(name)[0] for effect, name in (self.specials or {}).items()}
        )
        return Plan(
            tuple(each.round() for each in self.rounds),
            parse_numbers(rules.special_cards) if self.specials is None else own,
            NONE if self.saved is None else self.saved,
        )


def deck_of(plan: Plan, rounds: int) -> BlackjackDeck:
    return BlackjackDeck(
        format=1,
        saved=None if plan.saved == NONE else plan.saved,
        specials={
            effect: name_of(card) for effect, card in zip(Effect, plan.specials, strict=True) if card != NONE
        },
        rounds=tuple(
            BlackjackRound(names_of(each.cards), ", ".join(map(str, each.presses)), each.pick)
            for each in plan.rounds[:rounds]
        ),
    )


def _press(text: str) -> Press:
    if bet := re.fullmatch(r"bet +(-?[0-9]{1,7})", text):
        return Press("bet", int(bet[1]))
    if text == "bet" or text not in BUTTONS:
        raise ValueError(
            msg(
                "{text} is no button; write bet 10, deal, hit, double, stand, again or quit, with commas",
                text=repr(text),
            )
        )
    return Press(text)
