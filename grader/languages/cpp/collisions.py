"""Finds the student's global names that would clash with the driver's or the C library's."""

import ctypes
import re
from collections.abc import Collection, Iterable
from dataclasses import dataclass
from functools import cache

_FREE_NAME = re.compile(r"_Z(\d+)(\w+)")


@dataclass(frozen=True)
class Symbols:
    defined: frozenset[str]  # weak ones aside, which never clash
    variables: frozenset[str]
    wanted: frozenset[str]


def read_symbols(listing: str) -> Symbols:
    """From the output of `readelf -sW`."""
    lines = (line.split() for line in listing.splitlines() if " GLOBAL " in line)
    rows = [(columns[3], columns[-2], columns[-1]) for columns in lines if len(columns) > 7]
    return Symbols(
        defined=frozenset(name for _, section, name in rows if section != "UND"),
        variables=frozenset(name for kind, section, name in rows if kind == "OBJECT" and section != "UND"),
        wanted=frozenset(name for _, section, name in rows if section == "UND"),
    )


def collisions(student: Symbols, driver: Symbols, header_words: Collection[str]) -> list[str]:
    """The symbols to rename in the student's objects.

    Members, and names in the student's headers, are the interface: defining one twice stays an error.
    """
    twice: Iterable[str] = (
        symbol
        for symbol in student.defined & driver.defined
        if symbol == "main" or (not symbol.startswith("_ZN") and _identifier(symbol) not in header_words)
    )
    # `int write;` would otherwise be what the driver and the C++ library call.
    shadowing = (
        symbol
        for symbol in student.variables
        if hasattr(_c_library(), symbol) and not (symbol in header_words and symbol in driver.wanted)
    )
    return sorted({*twice, *shadowing})


def _identifier(symbol: str) -> str:
    match = _FREE_NAME.match(symbol)
    return match[2][: int(match[1])] if match else symbol


@cache
def _c_library() -> ctypes.CDLL:
    return ctypes.CDLL(None)
