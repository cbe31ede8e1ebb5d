"""YAML as people save it, read into typed values, with errors that give the file, the line and the fix.

A scalar keeps its spelling until a type asks for it, so `no`, `007` and `23:59` are text where text is meant.
"""

from __future__ import annotations

import json
import os
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, TypeVar

import msgspec
import yaml
from msgspec import inspect as kinds

from grader.formats import limits
from grader.formats.text import DEFAULT_ENCODINGS, decode, read_users_file
from grader.model.errors import UsageError, did_you_mean
from grader.model.messages import Message, Text, joined, msg

T = TypeVar("T")
FORMAT = 1

_LOADER = getattr(yaml, "CSafeLoader", yaml.SafeLoader)
_NOTHING = ("", "~", "null", "Null", "NULL")
_TRUTHS = {"true": True, "yes": True, "on": True, "false": False, "no": False, "off": False}
_WHOLE = re.compile(r"[-+]?[0-9]{1,30}")
_NUMBER = re.compile(r"[-+]?([0-9]{1,30}(\.[0-9]*)?|\.[0-9]+)([eE][-+]?[0-9]{1,2})?")
_RECORDS = (kinds.StructType, kinds.DataclassType, kinds.TypedDictType)
_SYNTAX_FIXES = {
    "mapping values are not allowed": msg("check the indentation, and put text that holds `: ` in quotes"),
    "could not find expected ':'": msg("write `key: value`, with a space after the colon"),
    "cannot start any token": msg("put text that starts with @, ` or % in quotes"),
    "end of stream": msg("close the quotation mark"),
    "nesting depth": msg("it is nested deeper than the limit of {limit} levels", limit=limits.YAML_DEPTH),
    "escape": msg("put text that holds a backslash in single quotes"),
    "expected ','": msg("close the bracket, and part its entries with commas"),
}


def load_yaml(path: Path, type: type[T]) -> T:
    return read_yaml(path).convert(type)


def read_yaml(path: Path, encodings: Sequence[str] = DEFAULT_ENCODINGS) -> Node:
    decoded = decode(read_users_file(path, limits.YAML_BYTES), encodings, mostly_utf_8=True)
    return parse_yaml(decoded.text, str(path))


def parse_yaml(text: str, name: str) -> Node:
    """`name` stands for the file in errors."""
    if len(text) > limits.YAML_BYTES:
        raise UsageError(
            msg(
                "{name}: larger than the limit of {limit} MB", name=name, limit=limits.YAML_BYTES // limits.MB
            )
        )
    if control := re.search("[\0-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f\ud800-\udfff\ufffe\uffff]", text):
        where = Node("", name, text.count("\n", 0, control.start()) + 1)
        raise where.error(
            msg("the character {control} is not text; save the file as plain text", control=ascii(control[0]))
        )
    # Pasting from a web page or typing in Korean leaves spaces that only look like spaces.
    text = re.sub(
        r"(?m)^[ \t\xa0\u3000]+|[:-][\xa0\u3000]", lambda m: re.sub("[\xa0\u3000]", " ", m[0]), text
    )
    root = _parse_with_tabs(text, name) if re.search(r"(?m)^[ -]*\t", text) else _parse(text, name)
    written = root.get("format")
    if written and isinstance(version := written.plain(), int | float) and version > FORMAT:
        raise written.error(
            msg(
                "format {version} is newer than this deckgrader reads ({format}); upgrade it",
                version=version,
                format=FORMAT,
            )
        )
    return root


@dataclass(frozen=True)
class Node:
    """A value that remembers where it was written. Under a key, `line` is the key's."""

    value: str | list[Node] | dict[str, Node]
    file: str
    line: int
    quoted: bool = False

    def error(self, problem: Text) -> UsageError:
        return UsageError(joined([f"{self.file}:{self.line}", problem], ": "))

    def get(self, key: str) -> Node | None:
        return self.value.get(key) if isinstance(self.value, dict) else None

    def at(self, *path: str | int) -> Node:
        """The node at `path`, or the nearest one above it: the place to blame."""
        if not path or isinstance(self.value, str):
            return self
        children = (
            self.value if isinstance(self.value, dict) else {str(i): n for i, n in enumerate(self.value)}
        )
        return children[str(path[0])].at(*path[1:]) if str(path[0]) in children else self

    def entries(self) -> dict[str, Node]:
        if isinstance(self.value, dict):
            return self.value
        if self.is_empty():
            return {}
        raise self.error(
            msg(
                "expected lines of `key: value` (with a space after the colon), not {value}",
                value=_shown(self),
            )
        )

    def is_empty(self) -> bool:
        return not self.quoted and self.value in _NOTHING

    def without(self, *keys: str) -> Node:
        return replace(self, value={key: node for key, node in self.entries().items() if key not in keys})

    def over(self, base: Node) -> Node:
        """Mappings merge key by key at every depth; anything else replaces what `base` has."""
        if not (isinstance(self.value, dict) and isinstance(base.value, dict)):
            return self
        shared = {key: node.over(base.value[key]) for key, node in self.value.items() if key in base.value}
        return replace(self, value=base.value | self.value | shared)

    def plain(self) -> Any:
        """Without a type to go by. As in YAML 1.2, only `true` and `false` are truth values."""
        if isinstance(self.value, dict):
            return {key: node.plain() for key, node in self.value.items()}
        if isinstance(self.value, list):
            return [node.plain() for node in self.value]
        if self.quoted or re.match("0[0-9]", self.value):
            return self.value
        if _NUMBER.fullmatch(self.value):
            return int(self.value) if _WHOLE.fullmatch(self.value) else float(self.value)
        return None if self.is_empty() else {"true": True, "false": False}.get(self.value.lower(), self.value)

    def convert(self, type: type[T]) -> T:
        """A key that the type lacks is always refused, since it is most often a misspelling."""
        return _validated(self, _shaped(self, kinds.type_info(type), msg("this")), type)


def on_one_line(value: object) -> str:
    """Plain data as YAML, in quotes only where it needs them."""
    if isinstance(value, dict):
        return (
            "{" + ", ".join(f"{on_one_line(key)}: {on_one_line(each)}" for key, each in value.items()) + "}"
        )
    if isinstance(value, list | tuple):
        return f"[{', '.join(map(on_one_line, value))}]"
    if isinstance(value, str) and re.fullmatch(r"-?[\w.][\w./+=-]*", value) and value.lower() != "null":
        return value
    # YAML takes no character that can't be printed, and JSON would leave some as they are.
    text = json.dumps(value, ensure_ascii=False)
    return "".join(each if each.isprintable() else f"\\U{ord(each):08x}" for each in text)


def _parse_with_tabs(text: str, name: str) -> Node:
    """YAML forbids indenting with tabs. They are taken when their width makes no difference."""
    with suppress(UsageError):
        return _parse(text, name)
    lines = [re.split(r"^((?:[ \t]|-(?=[ \t]))*)", line)[1:] for line in text.split("\n")]
    readings, errors = [], []
    for width in (2, 4, 8):
        try:
            readings.append(
                _parse("\n".join(indent.expandtabs(width) + rest for indent, rest in lines), name)
            )
        except UsageError as error:
            errors.append(error)
    if not readings:
        raise errors[0]
    if any(reading.plain() != readings[0].plain() for reading in readings):
        line = next(n for n, line in enumerate(text.split("\n"), 1) if re.match(r"[ -]*\t", line))
        raise Node("", name, line).error(msg("the meaning depends on the width of a tab; indent with spaces"))
    return readings[0]


def _parse(text: str, name: str) -> Node:
    try:
        documents = [node for node in _Composer(text, name).documents() if not node.is_empty()]
    except yaml.MarkedYAMLError as error:
        problem = error.problem or "not YAML"
        unclosed = "end of stream" in problem or "expected '" in problem
        mark = (unclosed and error.context_mark) or error.problem_mark
        fix = next((fix for sign, fix in _SYNTAX_FIXES.items() if sign in problem), None)
        where = Node("", name, mark.line + 1 if mark else 1)
        fix = fix or msg("check the indentation and the quotation marks")
        raise where.error(joined([problem, fix], "; ")) from None
    if len(documents) > 1:
        raise documents[1].error(msg("a second document starts here; remove the `---` above it"))
    return documents[0] if documents else Node("", name, 1)


class _Composer:
    """Builds nodes from the parser's events, so that limits hold before anything is expanded."""

    def __init__(self, text: str, name: str) -> None:
        self.events: Iterator[Any] = yaml.parse(text, _LOADER)
        self.name = name
        self.anchors: dict[str, tuple[Node, int, int]] = {}  # with its count of values, and its height
        self.values = 0
        self.deepest = 0

    def documents(self) -> list[Node]:
        return [self.node(event, 0) for event in self.events if isinstance(event, yaml.NodeEvent)]

    def node(self, event: Any, depth: int) -> Node:
        here = Node("", self.name, event.start_mark.line + 1, bool(getattr(event, "style", None)))
        if isinstance(event, yaml.AliasEvent):
            if event.anchor not in self.anchors:
                raise here.error(
                    msg(
                        "no `&{anchor}` comes before; put text that starts with * in quotes",
                        anchor=str(event.anchor),
                    )
                )
            node, values, height = self.anchors[str(event.anchor)]
            self.count(here, values, depth + height)
            return node
        if event.tag not in (None, "tag:yaml.org,2002:str"):
            raise here.error(msg("tags are not read; put text that starts with ! in quotes"))
        values_before, deepest_before, self.deepest = self.values, self.deepest, 0
        self.count(here, 1, depth)
        if isinstance(event, yaml.ScalarEvent):
            node = Node(event.value, here.file, here.line, here.quoted or bool(event.tag))
        elif isinstance(event, yaml.SequenceStartEvent):
            node = replace(here, value=list(self.children(depth)))
        else:
            node = replace(here, value=self.mapping(self.children(depth)))
        if event.anchor:
            self.anchors[event.anchor] = node, self.values - values_before, self.deepest - depth
        self.deepest = max(self.deepest, deepest_before)
        return node

    def count(self, here: Node, values: int, depth: int) -> None:
        self.values += values
        self.deepest = max(self.deepest, depth)
        if self.values > limits.YAML_VALUES:
            raise here.error(
                msg(
                    "more than the limit of {limit:,} values, counting aliases in full",
                    limit=limits.YAML_VALUES,
                )
            )
        if depth > limits.YAML_DEPTH:
            raise here.error(msg("nested deeper than the limit of {limit} levels", limit=limits.YAML_DEPTH))

    def children(self, depth: int) -> Iterator[Node]:
        while not isinstance(event := next(self.events), yaml.CollectionEndEvent):
            yield self.node(event, depth + 1)

    def mapping(self, children: Iterator[Node]) -> dict[str, Node]:
        own: dict[str, Node] = {}
        for key, node in zip(children, children, strict=True):
            if not isinstance(key.value, str):
                raise key.error(msg("a key must be text; put text that starts with {{ or [ in quotes"))
            if key.value in own:
                raise key.error(
                    msg(
                        "{value} is already set on line {line}; keep only one",
                        value=_shown(key),
                        line=own[key.value].line,
                    )
                )
            own[key.value] = Node(node.value, key.file, key.line, node.quoted)
        if merged := own.pop("<<", None):
            for base in merged.value if isinstance(merged.value, list) else [merged]:
                own = base.entries() | own
        return own


def _shaped(node: Node, kind: kinds.Type, label: Text) -> Any:
    """The node's data, read the way that `kind` asks for."""
    if isinstance(kind, kinds.Metadata):
        return _shaped(node, kind.type, label)
    if isinstance(kind, kinds.UnionType):
        return _one_of(node, kind, label)
    if isinstance(kind, _RECORDS):
        return _record(node, kind)
    if isinstance(kind, kinds.DictType):
        return {
            _shaped(replace(child, value=key, quoted=True), kind.key_type, msg("the key")): _shaped(
                child, kind.value_type, f"`{key}`"
            )
            for key, child in node.entries().items()
        }
    if isinstance(kind, kinds.CollectionType | kinds.TupleType):
        if not isinstance(node.value, list) and not node.is_empty():
            raise node.error(
                msg(
                    "{label} must be a list, not {value}; start each entry with `- `",
                    label=label,
                    value=_shown(node),
                )
            )
        children = node.value if isinstance(node.value, list) else []
        types = kind.item_types if isinstance(kind, kinds.TupleType) else [kind.item_type] * len(children)
        if len(types) != len(children):
            raise node.error(
                msg(
                    "{label} must have {wanted} entries, not {count}",
                    label=label,
                    wanted=len(types),
                    count=len(children),
                )
            )
        return [_shaped(child, type, msg("this entry")) for child, type in zip(children, types, strict=True)]
    return _scalar(node, kind, label)


def _scalar(node: Node, kind: kinds.Type, label: Text) -> Any:
    text = node.value.strip() if isinstance(node.value, str) else ""
    if isinstance(kind, kinds.StrType | kinds.DateTimeType | kinds.DateType):
        if isinstance(node.value, str):
            return node.value
        raise node.error(
            msg("{label} must be text, not {value}; put it in quotes", label=label, value=_shown(node))
        )
    if isinstance(kind, kinds.CustomType) and kind.cls is Path:
        if not text:
            raise node.error(msg("{label} must be a path, not {value}", label=label, value=_shown(node)))
        # A path starts from the folder of the file that states it.
        return Path(os.path.realpath(Path(node.file).parent / os.path.expanduser(text.replace("\\", "/"))))
    if isinstance(kind, kinds.BoolType):
        if text.lower() in _TRUTHS:
            return _TRUTHS[text.lower()]
        raise node.error(msg("{label} must be true or false, not {value}", label=label, value=_shown(node)))
    if isinstance(kind, kinds.IntType | kinds.FloatType):
        return _number(node, text, kind, label)
    if isinstance(kind, kinds.LiteralType | kinds.EnumType):
        values = kind.values if isinstance(kind, kinds.LiteralType) else [each.value for each in kind.cls]
        choices = {str(value): value for value in values}
        for spelling in (text, text.lower(), str(node.plain()).removesuffix(".0")):
            if spelling in choices:
                return choices[spelling]
        raise node.error(
            msg(
                "{label} can't be {value}; {hint}",
                label=label,
                value=_shown(node),
                hint=did_you_mean(text, choices),
            )
        )
    return node.plain()


def _number(node: Node, text: str, kind: kinds.IntType | kinds.FloatType, label: Text) -> float:
    whole = isinstance(kind, kinds.IntType)
    if not _NUMBER.fullmatch(text) or (whole and not float(text).is_integer()):
        wanted = msg("a whole number, such as 12") if whole else msg("a number, such as 2.5")
        raise node.error(
            msg("{label} must be {wanted}, not {value}", label=label, wanted=wanted, value=_shown(node))
        )
    number = int(text) if _WHOLE.fullmatch(text) else float(text)
    for wanted, holds in (
        (msg("at least {bound}", bound=str(kind.ge)), kind.ge is None or number >= kind.ge),
        (msg("more than {bound}", bound=str(kind.gt)), kind.gt is None or number > kind.gt),
        (msg("at most {bound}", bound=str(kind.le)), kind.le is None or number <= kind.le),
        (msg("less than {bound}", bound=str(kind.lt)), kind.lt is None or number < kind.lt),
    ):
        if not holds:
            raise node.error(
                msg("{label} must be {wanted}, not {value}", label=label, wanted=wanted, value=text)
            )
    return int(number) if whole else number


def _one_of(node: Node, union: kinds.UnionType, label: Text) -> Any:
    if node.is_empty() and union.includes_none:
        return None
    options = [kind.type if isinstance(kind, kinds.Metadata) else kind for kind in union.types]
    if tagged := {str(kind.tag): kind for kind in options if isinstance(kind, kinds.StructType) and kind.tag}:
        field = str(next(iter(tagged.values())).tag_field)
        if isinstance(node.value, dict):
            tag = node.at(field)
            if str(tag.value) not in tagged:
                raise tag.error(
                    msg(
                        "`{field}` is missing or unknown; {hint}",
                        field=field,
                        hint=did_you_mean(str(tag.value), tagged),
                    )
                )
            return _record(node, tagged[str(tag.value)])

    def misfit(kind: kinds.Type) -> tuple[bool, bool]:
        is_list = isinstance(kind, kinds.CollectionType | kinds.TupleType)
        shape = dict if isinstance(kind, (*_RECORDS, kinds.DictType)) else list if is_list else str
        return not isinstance(node.value, shape), isinstance(kind, kinds.StrType) != node.quoted

    errors = []
    for kind in sorted((kind for kind in options if not isinstance(kind, kinds.NoneType)), key=misfit):
        try:
            return _shaped(node, kind, label)
        except UsageError as error:
            errors.append(error)
    raise errors[0]


def _record(node: Node, kind: kinds.StructType | kinds.DataclassType | kinds.TypedDictType) -> Any:
    fields = {field.encode_name: field for field in kind.fields}
    data = {}
    for key, child in node.entries().items():
        if key in fields:
            data[key] = _shaped(child, fields[key].type, f"`{key}`")
        elif key != getattr(kind, "tag_field", None):
            raise child.error(
                msg(
                    "unknown key {value}; {hint}",
                    value=_shown(replace(child, value=key)),
                    hint=did_you_mean(key, fields),
                )
            )
    for key, field in fields.items():
        if field.required and key not in data:
            if key == "format":
                raise node.error(msg("`format` is missing; add `format: {format}`", format=FORMAT))
            raise node.error(msg("`{key}` is missing; add it", key=key))
    return _validated(node, data, kind.cls)


def _validated(node: Node, data: Any, type: type[T]) -> T:
    try:
        return msgspec.convert(data, type)
    except msgspec.ValidationError as error:
        problem, _, path = str(error).partition(" - at `$")
        node = node.at(*re.findall(r"[\w-]+", path.partition("[...]")[0]))
        # A record's own check has no path, but it usually quotes the key or the value at fault.
        entries = node.value.items() if isinstance(node.value, dict) else ()
        quoted = (child for key, child in entries if f"`{key}`" in problem or f"`{child.value}`" in problem)
        stated = error.__cause__.args[0] if error.__cause__ and error.__cause__.args else None
        cause = stated if isinstance(stated, Message) else " ".join(problem.split())
        raise next(quoted, node).error(cause) from None


def _shown(node: Node) -> Text:
    if not isinstance(node.value, str):
        return msg("a list") if isinstance(node.value, list) else msg("`key: value` lines")
    return f"`{repr(node.value[:60])[1:-1]}`" if node.value else msg("empty")
