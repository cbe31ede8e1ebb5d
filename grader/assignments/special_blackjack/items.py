"""What each item asks for. A call belongs to the last item that it rests on, so the order matters."""

from grader.assignments.calls.blackjack import TOTAL_RULES, long_21_rule, two_blackjacks_text
from grader.judging.assignment import Rule
from grader.model.messages import msg
from reference.special_blackjack.rules import Rules


def items(rules: Rules) -> dict[str, Rule]:
    return {**_STEPS, **_chips(rules), **_play(rules), **_payouts(rules), **_specials(rules)}


_STEPS = {
    "steps.start": Rule(msg("Starting"), msg("start sets bet to 0 and goes to step 1.")),
    "steps.deal": Rule(
        msg("The deal"),
        msg(
            "deal draws two cards for the player and then two for the host, into empty hands, and "
            "goes to step 3."
        ),
    ),
    "steps.check": Rule(
        msg("On to the player's turn"), msg("Without a blackjack, check_blackjack goes to step 4.")
    ),
    "steps.settle": Rule(
        msg("Ending the round"), msg("After paying, settle sets bet to 0 and goes to step 6.")
    ),
    "steps.end": Rule(msg("Again or quit"), msg("play_again goes to step 1, and quit_game to step 0.")),
}


def _chips(rules: Rules) -> dict[str, Rule]:
    return {
        "chips.first_time": Rule(
            msg("A new player's chips"),
            msg(
                "If load() gives -1, nothing is saved, and start sets chip to {chips}.",
                chips=rules.starting_chips,
            ),
            ("starting_chips",),
        ),
        "chips.load": Rule(
            msg("Loading the chips"), msg("Otherwise start sets chip to what load() gives, even 0.")
        ),
        "chips.save": Rule(msg("Saving the chips"), msg("quit_game calls save(chip).")),
        "bet.stake": Rule(msg("Placing a bet"), msg("add_bet(amount) moves that amount from chip to bet.")),
        "bet.take_back": Rule(
            msg("Taking a bet back"), msg("A negative amount moves chips back from bet to chip.")
        ),
        "bet.limits": Rule(
            msg("The limits of a bet"),
            msg("add_bet does nothing if chip or bet would fall below 0. Either may reach 0."),
        ),
        "bet.confirm": Rule(
            msg("No deal without a bet"),
            msg("confirm_bet goes to step 2 if bet is over 0, and otherwise does nothing."),
        ),
    }


def _play(rules: Rules) -> dict[str, Rule]:
    double = (
        msg(
            "double_down moves as much again from chip to bet and hits once. Unless that busts, it "
            "then stands."
        )
        if rules.double_stands
        else msg(
            "double_down moves as much again from chip to bet and hits once. Unless that busts, play goes on."
        )
    )
    return {
        "play.hit": Rule(msg("Hitting"), msg("hit adds one card to the end of player.")),
        "play.bust": Rule(
            msg("Going bust"),
            msg(
                "A hit that takes the player over 21 goes to step 5, and the host draws nothing. On "
                "21, play goes on."
            ),
        ),
        "play.stand": Rule(msg("Standing"), msg("stand lets the host draw, and goes to step 5.")),
        "play.host": Rule(
            msg("The host's cards"),
            msg(
                "The host draws until its total is {total} or more, whatever the player holds.",
                total=rules.host_stands_on,
            ),
            ("host_stands_on",),
        ),
        "play.double": Rule(msg("Doubling down"), double, ("double_stands",)),
        "play.double_refused": Rule(
            msg("When doubling is refused"),
            msg(
                "double_down does nothing if chip is less than bet, or if the player has hit in this "
                "round, even after a discard."
            ),
        ),
    }


def _payouts(rules: Rules) -> dict[str, Rule]:
    draw = (
        msg("For equal totals, settle adds the bet back to chip.")
        if rules.draw_returns_bet
        else msg("For equal totals, the bet is lost.")
    )
    return {
        "payout.win": Rule(
            msg("A win"),
            msg(
                "If the player's total is higher, or only the host is over 21, settle adds twice the "
                "bet to chip."
            ),
        ),
        "payout.loss": Rule(
            msg("A loss"),
            msg(
                "If the player is over 21 or has the lower total, chip stays as it is: the stake has "
                "already left it."
            ),
        ),
        "payout.draw": Rule(msg("A drawn round"), draw, ("draw_returns_bet",)),
        **TOTAL_RULES,
        "blackjack.check": Rule(
            msg("21 from two cards"),
            msg(
                "21 from two cards is a blackjack. For the player's, check_blackjack goes to step 5, "
                "and the host draws nothing."
            ),
        ),
        "blackjack.pays": Rule(
            msg("What a blackjack pays"),
            msg(
                "A win with a blackjack returns the bet, and {gain}/{per} of it besides, rounded down.",
                gain=rules.blackjack_pays[0],
                per=rules.blackjack_pays[1],
            ),
            ("blackjack_pays",),
        ),
        "blackjack.long_21": long_21_rule(rules),
        "blackjack.both": Rule(msg("Two blackjacks"), two_blackjacks_text(rules), ("two_blackjacks",)),
        "rounds.fresh": Rule(
            msg("The next round"),
            msg("A later round is played like the first: no card or flag is left over from the last."),
        ),
    }


def _specials(rules: Rules) -> dict[str, Rule]:
    shield = msg(
        "Effect 1: a card that would bust the player is thrown away instead, and play goes on. "
        "{lasts} {works}",
        lasts=msg("It lasts for this round.")
        if rules.shield_lasts == "round"
        else msg("It lasts until the player quits."),
        works=msg("It works once.") if rules.shield_works_once else msg("It works any number of times."),
    )
    discard = (
        msg("Effect 4: the card at the place that choose_discard() gives, counting from 0, leaves player.")
        if rules.discard == "chosen"
        else msg("Effect 4: the player's first card leaves the hand.")
    )
    twice = (
        msg("Effect 16: the player hits twice, but stops at a bust.")
        if rules.hit_twice_stops_at_bust
        else msg("Effect 16: the player hits twice, even if the first card busts.")
    )
    all_in = (
        msg("Effect 32: all of chip is added to bet, and chip becomes 0.")
        if rules.all_in == "adds"
        else msg("Effect 32: bet becomes what chip was, and chip becomes 0. The old stake is lost.")
    )
    half = (
        msg("Effect 64: bet is halved, rounded down. The rest is lost.")
        if rules.half_bet_rounds == "down"
        else msg("Effect 64: bet is halved, rounded up. The rest is lost.")
    )
    return {
        "special.judge": Rule(
            msg("Finding a special card"),
            msg(
                "special_judge(cards) gives 1 if the player's last card is cards[0], 2 for cards[1], "
                "4 for cards[2], and so on to 64. Otherwise it gives 0."
            ),
        ),
        "special.shield": Rule(msg("No bust"), shield, ("shield_lasts", "shield_works_once")),
        "special.peek": Rule(
            msg("See the next card"),
            msg(
                "Effect 2: draw a card and pass it to show_card, but keep it out of the hand. The "
                "next hit takes it; a stand throws it away."
            ),
        ),
        "special.discard": Rule(msg("Discard a card"), discard, ("discard",)),
        "special.see_host": Rule(
            msg("See the host's card"),
            msg("Effect 8: pass host[1], the face-down card, to show_card. Nothing else changes."),
        ),
        "special.hit_twice": Rule(msg("Hit twice"), twice, ("hit_twice_stops_at_bust",)),
        "special.all_in": Rule(msg("All in"), all_in, ("all_in",)),
        "special.half_bet": Rule(msg("Lose half the bet"), half, ("half_bet_rounds",)),
    }
