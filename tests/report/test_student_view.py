"""Nothing that a student is given holds what is for the staff."""

import html
import io
import re
import zipfile
from pathlib import Path

import pytest
from msgspec.structs import replace

from grader.gradebook.grade import Award, Grade, Penalty
from grader.gradebook.student_view import feedback, student_view
from grader.gradescope.course import Settings
from grader.gradescope.results import results_of
from grader.model.findings import Finding, Flag, Listing, Place
from grader.model.messages import Message, verbatim
from grader.model.result import Hint
from grader.report.publish import zipped_reports
from grader.report.student import student_page
from grader.report.terminal import show_check
from tests.report import gallery
from tests.report.test_student_page import text_of

SECRET = "for-the-staff"
GRADESCOPE = Settings(visibility="visible", hidden_visibility="visible", games=0, locale="en")


def all_that_is_given(grade, capsys):
    """The page, the zip's page, the terminal, Gradescope's results and the LMS's feedback."""
    show_check(grade, Path("report.html"), "en")
    archive = zipfile.ZipFile(io.BytesIO(zipped_reports([grade], "en")))
    page = student_page(grade, "en")
    assert archive.read(archive.namelist()[0]).decode() == page
    texts = (
        html.unescape(re.sub("<[^>]*>", "", page)),
        capsys.readouterr().out,
        repr(results_of(grade, GRADESCOPE)),
        *(line.say() for line in feedback(grade)),
    )
    return " ".join(" ".join(texts).replace("`", "").split())


def hiding(result, hidden):
    items = tuple(replace(hidden, hidden=True) if item.id == hidden.id else item for item in result.items)
    return Grade(result=replace(result, items=items))


def words_of(item):
    """What explains an item, as the English texts of its messages."""
    messages = [item.rule, *(each for found in item.findings for each in (found.summary, found.mistake))]
    return {" ".join(message.say().replace("`", "").split()) for message in messages if message}


def test_a_real_failure_is_told_only_while_its_item_is_not_hidden(faulty_results, game, capsys):
    result = faulty_results(game)[0]
    failed = [item for item in result.items if item.outcome == "failed"]
    assert failed
    for item in failed:
        own = words_of(item) - {word for other in result.items if other != item for word in words_of(other)}
        shown = all_that_is_given(Grade(result=result), capsys)
        hidden = all_that_is_given(hiding(result, item), capsys)
        assert all(words in shown and words not in hidden for words in own)


def test_every_item_can_be_hidden(faulty_results, game):
    """Each in turn fails, and the sample game tells of it. The views are all drawn from `student_view`."""
    secret, sample_game = verbatim(SECRET), Listing(verbatim("A game"), SECRET)
    result = replace(faulty_results(game)[0], exhibits=(sample_game,))
    finding = Finding(secret, (sample_game,), secret, replay=SECRET)
    for item in result.items:
        for outcome in ("failed", "blocked"):
            lost = replace(item, outcome=outcome, rule=secret, cause=secret, findings=(finding,))
            assert SECRET not in repr(student_view(hiding(result, replace(lost, settings=(SECRET,)))))


def test_the_sample_game_is_shown_while_the_hidden_items_pass():
    result = gallery.result(exhibits=(Listing(verbatim("A game"), "Set 1"),))
    items = tuple(replace(item, hidden=item.outcome == "passed") for item in result.items)
    assert "Set 1" in text_of(Grade(result=replace(result, items=items)))
    assert "Set 1" not in text_of(Grade(result=result))


def test_flags_for_review_and_the_graders_own_errors_stay_with_the_staff(capsys):
    flags = (Flag("review", "code", verbatim(SECRET)),)
    flagged = Grade(result=gallery.result(flags=flags), flags=flags)
    assert SECRET not in all_that_is_given(flagged, capsys)
    failed = Grade(result=replace(gallery.not_graded("grader_error"), cause=verbatim(SECRET)))
    assert SECRET not in student_page(failed, "en")


@pytest.mark.parametrize(
    "stored",
    [
        "These versions differ: {files}. In a mapping table, give their times or `skip` all but one.",
        "Different files could each be {name}: {files}. Ask which one counts.",
        "{problem} Ask for a new .tar.gz of just the source files, as `grade pack` makes.",
    ],
)
def test_a_cause_stored_by_the_first_release_gives_no_advice_meant_for_a_ta(stored):
    cause = Message("{cause}", {"cause": Message(stored, dict.fromkeys(("name", "files", "problem"), "x"))})
    text = text_of(Grade(result=replace(gallery.not_graded("needs_review"), cause=cause)))
    assert "mapping" not in text and "Ask" not in text


def test_only_a_self_check_speaks_of_other_cases_and_replays_a_typed_path():
    final = Grade(result=gallery.result(public_cases=True), file="sample01_1234_5678_poker-1.tar.gz")
    assert "other cases" not in text_of(final) and "--against . " in text_of(final).replace("Copy", " ")
    check = replace(final, checked_path="hw3")
    assert "other cases" in text_of(check) and "--against hw3" in text_of(check)


@pytest.mark.parametrize(
    "changes",
    [
        {},
        {"total": Award(50, "ta1", "Agreed."), "penalties": (), "score": 50},
        {"total": Award(99.5, "ta1", "Agreed."), "penalties": (), "score": 99.5},
        {"penalties": (Penalty(100, verbatim("Late")),), "score": 0},
    ],
)
def test_the_lines_under_the_score_add_up_to_it(changes):
    grade = replace(gallery.marked(), **changes)
    ledger = re.search('<dl class="ledger">.*?</dl>', student_page(grade, "en"), re.DOTALL)[0]
    assert sum(float(each.replace("−", "-")) for each in re.findall("<dd>(.*?)</dd>", ledger)) == grade.score


def test_feedback_for_an_lms_has_every_note_and_reason():
    grade = replace(gallery.marked(), total=Award(50, "ta1", "Agreed."), excused=Award(5, "ta2", "Ill."))
    text = "\n".join(line.say() for line in feedback(grade))
    for expected in ("Clear names.", "On appeal.", "Agreed.", "Ill.", "A semicolon.", "poker.cpp:8: This"):
        assert expected in text


def hints_shown(hints, level, hidden=()):
    item = gallery.result().items[0]
    items = tuple(replace(item, id=name, hidden=name in hidden) for name in "abc")
    grade = Grade(result=gallery.result(items=items, hints=tuple(hints)), hints_allowed=level)
    return list(student_view(grade).result.hints)


def lines(*numbers):
    return tuple(Place("poker.cpp", number) for number in numbers)


def test_students_get_the_hints_that_the_rubric_allows():
    fix = Hint(("a",), lines(9), "a diff", score=90)
    hints = [fix, Hint(("a",), lines(1, 2), None), Hint(("b",), lines(9, 3, 4, 5), None, "draw")]
    assert hints_shown(hints, "none") == []
    assert hints_shown(hints, "lines") == [
        Hint(("a",), lines(9), None),
        Hint(("b",), lines(3, 4), None, "draw"),
    ]
    assert hints_shown(hints, "fixes") == [fix, Hint(("b",), lines(9, 3, 4), None, "draw")]


def test_hints_tell_nothing_of_hidden_items():
    hints = [Hint(("c",), lines(1), SECRET, SECRET, 95), Hint(("a", "c"), lines(2), "a diff", score=90)]
    assert hints_shown(hints, "fixes", hidden="c") == [Hint(("a",), lines(2), "a diff")]


@pytest.mark.parametrize(
    ("allowed", "has_line", "has_fix"),
    [("none", False, False), ("lines", True, False), ("fixes", True, True)],
)
def test_every_view_shows_the_hints_that_the_rubric_allows(allowed, has_line, has_fix, capsys):
    result = gallery.result(sources={"a.py": "x = 1\nwrong = '<b>'\n"})
    item = next(item.id for item in result.items if item.outcome == "failed" and not item.hidden)
    fix = "--- a.py\n+++ a.py\n@@ -2 +2 @@\n-wrong = '<b>'\n+mended = '<i>'\n"
    result = replace(result, hints=(Hint((item,), (Place("a.py", 2),), fix),))
    grade = Grade(result=result, hints_allowed=allowed)
    show_check(grade, Path("report.html"), "en")
    page = html.unescape(re.sub("<[^>]*>", "", student_page(grade, "en")))
    gradescope = "".join(test.output for test in results_of(grade, GRADESCOPE).tests)
    for text in (capsys.readouterr().out, page, gradescope):
        assert ("mended = '<i>'" in text) == has_fix
        assert ("The mistake may be on this line" in text) == (has_line and not has_fix)
        assert (re.search(r"a\.py:2:? ?wrong = '<b>'|-wrong = '<b>'", text) is not None) == has_line
