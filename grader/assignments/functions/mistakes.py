"""The mistakes that any function can make."""

import ast
import math
from collections.abc import Callable, Collection, Iterable, Iterator
from dataclasses import replace

from grader.assignments.functions.cases import RAISES, Step
from grader.assignments.functions.values import Equality, Set, Value, is_number, written
from grader.assignments.functions.wire import Answer
from grader.judging.checks import Check
from grader.judging.misconceptions import Pattern
from grader.model.messages import Message, msg

_LOOSELY = Equality(exact_types=False)


def known_mistakes(
    items: Iterable[str], wrong: Iterable[Check], working: Collection[str], can_fall_off: bool
) -> Iterator[Pattern]:
    """A wrong check's `question` is its first wrong step, and the answer to that.

    The `working` functions have given right answers. `can_fall_off`: the language needs no `return`.
    """

    def shown_by(message: Message, test: Callable[[Step, Answer], object]) -> Pattern:
        return Pattern(tuple(items), message, lambda it: bool(test(*it.question)) if it.question else None)

    def in_value(message: Message, test: Callable[[Value, Value], object]) -> Pattern:
        return shown_by(message, lambda step, it: _has_value(step, it) and test(step.value, it.value))

    yield shown_by(
        msg("Code outside the functions fails as soon as the file is loaded. Take out your own tests."),
        lambda step, it: it.loading and not (it.kind == "raised" and "ImportError" in it.value),
    )
    answers = [check.question[1] for check in wrong if check.question]
    for name in dict.fromkeys(answer.report for answer in answers if answer.kind == "missing"):
        yield shown_by(
            msg("`{name}` is missing. Its name must be spelt just so.", name=name[:100]),
            lambda step, answer, name=name: (answer.kind, answer.report) == ("missing", name),  # type: ignore[misc]
        )
    yield shown_by(msg("The function prints its answer. It must return it."), _prints_the_answer)
    yield shown_by(
        msg("The function can end without returning a value. Every way through it needs a `return`."),
        lambda step, it: can_fall_off and _has_value(step, it) and step.function and it.value is None,
    )
    yield shown_by(
        msg("An empty argument is not handled."),
        lambda step, answer: step.function in working and _has_empty_argument(step),
    )
    yield in_value(
        msg("The answer is returned as text. Return the value itself."),
        lambda wanted, found: isinstance(found, str) and found == written(wanted),
    )
    yield in_value(
        msg("The entries are right, but they are in the wrong kind of collection."), _holds_the_same
    )
    yield in_value(
        msg("The entries are right, but their order is not."), replace(_LOOSELY, any_order=True).holds
    )
    yield in_value(
        msg("The fraction is lost, as when whole numbers are divided."),
        lambda wanted, found: (
            isinstance(wanted, float) and math.isfinite(wanted) and found in (int(wanted), math.floor(wanted))
        ),
    )
    yield in_value(
        msg("Only upper and lower case, or spaces, differ."),
        lambda wanted, found: (
            isinstance(wanted, str)
            and isinstance(found, str)
            and wanted.casefold().split() == found.casefold().split()
        ),
    )
    for error, message in (
        (1, msg("The answer is always one too large.")),
        (-1, msg("The answer is always one too small.")),
    ):
        yield Pattern(tuple(items), message, lambda check, error=error: _is_off_by(error, check))  # type: ignore[misc]


def _has_value(step: Step, answer: Answer) -> bool:
    return answer.kind == "value" and step.expected != RAISES


def _prints_the_answer(step: Step, answer: Answer) -> bool:
    if not (_has_value(step, answer) and answer.value is None and answer.printed.strip()):
        return False
    wanted = step.value if isinstance(step.value, str) else step.expected
    last = answer.printed.strip().rpartition("\n")[2]
    return "".join(wanted.casefold().split()) == "".join(last.casefold().split())


def _has_empty_argument(step: Step) -> bool:
    call = getattr(step.tree, "value", None)
    arguments = call.args if isinstance(call, ast.Call) else ()
    return any(ast.unparse(each) in ("[]", "()", "''", "{}") for each in arguments)


def _holds_the_same(wanted: Value, found: Value) -> bool:
    if isinstance(wanted, Set) == isinstance(found, Set):
        return _LOOSELY.holds(wanted, found)
    one, other = (each.entries if isinstance(each, Set) else each for each in (wanted, found))
    return replace(_LOOSELY, any_order=True).holds(one, other)


def _is_off_by(error: int, check: Check) -> bool | None:
    """Any right answer rules it out."""
    if not check.question:
        return False
    step, answer = check.question
    numbers = _has_value(step, answer) and type(step.value) is int and is_number(answer.value)
    return numbers and answer.value == step.value + error
