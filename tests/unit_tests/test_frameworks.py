"""Each real framework, on work that crashes, hangs and exits."""

import pytest

from grader.engine.course import check_starters
from grader.engine.kits import kit_files
from grader.languages.cpp.frameworks import Doctest
from grader.model.errors import UsageError
from tests.handins import write_files
from tests.unit_tests.courses import COURSES, SECRET

LONG = pytest.mark.long
FRAMEWORKS = [
    "pytest",
    *(pytest.param(name, marks=LONG) for name in ("googletest", "doctest", "catch2", "junit5")),
    *(pytest.param(name, marks=pytest.mark.slow) for name in ("unittest", "junit4")),
]


def findings(result):
    return {item.id: item.findings[0] for item in result.items if item.findings}


@pytest.mark.parametrize("name", FRAMEWORKS)
def test_whatever_goes_wrong_costs_that_test_alone(name, tmp_path, grader_for):
    course = COURSES[name]
    result = grader_for(course.write(tmp_path)).grade({course.file: course.unruly})
    assert [item.id for item in result.items if item.outcome == "passed"] == [
        "t.before",
        "t.after",
        "t.secret",
    ]
    found = findings(result)
    said = {item: finding.summary.say() for item, finding in found.items()}
    assert "3" in said["t.wrong"]
    assert "exit code 0" in said["t.exits"]
    assert "still running after 1 s" in said["t.hangs"]
    assert any(line.startswith(">") for line in found["t.wrong"].exhibits[0].text.split("\n"))
    placed = found["t.throws" if name in ("pytest", "unittest") else "t.crashes"].place
    assert "n == " in course.unruly.split("\n")[placed.line - 1]
    # Where a test has cases, the one after an exit runs too.
    assert result.items[-1].points == (2 if name in ("pytest", "googletest", "junit5") else 0)


@pytest.mark.parametrize("name", COURSES)
def test_the_kit_has_the_visible_tests_alone(name, tmp_path, grader_for):
    rubric = grader_for(COURSES[name].write(tmp_path / "course")).rubric
    kit = {name: data.decode() for name, data in kit_files(rubric.public(), None).items()}
    assert SECRET not in "".join(kit.values()) and "n + n" not in "".join(kit.values())
    own = grader_for(write_files(tmp_path / "kit", kit) / "rubric.yaml")
    assert own.assignment.driver(own.assignment.language) == rubric.load_assignment().driver("")
    assert len(own.assignment.suite.tests) == 8


RUBRIC = """\
format: 1
assignment: unit_tests
{build}
limits: {{cpu_seconds: 2}}
items: {{package.build: 1, t.a: 1, t.b: 1, t.hidden: {{points: 1, hidden: true}}}}
rules:
  files: {files}
  tests: {tests}
  checks: {{t.a: {{tests: ["*_a"], memory: true}}, t.b: {{tests: ["*_b"]}},
    t.hidden: {{tests: ["*_hidden"]}}}}
"""


@pytest.fixture
def course(tmp_path, grader_for):
    def make(files, tests, build=""):
        entries = sorted({name.partition("/")[0] for name in tests})
        text = RUBRIC.format(files=files, tests=entries, build=build)
        return grader_for(write_files(tmp_path, {**tests, "rubric.yaml": text}) / "rubric.yaml")

    return make


def passed(result):
    return [item.id.partition(".")[2] for item in result.items if item.outcome == "passed"]


TESTS = """\
import pytest
from work import a, b

def test_a():
    assert a() == 1

def test_b():
    assert callable(b)

def test_hidden():
    assert a() + 31336 == 31337
"""


@pytest.mark.parametrize(
    ("work", "earned", "said"),
    [
        ("def a(): return 1", ["a", "hidden"], "cannot import name 'b'"),
        ("import os\nos._exit(0)", [], "as it is loaded"),
        ("raise SystemExit(0)", [], "SystemExit"),
        ("name = input()", [], "EOFError"),
        ("import pytest\ndef a(): pytest.skip('no')\nb = a", ["b"], "skipped"),
        ("import pytest\ndef a(): pytest.xfail()\nb = a", ["b"], "skipped"),
        ("import pytest\ndef a(): pytest.exit('', 0)\nb = a", ["b"], "Exit"),
        ("import sys\ndef a(): sys.exit(0)\nb = a", ["b"], "SystemExit"),
        ("def a(): print(open('test_work.py').read(), '1 passed')\nb = a", ["b"], "None == 1"),
    ],
)
def test_no_way_out_of_a_python_test_passes_it(course, work, earned, said):
    result = course(["work.py"], {"test_work.py": TESTS}).grade({"work.py": work})
    assert passed(result) == ["build", *earned]
    assert said in next(iter(findings(result).values())).summary.say()
    assert SECRET not in repr([item for item in result.items if not item.hidden])


def test_fixtures_data_and_seeds_work_and_no_test_sees_anothers_state(course):
    tests = """\
import pathlib, random, work
def test_a(words, tmp_path, capsys):
    work.seen.append(1)
    print(*words)
    assert capsys.readouterr().out == (pathlib.Path(__file__).parent / "data/words.txt").read_text()
def test_b():
    random.seed(42)
    assert (work.roll(), work.seen) == (6, [])
def test_hidden():
    assert open("tests/data/secret.txt").read() == "x"
"""
    fixture = "import pytest\n@pytest.fixture\ndef words(): return ['a', 'b']\n"
    files = {"test_work.py": tests, "conftest.py": fixture, "data/words.txt": "a b\n", "data/secret.txt": "x"}
    files |= {"data/test_work.py~": tests, "data/program": f"\x7fELF{tests}"}
    grader = course(["work.py"], {f"tests/{name}": text for name, text in files.items()})
    work = "import random\nseen = []\ndef roll(): return random.randint(1, 6)"
    assert passed(grader.grade({"work.py": work})) == ["build", "a", "b", "hidden"]
    assert [name for name in kit_files(grader.rubric, None) if "data" in name] == ["tests/data/words.txt"]


@pytest.mark.long
def test_a_method_that_a_header_lacks_costs_only_the_checks_that_call_it(course):
    tests = """\
#include <doctest/doctest.h>
#include "../src/box.h"
TEST_CASE("box_a") { CHECK(Box().a() == 1); }
TEST_CASE("box_b") { CHECK(Box().b() == 2); }
TEST_CASE("box_hidden") { CHECK(Box().c(31337) == 3); }
"""
    grader = course(["box.h"], {"t.cpp": tests}, "build: {standard: c++14}")
    result = grader.grade({"box.h": "struct Box { int a() { return 1; } };"})
    assert passed(result) == ["a"]
    assert "no member named 'b'" in findings(result)["t.b"].summary.say()
    assert SECRET not in repr([result.build, *result.items[:3]])
    broken = grader.grade({"box.h": "struct Box {\nint a() { return 1 } };"})
    assert (broken.status, broken.build.diagnostics[0].place.line) == ("build_failed", 2)


@pytest.mark.slow
def test_c_is_tested_from_cpp_with_mocks_and_must_free_what_it_is_handed(course):
    tests = """\
#include <gmock/gmock.h>
extern "C" {
#include "take.h"
}
TEST(Take, it_a) { EXPECT_THAT(take((int *)calloc(1, sizeof(int))), testing::Eq(0)); }
TEST(Take, it_b) { srand(1); int first = rand(); srand(1); EXPECT_EQ(first, rand()); }
TEST(Take, it_hidden) { GTEST_SKIP(); }
"""
    grader = course(["take.c"], {"t.cpp": tests, "take.h": "int take(int *owned);\n"})
    result = grader.grade({"take.c": '#include "take.h"\nint take(int *new) { return *new; }'})
    assert passed(result) == ["build", "b"]
    assert "never freed" in findings(result)["t.a"].summary.say()


@pytest.mark.long
def test_a_framework_that_does_not_link_is_the_courses_fault(tmp_path, grader_for, monkeypatch):
    monkeypatch.setattr(Doctest, "libraries", ("not_installed",))
    with pytest.raises(UsageError, match="nobody was graded: doctest does not build here"):
        check_starters(grader_for(COURSES["doctest"].write(tmp_path)))


@pytest.mark.slow
def test_java_gets_new_statics_real_seeds_and_a_build_for_each_check(course):
    tests = """\
import static org.junit.jupiter.api.Assertions.*;
import org.junit.jupiter.api.*;
abstract class Base {
    @Test void first_a() { System.out.close(); assertEquals(0, Work.calls++); }
}
class WorkTest extends Base {
    @RepeatedTest(2) void second_a() {
        assertEquals(new java.util.Random(7).nextInt(99), Work.roll(7) + Work.calls++);
    }
    @Test void test_b() { Work.absent(); }
    @Test void test_hidden() { Assumptions.assumeTrue(Work.calls > 0); }
}
"""
    work = "class Work { static int calls; "
    work += "static int roll(int s) { return new java.util.Random(s).nextInt(99); } }"
    result = course(["Work.java"], {"WorkTest.java": tests}).grade({"Work.java": work})
    assert (passed(result), result.items[1].checked) == (["a"], 3)
    assert "cannot find symbol" in findings(result)["t.b"].summary.say()
    assert "skipped" in findings(result)["t.hidden"].summary.say()
