import shlex
from pathlib import Path

import pytest
from msgspec.structs import replace

from grader.gradebook.grade import Grade
from grader.model.findings import Diff
from grader.model.messages import verbatim
from grader.report import terminal
from grader.report.progress import progress
from tests.report import gallery

PAGE = Path("graded/report.html")


@pytest.fixture(autouse=True)
def plain_terminal(monkeypatch):
    monkeypatch.setenv("COLUMNS", "80")
    for name in ("FORCE_COLOR", "TTY_COMPATIBLE"):
        monkeypatch.delenv(name, raising=False)


def words(capsys):
    return " ".join(capsys.readouterr().out.split())


def test_the_self_check_explains_each_failure(capsys):
    terminal.show_check(Grade(result=gallery.result(public_cases=True)), PAGE, "en")
    shown = words(capsys)
    for expected in (
        "✗ Straights hand.straight 0 / 3 Rule: A-2-3-4-5 is no straight",
        "Likely mistake: A-2-3-4-5 is being counted",
        "[♠A] [♦2] ♥3 ♣4 ♠5 ♦K (♥10)",
        "name TOP STRAIGHT ✗ num 14 1 ✗ shape SPADE SPADE",
        "│ O │[X]│ . │",
        "- Winner: Player 0 (Two Pair) + Winner: Player 1",
        "showdown.winner, showdown.suits",
        "Automatic score: 65.5 / 90 Public cases only.",
        "Compiler: g++ 4.8.5 Full report: graded/report.html",
    ):
        assert expected in shown
    assert "secret" not in shown


def test_a_replay_command_is_never_wrapped(capsys):
    terminal.show_check(gallery.marked(), PAGE, "ko")
    [command] = [line for line in capsys.readouterr().out.splitlines() if "grade play" in line]
    assert gallery.REPLAY in shlex.split(command)


def test_many_failures_do_not_flood_the_screen(capsys):
    many = tuple(replace(gallery.items()[4], id=f"hand.n{n}") for n in range(30))
    terminal.show_check(Grade(result=gallery.result(items=many)), PAGE, "en")
    shown = words(capsys)
    assert shown.count("grade play") == terminal.MOST_EXPLAINED
    assert "hand.n29" in shown


def test_a_build_failure_shows_the_compiler_and_no_list_of_blocked_items(capsys):
    terminal.show_check(Grade(result=gallery.not_graded("build_failed")), PAGE, "en")
    shown = words(capsys)
    assert "error: 'nullptr' was not declared in this scope Hint: nullptr is C++11" in shown
    assert "hand.straight" not in shown


@pytest.mark.parametrize("status", ["graded", "build_failed", "needs_review"])
def test_nobodys_text_drives_the_terminal_or_is_read_as_markup(capsys, status):
    plain = gallery.marked() if status == "graded" else Grade(result=gallery.not_graded(status))
    grade = gallery.poisoned(plain)
    terminal.show_check(grade, Path("\x1b]0;title\x07"), "en")
    terminal.show_batch([grade] * 3, PAGE, "en")
    shown = capsys.readouterr().out
    assert shown.replace("\n", "").isprintable()
    assert "{0}[red]:smile:[/b]␛[2J" in shown


def test_the_batch_summary(capsys):
    grades = [Grade(result=gallery.classmate(number)) for number in range(1, 41)]
    terminal.show_batch(grades, PAGE, "en")
    shown = words(capsys)
    assert "40 students 36 Graded 2 Waiting for a TA" in shown
    assert "Needs a person: 2 20230010" in shown
    assert "open_rules: {wheel: [...]}" in shown
    terminal.show_batch(grades, PAGE, "en", open_rules={"wheel"})
    assert "open_rules" not in words(capsys)
    terminal.show_batch([], PAGE, "en")
    assert words(capsys) == "0 students Class page: graded/report.html"


def test_a_replay_shows_equal_lines_too(capsys):
    terminal.show_exhibit(Diff(verbatim("Game"), gallery.TRANSCRIPT + "a", gallery.TRANSCRIPT + "b"), "en")
    assert words(capsys).endswith(" ".join(gallery.TRANSCRIPT.split()) + " - a + b")


@pytest.mark.parametrize("is_terminal", [False, True])
def test_progress_shows_on_a_terminal_only(capsys, monkeypatch, is_terminal):
    monkeypatch.setenv("TERM", "xterm")
    if is_terminal:
        monkeypatch.setattr("sys.stderr.isatty", lambda: True)
    with progress(verbatim("Grading"), "en") as update:
        update(3, 7)
    out, err = capsys.readouterr()
    assert out == ""
    assert "3/7" in err if is_terminal else err == ""
