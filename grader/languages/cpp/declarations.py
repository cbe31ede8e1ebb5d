"""What C and C++ sources declare, as far as binding calls to it and writing stubs need to know."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass

from grader.languages.c_syntax import code_only
from grader.languages.cpp.includes import INCLUDE, resolve
from grader.languages.grammar import Grammar, Node

RECORDS = ("struct_specifier", "class_specifier")
_CONDITION = re.compile(r"[ \t]*#[ \t]*(ifdef|ifndef|if|elif|else|endif|define)\b[ \t]*(\w*)")


@dataclass(frozen=True)
class Declarator:
    """`*rows[3]` is the name `rows` under a pointer and then an array, read from the type outwards."""

    name: str
    layers: tuple[Node, ...]

    @classmethod
    def of(cls, node: Node | None) -> "Declarator":
        layers = []
        while node and node.type.endswith("_declarator"):
            layers += [] if re.search("parenthesized|init|attributed", node.type) else [node]
            unnamed = [part for part in node.parts if part.role is None and "qualifier" not in part.type]
            node = node.child("declarator") or (
                unnamed[0] if unnamed and "function" not in node.type else None
            )
        return cls(node.text if node else "", tuple(layers))

    @property
    def parameters(self) -> list[Node] | None:
        """None unless it declares a function."""
        if not (self.layers and (listed := self.layers[-1].child("parameters"))):
            return None
        declared = (each for each in listed.parts if each.type.endswith("parameter_declaration"))
        return [each for each in declared if each.text != "void"]


def declarators(declaration: Node) -> list[Declarator]:
    return [Declarator.of(part) for part in declaration.parts if part.role == "declarator"]


def has_word(declaration: Node, word: str) -> bool:
    """Such as `static`, before its type."""
    return any(part.text == word for part in declaration.children)


def names_of(record: Node) -> list[str]:
    """Its tag, and the names that a `typedef` around it gives it."""
    around, tag = record.parent, record.child("name")
    aliases = declarators(around) if around and around.type == "type_definition" else []
    return [*([tag.text] if tag else ()), *(it.name for it in aliases if not it.layers)]


def members(record: Node) -> Iterator[tuple[Node, bool]]:
    """Each with whether it is public."""
    is_public, body = record.type == "struct_specifier", record.child("body")
    for member in body.parts if body else ():
        if member.type == "access_specifier":
            is_public = member.text.startswith("public")
        else:
            yield member, is_public


def signature(declaration: Node) -> str:
    body = declaration.child("body")
    ends = [part.start for part in declaration.parts if part is body or part.type == "field_initializer_list"]
    text = declaration.source[declaration.start : min([*ends, declaration.end])]
    return " ".join(re.sub(r"(?s)//[^\n]*|/\*.*?\*/", " ", text).split()).rstrip(";")


def parsed(text: str, grammar: Grammar, defined: frozenset[str] = frozenset()) -> Node:
    """Without the branches of `#if` that are plainly not compiled. Of any other, the first is taken."""
    lines, macros, taken = [], set(defined), list[list[bool]]()  # for each open `#if`, its branches so far
    for line, code in zip(text.split("\n"), code_only(text).split("\n"), strict=True):
        word, name = found.groups() if (found := _CONDITION.match(code)) else ("", "")
        is_compiled = all(branches[-1] for branches in taken)
        if word.startswith("if"):
            name = next(iter(re.findall(r"defined\W*(\w+)", code)), name) if name == "defined" else name
            is_asked = word == "ifdef" or (word == "if" and "defined" in code and "!" not in code)
            taken.append(
                [name in macros if is_asked else name not in macros if word == "ifndef" else name != "0"]
            )
        elif word in ("elif", "else") and taken:
            taken[-1].append(not any(taken[-1]))
        elif word == "endif" and taken:
            taken.pop()
        elif word == "define" and is_compiled:
            macros.add(name)
        lines.append(line if is_compiled and word in ("", "define") else "")
    return grammar.parse("\n".join(lines))


def seen_by(unit: str, files: Mapping[str, str]) -> list[str]:
    """The unit, and the files that it includes."""
    seen = [unit]
    for name in seen:  # which grows as files are found
        found = (resolve(line["name"], name, files) for line in INCLUDE.finditer(files[name]))
        seen += dict.fromkeys(each for each in found if each and each not in seen)
    return seen
