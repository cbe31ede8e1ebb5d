import random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from reference.cards import ACE, FULL_DECK, format_cards, parse_cards
from reference.seven_poker.dealing import card_for, shuffle, turns, values_kept
from reference.seven_poker.game import Plan, ai_dies, play, play_series
from reference.seven_poker.hands import Combination, Condition
from reference.seven_poker.rules import SEATS, STARTING_MONEY, USER, Rules
from reference.seven_poker.transcript import transcript

RULES = Rules()


def test_random_values_become_cards():
    assert (card_for(0).num, card_for(20).num, card_for(12).num) == (ACE, 8, 13)
    assert sorted(map(card_for, range(52))) == sorted(FULL_DECK)


def test_a_used_value_is_skipped_or_counted_up_from():
    assert values_kept([51, 5, 5, 51, 6], RULES) == [51, 5, 6]
    assert values_kept([51, 5, 5, 51, 6], Rules(used_value="next_free")) == [51, 5, 6, 0, 7]


def test_a_shuffle_draws_no_value_after_the_last_card():
    values = iter([*range(52), 7])
    assert shuffle(values, RULES) == [card_for(value) for value in range(52)]
    assert list(values) == [7]


def test_the_deal_goes_round_from_the_leader():
    assert turns(2, SEATS, RULES) == [2, 3, 0, 1]
    assert turns(2, {0, 2}, RULES) == [2, 0]
    assert turns(2, {0, 2}, Rules(dead_seats_burn=True)) == [2, 3, 0, 1]


@pytest.mark.parametrize(
    ("set_number", "own", "other", "dies"),
    [(1, 0, 1, False), (2, 0, 0, False), (2, 0, 1, True), (3, 0, 0, True), (4, 1, 1, False), (4, 1, 2, True)],
)
def test_the_ais_policy(set_number, own, other, dies):
    assert ai_dies(set_number, Condition(own, 2, 1), [Condition(other, ACE, 4)]) == dies


def test_the_handouts_sample_lines():
    hands = ("D4 C9 SA H10 C2 D9 H4", "H2 H3 D7 C8 DK", "S2 S7 SJ HQ DQ C5 CK", "C3 D6 HJ S8 D2")
    game = play(Plan(hands=tuple(map(parse_cards, hands)), dies={1: 2, 3: 2}), RULES)
    lines = [line for line in transcript([game]).splitlines() if not line.startswith("#")]
    assert "Player 0 table: SA H10 C2" in lines
    assert lines[-4:] == [
        "Player 0 cards: D4 C9 SA H10 C2 D9 H4",
        "Player 2 cards: S2 S7 SJ HQ DQ C5 CK",
        f"Winner: Player 0 ({Combination.TWO_PAIR.label})",
        "Money: Player 0 11700, Player 1 9900, Player 2 8500, Player 3 9900",
    ]


def test_cards_are_read_as_people_write_them():
    assert format_cards(parse_cards("sa, h10\tC2")) == "SA H10 C2"
    with pytest.raises(ValueError, match="'AS' is no card"):
        parse_cards("AS")


ANY_RULES = st.builds(
    Rules,
    face_up_cards=st.sampled_from([1, 2]),
    last_card_face_down=st.booleans(),
    leader_chosen=st.sampled_from(["each_draw", "once"]),
    dead_seats_burn=st.booleans(),
)
ANY_DEATHS = st.none() | st.dictionaries(st.sampled_from(SEATS), st.integers(2, 4))


@given(ANY_RULES, st.lists(ANY_DEATHS, min_size=1, max_size=4), st.integers())
def test_what_holds_in_every_series(rules, deaths, seed):
    chance = random.Random(seed)
    plans = [Plan(tuple(chance.sample(FULL_DECK, 52)), dies=dies) for dies in deaths]
    before = [STARTING_MONEY] * len(SEATS)
    for plan, game in zip(plans, play_series(plans, rules), strict=True):
        dealt = [card for played in game.rounds for _, card in played.dealt]
        assert dealt == list(plan.cards[: len(dealt)])
        assert [seat for seat, _ in game.rounds[0].dealt] == [0, 0, 0, 1, 1, 1, 2, 2, 2, 3, 3, 3]
        assert not game.rounds[1].died
        assert game.winner in game.hands and game.hands.keys() - {USER}
        assert len(game.rounds) == 5 or len(game.hands) == 1

        hidden = 3 - rules.face_up_cards + (rules.last_card_face_down and len(game.rounds) == 5)
        for seat, hand in game.hands.items():
            assert len(hand) == 2 + len(game.rounds)
            assert len(set(hand) - set(game.rounds[-1].tables[seat])) == hidden

        paid = [
            sum(
                game.rules.stake(r.set_number)
                for r in game.rounds[1:]
                if seat in r.tables and seat not in r.died
            )
            for seat in SEATS
        ]
        assert game.bank == sum(paid)
        assert game.money == tuple(before[s] - paid[s] + game.bank * (s == game.winner) for s in SEATS)
        before = game.money
