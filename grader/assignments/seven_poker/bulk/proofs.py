"""Runs each section's proof when its judge asks for games."""

from collections.abc import Collection, Sequence

import numpy as np

from grader.assignments.seven_poker.bulk import cards, printouts, state
from grader.assignments.seven_poker.bulk.steps import StepTable
from grader.assignments.seven_poker.judge.checks import CheckLog
from grader.assignments.seven_poker.judge.games import GamesLeft
from grader.assignments.seven_poker.judge.showdown import ANNOUNCEMENTS_TRIED
from grader.assignments.seven_poker.output.reading import OutputReader
from grader.assignments.seven_poker.trace import TracedGame
from reference.seven_poker.rules import Rules


class UnprovedGames(GamesLeft):
    """The passes of the other games go to `log`, so each section may be asked for only once."""

    def __init__(
        self, games: Sequence[TracedGame], rules: Rules, reader: OutputReader, log: CheckLog
    ) -> None:
        super().__init__(games)
        self._steps, self._reader = StepTable(games, rules, log), reader
        self._ratings, self._showdowns = state.Ratings(self._steps), state.Showdowns(self._steps)

    def witnesses(self) -> Sequence[TracedGame]:
        chosen = ~self._showdowns.paid_rightly
        if chosen.any():
            chosen[np.flatnonzero(~chosen)[-ANNOUNCEMENTS_TRIED:]] = True
        return self._steps.listed(chosen)

    def votes_for_top_suit(self) -> tuple[int, Sequence[TracedGame]]:
        return self._ratings.votes_for_top_suit()

    def deals(self, guided: bool) -> Sequence[TracedGame]:
        return state.prove_deals(self._steps, guided)

    def ratings(self, top_suit: bool) -> Sequence[TracedGame]:
        return self._ratings.prove(top_suit)

    def showdowns(self) -> Sequence[TracedGame]:
        return self._showdowns.prove()

    def money(self) -> Sequence[TracedGame]:
        return state.prove_money(self._steps)

    def course_calls(self) -> Sequence[TracedGame]:
        return state.prove_fair_play(self._steps)

    def tables(self) -> Sequence[TracedGame]:
        if self._steps.rules.exact_output:
            return self.games
        return printouts.prove_tables(self._steps, self._reader)

    def results(self, misjudged: Collection[int]) -> Sequence[TracedGame]:
        if self._steps.rules.exact_output:
            return self.games
        return printouts.prove_results(self._steps, self._showdowns, self._reader, misjudged)


def prepare(rules: Rules) -> None:
    """Loads the evaluator's table."""
    cards.evaluate(cards.BITS[:0], rules)
