"""Mutants of functions, under a rubric of calls and under a course's unit tests."""

import pytest

from grader.languages.registry import LANGUAGES
from grader.languages.tested_calls import CallsOfTests
from tests.mutants.proofs import assert_closes_the_gaps, catches, grader_of, pasted, proved

SEARCH = """\
def search(x, seq):
    for at, each in enumerate(seq):
        if x <= each:
            return at
    return len(seq)

class Stack:
    def __init__(self):
        self.items = []
    def push(self, x):
        if len(self.items) < 3:
            self.items.append(x)
    def size(self):
        return len(self.items)
"""
ADULTS = {
    "a.c": "int adults(int *ages, int n) { int k = 0; while (n--) k += ages[n] >= 18; return k; }\n",
    "a.cpp": "int adults(int *ages, int n) { int k = 0; while (n--) k += ages[n] >= 18; return k; }\n",
    "a.js": "function adults(ages) { return ages.filter(age => age >= 18).length; }\n",
    "A.java": "public class A { static int adults(int[] ages) {\n"
    "int k = 0; for (int age : ages) if (age >= 18) k++; return k; } }\n",
}


def functions(calls, file="answer.py", **rules):
    checks = {"work.any": {"calls": calls}}
    return {
        "assignment": "functions",
        "rules": {"model": "model", "files": [file], "checks": checks, **rules},
    }


def unit_tests(file, test_file, *patterns):
    rules = {
        "model": "model",
        "files": [file],
        "tests": [test_file],
        "checks": {"work.any": {"tests": patterns}},
    }
    return {"assignment": "unit_tests", "rules": rules}


def lines(proof):
    return [catch.line for catch in catches(proof).values()]


def test_a_stated_call_is_varied_and_shortened(tmp_path):
    stated = functions(["search(4, (1, 5, 9, 11))"])
    proof = proved(grader_of(tmp_path, stated, {"model/answer.py": SEARCH}), "x < each")
    assert lines(proof) == ['- "search(8, (8,))"']
    assert_closes_the_gaps(grader_of(tmp_path, pasted(stated, "calls", proof)), proof)


@pytest.mark.long
def test_a_sequence_of_calls_is_made_longer(tmp_path):
    stated = functions(["s = Stack(); s.push(1); s.size()"])
    proof = proved(grader_of(tmp_path, stated, {"model/answer.py": SEARCH}), "<= 3")
    assert lines(proof)[0].count("push") == 4
    assert_closes_the_gaps(grader_of(tmp_path, pasted(stated, "calls", proof)), proof)


@pytest.mark.long
def test_a_generator_is_drawn_from_again(tmp_path):
    generator = (
        "def some(random):\n    return f'search({random.randint(7, 9000)}, [{random.randint(7, 9000)}])'\n"
    )
    stated = functions([{"generate": 3, "generator": "some"}], generators="g.py")
    proof = proved(grader_of(tmp_path, stated, {"model/answer.py": SEARCH, "g.py": generator}), "x < each")
    assert lines(proof) == ['- "search(7, [7])"']


@pytest.mark.long
@pytest.mark.parametrize("file", ADULTS)
def test_each_language(tmp_path, file):
    is_c = file.startswith("a.c")
    stated = functions(["xs = [30, 7, 41]; adults(xs, 3)" if is_c else "adults([30, 7, 41])"], file)
    proof = proved(grader_of(tmp_path, stated, {f"model/{file}": ADULTS[file]}), "> 18")
    assert lines(proof) == ['- "xs = [18]; adults(xs, 1)"' if is_c else '- "adults([18])"']


@pytest.mark.long
def test_pytest_gets_an_assertion_that_closes_the_gap(tmp_path):
    tests = (
        "import answer, pytest\n\n@pytest.mark.parametrize('x, at', [(4, 1)])\n"
        "def test_search(x, at):\n    assert answer.search(x, [1, 5]) == at\n"
    )
    stated = unit_tests("answer.py", "test_a.py", "test_search")
    proof = proved(grader_of(tmp_path, stated, {"model/answer.py": SEARCH, "test_a.py": tests}), "x < each")
    (line,) = lines(proof)
    assert line.startswith("from answer import search; ")
    assert_closes_the_gaps(grader_of(tmp_path, stated, {"test_a.py": f"{tests}    {line}\n"}), proof)


@pytest.mark.long
def test_a_test_that_no_check_names_is_offered(tmp_path):
    tests = "from answer import *\ndef test_a(): assert search(0, [1]) == 0\n"
    tests += "def test_b(): assert search(1, [1]) == 0\n"
    stated = unit_tests("answer.py", "test_a.py", "test_a")
    proof = proved(grader_of(tmp_path, stated, {"model/answer.py": SEARCH, "test_a.py": tests}), "x < each")
    assert lines(proof) == ["- test_b"]


@pytest.mark.slow
@pytest.mark.parametrize(
    ("file", "test_file", "tests", "call"),
    [
        (
            "a.cpp",
            "t.cpp",
            "#include <gtest/gtest.h>\nint adults(int *, int);\n"
            "TEST(A, some) { int ages[] = {30, 7}; EXPECT_EQ(adults(ages, 2), 1); }",
            "ages = [",
        ),
        (
            "A.java",
            "T.java",
            "import org.junit.*;\npublic class T { @Test public void some() {\n"
            "Assert.assertEquals(1, A.adults(new int[] {30, 7})); } }",
            "A.adults([18]) -> 1",
        ),
    ],
)
def test_other_frameworks_get_the_calls(tmp_path, file, test_file, tests, call):
    stated = {**unit_tests(file, test_file, "*some"), "build": {"standard": "c++17"}}
    proof = proved(grader_of(tmp_path, stated, {f"model/{file}": ADULTS[file], test_file: tests}), "> 18")
    assert lines(proof)[0].startswith(call) and "18" in lines(proof)[0]


@pytest.mark.parametrize(
    ("language", "work", "fixture", "test", "steps"),
    [
        (
            "cpp",
            "struct Bag { void add(int) {} int size() { return 0; } };\n"
            "int sum(std::vector<int>) { return 0; }",
            "struct F : testing::Test { Bag bag; };",
            "TEST_F(F, a) { bag.add(2L); std::vector<int> v = {1, 2}; "
            'EXPECT_EQ(sum(v), 3) << "}"; sum(other()); }',
            ["bag = Bag()", "bag.add(2)", "v = [1, 2]", "sum(v)"],
        ),
        (
            "java",
            "class Bag<T> { boolean add(T it, boolean twice) { return true; } }",
            "",
            'class T { void a() { Bag<String> b = new Bag<>(); assertTrue(b.add("new {", false)); } }',
            ["b = Bag()", "b.add('new {', False)"],
        ),
        (
            "python",
            "class Bag:\n    def add(self, it): pass",
            "def setUp(self):\n    self.bag = work.Bag()",
            "def test_a(self):\n    self.assertEqual(len(self.bag.add({1: 2})), 1)",
            ["bag = Bag()", "bag.add({1: 2})"],
        ),
    ],
)
def test_the_calls_of_a_test_are_read(language, work, fixture, test, steps):
    text = f"{fixture}\n{test}"
    calls = CallsOfTests(text, LANGUAGES[language].syntax.grammar, {"work.x": work})
    assert calls.steps(len(fixture), len(text)) == steps
