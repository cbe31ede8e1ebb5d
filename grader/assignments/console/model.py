"""What the model does with each case."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

from msgspec.structs import replace

from grader.assignments.console.cases import ConsoleCase, as_text
from grader.assignments.console.rules import ConsoleRules
from grader.assignments.console.running import CaseRunner, ProgramRun
from grader.assignments.homework.model import Model
from grader.judging.assignment import Assignment, Job
from grader.model.errors import UsageError
from grader.model.messages import Message, joined, msg


def is_open(deck: ConsoleCase, rules: ConsoleRules) -> bool:
    """Whether the case leaves anything to the model."""
    unstated = ("output", *rules.also_compared(deck.item))
    return any(getattr(deck, key) is None for key in unstated) or len(deck.writes) > len(deck.expected_files)


class ModelProgram(Model):
    def __init__(self, assignment: Assignment[ConsoleRules, Any], job: Job[Any] | None) -> None:
        assert assignment.rules.model
        super().__init__(assignment.rules.model, assignment, job)
        self.rules = assignment.rules

    def answers(self, cases: Sequence[ConsoleCase]) -> list[ConsoleCase]:
        def work_out() -> list[ConsoleCase]:
            with self.runner() as runner:
                return [self.answer(runner, deck) for deck in cases]

        also = [self.rules.also_compared(deck.item) for deck in cases]
        return self.remembered([cases, also], work_out, list[ConsoleCase])

    @contextmanager
    def runner(self) -> Iterator[CaseRunner]:
        with self.built() as (language, program):
            yield CaseRunner(language, self.sources, program, self.limits)

    def answer(self, runner: CaseRunner, deck: ConsoleCase) -> ConsoleCase:
        """The case with what it left open filled in."""
        run = self.run(runner, deck)
        found = {"output": run.output, "exit_code": run.exit_code, "stderr": run.errors}
        keys = ("output", *self.rules.also_compared(deck.item))
        answers = {key: found[key] for key in keys if getattr(deck, key) is None}
        return replace(deck, writes=deck.expected_files or dict(run.written) or (), **answers)

    def run(self, runner: CaseRunner, deck: ConsoleCase) -> ProgramRun:
        run = runner.run(deck)
        if run.fault:
            place = run.crash and run.crash.place
            raise self.fault(deck, joined([run.fault, f" ({place.file}:{place.line})" if place else ""], ""))
        if deck.dialogue is not None and len(run.output) <= len(deck.dialogue):
            line = repr(deck.dialogue[len(run.output) - 1])
            raise self.fault(deck, msg("It ends before {line} is typed.", line=line))
        return run

    def fault(self, deck: ConsoleCase, cause: Message) -> UsageError:
        given = as_text(deck.input) or list(deck.dialogue or deck.arguments) or ""
        return self.failing(deck.item, deck.about, repr(given)[:120], cause)
