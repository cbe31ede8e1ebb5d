"""Mutants of whole programs."""

import pytest

from grader.assignments.console.case_search import ConsoleSearch
from grader.engine.course import lost_items
from tests.handins import hand_in
from tests.mutants.proofs import assert_closes_the_gaps, catches, grader_of, pasted, proved

PASSING = """\
#include <stdio.h>
int main(void) {
    int count, score, passed = 0;
    if (scanf("%d", &count) != 1) return 1; /* no mutants */
    while (count-- > 0 && scanf("%d", &score) == 1)
        if (score >= 60) passed++;
    printf("%d\\n", passed);
}
"""
IS_ADULT = {
    "model.py": "print(int(input()) >= 18)\n",
    "model.js": 'console.log(Number(require("fs").readFileSync(0, "utf8")) >= 18);\n',
    "model.cpp": '#include <cstdio>\nint main() { int n; scanf("%d", &n); printf("%d", n >= 18); }\n',
    "Main.java": "public class Main { public static void main(String[] a) {\n"
    "System.out.println(new java.util.Scanner(System.in).nextInt() >= 18); } }\n",
}


def console(cases, model="model.c", check=None, **rules):
    checks = {"scores.any": {"cases": cases, **(check or {})}}
    return {
        "assignment": "console",
        "rules": {**({"model": model} if model else {}), "checks": checks, **rules},
    }


@pytest.fixture
def short_search(monkeypatch):
    monkeypatch.setattr(ConsoleSearch, "budget", 10)


def test_a_stated_case_is_varied_with_its_count_and_then_shortened(tmp_path):
    stated = console(["4\n70 20 85 30"])
    proof = proved(grader_of(tmp_path, stated, {"model.c": PASSING}), "score > 60", "score >= 59")
    assert [(catch.line, catch.is_guess) for catch in catches(proof).values()] == [
        ('- {input: "1\\n60"}', True),
        ('- {input: "1\\n59"}', True),
    ]
    assert_closes_the_gaps(grader_of(tmp_path, pasted(stated, "cases", proof)), proof)


def test_a_template_gives_the_one_value_that_tells_and_the_case_is_shrunk(tmp_path):
    stated = console([{"generate": 2, "input": "{n = 1..9}\n{n x 0..5000}"}])
    (catch,) = catches(proved(grader_of(tmp_path, stated, {"model.c": PASSING}), "score > 60")).values()
    assert (catch.line, catch.is_guess) == ('- {input: "1\\n60"}', False)


def test_a_rubric_whose_rules_have_no_model_gets_the_output_too(tmp_path):
    stated = {**console([{"input": "2\n70 20", "output": "1"}], None, files=["main.c"]), "model": "model.c"}
    proof = proved(grader_of(tmp_path, stated, {"model.c": PASSING}), "score > 60")
    assert [catch.line for catch in catches(proof).values()] == ['- {input: "1\\n60", output: "1\\n"}']
    assert_closes_the_gaps(grader_of(tmp_path, pasted(stated, "cases", proof)), proof)


def test_a_model_in_a_language_that_students_do_not_use_is_changed_too(tmp_path):
    grader = grader_of(tmp_path, console(["2\n70 20"], files=["main.py"]), {"model.c": PASSING})
    assert proved(grader, "score > 60").gaps == 1


def test_a_catch_by_an_item_without_points_is_named(tmp_path):
    stated = console(["2\n70 20"])
    stated["rules"]["checks"]["scores.edge"] = {"cases": ["1\n60"]}
    stated["items"] = {"scores.any": 1, "scores.edge": 0}
    proof = proved(grader_of(tmp_path, stated, {"model.c": PASSING}), "score > 60")
    assert [tried.unscored for tried in proof.results.values()] == [("scores.edge",)]


@pytest.mark.long
def test_every_fate_is_what_ordinary_grading_gives(tmp_path, short_search):
    stated = {**console(["3\n70 20 85"]), "build": {"flags": ["-Wextra", "-Werror"]}}
    grader = grader_of(tmp_path, stated, {"model.c": PASSING})
    proof = proved(grader)
    assert {tried.outcome for tried in proof.results.values()} == {"caught", "unbuilt", "survived"}
    for mutant, tried in proof.results.items():
        result = grader.grade(mutant.applied(proof.sources))
        graded = "caught" if lost_items(result) else "survived"
        assert tried.outcome == ("unbuilt" if result.status == "build_failed" else graded)


@pytest.mark.long
@pytest.mark.parametrize("model", IS_ADULT)
def test_each_language(tmp_path, model):
    stated = console(["30", "7"], model, files=[model])
    proof = proved(grader_of(tmp_path, stated, {model: IS_ADULT[model]}), "> 18")
    assert [catch.line for catch in catches(proof).values()] == ["- {input: 18}"]


@pytest.mark.long
def test_a_dialogue_is_varied(tmp_path):
    stated = console([{"dialogue": ["30"]}], "model.py", files=["age.py"])
    proof = proved(grader_of(tmp_path, stated, {"model.py": IS_ADULT["model.py"]}), "> 18")
    assert [catch.line for catch in catches(proof).values()] == ["- {dialogue: [18]}"]


@pytest.mark.long
def test_a_case_that_the_model_fails_too_is_not_offered(tmp_path, short_search):
    model = """#include <stdio.h>
#include <stdlib.h>
int main(void) {
    int n; char *room = malloc(8); /* no mutants */
    scanf("%d", &n);
    if (n != 5) room = 0; /* no mutants */
    free(room);
    printf("%d", n >= 0);
}"""
    proof = proved(grader_of(tmp_path, console(["5"], check={"memory": True}), {"model.c": model}), "n > 0")
    assert list(catches(proof).values()) == [None]


@pytest.mark.long
def test_a_case_on_which_the_model_overruns_an_array_is_not_offered(tmp_path, short_search):
    model = """#include <stdio.h>
struct { int kept[3], count; } all;
int main(void) {
    int n;
    while (scanf("%d", &n) == 1) { int at = all.count++; if (at < 9) all.kept[at] = n; }
    printf("%d", all.count);
}"""
    proof = proved(grader_of(tmp_path, console(["7 8 9"]), {"model.c": model}), "kept[4]")
    assert list(catches(proof).values()) == [None]


@pytest.mark.long
def test_the_command_lists_the_gaps_and_passes_once_they_are_closed(tmp_path, run_grade):
    model = "n = int(input())\nwhile n >= 18:\n    n -= 18\nprint(n)\n"
    stated = console(["20", "7"], "model.py", files=["age.py"])  # with the usual limit of a minute
    grader_of(tmp_path, stated, {"model.py": model})
    first = run_grade("regress", "--rubric", "rubric.yaml", "--mutants", code=1).stdout
    assert (
        "model.py:2 keeps full marks with this change:\n    - while n >= 18:\n    + while n > 18:\n"
        '    A new case catches it: Line 1 has "18" where "0" should be.\n'
    ) in first
    assert "Mutants: 9. Losing points: 6. Not building: 0. Keeping full marks: 3." in first
    stated["rules"]["checks"]["scores.any"]["cases"] += ["18", "17"]
    grader_of(tmp_path, stated)
    arguments = ("regress", "--rubric", "rubric.yaml", "--mutants", "--most", "2", "--jobs", "1")
    assert "Keeping full marks: 0.\nThese are a sample. `--most 9`" in run_grade(*arguments, code=0).stdout


@pytest.mark.long
def test_misuse_is_refused(tmp_path, run_grade):
    assert "needs a --rubric" in run_grade("regress", "--mutants", code=2).stderr
    grader_of(tmp_path, console([{"input": "1", "output": "2"}], None, files=["main.py"]))
    assert (
        "name one under `model`"
        in run_grade("regress", "--rubric", "rubric.yaml", "--mutants", code=2).stderr
    )


@pytest.mark.long
def test_a_check_that_the_starter_passes_gets_a_warning_from_each_command(tmp_path, run_grade):
    model = "if int(input()):\n    print('some')\n"
    stated = console(["1"], "model.py", files=["main.py"])
    stated["rules"]["checks"]["scores.none"] = {"cases": ["0"]}
    grader_of(tmp_path, stated, {"model.py": model})
    hand_in(tmp_path / "inbox", "2016710501", {"main.py": model})
    for command in (["regress"], ["kit", "kit"], ["batch", "inbox"], ["gradescope", "bundle.zip"]):
        run = run_grade(*command, "--rubric", "rubric.yaml", code=0)
        said = run.stdout + run.stderr
        assert said.count("starter passes") == said.count("starter passes scores.none") == 1, command
