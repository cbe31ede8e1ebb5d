"""Lateness never rests on a misreading of the roster."""

import zipfile
from datetime import date, datetime, time

import pytest

from grader.intake.roster import read_roster
from grader.model.errors import UsageError
from grader.rubric.late_policy import LatePolicy
from tests.intake.inboxes import workbook, zipped

LATE = LatePolicy(deadline="2026-04-12 23:59", time_zone="Asia/Seoul", grace_minutes=10, penalty_a_day=10)


@pytest.fixture
def roster(tmp_path):
    def read(data):
        (tmp_path / "roster").write_bytes(data.encode() if isinstance(data, str) else data)
        return read_roster(tmp_path / "roster")

    return read


def days_late(roster, late=LATE):
    (student,) = roster.values()
    return late.days_late(student.submitted_at, student.extension)


@pytest.mark.parametrize(
    ("cell", "moment", "days"),
    [
        ("2026-04-13 11:59 오후", "2026-04-13 23:59", 1),
        ("2026/04/13 11:59:00 오후 GMT+9", "2026-04-13 23:59", 1),
        ("2026년 4월 13일 오후 11시", "2026-04-13 23:00", 1),
        ("2026년 4월 13일 오전 12시 5분 30초", "2026-04-13 00:05", 0),
        ("2026-04-13 12:05 오전", "2026-04-13 00:05", 0),
        ("46125.99931", "2026-04-13 23:59", 1),
        ("46125,00347", "2026-04-13 00:05", 0),
        ("2026-04-13 00:00", "2026-04-13 00:00", 0),
        ("2026-04-14", "2026-04-14", 2),
        ("2026. 4. 13.", "2026-04-13", 1),
        ("46126", "2026-04-14", 2),
        ("2026-04-12", "2026-04-12", 0),
    ],
)
def test_a_time_in_one_cell(roster, cell, moment, days):
    read = roster(f'id,submitted\n1,"{cell}"')
    assert (LATE.shown(read["1"].submitted_at), days_late(read)) == (moment, days)


def test_a_bare_date_on_the_day_of_the_deadline_is_on_time(roster):
    noon = LatePolicy(deadline="2026-04-12 12:00", time_zone="Asia/Seoul", penalty_a_day=10)
    assert days_late(roster("id,submitted\n1,2026-04-12"), noon) == 0


@pytest.mark.parametrize(
    "data",
    [
        "학번,제출일,제출시간\n1,2026-04-13,00:05",
        "학번,제출시간,제출일\n1,오전 12:05,2026. 4. 13.",
        "id,Submission date,Time\n1,13 April 2026,12:05 AM",
        "학번,제출일,제출시간\n1,46125,0.003472222",
        "학번,제출일,제출시간\n1,2026-04-13,2026-04-13 00:05",
        "학번,제출일,제출시간\n1,2026-04-13 00:05,",
        workbook([["학번", "제출일", "제출시간"], [1, date(2026, 4, 13), time(0, 5)]]),
    ],
    ids=range(7),
)
def test_the_date_and_the_time_in_two_columns(roster, data):
    read = roster(data)
    assert (read["1"].submitted_at, read.unread_columns) == (datetime(2026, 4, 13, 0, 5), ())


@pytest.mark.parametrize(
    ("heading", "cell", "days"),
    [
        ("Extension granted", "2", 1),
        ("Extension granted", "2026-04-14 23:59", 1),
        ("Extension granted", "No", 3),
        ("Extension (hours)", "24", 2),
        ("Extension hours", "48", 1),
        ("연장(시간)", "24", 2),
        ("Extension (minutes)", "1440", 2),
        ("Extension (days)", "2", 1),
        ("Extension (hours)", "2 days", 1),
        ("Extension", "24h", 2),
        ("연장", "1주", 0),
    ],
)
def test_an_extension_keeps_its_unit(roster, heading, cell, days):
    assert days_late(roster(f"id,submitted,{heading}\n1,2026-04-15 10:00,{cell}")) == days


@pytest.mark.parametrize(
    ("header", "modified"),
    [
        (
            "Identifier,Full name,ID number,Email address,Last modified (grade),Last modified (submission)",
            "Wednesday, 15 April 2026, 10:00 AM",
        ),
        (
            "식별자,전체 이름,ID 번호,이메일 주소,마지막 수정됨(성적),마지막 수정됨(제출)",
            "2026년 4월 15일, 수요일, 오전 10:00",
        ),
    ],
)
def test_moodles_worksheet(roster, header, modified):
    read = roster(f'{header}\nParticipant 7,Sample 01,1,s1@example.org,-,"{modified}"')
    assert (read["1"].name, read["1"].email) == ("Sample 01", "s1@example.org")
    assert (read["1"].submitted_at, days_late(read)) == (datetime(2026, 4, 15, 10), 3)


def test_every_other_column_that_holds_something_is_listed(roster):
    read = roster("id,name,Handed in,Time,Empty,\n1,Sample 01,2026-04-15,10:00,,late")
    assert (read["1"].submitted_at, read.unread_columns) == (None, ("Handed in", "Time", "#6"))


@pytest.mark.parametrize(
    ("data", "says"),
    [
        ("학번,제출일,제출시간\n1,,23:00", "row 2: `23:00` is not a whole date"),
        ("학번,제출일,제출시간\n1,2026-04-13,evening", "row 2: .*evening` is not a time"),
        ("학번,제출일,제출시간\n1,2026-04-13,23", "row 2: .*23` is not a time"),
        ("id,Extension granted\n1,yes", "row 2: an extension is a number"),
        (b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1" + bytes(504), r"old binary workbook \(.xls\).*save it as xlsx"),
        ("<table><tr><td>학번</td></tr></table>".encode("cp949"), "HTML or XML inside.*save it as xlsx"),
        ("<html><table><tr><td>학번</td></tr></table>".encode("utf-16"), "HTML or XML inside"),
        ("id,name\n1,Sample 01\n".encode("utf-16-le"), "UTF-16 with no byte order mark"),
        (workbook([["id", "submitted"], [1, "=C2+D2"]]), r"row 2: the formula =C2\+D2 has no stored value"),
    ],
    ids=range(9),
)
def test_what_cannot_be_read_is_refused_with_its_cause(roster, data, says):
    with pytest.raises(UsageError, match=says):
        roster(data)


def test_a_formula_counts_by_its_stored_value_and_one_in_an_unread_column_stops_nothing(roster, tmp_path):
    (tmp_path / "book").write_bytes(
        workbook([["id", "extension", "submitted", "sum"], [1, "=1+1", '=""', "=A2"]])
    )
    with zipfile.ZipFile(tmp_path / "book") as book:
        files = {name: book.read(name) for name in book.namelist()}
    sheet = files["xl/worksheets/sheet2.xml"].replace(b"<v />", b"<v></v>").replace(b"<v/>", b"<v></v>")
    sheet = sheet.replace(b"1+1</f><v>", b"1+1</f><v>2").replace(b'<c r="C2"', b'<c r="C2" t="str"')
    read = roster(zipped(files | {"xl/worksheets/sheet2.xml": sheet}))
    assert (read["1"].extension, read["1"].submitted_at, read.unread_columns) == ("2", None, ("sum",))
