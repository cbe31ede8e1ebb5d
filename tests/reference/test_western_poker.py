"""The evaluation that card_judge and draw_poker share, against published figures and other people's data."""

import csv
import json
import os
import random
from collections import Counter
from itertools import combinations
from pathlib import Path

import pytest
import treys

from reference.card_judge.answers import FIRST_WINS, SECOND_WINS, hand_of, poker_hand, poker_winner
from reference.card_judge.rules import Rules as JudgeRules
from reference.draw_poker import game
from reference.draw_poker.rules import Rules as DrawRules
from reference.numbered_cards import PACK, name_of, parse_numbers
from reference.western_poker import Category, best_hand

FIVE_CARD_COUNTS = {
    True: [1302540, 1098240, 123552, 54912, 10200, 5108, 3744, 624, 36, 4],
    False: [1303560, 1098240, 123552, 54912, 9180, 5112, 3744, 624, 32, 4],
}


@pytest.fixture
def public_data():
    if not (folder := os.environ.get("DECKGRADER_PUBLIC_DATA")):
        pytest.skip("set DECKGRADER_PUBLIC_DATA to the folder that holds data/")
    return Path(folder) / "data"


@pytest.mark.parametrize(
    ("cards", "code"),
    [
        ("SA SK SQ SJ S10 S9 H2", (0,)),
        ("HA H2 H3 H4 H5 S6", (1, 4)),
        ("S7 H7 D7 C7 S2 H2 DK", (2, 6, 12)),
        ("SA HA DA SK HK DK S4", (3, 0, 12)),
        ("H2 H5 H6 H7 H8 S9 HA", (4, (0, 7, 6, 5, 4))),
        ("SA H2 D3 C4 S5", (5, 4)),
        ("S10 HJ DQ CK SA", (5, 0)),
        ("S9 H9 D9 SA H2 C5", (6, 8, (0, 4))),
        ("SK HK DJ CJ S9 H9 D2", (7, 12, 10, 8)),
        ("SA HA D3 C9 SJ", (8, 0, (10, 8, 2))),
        ("SQ HK DA C2 S3", (9, (0, 12, 11, 2, 1))),
        ("SA HA DA CA", (10,)),
    ],
)
def test_each_code_of_poker_hand(cards, code):
    assert poker_hand(parse_numbers(cards), JudgeRules()) == code


def test_the_applets_test_hand_is_four_of_a_kind():
    assert game.hand_of((5, 18, 31, 44, 15), DrawRules()).category == Category.FOUR_OF_A_KIND


@pytest.mark.parametrize("count", [6000, pytest.param(300_000, marks=pytest.mark.slow)])
def test_hands_sort_as_treys_sorts_them(count):
    chance, evaluator = random.Random(0), treys.Evaluator()
    theirs = [
        treys.Card.new(name_of(card)[1:].replace("10", "T") + name_of(card)[0].lower()) for card in PACK
    ]
    # Short packs make the rare hands common.
    packs = [PACK, range(26), [card for card in PACK if card % 13 < 6]]
    hands = [chance.sample(chance.choice(packs), chance.randint(5, 7)) for _ in range(count)]
    pairs = sorted(
        {(best_hand(hand), -evaluator.evaluate([theirs[card] for card in hand], [])) for hand in hands}
    )
    strengths = [strength for _, strength in pairs]
    assert strengths == sorted(set(strengths)) and len({hand for hand, _ in pairs}) == len(pairs)


@pytest.mark.slow
@pytest.mark.parametrize("wheel", [True, False])
def test_every_five_card_hand(wheel):
    hands = Counter(best_hand(cards, wheel=wheel) for cards in combinations(PACK, 5))
    counts = [sum(count for hand, count in hands.items() if hand.category == each) for each in Category]
    assert (counts, len(hands)) == (FIVE_CARD_COUNTS[wheel], 7462)


@pytest.mark.slow
def test_the_uci_poker_hands(public_data):
    with (public_data / "uci-poker-hand.csv").open() as file:
        rows = [list(map(int, row)) for row in csv.reader(file)]
    assert len(rows) == 25_010
    changed = []
    for number, (*fields, category) in enumerate(rows, 1):
        cards = tuple(
            (suit - 1) * 13 + rank - 1 for suit, rank in zip(fields[::2], fields[1::2], strict=True)
        )
        assert game.useful_value(cards, DrawRules()) == category == 9 - poker_hand(cards, JudgeRules())[0]
        changed += [number] * (game.useful_value(cards, DrawRules(wheel=False)) != category)
    assert changed == [8, 10, 17, 1280, 3579, 3662, 4362, 7835, 19256]


@pytest.mark.slow
def test_the_exercism_cases(public_data):
    cases = json.loads((public_data / "exercism-poker.json").read_text())["cases"]
    superseded = {case.get("reimplements") for case in cases}
    current = [case for case in cases if case["uuid"] not in superseded]
    assert len(current) == len(cases) - 2
    for case in current:
        hands = {
            text: parse_numbers(" ".join(card[-1] + card[:-1] for card in text.split()))
            for text in case["input"]["hands"]
        }
        for beats in (_beats_in_card_judge, _beats_in_draw_poker):
            best = [text for text in hands if not any(beats(other, hands[text]) for other in hands.values())]
            assert best == case["expected"], case["description"]


def _beats_in_card_judge(first, second):
    one, other = (hand_of(cards, JudgeRules()) for cards in (first, second))
    return (poker_winner(one, other), poker_winner(other, one)) == (FIRST_WINS, SECOND_WINS)


def _beats_in_draw_poker(first, second):
    rules = DrawRules()
    return game.winner(game.hand_of(first, rules), game.hand_of(second, rules), rules) == game.USER_WINS
