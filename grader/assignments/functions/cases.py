"""A case: calls that run in order on a fresh copy of the program, each with what it must give."""

import ast
import re
import warnings
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache

from grader.assignments.functions.values import Value, literal
from grader.judging.assignment import Deck
from grader.model.messages import msg

RAISES = "raises"
_PIECE = re.compile(
    r"""(?s)'''.*?'''|\"\"\".*?\"\"\"|'(?:\\.|[^'\\\n])*'|"(?:\\.|[^"\\\n])*"|#[^\n]*|->|[][(){};\n]"""
)


@dataclass(frozen=True)
class Step:
    """One statement of a case."""

    source: str
    expected: str = ""  # a value as it is written, or RAISES. Without either it must only not fail.

    def __str__(self) -> str:
        return f"{self.source} -> {self.expected}" if self.expected else self.source

    @property
    def tree(self) -> ast.stmt:
        return _parsed(self.source)

    @property
    def is_expression(self) -> bool:
        return isinstance(self.tree, ast.Expr)

    @cached_property
    def value(self) -> Value:
        stated = _parsed(self.expected)
        return literal(stated.value if isinstance(stated, ast.Expr) else ast.Name(self.expected))

    @property
    def function(self) -> str:
        """The innermost that it calls by way of its first arguments, as `f` in `list(f(3))`."""
        name, node = "", getattr(self.tree, "value", None)
        while isinstance(node, ast.Call | ast.Attribute | ast.Subscript):
            if not isinstance(node, ast.Call):
                node = node.value
                continue
            name = getattr(node.func, "id", "") or getattr(node.func, "attr", "")
            node = node.args[0] if node.args and name in _WRAPPERS else None
        return name

    @property
    def names(self) -> set[str]:
        nodes = ast.walk(self.tree)
        return {name for node in nodes if (name := getattr(node, "id", "") or getattr(node, "attr", ""))}


_WRAPPERS = ("list", "tuple", "set", "dict", "sorted", "len", "str", "repr", "round", "bool", "next", "sum")


class CallCase(Deck, frozen=True, kw_only=True):
    """One case as a deck: a file of its own, or the line that replays a finding."""

    item: str = ""
    call: str

    def __post_init__(self) -> None:
        steps_of(self.call)

    @property
    def steps(self) -> tuple[Step, ...]:
        return steps_of(self.call)

    @property
    def is_answered(self) -> bool:
        """A case that states any value is compared only where it does."""
        return any(step.expected for step in self.steps)

    @classmethod
    def of(cls, item: str, steps: Iterable[Step], about: str = "") -> "CallCase":
        return cls(format=1, item=item, call="\n".join(map(str, steps)), about=about)


@lru_cache(maxsize=4096)
def steps_of(text: str) -> tuple[Step, ...]:
    """Raises `ValueError` for a text that is no case."""
    steps = tuple(_split(text))
    for step in steps:
        if step.expected in ("", RAISES):
            _parsed(step.source)
        elif step.is_expression:
            step.value  # noqa: B018 - which must be one
        else:
            raise ValueError(msg("`{call}` gives no value, so take away its `->`", call=step.source[:80]))
    if not any(step.is_expression or step.expected for step in steps):
        raise ValueError(msg("a case needs a call whose value is compared; write one like \"f(1, 'a')\""))
    return steps


def _split(text: str) -> Iterator[Step]:
    """At each `;` or line end outside brackets and quotes."""
    text += "\n"
    step, start, depth = None, 0, 0
    for piece in _PIECE.finditer(text):
        depth += (piece[0] in ("(", "[", "{")) - (piece[0] in (")", "]", "}"))
        ends = piece[0] in (";", "\n", "->") or piece[0][0] == "#"
        if not ends or (depth > 0 and piece.end() < len(text)):
            continue
        part, start = text[start : piece.start()].strip(), piece.end()
        if (step and not part) or (piece[0] == "->" and (step or not part)):
            raise ValueError(msg("`->` goes between a call and its value, as in f(1) -> 2"))
        step = replace(step, expected=part) if step else Step(part)
        if piece[0] != "->":
            yield from [step] if step.source else ()
            step = None


@lru_cache(maxsize=4096)
def _parsed(source: str) -> ast.stmt:
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")  # of an unknown escape, which stays as it is written
            (statement,) = ast.parse(source).body
    except (SyntaxError, ValueError, RecursionError, MemoryError) as error:
        raise ValueError(
            msg(
                "`{call}` can't be read ({error}); calls are written as in Python, in quotes, "
                "and without `new`",
                call=source[:80],
                error=getattr(error, "msg", str(error)),
            )
        ) from None
    return statement
