"""A model's classes with nothing in their methods, for students to start from."""

from collections.abc import Collection, Iterator
from textwrap import indent

from grader.languages.c_syntax import replace_code
from grader.languages.grammar import Node
from grader.languages.java.grammar import GRAMMAR
from grader.languages.java.sources import classes_in

_UNWRITTEN = 'throw new UnsupportedOperationException("Your code here.");'

_HEAD = ("package_declaration", "import_declaration")


def stubs(text: str, stem: str, called: Collection[str]) -> str:
    """A class `Model` takes the name of the students' file."""
    classes = classes_in(text)
    if stem not in classes and (unnamed := [name for name in classes if name not in called]):
        public = [name for name in unnamed if f"public class {name}" in text]
        text = replace_code(text, rf"\b{(public or unnamed)[0]}\b", stem)
    root = GRAMMAR.parse(text)
    imports = "".join(f"{node.text}\n" for node in root.parts if node.type in _HEAD)
    return imports + "\n" * bool(imports) + "\n\n".join(_emptied(root, called)) + "\n"


def _emptied(parent: Node, called: Collection[str]) -> Iterator[str]:
    """Every method of an object stays, as an interface may need it."""
    constants = [
        name.text for node in parent.parts if node.type == "enum_constant" if (name := node.child("name"))
    ]
    yield from [f"{', '.join(constants)};"] if constants else ()
    for node in parent.parts:
        marks = next((part.text.split() for part in node.parts if part.type == "modifiers"), [])
        name, body = node.child("name"), node.child("body")
        head = node.source[node.start : body.start] if body else node.text
        if "private" in marks or node.type == "enum_constant":
            continue
        if node.type == "field_declaration" and (kind := node.child("type")):
            names = [
                it.text for part in node.parts if part.role == "declarator" if (it := part.child("name"))
            ]
            words = [*(mark for mark in marks if mark != "final"), kind.text]
            yield from (f"{' '.join(words)} {each};" for each in names if each in called)
        elif node.type in GRAMMAR.functions and name and ("static" not in marks or name.text in called):
            parts = body.parts if body else ()
            first = [part.text for part in parts if part.text.startswith("super(")]
            yield f"{head}{{\n{indent(chr(10).join([*first, _UNWRITTEN]), '    ')}\n}}" if body else head
        elif body and body.type.endswith("_body") and node.type not in GRAMMAR.functions:
            members = indent("\n\n".join(_emptied(body, called)), "    ")
            yield f"{head}{{\n{members}\n}}"
