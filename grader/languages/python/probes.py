"""How probes are spelt in Python."""

from grader.languages.base import shipped
from grader.languages.grammar import Node
from grader.languages.probes import Insertion, ProbeSyntax

_MODULE = "deckgrader_probes"


class PythonProbes(ProbeSyntax):
    def function(self, node: Node, number: int) -> list[Insertion]:
        name = node.child("name")
        # A method such as __init__ is never the function that a driver is testing.
        if not name or name.text.startswith("__") or node.text.startswith("async"):
            return []
        indent = node.source[node.source.rfind("\n", 0, node.start) + 1 : node.start]
        return [(node.start, f"@{_MODULE}.function({number})\n{indent}")]

    def statement(self, node: Node, number: int) -> list[Insertion]:
        if node.type == "for_statement" and (values := node.child("right")):
            return [(values.start, f" {_MODULE}.hit({number}, ("), (values.end, "))")]
        is_compound = any(child.type == "block" for child in node.children)
        if is_compound or "import" in node.type or _is_docstring(node):
            return []
        return [(node.start, f"{_MODULE}.hit({number}); ")]

    def test(self, node: Node, number: int) -> list[Insertion]:
        if node.inside(frozenset({"string"})):  # an f-string may print its expression
            return []
        return [(node.start, f" {_MODULE}.test({number}, ("), (node.end, "))")]

    def heading(self, root: Node) -> list[Insertion]:
        rest = (each for each in root.parts if each.type != "future_import_statement")
        first = next((each for each in rest if not _is_docstring(each)), None)
        return [(first.start, f"import {_MODULE}\n")] if first else []

    def runtime(self, row_size: int) -> dict[str, str]:
        text = shipped("python/probe_runtime")[f"{_MODULE}.py"]
        return {f"{_MODULE}.py": text.replace("ROW_SIZE = 0", f"ROW_SIZE = {row_size}")}


def _is_docstring(node: Node) -> bool:
    return node.type == "expression_statement" and node.parts[0].type == "string"
