"""Writes probes into source text, which log the statements that each call runs and how its tests come out.

They are plain code, so they need nothing of the compiler. Each language's package says how they are spelt.
"""

import struct
from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import IO, Literal, NamedTuple

from grader.languages.grammar import Grammar, Node

# The variable that names the log. Without it, a program with probes logs nothing.
LOG_VARIABLE = "DECKGRADER_PROBES"
# The log is a count of the rows begun, and then the rows. A row is one call from outside the student's
# code: its function's probe plus one, and a byte for each probe. Row 0 takes what belongs to no other.
_COUNT, _FUNCTION = struct.Struct("I"), struct.Struct("H")
LOG_BYTES = 8 << 20
MOST_PROBES = 20_000

Insertion = tuple[int, str]  # an offset, and the text to put there


class Probe(NamedTuple):
    kind: Literal["function", "statement", "true", "false"]
    file: str
    start: int  # offsets of its node
    end: int
    name: str = ""  # of a function


class Row(NamedTuple):
    function: str
    hit: frozenset[int]  # the numbers of the probes


class ProbeSyntax(ABC):
    """Each method gives what to insert for one probe, which is nothing where it would not be safe."""

    @abstractmethod
    def function(self, node: Node, number: int) -> list[Insertion]: ...

    @abstractmethod
    def statement(self, node: Node, number: int) -> list[Insertion]: ...

    @abstractmethod
    def test(self, node: Node, number: int) -> list[Insertion]:
        """`number` is hit if it is true, and the next one if it is false."""

    @abstractmethod
    def runtime(self, row_size: int) -> dict[str, str]:
        """The files that define the probes. They also end a call that has made a great many tests."""

    def heading(self, root: Node) -> list[Insertion]:
        """What a file needs in order to use them."""
        return []

    def flags(self, stated: tuple[str, ...]) -> tuple[str, ...]:
        """The course's compiler flags, made such that probes build."""
        return stated


@dataclass(frozen=True)
class Instrumented:
    sources: dict[str, str]
    probes: tuple[Probe, ...]

    def rows(self, file: IO[bytes]) -> Iterator[Row]:
        """The program could have written anything there."""
        size = _FUNCTION.size + len(self.probes)
        (begun,) = _COUNT.unpack(file.read(_COUNT.size).ljust(_COUNT.size, b"\0"))
        log = file.read(min((begun + 1) * size, LOG_BYTES))
        known: dict[bytes, Row] = {}
        for start in range(0, len(log) - size + 1, size):
            if (row := log[start : start + size]) not in known:
                (number,) = _FUNCTION.unpack_from(row)
                name = self.probes[number - 1].name if 0 < number <= len(self.probes) else ""
                known[row] = Row(name, frozenset(n for n, hit in enumerate(row[_FUNCTION.size :]) if hit))
            yield known[row]


def instrumented(
    sources: Mapping[str, str], trees: Mapping[str, Node], grammar: Grammar, syntax: ProbeSyntax
) -> Instrumented:
    """The files of `trees` get probes."""
    probes: list[Probe] = []
    changed = dict(sources)
    for file, root in trees.items():
        # At one offset, what closes comes first, the innermost first; then what opens, the outermost first.
        placed = [(offset, 0, text) for offset, text in syntax.heading(root)]
        for node in root.walk():
            if len(probes) >= MOST_PROBES:
                break
            for insertions, added in _probes_at(node, file, grammar, syntax, probes):
                probes += added
                order = (len(probes), -len(probes))
                placed += ((at, place, text) for place, (at, text) in zip(order, insertions, strict=False))
        pieces, done = [], 0
        for offset, _, text in sorted(placed):
            pieces += [root.source[done:offset], text]
            done = offset
        changed[file] = "".join([*pieces, root.source[done:]])
    return Instrumented(changed | syntax.runtime(_FUNCTION.size + len(probes)), tuple(probes))


def _probes_at(
    node: Node, file: str, grammar: Grammar, syntax: ProbeSyntax, probes: list[Probe]
) -> Iterator[tuple[list[Insertion], list[Probe]]]:
    span = file, node.start, node.end
    if node.type in grammar.functions and (insertions := syntax.function(node, len(probes))):
        yield insertions, [Probe("function", *span, grammar.function_name(node))]
    if is_statement(node) and (insertions := syntax.statement(node, len(probes))):
        yield insertions, [Probe("statement", *span)]
    if _is_test(node, grammar) and (insertions := syntax.test(node, len(probes))):
        yield insertions, [Probe("true", *span), Probe("false", *span)]


def is_statement(node: Node) -> bool:
    simple = node.type.endswith("_statement") and node.type != "compound_statement"
    return simple or node.type in ("declaration", "for_range_loop")


def _is_test(node: Node, grammar: Grammar) -> bool:
    """A comparison, or whatever else decides, down to the operands of `and` and `or`."""
    if not node.named or node.type in _BRACKETS or _operator(node, grammar) in _CONNECTIVES:
        return False
    if node.type == "comparison_operator" or _operator(node, grammar) in _COMPARISONS:
        return True
    while node.parent and node.parent.type in _BRACKETS:
        node = node.parent
    if not (parent := node.parent) or parent.type.startswith(("switch", "preproc")):
        return False
    if parent.type in ("if_clause", "conditional_expression") and not parent.child("condition"):
        return parent.children[parent.children.index(node) - 1].type == "if"
    return node.role == "condition" or _operator(parent, grammar) in _CONNECTIVES


_BRACKETS = ("parenthesized_expression", "condition_clause")
_CONNECTIVES = ("&&", "||", "and", "or")
_COMPARISONS = ("<", "<=", ">", ">=", "==", "!=")


def _operator(node: Node, grammar: Grammar) -> str | None:
    operator = node.child("operator") if node.type in grammar.operations else None
    return operator.type if operator else None
