import openpyxl
import pytest

from grader.gradebook.final_grade import load_grade
from grader.gradebook.importing import import_marks
from grader.gradebook.ledger import read_marks
from grader.model.errors import UsageError
from tests.gradebook.course import ABSENT, HONEST, LATE, WRONG, give, read_csv


def take_in(out, text, by="ta1", encoding="utf-8"):
    (sheet := out.parent / "marks.csv").write_text(text, encoding)
    return import_marks(out, [sheet], by)


def scores(out, *student_ids):
    return [load_grade(out, student_id).score for student_id in student_ids]


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        (f"student_id,style.readable\n{HONEST},8.5\n{WRONG},0\n{LATE},\n", "utf-8-sig"),
        (f"과제 3\n\n학번;이름;Style\n{HONEST};표본;8,5\n\n{WRONG};표본;0\n평균;;4,25\n", "cp949"),
        (f"Student ID\tReadable code\n{int(HONEST)}.0\t8.5/10\n{int(WRONG)}\t0점\n{LATE}\t-\n", "utf-16"),
    ],
)
def test_a_sheet_as_people_save_it(out, text, encoding):
    assert take_in(out, text, encoding=encoding)[1] == []
    assert scores(out, HONEST, WRONG, LATE) == [18.5, 5, None]


def test_a_workbook_with_overrides_feedback_and_authors_through_the_command(out, run_grade):
    book = openpyxl.Workbook()
    for row in (
        ("학번", "style.readable", "hand.highest", "override_score", "why", "feedback", "by", "Stlye"),
        (int(WRONG), 7, 4, None, "The handout was unclear.", "Name your constants.", "ta2"),
        (ABSENT, None, None, 0, "Nothing came."),
    ):
        book.active.append(row)
    book.save(out.parent / "marks.xlsx")
    done = run_grade("review", "--by", "ta1", "--import", "marks.xlsx", code=0)
    assert "New marks: 4" in done.stdout and "were not read: Stlye" in done.stderr
    rows = read_csv(out / "grades.csv")
    assert [rows[WRONG][key] for key in ("auto_score", "manual", "adjustment", "score")] == [
        "5",
        "7",
        "4",
        "16",
    ]
    assert rows[ABSENT]["score"] == "0"
    grade = load_grade(out, WRONG)
    assert (grade.awards["hand.highest"].by, grade.comments[0].text) == ("ta2", "Name your constants.")


def test_grades_csv_can_be_filled_in_and_read_back(out):
    lines = (out / "grades.csv").read_text("utf-8-sig").splitlines()
    filled = "\n".join(line + "9" * line.startswith(LATE) for line in lines)
    marks, warnings = take_in(out, filled)
    assert ([mark.student_id for mark in marks], warnings, scores(out, LATE)) == ([LATE], [], [15])
    assert take_in(out, filled) == ([], [])


def test_a_sheet_replaces_its_authors_marks_and_conflicts_with_anothers(out):
    give(out, HONEST, 3), give(out, WRONG, 3, by="ta2")
    take_in(out, f"id,style\n{HONEST},4\n{WRONG},4\n")
    assert scores(out, HONEST, WRONG) == [14, None]
    take_in(out, f"id,style\n{WRONG},3\n")
    assert scores(out, WRONG) == [8]


@pytest.mark.parametrize(
    ("row", "complaint"),
    [
        (f"{WRONG},11,", "style: “11” is not a number from 0 to 10"),
        (f"{WRONG},-1,", "style: “-1” is not"),
        (f"{WRONG},nan,", "style: “nan” is not"),
        (f"{WRONG},4/5,", "style: “4/5” is not"),
        (f"{WRONG},8,5,0", "there are more cells than headings"),
        (f"{WRONG},8,5", "hand.highest: .*`why`"),
        (f"{HONEST},9,", f"{HONEST} is also in row 2"),
        ("2099999999,8,", "2099999999 is not in this batch"),
        ("2.01671E+09,8,", "a spreadsheet rounded the id"),
        (",8,", "the student id is missing"),
    ],
)
def test_one_bad_row_stores_nothing(out, row, complaint):
    with pytest.raises(UsageError, match=f"marks.csv, row 3: {complaint}"):
        take_in(out, f"id,style,hand.highest\n{HONEST},8,\n{row}\n")
    assert not read_marks(out).history


@pytest.mark.parametrize(
    ("header", "complaint"),
    [
        ("id,points,", "such as `style.readable`"),
        ("id,style,Style", "two columns are named"),
        ("a,b,c", "no header"),
    ],
)
def test_a_header_that_is_not_clear_is_refused(out, header, complaint):
    with pytest.raises(UsageError, match=complaint):
        take_in(out, f"{header}\n{HONEST},8,9\n")


def test_a_lead_tas_sheet_settles_conflicts_and_nothing_else(out, run_grade):
    give(out, HONEST, 6, by="ta1"), give(out, HONEST, 9, by="ta2", why="Clear."), give(out, WRONG, 5)
    (out.parent / "lead.csv").write_text(f"student_id,style.readable\n{HONEST},9\n{WRONG},7\n")
    done = run_grade("review", "--by", "lead", "--import", "lead.csv", "--settle", code=0)
    assert scores(out, HONEST, WRONG) == [19, None]
    assert load_grade(out, HONEST).flags == ()
    assert all(replaced in done.stderr for replaced in ("6 by ta1", "9 (“Clear.”) by ta2"))
