"""The guide's assignment and the shipped example, through the command."""

import csv
import shlex
import shutil
import zipfile

import pytest

from grader.engine.course import check_course
from grader.engine.kits import students_rubric
from grader.model.errors import UsageError
from grader.review.server import application
from grader.review.session import Session
from grader.rubric.loading import load_rubric
from tests.guides import ROOT, code_blocks
from tests.handins import edited, hand_in, lost, result_of, write_files

MODEL, SCORES, COMMANDS = (code_blocks("homework.md", kind)[0] for kind in ("python", "yaml", "sh"))
(SPRING,) = code_blocks("instructor-guide.md", "yaml")
RIGHT, ROUNDS_DOWN, FORGETS_NONE = "2016710501", "2016710502", "2016710503"
EXAMPLE = ROOT / "examples" / "vending_machine"
OWN_WORK = """\
import sys
count, *scores = map(int, sys.stdin.read().split())
print(f"Highest:  {max(scores)}  Mean: {sum(scores) / count:.2f}" if count else "No scores")
"""


@pytest.fixture
def scores(tmp_path):
    write_files(tmp_path, {"model.py": MODEL, "scores.yaml": SCORES})
    hand_in(tmp_path / "inbox", RIGHT, {"hw1/My Scores.py": OWN_WORK})
    return tmp_path


@pytest.mark.long
def test_the_guide_gets_from_an_empty_folder_to_grades(scores, run_grade):
    assert len(SCORES.splitlines()) < 30
    hand_in(scores / "inbox", ROUNDS_DOWN, {"scores.py": edited(OWN_WORK, "/ count", "// count")})
    hand_in(scores / "inbox", FORGETS_NONE, {"scores.py": edited(OWN_WORK, '"No scores"', "max(scores)")})
    regress, _, _ = (run_grade(*shlex.split(line)[1:], code=0) for line in COMMANDS.splitlines())
    assert "The model gets 10 of 10" in regress.stdout
    assert "skeleton gets 0 of 10" in regress.stdout

    out = scores / "graded"
    results = [result_of(out, each) for each in (RIGHT, ROUNDS_DOWN, FORGETS_NONE)]
    assert list(map(lost, results)) == [[], ["scores.example", "scores.any"], ["scores.none"]]
    assert not results[0]["public_cases"]
    assert "81.67" in (out / "students" / ROUNDS_DOWN / "report.html").read_text()

    # The staff keep the details of the hidden item, and nothing released holds them.
    assert results[2]["items"][2]["findings"][0]["place"] == {"file": "scores.py", "line": 3}
    session = Session(out, "ta1", "en")
    assert (
        "ValueError"
        in application(session, "token").test_client().get(f"/token/students/{FORGETS_NONE}/").text
    )
    session.publisher.finish()
    run_grade("export", "grades.csv", code=0)
    with (scores / "grades.csv").open(encoding="utf-8-sig") as table:
        assert [float(row["score"]) for row in csv.DictReader(table)] == [10, 3, 7]
    run_grade("export", "reports.zip", code=0)
    with zipfile.ZipFile(scores / "reports.zip") as reports:
        released = b"".join(map(reports.read, reports.namelist()))
    assert b"81.67" in released
    assert b"ValueError" not in released


@pytest.mark.long
def test_a_student_has_all_that_is_public_and_needs_no_model(scores, run_grade):
    deck = 'format: 1\nitem: scores.example\ninput: "1\\n4321"\n'
    write_files(scores, {"one.yaml": deck, "scores.yaml": SCORES + "decks: [one.yaml]\n"})
    run_grade("kit", "kit", "--rubric", "scores.yaml", code=0)
    kit = "".join(file.read_text() for file in (scores / "kit").iterdir())
    assert "4321.00" in kit
    assert not [text for text in ("max(scores)", "can't guess", "model", r"No scores\n") if text in kit]
    (scores / "model.py").unlink()
    rubric = ("--rubric", "kit/scores.yaml")

    write_files(scores / "kit", {"scores.py": edited(OWN_WORK, "/ count", "// count")})
    told = run_grade("check", "kit", *rubric, code=1).stdout
    assert 'Line 1 has "81.00" where "81.67" should be.' in told
    assert "Automatic score: 0 / 7" in told
    replay = next(shlex.split(line)[1:] for line in told.splitlines() if "grade play" in line)
    assert "This case fails." in run_grade(*replay, code=0).stdout

    write_files(scores / "kit", {"scores.py": OWN_WORK})
    run_grade("check", "kit", *rubric, code=0)
    assert "Packed scores.py" in run_grade("pack", "kit", "--id", RIGHT, *rubric, code=0).stdout


@pytest.mark.long
def test_play_and_goldens_follow_the_model(scores, run_grade):
    rubric = ("--rubric", "scores.yaml")
    listed = run_grade("play", *rubric, code=0).stdout
    assert "scores.any/10" in listed
    assert "scores.none" not in listed
    assert run_grade("play", "scores.example/1", *rubric, code=0).stdout == "Highest: 90\nMean: 81.67\n"

    deck = 'format: 1\nitem: scores.any\ninput: "1\\n5"\n'
    files = {
        "one.yaml": deck,
        "one.txt": "Highest: 5\nMean: 5\n",
        "scores.yaml": SCORES + "decks: [one.yaml]\n",
    }
    write_files(scores, files)
    assert "-Mean: 5\n+Mean: 5.00" in run_grade("regress", *rubric, code=1).stdout


def test_a_wrong_model_stops_the_batch_before_anybody_is_graded(scores, run_grade):
    write_files(scores, {"model.py": edited(MODEL, " if count else []", "")})
    (line,) = run_grade("batch", "inbox", "--rubric", "scores.yaml", code=2).stderr.splitlines()
    assert "the model model.py fails on a case of scores.none, with input '0'" in line
    assert not (scores / "graded").exists()


def test_a_deck_must_name_a_check(scores, grader_for):
    write_files(
        scores, {"scores.yaml": SCORES + "decks: [a.yaml]\n", "a.yaml": "format: 1\nitem: scores.an\n"}
    )
    with pytest.raises(UsageError, match=r"did you mean `scores\.any`"):
        check_course(grader_for(scores / "scores.yaml"))


def test_the_kits_rubric_keeps_every_character_of_an_output(scores):
    text = "합:\u3000 1 \n\t-\xa0\x1b\x85\n"
    write_files(
        scores, {"model.py": f"print({text!r}, end='')", "scores.yaml": edited(SCORES, ": 10", ": 1")}
    )
    (copy,) = students_rubric(load_rubric(scores / "scores.yaml")).values()
    (scores / "copy.yaml").write_bytes(copy)
    decks = load_rubric(scores / "copy.yaml").load_assignment().named_decks()
    assert [deck.output for deck in decks.values()] == [text, text]


def test_the_example_makes_a_trailing_space_visible(tmp_path, run_grade):
    shutil.copytree(EXAMPLE, tmp_path / "course")
    write_files(tmp_path, {"short.yaml": "format: 1\nextends: course/rubric.yaml\nlanguages: [python]\n"})
    work = edited((EXAMPLE / "model.py").read_text(), "*given)", '*given, "")')
    write_files(tmp_path / "work", {"vending.py": work})
    told = run_grade("check", "work", "--rubric", "short.yaml", code=1).stdout
    assert "+ Coins:·" in told
    assert "Automatic score: 9 / 12" in told


@pytest.mark.slow
def test_the_example_passes_its_regression_in_every_language(run_grade):
    run_grade("regress", "--rubric", EXAMPLE / "rubric.yaml", code=0)


def test_the_guides_extended_rubric_does_what_its_comments_say(tmp_path):
    rubric = load_rubric(write_files(tmp_path, {"spring.yaml": SPRING}) / "spring.yaml")
    assert (rubric.rules["face_up_cards"], len(rubric.readings())) == (2, 2)
    assert rubric.items["hand.royal"].hidden
    assert "output.winner" not in rubric.items
    assert not rubric.is_public
