"""Tables as spreadsheets really save them: CSV, TSV and xlsx, in any encoding, with titles and empty rows."""

import csv
import io
import re
import unicodedata
import warnings
import zipfile
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import datetime, time
from decimal import Decimal
from pathlib import Path
from typing import Any, NamedTuple

from grader.formats import limits
from grader.formats.file_names import format_of, is_safe_id, listed
from grader.formats.text import DEFAULT_ENCODINGS, decode, is_unmarked_utf_16, read_users_file
from grader.model.errors import UsageError
from grader.model.messages import Message, msg, verbatim

Columns = Mapping[str, Collection[str]]  # a key of the caller's, and the headings that it goes by, best first
ID_HEADINGS = (
    *("student id", "학번", "student number", "student no", "sis user id", "id number", "sid", "학생 번호"),
    *("sis 사용자 id", "id 번호", "学籍番号", "아이디", "id", "username", "login"),
)
# Rows that Canvas and spreadsheets add, which are nobody.
_NOT_STUDENTS = {"pointspossible", "studenttest", "teststudent", "total", "average", "합계", "평균", "총계"}
_HEADER_WITHIN = 50
_DELIMITERS = ",;\t|"
_END_MARK = "\uffff"


class _Formula(str):
    """A workbook's formula that was saved without its value."""


class _Grid(NamedTuple):
    rows: list[list[str]]
    delimiter: str = ""  # none for a sheet
    unclosed: bool = False


@dataclass(frozen=True)
class SheetRow:
    file: str
    number: int  # as a spreadsheet shows it
    cells: tuple[str, ...]  # as saved, and at least as many as the header has
    columns: Mapping[str, int]

    def __getitem__(self, key: str) -> str:
        """Trimmed, and empty if the table has no such column."""
        cell = self.cells[self.columns[key]] if key in self.columns else ""
        if isinstance(cell, _Formula):
            raise self.error(
                msg(
                    "the formula {formula} has no stored value; open the file in a spreadsheet and save it",
                    formula=" ".join(cell[:80].split()),
                )
            )
        return unicodedata.normalize("NFC", cell).replace("\u200b", "").strip()

    def is_remark(self) -> bool:
        """A comment, a total or the like."""
        first = next(cell for cell in self.cells if cell.strip()).lstrip()
        names = (first, self["name"], self["last_name"] + self["first_name"])
        return first.startswith("#") or bool(_NOT_STUDENTS & set(map(heading_key, names)))

    def error(self, problem: Message | str) -> UsageError:
        return _row_error(self.file, self.number, problem)

    def student_id(self, key: str = "student_id") -> str:
        """Undoes what spreadsheets do to ids, or says that it can't be undone. Empty for an empty cell."""
        text = re.sub(r"""^'|^="(.*)"$""", r"\1", unicodedata.normalize("NFKC", self[key]))
        if re.fullmatch(r"\d[.,]\d+[eE]\+?\d\d?", text):
            number = Decimal(text.replace(",", "."))
            if number.as_tuple().exponent != 0:
                raise self.error(
                    msg(
                        "a spreadsheet rounded the id to {id}; format the column as text and enter it again",
                        id=text,
                    )
                )
            return str(number)
        if re.fullmatch(r"\d{1,3}([, .])\d{3}(\1\d{3})+([.,]00?)?", text):
            return re.sub(r"[.,]00?$|\D", "", text)
        text = re.sub(r"^(\d+)[.,]0+$", r"\1", text)
        if text and not is_safe_id(text.removeprefix("_")):
            raise self.error(
                msg("{text} is not a student id; use letters, digits and . _ - @ only", text=repr(text[:80]))
            )
        return text


@dataclass(frozen=True)
class Sheet:
    file: str
    above: tuple[tuple[str, ...], ...]  # a title, and whatever else comes before the header
    header: tuple[str, ...]
    rows: tuple[SheetRow, ...]  # without the empty ones
    columns: Mapping[str, int]  # where each key that was found is
    delimiter: str  # a comma, for xlsx

    def with_columns(self, columns: Columns) -> "Sheet":
        """The same table, searched for other headings."""
        return self._keyed(_find_columns(list(self.header), columns))

    def without(self, key: str) -> "Sheet":
        return self._keyed({each: index for each, index in self.columns.items() if each != key})

    def _keyed(self, columns: Mapping[str, int]) -> "Sheet":
        return replace(self, columns=columns, rows=tuple(replace(row, columns=columns) for row in self.rows))

    def unread_columns(self) -> tuple[str, ...]:
        """The headings of the columns that hold something and were not asked for."""
        return tuple(
            " ".join(heading.split()) or f"#{index + 1}"
            for index, heading in enumerate(self.header)
            if index not in self.columns.values() and any(row.cells[index].strip() for row in self.rows)
        )


def read_table(
    path: Path,
    columns: Columns,
    required: Collection[str] | None = None,
    encodings: Sequence[str] = DEFAULT_ENCODINGS,
) -> Sheet:
    """The header is the first row that has every `required` key (by default, the first of `columns`).

    Headings match whatever their case, spacing and punctuation. With nothing required, the header is
    the first row that has more than one cell.
    """
    needed = list(columns)[:1] if required is None else required
    best: tuple[int, _Grid, int] | None = None
    first: list[str] = []
    for grid in _grids(path, encodings):
        for index, cells in enumerate(grid.rows[:_HEADER_WITHIN]):
            found, filled = _find_columns(cells, columns), [cell for cell in cells if cell.strip()]
            first = max(first, filled, key=len)
            if all(key in found for key in needed) and (needed or len(filled) > 1):
                fit = len(found) * 1000 + len(filled)
                if not best or fit > best[0]:
                    best = fit, grid, index
                if len(filled) > 1:  # a lone cell may be a title
                    break
        if best and not grid.delimiter:
            break
    if best:
        return _table(str(path), best[1], best[2], columns)
    if not first:
        raise UsageError(msg("{file}: the table is empty", file=str(path)))
    wanted = ", ".join(f"`{next(iter(columns[key]))}`" for key in needed or columns)
    raise UsageError(
        msg(
            "{file}: no header row names {wanted}; add one, or rename a column in: {cells}",
            file=str(path),
            wanted=wanted,
            cells=listed(map(repr, first)),
        )
    )


def heading_key(heading: str) -> str:
    return re.sub(r"[\W_]", "", unicodedata.normalize("NFKC", heading).casefold())


def _find_columns(cells: list[str], columns: Columns) -> dict[str, int]:
    places: dict[str, int] = {}
    # A heading such as `학번(Student ID)` goes by either half, unless another column has just that name.
    for split in (lambda cell: [cell], lambda cell: re.split(r"[(/\n]", cell)):
        for index, cell in enumerate(cells):
            for heading in split(cell):
                places.setdefault(heading_key(heading), index)
    found: dict[str, int] = {}
    for key, headings in columns.items():
        for heading in map(heading_key, headings):
            if heading in places and places[heading] not in found.values():
                found.setdefault(key, places[heading])
    return found


def _table(file: str, grid: _Grid, start: int, wanted: Columns) -> Sheet:
    if grid.unclosed:
        raise _row_error(file, len(grid.rows) + 1, msg("a quotation mark is never closed"))
    header, columns = tuple(grid.rows[start]), _find_columns(grid.rows[start], wanted)
    if len(header) * len(grid.rows) > limits.TABLE_CELLS:
        raise _too_many_cells(file)
    rows = tuple(
        SheetRow(file, number, (*cells, *[""] * (len(header) - len(cells))), columns)
        for number, cells in enumerate(grid.rows[start + 1 :], start + 2)
        if any(cell.strip() for cell in cells) and tuple(cells) != header
    )
    return Sheet(file, tuple(map(tuple, grid.rows[:start])), header, rows, columns, grid.delimiter or ",")


def _grids(path: Path, encodings: Sequence[str]) -> Iterator[_Grid]:
    """Each way to read the file: by each likely delimiter, or by each sheet."""
    data = read_users_file(path, limits.TABLE_BYTES)
    if (format := format_of(data)) == "zip":
        yield from map(_Grid, _sheets(path, data))
        return
    if format == "HWP/Office":
        raise _not_a_table(path, msg("an old binary workbook (.xls), or one with a password"))
    if format and format != "html":
        raise _not_a_table(path, msg("in {format} format", format=format))
    text = decode(data, encodings).text
    if is_unmarked_utf_16(text):
        raise _not_a_table(path, msg("UTF-16 with no byte order mark"))
    text = text.replace("\0", "")
    if re.match(r"(?i)\s*(<[!?]|<(html|head|meta|body|style|script|table|div)\b|MIME-Version:)", text):
        raise _not_a_table(path, msg("HTML or XML inside, whatever its name"))
    if hint := re.match(r'"?sep=([,;\t|])"?\n', text):
        delimiters, text = [hint[1]], text[hint.end() :]
    else:
        delimiters = [each for each in _DELIMITERS if each in text] or [","]
    for delimiter in delimiters:
        # The end mark is a row of its own, unless an open quotation swallows it.
        lines = io.StringIO(f"{text}\n{_END_MARK}")
        reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=f'{delimiter} "' in text)
        try:
            *rows, last = _bounded(path, reader)
        except csv.Error as error:
            raise _row_error(
                str(path), reader.line_num, msg("{error}; is a quotation mark left open?", error=str(error))
            ) from None
        yield _Grid(rows, delimiter, unclosed=last != [_END_MARK])


def _sheets(path: Path, data: bytes) -> list[list[list[str]]]:
    import openpyxl

    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            if sum(info.file_size for info in archive.infolist()) > 4 * limits.TABLE_BYTES:
                raise _too_many_cells(path)
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")  # about styles and extensions, which don't matter here
            # openpyxl gives either the values or the formulas.
            values, formulas = (
                openpyxl.load_workbook(io.BytesIO(data), read_only=True, data_only=each).worksheets
                for each in (True, False)
            )
            sheets = []
            for pair in sorted(
                zip(values, formulas, strict=True), key=lambda each: each[0].sheet_state != "visible"
            ):
                for sheet in pair:
                    sheet.reset_dimensions()  # many exporters state them wrongly
                rows = zip(pair[0].rows, pair[1].rows, strict=True)
                sheets.append(_bounded(path, (list(map(_cell_text, *row)) for row in rows)))
            return sheets
    except (UsageError, MemoryError):
        raise
    except Exception:  # openpyxl has many ways to fail on other zips and damaged files
        raise UsageError(
            msg("{file}: not a readable xlsx workbook; save it again as xlsx or CSV", file=str(path))
        ) from None


def _cell_text(cell: Any, written: Any) -> str:
    # A formula whose value is empty text has the type of text.
    if written.data_type == "f" and cell.value is None and cell.data_type == "n":
        return _Formula(getattr(written.value, "text", written.value))
    return _shown(cell.value, cell.number_format)


def _shown(value: object, number_format: str | None) -> str:
    if isinstance(value, datetime):
        whole_day = value.time() == time() and "h" not in (number_format or "").lower()
        return str(value.date() if whole_day else value.replace(microsecond=0))
    if isinstance(value, int | float) and not isinstance(value, bool):
        if "%" in (number_format or ""):
            return f"{value * 100:.12g}%"
        padded = len(number_format) if number_format and set(number_format) == {"0"} else 0
        return str(int(value)).zfill(padded) if value == int(value) else f"{value:.15g}"
    return "" if value is None else str(value)


def _bounded(path: Path, rows: Iterable[list[str]]) -> list[list[str]]:
    grid, cells = [], 0
    for row in rows:
        if (cells := cells + len(row) + 1) > limits.TABLE_CELLS:
            raise _too_many_cells(path)
        grid.append(row)
    return grid


def _row_error(file: str, row: int, problem: Message | str) -> UsageError:
    if isinstance(problem, str):
        problem = verbatim(" ".join(problem.split()))
    return UsageError(msg("{file}, row {row}: {problem}", file=file, row=row, problem=problem))


def _not_a_table(path: Path, what: Message) -> UsageError:
    return UsageError(
        msg(
            "{file}: this is {what}; open it in a spreadsheet and save it as xlsx or CSV",
            file=str(path),
            what=what,
        )
    )


def _too_many_cells(path: Path | str) -> UsageError:
    return UsageError(
        msg(
            "{file}: more than the limit of {limit:,} cells; is it the right file?",
            file=str(path),
            limit=limits.TABLE_CELLS,
        )
    )
