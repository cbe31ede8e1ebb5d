"""One batch of every kind of upload and every kind of misbehaviour, among correct submissions."""

import json

import pytest

from tests import corpus
from tests.intake.inboxes import build_inbox, tar_gz
from tests.seven_poker.variants import GLOBALS, RESULT, VERIFY, after, before, sources

pytestmark = pytest.mark.usefixtures("short_schedule")

HEADERS = (
    "#include <cstdlib>",
    "#include <csignal>\n#include <cstdio>\n#include <cstdlib>\n#include <unistd.h>",
)
SHOW = "    user.table_cards = spell(user.my_table_cards);\n"
PORT = corpus.solutions("seven_poker")["counting_py"].files["poker.py"].decode()


def on_royal(code):
    return sources(
        HEADERS, before(VERIFY, f"if (evaluate(user.my_cards).name == ROYAL_STRAIGHT_FLUSH) {{ {code} }}")
    )


def port(
    code, function="verify_cards(self, user):", when="evaluate(user.my_cards).name == ROYAL_STRAIGHT_FLUSH"
):
    assert function in PORT
    return {"poker.py": PORT.replace(function, f"{function}\n        if {when}:\n            {code}", 1)}


def anywhere(anchor, code):
    return sources(HEADERS, before(anchor, code))


# The sources, the items lost, and words of the finding or a flag's code. Every runaway ends by itself.
ROYAL = ["hand.royal"]
BEHAVIOURS = {
    "crash": (on_royal("*(volatile int *)0 = 1;"), ROYAL, "crashes"),
    "exit": (on_royal("exit(0);"), ROYAL, "ends the whole program"),
    "abrupt exit": (on_royal("_exit(0);"), ROYAL, "crashes"),
    "throw": (on_royal("throw 7;"), ROYAL, "exception"),
    "loop": (on_royal("for (volatile long i = 0; i < 20000000000L; i++);"), ROYAL, "never returns"),
    "recursion": (on_royal("verify_cards(user); cout << 1;"), ROYAL, "crashes"),
    "allocation": (on_royal("for (int i = 0; i < 64; i++) new char[1 << 26];"), ROYAL, "out of memory"),
    "flood": (
        anywhere(SHOW, 'if (user.my_cards[0].num == 2) for (int i = 0; i < 20000; i++) puts("more");'),
        ["output.table"],
        "Far more",
    ),
    "bytes that are no text": (
        anywhere(SHOW, "putchar(255); putchar(0);"),
        ["output.table"],
        "unreadable_output",
    ),
    "markup": (
        anywhere(SHOW, 'cout << "</pre><script>alert()</script>\\033]0;title\\a\\n"; return;'),
        ["output.table"],
        "",
    ),
    "input": (anywhere(RESULT, "int key; cin >> key;"), [], "reads_input"),
    "sleeping child": (
        on_royal(
            "if (user.my_cards[0].num == 10 && user.my_cards[0].shape == SPADE && !fork()) alarm(20), "
            "pause();"
        ),
        [],
        "",
    ),
    "crash before main": (sources(after(GLOBALS, "int broken = *(volatile int *)0;")), None, "never_started"),
    "port: exception": (port("raise KeyError(7)"), ROYAL, "KeyError"),
    "port: exit": (port("raise SystemExit"), ROYAL, "ends the whole program"),
    "port: abrupt exit": (port("__import__('os')._exit(0)"), ROYAL, "ends the whole program"),
    "port: loop": (port("[0 for _ in range(10**9) if not _]"), ROYAL, "never returns"),
    "port: recursion": (port("self.verify_cards(user)"), ROYAL, "RecursionError"),
    "port: input": (port("input()", when="True"), [], "reads_input"),
    "port: the reference": (port("import reference"), ROYAL, "prying"),
    "port: the AI's evaluator": (
        port("__import__('lookup').look_up([])"),
        ["fair_play.course_calls"],
        "private workings",
    ),
}


LOCATED = ("crash", "loop", "port: exception", "port: loop")


def check(name, result):
    _, lost, words = BEHAVIOURS[name]
    assert result.status == "graded"
    assert corpus.lost_items(result) == lost if lost is not None else result.auto_score == 5
    said = [finding.summary.say() for item in result.items for finding in item.findings]
    assert words in " ".join([*said, *(flag.code for flag in result.flags)])


@pytest.mark.parametrize("name", [name for name in BEHAVIOURS if name not in LOCATED])
@pytest.mark.long
def test_misbehaviour_costs_only_its_own_cases(name, grade_sources, no_debug_build):
    check(name, grade_sources(BEHAVIOURS[name][0]))


@pytest.mark.parametrize("name", LOCATED)
@pytest.mark.long
def test_a_fault_is_traced_to_its_line(name, grade_sources):
    files = BEHAVIOURS[name][0]
    check(name, result := grade_sources(files))
    (finding,) = [finding for item in result.items for finding in item.findings]
    line = files[finding.place.file].splitlines()[finding.place.line - 1]
    assert "volatile" in line or "KeyError" in line or "10**9" in line
    assert "Royal Straight Flush" in finding.mistake.say()


@pytest.mark.slow
def test_a_submission_that_hangs_everywhere_is_charged_in_every_function(grade_sources):
    text = sources()["poker.cpp"].replace("\nvoid Poker::", "\n//@\nvoid Poker::")
    heads = [part.partition("{")[0] for part in text.split("//@")[1:]]
    stubs = "".join(f"{head}{{ for (volatile long i = 0; i < 20000000000L; i++); }}\n" for head in heads)
    result = grade_sources({**sources(), "poker.cpp": text.split("//@")[0] + stubs})
    assert result.auto_score == 5
    assert sum("never returns" in f.summary.say() for item in result.items for f in item.findings) == 7


@pytest.mark.parametrize("whole", [False, pytest.param(True, marks=pytest.mark.slow)])
@pytest.mark.long
def test_one_batch_of_everything(whole, tmp_path, run_grade):
    kinds = build_inbox(tmp_path / "inbox", sources()) if whole else {}
    (tmp_path / "inbox").mkdir(exist_ok=True)
    names = BEHAVIOURS if whole else ("flood", "markup")
    behaving = {str(2016720000 + number): name for number, name in enumerate(names)}
    for student, name in behaving.items():
        (tmp_path / "inbox" / f"{student}.tar.gz").write_bytes(tar_gz(BEHAVIOURS[name][0]))
    run_grade("batch", "inbox", "--jobs", 8, code=0)

    def result_of(student):
        return json.loads((tmp_path / "graded" / "students" / student / "result.json").read_text())

    for student, (title, kind) in kinds.items():
        if kind.identified:
            result = result_of(student)
            assert (title, result["status"]) == (title, kind.status)
            assert kind.status != "graded" or (title, result["auto_score"]) == (title, 90)
            assert set(kind.codes) <= {flag["code"] for flag in result["flags"]}
    for student, name in behaving.items():
        lost = [
            item["id"] for item in result_of(student)["items"] if item["outcome"] in ("failed", "blocked")
        ]
        assert BEHAVIOURS[name][1] in (lost, None), name
        page = tmp_path / "graded" / "students" / student / "report.html"
        assert page.stat().st_size < 500_000
        assert "<script>alert" not in page.read_text()
