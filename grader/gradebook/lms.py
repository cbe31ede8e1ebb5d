"""Fills in the file that Canvas or Moodle exported, so that it can be uploaded again."""

import re
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from html import escape
from pathlib import Path

from grader.formats.spreadsheets import as_verbatim_csv, number
from grader.formats.tables import Sheet, SheetRow, heading_key, read_table
from grader.formats.text import DEFAULT_ENCODINGS
from grader.gradebook.grade import Grade
from grader.gradebook.student_view import feedback
from grader.intake.roster import CANVAS_COLUMNS, NAME_COLUMNS, canvas_student_ids, full_name, name_spellings
from grader.model.errors import UsageError
from grader.model.messages import Locale, Message, msg

_MOODLE = {
    **NAME_COLUMNS,
    "name": (*NAME_COLUMNS["name"], "vollständiger name", "nombre completo", "nom complet", "полное имя"),
    "student_id": ("id number", "학번", "id 번호", "id-nummer", "número de id", "numéro d'identification"),
    "login": ("username", "아이디", "사용자 아이디"),
    "email": ("email address", "이메일 주소"),
    "grade": ("grade", "성적", "점수"),
    "maximum": ("maximum grade", "최고 성적", "최대 성적", "최고 점수"),
    "feedback": ("feedback comments", "피드백 코멘트", "피드백 의견"),
}


@dataclass
class Filled:
    """Every cell but the scores and the feedback is as the LMS wrote it."""

    content: bytes = b""
    count: int = 0  # how many scores were entered
    warnings: list[Message] = field(default_factory=list)


def fill_canvas(
    path: Path, grades: Sequence[Grade], column: str | None, encodings: Sequence[str] = DEFAULT_ENCODINGS
) -> Filled:
    """Other assignments' columns are left out, so that an upload can't undo later changes to them."""
    table = read_table(path, CANVAS_COLUMNS, ("canvas_id",), encodings)
    assignments = [index for index, heading in enumerate(table.header) if re.search(r"\(\d+\)\s*$", heading)]
    target = _column(table, column or grades[0].result.title, assignments, only_will_do=not column)
    kept = [*range(assignments[0]), target]
    possible = next((row for row in table.rows if not row["canvas_id"] and _maximum(row.cells[target])), None)
    students = [row for row in table.rows if row["canvas_id"]]
    filled = Filled()
    scores, excused = {}, []
    for row, grade in _matched(path, students, canvas_student_ids, grades, filled):
        if row.cells[target].strip().casefold() in ("ex", "excused"):
            excused.append(grade.result.student_id)
        elif score := _score(grade, possible.cells[target] if possible else "", table, filled):
            scores[row.number] = score
    if excused:
        filled.warnings.append(
            msg("Excused in Canvas (EX), so left as they were: {ids}.", ids=", ".join(excused))
        )
    rows = [
        [scores.get(row.number, row.cells[at]) if at == target else row.cells[at] for at in kept]
        for row in table.rows
    ]
    filled.content = as_verbatim_csv([[table.header[at] for at in kept], *rows], table.delimiter)
    return filled


def fill_moodle(
    path: Path,
    grades: Sequence[Grade],
    column: str | None,
    encodings: Sequence[str] = DEFAULT_ENCODINGS,
    locale: Locale = "en",
) -> Filled:
    """`locale` is the language of the feedback."""
    table = read_table(path, _MOODLE, (), encodings)
    if not table.rows or not all(re.search(r"\D\s*\d+$", row.cells[0]) for row in table.rows):
        raise UsageError(
            msg(
                "{file}: not a Moodle grading worksheet, whose rows begin like `Participant 12`",
                file=str(path),
            )
        )
    target = table.columns.get("grade")
    if column or target is None:
        target = _column(table, column or "Grade", range(len(table.header)), only_will_do=False)
    filled = Filled()
    rows = {row.number: list(row.cells) for row in table.rows}
    for row, grade in _matched(path, table.rows, _moodle_student_ids, grades, filled):
        # Under any language, the maximum follows the grade.
        maximum = row["maximum"] or "".join(row.cells[target + 1 : target + 2])
        if not (score := _score(grade, maximum, table, filled)):
            continue
        rows[row.number][target] = score
        if (grade.score or 0) > (_maximum(maximum) or float("inf")):
            warning = msg(
                "{id}: Moodle will drop {score}, which is over its {maximum}.",
                id=grade.result.student_id,
                score=score,
                maximum=maximum,
            )
            filled.warnings.append(warning)
        if "feedback" in table.columns and not row["feedback"]:
            rows[row.number][table.columns["feedback"]] = _feedback(grade, locale)
    filled.content = as_verbatim_csv([table.header, *rows.values()], table.delimiter)
    return filled


def _moodle_student_ids(row: SheetRow) -> list[str]:
    return [row.student_id(), *(row[key].partition("@")[0] for key in ("login", "email"))]


def _column(table: Sheet, wanted: str, candidates: Sequence[int], only_will_do: bool) -> int:
    keys = {at: heading_key(re.sub(r"\(\d+\)\s*$", "", table.header[at])) for at in candidates}
    key = heading_key(wanted)
    found = [at for at in candidates if keys[at] == key] or [
        at for at in candidates if key and key in heading_key(table.header[at])
    ]
    if len(found) == 1 or (only_will_do and len(candidates) == 1):
        return (found or candidates)[0]
    if not candidates:
        raise UsageError(
            msg("{file}: no column is an assignment's; create it in Canvas and export again", file=table.file)
        )
    names = ", ".join(f"`{table.header[at]}`" for at in found or candidates)
    raise UsageError(
        msg("{file}: say which column to fill with --column, one of: {names}", file=table.file, names=names)
    )


def _matched(
    path: Path,
    rows: Sequence[SheetRow],
    ids_of: Callable[[SheetRow], list[str]],
    grades: Sequence[Grade],
    filled: Filled,
) -> list[tuple[SheetRow, Grade]]:
    """By id; by name only for a row that has no id, and only where both lists hold that name once."""
    by_id = {grade.result.student_id.casefold(): grade for grade in grades}
    by_name, row_names = defaultdict(list), [_name_key(full_name(row)) for row in rows]
    for grade in grades:
        by_name[_name_key(grade.name)].append(grade)
    found: dict[int, Grade] = {}
    for row in rows:
        if known := [each.casefold() for each in ids_of(row) if each.casefold() in by_id]:
            found[row.number] = by_id[known[0]]
    taken = {grade.result.student_id for grade in found.values()}
    for row, name in zip(rows, row_names, strict=True):
        unique = name and len(by_name[name]) == 1 == row_names.count(name)
        unclaimed = unique and by_name[name][0].result.student_id not in taken
        if unclaimed and row.number not in found and not row["student_id"]:
            found[row.number] = by_name[name][0]
            taken.add(by_name[name][0].result.student_id)
    if not found:
        raise UsageError(
            msg(
                "{file}: no row matches a student of this batch, by id or by name; "
                "export it with student ids, or give `grade batch` a roster with names",
                file=str(path),
            )
        )
    if unmatched := [f"{row.number} ({full_name(row)})" for row in rows if row.number not in found]:
        warning = msg(
            "These rows are not in this batch, so left as they were: {rows}.", rows=", ".join(unmatched)
        )
        filled.warnings.append(warning)
    if absent := [grade.result.student_id for grade in grades if grade.result.student_id not in taken]:
        filled.warnings.append(
            msg("Not found in the file, so enter these by hand: {ids}.", ids=", ".join(absent))
        )
    return [(row, found[row.number]) for row in rows if row.number in found]


def _name_key(name: str) -> str:
    """The same for `Hong, Gildong` and `Gildong Hong`, and for a Korean name split or turned about."""
    return min(name_spellings(name), default="")


def _score(grade: Grade, maximum: str, table: Sheet, filled: Filled) -> str | None:
    """With the decimal sign that the file uses. A pending score leaves its cell as it was."""
    if grade.score is None:
        return None
    differs = msg(
        "The assignment is out of {there} there, and out of {here} here.",
        there=maximum,
        here=number(grade.max_score),
    )
    if _maximum(maximum) not in (None, grade.max_score) and differs not in filled.warnings:
        filled.warnings.append(differs)
    filled.count += 1
    return number(grade.score).replace(".", "," if "," in maximum or table.delimiter == ";" else ".")


def _maximum(text: str) -> float | None:
    return float(text.replace(",", ".")) if re.fullmatch(r"\s*\d+([.,]\d+)?\s*", text) else None


def _feedback(grade: Grade, locale: Locale) -> str:
    """Moodle shows this as HTML."""
    return "".join(f"<p>{escape(line.say(locale), quote=False)}</p>" for line in feedback(grade))
