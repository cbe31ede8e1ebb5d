"""Binds the names that an evaluator calls to a submission's own definitions, in C."""

import re
from collections.abc import Collection, Iterator, Mapping, Sequence

from grader.languages.base import Driver
from grader.languages.c.grammar import GRAMMAR
from grader.languages.cpp.binding import quoted, with_bindings
from grader.languages.cpp.declarations import Declarator, declarators, members, names_of, parsed, signature
from grader.languages.grammar import Node

_NUMBERS = ("primitive_type", "sized_type_specifier", "enum_specifier")


def bound(sources: Mapping[str, str], driver: Driver) -> tuple[Mapping[str, str], Driver]:
    return with_bindings(sources, driver, (".c",), _binding)


class _Types:
    """C has no templates to tell a type's shape, so it is read from the declarations."""

    def __init__(self, declared: Sequence[Node]) -> None:
        self.aliases: dict[str, tuple[Node, Declarator]] = {}
        self.macros = {name.text for it in declared if it.type == "preproc_def" if (name := it.child("name"))}
        self.records: dict[str, Node] = {}  # by their spelling
        for node in declared:
            kind = node.child("type") or node
            if node.type == "type_definition":
                self.aliases |= {it.name: (kind, it) for it in declarators(node)}
            if kind.type == "struct_specifier" and kind.child("body") and (spelling := _spelling(kind)):
                self.records[spelling] = kind

    def resolved(self, kind: Node, layers: Sequence[Node]) -> tuple[Node, Sequence[Node]]:
        """Through every typedef."""
        for _ in self.aliases:
            if kind.text not in self.aliases:
                break
            kind, alias = self.aliases[kind.text]
            layers = (*alias.layers, *layers)
        return kind, layers

    def described(self, kind: Node, layers: Sequence[Node], parameters: Collection[str] | None = None) -> str:
        """An expression for its `dg_type`. With the names of the `parameters`, it is one of them."""
        written = kind.text
        kind, layers = self.resolved(kind, layers)
        is_number = (
            kind.type in _NUMBERS or kind.text in self.macros or re.fullmatch(r"\w+_t|_Bool", kind.text)
        )
        if kind.text == "char":
            text = "deckgrader_type(DG_CHAR, 1, 0)"
        elif is_number and kind.text != "void":
            is_enum = kind.type == "enum_specifier"
            text = (
                f"deckgrader_type(DG_SIGNED, sizeof({_spelling(kind) or written}), 0)"
                if is_enum
                else f"DG_NUMBER({kind.text})"
            )
        else:
            text = f"deckgrader_record({quoted(_spelling(kind))})"
        for at, layer in enumerate(layers, 1):
            size = layer.child("size")
            if "function" in layer.type:
                text = 'deckgrader_record("")'
            elif "array" not in layer.type or (parameters is not None and at == len(layers)):
                text = f"deckgrader_type(DG_POINTER, sizeof(void *), {text})"
            else:
                is_fixed = size and not {*re.findall(r"\w+", size.text)} & {*(parameters or ())}
                text = f"deckgrader_type(DG_ARRAY, {size.text if size and is_fixed else 0}, {text})"
        return text

    def told(self, called: Collection[str]) -> Iterator[str]:
        for spelling, record in self.records.items():
            it = f"deckgrader_record({quoted(spelling)})"
            aliases = [
                name
                for name, (kind, alias) in self.aliases.items()
                if not alias.layers and _spelling(kind) == spelling
            ]
            name = next((each for each in (*aliases, spelling.split()[-1]) if each in called), None)
            yield f"deckgrader_plain({it}, sizeof({spelling}), {quoted(name) if name else 0});"
            for member, _ in members(record):
                is_bits = any(part.type == "bitfield_clause" for part in member.parts)
                for field in declarators(member) if not is_bits else ():
                    offset = f"__builtin_offsetof({spelling}, {field.name})"
                    described = self.described(member.child("type") or member, field.layers)
                    yield f"deckgrader_field({it}, {quoted(field.name)}, {offset}, {described});"


def _spelling(kind: Node) -> str:
    """A struct without a tag is known by its typedef."""
    if not kind.type.endswith("_specifier") or kind.type in _NUMBERS[:2]:
        return kind.text
    if name := kind.child("name"):
        return f"{kind.children[0].text} {name.text}"
    return next(iter(names_of(kind)), "")


def _binding(seen: Sequence[str], files: Mapping[str, str], called: Collection[str]) -> str:
    declared = [node for name in seen for node in parsed(files[name], GRAMMAR).parts]
    types, thunks, told = _Types(declared), list[str](), []
    for node in (each for each in declared if each.type == "function_definition"):
        it, result = Declarator.of(node.child("declarator")), node.child("type")
        if it.name not in called or it.name == "main" or it.parameters is None or result is None:
            continue
        parameters = [
            (each.child("type") or each, Declarator.of(each.child("declarator"))) for each in it.parameters
        ]
        arguments = (
            f"*({'void *' if types.resolved(kind, each.layers)[1] else kind.text} *)dg_a[{at}]"
            for at, (kind, each) in enumerate(parameters)
        )
        action = f"{it.name}({', '.join(arguments)});"
        base, layers = types.resolved(result, it.layers[:-1])
        if layers or base.text != "void":
            kept = "void *dg_r = (void *)" if layers else f"{result.text} dg_r = "
            described = types.described(result, it.layers[:-1])
            action = f"{kept}{action} deckgrader_give_copy({described}, &dg_r, sizeof dg_r);"
        names = [each.name for _, each in parameters]
        listed = [quoted(it.name), quoted(signature(node)), "0", f"dg_call{len(thunks)}"]
        listed += [types.described(kind, each.layers, names) for kind, each in parameters]
        told.append(f"deckgrader_function({', '.join(listed)}, (dg_type *)0);")
        thunks.append(f"static void dg_call{len(thunks)}(void **dg_a) {{ {action} }}")
    if not thunks:
        return ""
    return "\n".join(
        [
            *thunks,
            "__attribute__((constructor)) static void dg_tell(void) {",
            *types.told(called),
            *told,
            "}\n",
        ]
    )
