"""Sets a program's runs against what the cases expect."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cache
from typing import TYPE_CHECKING

from msgspec import structs

from grader.assignments.console import explain
from grader.assignments.console.cases import ConsoleCase, PlannedCase, whole
from grader.assignments.console.comparing import Mismatch, mismatch
from grader.assignments.console.mistakes import known_mistakes
from grader.assignments.console.model import ModelProgram
from grader.assignments.console.rules import ConsoleRules
from grader.assignments.console.running import CaseRunner, ProgramRun, crashed
from grader.assignments.homework.examiner import LONGEST_REPLAY, CaseExaminer
from grader.assignments.homework.memory import NOT_CHECKED
from grader.assignments.homework.templates import smaller_choices
from grader.judging.assignment import Job
from grader.judging.checks import Check, Evidence
from grader.judging.examiner import Replay
from grader.judging.misconceptions import Pattern
from grader.languages.base import MemoryFault, Program
from grader.model.errors import UsageError
from grader.model.findings import Finding, Listing
from grader.model.messages import msg

if TYPE_CHECKING:
    from grader.assignments.console.assignment import Console

# An item's cases stop when this many more of them have met a limit than have passed.
MOST_RUNAWAYS = 2
MOST_REMEMBERED = 2000
NEVER_SHOWN = (1 << 62,)
SHRINK_RUNS, SHRINK_RUNS_IF_SLOW_TO_START = 150, 40
# Other ways of reading can't tell whether the last line has its end, so no run is spent on asking.
_SEES_LINE_ENDS = re.compile(r"getc|gets|\.get\(|\.eof\(|feof|%c|%\[|read|stdin")


class ConsoleExaminer(CaseExaminer[ConsoleRules, PlannedCase, ModelProgram]):
    """A check's `detail` is the run and what is wrong with it. `expected` and `observed` are the outputs."""

    assignment: "Console"
    model_type = ModelProgram
    shrink_batch = 1

    def __init__(self, assignment: "Console", job: Job[ConsoleCase]) -> None:
        super().__init__(assignment, job)
        self.shrink_budget = (
            SHRINK_RUNS_IF_SLOW_TO_START if job.program.reserves_address_space else SHRINK_RUNS
        )

    def cases(self) -> Sequence[PlannedCase]:
        planned = self.assignment.answered_cases(self.job.seed, self.job.decks, self.job)
        return sorted(planned, key=lambda case: case.size)

    def judge(self, cases: Sequence[PlannedCase]) -> Iterator[Evidence]:
        cases = [answered for case in cases if (answered := self._answered(case))]
        runaways: Counter[str] = Counter()
        last: dict[tuple[str, str | None], Check] = {}  # that met a limit: by situation, and for None by item
        quick = self._runner(self.job.program).run_quickly([case.deck for case in cases])
        for done, case in enumerate(cases, 1):
            item = case.deck.item
            if (item, case.situation) in last:
                pass  # which is lost, and waiting for the same limit again would show nothing new
            elif runaways[item] >= MOST_RUNAWAYS:
                last[item, case.situation] = replace(
                    last[item, None], situation=case.situation, size=NEVER_SHOWN
                )
                yield last[item, case.situation]
            else:
                yield (check := self._check(case, quick.get(done - 1)))
                runaways[item] += (check.kind == "limit") - check.right
                if check.kind == "limit":
                    last[item, case.situation] = last[item, None] = check
            if len(cases) > 1:
                self.job.progress(done, len(cases))

    def _answered(self, case: PlannedCase) -> PlannedCase | None:
        """None for a new case that the model can't answer. Failures shrink alike, so answers are kept."""
        if not case.is_open:
            return case
        known, deck = self.assignment.further_answers, self.rules.with_rand(case.deck)
        if len(known) > MOST_REMEMBERED:
            known.clear()
        if (key := deck.on_one_line()) not in known:
            runner = self.model_runner
            known[key] = None
            with suppress(UsageError):
                known[key] = self.model.answer(runner, deck)
        answer = known[key]
        return replace(case, deck=answer, is_open=False) if answer else None

    def _check(self, case: PlannedCase, run: ProgramRun | None = None) -> Check:
        deck = case.deck
        self.judged += 1
        run = run or self._run(deck, self.job.program)
        wrong = mismatch(deck, run, self.rules.matching(deck.item))
        check = Check(
            deck.item,
            right=wrong is None,
            case=case,
            expected=whole(deck.output),
            observed=whole(run.output),
            situation=case.situation,
            size=case.size,
            kind=wrong and wrong.kind,
            crash_report=run.errors if wrong and wrong.kind == "crash" else None,
            detail=(run, wrong),
        )
        if wrong or not (self.rules.checks_memory(deck.item) and self.memory.applies):
            return check
        if self.memory.program is None:
            return self.memory.unavailable(check)
        fault = self.memory.fault(self._run(deck, self.memory.program).errors)
        return replace(check, right=False, kind="memory", detail=(run, fault)) if fault else check

    def _run(self, deck: ConsoleCase, program: Program) -> ProgramRun:
        return self._runner(program).run(deck)

    def _runner(self, program: Program) -> CaseRunner:
        limits = self.memory.limits if program is not self.job.program else self.job.limits
        return CaseRunner(self.job.language, self.job.sources, program, limits)

    def misconceptions(self, wrong: Sequence[Check]) -> Iterable[Pattern]:
        @cache
        def passes_with_line_end(check: Check) -> bool:
            if not check.case.deck.lacks_line_end or check.kind in ("memory", "unchecked"):
                return False
            if check.kind == "output" and not any(map(_SEES_LINE_ENDS.search, self.job.sources.values())):
                return False
            deck = structs.replace(check.case.deck, line_end=True)
            return not mismatch(deck, self._run(deck, self.job.program), self.rules.matching(deck.item))

        return known_mistakes(self.items, passes_with_line_end)

    def simpler(self, check: Check) -> Iterator[PlannedCase]:
        """Only a template says which other inputs are valid, so a stated case stays as it is."""
        case: PlannedCase = check.case
        if case.template is None or check.kind in ("limit", "unchecked"):
            return
        size = case.size
        for choices in smaller_choices(case.choices, case.repeats):
            with suppress(ValueError):  # such as a range that has become empty
                other = PlannedCase.drawn(check.item, case.situation, case.template, choices)
                if other.size < size:
                    yield other

    def rerun(self, check: Check, program: Program) -> str:
        return self._run(check.case.deck, program).errors

    def explain(self, check: Check) -> Finding:
        deck, (run, wrong), crash = check.case.deck, check.detail, self.crash(check)
        exhibits = list(explain.inputs(deck, self.rules.rand))
        if not isinstance(wrong, Mismatch):
            if isinstance(wrong, MemoryFault):
                return Finding(wrong.message, tuple(exhibits), place=wrong.place)
            return Finding(NOT_CHECKED)
        exhibits += explain.outputs(deck, run, wrong, self.rules.matching(deck.item))
        compared = wrong.kind == "stderr" and isinstance(deck.stderr, str)
        if run.errors.strip() and deck.dialogue is None and not (crash or compared):
            exhibits.append(Listing(msg("Standard error"), explain.excerpt(run.errors)))
        return Finding(crashed(crash.cause) if crash else wrong.why, tuple(exhibits))

    def deck(self, check: Check) -> ConsoleCase | None:
        deck: ConsoleCase = check.case.deck
        return deck if len(deck.on_one_line()) <= LONGEST_REPLAY else None

    def replay(self, deck: ConsoleCase) -> Replay:
        (answered,) = self.assignment.answered([deck], self.job)
        check = self._check(PlannedCase(answered))
        label = self.replay_label(check)
        texts = (explain.transcript(answered, run) for run in (None, check.detail[0]))
        return Replay(
            explain.diff(label, self.rules.matching(deck.item), *texts), [] if check.right else [check]
        )
