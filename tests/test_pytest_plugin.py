"""An instructor's `pytest --rubric`, in a process of its own."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path
from xml.etree import ElementTree

import pytest

from tests.handins import write_files

ROOT = Path(__file__).parent.parent
(PLUGIN,) = re.findall(r'entry-points.pytest11]\n\w+ = "(.*)"', (ROOT / "pyproject.toml").read_text())
CARD_JUDGE = "format: 1\nextends: card_judge\nlanguages: [python]\ndecks: [decks]\n"
DOUBLING = {
    "hw.yaml": """\
format: 1
assignment: console
languages: [python]
model: solution
rules:
  checks:
    double.small: {cases: [{input: "2", output: "4"}]}
    double.large: {cases: [{input: "50", output: "100"}]}
items: {double.small: 1, double.large: 2}
""",
    "solution/main.py": "print(2 * int(input()))\n",
    "squares/main.py": "print(int(input()) ** 2)\n",
}


@pytest.fixture
def run_pytest(tmp_path):
    """Gives the output, and each test's outcome and text as the JUnit XML has them."""

    def run(*arguments, code):
        env = {"PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1", "PYTHONPATH": str(ROOT), "LC_ALL": "C.UTF-8"}
        command = [sys.executable, "-m", "pytest", "-p", PLUGIN, "--junitxml=junit.xml", *arguments]
        done = subprocess.run(command, cwd=tmp_path, env=os.environ | env, capture_output=True, text=True)
        assert done.returncode == code, done.stdout + done.stderr
        report = tmp_path / "junit.xml"
        cases = ElementTree.parse(report).iter("testcase") if report.exists() else ()
        outcomes = {
            case.get("name"): (case[0].tag, case[0].text) if len(case) else "passed" for case in cases
        }
        return done.stdout + done.stderr, outcomes

    return run


def test_a_deck_fails_after_a_ruling_is_changed(tmp_path, run_pytest, run_grade):
    rubric = write_files(tmp_path, {"hw.yaml": CARD_JUDGE}) / "hw.yaml"
    (tmp_path / "decks").mkdir()
    for name, built_in in (("wheel", "wheel_loses_to_six_high"), ("aces", "three_aces")):
        for suffix in (".yaml", ".txt"):
            shutil.copy(
                ROOT / f"fixtures/decks/card_judge/{built_in}{suffix}", tmp_path / f"decks/{name}{suffix}"
            )
    _, outcomes = run_pytest("--rubric", "hw.yaml", "-k", "deck[", code=0)
    assert {"deck[wheel]", "deck[aces]"} < set(outcomes) and set(outcomes.values()) == {"passed"}

    rubric.write_text(CARD_JUDGE + "rules: {wheel: false}\n")
    output, outcomes = run_pytest("--rubric", "hw.yaml", "-k", "wheel or aces", code=1)
    outcome, text = outcomes["deck[wheel]"]
    assert outcome == "failure" and "\n-poker_hand(0) = [5, 4]\n" in text and "\n+poker_hand(0) = " in text
    assert text in output and "Traceback" not in output
    assert (outcomes["deck[aces]"], outcomes["built_in_deck[wheel_loses_to_six_high]"][0]) == (
        "passed",
        "skipped",
    )

    run_grade("regress", "--rubric", "hw.yaml", "--update", code=0)
    assert run_pytest("--rubric", "hw.yaml", "-k", "wheel", code=0)[1]["deck[wheel]"] == "passed"


def test_each_item_is_a_test_beside_the_instructors_own_and_no_students_file_is_imported(
    tmp_path, run_pytest
):
    own = """\
def test_squaring_is_caught(grade_folder):
    graded = grade_folder("squares")
    assert (graded.status, graded.score, graded.max_score) == ("graded", 1, 3)
    assert list(graded.lost) == ["double.large"] and graded.result["language"] == "python"

def test_play(play_deck):
    assert "100" in play_deck("double.large/1") and "2500" not in play_deck("double.large/1")
    played = play_deck("double.large/1", against="squares")
    assert "2500" in played and "Fails `double.large`" in played
    assert "poker_winner" in play_deck("wheel_loses_to_six_high", rubric="card_judge")
"""
    students = dict.fromkeys(["inbox/7/test_it.py", "inbox/7/conftest.py"], "raise ImportError")
    write_files(tmp_path, DOUBLING | students | {"tests/test_own.py": own})
    rubrics = ["skeleton[python]", "model", "item[double.small]", "item[double.large]"]
    _, outcomes = run_pytest("--rubric", "hw.yaml", code=0)
    assert outcomes == dict.fromkeys([*rubrics, "test_squaring_is_caught", "test_play"], "passed")


def test_a_model_that_loses_an_item_fails_that_item_with_what_it_printed(tmp_path, run_pytest):
    write_files(tmp_path, DOUBLING | {"solution/main.py": DOUBLING["squares/main.py"]})
    _, outcomes = run_pytest("--rubric", "hw.yaml", "-k", "model or item", code=1)
    assert (outcomes["model"][0], outcomes["item[double.small]"]) == ("failure", "passed")
    assert "2500" in outcomes["item[double.large]"][1] and "100" in outcomes["item[double.large]"][1]


def test_a_bad_rubric_is_misuse_with_its_line(tmp_path, run_pytest):
    write_files(tmp_path, {"hw.yaml": "format: 1\nextends: card_judge\ntitel: x\n"})
    output, _ = run_pytest("--rubric", "hw.yaml", code=pytest.ExitCode.USAGE_ERROR)
    assert "hw.yaml:3" in output and "Traceback" not in output


def test_without_a_rubric_nothing_is_collected_or_imported(tmp_path, run_pytest):
    own = f"""\
import sys

def test_imports():
    assert [name for name in sorted(sys.modules) if name.startswith("grader")] == ["grader", "{PLUGIN}"]
"""
    write_files(tmp_path, DOUBLING | {"anywhere/test_own.py": own})
    assert run_pytest(code=0)[1] == {"test_imports": "passed"}
