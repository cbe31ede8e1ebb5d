"""The assignment of functions, as the engine sees it."""

import dataclasses
import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from functools import cached_property
from pathlib import Path

from msgspec.structs import replace

from grader.assignments.functions import explain
from grader.assignments.functions.case_search import CallSearch
from grader.assignments.functions.cases import RAISES, CallCase
from grader.assignments.functions.examiner import FunctionsExaminer
from grader.assignments.functions.generating import PlannedCase, generators_in, words_quoted_in
from grader.assignments.functions.model import ModelFunctions, with_results, without_procedures
from grader.assignments.functions.rules import CallSpec, FunctionRules
from grader.assignments.functions.running import seconds_for
from grader.assignments.functions.wire import request
from grader.assignments.homework.assignment import Example, Homework
from grader.assignments.homework.model import names_in, only_language, read_program
from grader.judging.assignment import Handout, Job, RulesError
from grader.judging.case_search import Survivor
from grader.languages.base import Driver
from grader.languages.registry import LANGUAGES, by_language, language_of
from grader.model.errors import UsageError, cause_of, did_you_mean
from grader.model.messages import Message, joined, msg
from grader.model.result import PUBLIC_SEED

MOST_EXAMPLES, LONGEST_EXAMPLE = 3, 1000
SETUP_IN_KIT = "setup"


class Functions(Homework[FunctionRules, CallCase]):
    rules_type = FunctionRules
    deck_type = CallCase

    def __init__(self, rules: FunctionRules) -> None:
        super().__init__(rules)
        self._answered: dict[str, list[PlannedCase]] = {}
        self._starters: dict[str, Mapping[str, str]] = {}
        # Answers to cases that the rubric lacks, by item, remark and calls. None where it has none.
        self.further_answers: dict[tuple[str, str, str], CallCase | None] = {}

    def asked(self, item: str) -> Message:
        terms = self.rules.terms(item)
        told = [msg("The values that the calls give are compared, not what they print.")]
        if terms.any_order:
            told.append(msg("A list may come in any order."))
        if terms.tolerance is not None:
            told.append(msg("A number may be off by {amount:g}.", amount=terms.tolerance))
        if terms.relative_tolerance is not None:
            told.append(msg("A number may be off by {share:g}%.", share=100 * terms.relative_tolerance))
        if terms.raises:
            told.append(msg("A call that must fail raises {names}.", names=" / ".join(terms.raises)))
        told.append(msg("Each case has {seconds:g} s.", seconds=seconds_for(self.rules, item, self.limits)))
        return joined(told, " ")

    def examples(self) -> Mapping[str, Example]:
        decks = [case.deck for case in self.answered_cases(PUBLIC_SEED, (), None)]
        examples = {}
        for item in self.rules.checks:
            own = [deck for deck in decks if deck.item == item and len(deck.call) <= LONGEST_EXAMPLE]
            between = "\n\n" if any(len(deck.steps) > 1 for deck in own[:MOST_EXAMPLES]) else "\n"
            if text := between.join(deck.call for deck in own[:MOST_EXAMPLES]):
                examples[item] = [(msg("Calls and their values, written as in Python"), text)]
        return examples

    def examiner(self, job: Job[CallCase]) -> FunctionsExaminer:
        return FunctionsExaminer(self, job)

    def case_search(self, survivor: Survivor, states_answers: bool) -> CallSearch:
        return CallSearch(self, survivor, states_answers)

    def driver(self, language: str) -> Driver:
        return LANGUAGES[language].evaluator(self._called, self._setup(language))

    def empty_starter(self, language: str) -> Mapping[str, str]:
        """The model's functions that the cases call, with nothing in them."""
        if language not in self._starters:
            files = dict(super().empty_starter(language))
            model = read_program(self.rules.model, language) if self.rules.model else {}
            if len(model) == len(files) == 1:
                model = dict(zip(files, model.values(), strict=True))
            if model and model.keys() <= files.keys():
                files |= LANGUAGES[language].stubs(model, self._called)
            self._starters[language] = files
        return self._starters[language]

    def kit(self, language: str, handout: Handout) -> Mapping[str, str | bytes]:
        """The setup lies beside the starter, and also where the kit's rubric looks for it."""
        files = {**super().kit(language, handout), **self._setup(language)}
        if self.rules.setup:
            folder = f"{SETUP_IN_KIT}/" * self.rules.setup.is_dir()
            files |= {
                folder + name: text for each in self.files() for name, text in self._setup(each).items()
            }
        return files

    def transcript(self, deck: CallCase) -> str:
        if self.rules.model:
            deck = CallCase.of(deck.item, (dataclasses.replace(step, expected="") for step in deck.steps))
        return self.answered([deck], None)[0].call + "\n"

    def course_files(self) -> tuple[Path, ...]:
        return (*super().course_files(), *filter(None, (self.rules.setup, self.rules.generators)))

    def model_in(self, languages: Collection[str]) -> Path | None:
        """A lone file is graded under the name that students give theirs, unless it is a whole program."""
        if self.rules.model is None or (language := only_language(self.rules.model)) not in languages:
            return None
        texts = list(read_program(self.rules.model, language).values())
        is_lone = len(texts) == len(self.files()[language].required) == 1
        if is_lone and not LANGUAGES[language].syntax.is_program(texts[0]):
            return self.rules.model
        return super().model_in(languages)

    def validate(self) -> None:
        rules = self.rules
        for name in self.rules.files:
            if name in names_in(rules.setup):
                problem = msg("{file} is both handed in and part of the `setup`; rename one", file=name)
                raise RulesError(problem, "rules", "setup")
        if rules.setup and not self._languages & by_language(names_in(rules.setup)).keys():
            example = f"setup{Path(rules.files[0]).suffix}"
            problem = msg(
                "`setup` holds no file in the students' language; name one like {file}", file=example
            )
            raise RulesError(problem, "rules", "setup")
        if rules.generators and not (
            rules.generators.is_file() and language_of(rules.generators.name) == "python"
        ):
            raise RulesError(msg("`generators` must name a Python file"), "rules", "generators")
        try:
            known = generators_in(rules.generators) if rules.generators else {}
        except ValueError as error:
            raise RulesError(cause_of(error), "rules", "generators") from error
        for item, number, spec in self._specs():
            try:
                self._check_spec(item, number, spec, known)
            except (ValueError, UsageError) as error:
                raise RulesError(cause_of(error), "rules", "checks", item, "calls", number) from error

    def check_course(self, starter: Job[CallCase]) -> None:
        super().check_course(starter)
        decks = [case.deck for case in self.answered_cases(starter.seed, starter.decks, starter)]
        if decks and all(step.expected in ("", "None") for deck in decks for step in deck.steps):
            raise UsageError(
                msg(
                    "no call gives a value, so functions that do nothing would pass; to compare what a "
                    'function changes, end the case with its variable, as in "xs = [2, 1]; sort(xs); xs"'
                )
            )
        if self.rules.model:
            # It must give what the rubric states, and again what it gave before.
            model = ModelFunctions(self, starter)
            with model.runner() as runner:
                runs = runner.run(list(map(PlannedCase, decks)))
            for index, run in runs.items():
                if (at := explain.first_wrong(deck := decks[index], run, self.rules)) is not None:
                    raise model.fault(deck, deck.steps[at], run.answers[at])

    def named_decks(self) -> Mapping[str, CallCase]:
        cases = [case.deck for case in self.rules.cases(PUBLIC_SEED)]
        return {
            f"{item}/{number}": replace(deck, about=deck.about or explain.clipped(deck.steps[-1].source))
            for item in self.rules.checks
            for number, deck in enumerate((each for each in cases if each.item == item), 1)
        }

    def portable_rules(self, seed: str, decks: Sequence[CallCase]) -> FunctionRules:
        return self.rules.with_cases(self.answered_cases(seed, decks, None))

    def rules_in_kit(self) -> FunctionRules | None:
        if (setup := self.rules.setup) is None:
            return None
        return replace(self.rules, setup=Path(SETUP_IN_KIT if setup.is_dir() else setup.name))

    def answered_cases(
        self, seed: str, decks: Sequence[CallCase], job: Job[CallCase] | None
    ) -> list[PlannedCase]:
        """The rubric's cases and the decks, each with the values that it expects. A class shares them."""
        if (key := repr((seed, decks))) not in self._answered:
            cases = self._planned(seed, decks)
            answered = self._with_answers([case.deck for case in cases], job, ())
            self._answered[key] = [
                dataclasses.replace(case, deck=deck) for case, deck in zip(cases, answered, strict=True)
            ]
        return self._answered[key]

    def answered(self, decks: Sequence[CallCase], job: Job[CallCase] | None) -> list[CallCase]:
        """For decks that are no part of the rubric."""
        for deck in decks:
            self._check_deck(deck)
        if all(deck.is_answered for deck in decks):
            return list(decks)
        known = self.answered_cases(job.seed if job else PUBLIC_SEED, (), job)
        return self._with_answers(decks, job, [case.deck for case in known])

    def _with_answers(
        self, decks: Sequence[CallCase], job: Job[CallCase] | None, others: Sequence[CallCase]
    ) -> list[CallCase]:
        unanswered = [deck for deck in decks if not deck.is_answered]
        given = ModelFunctions(self, job).answers(unanswered) if unanswered else []
        functions, answers = with_results([*decks, *given, *others]), iter(given)
        return [deck if deck.is_answered else without_procedures(next(answers), functions) for deck in decks]

    def _planned(self, seed: str, decks: Sequence[CallCase]) -> list[PlannedCase]:
        self.require_checks(deck.item for deck in decks)
        own = [
            PlannedCase(deck, f"deck {n}") for n, deck in enumerate(decks) if deck.item in self.rules.checks
        ]
        try:
            cases = [*self.rules.cases(seed), *own]
        except ValueError as error:
            raise UsageError(msg("a case can't be generated: {error}", error=cause_of(error))) from error
        for case in cases:
            self._check_deck(case.deck)
        return cases

    def _setup(self, language: str) -> dict[str, str]:
        return read_program(self.rules.setup, language) if self.rules.setup else {}

    @cached_property
    def _called(self) -> frozenset[str]:
        """The names that the cases use, and perhaps some more."""
        names = words_quoted_in(self.rules.generators) if self.rules.generators else set()
        for item, number, spec in self._specs():
            if spec.generate:
                names.update(re.findall(r"\w+", spec.call))
            else:
                steps = next(self.rules.drawn(item, number, spec, "")).deck.steps
                names.update(name for step in steps for name in step.names)
        return frozenset(names)

    @cached_property
    def _languages(self) -> set[str]:
        """Those that a case must run in."""
        return {*self.files(), *([only_language(self.rules.model)] if self.rules.model else ())}

    def _specs(self) -> Iterator[tuple[str, int, CallSpec]]:
        for item, check in self.rules.checks.items():
            yield from ((item, number, spec) for number, spec in enumerate(check.stated()))

    def _check_spec(self, item: str, number: int, spec: CallSpec, generators: Collection[str]) -> None:
        if spec.generator and not self.rules.generators:
            raise ValueError(msg("name the file that holds `{name}` under `generators`", name=spec.generator))
        if spec.generator and spec.generator not in generators:
            fix = did_you_mean(spec.generator, generators)
            raise ValueError(msg("there is no generator `{name}`; {fix}", name=spec.generator, fix=fix))
        case = next(self.rules.drawn(item, number, spec, PUBLIC_SEED))
        self._check_deck(case.deck, is_stated=False)

    def _check_deck(self, deck: CallCase, is_stated: bool = True) -> None:
        if not (deck.is_answered or self.rules.model):
            raise UsageError(msg("name the `model` under `rules`, or state the value, as in f(1) -> 2"))
        if not self.rules.terms(deck.item).raises and any(step.expected == RAISES for step in deck.steps):
            raise UsageError(msg("say which exceptions the check means, as in raises: [ValueError]"))
        if self._languages != {"python"}:
            try:
                request(deck.steps, as_source=False)
            except ValueError as error:
                raise UsageError(cause_of(error)) from None
        if is_stated and any(LANGUAGES[name].binds_calls for name in self._languages):
            unbound = {step.function for step in deck.steps} - {"", *self._called}
            if unbound:
                raise UsageError(msg("no check calls `{name}`, so a deck can't either", name=min(unbound)))
