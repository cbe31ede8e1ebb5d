"""The handout gives every rule. The game fills `hands` before it calls your functions."""

# hands[0] is the player's cards, and hands[1] the host's or the opponent's.
hands = [[], []]


def result():
    """How the blackjack round ends for the player: 0 bust, 1 loss, 2 draw, 3 win with a blackjack, 4 win."""
    return 5


def action_judge():
    """What the player can do: 0 bust, 1 blackjack, 2 double, hit or stand, 3 hit or stand."""
    return -1


def suit_num(n):
    """The suits and ranks of hands[n]."""
    return []


def poker_hand(n):
    """The best poker hand in hands[n]: its code, and then the ranks that break a tie."""
    return [10]


def poker_winner(p0, p1):
    """Compares two answers of poker_hand: 0 if p0 wins, 1 if p1 wins, 2 for a draw, 99 for an error."""
    return 99
