"""Highlighted source, a line at a time."""

from collections.abc import Container, Iterable, Iterator, Sequence
from functools import cache, lru_cache
from html import escape
from pathlib import PurePosixPath
from pkgutil import resolve_name
from time import thread_time
from typing import TYPE_CHECKING

from markupsafe import Markup

from grader.languages.registry import syntax_of
from grader.report.text import lines_of, visible

if TYPE_CHECKING:
    from pygments.lexer import Lexer
    from pygments.token import _TokenType

# Lexers take quadratic time on odd input. A generated or hostile file is shown plain, wholly or from
# where the time ran out. An honest one takes a fiftieth of that time.
LONGEST_FILE = 200_000
LONGEST_LINE = 2_000
MOST_SECONDS = 1

# The first that fits names the CSS class.
_STYLES = {
    "Token.Comment.Preproc": "p",
    "Token.Comment": "c",
    "Token.Keyword.Type": "t",
    "Token.Keyword": "k",
    "Token.Operator.Word": "k",
    "Token.Literal.String": "s",
    "Token.Literal.Number": "n",
    "Token.Name.Builtin": "t",
    "Token.Name.Function": "f",
    "Token.Name.Class": "f",
}


@lru_cache(maxsize=64)  # the page of similar pairs asks for the same files again and again
def highlighted(file: str, text: str) -> list[Markup]:
    """One piece of HTML for each line of the file, to be put inside an element of class `code`."""
    plain = [visible(line) for line in lines_of(text)]
    lexer = _lexer(PurePosixPath(file).suffix.lower())
    if lexer is None or len(text) > LONGEST_FILE or max(map(len, plain), default=0) > LONGEST_LINE:
        return [Markup.escape(line) for line in plain]
    html = "".join(_pieces(lexer, "\n".join(plain) + "\n"))
    return [Markup(line) for line in html.split("\n")[: len(plain)]]


def paired_lines(
    rows: Iterable[Sequence[int | None]], files: Sequence[Sequence[Markup]], matched: Sequence[Container[int]]
) -> Markup:
    """Lines of highlighted files, side by side. A template's macro would take twice as long."""

    def cell(number: int | None, lines: Sequence[Markup], shaded: Container[int]) -> str:
        if number is None:
            return '<div class="absent"></div>'
        style = "line matched" if number in shaded else "line"
        code = lines[number - 1] if number <= len(lines) else ""
        return f'<div class="{style}"><span>{number}</span><code>{code}</code></div>'

    return Markup("\n".join("".join(map(cell, row, files, matched)) for row in rows))


def _pieces(lexer: "Lexer", text: str) -> Iterator[str]:
    deadline, done = thread_time() + MOST_SECONDS, 0
    for count, (_, token, value) in enumerate(lexer.get_tokens_unprocessed(text)):
        if count % 64 == 0 and thread_time() > deadline:
            break
        done += len(value)
        piece = escape(value, quote=False)
        if style := _style(token):
            opening = f'<span class="{style}">'
            piece = opening + piece.replace("\n", f"</span>\n{opening}") + "</span>"
        yield piece
    yield escape(text[done:], quote=False)


@cache
def _style(token: "_TokenType") -> str | None:
    return next((style for prefix, style in _STYLES.items() if str(token).startswith(prefix)), None)


@cache
def _lexer(suffix: str) -> "Lexer | None":
    from pygments.lexers import get_lexer_by_name, get_lexer_for_filename
    from pygments.util import ClassNotFound

    syntax = syntax_of(name := f"source{suffix}")
    if syntax and ":" in syntax.highlighter:
        own: Lexer = resolve_name(syntax.highlighter)()
        return own
    try:
        return get_lexer_by_name(syntax.highlighter) if syntax else get_lexer_for_filename(name)
    except ClassNotFound:
        return None
