"""Measures, for one failed item, each thing about a line that makes it more or less suspect."""

import math
import re
from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from functools import cache

from grader.engine.hints.coverage import Coverage, Hits, ItemCoverage
from grader.engine.hints.dependencies import Dependencies, Line
from grader.judging.reruns import PRINTED, Subject
from grader.languages.grammar import Node
from grader.model.findings import Diff, Place
from grader.model.messages import say
from grader.model.result import Item, Result

Values = dict[Place, float]  # from 0 to 1; a line that is left out has 0
_NUMBER = re.compile(r"-?\d+(?:\.\d+)?")
_WORD = re.compile(r"[^\W\d]+")
_QUOTED = re.compile(r"\"[^\"]*\"|'[^']*'")
_COMMON_WORDS = frozenset(("the", "and", "for", "not", "that", "with", "are", "your", "you", "when"))


class Features:
    def __init__(
        self, code: Dependencies, coverage: Coverage, result: Result, starter: Mapping[str, str]
    ) -> None:
        self.code, self.coverage, self.result = code, coverage, result
        self.lines = list(code.lines.values())
        self._given = {line.strip() for text in starter.values() for line in text.split("\n")}
        self._runs: dict[Place, set[int]] = defaultdict(set)  # the probes that show that it ran
        self._tests: dict[Place, list[int]] = defaultdict(list)  # each one's probe for true
        self._place_probes()
        self._words = {line.place: self._stems_on(line) for line in self.lines}
        self._fixed = self._shapes()

    def of(self, item: Item) -> dict[str, Values]:
        seen = self._seen(item)
        ran = self._ran(seen.failing) if seen.failing else dict.fromkeys(self.code.lines, 1.0)
        named, spectra = self._naming(item), self._spectra(seen)
        seeds = {
            "only_failing": spectra["only_failing"],
            "skipped": spectra["skipped"],
            "changes_it": self._about(seen, lambda subject: subject.changed, writing=True),
            "sets_it": self._about(seen, lambda subject: subject.used, writing=True),
            "uses_it": self._about(seen, lambda subject: subject.used + subject.changed, writing=False),
            "names_the_rule": named,
            "crashed": {finding.place: 1.0 for finding in item.findings if finding.place},
        }
        for name in ("changes_it", "sets_it", "uses_it"):
            seeds[name] = _times(seeds[name], ran)
        behind = {
            f"behind_{name}": _less(self.code.spread(values, ran), values) for name, values in seeds.items()
        }
        shared = {subject.shared_with for subject in seen.subjects} - {""}
        others = [self._seen(each) for each in self.result.items if each.hidden <= item.hidden]
        failed = {function for each in others for function in each.functions}
        right = self.coverage.by_function.keys() - {"", *failed, *shared}
        elsewhere = _less(self._ran_in(right), self._ran_in(shared))
        printing = dict.fromkeys(self.touching([PRINTED], writing=True), 1.0)
        is_printed = "" in seen.functions or any(PRINTED in each.changed for each in seen.subjects)
        return {
            **self._fixed,
            **spectra,
            **seeds,
            **behind,
            **self._tests_of(seen),
            "forbidden": _times(self._about(seen, lambda subject: subject.forbidden, writing=False), ran),
            "wrong_elsewhere": _times(self._ran_in(failed - {"", *seen.functions}), ran),
            "names_the_mistake": _times(self._naming_mistake(item), ran),
            "holds_wrong_text": self._holding_wrong_text(item),
            "warned": {flag.place: 1.0 for flag in self.result.flags if flag.place},
            "ran": ran,
            "always_ran": {place: 1.0 for place, share in ran.items() if share == 1},
            "in_the_call": {line.place: 1.0 for line in self.lines if line.function in seen.functions},
            "right_elsewhere": {} if "" in seen.functions else _less(elsewhere, seeds["changes_it"]),
            "beside_a_change": self._beside(seeds["changes_it"]),
            "loop_if_seldom": self._fixed["loop"] if seen.passing or seen.alike else {},
            "branch_if_seldom": self._fixed["branch"] if seen.passing or seen.alike else {},
            "text_if_printed": self._having(self.code.grammar.strings) if is_printed else {},
            "keeps_state": self._keeping_state(seen) if any(each.left_over for each in seen.subjects) else {},
            "not_shared": _less(ran, self._ran_in(shared)) if self._ran_in(shared) else {},
            "in_named_function": self._in_named_function(item),
            "names_a_kept_rule": _less(self._naming_passed(item), named),
            "prints_wrong_layout": printing if _is_layout(item) else {},
            "prints_in_vain": {} if is_printed else printing,
        }

    def has_evidence(self, item: Item) -> bool:
        return bool(self._seen(item).failing) or any(finding.place for finding in item.findings)

    def unwritten(self, item: Item) -> str | None:
        """The function that gave the wrong answers, if it is still as the starter has it."""
        for function in self._seen(item).functions:
            own = [line for line in self.lines if function and line.function == function]
            if own and all(line.text.strip() in self._given for line in own):
                return function
        return None

    def incomplete(self, item: Item) -> str | None:
        """The function that seems to lack a statement: nothing that it runs could do what is due."""
        seen = self._seen(item)
        if not seen.failing:
            return None
        (function, _), (subject, _) = seen.functions.most_common(1)[0], seen.subjects.most_common(1)[0]
        entered = {self.code.lines[place].function for place in self._ran_in(seen.functions)} - {""}
        reached = [line for line in self.lines if line.function in entered]
        if (
            function
            and reached
            and not all(any(line.may_change(name) for line in reached) for name in subject.changed)
        ):
            return function
        # The starter has a constant for this rule, and the student uses those of its neighbours alone.
        neighbours = [each for each in self._passed_beside(item) if self._users_of_constant(each)]
        if neighbours and not seen.alike and self._users_of_constant(item) == []:
            users = Counter(name for each in neighbours for name in self._users_of_constant(each) or ())
            return users.most_common(1)[0][0] or None
        return None

    def _users_of_constant(self, item: Item) -> list[str] | None:
        """The functions that use the starter's constant whose name begins as the item's, if there is one."""
        start = item.id.rpartition(".")[2].upper()
        constants = {name for line in self._given for name in re.findall(rf"\b{re.escape(start)}\w*", line)}
        users = {line.function or line.text: line for line in self.lines if line.reads & constants}
        own = [line.function for line in users.values() if line.text.strip() not in self._given]
        return own if constants else None

    def _passed_beside(self, item: Item) -> list[Item]:
        section = item.id.partition(".")[0] + "."
        beside = (each for each in self.result.items if each.id.startswith(section))
        return [each for each in beside if each.outcome == "passed" and each.hidden <= item.hidden]

    def _seen(self, item: Item) -> ItemCoverage:
        return self.coverage.items.get(item.id, ItemCoverage())

    def _about(
        self, seen: ItemCoverage, names: Callable[[Subject], Collection[str]], writing: bool
    ) -> Values:
        values: Values = defaultdict(float)
        for subject, count in seen.subjects.items():
            for place in self.touching(names(subject), writing):
                values[place] += count / seen.subjects.total()
        return values

    def _ran_in(self, functions: Iterable[str]) -> Values:
        return self._ran(
            [frozenset(n for name in functions for n in self.coverage.by_function.get(name, ()))]
        )

    def touching(self, names: Collection[str], writing: bool) -> Iterator[Place]:
        for line in self.lines:
            own = line.writes if writing else line.reads
            if any(name in own or f"{name}()" in line.reads for name in names):
                yield line.place

    def _naming(self, item: Item) -> Values:
        """How well a name on the line, or its comment, matches the item's."""
        wanted = _stems(item.id.rpartition(".")[2])
        return {
            place: max((_likeness(wanted, each) for each in found), default=0)
            for place, found in self._words.items()
        }

    def _naming_mistake(self, item: Item) -> Values:
        """Names and comments with words of the named mistake. A word on many lines says little."""
        wanted = {word for each in item.findings if each.mistake for word in _stems(say(each.mistake))}
        found = {
            place: (wanted - _COMMON_WORDS) & set[str]().union(*own) for place, own in self._words.items()
        }
        counts = Counter(word for words in found.values() for word in words)
        return {
            place: min(1.0, math.fsum(counts[word] ** -0.5 for word in words))
            for place, words in found.items()
        }

    def _holding_wrong_text(self, item: Item) -> Values:
        """Strings with a word that is in just one of two outputs."""
        words: set[str] = set()
        for diff in _diffs(item):
            words |= set(_WORD.findall(say(diff.expected))) ^ set(_WORD.findall(say(diff.observed)))
        return {
            line.place: 1.0
            for line in self.lines
            if words.intersection(_WORD.findall(" ".join(_QUOTED.findall(line.text))))
        }

    def _naming_passed(self, item: Item) -> Values:
        """The same for the passed items of its section."""
        namings = list(map(self._naming, self._passed_beside(item)))
        return {place: max((each[place] for each in namings), default=0) for place in self._words}

    def _stems_on(self, line: Line) -> set[frozenset[str]]:
        return set(map(_stems, (*(token.text for token in line.tokens if token.named), self._comment(line))))

    def _in_named_function(self, item: Item) -> Values:
        wanted = _stems(item.id.rpartition(".")[2])
        return {line.place: _likeness(wanted, _stems(line.function)) for line in self.lines}

    def _comment(self, line: Line) -> str:
        last = line.tokens[-1]
        before = last.source[: last.source.rfind("\n", 0, last.start) + 1].rstrip("\n").rpartition("\n")[2]
        after = last.source[last.end :].partition("\n")[0]
        return " ".join(re.findall(r"(?m)^[\s{};:)]*(?://|/\*|# )(.*)", f"{before}\n{after}"))

    def _place_probes(self) -> None:
        begun: dict[tuple[str, int], int] = {}
        tokens: dict[str, list[Node]] = defaultdict(list)
        for line in self.lines:
            tokens[line.place.file] += line.tokens
        entries = {}
        for number, probe in enumerate(self.coverage.probes):
            # Its first line may hold brackets alone, and an empty statement has no line at all.
            own = tokens[probe.file]
            at = bisect_left(own, probe.start, key=lambda token: token.start)
            if at == len(own) or own[at].start >= probe.end:
                continue
            place = Place(probe.file, own[at].line)
            self._runs[place].add(number)
            if probe.kind == "true":
                self._tests[place].append(number)
            elif probe.kind == "statement":
                begun[probe.file, probe.start] = number
            elif probe.kind == "function":
                entries[probe.name] = number
        for line in (line for line in self.lines if line.place not in self._runs):
            holders = [line.statement, *line.statement.ancestors()] if line.statement else []
            found = (begun.get((line.place.file, each.start)) for each in holders)
            if (number := next((n for n in found if n is not None), entries.get(line.function, -1))) >= 0:
                self._runs[line.place].add(number)
        # A constant, a table or a macro counts as run wherever it is used.
        for line in self.lines:
            for writer in (each for name in line.reads for each in self.code.writers.get(name, ())):
                if line.function and not writer.function:
                    self._runs[writer.place] |= self._runs[line.place]

    def _ran(self, calls: Sequence[Hits]) -> Values:
        counted = Counter(calls)
        shares = {
            place: sum(times for hits, times in counted.items() if not probes.isdisjoint(hits)) / len(calls)
            for place, probes in self._runs.items()
        }
        return {place: share for place, share in shares.items() if share}

    def _spectra(self, seen: ItemCoverage) -> dict[str, Values]:
        failing, alike, passing = map(
            _shares, (seen.failing, seen.alike or seen.passing, seen.passing or seen.alike)
        )
        only_failing: Values = {}
        unlike: Values = {}
        skipped: Values = {}
        for place, probes in self._runs.items() if seen.failing and passing else ():
            run = [n for n in probes if self.coverage.probes[n].kind not in ("true", "false")] or [*probes]
            if not run:
                continue
            only_failing[place] = max(failing[n] * (1 - passing[n]) for n in run)
            unlike[place] = max(failing[n] * (1 - alike[n]) for n in run)
            skipped[place] = max(alike[n] * (1 - failing[n]) * (1 - passing[n] / 2) for n in run)
        return {"only_failing": only_failing, "unlike_right": unlike, "skipped": skipped}

    def _tests_of(self, seen: ItemCoverage) -> dict[str, Values]:
        failing, alike, passing = map(_shares, (seen.failing, seen.alike, seen.passing))
        anywhere = set[int]().union(*self.coverage.by_function.values())

        def differs(right: Mapping[int, float], calls: Sequence[Hits], true: int) -> float:
            """How much more often an outcome came in failing calls than in right ones that made the test."""
            made = sum(true in hits or true + 1 in hits for hits in calls) / max(1, len(calls))
            return max(failing[n] - right[n] / made for n in (true, true + 1)) if made else 0

        def best(measure: Iterable[tuple[Place, float]]) -> Values:
            values: Values = {}
            for place, value in measure:
                values[place] = max(values.get(place, 0), value)
            return values

        tests = [(place, true) for place, own in self._tests.items() for true in own]
        return {
            "test_differs": best((place, differs(passing, seen.passing, n)) for place, n in tests),
            "test_unlike_right": best((place, differs(alike, seen.alike, n)) for place, n in tests),
            "test_never_varies": best(
                (place, max(failing[n], failing[n + 1]) * (not {n, n + 1} <= anywhere)) for place, n in tests
            ),
        }

    def _beside(self, values: Values) -> Values:
        """A statement that is missing most often belongs beside its like."""
        padded = [0.0, *(values.get(line.place, 0) for line in self.lines), 0.0]
        return {line.place: max(padded[at], padded[at + 2]) for at, line in enumerate(self.lines)}

    def _keeping_state(self, seen: ItemCoverage) -> Values:
        """Statics, and the two ends of the call, where a reset would be."""
        own = [line.place for line in self.lines if line.function in seen.functions and line.statement]
        return dict.fromkeys([*own[:1], *own[-1:]], 1.0) | {
            place: 1.0 for place in self._having(["static"]) if self.code.lines[place].statement
        }

    def _having(self, types: Collection[str]) -> Values:
        return {line.place: 1.0 for line in self.lines if not line.types.isdisjoint(types)}

    def _shapes(self) -> dict[str, Values]:
        grammar, having = self.code.grammar, self._having
        return {
            "length": {line.place: min(1.0, math.log(len(line.tokens), 40)) for line in self.lines},
            "loop": having(grammar.loops),
            "branch": having(("if_statement", "elif_clause", "conditional_expression")),
            "returns": having(["return_statement"]),
            "declares": having(["declaration"]),
            "assigns": having(grammar.assignments),
            "number": having(grammar.numbers),
            "calculates": having(grammar.operations),
            "table": _less(
                having(["initializer_list", "list", "tuple", "dictionary"]), having(grammar.loops)
            ),
            "heading": {line.place: 1.0 for line in self.lines if line.function and not line.statement},
            "global": {line.place: 1.0 for line in self.lines if not line.function},
            "given": {line.place: 1.0 for line in self.lines if line.text.strip() in self._given},
        }


def _shares(calls: Sequence[Hits]) -> dict[int, float]:
    counts = Counter(probe for hits in calls for probe in hits)
    return defaultdict(float, {probe: count / len(calls) for probe, count in counts.items()})


def _times(values: Values, other: Values) -> Values:
    return {place: value * other.get(place, 0) for place, value in values.items()}


def _less(values: Values, other: Values) -> Values:
    return {place: max(0.0, value - other.get(place, 0)) for place, value in values.items()}


@cache
def _stems(text: str) -> frozenset[str]:
    words = re.findall(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+", text[:200])
    return frozenset(word.lower()[:4] for word in words if len(word) > 2)


def _likeness(wanted: frozenset[str], found: frozenset[str]) -> float:
    return (
        len(wanted & found) ** 2 / (len(wanted) * min(len(found), len(wanted) + 2)) if wanted & found else 0.0
    )


def _diffs(item: Item) -> list[Diff]:
    return [each for finding in item.findings for each in finding.exhibits if isinstance(each, Diff)]


def _is_layout(item: Item) -> bool:
    """Whether the outputs that differ hold the same numbers."""
    diffs = _diffs(item)
    numbers = (
        [[*map(float, _NUMBER.findall(say(text)))] for text in (d.expected, d.observed)] for d in diffs
    )
    return bool(diffs) and all(expected == observed for expected, observed in numbers)
