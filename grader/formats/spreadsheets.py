"""Tables for spreadsheets, in which nobody's text becomes a formula."""

import csv
import io
import re
from collections.abc import Iterable, Sequence

Cell = str | float | None
Rows = Iterable[Sequence[Cell]]

_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff\ufffe\uffff]")
_FORMULA = re.compile(r"\s*[=+\-@＝＋－＠]")
_HARMLESS = re.compile(r"-|[+-]?\d+([.,]\d+)?")


def number(points: float) -> str:
    return f"{points:.2f}".rstrip("0").rstrip(".")


def as_csv(rows: Rows, delimiter: str = ",") -> bytes:
    return as_verbatim_csv(([_csv_text(cell) for cell in row] for row in rows), delimiter)


def as_verbatim_csv(rows: Iterable[Sequence[str]], delimiter: str) -> bytes:
    """For an LMS to read. With a byte order mark, without which Excel garbles Korean."""
    text = io.StringIO()
    csv.writer(text, delimiter=delimiter).writerows(rows)
    return text.getvalue().encode("utf-8-sig")


def as_xlsx(rows: Rows) -> bytes:
    """The first row is the header."""
    from openpyxl import Workbook
    from openpyxl.styles import Font
    from openpyxl.utils import get_column_letter

    book = Workbook()
    sheet = book.worksheets[0]
    sheet.title = "grades"
    for row, values in enumerate(rows, 1):
        for column, value in enumerate(values, 1):
            cell = sheet.cell(row, column, _printable(value) if isinstance(value, str) else value)
            if isinstance(value, str):
                cell.data_type, cell.number_format = "s", "@"
            if row == 1:
                cell.font = Font(bold=True)
                sheet.column_dimensions[get_column_letter(column)].width = max(14, len(str(value)) + 3)
    sheet.freeze_panes = "C2"
    sheet.auto_filter.ref = sheet.dimensions
    file = io.BytesIO()
    book.save(file)
    return file.getvalue()


def _printable(text: str) -> str:
    return _CONTROL.sub("\ufffd", text.replace("\r\n", "\n"))


def _csv_text(cell: Cell) -> str:
    if not isinstance(cell, str):
        return "" if cell is None else number(cell)
    text = _printable(cell)
    return f"'{text}" if _FORMULA.match(text) and not _HARMLESS.fullmatch(text) else text
