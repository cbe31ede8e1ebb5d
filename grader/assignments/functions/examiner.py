"""Sets the values that a program's functions give against those that the cases expect."""

import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import TYPE_CHECKING

from grader.assignments.functions import explain
from grader.assignments.functions.cases import CallCase
from grader.assignments.functions.generating import PlannedCase
from grader.assignments.functions.mistakes import known_mistakes
from grader.assignments.functions.model import ModelFunctions, with_results, without_procedures
from grader.assignments.functions.rules import FunctionRules
from grader.assignments.functions.running import CallRunner, CaseRun
from grader.assignments.homework.examiner import LONGEST_REPLAY, CaseExaminer
from grader.assignments.homework.memory import NOT_CHECKED
from grader.assignments.homework.templates import smaller_choices
from grader.judging.assignment import Job, Stop
from grader.judging.checks import Check
from grader.judging.examiner import Replay
from grader.judging.misconceptions import Pattern
from grader.judging.reruns import JudgedCall
from grader.languages.base import MemoryFault, Program
from grader.model.errors import UsageError
from grader.model.findings import Finding, Flag, Listing
from grader.model.messages import msg

if TYPE_CHECKING:
    from grader.assignments.functions.assignment import Functions

MOST_LIMITS_IN_SHRINKING = 2
MOST_REMEMBERED = 20_000


class FunctionsExaminer(CaseExaminer[FunctionRules, PlannedCase, ModelFunctions]):
    """A check is one case. Its `detail` is the run, and the index of its wrong step or its memory fault."""

    assignment: "Functions"
    model_type = ModelFunctions
    shrink_budget, shrink_batch = 400, 20

    def __init__(self, assignment: "Functions", job: Job[CallCase]) -> None:
        super().__init__(assignment, job)
        if job.program.reserves_address_space:  # and so is slow to start
            self.shrink_batch = 50
        self._limits_in_shrinking = 0
        self._working: set[str] = set()

    def cases(self) -> Sequence[PlannedCase]:
        planned = self.assignment.answered_cases(self.job.seed, self.job.decks, self.job)
        return sorted(planned, key=lambda case: case.size)

    def judge(self, cases: Sequence[PlannedCase]) -> list[Check]:
        is_shrinking = not all(case.deck.is_answered for case in cases)
        cases = self._answered(cases) if is_shrinking else cases
        runs = self._runner(self.job.program).run(cases)
        self.judged += len(runs)
        self._limits_in_shrinking += is_shrinking and any(run.met_a_limit for run in runs.values())
        self.job.progress(self.judged, self.judged)
        return self._with_memory_faults([self._check(cases[index], run) for index, run in runs.items()])

    def _check(self, case: PlannedCase, run: CaseRun) -> Check:
        steps, at = case.deck.steps, explain.first_wrong(case.deck, run, self.rules)
        called = [step.function for step in steps[: None if at is None else at + 1] if step.function]
        check = Check(
            case.deck.item,
            right=at is None,
            case=case,
            expected=tuple(step.expected for step in steps),
            function=called[-1] if called else "",
            situation=case.situation,
            size=case.size,
            detail=(run, at),
        )
        if at is None:
            self._working.update(called)
        else:
            answer = run.answers[at]
            check.question = steps[at], answer
            check.kind = answer.kind, answer.value[0] if answer.kind == "raised" else None
            if answer.kind in ("raised", "signal") or (answer.kind == "exit" and answer.value):
                check.crash_report = answer.report
            if answer.kind == "missing" and self._seems_defined(answer.report):
                check.doubt = Flag(
                    "review",
                    "not_bound",
                    msg(
                        "`{name}` seems to be defined, but the grader could not call it.", name=answer.report
                    ),
                )
        return check

    def _seems_defined(self, name: str) -> bool:
        """By a second reading of C and C++, since a macro can hide a function from the binding's."""
        language, definition = self.job.language, rf"\b{re.escape(name)}\s*\([^;{{}}()]*\)[\w\s]*\{{"
        codes = map(language.syntax.code_only, self.job.sources.values())
        return language.binds_calls and any(re.search(definition, code) for code in codes)

    def _with_memory_faults(self, checks: list[Check]) -> list[Check]:
        tried = [check for check in checks if check.right and self.rules.checks_memory(check.item)]
        if not (tried and self.memory.applies):
            return checks
        if self.memory.program is None:
            return [self.memory.unavailable(check) if check in tried else check for check in checks]
        for index, run in self._runner(self.memory.program).run([check.case for check in tried]).items():
            if fault := self.memory.fault(_report(run)):
                check = tried[index]
                check.right, check.kind, check.detail = False, "memory", (check.detail[0], fault)
                check.function = ""  # any call may be at fault, so shrinking need keep none
        return checks

    def _runner(self, program: Program, **env: str) -> CallRunner:
        job, is_sanitized = self.job, program is not self.job.program
        files = self.assignment.files()[job.language.name].required
        limits = self.memory.limits if is_sanitized else job.limits
        hidden = self.assignment.hidden_items
        return CallRunner(self.rules, job.language, program, files, limits, hidden, is_sanitized, env)

    def _answered(self, cases: Sequence[PlannedCase]) -> list[PlannedCase]:
        """Less those that the model can't answer. Classmates' failures shrink alike, so answers are kept."""
        known = self.assignment.further_answers
        if len(known) > MOST_REMEMBERED:
            known.clear()
        if new := [case for case in cases if not case.deck.is_answered and _key(case) not in known]:
            # Each is a situation of its own, so that none is left out for the sake of another.
            for index, run in self.model_runner.run([replace(c, situation=c.deck.call) for c in new]).items():
                known[_key(new[index])] = None
                with suppress(UsageError):
                    known[_key(new[index])] = self.model.answer(new[index].deck, run)
        returning = with_results([case.deck for case in self.cases()])
        return [
            case if case.deck.is_answered else replace(case, deck=without_procedures(deck, returning))
            for case in cases
            if (deck := case.deck if case.deck.is_answered else known.get(_key(case)))
        ]

    def misconceptions(self, wrong: Sequence[Check]) -> Iterable[Pattern]:
        return known_mistakes(
            self.items, wrong, self._working, self.job.language.name in ("python", "javascript")
        )

    def simpler(self, check: Check) -> Iterator[PlannedCase]:
        """Only a template or a generator says which other calls are valid, so a stated case stays."""
        case: PlannedCase = check.case
        if case.recipe is None or check.doubt or self._limits_in_shrinking >= MOST_LIMITS_IN_SHRINKING:
            return
        if check.question and (check.question[1].loading or check.question[1].kind == "missing"):
            return
        size, seen = case.size, set()
        for choices in smaller_choices(case.choices, case.repeats):
            with suppress(ValueError):  # such as a range that has become empty
                other = PlannedCase.drawn(check.item, case.deck.about, case.situation, case.recipe, choices)
                if other.size < size and other.deck.call not in seen:
                    seen.add(other.deck.call)
                    yield other

    def rerun(self, check: Check, program: Program) -> str:
        """The exception is left uncaught, so that a debugging build shows where it was thrown."""
        env = {"DECKGRADER_UNCAUGHT": str(check.detail[1])} if check.question else {}
        return _report(self._runner(program, **env).run([check.case])[0])

    def stop(self, check: Check) -> Stop | None:
        if not (check.question and check.function) or check.question[1].loading:
            return None
        called = [step.function for step in check.case.deck.steps[: check.detail[1] + 1]]
        return Stop(check.function, called.count(check.function) - 1)

    def run_again(self, checks: Sequence[Check]) -> Iterator[list[JudgedCall]]:
        """An object keeps what a case's earlier calls did to it."""
        return ([call._replace(alone=False) for call in calls] for calls in super().run_again(checks))

    def explain(self, check: Check) -> Finding:
        deck, (run, wrong) = check.case.deck, check.detail
        if isinstance(wrong, MemoryFault):
            calls = explain.clipped("\n".join(step.source for step in deck.steps), explain.MOST_SHOWN)
            return Finding(wrong.message, (Listing(msg("The calls, in order"), calls),), place=wrong.place)
        if wrong is None:
            return Finding(NOT_CHECKED)
        step, answer = check.question
        summary = explain.summary(step, answer, self.crash(check), self.rules, deck.item, self.job.limits)
        return Finding(summary, tuple(explain.exhibits(deck, run, wrong)))

    def deck(self, check: Check) -> CallCase | None:
        deck: CallCase = check.case.deck
        return deck if len(deck.call) <= LONGEST_REPLAY else None

    def replay(self, deck: CallCase) -> Replay:
        (answered,) = self.assignment.answered([deck], self.job)
        (check,) = self.judge([PlannedCase(answered)])
        label, (run, wrong) = self.replay_label(check), check.detail
        diff = explain.diff(label, answered.steps, run, wrong if isinstance(wrong, int) else None)
        return Replay(diff, [] if check.right else [check])


def _key(case: PlannedCase) -> tuple[str, str, str]:
    return case.deck.item, case.deck.about, case.deck.call


def _report(run: CaseRun) -> str:
    return run.after or (run.answers[-1].report if run.answers else "")
