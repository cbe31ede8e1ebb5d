"""The class list, and the table that says whose a file is."""

import unicodedata
from collections.abc import Mapping
from datetime import datetime
from pathlib import Path

import msgspec

from grader.formats.dates import read_extension, read_time
from grader.formats.tables import ID_HEADINGS, Row, read_table
from grader.model.errors import UsageError

_TIME_HEADINGS = (
    *("submitted at", "submitted", "submission time", "submission date", "date submitted"),
    *("last modified (submission)", "제출 일시", "제출 시간", "제출 시각", "제출일"),
)
_COLUMNS = {
    "student_id": ID_HEADINGS,
    "name": ("name", "full name", "student name", "student", "이름", "성명", "학생명", "氏名", "名前", "ФИО"),
    "first_name": ("first name", "given name", "first"),
    "last_name": ("last name", "surname", "family name", "last", "성"),
    "login": ("sis login id", "username", "login", "user id", "아이디"),
    "canvas_id": ("canvas id", "id"),
    "submitted_at": _TIME_HEADINGS,
    "extension": ("extension", "extension days", "extended deadline", "연장", "기한 연장", "연장 일수"),
}


class Student(msgspec.Struct, frozen=True, omit_defaults=True):
    student_id: str
    name: str = ""
    login: str = ""
    canvas_id: str = ""
    submitted_at: datetime | None = None  # without a zone, it is in the course's
    extension: str = ""  # days or a deadline, as `LatePolicy.due` takes it


Roster = Mapping[str, Student]


class Label(msgspec.Struct, frozen=True):
    """What a TA says of one file in the inbox."""

    student_id: str = ""
    submitted_at: datetime | None = None
    skip: bool = False
    source: str = ""  # the table and the row


def read_roster(path: Path) -> dict[str, Student]:
    """By id, in the table's order."""
    students: dict[str, Student] = {}
    first_rows: dict[str, Row] = {}
    for row in read_table(path, _COLUMNS).rows:
        if row.is_remark():
            continue
        if not (student := _student(row)).student_id:
            if student.name:
                raise row.error(f"{student.name} has no student id; fill it in or delete the row")
            continue
        first = first_rows.setdefault(student.student_id.casefold(), row)
        if _student(first) != student:
            raise row.error(
                f"{student.student_id} is also in row {first.number}, with other details; keep one"
            )
        students[student.student_id] = student
    if not students:
        raise UsageError(f"{path}: there are no students under the header")
    return students


def read_mapping(path: Path) -> dict[str, Label]:
    """By the name of a file in the inbox, or the end of its path."""
    columns = {
        "file": ("file", "file name", "path", "파일", "파일명", "파일 이름"),
        "student_id": ID_HEADINGS,
        "submitted_at": _TIME_HEADINGS,
    }
    labels: dict[str, Label] = {}
    for row in read_table(path, columns).rows:
        file = row["file"].replace("\\", "/").removeprefix("./").rstrip("/")
        if not file or file in labels:
            raise row.error(f"{file} is listed twice; keep one row" if file else "the file's name is missing")
        skip = row["student_id"].lower() in ("skip", "제외")
        labels[file] = Label("" if skip else row.student_id(), _time(row), skip, f"{path}, row {row.number}")
    return labels


def _student(row: Row) -> Student:
    parts = (row["first_name"], row["last_name"]) if row["first_name"] else (row["last_name"], row["name"])
    name = row["name"] if row["name"] and row["first_name"] else " ".join(parts)
    return Student(
        row.student_id(),
        " ".join(name.split()),
        row["login"],
        row["canvas_id"],
        _time(row),
        _extension(row),
    )


def _extension(row: Row) -> str:
    text = unicodedata.normalize("NFKC", row["extension"])
    try:
        read_extension(text)
    except ValueError as error:
        raise row.error(str(error)) from None
    return text


def _time(row: Row) -> datetime | None:
    try:
        return None if row["submitted_at"] in ("", "-", "미제출") else read_time(row["submitted_at"])
    except ValueError as error:
        raise row.error(str(error)) from None
