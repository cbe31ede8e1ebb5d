"""What goes to a driver and what comes back.

A driver reads one case a line: commands with `;` between them, each a name and whole numbers. It answers
with lines that start with `MARK`, so that nothing a student prints can be taken for one:

    .                   a case begins
    >hit 1 2            a function of the student's is called, with these arguments
    =[4, 90]            it returned; the JSON is its value, or the state that it left
    !["hang", "..."]    it did not, and the case is over; with the language's own report
"""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, NamedTuple

import msgspec

from reference.numbered_cards import PACK, Numbers

MARK = b"\x1edeckgrader "
LOADING = "load"  # stands for a function while the student's file is run from top to bottom
_MOST_DEPTH = 4
_MOST_SHOWN = 120


@dataclass(frozen=True)
class Case:
    """It runs on a freshly loaded program."""

    subject: str  # the function, or the kind of game, that it is about
    group: str  # cases of a group are alike, so that if one hangs the others probably would
    commands: tuple[str, ...]


class Fault(NamedTuple):
    kind: str  # throw, exit, hang, signal, or the sandbox's ending
    report: str = ""


class Call(NamedTuple):
    function: str
    arguments: Numbers = ()
    value: Any = None
    fault: Fault | None = None

    def __str__(self) -> str:
        return f"{self.function}({', '.join(map(str, self.arguments))})"


UNFINISHED = Fault("unfinished")


def command(name: str, *numbers: int) -> str:
    return " ".join([name, *map(str, numbers)])


def counted(*lists: Iterable[int]) -> list[int]:
    """Several lists as one, each after its length."""
    return [number for each in map(tuple, lists) for number in (len(each), *each)]


def encode(cases: Iterable[Case]) -> bytes:
    return "".join(";".join(case.commands) + "\n" for case in cases).encode()


def decode(output: bytes) -> list[list[Call]]:
    """The calls of each case begun. One that the process did not outlive has the fault `UNFINISHED`."""
    cases: list[list[Call]] = []
    for piece in output.split(MARK)[1:]:
        line, complete, _ = piece.partition(b"\n")
        try:
            if complete:
                _read(line[:1], line[1:], cases)
        except (ValueError, TypeError, IndexError, RecursionError, msgspec.DecodeError):
            continue
    return [[call for call in calls if call.function != LOADING or call.fault] for calls in cases]


def _read(kind: bytes, rest: bytes, cases: list[list[Call]]) -> None:
    if kind == b".":
        cases.append([])
    elif kind == b">":
        function, *arguments = rest.decode().split()
        cases[-1].append(Call(function, tuple(map(int, arguments)), fault=UNFINISHED))
    elif kind == b"=":
        cases[-1][-1] = Call(*cases[-1][-1][:2], _plain(msgspec.json.decode(rest), _MOST_DEPTH))
    elif kind == b"!":
        cases[-1][-1] = Call(
            *cases[-1][-1][:2], fault=Fault(*msgspec.json.decode(rest, type=tuple[str, str]))
        )


def _plain(value: object, depth: int) -> object:
    """Hashable, and with a whole number as an int, however the language held it."""
    if type(value) is int or value is None:
        return value
    if isinstance(value, list):
        return tuple([_plain(each, depth - 1) for each in value]) if depth else "..."
    if isinstance(value, bool) or (isinstance(value, float) and value.is_integer()):
        return int(value)
    if isinstance(value, str) and re.fullmatch(r"-?[0-9]{1,9}", value):
        return int(value)
    return value if isinstance(value, str | float) else msgspec.json.encode(value).decode()


def shown(value: object) -> str:
    text = msgspec.json.encode(value).decode().replace(",", ", ")
    return text if len(text) <= _MOST_SHOWN else text[:_MOST_SHOWN] + "..."


def are_cards(value: object) -> bool:
    return isinstance(value, tuple) and all(type(card) is int and card in PACK for card in value)
