"""The lines that hints point at, for real programs with one known mistake or two."""

import json

import pytest
from msgspec.structs import replace

from benchmarks.hints import differing
from grader.engine.grading import Grader
from grader.engine.hints import lines
from grader.engine.hints.lines import Suspects, hints_of
from grader.engine.hints.search import with_hints
from grader.engine.hints.trial_edits import after_trials
from grader.engine.hints.weights import WEIGHTS
from grader.model.findings import Place
from grader.model.result import Hint
from grader.rubric.loading import load_rubric
from grader.sandbox.choose import best_sandbox
from tests import corpus

SIGNS = {
    "main.c": """#include <stdio.h>
int main(void) {
    int number;
    scanf("%d", &number);
    if (number > 0)
        puts("positive");
    else if (number < 0)
        puts("negatve");
    else
        puts("zero");
    if (number == 0) {
    };
    return 0;
}
""",
    "main.py": """number = int(input())
limit = 0
name = "zero"
if number > limit:
    name = "positive"

if number < limit:
    name = "negatve"
print(name)
""",
}
SIGNS["main.cpp"] = SIGNS["main.c"]


@pytest.fixture
def sandbox():
    return best_sandbox()


def hinted(grader, sources):
    result = grader.grade(sources)
    found, fault = with_hints(grader, result, "lines")
    assert fault is None
    assert replace(found, hints=(), hints_sought="none") == result
    return found.hints


def grader_of(tmp_path, sandbox, **stated):
    items = dict.fromkeys(stated["rules"]["checks"], 1)
    (tmp_path / "rubric.yaml").write_text(json.dumps({"format": 1, "items": items, **stated}))
    return Grader(load_rubric(tmp_path / "rubric.yaml"), sandbox)


def console(tmp_path, sandbox, file, **more):
    answers = {"5": "positive", "-5": "negative", "0": "zero", "-1": "negative", "7": "positive"}
    cases = [{"input": f"{given}\n", "output": f"{name}\n"} for given, name in answers.items()]
    rules = {"files": [file], "checks": {"all.cases": {"cases": cases}}}
    return grader_of(tmp_path, sandbox, assignment="console", rules=rules, **more)


@pytest.mark.parametrize("file", SIGNS)
def test_the_line_that_only_failing_runs_reach_is_shown(tmp_path, sandbox, file):
    strict = {"standard": "c90", "flags": ["-Wall", "-Wextra", "-Werror", "-pedantic"]}
    grader = console(tmp_path, sandbox, file, **({"build": strict} if file == "main.c" else {}))
    [hint] = hinted(grader, {file: SIGNS[file]})
    assert hint.items == ("all.cases",) and Place(file, 8) in hint.places


def test_every_feature_has_a_weight(tmp_path, sandbox):
    grader = console(tmp_path, sandbox, "main.py")
    result = grader.grade({"main.py": "print(1 / 0)\n"})
    features = lines.observe(grader, result, lambda done, total: None).features()
    assert features.of(result.items[0]).keys() == WEIGHTS.keys()


def test_no_line_is_shown_for_a_failure_that_does_not_recur_with_probes(tmp_path, sandbox):
    source = SIGNS["main.py"].replace('"negatve"', '"negative" if "deckgrader_probes" in dir() else "?"')
    assert hinted(console(tmp_path, sandbox, "main.py"), {"main.py": source}) == ()


def test_two_mistakes_in_functions_get_a_hint_each(tmp_path, sandbox):
    source = """def double(number):
    if number > 9:
        return number * 3
    return number * 2


def size(values):
    count = 0
    for value in values:
        count += 2
    return count
"""
    checks = {
        "first.double": {"calls": ["double(1) -> 2", "double(4) -> 8", "double(10) -> 20"]},
        "second.size": {"calls": ["size([]) -> 0", "size([4]) -> 1", "size([4, 4]) -> 2"]},
    }
    grader = grader_of(tmp_path, sandbox, assignment="functions", rules={"files": ["a.py"], "checks": checks})
    found = {hint.items: {place.line for place in hint.places} for hint in hinted(grader, {"a.py": source})}
    assert found["first.double",] <= {2, 3} and found["second.size",] <= {9, 10}


def test_mistakes_take_turns_at_three_lines_and_hidden_ones_take_none_of_them():
    def at(*numbers):
        return tuple(Place("a.c", number) for number in numbers)

    suspects = [
        Suspects(("secret",), at(7, 8, 9), 3, hidden=True),
        Suspects(("first",), at(1, 2, 3), 3),
        Suspects(("weak",), at(5, 6), 0),
        Suspects(("second",), at(4, 1), 2),
        Suspects(("unwritten",), at(6), 0, "draw"),
    ]
    assert hints_of(suspects) == (
        Hint(("secret",), at(7, 8, 9), None),
        Hint(("first",), at(1, 2), None),
        Hint(("second",), at(4), None),
        Hint(("unwritten",), (), None, "draw"),
    )


@pytest.mark.parametrize("file", ["main.c", "main.py"])
def test_a_line_that_an_edit_mends_goes_first_and_others_keep_their_order(tmp_path, sandbox, file):
    source = SIGNS[file].replace("negatve", "negative").replace("number < ", "number + 1 < ")
    grader = console(tmp_path, sandbox, file)
    result = grader.grade({file: source})

    def tried(*numbers):
        suspects = Suspects(("all.cases",), tuple(Place(file, n) for n in numbers), 3, chance=0.5)
        [hint] = hints_of(after_trials(grader, result, [suspects]))
        return [place.line for place in hint.places]

    assert tried(3, 4, 5, 7) == [7, 3, 4]
    assert tried(3, 4, 5, 9) == [3, 4, 5]


def sample(game, name, sandbox):
    grader = Grader(load_rubric(game), sandbox)
    base = next(each.solution for each in corpus.changes(game) if each.name == name)
    sources = corpus.mistakes(game)[name].opened_by(grader).sources
    return grader, sources, differing(sources, corpus.solutions(game)[base].opened_by(grader).sources)


def test_a_seven_poker_mistake_in_one_kind_of_hand_is_found_and_found_again(sandbox):
    grader, sources, faulty = sample("seven_poker", "two_to_six_missed", sandbox)
    [hint] = hinted(grader, sources)
    assert hint.places[0] in faulty and hint.function is None
    assert hinted(grader, sources) == (hint,)


@pytest.mark.long
@pytest.mark.parametrize(
    ("name", "function"),
    [
        ("bank_never_cleared", "show_result"),
        ("stake_not_deducted", "go_or_die"),
        ("royal_missed", "evaluate"),
    ],
)
def test_the_function_that_lacks_a_statement_is_named(sandbox, name, function):
    grader, sources, _ = sample("seven_poker", name, sandbox)
    assert [hint.function for hint in hinted(grader, sources)] == [function]


@pytest.mark.long
@pytest.mark.parametrize(
    ("game", "name"),
    [("tic_tac_toe", "taken_cell_costs_the_turn"), ("draw_poker", "use_never_marked")],
)
def test_other_games_get_the_faulty_line(sandbox, game, name):
    grader, sources, faulty = sample(game, name, sandbox)
    assert faulty & {place for hint in hinted(grader, sources) for place in hint.places}
