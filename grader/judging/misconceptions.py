"""Known mistakes, and the search for one that accounts for every answer observed."""

from collections import Counter
from collections.abc import Callable, Collection, Hashable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache, partial
from typing import Any

from grader.judging.checks import Check, Evidence, Passes, last_of, wrong_in
from grader.model.messages import Message

LEAST_PREDICTED = 5  # wrong answers, before a mistake takes them from other items
MOST_CANCELLED = 0.1  # right answers against such a mistake, for each wrong one that it predicts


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

        @cache
        def explains(mistake: Mistake, item: str) -> bool:
            return all(fit(mistake, check) for check in charged.get(item, ()))

        def candidates(item: str) -> Iterator[Mistake]:
            own = [each for each in known if item in each.items]
            yield from (each for each in own if all(explains(each, name) for name in (item, *each.items)))
            yield from (each for each in own if explains(each, item))

        return {item: found for item in charged if (found := self.explaining((), candidates(item)))}

    def inferred(
        self,
        charged: Mapping[str, Sequence[Check]],
        items: Iterable[str],
        infer: Callable[[Sequence[Check]], Iterable[Mistake]],
    ) -> dict[str, Mistake]:
        """For these failed items: from all the wrong answers of an item's functions, or else from its own."""
        everything = [check for wrong in charged.values() for check in wrong]

        @cache
        def behind(wrong: tuple[Check, ...]) -> Mistake | None:
            fitting = (each for each in infer(wrong) if all(fit(each, check) for check in wrong))
            sound = (each for each in fitting if all(fit(each, check) is not False for check in everything))
            return self.explaining((), sound)

        def of_item(own: Sequence[Check]) -> Mistake | None:
            functions = {check.function for check in own}
            return behind(tuple(check for check in everything if check.function in functions)) or behind(
                (*own,)
            )

        return {item: found for item in items if (found := of_item(charged[item]))}

    def spreading(self, known: Iterable[Mistake]) -> list[Mistake]:
        """Those that predict many wrong answers, and that the right ones allow. The best comes first."""
        found: list[Mistake] = []
        wrong = self._wrong
        candidates = [each for each in known if each.spreads and _support(each, wrong)]
        candidates = [each for each in candidates if not self.rules_out(each) or self._is_offset(each)]
        while candidates:
            best = max(candidates, key=partial(_support, wrong=wrong))
            found.append(best)
            wrong = [check for check in wrong if fit(best, check) is None]
            candidates = [each for each in candidates if _support(each, wrong)]
        return found

    def _is_offset(self, mistake: Mistake) -> bool:
        """Whether a second mistake may have cancelled it in the right answers that speak against it.

        Those must be few, or spare a function in which it predicts everything.
        """
        fits = [fit(mistake, check) for check in self._wrong]
        against = [each.function for each in self._right_for(mistake) if fit(mistake, each) is False]
        spared = _wholly_predicted(self._wrong, fits).difference(against)
        return bool(spared) or (False in fits and len(against) <= MOST_CANCELLED * fits.count(True))

    def is_undecided(self, item: str, excused: Sequence[Check], known: Iterable[Mistake]) -> bool:
        """Whether another mistake hides every answer that would tell the rule from a misconception of it."""
        own = (each for each in known if isinstance(each, Misconception) and {*each.items} == {item})
        return any(
            any(fit(each, check) is not None for check in excused) and not self.rules_out(each)
            for each in own
        )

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


def _support(mistake: Mistake, wrong: Sequence[Check]) -> int:
    """How many wrong answers it predicts, or 0 if they are too few to go by.

    A second mistake spoils some predictions. A constant fits some too, but with only one answer.
    """
    fits = [fit(mistake, check) for check in wrong]
    predicted, missed = fits.count(True), fits.count(False)
    answers = {check.observed for check, fitting in zip(wrong, fits, strict=True) if fitting}
    sound = not missed or (predicted > missed and len(answers) > 1) or _wholly_predicted(wrong, fits)
    return predicted if sound and predicted >= LEAST_PREDICTED else 0


def _wholly_predicted(wrong: Sequence[Check], fits: Sequence[bool | None]) -> set[str]:
    """The functions with many wrong answers, all of which fit."""
    counts = Counter(check.function for check in wrong)
    others = {check.function for check, fitting in zip(wrong, fits, strict=True) if not fitting}
    return {function for function in counts if counts[function] >= LEAST_PREDICTED} - others


def charged_to(
    spreading: Sequence[Mistake], evidence: Iterable[Evidence], items: Collection[str]
) -> list[Evidence]:
    """Moves each wrong answer that a spreading mistake predicts to its item, and excuses those it spoils."""

    def charged(check: Check) -> Check:
        fits = {mistake: fit(mistake, check) for mistake in spreading}
        if mistake := next((each for each in spreading if fits[each]), None):
            return check.moved_to(last_of(mistake.items, items), mistake.items)
        spoilers = {name for each in spreading if fits[each] is False for name in each.items}
        return replace(check.moved_to(last_of(spoilers, items)), follows_from=spoilers) if spoilers else check

    return [charged(each) if isinstance(each, Check) and not each.right else each for each in evidence]
