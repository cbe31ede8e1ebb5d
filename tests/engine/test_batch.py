import hashlib
import shutil

import pytest

from grader.gradebook.marks import PATCH, Choice, Patch
from grader.model.errors import UsageError
from tests.engine.course import ACE_LOW, BROKEN, LATE, RIGHT, WRONG_SUM, A, B, C, ran


def test_every_kind_of_submission_gets_its_verdict(course, run_grade):
    upload = course.hand_in(A, RIGHT)
    course.hand_in(B, ACE_LOW)
    course.hand_in(C, "int main() { return x; }", file="hand.cpp")
    course.write("inbox/2016000004.tar.gz", "<html>Please log in</html>")
    course.hand_in("2016000005", "while True: pass")
    course.hand_in("2016000006", "raise SystemExit(9)")
    course.hand_in("homework", WRONG_SUM)
    course.write("roster.csv", f"학번,이름\n{A},Sample 01\n2016000009,Sample 09\n")
    course.rubric("limits: {cpu_seconds: 0.5}")

    run_grade("batch", "inbox", "--rubric", "course.yaml", "--roster", "roster.csv", "--jobs", 2, code=0)

    scores = course.scores()
    (stand_in,) = (name for name in scores if not name.isdecimal())
    assert scores == {
        A: 10,
        B: 5,
        C: 0,
        "2016000004": "unreadable",
        "2016000005": 2,
        "2016000006": 2,
        "2016000009": "missing",
        stand_in: 7,
    }
    result = course.result(A)
    assert result["submission_sha256"] == hashlib.sha256(upload.read_bytes()).hexdigest()
    assert (result["format"], result["language"], result["seed"], result["auto_max"]) == (
        1,
        "python",
        "public",
        10,
    )
    assert [(item["id"], item["points"], item["outcome"]) for item in course.result(C)["items"]] == [
        ("package.build", 0, "failed"),
        ("hand.highest", 0, "blocked"),
        ("hand.sum", 0, "blocked"),
        ("comments.readable", None, "manual"),
    ]
    assert (course.out / "grades.csv").read_bytes().startswith(b"\xef\xbb\xbf")
    assert (course.rows()[A]["auto_score"], course.rows()[A]["score"]) == ("10", "")
    assert {"index.html", *(f"students/{name}/report.html" for name in scores)} <= course.files().keys()


def test_only_what_can_change_a_verdict_runs_code_again(course):
    course.hand_in(A, RIGHT)
    course.hand_in(B, ACE_LOW)
    assert ran(course.batch("inbox")) == 2
    before = course.files()
    assert ran(course.batch("inbox")) == 0
    assert course.files() == before

    course.rubric("items: {hand.highest: 6.5, hand.sum: drop}")
    output = course.batch()
    assert (ran(output), course.scores()) == (0, {A: 8.5, B: 2})
    assert f"{A}  10 -> 8.5 (-1.5)" in output

    course.rubric("rules: {ace: low}")
    output = course.batch()
    assert (ran(output), course.scores()) == (2, {A: 5, B: 10})
    assert f"{B}  2 -> 10 (+8)  hand.highest, hand.sum" in output

    course.rubric()
    assert (ran(course.batch()), course.files()["grades.csv"]) == (0, before["grades.csv"])
    course.hand_in(B, RIGHT)
    assert (ran(course.batch()), course.scores()) == (1, {A: 10, B: 10})


def test_a_damaged_or_foreign_cache_entry_is_run_again(course):
    course.hand_in(A, RIGHT)
    course.hand_in(B, ACE_LOW)
    course.batch("inbox")
    before = course.files()
    damaged, foreign = (course.out / "cache").iterdir()
    damaged.write_text("{")
    foreign.write_text(foreign.read_text().replace('"compiler":"', '"compiler":"another '))
    course.write(f"graded/students/{A}/result.json", "")
    assert ran(course.batch()) == 2
    assert course.files() == before


def test_one_student_is_regraded_alone(course):
    course.hand_in(A, RIGHT)
    course.hand_in(B, ACE_LOW)
    course.batch("inbox")
    before = course.result(A)
    assert ran(course.batch("--student", B)) == 1
    course.rubric("rules: {ace: low}")
    assert f"out of date (1): {A}" in course.batch("--student", B)
    assert (course.result(A), course.scores()[B]) == (before, 10)
    with pytest.raises(UsageError, match="no student 2016000007"):
        course.batch("--student", "2016000007")


def test_a_second_inbox_adds_and_the_first_may_vanish(course):
    course.hand_in(A, RIGHT, "ta1")
    course.hand_in(A, RIGHT, "ta2")
    course.hand_in(B, ACE_LOW, "ta2")
    course.hand_in(C, WRONG_SUM, "ta1")
    course.batch("ta1")
    assert (ran(course.batch("ta2")), course.scores()) == (1, {A: 10, B: 5, C: 7})
    shutil.rmtree(course.folder / "ta1")
    shutil.rmtree(course.folder / "ta2")
    course.rubric("rules: {ace: low}")
    course.batch()
    assert course.scores() == {A: 5, B: 10, C: 2}


def test_versions_in_two_inboxes_wait_for_a_person(course):
    course.hand_in(A, ACE_LOW, "ta1")
    second = course.hand_in(A, RIGHT, "ta2")
    course.batch("ta1")
    course.batch("ta2")
    assert course.scores() == {A: "needs_review"}
    course.mark(A, "choice:version", Choice(hashlib.sha256(second.read_bytes()).hexdigest()))
    course.batch()
    assert course.scores() == {A: 10}


def test_a_late_version_does_not_displace_one_that_was_on_time(course):
    course.rubric(LATE)
    on_time = course.hand_in(f"Poker_{A}_attempt_2016-04-12-20-00-00_{A}", ACE_LOW)
    course.batch("inbox")
    on_time.unlink()
    course.hand_in(f"Poker_{A}_attempt_2016-04-14-20-00-00_{A}", RIGHT)
    for _ in range(2):
        course.batch("inbox")
        assert course.scores() == {A: 5}
        assert "late_version" in [flag["code"] for flag in course.result(A)["flags"]]


def test_a_file_that_is_renamed_mapped_or_skipped_leaves_no_row_behind(course):
    nameless = course.hand_in("first", RIGHT)
    course.hand_in("second", ACE_LOW)
    course.hand_in("third", WRONG_SUM)
    course.batch("inbox")
    nameless.rename(nameless.with_name(f"{A}.tar.gz"))
    mapping = course.write("mapping.csv", f"file,student id\nsecond.tar.gz,{B}\nthird.tar.gz,skip\n")
    course.batch("--mapping", mapping)
    assert course.scores() == {A: 10, B: 5}
    mapping.unlink()
    course.batch()
    assert course.rows().keys() == {A, B}


def test_a_patch_is_applied_before_the_build(course):
    course.hand_in(A, BROKEN)
    course.batch("inbox")
    assert course.result(A)["status"] == "build_failed"
    course.mark(A, PATCH, Patch({"hand.py": BROKEN}, {"hand.py": RIGHT}, penalty=2))
    course.batch()
    assert (course.scores(), course.rows()[A]["penalty"]) == ({A: 10}, "2")


def test_hidden_cases_catch_a_hard_coded_answer_and_leak_nothing(course):
    seed = "plum-orchard-7731"
    course.write("secret/kings.yaml", "format: 1\nranks: [13, 13]\n")
    course.rubric(f"hidden: {{seed: {seed}, decks: [secret]}}\nitems: {{hand.sum: {{hidden: true}}}}")
    upload = course.hand_in(A, RIGHT.replace("sum(ranks)", "sum(set(ranks))"))
    course.batch("inbox")
    assert (course.scores(), course.result(A)["public_cases"]) == ({A: 7}, False)
    assert b"13,13" not in course.files()[f"students/{A}/report.html"]

    shutil.rmtree(course.folder / "secret")
    assert "Public cases only" in course.run("check", upload)
    assert [name for name, content in course.files().items() if seed.encode() in content] == ["batch.json"]


def test_the_seed_and_thorough_change_the_cases_and_are_remembered(course):
    course.hand_in(A, "import sys\nfor line in sys.stdin:\n    print(13, 0)\n")
    course.rubric("rules: {hands: 200}")
    course.batch("inbox")
    public = course.result(A)
    course.batch("--seed", "plum")
    assert course.result(A)["items"][1]["wrong"] != public["items"][1]["wrong"]
    course.batch("--thorough")
    assert ran(course.batch()) == 0
    assert (course.result(A)["seed"], course.result(A)["cases"]) == ("private", public["cases"] + 1800)


def test_the_tools_own_fault_is_no_grade_and_is_not_cached(course):
    course.hand_in(A, RIGHT)
    course.hand_in(B, "print('grader bug')")
    assert "the judge tripped" in course.batch("inbox", code=3)
    assert course.scores() == {A: 10, B: "grader_error"}
    assert ran(course.batch(code=3)) == 1
    course.run("check", f"inbox/{B}.tar.gz", code=3)


def test_the_output_folder_may_lie_in_the_inbox(course):
    course.hand_in(A, RIGHT)
    for _ in range(2):
        course.batch("inbox", "--out", "inbox/graded")
        assert [folder.name for folder in (course.folder / "inbox/graded/students").iterdir()] == [A]
        # As if it had been stopped before the first result.
        shutil.rmtree(course.folder / "inbox/graded/students")


def test_names_that_are_not_utf8_are_stored_and_read_again(course):
    inbox = "과제".encode("cp949").decode(errors="surrogateescape")
    course.hand_in(f"{A}_{inbox}", RIGHT, inbox)
    course.batch(inbox)
    assert (ran(course.batch()), course.scores()) == (0, {A: 10})


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["nowhere"], "nowhere: no such file"),
        (["empty"], "no submission in empty"),
        ([], "name a folder of submissions"),
        (["inbox", "--out", "inbox"], "holds the submissions"),
        (["inbox", "--out", "mine"], "would be overwritten"),
        (["inbox", "--out", "mine/grades.csv"], "can't write"),
        (["inbox", "--roster", "nowhere.csv"], "nowhere.csv"),
        (["inbox", "--compiler", "nowhere++"], "no such program"),
        (["inbox", "--seed", " "], "--seed is empty"),
        (["inbox", "--locale", "xx"], "choose en or ko"),
        (["inbox", "--out", "a", "--out=b"], "--out is given more than once"),
    ],
)
def test_misuse_is_named_and_writes_nothing(course, arguments, words):
    course.hand_in(A, RIGHT)
    course.write("mine/grades.csv", "my own\n")
    (course.folder / "empty").mkdir()
    before = course.files(".")
    with pytest.raises(UsageError, match=words):
        course.batch(*arguments)
    assert course.files(".") == before


def test_without_a_sandbox_batch_refuses_and_check_warns(course, run_grade):
    upload = course.hand_in(A, RIGHT)
    rubric, none = ("--rubric", "course.yaml"), {"DECKGRADER_SANDBOX": "none"}
    refusal = run_grade("batch", "inbox", *rubric, code=2, **none).stderr
    assert "--no-sandbox" in refusal and refusal.count("\n") == 1
    assert "unconfined" in run_grade("check", upload, *rubric, code=0, **none).stderr
    course.batch("inbox", "--no-sandbox")
    assert course.result(A)["sandbox"] == "none"


def test_a_folder_of_another_assignment_or_a_newer_format_is_refused(course):
    course.hand_in(A, RIGHT)
    course.batch("inbox")
    stored = course.out / "batch.json"
    text = stored.read_text()
    for old, new, words in (
        ("high_card", "low_card", "another assignment"),
        ('"format": 1', '"format": 2', "newer"),
    ):
        stored.write_text(text.replace(old, new))
        with pytest.raises(UsageError, match=words):
            course.batch("inbox")
