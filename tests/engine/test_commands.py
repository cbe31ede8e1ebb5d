import json
import shlex
import subprocess
import sys
import tarfile

import pytest

from grader.model.errors import UsageError
from grader.version import VERSION
from tests.engine.course import ACE_LOW, BROKEN, RIGHT, TOY, A

RIGHT_CPP = """#include <cstdio>
#include <cstdlib>
int main() {
    char line[99];
    while (fgets(line, sizeof line, stdin)) {
        long best = 0, sum = 0, rank;
        for (char *at = line; (rank = strtol(at, &at, 10)); sum += rank)
            if (best != 1 && (rank == 1 || rank > best)) best = rank;
        printf("%ld %ld\\n", best, sum);
    }
}
"""


def test_the_version_is_the_one_that_results_carry(run_grade):
    assert run_grade("--version", code=0).stdout == f"deckgrader {VERSION}\n"


def checked(course):
    return json.loads((course.out / "check/result.json").read_bytes())


@pytest.mark.parametrize(
    ("file", "source", "code", "score"),
    [
        ("hand.py", RIGHT, 0, 10),
        ("hand.cpp", RIGHT_CPP, 0, 10),
        ("hand.py", ACE_LOW, 1, 5),
        ("hand.py", BROKEN, 1, 0),
    ],
    ids=["python", "cpp", "wrong", "unbuildable"],
)
def test_check_exits_0_only_on_full_marks(course, file, source, code, score):
    course.write(f"work/{file}", source)
    assert f"Automatic score: {score} / 10" in course.run("check", "work", code=code)
    assert (checked(course)["auto_score"], checked(course)["flags"]) == (score, [])
    assert "Readable {code}" in (course.out / "check/report.html").read_text(encoding="utf-8")


def test_check_of_an_unreadable_file_fails_and_of_a_missing_one_is_misuse(course, run_grade):
    course.run("check", course.write(f"{A}.tar.gz", ""), code=1)
    assert (checked(course)["status"], checked(course)["student_id"]) == ("unreadable", A)
    refusal = run_grade("check", "nowhere", "--rubric", "course.yaml", code=2)
    assert refusal.stderr == "grade: nowhere: no such file or folder\n"


def test_check_can_be_thorough_and_speak_korean(course):
    course.write("hand.py", RIGHT)
    assert "자동" in course.run("check", ".", "--thorough", "--locale", "ko")
    assert checked(course)["cases"] == 202


def test_either_reading_of_an_open_rule_passes_if_kept_to(course, grade_sources):
    rubric = course.rubric("open_rules: {ace: [high, low]}")
    wavering = RIGHT.replace("1 in ranks", "ranks == [1, 5]")
    results = [grade_sources({"hand.py": source}, rubric) for source in (RIGHT, ACE_LOW, wavering)]
    assert [result.auto_score for result in results] == [10, 10, 5]
    assert [result.exhibits[0].rows for result in results[:2]] == [(("ace", "high"),), (("ace", "low"),)]
    assert json.loads(results[2].items[1].findings[0].replay)["rules"].keys() == {"ace"}


def test_a_findings_command_replays_it(course):
    course.write("my work/hand.py", ACE_LOW)
    output = course.run("check", "my work", code=1)
    (command,) = (shlex.split(line) for line in output.splitlines() if "grade play" in line)
    replayed = course.run(*command[1:])
    assert "1 6" in replayed and "5 6" in replayed
    course.write("my work/hand.py", BROKEN)
    assert "does not build" in course.run(*command[1:], code=1)


def test_play_lists_and_plays_decks(course):
    assert course.run("play") == "ace_and_king  The ace beats the king.\n"
    assert course.run("play", "ace_and_king") == "1 14\n"
    assert (
        course.run("play", course.write("d.yml", "format: 1\nranks: [1, 2]\nrules: {ace: LOW}\n")) == "2 3\n"
    )
    assert course.run("play", "--case", '{"format":1,"ranks":[4,2]}') == "4 6\n"


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["play", "ace_and_kong"], "did you mean `ace_and_king`"),
        (["play", "ace_and_king", "--case", "{}"], "not both"),
        (["play", "--against", "."], "needs a DECK"),
        (["play", "--case", '{"format":1,"ranks":[1'], "--case:1"),
        (["play", "--case", '{"format":2}'], "newer"),
        (["play", "--case", '{"format":1,"ranks":[1],"rules":{"acee":"low"}}'], "did you mean `ace`"),
        (["kit", "kit", "--language", "pyton"], "did you mean `python`"),
        (["pack", "--id", "me"], "not a student id"),
        (["pack", "--id", A], "hand.py"),
    ],
)
def test_misuse_is_named(course, arguments, words):
    with pytest.raises(UsageError, match=words):
        course.run(*arguments)


def test_kit_never_overwrites_work_unasked(course):
    course.run("kit", "kit")
    course.run("kit", "kit")
    assert "'hand.highest': 5.0" in (course.folder / "kit/docs/handout.md").read_text()
    work = course.write("kit/hand.py", RIGHT)
    with pytest.raises(UsageError, match="--force"):
        course.run("kit", "kit")
    assert work.read_text() == RIGHT
    course.run("kit", "kit", "--force")
    assert work.read_text() != RIGHT


def test_pack_makes_an_archive_that_needs_no_repair(course):
    course.write("work/Hand.py", RIGHT)
    course.write("work/notes.txt", "mine")
    course.run("pack", "work", "--id", A, "--out", "inbox")
    with tarfile.open(course.folder / f"inbox/{A}.tar.gz") as archive:
        assert archive.getnames() == ["hand.py"]
    course.batch("inbox")
    assert (course.scores(), course.result(A)["flags"]) == ({A: 10}, [])


def test_regress_shows_a_diff_and_updates_only_when_asked(course):
    course.own_copy()
    assert "1 of 1 decks match" in course.run("regress")
    course.write("toy/decks/ace_and_king.txt", "\ufeff1 14\r\n")
    course.run("regress")
    course.write("toy/decks/new.yaml", "format: 1\nranks: [2, 3]\n")
    course.rubric("rules: {ace: low}", "toy/rubric.yaml")
    before = course.files("toy/decks")
    output = course.run("regress", code=1)
    assert "-1 14\n+13 14" in output and "new.txt is missing" in output
    assert course.files("toy/decks") == before
    course.run("regress", "--update")
    assert course.files("toy/decks") == before | {"ace_and_king.txt": b"13 14\n", "new.txt": b"3 5\n"}


@pytest.mark.parametrize(
    ("model", "rubric", "code", "words"),
    [
        (RIGHT, "", 0, "The model gets 10 of 10"),
        (ACE_LOW, "", 1, "it loses hand.highest"),
        (RIGHT, "rules: {starter: model/hand.py}", 1, "doing nothing earns full marks"),
        (RIGHT, "rules: {unreachable_item: yes}\nitems: {hand.joker: 1}", 1, "No case reaches hand.joker"),
    ],
    ids=["sound", "model", "skeleton", "unreached"],
)
def test_regress_checks_a_courses_rubric(course, model, rubric, code, words):
    course.write("model/hand.py", model)
    course.rubric(f"model: model\nlanguages: [python]\n{rubric}")
    assert words in course.run("regress", code=code)


@pytest.mark.parametrize(
    ("file", "content", "rubric", "words"),
    [
        ("own.py", BROKEN, "rules: {starter: own.py}", "python starter does not build: hand.py:2"),
        ("own.py", "raise SystemExit(1)", "rules: {starter: own.py}", "fails on empty input"),
        ("own.py", "print('grader bug')", "rules: {starter: own.py}", "the judge tripped"),
        ("model/hand.py", ACE_LOW, "model: model", "loses hand.highest"),
        ("model/hand.py", BROKEN, "model: model", "can't be graded: hand.py:2"),
        ("own.yaml", "format: 1\nranks: [ace]\n", "hidden: {decks: [own.yaml]}", r"own\.yaml:2"),
    ],
    ids=["starter", "hook", "judge", "wrong model", "unbuildable model", "deck"],
)
def test_a_courses_fault_is_reported_before_anyone_is_graded(course, file, content, rubric, words):
    course.hand_in(A, RIGHT)
    course.write(file, content)
    course.rubric(f"languages: [python]\n{rubric}")
    with pytest.raises(UsageError, match=words):
        course.batch("inbox")
    assert not course.out.exists()


def test_an_installed_assignment_is_found_and_its_kit_holds_the_public_rubric(course, run_grade):
    course.write("site/high_card.py", (TOY / "high_card.py").read_text())
    course.write("site/toy-1.dist-info/METADATA", "Name: toy\nVersion: 1\n")
    course.write("site/toy-1.dist-info/entry_points.txt", "[deckgrader.assignments]\ntoy = high_card\n")
    course.write("secret.yaml", "format: 1\nranks: [9, 9]\n")
    course.rubric(
        "assignment: toy\nrules: {ace: low}\n"
        "hidden: {seed: plum, decks: [secret.yaml]}\ntournament: {points: 3}"
    )
    site = {"PYTHONPATH": str(course.folder / "site")}
    run_grade("kit", "kit", "--rubric", "course.yaml", code=0, **site)
    assert not any(b"plum" in content or b"9, 9" in content for content in course.files("kit").values())
    course.write("kit/hand.py", ACE_LOW)
    run_grade("check", "kit", "--rubric", "kit/course.yaml", code=0, **site)
    assert (checked(course)["cases"], checked(course)["items"][-1]["id"]) == (22, "tournament.rank")


def test_help_imports_nothing_heavy():
    script = (
        "import sys; from grader.cli import application; application()(['--help'], standalone_mode=False);"
        "print({'yaml', 'jinja2', 'rich', 'babel', 'flask', 'numpy', 'reference'} & set(sys.modules))"
    )
    output = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True).stdout
    assert "batch" in output and output.endswith("set()\n")
