"""Edits that may make a C or C++ program build: the compiler's own fix-its, and a few that it lacks."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence

from grader.languages.c_syntax import code_only
from grader.languages.cpp import windows
from grader.languages.cpp.includes import INCLUDE
from grader.languages.edits import Edit, at_line, put, together
from grader.languages.fixes import possible_fixes
from grader.languages.grammar import Grammar, Node
from grader.model.result import Diagnostic

FIX_ITS = "-fdiagnostics-parseable-fixits"
_FIX_IT = re.compile(r'fix-it:"(?:\./)?(.+?)":\{(\d+):(\d+)-(\d+):(\d+)\}:"(.*)"')
_ABOUT_A_LINE = re.compile(r"\S[^:]*:\d+:\d+: (?:fatal )?(error|warning|note)")
_UNUSED = re.compile(r"unused variable '(\w+)' \[-Werror")
# Warnings that a course makes errors, and a pattern for what the fix of the mistake behind each writes.
_MISTAKES = {
    "return-type": r"\s*return 0;",
    "uninitialized": r"NAME = 0",
    "format=": r"scanf.*(?:&|%lf).*",
    "unused-value": r"=",
    "parentheses": r"==|.* && .*",
}

Fixes = Iterator[tuple[str, Edit]]


def build_repairs(
    sources: Mapping[str, str],
    errors: Sequence[Diagnostic],
    grammar: Grammar,
    header_for: Callable[[str], str | None],
    output_with_fix_its: Callable[[], str],
) -> Fixes:
    """For the first error, the likeliest first."""
    if not (errors and (place := errors[0].place) and place.file in sources):
        return
    text, error = sources[place.file], errors[0].text
    own = [*_includes(text, error, place.line, header_for), *_declarations(text, error, place.line, grammar)]
    own += _mistakes(text, error, place.line, grammar)
    yield from ((place.file, edit) for edit in own)
    if "C++ style comments" in error:
        yield place.file, _block_comments(text)
    if "main' must return 'int'" in error or "return type of 'main'" in error:
        yield from ((place.file, edit) for edit in at_line(text, place.line, r"\bvoid(?=\s+main)", "int"))
    yield from fix_its(output_with_fix_its(), sources)


def fix_its(output: str, sources: Mapping[str, str]) -> Fixes:
    """One edit for each message about the first error, since its notes may offer rival ones."""
    groups: list[dict[str, list[Edit]]] = []
    errors = 0
    for row in output.split("\n"):
        if about := _ABOUT_A_LINE.match(row):
            if (errors := errors + (about[1] == "error")) > 1:
                break
            groups.append(defaultdict(list))
        elif errors and (found := _FIX_IT.fullmatch(row)) and found[1] in sources:
            first, start, last, end = map(int, found.group(2, 3, 4, 5))
            text = sources[found[1]]
            new = found[6].encode().decode("unicode_escape").encode("latin-1").decode(errors="replace")
            edit = Edit("fix-it", first, _offset(text, first, start), _offset(text, last, end), new)
            groups[-1][found[1]].append(edit)
    yield from ((file, together(edits, sources[file])) for each in groups for file, edits in each.items())


def _offset(text: str, line: int, column: int) -> int:
    """The compiler counts a line's bytes, from 1."""
    rows = text.split("\n")
    head = "".join(rows[line - 1 : line]).encode(errors="replace")[: column - 1].decode(errors="ignore")
    return min(len(text), sum(len(row) + 1 for row in rows[: line - 1]) + len(head))


def _includes(text: str, error: str, line: int, header_for: Callable[[str], str | None]) -> Iterator[Edit]:
    if (absent := re.match(r"(.*?): No such file", error)) and absent[1].lower() in windows.HEADERS:
        yield from at_line(text, line, r"#.*", "")
    if not (header := header_for(error)):
        return
    includes = [each for each in INCLUDE.finditer(text) if text.count("\n", 0, each.start()) < line]
    at = text.find("\n", includes[-1].end()) + 1 if includes else 0
    lacking = [f"#include <{header}>\n"] * all(each["name"] != header for each in includes)
    for new in (*lacking, "".join(lacking) + "using namespace std;\n"):
        yield Edit("include", text.count("\n", 0, at) + 1, at, at, new)


def _mistakes(text: str, error: str, line: int, grammar: Grammar) -> list[Edit]:
    warning, name = re.search(r"\[-Werror=(?:maybe-)?(.*)\]", error), re.match(r"'(\w+)'|", error)
    if not (warning and name and warning[1] in _MISTAKES):
        return []
    written = _MISTAKES[warning[1]].replace("NAME", name[1] or "")
    lines = range(line + 1) if warning[1] in ("return-type", "uninitialized") else [line]
    fitting = [edit for edit in possible_fixes(text, grammar, lines) if re.fullmatch(written, edit.new)]
    return sorted(fitting, key=lambda edit: (-edit.line, edit.rarity))[:2]


def _block_comments(text: str) -> Edit:
    """The compiler names only the first."""
    code = code_only(text)
    found = re.finditer(r"""(?s:/\*.*?\*/)|"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'|//(.*)""", text)
    edits = [
        Edit(
            "comment",
            code.count("\n", 0, each.start()) + 1,
            *each.span(),
            f"/*{each[1].replace('*/', '').rstrip()} */",
        )
        for each in found
        if each[1] is not None
    ]
    return together(edits or [Edit("comment", 1, 0, 0, "")], text)


def _declarations(text: str, error: str, line: int, grammar: Grammar) -> Iterator[Edit]:
    """What C90 and -Werror refuse in a declaration."""
    unused = _UNUSED.match(error)
    if not (unused or re.search("mixed declarations and code|loop initial declarations", error)):
        return
    for node in grammar.parse(text).walk():
        if node.type == "declaration" and node.line <= line <= node.last_line:
            declarators = [child for child in node.children if child.role == "declarator"]
            if unused:
                yield from _without(node, declarators, unused[1])
            elif block := node.inside(frozenset({"compound_statement"})):
                yield from _hoisted(node, declarators, block)


def _name(declarator: Node) -> str:
    return next((node.text for node in declarator.walk() if node.type == "identifier"), "")


def _without(declaration: Node, declarators: list[Node], name: str) -> Iterator[Edit]:
    kept = [each.text for each in declarators if _name(each) != name]
    # A call in its value may read the input.
    if len(kept) < len(declarators) and not any(
        "(" in each.text for each in declarators if _name(each) == name
    ):
        head = declaration.source[declaration.start : declarators[0].start]
        yield put("drop", declaration, f"{head}{', '.join(kept)};" if kept else "")


def _hoisted(declaration: Node, declarators: list[Node], block: Node) -> Iterator[Edit]:
    """The names go to the top of the block, and the values stay where they were."""
    text, in_loop = block.source, declaration.parent is not block
    first = next((part for part in block.parts if part.type != "declaration"), None)
    if not (first and declarators) or first.start > declaration.start:
        return
    above = (part for part in block.parts if part.start < first.start)
    declared = {_name(child) for part in above for child in part.children if child.role == "declarator"}
    names, values = [], []
    for each in declarators:
        value = each.child("value")
        moves_whole = value is None or value.type == "initializer_list" or "[" in each.parts[0].text
        if not (in_loop and _name(each) in declared):
            names.append(each.text if moves_whole else each.parts[0].text)
        if value and not moves_whole:
            values.append(f"{_name(each)} = {value.text}")
    left = ", ".join(values) + ";" if in_loop else " ".join(f"{value};" for value in values)
    edits = [put("move", declaration, left)]
    if names:
        spaces = text[text.rfind("\n", 0, first.start) + 1 : first.start]
        head = text[declaration.start : declarators[0].start].replace("const ", "")
        new = f"{head}{', '.join(names)};" + (" " if spaces.strip() else f"\n{spaces}")
        edits.append(Edit("move", first.line, first.start, first.start, new))
    yield together(edits, text)
