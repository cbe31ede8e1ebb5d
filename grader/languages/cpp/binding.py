"""Binds the names that an evaluator calls to a submission's own declarations, in C++.

Each unit gets an `#include` at its end. So a class needs no header, and a parameter may be of any type that
holds the value: `vector<int>` as well as `const vector<long> &`.
"""

import json
import re
from collections import defaultdict
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from grader.languages.base import Driver
from grader.languages.cpp.declarations import (
    RECORDS,
    Declarator,
    declarators,
    has_word,
    members,
    names_of,
    parsed,
    seen_by,
    signature,
)
from grader.languages.cpp.grammar import GRAMMAR
from grader.languages.cpp.includes import UNIT_SUFFIXES, units_of
from grader.languages.grammar import Node

# From the files that a unit sees, all the files, and the names called.
Binder = Callable[[Sequence[str], Mapping[str, str], Collection[str]], str]
_HEAD = '#pragma GCC system_header\n#include "deckgrader_evaluator.h"\n'


def with_bindings(
    sources: Mapping[str, str], driver: Driver, suffixes: tuple[str, ...], bind: Binder
) -> tuple[Mapping[str, str], Driver]:
    """Every line keeps its number."""
    if not driver.called:
        return sources, driver
    own = {name: text for name, text in sources.items() if name not in driver.files}
    files, course = {**own, **driver.bound}, dict(driver.bound)
    units = units_of(files, files, suffixes)
    seen = {name for unit in units for name in seen_by(unit, files)}
    if loose := [name for name in (*course, *own) if name not in seen and name.endswith((".h", ".hpp"))]:
        units.append(f"deckgrader_headers{suffixes[0]}")
        files[units[-1]] = own[units[-1]] = (
            "".join(f'#include "{name}"\n' for name in loose) + "typedef char dg_none;\n"
        )
    for number, unit in enumerate(units):
        if binding := bind(seen_by(unit, files), files, driver.called):
            side = own if unit in own else course
            side[f"deckgrader_binding_{number}.h"] = _HEAD + binding
            side[unit] += f'\n\n#include "deckgrader_binding_{number}.h"\n'
    return own, replace(driver, bound=course)


def bound(sources: Mapping[str, str], driver: Driver) -> tuple[Mapping[str, str], Driver]:
    return with_bindings(sources, driver, UNIT_SUFFIXES, _binding)


def quoted(text: str) -> str:
    return json.dumps(text.replace("?", ""), ensure_ascii=False)


@dataclass(frozen=True)
class _Scope:
    namespaces: tuple[str, ...] = ()
    owner: str = ""  # the classes around it, as in `List::`
    types: tuple[str, ...] = ()  # the parameters of its template, each of which is taken to be `int`

    @property
    def arguments(self) -> str:
        return f"<{', '.join('signed' for _ in self.types)}>" if self.types else ""


def _declared(parent: Node, scope: _Scope) -> Iterator[tuple[Node, _Scope]]:
    for node in parent.parts:
        yield from _unwrapped(node, scope)


def _unwrapped(node: Node, scope: _Scope) -> Iterator[tuple[Node, _Scope]]:
    body, name, kind = node.child("body"), node.child("name"), node.child("type")
    if node.type in ("namespace_definition", "linkage_specification") and body:
        inner = replace(scope, namespaces=(*scope.namespaces, *(name.text.split("::") if name else ())))
        yield from (_declared if body.type == "declaration_list" else _unwrapped)(body, inner)
    elif node.type == "template_declaration" and (parameters := node.child("parameters")):
        types = [
            each.parts[0].text for each in parameters.parts if "type_parameter" in each.type and each.parts
        ]
        if types and len(types) == len(parameters.parts):
            yield from _unwrapped(node.parts[-1], replace(scope, types=tuple(types)))
    else:
        yield from [(kind, scope)] if kind and kind.type in RECORDS else ()
        yield node, scope


class _Thunk(NamedTuple):
    """One way to call a function. Its `action` takes the arguments from `dg_a`."""

    name: str
    signature: str
    action: str
    types: Sequence[str] = ()  # each with a `dg_get`
    is_method: bool = False

    def told(self, function: str) -> str:
        given = [quoted(self.name), quoted(self.signature), str(int(self.is_method)), function]
        given += [f"{each}::dg_get()" for each in self.types]
        return f"deckgrader_function({', '.join(given)}, (dg_type *)0);"


@dataclass
class _Binding:
    called: Collection[str]
    defined: Collection[tuple[str, int]]  # methods outside their classes, with their numbers of parameters
    defaults: Mapping[tuple[str, int], int]  # how many parameters have one, in any declaration
    code: list[str] = field(default_factory=list)
    binds_any: bool = False

    def add(self, node: Node, scope: _Scope) -> None:
        if node.type in RECORDS and node.child("body"):
            self._add_record(node, scope)
        elif node.type == "function_definition" and node.child("body"):
            for it in declarators(node):
                if it.name in self.called and it.name != "main":
                    target = "::".join(("", *scope.namespaces, it.name))
                    self._emit(scope, list(self._thunks(node, it, target)))

    def _add_record(self, record: Node, scope: _Scope) -> None:
        if not (names := [each for each in names_of(record) if each.isidentifier()]):
            return
        name, called = names[0], next((each for each in names if each in self.called), None)
        public = [member for member, is_public in members(record) if is_public]
        for kind in filter(None, (member.child("type") for member in public if not scope.types)):
            self.add(kind, replace(scope, owner=f"{scope.owner}{name}::"))
        thunks = [thunk for member in public for thunk in self._methods(member, name)]
        declared = (it.name for member, _ in members(record) for it in declarators(member))
        if called and name not in declared:
            thunks.append(_Thunk(called, f"{called}()", "dg_give_own(new dg_self())"))
        facts = list(self._facts(record, name, called))
        if not (thunks or (facts and not scope.types)):
            return
        # A struct derived from the class sees the names in its signatures as the class itself does.
        owner = f"{scope.owner}{name}{scope.arguments}"
        if any(part.text == "final" for part in record.parts):
            inner = (f"typedef {owner}::{each} {each};" for member in public for each in _types_in(member))
            self._emit(scope, thunks, facts, [f"typedef {owner} dg_self;", *inner])
        else:
            self._emit(scope, thunks, facts, [f"typedef {owner} dg_self;"], base=owner)

    def _methods(self, member: Node, owner: str) -> Iterator[_Thunk]:
        """One that is only declared is left out, so that unfinished work still links."""
        is_given = member.child("body") or re.search(r"= *(?:0|default) *;", member.text)
        for it in declarators(member) if member.type != "type_definition" else ():
            is_defined = is_given or (f"{owner}::{it.name}", len(it.parameters or ())) in self.defined
            if not (is_defined and it.name in self.called):
                continue
            if it.name == owner:
                yield from self._thunks(member, it, None)
            elif has_word(member, "static"):
                yield from self._thunks(member, it, f"dg_self::{it.name}")
            else:
                yield from self._thunks(member, it, f"((dg_self *)*dg_a)->{it.name}", is_method=True)

    def _facts(self, record: Node, name: str, called: str | None) -> Iterator[str]:
        """Its fields and its base. It is plain if it has only public fields, constructors and operators."""
        clause = next((part for part in record.parts if part.type == "base_class_clause"), None)
        fields, is_plain = [], clause is None
        for member, is_public in members(record):
            is_readable = is_public and not re.search(r"&|unique_ptr|: *\d", member.text.partition("=")[0])
            for it in declarators(member) if member.type != "type_definition" else ():
                if it.parameters is not None:
                    is_plain &= it.name == name or it.name.startswith("operator")
                elif not has_word(member, "static"):
                    is_plain &= is_readable
                    fields += [it.name] if is_readable else []
        yield from (f"DG_FIELD(dg_it, dg_self, {it});" for it in fields if is_plain or it in self.called)
        if is_plain:
            yield f"deckgrader_plain(dg_it, sizeof(dg_self), {quoted(called) if called else 0});"
        if clause and (base := next((it.text for it in clause.parts if it.type != "access_specifier"), None)):
            yield f"deckgrader_base(dg_it, dg_described<{base} >::dg_get(), dg_to_base<dg_self, {base} >);"

    def _thunks(
        self, node: Node, it: Declarator, target: str | None, is_method: bool = False
    ) -> Iterator[_Thunk]:
        """One for each number of arguments that it takes. Without a `target`, it is a constructor."""
        if (parameters := it.parameters) is None:
            return
        kinds = [f"dg_parameter<void({_without_default(each)})>" for each in parameters]
        optional = max(_defaults(parameters), self.defaults.get((it.name, len(parameters)), 0))
        for count in range(len(kinds) - optional, len(kinds) + 1):
            listed = ", ".join(f"{kinds[at]}::dg_at(dg_a[{at + is_method}])" for at in range(count))
            call = f"{target or 'new dg_self'}({listed})"
            action = _giving(node, it, call) if target else f"dg_give_own({call})"
            types = [*["dg_described<dg_self>"] * is_method, *kinds[:count]]
            yield _Thunk(it.name, signature(node), action, types, is_method)

    def _emit(
        self,
        scope: _Scope,
        thunks: Sequence[_Thunk],
        facts: Sequence[str] = (),
        typedefs: Sequence[str] = (),
        base: str = "",
    ) -> None:
        """A struct that holds the thunks, and tells the evaluator of them as the program starts."""
        self.binds_any |= bool(thunks)
        number = len(self.code)
        lines = [
            *(f"namespace {name} {{" for name in (*scope.namespaces, "")),
            f"struct dg_scope{number}{f' : {base}' if base else ''} {{",
            *(f"typedef signed {name};" for name in scope.types),
            *typedefs,
            *(f"static void dg_call{at}(void **dg_a) {{ {it.action}; }}" for at, it in enumerate(thunks)),
            "static char dg_tell() {",
            *(["dg_type *dg_it = dg_described<dg_self>::dg_get();", *facts] if facts else ()),
            *(it.told(f"dg_call{at}") for at, it in enumerate(thunks)),
            "return 0; } };",
            f"char dg_told{number} = dg_scope{number}::dg_tell();",
            "}" * (len(scope.namespaces) + 1),
        ]
        self.code.append("\n".join(lines) + "\n")


def _types_in(member: Node) -> list[str]:
    """The names of the types that a member of a class declares."""
    if member.type == "type_definition":
        return [it.name for it in declarators(member)]
    kind = member.child("type")
    declaring = (
        member if member.type == "alias_declaration" else kind if kind and kind.child("body") else None
    )
    return [name.text] if declaring and (name := declaring.child("name")) else []


def _giving(node: Node, it: Declarator, call: str) -> str:
    kind = node.child("type")
    trailing = next(
        (part.text[2:] for part in it.layers[-1].parts if part.type == "trailing_return_type"), ""
    )
    const = "const " * has_word(node, "const")
    layers = "".join("&" if "reference" in layer.type else "*" for layer in it.layers[:-1])
    result = trailing.strip() or f"{const}{kind.text if kind else 'void'}{layers}"
    if result == "void":
        return call
    if result.endswith("&"):
        return f"dg_give_reference({call})"
    return f"dg_give_own(new {'auto' if 'auto' in result.split() else f'dg_same<{result} >::dg_it'}({call}))"


def _without_default(parameter: Node) -> str:
    end = next((child.start for child in parameter.children if child.type == "="), parameter.end)
    return parameter.source[parameter.start : end]


def _defaults(parameters: Sequence[Node]) -> int:
    return sum(each.type.startswith("optional") for each in parameters)


def _binding(seen: Sequence[str], files: Mapping[str, str], called: Collection[str]) -> str:
    declared = {
        name: list(_declared(parsed(text, GRAMMAR, frozenset(("__cplusplus",))), _Scope()))
        for name, text in files.items()
    }
    defined, defaults = set(), defaultdict[tuple[str, int], int](int)
    for node, _ in (each for listed in declared.values() for each in listed):
        for it in (each for each in declarators(node) if each.parameters is not None):
            count = len(it.parameters or ())
            defaults[it.name, count] = max(defaults[it.name, count], _defaults(it.parameters or ()))
            if node.type == "function_definition":
                defined.add(("::".join(re.sub(r"<.*>|\s", "", it.name).split("::")[-2:]), count))
    binding = _Binding(called, defined, defaults)
    for node, scope in (each for name in seen for each in declared[name]):
        binding.add(node, scope)
    return "".join(binding.code) if binding.binds_any else ""
