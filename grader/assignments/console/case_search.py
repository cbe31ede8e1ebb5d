"""New inputs for a whole program, in the search for one that catches a mutant."""

import random
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

import msgspec
from msgspec.structs import replace

from grader.assignments.console.cases import ConsoleCase, PlannedCase
from grader.assignments.homework.case_search import CaseSearch
from grader.assignments.homework.variations import Variation, fewer
from grader.formats.yaml_files import on_one_line
from grader.judging.case_search import Catch, Survivor
from grader.judging.checks import Check
from grader.model.messages import msg

if TYPE_CHECKING:
    from grader.assignments.console.assignment import Console

LONGEST_VARIED = 2000  # characters
LEAST_UNCOUNTED = 3  # fewer words than this are no list, unless a count says so
_VALUE = re.compile(r"(?P<number>(?<![\w.])-?[0-9]{1,15}(?:\.(?P<places>[0-9]{1,9}))?(?![0-9]))|[^\W\d_]+")


class ConsoleSearch(CaseSearch[PlannedCase]):
    batch = 10

    def __init__(self, assignment: "Console", survivor: Survivor, states_answers: bool) -> None:
        super().__init__(assignment, survivor, states_answers)
        self.rules = assignment.rules
        self.stated = [case for case in self.stated if case.size[0] <= LONGEST_VARIED]
        if survivor.job.program.reserves_address_space:  # and so is slow to start
            self.budget //= 2

    def is_drawn(self, case: PlannedCase) -> bool:
        return case.template is not None

    def redrawn(self, case: PlannedCase, chance: random.Random) -> PlannedCase:
        assert case.template
        return PlannedCase.drawn(case.deck.item, case.situation, case.template, chance)

    def varied(self, case: PlannedCase, variation: Variation) -> PlannedCase:
        if not (parts := list(_parts(case.deck))):
            return _open(case.deck)
        text, with_text = variation.chance.choice(parts)
        lists = self._lists(text)
        if lists and variation.chance.random() < 0.35:
            chosen = variation.chance.choice(lists)
            entries = variation.entries(chosen.entries, lambda entry: _revalued(entry, variation, []))
            return _open(with_text(chosen.holding(variation.in_order(chosen.entries, entries, float))))
        return _open(with_text(_revalued(text, variation, lists)))

    def shorter(self, case: PlannedCase) -> Iterator[PlannedCase]:
        for text, with_text in _parts(case.deck):
            for each in self._lists(text):
                yield from (_open(with_text(each.holding(entries))) for entries in fewer(each.entries))

    def written(self, check: Check) -> Catch:
        deck: ConsoleCase = check.case.deck
        if not self.states_answers:
            deck = _open(deck, self.rules.also_compared(deck.item)).deck
        case = replace(deck.case(), about="", rand="" if deck.rand == self.rules.rand else deck.rand)
        return Catch(
            self.examiner.explain(check).summary,
            msg("Add this to the `cases` of {item}:", item=deck.item),
            f"- {on_one_line(msgspec.to_builtins(case))}",
            is_guess=not self.is_drawn(check.case),
        )

    def _lists(self, text: str) -> list["_List"]:
        return [] if self._has_one_shape else _counted_lists(text) or _uncounted_lists(text)

    @cached_property
    def _has_one_shape(self) -> bool:
        """Such as three numbers in every case, the first of which is then no count, even if it is 2."""
        shapes = [[len(text.split()) for text, _ in _parts(case.deck)] for case in self.stated]
        return len(shapes) > 2 and all(shape == shapes[0] for shape in shapes)


def _open(deck: ConsoleCase, also: tuple[str, ...] = ()) -> PlannedCase:
    """Left to the model. A stated exit code stays, so that a case of misuse is still one."""
    stderr = deck.stderr if isinstance(deck.stderr, bool) else None
    deck = replace(deck, about="", output=None, writes=tuple(deck.writes), stderr=stderr)
    return PlannedCase(replace(deck, **dict.fromkeys(also)), is_open=True)


def _parts(deck: ConsoleCase) -> Iterator[tuple[str, Callable[[str], ConsoleCase]]]:
    """Each text that the program is given, and the way to a case with another in its place."""

    def argument(at: int) -> Callable[[str], ConsoleCase]:
        return lambda new: replace(deck, arguments=(*deck.arguments[:at], new, *deck.arguments[at + 1 :]))

    def file(name: str) -> Callable[[str], ConsoleCase]:
        return lambda new: replace(deck, files={**deck.files, name: new})

    if deck.input and isinstance(deck.input, str):
        yield deck.input, lambda new: replace(deck, input=new)
    if deck.dialogue:
        yield (
            "\n".join(deck.dialogue),
            lambda new: replace(deck, dialogue=tuple(new.split("\n")), output=None),
        )
    for at, text in enumerate(deck.arguments):
        if text not in (*deck.files, *deck.writes):
            yield text, argument(at)
    yield from ((text, file(name)) for name, text in deck.files.items() if isinstance(text, str))


@dataclass(frozen=True)
class _List:
    """Words of a line, or lines, in a text. The number before them may be their count."""

    text: str
    start: int
    end: int
    separator: str
    count: re.Match[str] | None = None

    @property
    def entries(self) -> list[str]:
        return self.text[self.start : self.end].split(None if self.separator == " " else "\n")

    def holding(self, entries: list[str]) -> str:
        before = self.text[: self.start]
        if self.count:
            before = f"{before[: self.count.start()]}{len(entries)}{before[self.count.end() :]}"
        return before + self.separator.join(entries) + self.text[self.end :]


def _counted_lists(text: str) -> list[_List]:
    found: list[_List] = []
    for count in re.finditer(r"(?<!\S)[1-9][0-9]{0,3}(?!\S)", text):
        if found and count.start() < found[-1].end:
            continue
        start, last = len(text) - len(text[count.end() :].lstrip()), len(text.rstrip())
        line_end = start + len(text[start:].partition("\n")[0].rstrip())
        options = [_List(text, start, line_end, " ", count)]
        if "\n" in text[count.end() : start]:
            options.append(_List(text, start, last, "\n", count))
        found += [each for each in options if start < last and len(each.entries) == int(count[0])][-1:]
    return found


def _uncounted_lists(text: str) -> list[_List]:
    lines = [_List(text, *line.span(), " ") for line in re.finditer(r"\S(?:.*\S)?", text)]
    whole = [_List(text, 0, len(text.rstrip("\n")), "\n")] if len(lines) > 1 else []
    return [*whole, *(line for line in lines if len(line.entries) >= LEAST_UNCOUNTED)]


def _revalued(text: str, variation: Variation, lists: list[_List]) -> str:
    """With one number or word changed. A count changes only with its list."""
    counts = {each.count.start() for each in lists if each.count}
    if not (values := [each for each in _VALUE.finditer(text) if each.start() not in counts]):
        return text
    old = variation.chance.choice(values)
    if old["number"]:
        value = float(old[0]) if old["places"] else int(old[0])
        number = variation.number(value, [float(each[0]) for each in values if each["number"]])
        new = f"{number:.{len(old['places'])}f}" if old["places"] else str(number)
    else:
        new = variation.word(old[0], [each[0] for each in values if not each["number"]])
    changed = text[: old.start()] + new + text[old.end() :]
    for each in (each for each in lists if each.start <= old.start() < each.end):
        now = _List(changed, each.start, each.end + len(changed) - len(text), each.separator)
        if (ordered := variation.in_order(each.entries, now.entries, float)) != now.entries:
            return now.holding(ordered)
    return changed
