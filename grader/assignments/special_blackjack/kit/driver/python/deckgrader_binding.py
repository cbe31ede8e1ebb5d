from functools import partial

import course
import flow
from deckgrader_calls import counted, load, serve, watch


class Binding:
    def __init__(self):
        self.deck, self.specials = (), ()
        self.drawn, self.saved, self.shown, self.pick = 0, -1, -1, 0
        course.table = self
        self.game = load("special_bj")

    def __getattr__(self, command):
        if command.startswith("press_"):
            return partial(flow.press, self.game, self.call, command.removeprefix("press_"))
        return partial(self.call, command)

    def state(self, answer=None):
        game = self.game
        return (
            [game.step, game.chip, game.bet, self.drawn, self.saved, self.shown, answer],
            game.player,
            game.host,
        )

    def call(self, function, *numbers):
        self.shown = -1
        values = [list(self.specials)] if function == "special_judge" else numbers
        return watch(function, lambda: self.state(getattr(self.game, function)(*values)), numbers)[0][-1]

    def table(self, saved, *specials):
        self.saved, self.specials = saved, specials

    def round(self, number, pick, *deck):
        self.pick, self.deck, self.drawn = pick, deck, 0
        watch("round", int, [number])

    def lay(self, *numbers):
        game = self.game
        (game.step, game.chip, game.bet, self.drawn), game.player, game.host = counted(numbers)
        watch("lay", self.state)

    def advance(self):
        flow.advance(self.game, self.call)


serve(Binding)
