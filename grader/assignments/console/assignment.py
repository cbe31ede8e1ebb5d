"""The console assignment, as the engine sees it."""

import dataclasses
from collections.abc import Mapping, Sequence

from msgspec.structs import replace

from grader.assignments.console.comparing import explained, mismatch, pieces, screen
from grader.assignments.console.examiner import ConsoleExaminer, example
from grader.assignments.console.model import ModelProgram
from grader.assignments.console.rules import ConsoleCase, ConsoleRules, PlannedCase
from grader.assignments.homework.assignment import Example, Homework
from grader.formats.yaml_files import did_you_mean
from grader.judging.assignment import Job
from grader.model.errors import UsageError, cause_of
from grader.model.messages import Message, msg
from grader.model.result import PUBLIC_SEED


class Console(Homework[ConsoleRules, ConsoleCase]):
    rules_type = ConsoleRules
    deck_type = ConsoleCase
    is_whole_program = True

    def asked(self, item: str) -> Message:
        return explained(self.rules.matching(item))

    def examples(self) -> Mapping[str, Example]:
        first = {deck.item: deck for deck in reversed(self._decks(PUBLIC_SEED, (), None))}
        return {item: list(example(deck)) for item, deck in first.items()}

    def examiner(self, job: Job[ConsoleCase]) -> ConsoleExaminer:
        return ConsoleExaminer(self, job)

    def transcript(self, deck: ConsoleCase) -> str:
        (deck,) = self.answered([replace(deck, output=None) if self.rules.model else deck], None)
        return screen(deck, deck.output or "")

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
            self._check_model(ModelProgram(self.rules.model, self, starter), cases)

    def named_decks(self) -> Mapping[str, ConsoleCase]:
        cases = [case.deck for case in self.rules.cases(PUBLIC_SEED)]
        return {
            f"{item}/{number}": deck
            for item in self.rules.checks
            for number, deck in enumerate((each for each in cases if each.item == item), 1)
        }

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
        answers = iter(ModelProgram(self.rules.model, self, job).answers(unanswered))
        return [replace(deck, output=next(answers)) if deck.output is None else deck for deck in cases]

    def _check_model(self, model: ModelProgram, cases: Sequence[ConsoleCase]) -> None:
        """A second run, with other numbers after the script: right programs differ in how they use those."""
        varied = [replace(deck, rand=f"{deck.rand} 0") for deck in cases]
        for deck, answer in zip(cases, model.answers(varied), strict=True):
            if why := mismatch(deck, answer, self.rules.matching(deck.item)):
                causes = "a stated `output` is wrong, or the model draws a random number that `rand` lacks"
                raise model.fault(deck, f"{why.say()} Either {causes}.")
