"""Values of any language, written as Python writes them, and compared by what they hold."""

import ast
import math
import operator
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from grader.model.messages import msg

Value = Any  # None, bool, int, float, str, bytes, list, tuple, Set, Map or Opaque
LONGEST = 200_000  # entries that `*` may make
ROUNDING, ROUNDING_IF_SINGLE, NEAR_ZERO = 1e-9, 1e-5, 1e-12
CONSTANTS = {"true": True, "false": False, "null": None, "inf": math.inf, "nan": math.nan}
_ARITHMETIC: dict[type, Callable[[Any, Any], Any]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Pow: operator.pow,
}


class Single(float):
    """From a `float` of C or Java, which is good to seven digits."""


@dataclass(frozen=True)
class Set:
    """Not a `set`, since other languages' sets and keys may hold lists."""

    entries: tuple[Value, ...]


@dataclass(frozen=True)
class Map:
    entries: tuple[tuple[Value, Value], ...]


@dataclass(frozen=True)
class Opaque:
    """An object that only its methods can tell about."""

    kind: str


def literal(node: ast.expr) -> Value:
    """Raises `ValueError` for an expression that is no constant."""
    match node:
        case ast.Constant(None | int() | float() | str() | bytes() as value):
            return value
        case ast.Name(name) if name in CONSTANTS:
            return CONSTANTS[name]
        case ast.List(entries):
            return list(map(literal, entries))
        case ast.Tuple(entries):
            return tuple(map(literal, entries))
        case ast.Set(entries):
            return Set(tuple(map(literal, entries)))
        case ast.Call(ast.Name("set"), [], []):
            return Set(())
        case ast.Dict(keys, values) if all(keys):
            return Map(tuple((literal(k), literal(v)) for k, v in zip(keys, values, strict=True) if k))
        case ast.UnaryOp(ast.USub() | ast.UAdd() as sign, operand) if is_number(number := literal(operand)):
            return -number if isinstance(sign, ast.USub) else number
        case ast.BinOp(left, sign, right) if type(sign) in _ARITHMETIC:
            if (value := _worked_out(sign, literal(left), literal(right))) is not None:
                return value
    raise ValueError(msg("`{text}` is not a value; write one like 3, 'a' or [1, 2]", text=ast.unparse(node)))


def _worked_out(sign: ast.operator, left: Value, right: Value) -> Value:
    """For `2**31 - 1` and `[0] * 9`."""
    if is_number(left) and is_number(right):
        if isinstance(sign, ast.Pow) and not (isinstance(left, int) and right in range(1025)):
            return None
        return _ARITHMETIC[type(sign)](left, right)
    repeats = isinstance(sign, ast.Mult) and isinstance(left, str | list) and isinstance(right, int)
    return left * right if repeats and len(left) * right <= LONGEST else None


def is_number(value: Value) -> bool:
    return isinstance(value, int | float)


def written(value: Value) -> str:
    """`literal` reads it back, unless it holds an `Opaque`."""
    match value:
        case list():
            return f"[{', '.join(map(written, value))}]"
        case tuple():
            return f"({', '.join(map(written, value))}{',' * (len(value) == 1)})"
        case Set(entries):
            return f"{{{', '.join(map(written, _in_order(entries)))}}}" if entries else "set()"
        case Map(entries):
            return f"{{{', '.join(f'{written(key)}: {written(each)}' for key, each in _in_order(entries))}}}"
        case Opaque(kind):
            return f"<{kind}>"
        case int() if value.bit_length() > 2000:  # Python may refuse so many decimal digits
            return hex(value)
    return repr(value)


def parts(value: Value) -> Iterator[Value]:
    """Itself, and all that it holds."""
    yield value
    held = value.entries if isinstance(value, Set | Map) else value if isinstance(value, list | tuple) else ()
    for each in held:
        yield from parts(each)


@dataclass(frozen=True)
class Equality:
    tolerance: float | None = None
    relative_tolerance: float | None = None
    any_order: bool = False  # of the outermost list
    # Python alone has both lists and tuples, and JavaScript's objects have only texts for keys.
    exact_types: bool = True

    def holds(self, expected: Value, found: Value) -> bool:
        if self.any_order and self._are_sequences(expected, found):
            return self._in_turn(_in_order(expected), _in_order(found))
        return self._same(expected, found)

    def _same(self, expected: Value, found: Value) -> bool:
        if is_number(expected) and is_number(found):
            return bool(expected == found) or self._is_close(expected, found)
        if self._are_sequences(expected, found):
            return self._in_turn(expected, found)
        if isinstance(expected, Set | Map) and type(found) is type(expected):
            return self._in_turn(self._entries(expected), self._entries(found))
        return type(expected) is type(found) and expected == found

    def _are_sequences(self, one: Value, other: Value) -> bool:
        both = isinstance(one, list | tuple) and isinstance(other, list | tuple)
        return both and (type(one) is type(other) or not self.exact_types)

    def _in_turn(self, expected: Sequence[Value], found: Sequence[Value]) -> bool:
        return len(expected) == len(found) and all(map(self._same, expected, found))

    def _entries(self, value: Set | Map) -> list[Value]:
        if isinstance(value, Set) or self.exact_types:
            return _in_order(value.entries)
        return _in_order([(written(key) if type(key) is int else key, each) for key, each in value.entries])

    def _is_close(self, expected: float, found: float) -> bool:
        if expected != expected or found != found:
            return expected != expected and found != found
        if max(abs(expected), abs(found)) > 1e308:
            return False
        if self.tolerance is not None or self.relative_tolerance is not None:
            allowed = max(self.tolerance or 0, (self.relative_tolerance or 0) * abs(expected))
            return abs(expected - found) <= allowed * (1 + ROUNDING)
        if isinstance(expected, int) and (isinstance(found, int) or abs(expected) > 1 / ROUNDING):
            return False
        rounding = ROUNDING_IF_SINGLE if isinstance(found, Single) else ROUNDING
        return abs(expected - found) <= max(rounding * abs(expected), NEAR_ZERO * rounding / ROUNDING)


def _in_order(values: Sequence[Value]) -> list[Value]:
    return sorted(values, key=_rank)


def _rank(value: Value) -> tuple[int, Any]:
    if is_number(value) and value == value:
        return 0, value
    if isinstance(value, list | tuple):
        return 1, list(map(_rank, value))
    if isinstance(value, Set | Map):
        return 2, sorted(map(_rank, value.entries))
    return 3, written(value)
