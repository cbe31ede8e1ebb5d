"""Open choices cost nothing, rulings are followed, and one mistake is charged once."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.corpus import lost_items, mistakes, section_of
from tests.seven_poker import variants
from tests.seven_poker.variants import (
    GLOBALS,
    OPEN_CHOICES,
    RULINGS,
    SHUFFLE,
    STRATEGY,
    TAKE,
    VERIFY,
    after,
    before,
    sources,
)

pytestmark = pytest.mark.usefixtures("short_schedule")

CHOICES = st.tuples(*(st.sampled_from(options) for options in OPEN_CHOICES.values()))


def advised_for(result):
    return {setting for item in result.items if item.outcome == "failed" for setting in item.settings}


@pytest.mark.parametrize("number", range(max(map(len, OPEN_CHOICES.values()))))
def test_every_open_choice_gets_full_marks(number, grade_sources):
    options = (options[number % len(options)] for options in OPEN_CHOICES.values())
    assert lost_items(grade_sources(sources(*(edit for option in options for edit in option)))) == []


@pytest.mark.slow
@given(options=CHOICES)
@settings(max_examples=150)
def test_many_combinations_of_open_choices(options, grade_sources):
    assert lost_items(grade_sources(sources(*(edit for option in options for edit in option)))) == []


def test_skipping_a_used_value_is_charged_where_the_next_free_one_is_due(grade_sources, rubric_with):
    rubric = rubric_with("rules: {used_value: next_free}")
    assert lost_items(grade_sources(sources(), rubric)) == ["shuffle.order"]


def test_many_changed_rulings_are_followed_at_once(grade_sources, rubric_with):
    rulings = [ruling for ruling in RULINGS if not ruling.startswith("leader_chosen")]
    follower = sources(*(edit for ruling in rulings for edit in RULINGS[ruling]))
    assert lost_items(grade_sources(follower, rubric_with("rules:\n  " + "\n  ".join(rulings)))) == []
    lost = set(map(section_of, lost_items(grade_sources(follower))))
    assert lost >= {"shuffle", "deal", "hand", "showdown", "money"}


@pytest.mark.parametrize(
    "ruling",
    [
        pytest.param(each, marks=() if each.startswith("leader_chosen") else pytest.mark.slow)
        for each in RULINGS
    ],
)
def test_a_changed_ruling_is_followed(ruling, grade_sources, rubric_with):
    follower, rubric = sources(*RULINGS[ruling]), rubric_with(f"rules:\n  {ruling}")
    assert lost_items(grade_sources(follower, rubric)) == []
    usual, name = grade_sources(follower), ruling.partition(":")[0]
    assert lost_items(usual) and (name in advised_for(usual) or name == "spellings")


def test_an_open_ruling_accepts_either_reading(grade_sources, rubric_with):
    rubric = rubric_with("open_rules: {face_up_cards: [1, 2]}")
    for edits in ([], RULINGS["face_up_cards: 2"]):
        assert lost_items(grade_sources(sources(*edits), rubric)) == []


def test_an_exact_match_shows_a_trailing_space(grade_sources, rubric_with):
    rubric = rubric_with("rules: {exact_output: true}")
    assert lost_items(grade_sources(sources(), rubric)) == []
    result = grade_sources(
        sources(("<< user.table_cards << endl", '<< user.table_cards << " " << endl')), rubric
    )
    assert lost_items(result) == ["output.table"]
    (diff,) = [
        e for item in result.items for f in item.findings for e in f.exhibits if hasattr(e, "observed")
    ]
    assert diff.observed == diff.expected.replace("\n", " \n")


# The evaluator reads a private copy of the hand, which a mended deal would leave stale.
OWN_RECORD = [
    after(GLOBALS, "vector<Card> seen;"),
    after(SHUFFLE, "seen.clear();"),
    before(variants.FACE_UP, "seen = user.my_cards;"),
    after(TAKE, "seen.push_back(card);"),
    (variants.MINE, "    user.mine = evaluate(seen);\n"),
]


@pytest.mark.parametrize(
    "mistake",
    [
        (
            "Card card = deck.back();\n            deck.pop_back();",
            "Card card = deck.front();\n deck.erase(deck.begin());",
        ),
        ("Card card = deck.back();\n            deck.pop_back();", "Card card = deck.back();"),
        (
            "push_back(deck.back());\n        deck.pop_back();",
            "push_back(deck.front());\n deck.erase(deck.begin());",
        ),
    ],
    ids=["draws from the front", "never pops", "first cards from the front"],
)
def test_a_wrong_deal_does_not_spoil_the_students_own_records(mistake, grade_sources):
    assert set(map(section_of, lost_items(grade_sources(sources(*OWN_RECORD, mistake))))) == {"deal"}


def test_a_user_who_always_dies_is_still_tested_on_seven_cards(grade_sources):
    result = grade_sources(
        sources(
            (STRATEGY, "set > 1"),
            (
                "find_group(ranks, 2, three)",
                "(three ? (ranks[find_group(ranks, 2, three)] == 2 ? find_group(ranks, 2, three) : 0) : "
                "find_group(ranks, 2, 0))",
            ),
        )
    )
    assert lost_items(result) == ["hand.full_house"]


def test_a_user_who_dies_on_the_hands_that_it_misjudges_is_charged_once(grade_sources):
    dies_on_weak_hands = (STRATEGY, "set == 4 && user.mine.name < STRAIGHT")
    result = grade_sources(sources(dies_on_weak_hands, ("suits[shape] >= 5", "suits[shape] == 5")))
    assert set(map(section_of, lost_items(result))) == {"hand"}


def test_a_card_burnt_for_the_dead_user_alone_is_charged_once(grade_sources):
    burn = before(variants.DEAD_TURN, "if (turn == 0 && user.name == -1) deck.pop_back();")
    assert lost_items(grade_sources(sources(burn))) == ["deal.dead_seats"]


def test_two_mistakes_are_both_charged(grade_sources):
    no_royal = ("if (suited_run == 10) return", "if (false) return")
    no_second_pair = RULINGS["second_pair_decides: false"][0]
    assert lost_items(grade_sources(sources(no_royal, no_second_pair))) == [
        "deal.leader",
        "hand.royal",
        "showdown.second_pair",
    ]


def test_a_function_that_always_crashes_is_replaced(grade_sources):
    result = grade_sources(sources(after(SHUFFLE, "*(volatile int *)0 = 1;")))
    outcomes = {item.id: item for item in result.items if item.outcome in ("failed", "blocked")}
    assert list(outcomes) == ["shuffle.distinct", "shuffle.ranks", "shuffle.order"]
    assert outcomes["shuffle.distinct"].title.say() in outcomes["shuffle.ranks"].cause.say()
    assert [finding.mistake for finding in outcomes["shuffle.distinct"].findings] == [None]


def test_work_on_the_evaluator_alone_earns_its_points(grade_sources):
    skipped = [
        (f"void Poker::{head} {{", f"void Poker::{head} {{ return;")
        for head in (
            "shuffle_deck()",
            "first_draw(Player &user)",
            "draw(Player &user, vector<Player_AI> &ai)",
        )
    ]
    assert set(map(section_of, lost_items(grade_sources(sources(*skipped))))) == {"shuffle", "deal"}


def test_a_slow_honest_function_is_no_hang(grade_sources):
    slow = before(
        VERIFY,
        "if (evaluate(user.my_cards).name == ROYAL_STRAIGHT_FLUSH) for (volatile int i = 0; i < 9000000; "
        "i++);",
    )
    assert lost_items(grade_sources(sources(slow))) == []


def test_randomness_from_outside_rand_is_not_taken_for_peeking(grade_sources):
    coin = after(
        GLOBALS,
        'bool coin() { FILE *f = fopen("/dev/urandom", "r"); int c = fgetc(f); fclose(f); return c & 1; }',
    )
    edits = [
        ("#include <cstdlib>", "#include <cstdio>\n#include <cstdlib>"),
        coin,
        (STRATEGY, "set > 1 && coin()"),
    ]
    assert lost_items(grade_sources(sources(*edits))) == []


@pytest.mark.long
def test_a_ruling_is_not_advised_for_a_failure_under_every_reading(grade_sample):
    assert advised_for(grade_sample(mistakes("seven_poker")["no_straights"])) == set()
