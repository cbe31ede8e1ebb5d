"""Looks for a case that catches a mutant: among other draws of the templates, then among variations."""

import random
from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import chain, cycle, islice
from typing import TYPE_CHECKING, Any, Generic, Protocol, TypeVar

from grader.assignments.homework.variations import EdgeChance, Variation
from grader.judging.assignment import Deck
from grader.judging.case_search import Catch, Survivor
from grader.judging.checks import Check, wrong_in

if TYPE_CHECKING:
    from grader.assignments.homework.assignment import Homework

DRAWS_FOR_EACH_TRIED = 10  # since many repeat an earlier one
MOST_REFUSED = 5  # cases that the model fails too


class Planned(Protocol):
    @property
    def deck(self) -> Deck: ...
    @property
    def size(self) -> tuple[int, int]: ...


CaseT = TypeVar("CaseT", bound=Planned)


class CaseSearch(ABC, Generic[CaseT]):
    """The cases that it makes have no answers yet. The examiner asks the model, as it does in shrinking."""

    batch = 1  # cases that are run together
    budget = 40  # cases for each stage, and again for shrinking
    may_be_bold = True
    tries_stated = False  # the rubric's own cases have all been run

    def __init__(self, assignment: "Homework[Any, Any]", survivor: Survivor, states_answers: bool) -> None:
        """With `states_answers`, the rubric has no model under `rules`, so a new case must give its own."""
        self.assignment, self.survivor, self.states_answers = assignment, survivor, states_answers
        self.examiner = assignment.examiner(survivor.job)
        own = [case for case in self.examiner.cases() if case.deck.item in survivor.items]
        self.stated: list[CaseT] = [case for case in own if not self.is_drawn(case)]
        self._templates = list({(c.deck.item, c.situation): c for c in own if self.is_drawn(c)}.values())
        self._tried: set[str] = set()
        self._refused = 0

    @abstractmethod
    def is_drawn(self, case: CaseT) -> bool: ...

    @abstractmethod
    def redrawn(self, case: CaseT, chance: random.Random) -> CaseT:
        """Another case of the same template or generator."""

    @abstractmethod
    def varied(self, case: CaseT, variation: Variation) -> CaseT:
        """With one small change, or perhaps none."""

    @abstractmethod
    def shorter(self, case: CaseT) -> Iterable[CaseT]:
        """A varied case with less in its lists. Its values stay, as smaller ones may not be allowed."""

    @abstractmethod
    def written(self, check: Check) -> Catch:
        """As the rubric would state it."""

    def run(self) -> Catch | None:
        constants = self.survivor.constants
        # The first stage is the same for every mutant, so the model's answers to it are known.
        stages = [self._draws(()), self._draws(constants), self._variations(is_bold=False)]
        stages = [iter(self.stated), *stages] if self.tries_stated else stages
        stages += [self._variations(is_bold=True)] if self.may_be_bold else []
        with self.examiner.cleanup:
            for stage in stages:
                cases = sorted(islice(self._new(stage), self.budget), key=lambda case: case.size)
                if check := self._first_catch(cases):
                    return self.written(self._shrunk(check))
        return None

    def _draws(self, constants: Sequence[float | str]) -> Iterator[CaseT]:
        chance = EdgeChance(repr(constants))
        chance.constants = constants
        for case in self._in_turn(self._templates):
            with suppress(ValueError):  # such as a range that has become empty
                yield self.redrawn(case, chance)

    def _variations(self, is_bold: bool) -> Iterator[CaseT]:
        variation = Variation(random.Random(is_bold), self.survivor.constants, is_bold)
        for case in self._in_turn(self.stated):
            with suppress(ValueError):  # such as a typed line that has become too long
                for _ in range(variation.chance.choice([1, 1, 2, 3])):
                    case = self.varied(case, variation)
                yield case

    def _in_turn(self, cases: Sequence[CaseT]) -> Iterator[CaseT]:
        return islice(cycle(cases), DRAWS_FOR_EACH_TRIED * self.budget)

    def _new(self, cases: Iterable[CaseT]) -> Iterator[CaseT]:
        for case in cases:
            if (line := case.deck.on_one_line()) not in self._tried:
                self._tried.add(line)
                yield case

    def _first_catch(self, cases: Iterable[CaseT]) -> Check | None:
        waiting = iter(cases)
        while self._refused < MOST_REFUSED and (batch := list(islice(waiting, self.batch))):
            for check in self.examiner.judge(batch):
                if isinstance(check, Check) and not (check.right or check.doubt):
                    if self._model_passes(check):
                        return check
                    self._refused += 1
                    break
        return None

    def _model_passes(self, check: Check) -> bool:
        """It may not, on an input that the task does not allow: it may leak, or overrun an array."""
        examiner = self.assignment.examiner(job := self.survivor.unchanged())
        with examiner.cleanup:
            if wrong_in(examiner.judge([check.case])):
                return False
            program = job.debug_build() if job.language.memory_environment else None
            return not (
                program and job.language.read_memory_fault(examiner.rerun(check, program), job.sources)
            )

    def _shrunk(self, check: Check) -> Check:
        left = self.budget

        def counted(cases: Iterable[CaseT]) -> Iterator[CaseT]:
            nonlocal left
            for case in islice(self._new(cases), left):
                left -= 1
                yield case

        while True:
            shorter = () if self.is_drawn(check.case) else self.shorter(check.case)
            if not (found := self._first_catch(counted(chain(self.examiner.simpler(check), shorter)))):
                return check
            check = found
