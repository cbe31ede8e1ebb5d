"""The course's real main: the flag `does_not_run`, and `grade play --real`."""

import csv
import re

import pytest

from grader.engine.kits import archive
from grader.model.messages import say
from grader.rubric.decks import parse_deck
from tests import corpus
from tests.seven_poker.variants import STRATEGY, sources, starting

SOLUTIONS, MISTAKES = corpus.solutions("seven_poker"), corpus.mistakes("seven_poker")
PORT = SOLUTIONS["counting_py"].files["poker.py"].decode()
ALWAYS_GOES = {
    "cpp": sources((STRATEGY, "false"), ("r / 13 + 1", "4 - r / 13")),
    "python": {"poker.py": PORT.replace("set >= 3 and", "False and")},
}


@pytest.mark.parametrize(
    ("files", "runs"),
    [
        (sources(starting("shuffle_deck", "return;")), False),
        (sources(starting("shuffle_deck", "throw 1;")), False),
        (sources(starting("show_result", "exit(0);")), False),
        ({"poker.py": PORT.replace("top = 0\n", "top = user.my_cards[3]\n")}, False),
        (sources(starting("draw", "return;")), True),
    ],
    ids=["no shuffle", "shuffle throws", "exits", "port throws", "no draw"],
)
@pytest.mark.long
def test_a_program_that_finishes_no_game_is_flagged(
    files, runs, grade_sources, short_schedule, no_debug_build
):
    assert ("does_not_run" not in [flag.code for flag in grade_sources(files).flags]) == runs


def test_the_flag_heads_the_report_needs_a_person_and_has_a_price(run_grade, rubric_with, tmp_path):
    (tmp_path / "2016000001.tar.gz").write_bytes(archive(MISTAKES["no_shuffle"].files))
    rubric = rubric_with("penalties: {does_not_run: 30}")
    printed = run_grade("batch", "2016000001.tar.gz", "--rubric", rubric, "--jobs", 1, code=0).stdout
    assert "Needs a person" in printed
    (row,) = csv.DictReader((tmp_path / "graded" / "grades.csv").read_text("utf-8-sig").splitlines())
    assert (float(row["auto_score"]), float(row["penalty"])) == (82, 30)
    page = (tmp_path / "graded" / "students" / "2016000001" / "report.html").read_text("utf-8")
    assert page.index("does not finish one game") < page.index("shuffle.distinct")


def played(grader, language, files, deck):
    with grader.built(grader.assignment, language, files) as (_, job):
        diff = grader.assignment.play_real(parse_deck(deck, "the test", grader.rubric), job)
    return say(diff.expected).splitlines(), say(diff.observed).splitlines()


@pytest.mark.parametrize(
    ("language", "games"),
    [
        ("cpp", "{hands: [D2 H3 SA C4 D5 H9 CJ, S6 H6 C8 D10 SQ C2 H4]}"),
        ("python", "{rand: [0, 20]}, {cards: SA SK SQ}, {rand: [7]}"),
    ],
)
def test_a_solution_that_chooses_as_the_reference_does_shows_no_difference(language, games, grader_for):
    expected, observed = played(
        grader_for(), language, ALWAYS_GOES[language], f"{{format: 1, games: [{games}]}}"
    )
    assert expected == observed
    assert sum("`table` of seat 0" in line for line in observed) >= 3


def test_the_transcript_shows_what_each_value_became_and_repairs_nothing(run_grade, tmp_path):
    work = MISTAKES["crash_in_first_draw"].write(tmp_path / "work")
    deck = "{format: 1, games: [{rand: [0, 20]}]}"
    printed = run_grade("play", "--case", deck, "--against", work, "--real", code=0).stdout
    assert re.search(r"gives: 0 20 .*\n.*front: CA H8 ", printed)
    assert "It crashes" in printed


@pytest.mark.slow
def test_a_courses_own_main_is_played_and_tried(grader_for):
    grader = grader_for(corpus.SUBMISSIONS.parents[1] / "examples" / "own_kit" / "rubric.yaml")
    files = {name: data.decode() for name, data in corpus.solutions("own_kit")["tallies"].files.items()}
    _, observed = played(grader, "cpp", files, "{format: 1, games: [{rand: [0, 20]}]}")
    assert sum("Winner: Player 0 (Straight)" in line for line in observed) == 1
    files["game.cpp"] = re.sub(r"(void mix\(.*\{)", r"\1 throw 1;", files["game.cpp"])
    assert "does_not_run" in [flag.code for flag in grader.grade(files).flags]
