"""Who may use the review page, and what it accepts."""

import re
import socket

import pytest
from msgspec.structs import replace

from grader.gradebook.final_grade import load_grade, load_grades
from grader.gradebook.grade import Award
from grader.gradebook.ledger import read_marks
from grader.gradebook.marks import Patch, Points, Remark, text_digest
from grader.gradebook.store import Store
from grader.intake.submission import Mail, Notice
from grader.model.errors import UsageError
from grader.model.findings import Flag, Place
from grader.model.messages import verbatim
from grader.report.classroom import concerns
from grader.report.publish import publish
from grader.review.server import application, listen
from grader.review.session import Session
from tests.gradebook.course import (
    ABSENT,
    ACE_LOW,
    BROKEN,
    HONEST,
    LATE,
    MANUAL,
    RIGHT,
    RUBRIC,
    UNBUILDABLE,
    UNREADABLE,
    decide,
    give,
    hand_in,
    read_csv,
)

HOST = "127.0.0.1:8000"
OWN = {"Host": HOST, "Origin": f"http://{HOST}"}


@pytest.fixture
def session(out):
    session = Session(out, "ta1", "en")
    yield session
    session.publisher.finish()


@pytest.fixture
def client(session):
    return application(session, "token").test_client()


@pytest.fixture
def post(client, out):
    def send(student_id, headers=OWN, token="token", **form):
        form.setdefault("version", load_grade(out, student_id).result.submission_sha256 or "")
        return client.post(f"/{token}/students/{student_id}/", data=form, headers=headers)

    return send


@pytest.mark.parametrize(
    ("token", "headers"),
    [
        ("other", OWN),
        ("tökén", OWN),
        ("token", {"Host": HOST}),
        ("token", {**OWN, "Origin": "null"}),
        ("token", {**OWN, "Origin": "http://127.0.0.1:8001"}),
        ("token", {"Host": "example.test:8000", "Origin": "http://example.test:8000"}),
        ("token", {"Host": "localhost.example.test", "Origin": "http://localhost.example.test"}),
    ],
)
def test_a_mark_needs_the_token_a_local_host_and_the_pages_own_origin(post, out, token, headers):
    assert post(HONEST, headers, token, subject=MANUAL, points="8").status_code == 403
    assert not read_marks(out).history


def test_reading_is_guarded_too(client):
    page = f"/token/students/{HONEST}/"
    assert client.get(page, headers={"Host": "localhost:9000"}).status_code == 200
    assert client.get(page, headers={"Host": "example.test"}).status_code == 403
    assert "token" not in client.get("/", headers=OWN).text
    assert client.get("/token/students/../report.html", headers=OWN).status_code == 404


def test_it_listens_on_loopback_with_a_new_token_each_time(session):
    (first, one), (second, other) = listen(session, 0), listen(session, 0)
    with first, second:
        assert first.socket.getsockname()[0] == "127.0.0.1"
        assert one.split("/")[3] != other.split("/")[3] and len(one.split("/")[3]) >= 24
    with socket.create_server(("127.0.0.1", 0)) as taken, pytest.raises(UsageError, match="another --port"):
        listen(session, taken.getsockname()[1])


@pytest.mark.parametrize(("locale", "words"), [("en", "Final score"), ("ko", "최종 점수")])
def test_every_kind_of_student_has_a_page(out, locale, words):
    client = application(Session(out, "ta1", locale), "token").test_client()
    for grade in load_grades(out):
        assert words in client.get(f"/token/students/{grade.result.student_id}/", headers=OWN).text
    assert HONEST in client.get(f"/token/students/{HONEST}/report.html", headers=OWN).text


def test_the_changes_from_the_starter_are_shown_where_the_starter_is_at_hand(client, out):
    page = f"/token/students/{HONEST}/"
    assert '<span class="removed">-    print(0, 0)</span>' in client.get(page, headers=OWN).text
    batch = Store(out).read_batch()
    Store(out).write_batch(replace(batch, rubric=replace(batch.rubric, assignment=str(out / "gone.py"))))
    without = client.get(page, headers=OWN)
    assert without.status_code == 200 and "print(0, 0)" not in without.text


@pytest.mark.parametrize(
    ("form", "complaint"),
    [
        ({"subject": MANUAL, "points": "8", "version": "older"}, "Another version"),
        ({"subject": MANUAL, "why": "Good."}, "Enter the points too"),
        ({"subject": "item:nothing", "points": "1"}, "out of date"),
        ({"subject": "total", "points": "1"}, "Say why"),
        ({"subject": "patch", "source:hand.py": UNBUILDABLE.replace("\n", "\r\n")}, "Nothing was changed"),
        ({"subject": "patch", "source:../x.py": "1", "penalty": "1", "why": "."}, "Nothing was changed"),
        ({"subject": "patch", "source:hand.py": "1", "penalty": "1"}, "Say why"),
    ],
)
def test_a_refused_form_stores_nothing(post, out, form, complaint):
    answer = post(BROKEN, **form)
    assert answer.status_code == 400 and complaint in answer.text
    assert not read_marks(out).history


def test_a_flag_and_an_unreadable_file_are_settled_with_a_reason(post, session, out):
    store = Store(out)
    store.write_result(
        replace(store.read_result(HONEST), flags=(Flag("review", "peeks", verbatim("Peeks?")),))
    )
    assert post(HONEST, subject="flag:peeks").status_code == 400
    assert "Only a debug print." in post(HONEST, subject="flag:peeks", why="Only a debug print.").text
    assert load_grade(out, HONEST).flags == ()
    post(UNREADABLE, subject="total", points="0", why="No new file came.")
    session.publisher.finish()
    row = read_csv(out / "grades.csv")[UNREADABLE]
    assert (row["score"], row["notes"]) == ("0", "Final score set by ta1: No new file came.")


def test_an_outdated_mark_is_confirmed_for_the_present_version(post, out):
    mark = give(out, HONEST, 7.5, by="ta2", submission_sha256="older")
    post(HONEST, subject=MANUAL, seen=mark.id, keep=mark.id)
    grade = load_grade(out, HONEST)
    assert (grade.score, grade.flags) == (17.5, ())


def test_marking_goes_on_while_a_batch_holds_the_folder(post, session, out):
    with Store(out).lock():
        assert post(HONEST, subject=MANUAL, points="8").status_code == 200
    session.publisher.finish()
    assert read_csv(out / "grades.csv")[HONEST]["score"] == "18"


def test_equal_points_with_other_notes_count_and_are_flagged_until_one_is_kept(post, out):
    first = give(out, HONEST, 8, by="ta2", why="Clear.")
    answer = post(HONEST, subject=MANUAL, points="8", why="Short.")
    grade = load_grade(out, HONEST)
    assert (answer.headers["X-Saved"], grade.score) == ("conflict", 18)
    assert grade.awards["style.readable"].why == "Clear. Short."
    post(HONEST, subject=MANUAL, seen=f"{first.id} {answer.headers['X-Mark']}", keep=first.id)
    grade = load_grade(out, HONEST)
    assert (grade.awards["style.readable"], grade.flags) == (Award(8, "ta2", "Clear."), ())


def test_withdrawing_leaves_a_mark_that_was_not_seen(post, out):
    give(out, HONEST, 8)
    assert post(HONEST, subject=MANUAL, withdraw="").headers["X-Saved"] == "conflict"
    assert load_grade(out, HONEST).score == 18


def test_a_comment_from_a_page_drawn_before_a_patch_finds_its_line(post, out):
    patched = "# one\n# two\n" + RIGHT
    decide(out, BROKEN, "patch", Patch({"hand.py": UNBUILDABLE}, {"hand.py": patched}, 0))
    store = Store(out)
    store.write_result(replace(store.read_result(BROKEN), sources={"hand.py": patched}))
    post(BROKEN, text="Stale.", file="hand.py", line="4", digest=text_digest(UNBUILDABLE))
    post(BROKEN, text="Fresh.", file="hand.py", line="4")
    assert [each.place.line for each in load_grade(out, BROKEN).comments] == [6, 4]


def test_comments_without_a_digest_go_by_the_patch_of_their_time(out):
    patched = "# one\n" + RIGHT
    decide(out, BROKEN, "comment:before", Remark("Before.", Place("hand.py", 5)))
    decide(out, BROKEN, "patch", Patch({"hand.py": UNBUILDABLE}, {"hand.py": patched}, 0))
    decide(out, BROKEN, "comment:after", Remark("After.", Place("hand.py", 6)))
    store = Store(out)
    assert [each.place.line for each in load_grade(out, BROKEN).comments] == [5, 5]
    store.write_result(replace(store.read_result(BROKEN), sources={"hand.py": patched}))
    assert [each.place.line for each in load_grade(out, BROKEN).comments] == [6, 6]


def test_the_class_is_not_all_marked_while_an_absentee_has_no_score(client, post, out):
    for student_id in set(Store(out).student_ids()) - {ABSENT}:
        decide(out, student_id, "total", Points(10, 20), why="Set.")
    assert "1 of 10 left" in client.get(f"/token/students/{HONEST}/", headers=OWN).text
    assert "All marked" in post(ABSENT, subject="total", points="0", why="Nothing came.").text


def test_every_page_says_that_a_batch_is_unfinished(client, out):
    review, store = f"/token/students/{HONEST}/", Store(out)
    assert 'role="alert"' not in client.get(review, headers=OWN).text
    store.result_file(BROKEN).unlink()
    publish(out, "en")
    for page in (client.get(review, headers=OWN).text, store.index.read_text()):
        assert BROKEN in re.search('role="alert">(.*)</p>', page)[1]
    assert "not finished" in store.report_file(BROKEN).read_text()
    assert "not finished" not in store.report_file(HONEST).read_text()


def test_grading_the_other_version_keeps_its_lateness_and_applies_no_edited_rubric(tmp_path, run_grade):
    for inbox, source in (("first", ACE_LOW), ("second", RIGHT)):
        hand_in(tmp_path / inbox, LATE, {"hand.py": source})
    (tmp_path / "rubric.yaml").write_text(RUBRIC)
    (tmp_path / "roster.csv").write_text(f"id,submitted\n{LATE},2026-04-14 09:00\n")
    run_grade("batch", "first", "second", "--rubric", "rubric.yaml", "--roster", "roster.csv", code=0)
    (tmp_path / "rubric.yaml").write_text(RUBRIC.replace("penalty_a_day: 2", "penalty_a_day: 0.5"))
    session = Session(tmp_path / "graded", "ta1", "en")
    student = session.batch().students[LATE]
    other = next(each.sha256 for each in student.versions if each.sha256 != student.handin.sha256)
    form = {"version": student.handin.sha256, "subject": "choice:version", "chosen": other, "why": "Asked."}
    application(session, "token").test_client().post(f"/token/students/{LATE}/", data=form, headers=OWN)
    session.publisher.finish()
    grade = session.grades()[LATE]
    assert (grade.result.submission_sha256, [each.points for each in grade.penalties]) == (other, [4])


def test_mail_is_shown_to_the_ta_and_mail_without_work_needs_a_person(client, post, out):
    store, link = Store(out), verbatim("Only a link.")
    batch, mail = store.read_batch(), Mail("s@example.edu", "Homework", "I was <b>ill</b>.")
    received = {HONEST: tuple(replace(each, mail=mail) for each in batch.received[HONEST])}
    notices = tuple(Notice(each, mail, None, link, f"key{each}") for each in (ABSENT, "0016719999"))
    store.write_batch(replace(batch, received=batch.received | received, notices=notices))
    publish(out, "en")
    for student_id in (HONEST, ABSENT):
        assert "I was &lt;b&gt;ill" in client.get(f"/token/students/{student_id}/", headers=OWN).text
        assert "Only a link." not in store.report_file(student_id).read_text()
    assert store.index.read_text().count("Only a link.") == 2 and "0016719999" in store.index.read_text()
    post(ABSENT, subject=f"flag:mail:key{ABSENT}", why="Asked for the file.")
    assert load_grade(out, ABSENT).flags == ()


def test_a_newer_standard_is_offered_graded_charged_and_withdrawn(tmp_path, run_grade):
    hand_in(
        tmp_path / "inbox", HONEST, {"main.cpp": '#include <cstdio>\nint main() { auto n = "7"; puts(n); }\n'}
    )
    (tmp_path / "hw.yaml").write_text(
        "{format: 1, assignment: console, languages: [cpp], build: {standard: gnu++98}, items: {seven: 10},"
        " rules: {checks: {seven: {cases: [{input: '', output: '7'}]}}}}"
    )
    run_grade("batch", "inbox", "--rubric", "hw.yaml", code=0)
    session, page = Session(tmp_path / "graded", "ta1", "en"), f"/token/students/{HONEST}/"
    client, grade = application(session, "token").test_client(), session.grades()[HONEST]
    assert grade.score == 0 and concerns(grade)
    name, offered = re.search(
        r'name="(setting:\w+)" value="(.+?)"', client.get(page, headers=OWN).text
    ).groups()
    form = {"version": grade.result.submission_sha256, "subject": "settings"}
    saved = client.post(page, data={**form, name: offered, "penalty": "2", "why": "Once."}, headers=OWN)
    grade = session.grades()[HONEST]
    assert (grade.score, concerns(grade)) == (8, [])
    assert offered in session.store.report_file(HONEST).read_text()
    client.post(page, data={**form, "seen": saved.headers["X-Mark"], "withdraw": ""}, headers=OWN)
    session.publisher.finish()
    assert session.grades()[HONEST].score == 0
