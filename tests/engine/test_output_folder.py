"""No grade changes, or goes stale, without a word."""

import hashlib
import os
import shutil
import zipfile
from pathlib import Path

import pytest

from grader.engine import batch as engine
from grader.gradebook.marks import PATCH, Choice, Patch, Points
from grader.model.errors import UsageError
from grader.review.session import Session
from tests.engine.course import ACE_LOW, BROKEN, LATE, RIGHT, WRONG_SUM, A, B, C, attempt, ran
from tests.intake.mailboxes import attachment, compose, delivered, mbox

AUTOMATIC = "items: {comments.readable: drop}"
MANUAL = "item:comments.readable"


def sha256(file):
    return hashlib.sha256(file.read_bytes()).hexdigest()


def column(course, name="score", file="graded/grades.csv"):
    return {student: row[name] for student, row in course.rows(file).items()}


@pytest.fixture
def two_downloads(course):
    course.rubric(f"{LATE}\n{AUTOMATIC}")
    course.hand_in(attempt(A, (10, 9)), ACE_LOW, "dl1")
    course.hand_in(attempt(A, (11, 9)), RIGHT, "dl2")
    course.hand_in(attempt(B, (11, 9)), WRONG_SUM, "dl2")
    course.batch("dl1", "dl2")
    assert course.scores() == {A: 10, B: 7}


def test_a_version_stays_until_it_is_withdrawn(course, two_downloads):
    shutil.rmtree("dl2")
    output = course.batch()
    assert course.scores() == {A: 10, B: 7}
    assert "dl2 is gone" in output and "2 uploads are in no inbox" in output

    output = course.batch("--withdraw", "dl2")
    assert course.scores() == {A: 5} and "is gone" not in output
    assert f"{A}  10 -> 5 (-5)  hand.highest  now graded from dl1/" in output
    assert f"No longer in the class (1): {B}" in output

    course.batch("--restore", "dl2")
    assert course.scores() == {A: 10, B: 7}


def test_a_withdrawn_file_stays_withdrawn_wherever_its_inbox_goes(course, two_downloads):
    course.batch("--withdraw", f"{attempt(A, (11, 9))}.tar.gz")
    os.rename("dl2", "moved")
    output = course.batch("moved")
    assert course.scores() == {A: 5, B: 7}
    assert "is gone" not in output and "no inbox" not in output


def test_another_copy_of_a_withdrawn_upload_does_not_bring_it_back(course):
    file = course.hand_in(B, RIGHT)
    mail = compose("a@students.example", "HW", attachment(f"{A}.tar.gz", file.read_bytes()))
    course.hand_in(C, RIGHT)
    course.batch("inbox", course.write("ta1.mbox", mbox(delivered(mail, -60))))
    course.batch("--withdraw", f"{A}.tar.gz", "--withdraw", f"{B}.tar.gz")
    shutil.copytree("inbox", "again")
    course.batch("again", course.write("ta2.mbox", mbox(delivered(mail, -59))))
    assert course.scores() == {C: 10}
    course.batch("--restore", f"{A}.tar.gz", "--restore", f"{B}.tar.gz")
    assert course.scores() == {A: 10, B: 10, C: 10}


def test_withdrawn_work_that_is_handed_in_again_counts(course):
    course.hand_in(A, RIGHT, "first")
    course.hand_in(B, RIGHT)
    course.batch("first", "inbox", "--withdraw", f"{A}.tar.gz")
    shutil.rmtree("first")
    course.hand_in(f"{A} (1)", RIGHT)
    course.batch()
    assert course.scores() == {A: 10, B: 10}


def test_withdrawing_needs_a_name_that_is_one_uploads(course):
    course.hand_in(A, RIGHT, "ta1")
    second = course.hand_in(A, ACE_LOW, "ta2")
    course.hand_in(A, ACE_LOW, "ta3")
    course.batch("ta1", "ta2", "ta3")
    for name, words in ((f"{A}.tar.gz", "could be any of"), ("other.tar.gz", "no upload or inbox")):
        with pytest.raises(UsageError, match=words):
            course.batch("--withdraw", name)
    course.batch("--withdraw", second)
    assert course.scores() == {A: 10}
    course.batch("--restore", sha256(second)[:6], "--withdraw", f"ta1/{A}.tar.gz")
    assert course.scores() == {A: 5}


def test_a_file_that_cannot_be_read_for_a_while_replaces_nothing(course, monkeypatch):
    upload, read = course.hand_in(A, RIGHT), Path.read_bytes
    course.batch("inbox")

    def read_as_another_user(path):
        if path == upload:
            raise PermissionError(13, "Permission denied")
        return read(path)

    with monkeypatch.context() as patch:
        patch.setattr(Path, "read_bytes", read_as_another_user)
        course.batch()
    assert course.scores() == {A: "needs_review"}
    course.batch()
    assert course.scores() == {A: 10}


def test_an_overwritten_file_is_replaced_and_can_be_restored(course):
    first = sha256(course.hand_in(A, RIGHT))
    course.batch("inbox")
    course.hand_in(A, ACE_LOW)
    output = course.batch()
    assert course.scores() == {A: 5} and "10 -> 5" in output and first[:6] in output
    course.hand_in(A, RIGHT)
    course.batch()
    assert course.scores() == {A: 10}
    course.hand_in(A, ACE_LOW)
    course.batch()
    course.batch("--restore", first[:6])
    assert course.scores() == {A: "needs_review"}


def test_mapping_rows_go_on_applying_to_a_file_that_has_gone(course):
    course.rubric(f"{LATE}\n{AUTOMATIC}")
    course.hand_in(C, RIGHT)
    gone = course.hand_in("homework", RIGHT + "#")

    def with_row(row):
        course.batch("inbox", "--mapping", course.write("mapping.csv", f"file,student id,submitted\n{row}\n"))
        return column(course)

    assert with_row(f"homework.tar.gz,{A},2016-04-13 09:00") == {A: "9", C: "10"}
    gone.unlink()
    assert with_row(f"homework.tar.gz,{A},2016-04-13 09:00") == {A: "9", C: "10"}
    assert with_row(f"homework.tar.gz,{B},2016-04-14 09:00") == {B: "8", C: "10"}
    assert with_row("homework.tar.gz,skip,") == {C: "10"}
    assert with_row(f"{C}.tar.gz,{C},") == {B: "8", C: "10"}
    with pytest.raises(UsageError, match="row 2: no inbox holds `mistyped"):
        with_row(f"mistyped.tar.gz,{A},")


def interrupt(course, monkeypatch, *arguments, after):
    """Runs a batch that is stopped once it has stored `after` results."""
    allowed, write = iter(range(after)), engine.Store.write_result

    def write_result(store, result):
        if next(allowed, None) is None:
            raise KeyboardInterrupt
        write(store, result)

    with monkeypatch.context() as patch:
        patch.setattr(engine.Store, "write_result", write_result)
        course.batch(*arguments, code=130)


@pytest.mark.parametrize("mishap", ["killed", "result deleted", "regrade killed", "one regraded"])
def test_an_unfinished_batch_makes_no_gradebook_that_looks_whole(course, monkeypatch, mishap):
    course.rubric(AUTOMATIC)
    course.hand_in(A, RIGHT)
    course.hand_in(B, ACE_LOW)
    if mishap != "killed":
        course.batch("inbox")
    if mishap == "result deleted":
        (course.out / "students" / B / "result.json").unlink()
    elif mishap == "one regraded":
        course.rubric(AUTOMATIC + "\nrules: {hands: 9}")
        course.batch("--student", A)
    else:
        course.rubric(AUTOMATIC + "\nrules: {hands: 9}")
        interrupt(course, monkeypatch, "inbox", after=1)
        assert not (course.out / "grades.csv").exists()

    with pytest.raises(UsageError, match=rf"unfinished.*\(1\): {B}"):
        course.grade("export", "all.csv")
    assert not Path("all.csv").exists()
    assert "1 of 2 students" in course.grade("export", "all.csv", "--partial")
    assert column(course, file="all.csv") == {A: "10", B: ""}
    course.grade("export", "all.zip", "--partial")
    assert zipfile.ZipFile("all.zip").namelist() == [f"{A}.html"]
    said = " ".join(course.grade("report").split())
    assert f"(1): {B}" in said and "1 Graded 1 Not up to date" in said
    assert column(course) == {A: "10", B: ""} and "`grade batch`" in column(course, "notes")[B]
    assert [flag.code for flag in Session(course.out, "ta1", "en").grades()[B].flags] == ["batch.unfinished"]

    course.batch()
    assert "`grade batch`" not in course.grade("export", "all.csv")
    assert column(course, file="all.csv") == {A: "10", B: "5"}


@pytest.mark.parametrize(
    ("file", "text", "words"),
    [
        ("course.yaml", "title: Other", "The rubric"),
        ("toy/decks/ace_and_king.yaml", "# changed", "The rubric"),
        ("roster.csv", f"{B},Sample 02", f"(1): {B}"),
        (f"inbox/{C}.tar.gz", "new", f"(1): {C}"),
        ("course.yaml", "titel: Broken", "Can't tell"),
    ],
)
def test_an_export_says_what_was_edited_since_the_batch(course, file, text, words):
    course.own_copy()
    course.hand_in(A, RIGHT)
    course.batch("inbox", "--roster", course.write("roster.csv", f"id,name\n{A},Sample 01\n"))
    with open(file, "a") as edited:
        print(text, file=edited)
    assert words in course.grade("export", "all.csv")


@pytest.mark.parametrize("relocate", [os.rename, shutil.copytree])
def test_a_course_folder_that_is_renamed_or_copied_reads_its_own_files(course, monkeypatch, relocate):
    first = type(course)(course.folder / "first")
    first.own_copy(f"{LATE}\n{AUTOMATIC}")
    first.hand_in(A, RIGHT)
    first.write("roster.csv", f"id,submitted\n{A},2016-04-13 09:00\n")
    monkeypatch.chdir(first.folder)
    first.batch("inbox", "--roster", "roster.csv")
    relocate(first.folder, course.folder / "second")

    second = type(course)(course.folder / "second")
    monkeypatch.chdir(course.folder)
    second.rubric(f"{LATE}\n{AUTOMATIC}", "toy/rubric.yaml")
    assert course.grade("export", "all.csv", "--out", "second/graded").count("\n") == 1
    second.rubric(f"{LATE}\nitems: {{comments.readable: drop, hand.sum: 4}}", "toy/rubric.yaml")
    second.write("roster.csv", f"id,submitted\n{A},2016-04-15 09:00\n")
    second.hand_in(B, ACE_LOW)
    output = course.grade("batch", "--out", "second/graded")
    assert column(second) == {A: "8", B: "6"}
    assert "first" not in output and "no inbox" not in output


def test_an_output_folder_that_is_moved_alone_reads_the_files_that_stayed(course):
    course.hand_in(A, RIGHT)
    course.batch("inbox")
    os.renames("graded", "old/term/graded")
    course.hand_in(B, RIGHT)
    assert "gone" not in course.grade("batch", "--out", "old/term/graded")
    assert course.result(B, "old/term/graded")["auto_score"] == 10


def test_a_remembered_file_that_is_gone_is_named(course):
    course.hand_in(A, RIGHT)
    course.batch("inbox", "--roster", course.write("roster.csv", f"id,name\n{A},Sample 01\n"))
    os.remove("roster.csv")
    os.remove("course.yaml")
    for output in (course.grade("batch"), course.grade("export", "all.csv")):
        assert "roster.csv is gone" in output and "course.yaml is gone" in output
    assert column(course, "name") == {A: "Sample 01"}


def test_an_edit_to_a_file_that_the_driver_returns_regrades(course):
    course.own_copy("languages: [python]")
    code = course.folder / "toy/high_card.py"
    driver = 'Driver(shared={"ranks.py": Path(__file__).with_name("ranks.txt").read_text()})'
    code.write_text(code.read_text().replace("return Driver()", f"return {driver}"))
    course.write("toy/ranks.txt", "ACE = 1")
    course.hand_in(A, "from ranks import ACE\n" + RIGHT.replace("1 if 1", "ACE if 1"))
    course.batch("inbox")
    course.write("toy/ranks.txt", "ACE = 14")
    assert f"{A}  10 -> 5" in course.batch()


def test_a_damaged_copy_of_an_upload_is_not_the_students_fault(course):
    upload = course.hand_in(A, RIGHT)
    course.hand_in(B, RIGHT + "#", "other")
    course.batch("inbox", "other")
    copy = course.out / "uploads" / sha256(upload)
    copy.write_bytes(upload.read_bytes()[:40])
    os.rename("inbox", "away")
    course.rubric("rules: {hands: 9}")
    assert "lost or damaged" in course.batch(code=3)
    assert course.scores() == {A: "grader_error", B: 10}
    os.rename("away", "inbox")
    course.batch()
    assert (course.scores(), copy.read_bytes()) == ({A: 10, B: 10}, upload.read_bytes())


@pytest.mark.parametrize("lines_left", [0, 1, None])
def test_marks_that_a_file_lost_stop_every_command_and_can_be_had_back(course, lines_left):
    course.hand_in(A, RIGHT)
    course.hand_in(B, ACE_LOW)
    course.batch("inbox")
    for student in (A, B):
        course.mark(student, MANUAL, Points(3, 4))
    course.grade("report")
    file = course.out / "marks/ta1.jsonl"
    file.write_text("".join(file.read_text().splitlines(keepends=True)[:lines_left]))
    if lines_left is None:
        file.unlink()
    for command in (["export", "all.csv"], ["report"], ["batch"], ["review"]):
        with pytest.raises(UsageError, match=r"ta1.*marks-backup\.jsonl"):
            course.grade(*command)
    assert column(course) == {A: "13", B: "8"}
    shutil.copy(course.out / "marks-backup.jsonl", file)
    course.grade("export", "all.csv")
    assert column(course, file="all.csv") == {A: "13", B: "8"}


def test_another_users_lock_files_need_only_be_readable(course, monkeypatch):
    course.hand_in(A, RIGHT)
    course.batch("inbox")
    course.mark(A, MANUAL, Points(1, 4))
    real, refused = Path.open, {"ab"}

    def open_as_another_user(path, mode="r", *arguments, **options):
        """Modes stop nothing when the tests run as root."""
        if path.parent.name == "graded" and path.suffix == ".lock" and mode in refused:
            raise PermissionError(13, "Permission denied")
        return real(path, mode, *arguments, **options)

    monkeypatch.setattr(Path, "open", open_as_another_user)
    course.mark(A, MANUAL, Points(2, 4), by="ta2")
    course.batch()
    assert column(course) == {A: "12"}
    refused.add("rb")
    with pytest.raises(UsageError, match=r"\.deckgrader\.lock: Permission denied"):
        course.batch()


def test_choosing_the_other_version_keeps_the_rosters_time(course):
    course.rubric(f"{LATE}\n{AUTOMATIC}")
    versions = [course.hand_in(A, source, inbox) for source, inbox in ((ACE_LOW, "ta1"), (RIGHT, "ta2"))]
    course.batch(
        "ta1", "ta2", "--roster", course.write("roster.csv", f"id,submitted\n{A},2016-04-15 09:00\n")
    )
    for version, points in zip(versions, ("2", "7"), strict=True):
        course.mark(A, "choice:version", Choice(sha256(version), tuple(map(sha256, versions))))
        course.grade("batch", "--as-stored", "--student", A)
        assert column(course) == {A: points}


def test_a_regrade_from_the_review_page_applies_no_edit(course):
    course.own_copy(f"{LATE}\n{AUTOMATIC}")
    course.hand_in(A, BROKEN)
    course.hand_in(attempt(B, (13, 9)), RIGHT)
    course.batch("inbox")
    course.rubric(f"{LATE.replace('day: 1', 'day: 4')}\n{AUTOMATIC}\nrules: {{ace: low}}", "toy/rubric.yaml")
    course.hand_in(C, RIGHT)
    course.mark(A, PATCH, Patch({"hand.py": BROKEN}, {"hand.py": RIGHT}, penalty=2))
    session = Session(course.out, "ta1", "en")
    session.record(session.marks().history[-1])
    session.publisher.finish()
    assert column(course) == {A: "8", B: "9"}

    course.write("toy/decks/ace_and_king.yaml", "format: 1\nranks: [2]\n")
    with pytest.raises(UsageError, match="applies to everybody"):
        course.grade("batch", "--as-stored", "--student", A)


def test_a_patch_that_is_withdrawn_without_a_regrade_blanks_the_score(course):
    course.rubric(AUTOMATIC)
    course.hand_in(A, BROKEN)
    course.batch("inbox")
    course.mark(A, PATCH, Patch({"hand.py": BROKEN}, {"hand.py": RIGHT}, penalty=2))
    course.batch()
    course.mark(A, PATCH, None)
    course.grade("report")
    assert column(course) == {A: ""}
    course.batch()
    assert column(course) == {A: "0"}


def test_the_best_version_counts_after_its_penalty(course, monkeypatch):
    best = LATE.replace("}", ", counts: best}")
    course.rubric(f"{best}\n{AUTOMATIC}")
    for time, source in (((11, 9), WRONG_SUM), ((12, 9), ACE_LOW), ((14, 9), RIGHT)):
        course.hand_in(attempt(A, time), source)
    course.hand_in(B, RIGHT)
    assert (ran(course.batch("inbox")), column(course)) == (4, {A: "8", B: "10"})
    before = course.files()
    assert (ran(course.batch()), ran(course.batch("--student", B)), course.files()) == (0, 1, before)

    course.rubric(f"{best.replace('day: 1', 'day: 2')}\n{AUTOMATIC}")
    interrupt(course, monkeypatch, after=1)
    with pytest.raises(UsageError, match=rf"\(2\): {A}, {B}"):
        course.grade("export", "all.csv")
    assert (ran(course.batch()), column(course)[A]) == (0, "7")

    course.hand_in(attempt(A, (12, 10)), "print('grader bug')")
    course.batch(code=3)
    assert course.scores()[A] == "grader_error"


def test_an_export_says_whose_grade_changed_since_the_last_of_its_kind(course):
    for student in (A, B, C):
        course.hand_in(student, RIGHT)
    course.batch("inbox")
    course.mark(A, MANUAL, Points(3, 4))
    assert "changed" not in course.grade("export", "all.csv")
    assert "No grade has changed since all.csv" in course.grade("export", "reports.zip")
    course.mark(A, MANUAL, Points(4, 4))
    course.batch("--withdraw", f"{C}.tar.gz")
    for file in ("all.xlsx", "reports.zip"):
        output = course.grade("export", file)
        assert f"{A}  13 -> 14" in output and f"{C}  -  no longer" in output and f"  {B}" not in output
    assert "No grade has changed since all.xlsx" in course.grade("export", "all.csv")


def test_a_mail_or_a_whole_mailbox_can_be_withdrawn(course):
    def mail(student, source, minutes):
        work = attachment(
            f"{student}.tar.gz", course.hand_in(student, f"{source}# {student}", "files").read_bytes()
        )
        return delivered(compose(f"{student}@mail.example", student, work, date=minutes), minutes)

    course.write("ta1.mbox", mbox(mail(A, ACE_LOW, -60), mail(A, RIGHT, -30), mail(B, RIGHT, -30)))
    course.write("ta2.mbox", mbox(mail(C, RIGHT, -30)))
    course.batch("ta1.mbox", "ta2.mbox")
    course.batch("--withdraw", course.result(A)["submission_sha256"][:6])
    # The TA exports the mailbox again, after deleting a mail and getting another.
    course.write("ta1.mbox", mbox(mail(A, RIGHT, -30), mail(A, ACE_LOW, -60), mail(C, WRONG_SUM, -90)))
    course.batch()
    assert course.scores() == {A: 5, B: 10, C: 10}
    course.batch("--withdraw", "ta1.mbox")
    assert course.scores() == {C: 10}
