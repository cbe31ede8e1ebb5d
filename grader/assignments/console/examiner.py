"""Sets a program's runs against the expected outputs, and explains a case that fails."""

import re
import shlex
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cached_property
from typing import TYPE_CHECKING

from msgspec import structs

from grader.assignments.console.comparing import first_difference, mismatch, screen
from grader.assignments.console.model import ModelProgram
from grader.assignments.console.rules import ConsoleCase, ConsoleRules, PlannedCase
from grader.assignments.console.running import CaseRunner, ProgramRun, crashed
from grader.assignments.homework.templates import smaller_choices
from grader.judging.assignment import Job
from grader.judging.checks import Blocked, Check, Evidence
from grader.judging.examiner import Examiner, Replay
from grader.judging.misconceptions import Pattern
from grader.model.errors import UsageError
from grader.model.findings import Diff, Exhibit, Finding, Listing
from grader.model.messages import Message, msg

if TYPE_CHECKING:
    from grader.assignments.console.assignment import Console

MOST_SHOWN = 6000  # characters of any one text
LONGEST_REPLAY, LONGEST_EXAMPLE = 20_000, 2000
_BLANK_SIGNS = str.maketrans(" \t", "·→")


class ConsoleExaminer(Examiner[ConsoleRules, PlannedCase]):
    """A check's `detail` is the run. Its `expected` and `observed` are the outputs, as one text each."""

    shrink_budget, shrink_batch = 30, 1

    def __init__(self, assignment: "Console", job: Job[ConsoleCase]) -> None:
        super().__init__(assignment, job)
        self.assignment = assignment

    def cases(self) -> Sequence[PlannedCase]:
        planned = self.assignment.answered_cases(self.job.seed, self.job.decks, self.job)
        return sorted(planned, key=lambda case: case.size)

    def judge(self, cases: Sequence[PlannedCase]) -> Iterator[Evidence]:
        ran_away: set[str] = set()
        for done, case in enumerate(cases, 1):
            # The item is lost, and waiting for the same limit again would show nothing new.
            if case.deck.item not in ran_away and (check := self._check(case)):
                yield check
                if check.kind == "limit":
                    ran_away.add(check.item)
                    yield Blocked(check.item)
            if len(cases) > 1:
                self.job.progress(done, len(cases))

    def _check(self, case: PlannedCase) -> Check | None:
        """None for a simpler case that the model can't answer."""
        if case.deck.output is None:
            model, runner = self._model
            try:
                case = replace(case, deck=structs.replace(case.deck, output=model.answer(runner, case.deck)))
            except UsageError:
                return None
        deck, job = case.deck, self.job
        run = CaseRunner(job.language, job.sources, job.program, job.limits).run(deck)
        kind = "limit" if run.met_a_limit else "crash" if run.fault else "output"
        return Check(
            deck.item,
            right=self._fault(deck, run) is None,
            case=case,
            expected="".join(deck.output or ""),
            observed="".join(run.output),
            situation=case.template or deck.case(),
            size=case.size,
            kind=kind,
            crash_report=run.errors if kind == "crash" else None,
            detail=run,
        )

    @cached_property
    def _model(self) -> tuple[ModelProgram, CaseRunner]:
        assert self.rules.model, "only a generated case lacks its output, and that needs a model"
        model = ModelProgram(self.rules.model, self.assignment, self.job)
        return model, self.cleanup.enter_context(model.runner())

    def _fault(self, deck: ConsoleCase, run: ProgramRun) -> Message | None:
        return run.fault or mismatch(deck, run.output, self.rules.matching(deck.item))

    def attribute(self, evidence: list[Evidence]) -> list[Evidence]:
        self._runs = sum(isinstance(each, Check) for each in evidence)
        return evidence

    def count_cases(self, planned: Sequence[PlannedCase]) -> int:
        return self._runs

    def misconceptions(self, wrong: Sequence[Check]) -> Iterable[Pattern]:
        return known_mistakes(self.items)

    def simpler(self, check: Check) -> Iterator[PlannedCase]:
        """Only a template says which other inputs are valid, so a stated case stays as it is."""
        case: PlannedCase = check.case
        if case.template is None or check.kind == "limit":
            return
        for choices in smaller_choices(case.choices):
            with suppress(ValueError):  # such as a range that has become empty
                other = PlannedCase.drawn(check.item, case.template, choices)
                if other.size < case.size:
                    yield replace(other, deck=self.rules.with_rand(other.deck))

    def explain(self, check: Check) -> Finding:
        deck, run, crash = check.case.deck, check.detail, self.crash(check)
        exhibits = [*_inputs(deck), self._diff(_output_label(deck), deck, run)]
        if not crash and run.errors.strip() and deck.dialogue is None:
            exhibits.append(Listing(msg("Standard error"), _excerpt(run.errors)))
        summary = crashed(crash.cause) if crash else self._fault(deck, run)
        assert summary
        return Finding(summary, tuple(exhibits))

    def deck(self, check: Check) -> ConsoleCase | None:
        deck: ConsoleCase = check.case.deck
        return deck if len(deck.on_one_line()) <= LONGEST_REPLAY else None

    def replay(self, deck: ConsoleCase) -> Replay:
        (answered,) = self.assignment.answered([deck], self.job)
        check = self._check(PlannedCase(answered))
        assert check
        why = self._fault(answered, check.detail)
        label = msg("This case fails. {why}", why=why) if why else msg("This case passes.")
        return Replay(self._diff(label, answered, check.detail), [check] if why else [])

    def _diff(self, label: Message, deck: ConsoleCase, run: ProgramRun) -> Diff:
        texts = [screen(deck, output) for output in (deck.output or "", run.output)]
        same = first_difference(*texts)
        texts = [_excerpt(text, same) for text in texts]
        if self.rules.matching(deck.item).mode == "exact":
            texts = [re.sub(r"(?m)[ \t]+$", lambda end: end[0].translate(_BLANK_SIGNS), t) for t in texts]
        return Diff(label, *texts)


def known_mistakes(items: Iterable[str]) -> Iterator[Pattern]:
    """Those that any console program can make."""

    def shown_by(message: Message, test: Callable[[str, str], bool]) -> Pattern:
        def fits(check: Check) -> bool | None:
            return (
                None
                if check.right
                else check.kind == "output" and test(str(check.expected), str(check.observed))
            )

        return Pattern(tuple(items), message, fits)

    yield shown_by(msg("The program prints nothing."), lambda wanted, found: not found.strip())
    yield shown_by(
        msg("Only spaces or line breaks differ."),
        lambda wanted, found: wanted != found and "".join(wanted.split()) == "".join(found.split()),
    )
    yield shown_by(
        msg("Only upper and lower case differ."),
        lambda wanted, found: wanted != found and wanted.casefold().split() == found.casefold().split(),
    )


def example(deck: ConsoleCase) -> Iterator[tuple[Message, str]]:
    """Labelled texts for the handout, unless the case is too long to read."""
    shown = screen(deck, deck.output or "")
    if len(deck.input + shown) > LONGEST_EXAMPLE:
        return
    if deck.arguments:
        yield msg("Command-line arguments"), shlex.join(deck.arguments)
    if deck.input:
        yield msg("Standard input"), deck.input
    yield msg("Expected output") if deck.dialogue is None else _output_label(deck), shown


def _output_label(deck: ConsoleCase) -> Message:
    return msg("What it printed") if deck.dialogue is None else msg("The dialogue, with typed lines in « »")


def _inputs(deck: ConsoleCase) -> Iterator[Exhibit]:
    if deck.about:
        yield Listing(msg("What this case tries"), deck.about)
    if deck.arguments:
        yield Listing(msg("Command-line arguments"), _excerpt(shlex.join(deck.arguments)))
    if deck.rand:
        yield Listing(msg("Random numbers (2/6 is outcome 2 of 0 to 5)"), _excerpt(deck.rand))
    if deck.input:
        yield Listing(msg("Standard input"), _excerpt(deck.input))


def _excerpt(text: str, around: int = 0) -> str:
    start = max(0, around - MOST_SHOWN // 2) if around > MOST_SHOWN - 500 else 0
    end = start + MOST_SHOWN
    return "[…]" * bool(start) + text[start:end] + "[…]\n" * (end < len(text))
