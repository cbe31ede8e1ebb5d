"""Which variables a place in a parse tree can see, and their declared types."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass

from grader.languages.grammar import Grammar, Node

# The types that take a number. One that is not declared may.
NUMERIC = re.compile(r"(?:unsigned|int|long|short|size_t|char|bool|float|double)\b[ \w]*|")


@dataclass(frozen=True)
class Variable:
    node: Node  # its name, where it is bound
    type: str  # as declared, or empty
    scope: Node
    is_parameter: bool


class Variables:
    def __init__(self, root: Node, grammar: Grammar) -> None:
        self._grammar = grammar
        self._in_scope: dict[Node, list[Variable]] = defaultdict(list)
        self.bound: dict[Node, Variable] = {}  # by the name's node
        for node in root.walk():
            role = grammar.bindings.get(node.type)
            for holder in (child for child in node.children if role and child.role == role):
                for name in self._names(holder):
                    self.bound[name] = variable = self._variable(name, node, root)
                    self._in_scope[variable.scope].append(variable)

    def seen_from(self, node: Node) -> dict[str, Variable]:
        """Those bound before it, the nearest first."""
        seen: dict[str, Variable] = {}
        for scope in node.ancestors():
            for variable in reversed(self._in_scope.get(scope, ())):
                # Without declarations, a global may be bound below the function that uses it.
                if variable.node.end <= node.start or not (self._grammar.braces or scope.parent):
                    seen.setdefault(variable.node.text, variable)
        return seen

    def _names(self, node: Node) -> Iterator[Node]:
        if node.type == "identifier":
            yield node
        elif node.type not in {
            *self._grammar.subscripts,
            *self._grammar.members,
            "function_declarator",
            "type",
        }:
            inner = node.child("declarator") or node.child("name")
            for part in [inner] if inner else node.parts:
                yield from self._names(part)

    def _variable(self, name: Node, binding: Node, root: Node) -> Variable:
        grammar, around = self._grammar, list(name.ancestors())
        is_parameter = any(each.role == "parameters" for each in around)
        scopes = grammar.blocks | grammar.loops if grammar.braces and not is_parameter else grammar.functions
        # A prototype's parameters are seen from nowhere.
        scope = name.inside(scopes) or (binding if is_parameter else root)
        declared = binding.child("type") if grammar.braces else None
        shape = (each.type for each in around[: around.index(binding)])
        depth = sum(kind in ("array_declarator", "pointer_declarator") for kind in shape)
        return Variable(name, declared.text + "*" * depth if declared else "", scope, is_parameter)
