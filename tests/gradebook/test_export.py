import csv
import io
import zipfile

import openpyxl
import pytest

from grader.formats.spreadsheets import as_csv, as_xlsx
from grader.gradebook.final_grade import load_grades
from grader.gradebook.lms import fill_canvas, fill_moodle
from grader.gradebook.marks import Remark
from grader.model.errors import UsageError
from tests.gradebook import course
from tests.gradebook.course import ABSENT, EXTENDED, HONEST, LATE, WRONG, decide, give

CANVAS = f"""\
Student,ID,SIS User ID,SIS Login ID,Section,Quiz (70),High card (71),Current Score
    Points Possible,,,,,5.00,20.00,(read only)
"01, Sample",501,{HONEST},s01,A,4.00,,80
"02, Sample",{LATE},,{WRONG}@example.org,A,3.00,,60
"04, Sample",504,{EXTENDED},s04,A,3.00,EX,60
"Student, Test",999,,abc,A,,,
"""
MOODLE = f"""\
Identifier,Full name,ID number,Status,Grade,Maximum Grade,Last modified (grade),Feedback comments
Participant 11,Other Name,{HONEST},Submitted,,"15,00",-,
Participant {HONEST},03 표본,,Submitted,,"15,00",-,
Participant 13,Sample 04,{EXTENDED},Submitted,,"15,00",-,
Participant 14,Sample 02,2099999999,Submitted,,"15,00",-,
"""


@pytest.fixture
def marked(out):
    give(out, HONEST, 8.5), give(out, WRONG, 7), give(out, LATE, 6.5)
    decide(out, HONEST, "comment:1", Remark("=use vector<Card>"))
    return out


def rows_of(content):
    return list(csv.reader(io.StringIO(content.decode("utf-8-sig"), newline="")))


def filled(fill, out, text, column=None):
    (file := out.parent / "lms.csv").write_text(text, "utf-8")
    return fill(file, load_grades(out), column)


@pytest.mark.parametrize("text", ["=1+1", "+A1", "-2+3", "@SUM(A1)", "\t=1", " =1", "\r\n=1", "＝1"])
def test_text_never_becomes_a_formula(text):
    assert rows_of(as_csv([[text, -2.5]]))[0] == ["'" + text.replace("\r\n", "\n"), "-2.5"]
    cell = openpyxl.load_workbook(io.BytesIO(as_xlsx([["a"], [text + "\x1b"]]))).active["A2"]
    assert cell.data_type == "s" and cell.value.endswith("\ufffd")


def test_a_workbook_has_ids_as_text_and_points_as_numbers(marked, run_grade):
    done = run_grade("export", "grades.xlsx", code=0)
    assert f"Not handed in, and so without a score (1): {ABSENT}" in done.stderr
    header, *rows = openpyxl.load_workbook(marked.parent / "grades.xlsx").active.values
    table = {row[0]: dict(zip(header, row, strict=True)) for row in rows}
    assert [table[LATE][key] for key in ("auto_score", "manual", "penalty", "score")] == [10, 6.5, 4, 12.5]
    assert (table[WRONG]["name"], table[EXTENDED]["score"]) == ("=Sample 02", None)


def test_canvas_keeps_its_own_numbers_and_gets_one_column(marked):
    result = filled(fill_canvas, marked, CANVAS)
    assert rows_of(result.content) == [
        ["Student", "ID", "SIS User ID", "SIS Login ID", "Section", "High card (71)"],
        ["    Points Possible", "", "", "", "", "20.00"],
        ["01, Sample", "501", HONEST, "s01", "A", "18.5"],
        ["02, Sample", LATE, "", f"{WRONG}@example.org", "A", "12"],
        ["04, Sample", "504", EXTENDED, "s04", "A", "EX"],
        ["Student, Test", "999", "", "abc", "A", ""],
    ]
    assert result.count == 2 and f"enter these by hand: {LATE}" in result.warnings[1].say()


def test_the_canvas_column_is_never_guessed(marked):
    renamed = CANVAS.replace("High card", "HW3")
    with pytest.raises(UsageError, match=r"--column, one of: `Quiz \(70\)`, `HW3 \(71\)`"):
        filled(fill_canvas, marked, renamed)
    assert rows_of(filled(fill_canvas, marked, renamed, "hw3").content)[0][-1] == "HW3 (71)"
    assert (
        "out of 5.00 there, and out of 20 here"
        in filled(fill_canvas, marked, renamed, "70").warnings[2].say()
    )


@pytest.mark.parametrize(
    ("header", "column"),
    [
        (MOODLE.partition("\n")[0], None),
        ("식별자,이름,ID 번호,상태,성적,최고 성적,최종 수정 (성적),피드백 코멘트", None),
        (
            "ID,Vollständiger Name,ID-Nummer,Status,Bewertung,Bestwertung,Zuletzt geändert (Bewertung),X",
            "Bewertung",
        ),
    ],
)
def test_moodle_is_filled_by_id_or_name_and_warns_of_a_grade_that_it_would_drop(marked, header, column):
    result = filled(fill_moodle, marked, header + "\n" + MOODLE.partition("\n")[2], column)
    rows = rows_of(result.content)
    assert rows[0] == header.split(",") and rows[1][0] == "Participant 11" and rows[1][6] == "-"
    assert [row[4] for row in rows[1:]] == ["18,5", "12,5", "", ""]
    assert rows[1][7] == ("" if column else "<p>=use vector&lt;Card&gt;</p>")
    assert [each.say() for each in result.warnings if "drop" in each.text] == [
        f"{HONEST}: Moodle will drop 18,5, which is over its 15,00."
    ]


def test_each_lms_refuses_the_others_file(marked):
    with pytest.raises(UsageError, match="not a Moodle grading worksheet"):
        filled(fill_moodle, marked, CANVAS)
    with pytest.raises(UsageError, match="no header row"):
        filled(fill_canvas, marked, MOODLE)


def test_a_report_in_the_bundle_holds_nothing_of_anyone_else_nor_the_seed(marked, run_grade):
    course.hand_in(marked.parent / "third", f"{HONEST}_{WRONG}", {"hand.py": course.RIGHT})
    assert "Left out" in (run_grade("batch", "third", code=0), run_grade("export", "a.zip", code=0))[1].stderr
    students = {
        each.result.student_id: each.name for each in load_grades(marked) if each.result.student_id.isdigit()
    }
    with zipfile.ZipFile(marked.parent / "a.zip") as bundle:
        pages = {name.removesuffix(".html"): bundle.read(name).decode() for name in bundle.namelist()}
    assert pages.keys() == students.keys()
    for owner, page in pages.items():
        others = [text for each in students.items() if each[0] != owner for text in each if text]
        assert owner in page
        assert not [text for text in (*others, "a-secret-seed", str(marked.parent.parent)) if text in page]
    assert [owner for owner, page in pages.items() if "=use vector" in page] == [HONEST]


@pytest.mark.parametrize(
    ("arguments", "complaint"),
    [
        (["grades.pdf"], "end its name in .csv"),
        (["lms.csv", "--canvas", "lms.csv"], "name a new one"),
        (["a.csv", "--out", "nowhere"], "holds no graded batch"),
    ],
)
def test_misuse_gets_one_line(out, run_grade, arguments, complaint):
    (line,) = run_grade("export", *arguments, code=2).stderr.splitlines()
    assert complaint in line
