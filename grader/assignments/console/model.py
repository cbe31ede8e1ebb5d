"""The model's outputs."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from grader.assignments.console.rules import ConsoleCase, Output
from grader.assignments.console.running import CaseRunner
from grader.assignments.homework.model import Model
from grader.model.errors import UsageError
from grader.model.messages import msg


class ModelProgram(Model):
    def answers(self, cases: Sequence[ConsoleCase]) -> list[Output]:
        def work_out() -> list[Output]:
            with self.runner() as runner:
                return [self.answer(runner, deck) for deck in cases]

        return self.remembered(cases, work_out, list[Output])

    @contextmanager
    def runner(self) -> Iterator[CaseRunner]:
        with self.built() as (language, program):
            yield CaseRunner(language, self.sources, program, self.limits)

    def answer(self, runner: CaseRunner, deck: ConsoleCase) -> Output:
        run = runner.run(deck)
        if run.fault:
            place = run.crash and run.crash.place
            where = f" ({place.file}:{place.line})" if place else ""
            raise self.fault(deck, f"{run.fault.say()}{where}")
        if deck.dialogue is not None and len(run.output) <= len(deck.dialogue):
            raise self.fault(deck, f"It ends before {deck.dialogue[len(run.output) - 1]!r} is typed.")
        return run.output

    def fault(self, deck: ConsoleCase, cause: str) -> UsageError:
        given = repr(deck.input if deck.dialogue is None else list(deck.dialogue))
        case = f"a case of {deck.item}" if deck.item else "the case"
        return UsageError(
            msg(
                "the model {name} fails on {case}, with input {given}: {cause}",
                name=self.path.name,
                case=case,
                given=given[:120],
                cause=cause,
            )
        )
