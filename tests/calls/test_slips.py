"""Mistakes that are on no list of known ones are named from their wrong answers."""

import pytest

from tests.calls.samples import edited, quick_if, sample_named
from tests.corpus import lost_items

SOLUTIONS = {"card_judge": "counting", "special_blackjack": "plain", "draw_poker": "python"}
# Words of what must be named, and the edit.
SLIPS = {
    "card_judge": {
        "soft_21_lowered": ("exactly 21", "while (sum > 21", "while (sum >= 21"),
        "jack_counts_11": ("J: counted as 11", "Math.min(rank + 1, 10)", "rank > 10 ? 10 : rank + 1"),
        "host_busts_at_21": ("In the host's hand", "theirs > 21", "theirs >= 21"),
        "double_and_hit_swapped": ("have changed places", "length === 2 ? 2 : 3", "length === 2 ? 3 : 2"),
        "both_bust_draw": (
            "whenever both hands are over 21",
            "  if (action_judge() === 0) return 0;",
            "  if (action_judge() === 0) return theirs > 21 ? 2 : 0;",
        ),
        "flush_of_exactly_five": (
            "exactly five cards of a suit",
            "suited.length >= 5",
            "suited.length === 5",
        ),
        "lowest_five_of_a_flush": ("lowest of the remaining", "flush.slice(0, 5)", "flush.slice(-5)"),
        "triple_before_straight": (
            "taken for “Three of a kind”",
            "if (top >= 0) return",
            "if (top >= 0 && three === undefined) return",
        ),
        "pair_is_its_own_kicker": (
            "used again as a kicker",
            "kickers(pairs[0]).slice(0, 3)",
            "kickers().slice(0, 3)",
        ),
        "wheel_is_royal": ("even A-2-3-4-5", "suitedTop === 0)", "suitedTop === 0 || suitedTop === 4)"),
        "error_only_for_p0": ("only p1 is [10]", " || p1[0] === 10", ""),
        "first_rank_only": ("Only the leading rank", "i < a.length", "i < 2"),
    },
    "special_blackjack": {
        "bet_replaced": ("sets bet to `amount`", "  bet += amount;", "  bet = amount;"),
        "hands_not_emptied": (
            "stay in player",
            "player = [draw_card(), draw_card()];",
            "player.push(draw_card(), draw_card());",
        ),
        "host_draws_once": ("one card at most", "while (total(host)", "if (total(host)"),
        "double_takes_twice": ("`chip - 2 * bet`", "  add_bet(bet);", "  bet *= 2;\n  chip -= bet;"),
        "double_by_card_count": ("number of cards", "if (hasHit ||", "if (player.length > 2 ||"),
        "blackjack_forgets_the_stake": (
            "`chip + 3 * bet / 2`",
            "bet + Math.floor((bet * 3) / 2)",
            "Math.floor((bet * 3) / 2)",
        ),
        "soft_21_lowered": ("exactly 21", "for (; sum > 21", "for (; sum >= 21"),
        "special_by_rank": (
            "compares ranks",
            "cards.indexOf(player[player.length - 1])",
            "cards.findIndex((c) => c % 13 === player.at(-1) % 13)",
        ),
        "seen_card_repeats": ("takes it again", "  seen = -1;\n  hasHit = true", "  hasHit = true"),
        "seen_card_joins_the_hand": (
            "goes into the hand",
            "show_card((seen = draw_card()));",
            "{ player.push(draw_card()); show_card(player.at(-1)); }",
        ),
        "discard_drops_the_rest": (
            "from the chosen one on",
            "splice(choose_discard(), 1)",
            "splice(choose_discard())",
        ),
        "half_comes_back": (
            "goes back to chip",
            "bet = Math.floor(bet / 2);",
            "{ chip += bet - Math.floor(bet / 2); bet = Math.floor(bet / 2); }",
        ),
    },
    "draw_poker": {
        "chosen_cards_kept": ("chosen cards are kept", "if self.chosen[place]", "if not self.chosen[place]"),
        "dealers_cards_exchanged": (
            "of the dealer's",
            "self.user.value[place] =",
            "self.dealer.value[place] = ",
        ),
        "half_the_pack": ("0 to 38", "for card in range(52)", "for card in range(39)"),
        "marks_cleared_between_hands": (
            "of user are not marked",
            "            player.value = [",
            "            self.use = [False] * 52\n            player.value = [",
        ),
        "win_pays_three_times": ("`money + 3 * bet`", "(2, 0, 1)", "(3, 0, 1)"),
        "payouts_swapped": ("pay(0) and pay(1)", "(2, 0, 1)", "(0, 2, 1)"),
        "full_house_needs_high_three": (
            "three are lower",
            "self.point = powers\n",
            "self.point = powers\n"
            "        if shape == 6 and powers[0] < powers[1]:\n            self.usefulValue = 3\n",
        ),
        "four_in_a_row": ("four highest cards", "powers[0] - powers[4] == 4", "powers[0] - powers[3] == 3"),
        "flush_by_colour": ("`card / 26`", "card // 13 for", "card // 26 for"),
        "sum_decides": (
            "added up",
            "self.point = powers",
            "self.point = sum(card % 13 or 13 for card in self.value)",
        ),
        "base_ten": (
            "too small a base",
            "self.point = powers",
            "self.point = sum(p * 10 ** (4 - i) for i, p in enumerate(powers))",
        ),
        "suits_break_ties": (
            "such as the suits",
            "self.point = powers",
            "self.point = powers + [max(self.value)]",
        ),
    },
}
QUICK = {"pair_is_its_own_kicker", "both_bust_draw", "double_takes_twice", "sum_decides"}


@pytest.mark.parametrize(
    ("assignment", "name"), [quick_if(name in QUICK, each, name) for each in SLIPS for name in SLIPS[each]]
)
def test_a_slip_is_named(assignment, name, grade_sample, needs):
    words, *edit = SLIPS[assignment][name]
    sample = edited(sample_named(assignment, SOLUTIONS[assignment]), edit)
    needs(assignment, sample.language)
    named = [each.findings[0].mistake for each in grade_sample(sample).items if each.outcome == "failed"]
    assert named and all(mistake and words in mistake.say() for mistake in named), list(map(str, named))


def test_rating_the_first_five_cards_earns_nothing_for_holdem(grade_sample):
    edit = ("combinations(cards, 5)", "combinations(cards[:5], 5)")
    result = grade_sample(edited(sample_named("card_judge", "python"), edit))
    assert lost_items(result) == [each.id for each in result.items if each.id.startswith("holdem.")]
