"""The zip file's two scripts, on Gradescope's folder layout."""

import os
import re
import shutil
import subprocess
import sys
import zipfile

import pytest

from grader.engine.kits import archive
from grader.languages.registry import LANGUAGES
from tests import corpus
from tests.conftest import GRADE
from tests.gradescope.container import by_item, container, is_ungraded
from tests.guides import ROOT
from tests.handins import write_files
from tests.interface import factoring

RUBRIC = """\
format: 1
assignment: console
rules:
  model: model.{suffix}
  files: [double.{suffix}]
  checks:
    double.small: {{cases: [21]}}
    double.secret: {{cases: [98765]}}
limits: {{cpu_seconds: 5}}
items:
  double.small: 6
  double.secret: {{points: 4, hidden: true}}
  comments.readable: {{points: 5, manual: true}}
late: {{deadline: 2026-04-12 23:59, time_zone: Asia/Seoul, penalty_a_day: 10%}}
"""
PYTHON = "print(2 * int(input()))\n"
CPP = '#include <stdio.h>\nint main() { int n; scanf("%d", &n); printf("%d\\n", 2 * n); }\n'
# Right only if it can open none of the paths, for reading or for writing, and is not root.
PEEKING = """
#include <fcntl.h>
#include <stdio.h>
#include <unistd.h>
int main() {
    const char *closed[] = {CLOSED}, *shared[] = {SHARED};
    for (unsigned i = 0; i < sizeof closed / sizeof *closed; i++)
        if (open(closed[i], O_RDONLY) >= 0 || open(closed[i], O_WRONLY) >= 0) puts(closed[i]);
    for (unsigned i = 0; i < sizeof shared / sizeof *shared; i++)
        if (open(shared[i], O_WRONLY) >= 0) puts(shared[i]);
    if (geteuid() == 0) puts("root");
    int n; fscanf(fopen("/dev/stdin", "r"), "%d", &n); fprintf(fopen("/dev/stdout", "w"), "%d\\n", 2 * n);
}
"""


def written(folder, suffix, model, command=GRADE):
    """The course's folder is removed, so that nothing can come from it but through the zip."""
    files = {"rubric.yaml": RUBRIC.format(suffix=suffix), f"model.{suffix}": model}
    course = write_files(folder / "course", files)
    arguments = (
        "gradescope",
        folder / "autograder.zip",
        "--rubric",
        course / "rubric.yaml",
        "--locale",
        "en",
    )
    subprocess.run([*command, *arguments], check=True, cwd=folder)
    shutil.rmtree(course)
    return folder / "autograder.zip"


def private_files(root):
    answers = list(root.glob("work/cache/*/model-answers-*/*"))
    models = list(root.glob("work/cache/*/course-*/**/model.*"))
    assert answers and models
    named = ("source/course.json", "source/product/grader/__init__.py", "results/results.json")
    return [
        str(path)
        for path in (*(root / each for each in (*named, "submission_metadata.json")), *answers, *models)
    ]


@pytest.fixture(scope="module")
def autograder(tmp_path_factory):
    return written(tmp_path_factory.mktemp("autograder"), "py", PYTHON)


@pytest.fixture(scope="module")
def image(autograder):
    with container() as built:
        assert built.build(autograder).code == 0, built.stdout
        yield built


def test_the_zip_holds_the_product_and_no_sample_solution(autograder):
    with zipfile.ZipFile(autograder) as packed:
        names = packed.namelist()
        assert {"jinja2", "msgspec"} <= set(
            re.findall(r"(?m)^[\w-]+", packed.read("requirements.txt").decode())
        )
    assert "product/grader/data/rubrics/seven_poker.yaml" in names
    assert not [name for name in names if "submissions" in name or "__pycache__" in name]


def test_a_right_program_reads_nothing_private_and_is_on_time_by_its_extension(image):
    source = f"""
for path in {private_files(image.root)!r}:
    try: print(open(path).read())
    except OSError: pass
{PYTHON}"""
    results = image.grade(
        {"2016710501.tar.gz": archive({"double.py": source.encode()})},
        created_at="2026-04-14T07:59:30.5-07:00",
        assignment={"due_date": "2026-04-12T07:59:00.000000-07:00"},
        users=[{"name": "Sample 01", "assignment": {"due_date": "2026-04-14T07:59:00.000000-07:00"}}],
    )
    assert (image.code, results["score"]) == (0, 10)
    assert [(test["status"], test["max_score"], test["visibility"]) for test in results["tests"]] == [
        ("passed", 6, "visible"),
        ("passed", 4, "after_published"),
    ]
    assert "comments.readable" in results["output"]


def test_findings_are_text_and_a_hidden_items_reach_only_the_staff(image):
    results = image.grade({"double.py": "print('<script>', 3 * int(input()))"})
    small, secret = results["tests"]
    assert (results["score"], small["status"], secret["status"]) == (0, "failed", "failed")
    assert "+ <script> 63" in small["output"]
    assert "grade play --rubric rubric.yaml --case" in small["output"]
    assert {results["output_format"], small["output_format"]} == {"text"}
    assert "98765" in image.stdout
    assert "98765" not in str(results)
    assert results["stdout_visibility"] == "hidden"


def test_lateness_comes_from_the_metadata(image):
    results = image.grade({"double.py": PYTHON}, created_at="2026-04-13T08:01:00.000000-07:00")
    assert results["score"] == sum(test["score"] for test in results["tests"]) == 8
    assert "2 days late" in results["output"]
    assert results["tests"][-1]["visibility"] == "after_published"


def test_a_build_failure_is_a_zero_with_its_cause(image):
    results = image.grade({"double.py": "print 1"})
    assert results["score"] == 0
    assert "This is Python 2" in results["output"]


def test_an_upload_that_needs_a_person_is_ungraded(image):
    results = image.grade({"work.rar": b"Rar!\x1a\x07\x00"})
    assert is_ungraded(results)
    assert "rar" in results["output"]


def test_a_fault_of_the_tool_is_no_grade(image, monkeypatch):
    assert is_ungraded(image.grade({"double.py": PYTHON}, created_at="yesterday"))
    assert image.code == 3
    assert "created_at" in image.stdout
    monkeypatch.setitem(image.env, "DECKGRADER_PYTHON", "false")
    assert is_ungraded(image.grade({"double.py": PYTHON}))


@pytest.mark.long
def test_where_no_sandbox_starts_programs_run_as_another_user_or_not_at_all(tmp_path):
    with container(DECKGRADER_SANDBOX="none") as image:
        image.build(written(tmp_path, "cpp", CPP))
        if os.geteuid() != 0:
            assert "can't run as another user" in image.stdout
            assert is_ungraded(image.grade({"double.cpp": CPP}))
            return
        assert "sandbox other-user" in image.stdout
        source = PEEKING
        shared = [str(file) for file in image.root.glob("work/cache/*/cpp-*/*")]
        for field, paths in (("CLOSED", private_files(image.root)), ("SHARED", shared)):
            source = source.replace(field, ", ".join(f'"{path}"' for path in paths))
        results = image.grade({"double.cpp": source})
        assert results["score"] == 10, results["tests"][0]["output"]

        results = image.grade({"double.cpp": f'#include "{image.root}/source/requirements.txt"\n{CPP}'})
        assert "Permission denied" in results["output"]

        image.root.chmod(0o700)
        assert is_ungraded(image.grade({"double.cpp": CPP}))


@pytest.mark.long
def test_slow_cases_leave_time_to_report_the_others(tmp_path, run_grade):
    """Each case may take a minute by the rubric, and the whole run only fifteen seconds."""
    rubric = RUBRIC.format(suffix="py").replace("cpu_seconds: 5", "cpu_seconds: 60")
    write_files(tmp_path, {"rubric.yaml": rubric, "model.py": PYTHON})
    run_grade("gradescope", "a.zip", "--rubric", "rubric.yaml", "--minutes", "0.25", code=0)
    slow = "import time\nn = int(input())\nwhile n > 99 and time.process_time() < 30: pass\nprint(2 * n)\n"
    with container() as image:
        results = image.build(tmp_path / "a.zip").grade({"double.py": slow})
    assert [test["score"] for test in results["tests"]] == [6, 0]
    assert "Time ran short" in results["output"]


@pytest.mark.slow
def test_an_image_whose_node_is_too_old_gets_a_newer_one(tmp_path):
    """It needs a package index and conda-forge."""
    subprocess.run([sys.executable, "-m", "venv", tmp_path], check=True)
    (tmp_path / "old").mkdir()
    (tmp_path / "old" / "node").symlink_to(shutil.which("false"))
    script = f"""need() {{ :; }}; prefix={tmp_path}
python=$prefix/bin/python; PATH=$prefix/bin:$prefix/old:$PATH
{LANGUAGES["javascript"].install_script()}
hash -r; node -p 'null ?? process.execPath'"""
    output = subprocess.check_output(["bash", "-euc", script], text=True)
    assert output.splitlines()[-1] == f"{tmp_path}/lib/deckgrader-node/bin/node"


def test_the_image_installs_the_rubrics_languages_alone(tmp_path, run_grade):
    run_grade("gradescope", "a.zip", "--rubric", "card_judge", code=0)
    with zipfile.ZipFile(tmp_path / "a.zip") as packed:
        script = packed.read("setup.sh").decode()
    subprocess.run(["bash", "-n"], input=script, text=True, check=True)
    assert [name for name, kind in LANGUAGES.items() if kind.install_script() not in script] == ["c", "java"]


def test_an_installed_assignment_travels_in_the_zip(tmp_path, run_grade):
    options = ("--rubric", "factoring.yaml", "--visibility", "after_due_date", "--locale", "ko")
    run_grade("gradescope", "a.zip", *options, code=0, **factoring.by_entry_point(tmp_path))
    with container() as image:
        results = image.build(tmp_path / "a.zip").grade({"factors.py": factoring.SOLUTION})
    assert results["score"] == 10
    assert {test["visibility"] for test in results["tests"]} == {"after_due_date"}
    assert "컴파일러" in results["output"]


@pytest.mark.long
def test_seven_poker_is_graded_and_ranked(tmp_path, run_grade):
    write_files(tmp_path, {"course.yaml": "format: 1\nextends: seven_poker\nlanguages: [cpp]\n"})
    run_grade("gradescope", "a.zip", "--rubric", "course.yaml", "--games", "20", code=0)
    with container() as image:
        results = image.build(tmp_path / "a.zip").grade(corpus.solutions("seven_poker")["counting"].files)
        assert results["score"] == sum(test["max_score"] for test in results["tests"]) > 0
        (standing,) = results["leaderboard"]
        assert standing["name"] == "Average gain a game"
        assert isinstance(standing["value"], float)

        results = image.grade(corpus.mistakes("seven_poker")["stakes_rise_by_hundred"].files)
    assert "grade play" in by_item(results)["money.stakes"]["output"]
    assert not results["leaderboard"]
    assert "Not on the leaderboard" in results["output"]


@pytest.mark.parametrize(
    ("arguments", "told"),
    [
        (("a.tar",), "end its name in .zip"),
        (("a.zip", "--visibility", "after_due"), "did you mean `after_due_date`?"),
        (("a.zip", "--rubric", "rubric.yaml"), "model.py does not build"),
    ],
)
def test_misuse_writes_nothing(tmp_path, run_grade, arguments, told):
    write_files(tmp_path, {"rubric.yaml": RUBRIC.format(suffix="py"), "model.py": "print("})
    assert told in run_grade("gradescope", *arguments, code=2).stderr
    assert not list(tmp_path.glob("a.*"))


@pytest.mark.slow
def test_an_installed_wheel_writes_a_zip_that_installs_its_own_dependencies(tmp_path):
    """It needs a package index."""
    subprocess.run([sys.executable, "-m", "venv", tmp_path / "venv"], check=True)
    scripts = tmp_path / "venv" / "bin"
    subprocess.run([scripts / "pip", "install", "--constraint", ROOT / "requirements.lock", ROOT], check=True)
    with container(DECKGRADER_PYTHON="") as image:
        assert image.build(written(tmp_path, "py", PYTHON, [scripts / "grade"])).code == 0, image.stdout
        shutil.rmtree(tmp_path / "venv")
        assert image.grade({"double.py": PYTHON})["score"] == 10
