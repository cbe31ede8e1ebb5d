"""The verdict policy: a mistake is charged once, and a point needs evidence."""

from collections import defaultdict
from collections.abc import Collection, Hashable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field

from grader.judging.assignment import Rule
from grader.judging.checks import Blocked, Check, Evidence, Passes
from grader.judging.misconceptions import Diagnosis, Misconception, Mistake, charged_to, fit
from grader.model.findings import Finding, Flag, Verdict
from grader.model.messages import Message, msg

MOST_FINDINGS = 2
MOST_EXCUSED = 3  # wrong answers for each right one, in an item that passes on a single answer
ITEMS_OF_REAL_WORK = 6  # must pass before an item that doing nothing satisfies can

Answers = dict[tuple[str, Hashable], set[Hashable]]  # by function and lookalike


@dataclass
class _Record:
    """One item's evidence."""

    right: list[Check | Passes] = field(default_factory=list)
    wrong: list[Check] = field(default_factory=list)
    count: int = 0  # of right answers
    answers: Answers = field(default_factory=lambda: defaultdict(set))  # given rightly
    conclusive: bool = False
    blocked: Blocked | None = None

    def add(self, each: Evidence) -> None:
        if isinstance(each, Blocked):
            self.blocked = each
        elif isinstance(each, Passes):
            self.right.append(each)
            self.count += each.count
            self.answers[each.function, each.lookalike].update(each.expected)
            self.conclusive |= each.conclusive
        elif each.right:
            self.right.append(each)
            self.count += 1
            self.answers[each.function, each.lookalike].add(each.expected)
        else:
            self.wrong.append(each)


class Tally:
    """Sorts one submission's wrong answers into charged and excused, and gives each item its outcome."""

    def __init__(
        self,
        evidence: Iterable[Evidence],
        items: Mapping[str, Rule],
        known: Sequence[Mistake] = (),
        functions: Collection[str] = (),
    ) -> None:
        evidence = list(evidence)
        self.items, self.known, self._functions = items, known, functions
        self.diagnosis = Diagnosis(evidence)
        self.spreading = self.diagnosis.spreading(known)
        self._records = {name: _Record() for name in items}
        for each in charged_to(self.spreading, evidence, items):
            self._records[each.item].add(each)
        self._answers: Answers = defaultdict(set)
        for record in self._records.values():
            for (function, lookalike), answers in record.answers.items():
                self._answers[function, lookalike] |= answers
                self._answers[function, None] |= answers
        self._given: Answers = defaultdict(set)  # rightly or not
        for each in evidence:
            if isinstance(each, Check) and each.lookalike is not None and each.crash_report is None:
                self._given[each.function, each.lookalike].add(each.observed)
        self.charged = self._charged()
        self._understood: dict[str, Mistake] = {}  # by failed item
        self._uncovered: set[str] = set()
        self._uncover()
        self.passed = self._passed()

    @property
    def blocked(self) -> list[str]:
        return [name for name in self.items if name not in self.charged and name not in self.passed]

    def excuses(self, check: Check) -> bool:
        """Whether a wrong answer follows from a mistake that is charged to another item."""
        if check.item in self._uncovered:
            return not self._is_independent(check)
        return bool(check.follows_from or self._failed_beneath(check))

    def _failed_beneath(self, check: Check) -> list[str]:
        return [name for name in check.depends_on if name != check.item and name in self.charged]

    def _uncover(self) -> None:
        """Charge a known mistake that lies behind another, lest mending the first lower the score."""
        hidden = [name for name, record in self._records.items() if record.wrong and name not in self.charged]
        predictive = [each for each in self.known if isinstance(each, Misconception)]
        self._understood = self.diagnosis.named(self.charged, predictive) if hidden else {}
        for item in hidden:
            wrong = [check for check in self._records[item].wrong if self._is_independent(check)]
            if wrong and self.diagnosis.explaining(
                wrong, (each for each in predictive if item in each.items)
            ):
                self._uncovered.add(item)
                self.charged[item] = wrong
        self.charged = {item: self.charged[item] for item in self.items if item in self.charged}

    def _is_independent(self, check: Check) -> bool:
        """Whether each failed item beneath it has a misconception, seen in this function, that spares it."""
        return not check.follows_from and all(
            name in self._understood
            and fit(self._understood[name], check) is None
            and any(other.function == check.function for other in self.charged[name])
            for name in self._failed_beneath(check)
        )

    def retry(self, evidence: Iterable[Evidence]) -> None:
        """Take in answers from states that were laid out for the blocked items.

        They can pass an item but never fail it, since such a state lacks whatever the program keeps.
        """
        evidence = list(evidence)
        blocked = {each.item for each in evidence}.intersection(self.blocked)
        if not (blocked := {name for name in blocked if not self._records[name].blocked}):
            return
        settled = [
            each
            for name, record in self._records.items()
            for each in (*record.right, *self.charged.get(name, ()))
        ]
        second = Tally([*settled, *evidence], self.items, self.known)
        for name in second.passed.intersection(blocked):
            self._records[name] = second._records[name]
            self.passed.add(name)

    def examples(self, item: str) -> list[Check]:
        """The smallest wrong answer of each kind, for a failed item."""
        smallest: dict[Hashable, Check] = {}
        for check in sorted(self.charged[item], key=lambda check: (bool(check.doubt), check.size)):
            smallest.setdefault((check.function, check.kind), check)
        return list(smallest.values())[:MOST_FINDINGS]

    def doubts(self) -> tuple[Flag, ...]:
        raised = (check.doubt for wrong in self.charged.values() for check in wrong)
        return tuple({flag.code: flag for flag in raised if flag}.values())

    def verdict(self, item: str, findings: tuple[Finding, ...] = ()) -> Verdict:
        wrong = self.charged.get(item, [])
        checked = self._records[item].count + len(wrong)
        if item in self.passed:
            return Verdict("passed", checked=checked)
        if not wrong:
            return Verdict("blocked", cause=self._waits_on(item), checked=checked)
        if all(check.doubt for check in wrong):
            cause = msg("The grader could not be sure of this, so a person will look at it.")
            return Verdict("blocked", findings, cause, checked, len(wrong))
        causes = {check.cause for check in wrong}
        shared = causes.pop() if len(causes) == 1 else None
        return Verdict("failed", findings, None, checked, len(wrong), self._share(item), shared)

    def _charged(self) -> dict[str, list[Check]]:
        found: dict[str, list[Check]] = {}
        # From the last, so that of two items which depend on each other the earlier is charged.
        for item in reversed(list(self.items)):
            self._charge(item, found)
        return {item: found[item] for item in self.items if found[item]}

    def _charge(self, item: str, found: dict[str, list[Check]]) -> list[Check]:
        """As a closure it would be in a cycle, and keep the whole trace until the collector ran."""
        if item not in found:
            found[item] = []  # meanwhile, so that it excuses none of those that it depends on
            found[item] = [
                check
                for check in self._records[item].wrong
                if not check.follows_from and not any(self._charge(name, found) for name in check.depends_on)
            ]
        return found[item]

    def _passed(self) -> set[str]:
        shown = {name for name in self.items if name not in self.charged and self._is_shown_to_work(name)}
        real_work = {name for name in shown if self.items[name].proof != "restraint"}
        possible = sum(rule.proof != "restraint" for rule in self.items.values())
        return shown if len(real_work) >= min(ITEMS_OF_REAL_WORK, (possible + 1) // 2) else real_work

    def _is_shown_to_work(self, item: str) -> bool:
        """No constant can pass. A rule with one answer needs a function that also gives others rightly."""
        record = self._records[item]
        if record.blocked or record.conclusive:
            return not record.blocked
        excused = [] if item in self.charged else record.wrong
        if excused and self.diagnosis.is_undecided(item, excused, self.known):
            return False
        if self.items[item].proof in ("any", "restraint"):
            return record.count > 0
        if any(len(answers) > 1 for answers in record.answers.values()):
            return True
        if self.items[item].proof == "several":
            return False
        wanted = {answer for answers in record.answers.values() for answer in answers}
        missed = sum(check.expected in wanted for check in record.wrong)
        seldom_wrong = record.count > missed and MOST_EXCUSED * record.count >= len(record.wrong)
        return seldom_wrong and any(self._tells_apart(*alike) for alike in record.answers)

    def _tells_apart(self, function: str, lookalike: Hashable) -> bool:
        """Whether it gives several answers rightly, and not the same one to all questions that look alike."""
        varies = len(self._answers[function, lookalike]) > 1 or len(self._given[function, lookalike]) > 1
        return varies and len(self._answers[function, None]) > 1

    def _share(self, item: str) -> float:
        """Of a failed item's situations, those with right answers alone."""
        if self.items[item].proof == "restraint" or not self._is_shown_to_work(item):
            return 0.0
        failed = {check.situation for check in self.charged[item]}
        right = (each for each in self._records[item].right if isinstance(each, Check) or each.count)
        passed = {each.situation for each in right} - failed
        return round(len(passed) / (len(passed) + len(failed)), 4)

    def _waits_on(self, item: str) -> Message:
        record = self._records[item]
        if record.blocked and record.blocked.cause:
            return record.blocked.cause
        if self.items[item].proof == "restraint" and self._is_shown_to_work(item):
            return msg("Too little of the program works yet for this rule to be put to the test.")
        if not (obstacle := next(self._obstacles(item), None)):
            return msg("Too few cases ran to show that this rule works.")
        title = self.items[obstacle].title
        function, *others = {check.function for check in self.charged[obstacle]}
        if function in self._functions and not others:
            return msg(
                "This cannot be judged until `{function}` works. Start with “{item}”.",
                function=function,
                item=title,
            )
        return msg("This cannot be judged until “{item}” works.", item=title)

    def _obstacles(self, item: str) -> Iterator[str]:
        """The failed items that may be what blocks this one, the likeliest first."""
        record = self._records[item]
        beneath = {name for check in record.wrong for name in (*check.depends_on, *check.follows_from)}
        yield from (name for name in self.charged if name in beneath)
        for prefix in self.items[item].needs:
            yield from (name for name in self.charged if name.startswith(prefix))
        functions = {each.function for each in (*record.right, *record.wrong)}
        for name, wrong in self.charged.items():
            if any(check.function in functions for check in wrong):
                yield name
        yield from (name for name, wrong in self.charged.items() if any(check.derails for check in wrong))
        yield from (name for name in self.charged if name.partition(".")[0] == item.partition(".")[0])
