"""An assignment whose functions a driver calls one at a time, and the examiner for it."""

from abc import abstractmethod
from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import Any, ClassVar, NamedTuple

from msgspec.structs import replace

from grader.assignments.calls.caller import Caller, fault_summary
from grader.assignments.calls.trace import Call, Case
from grader.judging.assignment import Assignment, CourseProgram, DeckT, Job, RulesT, Stop
from grader.judging.checked_assignment import CheckedAssignment
from grader.judging.checks import Check
from grader.judging.examiner import CaseT, Examiner
from grader.languages.base import Driver, Program
from grader.languages.registry import LANGUAGES
from grader.model.errors import UsageError
from grader.model.findings import Finding, Flag, Verdict
from grader.model.messages import msg


class CalledAssignment(CheckedAssignment[RulesT, DeckT]):
    """Its `kit/driver/<language>/` holds the binding from commands to the student's functions."""

    # Files of the kit that grading uses too.
    course_names: ClassVar[tuple[str, ...]] = ()
    # What to type for one game with the kit's main, and text that it prints only once that is over.
    one_game: ClassVar[tuple[bytes, bytes] | None] = None

    def examiner(self, job: Job[DeckT]) -> Examiner[RulesT, Any]:
        """Not abstract, since a subclass may instead have its own `examine`, which calls `tally`."""
        raise UsageError(msg("this assignment has no `examiner`"))

    def driver(self, language: str) -> Driver:
        course = [name for name in self.kit_writer.names(language) if name in self.course_names]
        return Driver(
            bound=self.kit_writer.files(language, course) | self.kit_writer.files(f"driver/{language}"),
            shared=LANGUAGES[language].call_driver(),
            entry=LANGUAGES[language].call_entry,
            starter=self.starter(language),
        )

    def course_program(self, language: str) -> CourseProgram | None:
        if self.one_game is None:
            return None
        kind, starter, (typed, last_line) = LANGUAGES[language], self.starter(language), self.one_game
        sources = (name for name in self.kit_writer.names(language) if name.endswith(kind.syntax.suffixes))
        files = self.kit_writer.files(language, [name for name in sources if name not in starter])
        return CourseProgram(Driver(bound=files, entry=kind.main_file), last_line, typed)


class Called(NamedTuple):
    """The `detail` of a check."""

    call: Call
    commands: Case  # what the driver was given
    context: Any = None  # whatever else the assignment needs to describe it


class CallExaminer(Examiner[RulesT, CaseT]):
    """Runs cases through a `Caller`, and explains the calls that did not return."""

    tries_rulings = True

    def __init__(self, assignment: Assignment[RulesT, Any], job: Job[Any]) -> None:
        super().__init__(assignment, job)
        self.caller = Caller(job)
        self._places = {name: place for place, name in enumerate(self.items)}

    def check(self, rests_on: Collection[str], right: bool, called: Called, **fields: Any) -> Check:
        """It belongs to the last item that it rests on, and depends on the others."""
        item, fault = max(rests_on, key=self._places.__getitem__), called.call.fault
        return Check(
            item,
            right,
            depends_on=rests_on,
            kind=fault and fault.kind,
            crash_report=fault.report if fault else None,
            detail=called,
            **{"situation": called.commands.group, **fields},
        )

    def count_cases(self, planned: Sequence[CaseT]) -> int:
        return self.caller.cases_run

    def needed_help(self, wrong: Sequence[Check]) -> bool:
        """A program that never loads has a flag of its own."""
        return self.caller.has_loaded and super().needed_help(wrong)

    def flags(self, verdicts: Mapping[str, Verdict]) -> Iterable[Flag]:
        return self.caller.flags()

    def simpler(self, check: Check) -> Iterable[CaseT]:
        """Not for a hang, where each try would take a whole time limit."""
        return () if check.kind in ("hang", "wall") or not check.detail else self.smaller_cases(check)

    @abstractmethod
    def smaller_cases(self, check: Check) -> Iterable[CaseT]: ...

    def explain(self, check: Check) -> Finding:
        finding = self.describe(check)
        if check.crash_report is None:
            return finding
        crash = self.crash(check)
        return replace(finding, summary=fault_summary(check.detail.call, crash.cause if crash else None))

    @abstractmethod
    def describe(self, check: Check) -> Finding:
        """As `explain`, but the summary is replaced if the call did not return."""

    def rerun(self, check: Check, program: Program) -> str:
        return self.caller.debug_report(check.detail.commands, program)

    def stop(self, check: Check) -> Stop | None:
        if not isinstance(check.detail, Called):
            return None
        wrong = check.detail.call
        calls = [
            call for call in self.caller.run([check.detail.commands])[0] if call.function == wrong.function
        ]
        alike = (n for n, call in enumerate(calls) if (call.value, call.fault) == (wrong.value, wrong.fault))
        return Stop(wrong.function, next(alike, max(len(calls) - 1, 0)))
