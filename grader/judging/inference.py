"""Mistakes that are inferred from wrong answers once the outcomes are fixed. They are named, and no more.

A *slip* is a variant of the rules. A *symptom* says what the wrong answers have in common. Either can be
narrowed to the questions with some *traits*.
"""

from collections.abc import Callable, Collection, Hashable, Iterable, Iterator, Sequence
from functools import partial
from itertools import combinations
from typing import Any

from grader.judging.checks import Check
from grader.judging.misconceptions import Pattern, fit
from grader.model.messages import Message, Text, joined, msg

Trait = tuple[Message, Callable[[Any], object]]  # how a sentence ends after "whenever"; a test of a question
MOST_LISTED = 3


def inferred(message: Message, fits: Callable[[Check], bool | None], *functions: str) -> Pattern:
    """It may be named for any item, and says nothing of a check without a question."""
    return Pattern((), message, lambda c: None if c.question is None else fits(c), functions=functions)


def narrowed(
    mistakes: Iterable[Pattern], traits: Iterable[Trait], wrong: Sequence[Check], most: int = 1
) -> Iterator[Pattern]:
    """Those that fit all of `wrong`: as they are, and then under up to `most` traits that all of it has."""
    fitting = [each for each in mistakes if all(fit(each, check) for check in wrong)]
    yield from fitting
    shared = (
        [trait for trait in traits if all(trait[1](check.question) for check in wrong)] if fitting else []
    )
    # Any one answer has traits that set it apart, so each trait needs another answer.
    for count in range(1, min(most, len({id(check.question) for check in wrong}) - 1) + 1):
        for mistake in fitting:
            for chosen in combinations(shared, count):
                when = chosen[0][0]
                for other, _ in chosen[1:]:
                    when = msg("{first} and {second}", first=when, second=other)
                message = msg("{mistake} This happens whenever {when}.", mistake=mistake.message, when=when)
                yield Pattern((), message, partial(_fits_where, mistake, chosen), functions=mistake.functions)


def _fits_where(mistake: Pattern, traits: Sequence[Trait], check: Check) -> bool | None:
    applies = check.question is not None and all(holds(check.question) for _, holds in traits)
    return mistake.fits(check) if applies else None


def one_of(
    wrong: Sequence[Check],
    value_of: Callable[[Any], Hashable],
    wording: Callable[[Message], Message],
    name: Callable[[Any], Text] = str,
) -> Iterator[Trait]:
    """The trait of having one of the values that the wrong answers' questions have, if those are few."""
    values: Collection[Any] = {value_of(check.question) for check in wrong if check.question is not None}
    if (
        values
        and None not in values
        and len(values) <= MOST_LISTED
        and (len(values) == 1 or _recur(values, wrong))
    ):
        listed = joined([name(value) for value in sorted(values)], " / ")
        yield wording(listed), lambda question: value_of(question) in values


def _recur(values: Collection[Any], wrong: Sequence[Check]) -> bool:
    """A list of values that were each met once would only list the wrong answers."""
    return len(wrong) >= 2 * len(values)
