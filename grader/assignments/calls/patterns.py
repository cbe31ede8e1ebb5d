"""Mistakes that any called function can make, put into words from the wrong answers themselves."""

from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping, Sequence
from functools import partial
from typing import Any

from grader.assignments.calls.trace import shown
from grader.judging.checks import Check
from grader.judging.misconceptions import Pattern, whenever
from grader.model.messages import Message, Text, msg

Trait = tuple[Message, Callable[[Any], object]]  # how a sentence ends after "whenever"; a test of a question
Given = Callable[[Check], Hashable]  # the value that the function returned
Codes = Mapping[Hashable, Message]  # what each of a function's answers means


def in_words(value: Hashable, codes: Codes) -> Text:
    return (
        msg("{code} ({meaning})", code=shown(value), meaning=codes[value]) if value in codes else shown(value)
    )


def described(item: str, message: Message, test: Callable[[Check], object], *functions: str) -> Pattern:
    """A mistake that is evident in each wrong answer, so that right answers have no bearing on it."""

    def fits(check: Check) -> bool | None:
        return None if check.right or check.crash_report is not None else bool(test(check)) or None

    return Pattern({item}, message, fits, functions=functions)


def breakdowns(wrong: Sequence[Check], traits: Iterable[Trait]) -> Iterator[Pattern]:
    """A function that fails to return in every case with one trait, and in no other of that item."""
    faults = [check for check in wrong if check.crash_report is not None]
    items, traits = {check.item for check in faults}, [(msg("it is called"), lambda question: True), *traits]
    for function in dict.fromkeys(check.function for check in faults if check.function.isidentifier()):
        for when, holds in traits:
            message = msg("`{function}` fails to return whenever {when}.", function=function, when=when)
            yield Pattern(items, message, partial(_breaks_down, holds), functions={function})


def _breaks_down(holds: Callable[[Any], object], check: Check) -> bool | None:
    return check.crash_report is not None if check.question is not None and holds(check.question) else None


def constant_answer(wrong: Sequence[Check], function: str, codes: Codes, given: Given) -> Iterator[Pattern]:
    own = _returned(wrong, function)
    if len(answers := set(map(given, own))) == 1:
        (value,) = answers
        message = msg("`{function}` always gives {value}.", function=function, value=in_words(value, codes))
        items = {check.item for check in own}
        yield Pattern(items, message, partial(_gives, given, value), functions={function})


def stuck_answers(wrong: Sequence[Check], function: str, codes: Codes, given: Given) -> Iterator[Pattern]:
    """For a function that answers with a code: one that it always mistakes for another, or never gives."""
    own = _returned(wrong, function)
    pairs = dict.fromkeys((check.expected, given(check)) for check in own)
    pattern = partial(Pattern, {check.item for check in own}, functions={function})

    def instead(expected: Hashable, value: Hashable, check: Check) -> bool | None:
        return _gives(given, value, check) if check.expected == expected else None

    def wants(value: Hashable, check: Check) -> bool:
        return check.expected == value and check.crash_report is None

    for expected, value in pairs:
        message = msg(
            "`{function}` gives {observed} wherever it should give {expected}.",
            function=function,
            observed=in_words(value, codes),
            expected=in_words(expected, codes),
        )
        yield pattern(message, partial(instead, expected, value))
    for lacking in {expected for expected, _ in pairs} - {value for _, value in pairs}:
        message = msg("`{function}` never gives {value}.", function=function, value=in_words(lacking, codes))
        yield pattern(message, whenever(partial(wants, lacking)))


def _returned(checks: Sequence[Check], function: str) -> list[Check]:
    return [check for check in checks if check.function == function and check.crash_report is None]


def _gives(given: Given, value: Hashable, check: Check) -> bool:
    return check.crash_report is None and given(check) == value
