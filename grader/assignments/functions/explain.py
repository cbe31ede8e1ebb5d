"""Which step of a run is wrong, and how that is shown: in a finding and in a replay."""

import signal
from collections.abc import Iterator, Sequence

from grader.assignments.functions.cases import RAISES, CallCase, Step
from grader.assignments.functions.rules import FunctionRules, Terms
from grader.assignments.functions.running import CaseRun, seconds_for
from grader.assignments.functions.values import written
from grader.assignments.functions.wire import Answer
from grader.languages.base import Crash
from grader.model.findings import Diff, Exhibit, Listing
from grader.model.messages import Message, msg, verbatim
from grader.sandbox.base import Limits

MOST_IN_A_SENTENCE, MOST_SHOWN, MOST_PRINTED = 100, 4000, 1000


def is_listed(answer: Answer, terms: Terms) -> bool:
    """Whether it is an exception that counts as an answer."""
    names = {name.replace("::", ".").rpartition(".")[2] for name in terms.raises or ()}
    return answer.kind == "raised" and not answer.loading and not names.isdisjoint(answer.value)


def first_wrong(deck: CallCase, run: CaseRun, rules: FunctionRules) -> int | None:
    terms, equality = rules.terms(deck.item), rules.equality(deck.item)

    def is_right(step: Step, answer: Answer) -> bool:
        if step.expected == RAISES:
            return is_listed(answer, terms)
        return answer.kind == "value" and (not step.expected or equality.holds(step.value, answer.value))

    return next((at for at, right in enumerate(map(is_right, deck.steps, run.answers)) if not right), None)


def summary(
    step: Step, answer: Answer, crash: Crash | None, rules: FunctionRules, item: str, limits: Limits
) -> Message:
    call = msg("Loading the file") if answer.loading else verbatim(f"`{clipped(step.source)}`")
    listed = " / ".join(rules.terms(item).raises or ())
    match answer.kind:
        case "value" if step.expected == RAISES:
            return msg("{call} should raise {names}, but does not.", call=call, names=listed)
        case "value":
            values = {"found": clipped(written(answer.value)), "expected": clipped(step.expected)}
            if step.function:
                return msg("{call} returned {found}, but should return {expected}.", call=call, **values)
            return msg("After the calls, {call} is {found}, but should be {expected}.", call=call, **values)
        case "raised" if step.expected == RAISES and not answer.loading:
            found = answer.value[0]
            return msg("{call} should raise {names}, not {found}.", call=call, names=listed, found=found)
        case "missing":
            return msg("{call} needs `{name}`, which is not defined.", call=call, name=clipped(answer.report))
        case "misfit":
            return msg("{call} can't be called so: {cause}", call=call, cause=clipped(answer.report, 300))
        case "limit":
            return _limit_met(call, answer.value, seconds_for(rules, item, limits), limits)
        case "exit" if not crash:
            return msg("{call} ended the whole program.", call=call)
    return msg("{call} crashed: {cause}", call=call, cause=crash.cause if crash else _cause(answer))


def _limit_met(call: Message, ending: str, seconds: float, limits: Limits) -> Message:
    if ending == "cpu":
        return msg("{call} was still running after {seconds:g} s.", call=call, seconds=seconds)
    if ending == "output":
        return msg("{call} printed more than {size} MB.", call=call, size=limits.output_mb)
    if ending == "memory":
        return msg("{call} needed more than {size} MB of memory.", call=call, size=limits.memory_mb)
    if ending == "wall":
        return msg("{call} did not finish.", call=call)
    return msg("{call} went over a limit: {limit}.", call=call, limit=ending)


def _cause(answer: Answer) -> str:
    if answer.kind == "raised":
        return clipped(answer.report.strip().rpartition("\n")[2] or answer.value[0], 300)
    known = answer.value in signal.valid_signals()
    return (known and signal.strsignal(answer.value)) or f"signal {answer.value}"


def exhibits(deck: CallCase, run: CaseRun, at: int) -> Iterator[Exhibit]:
    """What the summary has no room for."""
    if deck.about:
        yield Listing(msg("What this case tries"), deck.about)
    step, answer = deck.steps[at], run.answers[at]
    if answer.loading:
        return
    is_long = max(map(len, (step.source, step.expected, _found(answer)))) > MOST_IN_A_SENTENCE
    if at or is_long:
        yield diff(msg("The calls, in order"), deck.steps[: at + 1], run, at)
    # A sanitizer's report is shown as the crash.
    if answer.printed.strip() and answer.kind in ("value", "raised"):
        yield Listing(msg("What it printed"), clipped(answer.printed, MOST_PRINTED))


def diff(label: Message, steps: Sequence[Step], run: CaseRun, wrong: int | None) -> Diff:
    """Only the wrong step differs, since a right value may be written otherwise."""
    expected = [str(step) for step in steps]
    observed = list(expected)
    if wrong is not None:
        observed[wrong:] = [f"{steps[wrong].source} -> {_found(run.answers[wrong])}"]
        pairs = zip(expected[wrong], observed[wrong], strict=False)
        same = next((index for index, (one, other) in enumerate(pairs) if one != other), 0)
        if same > MOST_SHOWN - 200:
            for lines in (expected, observed):
                lines[wrong] = f"{lines[wrong][: MOST_SHOWN // 2]}…{lines[wrong][same - 200 :]}"
    return Diff(
        label, *("".join(f"{clipped(line, MOST_SHOWN)}\n" for line in it) for it in (expected, observed))
    )


def _found(answer: Answer) -> str:
    if answer.kind == "raised":
        return f"{RAISES} {answer.value[0]}"
    return written(answer.value) if answer.kind == "value" else "?"


def clipped(text: str, most: int = MOST_IN_A_SENTENCE) -> str:
    return text if len(text) <= most else f"{text[:most]}…"
