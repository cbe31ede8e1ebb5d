"""Makes a check of each case that ran, and explains those that failed."""

import re
import signal
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from textwrap import dedent
from typing import TYPE_CHECKING, NamedTuple

from grader.assignments.homework.limits import limit_met
from grader.assignments.homework.memory import NOT_CHECKED, MemoryCheck
from grader.assignments.unit_tests.building import Builds, Tests
from grader.assignments.unit_tests.rules import UnitTestDeck, UnitTestRules
from grader.assignments.unit_tests.running import Failure, UnitTestRun, UnitTestRunner
from grader.judging.assignment import Job, Stop
from grader.judging.checks import Check, wrong_in
from grader.judging.crashes import CrashLocator, with_crash
from grader.judging.examiner import Examiner, Replay
from grader.judging.reruns import JudgedCall
from grader.languages.base import Build, Crash, MemoryFault, Program
from grader.languages.frameworks import UnitTest, line_at
from grader.model.findings import Diff, Exhibit, Finding, Flag, Listing
from grader.model.messages import Message, joined, msg
from grader.sandbox.base import Ending, Limits

if TYPE_CHECKING:
    from grader.assignments.unit_tests.assignment import UnitTests

MOST_LINES = 40  # of any one text
MOST_NAMED = 20  # other cases that fail
LONGEST_SUMMARY = 240
NOT_BUILT = msg("Some tests were not built, and the compiler named no mistake. Grade this again.")


class ItemTest(NamedTuple):
    item: str
    test: UnitTest


@dataclass(frozen=True)
class _Detail:
    tests: Tests  # those that it was built with
    built: Job[UnitTestDeck] | Build
    run: UnitTestRun
    index: int  # among its test's cases
    fault: MemoryFault | None = None


class UnitTestExaminer(Examiner[UnitTestRules, ItemTest]):
    def __init__(self, assignment: "UnitTests", job: Job[UnitTestDeck]) -> None:
        super().__init__(assignment, job)
        self.assignment, self.suite = assignment, assignment.suite
        self._builds = Builds(assignment, self.cleanup)
        self._memory: dict[Tests, MemoryCheck] = {}
        self._locators: dict[Tests, CrashLocator] = {}
        self._judged: dict[tuple[ItemTest, int], Check] = {}

    def cases(self) -> Sequence[ItemTest]:
        return [ItemTest(item, test) for item, tests in self.assignment.tests_of.items() for test in tests]

    def judge(self, cases: Sequence[ItemTest]) -> Iterator[Check]:
        groups: dict[Tests, list[ItemTest]] = defaultdict(list)
        for case in cases:
            groups[self._builds.holding(self.job, *case)[0]].append(case)
        done = 0
        for group in groups.values():
            for check in self._checks(group):
                self._judged[check.case, check.detail.index] = check
                yield check
            if len(cases) > 1:
                self.job.progress(done := done + len(group), len(cases))

    def _checks(self, group: Sequence[ItemTest]) -> Iterator[Check]:
        """Of tests that one program holds. One that several checks name runs once."""
        tests, built = self._builds.holding(self.job, *group[0])
        if isinstance(built, Build):
            doubt = built.doubt and Flag("review", "tests_not_built", NOT_BUILT)
            for case in group:
                detail = _Detail(tests, built, UnitTestRun(case.test.name, has_started=False), 0)
                yield replace(self._check(case, detail), kind="build", doubt=doubt or None)
            return
        runs = self._runner(tests, built.program).run([case.test for case in group])
        memory = self._memory.setdefault(tests, MemoryCheck(built))
        passing = [case for case in group if any(run.passed for run in runs[case.test])]
        tidy = [case for case in passing if self.rules.checks[case.item].memory and memory.applies]
        again = {}
        if tidy and memory.program:
            again = self._runner(tests, memory.program, memory.limits).run([case.test for case in tidy])
        for case in group:
            for index, run in enumerate(runs[case.test]):
                check = self._check(case, _Detail(tests, built, run, index))
                if not (check.right and case in tidy):
                    yield check
                elif not again:
                    yield memory.unavailable(check)
                else:
                    errors = "".join(each.errors for each in again[case.test][index : index + 1])
                    fault = memory.fault(errors) or self._fault_in_tests(errors)
                    detail = replace(check.detail, fault=fault)
                    yield replace(check, right=False, kind=fault.place, detail=detail) if fault else check

    def _check(self, case: ItemTest, detail: _Detail) -> Check:
        return Check(
            case.item,
            detail.run.passed,
            case=case,
            situation=(case.test, detail.index),
            size=(self.suite.tests.index(case.test), detail.index),
            kind=detail.run.stop or (case.test if detail.run.has_started else None),
            detail=detail,
        )

    def _runner(self, tests: Tests, program: Program, limits: Limits | None = None) -> UnitTestRunner:
        self._builds.supply(program, tests)
        return UnitTestRunner(
            self.job.language.sandbox, self.suite.framework, program, limits or self.job.limits
        )

    def _fault_in_tests(self, errors: str) -> MemoryFault | None:
        """Such as a node that the test hands over and nothing frees, or a dangling pointer that it gets."""
        return self.job.language.read_memory_fault(errors, self.suite.files)

    def count_cases(self, planned: Sequence[ItemTest]) -> int:
        return len({(case.test, index) for case, index in self._judged})

    def explain(self, check: Check) -> Finding:
        finding = self._finding(check)
        wrong = [each for each in wrong_in(self._judged.values()) if each.item == check.item]
        first, *others = sorted(wrong, key=lambda each: each.size)
        if not others or first.size != check.size:
            return finding
        listed = Listing(
            msg("These fail too"), _excerpt("\n".join(each.detail.run.name for each in others), MOST_NAMED)
        )
        return Finding(finding.summary, (*finding.exhibits, listed), place=finding.place)

    def _finding(self, check: Check) -> Finding:
        detail: _Detail = check.detail
        run, test = detail.run, check.case.test
        if isinstance(detail.built, Build):
            return _not_built(detail.built)
        if check.kind == "unchecked":
            return Finding(NOT_CHECKED)
        shown: list[Exhibit] = [self._listing(test, run.failures)]
        if detail.fault:
            place = detail.fault.place
            is_own = place.file in self.job.sources
            where = "" if is_own else f"({place.file}:{place.line})"
            summary = joined(
                filter(None, (msg("In `{test}`:", test=run.name), detail.fault.message, where)), " "
            )
            return Finding(summary, tuple(shown), place=place if is_own else None)
        said = "\n\n".join(dict.fromkeys(failure.text for failure in run.failures if failure.text))
        if said and (run.stop or said != _brief(said)):
            label = msg("What {framework} says", framework=self.suite.framework.name)
            shown.append(Listing(label, _excerpt(said)))
        if run.printed.strip():
            shown.append(Listing(msg("What it printed"), _excerpt(run.printed)))
        crash = self._crash(check)
        if run.stop and run.errors.strip() and not crash:
            shown.append(Listing(msg("Standard error"), _excerpt(run.errors.strip())))
        return with_crash(
            Finding(self._summary(run, crash), tuple(shown)), crash if crash and crash.place else None
        )

    def _crash(self, check: Check) -> Crash | None:
        detail: _Detail = check.detail
        run = detail.run
        if not (run.stop and isinstance(detail.built, Job)) or run.met_a_limit:
            traces = (self.job.language.read_crash(each.trace, self.job.sources) for each in run.failures)
            return next(filter(None, traces), None)
        if run.stop[0] == "exit":
            return self.job.language.read_crash(run.errors, self.job.sources) if run.stop[1] else None

        locator = self._locators.setdefault(detail.tests, CrashLocator(detail.built))
        return locator.locate(run.errors, lambda program: self.rerun(check, program))

    def rerun(self, check: Check, program: Program) -> str:
        runner = self._runner(check.detail.tests, program, MemoryCheck(self.job).limits)
        return runner.rerun(check.case.test, check.detail.index)

    def run_again(self, checks: Sequence[Check]) -> Iterator[list[JudgedCall]]:
        """One case at a time, since a test's other cases may go the other way."""
        for check in checks:
            if isinstance(built := check.detail.built, Job):
                self.rerun(check, built.program)
                yield [JudgedCall(check, check.function)]

    def stop(self, check: Check) -> Stop:
        return Stop(check.case.test.name)

    def _summary(self, run: UnitTestRun, crash: Crash | None) -> Message:
        texts = (self.suite.framework.gist(failure.text) for failure in run.failures)
        said = _brief(next(filter(None, texts), ""))
        if run.stop:
            why = msg("It crashes: {cause}", cause=crash.cause) if crash else self._stopped(*run.stop)
            if run.has_started:
                return msg("`{test}` does not finish. {why}", test=run.name, why=why)
            return msg("The tests can't start, since your code stops them as it is loaded. {why}", why=why)
        if run.failures and not run.has_started:
            return msg("The tests can't load your code: {error}", error=said)
        if run.failures:
            return msg("`{test}` fails: {why}", test=run.name, why=said or "?")
        if run.skipped is not None:
            return msg(
                "`{test}` was skipped, which is no pass. {why}", test=run.name, why=_brief(run.skipped)
            )
        return msg("{framework} did not run `{test}`.", framework=self.suite.framework.name, test=run.name)

    def _stopped(self, ending: Ending, code: int) -> Message:
        if ending == "exit":
            return msg(
                "The program was ended with exit code {code}. Return, or throw an exception.", code=code
            )
        if ending == "signal":
            name = code in signal.valid_signals() and signal.strsignal(code)
            return msg("It crashes: {cause}", cause=name or f"signal {code}")
        return limit_met(ending, self.job.limits)

    def _listing(self, test: UnitTest, failures: Sequence[Failure]) -> Listing:
        """The test, with a mark on each line that failed."""
        first = line_at(self.suite.files[test.file], test.start)
        failed = {each.line for each in failures if each.file.removeprefix("./") in ("", test.file)}
        lines = list(enumerate(dedent(self.suite.source(test)).split("\n"), first))
        start = max(0, min(failed & dict(lines).keys(), default=first) - first - MOST_LINES + 5)
        text = "\n".join(
            f"{'>' if number in failed else ' '} {line}".rstrip() for number, line in lines[start:]
        )
        label = msg("The test, at {place}", place=f"{test.file}:{first + start}")
        return Listing(label, _excerpt(text))

    def deck(self, check: Check) -> UnitTestDeck:
        return UnitTestDeck(format=1, item=check.item, test=self.suite.label(check.case.test))

    def replay(self, deck: UnitTestDeck) -> Replay:
        cases = [ItemTest(deck.item, test) for test in self.assignment.tests_in(deck)]
        checks = list(self.judge(cases))
        passes = [msg("`{test}` passes.", test=check.detail.run.name) for check in checks]
        observed = [
            line if check.right else _on_one_line(self._finding(check))
            for check, line in zip(checks, passes, strict=True)
        ]
        label = msg("This test fails.") if wrong_in(checks) else msg("This test passes.")
        return Replay(Diff(label, joined(passes), joined(observed)), wrong_in(checks))


def _not_built(build: Build) -> Finding:
    errors = [each for each in build.log.diagnostics if each.severity == "error"]
    lines = (
        f"{each.place.file}:{each.place.line}: {each.text}" if each.place else each.text for each in errors
    )
    cause = _brief(errors[0].text) if errors else joined(filter(None, (build.doubt, *build.log.hints)), " ")
    summary = msg("These tests do not build with your code: {error}", error=cause)
    return Finding(
        summary, (Listing(msg("The compiler's errors"), _excerpt("\n".join(lines))),) if errors else ()
    )


def _on_one_line(finding: Finding) -> Message:
    place = finding.place
    return joined((finding.summary, f" ({place.file}:{place.line})" if place else ""), "")


def _brief(text: str) -> str:
    line = re.sub(r"(?<![:!]) *\n\s*", "; ", text.strip())
    line = " ".join(line.split())
    return line if len(line) <= LONGEST_SUMMARY else f"{line[:LONGEST_SUMMARY]}…"


def _excerpt(text: str, most: int = MOST_LINES) -> str:
    lines = text.split("\n")
    return "\n".join([*(line[:300] for line in lines[:most]), *(["[…]"] if len(lines) > most else [])])
