"""Mistakes that any called function can make, put into words from the wrong answers themselves."""

from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping, Sequence
from functools import cache, partial
from itertools import product
from typing import Any, NamedTuple

from grader.assignments.calls.trace import shown
from grader.judging.checks import Check
from grader.judging.inference import Trait, inferred
from grader.judging.misconceptions import Pattern, whenever
from grader.model.messages import Message, Text, msg

Given = Callable[[Check], Hashable]  # the value that the function returned
Codes = Mapping[Hashable, Message]  # what each of a function's answers means
MOST_FORMULAS = 3
_HALVES = (0, 2, -2, 4, -4, 6, 1, 3, 5, -1, 8)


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
    swapped = dict(pairs.keys())

    def instead(expected: Hashable, value: Hashable, check: Check) -> bool | None:
        return _gives(given, value, check) if check.expected == expected else None

    def wants(value: Hashable, check: Check) -> bool:
        return check.expected == value and check.crash_report is None

    if len(pairs) == 2 and {*swapped} == {*swapped.values()}:
        first, second = (in_words(value, codes) for value in sorted(swapped, key=shown))
        message = msg(
            "In `{function}`, {first} and {second} have changed places.",
            function=function,
            first=first,
            second=second,
        )
        yield pattern(
            message, lambda c: instead(c.expected, swapped[c.expected], c) if c.expected in swapped else None
        )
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


def same_answer(wrong: Sequence[Check], function: str, codes: Codes, given: Given) -> Iterator[Pattern]:
    """A symptom: the one answer that is given wherever the function goes wrong."""
    for value in {given(check) for check in _returned(wrong[:1], function)}:
        message = msg("`{function}` gives {value}.", function=function, value=in_words(value, codes))
        yield inferred(message, partial(_gives, given, value), function)


def failures(
    wrong: Sequence[Check], is_wrong: Callable[[Check], bool | None] = lambda check: not check.right
) -> Iterator[Pattern]:
    """The plainest symptoms: the call does not return, or goes wrong."""
    if (function := wrong[0].function).isidentifier():
        message = msg("`{function}` fails to return.", function=function)
        yield inferred(message, lambda check: check.crash_report is not None, function)
        yield inferred(msg("`{function}` goes wrong.", function=function), is_wrong, function)


class Amount(NamedTuple):
    """A number that a call sets."""

    terms: Mapping[str, int]  # those that it may be worked out from, by name
    expected: int
    observed: Any


def formulas(
    wrong: Sequence[Check], amount_of: Callable[[Check], Amount | None], wording: Callable[[str], Message]
) -> Iterator[Pattern]:
    """Symptoms: sums of the terms that give each wrong number, the shortest first."""

    def fits(halves: Sequence[int], constant: int, check: Check) -> bool | None:
        if not (amount := amount_of(check)):
            return None
        predicted = _sum(halves, amount) + constant
        return None if predicted == amount.expected else bool(predicted == amount.observed)

    amounts = [amount for check in wrong if (amount := amount_of(check)) and type(amount.observed) is int]
    if len(amounts) < len(wrong):
        return
    different = len({tuple(amount.terms.values()) for amount in amounts})
    found = []
    for halves in _factors(len(amounts[0].terms)):
        constant = amounts[0].observed - _sum(halves, amounts[0])
        length = sum(map(bool, (*halves, constant)))
        if length <= different and all(each.observed == _sum(halves, each) + constant for each in amounts):
            found.append((length + (abs(constant) > 1) / 2, halves, constant))
    for _, halves, constant in sorted(found, key=lambda each: each[0])[:MOST_FORMULAS]:
        yield inferred(wording(_formula(amounts[0].terms, halves, constant)), partial(fits, halves, constant))


@cache
def _factors(terms: int) -> list[tuple[int, ...]]:
    """Counted in halves, the plainest first."""
    return sorted(product(_HALVES, repeat=terms), key=lambda each: sum(map(_HALVES.index, each)))


def _sum(halves: Sequence[int], amount: Amount) -> int:
    pairs = zip(halves, amount.terms.values(), strict=True)
    return sum(abs(factor) * term // 2 * (-1 if factor < 0 else 1) for factor, term in pairs)


def _formula(names: Iterable[str], halves: Sequence[int], constant: int) -> str:
    def times(name: str, factor: int) -> str:
        whole = factor if factor % 2 else factor // 2
        return (name if whole == 1 else f"{whole} * {name}") + " / 2" * (factor % 2)

    parts = [(factor, times(name, abs(factor))) for name, factor in zip(names, halves, strict=True) if factor]
    parts += [(constant, str(abs(constant)))] if constant or not parts else []
    text = "".join(
        f" {'-' if sign < 0 else '+'} {part}" for sign, part in sorted(parts, key=lambda p: p[0] < 0)
    )
    return text.removeprefix(" + ").strip()


def _returned(checks: Sequence[Check], function: str) -> list[Check]:
    return [check for check in checks if check.function == function and check.crash_report is None]


def _gives(given: Given, value: Hashable, check: Check) -> bool:
    return check.crash_report is None and given(check) == value
