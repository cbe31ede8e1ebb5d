import csv
import json
import os
import random
from collections import Counter
from itertools import combinations, combinations_with_replacement
from math import comb, prod
from pathlib import Path

import pytest
import treys

from reference.cards import ACE, FULL_DECK, RANK_NAMES, RANKS, SPADE, SUIT_LETTERS, SUITS, Card, parse_cards
from reference.seven_poker.hands import Combination, evaluate, showdown_strength, table_strength
from reference.seven_poker.rules import Rules
from reference.seven_poker.transcript import describe

RULES = Rules()
WHEEL = {ACE, 2, 3, 4, 5}


@pytest.mark.parametrize(
    ("cards", "condition"),
    [
        ("H7", "Top, num 7, shape H"),
        ("C9 H9 SK", "One Pair, num 9, shape H"),
        ("C3 S3 H8 D8 CQ HQ SA", "Two Pair, num Q, shape H, pair 8"),
        ("C2 H2 D2 SA", "Triple, num 2"),
        ("D3 H4 C5 D5 S6 D7 H8", "Straight, num 4, shape H"),
        ("C5 D5 H6 S7 C8 S9", "Straight, num 5, shape D"),
        ("C10 DJ HQ SK CA", "Straight, num 10, shape C"),
        ("SA D2 H3 C4 D5", "Top, num A, shape S"),
        ("CQ SK DA H2 C3", "Top, num A, shape D"),
        ("H2 H5 H7 H9 HQ SA", "Flush, num Q, shape H"),
        ("H5 H6 H7 H8 C9 HK", "Flush, num K, shape H"),
        ("SA S2 S3 S4 S5", "Flush, num A, shape S"),
        ("S5 D5 H5 SA DA", "Full House, num 5"),
        ("C4 D4 H4 CJ DJ HJ", "Full House, num J"),
        ("C3 D3 H3 S3 CK DK HK", "Four Card, num 3"),
        ("C4 C5 C6 C7 C8 D9 CA", "Straight Flush, num 4, shape C"),
        ("S9 S10 SJ SQ SK DA", "Straight Flush, num 9, shape S"),
        ("D9 D10 DJ DQ DK DA", "Royal Straight Flush, shape D"),
    ],
)
def test_conditions(cards, condition):
    assert describe(evaluate(parse_cards(cards))) == condition


def test_what_is_stored_in_fields_that_are_never_compared():
    assert evaluate(parse_cards("C2 H2 D2 SA")) == (Combination.TRIPLE, 2, 3, 0)
    assert evaluate(parse_cards("H10 HJ HQ HK HA")) == (Combination.ROYAL_STRAIGHT_FLUSH, 10, 2, 0)


@pytest.mark.parametrize(
    ("better", "worse", "reversed_by"),
    [
        ("S9 C9 H3 C3 D2", "D9 H9 S3 D3 SA", None),
        ("S8 C8 D2 H3 C4", "D8 H8 SA DK HQ", None),
        ("DK D2 D3 D5 D7", "HK HQ HJ H9 H8", None),
        ("D10 DJ DQ DK DA", "H10 HJ HQ HK HA", None),
        ("C6 D6 H6 C2 H2", "S5 D5 H5 SA DA", None),
        ("DK HK S7 C7 D2", "SK CK D6 H6 SA", Rules(second_pair_decides=False)),
        ("C5 D6 H7 C8 S9", "S5 H6 D7 H8 D9", Rules(straight_suit_from="lowest")),
        ("C5 D6 H7 C8 C9 S9", "S5 H6 D7 H8 D9 SA", Rules(straight_suit_from="lowest")),
    ],
)
def test_showdowns(better, worse, reversed_by):
    better, worse = parse_cards(better), parse_cards(worse)
    assert showdown_strength(better, RULES) > showdown_strength(worse, RULES)
    if reversed_by:
        assert showdown_strength(better, reversed_by) < showdown_strength(worse, reversed_by)


def test_tables_compare_straights_by_the_lowest_card():
    low_spade, top_spade = evaluate(parse_cards("S5 H6 D7 H8 D9")), evaluate(parse_cards("C5 D6 H7 C8 S9"))
    assert table_strength(low_spade, RULES) > table_strength(top_spade, RULES)


def test_hands_from_one_deck_never_tie():
    chance = random.Random(1)
    for _ in range(2000):
        # Few ranks make close hands.
        deck = chance.sample(FULL_DECK[-28:], 28)
        assert len({showdown_strength(deck[seat::4], RULES) for seat in range(4)}) == 4


def suited_ranks(cards):
    return [{card.num for card in cards if card.shape == suit} for suit in SUITS]


def western_category(cards):
    """The reference's category, had A-2-3-4-5 been a straight."""
    name = evaluate(cards).name
    if any(ranks >= WHEEL for ranks in suited_ranks(cards)):
        return max(name, Combination.STRAIGHT_FLUSH)
    return max(name, Combination.STRAIGHT) if {card.num for card in cards} >= WHEEL else name


def weighted_hands(size):
    """One hand for each class of equal category, with the number of hands in that class."""
    flushes = Counter()
    for length in range(5, size + 1):
        for suited in combinations(RANKS, length):
            for others in combinations_with_replacement(RANKS, size - length):
                ways = len(SUITS) * prod(comb(3, count) for count in Counter(others).values())
                flushes[tuple(sorted(suited + others))] += ways
                yield [*(Card(rank, SPADE) for rank in suited), *map(Card, others, SUITS)], ways
    for ranks in combinations_with_replacement(RANKS, size):
        if ways := prod(comb(4, count) for count in Counter(ranks).values()) - flushes[ranks]:
            yield [Card(rank, SUITS[place % 4]) for place, rank in enumerate(ranks)], ways


# From high card to royal flush. The first row of each size is the published one, with A-2-3-4-5.
FREQUENCIES = {
    5: (
        [1302540, 1098240, 123552, 54912, 10200, 5108, 3744, 624, 36, 4],
        [1303560, 1098240, 123552, 54912, 9180, 5112, 3744, 624, 32, 4],
    ),
    7: (
        [23294460, 58627800, 31433400, 6461620, 6180020, 4047644, 3473184, 224848, 37260, 4324],
        [23620800, 58877280, 31456080, 6466680, 5576460, 4051784, 3473184, 224848, 33120, 4324],
    ),
}


@pytest.mark.parametrize("size", FREQUENCIES)
def test_the_frequency_of_each_combination(size):
    western, own = [0] * 10, [0] * 10
    for hand, ways in weighted_hands(size):
        western[western_category(hand)] += ways
        own[evaluate(hand).name] += ways
    assert (western, own) == FREQUENCIES[size]


@pytest.mark.slow
def test_every_five_card_hand_one_by_one():
    counts = Counter(evaluate(hand).name for hand in combinations(FULL_DECK, 5))
    assert [counts[name] for name in Combination] == FREQUENCIES[5][1]


def test_treys_agrees_on_category_and_order_without_the_wheel():
    evaluator, chance = treys.Evaluator(), random.Random(2)
    as_treys = {
        card: treys.Card.new(RANK_NAMES[card.num].replace("10", "T") + SUIT_LETTERS[card.shape].lower())
        for card in FULL_DECK
    }
    # The smaller decks make the rare combinations common.
    decks = [FULL_DECK, FULL_DECK[-28:], [card for card in FULL_DECK if card.shape > 2 and card.num > 5]]
    ranked = set()
    for _ in range(9000):
        hand = chance.sample(chance.choice(decks), chance.randint(5, 7))
        if not {card.num for card in hand} >= WHEEL:
            rank = evaluator.evaluate([as_treys[card] for card in hand], [])
            name, num, _, pair = evaluate(hand)
            assert name == Combination.ROYAL_STRAIGHT_FLUSH - evaluator.get_rank_class(rank), hand
            ranked.add((-rank, (name, num, pair)))
    # Kickers only refine the reference's order.
    in_treys_order = [ours for _, ours in sorted(ranked)]
    assert in_treys_order == sorted(in_treys_order)
    assert {name for name, _, _ in in_treys_order} == set(Combination)


def public_data(name):
    file = Path(os.environ.get("DECKGRADER_PUBLIC_DATA", ""), "data", name)
    if not file.is_file():
        pytest.skip(f"set DECKGRADER_PUBLIC_DATA to a folder that holds data/{name}")
    return file.read_text(encoding="utf-8")


@pytest.mark.slow
def test_the_uci_poker_hands():
    """Cattral and Oppacher's Poker Hand training set (CC BY 4.0), in which A-2-3-4-5 is a straight."""
    rows = [
        list(map(int, row))
        for row in csv.reader(public_data("uci-poker-hand.csv").splitlines())
        if row[0].isdigit()
    ]
    changed = {}
    for number, (*fields, label) in enumerate(rows, 1):
        hand = [
            Card(ACE if rank == 1 else rank, suit)
            for suit, rank in zip(fields[::2], fields[1::2], strict=True)
        ]
        assert western_category(hand) == label
        if evaluate(hand).name != label:
            changed[number] = evaluate(hand).name
    assert len(rows) == 25_010
    high_cards = dict.fromkeys([17, 1280, 3579, 3662, 4362, 7835, 19256], Combination.TOP)
    assert changed == {8: Combination.FLUSH, 10: Combination.FLUSH, **high_cards}


@pytest.mark.slow
def test_exercisms_winners_are_among_the_best_before_kickers_and_suits():
    """From exercism/problem-specifications (MIT), whose rules have kickers, ties and the wheel."""

    def cards(text):
        return parse_cards(" ".join(name[-1] + name[:-1] for name in text.split()))

    def strength(text):
        return showdown_strength(cards(text), RULES)[:3]

    cases = json.loads(public_data("exercism-poker.json"))["cases"]
    superseded = {case.get("reimplements") for case in cases}
    compared = 0
    for case in cases:
        hands = case["input"]["hands"]
        if case["uuid"] not in superseded and not any(
            {card.num for card in cards(hand)} == WHEEL for hand in hands
        ):
            assert {strength(hand) for hand in case["expected"]} == {max(map(strength, hands))}, case[
                "description"
            ]
            compared += 1
    assert compared > 25


@pytest.mark.parametrize(
    ("cards", "condition"),
    [
        ("HA SA C2 D3 H4 S5 DK", (Combination.STRAIGHT, 1, 4, 0)),
        ("HA H2 H3 H4 H5 S6", (Combination.STRAIGHT_FLUSH, 1, 2, 0)),
        ("HA C2 D3 H4 S5 D6", (Combination.STRAIGHT, 2, 1, 0)),
        ("HK HA C2 D3 H4", (Combination.TOP, 14, 2, 0)),
    ],
)
def test_ace_to_five_is_the_lowest_straight_where_a_ruling_says_so(cards, condition):
    assert evaluate(parse_cards(cards), ace_low=True) == condition
