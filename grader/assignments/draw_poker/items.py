"""What each item asks for. A call belongs to the last item that it rests on, so the order matters."""

from dataclasses import replace

from grader.assignments.calls.poker import combination_rule, item_of, wheel_rule
from grader.judging.assignment import Rule
from grader.model.messages import msg
from reference.draw_poker.rules import Rules
from reference.western_poker import Category

_NEEDS = {"hand": ("hand.",), "winner": ("winner.", "hand."), "money": ("money.bet", "winner.", "hand.")}


def items(rules: Rules) -> dict[str, Rule]:
    stated = {**_cards(rules), **_hands(rules), **_winner(rules), **_MONEY, **_ROUNDS}
    return {
        name: replace(rule, needs=_NEEDS.get(name.partition(".")[0], ())) for name, rule in stated.items()
    }


def _cards(rules: Rules) -> dict[str, Rule]:
    dealer = (
        msg("The dealer stands: change() leaves the dealer's cards alone.")
        if rules.dealer == "stands"
        else msg(
            "Unless it holds a straight, a flush or both, the dealer exchanges in change() every card "
            "whose rank it holds only once."
        )
    )
    return {
        "deal.hands": Rule(
            msg("The deal"), msg("deal() puts five new cards in user.value, and five in dealer.value.")
        ),
        "cards.marked": Rule(
            msg("Marking the cards"),
            msg("use[card] is true for exactly the cards dealt in this round, those thrown away among them."),
        ),
        "cards.unused": Rule(
            msg("No card is dealt twice"),
            msg("deal() and change() take only cards that this round has not used."),
        ),
        "cards.random": Rule(
            msg("Random cards"), msg("Cards are taken at random, and any of the 52 can come.")
        ),
        "change.chosen": Rule(
            msg("The exchange"),
            msg("change() replaces each of the user's cards that is chosen, and keeps the others."),
        ),
        "change.dealer": Rule(msg("The dealer's cards"), dealer, ("dealer",)),
        "change.once": Rule(
            msg("One exchange a round"), msg("A second change() does nothing, until the next deal().")
        ),
    }


def _hands(rules: Rules) -> dict[str, Rule]:
    def combination(category: Category) -> Rule:
        if category == Category.FULL_HOUSE and not rules.full_house:
            answer = msg(
                "It counts as three of a kind: usefulValue is {code}.", code=rules.code(Category.TRIPLE)
            )
        else:
            answer = msg("check() sets usefulValue to {code}.", code=rules.code(category))
        return combination_rule(
            category, answer, "order", *["full_house"] * (category == Category.FULL_HOUSE)
        )

    return {
        **{
            item_of(category): combination(category)
            for category in Category
            if category != Category.ROYAL_FLUSH
        },
        "hand.ace": Rule(
            msg("The ace is highest"),
            msg("The ace is written 0 but ranks highest. 10-J-Q-K-A is a straight; Q-K-A-2-3 is not."),
        ),
        "hand.royal_flush": combination(Category.ROYAL_FLUSH),
        "hand.wheel": wheel_rule(rules.wheel),
        "hand.keeps_cards": Rule(
            msg("Checking changes no card"),
            msg("check() may sort value, but leaves the same five cards in it."),
        ),
    }


def _winner(rules: Rules) -> dict[str, Rule]:
    ties = {
        "winner.ranks": (
            msg("Ranks break a tie"),
            msg("Between equal combinations, the ranks that make them decide, the most important first."),
        ),
        "winner.kickers": (
            msg("Kickers break a tie"),
            msg("After those, the other cards decide, from the strongest down."),
        ),
        "winner.ace": (
            msg("The ace in a tie"),
            msg("The ace beats the king, except as the bottom of a straight."),
        ),
    }
    push = msg("Equal combinations are a push, whatever their ranks.")
    return {
        "winner.combination": Rule(
            msg("The stronger combination wins"),
            msg(
                "judge() gives 0 if the user wins and 1 if the dealer wins. The higher usefulValue is "
                "the stronger."
            ),
        ),
        **{
            name: Rule(title, text if rules.ties == "ranks" else push, ("ties",))
            for name, (title, text) in ties.items()
        },
        "winner.draw": Rule(
            msg("Equal hands draw"), msg("judge() gives 2, a push, if nothing decides. Suits never do.")
        ),
    }


_MONEY = {
    "money.bet": Rule(msg("Placing a bet"), msg("betOne() moves $1 from money to bet.")),
    "money.limit": Rule(
        msg("The limits of a bet"), msg("The last dollar may be bet. With no money, betOne() does nothing.")
    ),
    "money.win": Rule(msg("A win"), msg("pay(0) adds twice the bet to money: the stake, and as much again.")),
    "money.loss": Rule(msg("A loss"), msg("pay(1) leaves money as it is: the stake has already left it.")),
    "money.push": Rule(msg("A drawn round"), msg("pay(2) adds the bet back to money.")),
    "money.cleared": Rule(msg("Ending the round"), msg("pay sets bet to 0.")),
}
_ROUNDS = {
    "rounds.cards": Rule(
        msg("A full deck each round"), msg("Each deal() starts from all 52 cards, and allows a new exchange.")
    ),
    "rounds.hands": Rule(
        msg("Each hand on its own"), msg("check() and judge() carry nothing over from earlier hands.")
    ),
}
