"""The pages as a browser shows them. Any request, dialog or console error fails the test that caused it."""

import shlex

import pytest
from msgspec.structs import replace

from grader.gradebook.grade import Grade
from grader.report.publish import publish
from grader.report.student import student_page
from tests.report import gallery

PHONE = {"width": 320, "height": 640}
COPIED = {"a.cpp": "".join(f"int f{n}(int a) {{ return a * {n}; }} // <img src=x>\n" for n in range(40))}
ODD_ID = "no id #1 100%?"
LOW_CONTRAST = """() => {
  const channels = (colour) => colour.match(/[\\d.]+/g).map(Number);
  const linear = (c) => (c <= 10 ? c / 3294 : ((c / 255 + 0.055) / 1.055) ** 2.4);
  const light = ([r, g, b]) => 0.2126 * linear(r) + 0.7152 * linear(g) + 0.0722 * linear(b) + 0.05;
  const behind = (e) => {
    const colour = channels(getComputedStyle(e).backgroundColor);
    return colour[3] === 0 ? behind(e.parentElement) : colour;
  };
  const ratio = (e) => light(channels(getComputedStyle(e).color)) / light(behind(e));
  return [...document.querySelectorAll("body *:not(script, .empty, .down *)")]
    .filter((e) => [...e.childNodes].some((n) => n.nodeType === 3 && n.data.trim()))
    .filter((e) => Math.max(ratio(e), 1 / ratio(e)) < 4.5)
    .map((e) => e.outerHTML);
}"""


@pytest.fixture(scope="module")
def tab(chromium):
    page, faults = chromium.new_page(permissions=["clipboard-read", "clipboard-write"]), []
    page.on("console", lambda message: faults.append(message.text))
    page.on("pageerror", faults.append)
    page.on("dialog", lambda dialog: (faults.append(dialog.message), dialog.dismiss()))
    page.on("request", lambda request: request.is_navigation_request() or faults.append(request.url))
    return page, faults


@pytest.fixture
def visit(tab):
    page, faults = tab
    faults.clear()

    def go(file, viewport=None, scheme="light"):
        page.set_viewport_size(viewport or {"width": 1100, "height": 800})
        page.emulate_media(media="screen", color_scheme=scheme)
        page.goto(file.as_uri())
        return page

    yield go
    assert faults == []


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    root = tmp_path_factory.mktemp("site")
    results = [gallery.classmate(number) for number in range(1, 21)]
    results[0] = replace(results[0], sources=COPIED)
    results.append(gallery.poisoned(gallery.result(ODD_ID, sources=COPIED), " " + gallery.HOSTILE + ".cpp"))
    names = {result.student_id: f"Sample {n:02}" for n, result in enumerate(results[:-1], 1)}
    pages = {
        "marked": gallery.marked(),
        "unbuilt": Grade(result=gallery.not_graded("build_failed")),
        "hostile": gallery.poisoned(gallery.marked()),
        "long": gallery.poisoned(gallery.marked(), "W" * 150),
    }
    for locale in ("en", "ko"):
        gallery.write_class(root / locale, results, {**names, "20230001": gallery.HOSTILE})
        publish(root / locale, locale)
        for name, grade in pages.items():
            (root / locale / f"{name}.html").write_text(student_page(grade, locale), encoding="utf-8")
    return root


def column(page, index):
    return page.locator(f"#students tbody tr:visible > :nth-child({index})").all_inner_texts()


@pytest.mark.parametrize("locale", ["en", "ko"])
@pytest.mark.parametrize("name", ["marked", "unbuilt", "hostile", "long", "index", "similarity"])
def test_fits_a_phone_and_makes_no_element_of_anyones_text(visit, site, locale, name):
    page = visit(site / locale / f"{name}.html", PHONE)
    page.evaluate("document.querySelectorAll('details').forEach((fold) => (fold.open = true))")
    assert page.evaluate("document.documentElement.scrollWidth") <= PHONE["width"]
    assert page.evaluate("[document.images.length, document.scripts.length]") == [0, 1]
    if name in ("hostile", "index", "similarity"):
        assert "<img src=x onerror=alert(1)>{{7*7}}{0}" in page.inner_text("main")


@pytest.mark.parametrize("scheme", ["light", "dark"])
@pytest.mark.parametrize("name", ["marked", "unbuilt", "index"])
def test_text_has_the_contrast_that_wcag_asks(visit, site, name, scheme):
    assert visit(site / "en" / f"{name}.html", scheme=scheme).evaluate(LOW_CONTRAST) == []


def test_cards_and_wrong_fields_have_names_for_a_screen_reader(visit, site):
    page = visit(site / "en" / "marked.html")
    assert page.get_by_role("img", name="A of spades, marked").count() == 1
    assert page.get_by_role("img", name="10 of hearts, face down").count() == 1
    wrong = page.get_by_role("row").filter(has=page.get_by_role("img", name="wrong"))
    assert wrong.get_by_role("rowheader").all_inner_texts() == ["name", "num"]
    assert page.locator(".grid .marked").count() == 3


def test_the_replay_command_is_copied_whole(visit, site):
    page = visit(site / "en" / "marked.html")
    page.get_by_role("button", name="Copy").click()
    page.get_by_role("button", name="Copied").wait_for()
    assert gallery.REPLAY in shlex.split(page.evaluate("navigator.clipboard.readText()"))


def test_links_open_what_is_folded(visit, site):
    page = visit(site / "en" / "marked.html")
    page.locator(".file summary").first.click()
    page.get_by_role("link", name="poker.cpp:8").first.click()
    assert "held[1] = held[14]" in page.wait_for_selector(".line:target").inner_text()
    page.locator(".sections").get_by_text("Shuffle").click()
    page.get_by_text("The deck is 52 distinct cards").wait_for()


def test_printing_unfolds_every_item_and_then_folds_them_again(visit, site):
    page = visit(site / "en" / "marked.html")
    folded = "document.querySelectorAll('.items details:not([open])').length"
    page.evaluate(f"addEventListener('beforeprint', () => (window.foldedInPrint = {folded}))")
    assert page.pdf().startswith(b"%PDF")
    assert page.evaluate(f"[window.foldedInPrint, {folded}]") == [0, 3]


def test_scores_sort_as_numbers_with_blanks_last(visit, site):
    page = visit(site / "en" / "index.html")
    for descending in (False, True):
        page.get_by_role("button", name="Automatic").click()
        *scores, first_blank, second_blank = column(page, 3)
        assert scores == sorted(scores, key=float, reverse=descending)
        assert first_blank == second_blank == "–"
    assert page.locator("[aria-sort=descending]").inner_text() == "Automatic"


def test_the_table_narrows_by_search_and_by_link(visit, site):
    page = visit(site / "en" / "index.html")
    page.get_by_role("searchbox").fill("SAMPLE 17")
    assert column(page, 1) == ["20230017"]
    assert page.locator("output").inner_text() == "1 / 21"
    page.get_by_role("link", name="Waiting for a TA").click()
    assert column(page, 1) == ["20230010"]
    page.get_by_role("combobox").select_option("unknown")
    assert column(page, 1) == [ODD_ID]
    page.locator("#students").get_by_role("link", name=ODD_ID).click()
    page.get_by_role("heading", name=ODD_ID).wait_for()


def test_back_keeps_the_sort_also_after_a_link_within_the_page(visit, site):
    page = visit(site / "en" / "index.html")
    page.get_by_role("button", name="Automatic").dblclick()
    page.get_by_role("link", name="All students").click()
    order = column(page, 1)
    page.locator("#students").get_by_role("link", name="20230002").click()
    page.get_by_role("heading", name="20230002").wait_for()
    page.go_back()
    assert column(page, 1) == order != sorted(order)
    assert page.locator("[aria-sort=descending]").inner_text() == "Automatic"


def test_similar_lines_stay_level_and_both_ids_stay_in_view(visit, tmp_path):
    lines = [f"int f{n}(int a) {{ return a * {n}; }}" for n in range(80)]
    copy = [*lines[:30], "// " + "a long remark " * 30, "", *lines[30:]]
    works = (("20230001", lines), ("20230002", copy))
    gallery.write_class(
        tmp_path, [gallery.result(id, sources={"a.cpp": "\n".join(text)}) for id, text in works]
    )
    publish(tmp_path, "en")
    page = visit(tmp_path / "similarity.html")
    left, right = page.locator(".matched", has_text="f70(").all()
    left.scroll_into_view_if_needed()
    assert left.bounding_box()["y"] == right.bounding_box()["y"]
    assert [side.locator("> span").inner_text() for side in (left, right)] == ["73", "71"]
    header = page.locator(".passage header")
    assert header.bounding_box()["y"] == 0
    assert header.locator("b").all_inner_texts() == ["20230002", "20230001"]
    assert page.locator(".matched", has_text="a long remark").count() == 0
