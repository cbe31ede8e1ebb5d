"""Binds the names that an evaluator calls to a submission's own declarations, in C++.

Each unit gets an `#include` at its end. So a class needs no header, and a parameter may be of any type that
holds the value: `vector<int>` as well as `const vector<long> &`.
"""

import json
import re
from collections import defaultdict
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace

from grader.languages.base import Driver
from grader.languages.cpp.declarations import (
    RECORDS,
    Declarator,
    declarators,
    has_word,
    members,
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


@dataclass
class _Binding:
    called: Collection[str]
    defined: Collection[tuple[str, int]]  # methods outside their classes, with their numbers of parameters
    defaults: Mapping[tuple[str, int], int]  # how many parameters have one, in any declaration
    code: list[str] = field(default_factory=list)
    binds_any: bool = False

    def add(self, node: Node, scope: _Scope) -> None:
        if node.type in RECORDS and node.child("body"):
            self._record(node, scope)
        elif node.type == "function_definition" and node.child("body"):
            for it in declarators(node):
                if it.name in self.called and it.name != "main":
                    target = "::".join(("", *scope.namespaces, it.name))
                    self._emit(scope, "", list(self._function(node, it, target, is_method=False)))

    def _record(self, record: Node, scope: _Scope) -> None:
        # `typedef struct {...} Point` is known by the name after it.
        aliases = (
            declarators(record.parent) if record.parent and record.parent.type == "type_definition" else []
        )
        names = [
            *(it.text for it in [record.child("name")] if it),
            *(it.name for it in aliases if not it.layers),
        ]
        if not (names and names[0].isidentifier()):
            return
        name, called = names[0], next((each for each in names if each in self.called), None)
        clause = next((part for part in record.parts if part.type == "base_class_clause"), None)
        lines: list[tuple[str, str]] = []
        fields, is_plain, has_constructor = [], clause is None, False
        for member, is_public in members(record):
            if is_public and (kind := member.child("type")) and kind.type in RECORDS and not scope.types:
                self.add(kind, replace(scope, owner=f"{scope.owner}{name}::"))
            is_static = has_word(member, "static")
            for it in declarators(member) if member.type != "type_definition" else ():
                if it.parameters is None:
                    is_readable = is_public and not re.search(
                        r"&|unique_ptr|\w *: *\d", member.text.split("=")[0]
                    )
                    fields += [it.name] if is_readable and not is_static else []
                    is_plain &= is_readable or is_static
                    continue
                has_constructor |= it.name == name
                is_plain &= it.name == name or it.name.startswith("operator")
                if is_public and it.name in self.called and self._is_defined(member, it, name):
                    is_method = it.name != name and not is_static
                    target = "" if it.name == name else f"((dg_self *)*dg_a)->{it.name}"
                    lines += self._function(
                        member, it, f"dg_self::{it.name}" if is_static else target, is_method
                    )
        if called and not has_constructor:
            lines.append(_thunk(called, f"{called}()", False, "dg_give_own(new dg_self())", []))
        facts = [f"DG_FIELD(dg_it, dg_self, {each})" for each in fields if is_plain or each in self.called]
        if is_plain:
            facts.append(f"deckgrader_plain(dg_it, sizeof(dg_self), {quoted(called) if called else 0})")
        if clause and (base := next((it.text for it in clause.parts if it.type != "access_specifier"), None)):
            facts.append(
                f"deckgrader_base(dg_it, dg_described<{base} >::dg_get(), dg_to_base<dg_self, {base} >)"
            )
        if facts and not (scope.types and not (called or lines)):
            lines.append(("", f"dg_type *dg_it = dg_described<dg_self>::dg_get(); {'; '.join(facts)};"))
        if lines:
            is_final = any(part.text == "final" for part in record.parts)
            self._emit(scope, f"{scope.owner}{name}{scope.arguments}", lines, inherits=not is_final)

    def _is_defined(self, member: Node, it: Declarator, owner: str) -> bool:
        """One that is only declared is left out, so that unfinished work still links."""
        is_given = member.child("body") or re.search(r"= *(?:0|default) *;", member.text)
        return bool(is_given) or (f"{owner}::{it.name}", len(it.parameters or ())) in self.defined

    def _function(
        self, node: Node, it: Declarator, target: str, is_method: bool
    ) -> Iterator[tuple[str, str]]:
        """Without a `target`, a constructor. There is a thunk for each number of arguments that it takes."""
        if (parameters := it.parameters) is None:
            return
        kinds = [f"dg_parameter<void({_without_default(each)})>" for each in parameters]
        optional = max(_defaults(parameters), self.defaults.get((it.name, len(parameters)), 0))
        for count in range(len(kinds) - optional, len(kinds) + 1):
            listed = ", ".join(f"{kinds[at]}::dg_at(dg_a[{at + is_method}])" for at in range(count))
            action = (
                _giving(node, it, f"{target}({listed})") if target else f"dg_give_own(new dg_self({listed}))"
            )
            types = [*["dg_described<dg_self>"] * is_method, *kinds[:count]]
            yield _thunk(it.name, signature(node), is_method, action, [f"{each}::dg_get()" for each in types])

    def _emit(
        self, scope: _Scope, owner: str, lines: Sequence[tuple[str, str]], inherits: bool = False
    ) -> None:
        """A struct derived from the class sees the names in its signatures as the class itself does."""
        self.binds_any |= any(thunk for thunk, _ in lines)
        number = len(self.code)
        code = [f"namespace {name} {{" for name in scope.namespaces]
        code += ["namespace {", f"typedef {owner} dg_owner{number};" if owner else ""]
        code.append(f"struct dg_scope{number}{f' : dg_owner{number}' if inherits else ''} {{")
        code += [f"typedef signed {name};" for name in scope.types]
        code += [f"typedef dg_owner{number} dg_self;"] if owner else []
        code += [
            f"static void dg_call{at}(void **dg_a) {{ {it}; }}" for at, (it, _) in enumerate(lines) if it
        ]
        code += [
            "static char dg_tell() {",
            *(it.replace("\0", f"dg_call{at}") for at, (_, it) in enumerate(lines)),
        ]
        code += ["return 0; } };", f"char dg_told{number} = dg_scope{number}::dg_tell();"]
        self.code.append("\n".join([*code, "}" * (1 + len(scope.namespaces)), ""]))


def _thunk(name: str, shown: str, is_method: bool, action: str, types: Sequence[str]) -> tuple[str, str]:
    """Its body, and the statement that tells of it, with NUL for its name."""
    listed = ", ".join([quoted(name), quoted(shown), str(int(is_method)), "\0", *types, "(dg_type *)0"])
    return action, f"deckgrader_function({listed});"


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
