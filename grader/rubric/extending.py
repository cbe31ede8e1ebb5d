"""Reads a rubric file together with those that it extends, keeping the file and line of every value."""

import os
from dataclasses import replace
from pathlib import Path

from grader.formats.yaml_files import Node, did_you_mean, read_yaml
from grader.model.errors import UsageError
from grader.resources import DATA
from grader.rubric.schema import DROP

BUILT_IN_RUBRICS = DATA / "rubrics"
# Left empty, these switch off what is inherited. Any other empty key just has its lines commented out.
_SWITCHABLE = ("late", "model", "id_pattern", "locale")


def built_in_rubrics() -> dict[str, Path]:
    return {file.stem: file for file in sorted(BUILT_IN_RUBRICS.glob("*.yaml"))}


def find_rubric(name: str, beside: Path = Path()) -> Path:
    path = built_in_rubrics().get(name) or beside / os.path.expanduser(name)
    if path.exists():
        return path
    if "/" in name or path.suffix:
        raise UsageError(f"there is no rubric file {path}")
    raise UsageError(f"there is no built-in rubric `{name}`; {did_you_mean(name, built_in_rubrics())}")


def read_extended(path: Path, extenders: tuple[Path, ...] = ()) -> Node:
    own = read_yaml(path)
    if own.get("format") is None:
        raise own.error("`format` is missing; start the file with `format: 1`")
    own = own.without(
        *(key for key, node in own.entries().items() if node.is_empty() and key not in _SWITCHABLE)
    )
    base = _extended_by(own, (*extenders, path.resolve()))
    merged = own.over(base)
    merged = _with(merged, "items", _items(own, base))
    merged = _with(merged, "decks", _joined(base.get("decks"), own.get("decks")))
    # Stating a ruling settles one that was open.
    if (opened := merged.get("open_rules")) and (stated := own.get("rules")):
        settled = stated.entries().keys() - _entries(own, "open_rules").keys()
        merged = _with(merged, "open_rules", opened.without(*settled))
    return merged


def _extended_by(own: Node, extenders: tuple[Path, ...]) -> Node:
    if (extends := own.get("extends")) is None:
        return replace(own, value={})
    name = extends.convert(str)
    try:
        path = find_rubric(name, Path(own.file).parent)
    except UsageError as error:
        raise extends.error(str(error)) from None
    if path.resolve() in extenders:
        raise extends.error(f"the rubrics extend each other in a circle; {path.name} can't be extended here")
    return read_extended(path, extenders)


def _items(own: Node, base: Node) -> Node | None:
    items = dict(_entries(base, "items"))
    for name, stated in _entries(own, "items").items():
        if stated.value == DROP:
            if items.pop(name, None) is None:
                raise stated.error(f"there is no item `{name}` to drop; {did_you_mean(name, items)}")
            continue
        # Bare points change the points alone, and a manual item stays manual.
        spelt_out = stated if isinstance(stated.value, dict) else replace(stated, value={"points": stated})
        items[name] = spelt_out.over(items.get(name, spelt_out))
    block = own.get("items") or base.get("items")
    return block and replace(block, value=items)


def _joined(first: Node | None, second: Node | None) -> Node | None:
    if first and second and isinstance(first.value, list) and isinstance(second.value, list):
        return replace(second, value=first.value + second.value)
    return second or first


def _entries(node: Node, key: str) -> dict[str, Node]:
    block = node.get(key)
    return block.entries() if block else {}


def _with(node: Node, key: str, child: Node | None) -> Node:
    return replace(node, value={**node.entries(), key: child}) if child else node
