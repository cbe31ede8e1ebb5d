"""Exhibits drawn in a terminal. Everything is `Text`, so nobody's words are read as markup."""

from collections.abc import Iterator

from rich import box
from rich.console import Group, RenderableType
from rich.padding import Padding
from rich.table import Table as Grid
from rich.text import Text

from grader.model.findings import Board, Cards, Comparison, Diff, Exhibit, Listing, Table
from grader.model.messages import Locale, Message, msg, nmsg, say
from grader.report.exhibits import Words, face_of, side_by_side
from grader.report.text import lines_of, visible

MOST_LINES = 30


def said(text: str | Message, locale: Locale, style: str = "") -> Text:
    return Text(visible(say(text, locale)), style)


def indented(content: RenderableType, by: int = 2) -> Padding:
    return Padding(content, (0, 0, 0, by), expand=False)


def drawn(exhibit: Exhibit, locale: Locale, whole: bool = False) -> RenderableType:
    """`whole` keeps the equal lines of a diff, which are otherwise folded."""
    body: RenderableType
    match exhibit:
        case Cards():
            return _cards(exhibit, locale)
        case Comparison():
            body = _comparison(exhibit, locale)
        case Diff():
            body = Group(*_diff(exhibit, locale, whole))
        case Board():
            body = _board(exhibit)
        case Table():
            body = _table(exhibit, locale)
        case Listing():
            body = excerpt(say(exhibit.text, locale), locale)
    return Group(said(exhibit.label, locale, "dim"), indented(body))


def excerpt(text: str, locale: Locale) -> Text:
    lines = lines_of(text)
    shown = Text(visible("\n".join(lines[:MOST_LINES])))
    if len(lines) > MOST_LINES:
        shown += Text("\n") + _left_out(len(lines) - MOST_LINES, locale)
    return shown


def _left_out(count: int, locale: Locale) -> Text:
    return said(nmsg("{count} line left out", "{count} lines left out", count=count), locale, "dim italic")


def _cards(exhibit: Cards, locale: Locale) -> Text:
    row = [said(exhibit.label, locale, "dim") + " "]
    for card in exhibit.cards:
        face = face_of(card)
        text = visible(card) if face is None else face.symbol + face.rank
        text = f"({text})" if card in exhibit.face_down else text
        colour = "red" if face and face.red else ""
        row.append(Text(f"[{text}]", f"bold {colour}") if card in exhibit.marked else Text(text, colour))
    if exhibit.caption:
        row.append(Text(" ") + said(exhibit.caption, locale, "italic"))
    return Text(" ").join(row)


def _grid(*header: Text) -> Grid:
    grid = Grid(box=None, pad_edge=False, header_style="dim")
    for title in header:
        grid.add_column(title, overflow="fold")
    return grid


def _comparison(exhibit: Comparison, locale: Locale) -> Grid:
    grid = _grid(Text(), said(msg("Expected"), locale), said(msg("Yours"), locale), Text())
    for field in exhibit.fields:
        grid.add_row(
            said(field.name, locale),
            said(field.expected, locale, "green" if field.wrong else ""),
            said(field.observed, locale, "bold red" if field.wrong else ""),
            Text("✗" if field.wrong else "", "red"),
        )
    return grid


def _table(exhibit: Table, locale: Locale) -> Grid:
    grid = _grid(Text(), *(said(title, locale) for title in exhibit.header))
    for index, row in enumerate(exhibit.rows):
        marked = index == exhibit.marked_row
        cells = (said(cell, locale) for cell in row)
        grid.add_row(Text("→" if marked else ""), *cells, style="bold red" if marked else "")
    return grid


def _board(exhibit: Board) -> Grid:
    grid = Grid(box=box.SQUARE, show_header=False, show_lines=len(exhibit.rows) <= 5, padding=0)
    for row, cells in enumerate(exhibit.rows):
        grid.add_row(
            *(
                Text(f"[{cell}]", "bold yellow") if (row, column) in exhibit.marked else Text(f" {cell} ")
                for column, cell in enumerate(visible(cells))
            )
        )
    return grid


def _diff(exhibit: Diff, locale: Locale, whole: bool) -> Iterator[Text]:
    diff = side_by_side(say(exhibit.expected, locale), say(exhibit.observed, locale))
    if diff.agreement:
        yield said(diff.agreement, locale, "green")
    else:
        expected, observed = said(msg("Expected"), locale), said(msg("Yours"), locale)
        yield Text("- ", "green") + expected + Text("  ") + Text("+ ", "red") + observed
    if diff.skipped_before:
        yield _left_out(diff.skipped_before, locale)
    for run in diff.runs:
        if run.folded and not whole:
            yield _left_out(len(run.rows), locale)
        elif run.rows[0].same:
            yield from (_words("  ", row.expected or (), "") for row in run.rows)
        else:
            yield from (_words("- ", row.expected, "green") for row in run.rows if row.expected is not None)
            yield from (_words("+ ", row.observed, "red") for row in run.rows if row.observed is not None)
    if diff.skipped_after:
        yield _left_out(diff.skipped_after, locale)


def _words(sign: str, words: Words, colour: str) -> Text:
    pieces = ((visible(word), "bold underline" if differs else "") for word, differs in words)
    return Text.assemble(sign, *pieces, style=colour)
