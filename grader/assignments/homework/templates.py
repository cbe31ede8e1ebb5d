"""Generates cases: the fields of a template, such as `{n = 1..9}`, and the choices that shrink them."""

import random
import re
from collections.abc import Iterable, Iterator, Sequence
from decimal import Decimal
from string import ascii_lowercase
from typing import NamedTuple

from grader.model.messages import msg

MOST_DRAWS = 200_000

_NAME = r"[A-Za-z_]\w*"
_VALUE = rf"-?[0-9]{{1,18}}(?:\.[0-9]{{1,9}})?|{_NAME}"
_AMOUNT = rf"(?:{_VALUE})(?: *\.\. *(?:{_VALUE}))?"
_PIECE = re.compile(r"\{\{|\}\}|\{([^{}]*)\}|[{}]")
_TIMES = re.compile(rf"\{{ *({_AMOUNT}) +times *\}} ?(.*)")


class Repeat(NamedTuple):
    """A list among a case's choices."""

    count_at: int  # the choice that gave its length
    starts: list[int]  # the first choice of each entry, and last the one after the list


class TemplateDraw:
    """One case being drawn. A name that one field sets holds for all those after it.

    Every choice is a whole number. Any sequence of them gives a case that the template allows, since each
    is moved into its field's range and those that are missing are 0. So a case is shrunk by its choices.
    """

    separator = " "  # between the entries of a list

    def __init__(self, source: random.Random | Iterable[int]) -> None:
        self.source = source if isinstance(source, random.Random) else iter(source)
        self.choices: list[int] = []
        self.named: dict[str, str] = {}
        self.repeats: list[Repeat] = []
        self.draws = 0
        self._chosen_at: dict[str, int] = {}  # of the names that are one choice

    def text(self, template: str) -> str:
        return "\n".join(self.lines(template.split("\n")))

    def lines(self, templates: Iterable[str]) -> Iterator[str]:
        for template in templates:
            repeated = _TIMES.fullmatch(template)
            for _ in self._entries(repeated[1]) if repeated else (0,):
                yield _PIECE.sub(self._piece, repeated[2] if repeated else template)

    def choose(self, low: int, high: int) -> int:
        source = self.source
        value = source.randint(low, high) if isinstance(source, random.Random) else next(source, 0)
        self.choices.append(max(low, min(high, value)))
        return self.choices[-1]

    def _letter(self) -> str:
        if not isinstance(self.source, random.Random):
            return ascii_lowercase[self.choose(0, len(ascii_lowercase) - 1)]
        self.choices += self.source.choices(range(len(ascii_lowercase)))
        return ascii_lowercase[self.choices[-1]]

    def _piece(self, piece: re.Match[str]) -> str:
        if piece[0] in ("{{", "}}"):
            return piece[0][0]
        if piece[1] is None:
            raise ValueError(msg("a generated case has a lone brace; write {{{{ or }}}} for a brace itself"))
        return self._field(piece[1].strip())

    def _field(self, field: str) -> str:
        if found := re.fullmatch(rf"({_NAME}) *= *(.+)", field):
            at = len(self.choices)
            self.named[found[1]] = value = self._field(found[2])
            self._chosen_at[found[1]] = at if list(map(str, self.choices[at:])) == [value] else -1
            return value
        if found := re.fullmatch(rf"({_AMOUNT}) +x +(.+)", field):
            return self.separator.join(self._field(found[2]) for _ in self._entries(found[1]))
        if found := re.fullmatch(rf"({_AMOUNT}) +letters", field):
            return "".join(self._letter() for _ in self._entries(found[1]))
        if "|" in field:
            return field.split("|")[self.choose(0, field.count("|"))].strip()
        if found := re.fullmatch(rf"({_VALUE}) *\.\. *({_VALUE})", field):
            return self._between(self._number(found[1]), self._number(found[2]), field)
        if re.fullmatch(_VALUE, field):
            return self._value(field)
        raise ValueError(
            msg(
                "{{{field}}} is not a field; write one like {{1..9}}, {{red|green}} or {{n x 0.0..1.0}}",
                field=field,
            )
        )

    def _between(self, low: Decimal, high: Decimal, field: str) -> str:
        """With as many decimal places as the ends have."""
        if low > high:
            raise ValueError(
                msg(
                    "{{{field}}} is an empty range, from {low} to {high}",
                    field=field,
                    low=str(low),
                    high=str(high),
                )
            )
        places = max(-int(end.as_tuple().exponent) for end in (low, high))
        drawn = self.choose(int(low.scaleb(places)), int(high.scaleb(places)))
        return f"{Decimal(drawn).scaleb(-places):f}"

    def _value(self, value: str) -> str:
        if not re.fullmatch(_NAME, value):
            return value
        if value not in self.named:
            raise ValueError(
                msg("no earlier field sets {value}; write one like {{{value} = 1..9}}", value=value)
            )
        return self.named[value]

    def _number(self, value: str) -> Decimal:
        if not re.fullmatch(r"-?[0-9]+(\.[0-9]+)?", text := self._value(value)):
            raise ValueError(
                msg("{value} is used as a number, but is {text}", value=value, text=repr(text[:40]))
            )
        return Decimal(text)

    def _entries(self, amount: str) -> Iterator[int]:
        """Once for each entry of a list, whose choices it notes."""
        count, starts = self._count(amount), []
        at = len(self.choices) - 1 if ".." in amount else self._chosen_at.get(amount, -1)
        for index in range(count):
            starts.append(len(self.choices))
            yield index
        if at >= 0:
            self.repeats.append(Repeat(at, [*starts, len(self.choices)]))

    def _count(self, amount: str) -> int:
        if not (text := self._field(amount)).isdecimal():
            raise ValueError(
                msg("{amount} is used as a count, but can be {text}", amount=amount, text=repr(text[:40]))
            )
        self.draws += int(text)
        if self.draws > MOST_DRAWS:
            raise ValueError(
                msg(
                    "a generated case repeats more than the limit of {limit:,} times",
                    limit=MOST_DRAWS,
                )
            )
        return int(text)


def smaller_choices(choices: Sequence[int], repeats: Sequence[Repeat] = ()) -> Iterator[Sequence[int]]:
    """The boldest first: fewer entries in each list, and then each choice nearer to 0."""
    yield ()
    for at in dict.fromkeys(repeat.count_at for repeat in repeats):
        # Lists that share a count lose the same entries.
        lists = [repeat.starts for repeat in repeats if repeat.count_at == at]
        length = min(map(len, lists)) - 1
        for dropped in _halves(length):
            for first in range(0, length - dropped + 1, dropped):
                gone = {each for starts in lists for each in range(starts[first], starts[first + dropped])}
                kept = (each for each in enumerate(choices) if each[0] not in gone)
                yield [value - dropped * (index == at) for index, value in kept]
    for at, value in enumerate(choices):
        before, after = choices[:at], choices[at + 1 :]
        for step in _halves(abs(value)):
            nearer = value - step if value > 0 else value + step
            yield [*before, nearer, *after]
            # It may be a count that `repeats` does not tell of.
            if not repeats and step in (abs(value) // 2, 1):
                yield [*before, nearer, *after[step:]]
    # A failure may need two equal values.
    for value in dict.fromkeys(each for each in choices if each and choices.count(each) > 1):
        for step in _halves(abs(value)):
            nearer = value - step if value > 0 else value + step
            yield [nearer if each == value else each for each in choices]


def _halves(number: int) -> Iterator[int]:
    while number > 0:
        yield number
        number //= 2
