"""The console assignment, as the engine sees it."""

import dataclasses
from collections.abc import Mapping, Sequence
from pathlib import Path

from msgspec.structs import replace

from grader.assignments.console import explain
from grader.assignments.console.case_search import ConsoleSearch
from grader.assignments.console.cases import ConsoleCase, PlannedCase, whole
from grader.assignments.console.comparing import explained, mismatch, pieces
from grader.assignments.console.examiner import ConsoleExaminer
from grader.assignments.console.model import ModelProgram, is_open
from grader.assignments.console.rules import ConsoleRules, Matching
from grader.assignments.homework.assignment import Example, Homework
from grader.judging.assignment import Job, RulesError
from grader.judging.case_search import Survivor
from grader.model.errors import UsageError, cause_of
from grader.model.messages import Message, joined, msg
from grader.model.result import PUBLIC_SEED


class Console(Homework[ConsoleRules, ConsoleCase]):
    rules_type = ConsoleRules
    deck_type = ConsoleCase
    is_whole_program = True

    def __init__(self, rules: ConsoleRules) -> None:
        super().__init__(rules)
        self._answered: dict[str, list[PlannedCase]] = {}
        # The model's answers to cases that the rubric lacks, by the case. None where it has no answer.
        self.further_answers: dict[str, ConsoleCase | None] = {}

    def asked(self, item: str) -> Message:
        cases, also = self.rules.checks[item].stated(), self.rules.also_compared(item)
        told = [explained(self.rules.matching(item))]
        if any(case.writes for case in cases):
            told.append(msg("The files that it writes are compared in the same way."))
        if "exit_code" in also or any(case.exit_code is not None for case in cases):
            told.append(msg("The exit code counts."))
        if "stderr" in also or any(isinstance(case.stderr, str) for case in cases):
            told.append(msg("Standard error is compared in the same way."))
        elif any(case.stderr is not None for case in cases):
            told.append(msg("Whether it prints on standard error counts, but not what."))
        return joined(told, " ")

    def examples(self) -> Mapping[str, Example]:
        first = {case.deck.item: case.deck for case in reversed(self.answered_cases(PUBLIC_SEED, (), None))}
        return {item: explain.example(deck, self.rules.matching(item)) for item, deck in first.items()}

    def examiner(self, job: Job[ConsoleCase]) -> ConsoleExaminer:
        return ConsoleExaminer(self, job)

    def case_search(self, survivor: Survivor, states_answers: bool) -> ConsoleSearch:
        return ConsoleSearch(self, survivor, states_answers)

    def transcript(self, deck: ConsoleCase) -> str:
        if self.rules.model:
            deck = replace(deck, output=None, writes=tuple(deck.writes))
        return explain.transcript(self.answered([deck], None)[0])

    def course_files(self) -> tuple[Path, ...]:
        named = list(super().course_files())
        for item, check in self.rules.checks.items():
            named += [path for case in check.stated() for path in case.paths]
            if check.folder:
                named.append(check.folder)
                if check.folder.exists():
                    self._check_folder(item)
        return tuple(named)

    def check_course(self, starter: Job[ConsoleCase]) -> None:
        super().check_course(starter)
        cases = [case.deck for case in self.answered_cases(starter.seed, starter.decks, starter)]
        for item in self.rules.checks:
            how = self.rules.matching(item)
            # Printing nothing can be what one item asks for, but not what they all do.
            scope = [each for each in cases if each.item == item or how.mode in ("exact", "tokens")]
            if not any(_asks_for_something(each, how) for each in scope):
                raise UsageError(
                    msg(
                        "no expected output of {item} holds anything to compare by {mode}, so a program that "
                        "prints nothing would pass",
                        item=item,
                        mode=how.mode,
                    )
                )
        if self.rules.model:
            self._check_model(ModelProgram(self, starter), cases)

    def named_decks(self) -> Mapping[str, ConsoleCase]:
        cases = [case.deck for case in self.rules.cases(PUBLIC_SEED)]
        return {
            f"{item}/{number}": deck
            for item in self.rules.checks
            for number, deck in enumerate((each for each in cases if each.item == item), 1)
        }

    def portable_rules(self, seed: str, decks: Sequence[ConsoleCase]) -> ConsoleRules:
        return self.rules.with_cases(self.answered_cases(seed, decks, None))

    def answered_cases(
        self, seed: str, decks: Sequence[ConsoleCase], job: Job[ConsoleCase] | None
    ) -> list[PlannedCase]:
        """The rubric's cases and the decks, each with all that it expects. A class shares them."""
        if (key := repr((seed, decks))) not in self._answered:
            cases = self._planned(seed, decks)
            answered = self.answered([case.deck for case in cases], job)
            self._answered[key] = [
                dataclasses.replace(case, deck=deck, is_open=False)
                for case, deck in zip(cases, answered, strict=True)
            ]
        return self._answered[key]

    def answered(self, stated: Sequence[ConsoleCase], job: Job[ConsoleCase] | None) -> list[ConsoleCase]:
        """With the rubric's `rand`, and the model's answers where a case states none."""
        cases = list(map(self.rules.with_rand, stated))
        if self.rules.model is None:
            if any(deck.case().needs_model for deck in cases):
                raise UsageError(msg("this rubric has no model program, so a case must state its `output`"))
            return cases
        unanswered = [deck for deck in cases if is_open(deck, self.rules)]
        answers = iter(ModelProgram(self, job).answers(unanswered) if unanswered else ())
        return [next(answers) if is_open(deck, self.rules) else deck for deck in cases]

    def _planned(self, seed: str, decks: Sequence[ConsoleCase]) -> list[PlannedCase]:
        self.require_checks(deck.item for deck in decks)
        own = [
            PlannedCase(deck, f"deck {n}") for n, deck in enumerate(decks) if deck.item in self.rules.checks
        ]
        try:
            return [*self.rules.cases(seed), *own]
        except ValueError as error:
            raise UsageError(msg("a case can't be generated: {error}", error=cause_of(error))) from error

    def _check_folder(self, item: str) -> None:
        check, keys = self.rules.checks[item], ("checks", item, "folder")
        if not (cases := list(check.in_folder())):
            problem = msg(
                "{folder} holds no {name}.in; name a folder of .in and .out files",
                folder=str(check.folder),
                name=check.match,
            )
            raise RulesError(problem, *keys)
        if self.rules.model is None and (alone := [case.about for case in cases if case.needs_model]):
            problem = msg("{file} has no .out beside it; add one, or name the `model`", file=alone[0])
            raise RulesError(problem, *keys)

    def _check_model(self, model: ModelProgram, cases: Sequence[ConsoleCase]) -> None:
        """A second run, with other numbers after the script: right programs differ in how they use those."""
        with model.runner() as runner:
            for deck in cases:
                run = model.run(runner, replace(deck, rand=f"{deck.rand} 0"))
                if wrong := mismatch(deck, run, self.rules.matching(deck.item)):
                    cause = msg(
                        "{why} Either a stated `output` is wrong, or the model draws a random number that "
                        "`rand` lacks.",
                        why=wrong.why,
                    )
                    raise model.fault(deck, cause)


def _asks_for_something(deck: ConsoleCase, how: Matching) -> bool:
    has_file = any(text is not None for text in deck.expected_files.values())
    return bool(pieces(whole(deck.output), how) or deck.exit_code or deck.stderr or has_file)
