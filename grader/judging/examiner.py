"""What an assignment knows of its own game. The framework calls these methods in the order written."""

from abc import ABC, abstractmethod
from collections.abc import Collection, Iterable, Mapping, Sequence
from contextlib import ExitStack
from copy import copy
from dataclasses import replace
from typing import Any, Generic, NamedTuple, TypeVar

from grader.judging.assignment import Assignment, Deck, Job, Rule, RulesT, Stop
from grader.judging.checks import Check, Evidence, wrong_in
from grader.judging.crashes import CrashLocator
from grader.judging.misconceptions import Mistake
from grader.judging.reruns import JudgedCall
from grader.languages.base import Crash, Program
from grader.model.findings import Diff, Examination, Exhibit, Finding, Flag, Verdict
from grader.model.messages import Message, msg

CaseT = TypeVar("CaseT")


class Replay(NamedTuple):
    diff: Diff
    wrong: Sequence[Check]  # each under the item that `attribute` would give it


class JudgedDiff(Diff, frozen=True):
    """A replay's two sides, and a line for each item that the deck fails. It is shown, and never stored."""

    failures: tuple[Message, ...] = ()


class Examiner(ABC, Generic[RulesT, CaseT]):
    """Runs and judges one built submission, and keeps whatever it learns about it on the way."""

    functions: Collection[str] = ()  # the values of `Check.function` that students know by those names
    tries_rulings = False  # whether a failed item is judged again under the other readings of its rulings
    shrink_budget = 60  # cases for each finding
    shrink_batch = 20  # of those, how many are run together; 1 if every case is a costly run
    rerun_budget = 30  # answers that are run again in the search for suspect lines

    def __init__(self, assignment: Assignment[RulesT, Any], job: Job[Any]) -> None:
        self.rules, self.job = assignment.rules, job
        self.items: Mapping[str, Rule] = assignment.items()
        self.cleanup = ExitStack()  # closed when the examination ends
        self._locator = CrashLocator(job)
        self._crashes: dict[Check, Crash | None] = {}

    def calibrate(self) -> Examination | None:
        """Learn how the program is to be run. Give the whole examination if it can't be."""
        return None

    @abstractmethod
    def cases(self) -> Sequence[CaseT]:
        """From `job.seed`, `job.thorough` and `job.decks`."""

    @abstractmethod
    def judge(self, cases: Sequence[CaseT]) -> Iterable[Evidence]:
        """Run the cases and judge each answer. It is called with `cases()`, and then with simpler ones."""

    def attribute(self, evidence: list[Evidence]) -> Iterable[Evidence]:
        """The evidence with each wrong answer under the item at fault. It may run more cases to find out."""
        return evidence

    def misconceptions(self, wrong: Sequence[Check]) -> Iterable[Mistake]:
        """The known mistakes, the likeliest first. It is called only if there are wrong answers."""
        return ()

    def retry(self, blocked: Collection[str]) -> Iterable[Evidence]:
        """Answers from states laid out for the blocked items. They can pass an item, but never fail it."""
        return ()

    def count_cases(self, planned: Sequence[CaseT]) -> int:
        """How many games or calls have run. It is asked before shrinking."""
        return len(planned)

    def needed_help(self, wrong: Sequence[Check]) -> bool:
        """Whether the driver repaired or survived something, so that the course's real main is tried."""
        return any(check.crash_report is not None for check in wrong)

    def flags(self, verdicts: Mapping[str, Verdict]) -> Iterable[Flag]:
        """The verdicts have no findings yet."""
        return ()

    def infer(self, wrong: Sequence[Check]) -> Iterable[Mistake]:
        """Mistakes to try on charged answers that no known one explains. Naming one changes no outcome."""
        return ()

    def simpler(self, check: Check) -> Iterable[CaseT]:
        """Cases that may fail in the same way with a smaller `size`, the most promising first."""
        return ()

    def same_failure(self, check: Check, other: Check) -> bool:
        """Whether `other`, met in a simpler case and not attributed, may be shown in place of `check`."""
        alike = (check.function, check.kind) == (other.function, other.kind)
        return alike and other.item in (check.item, check.origin)

    @abstractmethod
    def explain(self, check: Check) -> Finding:
        """Its summary and exhibits. The framework adds the mistake, the crash's place and the replay."""

    def deck(self, check: Check) -> Deck | None:
        """The deck that replays a wrong answer."""
        return check.case if isinstance(check.case, Deck) else None

    def rerun(self, check: Check, program: Program) -> str:
        """The crash report of the same case under a debugging build."""
        again = copy(self)
        again.job = replace(self.job, program=program)
        return next(filter(None, (each.crash_report for each in wrong_in(again.judge([check.case])))), "")

    def stop(self, check: Check) -> Stop | None:
        """The failing call of `rerun`. Without one, a debugger stops where the student's code begins."""
        return None

    def exhibits(self) -> Iterable[Exhibit]:
        """Shown whatever the score."""
        return ()

    def replay(self, deck: Any) -> Replay:
        """One deck, played after all the cases. By default a deck is a case."""
        checks = [each for each in self.judge([deck]) if isinstance(each, Check)]
        expected = (f"{c.question}: {c.observed if c.right else c.expected}\n" for c in checks)
        observed = (f"{c.question}: {c.observed}\n" for c in checks)
        diff = Diff(msg("Each call and its answer"), "".join(expected), "".join(observed))
        return Replay(diff, wrong_in(checks))

    # The next three serve the search for suspect lines, which has an examiner of its own.

    def cases_showing(self, wrong: Mapping[str, int]) -> Sequence[CaseT]:
        """Cases enough to fail these items again, each of which had so many wrong answers."""
        return self.cases()

    def right_answers(self, evidence: Sequence[Evidence], wrong: Sequence[Check]) -> Iterable[Check]:
        """Those that the wrong ones can be set against."""
        return (each for each in evidence if isinstance(each, Check) and each.right and each.case is not None)

    def run_again(self, checks: Sequence[Check]) -> Iterable[Sequence[JudgedCall]]:
        """Run the program, and give the calls in that run whose answers came out as before. Repeat."""
        for check in (check for check in checks if check.case is not None):
            wrong = [each for each in wrong_in(self.judge([check.case])) if each.function == check.function]
            yield [JudgedCall(check, check.function)] if check.right != bool(wrong) else []

    def failed_by(self, deck: Any) -> Collection[str]:
        """The items that one deck fails. With `tries_rulings`, it is asked before anything has run."""
        return {check.item for check in self.replay(deck).wrong}

    def crash(self, check: Check) -> Crash | None:
        """The cause and the place of a check's crash, for `explain`. It is not for overriding."""
        if check.crash_report is not None and check not in self._crashes:
            self._crashes[check] = self._locator.locate(check.crash_report, lambda p: self.rerun(check, p))
        return self._crashes.get(check)
