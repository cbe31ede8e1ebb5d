"""The console assignment, as the engine sees it."""

from collections.abc import Collection, Mapping, Sequence
from pathlib import Path
from typing import get_args

from msgspec.structs import replace

from grader.assignments.console.comparing import explained, pieces
from grader.assignments.console.handout import handout_page
from grader.assignments.console.judging import Judge, mismatch, screen
from grader.assignments.console.model import (
    ModelProgram,
    by_language,
    empty_program,
    expected_files,
    names_in,
    only_language,
    read_program,
)
from grader.assignments.console.rules import ConsoleCase, ConsoleRules
from grader.formats.yaml_files import did_you_mean
from grader.judging.assignment import Assignment, Files, Handout, Job, Rule
from grader.model.errors import UsageError
from grader.model.findings import Diff, Examination, Verdict
from grader.model.messages import Locale, msg, verbatim
from grader.model.result import BUILD_ITEM, PUBLIC_SEED


class Console(Assignment[ConsoleRules, ConsoleCase]):
    rules_type = ConsoleRules
    deck_type = ConsoleCase

    def __init__(self, rules: ConsoleRules) -> None:
        super().__init__(rules)
        if BUILD_ITEM in rules.checks:
            raise UsageError(f"{BUILD_ITEM} passes when a submission builds; give the check another id")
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
            items[item] = Rule(verbatim(item.rpartition(".")[2].replace("_", " ").capitalize()), rule)
        return items

    def starter(self, language: str) -> Mapping[str, str]:
        own = self.rules.starter and read_program(self.rules.starter, language)
        return own or empty_program(language, self._files[language])

    def kit(self, language: str, handout: Handout) -> Mapping[str, str]:
        trials = self._answered(self._trials(PUBLIC_SEED, ()), None)
        pages = {
            f"HANDOUT.{locale}.md": handout_page(self.rules, self._files[language], handout, trials, locale)
            for locale in get_args(Locale)
        }
        return {**pages, **self.starter(language)}

    def examine(self, job: Job[ConsoleCase]) -> Examination:
        trials = self._answered(self._trials(job.seed, job.decks), job)
        verdicts: dict[str, Verdict] = {}
        for item in self.rules.checks:
            own = [trial for trial in trials if trial.item == item]
            verdicts[item] = Judge(job, self.rules.matching(item)).verdict(own)
            job.progress(len(verdicts), len(self.rules.checks))
        return Examination(sum(verdict.checked for verdict in verdicts.values()), verdicts)

    def transcript(self, deck: ConsoleCase) -> str:
        (trial,) = self._answered([replace(deck, output=None) if self.rules.model else deck], None)
        return screen(trial, trial.output or "")

    def replay(self, deck: ConsoleCase, job: Job[ConsoleCase]) -> Diff:
        return Judge(job, self.rules.matching(deck.item)).replay(self._answered([deck], job)[0])

    def course_files(self) -> tuple[Path, ...]:
        return tuple(path for path in (self.rules.model, self.rules.starter) if path)

    def check_course(self, starter: Job[ConsoleCase]) -> None:
        trials = self._answered(self._trials(starter.seed, starter.decks), starter)
        for item in self.rules.checks:
            how = self.rules.matching(item)
            # Printing nothing can be what one item asks for, but not what they all do.
            scope = [each for each in trials if each.item == item or how.mode in ("exact", "tokens")]
            if not any(pieces("".join(each.output or ""), how) for each in scope):
                raise UsageError(
                    f"no expected output of {item} holds anything to compare by {how.mode}, "
                    "so a program that prints nothing would pass"
                )
        if self.rules.model:
            self._check_model(ModelProgram(self.rules.model, starter), trials)

    def named_decks(self) -> Mapping[str, ConsoleCase]:
        trials = self.rules.trials(PUBLIC_SEED)
        return {
            f"{item}/{number}": trial
            for item in self.rules.checks
            for number, trial in enumerate((each for each in trials if each.item == item), 1)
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
        return self.rules.with_trials(self._answered(self._trials(seed, decks), None))

    def _trials(self, seed: str, decks: Sequence[ConsoleCase]) -> list[ConsoleCase]:
        for deck in decks:
            if deck.item not in (*self.rules.checks, *self.rules.withheld):
                fix = did_you_mean(deck.item, self.rules.checks)
                raise UsageError(f"a deck's `item` must name a check, not `{deck.item}`; {fix}")
        try:
            return [*self.rules.trials(seed), *(deck for deck in decks if deck.item in self.rules.checks)]
        except ValueError as error:
            raise UsageError(f"a case can't be generated: {error}") from error

    def _answered(self, stated: Sequence[ConsoleCase], job: Job[ConsoleCase] | None) -> list[ConsoleCase]:
        """With the rubric's `rand` and the model's output, where a trial states none."""
        trials = [replace(trial, rand=trial.rand or self.rules.rand) for trial in stated]
        if not (open_trials := [trial for trial in trials if trial.output is None]):
            return trials
        if self.rules.model is None:
            raise UsageError("this rubric has no model program, so a case must state its `output`")
        answers = iter(ModelProgram(self.rules.model, job).answers(open_trials))
        return [replace(trial, output=next(answers)) if trial.output is None else trial for trial in trials]

    def _check_model(self, model: ModelProgram, trials: Sequence[ConsoleCase]) -> None:
        """A second run, with other numbers after the script: right programs differ in how they use those."""
        varied = [replace(trial, rand=f"{trial.rand} 0") for trial in trials]
        for trial, answer in zip(trials, model.answers(varied), strict=True):
            if why := mismatch(trial, answer, self.rules.matching(trial.item)):
                causes = "a stated `output` is wrong, or the model draws a random number that `rand` lacks"
                raise model.fault(trial, f"{why.say()} Either {causes}.")
