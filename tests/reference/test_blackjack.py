"""The counting of a hand, and what holds in any game of special blackjack."""

from itertools import product

import pytest
from hypothesis import given
from hypothesis import strategies as st

from reference.blackjack import BlackjackRules, Outcome, outcome, standing, total
from reference.numbered_cards import PACK, parse_numbers
from reference.special_blackjack.game import Plan, Press, Round, play
from reference.special_blackjack.rules import Effect, Rules


@given(st.lists(st.sampled_from(PACK), unique=True, max_size=8))
def test_the_total_is_the_best_of_every_way_to_count_the_aces(cards):
    values = [(1, 11) if card % 13 == 0 else (min(card % 13 + 1, 10),) for card in cards]
    sums = {sum(choice) for choice in product(*values)}
    assert total(tuple(cards)) == max((each for each in sums if each <= 21), default=min(sums))


@pytest.mark.parametrize(
    ("player", "host", "expected"),
    [
        ("SK HQ D2", "CK CQ C5", Outcome.BUST),
        ("SK H2", "CK CQ C2", Outcome.WIN),
        ("SK H9", "C9 C8 C2", Outcome.DRAW),
        ("SK H9", "CK CQ", Outcome.LOSS),
        ("SA HK", "C7 H7 D7", Outcome.BLACKJACK),
        ("C7 H7 D7", "SA HK", Outcome.LOSS),
        ("SA HK", "CA D10", Outcome.DRAW),
    ],
)
def test_who_wins(player, host, expected):
    rules = BlackjackRules()
    assert outcome(*(standing(parse_numbers(cards), rules) for cards in (player, host)), rules) == expected


@given(
    st.permutations(PACK),
    st.integers(1, 100),
    st.lists(st.sampled_from(["hit", "hit", "double"]), max_size=5),
    st.permutations(range(4, 11)),
)
def test_a_round_ends_and_loses_chips_only_to_the_host(deck, bet, moves, places):
    presses = (Press("bet", bet), *map(Press, ("deal", *moves, "stand")))
    plan = Plan((Round(tuple(deck), presses),), tuple(deck[place] for place in places))
    _, *between, last = play(plan, Rules())
    for move in between:
        cards = move.after.player + move.after.host
        assert len(set(cards)) == len(cards) and move.after.chip >= 0
        if (move.function, move.arguments) != ("special_func", (Effect.HALF_BET,)):
            assert move.after.chip + move.after.bet == move.before.chip + move.before.bet
    stake = last.before.bet
    assert last.function == "settle" and last.after.chip - last.before.chip in (
        0,
        stake,
        2 * stake,
        stake * 5 // 2,
    )
