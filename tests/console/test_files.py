"""Files, exit codes, standard error, folders of cases and `memory`, and the example that uses them all."""

import json
import shlex
import shutil
import zipfile

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from grader.assignments.console.cases import ConsoleCase
from grader.assignments.console.running import CaseRunner
from grader.assignments.homework.templates import TemplateDraw, smaller_choices
from grader.engine.course import check_course
from grader.engine.kits import students_rubric
from grader.languages.base import Driver
from grader.languages.registry import LANGUAGES, BuildBlock
from grader.model.errors import UsageError
from grader.rubric.loading import load_rubric
from grader.sandbox.base import Limits
from grader.sandbox.choose import best_sandbox
from grader.sandbox.unconfined import Unconfined
from tests.guides import ROOT
from tests.handins import edited, hand_in, lost, result_of, write_files

EXAMPLE = ROOT / "examples" / "sort_lines"
RIGHT = (EXAMPLE / "model.c").read_text()
LEAKS = edited(RIGHT, "        free(lines[i]);\n", "")
RUBRIC = """\
format: 1
assignment: console
items: {{a.b: 4}}
{more}
rules:
  files: [work.py]
  compare: exact
  {model}
  checks:
    a.b: {check}
"""
ECHO = "import sys\nprint(sys.stdin.buffer.read())"


@pytest.fixture
def course(tmp_path, grader_for):
    def make(check, model=None, more=""):
        text = RUBRIC.format(check=check, model="model: model.py" if model else "", more=more)
        return grader_for(
            write_files(tmp_path, {"rubric.yaml": text, "model.py": model or ""}) / "rubric.yaml"
        )

    return make


def told(grader, source):
    (item,) = grader.grade({"work.py": source}).items
    return item.findings[0].summary.say() if item.findings else None


def test_a_folders_inputs_arrive_byte_for_byte_in_the_course_and_in_its_kit(course, tmp_path, grader_for):
    (tmp_path / "t").mkdir()
    inputs = {"1": b"no end", "2": b"a\r\n", "10": b"\xff\0", "other": b"x"}
    for name, data in inputs.items():
        (tmp_path / "t" / f"{name}.in").write_bytes(data)
        (tmp_path / "t" / f"{name}.out").write_bytes(b"%a\r\n" % data)
    (tmp_path / "t" / "2.out").unlink()
    grader = course("{folder: t, match: '[0-9]*'}", model=ECHO)
    assert [deck.about for deck in grader.assignment.named_decks().values()] == ["1.in", "2.in", "10.in"]
    (copy,) = students_rubric(grader.rubric).values()
    assert told(grader, ECHO) is None
    shutil.rmtree(tmp_path / "t")
    (tmp_path / "kit.yaml").write_bytes(copy)
    result = grader_for(tmp_path / "kit.yaml").grade({"work.py": ECHO})
    assert (result.auto_score, result.cases) == (4, 3)


def test_a_program_that_needs_a_last_line_end_is_told_so(course, tmp_path):
    write_files(tmp_path, {"1.in": "ab", "1.out": "2\n"})
    grader = course("{cases: [{input_file: 1.in, output_file: 1.out}]}")
    (item,) = grader.grade({"work.py": "import sys\nprint(sys.stdin.read().index('\\n'))"}).items
    assert "line end" in item.findings[0].mistake.say()


COPY = "import sys\ntext = open('d/in.txt').read() + open('extra.txt').read()\n"


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        (COPY + "open('o/out.txt', 'w').write(text)", None),
        (COPY + "open('o/out.txt', 'w').write(text.upper())", "In o/out.txt: Line 1"),
        (COPY, "did not write o/out.txt"),
        ("import os\nos.mkdir('o/out.txt')", "did not write o/out.txt"),
        (COPY + "open('o/out.txt', 'w').write(text)\nopen('log', 'w')", "wrote log"),
    ],
)
def test_written_files_are_compared_with_the_models(course, tmp_path, source, expected):
    write_files(tmp_path, {"extra.txt": "b"})
    check = "{cases: [{files: {d/in.txt: a}, copy: [extra.txt], writes: [o/out.txt, log]}]}"
    found = told(course(check, model=COPY + "open('o/out.txt', 'w').write('ab')"), source)
    assert expected in found if expected else found is None


@pytest.mark.parametrize(
    ("check", "source", "expected"),
    [
        ("{cases: [{arguments: [], exit_code: 2}]}", "print('any words')\nexit(2)", None),
        ("{cases: [{exit_code: 2}]}", "pass", "is 0, and should be 2"),
        ("{cases: [{exit_code: 1}]}", "1 / 0", "crashed"),
        ("{cases: [{dialogue: [], exit_code: 0}]}", "input()", "still waiting"),
        ("{cases: [{stderr: true}]}", "exit('why')", None),
        ("{cases: [{stderr: true}]}", "print('why')", "prints none there"),
        ("{cases: [{stderr: false}]}", "exit('why')", "should print nothing"),
        ('{cases: [{stderr: "why\\n"}]}', "exit('how')", "On standard error: Line 1"),
    ],
)
def test_exit_codes_and_standard_error_need_no_model(course, check, source, expected):
    found = told(course(check), source)
    assert expected in found if expected else found is None


def test_exit_codes_and_standard_error_can_follow_the_model(course):
    check = "{also_compare: [exit_code, stderr], cases: [{generate: 3, arguments: ['{5..99}']}]}"
    grader = course(check, model="import sys\nprint('no', file=sys.stderr)\nexit(int(sys.argv[1]))")
    assert "is 1, and should be 5" in told(grader, "exit('no')")
    assert "On standard error" in told(grader, "import sys\nexit(int(sys.argv[1]))")


def test_a_model_that_breaks_a_stated_exit_code_is_the_courses_fault(course):
    with pytest.raises(UsageError, match=r"own material.*should be 2"):
        check_course(course("{cases: [{exit_code: 2}]}", model="print(1)"))


@pytest.mark.parametrize(
    ("check", "line", "fix"),
    [
        ("\n      cases:\n        - a\n        - input_file: lost.in", 13, "no file"),
        ("\n      about: x\n      folder: lost", 12, "no file"),
        ("\n      about: x\n      folder: empty", 12, "holds no"),
        ("{about: nothing}", 10, "`cases`, or a `folder`"),
        ("{cases: [{input: a, input_file: model.py}]}", 10, "both"),
        ("{cases: [{dialogue: [a], stderr: true}]}", 10, "both"),
        ("{cases: [{writes: [../out]}]}", 10, "write one like"),
        ("{cases: [{files: {/etc/x: a}}]}", 10, "write one like"),
        ("{cases: [{exit_code: 256}]}", 10, "at most 255"),
        ("{cases: [{exit: 2}]}", 10, "did you mean `exit_code`"),
    ],
)
def test_a_bad_case_gets_its_line_and_fix(course, tmp_path, check, line, fix):
    (tmp_path / "empty").mkdir()
    with pytest.raises(UsageError, match=rf"rubric\.yaml:{line}: .*{fix}"):
        course(check, model="pass")


def test_one_endless_case_costs_only_its_share(course):
    cases = ", ".join(f'{{input: {n}, output: "{n}\\n"}}' for n in range(4))
    grader = course(f"{{cases: [{cases}]}}", more="partial_credit: true\nlimits: {cpu_seconds: 0.3}")
    source = "n = int(input())\nfor _ in range(10**8 * (n == 0)): pass\nprint(n)"
    assert grader.grade({"work.py": source}).auto_score == 3


def test_findings_leave_out_the_usual_random_numbers_and_the_pattern(grader_for):
    grader = grader_for(ROOT / "examples" / "vending_machine" / "rubric.yaml")
    shown = {
        item.id: repr([item.rule.say(), *((each.summary.say(), each.exhibits) for each in item.findings)])
        for item in grader.grade({"main.py": "print('Price?')"}).items
        if item.findings
    }
    assert "Random numbers" not in shown["change.amount"] and "Random numbers" in shown["refill.chance"]
    assert "(?i)" not in shown["refill.chance"] and "Free refill" in shown["refill.chance"]


@settings(max_examples=30, derandomize=True, deadline=None)
@given(st.lists(st.integers(0, 999), min_size=1, max_size=20), st.integers(1, 999), st.integers(0, 20))
def test_shrinking_reaches_the_one_entry_that_matters_and_its_least_value(numbers, bound, at):
    def drawn(choices):
        drawing = TemplateDraw(choices)
        return drawing.text("{n = 1..30} {n x 0..999}"), drawing

    numbers.insert(at, 999)
    text, best = drawn([len(numbers), *numbers])
    while True:
        tries = map(drawn, smaller_choices(best.choices, best.repeats))
        failing = (each for each in tries if max(each[1].choices[1:]) >= bound)
        if not (found := next((each for each in failing if sum(each[1].choices) < sum(best.choices)), None)):
            break
        text, best = found
    assert text == f"1 {bound}"


@pytest.mark.long
def test_the_c_example_from_the_kit_to_the_reports(tmp_path, run_grade):
    assert len((EXAMPLE / "rubric.yaml").read_text().splitlines()) <= 15
    hidden = f"format: 1\nextends: {EXAMPLE / 'rubric.yaml'}\nitems: {{sort.misuse: {{hidden: true}}}}\n"
    write_files(tmp_path, {"hw.yaml": hidden})
    overruns = edited(RIGHT, "strlen(line) + 1", "strlen(line)")
    work = [
        RIGHT,
        LEAKS,
        overruns,
        edited(RIGHT, '\\n", stderr);\n        return 2', '\\n", stderr);\n return 77'),
    ]
    for number, source in enumerate(work):
        hand_in(tmp_path / "inbox", f"201671050{number}", {"mine.c": source})
    run_grade("batch", "inbox", "--rubric", "hw.yaml", code=0)
    results = [result_of(tmp_path / "graded", f"201671050{number}") for number in range(4)]
    assert list(map(lost, results)) == [[], ["sort.files"], ["sort.files"], ["sort.misuse"]]
    assert {result["language"] for result in results} == {"c"}
    for result in results[1:3]:
        (finding,) = result["items"][2]["findings"]
        assert finding["place"] == {"file": "mine.c", "line": 13}
        assert json.loads(finding["replay"])["files"] == {"in.txt": "a\n"}
    run_grade("export", "reports.zip", code=0)
    with zipfile.ZipFile(tmp_path / "reports.zip") as reports:
        assert not [name for name in reports.namelist() if b"one.txt" in reports.read(name)]

    run_grade("kit", "kit", "--rubric", "hw.yaml", code=0)
    kit = "".join(file.read_text() for file in (tmp_path / "kit").iterdir())
    assert "-std=c99 -Wall" in kit
    assert not [text for text in ("one.txt", "qsort", str(EXAMPLE)) if text in kit]
    write_files(tmp_path / "kit", {"sort_lines.c": LEAKS})
    printed = run_grade("check", "kit", "--rubric", "kit/hw.yaml", code=1).stdout
    replay = next(shlex.split(line)[1:] for line in printed.splitlines() if "grade play" in line)
    replayed = run_grade(*replay, code=0).stdout
    assert "sort_lines.c:13" in replayed and "Fails `sort.files`" in replayed


def test_a_c_file_is_still_cpp_under_a_rubric_that_does_not_ask_for_c():
    assert "c" not in load_rubric(ROOT / "examples" / "vending_machine" / "rubric.yaml").languages


CARRIES_OVER = r"""#include <stdio.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>
int main(void) {
    int how = getchar();
    if (fopen("note", "r")) puts("seen");
    if (how == 'n') fopen("note", "w");
    if (how == 's') for (struct timespec used = {0}; used.tv_nsec < 150000000;) clock_gettime(2, &used);
    if (how == 'b') for (int i = 0; i < 20000; i++) puts("many lines");
    if (how == 'f' && !fork()) return alarm(2), pause();
    if (how == 'c') abort();
    if (how == 'm') return puts("out of memory");
    printf("%c %d", how, rand()), fputs("said", stderr);
    return how == 'e';
}
"""


@pytest.mark.parametrize(
    ("inputs", "quick"), [("aecb", [0, 1, 2]), ("aana", [0, 1]), ("asa", [0]), ("afa", [0]), ("maa", [1, 2])]
)
def test_cases_that_share_a_launch_end_as_they_would_alone(tmp_path, inputs, quick):
    language, sources = LANGUAGES["c"](best_sandbox() or Unconfined(), BuildBlock()), {"main.c": CARRIES_OVER}
    program = language.build(sources, Driver(), tmp_path).program
    runner = CaseRunner(language, sources, program, Limits(cpu_seconds=5))
    decks = [ConsoleCase(format=1, input=each, rand="7") for each in inputs]
    assert runner.run_quickly(decks) == {index: runner.run(decks[index]) for index in quick}
