"""Real programs, built and played in the sandbox."""

import json
from dataclasses import replace

import pytest
import yaml

from grader.model.findings import Listing
from grader.review.server import application
from grader.review.session import Session
from tests.corpus import SUBMISSIONS, Sample, lost_items, mistakes, solutions
from tests.handins import hand_in, result_of

SOLUTIONS, MISTAKES = solutions("tic_tac_toe"), mistakes("tic_tac_toe")
FOLDER = SUBMISSIONS / "tic_tac_toe"
HABITS = yaml.safe_load((FOLDER / "habits.yaml").read_bytes())
# These depend on how a real program reads and ends. The others cost seconds each, and are marked slow.
ALWAYS_RUN = (
    "rest_of_line_stays",
    "single_key_input",
    "text_loops_for_ever",
    "text_raises",
    "untouched_cpp_starter",
    "untouched_python_starter",
)


def edited(name, **files):
    sample = SOLUTIONS[name]
    changed = dict(sample.files)
    for stem, edits in files.items():
        (file,) = (each for each in changed if each.startswith(stem))
        for old, new in edits.items():
            assert old.encode() in changed[file]
            changed[file] = changed[file].replace(old.encode(), new.encode())
    return replace(sample, files=changed)


def findings(result, item):
    return next(each.findings for each in result.items if each.id == item)


@pytest.mark.parametrize("name", SOLUTIONS)
@pytest.mark.long
def test_a_solution_gets_full_marks(name, grade_sample):
    result = grade_sample(SOLUTIONS[name])
    assert (result.auto_score, lost_items(result)) == (90, [])
    remarks = [flag.code for flag in result.flags if flag.kind != "repair"]
    assert remarks == (["end_of_input"] if name == "windows_cp1251" else [])


@pytest.mark.parametrize(
    "name",
    [pytest.param(name, marks=() if name in ALWAYS_RUN else pytest.mark.slow) for name in MISTAKES],
)
def test_a_mistake_costs_its_own_item_alone(name, grade_sample):
    sample = MISTAKES[name]
    result = grade_sample(sample)
    assert sample.is_caught_in(result)
    assert sample.at_most or lost_items(result) == [sample.charged]
    assert not [flag for flag in result.flags if flag.kind == "review"]


@pytest.mark.parametrize(
    "name", [pytest.param(name, marks=() if name in ALWAYS_RUN else pytest.mark.slow) for name in HABITS]
)
def test_a_program_with_habits_of_its_own_loses_only_what_it_gets_wrong(name, grade_sample, tmp_path):
    edits = {edit["old"]: edit["new"] for edit in HABITS[name].get("edits", ())}
    own = {file.name: file.read_bytes() for file in (FOLDER / "habits" / name).glob("main.*")}
    files = own or edited("question_first", main=edits).files
    rubric = computer_rubric(tmp_path) if "computer" in name else "tic_tac_toe"
    assert lost_items(grade_sample(Sample("tic_tac_toe", name, files), rubric)) == HABITS[name]["loses"]


@pytest.mark.long
def test_the_diagonal_overrun_is_named_and_replayed(run_grade, tmp_path):
    work = MISTAKES["diagonal_loop_runs_too_far"].write(tmp_path / "work")
    checked = run_grade("check", work, "--rubric", "tic_tac_toe", code=1)
    assert "runs one step too far" in checked.stdout
    assert "Победил игрок О!" in checked.stdout
    result = json.loads(next(tmp_path.rglob("result.json")).read_bytes())
    (item,) = (item for item in result["items"] if item["outcome"] in ("failed", "blocked"))
    false_win, missed_win = (finding["replay"] for finding in item["findings"])
    assert (item["id"], json.loads(false_win)["moves"]) == ("win.diagonals", ["3 1", "1 3", "2 2", "3 3"])
    played = run_grade("play", "--rubric", "tic_tac_toe", "--case", missed_win, "--against", work, code=0)
    assert "has made a line, but the program does not call it a win" in played.stdout


def test_a_crash_is_traced_to_its_line(grade_sample):
    sample = edited(
        "plain", tic={'cout << "It\'s a draw.\\n";': "*(volatile int *)0 = 1;", "srand(time(0));": ""}
    )
    result = grade_sample(sample)
    assert lost_items(result) == ["result.draw"]
    (finding,) = findings(result, "result.draw")
    assert "volatile" in sample.files[finding.place.file].decode().splitlines()[finding.place.line - 1]
    assert [flag.code for flag in result.flags] == ["never_seeded"]


def test_a_program_that_hangs_at_once_is_run_once(grade_sources):
    result = grade_sources({"game.py": "print('Move 1')\nfor _ in range(10**10): pass"}, "tic_tac_toe")
    assert (result.auto_score, result.cases) == (5, 1)
    (finding,) = findings(result, "screen.board")
    assert "without ever asking for input" in finding.summary.say()
    assert [each.text for each in finding.exhibits if isinstance(each, Listing)] == ["Move 1"]


def test_five_in_a_row(grade_sample, tmp_path):
    rubric = tmp_path / "five.yaml"
    rubric.write_text("format: 1\nextends: tic_tac_toe\nrules: {board_size: 7, line_length: 5}\n")
    sample = edited("in_place", game={"SIZE = 3": "SIZE = 7", "LINE = 3": "LINE = 5"})
    assert grade_sample(sample, str(rubric)).auto_score == 90


def computer_rubric(tmp_path):
    rubric = tmp_path / "computer.yaml"
    items = "{computer.legal: 4, computer.takes_win: 3, computer.blocks: 3}"
    rubric.write_text(
        f"format: 1\nextends: tic_tac_toe\nrules: {{computer_opponent: true}}\nitems: {items}\n"
    )
    return str(rubric)


def test_a_computer_opponent(grade_sample, tmp_path):
    sample = edited("python_lists", tic={"COMPUTER = False": "COMPUTER = True", "or blocking ": ""})
    assert lost_items(grade_sample(sample, computer_rubric(tmp_path))) == ["computer.blocks"]


@pytest.mark.long
def test_a_ta_says_how_to_play_a_program_that_cannot_be_learnt(run_grade, tmp_path):
    student, source = "2016710501", (FOLDER / "solutions/question_first/main.py").read_text()
    hand_in(tmp_path / "inbox", student, {"main.py": source.replace('("yes", "no")', '("sesame",)')})
    run_grade("batch", "inbox", "--rubric", "tic_tac_toe", code=0)
    unlearnt = result_of(tmp_path / "graded", student)
    assert (unlearnt["status"], unlearnt["auto_score"]) == ("needs_review", None)

    session, page = Session(tmp_path / "graded", "ta1", "en"), f"/token/students/{student}/"
    client = application(session, "token").test_client()
    shown = client.get(page).text
    assert "setting:opening" in shown and "‹1 1›" in shown
    form = {
        "version": unlearnt["submission_sha256"],
        "subject": "settings",
        "penalty": "0",
        "why": "Read it.",
    }
    client.post(page, data={**form, "setting:opening": "sesame"}, headers={"Origin": "http://localhost"})
    session.publisher.finish()
    assert result_of(tmp_path / "graded", student)["auto_score"] == 90
    assert "sesame" in client.get(page).text.partition("setting:opening")[2][:200]
