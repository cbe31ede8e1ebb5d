"""Builds many edits of a C or C++ program into one, which picks its edit as it starts.

A build costs as much as thirty short runs. So the smallest piece that holds an edit is copied with the edit
made, and a test chooses between the copies and the original.
"""

import re
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence

from grader.languages.base import SWITCH, Switchable
from grader.languages.edits import Edit, is_condition
from grader.languages.grammar import Grammar, Node
from grader.languages.tools import ToolRun
from grader.languages.variables import NUMERIC

MOST_BUILDS = 5
# Under a name of its own, since <stdlib.h> would clash with names that students use.
_CHOOSER = f"""
#ifndef {SWITCH}
#define {SWITCH} deckgrader_edit()
#define DECKGRADER_QUOTED(text) #text
#define DECKGRADER_SYMBOL(prefix) DECKGRADER_QUOTED(prefix) "getenv"
extern char *deckgrader_getenv(const char *) __asm__(DECKGRADER_SYMBOL(__USER_LABEL_PREFIX__));
static int deckgrader_edit(void) {{
    static int chosen = -1;
    const char *digit;
    if (chosen < 0)
        for (chosen = 0, digit = deckgrader_getenv("{SWITCH}"); digit && *digit; digit++)
            chosen = 10 * chosen + *digit - '0';
    return chosen;
}}
#endif
"""
# Each copy claims to be a file of its own, so that an error names it.
_BLAMED = re.compile(r"(?m)^deckgrader_edit_(\d+):\d+:(?:\d+:)? +(?:error|required from|note: +in expansion)")
_TABLE = re.compile(r"(?:(?:static|const) +)*(?:int |long |char *\*|(?:std::)?string )")

Copies = dict[Node, list[tuple[int, Edit]]]


def build_switchable(
    sources: Mapping[str, str],
    edits: Sequence[tuple[str, Edit]],
    grammar: Grammar,
    build: Callable[[Mapping[str, str]], ToolRun],
    tables: bool = False,
) -> Switchable | None:
    """With `tables`, the entries of a global array need not be constant, as in C++."""
    roots = {file: grammar.parse(sources[file]) for file in dict.fromkeys(file for file, _ in edits)}
    broken: set[int] = set()
    whole_functions = False
    for _ in range(MOST_BUILDS):
        pieces: dict[tuple[str, Node], list[int]] = defaultdict(list)
        for index, (file, edit) in enumerate(edits):
            if index not in broken and (piece := _piece(roots[file], edit, grammar, whole_functions, tables)):
                pieces[file, piece].append(index)
        # A piece's numbers are consecutive, so that one test passes over all its copies.
        indexes = [index for each in pieces.values() for index in each]
        numbers = {index: number for number, index in enumerate(indexes, 1)}
        texts = dict(sources)
        for file, root in roots.items():
            copies = {
                piece: [(numbers[index], edits[index][1]) for index in each]
                for (name, piece), each in pieces.items()
                if name == file
            }
            texts[file] = _switched(root, copies, file)
        if not numbers or (run := build(texts)).succeeded:
            return Switchable(texts, numbers, frozenset(broken))
        if blamed := {int(number) for number in _BLAMED.findall(run.stderr)}:
            broken |= {index for index, number in numbers.items() if number in blamed}
        elif whole_functions:
            break
        else:  # a macro has misled the parser
            whole_functions = True
    return None


def _piece(root: Node, edit: Edit, grammar: Grammar, whole_functions: bool, tables: bool) -> Node | None:
    found, node = None, root
    while inner := next((n for n in node.parts if n.start <= edit.start and edit.end <= n.end), None):
        is_body = inner.role == "body" and node.type in grammar.functions
        is_small = (found and (_cast(inner) or _is_statement(inner, grammar))) or (
            tables and _is_entry(inner)
        )
        if is_body or (is_small and not whole_functions):
            found = inner
        node = inner
    return found


def _is_statement(node: Node, grammar: Grammar) -> bool:
    """One that can be put in braces. A macro that stands for a loop's head seems to lack its semicolon."""
    in_block = node.parent is not None and node.parent.type in grammar.blocks
    is_labelled = node.type in ("case_statement", "labeled_statement")
    return (
        in_block
        and node.type.endswith(("_statement", "_loop"))
        and not is_labelled
        and node.text[-1:] in ";}"
    )


def _is_entry(node: Node) -> bool:
    """Of a global table of numbers or names."""
    around = list(node.ancestors())
    if [each.type for each in around] != ["initializer_list", "init_declarator", "declaration", "root"]:
        return False
    return node.named and bool(_TABLE.match(around[2].text))


def _cast(node: Node) -> str | None:
    """For an expression: what gives all its copies one type."""
    if is_condition(node):
        return None if node.type in ("declaration", "init_statement") else "!!"
    if _is_entry(node):
        return "+"
    declarator, declaration = node.parent, node.parent and node.parent.parent
    if declarator and declaration and node.role == "value" and declarator.type == "init_declarator":
        declared = declaration.parts[0]
        is_plain = declarator.parts[0].type == "identifier" and not node.type.endswith("_list")
        if is_plain and declared.role == "type" and NUMERIC.fullmatch(declared.text):
            return f"({declared.text})"
    return None


def _switched(root: Node, copies: Copies, file: str) -> str:
    text = root.source
    added: list[tuple[int, int, str]] = []  # at one offset, pieces close before any opens
    for piece, edits in copies.items():
        cast = _cast(piece)
        within = f"{SWITCH} >= {edits[0][0]} && {SWITCH} <= {edits[-1][0]}"
        opening = f"({within} ? (" if cast else f"{{ if ({within}) {{"
        for number, edit in edits:
            copy = text[piece.start : edit.start] + edit.new + text[edit.end : piece.end]
            opening += f'\n#line 1 "deckgrader_edit_{number}"\n'
            opening += (
                f"{SWITCH} == {number} ? {cast}({copy}) :"
                if cast
                else f"if ({SWITCH} == {number}) {{{copy}\n}}"
            )
        opening += _resumed(piece.line, file) + (f"0) : {cast}(" if cast else "} else {")
        added += [(piece.start, 2, opening), (piece.end, 0, "))" if cast else "}}")]
    if copies:
        first = min(copies, key=lambda piece: piece.start)
        outermost = list(first.ancestors())[-2]
        added.append((outermost.start, 1, _CHOOSER + _resumed(outermost.line, file)))
    for offset, _, new in sorted(added, reverse=True):
        text = text[:offset] + new + text[offset:]
    return text


def _resumed(line: int, file: str) -> str:
    quoted = re.sub(r'[\\"]', r"\\\g<0>", file)
    return f'\n#line {line} "{quoted}"\n'
