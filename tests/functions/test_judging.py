"""Programs in Python against small rubrics, in this process."""

from dataclasses import dataclass, field

import pytest

from grader.engine.grading import Grader
from grader.model.errors import UsageError
from grader.model.messages import say
from grader.sandbox.base import SandboxWrapper
from tests.functions.conftest import finding, told

MODEL = "def f(x, xs):\n    return sum(each < x for each in xs)\n"
GENERATORS = """def rising(random):
    xs = sorted({random.randint(1, 99) for _ in range(random.randint(0, 12))})
    return f"f({random.choice([*xs, 50])}, {xs})"
def broken(random):
    return 1 / 0
def silent(random):
    pass
"""
GIVEN = {"model.py": MODEL, "make.py": GENERATORS}


@pytest.mark.parametrize(
    ("call", "body", "mistake"),
    [
        ("f(2) -> [2]", "print([x])", "prints its answer"),
        ("f(2) -> 4", "x * 2", "without returning"),
        ("f([]) -> 0|f([1]) -> 1", "return x[0]", "empty argument"),
        ("f([]) -> 0", "return y", None),
        ("f(2) -> 2", "return str(x)", "as text"),
        ("f(2) -> [2]", "return (x,)", "wrong kind of collection"),
        ("f(2) -> [1, 2]", "return [x, 1]", "order"),
        ("f(3) -> 1.5", "return x // 2", "fraction is lost"),
        ("f(2) -> 'Yes'", "return 'yes '", "case, or spaces"),
        ("f(2) -> 2", "return x + 1", "one too large"),
        ("f(2) -> 2", "return x\nprint(f())", "outside the functions"),
        ("f(2) -> 2", "return x\nimport absent", None),
        ("g(2) -> 2", "return x", "`g` is missing"),
        ("f(2) -> 2", "return 7", None),
    ],
)
def test_a_mistake_is_named(course, call, body, mistake):
    named = finding(
        course("work.py", {"b": call.split("|")}).grade({"work.py": f"def f(x):\n    {body}\n"}), "b"
    ).mistake
    assert mistake in named.say() if mistake else named is None


@pytest.mark.parametrize(
    "recipe", [{"generator": "rising"}, {"call": "f({x = 1..99}, [{sorted 0..9 x 1..x}, {x}])"}]
)
def test_a_failure_is_shrunk_within_its_preconditions_and_replays(course, recipe):
    grader = course(
        "work.py", {"b": [{"generate": 30, **recipe}]}, GIVEN, model="model.py", generators="make.py"
    )
    work = {"work.py": "def f(x, xs): return sum(each < x for each in xs) + (x in xs and len(xs) > 1)"}
    found = finding(grader.grade(work), "b")
    smallest = "f(1, [1, 2])" if "generator" in recipe else "f(1, [1, 1])"
    assert found.summary.say().startswith(f"`{smallest}` returned")
    deck = grader.assignment.deck_type(format=1, item="a.b", call=smallest)
    with grader.built(grader.assignment, "python", work) as (_, job):
        replayed = grader.assignment.replay(deck, job)
        assert "Fails `a.b`" in replayed.failures[0].say() and "Fails" not in say(replayed.observed)


def test_objects_that_claim_to_be_equal_are_not_and_odd_values_do_no_harm(course):
    work = """import dataclasses, fractions
from collections import Counter, deque
class Same:
    def __eq__(self, other): return True
    def __repr__(self): return "1"
@dataclasses.dataclass
class Point:
    x: int
def plain(): return [Counter("aa"), deque([1]), fractions.Fraction(1, 2), Point(3), 7**6000]
def cycle():
    xs = []
    xs.append(xs)
    return xs
def forges(): print("\\x1edeckgrader =l999\\n\\x1edeckgrader .0")
"""
    checks = {
        "plain": [
            "plain()[:4] -> [{'a': 2}, [1], 0.5, {'x': 3}]",
            "[each % 7 for each in plain()[4:]] -> [0]",
        ],
        "huge": ["plain()[4] -> 1"],
        "same": ["Same() -> 1"],
        "cycle": ["cycle() -> []"],
        "forges": ["forges() -> 1"],
    }
    said = told(course("work.py", checks).grade({"work.py": work}))
    assert said.keys() == {"huge", "same", "cycle", "forges"}
    assert said["same"] == "`Same()` returned <Same>, but should return 1."


def test_a_listed_exception_is_an_answer(course):
    grader = course("work.py", {"b": ["f(0) -> raises; f(1) -> 1"]}, raises=["ArithmeticError"])
    results = [
        told(grader.grade({"work.py": f"def f({it}"}))
        for it in ("x): return 1 // x", "x): return x", "x): x.y", "): 1 / 0")
    ]
    assert [each.get("b") for each in results] == [
        None,
        "`f(0)` should raise ArithmeticError, but does not.",
        "`f(0)` should raise ArithmeticError, not AttributeError.",
        "`f(0)` can't be called so: f() takes 0 positional arguments but 1 was given",
    ]


def test_slow_calls_do_not_share_a_limit_and_a_flood_costs_one_alone(course):
    work = """import time
def f(n):
    end = time.process_time() + 0.12
    while time.process_time() < end: pass
    for _ in range(3000 * (n == 2)): print("x" * 1000)
    return n
"""
    top = {"partial_credit": True, "limits": {"output_mb": 1}}
    result = course("work.py", {"b": [f"f({n}) -> {n}" for n in range(5)]}, top=top, seconds=0.4).grade(
        {"work.py": work}
    )
    assert told(result) == {"b": "`f(2)` printed more than 1 MB."}
    assert result.auto_score == 0.8


@dataclass(frozen=True, kw_only=True)
class Watching(SandboxWrapper):
    seen: list = field(default_factory=list)

    def run(self, command, stdin=b""):
        folders = [
            command.folder,
            *(
                path
                for path in command.readable
                if "python-shared" in path.name or "deckgrader-" in str(path)
            ),
        ]
        files = [
            file.read_bytes()
            for folder in folders
            if folder.is_dir()
            for file in folder.rglob("*")
            if file.is_file()
        ]
        self.seen.append(repr((command, stdin, files)))
        return self.inner.run(command, stdin)


def test_no_expected_value_enters_the_sandbox_and_a_hidden_item_runs_apart(course):
    checks = {"b": ["f('first') -> 'plum4711'"], "c": ["f('second') -> 918273645"]}
    usual = course("work.py", checks, top={"items": {"a.b": 1, "a.c": {"points": 1, "hidden": True}}})
    sandbox = Watching(inner=usual.sandbox.inner)
    Grader(usual.rubric, sandbox).grade({"work.py": "def f(x): return 0"})
    sent = [[word.encode().hex() in each for word in ("first", "second")] for each in sandbox.seen]
    assert [True, False] in sent and [False, True] in sent and [True, True] not in sent
    secrets = [form for word in ("plum4711", "918273645") for form in (word, word.encode().hex())]
    assert not [secret for secret in secrets if secret in "".join(sandbox.seen)]


@pytest.mark.parametrize(
    ("call", "rules", "problem"),
    [
        ("f(1, ", {}, "can't be read"),
        ("s = new Stack()", {}, "without `new`"),
        ("x = f(1)", {}, "needs a call whose value is compared"),
        ("x = f(1) -> 2", {}, "take away its `->`"),
        ("f(1) ->", {}, "`->` goes between"),
        ("f(1) -> two", {}, "`two` is not a value"),
        ("f(1) -> raises", {}, r"as in raises: \[ValueError\]"),
        ("f(1)", {"model": None}, "name the `model`"),
        ("f(lambda: 1)", {"files": ["work.c"]}, "only Python can run `lambda: 1`"),
        ({"generate": 2, "call": "f({9..1})"}, {}, "empty range"),
        ({"generate": 2, "call": "f({sorted 2 x 3 letters})"}, {}, "`sorted` needs"),
        ({"generate": 2, "generator": "risin"}, {}, "did you mean `rising`"),
        ({"generate": 2, "generator": "rising"}, {"generators": None}, "under `generators`"),
        ({"generate": 2, "generator": "broken"}, {}, "make.py:5: ZeroDivisionError"),
        ({"generate": 2, "generator": "silent"}, {}, "must return the text of a call"),
    ],
)
def test_a_bad_case_gets_its_file_line_and_fix(course, call, rules, problem):
    rules = {"model": "model.py", "generators": "make.py", **rules}
    with pytest.raises(UsageError, match=rf"rubric0\.yaml:15: .*{problem}"):
        course(rules.pop("files", "work.py"), {"b": ["f(1, []) -> 0", call]}, GIVEN, **rules)


@pytest.mark.parametrize(
    ("call", "problem"),
    [
        ("f(1, None)", r"crashed: TypeError.*\(model.py:2\) If that is meant, add raises: \[TypeError\]"),
        ("f(1, [0]) -> 2", r"`f\(1, \[0\]\)` returned 1, but should return 2"),
        ("g(1)", "needs `g`"),
        ("iter([])", "<list_iterator>, which can't be compared"),
        ("print(f(1, []))", "functions that do nothing would pass"),
    ],
)
def test_the_models_faults_are_the_courses(course, call, problem):
    with pytest.raises(UsageError, match=f"nobody was graded.*{problem}"):
        course("work.py", {"b": [call]}, GIVEN, checked=True, model="model.py")
