"""A model in C or C++ with nothing in its functions, for students to start from."""

import re
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass
from textwrap import indent

from grader.languages.cpp.declarations import RECORDS, Declarator, declarators, has_word, members, signature
from grader.languages.grammar import Grammar, Node

_AS_THEY_ARE = re.compile(
    r"preproc_(?:include|def|call)|using_\w+|alias_declaration|type_definition|enum_\w+"
)
_NUMBERS = ("primitive_type", "sized_type_specifier")


def stubs(model: Mapping[str, str], called: Collection[str], grammar: Grammar) -> dict[str, str]:
    """What is called stays, and so does whatever a header or a class offers."""
    trees = {name: grammar.parse(text) for name, text in model.items()}
    headers = [tree for name, tree in trees.items() if name.endswith((".h", ".hpp"))]
    prototypes = (node for tree in headers for node in tree.walk() if node.type == "declaration")
    offered = {
        it.name for node in prototypes if not node.inside(grammar.functions) for it in declarators(node)
    }
    records = (node for tree in trees.values() for node in tree.walk() if node.type in RECORDS)
    private = {
        it.name
        for each in records
        for member, public in members(each)
        if not public
        for it in declarators(member)
    }
    writer = _Writer({*called, *offered} - {"main"}, private, grammar.module.endswith("cpp"))
    return {name: writer.joined(tree) + "\n" for name, tree in trees.items()}


@dataclass(frozen=True)
class _Writer:
    kept: Collection[str]
    private: Collection[str]
    is_cpp: bool

    def joined(self, parent: Node) -> str:
        text = ""
        for part in (each for node in parent.parts if node.role != "name" for each in self._emptied(node)):
            is_close = (
                "\n" not in part
                and not text.endswith(("}", "};"))
                and (part[0] == "#") == _ends_in_directive(text)
            )
            text += ("" if not text else "\n" if is_close else "\n\n") + part
        return text

    def _emptied(self, node: Node, is_member: bool = False) -> Iterator[str]:
        body, kind = node.child("body"), node.child("type")
        if _AS_THEY_ARE.fullmatch(node.type):
            yield node.text.strip() + ";" * (node.type == "enum_specifier")
        elif (
            node.type == "preproc_ifdef" and node.text.startswith("#ifndef") and (name := node.child("name"))
        ):
            yield f"#ifndef {name.text}\n{self.joined(node)}\n\n#endif"
        elif node.type == "namespace_definition" and body:
            yield f"{node.source[node.start : body.start]}{{\n\n{self.joined(body)}\n\n}}"
        elif node.type == "template_declaration":
            head = node.source[node.start : node.parts[-1].start].strip()
            yield from (f"{head}\n{each}" for each in self._emptied(node.parts[-1], is_member))
        elif node.type == "friend_declaration":
            yield from (f"friend {each}" for each in self._emptied(node.parts[-1], is_member=True))
        elif node.type in RECORDS:
            yield self._record(node, body) if body else f"{node.text};"
        elif kind and kind.type in (*RECORDS, "enum_specifier") and kind.child("body"):
            yield from self._emptied(kind)
        elif named := declarators(node):
            owner, _, own = named[0].name.rpartition("::")
            if named[0].parameters is None:
                is_constant = has_word(node, "constexpr") or (has_word(node, "const") and not named[0].layers)
                yield from [node.text] if is_member or (is_constant and self.is_cpp and not owner) else ()
            elif is_member or (own not in self.private if owner else own in self.kept or "operator" in own):
                yield self._function(node, named[0]) if body else node.text

    def _record(self, record: Node, body: Node) -> str:
        lines, was_public = [], record.type == "struct_specifier"
        for member, is_public in members(record):
            # Private types and constants stay, as a public signature may name them.
            is_needed = (
                not declarators(member) or member.type == "type_definition" or has_word(member, "const")
            )
            if is_public or (is_needed and not any(it.layers for it in declarators(member))):
                lines += ["public:" if is_public else "private:"] if is_public != was_public else []
                lines += [
                    indent(each, "    ")
                    for each in self._emptied(member, is_member=True)
                    if is_public or "const " not in each or "static" in each
                ]
                was_public = is_public
        return "\n".join([f"{record.source[record.start : body.start].strip()} {{", *lines, "};"])

    def _function(self, node: Node, it: Declarator) -> str:
        """It builds without a warning."""
        kind = node.child("type")
        names = (Declarator.of(each.child("declarator")).name for each in it.parameters or ())
        lines = ["// Your code here." if self.is_cpp else "/* Your code here. */"]
        lines += [f"(void){name};" for name in names if name]
        is_reference = any("reference" in layer.type for layer in it.layers[:-1])
        if kind and (it.layers[:-1] or kind.text != "void"):
            if not is_reference and (it.layers[:-1] or kind.type in _NUMBERS):
                lines.append("return 0;")
            elif self.is_cpp:
                lines.append('throw "not written yet";')
            else:
                lines = [f"static {kind.text} nothing;", *lines, "return nothing;"]
        return "\n".join([f"{signature(node)} {{", *(f"    {line}" for line in lines), "}"])


def _ends_in_directive(text: str) -> bool:
    return text.rpartition("\n")[2].startswith("#")
