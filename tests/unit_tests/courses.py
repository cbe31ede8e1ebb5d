"""One course for each framework, with the same tests, and work that misbehaves in another way for each."""

from typing import NamedTuple

from tests.handins import write_files

# Each is a check of one test, which calls `twice` with its number. The last test is hidden.
WAYS = ("before", "wrong", "throws", "crashes", "exits", "hangs", "after")
SECRET = "31337"


class Course(NamedTuple):
    file: str
    right: str
    unruly: str  # its loop ends by itself, long after the limit
    test_file: str
    frame: str
    test: str
    many: str  # a test with the cases 0, 4 and 6
    build: str = "{}"

    def write(self, folder, more=""):
        numbers = {**{way: number for number, way in enumerate(WAYS)}, "secret": int(SECRET)}
        tests = [self.test.replace("NAME", way).replace("NUMBER", str(n)) for way, n in numbers.items()]
        names = [*numbers, "many"]
        checks = "".join(f"    t.{name}: {{tests: ['*{name}'], {more}}}\n" for name in names)
        items = ", ".join(f"t.{name}: {{points: 3, hidden: {name == 'secret'}}}" for name in names)
        rubric = (
            f"format: 1\nassignment: unit_tests\nbuild: {self.build}\nlimits: {{cpu_seconds: 1}}\n"
            f"partial_credit: true\nitems: {{{items}}}\n"
            f"rules:\n  files: [{self.file}]\n  model: model\n  tests: [{self.test_file}]\n"
            f"  checks:\n{checks}"
        )
        text = self.frame.replace("BODY", "\n".join([*tests, self.many]))
        files = {"rubric.yaml": rubric, f"model/{self.file}": self.right, self.test_file: text}
        return write_files(folder, files) / "rubric.yaml"


PYTHON = """\
import os, sys
def twice(n):
    if n == 2: return {}[n]
    if n == 3: os.abort()
    if n == 4: os._exit(0)
    if n == 5: sum(i for i in range(2 * 10**9))
    return 3 if n == 1 else 2 * n
"""
CPP = """\
#include <stdexcept>
#include <cstdlib>
int twice(int n) {
    if (n == 2) throw std::runtime_error("no");
    if (n == 3) return *(volatile int *)0;
    if (n == 4) exit(0);
    if (n == 5) for (volatile long i = 0; i < 50000000000; i = i + 1) {}
    return n == 1 ? 3 : 2 * n;
}
"""
JAVA = """\
package week3;
public class Work {
    static volatile long spin;
    public static int twice(int n) {
        if (n == 2) throw new IllegalStateException("no");
        if (n == 3) return twice(n);
        if (n == 4) System.exit(0);
        if (n == 5) while (spin < 10000000000L) spin++;
        return n == 1 ? 3 : 2 * n;
    }
}
"""
_PYTHON = ("work.py", "def twice(n):\n    return n + n\n", PYTHON, "test_work.py")
_CPP = ("work.cpp", "int twice(int n) { return n + n; }\n", CPP, "work_test.cpp")
_JAVA = (
    "Work.java",
    "public class Work { public static int twice(int n) { return n + n; } }\n",
    JAVA,
    "WorkTest.java",
)
MODERN = "{standard: c++17}"

COURSES = {
    "pytest": Course(
        *_PYTHON,
        "import pytest\nfrom work import twice\n\nBODY",
        "def test_NAME():\n    assert twice(NUMBER) == 2 * NUMBER\n",
        "@pytest.mark.parametrize('n', [0, 4, 6])\ndef test_many(n):\n    assert twice(n) == 2 * n\n",
    ),
    "unittest": Course(
        *_PYTHON,
        "import unittest\nimport work\n\nclass Twice(unittest.TestCase):\nBODY",
        "    def test_NAME(self):\n        self.assertEqual(work.twice(NUMBER), 2 * NUMBER)\n",
        "    def test_many(self):\n        for n in (0, 1, 6):\n            with self.subTest(n):\n"
        "                self.assertEqual(work.twice(n), 2 * n)\n",
    ),
    "googletest": Course(
        *_CPP,
        "#include <gtest/gtest.h>\nint twice(int);\nBODY\nint main() { return RUN_ALL_TESTS(); }\n",
        "TEST(Twice, NAME) { EXPECT_EQ(twice(NUMBER), 2 * NUMBER); }",
        "struct Each : testing::TestWithParam<int> {};\n"
        "TEST_P(Each, many) { EXPECT_EQ(twice(GetParam()), 2 * GetParam()); }\n"
        "INSTANTIATE_TEST_SUITE_P(Some, Each, testing::Values(0, 4, 6));",
        MODERN,
    ),
    "doctest": Course(
        *_CPP,
        '#define DOCTEST_CONFIG_IMPLEMENT_WITH_MAIN\n#include "doctest.h"\nint twice(int);\nBODY\n',
        'TEST_CASE("twice, NAME") { CHECK(twice(NUMBER) == 2 * NUMBER); }',
        'TEST_CASE("many") {\n SUBCASE("a") { CHECK(twice(0) == 0); }\n'
        ' SUBCASE("b") { CHECK(twice(1) == 2); }\n}',
        "{standard: c++14}",
    ),
    "catch2": Course(
        *_CPP,
        "#define CATCH_CONFIG_MAIN\n#include <catch2/catch.hpp>\nint twice(int);\nBODY\n",
        'TEST_CASE("twice, [\\"] NAME", "[tag]") { REQUIRE(twice(NUMBER) == 2 * NUMBER); }',
        'TEST_CASE("many") {\n int n = GENERATE(0, 1, 6);\n CHECK(twice(n) == 2 * n);\n}',
        MODERN,
    ),
    "junit5": Course(
        *_JAVA,
        "package hw;\nimport static org.junit.jupiter.api.Assertions.*;\nimport org.junit.jupiter.api.*;\n"
        "import org.junit.jupiter.params.*;\nimport org.junit.jupiter.params.provider.*;\n"
        "class WorkTest {\nBODY\n}\n",
        "    @Test void test_NAME() { assertEquals(2 * NUMBER, Work.twice(NUMBER)); }",
        "    @Nested class Inner {\n    @ParameterizedTest @ValueSource(ints = {0, 4, 6})\n"
        "    void many(int n) { assertEquals(2 * n, Work.twice(n)); }\n    }",
    ),
    "junit4": Course(
        *_JAVA,
        "import static org.junit.Assert.*;\nimport org.junit.Test;\nimport hw.Work;\n"
        "public class WorkTest {\nBODY\n}\n",
        "    @Test public void test_NAME() { assertEquals(2 * NUMBER, Work.twice(NUMBER)); }",
        "    @Test(timeout = 60000) public void many() { assertEquals(2, Work.twice(1)); }",
    ),
}
