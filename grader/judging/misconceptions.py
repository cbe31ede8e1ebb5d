"""Known mistakes, and the search for one that accounts for every answer observed."""

from collections.abc import Callable, Collection, Hashable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from grader.judging.checks import Check, Evidence, Passes, last_of, wrong_in
from grader.model.messages import Message

LEAST_PREDICTED = 5  # wrong answers, before a mistake takes them from other items


@dataclass(frozen=True, eq=False)
class Misconception:
    """A wrong idea of the rules, known by the answers that it gives."""

    items: Collection[str]  # those that it may be named for
    message: Message
    predict: Callable[[Any], Hashable]  # from a check's `question`; None for one that it does not touch
    spreads: bool = False  # it spoils answers of other items too, which are then charged to its own
    functions: Collection[str] = ()  # whose checks it is asked about; by default, all

    def fits(self, check: Check) -> bool | None:
        predicted = None if check.question is None else self.predict(check.question)
        return None if predicted is None else predicted == check.observed


@dataclass(frozen=True, eq=False)
class Pattern:
    """A mistake that is known by a test of each answer, where no one answer can be predicted."""

    items: Collection[str]
    message: Message
    # True if it accounts for the answer, False if the answer rules it out, None if it says nothing.
    fits: Callable[[Check], bool | None]
    spreads: bool = False
    functions: Collection[str] = ()


Mistake = Misconception | Pattern


def whenever(holds: Callable[[Check], object]) -> Callable[[Check], bool | None]:
    """For a `Pattern`: the answer is wrong exactly where this holds."""
    return lambda check: not check.right if holds(check) else None


def fit(mistake: Mistake, check: Check) -> bool | None:
    return mistake.fits(check) if _concerns(mistake, check) else None


def _concerns(mistake: Mistake, answers: Check | Passes) -> bool:
    return not mistake.functions or answers.function in mistake.functions


class Diagnosis:
    """Tries mistakes on one submission's answers."""

    def __init__(self, evidence: Sequence[Evidence]) -> None:
        self._wrong = wrong_in(evidence)
        self._right = [each for each in evidence if isinstance(each, Check) and each.right]
        self._counted = [each for each in evidence if isinstance(each, Passes)]
        self._listed: dict[Passes, list[Check]] = {}
        self._ruled_out: dict[Mistake, bool] = {}

    def explaining(self, wrong: Sequence[Check], candidates: Iterable[Mistake]) -> Mistake | None:
        """The first that accounts for all these wrong answers, and that no right one rules out."""
        fitting = (each for each in candidates if all(fit(each, check) for check in wrong))
        return next((each for each in fitting if not self.rules_out(each)), None)

    def named(self, charged: Mapping[str, Sequence[Check]], known: Sequence[Mistake]) -> dict[str, Mistake]:
        """By failed item. One mistake behind all of its items is likelier than one for each."""
        found = {}
        for item, wrong in charged.items():
            own = [each for each in known if item in each.items and all(fit(each, check) for check in wrong)]
            broad = (
                each
                for each in own
                if all(fit(each, check) for name in each.items for check in charged.get(name, ()))
            )
            if mistake := self.explaining((), broad) or self.explaining((), own):
                found[item] = mistake
        return found

    def spreading(self, known: Iterable[Mistake]) -> Mistake | None:
        """One that predicts many wrong answers, and is contradicted by no answer at all."""
        for mistake in (each for each in known if each.spreads):
            fits = [fit(mistake, check) for check in self._wrong]
            if fits.count(True) >= LEAST_PREDICTED and False not in fits and not self.rules_out(mistake):
                return mistake
        return None

    def rules_out(self, mistake: Mistake) -> bool:
        if mistake not in self._ruled_out:
            self._ruled_out[mistake] = any(fit(mistake, each) is False for each in self._right_for(mistake))
        return self._ruled_out[mistake]

    def _right_for(self, mistake: Mistake) -> Iterator[Check]:
        yield from self._right
        for passes in (each for each in self._counted if _concerns(mistake, each)):
            if passes not in self._listed:
                self._listed[passes] = list(passes.checks())
            yield from self._listed[passes]


def charged_to(mistake: Mistake | None, evidence: Iterable[Evidence], items: Iterable[str]) -> list[Evidence]:
    """With each wrong answer that a spreading mistake predicts moved to the mistake's item."""
    if mistake is None:
        return list(evidence)
    item = last_of(mistake.items, items)
    return [
        each.moved_to(item, mistake.items)
        if isinstance(each, Check) and not each.right and fit(mistake, each)
        else each
        for each in evidence
    ]
