"""`grade review` as a TA uses it: the real command, in Chromium."""

import re
import signal

import pytest

from grader.gradebook.final_grade import load_grade
from grader.gradebook.ledger import read_marks
from tests.gradebook import course
from tests.gradebook.course import BROKEN, HONEST, LATE, TWO_FILES, TWO_VERSIONS, WRONG, give, read_csv

expect = pytest.importorskip(
    "playwright.sync_api", reason="install Playwright: pip install playwright"
).expect
expect.set_options(timeout=120_000)


class Review:
    def __init__(self, process, page):
        self.process, self.page = process, page
        self.address = next(found[0] for line in process.stdout if (found := re.search(r"http://\S+", line)))

    def open(self, student_id):
        self.page.goto(f"{self.address}students/{student_id}/")
        return self.page

    def keys(self, *keys):
        for key in keys:
            self.page.keyboard.press(key)

    def shows_score(self, text):
        expect(self.page.locator("#score b")).to_have_text(text)

    def stop(self):
        self.process.send_signal(signal.SIGINT)
        assert self.process.wait(120) == 0, self.process.stderr.read()


@pytest.fixture
def review(chromium, out, start_grade):
    page, faults = chromium.new_page(viewport={"width": 1280, "height": 720}), []
    page.set_default_timeout(120_000)
    page.on("pageerror", faults.append)
    page.on("console", lambda message: "Failed to load" in message.text or faults.append(message.text))
    page.on("dialog", lambda dialog: (faults.append(dialog.type), dialog.accept()))
    yield Review(start_grade("review", "--by", "ta1"), page)
    page.close()
    assert not faults


def test_marking_and_commenting_need_only_the_keyboard(review, out):
    give(out, WRONG, 5, by="ta2")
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
    review.stop()
    rows = read_csv(out / "grades.csv")
    assert (rows[HONEST]["score"], rows[LATE]["score"]) == ("18", "15")
    assert "Name this &lt;b&gt;loop" in (out / "students" / HONEST / "report.html").read_text()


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
    page.get_by_text("Patch it so that it builds").click()
    page.locator("button.place").click()
    page.keyboard.type("for line in sys.stdin:")
    page.locator("[name=penalty]").fill("3")
    page.locator("#form-patch [name=why]").fill("A missing colon.")
    review.keys("Enter")
    review.shows_score("17")
    report = (out / "students" / BROKEN / "report.html").read_text()
    assert "+for line in sys.stdin:" in report and "A missing colon." in report
    assert read_csv(out / "grades.csv")[BROKEN]["penalty"] == "3"

    page.get_by_role("button", name="Withdraw").click()
    review.shows_score("10")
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


def test_a_mark_made_meanwhile_is_a_conflict_and_typing_is_never_lost(review, out):
    page = review.open(HONEST)
    give(out, HONEST, 6, by="ta2")
    review.keys("m", "9", "Enter")
    expect(page.locator(".ask")).to_contain_text("the marks of ta2, ta1 differ")
    review.shows_score("–")
    page.get_by_role("button", name="Keep").first.click()
    review.shows_score("16")

    review.stop()
    review.keys("c")
    page.keyboard.type("Well done.")
    review.keys("Enter")
    expect(page.locator(".refusal")).to_contain_text("not running")
    expect(page.locator("#composer textarea")).to_have_value("Well done.")
