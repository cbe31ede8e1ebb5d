"""From the bytes that a program prints to the lines that a person could have seen."""

import codecs
import re
from dataclasses import dataclass
from typing import Any

import pyte
from wcwidth import wcwidth

from grader.sandbox.terminal import COLUMNS, ROWS

INVISIBLE = re.compile(r"\x1b\[[0-9;:]*m|\x1b\[\?25[hl]|\x1b\[3J|[\a\ufe0f\ufeff]")
_CLEARING = re.compile(r"\x1b\[2J\x1b\[(?:[01];[01])?[Hf]|\x1b\[(?:[01];[01])?[Hf]\x1b\[[02]?J|\x1bc")
_LINE_END = re.compile(r"\r+\n")
_MOVES_CURSOR = re.compile(r"[\x00-\x08\x0b-\x1f\x7f]")


def _as_on_windows(error: UnicodeError) -> tuple[str, int]:
    """A stray byte is most often a piece of a frame, such as `char(179)`."""
    assert isinstance(error, UnicodeDecodeError)
    return error.object[error.start : error.end].decode("cp866"), error.end


codecs.register_error("deckgrader-console", _as_on_windows)


@dataclass(frozen=True)
class Frame:
    """What appeared between one input and the next, with whatever was cleared away meanwhile."""

    lines: tuple[str, ...] = ()
    prompt: str = ""  # the last line with text, up to the cursor
    silent: bool = True

    def __add__(self, later: "Frame") -> "Frame":
        return self if later.silent else Frame(self.lines + later.lines, later.prompt, silent=False)


def columns(line: str) -> tuple[str, ...]:
    """One string for each column of the screen. A wide character leaves the next one empty."""
    if line.isascii():
        return tuple(line)
    return tuple(unit for char in line for unit in ((char, "") if wcwidth(char) == 2 else (char,)))


class Display:
    """Most programs only print and clear. The terminal is emulated from the first that does more."""

    def __init__(self, encoding: str) -> None:
        self._encoding = encoding
        self._history: list[str] = []
        self._emulator: _Emulator | None = None

    def show(self, output: bytes) -> Frame:
        # Windows draws a NUL as a space.
        text = INVISIBLE.sub("", output.decode(self._encoding, "deckgrader-console")).replace("\0", " ")
        plain = _CLEARING.sub("\n", _LINE_END.sub("\n", text))
        if self._emulator is None and _MOVES_CURSOR.search(plain):
            self._emulator = _Emulator()
            self._emulator.show("".join(self._history))
        # The input is not echoed, but Enter still moves the cursor.
        if self._emulator:
            lines, above_cursor = self._emulator.show(text)
            self._emulator.show("\r\n")
        else:
            self._history += [text, "\r\n"]
            lines = above_cursor = [_without_tabs(line).rstrip() for line in plain.split("\n")]
        prompt = next((line for line in reversed(above_cursor) if line), "")
        return Frame(tuple(lines), prompt, silent=not plain.strip())


def _without_tabs(line: str) -> str:
    text, *rest = line.split("\t")
    for piece in rest:
        text += " " * (8 - len(columns(text)) % 8) + piece
    return text


class _Emulator(pyte.Screen):
    def __init__(self) -> None:
        self._erased: list[str] = []
        self._drawn = False
        super().__init__(COLUMNS, ROWS)
        self._stream = pyte.Stream(self)

    def show(self, text: str) -> tuple[list[str], list[str]]:
        """All that was seen, and the part of the screen that ends at the cursor."""
        self._erased, self._drawn = [], False
        # pyte knows only DEC's way to save the cursor, and passes on arguments that its screen refuses.
        try:
            self._stream.feed(text.replace("\x1b[s", "\x1b7").replace("\x1b[u", "\x1b8"))
        except (TypeError, UnboundLocalError):
            self._stream = pyte.Stream(self)
        screen = self._rows() if text.strip() else []
        return self._erased + screen, screen[: self.cursor.y + 1]

    def draw(self, data: str) -> None:
        self._drawn = True
        super().draw(data)

    def erase_in_display(self, how: int = 0, *args: Any, **kwargs: Any) -> None:
        if how == 2 or (self.cursor.x, self.cursor.y) == (0, 0):  # anything less is tidying up
            self._remember()
        super().erase_in_display(how, *args, **kwargs)

    def reset(self) -> None:
        self._remember()
        super().reset()

    def _remember(self) -> None:
        if self._drawn:
            self._erased += self._rows()
            self._drawn = False

    def _rows(self) -> list[str]:
        """As `display`, which is slow because it visits every blank."""
        rows = [self.buffer[y] for y in range(ROWS)]
        lines = ["".join(row[x].data for x in range(max(row, default=-1) + 1)).rstrip() for row in rows]
        while lines and not lines[-1]:
            lines.pop()
        return lines
