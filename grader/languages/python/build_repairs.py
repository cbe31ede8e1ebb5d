"""Edits that may mend a syntax error, beyond a line that lacks its end."""

import re
from collections.abc import Iterator

from grader.languages.edits import Edit, at_line, together

# By what the error says: what to look for on its line, and what to put there.
_KNOWN = (
    ("call to 'print'", r"\bprint +(.*\S)", r"print(\1)"),
    ("", r"\belse +if\b", "elif"),
    ("", r"\belse(?= +[^\s:#].*:)", "elif"),
    ("'=='|invalid syntax", r"^(\s*(?:if|elif|while)\b[^=<>!]*)=(?!=)", r"\1=="),
    ("invalid syntax", r"=([<>])", r"\1="),
    ("invalid syntax", r"&&", "and"),
    ("invalid syntax", r"\|\|", "or"),
    ("invalid syntax", r"(?<=[\w\]])([-+])\1\s*$", r" \1= 1"),
    ("expected ':'|invalid syntax", r"^(\s*(?:if|elif|else|for|while|def)\b.*);\s*$", r"\1:"),
    ("unmatched", r"\)(?=:?\s*$)", ""),
    ("never closed|invalid syntax", r":\s*$", "):"),
)


def build_repairs(text: str, error: str, line: int) -> Iterator[Edit]:
    for said, pattern, replacement in _KNOWN:
        if re.search(said, error):
            yield from at_line(text, line, pattern, replacement)
    rows = text.split("\n")
    if error.startswith("TabError"):
        for width in (4, 8):
            tabs = [
                Edit("indent", line, *tab.span(), tab[0].expandtabs(width))
                for tab in re.finditer(r"(?m)^ *\t[ \t]*", text)
            ]
            yield together(tabs, text)
    elif error.startswith("IndentationError"):
        depths = [row[: len(row) - len(row.lstrip())] for row in reversed(rows[: line - 1]) if row.strip()]
        if "expected an indented block" in error:
            depths = [depth + ("\t" if "\t" in depth else "    ") for depth in depths[:1]]
        own = len(rows[line - 1]) - len(rows[line - 1].lstrip()) if line <= len(rows) else 0
        for depth in sorted(dict.fromkeys(depths), key=lambda depth: abs(len(depth) - own))[:3]:
            yield from at_line(text, line, r"^[ \t]*", depth)
