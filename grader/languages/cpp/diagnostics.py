"""Reads the messages of g++, from 4.8 on, and of its linkers."""

import re
from dataclasses import dataclass

from grader.model.findings import Place
from grader.model.result import Diagnostic

MAX_LINES = 100_000

_COMPILER = re.compile(
    r"(?P<file>\S[^:]*):(?P<line>\d+):(?:(?P<column>\d+):)? "
    r"(?P<kind>(?:fatal |internal compiler )?error|sorry, unimplemented|warning): +(?P<text>.*)"
)
_REQUIRED_FROM = re.compile(r"(?P<file>[^\s/:][^:]*):(?P<line>\d+):(?:\d+:)? +required from")
_LINKER = re.compile(r"(undefined reference to|multiple definition of) [`'](.*?)'(?:;|$)")


@dataclass(frozen=True)
class CompilerMessage:
    diagnostic: Diagnostic
    column: int = 0  # in bytes, from 1

    @property
    def is_error(self) -> bool:
        return self.diagnostic.severity == "error"


def read_remarks(output: str) -> list[CompilerMessage]:
    """A message from inside a standard header is placed at the line that led there."""
    remarks = []
    led_from = None
    for line in output.splitlines()[:MAX_LINES]:
        line = line[:2000].removeprefix("./")
        if match := _REQUIRED_FROM.match(line):
            led_from = Place(match["file"], int(match["line"]))
        elif match := _COMPILER.match(line):
            outside = match["file"].startswith(("/", "<"))
            place = led_from if outside else Place(match["file"], int(match["line"]))
            diagnostic = Diagnostic(
                "warning" if match["kind"] == "warning" else "error", match["text"], place
            )
            remarks.append(CompilerMessage(diagnostic, 0 if outside else int(match["column"] or 0)))
        elif match := _LINKER.search(line):
            remarks.append(CompilerMessage(Diagnostic("error", f"{match[1]} '{match[2]}'")))
    return remarks
