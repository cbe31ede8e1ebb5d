"""How probes are spelt in C and C++."""

from dataclasses import dataclass

from grader.languages.base import shipped
from grader.languages.grammar import Node
from grader.languages.probes import Insertion, ProbeSyntax

_DECLARED = (
    'int deckgrader_hit(int) __asm__("deckgrader_hit"); '
    'void *deckgrader_enter(int, void *) __asm__("deckgrader_enter"); '
    'void deckgrader_leave(void **) __asm__("deckgrader_leave"); '
)
_ENTERED = (
    "void *deckgrader_frame __attribute__((cleanup(deckgrader_leave))) = "
    "deckgrader_enter({}, __builtin_frame_address(0));"
)
# Where a constant may be needed, or the parser has lost its way.
_UNSAFE = ("ERROR", "array_declarator", "template_argument_list", "static_assert_declaration", "enumerator")


@dataclass(frozen=True)
class CProbes(ProbeSyntax):
    suffix: str
    true: str
    false: str

    def function(self, node: Node, number: int) -> list[Insertion]:
        if not (body := _body(node)):
            return []
        # A constructor or an operator is never the function that a driver is testing.
        is_plain = node.child("type") and "operator" not in node.source[node.start : body.start]
        return [(body.start + 1, _ENTERED.format(number))] if is_plain else []

    def statement(self, node: Node, number: int) -> list[Insertion]:
        if node.type in ("case_statement", "labeled_statement") or node.role == "initializer":
            return []
        if not (_is_safe(node) and node.parent) or node.parent.type in ("condition_clause", "init_statement"):
            return []
        siblings = node.parent.children
        is_listed = node.parent.type.startswith(("compound_statement", "case_statement", "preproc"))
        if is_listed and siblings[siblings.index(node) - 1].text.rstrip().endswith((";", "{", "}", ":")):
            return [(node.start, f"deckgrader_hit({number});")]
        # It may be the whole body of a loop, even of one that a macro begins.
        return [] if node.type == "declaration" else [(node.start, f" if (!deckgrader_hit({number})); else ")]

    def test(self, node: Node, number: int) -> list[Insertion]:
        holders = [node, *node.ancestors()]
        constant = any(
            (each.type == "declaration" and each.text.startswith(("static", "const")))
            or (each.role == "value" and each.parent and each.parent.type == "case_statement")
            or (each.role == "condition" and each.parent and "preproc" in each.parent.type)
            for each in holders
        )
        if constant or node.type in ("declaration", "init_statement") or not _is_safe(node):
            return []
        if any(each.type == "ERROR" or each.start == each.end for each in node.walk()):
            return []
        hits = f"(deckgrader_hit({number}), {self.true}) : (deckgrader_hit({number + 1}), {self.false})"
        return [(node.start, "(("), (node.end, f") ? {hits})")]

    def heading(self, root: Node) -> list[Insertion]:
        """Not at the top, where it would keep the #includes from being precompiled."""
        found = []
        for part in root.parts:
            if part.type.startswith("preproc"):
                found += self.heading(part)
            elif any(each.type == "function_definition" for each in part.walk()):
                return [*found, (part.start, _DECLARED)]
        return found

    def runtime(self, row_size: int) -> dict[str, str]:
        text = shipped("cpp/probe_runtime")["deckgrader_probes.c"]
        return {f"deckgrader_probes{self.suffix}": f"#define ROW_SIZE {row_size}\n{text}"}

    def flags(self, stated: tuple[str, ...]) -> tuple[str, ...]:
        return (*stated, "-w") if stated else ()


def _body(function: Node) -> Node | None:
    body = function.child("body")
    if (
        not body
        or body.type != "compound_statement"
        or "constexpr" in function.source[function.start : body.start]
    ):
        return None
    # A macro that begins a loop looks like a function inside a function.
    return None if any(each.type == "compound_statement" for each in function.ancestors()) else body


def _is_safe(node: Node) -> bool:
    """Whether it is in the body of a function."""
    inner = node
    for outer in node.ancestors():
        if outer.type in _UNSAFE:
            return False
        if outer.type == "function_definition" and _body(outer) is inner:
            return True
        inner = outer
    return False
