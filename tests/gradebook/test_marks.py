"""Marks on disk, and the grades that they make."""

import os
import shutil
from concurrent.futures import ThreadPoolExecutor

import pytest
from hypothesis import given
from hypothesis import strategies as st

from grader.gradebook.final_grade import CONFLICT, OUTDATED, UNFINISHED, load_grade, load_grades
from grader.gradebook.importing import import_marks
from grader.gradebook.ledger import read_marks, record
from grader.gradebook.marks import PATCH, TOTAL, Choice, Marks, Patch, Points, Remark, new_mark
from grader.gradebook.store import Store
from grader.model.errors import UsageError
from grader.model.findings import Place
from tests.gradebook import course
from tests.gradebook.course import ABSENT, BROKEN, EXTENDED, HONEST, LATE, MANUAL, WRONG, decide, give


def standing(out, student_id):
    grade = load_grade(out, student_id)
    return grade.score, [flag.code for flag in grade.flags if flag.kind == "review"]


def test_unmarked_is_pending_and_everyone_has_a_row(out):
    grades = {grade.result.student_id: grade for grade in load_grades(out)}
    assert len(grades) == 10 and grades[ABSENT].result.status == "missing"
    assert {grade.score for grade in grades.values()} == {None}


@pytest.mark.parametrize(
    ("student_id", "mark", "penalties", "score"),
    [(HONEST, 0, [], 10), (LATE, 8, [4], 14), (EXTENDED, 8, [1], 17), (BROKEN, 8, [], 8)],
    ids=["within the grace", "two days late", "an extension and a repair", "did not build"],
)
def test_score_is_automatic_plus_manual_minus_penalties(out, student_id, mark, penalties, score):
    give(out, student_id, mark)
    grade = load_grade(out, student_id)
    assert ([penalty.points for penalty in grade.penalties], grade.score) == (penalties, score)


def test_penalties_stop_at_zero(out):
    for item in ("package.build", "hand.highest", "hand.sum"):
        decide(out, LATE, f"item:{item}", Points(0, 5))
    give(out, LATE, 1)
    assert load_grade(out, LATE).score == 0


def test_two_tas_merge_by_importing_or_copying_and_settle_a_conflict(out, tmp_path):
    other = shutil.copytree(out, tmp_path / "other")
    first, second = give(out, HONEST, 8), give(other, HONEST, 6, by="ta2")
    give(out, WRONG, 5), give(other, WRONG, 5, by="ta2"), give(other, LATE, 9, by="ta2")
    assert len(import_marks(out, [other], "ta1")[0]) == 3
    assert import_marks(out, [other / "marks" / "ta2.jsonl"], "ta1") == ([], [])
    assert [standing(out, each) for each in (HONEST, WRONG, LATE)] == [(None, [CONFLICT]), (10, []), (15, [])]

    give(out, HONEST, 7, replaces=[first.id, second.id])
    shutil.copy(out / "marks" / "ta1.jsonl", other / "marks" / "ta1 (1).jsonl")
    assert standing(out, HONEST) == standing(other, HONEST) == (17, [])


@given(st.data())
def test_the_order_of_merging_never_matters(data):
    marks = []
    for _ in range(data.draw(st.integers(1, 6))):
        seen = data.draw(st.sets(st.sampled_from([mark.id for mark in marks]))) if marks else ()
        points = data.draw(st.sampled_from([None, Points(1, 2), Points(2, 2)]))
        marks.append(new_mark("7", MANUAL, points, by="ta1", submission_sha256=None, replaces=seen))
    assert Marks(data.draw(st.permutations(marks + marks[:2]))).of("7") == Marks(marks).of("7")


def test_marks_survive_a_resubmission_and_are_flagged(out, tmp_path, run_grade):
    give(out, WRONG, 6)
    decide(out, WRONG, "comment:1", Remark("Why?", Place("hand.py", 6)))
    decide(out, ABSENT, TOTAL, Points(0, 20), why="Nothing came.")
    assert standing(out, ABSENT) == (0, [])
    for student_id in (WRONG, ABSENT):
        course.hand_in(tmp_path / "third", student_id, {"hand.py": course.RIGHT})
    (tmp_path / "times.csv").write_text(
        f"file,student id,submitted at\nfirst/{WRONG}.tar.gz,,2026-04-10\nthird/{WRONG}.tar.gz,,2026-04-11\n"
    )
    run_grade("batch", "third", "--mapping", "times.csv", code=0)
    assert standing(out, WRONG) == (16, [OUTDATED, OUTDATED])
    assert [(comment.text, comment.place) for comment in load_grade(out, WRONG).comments] == [("Why?", None)]
    assert standing(out, ABSENT) == (None, [OUTDATED])


def test_a_mark_out_of_other_points_is_flagged(out):
    decide(out, HONEST, MANUAL, Points(4, 5))
    decide(out, HONEST, "item:dropped", Points(4, 5))
    assert standing(out, HONEST) == (14, [OUTDATED, OUTDATED])


@pytest.mark.parametrize(("points", "flags"), [(3, [OUTDATED]), (5, [])])
def test_an_override_is_flagged_when_a_regrade_has_overtaken_it(out, points, flags):
    decide(out, HONEST, "item:hand.highest", Points(points, 5, instead_of=0))
    assert standing(out, HONEST)[1] == flags


def test_a_bad_extension_names_its_row_and_changes_nothing(out, run_grade):
    (out.parent / "roster.csv").write_text(course.ROSTER.replace(",2\n", ",a week\n"), "utf-8")
    before = (out / "batch.json").read_bytes()
    done = run_grade("batch", "--roster", "roster.csv", code=2)
    assert "roster.csv, row 5: an extension is" in done.stderr
    assert (out / "batch.json").read_bytes() == before


def test_no_score_stands_on_a_patch_that_is_ungraded_or_does_not_build(out, run_grade):
    give(out, BROKEN, 10)
    decide(out, BROKEN, PATCH, Patch({"hand.py": course.UNBUILDABLE}, {"hand.py": "("}, 3))
    assert standing(out, BROKEN) == (None, [UNFINISHED]) and not load_grade(out, BROKEN).patch
    run_grade("batch", code=0)
    assert standing(out, BROKEN) == (None, [UNFINISHED]) and load_grade(out, BROKEN).patch


def test_a_choice_of_version_does_not_cover_one_that_was_not_seen(out, run_grade):
    first, second = Store(out).read_batch().students[course.TWO_VERSIONS].versions
    mark = decide(out, course.TWO_VERSIONS, "choice:version", Choice(first.sha256, (first.sha256,)))
    assert standing(out, course.TWO_VERSIONS)[1] == [UNFINISHED]
    both = Choice(first.sha256, (first.sha256, second.sha256))
    decide(out, course.TWO_VERSIONS, "choice:version", both, replaces=[mark.id])
    run_grade("batch", code=0)
    assert standing(out, course.TWO_VERSIONS)[1] == []


def test_a_failed_write_leaves_the_earlier_marks_whole(out, monkeypatch):
    give(out, HONEST, 8)
    before = (out / "marks" / "ta1.jsonl").read_bytes()

    def full(_):
        raise OSError(28, "No space left on device")

    with monkeypatch.context() as patch, pytest.raises(UsageError, match="No space"):
        patch.setattr(os, "fsync", full)
        give(out, WRONG, 5)
    assert [file.read_bytes() for file in (out / "marks").iterdir()] == [before]
    give(out, WRONG, 5)
    assert (out / "marks" / "ta1.jsonl").read_bytes().startswith(before)


def test_writers_at_once_lose_nothing(tmp_path):
    marks = [
        new_mark(str(n), MANUAL, Points(1, 2), by="../조교 1", submission_sha256=None) for n in range(24)
    ]
    with ThreadPoolExecutor(8) as pool:
        list(pool.map(lambda mark: record(tmp_path, [mark]), marks))
    assert {mark.id for mark in read_marks(tmp_path).history} == {mark.id for mark in marks}
    assert [file.name for file in (tmp_path / "marks").iterdir()] == ["___조교_1.jsonl"]


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_file_that_went_through_windows_reads_the_same(out, encoding):
    give(out, HONEST, 8, why="좋음\u2028잘함")
    file = out / "marks" / "ta1.jsonl"
    file.write_text(file.read_text("utf-8") + "\n", encoding, newline="\r\n")
    give(out, WRONG, 5)
    assert [mark.why for mark in read_marks(out).history] == ["좋음\u2028잘함", ""]


@pytest.mark.parametrize(
    ("damage", "complaint"),
    [
        (lambda line: line[:50], "line 2: not a mark"),
        (lambda line: line.replace('"points":8', '"points":-8'), "line 2: not a mark"),
        (lambda line: line.replace('"format":1', '"format":2'), "line 2: marks in format 2 need a newer"),
    ],
)
def test_a_damaged_or_newer_file_is_refused_whole(out, tmp_path, damage, complaint):
    other = shutil.copytree(out, tmp_path / "other")
    give(other, HONEST, 8, by="ta2")
    file = other / "marks" / "ta2.jsonl"
    file.write_text(file.read_text() + damage(file.read_text()))
    with pytest.raises(UsageError, match=f"ta2.jsonl, {complaint}"):
        import_marks(out, [file], "ta1")
    assert not (out / "marks").exists()
