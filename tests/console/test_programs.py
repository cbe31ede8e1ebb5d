"""Whole programs against small rubrics, in this process."""

import json

import pytest

from grader.cache import cache_folder
from grader.engine.course import check_course
from grader.model.errors import UsageError
from tests.handins import write_files

RUBRIC = """\
format: 1
assignment: console
limits: {{cpu_seconds: {seconds}, output_mb: 1}}
items: {{a.b: 1}}
rules:
  {rules}
  files: [{file}]
  checks:
    a.b: {check}
"""
DICE = {
    "dice.cpp": """#include <cstdlib>
        #include <iostream>
        int main() {
            int n; std::cout << "Add? "; std::cin >> n;
            std::cout << n + rand() % 6 << " ";
            std::cout << int(rand() / (RAND_MAX + 1.0) * 100) << std::endl;
            std::cin.get(); std::cin.get();
        }""",
    "dice.py": """import random
random.seed()
print(int(input("Add? ")) + random.randint(1, 6) - 1, int(random.random() * 100))""",
    "dice.js": """const lines = require("readline")
            .createInterface({input: process.stdin, output: process.stdout});
        const roll = (sides) => Math.floor(Math.random() * sides);
        lines.question("Add? ", (n) => { console.log(+n + roll(6), roll(100)); lines.close(); });""",
    "Dice.java": """public class Dice { public static void main(String[] arguments) {
        System.out.print("Add? ");
        int n = new java.util.Scanner(System.in).nextInt();
        System.out.println(n + new java.util.Random().nextInt(6) + " " + (int) (Math.random() * 100));
    } }""",
}


@pytest.fixture
def course(tmp_path, grader_for):
    def make(check, model=None, file="work.py", model_file="model.py", seconds=20):
        rules = f"model: {model_file}" if model else ""
        text = RUBRIC.format(rules=rules, file=file, check=check, seconds=seconds)
        write_files(tmp_path, {"rubric.yaml": text, model_file: model or ""})
        return grader_for(tmp_path / "rubric.yaml")

    return make


def finding(result):
    (item,) = result.items
    assert (item.outcome, result.auto_score) == ("failed", 0)
    return item.findings[0]


@pytest.mark.parametrize("file", DICE)
def test_a_dialogue_with_scripted_dice_in_each_language(course, file):
    check = "{compare: exact, cases: [{dialogue: [10], rand: 4/6 73/100, output: ['Add? ', \"14 73\\n\"]}]}"
    grader = course(check, file=file)
    if not grader.toolchain(grader.rubric.languages[0]):
        pytest.skip("install the toolchains: apt install g++ nodejs default-jdk")
    assert grader.grade({file: DICE[file]}).items[0].findings == ()


@pytest.mark.parametrize(
    ("source", "told"),
    [
        ("a, b = input('A?'), input('B?')\nprint(a)", None),
        ("a, b = input('A?'), input('B?')\nprint(a)\ninput()", None),
        ("a, b = input('\\033[2JA?'), input('B?')\nprint(a)\nexit(3)", None),
        (
            "a, b = input(), input()\nprint('A? B?', a)",
            'Before anything is typed: The output ends where "A?"',
        ),
        ("input('A?')\nprint('B?')", "The program ended before it read “y”."),
        ("a, b = input('A?'), input('B?')\nprint(b)", 'After “y” is typed: Line 1 has "y" where "x"'),
        ("int(input('A?'))", "The program crashed: ValueError"),
    ],
)
def test_a_dialogue_is_judged_turn_by_turn(course, source, told):
    result = course("{cases: [{dialogue: [x, y], output: ['A?', 'B?', x]}]}").grade({"work.py": source})
    assert result.auto_score == 1 if told is None else told in finding(result).summary.say()


@pytest.mark.parametrize(
    ("source", "told"),
    [
        ("print(1)\nfor _ in range(10**10): pass", "still running after 0.3 s"),
        ("for _ in range(10**6): print('x' * 99)", "printed more than 1 MB"),
        ("print(1)\nbytes(10**10)", "more than 512 MB of memory"),
        ("import os\nprint(1, flush=True)\nos.abort()", "crashed"),
        ("import os\nos.write(1, b'\\xff\\0')", r'"\\xff\u0000"'),
    ],
)
def test_a_misbehaving_program_fails_with_a_small_finding(course, source, told):
    grader = course("{cases: [{input: a, output: 1}, {input: bb, output: 1}, {output: 1}]}", seconds=0.3)
    result = grader.grade({"work.py": source})
    assert told in finding(result).summary.say()
    assert len(repr(result)) < 20_000
    assert result.cases == (3 if "os" in source else 2)


def test_a_traceback_names_no_folder_of_the_run_or_the_machine(course):
    grader = course("{cases: [{dialogue: [x], output: ['A?', x]}]}")
    first, second = (grader.grade({"work.py": "1 / 0"}) for _ in range(2))
    assert first == second
    assert 'File "./work.py", line 1' in repr(first) and 'File "/' not in repr(first)


def test_a_crash_in_cpp_gives_its_line_and_the_shortest_input(course):
    source = '#include <cstdio>\nint main() {\n int n, *p = 0; scanf("%d", &n);\n return *p = n;\n}\n'
    grader = course("{cases: [12345, 7]}", model="print(input())", file="work.cpp")
    found = finding(grader.grade({"work.cpp": source}))
    assert (found.place.file, found.place.line) == ("work.cpp", 4)
    assert found.exhibits[0].text == "7"


def test_a_generated_case_is_shrunk_within_its_template(course):
    check = '{cases: [{generate: 2, input: "{n = 2..30}\\n{n x -99..-1}"}]}'
    read = "input()\nnumbers = list(map(int, input().split()))\n"
    found = finding(
        course(check, model=read + "print(max(numbers))").grade({"work.py": read + "print(max(0, *numbers))"})
    )
    assert json.loads(found.replay) == {"format": 1, "item": "a.b", "input": "2\n-1 -1", "output": "-1\n"}


def test_a_simpler_case_that_the_model_fails_on_is_not_shown(course):
    grader = course("{cases: [{generate: 1, input: '{0..999}'}]}", model="print(1000 // int(input()))")
    assert json.loads(finding(grader.grade({"work.py": "print(-1)"})).replay)["input"] == "1"


@pytest.mark.parametrize(
    ("printed", "named"),
    [
        ("", "nothing"),
        ("Sum:1", "spaces"),
        ("sum: 1", "lower case"),
        ("Number? Sum: 1", "not asked"),
        ("Total 1.0", "numbers are right"),
        ("Sum: 2", None),
    ],
)
def test_a_slip_of_form_is_named(course, printed, named):
    grader = course("{cases: [{input: a, output: 'Sum: 1'}]}")
    mistake = finding(grader.grade({"work.py": f"print({printed!r})"})).mistake
    assert named in mistake.say() if named else mistake is None


def test_a_program_keeps_nothing_between_cases_and_never_sees_the_answers(course, tmp_path):
    grader = course("{cases: [a, b]}", model="print('answer')")
    source = f"""
import glob, os, sys
here = os.path.dirname(__file__)
places = ["note", here + "/note"]
seen = [path for path in places if os.path.exists(path)]
for path in [{str(tmp_path / "model.py")!r}, *glob.glob({str(cache_folder() / "model-answers-*/*")!r})]:
    try: seen.append(open(path).read())
    except OSError: pass
for path in places:
    try: open(path, "w").close()
    except OSError: pass
print(seen or "answer")
"""
    assert grader.grade({"work.py": source}).auto_score == 1


def test_arguments_reach_a_cpp_model_and_a_python_submission(course):
    model = '#include <cstdio>\nint main(int, char** given) { std::printf("%s!\\n", given[2]); }'
    grader = course("{cases: [{arguments: [-x, two words]}]}", model=model, model_file="model.cpp")
    assert grader.grade({"work.py": "import sys\nprint(sys.argv[2] + '!')"}).auto_score == 1
    assert grader.assignment.transcript(grader.assignment.named_decks()["a.b/1"]) == "two words!\n"


@pytest.mark.parametrize(
    ("model", "check", "told"),
    [
        ("print(", "{cases: [1]}", "model.py does not build: model.py:1"),
        (
            "print(1 // int(input()))",
            "{cases: [1, 0]}",
            r"a case of a.b, with input '0'.*ZeroDiv.*model.py:1",
        ),
        ("for _ in range(10**10): pass", "{cases: [1]}", "still running"),
        ("print(input())", "{cases: [{dialogue: [a, b]}]}", "ends before 'b' is typed"),
        ("print(1)", "{cases: [{input: a, output: 2}]}", "a stated `output` is wrong"),
        (
            "import random\nprint(random.randrange(50) == 0)",
            "{cases: [1]}",
            "random number that `rand` lacks",
        ),
        ("pass", "{cases: [1]}", "prints nothing would pass"),
        ("print('Sum 1')", "{pattern: 'sum (.)', cases: [1]}", "prints nothing would pass"),
    ],
)
def test_a_wrong_model_is_the_courses_fault(course, model, check, told):
    with pytest.raises(UsageError, match=f"course's own material is at fault.*{told}"):
        check_course(course(check, model=model, seconds=0.5))
