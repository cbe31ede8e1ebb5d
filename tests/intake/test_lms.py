"""What Canvas and Moodle really write."""

import csv
import io

import pytest

from grader.intake.inbox import read_inboxes
from grader.intake.roster import RosterRow, read_roster
from grader.judging.assignment import Files
from tests.intake.inboxes import moodle, tar_gz, under, write, zipped
from tests.intake.opening import CPP, PYTHON, codes, opened

A, B = "2016710502", "2016710503"
PROGRAM = {
    "cpp": Files(("main.cpp",), any_name=True),
    "java": Files(("Main.java",), any_name=True),
    "python": Files(("main.py",), any_name=True),
}
UTIL = "package {0};\npublic class Util {{ public static int {0}() {{ return {1}; }} }}\n"
JAVA = {
    "src/Main.java": "import a.Util;\npublic class Main {\n    public static void main(String[] args) {\n"
    "        System.out.println(Util.a() + b.Util.b());\n    }\n}\n",
    "src/a/Util.java": UTIL.format("a", 3),
    "src/b/Util.java": UTIL.format("b", 4),
}


def uploads(folder, files, *students):
    return read_inboxes([write(folder, files)], roster={each.student_id: each for each in students}).uploads


@pytest.mark.parametrize("students", [[A], [A, B]])
@pytest.mark.parametrize(
    "name", ["CS101-HW3-1234567.zip", "2026001-과제 3-1234567 (1).zip", "CS101-HW3-1234567"]
)
def test_moodles_download_in_an_inbox_is_a_class(tmp_path, name, students):
    inside = {path: data for each in students for path, data in moodle(each, CPP).items()}
    files = {name: zipped(inside)} if name.endswith(".zip") else under(name, inside)
    assert list(uploads(tmp_path, files)) == students


def test_a_student_on_the_roster_cannot_pass_for_moodle(tmp_path):
    assert list(uploads(tmp_path, {f"a-b-{A}.zip": zipped(moodle(B, CPP))}, RosterRow(A), RosterRow(B))) == [
        A
    ]


@pytest.mark.parametrize("late", ["", "_LATE"])
@pytest.mark.parametrize(
    ("person", "file", "roster"),
    [
        (f"홍길동{A}", "poker.py", []),
        ("team3", f"{A}_poker.py", []),
        ("team3", "poker.py", [RosterRow(A, canvas_id="4100002")]),
        ("team3", "poker.py", [RosterRow(A, "Team 3")]),
    ],
)
def test_canvas_keeps_digits_and_hangul_in_names(tmp_path, person, file, roster, late):
    (upload,) = uploads(tmp_path, {f"{person}{late}_4100002_88000002_{file}": PYTHON["poker.py"]}, *roster)[A]
    assert codes(upload) == ({"marked_late"} if late else set())
    assert opened(upload).sources == PYTHON


@pytest.mark.parametrize("name", [f"hw3_{A}_20160412_poker.tar.gz", f"hw3_{A}_02_poker.tar.gz"])
def test_a_students_own_numbers_are_not_canvass(tmp_path, name):
    assert list(uploads(tmp_path, {name: tar_gz(CPP)})) == [A]


@pytest.mark.parametrize(
    "name",
    [
        "anon_Qx7aB_88000004_main.py",
        "anon_LATE_Qx7aB_88000004_main.py",
        "sample_4100006_text.html",
        "sample_LATE_4100006_link.html",
    ],
)
def test_canvass_numbers_are_never_students(tmp_path, name):
    ((owner, (upload,)),) = uploads(tmp_path, {name: "print(7)\n"}).items()
    assert owner.startswith("_unidentified") and codes(upload) == {"no_student_id"}


def test_a_text_entry_belongs_to_the_student_whom_the_roster_names(tmp_path):
    files = {"sample_4100006_text.html": "<p>see my mail</p>"}
    (upload,) = uploads(tmp_path, files, RosterRow(A, canvas_id="4100006"))[A]
    assert opened(upload).status == "unreadable"


@pytest.mark.parametrize(
    ("files", "expected"),
    [
        ({"main.cpp": '#include "avg.h"\nint main() {}', "avg-1.h": "", "avg-2.cpp": ""}, PROGRAM),
        ({"main.py": "import helper\n", "helper-1.py": ""}, PROGRAM),
        ({"poker-1.cpp": '#include "avg.h"\n', "poker.h": "int x;", "avg-1.h": "", "avg-1.cpp": ""}, None),
        ({"poker.py": "from helper import x\n", "helper-1.py": ""}, None),
    ],
)
def test_files_that_canvas_renamed_get_their_names_back_with_a_note_that_costs_nothing(files, expected):
    submission = opened(tar_gz(files), *filter(None, [expected]))
    assert submission.sources == {name.replace("-1", "").replace("-2", ""): files[name] for name in files}
    assert {(flag.kind, flag.code) for flag in submission.flags} == {("warning", "numbered_copy")}


def test_a_numbered_name_that_the_code_uses_is_kept():
    files = {
        "main.cpp": '#include "part-1.h"\n#include "part-2.h"\nint main() {}',
        "part-1.h": "",
        "part-2.h": "",
    }
    assert opened(tar_gz(files), PROGRAM).sources == files


def test_a_java_package_that_nothing_uses_is_an_old_copy():
    files = JAVA | {"src/old/deeper/Util.java": UTIL.format("old", 0)}
    assert set(opened(tar_gz(files), PROGRAM).sources) == {"Main.java", "a/Util.java", "b/Util.java"}


@pytest.mark.parametrize(
    ("header", "row", "student_id"),
    [
        ("Student,ID,SIS Login ID,Section", f'"One, Sample",4100002,{A},A', A),
        ("Student,ID,SIS Login ID,Section", f'"One, Sample",4100002,s{A}@example.org,A', A),
        ("Student,ID,SIS Login ID,Section", '"One, Sample",4100002,sone,A', "sone"),
        ("Student,ID,SIS User ID,SIS Login ID,Section", '"One, Sample",4100002,,sone,A', "sone"),
        ("Student,ID,Section", f"홍길동({A}),4100002,A", A),
        ("Student,ID,Section", '"One, Sample",4100002,A', "canvas-4100002"),
        ("LastName,FirstName,ID,SIS User ID,Section", f"One,Sample,4100002,{A},A\nStudent,Test,9,,A", A),
    ],
)
def test_a_canvas_gradebook_as_the_roster(tmp_path, header, row, student_id):
    roster = read_roster(
        write(tmp_path, {"roster.csv": f"{header}\n  Points Possible\n{row}\n"}) / "roster.csv"
    )
    assert [(each.student_id, each.canvas_id) for each in roster.values()] == [(student_id, "4100002")]
    files = {f"onesample_4100002_88000002_{A}.tar.gz": tar_gz(CPP)}
    assert list(uploads(tmp_path / "inbox", files, *roster.values())) == [student_id]


def test_from_canvass_download_back_into_its_gradebook(tmp_path, run_grade):
    gradebook = [
        ["LastName", "FirstName", "ID", "Section", "Notes", "Seven (71)"],
        ["    Points Possible", "", "", "", "", "10"],
        ["One", "Sample", "4100001", "A", "- joined late", ""],
        ["Two", "Sample", "4100002", "A", "=see mail", "3"],
        ["Three", "Sample", "4100003", "A", "", "EX"],
    ]
    download = {
        "onesample_4100001_88000001_main-1.py": "import helper\nprint(helper.SEVEN)\n",
        "onesample_4100001_88000002_helper-1.py": "SEVEN = 7\n",
        "twosample_4100002_88000003_work.zip": zipped(JAVA),
        "threesample_4100003_88000004_main.py": "print(7)\n",
    }
    rubric = (
        "format: 1\ntitle: Seven\nassignment: console\nlanguages: [python, java]\nitems: {seven: 10}\n"
        "rules: {checks: {seven: {cases: [{input: '', output: '7'}]}}}\n"
    )
    canvas = "".join(",".join(row) + "\n" for row in gradebook)
    write(tmp_path, {"submissions.zip": zipped(download), "canvas.csv": canvas, "seven.yaml": rubric})
    run_grade("batch", "submissions.zip", "--rubric", "seven.yaml", "--roster", "canvas.csv", code=0)
    assert len(list((tmp_path / "graded/students").iterdir())) == 3

    done = run_grade("export", "upload.csv", "--canvas", "canvas.csv", code=0)
    gradebook[2][-1] = gradebook[3][-1] = "10"
    assert list(csv.reader(io.StringIO((tmp_path / "upload.csv").read_text("utf-8-sig")))) == gradebook
    assert [line for line in done.stderr.splitlines() if "EX" in line and "canvas-4100003" in line]
