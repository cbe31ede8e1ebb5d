"""Source code as the words that survive a disguise: no comments, layout, strings' text or chosen names.

One regular expression serves the four languages. Pygments would be some thirty times slower.
"""

import keyword
import re
from collections.abc import Iterator
from pathlib import PurePosixPath

_QUOTED = r""""(?:\\.|[^"\\\n])*"?|'(?:\\.|[^'\\\n])*'?"""
_REST = r"|(?P<number>\d[\w.]*)|(?P<name>[\w$]+)|(?P<sign>->|::|\+\+|--|&&|\|\||<<|>>|[-+*/%<>=!]==?|\S)"
_BRACES = re.compile(
    r"(?P<skip>//[^\n]*|/\*.*?(?:\*/|\Z)|^[ \t]*(?:#[ \t]*(?:include|pragma)|import |package |using )[^\n]*)"
    rf"|(?P<text>{_QUOTED}|`[^`]*`?){_REST}",
    re.DOTALL | re.MULTILINE,
)
_PYTHON = re.compile(
    r"""(?P<skip>#[^\n]*|\"\"\".*?(?:\"\"\"|\Z)|'''.*?(?:'''|\Z)|^[ \t]*(?:import |from \S+ import )[^\n]*)"""
    rf"|(?P<text>[fbr]{{0,2}}(?:{_QUOTED})){_REST}",
    re.DOTALL | re.MULTILINE,
)
_LEXERS = {
    ".py": _PYTHON,
    **dict.fromkeys((".cpp", ".cc", ".cxx", ".c", ".h", ".hpp", ".js", ".mjs", ".cjs", ".java"), _BRACES),
}

_KEYWORDS = (
    "if else for while do switch case default break continue return new delete this class struct enum void "
    "bool boolean char double float true false null function of try catch throw sizeof self"
)
RESERVED = frozenset((*keyword.kwlist, *_KEYWORDS.split()))
# What can be added, dropped or swapped without thought.
_DROPPED = frozenset(("{", "}", ";", "std", "::", "const", "static", "inline", "final", "let", "var"))
_SYNONYMS = {
    **dict.fromkeys(("int", "long", "short", "unsigned", "size_t", "auto"), "int"),
    "===": "==",
    "!==": "!=",
    "->": ".",
}


def is_source(file: str) -> bool:
    return PurePosixPath(file).suffix.lower() in _LEXERS


def tokens(file: str, text: str) -> Iterator[tuple[str, bool, int]]:
    """Each word, whether it is a name that its author chose, and its line."""
    line, counted = 1, 0
    for match in _LEXERS[PurePosixPath(file).suffix.lower()].finditer(text):
        kind, word = match.lastgroup, match[0]
        if kind == "skip" or word in _DROPPED:
            continue
        line += text.count("\n", counted, counted := match.start())
        if kind == "text":
            yield '""', False, line
        elif word in _SYNONYMS:
            yield _SYNONYMS[word], False, line
        else:
            yield word, kind == "name" and word not in RESERVED, line
