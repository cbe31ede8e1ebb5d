"""Puts rules and findings, which are written in the built-in kit's names, into the course's."""

import re
from collections.abc import Mapping
from dataclasses import replace
from typing import Any, TypeVar, cast

import msgspec

from grader.assignments.seven_poker.judge.faults import HOME_ITEMS
from grader.assignments.seven_poker.own_kit import adapter as terms
from grader.assignments.seven_poker.own_kit.adapter import Adapter, built_in
from grader.judging.assignment import Rule
from grader.model.findings import Diff, Examination, Field
from grader.model.messages import Message, msg, say, verbatim

T = TypeVar("T")
# Here `name` is a seat's, and elsewhere a Condition's.
_OF_SEATS = ("money", "series")
# It quotes the student's header, which is in the course's names already.
_HEADER = "fair_play.header"


class Naming:
    def __init__(self, adapter: Adapter) -> None:
        self.adapter, ours = adapter, built_in()

        def paired(*macros: str) -> dict[str, str]:
            return {
                a: b for each in macros for a, b in zip(ours.listed(each), adapter.listed(each), strict=False)
            }

        functions = {ours.function(each): adapter.function(each) for each in (*terms.STEPS, *terms.HOOKS)}
        self.constants = paired(*terms.CONSTANTS)
        of_seats = {**paired(*terms.SEAT_MEMBERS, "DG_DECK", "DG_BANK"), **functions}
        self.of_seats = {old: new for old, new in of_seats.items() if new and new != old}
        self.of_hands = {**self.of_seats, **paired("DG_CONDITION_MEMBERS")}

    def items(self, items: Mapping[str, Rule]) -> dict[str, Rule]:
        texts = {item: rule.text for item, rule in items.items()}
        for step in self.adapter.owing:
            item, function = HOME_ITEMS[terms.STEPS[step]], built_in().function(step)
            texts[item] = msg(
                "{rule} `{function}` also calls `{name}`, once.",
                rule=texts[item],
                function=function,
                name=f"{function}_AI",
            )
        return {
            item: replace(rule, title=self._of_item(item, rule.title), text=self._of_item(item, texts[item]))
            for item, rule in items.items()
        }

    def examination(self, examination: Examination) -> Examination:
        verdicts = {item: self._of_item(item, verdict) for item, verdict in examination.verdicts.items()}
        rest = self._walk(msgspec.structs.replace(examination, verdicts={}), self.of_seats)
        return cast(Examination, msgspec.structs.replace(rest, verdicts=verdicts))

    def narration(self, diff: Diff) -> Diff:
        return cast(Diff, self._walk(diff, self.of_seats))

    def _of_item(self, item: str, value: T) -> T:
        names = self.of_seats if item.startswith(_OF_SEATS) else self.of_hands
        return value if item == _HEADER else cast(T, self._walk(value, names))

    def _walk(self, value: object, names: Mapping[str, str]) -> Any:
        if isinstance(value, Message):
            quoted = set(re.findall(r"\w+", " ".join(re.findall("`[^`]*`", value.say()))))
            return Message(
                value.text, value.values, {old: new for old, new in names.items() if old in quoted}
            )
        if isinstance(value, Field) and value.name.text == verbatim("").text:
            member = value.name.say()
            sides = (value.expected, value.observed)
            expected, observed = (self.constants.get(say(side), side) for side in sides)
            return Field(verbatim(self.of_hands.get(member, member)), expected, observed, value.wrong)
        if isinstance(value, msgspec.Struct):
            return type(value)(*(self._walk(each, names) for each in msgspec.structs.astuple(value)))
        return tuple(self._walk(each, names) for each in value) if isinstance(value, tuple) else value
