import html
import re
import shlex
from itertools import count

import pytest
from msgspec.structs import replace

from grader.gradebook.grade import Award, Comment, Grade
from grader.model.errors import UsageError
from grader.model.findings import Finding, Flag, Place
from grader.model.messages import msg, verbatim
from grader.report import source
from grader.report.environment import environment
from grader.report.exhibits import MOST_LINES, side_by_side
from grader.report.locales import choose_locale
from grader.report.scores import HEADLINE_CODES, replay_command
from grader.report.student import student_page
from grader.report.text import number
from tests.report import gallery


def untagged(markup):
    return html.unescape(re.sub("<[^>]*>", "", markup))


def text_of(grade, locale="en"):
    body = re.search("<body>(.*)<script>", student_page(grade, locale), re.DOTALL)[1]
    return " ".join(untagged(body.replace("</dt>", " ")).split())


def test_a_marked_report_adds_up_and_tells_who_did_what():
    text = text_of(gallery.marked())
    for expected in (
        "Final score 68.5 / 100 Automatic score 65.5 Changes by a TA +2 Marked by a TA +8 One day late −5",
        "Changed from 0 to 2 by ta2. On appeal.",
        "Marked by ta1. Clear names.",
        "Compiler: g++ 4.8.5",
        "The rule A-2-3-4-5 is no straight",
        "Likely mistake A-2-3-4-5 is being counted as a straight.",
        "+ return 0;",
        "RepairedThe archive is a zip file.",
    ):
        assert expected in text
    assert text.index("What to fix") < text.index("Score by item") < text.index("Your source")
    assert text.count("show_result crashed") == 1
    assert "Public cases only" not in text


def test_neither_the_seed_nor_a_hidden_items_details_are_in_the_file():
    page = student_page(gallery.marked(), "en")
    assert gallery.SEED not in page
    assert "secret" not in page
    assert "Flushes hand.flush 0 / 2.5 The course keeps the details" in text_of(gallery.marked())


def test_a_self_check_says_what_it_ran_and_what_is_pending():
    text = text_of(Grade(result=gallery.result(public_cases=True), checked_path=".", max_score=100))
    assert "Automatic score 65.5 / 90 Not marked yet up to 10" in text
    assert "Public cases only" in text
    assert "Final score" not in text


@pytest.mark.parametrize("status", ["needs_review", "grader_error", "unreadable", "missing"])
def test_no_score_is_not_shown_as_zero(status):
    text = text_of(Grade(result=gallery.not_graded(status), max_score=100))
    assert ("poker.cpp does not compile." in text) == (status != "grader_error")
    assert "0 / " not in text


def test_a_build_failure_leads_with_the_hint_and_marks_the_line():
    text = text_of(Grade(result=gallery.not_graded("build_failed"), max_score=100))
    assert "0 / 90" in text
    assert text.index("Write NULL") < text.index("Score by item")
    assert "{false}; 'nullptr' was not declared" in text


def test_a_score_set_by_a_person_says_so():
    grade = Grade(
        result=gallery.not_graded("missing"), total=Award(0, "ta1", "Absent."), score=0, max_score=100
    )
    assert "Final score 0 / 100 Set by ta1. Absent." in text_of(grade)


def test_every_link_lands_even_when_a_place_is_not_in_the_source():
    astray = tuple(Comment("?", "ta1", place) for place in (Place("poker.cpp", 99), Place("gone.h", 1)))
    for grade in (
        replace(gallery.marked(), comments=astray),
        Grade(result=gallery.not_graded("build_failed")),
    ):
        page = student_page(grade, "en")
        ids = re.findall(r' id="([^"]+)"', page)
        assert len(ids) == len(set(ids))
        assert set(re.findall(r'href="#([^"]+)"', page)) <= set(ids)


def test_korean():
    assert "최종 점수 68.5 / 100" in text_of(gallery.marked(), "ko")
    assert '<html lang="ko">' in student_page(gallery.marked(), "ko")


def test_backquotes_make_code_of_our_words_only():
    message = msg("Call `draw` on {hand}", hand=msg("{name}", name="`<b>`{x}"))
    shown = environment("en").from_string("{{ message }}").render(message=message)
    assert shown == "Call <code>draw</code> on `&lt;b&gt;`{x}"


def test_the_replay_command_survives_a_shell():
    command = replay_command(gallery.marked(), Finding(msg(""), replay=gallery.REPLAY))
    flags = ["--rubric", "my rubric.yaml", "--case", gallery.REPLAY, "--against", "."]
    assert shlex.split(command) == ["grade", "play", *flags]


@pytest.mark.parametrize("file", ["a.cpp", "a.H", "a.py", "a.js", "A.java", "notes.unknown"])
def test_highlighting_keeps_every_line_and_its_number(file):
    lines = source.highlighted(file, '\n\n/* a\r\n<b> */ "\f&\n\treturn 1 # 끝')
    assert [untagged(line) for line in lines] == ["", "", "/* a", '<b> */ "␌&', "\treturn 1 # 끝"]
    assert all(line.count("<span") == line.count("</span>") for line in lines)
    assert ("<span" in "".join(lines)) == (file != "notes.unknown")


@pytest.mark.parametrize(
    ("text", "spans"),
    [
        ("#include <a/b.h> // x", [("p", "#include <a/b.h> "), ("c", "// x")]),
        ("int A::f(A a) const { if (b) {", [("t", "int"), ("f", "f"), ("k", "const"), ("k", "if")]),
        ("integer = f(x2) / 1.5f;", [("n", "1.5f")]),
        ('\'"\' + "// \\" if" /* \'a */', [("s", "'\"'"), ("s", '"// \\" if"'), ("c", "/* 'a */")]),
        ('struct 카드; R"x(")x" do', [("k", "struct"), ("f", "카드"), ("s", 'R"x(")x"'), ("k", "do")]),
    ],
)
def test_cpp_is_coloured(text, spans):
    (line,) = source.highlighted("a.cpp", text)
    found = re.findall('<span class="(.)">(.*?)</span>', line)
    assert [(style, untagged(piece)) for style, piece in found] == spans


def test_highlighting_that_runs_out_of_time_leaves_the_rest_plain(monkeypatch):
    monkeypatch.setattr(source, "thread_time", count(step=0.4).__next__)
    lines = source.highlighted("a.cpp", "return a<1;\n" * 100)
    assert [untagged(line) for line in lines] == ["return a<1;"] * 100
    assert "<span" in lines[0] and "<span" not in lines[-1]


@pytest.mark.parametrize("flip", [False, True])
def test_a_diff_pairs_like_lines_and_marks_the_word(flip):
    texts = ["cards: S2\nWinner: seat 0\nbye\n", "Winner: seat 1\n"]
    rows = side_by_side(*(texts[::-1] if flip else texts)).runs[0].rows
    shorter = [row.expected if flip else row.observed for row in rows]
    assert shorter == [None, (("Winner: seat ", False), ("1", True)), None]


def test_a_long_diff_is_shown_around_its_first_difference():
    lines = [f"line {n}" for n in range(5000)]
    diff = side_by_side("\n".join(lines), "\n".join([*lines[:3000], "other", *lines[3001:]]))
    rows = [row for run in diff.runs for row in run.rows]
    assert [row.observed for row in rows if not row.same] == [(("other", True),)]
    assert (len(rows), diff.skipped_before + diff.skipped_after) == (MOST_LINES, 5000 - MOST_LINES)


def test_a_diff_does_not_call_other_line_ends_no_difference():
    assert side_by_side("a\n", "a\r\n").agreement.say() == "Only the line ends differ."
    assert side_by_side("a\n", "a\n").agreement.say() == "No difference."


def test_numbers():
    assert [number(n) for n in (None, 0, -0.001, 100, 2.5, 0.1 + 0.2)] == ["–", "0", "0", "100", "2.5", "0.3"]


def test_the_locale_is_the_flags_then_the_rubrics_then_the_systems(monkeypatch):
    monkeypatch.setenv("LC_ALL", "")
    monkeypatch.delenv("LC_MESSAGES", raising=False)
    monkeypatch.setenv("LANG", "ko_KR.UTF-8")
    assert [choose_locale("EN", "ko"), choose_locale(None, "en"), choose_locale()] == ["en", "en", "ko"]
    monkeypatch.setenv("LC_ALL", "fr_FR")
    assert choose_locale() == "en"
    with pytest.raises(UsageError, match=r"'fr'.*en or ko"):
        choose_locale("fr")


def test_partial_credit_is_told_from_a_failure():
    assert "Part" not in text_of(Grade(result=gallery.result()))
    items = tuple(replace(item, points=2) if item.id == "hand.straight" else item for item in gallery.items())
    text = text_of(Grade(result=gallery.result(items=items)))
    assert "2 / 3 Partial credit" in text and "Straights · Partly right 2 / 3" in text


@pytest.mark.parametrize("code", HEADLINE_CODES)
def test_what_explains_the_score_comes_before_it_and_only_once(code):
    text = text_of(replace(gallery.marked(), flags=(Flag("warning", code, verbatim("Read this.")),)))
    assert text.count("Read this.") == 1 and text.index("Read this.") < text.index("Final score")


def test_an_item_that_is_not_charged_again_says_why():
    forgiven = gallery.item("hand.top", 2, "Top", cause=verbatim("Charged under hand.straight."))
    assert "Charged under hand.straight." in text_of(Grade(result=gallery.result(items=(forgiven,))))
