"""The week of docs/ta-guide.md, through the command, on Seven Poker."""

import re
import shutil
import signal
import zipfile
from urllib.parse import urlencode
from urllib.request import ProxyHandler, Request, build_opener

import openpyxl
import pytest

from grader.gradebook.store import Store
from tests import corpus
from tests.gradebook.course import read_csv

APPEALS, LATE, ABSENT = "2016710501", "2016710502", "2016710503"
RUBRIC = """\
format: 1
extends: seven_poker
title: Homework 3
late: {deadline: 2026-04-12 23:59, time_zone: Asia/Seoul, grace_minutes: 10, penalty_a_day: 5, cap: 30}
"""
ROSTER = f"""\
학번,이름,제출 일시,연장
{APPEALS},표본 01,2026-04-13 00:04,
{LATE},표본 02,2026-04-15 09:00,1
{ABSENT},표본 03,,
"""
CANVAS = f"""\
Student,ID,SIS User ID,SIS Login ID,Section,Homework 3 (71)
표본 01,501,{APPEALS},s01,A,
표본 02,502,{LATE},s02,A,
표본 03,503,{ABSENT},s03,A,
"""


def on_the_review_page(server, result, **form):
    """Sends one form as the page does, and stops the server."""
    address = next(found for line in server.stdout if (found := re.search(r"(http://[^/]+)/\S+", line)))
    body = urlencode({"version": result.submission_sha256, **form}).encode()
    request = Request(f"{address[0]}students/{result.student_id}/", body, {"Origin": address[1]})
    build_opener(ProxyHandler({})).open(request, timeout=300).close()
    server.send_signal(signal.SIGINT)
    assert server.wait(300) == 0


@pytest.mark.long
def test_a_week_from_two_inboxes_to_the_gradebook(tmp_path, run_grade, start_grade):
    store = Store(tmp_path / "graded")

    def column(name):
        return [row[name] for row in read_csv(store.grades_csv).values()]

    # Monday: two inboxes, one archive in both, a roster with times and an extension.
    samples = corpus.mistakes("seven_poker")
    for student, sample, inbox in (
        (APPEALS, "wheel_is_a_straight", "ta1"),
        (LATE, "straights_by_lowest_card", "ta2"),
    ):
        shutil.make_archive(tmp_path / inbox / student, "gztar", samples[sample].write(tmp_path / sample))
    shutil.copy(tmp_path / "ta1" / f"{APPEALS}.tar.gz", tmp_path / "ta2")
    for name, text in (("hw3.yaml", RUBRIC), ("roster.csv", ROSTER), ("canvas.csv", CANVAS)):
        (tmp_path / name).write_text(text, "cp949" if name == "roster.csv" else "utf-8")
    done = run_grade("batch", "ta1", "ta2", "--rubric", "hw3.yaml", "--roster", "roster.csv", code=0)
    assert "Submissions run this time: 2" in done.stdout
    assert column("status") == ["graded", "graded", "missing"]
    assert column("penalty") == ["0", "10", "0"]
    assert column("score") == ["", "", ""]
    appeals, late = store.read_result(APPEALS), store.read_result(LATE)
    assert appeals.auto_score < 90 and late.auto_score < 90
    (manual,) = (item.id for item in late.items if item.outcome == "manual")

    # Tuesday: ta2 marks a copy in a spreadsheet, ta1 marks on the page, and they overlap on one student.
    shutil.copytree(store.root, tmp_path / "copy")
    (tmp_path / "sheet.csv").write_text(
        f"학번,{manual},feedback\n{APPEALS},6,\n{LATE},9,Clear names.\n", "utf-8"
    )
    run_grade("review", "--out", "copy", "--by", "ta2", "--import", "sheet.csv", code=0)
    on_the_review_page(start_grade("review", "--by", "ta1"), appeals, subject=f"item:{manual}", points="8")
    merged = run_grade("review", "--import", "copy/marks/ta2.jsonl", "--by", "ta1", code=0)
    assert re.search(f"{APPEALS} .* the marks of ta2, ta1 differ", merged.stdout)
    assert column("score") == ["", f"{late.auto_score + 9 - 10:g}", ""]

    # Wednesday: ta1 comes round to ta2's mark, an appeal wins an item back, and the absentee gets a zero.
    lost = next(item for item in appeals.items if item.outcome == "failed")
    (tmp_path / "sheet.csv").write_text(
        f"id,{manual},{lost.id},override_score,why\n"
        f"{APPEALS},6,{lost.max_points},,The lecture counted the wheel.\n{ABSENT},,,0,Nothing came.\n"
    )
    run_grade("review", "--by", "ta1", "--import", "sheet.csv", code=0)
    appealed = appeals.auto_score + lost.max_points + 6
    assert column("score")[::2] == [f"{appealed:g}", "0"]

    # Thursday: the instructor reverses a ruling. Both scores move, and every mark stays.
    (tmp_path / "hw3.yaml").write_text(RUBRIC + "rules: {straight_suit_from: lowest}\n")
    moved = run_grade("batch", code=0).stdout
    assert f"{LATE}  {late.auto_score:g} -> 90 (+" in moved
    fall = re.search(rf"{APPEALS}  {appeals.auto_score:g} -> \S+ \(-(\S+)\)", moved)
    appealed -= float(fall[1])
    assert column("score") == [f"{appealed:g}", "89", "0"]

    # Friday: out it goes.
    for arguments in (["grades.xlsx"], ["upload.csv", "--canvas", "canvas.csv"], ["reports.zip"]):
        assert run_grade("export", *arguments, code=0).stderr == ""
    header, *rows = openpyxl.load_workbook(tmp_path / "grades.xlsx").active.values
    assert {row[0]: row[header.index("score")] for row in rows} == {APPEALS: appealed, LATE: 89, ABSENT: 0}
    uploaded = read_csv(tmp_path / "upload.csv", "ID")
    assert [uploaded[number]["Homework 3 (71)"] for number in ("501", "502", "503")] == column("score")
    with zipfile.ZipFile(tmp_path / "reports.zip") as bundle:
        own, other = (bundle.read(f"{student}.html").decode() for student in (APPEALS, LATE))
    assert "The lecture counted the wheel." in own and LATE not in own
    assert "Clear names." in other and "handed in 2026-04-15 09:00, due 2026-04-13 23:59 KST" in other
