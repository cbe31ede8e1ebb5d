"""Inputs that a rubric lacks: draws that favour the edges, and small variations of stated values."""

import random
from collections.abc import Callable, Sequence
from itertools import pairwise
from typing import Any, TypeVar

T = TypeVar("T")
MOST_COPIES = 40  # of a list's entries, which is past the usual first size of a growing array


def _around(constants: Sequence[float | str]) -> list[float]:
    return [each + step for each in constants if not isinstance(each, str) for step in (0, 0, -1, 1)]


class EdgeChance(random.Random):
    """For a template: often an end of the range, a constant of the model's, or an earlier draw."""

    def __init__(self, seed: str) -> None:
        super().__init__(seed)
        self.constants: Sequence[float | str] = ()
        self._last = 0

    def randint(self, a: int, b: int) -> int:
        # A range with decimal places is drawn in tenths or hundredths.
        known = [round(each * scale) for each in _around(self.constants) for scale in (1, 10, 100)]
        likely = self.choice([[a, b], [0, a + 1, self._last], known, known, []])
        likely = [each for each in likely if a <= each <= b]
        self._last = self.choice(likely) if likely else super().randint(a, b)
        return self._last


class Variation:
    """Changes one value a little. Nothing says which inputs a task allows, so it has two degrees.

    A mild change keeps a number's sign, a sorted list's order, and at least one entry. A bold one need not.
    """

    def __init__(self, chance: random.Random, constants: Sequence[float | str], is_bold: bool) -> None:
        self.chance, self.constants, self.is_bold = chance, constants, is_bold

    def number(self, value: float, others: Sequence[float] = ()) -> float:
        """`others` are the case's other numbers. A whole number stays whole."""
        usual = [value + 1, value - 1, 2 * value, value / 2, 10 * value, 1, 2]
        edges = [0, -1, -value] if self.is_bold else []
        near = _around(self.constants)
        found = self.chance.choice(
            self.chance.choice([each for each in (usual, edges, near, near, others) if each])
        )
        found = int(found) if isinstance(value, int) else float(found)
        return found if self.is_bold or (found > 0, found < 0) == (value > 0, value < 0) else value

    def word(self, text: str, others: Sequence[str] = ()) -> str:
        known = [*others, *(each for each in self.constants if isinstance(each, str))]
        if known and self.chance.random() < 0.4:
            other = self.chance.choice(known)
            return self.chance.choice([other, other, text + other, other + text])
        if self.chance.random() < 0.2:
            return self.chance.choice([text.swapcase(), text.capitalize(), text[::-1]])
        return "".join(self.entries(list(text), lambda _: self.chance.choice(self._letters(text))))

    def _letters(self, text: str) -> str:
        return text + "az" + "AZ09" * self.is_bold

    def entries(self, entries: list[T], changed: Callable[[T], T]) -> list[T]:
        """One fewer, one more, many more, or another order."""
        if not entries:
            return entries
        at, least = self.chance.randrange(len(entries)), int(not self.is_bold)
        before, entry, after = entries[:at], entries[at], entries[at + 1 :]
        many = self.chance.choice([each for each in (*_around(self.constants), MOST_COPIES) if each <= 1000])
        options: list[Callable[[], list[T]]] = [
            lambda: before + after,
            lambda: entries[: self.chance.choice([0, 1, 2])],
            lambda: [*before, entry, entry, *after],
            lambda: [*before, changed(entry), *after],
            lambda: [*entries, changed(entry)],
            lambda: self.chance.sample(entries, len(entries)),
            lambda: [entries[index % len(entries)] for index in range(int(many))],
        ]
        found = self.chance.choice(options)()
        return found if len(found) >= least else entries

    def in_order(
        self, old: Sequence[T], new: list[T], key: Callable[[T], Any] = lambda each: each
    ) -> list[T]:
        """`new`, with the order that `old` had, if the change is mild."""
        try:
            pairs = list(pairwise(map(key, old)))
            if self.is_bold or not pairs or any(one > other for one, other in pairs):
                return new
            return sorted(new, key=key)
        except (TypeError, ValueError):
            return new


def fewer(entries: Sequence[T]) -> list[list[T]]:
    """The same with some left out, the shortest first, but never with none."""
    sizes = dict.fromkeys(
        size for size in (len(entries) // 2, len(entries) // 4, 1) if 0 < size < len(entries)
    )
    return [
        [*entries[:at], *entries[at + size :]]
        for size in sizes
        for at in range(0, len(entries) - size + 1, size)
    ]
