"""What can be told from a source file's name and text, without building it."""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field

from grader.languages.grammar import Grammar

QUOTED = r""""(?:\\.|[^"\\\n])*"?|'(?:\\.|[^'\\\n])*'?"""

_WORDS = r"(?P<number>\d[\w.]*)|(?P<name>[\w$]+)|(?P<sign>->|::|\+\+|--|&&|\|\||<<|>>|[-+*/%<>=!]==?|\S)"


@dataclass(frozen=True)
class Lexer:
    """Splits code into the words that survive a disguise. Pygments would be some thirty times slower."""

    skipped: str  # a pattern for comments, and for lines such as imports that everybody shares
    strings: str = QUOTED
    keywords: frozenset[str] = frozenset()
    # What can be added, dropped or swapped without thought.
    dropped: frozenset[str] = frozenset("{};")
    synonyms: Mapping[str, str] = field(default_factory=dict)

    def tokens(self, text: str) -> Iterator[tuple[str, bool, int]]:
        """Each word, whether it is a name that its author chose, and its line."""
        pattern = f"(?P<skip>{self.skipped})|(?P<text>{self.strings})|{_WORDS}"
        line, counted = 1, 0
        for match in re.finditer(pattern, text, re.DOTALL | re.MULTILINE):
            kind, word = match.lastgroup, match[0]
            if kind == "skip" or word in self.dropped:
                continue
            line += text.count("\n", counted, counted := match.start())
            if kind == "text":
                yield '""', False, line
            elif word in self.synonyms:
                yield self.synonyms[word], False, line
            else:
                yield word, kind == "name" and word not in self.keywords, line


@dataclass(frozen=True, kw_only=True)
class Syntax:
    units: tuple[str, ...]  # the suffixes that an upload's source files may have
    headers: tuple[str, ...] = ()
    built_as: Mapping[str, str] = field(default_factory=dict)  # for a suffix that the build does not take
    lexer: Lexer
    grammar: Grammar | None = None  # without one, there are no mutants and no tested fixes
    highlighter: str = "text"  # the name of a Pygments lexer, or `module:Class`
    # The same text at the same offsets, with comments and the insides of strings blanked.
    code_only: Callable[[str], str] = str
    # The other files that a text names, with or without their suffix or folder.
    names_used: Callable[[str], Iterable[str]] = lambda text: ()
    program_start: str = r"(?!)"  # a pattern for where a whole program begins
    # A pattern for a line that loads a file by its exact name. Its groups are what comes before the name's
    # opening mark, that mark, and the name.
    include_line: str = r"(?!)"
    reflection: str = r"(?!)"  # a pattern for the ways to reach code or data that a program was not given
    # Tells apart files of one name that may be built together, each in the folders of its package `a.b`.
    package_of: Callable[[str], str] = lambda text: ""
    # Corrects what a text says of its own encoding, once it has been converted to UTF-8.
    declared_as_utf8: Callable[[str], str] = str

    @property
    def suffixes(self) -> tuple[str, ...]:
        return (*self.units, *self.headers)

    def is_program(self, text: str) -> bool:
        return bool(re.search(self.program_start, self.code_only(text)))
