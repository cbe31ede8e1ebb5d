"""Ways in which programs take their moves, and how a move is typed in each.

Everywhere else a move is `X Y`: the column and the row as they are drawn, from the top left and from 1.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import product
from string import ascii_lowercase, ascii_uppercase

from grader.assignments.tic_tac_toe.screen.grid import ORIENTATIONS, Orientation
from reference.tic_tac_toe.game import numbers_in
from reference.tic_tac_toe.rules import Rules

# The fields of a line to type.
FIRST, SECOND, MARK = "{first}", "{second}", "{mark}"
APART, ON_ONE_LINE = (FIRST, SECOND), (f"{FIRST} {SECOND}",)
NO_NAME = "?"

Names = tuple[str, ...]  # of the columns, of the rows, or of all the cells
Lines = tuple[str, ...]

# An example such as `1;2`, `(x,y)` or `row-col`.
_EXAMPLE = re.compile(r"([(\[]?)\b(?:\d|[a-z]{1,6})([,;:./-] ?)(?:\d|[a-z]{1,6})\b([)\]]?)", re.I)


@dataclass(frozen=True)
class Convention:
    """What has to be typed to get a move played."""

    move: Lines
    names: tuple[Names, ...]  # for each field of `move`
    orientation: Orientation = ORIENTATIONS[0]
    opening: Lines = ()  # answers to what is asked before the game
    before: Lines = ()  # and before each move
    after: Lines = ()  # and after it
    keys: bool = False  # the move is read key by key, without Enter
    ignores_first_move: bool = False  # which `opening` then ends with

    @property
    def asks_for_mark(self) -> bool:
        return any(MARK in line for line in (*self.before, *self.move, *self.after))

    def lines(self, entry: str, rules: Rules) -> list[str]:
        """An entry in this program's terms. One that must be refused stays wrong in the same way."""
        fields = self._pair(entry, rules) if len(self.names) == 2 else [self._single(entry, rules)]
        first, second = (*fields, "")[:2]
        lines = (line.replace(FIRST, first).replace(SECOND, second).strip() for line in self.move)
        return [line for line in lines if line]

    def _pair(self, entry: str, rules: Rules) -> list[str]:
        words = entry.split(maxsplit=1)
        if len(words) == 1:
            return [self._text(words[0], self.names[0])]
        flips = (self.orientation.from_right, self.orientation.from_bottom)
        axes = list(zip(words, flips, strict=True))[:: -1 if self.orientation.swapped else 1]
        fields = []
        for (word, flipped), names in zip(axes, self.names, strict=True):
            if not re.fullmatch(r"[-+]?[0-9]+", word):
                fields.append(self._text(word, names))
            elif flipped and 1 <= int(word) <= rules.board_size:
                fields.append(names[-int(word)])
            else:
                fields.append(self._name(int(word), names))
        return fields

    def _single(self, entry: str, rules: Rules) -> str:
        (names,), size = self.names, rules.board_size
        if (numbers := numbers_in(entry)) is None:
            return self._text(re.sub(r"[\d\s]", "", entry) or NO_NAME, names)
        if (outside := next((number for number in numbers if not 1 <= number <= size), None)) is None:
            x, y = self.orientation.typed(numbers[0] - 1, numbers[1] - 1, size - 1)
            return names[y * size + x]
        return self._name(outside - size + len(names) if size < outside <= len(names) else outside, names)

    def _name(self, number: int, names: Names) -> str:
        """Counted from 1, and on past both ends."""
        if 1 <= number <= len(names):
            return names[number - 1]
        if names == _counted(names[0], len(names)) and names[0].isdigit() and not self.keys:
            return str(int(names[0]) + number - 1)
        # A character that lies as far beyond the names, up to a few places.
        low, high = (ord(name[0]) for name in (min(names), max(names)))
        beyond = chr(max(0, low + number - 1) if number < 1 else high + min(number - len(names), 5))
        return beyond if beyond.isprintable() and beyond.strip() else NO_NAME

    def _text(self, word: str, names: Names) -> str:
        if not all(map(str.isdigit, names)):
            return NO_NAME
        return word[0] if self.keys else word


def _counted(first: str, count: int) -> Names:
    """Empty if the alphabet is too short."""
    if first.isdigit():
        return tuple(str(int(first) + number) for number in range(count))
    letters = ascii_uppercase if first.isupper() else ascii_lowercase
    return tuple(letters[:count]) if count <= len(letters) else ()


def likely_conventions(screen: Sequence[str], rules: Rules) -> list[Convention]:
    """The handout's two, then what the screen suggests, then the rest, the commonest first."""

    def pairs(moves: Sequence[Lines], *firsts: str) -> Iterator[Convention]:
        for both, move in product(firsts, moves):
            yield Convention(move, tuple(_counted(first, rules.board_size) for first in both))

    def singles(move: Lines, *firsts: str) -> Iterator[Convention]:
        return (Convention(move, (_counted(first, rules.board_size**2),)) for first in firsts)

    def joined_by(*separators: str) -> list[Lines]:
        return [(FIRST + separator + SECOND,) for separator in separators]

    # A program that prompts for each field may take both at once, but only typing apart keeps in step.
    plain, suggested = [APART, ON_ONE_LINE], list(_examples(screen))
    with_mark = [(f"{MARK} {ON_ONE_LINE[0]}",), (f"{ON_ONE_LINE[0]} {MARK}",)]
    found = [
        *pairs(plain, "11"),
        *singles((FIRST,), "1"),
        *pairs(plain, "00"),
        *singles((FIRST,), "0"),
        *(Convention((FIRST,), (names,)) for names in _keys_to_cells(screen, rules.board_size)),
        *pairs([*suggested, *joined_by(",", "")], "11", "00"),
        *pairs([APART, *joined_by("", " ")], "A1", "a1", "1A", "1a"),
        *singles((FIRST,), "a", "A"),
        *pairs(with_mark, "11", "00"),
        *singles((f"{MARK} {FIRST}",), "1"),
        *singles((f"{FIRST} {MARK}",), "1"),
        *pairs([APART, *joined_by("", " ")], "A0", "a0"),
        *pairs(joined_by(", ", "-"), "11", "00"),
        *pairs([*suggested, *joined_by(",")], "A1", "a1"),
    ]
    return [each for each in dict.fromkeys(found) if all(each.names)]


def with_any_names(move: Lines, rules: Rules) -> list[Convention]:
    """For a move whose form is known."""
    size, is_pair = rules.board_size, any(SECOND in line for line in move)
    firsts = ("11", "00", "A1", "a1", "1A", "1a", "A0", "a0") if is_pair else "10aA"
    found = (tuple(_counted(first, size if is_pair else size**2) for first in each) for each in firsts)
    return [Convention(move, names) for names in found if all(names)]


def _examples(screen: Sequence[str]) -> Iterator[Lines]:
    for opens, separator, closes in _EXAMPLE.findall("\n".join(screen))[-2:]:
        yield (FIRST + separator + SECOND,)
        if opens and closes:
            yield (opens + FIRST + separator + SECOND + closes,)


def _keys_to_cells(screen: Sequence[str], size: int) -> Iterator[Names]:
    """Each square of different short words, such as `q w e` above `a s d` above `z x c`."""
    rows = [words for line in screen if (words := re.findall(r"[^\W_]+", line))]
    for top in range(len(rows)):
        square = rows[top : top + size]
        names = tuple(word for row in square for word in row)
        if {*map(len, square)} == {size} and len({*names}) == size**2 and max(map(len, names)) <= 3:
            yield names
