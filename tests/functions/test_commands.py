"""The page's assignment, through the commands."""

import json
import mailbox
import shlex
import shutil

import pytest

from grader.engine.grading import Grader
from grader.report.failure_groups import failure_groups
from grader.review.server import application
from grader.review.session import Session
from tests.cluster.loopback import Loopback
from tests.engine.test_debugging import play
from tests.functions.conftest import finding
from tests.functions.test_languages import STACKS, C
from tests.gradescope.container import by_item, container
from tests.guides import code_blocks
from tests.handins import edited, hand_in, lost, result_of, write_files

pytestmark = pytest.mark.long

PAGE = "formats/functions.md"
(MODEL, GENERATOR), (SEARCH, *_), (COMMANDS, PLAY) = (
    code_blocks(PAGE, it) for it in ("python", "yaml", "sh")
)
RIGHT, AFTER_EQUALS, AFTER_EQUALS_TOO, FORGETS_EMPTY = (f"201671050{n}" for n in range(1, 5))
WORK = {
    RIGHT: "from bisect import bisect_left\ndef search(x, seq): return bisect_left(seq, x)\n",
    AFTER_EQUALS: edited(MODEL, "<", "<="),
    AFTER_EQUALS_TOO: "from bisect import bisect\ndef search(x, seq): return bisect(seq, x)\n",
    FORGETS_EMPTY: edited(MODEL, "return", "return 0 * seq[0] +"),
}


@pytest.fixture
def search(tmp_path):
    write_files(tmp_path, {"model.py": MODEL, "search.yaml": SEARCH})
    for student, work in WORK.items():
        hand_in(tmp_path / "inbox", student, {"answer.py": work})
    return tmp_path


def test_the_page_gets_from_an_empty_folder_to_grades_groups_review_and_mail(search, run_grade):
    regress, _, _ = (run_grade(*shlex.split(line)[1:], code=0) for line in COMMANDS.splitlines())
    assert "The model gets 10 of 10" in regress.stdout
    out = search / "graded"
    wrong = ["search.examples", "search.any"]
    assert [lost(result_of(out, each)) for each in WORK] == [[], wrong, wrong, ["search.empty"]]
    assert "returned 1, but should return 0" in (out / "students" / AFTER_EQUALS / "report.html").read_text()

    session = Session(out, "ta1", "en")
    (group,) = failure_groups(session.grades().values())
    assert set(group.grades) == {AFTER_EQUALS, AFTER_EQUALS_TOO}
    page = application(session, "token").test_client().get(f"/token/students/{FORGETS_EMPTY}/").text
    assert "IndexError" in page
    session.publisher.finish()

    write_files(
        search, {"roster.csv": "student_id,email\n" + "".join(f"{s},{s}@students.example\n" for s in WORK)}
    )
    run_grade("batch", "inbox", "--rubric", "search.yaml", "--roster", "roster.csv", code=0)
    run_grade("export", "mail.mbox", "--from", "ta@course.example", code=0)
    parts = (part for message in mailbox.mbox(search / "mail.mbox") for part in message.walk())
    mailed = b"".join(part.get_payload(decode=True) or b"" for part in parts)
    assert b"search(0, [0])" in mailed
    assert b"IndexError" not in mailed and b"search(3, [])" not in mailed


def test_a_student_has_all_that_is_public_and_needs_no_model(search, run_grade):
    rubric = edited(SEARCH, "  checks:", "  setup: given.py\n  checks:")
    write_files(search, {"search.yaml": rubric, "given.py": "from bisect import bisect_left\n"})
    run_grade("kit", "kit", "--rubric", "search.yaml", code=0)
    kit = "".join(file.read_text() for file in (search / "kit").iterdir())
    assert "def search(x, seq):" in kit and "search(42, (1, 5)) -> 2" in kit
    assert "sum(" not in kit and "search(3, [])" not in kit
    write_files(search, {"work/answer.py": WORK[AFTER_EQUALS]})
    assert "This case fails." in run_grade(*shlex.split(PLAY)[1:], code=0).stdout
    for name in ("model.py", "given.py"):
        (search / name).unlink()

    own = ("--rubric", "kit/search.yaml")
    write_files(search / "kit", {"answer.py": WORK[AFTER_EQUALS]})
    told = run_grade("check", "kit", *own, code=1).stdout
    replay = next(shlex.split(line)[1:] for line in told.splitlines() if "grade play" in line)
    assert "Fails `search.examples`" in run_grade(*replay, code=0).stdout
    write_files(search / "kit", {"answer.py": "def search(x, seq): return bisect_left(seq, x)"})
    run_grade("check", "kit", *own, code=0)


def test_a_debugger_stops_in_the_call_that_fails(search):
    write_files(search, {"work/answer.py": "def search(x, seq):\n    return 7\n"})
    case = '{format: 1, item: search.any, call: "search(1, []) -> 7; search(2, []) -> 0"}'
    arguments = ("--rubric", "search.yaml", "--case", case, "--against", "work", "--debug")
    assert "x is 2" in play(search, *arguments, typed="p f'x is {x}'\nq\n")


def test_gradescope_gives_the_same_points_and_hides_the_hidden_item(search, run_grade):
    run_grade("gradescope", "autograder.zip", "--rubric", "search.yaml", code=0)
    (search / "model.py").unlink()
    with container() as image:
        assert image.build(search / "autograder.zip").code == 0, image.stdout
        results = image.grade({"answer.py": edited(WORK[FORGETS_EMPTY], "<", "<=")})
    assert results["score"] == 0
    assert "search(0, [0])" in by_item(results)["search.any"]["output"]
    assert "IndexError" not in json.dumps([it for it in results["tests"] if it["visibility"] == "visible"])


def test_a_dask_run_gives_the_results_of_a_local_one(search, run_grade):
    pytest.importorskip("distributed", reason="install Dask: pip install '.[cluster]'")
    rubric = edited(SEARCH, "  checks:", "  setup: given.py\n  generators: make.py\n  checks:")
    rubric = edited(rubric, '"search(3, [])"', "{generate: 9, generator: few}") + "hidden: {seed: plum}\n"
    few = "def few(random): return f'search({random.randint(1, 9)}, {[5] * random.randint(0, 2)})'"
    files = {"search.yaml": rubric, "given.py": "import bisect", "make.py": few, "model.py": MODEL}
    write_files(search / "course", files)
    batch = ("batch", "inbox", "--rubric", "course/search.yaml", "--jobs", 1)
    run_grade(*batch, "--out", "local", code=0)
    with Loopback(search / "machines") as cluster:
        cluster.worker("one")
        run_grade(*batch, "--out", "remote", "--scheduler", cluster.address, code=0)
    local, remote = ([result_of(search / out, each) for each in WORK] for out in ("local", "remote"))
    assert remote == local
    assert "search.empty" in lost(remote[-1])


def test_a_worker_without_the_courses_files_grades_alike(course, tmp_path):
    given = {"own/model.py": STACKS["stack.py"], "own/make.py": GENERATOR, "own/given.py": "END = -1"}
    rules = {"model": "own/model.py", "generators": "own/make.py", "setup": "own/given.py"}
    local = course("stack.py", {"b": [{"generate": 20, "generator": "legal_moves"}]}, given, **rules)
    work, bundle = {"stack.py": edited(STACKS["stack.py"], "(-1)", "(END + 1)")}, local.bundle
    here = local.grade(work)
    shutil.rmtree(tmp_path / "own")
    assert Grader(bundle.unpack(), local.sandbox.inner).grade(work).items == here.items
    assert finding(here, "b").exhibits[0].expected.count("\n") == 4


@pytest.mark.parametrize(
    ("file", "model", "checks"),
    [
        ("model.py", STACKS["stack.py"] + "def flip(xs): xs.reverse()\n", ["flip", "stack"]),
        ("model.js", STACKS["stack.js"] + "const half = (n) => n / 2;\n", ["half", "stack"]),
        (
            "model.c",
            C[C.index("double mean") : C.index("int main")],
            ["mean", "shout", "odd", "rotate", "ticket"],
        ),
    ],
)
def test_init_drafts_a_rubric_that_its_model_passes(tmp_path, run_grade, file, model, checks):
    write_files(tmp_path, {file: "#include <stdio.h>\n" * file.endswith(".c") + model})
    assert "Every item is reached." in run_grade("init", code=0).stdout
    rubric = (tmp_path / "rubric.yaml").read_text()
    assert [line.split(".")[1][:-4] for line in rubric.splitlines() if line.endswith(": 10")] == checks


def test_init_takes_a_setup_file_but_not_a_packages(tmp_path, run_grade):
    files = {"model.py": "def area(n):\n    return UNIT * n\n", "setup.py": "UNIT = 3\n"}
    course = write_files(tmp_path, files)
    assert "The model gets 10 of 10" in run_grade("init", course, code=0).stdout
    write_files(course, {"setup.py": "from setuptools import setup\n\nsetup()\n"})
    run_grade("init", course, "--force", code=1)
    assert "setup:" not in (course / "rubric.yaml").read_text()
