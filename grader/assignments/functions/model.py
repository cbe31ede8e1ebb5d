"""What the model answers to each case."""

from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from grader.assignments.functions import explain
from grader.assignments.functions.cases import RAISES, CallCase, Step
from grader.assignments.functions.generating import PlannedCase
from grader.assignments.functions.running import CallRunner, CaseRun
from grader.assignments.functions.values import Opaque, parts, written
from grader.assignments.functions.wire import Answer
from grader.assignments.homework.model import Model
from grader.judging.assignment import Job
from grader.model.errors import UsageError
from grader.model.messages import Message, joined, msg

if TYPE_CHECKING:
    from grader.assignments.functions.assignment import Functions


class ModelFunctions(Model):
    def __init__(self, assignment: "Functions", job: Job[Any] | None) -> None:
        assert assignment.rules.model
        super().__init__(assignment.rules.model, assignment, job)
        self.rules, self._driver = assignment.rules, assignment.driver(self.language)

    @contextmanager
    def runner(self) -> Iterator[CallRunner]:
        with self.built(self._driver) as (language, program):
            files = [name for name in self.sources if name not in self._driver.files]
            yield CallRunner(self.rules, language, program, files, self.limits)

    def answers(self, decks: Sequence[CallCase]) -> list[CallCase]:
        """With the value of every expression."""

        def work_out() -> list[CallCase]:
            with self.runner() as runner:
                runs = runner.run(list(map(PlannedCase, decks)))
            # A case is left out only after one that fails.
            return [self.answer(deck, runs[index]) for index, deck in enumerate(decks)]

        terms = [self.rules.terms(deck.item) for deck in decks]
        return self.remembered([decks, terms, self._driver.files], work_out, list[CallCase])

    def answer(self, deck: CallCase, run: CaseRun) -> CallCase:
        """Raises `UsageError` if the model gives none."""
        pairs = zip(deck.steps, run.answers, strict=False)
        steps = [replace(step, expected=self._expected(deck, step, answer)) for step, answer in pairs]
        return CallCase.of(deck.item, steps, deck.about)

    def _expected(self, deck: CallCase, step: Step, answer: Answer) -> str:
        if explain.is_listed(answer, self.rules.terms(deck.item)):
            return RAISES
        if answer.kind != "value":
            raise self.fault(deck, step, answer)
        opaque = next((each for each in parts(answer.value) if isinstance(each, Opaque)), None)
        if opaque and step is deck.steps[-1]:
            cause = msg(
                "It gives {value}, which can't be compared. Put it in a variable, and end the case with "
                "calls or fields that give plain values.",
                value=written(opaque),
            )
            raise self._failing(deck, cause)
        return written(answer.value) if step.is_expression and not opaque else ""

    def fault(self, deck: CallCase, step: Step, answer: Answer) -> UsageError:
        crash = self._languages[0].read_crash(answer.report, self.sources)
        told: list[Message | str] = [explain.summary(step, answer, crash, self.rules, deck.item, self.limits)]
        if crash and crash.place:
            told.append(f"({crash.place.file}:{crash.place.line})")
        if answer.kind == "raised" and not (answer.loading or step.expected):
            told.append(msg("If that is meant, add raises: [{name}] to the check.", name=answer.value[0]))
        return self._failing(deck, joined(told, " "))

    def _failing(self, deck: CallCase, cause: Message) -> UsageError:
        given = explain.clipped("; ".join(step.source for step in deck.steps))
        return self.failing(deck.item, "", given, cause)


def with_results(decks: Sequence[CallCase]) -> set[str]:
    """The functions that are seen to return something."""
    return {
        step.function for deck in decks for step in deck.steps if step.expected not in ("", "None", RAISES)
    }


def without_procedures(deck: CallCase, functions: Collection[str]) -> CallCase:
    """What a call such as `stack.push(1)` returns is the student's to choose, unless it ends the case."""
    *first, last = deck.steps
    free = (
        Step(step.source) if step.expected == "None" and step.function not in {"", *functions} else step
        for step in first
    )
    kept = CallCase.of(deck.item, [*free, last], deck.about)
    return kept if kept.is_answered else deck
