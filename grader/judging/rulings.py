"""Which of a failed item's rulings may explain it, so that only those are advised for `open_rules`."""

import dataclasses
from collections.abc import Sequence
from typing import Any, Literal, get_args, get_origin, get_type_hints

import msgspec

from grader.judging.assignment import Assignment


def with_ruling(assignment: Assignment[Any, Any], name: str, value: object) -> Any:
    """The same assignment, with one ruling changed."""
    changed: Any = (
        dataclasses.replace if dataclasses.is_dataclass(assignment.rules) else msgspec.structs.replace
    )
    return type(assignment)(changed(assignment.rules, **{name: value}))


def other_values(rules: object, name: str) -> Sequence[object] | None:
    """None for a ruling whose values can't be listed, such as a number."""
    kind = get_type_hints(type(rules)).get(name)
    values = (False, True) if kind is bool else get_args(kind) if get_origin(kind) is Literal else None
    return values and [value for value in values if value != getattr(rules, name)]
