"""What the examiners of `console` and `functions` share, whose cases the model answers."""

from collections.abc import Callable, Sequence
from functools import cached_property
from typing import Any, Generic, TypeVar

from grader.assignments.homework.memory import MemoryCheck
from grader.assignments.homework.model import Model
from grader.judging.assignment import Assignment, Job, RulesT
from grader.judging.checks import Check
from grader.judging.examiner import CaseT, Examiner
from grader.model.messages import Message, joined, msg

LONGEST_REPLAY = 20_000

ModelT = TypeVar("ModelT", bound=Model)


class CaseExaminer(Examiner[RulesT, CaseT], Generic[RulesT, CaseT, ModelT]):
    model_type: Callable[[Any, Job[Any]], ModelT]

    def __init__(self, assignment: Assignment[RulesT, Any], job: Job[Any]) -> None:
        super().__init__(assignment, job)
        self.assignment, self.memory = assignment, MemoryCheck(job)
        self.judged = 0

    @cached_property
    def model(self) -> ModelT:
        return self.model_type(self.assignment, self.job)

    @cached_property
    def model_runner(self) -> Any:
        """The model is built only when a case is met that the rubric lacks."""
        return self.cleanup.enter_context(self.model.runner())

    def count_cases(self, planned: Sequence[CaseT]) -> int:
        return self.judged

    def replay_label(self, check: Check) -> Message:
        if check.right:
            return msg("This case passes.")
        found, crash = self.explain(check), self.crash(check)
        place = crash.place if crash else found.place
        where = f"({place.file}:{place.line})" if place else ""
        return msg("This case fails. {why}", why=joined(filter(None, (found.summary, where)), " "))
