"""The two examples, from the kit to a class's reports."""

import json
import shlex
import shutil
import subprocess

import pytest

from grader.engine.hints.lines import find_suspects
from grader.report.failure_groups import failure_groups
from grader.review.server import application
from grader.review.session import Session
from tests.cluster.loopback import Loopback
from tests.conftest import GRADE
from tests.gradescope.container import container
from tests.guides import ROOT
from tests.handins import edited, hand_in, lost, result_of, write_files

STATISTICS, LIST = (ROOT / "examples" / name for name in ("statistics", "linked_list"))
STATS = """\
import statistics

def mean(numbers):
    return statistics.fmean(numbers)

def median(numbers):
    return statistics.median(numbers)

def mode(numbers):
    return min(statistics.multimode(numbers))
"""
WORK = {
    "2016710500": STATS,
    "2016710501": edited(STATS, "statistics.median(", "statistics.median_high("),
    "2016710502": edited(STATS, "statistics.median(numbers)", "sorted(numbers)[len(numbers) // 2]"),
    "2016710503": edited(STATS, "min(", "max("),
}
RIGHT, HIGH, HIGH_TOO, LARGEST_MODE = WORK
NODES = (LIST / "model" / "list.cpp").read_text()


@pytest.mark.parametrize("example", [STATISTICS, LIST])
def test_an_example_is_a_short_rubric(example):
    assert len((example / "rubric.yaml").read_text().splitlines()) <= 15


@pytest.mark.long
@pytest.mark.parametrize(
    ("old", "new", "items", "said", "line"),
    [
        ("int count = 0;", "int count{};", [], "", 0),
        ("    delete found;\n", "", ["push", "remove", "copy"], "never freed", 17),
        (
            "*link = found->next;\n    delete found;",
            "delete found;\n    *link = found->next;",
            ["push", "remove", "copy"],
            "was freed",
            25,
        ),
        ("*link && (*link)", "(*link)", ["remove"], "null pointer", 21),
    ],
)
def test_the_linked_list(grader_for, old, new, items, said, line):
    result = grader_for(LIST / "rubric.yaml").grade({"list.cpp": edited(NODES, old, new)})
    failed = [item for item in result.items if item.outcome != "passed"]
    assert [item.id for item in failed] == [f"list.{item}" for item in items]
    for finding in (item.findings[0] for item in failed[:1]):
        assert said in finding.summary.say() and finding.place.line == line


@pytest.mark.long
def test_a_check_of_memory_does_not_hide_which_line_the_failing_test_alone_runs(grader_for):
    grader = grader_for(LIST / "rubric.yaml")
    result = grader.grade({"list.cpp": edited(NODES, "return false;", "return true;")})
    (suspects,) = find_suspects(grader, result, lambda done, total: None)
    assert {place.line for place in suspects.ranked[:2]} == {21, 22}  # the loop runs out, and the return


@pytest.mark.long
def test_a_class_is_graded_alike_here_and_on_a_cluster_and_sees_no_hidden_test(tmp_path, run_grade):
    course = shutil.copytree(STATISTICS, tmp_path / "course")
    for student, source in WORK.items():
        hand_in(tmp_path / "inbox", student, {"stats.py": source})
    write_files(
        tmp_path, {"roster.csv": "id,email\n" + "".join(f"{each},{each}@example.edu\n" for each in WORK)}
    )
    batch = ("batch", "inbox", "--rubric", course / "rubric.yaml", "--roster", "roster.csv", "--jobs", 1)
    run_grade(*batch, code=0)
    results = [result_of(tmp_path / "graded", student) for student in WORK]
    assert [result["auto_score"] for result in results] == [10, 9, 9, 8.5]
    assert list(map(lost, results)) == [[], ["stats.median"], ["stats.median"], ["stats.mode"]]

    with Loopback(tmp_path / "machines") as cluster:
        cluster.worker("one")
        run_grade(*batch, "--out", "remote", "--scheduler", cluster.address, code=0)
    assert [result_of(tmp_path / "remote", student) for student in WORK] == results

    shutil.rmtree(course)
    session = Session(tmp_path / "graded", "ta1", "en")
    assert [list(group.grades) for group in failure_groups(session.grades().values())] == [[HIGH, HIGH_TOO]]
    assert "7, 7, 2" in application(session, "t").test_client().get(f"/t/students/{LARGEST_MODE}/").text
    session.publisher.finish()
    report = (tmp_path / "graded" / "students" / LARGEST_MODE / "report.html").read_text()
    assert "7, 7, 2" not in report and "test_mode" not in report
    run_grade("export", "drafts", code=0)
    assert "8.5 out of 10" in (tmp_path / "drafts" / f"{LARGEST_MODE}.eml").read_text()


@pytest.mark.long
def test_a_student_checks_replays_and_debugs_with_the_kit_alone(tmp_path, run_grade):
    run_grade("kit", "kit", "--rubric", STATISTICS / "rubric.yaml", code=0)
    assert "def median(numbers):" in (tmp_path / "kit" / "stats.py").read_text()
    write_files(tmp_path / "kit", {"stats.py": WORK[HIGH]})
    told = run_grade("check", "kit", "--rubric", "kit/rubric.yaml", code=1).stdout
    assert "assert 5 == 3.5" in told and "Automatic score: 6 / 7" in told
    replay = next(shlex.split(line)[1:] for line in told.splitlines() if "grade play" in line)
    assert "This test fails." in run_grade(*replay, code=0).stdout
    command = [*GRADE, *replay, "--debug"]
    shown = subprocess.run(
        command, cwd=tmp_path, input="p numbers\nc\n", capture_output=True, text=True, timeout=300
    )
    assert "(Pdb) [8, 1, 2, 5]" in shown.stdout and "assert 5 == 3.5" in shown.stdout, shown


@pytest.mark.slow
def test_on_gradescope_without_the_courses_folder(tmp_path, run_grade):
    course = shutil.copytree(STATISTICS, tmp_path / "course")
    run_grade("gradescope", "a.zip", "--rubric", course / "rubric.yaml", code=0)
    shutil.rmtree(course)
    with container() as image:
        results = image.build(tmp_path / "a.zip").grade({"stats.py": WORK[LARGEST_MODE]})
    assert results["score"] == 8.5
    assert "7, 7, 2" not in json.dumps([test for test in results["tests"] if test["visibility"] == "visible"])
