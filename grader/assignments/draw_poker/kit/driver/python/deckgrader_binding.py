from operator import attrgetter

from deckgrader_calls import load, serve, watch
from deckgrader_runtime import script_rand


class Binding:
    answer = None

    def __getattr__(self, function):
        return lambda: self.call(function, lambda: attrgetter(function)(self.game)())

    def call(self, function, action, arguments=()):
        def observed():
            action()
            game, user, dealer = self.game, self.game.user, self.game.dealer
            kinds = (getattr(player, "usefulValue", None) for player in (user, dealer))
            scalars = game.money, game.bet, self.answer, *kinds
            return scalars, user.value, dealer.value, [card for card in range(52) if game.use[card]]

        watch(function, observed, arguments)

    def new(self, shuffle, money):
        script_rand((), shuffle)
        module = load("poker3")
        watch("load", lambda: setattr(self, "game", module.Poker3()))
        self.game.money, self.game.bet = money, 0

    def lay(self, *cards):
        def lay_out():
            if getattr(self.game, "user", None) is None:
                self.game.deal()  # which may be what makes the players
            self.game.user.value, self.game.dealer.value = list(cards[:5]), list(cards[5:])
            self.game.use = [card in cards for card in range(52)]

        self.call("lay", lay_out)

    def stake(self, bet):
        self.call("stake", lambda: setattr(self.game, "bet", bet))

    def change(self, *places):
        self.game.chosen = [place in places for place in range(5)]
        self.call("change", lambda: self.game.change(), places)

    def judge(self):
        self.call("judge", lambda: setattr(self, "answer", self.game.judge()))

    def pay(self, winner=None):
        winner = self.answer if winner is None else winner
        if winner in (0, 1, 2):
            self.call("pay", lambda: self.game.pay(winner), [int(winner)])


serve(Binding)
