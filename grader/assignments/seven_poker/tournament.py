"""The contest for money. An entry makes its choices, and the reference settles what they win."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from random import Random
from typing import Any

from grader.assignments.seven_poker import wire
from grader.assignments.seven_poker.cases.case import PokerCase, seated
from grader.assignments.seven_poker.codes import ALL_CODES, decode
from grader.assignments.seven_poker.runner import DriverRunner
from grader.assignments.seven_poker.trace import TracedGame
from grader.judging.assignment import Contest, Job
from grader.model.messages import Message, msg
from reference.seven_poker.game import Plan, play
from reference.seven_poker.rules import FIRST_CARDS, SEATS, STARTING_MONEY, USER, Rules

SERIES_LENGTH = 500
FIRST_SET_TO_DIE = 2


@dataclass(frozen=True)
class MoneyContest(Contest):
    rules: Rules
    sections = ("money", "fair_play")

    def play(self, job: Job[Any], games: int) -> Sequence[float] | Message:
        runner, cases = DriverRunner(job, self.rules), _cases(job.seed, games)
        gains: list[float] = []
        for start in range(0, games, SERIES_LENGTH):
            series = cases[start : start + SERIES_LENGTH]
            deaths = {id(game.case): _deaths(game) for game in runner.play([series])}
            for case in series:
                if (dies := deaths.get(id(case))) is None:
                    return msg("It could not finish game {game:,}.", game=len(gains) + 1)
                gains.append(self._gain(case, dies))
        return gains

    def baselines(self, seed: str, games: int) -> Sequence[tuple[Message, Sequence[float]]]:
        cases = _cases(seed, games)
        return [
            (msg("always go"), [self._gain(case, None) for case in cases]),
            (msg("always die"), [self._gain(case, {USER: FIRST_SET_TO_DIE}) for case in cases]),
        ]

    def _gain(self, case: PokerCase, dies: Mapping[int, int] | None) -> int:
        plan = Plan(hands=tuple(map(decode, case.hands)), dies=dies)
        return play(plan, self.rules).money[USER] - STARTING_MONEY


@lru_cache(1)
def _cases(seed: str, games: int) -> list[PokerCase]:
    """Each seat's cards are fixed, so that no choice changes the luck."""
    chance = Random(f"seven poker tournament {seed}")
    orders = (bytes(chance.sample(ALL_CODES, len(ALL_CODES))) for _ in range(games))
    return [seated("tournament", (), None, order, keep_user_in=False) for order in orders]


def _deaths(game: TracedGame) -> dict[int, int] | None:
    """The set in which each seat died, or None if the game never reached its result."""
    if len(game.steps) < 2 or game.steps[-1].kind != wire.SHOW_RESULT:
        return None
    *steps, _ = game.steps
    last = steps[-1]
    dies = {seat: len(last.hands[seat]) - FIRST_CARDS for seat in SEATS[1:] if seat not in last.living}
    if died := next((step for step in steps if step.name == wire.DEAD), None):
        dies[USER] = max(died.set, FIRST_SET_TO_DIE)
    return dies
