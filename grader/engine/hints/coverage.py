"""Runs a few failing and passing cases again, with probes, and collects what each call ran."""

import os
import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field, replace
from itertools import chain, zip_longest
from typing import Any

import msgspec

from grader.engine.grading import Grader, Progress
from grader.judging.assignment import Assignment, Deck
from grader.judging.checked_assignment import CheckedAssignment
from grader.judging.checks import Check, Evidence, wrong_in
from grader.judging.examiner import Examiner
from grader.judging.reruns import JudgedCall, Subject
from grader.judging.verdicts import Tally
from grader.languages.base import Language
from grader.languages.grammar import Node
from grader.languages.probes import LOG_BYTES, LOG_VARIABLE, Instrumented, Probe, Row, instrumented
from grader.model.result import Item, Result
from grader.sandbox.base import Command, Outcome, SandboxWrapper, Terminal

LOG = "deckgrader_probes.log"

Hits = frozenset[int]  # the probes that one call hit


@dataclass
class ItemCoverage:
    failing: list[Hits] = field(default_factory=list)
    alike: list[Hits] = field(default_factory=list)  # right answers on the same rule
    passing: list[Hits] = field(default_factory=list)  # other right answers of the same functions
    functions: Counter[str] = field(default_factory=Counter)  # that gave the wrong answers
    subjects: Counter[Subject] = field(default_factory=Counter)


@dataclass
class Coverage:
    probes: tuple[Probe, ...] = ()
    items: dict[str, ItemCoverage] = field(default_factory=dict)
    by_function: dict[str, set[int]] = field(default_factory=dict)  # all that its calls hit


@dataclass(frozen=True, kw_only=True)
class _ProbeLogger(SandboxWrapper):
    """Gives each run a log, and keeps its rows."""

    program: Instrumented
    runs: list[list[Row]] = field(default_factory=list, compare=False)

    def run(self, command: Command, stdin: bytes = b"") -> Outcome:
        with self._logging(command) as logged:
            return self.inner.run(logged, stdin)

    @contextmanager
    def spawn(self, command: Command, *, echo: bool = True) -> Iterator[Terminal]:
        with self._logging(command) as logged, self.inner.spawn(logged, echo=echo) as terminal:
            yield terminal

    @contextmanager
    def _logging(self, command: Command) -> Iterator[Command]:
        log = command.folder / LOG
        # Read through this descriptor, since the program could put anything under the name.
        with log.open("x+b", buffering=0) as file:
            os.fchmod(file.fileno(), 0o666)
            file.truncate(LOG_BYTES)
            limits = msgspec.structs.replace(
                command.limits, disk_mb=command.limits.disk_mb + (LOG_BYTES >> 20)
            )
            try:
                yield replace(command, limits=limits, env={**command.env, LOG_VARIABLE: str(log)})
                self.runs.append(list(self.program.rows(file)))
            finally:
                log.unlink(missing_ok=True)


def measure(
    grader: Grader, result: Result, trees: Mapping[str, Node], items: Sequence[Item], progress: Progress
) -> Coverage:
    """Empty where the language has no probes, the assignment no examiner, or the probes do not build."""
    assignment, decks = replays_of(grader, items)
    language = grader.language(result.language or "")
    syntax, grammar = language.probes, language.syntax.grammar
    if not (items and trees and syntax and grammar and isinstance(assignment, CheckedAssignment)):
        return Coverage()
    program = instrumented(result.sources, trees, grammar, syntax)
    coverage = Coverage(program.probes)
    language = _lenient(language, grader).with_settings(result.settings)[0]
    with grader.built(assignment, language, program.sources) as (_, job):
        if job is None:
            return coverage
        job = replace(
            job,
            decks=(*decks, *job.decks),
            settings=result.settings,
            thorough=False,
            debug_build=lambda: None,
            judges_memory=False,
        )
        logger = _ProbeLogger(inner=job.language.sandbox, program=program)
        examiner = assignment.examiner(job)
        with examiner.cleanup:
            if examiner.calibrate():
                return coverage
            progress(1, 3)
            cases = examiner.cases_showing({item.id: item.wrong for item in items})
            evidence = list(examiner.attribute(list(examiner.judge(cases))))
            progress(2, 3)
            # The examiner's parts all hold this language, so from here on their runs are logged.
            job.language.sandbox = logger
            _collect(examiner, _chosen(examiner, evidence, [item.id for item in items]), logger, coverage)
    return coverage


def replays_of(grader: Grader, items: Sequence[Item]) -> tuple[Assignment[Any, Any], list[Deck]]:
    """The findings' decks, and the assignment under the reading that they are pinned to."""
    decks = []
    for finding in (finding for item in items for finding in item.findings if finding.replay):
        with suppress(msgspec.DecodeError):
            decks.append(msgspec.json.decode(finding.replay or "", type=grader.assignment.deck_type))
    opened = grader.rubric.open_rules
    reading = {name: value for deck in decks for name, value in deck.rules.items() if name in opened}
    return grader.rubric.load_assignment(reading) if reading else grader.assignment, decks


def _lenient(language: Language, grader: Grader) -> Language:
    """One of its own, which is outside the watch on the machine's load."""
    settings = language.settings
    if language.probes and (flags := getattr(settings, "flags", ())):
        settings = msgspec.structs.replace(settings, flags=language.probes.flags(flags))
    return type(language)(grader.sandbox.inner, settings, language.compiler)


def _chosen(examiner: Examiner[Any, Any], evidence: list[Evidence], items: Collection[str]) -> list[Check]:
    """The answers to run again: for each item, wrong ones, right ones, and others of the same functions."""
    charged = Tally(evidence, examiner.items).charged
    wrong = {item: charged.get(item) or [c for c in wrong_in(evidence) if c.item == item] for item in items}
    right = list(examiner.right_answers(evidence, list(chain.from_iterable(wrong.values()))))
    spoilt = {id(check.case) for check in wrong_in(evidence) if check.case is not None}
    right = [check for check in right if id(check.case) not in spoilt]
    share = max(1, examiner.rerun_budget // (2 * len(items) + 1))
    chosen = []
    for item, own in wrong.items():
        chosen += _varied(sorted(own, key=lambda check: check.size), share)
        chosen += _varied([check for check in right if check.item == item], share)
    functions = {check.function for own in wrong.values() for check in own}
    others = [c for c in right if c.item not in items and (not c.item or c.function in functions)]
    return [*chosen, *_varied(others, max(share, examiner.rerun_budget - len(chosen)))]


def _varied(checks: Sequence[Check], count: int) -> list[Check]:
    """From each situation in turn, and one for each case."""
    groups: dict[object, list[Check]] = defaultdict(list)
    seen = set()
    for check in checks:
        if check.case is None or id(check.case) not in seen:
            seen.add(id(check.case))
            groups[check.item, check.function, check.situation].append(check)
    return [check for turn in zip_longest(*groups.values()) for check in turn if check][:count]


def _collect(
    examiner: Examiner[Any, Any], checks: Sequence[Check], logger: _ProbeLogger, coverage: Coverage
) -> None:
    right: list[tuple[JudgedCall, Hits]] = []
    for calls in examiner.run_again(checks):
        # Any later run is the examiner's own inquiry.
        rows: dict[str, list[Hits]] = defaultdict(list)
        for row in next((run for run in logger.runs if any(row.hit for row in run)), ()):
            rows[row.function].append(row.hit)
            coverage.by_function.setdefault(row.function, set()).update(row.hit)
        logger.runs.clear()
        for call in calls:
            call = call._replace(function=re.split(r"\W", call.function)[-1])
            hits = _hits(call, rows)
            if call.check.right:
                right += [(call, hits)] if hits else []
                continue
            own = coverage.items.setdefault(call.check.item, ItemCoverage())
            own.failing += [hits] if hits else []
            own.functions[call.function] += 1
            own.subjects[call.subject] += 1
    for item, own in coverage.items.items():
        for call, hits in right:
            if call.function in own.functions:
                (own.alike if call.check.item == item else own.passing).append(hits)


def _hits(call: JudgedCall, rows: Mapping[str, list[Hits]]) -> Hits:
    own = rows.get(call.function, []) if call.function and call.alone else []
    if call.number is not None:
        return own[call.number] if call.number < len(own) else frozenset()
    return frozenset(chain.from_iterable(own or chain.from_iterable(rows.values())))
