"""Parse trees, from tree-sitter. Each language's package says what its grammar calls things."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from functools import cache
from importlib import import_module
from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    from tree_sitter import Parser

# The confusions that all the languages share.
OPERATORS: Mapping[str, tuple[str, ...]] = {
    "<": ("<=", ">", ">=", "!=", "=="),
    "<=": ("<", ">=", "==", ">"),
    ">": (">=", "<", "<=", "!=", "=="),
    ">=": (">", "<=", "==", "<"),
    "==": ("!=", ">=", "<=", ">", "<"),
    "!=": ("==", "<", ">"),
    "+": ("-", "*"),
    "-": ("+",),
    "*": ("+", "/"),
    "/": ("*", "%"),
    "%": ("/",),
    "&": ("|",),
    "|": ("&",),
    "+=": ("-=", "="),
    "-=": ("+=", "="),
    "*=": ("+=", "="),
    "/=": ("*=", "%="),
    "|=": ("&=", "="),
    "=": ("+=", "-=", "=="),
    "break": ("continue",),
    "continue": ("break",),
    "min": ("max",),
    "max": ("min",),
}


@dataclass(eq=False, slots=True)
class Node:
    type: str  # for a keyword or sign, its own text
    start: int  # offsets into `source`, in characters
    end: int
    line: int  # from 1
    source: str = field(repr=False)
    named: bool  # False for a keyword or sign
    role: str | None  # what its parent calls it, such as "condition"
    parent: "Node | None" = field(repr=False)
    children: list["Node"] = field(default_factory=list, repr=False)  # without comments

    @property
    def text(self) -> str:
        return self.source[self.start : self.end]

    @property
    def last_line(self) -> int:
        return self.line + self.text.rstrip("\n").count("\n")

    @property
    def parts(self) -> list["Node"]:
        """The children other than keywords and signs."""
        return [child for child in self.children if child.named]

    def child(self, role: str) -> "Node | None":
        return next((child for child in self.children if child.role == role), None)

    def walk(self) -> Iterator["Node"]:
        """Itself and all inside it, in the order of the text."""
        waiting = [self]
        while waiting:
            yield (node := waiting.pop())
            waiting += reversed(node.children)

    def ancestors(self) -> Iterator["Node"]:
        node = self
        while node.parent:
            yield (node := node.parent)

    def inside(self, types: frozenset[str]) -> "Node | None":
        """The nearest ancestor of one of these types."""
        return next((node for node in self.ancestors() if node.type in types), None)


def names(words: str) -> frozenset[str]:
    return frozenset(words.split())


def both_ways(pairs: str) -> dict[str, tuple[str, ...]]:
    """From "a b, c d": the confusion of each word with its partner."""
    split = [pair.split() for pair in pairs.split(",")]
    return {pair[side]: (pair[1 - side],) for pair in split for side in (0, 1)}


class Rewrite(NamedTuple):
    """A fix that only this language needs: `re.sub` on the text of one type of node."""

    type: str
    pattern: str
    replacement: str
    rarity: float


@dataclass(frozen=True, kw_only=True, eq=False)
class Grammar:
    module: str  # the tree-sitter package

    # Types of node.
    functions: frozenset[str]
    blocks: frozenset[str]  # their parts are statements
    loops: frozenset[str]
    declarations: frozenset[str]  # statements that later ones depend on
    operations: frozenset[str]  # an operator between two operands
    assignments: frozenset[str]
    negations: frozenset[str]
    calls: frozenset[str]
    lists: frozenset[str]  # of arguments or values
    subscripts: frozenset[str]
    members: frozenset[str]  # `object.name`
    numbers: frozenset[str]
    strings: frozenset[str]
    ignored: frozenset[str]  # nothing in them is edited

    printers: frozenset[str] = frozenset(("cout", "printf", "puts", "putchar", "print", "write"))

    # How things are written. `{}` stands for an expression.
    statement: str = "{};"
    empty_statement: str = ";"
    negation: str = "!({})"
    conjunction: str = "{} && {}"
    braces: bool = True  # or else indentation makes a block

    # Each operator, keyword or well-known name, and what is written in its place, the likeliest first.
    confusions: Mapping[str, tuple[str, ...]]

    # The rest is for fixes alone.

    # Each type of node that gives a variable its name, and the role of the child that holds the name.
    bindings: Mapping[str, str] = field(default_factory=dict)
    known_names: frozenset[str] = frozenset()  # if any other name must be bound in the same file
    filling: str = r"(?!)"  # a pattern for a call that adds to the collection in its group
    emptying: str = ""  # a statement that empties `{}`
    releasing: str = ""  # a statement that frees what the pointer `{}` points to
    printing: str = r"(?!)"  # a pattern for the start of a statement that prints
    new_line: str = ""  # a statement that prints a line's end
    rewrites: tuple[Rewrite, ...] = ()
    wrappers: tuple[str, ...] = ()  # conversions and copies that beginners forget
    empty_guards: tuple[str, ...] = ()  # statements that deal with an empty argument
    returned: tuple[str, ...] = ()  # what a function that lacks its last `return` may owe
    closers: tuple[str, ...] = (";", ")", ");", "}")  # what the end of a line may lack

    def parse(self, text: str) -> Node:
        """A mistake in the syntax gives a node of type ERROR, or an empty one for what is missing."""
        # One byte a character, so that tree-sitter's offsets are the text's.
        cursor = _parser(self.module).parse(re.sub(r"[^\x01-\x7f]", "_", text).encode()).walk()
        parent = root = Node("root", 0, len(text), 1, text, True, None, None)
        line, counted = 1, 0
        more = cursor.goto_first_child()
        while more and (found := cursor.node):
            line += text.count("\n", counted, counted := max(counted, found.start_byte))
            node = Node(
                found.type,
                found.start_byte,
                found.end_byte,
                line,
                text,
                found.is_named,
                cursor.field_name,
                parent,
            )
            if not node.type.endswith("comment"):
                parent.children.append(node)
                if cursor.goto_first_child():
                    parent = node
                    continue
            while not (more := cursor.goto_next_sibling()) and parent.parent:
                cursor.goto_parent()
                # A comment after a block's last statement is no part of the block.
                parent.end = parent.children[-1].end if parent.children else parent.end
                parent = parent.parent
        return root

    def function_name(self, function: Node) -> str:
        """Without its class."""
        node = function
        while inner := node.child("name") or node.child("declarator") or _only_part(node, function):
            node = inner
        return "" if node is function else node.text


def _only_part(node: Node, function: Node) -> Node | None:
    return node.parts[0] if node is not function and len(node.parts) == 1 else None


@cache
def _parser(module: str) -> "Parser":
    from tree_sitter import Language, Parser

    return Parser(Language(import_module(module).language()))
