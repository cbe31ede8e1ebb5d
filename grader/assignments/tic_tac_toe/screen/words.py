"""Text as words, with the many names of each player reduced to one."""

import re
from functools import cache

from grader.assignments.tic_tac_toe.rulings import Wording
from reference.tic_tac_toe.rules import MARKS

NAMES = ("Ann", "Bob")  # typed when a program asks for the players' names
ANYONE = "#"

Words = tuple[str, ...]

# Scripts are kept apart, so that `X의`, `플레이어1` and `PlayerX` each hold a player's name.
_WORD = re.compile(r"[0-9]{1,9}|[A-Z]?[a-zà-ÿ]+|[A-Z]+|[а-яёА-ЯЁ]+|[가-힣]+|[^\W\d_]+|\S")
# These name the game, and no player.
_TITLE = re.compile(r"\d ?[xх×] ?\d|(?i:крестики\W+нолики|noughts\W+(and\W+)?crosses)")


def is_number(word: str) -> bool:
    return word.isascii() and word.isdigit()


def shape_of(words: Words) -> Words:
    """What stays the same from one move to the next."""
    return tuple(ANYONE if word in MARKS or is_number(word) else word for word in words)


class Vocabulary:
    def __init__(self, wording: Wording, zero_is_o: bool = False) -> None:
        self.wording = wording
        self._meanings = {
            "X": wording.x,
            "O": wording.o + "|0" * zero_is_o,
            "1": f"{wording.first}|{NAMES[0]}",
            "2": f"{wording.second}|{NAMES[1]}",
        }
        self.meaning = cache(self._meaning)
        self.words = cache(self._words)

    def shape(self, line: str) -> Words:
        return shape_of(self.words(line))

    def mark(self, cell: str) -> str | None:
        return meaning if (meaning := self.meaning(cell)) in MARKS else None

    def _meaning(self, word: str) -> str:
        meanings = (name for name, pattern in self._meanings.items() if re.fullmatch(pattern, word, re.I))
        return next(meanings, word.lower())

    def _words(self, line: str) -> Words:
        return tuple(map(self.meaning, _WORD.findall(_TITLE.sub("", line))))
