"""Small edits to source text: those that make mutants of a model, and those that may mend a mistake."""

from collections.abc import Iterator
from dataclasses import dataclass

from grader.languages.grammar import Grammar, Node


@dataclass(frozen=True)
class Edit:
    kind: str  # such as operator, constant, negation or drop
    line: int  # from 1
    start: int  # offsets into the text, in characters
    end: int
    new: str

    def applied(self, text: str) -> str:
        return text[: self.start] + self.new + text[self.end :]


def mutations(text: str, grammar: Grammar) -> list[Edit]:
    """The usual few for testing tests, in the order of the text. Some may not build."""
    found = []
    for node in _editable(grammar.parse(text), grammar):
        if _is_operator(node, grammar) and node.text != "=":
            found += [_put("operator", node, new) for new in grammar.confusions.get(node.text, ())[:1]]
        elif node.type in ("true", "false"):
            found += [_put("constant", node, new) for new in grammar.confusions[node.text]]
        elif node.type in grammar.numbers and node.text.isdecimal() and len(node.text) < 20:
            near = (int(node.text) + 1, int(node.text) - 1)
            found += [_put("constant", node, str(number)) for number in near if number >= 0]
        elif _is_action(node, grammar):
            found.append(_put("drop", node, grammar.empty_statement))
        if _is_condition(node) and node.type not in grammar.operations:
            found.append(_put("negation", node, grammar.negation.format(node.text)))
    return found


def _editable(root: Node, grammar: Grammar) -> Iterator[Node]:
    skipped_to = 0
    for node in root.walk():
        if node.type in grammar.ignored:
            skipped_to = max(skipped_to, node.end)
        elif skipped_to <= node.start < node.end:
            yield node


def _put(kind: str, node: Node, new: str) -> Edit:
    return Edit(kind, node.line, node.start, node.end, new)


def _is_operator(node: Node, grammar: Grammar) -> bool:
    owners = grammar.operations | grammar.assignments | {"update_expression"}
    return not node.named and node.parent is not None and node.parent.type in owners


def _is_action(node: Node, grammar: Grammar) -> bool:
    """A statement that the program builds without. A docstring is none."""
    if node.type == "expression_statement":
        return bool(node.parts) and node.parts[0].type not in grammar.strings
    return node.type in ("break_statement", "continue_statement")


def _is_condition(node: Node) -> bool:
    """The expression that decides, without the brackets that the statement puts around it."""
    brackets = ("parenthesized_expression", "condition_clause")
    if node.parent and node.parent.type in brackets and node.parent.role == "condition":
        node, decides = node.parent, node.named
    else:
        decides = node.role == "condition" and node.type not in brackets
    return decides and node.parent is not None and not node.parent.type.startswith(("switch", "preproc"))
