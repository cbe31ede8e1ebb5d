"""`grade play --debug`, and standard error in replays."""

import subprocess
import sys

import pytest

from tests import corpus
from tests.conftest import GRADE

WITHOUT_GDB = """
import shutil
from grader.cli import main
which = shutil.which
shutil.which = lambda name, **options: None if name == "gdb" else which(name, **options)
main()
"""
ONLY_LLDB = (sys.executable, "-c", WITHOUT_GDB)
RUBRIC = """
format: 1
assignment: console
rules:
  model: MODEL
  checks: {sum.file: {cases: [{arguments: [in.txt], files: {in.txt: "40"}, input: "2"}]}}
items: {sum.file: 1}
"""
SUMS = {
    "main.py": """import sys
a = int(open(sys.argv[1]).read())
b = int(input())
print("b is", b, file=sys.stderr)
breakpoint()
print(a SIGN b)
""",
    "main.c": """#include <stdio.h>
int main(int count, char **arguments) {
    int a, b;
    fscanf(fopen(arguments[1], "r"), "%d", &a);
    scanf("%d", &b);
    printf("%d", a SIGN b);
    return 0;
}
""",
}


def play(folder, *arguments, typed="", command=GRADE):
    done = subprocess.run(
        [*command, "play", *map(str, arguments)],
        cwd=folder,
        input=typed,
        capture_output=True,
        text=True,
        timeout=600,
    )
    assert done.returncode == 0, done.stderr
    return done.stdout


def first_failure(sample, grade_sample, folder):
    replay = next(each.replay for item in grade_sample(sample).items for each in item.findings if each.replay)
    return "--rubric", sample.assignment, "--case", replay, "--against", sample.write(folder / "work")


@pytest.fixture
def homework(tmp_path, grade_sources):
    def arguments(name):
        (tmp_path / "work").mkdir()
        (tmp_path / name).write_text(SUMS[name].replace("SIGN", "+"))
        (tmp_path / "work" / name).write_text(wrong := SUMS[name].replace("SIGN", "-"))
        (tmp_path / "rubric.yaml").write_text(RUBRIC.replace("MODEL", name))
        result = grade_sources({name: wrong}, str(tmp_path / "rubric.yaml"))
        (finding,) = (finding for item in result.items for finding in item.findings)
        return "--rubric", "rubric.yaml", "--case", finding.replay, "--against", "work"

    return arguments


def test_a_replay_shows_standard_error_and_passes_a_breakpoint_by(tmp_path, homework):
    shown = play(tmp_path, *homework("main.py"))
    assert "b is 2" in shown.partition("Standard error")[2]
    assert "38" in shown


def test_breakpoint_gives_a_prompt_with_the_case_read(tmp_path, homework):
    shown = play(tmp_path, *homework("main.py"), "--debug", typed="c\np a * 100 + b\nq\n")
    assert "(Pdb) 4002" in shown


@pytest.mark.long
def test_a_c_program_gets_its_arguments_files_and_input_in_gdb(tmp_path, homework):
    shown = play(tmp_path, *homework("main.c"), "--debug", typed="n\nn\np a * 100 + b\nq\n")
    assert "= 4002" in shown


@pytest.mark.long
@pytest.mark.parametrize(
    ("assignment", "name", "command", "typed", "seen"),
    [
        ("seven_poker", "wheel_is_a_straight_py", GRADE, "p 'held', len(user.my_cards)", "('held', 7)"),
        ("seven_poker", "lowest_two_of_three_pairs", GRADE, "bt 1", "#0  Poker::show_result"),
        ("special_blackjack", "global_forgotten", GRADE, "c\np 'effect', n", "('effect', 64)"),
        ("draw_poker", "point_overflows", ONLY_LLDB, "bt 1", "`Poker3::judge"),
    ],
)
def test_the_debugger_stops_at_the_failing_call(
    tmp_path, grade_sample, assignment, name, command, typed, seen
):
    arguments = first_failure(corpus.mistakes(assignment)[name], grade_sample, tmp_path)
    assert seen in play(tmp_path, *arguments, "--debug", typed=f"{typed}\nq\n", command=command)


@pytest.mark.long
@pytest.mark.parametrize(
    ("assignment", "suffix", "old", "new"),
    [
        (
            "seven_poker",
            ".py",
            "def show_table(self, user):\n",
            "        import sys; sys.stderr.write('noted')\n",
        ),
        ("card_judge", ".py", "def poker_hand(n):\n", "    import sys; sys.stderr.write('noted')\n"),
        ("card_judge", ".js", "function poker_hand(n) {\n", "console.error('noted');\n"),
        ("draw_poker", ".cpp", "Poker3::judge() {\n", 'std::cerr << "noted";\n'),
        ("draw_poker", ".java", "int judge() {\n", 'System.err.print("noted");\n'),
    ],
)
def test_a_driver_lets_standard_error_through_in_a_replay(tmp_path, assignment, suffix, old, new):
    sample, name = next(
        (sample, name)
        for sample in corpus.solutions(assignment).values()
        for name, content in sample.files.items()
        if name.endswith(suffix) and old.encode() in content
    )
    file = sample.write(tmp_path / "work") / name
    file.write_text("#include <iostream>\n" * (suffix == ".cpp") + file.read_text().replace(old, old + new))
    deck = (
        "aces_full_of_kings"
        if assignment == "card_judge"
        else play(tmp_path, "--rubric", assignment).split()[0]
    )
    shown = play(tmp_path, deck, "--rubric", assignment, "--against", "work")
    assert "noted" in shown.partition("Standard error")[2]


def test_an_archive_is_not_run_without_the_sandbox(tmp_path, run_grade):
    (tmp_path / "1.tar.gz").touch()
    assert "no sandbox" in run_grade("play", "x", "--against", "1.tar.gz", "--debug", code=2).stderr
