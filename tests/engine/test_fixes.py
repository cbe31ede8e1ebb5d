"""Tested fixes, from a failing submission to a patch in the marks."""

import json

import pytest
from msgspec.structs import replace

from grader.engine.grading import Grader, no_progress
from grader.engine.hints import fixes
from grader.engine.hints.fixes import find_fixes
from grader.engine.hints.search import with_hints
from grader.engine.kits import archive
from grader.formats.diffs import patched_files
from grader.gradebook.marks import PATCH, Patch
from grader.gradebook.student_view import shown_hints
from grader.model.findings import Place
from grader.rubric.loading import load_rubric
from grader.sandbox.choose import best_sandbox
from tests import corpus
from tests.engine.course import A

SUMS = {"sum": [("1", "1\n"), ("3", "6\n"), ("4", "10\n")]}
SUM_IN_C = """#include <stdio.h>
int main(void) {
    int n, i, sum = 0;
    scanf("%d", &n);
    for (i = 1; i <= n; i++)
        sum += i;
    printf("%d\\n", sum);
    return 0;
}
"""
SUM_IN_CPP = SUM_IN_C.replace("stdio.h", "cstdio")
SUM_IN_PYTHON = "n = int(input())\ntotal = 0\nfor i in range(n + 1):\n    total += i\nprint(total)\n"
STRICT = {"standard": "c90", "flags": ["-Wall", "-Wextra", "-Werror", "-pedantic"]}


def rubric_in(folder, file, checks=SUMS, hidden=(), rules=(), **keys):
    cases = {
        f"out.{name}": {"cases": [{"input": f"{given}\n", "output": due} for given, due in pairs]}
        for name, pairs in checks.items()
    }
    stated = {
        "format": 1,
        "assignment": "console",
        "limits": {"cpu_seconds": 0.3},
        "rules": {"files": [file], "compare": "exact", "checks": cases, **dict(rules)},
        "items": {name: {"points": 1, "hidden": name in hidden} for name in cases},
        **keys,
    }
    (folder / "sums.yaml").write_text(json.dumps(stated))
    return folder / "sums.yaml"


def searched(rubric, file, text, progress=no_progress):
    grader = Grader(load_rubric(rubric), best_sandbox())
    result = grader.grade({file: text})
    assert result.auto_score < result.auto_max
    return replace(result, hints=tuple(find_fixes(grader, result, [], progress)))


def fixed_text(result, hint=0):
    (text,) = patched_files(result.sources, result.hints[hint].fix).values()
    return text


@pytest.mark.parametrize(
    ("file", "right", "changes", "build"),
    [
        ("main.c", SUM_IN_C, [("<= n", "< n")], STRICT),
        pytest.param("main.c", SUM_IN_C, [("i++", "i--")], {}, marks=pytest.mark.long),
        ("main.c", SUM_IN_C, [("%d\\n", "Sum: %d"), ("<= n", "< n")], {}),
        ("main.cpp", SUM_IN_CPP, [("sum = 0", "sum = 1")], {}),
        ("main.py", SUM_IN_PYTHON, [("print(total)", "print(totl)")], {}),
    ],
    ids=["strict flags", "endless", "two steps", "C++", "Python"],
)
def test_a_mistake_gets_the_fix_that_undoes_it(tmp_path, file, right, changes, build):
    wrong = right
    for old, new in changes:
        wrong = wrong.replace(old, new)
    result = searched(rubric_in(tmp_path, file, build=build), file, wrong)
    lines = [
        n
        for n, pair in enumerate(zip(right.split("\n"), wrong.split("\n"), strict=True), 1)
        if len(set(pair)) > 1
    ]
    (hint,) = result.hints
    assert (hint.items, hint.score, hint.places) == (("out.sum",), 1, tuple(Place(file, n) for n in lines))
    assert fixed_text(result) == right


@pytest.mark.parametrize(
    ("file", "right", "old", "new", "build"),
    [
        ("main.c", SUM_IN_C, ";\n    for", "\n    for", {}),
        ("main.c", SUM_IN_C.replace("n, i, sum = 0;", "n, sum = 0;\n    int i;"), None, None, STRICT),
        ("main.c", SUM_IN_C, "#include <stdio.h>\n", "", STRICT),
        ("main.c", SUM_IN_C.replace("sum", "total"), "total);", "/* 합 */ totl);", {}),
        pytest.param("main.cpp", SUM_IN_CPP, "#include <cstdio>\n", "", {}, marks=pytest.mark.long),
        ("main.py", SUM_IN_PYTHON, "1):", "1)", {}),
        ("main.py", SUM_IN_PYTHON, "    total +=", "total +=", {}),
        ("main.py", SUM_IN_PYTHON, "print(total)", "print total", {}),
    ],
    ids=["semicolon", "C90", "C header", "fix-it", "C++ header", "colon", "indentation", "Python 2"],
)
def test_a_failed_build_is_mended(tmp_path, file, right, old, new, build):
    wrong = right.replace(old, new) if old else right.replace("    int i;\n", "").replace("(i =", "(int i =")
    result = searched(rubric_in(tmp_path, file, build=build), file, wrong)
    assert (result.status, result.hints[0].items, result.hints[0].score) == ("build_failed", ("out.sum",), 1)
    assert fixed_text(result).replace("/* 합 */ ", "") == right


def test_several_build_errors_are_mended_and_the_score_is_told_even_if_it_is_nothing(tmp_path):
    wrong = SUM_IN_C.replace("<= n", "< n")
    broken = wrong.replace("&n);", "&n)").replace("return 0;", "return 0")
    result = searched(rubric_in(tmp_path, "main.c"), "main.c", broken)
    assert (fixed_text(result), result.hints[0].items, result.hints[0].score) == (wrong, (), 0)


def test_an_edit_that_costs_another_item_is_not_offered(tmp_path, monkeypatch):
    monkeypatch.setattr("grader.engine.hints.screening.SAMPLED_CASES", 1)  # so that only a regrade can tell
    monkeypatch.setattr(fixes, "BUDGET", 150)
    checks = {"first": [("1", "2\n")], "second": [("300", "45150\n")]}
    assert searched(rubric_in(tmp_path, "main.c", checks), "main.c", SUM_IN_C).hints == ()


def test_an_edit_that_passes_on_one_seed_alone_is_not_offered(tmp_path, monkeypatch):
    other = Grader(load_rubric(rubric_in(tmp_path, "main.c", {"sum": [("2", "77\n")]})), best_sandbox())
    monkeypatch.setattr(fixes, "on_another_seed", lambda grader: other)
    monkeypatch.setattr(fixes, "BUDGET", 100)
    assert searched(rubric_in(tmp_path, "main.c"), "main.c", SUM_IN_C.replace("<= n", "< n")).hints == ()


def test_the_fix_that_a_student_sees_holds_nothing_of_a_hidden_item(tmp_path):
    right = SUM_IN_C.replace("    for", "    if (n < 0)\n        sum = -1;\n    for")
    shown_only = right.replace("-1", "-2")
    rubric = rubric_in(tmp_path, "main.c", {**SUMS, "below": [("-5", "-1\n")]}, hidden=["out.below"])
    result = searched(rubric, "main.c", shown_only.replace("<= n", "< n"))
    assert [(hint.items, hint.score) for hint in result.hints] == [(("out.below",), 2), (("out.sum",), 1)]
    assert [fixed_text(result, 0), fixed_text(result, 1)] == [right, shown_only]
    assert [hint.fix for hint in shown_hints(result, "fixes")] == [result.hints[1].fix]


def test_a_hopeless_search_stops_at_its_count_and_repeats(tmp_path, monkeypatch):
    monkeypatch.setattr(fixes, "BUDGET", 80)
    rubric, steps = rubric_in(tmp_path, "main.c", {"sum": [("3", "977\n")]}), ([], [])
    for seen in steps:
        assert not searched(rubric, "main.c", SUM_IN_C, lambda *step, seen=seen: seen.append(step)).hints
    assert steps[0] == steps[1] == sorted(steps[0]) and len(steps[0]) > 5 and steps[0][-1] == (80, 80)


def test_a_fix_of_a_windows_file_becomes_a_patch_that_earns_its_score(course):
    rubric = rubric_in(course.folder, "main.c")
    text = "/* 일부터 엔까지의 합을 구하는 프로그램입니다 */\n" + SUM_IN_C.replace("<= n", "< n").rstrip()
    course.write(f"inbox/{A}.tar.gz", archive({"main.c": text.replace("\n", "\r\n").encode("cp949")}))
    course.batch("inbox", "--hints", "--rubric", rubric)
    result = course.result(A)
    after = patched_files(result["sources"], result["hints"][0]["fix"])
    assert after == {"main.c": text.replace("< n", "<= n")}
    course.mark(A, PATCH, Patch(result["sources"], after, 0))
    course.batch("--rubric", rubric)
    assert course.scores()[A] == result["hints"][0]["score"] == 1


@pytest.mark.long
def test_an_overrun_that_only_the_memory_check_sees_is_mended(tmp_path):
    right = SUM_IN_C.replace("sum = 0;", "sum = 0, seen[5];").replace("sum += i;", "sum += seen[i] = i;")
    cases = [{"input": "4\n", "output": "10\n"}]
    rubric = rubric_in(tmp_path, "main.c", rules={"checks": {"out.sum": {"cases": cases, "memory": True}}})
    assert searched(rubric, "main.c", right.replace("seen[i]", "seen[i + 1]")).hints[0].score == 1


@pytest.mark.long
@pytest.mark.parametrize("name", ["last_seat_never_leads", "class_lacks_semicolon"])
def test_a_seven_poker_sample_gets_full_marks_with_its_fix(name):
    grader = Grader(load_rubric("seven_poker"), best_sandbox())
    result, fault = with_hints(grader, corpus.mistakes("seven_poker")[name].graded_by(grader), "fixes")
    assert (fault, result.hints[0].score) == (None, result.auto_max)
