"""Seven Poker as the engine sees it: its files, items, kit, driver and examiner."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from typing import get_args

from grader.assignments.seven_poker import items, real_main, runner
from grader.assignments.seven_poker.cases.schedule import games_for
from grader.assignments.seven_poker.decks import SevenPokerDeck
from grader.assignments.seven_poker.examiner import PokerExaminer
from grader.assignments.seven_poker.judge.header import forgiving_constants
from grader.assignments.seven_poker.lookup import cpp_lookup, python_lookup
from grader.assignments.seven_poker.output.reading import OutputReader
from grader.assignments.seven_poker.own_kit.files import KitFiles, SevenPokerRules
from grader.assignments.seven_poker.own_kit.naming import Naming
from grader.assignments.seven_poker.own_kit.trial import try_skeleton
from grader.assignments.seven_poker.tournament import MoneyContest
from grader.judging.assignment import Contest, CourseProgram, Files, Handout, Job, Rule
from grader.judging.checked_assignment import CheckedAssignment
from grader.judging.kits import section_title, with_terms
from grader.languages.base import Driver
from grader.model.errors import UsageError
from grader.model.findings import Diff, Examination
from grader.model.messages import Locale, msg
from reference.cards import parse_cards
from reference.seven_poker.game import Plan, play, play_series
from reference.seven_poker.transcript import transcript

_SAMPLE_HANDS = (
    "D4 C9 SA H10 C2 D9 H4",
    "H2 H3 D7 C8 DK S5 C6",
    "S2 S7 HQ DQ SJ C5 CK",
    "C3 D6 HJ S8 D2 H7 S10",
)


class SevenPoker(CheckedAssignment[SevenPokerRules, SevenPokerDeck]):
    rubric_name = "seven_poker"
    rules_type = SevenPokerRules
    deck_type = SevenPokerDeck

    @cached_property
    def own_kit(self) -> KitFiles | None:
        return KitFiles(self.rules.own_kit, self.rules.ace_low_straight) if self.rules.own_kit else None

    def files(self) -> Mapping[str, Files]:
        if stated := self.rules.own_kit:
            return {"cpp": Files((stated.skeleton,), (stated.header,))}
        return {"cpp": Files(("poker.cpp",), ("poker.h",)), "python": Files(("poker.py",))}

    def items(self) -> Mapping[str, Rule]:
        rules = items.items(self.rules)
        return Naming(self.own_kit.adapter).items(rules) if self.own_kit else rules

    def starter(self, language: str) -> Mapping[str, str]:
        return self.own_kit.starter if self.own_kit else super().starter(language)

    def kit(self, language: str, handout: Handout) -> Mapping[str, str | bytes]:
        if not self.own_kit:
            return super().kit(language, handout)
        # The course's own handout can't know the rubric's deadline and penalties.
        terms = {
            f"SCORING.{each}.md": with_terms(f"# {handout.title}", handout, each) for each in get_args(Locale)
        }
        return {**(terms if handout.terms else {}), **self.own_kit.handed_out()}

    def template_values(self) -> Mapping[str, object]:
        return {
            "cpp_lookup": cpp_lookup,
            "python_lookup": python_lookup,
            "sample_output": self._sample_output,
            "by_section": _by_section,
        }

    def driver(self, language: str) -> Driver:
        driver = self.own_kit.driver if self.own_kit else runner.driver(language, self.rules.ace_low_straight)
        return replace(driver, starter=self.starter(language))

    def course_program(self, language: str) -> CourseProgram | None:
        return (
            self.own_kit.course_program
            if self.own_kit
            else real_main.course_program(self.kit_writer, language)
        )

    def play_real(self, deck: SevenPokerDeck, job: Job[SevenPokerDeck]) -> Diff:
        if len(deck.series()) > 1 or (self.own_kit and len(deck.games) > 1):
            raise UsageError(msg("the real program can't play all the games of this deck in one run"))
        if not self.own_kit:
            return real_main.play_real(deck.games, job, self.rules, self.kit_writer)
        if not (program := self.own_kit.course_program):
            return super().play_real(deck, job)
        return real_main.play_own_kit(deck.games[0], job, self.rules, program.driver)

    def examiner(self, job: Job[SevenPokerDeck]) -> PokerExaminer:
        examiner = PokerExaminer(self, job)
        if self.own_kit:
            examiner.own_names = Naming(self.own_kit.adapter).of_seats
        return examiner

    def examine(self, job: Job[SevenPokerDeck]) -> Examination:
        def changed_constants() -> str:
            one_game = games_for(job.seed, self.rules)[-1][:1]
            return runner.DriverRunner(job, self.rules).run([one_game]).changed_constants

        job = replace(job, language=job.language.running_in(runner.FirstRunCache(inner=job.language.sandbox)))
        found = forgiving_constants(job, self.driver(job.language.name), super().examine, changed_constants)
        return Naming(self.own_kit.adapter).examination(found) if self.own_kit else found

    def replay_all(self, decks: Sequence[SevenPokerDeck], job: Job[SevenPokerDeck]) -> list[Diff]:
        played = super().replay_all(decks, job)
        return list(map(Naming(self.own_kit.adapter).narration, played)) if self.own_kit else played

    def check_course(self, starter: Job[SevenPokerDeck]) -> None:
        if self.own_kit:
            try_skeleton(self.own_kit, starter, self.rules)

    def warm_up(self, seed: str) -> None:
        from grader.assignments.seven_poker.bulk.proofs import prepare

        games_for(seed, self.rules)
        OutputReader(self.rules)
        prepare(self.rules)

    def needs_model(self) -> bool:
        return bool(self.own_kit)

    def rules_in_kit(self) -> SevenPokerRules | None:
        return replace(self.rules, own_kit=self.own_kit.in_students_kit()) if self.own_kit else None

    def transcript(self, deck: SevenPokerDeck) -> str:
        plans = ([game.plan(self.rules) for game in series] for series in deck.series())
        return "".join(transcript(play_series(series, self.rules)) for series in plans)

    def contest(self) -> Contest:
        return MoneyContest(self.rules)

    def _sample_output(self) -> str:
        game = play(Plan(hands=tuple(map(parse_cards, _SAMPLE_HANDS))), self.rules)
        return "\n".join(line for line in transcript([game]).splitlines() if not line.startswith("#"))


def _by_section(points: Mapping[str, float], locale: Locale) -> dict[str, dict[str, float]]:
    sections: dict[str, dict[str, float]] = defaultdict(dict)
    for item, worth in points.items():
        sections[section_title(item, locale)][item] = worth
    return sections
