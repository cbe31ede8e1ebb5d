"""Reads an adapter, fills in the defaults, and writes the header that `binding.cpp` includes."""

import re
from collections.abc import Iterable, Iterator, Mapping
from functools import cache, cached_property
from pathlib import Path
from typing import NamedTuple

from grader.assignments.seven_poker import wire
from grader.languages.c_syntax import block_end, code_only, words

KIT = Path(__file__).parent.parent / "kit"
GENERATED = "deckgrader_adapter.h"

CLASSES = ("DG_CARD", "DG_USER", "DG_AI", "DG_GAME")
CONSTANTS = ("DG_SUITS", "DG_COMBINATIONS")
# Each takes one name, or the user's and then the AIs'.
SEAT_MEMBERS = (
    "DG_NAME",
    "DG_MONEY",
    "DG_MINE",
    "DG_TABLE",
    "DG_MY_CARDS",
    "DG_MY_TABLE_CARDS",
    "DG_TABLE_TEXT",
)
OTHER_MEMBERS = ("DG_CARD_MEMBERS", "DG_CONDITION_MEMBERS", "DG_DECK", "DG_BANK")
STEPS = {
    "DG_SHUFFLE_DECK": wire.SHUFFLE_DECK,
    "DG_FIRST_DRAW": wire.FIRST_DRAW,
    "DG_VERIFY_CARDS": wire.VERIFY_CARDS,
    "DG_SHOW_TABLE": wire.SHOW_TABLE,
    "DG_DRAW": wire.DRAW,
    "DG_GO_OR_DIE": wire.GO_OR_DIE,
    "DG_SHOW_RESULT": wire.SHOW_RESULT,
}
# Written in the bodies of the course's functions, as is FORBIDDEN.
HOOKS = (*(f"{step}_AI" for step in STEPS if step != "DG_SHUFFLE_DECK"), "DG_GET_MINE")
FORBIDDEN = "DG_FORBIDDEN"
STUDENT_CALLS, CALLED_WHEN_DEAD = "DG_STUDENT_CALLS", "DG_CALLED_WHEN_DEAD"
REPEATED_STEPS = ("DG_VERIFY_CARDS", "DG_SHOW_TABLE", "DG_GO_OR_DIE")
MAY_OWE = ("DG_FIRST_DRAW", *REPEATED_STEPS)
# Each is first used at its own line of the adapter, so that a wrong type is reported there.
_PILES = (
    ("DG_GAME", "DG_DECK", 0),
    ("DG_USER", "DG_MY_CARDS", 0),
    ("DG_USER", "DG_MY_TABLE_CARDS", 0),
    ("DG_AI", "DG_MY_CARDS", -1),
    ("DG_AI", "DG_MY_TABLE_CARDS", -1),
)
_DEFINE = re.compile(r"^[ \t]*#[ \t]*define[ \t]+(\w+)(\(?)((?:\\\n|.)*)", re.MULTILINE)
_DIRECTIVE = re.compile(r"^[ \t]*#(?:\\\n|.)*", re.MULTILINE)
_HEAD = re.compile(r"(\w+)\s*\([^;{}]*\{")
_NUMBER = r"\(?\s*(-?(?:0|[1-9]\d*))\s*\)?"


class Macro(NamedTuple):
    name: str
    value: str
    line: int
    has_parameters: bool


class Definition(NamedTuple):
    name: str
    head: str
    body: str
    line: int


class Adapter:
    def __init__(self, file: str, text: str, header: str, declarations: str) -> None:
        """`declarations` is the text of `header` and of the kit's files that it includes."""
        self.file, self.text, self.header, self.declarations = file, text, header, declarations
        self.declared = words(declarations)
        self.stated = {macro.name: macro for macro in macros(text) if macro.name.startswith("DG_")}
        self.macros = {**default_macros(), **self.stated}
        self.own_hooks = _by_hook(functions(text))
        # A kit need not have every function of ours.
        self.default_hooks = {
            hook: function
            for hook, function in _by_hook(functions(_defaults())).items()
            if hook not in self.own_hooks and function.name in self.declared
        }

    def listed(self, macro: str) -> list[str]:
        value = self.macros[macro].value if macro in self.macros else ""
        return [name.strip() for name in value.split(",")] if value else []

    def function(self, macro: str) -> str:
        """The course's name for one of STEPS or HOOKS, or nothing if it has none."""
        if macro in HOOKS:
            found = self.own_hooks.get(macro) or self.default_hooks.get(macro)
            return found.name if found else ""
        return next((name for name in called_in(self.macros[macro].value) if name in self.declared), "")

    @cached_property
    def owing(self) -> list[str]:
        """The steps in which the student's function calls the course's function for the AIs."""
        return [step for step in MAY_OWE if self.function(f"{step}_AI") in self.listed(STUDENT_CALLS)]

    @cached_property
    def called_when_dead(self) -> list[str]:
        """By default those that the AIs can't do without."""
        if CALLED_WHEN_DEAD not in self.stated:
            return [step for step in REPEATED_STEPS if step in self.owing]
        return [step for step in REPEATED_STEPS if self.function(step) in self.listed(CALLED_WHEN_DEAD)]

    def generated(self) -> str:
        own_include = rf'^[ \t]*#[ \t]*include[ \t]*"(?:[^"\n]*/)?{re.escape(self.header)}"'
        text = re.sub(own_include, "", self.text, flags=re.MULTILINE)
        lines = _defaults().splitlines()
        return "\n".join(
            [
                f'#include "{self.header}"',
                *(f"#undef {name}" for name in ("game", "user", "ais", "set", "seat", "rank", "suit")),
                *(
                    f"{self._place(name)}\n#define {name} {macro.value}"
                    for name, macro in self.macros.items()
                    if name not in self.stated
                ),
                *(f"{self._place(source)}\n#define {text}" for source, text in self._derived()),
                f"{_line(1, self.file)}\n{text}\n",
                *(
                    f"{self._place(macro)}\ninline std::vector<DG_CARD> &dg_pile_{number}({owner} &dg_it) "
                    f"{{ return dg_it.{self.listed(macro)[side]}; }}"
                    for number, (owner, macro, side) in enumerate(_PILES)
                ),
                *(
                    f"{_line(1, f'the default {hook}')}\n{lines[function.line - 1]}"
                    for hook, function in self.default_hooks.items()
                ),
                "",
            ]
        )

    def _derived(self) -> Iterator[tuple[str, str]]:
        """The lists taken apart, each definition with the macro that it comes from."""
        given = constants(self.declarations)
        for macro in CONSTANTS:
            entries = (f"X({name}, {given.get(unqualified(name), name)})" for name in self.listed(macro))
            yield macro, f"{macro}_GIVEN(X) {' '.join(entries)}"
        for macro in SEAT_MEMBERS:
            if names := self.listed(macro):
                yield macro, f"DG_USER_{macro[3:]} {names[0]}"
                yield macro, f"DG_AI_{macro[3:]} {names[-1]}"
        for macro in ("DG_CARD_MEMBERS", "DG_CONDITION_MEMBERS"):
            yield from ((macro, f"{macro}_{place} {name}") for place, name in enumerate(self.listed(macro)))
        yield STUDENT_CALLS, f"DG_OWING_STEPS {_bits(self.owing)}"
        yield STUDENT_CALLS, f"DG_DEAD_STEPS {_bits(self.called_when_dead)}"

    def _place(self, macro: str) -> str:
        """So that the compiler's message names the line to mend, or the macro to add."""
        stated = self.stated.get(macro)
        return _line(stated.line, self.file) if stated else _line(1, f"the default {macro}")


@cache
def built_in() -> Adapter:
    return Adapter("adapter.h", "", "poker.h", (KIT / "cpp" / "poker.h").read_text("utf-8"))


@cache
def default_macros() -> Mapping[str, Macro]:
    return {macro.name: macro for macro in macros(_defaults())}


def called_in(code: str) -> list[str]:
    return [name for name in re.findall(r"(\w+)\s*\(", code) if name not in ("if", "for", "while", "int")]


def unqualified(name: str) -> str:
    return name.rpartition("::")[2]


@cache
def _defaults() -> str:
    return (KIT / "driver" / "cpp" / "adapter.h").read_text("utf-8")


def _by_hook(defined: Iterable[Definition]) -> dict[str, Definition]:
    return {hook: one for one in reversed(list(defined)) for hook in words(one.body) if hook in HOOKS}


def _bits(steps: Iterable[str]) -> int:
    return sum(1 << STEPS[step] for step in steps)


def _line(number: int, file: str) -> str:
    plain = re.sub(r'["\\:\n]', "_", file)
    return f'#line {number} "{plain}"'


def macros(text: str) -> Iterator[Macro]:
    code = code_only(text)
    for match in _DEFINE.finditer(code):
        value = " ".join(match[3].replace("\\\n", " ").split())
        yield Macro(match[1], value, line_at(code, match.start()), bool(match[2]))


def functions(text: str) -> Iterator[Definition]:
    """Those that the text defines."""
    code = _DIRECTIVE.sub(lambda match: "\n" * match[0].count("\n"), code_only(text))
    end = 0
    while head := _HEAD.search(code, end):
        end = block_end(code, head.end() - 1)
        yield Definition(head[1], head[0], code[head.end() : end], line_at(code, head.start()))


def constants(text: str) -> dict[str, int]:
    """Only those given once, as a decimal number or by counting on from one in an enum."""
    code = code_only(text)
    written = [(macro.name, macro.value) for macro in macros(text)]
    written += re.findall(r"\bconst(?:expr)?\b[\w\s]*?(\w+)\s*=([^;,]*);", code)
    for body in re.findall(r"\benum\b[^{};]*\{([^}#]*)\}", code):
        following = "0"
        for entry in body.split(","):
            name, _, value = (part.strip() for part in entry.partition("="))
            written.append((name, value or following))
            number = re.fullmatch(_NUMBER, value or following)
            following = str(int(number[1]) + 1) if number else "unknown"
    names = [name for name, _ in written]
    numbers = ((name, re.fullmatch(_NUMBER, value.strip())) for name, value in written)
    return {name: int(number[1]) for name, number in numbers if number and names.count(name) == 1}


def line_at(text: str, position: int) -> int:
    return text.count("\n", 0, position) + 1
