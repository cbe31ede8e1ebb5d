from collections.abc import Mapping
from dataclasses import replace

from grader.assignments.base import Assignment, Contest, Files, Handout, Job, Rule
from grader.assignments.seven_poker import examination, harness, items, kits
from grader.assignments.seven_poker.decks import SevenPokerDeck
from grader.assignments.seven_poker.tournament import MoneyContest
from grader.findings import Diff, Examination
from grader.languages.base import Driver
from reference.seven_poker.game import play_series
from reference.seven_poker.rules import Rules
from reference.seven_poker.transcript import transcript


class SevenPoker(Assignment[Rules, SevenPokerDeck]):
    rules_type = Rules
    deck_type = SevenPokerDeck

    def files(self) -> Mapping[str, Files]:
        return {"cpp": Files(("poker.cpp",), ("poker.h",)), "python": Files(("poker.py",))}

    def items(self) -> Mapping[str, Rule]:
        return items.items(self.rules)

    def starter(self, language: str) -> Mapping[str, str]:
        return kits.starter(language, self.rules)

    def kit(self, language: str, handout: Handout) -> Mapping[str, str]:
        return kits.kit(language, self.rules, handout)

    def driver(self, language: str) -> Driver:
        return replace(harness.driver(language), starter=self.starter(language))

    def examine(self, job: Job[SevenPokerDeck]) -> Examination:
        return examination.examine(job, self.rules, self.starter(job.language.name))

    def transcript(self, deck: SevenPokerDeck) -> str:
        return transcript(play_series((game.plan(self.rules) for game in deck.games), self.rules))

    def replay(self, deck: SevenPokerDeck, job: Job[SevenPokerDeck]) -> Diff:
        return examination.replay(deck, job, self.rules)

    def contest(self) -> Contest:
        return MoneyContest(self.rules)
