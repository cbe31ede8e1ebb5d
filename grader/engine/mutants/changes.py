"""The mutants of a model: one small edit each."""

import random
import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

from grader.languages.edits import Edit, mutations
from grader.languages.grammar import Grammar, Node

MARKER = "no mutants"  # in a comment, it spares its line
MOST_CONSTANTS, NEAR_LINES = 4, 3
_NUMBER = re.compile(r"([0-9]{1,15})(\.[0-9]{1,9})?[fFuUlL]*")
_PLAIN_TEXT = re.compile(r"""["']([^\s"'\\%{}]{1,12})["']""")


@dataclass(frozen=True)
class Mutant:
    file: str
    edit: Edit
    constants: tuple[float | str, ...]  # those near the edit, the nearest first

    def applied(self, sources: Mapping[str, str]) -> dict[str, str]:
        return {**sources, self.file: self.edit.applied(sources[self.file])}

    def diff(self, sources: Mapping[str, str]) -> list[str]:
        """The whole lines that change, without the indent that they share."""
        text, edit = sources[self.file], self.edit
        before = text[text.rfind("\n", 0, edit.start) + 1 : edit.start]
        after = text[edit.end :].partition("\n")[0]
        indent = before[: len(before) - len(before.lstrip())]
        return [
            f"{sign} {line.removeprefix(indent)}".rstrip()
            for sign, middle in (("-", text[edit.start : edit.end]), ("+", edit.new))
            for line in (before + middle + after).split("\n")
        ]


def mutants_of(sources: Mapping[str, str], starter: Mapping[str, str], grammar: Grammar) -> list[Mutant]:
    """In the order of the text. What the starter gives is not the students' work, so it is left alone."""
    return [
        mutant
        for file, text in sorted(sources.items())
        if text.split() != starter.get(file, "").split()
        for mutant in _in_file(file, text, " ".join(starter.get(file, "").split()), grammar)
    ]


def sampled(mutants: Sequence[Mutant], most: int) -> list[Mutant]:
    """The same ones each time, and one of every line before a second of any."""
    on_line: Counter[tuple[str, int]] = Counter()
    turns = {}
    for mutant in random.Random(0).sample(mutants, len(mutants)):
        on_line[mutant.file, mutant.edit.line] += 1
        turns[mutant] = on_line[mutant.file, mutant.edit.line]
    kept = set(sorted(turns, key=turns.__getitem__)[:most])
    return [mutant for mutant in mutants if mutant in kept]


def _in_file(file: str, text: str, starter: str, grammar: Grammar) -> Iterator[Mutant]:
    nodes, lines = list(grammar.parse(text).walk()), text.split("\n")
    given = [
        node for node in nodes if node.type in grammar.functions and " ".join(node.text.split()) in starter
    ]
    constants = [(node, value) for node in nodes if (value := _constant(node, grammar)) is not None]
    for edit in dict.fromkeys(mutations(text, grammar)):
        if MARKER in lines[edit.line - 1] or any(node.start <= edit.start < node.end for node in given):
            continue
        near = [each for each in constants if abs(each[0].line - edit.line) <= NEAR_LINES]
        near.sort(key=lambda each: (abs(each[0].line - edit.line), abs(each[0].start - edit.start)))
        yield Mutant(file, edit, tuple(dict.fromkeys(value for _, value in near))[:MOST_CONSTANTS])


def _constant(node: Node, grammar: Grammar) -> float | str | None:
    if node.type in grammar.numbers and (number := _NUMBER.fullmatch(node.text)):
        return float(number[1] + number[2]) if number[2] else int(number[1])
    is_text = node.type in grammar.strings or node.type.startswith("char")
    return text[1] if is_text and (text := _PLAIN_TEXT.fullmatch(node.text)) else None
