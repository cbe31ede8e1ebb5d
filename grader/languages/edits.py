"""Small edits to source text, and the usual few that make mutants of a model."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import reduce

from grader.languages.grammar import Grammar, Node
from grader.languages.syntax import Syntax

_DECIMAL = re.compile(r"(-?)(\d{1,18})(|\.\d+f?)")


@dataclass(frozen=True)
class Edit:
    kind: str  # such as operator, constant, negation or drop
    line: int  # from 1
    start: int  # offsets into the text, in characters
    end: int
    new: str
    rarity: float = 1  # of a fix: the mistake that it mends is about this many times rarer than a usual one

    def applied(self, text: str) -> str:
        """A line that it leaves empty goes too."""
        before, after = text[: self.start], text[self.end :]
        head, (tail, _, rest) = before[before.rfind("\n") + 1 :], after.partition("\n")
        if not (head + self.new + tail).strip():
            return before.removesuffix(head) + rest
        return before + self.new + after


def together(edits: Sequence[Edit], text: str) -> Edit:
    """One edit that makes all these, which do not overlap. Its line is the first one's."""
    ordered = sorted(edits, key=lambda edit: edit.start)
    changed = reduce(lambda changed, edit: edit.applied(changed), reversed(ordered), text)
    start = _shared(text[: ordered[0].start], changed)
    kept = _shared(text[ordered[-1].end :][::-1], changed[start:][::-1])
    return replace(edits[0], start=start, end=len(text) - kept, new=changed[start : len(changed) - kept])


def _shared(one: str, other: str) -> int:
    """The length of the start that they have in common."""
    differing = (at for at, (a, b) in enumerate(zip(one, other, strict=False)) if a != b)
    return next(differing, min(len(one), len(other)))


def at_line(text: str, line: int, pattern: str, replacement: str) -> Iterator[Edit]:
    """The first match of the pattern on that line, if there is one."""
    rows = text.split("\n")
    if 0 < line <= len(rows) and (found := re.search(pattern, rows[line - 1])):
        start = sum(len(row) + 1 for row in rows[: line - 1])
        yield Edit("rewrite", line, start + found.start(), start + found.end(), found.expand(replacement))


def line_endings(text: str, syntax: Syntax, error_line: int | None) -> Iterator[Edit]:
    """What the parser finds missing, which a compiler may blame on another file. Then guesses."""
    if not (grammar := syntax.grammar):
        return
    missing = [n for n in grammar.parse(text).walk() if n.start == n.end and n.type in grammar.closers]
    missing.sort(key=lambda node: abs(node.line - (error_line or 0)))
    yield from (put("closer", node, node.type) for node in missing[:2])
    code = syntax.code_only(text)
    written = [number for number, row in enumerate(code.split("\n")[: error_line or 0], 1) if row.strip()]
    for closer in grammar.closers:
        for line in written[:-3:-1]:
            yield from (
                replace(edit, kind="guess") for edit in at_line(code, line, r"(?<=\S)(?=\s*$)", closer)
            )


def mutations(text: str, grammar: Grammar) -> list[Edit]:
    """The usual few for testing tests, in the order of the text. Some may not build."""
    found, returned = [], []
    for node in editable(grammar.parse(text), grammar):
        if is_operator(node, grammar) and node.text != "=":
            found += [put("operator", node, new) for new in grammar.confusions.get(node.text, ())[:1]]
        elif node.type in ("true", "false"):
            found += [put("constant", node, new) for new in grammar.confusions[node.text]]
        elif (digits := _DECIMAL.fullmatch(node.text)) and node.type in grammar.numbers:
            near = (int(digits[2]) + 1, int(digits[2]) - 1)
            found += [put("constant", node, f"{digits[1]}{n}{digits[3]}") for n in near if n >= 0]
        elif node.text in ("min", "max", "any", "all") and text.startswith("(", node.end):
            found += [put("name", node, new) for new in grammar.confusions.get(node.text, ())]
        elif node.type == "return_statement":
            returned += [part for part in node.parts if not part.text.startswith("0")]
        elif _is_action(node, grammar):
            found.append(put("drop", node, grammar.empty_statement))
        if is_condition(node) and node.type not in grammar.operations:
            found.append(put("negation", node, grammar.negation.format(node.text)))
    # Or a function that only returns something would have no mutant.
    bare = [node for node in returned if not any(node.start <= edit.start < node.end for edit in found)]
    return sorted([*found, *(put("return", node, "0") for node in bare)], key=lambda edit: edit.start)


def editable(root: Node, grammar: Grammar) -> Iterator[Node]:
    skipped_to = 0
    for node in root.walk():
        if node.type in grammar.ignored:
            skipped_to = max(skipped_to, node.end)
        elif skipped_to <= node.start < node.end:
            yield node


def put(kind: str, node: Node, new: str, rarity: float = 1) -> Edit:
    return Edit(kind, node.line, node.start, node.end, new, rarity)


def is_operator(node: Node, grammar: Grammar) -> bool:
    owners = grammar.operations | grammar.assignments | {"update_expression"}
    return not node.named and node.parent is not None and node.parent.type in owners


def _is_action(node: Node, grammar: Grammar) -> bool:
    """A statement that the program builds without. A docstring is none."""
    if node.type == "expression_statement":
        return bool(node.parts) and node.parts[0].type not in grammar.strings
    return node.type in ("break_statement", "continue_statement")


def is_condition(node: Node) -> bool:
    """The expression that decides, without the brackets that the statement puts around it."""
    brackets = ("parenthesized_expression", "condition_clause")
    if node.parent and node.parent.type in brackets and node.parent.role == "condition":
        node, decides = node.parent, node.named
    else:
        decides = node.role == "condition" and node.type not in brackets
    return decides and node.parent is not None and not node.parent.type.startswith(("switch", "preproc"))
