"""The little that opening an upload must know of a language: its suffixes, and how one file names another."""

import re
from collections.abc import Iterable
from typing import NamedTuple

from grader.formats.file_names import suffix


class Dialect(NamedTuple):
    units: tuple[str, ...]
    headers: tuple[str, ...] = ()
    uses: str = r"(?!)"  # finds the names of other files, with or without their suffix
    starts: str = r"(?!)"  # finds the start of a whole program


_DIALECTS = {
    "cpp": Dialect(
        (".cpp", ".cc", ".cxx", ".c++", ".c"),
        (".h", ".hpp", ".hh", ".hxx", ".inl", ".inc"),
        uses=r'(?m)^[ \t]*#[ \t]*include[ \t]*"([^"\n]+)"',
        starts=r"\b(?:int|void|auto)\s+(?:main|_tmain|wmain)\s*\(|(?m:^main\s*\()",
    ),
    "python": Dialect(
        (".py",),
        uses=r"(?m)^[ \t]*(?:from|import)[ \t]+([\w., ]+)",
        starts=r"__name__\s*==\s*['\"]__main__",
    ),
    "javascript": Dialect((".js", ".cjs", ".mjs"), uses=r"""['"]\./([^'"\n]+)['"]"""),
    "java": Dialect((".java",), uses=r"\b([A-Z]\w*)", starts=r"\bvoid\s+main\s*\("),
}
SOURCE_SUFFIXES = {each for dialect in _DIALECTS.values() for each in dialect.units + dialect.headers}


def dialect_of(language: str, required: Iterable[str]) -> Dialect:
    """A language that is not listed gets by on the suffixes of the files that it requires."""
    return _DIALECTS.get(language) or Dialect(tuple(map(suffix, required)))


def without_comments(text: str) -> str:
    return re.sub(r"(?s)//[^\n]*|/\*.*?(?:\*/|\Z)", "", text)
