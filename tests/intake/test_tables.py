import csv
from contextlib import suppress
from datetime import datetime

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from grader.formats.tables import read_table
from grader.intake.roster import RosterRow, read_roster
from grader.model.errors import UsageError
from tests.intake.inboxes import workbook

CLEAN = "Student ID,Name\n2016710580,홍길동\n007,Sample 01\n"
STUDENTS = {"2016710580": RosterRow("2016710580", "홍길동"), "007": RosterRow("007", "Sample 01")}


@pytest.fixture
def saved(tmp_path):
    def save(data):
        (tmp_path / "roster.csv").write_bytes(data.encode() if isinstance(data, str) else data)
        return tmp_path / "roster.csv"

    return save


@pytest.mark.parametrize(
    "data",
    [
        *(CLEAN.encode(encoding) for encoding in ("utf-8", "utf-8-sig", "cp949", "utf-16")),
        *(CLEAN.replace(",", delimiter) for delimiter in (";", "\t", " , ")),
        *(CLEAN.replace("\n", newline) for newline in ("\r\n", "\r", "\n\n,\n", ",,\n")),
        "sep=;\n" + CLEAN.replace(",", ";"),
        "Programming, spring 2016\n\n" + CLEAN.replace(",", ";"),
        *(
            CLEAN.replace("Student ID,Name", header)
            for header in ("학번,이름", "student_id,NAME", "학 번(ID),성명")
        ),
        *(
            CLEAN.replace("2016710580", spelling)
            for spelling in (
                "2016710580.0",
                "'2016710580",
                '="2016710580"',
                '"2,016,710,580"',
                "２０１６７１０５８０",
                "2.016710580E+09",
            )
        ),
        CLEAN + CLEAN + "Total,2\n",
        "No,ID,이름,학번\n1,,홍길동,2016710580\n2,,Sample 01,007",
    ],
)
def test_a_roster_as_people_save_it(saved, data):
    assert read_roster(saved(data)) == STUDENTS


def test_xlsx_whatever_its_name_and_sheet(saved):
    rows = [["2016 Spring"], [], ["학번", "이름"], [2016710580.0, "홍길동"], [], [7, "Sample 01"]]
    assert read_roster(saved(workbook([["notes"]], rows, formats=[("A6", "000")]))) == STUDENTS


def test_times_and_extensions(saved):
    when = datetime(2016, 4, 12, 23, 30)
    expected = {"1": RosterRow("1", submitted_at=when, extension="2")}
    assert read_roster(saved("id,Submitted,Extension\n1,2016. 4. 12. 오후 11:30,2")) == expected
    assert read_roster(saved(workbook([["id", "제출일시", "연장"], [1, when, 2]]))) == expected


def test_a_canvas_gradebook_is_a_roster(saved):
    text = (
        "Student,ID,SIS User ID,SIS Login ID,Section,HW3 (99)\n    Points Possible,,,,,100\n"
        '"One, Sample",4711,2016710580,s1,A,\n"Student, Test",4712,,f00,A,\n'
    )
    assert list(read_roster(saved(text)).values()) == [RosterRow("2016710580", "One, Sample", "s1", "4711")]


def test_names_in_two_columns(saved):
    assert read_roster(saved("First name,Surname,ID number\nSample,01,007")) == {"007": STUDENTS["007"]}


@pytest.mark.parametrize(
    ("data", "says"),
    [
        ("Title\n" + CLEAN.replace("2016710580", "2.01671E+09"), r", row 3: a spreadsheet rounded the id"),
        (CLEAN + "007,Sample 02", ", row 4: 007 is also in row 3"),
        (CLEAN + ",Sample 02", ", row 4: Sample 02 has no student id"),
        (CLEAN + "../x,Sample 02", ", row 4: '../x' is not a student id"),
        (CLEAN.replace("홍", '"홍'), ", row 2: a quotation mark is never closed"),
        ("id,submitted\n1,03/04/2016", ", row 2: .* day or month first"),
        ("2016710580,Sample 01", ": no header row names `student id`"),
        ("학번,이름\n", ": there are no students"),
        ("", ": the table is empty"),
        (b"\xd0\xcf\x11\xe0", ": .* save it as"),
        (b"PK\x03\x04", ": not a readable xlsx"),
    ],
)
def test_a_bad_roster_names_file_and_row(saved, data, says):
    with pytest.raises(UsageError, match="roster.csv" + says):
        read_roster(saved(data))


def test_the_original_cells_are_kept(saved):
    table = read_table(saved('Title\nID;Grade;Note\n  Points Possible;10\n1;;"a\nb"\n'), {"id": ["id"]})
    assert (table.above, table.header, table.delimiter) == ((("Title",),), ("ID", "Grade", "Note"), ";")
    assert [(row.number, row.cells) for row in table.rows] == [
        (3, ("  Points Possible", "10", "")),
        (4, ("1", "", "a\nb")),
    ]


@settings(max_examples=60)
@given(st.lists(st.text('ab,;\t"\n ', max_size=8), max_size=5), st.sampled_from(",;\t"))
def test_any_cells_come_back(tmp_path_factory, notes, delimiter):
    path = tmp_path_factory.getbasetemp() / "any.csv"
    with path.open("w", newline="", encoding="utf-8") as file:
        csv.writer(file, delimiter=delimiter).writerows([("id", "note"), *enumerate(notes)])
    table = read_table(path, {"id": ["id"], "note": ["note"]})
    assert [row["note"] for row in table.rows] == [note.strip() for note in notes]


@given(st.text('id,;"\n\r\0 1.E+/', max_size=30))
def test_any_text_is_a_roster_or_a_message(tmp_path_factory, text):
    path = tmp_path_factory.getbasetemp() / "any.csv"
    path.write_text("id,name\n" + text)
    with suppress(UsageError):
        assert all(student and "/" not in student for student in read_roster(path))
