"""Turns checks into verdicts, so that a mistake is charged once and a point needs evidence."""

import dataclasses
from collections import defaultdict
from collections.abc import Callable, Collection, Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from msgspec.structs import replace

from grader.judging.assignment import Rule
from grader.model.findings import Finding, Verdict
from grader.model.messages import Message, msg

MOST_FINDINGS = 2
LEAST_PREDICTED = 5  # wrong answers, before a misconception takes them from other items


@dataclass(frozen=True)
class Check:
    """One answer of the student's, judged."""

    # The items whose rules it rests on. It belongs to the last of them in the assignment's order, and
    # is not held against that one if an earlier one has failed.
    rests_on: Collection[str]
    function: str
    right: bool
    expected: Hashable
    size: int  # the smallest wrong one is shown
    explain: Callable[[], Finding]
    # Set if it follows from another function's wrong answer: what that answer rests on.
    follows_from: Collection[str] = ()
    derails: bool = False  # nothing after it in its case can be judged
    # What a `Misconception` is asked, and what it must predict.
    question: Any = None
    observed: Hashable = None


@dataclass(frozen=True)
class Misconception:
    items: Collection[str]
    message: Message
    predict: Callable[[Any], Hashable]  # None for a question that it does not touch
    spreads: bool = False  # it spoils the answers of more basic items too

    def explains(self, check: Check) -> bool:
        predicted = None if check.question is None else self.predict(check.question)
        return check.right if predicted is None else predicted == check.observed


def tally(
    checks: Iterable[Check],
    items: Mapping[str, Rule],
    misconceptions: Sequence[Misconception] = (),
    second_chance: Callable[[Collection[str]], Iterable[Check]] = lambda blocked: (),
) -> dict[str, Verdict]:
    """`second_chance` gives checks of the blocked items from states laid out for them.

    Those can pass an item but never fail it, since such a state lacks whatever the student's code keeps.
    """
    first = _Tally(_traced(list(checks), misconceptions), items)
    verdicts = {name: first.verdict(name, misconceptions) for name in items}
    if blocked := [name for name in items if verdicts[name].outcome == "blocked"]:
        settled = [check for kept in (first.right, first.charged) for each in kept.values() for check in each]
        second = _Tally(_traced([*settled, *second_chance(blocked)], misconceptions), items)
        verdicts |= {name: second.verdict(name) for name in blocked if name in second.passed}
    return verdicts


def _traced(checks: list[Check], misconceptions: Sequence[Misconception]) -> list[Check]:
    """A misconception that is never contradicted takes the wrong answers that it predicts into its item."""
    if all(check.right for check in checks):
        return checks
    for known in (each for each in misconceptions if each.spreads):
        taken = set()
        for index, check in enumerate(checks):
            predicted = None if check.question is None else known.predict(check.question)
            if predicted is not None and predicted != check.observed:
                break
            if predicted is not None and not check.right:
                taken.add(index)
        else:
            if len(taken) >= LEAST_PREDICTED:
                return [
                    dataclasses.replace(check, rests_on=known.items, follows_from=())
                    if index in taken
                    else check
                    for index, check in enumerate(checks)
                ]
    return checks


def owner(rests_on: Collection[str], items: Iterable[str]) -> str:
    return [name for name in items if name in rests_on][-1]


class _Tally:
    def __init__(self, checks: list[Check], items: Mapping[str, Rule]) -> None:
        self.checks, self.items = checks, items
        place = {name: index for index, name in enumerate(items)}
        self.right: dict[str, list[Check]] = defaultdict(list)
        self.charged: dict[str, list[Check]] = {}
        self.excused: dict[str, list[Check]] = defaultdict(list)
        self.passed: set[str] = set()
        self.answers: dict[str, set[Hashable]] = defaultdict(set)  # given rightly, by function
        wrong: dict[str, list[Check]] = defaultdict(list)
        for check in checks:
            (self.right if check.right else wrong)[max(check.rests_on, key=place.__getitem__)].append(check)
            if check.right:
                self.answers[check.function].add(check.expected)
        for name in items:
            for check in wrong[name]:
                if check.follows_from or any(
                    each != name and each in self.charged for each in check.rests_on
                ):
                    self.excused[name].append(check)
                else:
                    self.charged.setdefault(name, []).append(check)
            if name not in self.charged and self._is_shown_to_work(name):
                self.passed.add(name)

    def _is_shown_to_work(self, name: str) -> bool:
        """No constant can pass. A rule with one answer needs a function that also gives others rightly."""
        right = self.right[name]
        if len({(check.function, check.expected) for check in right}) > len({c.function for c in right}):
            return True
        return len(right) > len(self.excused[name]) and any(
            len(self.answers[check.function]) > 1 for check in right
        )

    def verdict(self, name: str, misconceptions: Sequence[Misconception] = ()) -> Verdict:
        wrong = self.charged.get(name, [])
        checked = len(self.right[name]) + len(wrong)
        if name in self.passed:
            return Verdict("passed", checked=checked)
        if not wrong:
            return Verdict("blocked", cause=self._cause(name), checked=checked)
        answers = [*wrong, *(check for check in self.checks if check.right)]
        known = (each for each in misconceptions if name in each.items and all(map(each.explains, answers)))
        mistake = next((each.message for each in known), None)
        smallest: dict[str, Check] = {}
        for check in sorted(wrong, key=lambda check: check.size):
            smallest.setdefault(check.function, check)
        first, *others = (check.explain() for check in list(smallest.values())[:MOST_FINDINGS])
        return Verdict("failed", (replace(first, mistake=mistake), *others), None, checked, len(wrong))

    def _cause(self, name: str) -> Message:
        beneath = {each for check in self.excused[name] for each in (*check.rests_on, *check.follows_from)}
        functions = {check.function for check in self.right[name]}
        suspects = (
            *(other for other in self.charged if other in beneath),
            *(other for other, wrong in self.charged.items() if any(c.function in functions for c in wrong)),
            *(other for other, wrong in self.charged.items() if any(c.derails for c in wrong)),
            *self.charged,
        )
        if not suspects:
            return msg("Too few cases ran to show that this rule works.")
        return msg("This cannot be judged until “{item}” works.", item=self.items[suspects[0]].title)
