"""The evidence that an examiner gives: judged answers, one at a time or counted in bulk."""

from collections.abc import Callable, Collection, Hashable, Iterable
from dataclasses import dataclass, replace
from typing import Any, TypeVar

from grader.model.findings import Flag
from grader.model.messages import Message

CheckT = TypeVar("CheckT", bound="Check")


@dataclass(slots=True, eq=False)
class Check:
    """One answer of the student's program, judged from the state that the program itself had reached."""

    item: str
    right: bool
    case: Any = None  # what was run to get it
    question: Any = None  # what a misconception is asked; None if it can be asked nothing
    expected: Hashable = None  # right answers that differ here show that no constant gave them
    observed: Hashable = None  # what a misconception must predict
    function: str = ""  # the part of the program that answered
    situation: Hashable = None  # the kind of case; partial credit is the share of these that pass
    # More basic items. A wrong answer is excused if one of them has failed.
    depends_on: Collection[str] = ()
    # What an answer that skips the rule could go by, such as the number of cards. Right answers count as
    # differing only between questions that are alike in this.
    lookalike: Hashable = None

    # The rest matters only for a wrong answer.

    size: int | tuple[int, ...] = 0  # the smallest is shown
    kind: Hashable = None  # the way in which it is wrong, which shrinking keeps
    # The items of an earlier wrong answer that is known to have led to this one. It is always excused.
    follows_from: Collection[str] = ()
    derails: bool = False  # nothing after it in its case could be judged
    # Items whose wrong answers all have one cause are charged once, as the dearest of them.
    cause: str | None = None
    # Set if the judge had to guess. An item with no other wrong answer is blocked, and this is raised.
    doubt: Flag | None = None
    crash_report: str | None = None  # if the program gave no answer: its traceback or standard error
    detail: Any = None  # whatever else `explain` needs
    origin: str | None = None  # the item that it was judged under, if it was moved

    def moved_to(self: CheckT, item: str, depends_on: Collection[str] = ()) -> CheckT:
        """The same answer, charged to another item."""
        origin = self.origin or self.item
        return replace(self, item=item, depends_on=depends_on, follows_from=(), origin=origin)


@dataclass(frozen=True, slots=True, eq=False)
class Passes:
    """Right answers counted in bulk, for a judge that has too many to make a `Check` of each."""

    item: str
    count: int
    expected: Collection[Hashable] = ()  # the different right answers among them; two are enough
    function: str = ""
    situation: Hashable = None
    # The same answers one by one. It is called only to try a misconception on them.
    checks: Callable[[], Iterable[Check]] = tuple
    # The examiner has shown by other means that the rule works, or that no play can reach it.
    conclusive: bool = False
    lookalike: Hashable = None


@dataclass(frozen=True, slots=True)
class Blocked:
    """The item's right answers prove nothing. It can still fail."""

    item: str
    cause: Message | None = None  # by default, the failed item that it most likely waits on


Evidence = Check | Passes | Blocked


def wrong_in(evidence: Iterable[Evidence]) -> list[Check]:
    return [each for each in evidence if isinstance(each, Check) and not each.right]


def last_of(names: Collection[str], items: Iterable[str]) -> str:
    """An answer that rests on several rules belongs to the last of them in the assignment's order."""
    return [name for name in items if name in names][-1]
