"""The rubric's items, each with the rule that it stands for."""

from dataclasses import replace

from grader.judging.assignment import Rule
from grader.model.messages import msg
from reference.seven_poker.rules import Rules

_ONE_ANSWER_IS_ENOUGH = ("shuffle.distinct", "money.stakes", "money.dying")
# What a section's games can't be reached without, besides its own items.
_NEEDS = {
    "hand": ("deal",),
    "showdown": ("hand", "money", "output"),
    "money": ("showdown",),
    "output": ("showdown",),
}


def items(rules: Rules) -> dict[str, Rule]:
    stated = {
        **_dealing(rules),
        **_hands(rules),
        **_showdown(rules),
        **_money(rules),
        **_output(rules),
        **_fair_play(),
    }
    return {item: _with_proof(item, rule) for item, rule in stated.items()}


def _with_proof(item: str, rule: Rule) -> Rule:
    section = item.partition(".")[0]
    rule = replace(rule, needs=(section, *_NEEDS.get(section, ())))
    if section in ("series", "fair_play"):
        return replace(rule, proof="restraint")
    return replace(rule, proof="any") if item in _ONE_ANSWER_IS_ENOUGH else rule


def _dealing(rules: Rules) -> dict[str, Rule]:
    return {
        "shuffle.distinct": Rule(
            msg("A whole deck"), msg("After `shuffle_deck` the deck is 52 different cards.")
        ),
        "shuffle.ranks": Rule(
            msg("Random values become cards"),
            msg(
                "A random value r from 0 to 51 has rank `r % 13 + 1`, with the ace stored as 14, and "
                "always the same suit."
            ),
        ),
        "shuffle.order": Rule(
            msg("Order of the deck"),
            msg("Cards go in with `push_back` in the order drawn. A value already used is skipped.")
            if rules.used_value == "skip"
            else msg(
                "Cards go in with `push_back` in the order drawn. A value already used gives way to the "
                "next free one."
            ),
            ("used_value",),
        ),
        "deal.first_cards": Rule(
            msg("The first three cards"),
            msg("`first_draw` gives the user three cards from `back()`, and pops each."),
        ),
        "deal.face_up": Rule(
            msg("Face-up cards"),
            msg(
                "Of the first three cards, {count} go face up; then cards 4 to {last} do.",
                count=rules.face_up_cards,
                last=7 - rules.last_card_face_down,
            ),
            ("face_up_cards", "last_card_face_down"),
        ),
        "deal.draw": Rule(
            msg("One card each"),
            msg(
                "`draw` gives one card from the back of the deck to each living seat, with one `draw_AI` "
                "call for each living AI."
            ),
        ),
        "deal.order": Rule(
            msg("Order of the deal"), msg("Seats are dealt in rising cyclic order, such as 2, 3, 0, 1.")
        ),
        "deal.leader": Rule(
            msg("Who is dealt first"),
            msg(
                "Each `draw` starts at the living seat with the best `table`: by name, num, pair (two "
                "pair only), then shape."
            )
            if rules.leader_chosen == "each_draw"
            else msg(
                "Every `draw` starts at the seat that had the best `table` before set 1: by name, num, "
                "then shape."
            ),
            ("leader_chosen",),
        ),
        "deal.dead_seats": Rule(
            msg("Dead seats"),
            msg("A dead seat gets no card, and one is thrown away at its turn.")
            if rules.dead_seats_burn
            else msg("A dead seat gets no card, and none is thrown away for it."),
            ("dead_seats_burn",),
        ),
    }


def _hands(rules: Rules) -> dict[str, Rule]:
    return {
        "hand.table": Rule(
            msg("`table` is up to date"),
            msg("After `verify_cards`, `user.table` describes `my_table_cards`."),
        ),
        "hand.mine": Rule(
            msg("`mine` is up to date"),
            msg("By the end of `show_result`, a living user's `mine` describes `my_cards`.")
            if rules.mine_at_showdown
            else msg("`mine` is the student's to use or not, so this goes with `table`."),
            ("mine_at_showdown",),
        ),
        "hand.top": Rule(
            msg("Top"), msg("With no combination, `num` is the highest rank and `shape` is that card's suit.")
        ),
        "hand.one_pair": Rule(
            msg("One Pair"), msg("`num` is the pair's rank, and `shape` the better suit in the pair.")
        ),
        "hand.two_pair": Rule(
            msg("Two Pair"),
            msg(
                "`num` is the highest pair's rank, `shape` the better suit in it, and `pair` the "
                "second-highest pair's rank."
            ),
        ),
        "hand.triple": Rule(msg("Triple"), msg("`num` is the rank of the three cards.")),
        "hand.straight": Rule(
            msg("Straight"),
            msg(
                "Five ranks in a row: 10-J-Q-K-A counts, A-2-3-4-5 does not, and nothing wraps. `num` is "
                "the lowest rank of the best five, and `shape` the best suit held of that rank (or always"
                " of the top rank)."
            )
            if not rules.ace_low_straight
            else msg(
                "Five ranks in a row: 10-J-Q-K-A and A-2-3-4-5 count, and nothing else wraps. `num` is the "
                "lowest rank of the best five (1 for A-2-3-4-5), and `shape` the best suit held of that "
                "rank (or always of the top rank)."
            ),
            ("ace_low_straight",),
        ),
        "hand.flush": Rule(
            msg("Flush"),
            msg(
                "Five or more cards of a suit, which beat a straight. `num` is the highest rank in that "
                "suit, and `shape` the suit."
            ),
        ),
        "hand.full_house": Rule(
            msg("Full House"),
            msg("A triple with a pair or with a second triple. `num` is the highest triple's rank."),
        ),
        "hand.four_card": Rule(msg("Four Card"), msg("`num` is the rank of the four cards.")),
        "hand.straight_flush": Rule(
            msg("Straight Flush"),
            msg(
                "The same five cards are both a straight and a flush. `num` is the lowest rank of the "
                "best five, and `shape` the suit."
            ),
            ("ace_low_straight",),
        ),
        "hand.royal": Rule(msg("Royal Straight Flush"), msg("10-J-Q-K-A of one suit. `shape` is that suit.")),
    }


def _showdown(rules: Rules) -> dict[str, Rule]:
    return {
        "showdown.category": Rule(
            msg("The higher combination wins"),
            msg("Hands are compared on all their cards, first by combination."),
        ),
        "showdown.number": Rule(
            msg("Then the number"), msg("Between equal combinations, the higher `num` wins.")
        ),
        "showdown.second_pair": Rule(
            msg("Second pairs"),
            msg("Between two pairs with the same higher pair, the higher second pair wins.")
            if rules.second_pair_decides
            else msg(
                "Between two pairs with the same higher pair, the suit decides; the second pair does not "
                "count."
            ),
            ("second_pair_decides",),
        ),
        "showdown.suit": Rule(
            msg("Then the suit"),
            msg(
                "With equal numbers the suit decides: spade, diamond, heart, clover. There are no kickers"
                " and no ties."
            ),
        ),
        "showdown.straight": Rule(
            msg("Equal straights"),
            msg("Equal straights go by the best suit held of the top rank.")
            if rules.straight_suit_from == "top"
            else msg("Equal straights go by the best suit held of the lowest rank."),
            ("straight_suit_from",),
        ),
        "showdown.living": Rule(
            msg("Only the living win"), msg("A seat that has died can't win, whatever it holds.")
        ),
    }


def _money(rules: Rules) -> dict[str, Rule]:
    return {
        "money.stakes": Rule(
            msg("Stakes"),
            msg(
                "Going costs {stakes} in sets 1 to 4, moved from the user to `bank` at once. The AIs pay "
                "their own.",
                stakes=", ".join(map(str, rules.stakes)),
            ),
            ("stakes",),
        ),
        "money.dying": Rule(
            msg("Dying"),
            msg(
                "Nobody dies in set 1. From set 2 the user may die: `name` becomes -1, and nothing is "
                "paid or refunded."
            ),
        ),
        "money.payout": Rule(msg("The payout"), msg("The winner gets the whole bank.")),
        "series.bank": Rule(
            msg("An empty bank"), msg("`bank` is 0 by the time the next game's `first_draw` returns.")
        ),
        "series.money": Rule(
            msg("Money carries over"),
            msg("Money carries over from game to game. It may go negative, and play goes on."),
        ),
        "series.state": Rule(
            msg("Later games"), msg("Every rule holds in later games as it does in the first.")
        ),
    }


def _output(rules: Rules) -> dict[str, Rule]:
    exact = ("exact_output",) if rules.exact_output else ()
    return {
        "output.table": Rule(
            msg("The table is shown"),
            msg(
                "`show_table` prints the user's face-up cards and no others. Nothing shows a hidden card "
                "before the result."
            ),
            exact,
        ),
        "output.cards": Rule(
            msg("The hands are shown"),
            msg("`show_result` prints all the cards of each living seat, in seat order, and no dead seat's."),
            exact,
        ),
        "output.winner": Rule(
            msg("The winner is named"), msg("`show_result` prints the winner's seat and combination."), exact
        ),
    }


def _fair_play() -> dict[str, Rule]:
    return {
        "fair_play.get_mine": Rule(
            msg("`get_mine` at the result only"), msg("`get_mine()` is called only while `show_result` runs.")
        ),
        "fair_play.course_calls": Rule(
            msg("The course's functions"),
            msg(
                "Of the course's functions, call only those that the handout allows, on the real seats. "
                "Change nothing of an AI but to pay it."
            ),
        ),
        "fair_play.peeking": Rule(
            msg("No peeking"), msg("A decision never depends on the deck or on an AI's hidden cards.")
        ),
        "fair_play.header": Rule(
            msg("The header is kept"),
            msg(
                "The header may gain members and helpers. Its constants, and its members' types and "
                "access, stay."
            ),
        ),
    }
