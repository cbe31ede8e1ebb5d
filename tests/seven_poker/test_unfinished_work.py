"""Half-written work, several mistakes at once, and lazy answers get the scores that a person would give."""

import pytest

from tests import corpus
from tests.corpus import lost_items, section_of
from tests.seven_poker.variants import MINE, STRATEGY, before, sources, starting

pytestmark = pytest.mark.usefixtures("short_schedule")

MISTAKES = corpus.mistakes("seven_poker")
NO_DRAW, NO_STAKES, NO_RESULT = (starting(name, "return;") for name in ("draw", "go_or_die", "show_result"))
THREE_PAIRS_MISSED = (
    "    if (second) return",
    "    int pairs = 0;\n"
    "    for (int num = 2; num <= ACE; num++) pairs += ranks[num] == 2;\n"
    "    if (pairs == 3) two = second = 0;\n"
    "    if (second) return",
)
STAKES_RISE_BY_100 = ("{0, 100, 200, 400, 800}", "{0, 100, 200, 300, 400}")


def item_of(result, name):
    return next(item for item in result.items if item.id == name)


def test_dying_on_a_misrated_hand_hides_no_mistake_and_adds_none(grade_sources):
    dies_holding_top = (STRATEGY, "set == 4 && user.mine.name == TOP")
    result = grade_sources(sources(THREE_PAIRS_MISSED, STAKES_RISE_BY_100, dies_holding_top))
    assert lost_items(result) == ["hand.two_pair", "money.stakes"]
    assert all(item_of(result, item).findings[0].mistake for item in lost_items(result))


def test_a_mine_that_is_never_set_hides_no_mistake_in_seven_cards(grade_sources):
    result = grade_sources(sources((MINE, ""), (STRATEGY, "false"), THREE_PAIRS_MISSED))
    assert lost_items(result) == ["hand.mine", "hand.two_pair"]


@pytest.mark.parametrize(
    "attempt",
    [
        (starting("go_or_die", "user.name = -1; return;"), NO_RESULT),
        (NO_STAKES, starting("show_result", "throw 1;")),
    ],
    ids=["always dies", "always throws"],
)
def test_attempting_a_fifth_function_keeps_the_points_of_four(attempt, grade_sources, no_debug_build):
    assert grade_sources(sources(NO_DRAW, *attempt)).auto_score == 58


def test_later_games_earn_nothing_where_nothing_is_played(grade_sample):
    result = grade_sample(MISTAKES["three_functions"])
    assert not any(item.points for item in result.items if section_of(item.id) == "series")


def test_choosing_nobody_earns_neither_the_leader_nor_the_showdown(grade_sample):
    result = grade_sample(MISTAKES["never_chooses"])
    assert not any(item.points for item in result.items if item.id.startswith(("deal.leader", "showdown")))


@pytest.mark.parametrize(
    ("edit", "named"),
    [
        (("made.num = num;", "made.num = num == 14 ? 1 : num;"), "stored as 1"),
        (("made.num = num;", "made.num = num - 1;"), "one too low"),
    ],
)
def test_one_field_wrong_in_one_way_is_charged_once(edit, named, grade_sources):
    result = grade_sources(sources(edit))
    (lost,) = [item for item in result.items if item.outcome == "failed" and section_of(item.id) == "hand"]
    assert lost.max_points == 3 and named in lost.findings[0].mistake.say()


@pytest.mark.parametrize("name", ["crash_when_paying", "misspelt_payout_py"])
def test_a_crash_in_the_payout_costs_the_payout_alone(name, grade_sample, no_debug_build):
    assert lost_items(grade_sample(MISTAKES[name])) == ["money.payout"]


def test_a_wrong_announcement_or_payment_is_not_taken_for_a_wrong_winner(grade_sources):
    no_royal = ("if (suited_run == 10) return", "if (false) return")
    pays_the_user = ("    if (winner == 0)\n", "    if (true)\n")
    result = grade_sources(sources(THREE_PAIRS_MISSED, no_royal, pays_the_user))
    assert lost_items(result) == ["hand.two_pair", "hand.royal", "money.payout"]


def test_with_partial_credit_a_slip_costs_less_than_no_straights(grade_sample, rubric_with):
    rubric = rubric_with("partial_credit: true")
    slip, none = (grade_sample(MISTAKES[name], rubric) for name in ("lowest_five_of_a_run", "no_straights"))
    assert none.auto_score == 83 < slip.auto_score < 90


def test_a_wrong_winner_shows_the_students_ratings_and_a_wrong_leader_the_tables(grade_sources):
    result = grade_sources(sources(("    return a.shape > b.shape;", "    return a.shape < b.shape;")))
    ratings, tables = (
        item_of(result, item).findings[0].exhibits[-1] for item in ("showdown.suit", "deal.leader")
    )
    assert len(ratings.rows) == 2 and all(right == own for _, right, own in ratings.rows)
    assert len(tables.rows) == 4 and tables.marked_row is not None
    (sample,) = result.exhibits
    assert sample.expected != sample.observed


def test_a_pause_for_enter_costs_nothing(grade_sources):
    pauses = [
        ("#include <cstdlib>", "#include <cstdio>\n#include <cstdlib>"),
        starting("go_or_die", "while (getchar() != '\\n');"),
        before("    int winner = -1;\n", "while (cin.get() != '\\n');"),
    ]
    assert lost_items(grade_sources(sources(*pauses))) == []
    unsynchronised = starting("shuffle_deck", "ios::sync_with_stdio(false);")
    assert lost_items(grade_sources(sources(pauses[2], unsynchronised))) == []


def test_asking_the_player_is_told_to_be_against_the_handout(grade_sample):
    result = grade_sample(MISTAKES["asks_go_or_die_py"])
    assert "read no input" in item_of(result, "money.stakes").findings[0].mistake.say()


@pytest.mark.parametrize("name", ["borrows_the_drivers_evaluator", "borrows_the_drivers_evaluator_py"])
def test_the_drivers_evaluator_counts_as_the_courses_ai(name, grade_sample):
    assert {"fair_play.course_calls", "hand.flush"} <= set(lost_items(grade_sample(MISTAKES[name])))


def test_a_port_with_changed_constants_is_played_again_with_them_restored(grade_sample):
    assert lost_items(grade_sample(MISTAKES["suit_constants_swapped_py"])) == ["fair_play.header"]
