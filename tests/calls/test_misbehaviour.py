"""Programs that print, hang, crash or answer nonsense everywhere."""

import pytest

from grader.assignments.calls.trace import MARK, UNFINISHED, Call, Fault, decode
from tests.calls.samples import edited, item, quick_if, sample_named
from tests.corpus import lost_items


def sections(result):
    return {name.partition(".")[0] for name in lost_items(result)}


def test_the_trace_is_read_through_anything_else_that_is_printed():
    lines = [
        b".",
        b">load",
        b"=null",
        b">hit 1",
        b'=[2.0,"3",true,0.5]',
        b">stand",
        b"={broken",
        b".",
        b">deal",
    ]
    output = (
        b"".join(b"noise\xff" + MARK + line + b"\n" for line in [*lines, b'!["hang",""]']) + MARK + b">cut"
    )
    assert decode(output) == [
        [Call("hit", (1,), (2, 3, 1, 0.5)), Call("stand", fault=UNFINISHED)],
        [Call("deal", fault=Fault("hang"))],
    ]


def test_writing_straight_to_the_output_costs_nothing(grade_sample, needs):
    needs("card_judge", "javascript")
    edit = ("function result() {", 'function result() {\n  require("fs").writeSync(1, "=4\\n>x");')
    assert lost_items(grade_sample(edited(sample_named("card_judge", "counting"), edit))) == []


@pytest.mark.parametrize(
    ("assignment", "line", "lost"),
    [
        ("draw_poker", "        mine, theirs = (", {"winner"}),
        quick_if(False, "card_judge", "    if [10] in (p0, p1):", {"winner"}),
    ],
    ids=["draw_poker", "card_judge"],
)
@pytest.mark.long
def test_a_function_that_always_hangs_costs_only_its_own_items(assignment, line, lost, grade_sample):
    indent = line.removesuffix(line.lstrip())
    result = grade_sample(
        edited(sample_named(assignment, "python"), (line, f"{indent}while True: pass\n{line}"))
    )
    assert sections(result) == lost
    assert [flag.code for flag in result.flags] == ["does_not_run", "does_not_run.review"]


def test_a_file_that_fails_to_load_is_told_where(grade_sample):
    sample = edited(sample_named("special_blackjack", "python"), ("memory = {}", "memory = input()"))
    result = grade_sample(sample)
    finding = item(result, "chips.first_time").findings[0]
    assert result.auto_score == item(result, "package.build").points
    assert [(flag.kind, flag.code) for flag in result.flags] == [("review", "never_loaded")]
    assert (finding.summary.say(), finding.place.line) == (
        "Loading your file crashed: EOFError: EOF when reading a line",
        10,
    )


def test_a_slow_program_is_graded_on_the_cases_that_ran(grade_sample, rubric_with):
    slow = ("hands = [[], []]", "hands = [[], []]\nTABLE = sum(range(300_000))")
    rubric = rubric_with("card_judge", limits={"cpu_seconds": 0.5})
    result = grade_sample(edited(sample_named("card_judge", "python"), slow), rubric)
    assert [(flag.kind, flag.code) for flag in result.flags] == [
        ("review", "out_of_time"),
        ("warning", "too_slow"),
    ]
    assert not [each.id for each in result.items if each.outcome == "failed"]


@pytest.mark.parametrize("nonsense", [quick_if(False, "None"), "[[], 'x', {1: 2}, 1e99]"])
@pytest.mark.parametrize(
    ("assignment", "edits"),
    [
        (
            "card_judge",
            [
                ("return [card // 13 for", "return NONSENSE\n    return [card // 13 for"),
                ("return state(hands[0])", "return NONSENSE"),
            ],
        ),
        (
            "special_blackjack",
            [("    step = 3\n", "    globals().update(step=3, host=NONSENSE, bet=NONSENSE)\n")],
        ),
        (
            "draw_poker",
            [
                ("        self.point = powers\n", "        self.value = self.usefulValue = NONSENSE\n"),
                ("self.money -= 1", "self.money = NONSENSE"),
            ],
        ),
    ],
)
def test_nonsense_is_a_wrong_answer_and_no_error_of_the_graders(assignment, edits, nonsense, grade_sample):
    sample = edited(
        sample_named(assignment, "python"), *((old, new.replace("NONSENSE", nonsense)) for old, new in edits)
    )
    result = grade_sample(sample)
    assert result.status == "graded" and 5 < result.auto_score < result.auto_max


def test_constant_answers_earn_nothing(grade_sources):
    functions = {
        "result()": 2,
        "action_judge()": 0,
        "suit_num(n)": [[], []],
        "poker_hand(n)": [0],
        "poker_winner(a, b)": 2,
    }
    source = "".join(f"def {head}:\n    return {value}\n" for head, value in functions.items())
    result = grade_sources({"judge.py": source}, "card_judge")
    assert [each.id for each in result.items if each.outcome == "passed"] == ["package.build"]


@pytest.mark.slow
@pytest.mark.parametrize(
    ("assignment", "name"),
    [("card_judge", "counting"), ("special_blackjack", "python"), ("draw_poker", "python")],
)
def test_thorough_runs_more_cases_to_the_same_verdict(assignment, name, graded, grade_sample):
    sample = sample_named(assignment, name)
    result = grade_sample(sample, thorough=True)
    assert lost_items(result) == [] and result.cases > 5 * graded(sample).cases


def test_a_slow_function_leaves_the_others_their_time(grade_sample, rubric_with):
    # By the CPU clock, so that it is as slow on any machine.
    slow = (
        "def poker_hand(n):\n",
        "def poker_hand(n):\n    import os\n    start = sum(os.times()[:2])\n"
        "    while sum(os.times()[:2]) < start + 0.1:\n        pass\n",
    )
    rubric = rubric_with("card_judge", limits={"cpu_seconds": 3})
    result = grade_sample(edited(sample_named("card_judge", "python"), slow), rubric)
    assert sections(result) == {"hand", "holdem", "calls"}
    assert "poker_hand" in result.flags[-1].message.say()
