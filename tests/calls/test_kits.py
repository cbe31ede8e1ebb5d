"""A kit runs as its handout says, with a solution in the starter's place."""

import re
import shutil
import subprocess
import sys

import pytest

from grader import Job
from grader.engine.kits import kit_files
from grader.judging.course_program import run_course_program
from grader.rubric.loading import load_rubric
from tests.calls.samples import ASSIGNMENTS, sample_named

# The solutions, what is typed, and what must be printed.
PLAYS = {
    "card_judge": (("counting", "python", "cpp"), "", r"result\(\) = 3"),
    "special_blackjack": (
        ("plain", "python", "cpp"),
        "bet 10\ndeal\nstand\nquit\n",
        r"(?s)add_bet: step 1, chip 90, bet 10.*settle: step 6.*quit_game: step 0",
    ),
    "draw_poker": (
        ("arrays", "python", "cpp"),
        "3\n0 1\n",
        r"(?s)and \$100.*judge\(\) = [012].*and \$(97|100|103)",
    ),
}


@pytest.mark.parametrize(("assignment", "name"), [(each, name) for each in PLAYS for name in PLAYS[each][0]])
def test_the_handouts_command_runs_the_kit(assignment, name, tmp_path, needs):
    sample, (_, typed, printed) = sample_named(assignment, name), PLAYS[assignment]
    needs(assignment, sample.language)
    if sample.language == "cpp" and not shutil.which("make"):
        pytest.skip("install make")
    files = kit_files(load_rubric(assignment), sample.language)
    for file, content in {**files, **sample.files}.items():
        (tmp_path / file).write_bytes(content)
    command = re.search(r"```sh\n(.*?) +#", files["HANDOUT.en.md"].decode())[1].replace(
        "python3", sys.executable
    )
    run = subprocess.run(
        command, shell=True, cwd=tmp_path, input=typed, capture_output=True, text=True, timeout=300
    )
    assert run.returncode == 0, run.stderr
    assert re.search(printed, run.stdout), run.stdout


@pytest.mark.parametrize("assignment", ASSIGNMENTS)
def test_the_handouts_state_every_item_and_the_kit_holds_no_driver(assignment):
    rubric = load_rubric(assignment)
    assert set(rubric.items) == {*rubric.load_assignment().items(), "package.build", "comments.readable"}
    assert sum(item.points for item in rubric.items.values()) == 100
    for language in rubric.languages:
        files = kit_files(rubric, language)
        assert not [name for name in files if "deckgrader" in name.lower()]
        for locale in ("en", "ko"):
            assert all(f"`{name}`" in files[f"HANDOUT.{locale}.md"].decode() for name in rubric.items)


@pytest.mark.parametrize(("assignment", "name"), [(each, name) for each in PLAYS for name in PLAYS[each][0]])
def test_a_solution_finishes_a_game_with_the_kits_main(assignment, name, grader_for, needs):
    sample, grader = sample_named(assignment, name), grader_for(assignment)
    needs(assignment, sample.language)
    course = grader.assignment.course_program(sample.language)
    sources = {
        **grader.assignment.starter(sample.language),
        **{f: data.decode() for f, data in sample.files.items()},
    }
    job = Job(grader.language(sample.language), sources, None, grader.rubric.limits, "", (), None)
    with run_course_program(job, course.driver, course.typed) as run:
        outcome = run()
    assert outcome.code == 0 and course.last_line in outcome.stdout
