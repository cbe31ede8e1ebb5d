"""A program's fingerprints: a hash of every run of `RUN` words that is not starter code."""

from array import array
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from zlib import crc32

from grader.languages.registry import syntax_of

RUN = 20
STARTER_RUN = 8
# Beyond this a file is a generated table, and would only cost time.
LONGEST_FILE = 200_000


@dataclass(frozen=True)
class Work:
    name: str
    sources: Mapping[str, str]
    known: bool = False  # a model, a sample or the reference, rather than a student's


@dataclass(frozen=True)
class Prints:
    work: Work
    hashes: "array[int]"  # of the run that starts at each word
    lines: "array[int]"  # of each word
    files: list[tuple[int, str]]  # where each file's words start


class Starter:
    """What everyone was given."""

    def __init__(self, files: Iterable[tuple[str, str]]) -> None:
        words = [list(syntax.lexer.tokens(text)) for file, text in files if (syntax := syntax_of(file))]
        # The interface's names can't be changed, so they tell programs apart. Short ones are mere locals.
        self.names = {word for file in words for word, named, _ in file if named and len(word) > 2}
        self.runs = {run for file in words for run in _runs([word for word, _, _ in file], STARTER_RUN)}

    def removed_from(self, words: list[tuple[str, bool, int]]) -> list[tuple[str, bool, int]]:
        given = bytearray(len(words))
        for at, run in enumerate(_runs([word for word, _, _ in words], STARTER_RUN)):
            if run in self.runs:
                given[at : at + STARTER_RUN] = b"\1" * STARTER_RUN
        return [word for word, is_given in zip(words, given, strict=True) if not is_given]


def prints_of(work: Work, starter: Starter) -> Prints:
    codes: list[int] = []
    lines, files = array("I"), []
    for file, text in sorted(work.sources.items()):
        if syntax := syntax_of(file):
            files.append((len(codes), file))
            for word, named, line in starter.removed_from(list(syntax.lexer.tokens(text[:LONGEST_FILE]))):
                renamable = named and word not in starter.names
                # Unlike a string's hash, an integer's is the same in every process.
                codes.append(0 if renamable else crc32(word.encode(errors="replace")))
                lines.append(line)
    return Prints(work, array("q", map(hash, _runs(codes, RUN))), lines, files)


def _runs(words: list[str] | list[int], length: int) -> Iterable[tuple[object, ...]]:
    return zip(*(words[start:] for start in range(length)), strict=False)
