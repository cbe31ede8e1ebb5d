"""The class list, and the mapping table that says whose a file is."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Mapping, Sequence
from datetime import datetime
from pathlib import Path

import msgspec

from grader.formats.dates import UnclearTime, read_extension, read_submission_time, unit_in
from grader.formats.file_names import is_safe_id
from grader.formats.tables import ID_HEADINGS, Sheet, SheetRow, heading_key, read_table
from grader.formats.text import DEFAULT_ENCODINGS
from grader.intake.ids import IdFinder
from grader.model.errors import UsageError
from grader.model.messages import msg

NAME_COLUMNS = {
    "name": (
        *("name", "full name", "student name", "student"),
        *("이름", "성명", "전체 이름", "학생명", "학생", "氏名", "名前", "ФИО"),
    ),
    "first_name": ("first name", "given name", "first"),
    "last_name": ("last name", "surname", "family name", "last", "성"),
}
CANVAS_COLUMNS = {
    "canvas_id": ("id",),
    "student_id": ("sis user id", "sis 사용자 id"),
    "login": ("sis login id", "sis 로그인 id"),
    **NAME_COLUMNS,
}
_TIME_COLUMNS = {
    "submitted_on": ("submission date", "date submitted", "submitted on", "제출일", "제출 일자", "제출 날짜"),
    "submitted_at": (
        *("submitted at", "submitted", "submission time", "time submitted", "last modified (submission)"),
        *("timestamp", "제출 일시", "제출 시간", "제출 시각", "타임스탬프"),
        *("마지막 수정됨(제출)", "마지막 수정(제출)", "최종 수정(제출)"),
    ),
    "clock": ("time", "시간", "시각"),
}
_COLUMNS = {
    "student_id": ID_HEADINGS,
    **NAME_COLUMNS,
    "login": (*CANVAS_COLUMNS["login"], "username", "login", "user id", "아이디"),
    "email": ("email", "email address", "mail", "이메일", "이메일 주소", "메일", "메일 주소", "전자 우편"),
    "canvas_id": ("canvas id", "id"),
    "extension": (
        *("extension", "extension days", "extension hours", "extended deadline", "extension due date"),
        *("extension granted", "연장", "기한 연장", "연장 일수", "연장 시간", "연장 기한", "연장 기간"),
    ),
    **_TIME_COLUMNS,
}
_NO_TIME = ("", "-", "미제출")


class RosterRow(msgspec.Struct, frozen=True, omit_defaults=True):
    student_id: str
    name: str = ""
    login: str = ""
    canvas_id: str = ""
    submitted_at: datetime | None = None  # without a zone, it is in the course's
    extension: str = ""  # a length of time or a deadline, as `LatePolicy.due` takes it
    email: str = ""


class Roster(dict[str, RosterRow]):
    """By id, in the table's order."""

    unread_columns: tuple[str, ...] = ()  # for the TA to see, since one of them may hold times


class MappingRow(msgspec.Struct, frozen=True):
    """What a TA says of one file in the inbox."""

    student_id: str = ""
    submitted_at: datetime | None = None
    skip: bool = False
    source: str = ""  # the table and the row


def read_roster(path: Path, encodings: Sequence[str] = DEFAULT_ENCODINGS) -> Roster:
    table = read_table(path, _COLUMNS, encodings=encodings)
    if is_canvas := _is_canvas_gradebook(table):
        table = table.with_columns(_COLUMNS | CANVAS_COLUMNS)
    table = _with_times(table)
    roster = Roster()
    first_rows: dict[str, tuple[int, RosterRow]] = {}
    for row in table.rows:
        if row.is_remark():
            continue
        student = _student(
            row, table, "".join(canvas_student_ids(row)[:1]) if is_canvas else row.student_id()
        )
        if not student.student_id:
            if student.name:
                raise row.error(
                    msg("{name} has no student id; fill it in or delete the row", name=student.name)
                )
            continue
        number, first = first_rows.setdefault(student.student_id.casefold(), (row.number, student))
        if first != student:
            raise row.error(
                msg(
                    "{id} is also in row {row}, with other details; keep one",
                    id=student.student_id,
                    row=number,
                )
            )
        roster[student.student_id] = student
    if not roster:
        raise UsageError(msg("{file}: there are no students under the header", file=str(path)))
    roster.unread_columns = table.unread_columns()
    return roster


def read_mapping(path: Path, encodings: Sequence[str] = DEFAULT_ENCODINGS) -> dict[str, MappingRow]:
    """By the name of a file in the inbox, or the end of its path."""
    columns = {
        "file": ("file", "file name", "path", "파일", "파일명", "파일 이름"),
        "student_id": ID_HEADINGS,
        **_TIME_COLUMNS,
    }
    rows: dict[str, MappingRow] = {}
    for row in _with_times(read_table(path, columns, encodings=encodings)).rows:
        file = row["file"].replace("\\", "/").removeprefix("./").rstrip("/")
        if not file:
            raise row.error(msg("the file's name is missing"))
        if file in rows:
            raise row.error(msg("{file} is listed twice; keep one row", file=" ".join(file.split())))
        skip = row["student_id"].lower() in ("skip", "제외")
        student_id = "" if skip else row.student_id()
        rows[file] = MappingRow(student_id, _time(row), skip, f"{path}, row {row.number}")
    return rows


def canvas_student_ids(row: SheetRow) -> list[str]:
    """What a row of Canvas's gradebook may go by, best first. Canvas's own number is marked as such."""
    if not row["canvas_id"]:
        return []
    login = row["login"].partition("@")[0]
    within = [ids[0] for text in (login, full_name(row)) if len(ids := IdFinder().ids_in(text)) == 1]
    return list(filter(is_safe_id, [row.student_id(), *within, login, f"canvas-{row['canvas_id']}"]))


def full_name(row: SheetRow) -> str:
    parts = (row["first_name"], row["last_name"]) if row["first_name"] else (row["last_name"], row["name"])
    return " ".join((row["name"] if row["name"] and row["first_name"] else " ".join(parts)).split())


def addresses_in(cell: str) -> list[str]:
    """A roster's cell may hold several, or a name beside one."""
    return re.findall(r"[\w.+%'-]+@[\w.-]*\w", cell.casefold()[:1000])


def name_spellings(name: str) -> list[str]:
    """Canvas writes `lastfirst`, Moodle `First Last`, and a roster either."""
    words = re.findall(r"[^\W_]+", name.casefold())[:10]
    return ["".join(words[start:] + words[:start]) for start in range(len(words))]


class Directory:
    """Finds a student on the roster by what an LMS or a mail calls them. Each answer is one id or none."""

    def __init__(self, roster: Mapping[str, RosterRow]) -> None:
        self._ids: dict[tuple[str, str], set[str]] = defaultdict(set)
        for student in roster.values():
            keys = [("canvas", student.canvas_id), ("login", student.login.partition("@")[0].casefold())]
            keys += [("name", spelling) for spelling in name_spellings(student.name)]
            keys += [("email", address) for address in addresses_in(student.email)]
            for key in keys:
                self._ids[key].add(student.student_id)

    def by_canvas_id(self, number: str) -> list[str]:
        return self._find("canvas", [number])

    def by_login(self, *logins: str) -> list[str]:
        return self._find("login", [login.partition("@")[0].casefold() for login in logins])

    def by_email(self, address: str) -> list[str]:
        return self._find("email", [address.casefold()])

    def has_email(self, address: str) -> bool:
        return ("email", address.casefold()) in self._ids

    def by_name(self, name: str) -> list[str]:
        return self._find("name", name_spellings(name))

    def _find(self, kind: str, values: list[str]) -> list[str]:
        matches = (self._ids.get((kind, value), ()) for value in values if value)
        return next((list(ids) for ids in matches if len(ids) == 1), [])


def _is_canvas_gradebook(table: Sheet) -> bool:
    """Its `ID` is Canvas's own number, even when no other column holds an id."""
    headings = list(map(heading_key, table.header))
    names = headings[: headings.index("id")] if "id" in headings else []
    named = names in (["student"], ["학생"], ["lastname", "firstname"])
    own_id = table.header[table.columns["student_id"]]
    if heading_key(own_id) not in ("id", *map(heading_key, CANVAS_COLUMNS["student_id"])):
        return False
    return named and any(each.startswith("sis") or each in ("section", "섹션") for each in headings)


def _with_times(table: Sheet) -> Sheet:
    """A column named just `Time` is the submission's only beside its date."""
    if "submitted_on" in table.columns and "submitted_at" not in table.columns:
        return table
    return table.without("clock")


def _student(row: SheetRow, table: Sheet, student_id: str) -> RosterRow:
    extension = _extension(row, table)
    return RosterRow(
        student_id, full_name(row), row["login"], row["canvas_id"], _time(row), extension, row["email"]
    )


def _extension(row: SheetRow, table: Sheet) -> str:
    text = unicodedata.normalize("NFKC", row["extension"])
    if re.fullmatch(r"\+?[\d.,]+", text):
        heading = table.header[table.columns["extension"]]
        text += f" {unit}" if (unit := unit_in(heading)) not in (None, "days") else ""
    try:
        read_extension(text)
    except UnclearTime as error:
        raise row.error(error.message) from None
    return text


def _time(row: SheetRow) -> datetime | None:
    day, moment = (
        "" if text in _NO_TIME else unicodedata.normalize("NFKC", text)
        for text in (row["submitted_on"], row["submitted_at"] or row["clock"])
    )
    try:
        if day and not re.search(r"\d{4}", re.sub(r"[.,+-]\d+$", "", moment)):
            return read_submission_time(day, moment)
        return read_submission_time(moment) if moment else None
    except UnclearTime as error:
        raise row.error(error.message) from None
