"""Searches for small edits that mend failed items. Only a full regrade decides whether one does."""

import math
from collections import Counter
from collections.abc import Mapping, Sequence
from contextlib import ExitStack, closing
from dataclasses import dataclass, field, replace
from difflib import SequenceMatcher
from typing import Literal, NamedTuple

from grader.engine.grading import Grader, Progress
from grader.engine.hints.build_fixes import find_build_fix
from grader.engine.hints.candidates import ordered_edits
from grader.engine.hints.coverage import replays_of
from grader.engine.hints.lines import Suspects
from grader.engine.hints.regrading import hint_of, line_changes, lost, on_another_seed, passed, regraded
from grader.engine.hints.screening import CaseSet, Screener, Variant
from grader.judging.checked_assignment import CheckedAssignment
from grader.judging.checks import Check
from grader.languages.grammar import Grammar
from grader.languages.output_fixes import LONGEST_OUTPUT
from grader.model.findings import Comparison
from grader.model.result import Hint, Result
from grader.rubric.decks import parse_deck

# Work is counted in the units of `Language.search_costs`, never timed, so that a search repeats.
BUDGET = 3000
PATIENCE = 200  # for a better edit, after one that mends only a part
MOST_STEPS = 4  # edits for one mistake
MOST_REFUTED = 4  # regrades that lead to no fix
TARGETS = 4  # failing cases that every promising edit is tried on

Answers = Sequence[Check] | None  # the wrong ones; None if the program ran away


def find_fixes(
    grader: Grader, result: Result, suspects: Sequence[Suspects], progress: Progress
) -> list[Hint]:
    """The best first. A fix of hidden items is a hint of its own, so that students can be shown the other."""
    if result.status == "build_failed":
        return list(filter(None, [find_build_fix(grader, result, progress)]))
    mistakes = _mistakes(result, suspects)
    if not (mistakes and result.language):
        return []
    language = grader.language(result.language).with_settings(result.settings)[0]
    assignment, _ = replays_of(grader, result.items)
    grammar = language.syntax.grammar
    if not (language.search_costs and grammar and isinstance(assignment, CheckedAssignment)):
        return []
    with ExitStack() as cleanup:
        _, job = cleanup.enter_context(grader.built(assignment, language, result.sources))
        if job is None:
            return []
        job = replace(job, settings=result.settings)
        search = _Search(
            grader, result, Screener(assignment, job, result.sources, cleanup), grammar, progress
        )
        hints: list[Hint] = []
        for hidden in (False, True):
            before = search.best
            due = [each for each in mistakes if each.hidden == hidden]
            for mistake in due:
                search.mend(mistake, is_last=mistake is mistakes[-1])
            if search.best is not before:
                told = {item.id for item in result.items if hidden and not item.hidden}
                claimed = search.claimed - told - {item for hint in hints for item in hint.items}
                hints.insert(0, hint_of(result, search.best, claimed))
        progress(BUDGET, BUDGET)
        return hints


def _mistakes(result: Result, suspects: Sequence[Suspects]) -> list[Suspects]:
    """Every failed item is in one, and those of hidden items come last."""
    named = {item for each in suspects for item in each.items}
    rest = [item for item in result.items if item.outcome == "failed" and item.id not in named]
    more = {hidden: tuple(item.id for item in rest if item.hidden == hidden) for hidden in (False, True)}
    found = [*suspects, *(Suspects(items, (), hidden=hidden) for hidden, items in more.items() if items)]
    return sorted(found, key=lambda each: each.hidden)


class _Step(NamedTuple):
    """Sources that have passed the screen in part or whole. Less is better."""

    wrong: float  # failing targets, and wrong answers in the sample
    distance: float  # of the first target's output from the expected one
    sources: Mapping[str, str]
    mends: set[str]  # the items that the screen finds no fault in
    may_dodge: bool  # their wrong answers have gone, but no right ones have come in their place


@dataclass
class _Search:
    grader: Grader
    result: Result
    screener: Screener
    grammar: Grammar
    progress: Progress
    best: Result = field(init=False)  # with the edits accepted so far
    claimed: set[str] = field(default_factory=set)
    refuted: int = 0
    _case_sets: dict[object, CaseSet] = field(default_factory=dict)  # by replay, or by check
    _unfixed_on_other_seed: Result | None = None

    def __post_init__(self) -> None:
        self.best = self.result

    def mend(self, mistake: Suspects, is_last: bool) -> None:
        limit = BUDGET if is_last else self.screener.spent + (BUDGET - self.screener.spent) * 2 // 3
        while items := {item.id for item in self.best.items if item.outcome == "failed"} & set(mistake.items):
            self._learn(self.best, items)
            if not self._descend(self.best.sources, mistake, items, limit, MOST_STEPS):
                break

    def _descend(
        self, sources: Mapping[str, str], mistake: Suspects, items: set[str], limit: int, steps: int
    ) -> bool:
        """Whether a fix was accepted. An edit that mends a part is built upon, and given up if that fails."""
        if self._is_over(limit) or not (base := self._measured(sources, items)):
            return False
        editable = {name: sources[name] for name in self.screener.editable}
        edits = ordered_edits(self.result.sources, editable, mistake, self.grammar, base.outputs())
        bar, partial, due = base.score, None, 0

        def follow(step: _Step) -> bool:
            if step.mends and (verdict := self._test(self._pruned(step, base), base)) != "no gain":
                return verdict == "accepted"
            spent = self.screener.spent
            return steps > 1 and self._descend(
                step.sources, mistake, items, spent + (limit - spent) * 2 // 3, steps - 1
            )

        with closing(self.screener.variants(sources, edits)) as variants:
            for edit, variant in variants:
                self.progress(min(self.screener.spent, BUDGET - 1), BUDGET)
                step = base.step(variant, by_distance=edit.kind in ("text", "number"))
                is_whole = step and step.mends == items and not step.may_dodge
                if step and (is_whole or (edit.kind == "number" and step[:2] < base.score)):
                    if follow(step):
                        return True
                elif step and (step[:2] < bar or (step.mends == items and not partial)):
                    due = due if partial else self.screener.spent + PATIENCE
                    bar, partial = step[:2], step
                if partial and self.screener.spent >= due:
                    if follow(partial):
                        return True
                    partial = None
                if self._is_over(limit):
                    break
        return partial is not None and follow(partial)

    def _pruned(self, step: _Step, base: "_Base") -> Mapping[str, str]:
        """Without the changes that the screen has no need of, such as a step that a later one made idle."""
        sources = step.sources
        for name, before in self.best.sources.items():
            changes = [each for each in line_changes(before, sources[name]) if each[0] != "equal"]
            for _, start, end, first, last in reversed(changes) if 1 < len(changes) <= MOST_STEPS else ():
                lines = sources[name].split("\n")
                lines[first:last] = before.split("\n")[start:end]
                with self.screener.built({**sources, name: "\n".join(lines)}) as variant:
                    fewer = variant and base.step(variant)
                if fewer and fewer.wrong <= step.wrong and fewer.mends >= step.mends:
                    sources = fewer.sources
        return sources

    def _is_over(self, limit: int) -> bool:
        return self.screener.spent >= limit or self.refuted >= MOST_REFUTED

    def _measured(self, sources: Mapping[str, str], items: set[str]) -> "_Base | None":
        """None if no failing case shows in screening."""
        with ExitStack() as cleanup:
            is_original = sources == self.screener.original.sources
            variant = (
                self.screener.original if is_original else cleanup.enter_context(self.screener.built(sources))
            )
            if variant is None:
                return None
            sampled = self.screener.wrong_answers(self.screener.sample, variant)
            base = _Base(
                self.screener,
                items,
                {item.id for item in self.best.items} - passed(self.best),
                sampled,
                self.screener.right,
            )
            for case_set in self._case_sets.values():
                base.add(case_set, self.screener.wrong_answers(case_set, variant))
            wrong = self.screener.wrong if is_original else sampled or ()
            more = _varied([check for check in wrong if check.item in items])
            more = [check for check in more if check not in self._case_sets]
            for check in more[: max(0, TARGETS - len(base.targets))]:
                case_set = self._case_sets[check] = self.screener.case_set_of_check(check)
                base.add(case_set, self.screener.wrong_answers(case_set, variant))
        return base if base.targets else None

    def _learn(self, result: Result, items: set[str]) -> list[CaseSet]:
        """The examples in a result's findings, which are the smallest known. Returns the new ones."""
        found = [
            (turn, len(finding.replay), item.id, finding.replay)
            for item in result.items
            for turn, finding in enumerate(item.findings)
            if item.id in items and finding.replay and finding.replay not in self._case_sets
        ]
        new = {
            replay: self.screener.case_set_of_deck(item, parse_deck(replay, "replay", self.grader.rubric))
            for _, _, item, replay in sorted(found)[:TARGETS]
        }
        self._case_sets.update(new.items())
        return list(new.values())

    def _test(self, sources: Mapping[str, str], base: "_Base") -> Literal["accepted", "no gain", "harmful"]:
        """By a full regrade. The cases that refute it are screened from then on."""
        if self.refuted >= MOST_REFUTED:
            return "harmful"
        judged = fixed = regraded(self.grader, self.result, sources)
        harmed, claimed = lost(self.best, fixed), passed(fixed) - passed(self.result)
        if _doubts(fixed) - _doubts(self.result):
            harmed = {item.id for item in fixed.items}
        gains = (fixed.auto_score or 0) > (self.best.auto_score or 0)
        if gains and not harmed and (claimed - self.claimed) & base.items:
            judged = regraded(on_another_seed(self.grader), self.result, sources)
            claimed &= passed(judged)
            harmed = (self.claimed - claimed) | self._lost_on_other_seed(judged)
            if not harmed and (claimed - self.claimed) & base.items:
                self.best, self.claimed = fixed, claimed
                return "accepted"
        self.refuted += 1
        for case_set in self._learn(judged, harmed or base.items):
            base.add(case_set, None)
        return "harmful" if harmed else "no gain"

    def _lost_on_other_seed(self, fixed: Result) -> set[str]:
        if not lost(self.result, fixed) and fixed.auto_score == fixed.auto_max:
            return set()
        if self._unfixed_on_other_seed is None:
            self._unfixed_on_other_seed = regraded(
                on_another_seed(self.grader), self.result, self.result.sources
            )
        return lost(self._unfixed_on_other_seed, fixed)


@dataclass
class _Base:
    """How the sources that are being edited fare in screening."""

    screener: Screener
    items: set[str]  # to be mended
    failed: set[str]  # those and any others
    sampled: Answers
    right: Counter[str]  # in the sample, by item
    targets: dict[CaseSet, Answers] = field(default_factory=dict)  # cases that fail those items
    guards: dict[CaseSet, set[str]] = field(
        default_factory=dict
    )  # other cases, with the items that may fail there

    def add(self, case_set: CaseSet, wrong: Answers) -> None:
        if not case_set.is_redirected:
            return
        if case_set.item in self.items and (wrong is None or wrong):
            self.targets[case_set] = wrong
        elif wrong is not None or case_set.item not in self.failed:
            self.guards[case_set] = _items(wrong) | (self.failed - {case_set.item})

    @property
    def score(self) -> tuple[float, float]:
        return len(self.targets) + self._count(self.sampled), _distance(next(iter(self.targets.values())))

    def step(self, variant: Variant, by_distance: bool = False) -> _Step | None:
        """None for an edit that does nothing for the first target, or breaks something."""
        first, *others = self.targets
        wrong = self.screener.wrong_answers(first, variant)
        failing = [] if self._mends(first, wrong) else [first]
        if failing and not (by_distance and _distance(wrong) < self.score[1]):
            return None
        for case_set, allowed in reversed(self.guards.items()):
            if (answers := self.screener.wrong_answers(case_set, variant)) is None or _items(
                answers
            ) - allowed:
                return None
        failing += [
            case_set
            for case_set in others
            if not self._mends(case_set, self.screener.wrong_answers(case_set, variant))
        ]
        sampled = self.screener.wrong_answers(self.screener.sample, variant)
        if self.sampled is not None and (
            sampled is None or _items(sampled) - _items(self.sampled) - self.failed
        ):
            return None
        mends = self.items - _items(sampled) - {case_set.item for case_set in failing}
        gained = sum(self.screener.right[item] - self.right[item] for item in self.items)
        may_dodge = self.sampled is not None and gained < self._count(self.sampled) / 2
        # Of edits that are equally right, the one that changes least else is the likeliest to be the fix.
        rest = (self.screener.right | self.right).keys() - self.items
        distance = _distance(wrong) + sum(abs(self.screener.right[n] - self.right[n]) for n in rest) / 1e9
        return _Step(len(failing) + self._count(sampled), distance, variant.sources, mends, may_dodge)

    def outputs(self) -> list[tuple[str, str]]:
        """Pairs of what was observed and what was expected."""
        checks = [wrong[0] for wrong in self.targets.values() if wrong and wrong[0].crash_report is None]
        exhibits = (exhibit for check in checks for exhibit in self.screener.explain(check).exhibits)
        fields = (
            each for one in exhibits if isinstance(one, Comparison) for each in one.fields if each.wrong
        )
        pairs = [(check.observed, check.expected) for check in checks]
        pairs += ((each.observed, each.expected) for each in fields)
        return [(seen, due) for seen, due in pairs if isinstance(seen, str) and isinstance(due, str)]

    def _mends(self, case_set: CaseSet, wrong: Answers) -> bool:
        """Another mistake may still show in the same case."""
        before = _items(self.targets[case_set])
        return wrong is not None and _items(wrong) <= (
            before - {case_set.item} if case_set.item in before else set()
        )

    def _count(self, sampled: Answers) -> float:
        return 1e6 if sampled is None else sum(check.item in self.items for check in sampled)


def _items(wrong: Answers) -> set[str]:
    return {check.item for check in wrong or ()}


def _doubts(result: Result) -> set[str]:
    return {flag.code for flag in result.flags if flag.kind == "review"}


def _distance(wrong: Answers) -> float:
    """The number of wrong answers, of which the first counts for less if its text is nearly right."""
    if wrong and isinstance(seen := wrong[0].observed, str) and isinstance(due := wrong[0].expected, str):
        alike = SequenceMatcher(None, seen[:LONGEST_OUTPUT], due[:LONGEST_OUTPUT], autojunk=False)
        return len(wrong) - alike.ratio()
    return math.inf if wrong is None else len(wrong)


def _varied(wrong: Sequence[Check]) -> list[Check]:
    """The smallest of each item and situation, and then the largest of all."""
    ordered = sorted((check for check in wrong if not check.doubt), key=lambda check: check.size)
    smallest = {(check.item, check.situation): check for check in reversed(ordered)}
    return list(
        dict.fromkeys((*list(smallest.values())[::-1], *ordered[:: max(1, len(ordered) // TARGETS)][::-1]))
    )
