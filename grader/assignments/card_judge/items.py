"""What each item asks for. An answer belongs to the last item that it rests on, so the order matters."""

from dataclasses import replace

from grader.assignments.calls.blackjack import TOTAL_RULES, long_21_rule, two_blackjacks_text
from grader.assignments.calls.poker import combination_rule, item_of, wheel_rule
from grader.judging.assignment import Rule
from grader.model.messages import msg
from reference.card_judge.rules import Rules
from reference.western_poker import Category

_FORMS = {
    Category.HIGH_CARD: msg("poker_hand gives [9, [five ranks]]."),
    Category.ONE_PAIR: msg("poker_hand gives [8, rank, [three kickers]]."),
    Category.TWO_PAIR: msg("poker_hand gives [7, higher pair, lower pair, kicker]."),
    Category.TRIPLE: msg("poker_hand gives [6, rank, [two kickers]]."),
    Category.STRAIGHT: msg("poker_hand gives [5, top rank]."),
    Category.FLUSH: msg("poker_hand gives [4, [five ranks]]."),
    Category.FULL_HOUSE: msg("poker_hand gives [3, rank of the three, rank of the two]."),
    Category.FOUR_OF_A_KIND: msg("poker_hand gives [2, rank, kicker]."),
    Category.STRAIGHT_FLUSH: msg("poker_hand gives [1, top rank]."),
}


def items(rules: Rules) -> dict[str, Rule]:
    hands = {
        name: replace(rule, needs=("cards.", "hand."))
        for name, rule in (_hands(rules) | _holdem(rules)).items()
    }
    return {**_blackjack(rules), **_cards(rules), **hands, **_WINNER}


def _blackjack(rules: Rules) -> dict[str, Rule]:
    bust = (
        msg("result gives 0 or 1 if the player is over 21, whatever the host holds.")
        if rules.bust_may_be_a_loss
        else msg("result gives 0 if the player is over 21, whatever the host holds.")
    )
    return {
        "action.choices": Rule(
            msg("May the player double?"),
            msg(
                "action_judge gives 2 if the player holds two cards, and 3 if more, unless a rule "
                "below applies."
            ),
        ),
        "action.bust": Rule(
            msg("The player has bust"), msg("action_judge gives 0 if the player is over 21.")
        ),
        "result.higher": Rule(
            msg("The higher total wins"),
            msg("result gives 4 if the player's total is higher than the host's, and 1 if it is lower."),
        ),
        "result.draw": Rule(msg("Equal totals draw"), msg("result gives 2 if the totals are equal.")),
        "result.bust": Rule(msg("A bust loses"), bust, ("bust_may_be_a_loss",)),
        "result.host_bust": Rule(msg("The host's bust"), msg("result gives 4 if only the host is over 21.")),
        **TOTAL_RULES,
        "blackjack.natural": Rule(
            msg("21 from two cards"),
            msg(
                "21 from two cards is a blackjack. For the player's, action_judge gives 1 and "
                "result gives 3. For the host's, result gives 1."
            ),
        ),
        "blackjack.long_21": long_21_rule(rules),
        "blackjack.both": Rule(msg("Two blackjacks"), two_blackjacks_text(rules), ("two_blackjacks",)),
    }


def _cards(rules: Rules) -> dict[str, Rule]:
    form = (
        msg("suit_num(0) gives [suits, ranks]: two lists, in the order of the player's cards.")
        if rules.suit_num_form == "two_lists"
        else msg(
            "suit_num(0) gives a list with a [suit, rank] for each of the player's cards, in their order."
        )
    )
    return {
        "cards.player": Rule(msg("Suits and ranks"), form, ("suit_num_form",)),
        "cards.opponent": Rule(
            msg("The opponent's suits and ranks"), msg("suit_num(1) does the same for hands[1].")
        ),
    }


def _hands(rules: Rules) -> dict[str, Rule]:
    order = (
        msg("Kickers are the strongest of the remaining cards. Every list of ranks runs strongest first.")
        if rules.list_order == "strongest_first"
        else msg("Kickers are the strongest of the remaining cards. Every list of ranks runs weakest first.")
    )
    return {
        **{item_of(category): combination_rule(category, form) for category, form in _FORMS.items()},
        "hand.kickers": Rule(msg("Kickers and lists of ranks"), order, ("list_order",)),
        "hand.ace": Rule(
            msg("The ace is highest"),
            msg("The ace is written 0 but ranks highest. 10-J-Q-K-A is a straight; Q-K-A-2-3 is not."),
        ),
        "hand.royal_flush": combination_rule(Category.ROYAL_FLUSH, msg("poker_hand gives [0].")),
        "hand.wheel": wheel_rule(rules.wheel),
        "hand.too_few": Rule(msg("Too few cards"), msg("poker_hand gives [10] for fewer than five cards.")),
        "hand.form": Rule(
            msg("The form of the answer"),
            msg(
                "A list of ranks is nested inside the answer, and a lone kicker is not. In C++ the "
                "answer is flat."
            ),
        ),
    }


def _holdem(rules: Rules) -> dict[str, Rule]:
    third_pair = (
        msg("Of three pairs the best two count, and the third can supply the kicker.")
        if rules.third_pair_kicker
        else msg(
            "Of three pairs the best two count. The third supplies the kicker only if no other card is left."
        )
    )
    return {
        "holdem.best_five": Rule(
            msg("The best five cards"),
            msg("Of six or seven cards, the five that make the strongest hand count."),
        ),
        "holdem.straight": Rule(
            msg("Straights among seven cards"),
            msg("A pair does not break a straight, and the highest five of a longer run count."),
        ),
        "holdem.straight_flush": Rule(
            msg("A straight beside a flush"), msg("A straight flush needs the same five cards to be both.")
        ),
        "holdem.full_house": Rule(
            msg("A choice of full houses"),
            msg("The highest three count, with the highest other rank that is held twice or more."),
        ),
        "holdem.three_pairs": Rule(msg("Three pairs"), third_pair, ("third_pair_kicker",)),
        "calls.opponent": Rule(msg("The opponent's hand"), msg("poker_hand(1) judges hands[1].")),
        "calls.again": Rule(
            msg("One call after another"),
            msg("poker_hand gives the same answer whatever was called before it."),
        ),
    }


_WINNER = {
    "winner.combination": Rule(
        msg("The stronger combination wins"),
        msg("poker_winner gives 0 if p0 wins and 1 if p1 wins. The lower code is the stronger combination."),
    ),
    "winner.ranks": Rule(
        msg("Ranks break a tie"),
        msg("Between equal combinations, the ranks that make them decide, the most important first."),
    ),
    "winner.kickers": Rule(
        msg("Kickers break a tie"), msg("After those, the other cards decide, from the strongest down.")
    ),
    "winner.ace": Rule(msg("The ace in a tie"), msg("In every comparison 0, the ace, beats 12, the king.")),
    "winner.draw": Rule(msg("Equal hands draw"), msg("poker_winner gives 2 if nothing decides.")),
    "winner.error": Rule(msg("No hand to compare"), msg("poker_winner gives 99 if either argument is [10].")),
}
