"""The console assignment, as the engine sees it."""

import dataclasses
from collections.abc import Collection, Mapping, Sequence
from pathlib import Path

from msgspec.structs import replace

from grader.assignments.console.comparing import explained, mismatch, pieces, screen
from grader.assignments.console.examiner import ConsoleExaminer, example
from grader.assignments.console.model import (
    ModelProgram,
    empty_program,
    expected_files,
    names_in,
    only_language,
    read_program,
)
from grader.assignments.console.rules import ConsoleCase, ConsoleRules, PlannedCase
from grader.formats.yaml_files import did_you_mean
from grader.judging.assignment import Files, Handout, Job, Rule
from grader.judging.checked import CheckedAssignment
from grader.languages.registry import by_language
from grader.model.errors import UsageError, cause_of
from grader.model.messages import Locale, msg, verbatim
from grader.model.result import BUILD_ITEM, PUBLIC_SEED


class Console(CheckedAssignment[ConsoleRules, ConsoleCase]):
    rules_type = ConsoleRules
    deck_type = ConsoleCase

    def __init__(self, rules: ConsoleRules) -> None:
        super().__init__(rules)
        if BUILD_ITEM in rules.checks:
            raise UsageError(
                msg(
                    "{item} passes when a submission builds; give the check another id",
                    item=BUILD_ITEM,
                )
            )
        own = [*names_in(rules.starter), *names_in(rules.model)]
        self._files = expected_files(rules.files, first=by_language(own))

    def files(self) -> Mapping[str, Files]:
        return self._files

    def items(self) -> Mapping[str, Rule]:
        items = {}
        for item, check in self.rules.checks.items():
            rule = explained(self.rules.matching(item))
            if about := check.about.strip():
                rule = msg("{about} {rule}", about=about, rule=rule)
            title = item.rpartition(".")[2].replace("_", " ").capitalize()
            items[item] = Rule(verbatim(title), rule, proof="any")
        return items

    def starter(self, language: str) -> Mapping[str, str]:
        own = self.rules.starter and read_program(self.rules.starter, language)
        return own or empty_program(language, self._files[language])

    def handout_page(self, language: str, handout: Handout, locale: Locale) -> str:
        first = {deck.item: deck for deck in reversed(self._decks(PUBLIC_SEED, (), None))}
        return self.kit_writer.render(
            f"handout.{locale}.md",
            locale=locale,
            handout=handout,
            handed_in=self._files[language].required,
            items=self.items(),
            examples={item: list(example(deck)) for item, deck in first.items()},
        )

    def examiner(self, job: Job[ConsoleCase]) -> ConsoleExaminer:
        return ConsoleExaminer(self, job)

    def transcript(self, deck: ConsoleCase) -> str:
        (deck,) = self.answered([replace(deck, output=None) if self.rules.model else deck], None)
        return screen(deck, deck.output or "")

    def course_files(self) -> tuple[Path, ...]:
        return tuple(path for path in (self.rules.model, self.rules.starter) if path)

    def check_course(self, starter: Job[ConsoleCase]) -> None:
        cases = self._decks(starter.seed, starter.decks, starter)
        for item in self.rules.checks:
            how = self.rules.matching(item)
            # Printing nothing can be what one item asks for, but not what they all do.
            scope = [each for each in cases if each.item == item or how.mode in ("exact", "tokens")]
            if not any(pieces("".join(each.output or ""), how) for each in scope):
                raise UsageError(
                    msg(
                        "no expected output of {item} holds anything to compare by {mode}, so a program that "
                        "prints nothing would pass",
                        item=item,
                        mode=how.mode,
                    )
                )
        if self.rules.model:
            self._check_model(ModelProgram(self.rules.model, starter), cases)

    def named_decks(self) -> Mapping[str, ConsoleCase]:
        cases = [case.deck for case in self.rules.cases(PUBLIC_SEED)]
        return {
            f"{item}/{number}": deck
            for item in self.rules.checks
            for number, deck in enumerate((each for each in cases if each.item == item), 1)
        }

    def model_in(self, languages: Collection[str]) -> Path | None:
        if self.rules.model is None or (language := only_language(self.rules.model)) not in languages:
            return None
        files = self._files[language]
        fits = files.any_name or set(files.required) <= set(names_in(self.rules.model))
        return self.rules.model if fits else None

    def public_rules(self, shown: Collection[str]) -> ConsoleRules | None:
        checks = {item: check for item, check in self.rules.checks.items() if item in shown}
        withheld = tuple(item for item in self.rules.checks if item not in shown)
        return replace(self.rules, checks=checks, withheld=withheld) if withheld else None

    def portable_rules(self, seed: str, decks: Sequence[ConsoleCase]) -> ConsoleRules:
        return self.rules.with_cases(self._decks(seed, decks, None))

    def answered_cases(
        self, seed: str, decks: Sequence[ConsoleCase], job: Job[ConsoleCase] | None
    ) -> list[PlannedCase]:
        """The rubric's cases and the decks, each with its expected output."""
        for deck in decks:
            if deck.item not in (*self.rules.checks, *self.rules.withheld):
                fix = did_you_mean(deck.item, self.rules.checks)
                raise UsageError(
                    msg("a deck's `item` must name a check, not `{item}`; {fix}", item=deck.item, fix=fix)
                )
        try:
            cases = [*self.rules.cases(seed), *(PlannedCase(d) for d in decks if d.item in self.rules.checks)]
        except ValueError as error:
            raise UsageError(msg("a case can't be generated: {error}", error=cause_of(error))) from error
        answered = self.answered([case.deck for case in cases], job)
        return [dataclasses.replace(case, deck=deck) for case, deck in zip(cases, answered, strict=True)]

    def _decks(
        self, seed: str, decks: Sequence[ConsoleCase], job: Job[ConsoleCase] | None
    ) -> list[ConsoleCase]:
        return [case.deck for case in self.answered_cases(seed, decks, job)]

    def answered(self, stated: Sequence[ConsoleCase], job: Job[ConsoleCase] | None) -> list[ConsoleCase]:
        """With the rubric's `rand` and the model's output, where a case states none."""
        cases = list(map(self.rules.with_rand, stated))
        if not (unanswered := [deck for deck in cases if deck.output is None]):
            return cases
        if self.rules.model is None:
            raise UsageError(msg("this rubric has no model program, so a case must state its `output`"))
        answers = iter(ModelProgram(self.rules.model, job).answers(unanswered))
        return [replace(deck, output=next(answers)) if deck.output is None else deck for deck in cases]

    def _check_model(self, model: ModelProgram, cases: Sequence[ConsoleCase]) -> None:
        """A second run, with other numbers after the script: right programs differ in how they use those."""
        varied = [replace(deck, rand=f"{deck.rand} 0") for deck in cases]
        for deck, answer in zip(cases, model.answers(varied), strict=True):
            if why := mismatch(deck, answer, self.rules.matching(deck.item)):
                causes = "a stated `output` is wrong, or the model draws a random number that `rand` lacks"
                raise model.fault(deck, f"{why.say()} Either {causes}.")
