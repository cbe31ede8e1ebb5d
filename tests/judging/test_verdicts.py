"""The verdict policy and the search for a mistake, on evidence that no program had to produce."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from grader import Check, Misconception, Passes, Rule, verbatim
from grader.judging.checks import Blocked
from grader.judging.verdicts import Tally
from grader.model.findings import Flag

NAMES = ("a.basic", "a.next", "b.other")
ITEMS = {name: Rule(verbatim(name), verbatim("")) for name in NAMES}
BASIC, NEXT, OTHER = NAMES


def right(item, *answers, **fields):
    return [Check(item, True, question=each, expected=each, observed=each, **fields) for each in answers]


def wrong(item, answers, **fields):
    return [
        Check(item, False, question=n, expected=n, observed=said, **fields) for n, said in answers.items()
    ]


def outcomes(evidence, known=(), items=ITEMS):
    tally = Tally(evidence, items, known)
    return [tally.verdict(name).outcome for name in items]


def negating(item, touched=lambda n: True, **options):
    return Misconception({item}, verbatim("It negates."), lambda n: -n if touched(n) else None, **options)


def test_a_wrong_answer_is_excused_by_a_failed_item_that_it_depends_on():
    later = [*right(NEXT, 1, 2), *wrong(NEXT, {3: 0}, depends_on={BASIC})]
    assert outcomes([*right(BASIC, 1, 2), *later]) == ["passed", "failed", "blocked"]
    assert outcomes([*wrong(BASIC, {1: 0}), *later]) == ["failed", "passed", "blocked"]


def test_of_two_items_that_depend_on_each_other_the_earlier_is_charged():
    evidence = [*wrong(BASIC, {1: 0}, depends_on={NEXT}), *wrong(NEXT, {1: 0}, depends_on={BASIC})]
    assert outcomes(evidence)[:2] == ["failed", "blocked"]


def test_one_answer_passes_only_a_rule_that_has_no_other_from_a_function_that_has():
    assert outcomes(right(NEXT, 1, 1))[1] == "blocked"
    evidence = [*right(BASIC, 2), *right(NEXT, 1, 1)]
    assert outcomes(evidence)[1] == "passed"
    assert outcomes([*evidence, *wrong(NEXT, {1: 0}, follows_from={OTHER}) * 2])[1] == "blocked"


def test_answers_must_differ_between_questions_that_look_alike():
    guessed = [*right(BASIC, 1, lookalike="short"), *right(BASIC, 2, lookalike="long")]
    assert outcomes(guessed)[0] == "blocked"
    assert outcomes([*guessed, *right(BASIC, 3, lookalike="long")])[0] == "passed"


def test_an_item_waits_while_another_mistake_hides_a_misconception_of_it():
    evidence = [*wrong(BASIC, {1: 0}), *right(NEXT, 1, 2), *wrong(NEXT, {30: 0}, depends_on={BASIC})]
    known = [negating(NEXT, lambda n: n > 10)]
    assert outcomes(evidence, known)[1] == "blocked"
    assert outcomes([*evidence, *right(NEXT, 20)], known)[1] == "passed"


def test_a_known_mistake_behind_another_is_charged_if_the_first_cannot_explain_it():
    evidence = [*wrong(BASIC, {1: -1}), *right(NEXT, 5, 6), *wrong(NEXT, {30: -30}, depends_on={BASIC})]
    first, second = negating(BASIC, lambda n: n == 1), negating(NEXT, lambda n: n > 10)
    assert outcomes(evidence, [first, second])[:2] == ["failed", "failed"]
    assert outcomes(evidence, [first])[:2] == ["failed", "passed"]


def test_a_restraint_is_earned_only_beside_real_work():
    items = {**ITEMS, OTHER: Rule(verbatim(""), verbatim(""), proof="restraint")}
    assert outcomes([Passes(OTHER, 9)], items=items)[2] == "blocked"
    assert outcomes([Passes(OTHER, 9), *right(BASIC, 1, 2)], items=items)[2] == "passed"


def test_an_examiner_can_withhold_a_pass_and_grant_one():
    evidence = [*right(BASIC, 1, 2), Blocked(BASIC), Passes(NEXT, 0, conclusive=True)]
    assert outcomes(evidence) == ["blocked", "passed", "blocked"]


def test_a_guess_goes_to_a_person_and_fails_nothing():
    flag = Flag("review", "guess", verbatim("Unsure"))
    tally = Tally(wrong(BASIC, {1: 0, 2: 0}, doubt=flag), ITEMS)
    assert (tally.verdict(BASIC).outcome, tally.doubts()) == ("blocked", (flag,))


def test_a_blocked_item_does_not_wait_on_an_unrelated_one():
    tally = Tally(wrong(BASIC, {1: 0}, function="f"), ITEMS, functions={"f"})
    assert BASIC in tally.verdict(NEXT).cause.say() and "`f`" in tally.verdict(NEXT).cause.say()
    assert BASIC not in tally.verdict(OTHER).cause.say()


@pytest.mark.parametrize(
    ("second", "outcome"), [(right(NEXT, 1, 2), "passed"), (wrong(NEXT, {1: 0}), "blocked")]
)
def test_a_second_try_can_pass_an_item_and_never_fail_it(second, outcome):
    tally = Tally([], ITEMS)
    tally.retry(second)
    assert tally.verdict(NEXT).outcome == outcome


def test_a_mistake_is_named_unless_a_right_answer_contradicts_it_even_in_bulk():
    def named(*evidence):
        tally = Tally([*wrong(BASIC, {1: -1, 2: -2}), *evidence], ITEMS)
        return list(tally.diagnosis.named(tally.charged, [negating(BASIC)]))

    assert named() == [BASIC]
    assert named(*wrong(BASIC, {3: 7})) == named(*right(NEXT, 5)) == []
    assert named(Passes(NEXT, 1, checks=lambda: right(NEXT, 5))) == []


def test_a_spreading_mistake_is_charged_once_even_beside_a_second():
    spoilt = wrong(BASIC, {n: -n for n in range(11, 17)}) + wrong(BASIC, {17: 0})
    evidence = [*right(BASIC, 1, 2), *spoilt, *wrong(NEXT, {3: 0})]
    assert outcomes(evidence, [negating(OTHER, lambda n: n > 10, spreads=True)]) == [
        "passed",
        "failed",
        "failed",
    ]


def test_a_failed_item_knows_the_share_of_its_situations_that_pass():
    def share(*evidence):
        return Tally([*evidence, *wrong(BASIC, {9: 0}, situation="c")], ITEMS).verdict(BASIC).share

    assert share(*right(BASIC, 1, situation="a"), *right(BASIC, 2, situation="c")) == 0.5
    assert share(*right(BASIC, 0, situation="a")) == 0


ANY_CHECK = st.builds(
    Check,
    st.sampled_from(NAMES),
    st.booleans(),
    expected=st.integers(0, 2),
    function=st.sampled_from("fg"),
    depends_on=st.sets(st.sampled_from(NAMES)),
)


@given(st.lists(ANY_CHECK, max_size=12), st.randoms())
def test_no_wrong_answer_is_free_no_point_is_unshown_and_order_is_nothing(checks, chance):
    found = dict(zip(NAMES, outcomes(checks), strict=True))
    assert ("failed" in found.values()) == any(not check.right for check in checks)
    for name in (name for name in NAMES if found[name] == "passed"):
        functions = {check.function for check in checks if check.right and check.item == name}
        assert len({check.expected for check in checks if check.right and check.function in functions}) > 1
    assert outcomes(chance.sample(checks, len(checks))) == list(found.values())
