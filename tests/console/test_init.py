"""`grade init`, and a course's own homework on Gradescope and on a machine that lacks its tools."""

import shutil
import subprocess

import pytest
import yaml

from grader.assignments.homework.drafting.folder import CourseFolder
from grader.assignments.homework.drafting.rubric import Draft
from grader.model.errors import UsageError
from grader.rubric.loading import load_rubric
from tests.conftest import GRADE
from tests.console.test_files import EXAMPLE, LEAKS
from tests.gradescope.container import container
from tests.guides import code_blocks
from tests.handins import edited, hand_in, write_files

SCRIPT = "print(input())\n"
C = "int main(void) { return 0; }\n"


def drafted(folder, files, kind=None):
    return yaml.safe_load(Draft(CourseFolder(write_files(folder, files)), folder / "r.yaml", kind).text("ko"))


def test_a_folder_becomes_a_rubric_that_works_also_with_its_comments_taken_up(tmp_path, run_grade):
    course = shutil.copytree(EXAMPLE, tmp_path / "week 3")
    write_files(course, {"Makefile": "CFLAGS = -std=c99 -g -Wall -Werror # strict\n"})
    assert "--force" in run_grade("init", course, code=2).stderr
    assert (course / "rubric.yaml").read_text() == (EXAMPLE / "rubric.yaml").read_text()
    assert "The model gets 10 of 10" in run_grade("init", course, "--force", code=0).stdout

    text = (course / "rubric.yaml").read_text()
    write_files(course, {"rubric.yaml": text.replace("# memory", "memory").replace("# partial", "partial")})
    rubric = load_rubric(course / "rubric.yaml")
    assert (rubric.build.standard, rubric.build.flags, rubric.languages) == (
        "c99",
        ("-Wall", "-Werror"),
        ("c",),
    )
    assert rubric.partial_credit and rubric.load_assignment().rules.checks_memory("output.tests")


@pytest.mark.long
def test_the_readmes_rubric_is_whole(tmp_path, grader_for):
    (text,) = code_blocks("../README.md", "yaml")
    course = write_files(shutil.copytree(EXAMPLE, tmp_path / "course"), {"rubric.yaml": text})
    assert grader_for(course / "rubric.yaml").grade({"main.c": LEAKS}).auto_score == 4


def test_a_model_that_fails_its_first_rubric_is_said_to(tmp_path, run_grade):
    write_files(tmp_path, {"model.py": SCRIPT, "1.in": "a", "1.out": "b"})
    assert "model.py fails on a case of output.cases" in run_grade("init", code=1).stdout


@pytest.mark.parametrize(
    ("files", "checks"),
    [
        (
            {"a.in": "", "a.out": ""},
            {"output.cases": {"cases": [{"input_file": "a.in", "output_file": "a.out"}]}},
        ),
        (
            {"solution.c": C, **{f"t/{kind}_{n}.in": "" for kind in ("easy", "hard") for n in (1, 2)}},
            {f"output.{kind}": {"folder": "t", "match": f"{kind}*"} for kind in ("easy", "hard")},
        ),
        (
            {"model/a.c": C, "t/Part 1/1.in": "", "t/2/1.in": "", "config.h.in": "", "graded/x.in": ""},
            {"output.t_2": {"folder": "t/2"}, "output.t_part_1": {"folder": "t/Part 1"}},
        ),
        ({"echo.py": SCRIPT}, {"output.example": {"cases": ["3\n1 2 3"]}}),
        (
            {"model.py": 'def mean(scores):\n """\n >>> mean([1, 2])\n 1.5\n """\ndef _own(): pass'},
            {"functions.mean": {"calls": ["mean([1, 2])"]}},
        ),
        (
            {"model.c": "static void own() {}\nint total(const int *all, int n) {\n if (n) { }\n}"},
            {
                "functions.total": {
                    "calls": ["total([1, 2, 5], 3)", "total([2, 2, 7, 9], 4)", "total([4], 1)"]
                }
            },
        ),
        (
            {
                "stats.py": "",
                "test_stats.py": "def test_mean(): 0\ndef test_mean_0(): 0\ndef test_max(): 0",
            },
            {"tests.mean": {"tests": ["test_mean*"]}, "tests.max": {"tests": ["test_max*"]}},
        ),
        (
            {"model/list.cpp": "", "tests/t.cpp": "TEST(List, Push) {}\nTEST_F(Copy, Deep) {}"},
            {"tests.list": {"tests": ["List.*"]}, "tests.copy": {"tests": ["Copy.*"]}},
        ),
    ],
)
def test_the_checks_follow_what_the_folder_holds(tmp_path, files, checks):
    rubric = drafted(tmp_path, files)
    assert (rubric["rules"]["checks"], list(rubric["items"])) == (checks, list(checks))


def test_a_python_models_packages_are_listed(tmp_path):
    assert drafted(tmp_path, {"model.py": "import os, sys\nimport yaml\n" + SCRIPT})["build"] == {
        "packages": ["PyYAML"]
    }


@pytest.mark.parametrize(
    ("files", "kind", "fix"),
    [
        ({"notes.txt": ""}, None, "put a solution"),
        ({"a.c": C, "b.c": C}, None, "--model"),
        ({"a.c": C}, "unit_tests", "--kind"),
    ],
)
def test_a_folder_that_does_not_tell_gets_a_fix(tmp_path, files, kind, fix):
    with pytest.raises(UsageError, match=fix):
        drafted(tmp_path, files, kind)


BARE = "format: 1\nassignment: console\nitems: {a.b: 1}\n"
BARE += "rules: {files: [a.c], checks: {a.b: {cases: [{output: x}]}}}\n"


def test_a_standard_of_another_language_gets_its_line(tmp_path):
    with pytest.raises(UsageError, match=r"hw\.yaml:5: .*choose from c90"):
        load_rubric(write_files(tmp_path, {"hw.yaml": BARE + "build: {standard: c++17}"}) / "hw.yaml")


def test_a_library_that_the_machine_lacks_stops_the_batch(tmp_path, run_grade):
    write_files(tmp_path, {"hw.yaml": BARE + "build: {flags: [-lnot_installed]}"})
    hand_in(tmp_path / "inbox", "2016710500", {"a.c": C})
    assert "-lnot_installed" in run_grade("batch", "inbox", "--rubric", "hw.yaml", code=2).stderr
    assert not (tmp_path / "graded").exists()


def test_where_the_sanitizers_cannot_start_no_leak_passes_unseen(tmp_path):
    limited = ["sh", "-c", 'ulimit -v 4000000; exec "$@"', "sh", *GRADE]
    command = [*limited, "check", write_files(tmp_path, {"a.c": LEAKS}), "--rubric", EXAMPLE / "rubric.yaml"]
    run = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert run.returncode and "sanitizers" in run.stdout + run.stderr


@pytest.mark.slow
def test_the_c_example_on_gradescope_without_the_courses_folder(tmp_path, run_grade):
    course = shutil.copytree(EXAMPLE, tmp_path / "course")
    # The stand-in for the container caps memory by `ulimit -v`.
    write_files(course, {"rubric.yaml": edited((course / "rubric.yaml").read_text(), "memory: true, ", "")})
    run_grade("gradescope", "a.zip", "--rubric", course / "rubric.yaml", code=0)
    shutil.rmtree(course)
    with container() as image:
        results = image.build(tmp_path / "a.zip").grade(
            {"sort_lines.c": LEAKS.replace("return 2", "return 1")}
        )
    assert results["score"] == 8 and "should be 2" in repr(results["tests"])
