"""A seeded slice of `benchmarks/properties.py`, for every game."""

from functools import cache

import pytest

from tests import corpus, properties

TRIED = {"pairs": 2, "triples": 1, "unwritten": 1, "strategies": 1}
# In each, one mistake hides the other, or both spoil the same answers.
HARD_PAIRS = [
    ("seven_poker", "table_describes_all_cards", "mine_left_unset"),
    ("seven_poker", "table_describes_all_cards", "ace_skipped_by_loop"),
    ("seven_poker", "mine_never_set", "straight_suit_not_the_best"),
    ("seven_poker", "drawn_card_stays_in_deck", "leader_ignores_second_pair"),
    ("seven_poker", "round_stops_at_seat_3", "leader_ignores_second_pair"),
    ("seven_poker", "dead_seat_leads", "dead_seat_burns_a_card"),
    ("seven_poker", "table_never_set", "mine_describes_table"),
    ("seven_poker", "wheel_is_a_straight", "number_before_category"),
    ("seven_poker", "throws_on_four_card", "last_seat_never_wins"),
    ("special_blackjack", "rank_is_the_value", "hit_twice_ignores_shield"),
    ("draw_poker", "discards_go_back", "dealer_changes_too"),
    ("draw_poker", "use_not_consulted", "use_never_marked"),
    ("draw_poker", "use_not_consulted", "discards_go_back"),
    ("draw_poker", "discards_go_back", "fifth_card_never_changed"),
    ("special_blackjack", "double_after_hit", "has_hit_kept"),
]


def combinations():
    for assignment in corpus.ASSIGNMENTS:
        for kind, most in TRIED.items():
            yield from ((assignment, each) for each in properties.sweep(assignment, kind, most, largest=3))
    for assignment, *names in HARD_PAIRS:
        by_name = {change.name: change for change in corpus.changes(assignment)}
        yield assignment, tuple(by_name[name] for name in names)


@pytest.fixture(scope="module")
def sweeper_for(grade_sample):
    return cache(lambda assignment: properties.Sweeper(assignment, grade_sample))


@pytest.mark.parametrize(
    ("assignment", "changes"),
    [
        pytest.param(assignment, changes, id=f"{assignment}-{properties.name_of(changes)}")
        for assignment, changes in combinations()
    ],
)
@pytest.mark.long
def test_no_fix_lowers_the_score_and_nothing_else_is_charged(assignment, changes, sweeper_for):
    sweeper = sweeper_for(assignment)
    assert sweeper.lowered(changes) == []
    assert sweeper.stray(changes) == []
