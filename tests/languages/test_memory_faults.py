import json

import pytest

from grader.engine.scoring import score
from grader.intake.submission import Submission
from grader.languages.base import Driver
from grader.languages.registry import LANGUAGES, BuildBlock
from grader.sandbox.base import Limits
from tests import corpus
from tests.handins import write_files
from tests.languages.test_other_compilers import CORRECT, ONE_THEN_ALL

# A comment gives a word of the warning that its line must get.
FAULTY = """#include <algorithm>
#include <cstring>
#include <iostream>
#include <vector>
int table[4];
struct Hand { int best; };
int pick(bool any) {
    int chosen;  // `chosen`
    if (any) chosen = 1;
    return chosen;
}
int main(int one, char **) {
    int best, seat = 0;  // `best`
    long sum;  // `sum`
    bool found;  // `found`
    int counts[3][one + 1];  // array `counts`
    unsigned index;  // `index`
    int local[2] = {1, 2}, *heap = new int[2], *pointer = local;
    std::vector<int> cards(2), none;
    cards.reserve(9), none.reserve(9);
    if (std::max(seat, best) == 7) seat++;
    sum += 2;
    if (found) seat++;
    counts[1][1]++;
    if (index == 3) seat++;
    for (int i; i < 2 && i > -9; i++) seat++;  // `i`
    double mean;  // `mean`
    mean += 1;
    if (mean / 2 > 1) seat++;
    Hand hand;
    if (hand.best > 3) seat++;  // `new`. Likewise at a.cpp:32
    heap[1]++;
    pick(false);
    table[3 + one] = 1;  // Index 4 is outside
    seat = pointer[1 + one];  // outside an array
    seat = cards[1 + one];  // less than size()
    seat = none.front();  // empty container
    delete[] heap;
    seat = *heap;  // memory that is gone
    std::cout << "done";
}
"""
HONEST = """#include <algorithm>
#include <cstdio>
#include <iostream>
#include <string>
#include <vector>
#define TWICE(x) { int y; y = x; total += y + y; }
struct Card { int num; bool up; int twice() { int n; n = num; return 2 * n; } };
void fill(int &into) { into = 3; }
int main(int one, char **) {
    int typed, filled, bound, total = 0, i, part[9], sized[one];
    bool flag; unsigned char small; long double wide; double share; share = 0.5; total = share > 1;
    int later(int), *pointer;
    int &alias = bound;
    std::cin >> typed; fill(filled); alias = 1; sized[0] = 1; pointer = &typed;
    Card unset, copy = unset;
    std::vector<Card> hand(2, copy);
    std::vector<int> ranks(3);
    std::sort(&ranks[0], &ranks[3]);
    for (i = 0; i < 2; i++) part[i] = i;
    switch (typed) { case 1: int inner; inner = 2; total += inner; default: TWICE(1) }
    flag = typed > 0;
    int seed = 1;
    for (i = 0; i < 99999; i++) seed = seed * 1103515245 + 12345;
    std::string text = "ab";
    if (flag && !text[text.size()]) std::cout << total + filled + bound + part[1] + *pointer;
}
"""


@pytest.fixture
def faults_of(sandbox, tmp_path):
    def faults(source, printed):
        checker = LANGUAGES["cpp"](sandbox, BuildBlock()).memory_checker(
            {"a.cpp": source}, Driver(), tmp_path
        )
        assert sandbox.run(checker.neutral.command(Limits()), b"1").stdout == printed
        assert not checker.faults()
        assert sandbox.run(checker.logging.command(Limits()), b"1").stdout == printed
        return checker.faults()

    return faults


def warnings_of(result):
    return [(flag.code, flag.place.line) for flag in result.flags if flag.code.startswith("memory")]


def test_each_kind_of_fault_is_told_with_its_line(faults_of):
    told = {fault.place.line: fault.message.say() for fault in faults_of(FAULTY, b"done")}
    wanted = {at: line.partition("// ")[2] for at, line in enumerate(FAULTY.split("\n"), 1) if "// " in line}
    assert set(told) == set(wanted)
    assert all(wanted[line] in told[line] for line in wanted), told


def test_honest_habits_get_no_warning(faults_of):
    assert faults_of(HONEST, b"10") == []


@pytest.mark.parametrize("name", ONE_THEN_ALL)
def test_no_correct_sample_gets_a_warning(grader_for, name):
    """But for one fault that is planted, to show that the checks ran."""
    grader = grader_for(CORRECT[name].assignment)
    sources = CORRECT[name].opened_by(grader).sources
    file = next(file for file in sources if file.endswith(".cpp"))
    sources[file] += "\nstatic int planted() { int unset; return unset + 1; } static int plant = planted();"
    evidence = grader.examine(Submission(sha256="", language="cpp", sources=sources), check_memory="always")
    assert warnings_of(score(evidence, grader.rubric, name)) == [
        ("memory_fault", sources[file].count("\n") + 1)
    ]


@pytest.fixture
def check(grader_for):
    """Card Judge in C++, with `result` and `poker_winner` wrapped in the given code."""
    grader = grader_for("card_judge")
    source = corpus.solutions("card_judge")["cpp"].files["judge.cpp"].decode()

    def graded(result, poker_winner="return right_winner(a, b);", when="if_points_lost"):
        renamed = source.replace("result(", "right_result(").replace("poker_winner(", "right_winner(")
        text = f"{renamed}int result() {{ {result} }}\n"
        text += f"int poker_winner(std::vector<int> a, std::vector<int> b) {{ {poker_winner} }}\n"
        submission = Submission(sha256="", language="cpp", sources={"judge.cpp": text})
        return score(grader.examine(submission, check_memory=when), grader.rubric, "sample")

    graded.line = source.count("\n") + 1
    return graded


HARMLESS = "int spare; spare++; return right_result();"
SWAPPED = "return right_winner(b, a);"


def named(result):
    return {finding.mistake.say() for item in result.items for finding in item.findings if finding.mistake}


def test_a_batch_spends_nothing_on_full_marks_and_a_check_warns_all_the_same(check):
    assert warnings_of(check(HARMLESS)) == []
    result = check(HARMLESS, when="always")
    assert (result.auto_score, warnings_of(result)) == (result.auto_max, [("memory_fault", check.line)])


def test_a_check_warns_alike_with_and_without_a_second_core(check, monkeypatch):
    found = []
    for cores in (1, 2):
        monkeypatch.setattr("grader.engine.grading.available_cores", lambda cores=cores: cores)
        found.append(check(HARMLESS, when="always").flags)
    assert found[0] == found[1] != ()


@pytest.mark.long
def test_a_fault_that_explains_nothing_leaves_the_verdicts_and_the_named_mistake(check):
    result = check(HARMLESS, SWAPPED)
    assert warnings_of(result) == [("memory_fault", check.line)]
    assert result.items == check(HARMLESS, SWAPPED, when="never").items
    assert named(result)


def test_a_fault_that_explains_the_failures_comes_first_and_no_mistake_is_named(check):
    # The first block leaves a known value where the second's variable lies.
    winner = "{ int left[64]; for (int i = 0; i < 64; i++) left[i] = 1; } { int swapped[64]; "
    winner += "return swapped[9] ? right_winner(b, a) : right_winner(a, b); }"
    unchecked, result = (
        check("return right_result();", winner, when) for when in ("never", "if_points_lost")
    )
    assert named(unchecked) and not named(result)
    assert result.auto_score == unchecked.auto_score < result.auto_max
    assert warnings_of(result) == [("memory_fault_explains", check.line + 1)]


@pytest.mark.long
def test_a_fault_that_crashes_in_every_build_explains_the_crash(check):
    result = check("std::vector<int> none; return right_result() == 2 ? none[0] : right_result();")
    assert warnings_of(result) == [("memory_fault_explains", check.line)]


def test_grade_check_warns_of_a_program_on_a_terminal(run_grade, tmp_path):
    rubric = "format: 1\nassignment: console\nitems: {double.all: 1}\n"
    rubric += (
        "rules: {model: model.py, checks: {double.all: {cases: [{dialogue: ['2']}, {dialogue: ['3']}]}}}\n"
    )
    source = '#include <stdio.h>\nint seen[3];\nint main() { int n; scanf("%d", &n);\n'
    source += 'seen[n]++; printf("%d\\n", 2 * n); }'
    write_files(tmp_path, {"r.yaml": rubric, "model.py": "print(2 * int(input()))", "work/main.cpp": source})
    assert "main.cpp:4" in run_grade("check", "work", "--rubric", "r.yaml", code=0).stdout
    [stored] = (tmp_path / "graded").rglob("result.json")
    assert [flag["code"] for flag in json.loads(stored.read_bytes())["flags"]] == ["memory_fault"]
