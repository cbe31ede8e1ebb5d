"""Each announced ruling is a setting that the reference, the handout and the judge follow."""

from dataclasses import fields

import pytest

from grader.engine.kits import kit_files
from grader.model.errors import UsageError
from grader.rubric.discovery import assignment_class
from grader.rubric.loading import load_rubric
from reference.draw_poker.rules import USUAL_ORDER
from tests.calls.samples import ASSIGNMENTS, edited, quick_if, sample_named
from tests.corpus import lost_items

STRAIGHT_OVER_FLUSH = [*USUAL_ORDER[:4], "flush", "straight", *USUAL_ORDER[6:]]
DEALER_DRAWS = """        self.changed = True
        self.dealer.check()
        ranks = [card % 13 for card in self.dealer.value]
        for place in range(5):
            if self.dealer.usefulValue < 4 and ranks.count(ranks[place]) == 1:
                self.dealer.value[place] = self.draw()
"""
SHIELD_FOR_THE_GAME = [
    ("    memory.clear()\n", '    memory.pop("has hit", 0), memory.pop("seen", 0)\n'),
    ("    step, chip, bet = 1,", "    memory.clear()\n    step, chip, bet = 1,"),
]

# The other reading of each ruling, and a mistake that follows it or the edits that make a solution do so.
READINGS = {
    "card_judge": {
        "two_blackjacks": ("player", "blackjack_always_wins"),
        "long_21_is_blackjack": (True, "any_21_is_blackjack"),
        "list_order": (
            "weakest_first",
            [("part if isinstance", "sorted(part, key=lambda r: -(r or 13)) if isinstance")],
        ),
        "wheel": (False, "no_wheel"),
        "third_pair_kicker": (False, "third_pair_no_kicker"),
        "suit_num_form": (
            "pairs",
            [
                (
                    "[card // 13 for card in hands[n]], [card % 13 for card in hands[n]]",
                    "[divmod(c, 13) for c in hands[n]]",
                ),
                ("list(zip(*suit_num(n), strict=True))", "suit_num(n)"),
            ],
        ),
    },
    "special_blackjack": {
        "two_blackjacks": ("player", "blackjack_always_wins"),
        "long_21_is_blackjack": (True, "any_21_is_blackjack"),
        "starting_chips": (30, [("100 if", "30 if")]),
        "host_stands_on": (17, "host_stands_on_17"),
        "blackjack_pays": ([6, 5], [("* 3 // 2", "* 6 // 5")]),
        "draw_returns_bet": (False, [("mine == theirs != 0", "False")]),
        "double_stands": (False, "double_does_not_stand"),
        "shield_lasts": ("game", SHIELD_FOR_THE_GAME),
        "shield_works_once": (False, "shield_never_used_up"),
        "discard": ("first", [("[choose_discard()]", "[0]")]),
        "hit_twice_stops_at_bust": (False, "hits_after_a_bust"),
        "all_in": ("replaces", "all_in_replaces"),
        "half_bet_rounds": ("up", [("bet //= 2", "bet -= bet // 2")]),
    },
    "draw_poker": {
        "order": (STRAIGHT_OVER_FLUSH, [("5 * flush, 4 * straight", "4 * flush, 5 * straight")]),
        "full_house": (False, "no_full_house"),
        "wheel": (False, [("powers == [13, 4, 3, 2, 1]", "False")]),
        "ties": ("push", [("self.point = powers", "self.point = 0")]),
        "dealer": ("draws", [("        self.changed = True\n", DEALER_DRAWS)]),
    },
}
QUICK = {"two_blackjacks", "suit_num_form", "host_stands_on", "shield_lasts", "dealer"}
TESTED_APART = {"bust_may_be_a_loss", "special_cards", "chained_effects"}


@pytest.mark.parametrize("assignment", ASSIGNMENTS)
def test_every_ruling_is_in_the_rubric_and_tested(assignment):
    names = {field.name for field in fields(assignment_class(assignment).rules_type)}
    assert names - TESTED_APART == set(READINGS[assignment])
    assert load_rubric(assignment).load_assignment().rules == assignment_class(assignment).rules_type()


@pytest.mark.parametrize(
    ("assignment", "name"),
    [quick_if(name in QUICK, each, name) for each in READINGS for name in READINGS[each]],
)
@pytest.mark.long
def test_the_other_reading_passes_only_where_it_is_set(assignment, name, rubric_with, grade_sample, needs):
    value, follower = READINGS[assignment][name]
    rubric = rubric_with(assignment, rules={name: value})
    if isinstance(follower, str):
        sample = sample_named(assignment, follower)
    else:
        base = "kickers_weakest_first" if name == "list_order" else "python"
        sample = edited(sample_named(assignment, base), *follower)
    needs(assignment, sample.language)
    assert any(name in each.settings for each in grade_sample(sample).items if each.outcome == "failed")
    assert lost_items(grade_sample(sample, rubric)) == []
    usual, other = (kit_files(load_rubric(each), "python") for each in (assignment, rubric))
    assert all(usual[file] != other[file] for file in ("HANDOUT.en.md", "HANDOUT.ko.md"))


def test_a_ruling_is_not_advised_for_a_failure_under_every_reading(grade_sample):
    sample = edited(sample_named("draw_poker", "python"), ("self.point = powers", "self.point = max(powers)"))
    result = grade_sample(sample)
    assert [(each.id, each.settings) for each in result.items if each.outcome == "failed"] == [
        ("winner.ranks", ())
    ]


def test_a_bust_may_be_made_to_need_its_own_code(rubric_with, grade_sample):
    sample = edited(
        sample_named("card_judge", "python"),
        ("if player == 0:\n        return 0", "if player == 0:\n        return 1"),
    )
    assert lost_items(grade_sample(sample)) == []
    strict = rubric_with("card_judge", rules={"bust_may_be_a_loss": False})
    assert lost_items(grade_sample(sample, strict)) == ["result.bust"]


@pytest.mark.parametrize("solution", ["plain", quick_if(False, "python"), quick_if(False, "cpp")])
def test_effects_may_be_chained_and_special_cards_chosen(solution, rubric_with, run_grade, tmp_path, needs):
    sample = sample_named("special_blackjack", solution)
    needs(sample.assignment, sample.language)
    rubric = rubric_with(
        sample.assignment, rules={"chained_effects": True, "special_cards": "SK HK DK CK S3 C4 SQ"}
    )
    case = '{"format":1,"rounds":[{"cards":"D4 H2 D10 C9 S3 C5 C4","buttons":"bet 10, deal, hit"}]}'
    for against in ((), ("--against", sample.write(tmp_path / "work"))):
        played = run_grade("play", "--rubric", rubric, "--case", case, *against, code=0).stdout
        assert "special_func(32)   step 4  chip 0  bet 100" in played and "\n  + " not in played


def test_an_open_ruling_passes_either_reading_and_the_handout_lists_both(rubric_with, grade_sample):
    rubric = rubric_with("draw_poker", open_rules={"full_house": [True, False]})
    assert lost_items(grade_sample(sample_named("draw_poker", "no_full_house"), rubric)) == []
    handout = kit_files(load_rubric(rubric), "java")["HANDOUT.en.md"].decode()
    (row,) = (line for line in handout.splitlines() if "hand.full_house" in line)
    assert "sets usefulValue to 6" in row and "counts as three of a kind" in row


@pytest.mark.parametrize(
    ("assignment", "rules", "words"),
    [
        ("special_blackjack", {"special_cards": "SA SK"}, "seven cards"),
        ("special_blackjack", {"blackjack_pays": [3, 0]}, "two numbers"),
        ("special_blackjack", {"starting_chips": 0}, "starting_chips"),
        ("draw_poker", {"order": ["flush"]}, "each of these once"),
    ],
)
def test_a_senseless_ruling_is_refused(assignment, rules, words, rubric_with):
    with pytest.raises(UsageError, match=words):
        load_rubric(rubric_with(assignment, rules=rules))
