"""`grade review` as a TA uses it: in Chromium."""

import re
import signal
from threading import Thread

import pytest

from grader.gradebook.final_grade import load_grade
from grader.gradebook.ledger import read_marks
from grader.gradebook.marks import Points
from grader.report.student import student_page
from grader.review.server import listen
from grader.review.session import Session
from tests.gradebook import course
from tests.gradebook.course import (
    BROKEN,
    HONEST,
    LATE,
    MANUAL,
    TWO_FILES,
    TWO_VERSIONS,
    WRONG,
    decide,
    give,
    read_csv,
)

expect = pytest.importorskip(
    "playwright.sync_api", reason="install Playwright: pip install playwright"
).expect
expect.set_options(timeout=120_000)


class Tab:
    def __init__(self, page, address):
        self.page, self.address = page, address

    def open(self, student_id):
        self.page.goto(f"{self.address}students/{student_id}/")
        return self.page

    def keys(self, *keys):
        for key in keys:
            self.page.keyboard.press(key)

    def shows_score(self, text):
        expect(self.page.locator("#score b")).to_have_text(text)

    def comment(self, line, text):
        self.page.locator(f"#f0-L{line} > a").click()
        self.page.keyboard.type(text)
        self.keys("Enter")
        expect(self.page.locator(f"#f0-L{line} + .note")).to_contain_text(text)

    def hold_answers(self):
        """Returns the list of requests that wait. `continue_()` lets one through."""
        held = []
        self.page.route("**/students/*/", lambda route: held.append(route), times=1)
        return held


@pytest.fixture
def new_tab(chromium):
    context, faults = chromium.new_context(viewport={"width": 1280, "height": 720}), []
    context.set_default_timeout(120_000)

    def open_tab(address):
        page = context.new_page()
        page.on("pageerror", faults.append)
        page.on("console", lambda message: "Failed to load" in message.text or faults.append(message.text))
        page.on("dialog", lambda dialog: (faults.append(dialog.type), dialog.accept()))
        return Tab(page, address)

    yield open_tab
    context.close()
    assert not faults


@pytest.fixture
def review(out, new_tab):
    """A tab of ta1's. The server runs in this process, which spares starting the command."""
    session = Session(out, "ta1", "en")
    server, address = listen(session, 0)
    Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
    yield new_tab(address)
    server.shutdown()
    session.publisher.finish()


def in_force(out, student_id):
    marks = read_marks(out).of(student_id).get(MANUAL, [])
    return [(mark.by, mark.decision.points, mark.why) for mark in marks]


def test_marking_and_commenting_need_only_the_keyboard(start_grade, new_tab, out):
    give(out, WRONG, 5, by="ta2")
    command = start_grade("review", "--by", "ta1")
    review = new_tab(next(found[0] for line in command.stdout if (found := re.search(r"http://\S+", line))))
    page = review.page
    page.goto(review.address)
    expect(page.locator("h1")).to_contain_text(HONEST)
    expect(page.locator("#tab-source")).to_contain_text("</pre><script>alert(1)</script>")

    review.keys("j", "j", "j", "j", "c")
    page.keyboard.type("Name this <b>loop</b>.")
    review.keys("Enter")
    expect(page.locator("#f0-L4 + .note")).to_have_text("ta1 Name this <b>loop</b>.")
    review.keys("m", "8", "Shift+Enter")
    page.wait_for_url(f"**/{LATE}/")  # past the one that ta2 marked

    review.keys("j", "1")
    expect(page.locator("#f0-L1 + .note")).to_contain_text("Name this")
    review.keys("e")
    page.keyboard.type(" Please.")
    review.keys("Enter")
    expect(page.locator("#f0-L1 + .note")).to_contain_text("Please.")
    review.keys("x")
    expect(page.locator(".note")).to_have_count(0)
    review.keys("Shift+C")
    page.keyboard.type("loop")
    review.keys("Tab", "Enter")
    expect(page.locator("form.comment")).to_contain_text("Name this <b>loop</b>.")

    review.keys("m", "9", "Escape", "/")  # typed and left, never entered
    page.keyboard.type("sample 01")
    review.keys("Enter")
    page.wait_for_url(f"**/{HONEST}/")
    review.shows_score("18")
    command.send_signal(signal.SIGINT)
    assert command.wait(120) == 0, command.stderr.read()
    rows = read_csv(out / "grades.csv")
    assert (rows[HONEST]["score"], rows[LATE]["score"]) == ("18", "15")
    assert "Name this &lt;b&gt;loop" in (out / "students" / HONEST / "report.html").read_text()

    review.keys("c")
    page.keyboard.type("Well done.")
    review.keys("Enter")
    expect(page.locator(".refusal")).to_contain_text("not running")
    expect(page.locator("#composer textarea")).to_have_value("Well done.")


def test_a_refused_mark_stays_on_the_page_and_an_override_needs_a_reason(review, out):
    page = review.open(WRONG)
    review.keys("m", "1", "1", "Shift+Enter")
    expect(page.locator(".refusal")).to_have_text("“11” is not a number from 0 to 10.")
    assert WRONG in page.url and not read_marks(out).history
    review.keys("m", "7", "Enter")
    review.shows_score("12")

    page.get_by_role("tab", name="Override").click()
    form = page.locator("[id='form-item:hand.highest']")
    form.locator("[name=points]").fill("4")
    review.keys("Enter")
    expect(form.locator(".refusal")).to_contain_text("Say why")
    form.locator("[name=why]").fill("The handout was unclear.")
    review.keys("Enter")
    review.shows_score("16")
    award = load_grade(out, WRONG).awards["hand.highest"]
    assert (award.by, award.why) == ("ta1", "The handout was unclear.")
    form.locator("[name=points]").fill("")
    review.keys("Enter")
    review.shows_score("12")


def test_a_patch_regrades_the_student_and_can_be_withdrawn(review, out):
    give(out, BROKEN, 10)
    page = review.open(BROKEN)
    page.get_by_role("tab", name="Source").click()
    review.comment(6, "Prints both.")
    page.get_by_role("tab", name="Findings").click()
    page.get_by_text("Patch it so that it builds").click()
    page.locator("button.place").click()
    page.keyboard.type("# mended\nfor line in sys.stdin:")
    page.locator("[name=penalty]").fill("3")
    page.locator("#form-patch [name=why]").fill("A missing colon.")
    review.keys("Enter")
    review.shows_score("17")
    report = (out / "students" / BROKEN / "report.html").read_text()
    assert "+for line in sys.stdin:" in report and "A missing colon." in report
    assert read_csv(out / "grades.csv")[BROKEN]["penalty"] == "3"
    expect(page.locator("#f0-L7 + .note")).to_contain_text("Prints both.")

    page.get_by_role("button", name="Withdraw").click()
    review.shows_score("10")
    expect(page.locator("#f0-L6 + .note")).to_contain_text("Prints both.")
    assert load_grade(out, BROKEN).result.sources == {"hand.py": course.UNBUILDABLE}


def test_a_ta_chooses_among_files_and_among_versions(review, out):
    page = review.open(TWO_FILES)
    expect(page.locator("#tab-findings .added")).to_contain_text("1 if 1 in ranks")
    page.get_by_label("b/hand.py").check()
    page.locator(".ask [name=why]").fill("The student said so.")
    review.keys("Enter")
    expect(page.locator("header .tag")).to_have_text("Graded")
    assert load_grade(out, TWO_FILES).result.sources == {"hand.py": course.RIGHT}

    review.open(TWO_VERSIONS)
    page.get_by_label("second/").check()
    page.locator(".ask [name=why]").fill("The later mail.")
    review.keys("Enter")
    expect(page.locator("header .tag")).to_have_text("Graded")
    assert load_grade(out, TWO_VERSIONS).result.sources == {"hand.py": course.RIGHT}


def test_a_mark_made_meanwhile_is_a_conflict_and_keeps_its_author_when_kept(review, out):
    page = review.open(HONEST)
    give(out, HONEST, 6, by="ta2")
    review.keys("m", "9", "Enter")
    expect(page.locator(".ask")).to_contain_text("the marks of ta2, ta1 differ")
    review.shows_score("–")
    page.get_by_role("button", name="Keep").first.click()
    review.shows_score("16")
    report = student_page(load_grade(out, HONEST), "en")
    assert "Marked by ta2." in report and "ta1" not in report
    expect(page.locator("#tab-history")).to_contain_text("ta1 kept the mark of ta2")


def test_two_tabs_under_one_name_conflict_and_the_page_stays(review, new_tab, out):
    other = new_tab(review.address)
    review.open(HONEST), other.open(HONEST)
    other.keys("m", "6", "Enter")
    other.shows_score("16")
    review.keys("m", "9", "Shift+Enter")
    expect(review.page.get_by_role("button", name="Keep")).to_have_count(2)
    expect(review.page.locator("#toast")).to_contain_text("keep one")
    assert in_force(out, HONEST) == [("ta1", 6, ""), ("ta1", 9, "")] and HONEST in review.page.url


def test_a_mark_corrected_before_the_first_answer_is_no_conflict(review, out):
    review.open(HONEST)
    held = review.hold_answers()
    review.keys("m", "6", "Enter", "m", "9", "Enter")
    held.pop().continue_()
    review.shows_score("19")
    assert in_force(out, HONEST) == [("ta1", 9, "")]


def test_points_typed_before_a_comment_is_saved_replace_no_mark_that_came_meanwhile(review, out):
    page = review.open(HONEST)
    review.keys("m", "9")
    give(out, HONEST, 6, by="ta2", why="Terse.")
    review.comment(4, "A loop.")
    page.locator(".manual button").click()
    expect(page.get_by_role("button", name="Keep")).to_have_count(2)
    assert in_force(out, HONEST) == [("ta2", 6, "Terse."), ("ta1", 9, "")]


def test_equal_points_keep_the_note_of_the_first(review, out):
    page = review.open(HONEST)
    give(out, HONEST, 9, by="ta2", why="Clear names.")
    review.keys("m", "9", "Enter")
    review.shows_score("19")
    expect(page.locator("#toast")).to_contain_text("meanwhile")
    expect(page.locator(".manual [name=why]")).to_have_value("Clear names.")
    assert "Marked by ta2, ta1. Clear names." in student_page(load_grade(out, HONEST), "en")


def test_editing_a_comment_keeps_the_one_being_typed(review, out):
    page = review.open(HONEST)
    review.comment(1, "First.")
    page.locator("#f0-L5 > a").click()
    page.keyboard.type("Half a")
    page.get_by_role("button", name="Edit").click()
    page.keyboard.type(" Edited.")
    review.keys("Enter")
    expect(page.locator("#f0-L1 + .note")).to_contain_text("Edited.")
    page.keyboard.type(" thought.")
    review.keys("Enter")
    expect(page.locator("#f0-L5 + .note")).to_contain_text("Half a thought.")
    comments = [(each.place.line, each.text) for each in load_grade(out, HONEST).comments]
    assert comments == [(1, "First. Edited."), (5, "Half a thought.")]


def test_composing_korean_fires_no_shortcut_and_outlasts_an_answer(review, out):
    page = review.open(HONEST)
    keyboard, held = page.context.new_cdp_session(page), review.hold_answers()
    review.keys("m", "9", "Enter", "Shift+C")
    keyboard.send("Input.imeSetComposition", {"text": "하", "selectionStart": 1, "selectionEnd": 1})
    with page.expect_response("**/students/*/"):
        held.pop().continue_()
    keyboard.send("Input.imeSetComposition", {"text": "한", "selectionStart": 1, "selectionEnd": 1})
    enter = {"type": "rawKeyDown", "key": "Enter", "code": "Enter"}
    keyboard.send("Input.dispatchKeyEvent", {**enter, "windowsVirtualKeyCode": 229})
    keyboard.send("Input.insertText", {"text": "한"})
    keyboard.send("Input.dispatchKeyEvent", {**enter, "windowsVirtualKeyCode": 13})  # a Mac sends it twice
    review.shows_score("19")
    escape = {"type": "rawKeyDown", "key": "Escape", "code": "Escape", "windowsVirtualKeyCode": 229}
    keyboard.send("Input.dispatchKeyEvent", escape)  # as Safari does, after the composition has ended
    expect(page.locator("#composer textarea")).to_be_focused()
    expect(page.locator("#composer textarea")).to_have_value("한")
    assert not load_grade(out, HONEST).comments
    review.keys("Enter")
    expect(page.locator("form.comment .typed")).to_have_text("한")


def test_excused_lateness_leaves_the_total_free_and_a_final_score_does_not(review, out):
    page = review.open(LATE)
    page.locator("#form-late [name=why]").fill("Ill.")
    page.get_by_role("button", name="Excuse lateness").click()
    expect(page.locator("#form-late")).to_contain_text("excused by ta1: Ill.")
    review.keys("m", "7", "Enter")
    review.shows_score("17")
    page.locator("#form-late").get_by_role("button", name="Withdraw").click()
    review.shows_score("13")

    decide(out, LATE, "total", Points(11, 20, 10), why="Agreed.")
    review.keys("m", "8", "Enter")
    expect(page.locator("#toast")).to_contain_text("does not count")
    expect(page.locator("#marks .unused")).to_be_visible()
    review.shows_score("11")


def test_two_keys_find_and_apply_a_patch_for_a_build_failure(review, out):
    page = review.open(BROKEN)
    review.keys("p")  # there is none yet
    review.keys("h")
    expect(page.locator("#form-ready")).to_contain_text("With this change it builds, and scores 10 / 10.")
    expect(page.locator("#form-ready .added")).to_have_text("+for line in sys.stdin:")
    assert load_grade(out, BROKEN).result.auto_score == 0
    page.locator("#form-ready [name=penalty]").fill("2")
    review.keys("Escape", "p")
    expect(page.locator("header .tag.graded")).to_be_visible()
    grade = load_grade(out, BROKEN)
    assert (grade.result.auto_score, grade.patch.penalty) == (10, 2)
    expect(page.locator("#form-ready")).to_have_count(0)
