"""The handout gives every rule. Add what you like, but keep these members as they are."""


class Player:
    def __init__(self):
        self.value = [0] * 5  # the cards
        self.usefulValue = 0  # the combination
        self.point = 0  # for judge() to break a tie with, on a scale of your choice

    def check(self):
        """Sets usefulValue and point from value."""


class Poker3:
    def __init__(self):
        self.use = [False] * 52  # the cards dealt in this round
        self.chosen = [False] * 5  # the user's cards that are chosen for the exchange
        self.user = Player()
        self.dealer = Player()
        self.money = 100
        self.bet = 0

    def deal(self):
        """Starts a round: five random cards each."""

    def betOne(self):
        """Bets one more dollar."""

    def change(self):
        """Replaces the chosen cards with unused ones."""

    def judge(self):
        """Both hands have been checked. 0 if the user wins, 1 if the dealer wins, 2 for a push."""
        return -1

    def pay(self, winner):
        """Settles the bet, given what judge() returned."""
