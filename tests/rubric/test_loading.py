import re

import msgspec
import pytest

from grader.model.errors import UsageError
from grader.rubric.loading import load_rubric
from grader.rubric.rubric import Rubric, RubricItem
from tests.engine.course import TOY, Course


@pytest.fixture
def course(tmp_path):
    return Course(tmp_path)


def test_a_rubric_states_only_what_differs(course):
    rubric = load_rubric(
        course.rubric(
            "rules: {hands: 3}\nlimits: {memory_mb: 99}\n"
            "items: {hand.sum: drop, comments.readable: 6, style.names: {points: 1, manual: yes}}"
        )
    )
    assert (rubric.title, rubric.rules["ace"], rubric.rules["hands"]) == ("High card", "high", 3)
    assert (rubric.limits.cpu_seconds, rubric.limits.memory_mb) == (5, 99)
    assert list(rubric.items) == ["package.build", "hand.highest", "comments.readable", "style.names"]
    assert rubric.items["comments.readable"] == RubricItem(6, manual=True, title="Readable {code}")
    assert rubric.auto_max == 7


@pytest.mark.parametrize("saved_as", ["cp1252", "utf-8"])
def test_a_rubric_is_read_in_the_encodings_that_it_names(course, saved_as):
    text = "format: 1\nextends: card_judge\nencodings: [cp1252]\ntitle: Été à Genève\n"
    assert load_rubric(course.write("course.yaml", text.encode(saved_as))).title == "Été à Genève"


def test_paths_start_from_the_file_that_states_them(course):
    starter, deck = course.write("base/own.py", ""), course.write("more/d.yaml", "")
    course.write("base/r.yaml", f"format: 1\nextends: {TOY}/rubric.yaml\nrules: {{starter: own.py}}\n")
    rubric = load_rubric(course.rubric("rules: {ace: low}\ndecks: [more/d.yaml]", "base/r.yaml"))
    assert rubric.load_assignment().rules.starter == starter.resolve()
    assert rubric.decks == (str(TOY / "decks"), str(deck.resolve()))


def test_what_is_inherited_can_be_settled_or_switched_off(course):
    late = "late: {deadline: 2016-04-12, time_zone: Asia/Seoul, penalty_a_day: 10%}"
    base = course.rubric(f"open_rules: {{ace: [high, low], hands: [1, 2]}}\nrules: {{hands: 4}}\n{late}")
    base = base.rename(base.with_name("base.yaml"))
    assert len(load_rubric(base).readings()) == 4
    assert (
        load_rubric(course.rubric("late: {grace_minutes: 5}\nrules:\n  # ace: low", base)).rules["hands"] == 4
    )
    rubric = load_rubric(course.rubric("rules: {ace: low}\nlate:", base))
    assert (rubric.open_rules, rubric.late) == ({"hands": (1, 2)}, None)


def test_a_rubric_reads_the_same_as_people_save_it_and_as_it_is_stored(course):
    clean = load_rubric(
        file := course.rubric("title: no\nhidden:\n  seed: 007\nopen_rules:\n  ace: [high, low]")
    )
    assert (clean.title, clean.seed) == ("no", "007")
    stored = msgspec.json.decode(msgspec.json.encode(clean), type=Rubric)
    assert (stored, stored.sha256) == (clean, clean.sha256)
    text = file.read_text()
    for saved in (text.replace("\n", "\r\n").encode("utf-8-sig"), text.replace("  ", "\t").encode("utf-16")):
        file.write_bytes(saved)
        assert load_rubric(file) == clean


def test_the_hash_tells_nothing_of_the_seed(course):
    seeded = load_rubric(course.rubric("hidden: {seed: plum}"))
    assert seeded.sha256 == load_rubric(course.rubric()).sha256
    assert seeded.sha256 != load_rubric(course.rubric("items: {hand.sum: 1}")).sha256


@pytest.mark.parametrize(
    ("text", "line", "fix"),
    [
        ("titel: x", 3, "did you mean `title`"),
        ("rules:\n  hands: 2\n  acee: low", 5, "did you mean `ace`"),
        ("rules:\n  ace: lo", 4, "did you mean `low`"),
        ("rules:\n  hands: 0", 3, "at least 1"),
        ("rules:\n  starter: nowhere.py", 4, "starts from the rubric's folder"),
        ("open_rules:\n  ace: [low]", 4, "at least two readings"),
        ("open_rules:\n  ace:\n  - high\n  - middle", 6, "choose from high, low"),
        ("open_rules:\n  acee: [high, low]", 4, "did you mean `ace`"),
        (f"open_rules:\n  hands: {list(range(1, 40))}", 3, "keep to 32"),
        ("items:\n  hand.summ: 2", 4, "did you mean `hand.sum`"),
        ("items:\n  hand.summ: drop", 4, "did you mean `hand.sum`"),
        ("items:\n  hand.joker: 1", 4, "manual: true"),
        ("items:\n  hand.sum: -1", 4, "at least 0"),
        ("items:\n  hand.sum:", 4, "must be a number"),
        ("items:\n  hand.sum: 1\n  hand.sum: 2", 5, "keep only one"),
        ("items:\n  my item: {points: 1, manual: true}", 4, "not an item id"),
        ("items:\n  a.b: {manual: true}", 4, "`points` is missing"),
        ("items: {hand.sum: drop, hand.highest: drop, package.build: drop}", 3, "no item is automatic"),
        ("limits:\n  memory_mb: 0", 4, "more than 0"),
        ("build:\n  standard: c++1", 4, "c++1"),
        ("languages:\n- cpp\n- Java", 5, "choose from python, cpp"),
        ("decks:\n- nowhere", 4, "no deck at"),
        ("hidden:\n  decks:\n  - nowhere", 5, "no deck at"),
        ("model: nowhere", 3, "starts from the rubric's folder"),
        ("penalties:\n  encodings: 1", 4, "did you mean `encoding`"),
        ("id_pattern: '(20'", 3, "write one like"),
        ("late:\n  deadline: 2016-04-12\n  time_zone: Seoul\n  penalty_a_day: 1", 5, "Asia/Seoul"),
        ("assignment: nothing", 3, "path of a .py file"),
        ("assignment: nothing.py", 3, "no assignment at"),
    ],
)
def test_an_error_gives_file_line_and_fix(course, text, line, fix):
    with pytest.raises(UsageError, match=rf"^\S*course\.yaml:{line}: .*{re.escape(fix)}.*\Z"):
        load_rubric(course.rubric(text))


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("title: x", "start the file with `format: 1`"),
        ("", "start the file with `format: 1`"),
        ("- 1", "start the file with `format: 1`"),
        ("format: 2", "newer"),
        ("format: 1\nextends: r.yaml", r"r\.yaml:2: .*circle"),
        ("format: 1\nextends: nowhere.yaml", r"r\.yaml:2: there is no rubric file"),
        ("format: 1\nextends: nothing", r"r\.yaml:2: there is no built-in rubric"),
        ("format: 1\nitems: {a: 1}", "`assignment` is missing"),
    ],
)
def test_a_file_that_is_no_rubric_is_refused(course, text, words):
    with pytest.raises(UsageError, match=words):
        load_rubric(course.write("r.yaml", text))


@pytest.mark.parametrize(
    ("code", "words"),
    [
        ("x = 1", "set ASSIGNMENT"),
        ("\n1 / 0", r"ZeroDivisionError.*own\.py, line 2"),
        ("def", "SyntaxError"),
        (
            "from grader.judging.assignment import Assignment\nclass ASSIGNMENT(Assignment): pass",
            "give it .*examine",
        ),
    ],
)
def test_a_broken_assignment_is_the_courses_fault(course, code, words):
    course.write("own.py", code)
    with pytest.raises(UsageError, match=words):
        load_rubric(course.rubric("assignment: own.py"))


def test_an_assignment_may_be_a_package(course):
    course.write("own/judge.py", (TOY / "high_card.py").read_text())
    course.write("own/__init__.py", "from .judge import ASSIGNMENT\n")
    assert "hand.sum" in load_rubric(course.rubric("assignment: ./own")).load_assignment().items()
