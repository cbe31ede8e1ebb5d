"""What needs no test to run: bad rubrics, what the kit holds, `grade init`, and a missing framework."""

import ast
import zipfile

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from grader.engine import doctor
from grader.engine.course import check_course
from grader.engine.kits import kit_files
from grader.engine.machine import own_grader
from grader.languages.cpp import frameworks as cpp
from grader.languages.java import frameworks as java
from grader.languages.python.frameworks import Pytest
from grader.model.errors import UsageError
from grader.rubric.loading import load_rubric
from tests.console.test_init import drafted
from tests.guides import ROOT, code_blocks
from tests.handins import edited, write_files
from tests.unit_tests.courses import COURSES

(RUBRIC,) = code_blocks("formats/unit_tests.md", "yaml")
TESTS = (ROOT / "examples/statistics/test_stats.py").read_text()
FILES = {"r.yaml": RUBRIC, "test_stats.py": TESTS, "model/stats.py": ""}
GTEST = '#include <gtest/gtest.h>\n#include "a.h"\nTEST(A, test_mean) {}\nTEST(A, test_mode) {}\n'
IN_CPP = RUBRIC.replace("[stats.py]", "[a.cpp]").replace("test_stats.py", "t.cpp")


@pytest.mark.parametrize(
    ("changed", "error"),
    [
        ({"r.yaml": edited(RUBRIC, "test_mean*", "test_maen")}, r":9: .*did you mean `test_mean`"),
        ({"r.yaml": edited(RUBRIC, '["test_mean*"]', "[]")}, r":9: "),
        ({"r.yaml": edited(RUBRIC, "test_mean*", "test_mo*")}, r":9: .*hidden by another item"),
        ({"r.yaml": edited(RUBRIC, "[test_stats.py]", "[absent.py]")}, r":7: there is no file"),
        ({"r.yaml": edited(RUBRIC, "[test_stats.py]", "[.]")}, r":7: .*is a solution"),
        ({"r.yaml": edited(RUBRIC, "[stats.py]", "[stats.js]")}, r":5: .*one language"),
        ({"test_stats.py": "x = 1"}, r":7: .*no tests for pytest"),
        ({"test_stats.py": "\ndef test_mean(:"}, r":7: test_stats\.py:2: "),
        ({"test_stats.py": "@skip\ndef test_mean(): 0"}, r":9: .*disabled"),
        ({"r.yaml": IN_CPP, "t.cpp": GTEST}, r":1: .*standard: c\+\+17"),
        (
            {"r.yaml": IN_CPP + "build: {standard: c++17}", "t.cpp": GTEST, "model/a.h": ""},
            r":5: the tests use a\.h, which only the model has",
        ),
    ],
)
def test_a_bad_rubric_gets_its_line_and_a_fix(tmp_path, changed, error):
    with pytest.raises(UsageError, match=rf"r\.yaml{error}"):
        load_rubric(write_files(tmp_path, FILES | changed) / "r.yaml")


def test_a_test_that_the_model_fails_is_the_courses_fault(tmp_path, grader_for):
    model = edited((ROOT / "examples/statistics/model/stats.py").read_text(), "max(sorted(", "max((")
    with pytest.raises(UsageError, match=r"course's own material .* loses stats\.mode"):
        check_course(grader_for(write_files(tmp_path, FILES | {"model/stats.py": model}) / "r.yaml"))


@pytest.mark.parametrize(
    ("name", "package"),
    [
        ("pytest", "pytest"),
        ("googletest", "libgtest-dev"),
        ("doctest", "doctest-dev"),
        ("catch2", "catch2"),
        ("junit4", "junit5"),
    ],
)
def test_a_missing_framework_is_named_and_gradescope_installs_it(name, package, tmp_path, monkeypatch):
    from grader.gradescope.course import Settings
    from grader.gradescope.packing import autograder_zip

    monkeypatch.setattr(cpp, "INCLUDE_FOLDERS", ())
    monkeypatch.setattr(java, "JAR_FOLDER", tmp_path)
    monkeypatch.setattr(Pytest, "requirements", ("pytest>=999",))
    rubric = load_rubric(COURSES[name].write(tmp_path))
    with pytest.raises(UsageError, match=f"nobody was graded: .*{package}"):
        check_course(own_grader(rubric, None))
    health = doctor._framework_check(type(rubric.load_assignment().extras()))
    assert health.state == "note" and package in health.found.say()

    settings = Settings(visibility="visible", hidden_visibility="hidden", games=0, locale="en")
    (tmp_path / "a.zip").write_bytes(autograder_zip(rubric, settings, ()))
    with zipfile.ZipFile(tmp_path / "a.zip") as packed:
        if name == "pytest":
            assert "pytest>=999" in packed.read("requirements.txt").decode().split()
        else:
            assert f"|| apt_install {package}" in packed.read("setup.sh").decode()


def kit_of(folder, tests, checks, work="a.py", more=""):
    rubric = (
        f"format: 1\nassignment: unit_tests\nitems: {{t.shown: 1, t.hid: {{points: 1, hidden: true}}}}\n"
        f"{more}\nrules: {{files: [{work}], tests: {list(tests)}, "
        f"checks: {{t.shown: {{tests: {checks[0]}}}, t.hid: {{tests: {checks[1]}}}}}}}"
    )
    write_files(folder, {**tests, "r.yaml": rubric})
    kit = {
        name: data.decode()
        for name, data in kit_files(load_rubric(folder / "r.yaml", public=True), None).items()
    }
    load_rubric(write_files(folder / "kit", kit) / "r.yaml")
    return kit


SECRETS = {
    "a.py": {
        "test_a.py": """\
import pytest
from oracle import right
KEPT = 1
CASES = ["SECRET"]
@pytest.fixture
def data():
    return "SECRET"
def test_it():
    assert KEPT
# SECRET
@pytest.mark.parametrize("case", CASES)
def test_it_hid(case, data):
    assert KEPT, open("big.txt")
    # SECRET
class TestSECRET:
    def setup_method(self): "SECRET"
    def test_hid(self): 0
def test_unnamed(): "SECRET"
""",
        "test_more.py": "import expected\ndef test_too_hid(): 'SECRET'",
        "oracle.py": "right = 1",
        "expected.py": "SECRET = 1",
        "big.txt": "SECRET",
    },
    "a.cpp": {
        "t.cpp": """\
#include <gtest/gtest.h>
const int KEPT = 1;
const int WANTED[] = {SECRET, 2};
namespace {
int oracle(int n) { return SECRET; }
}
TEST(A, test_it) { EXPECT_EQ(KEPT, '}'); }
/* SECRET
   and more */
TEST(A,
     it_hid) { EXPECT_EQ(oracle(KEPT), WANTED[0]) << "}"; SECRET; }
class P : public testing::TestWithParam<int> { int SECRET; };
TEST_P(P, hid) {}
INSTANTIATE_TEST_SUITE_P(All, P, testing::Values(SECRET));
"""
    },
    "A.java": {
        "T.java": """\
import org.junit.jupiter.api.*;
class T {
    static final int KEPT = 1;
    private static final int[] WANTED = {SECRET};
    static Stream<Integer> cases() { return Stream.of(SECRET); }
    @Test void test_it() { assertEquals(KEPT, "}"); }
    /** SECRET */
    @DisplayName("SECRET")
    @ParameterizedTest @MethodSource("cases") @CsvSource({"SECRET", "{"})
    void it_hid(int n) throws Exception { assertEquals(WANTED[KEPT], () -> { SECRET; }); }
}
"""
    },
}


@pytest.mark.parametrize("work", SECRETS)
def test_what_only_hidden_tests_name_leaves_the_kit_with_them(tmp_path, work):
    more = "build: {standard: c++17}"
    kit = kit_of(
        tmp_path, SECRETS[work], (["test_it*"], ["test_it_hid", "*hid"][work != "a.py" :]), work, more
    )
    assert "SECRET" not in "".join(kit.values())
    name, whole = next(iter(SECRETS[work].items()))
    assert "KEPT = 1" in kit[name] and "test_it(" in kit[name].replace("test_it)", "test_it(")
    assert all(
        line in ("", same) for line, same in zip(kit[name].split("\n"), whole.split("\n"), strict=False)
    )


@settings(max_examples=25)
@given(st.lists(st.tuples(st.sampled_from(["", "A", "B"]), st.booleans()), min_size=1, max_size=6))
def test_any_cut_leaves_valid_python_with_exactly_the_visible_tests(tmp_path_factory, tests):
    tests = [("", False), ("", True), *tests]
    text = ""
    for owner in ("", "A", "B"):
        own = [
            f"def test_{n}_{'hid' if hid else 'it'}(*_): 0\n"
            for n, (at, hid) in enumerate(tests)
            if at == owner
        ]
        if own:
            text += f"class {owner}:\n" * bool(owner) + "".join(" " * bool(owner) + each for each in own)
            text += f"class Test{owner}({owner}): pass\n" * bool(owner)
    kit = kit_of(tmp_path_factory.mktemp("course"), {"t.py": text}, (["*it"], ["*hid"]))
    left = {node.name for node in ast.walk(ast.parse(kit["t.py"])) if isinstance(node, ast.FunctionDef)}
    assert left == {f"test_{n}_it" for n, (_, hid) in enumerate(tests) if not hid}


@pytest.mark.parametrize(
    ("files", "rules"),
    [
        (
            {
                "solution.py": "",
                "tests/test_a.py": "import yaml, stats\ndef test_a(): open('in.txt')",
                "in.txt": "",
            },
            {"files": ["stats.py"], "tests": ["tests", "in.txt"]},
        ),
        (
            {"a.cpp": "", "a.h": "", "t.cpp": GTEST, "main.cpp": "#include <gtest/gtest.h>"},
            {"files": ["a.cpp"], "model": "a.cpp", "tests": ["t.cpp", "a.h"]},
        ),
        (
            {
                "model/a.h": "",
                "doctest.h": 'TEST_CASE("x") {}',
                "t.cpp": '#include "doctest.h"\nTEST_CASE("pop it") {}',
            },
            {"tests": ["t.cpp", "doctest.h"], "checks": {"tests.pop": {"tests": ["pop it*"]}}},
        ),
        (
            {
                "Work.java": "",
                "WorkTest.java": "import org.junit.*;\nclass WorkTest { @Test void popsLast() {} }",
            },
            {"checks": {"tests.pops": {"tests": ["popsLast*"]}}},
        ),
    ],
)
def test_init_lists_what_the_tests_need(tmp_path, files, rules):
    draft = drafted(tmp_path, files)
    assert {key: draft["rules"][key] for key in rules} == rules
    assert ("PyYAML" in repr(draft)) == ("solution.py" in files)
