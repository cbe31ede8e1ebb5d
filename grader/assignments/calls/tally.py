"""`Check` and `tally` as release 0.1 offered them, on top of `grader.judging`."""

from collections.abc import Callable, Collection, Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from msgspec.structs import replace

from grader.judging import checks as judging
from grader.judging.assignment import Rule
from grader.judging.misconceptions import Misconception
from grader.judging.verdicts import Tally
from grader.model.findings import Finding, Verdict

__all__ = ["Check", "Misconception", "tally"]


@dataclass(frozen=True)
class SelfExplainingCheck:
    """One judged answer, which carries its own explanation."""

    rests_on: Collection[str]  # it belongs to the last of these items, and depends on the others
    function: str
    right: bool
    expected: Hashable
    size: int
    explain: Callable[[], Finding]
    follows_from: Collection[str] = ()
    derails: bool = False
    question: Any = None
    observed: Hashable = None


Check = SelfExplainingCheck


def tally(
    checks: Iterable[Check],
    items: Mapping[str, Rule],
    misconceptions: Sequence[Misconception] = (),
    second_chance: Callable[[Collection[str]], Iterable[Check]] = lambda blocked: (),
) -> dict[str, Verdict]:
    """`second_chance` is an examiner's `retry`."""

    def converted(check: Check) -> judging.Check:
        fields = dict(vars(check))
        rests_on, explain = fields.pop("rests_on"), fields.pop("explain")
        return judging.Check(judging.last_of(rests_on, items), depends_on=rests_on, detail=explain, **fields)

    outcomes = Tally(map(converted, checks), items, misconceptions)
    if outcomes.blocked:
        outcomes.retry(map(converted, second_chance(outcomes.blocked)))
    findings = {item: [check.detail() for check in outcomes.examples(item)] for item in outcomes.charged}
    for item, mistake in outcomes.diagnosis.named(outcomes.charged, misconceptions).items():
        findings[item][0] = replace(findings[item][0], mistake=mistake.message)
    return {item: outcomes.verdict(item, tuple(findings.get(item, ()))) for item in items}
