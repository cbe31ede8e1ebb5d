"""A model's functions and classes with nothing in them, for students to start from."""

from collections.abc import Collection, Iterator

from grader.languages.grammar import Node
from grader.languages.javascript.grammar import GRAMMAR


def stubs(text: str, called: Collection[str]) -> str:
    return "\n\n".join(_emptied(GRAMMAR.parse(text), called)) + "\n"


def _emptied(parent: Node, called: Collection[str]) -> Iterator[str]:
    for node in parent.parts:
        if node.type in GRAMMAR.declarations:
            yield from _emptied(node, called)
            continue
        name, defined = node.child("name"), node.child("value") or node
        if not (name and (body := defined.child("body")) and name.text in (*called, "constructor")):
            continue
        if body.type == "class_body":
            members = "\n\n".join(_emptied(body, called))
            yield f"class {name.text} {{\n{members}\n}}"
        elif node.type == "method_definition":
            yield f"  {node.source[node.start : body.start]}{{\n    // Your code here.\n  }}"
        elif parameters := defined.child("parameters") or defined.child("parameter"):
            listed = parameters.text if parameters.role == "parameters" else f"({parameters.text})"
            yield f"function {name.text}{listed} {{\n  // Your code here.\n}}"
