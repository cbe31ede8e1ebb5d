"""A course folder as the first release left it must open whole. Never make the archive again.

It holds two inboxes, a roster with times and an extension, a mapping table, a rubric with a deck of its own,
and `graded/` with two TAs' marks of every kind. Its `grades.csv` is what that release computed.
"""

import csv
import html
import re
import shutil
import urllib.request
import zipfile
from pathlib import Path

import pytest

ARCHIVE = Path(__file__).parent.parent / "fixtures" / "stored" / "format1.tar.xz"
MADE_IN = "/tmp/course"
# By student: what the TAs wrote, which must reach the student.
WRITTEN = {
    "2016710501": ("이름이 분명합니다.", "Good work overall.", "Clear."),
    "2016710502": ("The appeal was upheld in part.",),
    "2016710503": ("A colon was missing.",),
    "2016710508": ("Nothing was handed in.",),
}
WITHDRAWN = "Meant for another student."


def rows(file):
    with file.open(encoding="utf-8-sig", newline="") as text:
        return {row["student_id"]: row for row in csv.DictReader(text)}


def differences(stored, file):
    """Columns may be added, and the notes reworded."""
    now = rows(file)
    assert now.keys() == stored.keys()
    return {
        (student, column): (value, now[student][column])
        for student, row in stored.items()
        for column, value in row.items()
        if column != "notes" and now[student][column] != value
    }


def unpack(folder):
    shutil.unpack_archive(ARCHIVE, folder / "unpacked", "xztar")
    for entry in (folder / "unpacked/course").iterdir():
        entry.rename(folder / entry.name)
    return rows(folder / "graded/grades.csv")


@pytest.fixture
def stored(tmp_path):
    """The stored grades, with the course unpacked as if it had been made in `tmp_path`."""
    grades = unpack(tmp_path)
    batch = tmp_path / "graded/batch.json"
    batch.write_bytes(batch.read_bytes().replace(MADE_IN.encode(), bytes(tmp_path)))
    assert [row["score"] for row in grades.values()] == [
        "103.5",
        "87",
        "92.5",
        "100.5",
        "98.5",
        "",
        "",
        "0",
        "",
    ]
    return grades


def assert_written(page_of):
    for student, texts in WRITTEN.items():
        page = html.unescape(page_of(student))
        assert [text for text in texts if text not in page] == []


def test_report_redraws_it(stored, run_grade, tmp_path):
    out = tmp_path / "graded"
    for drawn in (out / "grades.csv", *out.rglob("*.html")):
        drawn.unlink()
    run_grade("report", code=0)
    assert differences(stored, out / "grades.csv") == {}
    assert_written(lambda student: (out / "students" / student / "report.html").read_text())
    assert WITHDRAWN not in (out / "students/2016710502/report.html").read_text()
    assert all(student in (out / "index.html").read_text() for student in stored)


def test_export_writes_it(stored, run_grade, tmp_path):
    assert "Uploads" not in run_grade("export", "all.csv", code=0).stderr
    assert differences(stored, tmp_path / "all.csv") == {}
    run_grade("export", "reports.zip", code=0)
    with zipfile.ZipFile(tmp_path / "reports.zip") as reports:
        assert_written(lambda student: reports.read(f"{student}.html").decode())


def test_review_serves_it(stored, start_grade, tmp_path):
    review = start_grade("review", "--by", "ta1", PYTHONUNBUFFERED="1")
    address = next(found[0] for line in review.stdout if (found := re.search(r"http://127\S+", line)))
    direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    pages = {student: direct.open(f"{address}students/{student}/").read().decode() for student in stored}
    assert_written(pages.get)
    assert "b/judge.py" in pages["2016710505"] and "The student says so." in pages["2016710504"]
    review.terminate()
    review.communicate(timeout=100)
    assert differences(stored, tmp_path / "graded/grades.csv") == {}


def test_batch_regrades_it_to_the_same_grades(stored, run_grade, tmp_path):
    marks = {file: file.read_bytes() for file in (tmp_path / "graded/marks").glob("*.jsonl")}
    run_grade("batch", "--jobs", 1, code=0)
    assert differences(stored, tmp_path / "graded/grades.csv") == {}
    assert len(marks) == 2 and all(file.read_bytes() == content for file, content in marks.items())


def test_it_opens_elsewhere_and_says_what_to_name_again(run_grade, tmp_path):
    stored = unpack(tmp_path)
    batch = tmp_path / "graded/batch.json"
    batch.write_bytes(batch.read_bytes().replace(MADE_IN.encode(), bytes(tmp_path / "gone")))
    run_grade("export", "all.csv", code=0)
    assert differences(stored, tmp_path / "all.csv") == {}
    shutil.rmtree(tmp_path / "ta2")
    output = run_grade("batch", "ta1", "--rubric", "hw.yaml", "--jobs", 1, code=0).stdout
    assert differences(stored, tmp_path / "graded/grades.csv") == {}
    assert [name for name in ("ta1", "ta2", "roster.csv") if f"gone/{name}" in output] == [
        "ta2",
        "roster.csv",
    ]


def test_a_regrade_that_was_cut_short_is_noticed(stored, run_grade, tmp_path):
    result = tmp_path / "graded/students/2016710501/result.json"
    result.write_bytes(result.read_bytes().replace(b'"rubric_sha256": "', b'"rubric_sha256": "other'))
    assert "2016710501" in run_grade("export", "all.csv", code=2).stderr
