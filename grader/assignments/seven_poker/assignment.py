from collections.abc import Mapping
from dataclasses import replace
from functools import cached_property, partial

from grader.assignments.seven_poker import examination, items, kits, runner
from grader.assignments.seven_poker.cases.case import SevenPokerDeck
from grader.assignments.seven_poker.judge.header import forgiving_constants
from grader.assignments.seven_poker.own_kit.files import KitFiles, SevenPokerRules
from grader.assignments.seven_poker.own_kit.naming import Naming
from grader.assignments.seven_poker.own_kit.trial import try_skeleton
from grader.assignments.seven_poker.tournament import MoneyContest
from grader.judging.assignment import Assignment, Contest, Files, Handout, Job, Rule
from grader.languages.base import Driver
from grader.model.findings import Diff, Examination
from reference.seven_poker.game import play_series
from reference.seven_poker.transcript import transcript


class SevenPoker(Assignment[SevenPokerRules, SevenPokerDeck]):
    rules_type = SevenPokerRules
    deck_type = SevenPokerDeck

    @cached_property
    def own_kit(self) -> KitFiles | None:
        return KitFiles(self.rules.own_kit) if self.rules.own_kit else None

    def files(self) -> Mapping[str, Files]:
        if stated := self.rules.own_kit:
            return {"cpp": Files((stated.skeleton,), (stated.header,))}
        return {"cpp": Files(("poker.cpp",), ("poker.h",)), "python": Files(("poker.py",))}

    def items(self) -> Mapping[str, Rule]:
        rules = items.items(self.rules)
        return Naming(self.own_kit.adapter).items(rules) if self.own_kit else rules

    def starter(self, language: str) -> Mapping[str, str]:
        return self.own_kit.starter if self.own_kit else kits.starter(language, self.rules)

    def kit(self, language: str, handout: Handout) -> Mapping[str, str | bytes]:
        return self.own_kit.handed_out() if self.own_kit else kits.kit(language, self.rules, handout)

    def driver(self, language: str) -> Driver:
        driver = self.own_kit.driver if self.own_kit else runner.driver(language)
        return replace(driver, starter=self.starter(language))

    def examine(self, job: Job[SevenPokerDeck]) -> Examination:
        driver = self.driver(job.language.name)
        examine = partial(examination.examine, rules=self.rules, starter=driver.starter)
        found = forgiving_constants(job, driver, examine)
        return Naming(self.own_kit.adapter).examination(found) if self.own_kit else found

    def check_course(self, starter: Job[SevenPokerDeck]) -> None:
        if self.own_kit:
            try_skeleton(self.own_kit, starter, self.rules)

    def warm_up(self, seed: str) -> None:
        examination.warm_up(seed, self.rules)

    def needs_model(self) -> bool:
        return bool(self.own_kit)

    def rules_in_kit(self) -> SevenPokerRules | None:
        return replace(self.rules, own_kit=self.own_kit.in_students_kit()) if self.own_kit else None

    def transcript(self, deck: SevenPokerDeck) -> str:
        return transcript(play_series((game.plan(self.rules) for game in deck.games), self.rules))

    def replay(self, deck: SevenPokerDeck, job: Job[SevenPokerDeck]) -> Diff:
        played = examination.replay(deck, job, self.rules)
        return Naming(self.own_kit.adapter).narration(played) if self.own_kit else played

    def contest(self) -> Contest:
        return MoneyContest(self.rules)
