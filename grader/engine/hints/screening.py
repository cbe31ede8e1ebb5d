"""Tries edited programs on a few cases, cheaply.

One examiner learns the student's program as it does in grading: its wording, its open choices. The sandbox
then starts an edited program wherever the examiner asks for the student's, so no assignment needs a hook.
"""

import dataclasses
from collections import Counter
from collections.abc import Callable, Generator, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from msgspec.structs import replace

from grader.engine.grading import driver_of
from grader.judging.assignment import Deck, Job
from grader.judging.checked_assignment import CheckedAssignment
from grader.judging.checks import Check, Passes, wrong_in
from grader.languages.base import SWITCH, Program
from grader.languages.edits import Edit
from grader.model.findings import Finding
from grader.sandbox.base import Command, Outcome, SandboxWrapper, Terminal
from grader.sandbox.scratch import scratch_folder

SAMPLED_CASES = 10
MANY_ANSWERS = 10
EDITS_IN_A_BUILD = 250
MOST_OWN_BUILDS = 12  # beside each shared one, for edits that can't be switched
# Costs, as multiples of one build and of one start of a small program.
SHARED_BUILD_COST = 4
TERMINAL_COST, SAMPLE_COST, RUNAWAY_COST, SLOW_CASE_COST = 8, 5, 8, 30
# An edited program is stopped at this many times the student's own CPU time, and the time of a few starts.
SLOWDOWN, SPARE_STARTS = 2, 4
SLOW_CASE_SECONDS, LONGEST_CASE_SECONDS, LONGEST_SAMPLE_SECONDS = 0.2, 0.6, 2.0


@dataclass(frozen=True)
class Variant:
    """Edited sources, built."""

    sources: Mapping[str, str]
    folder: Path
    built: Mapping[str, str]  # the text that the folder was built from, which may hold other edits too
    env: Mapping[str, str] = field(default_factory=dict)


@dataclass(eq=False)
class CaseSet:
    """One case, or a sample of many."""

    item: str  # that it was met under
    run: Callable[[], Sequence[Check]]
    cost: int = 0  # in starts, beyond those that it makes
    seconds: float = 0  # of CPU time for each run
    is_redirected: bool = True  # not if the examiner builds its own program, as for hidden unit tests
    original: Sequence[Check] | None = None  # the wrong answers of the student's own program


class _TryAborted(Exception):
    """Ends a try at once, so that the examiner draws no conclusion from a limit that is not the rubric's."""


@dataclass
class _Try:
    moves: Callable[[Command], Command] | None = None  # to the edited program
    seconds: float | None = None
    starts: int = 0
    longest: float = 0.0
    commands: list[Command] = field(default_factory=list)


@dataclass(frozen=True, kw_only=True)
class _Redirect(SandboxWrapper):
    tries: list[_Try] = field(default_factory=list, compare=False)  # the one under way, if any

    def run(self, command: Command, stdin: bytes = b"") -> Outcome:
        if not self.tries:
            return self.inner.run(command, stdin)
        outcome = self.inner.run(self._adjusted(command, 1), stdin)
        self._note(outcome)
        # An examiner may ration its time, and thousands of tries would use that up.
        return dataclasses.replace(outcome, cpu_seconds=0.0)

    @contextmanager
    def spawn(self, command: Command, *, echo: bool = True) -> Iterator[Terminal]:
        adjusted = self._adjusted(command, TERMINAL_COST) if self.tries else command
        with self.inner.spawn(adjusted, echo=echo) as terminal:
            yield terminal
            outcome = terminal.stop() if not terminal.outcome and self.tries else terminal.outcome
        if outcome and self.tries:
            self._note(outcome)

    def _adjusted(self, command: Command, starts: int) -> Command:
        current, limits = self.tries[0], command.limits
        current.starts += starts
        current.commands.append(command)
        seconds = min(limits.cpu_seconds, current.seconds or limits.cpu_seconds)
        idle = min(limits.idle_seconds or limits.cpu_seconds, 1)
        limits = replace(limits, cpu_seconds=seconds, idle_seconds=idle, output_mb=min(limits.output_mb, 8))
        return dataclasses.replace(current.moves(command) if current.moves else command, limits=limits)

    def _note(self, outcome: Outcome) -> None:
        if outcome.ending not in ("exit", "signal"):
            raise _TryAborted
        self.tries[0].longest = max(self.tries[0].longest, outcome.cpu_seconds)


class Screener:
    def __init__(
        self,
        assignment: CheckedAssignment[Any, Any],
        job: Job[Any],
        sources: Mapping[str, str],
        cleanup: ExitStack,
        quick: bool = False,
    ) -> None:
        """`sources` are the student's. Those of the job may have the starter's functions added.

        A `quick` one learns from the sample alone, and leaves out edits that need a compilation of their own.
        """
        assert job.language.search_costs
        self.start_cost, self.build_cost = job.language.search_costs
        self.spent = 0
        self.original = Variant(sources, job.program.folder, job.sources)
        self.editable = [name for name, text in sources.items() if job.sources[name].startswith(text)]
        self._job, self._cleanup, self._driver = job, cleanup, driver_of(assignment, job.language)
        self._redirect = _Redirect(inner=job.language.sandbox)
        self._debugging: Program | None = None  # the student's, if the examiner judges with it
        self._debug_builds: dict[Path, Program | None] = {}
        self._is_learning = True

        language = job.language.running_in(self._redirect)
        self._examiner = examiner = assignment.examiner(
            dataclasses.replace(job, language=language, debug_build=self._debug_build, thorough=False)
        )
        cleanup.enter_context(examiner.cleanup)
        cases = () if examiner.calibrate() else examiner.cases()
        self._sampled = cases[:: max(1, len(cases) // SAMPLED_CASES)]
        learnt = self._sampled if quick else cases
        self.wrong = wrong_in(examiner.attribute(list(examiner.judge(learnt)))) if cases else []
        self._is_learning = False
        self._builds_alone = not (quick and self.build_cost)
        self._answered: set[str] | None = None  # the items that the sample showed to work
        self.right: Counter[str] = Counter()  # the right answers in the latest run of the sample, by item
        self.sample = self._case_set("", self._judge_sample, SAMPLE_COST)

    def case_set_of_deck(self, item: str, deck: Deck) -> CaseSet:
        return self._case_set(item, lambda: self._examiner.replay(deck)[1])

    def case_set_of_check(self, check: Check) -> CaseSet:
        if deck := self._examiner.deck(check):
            return self.case_set_of_deck(check.item, deck)
        return self._case_set(check.item, lambda: wrong_in(self._examiner.judge([check.case])))

    def wrong_answers(self, case_set: CaseSet, variant: Variant) -> Sequence[Check] | None:
        """None if the program met a limit, or an item of the sample lost all its right answers."""
        if variant is self.original and (case_set is not self.sample or case_set.original is None):
            return case_set.original
        return self._try(case_set, _Try(lambda command: self._moved(command, variant), case_set.seconds))

    def explain(self, check: Check) -> Finding:
        return self._examiner.explain(check)

    @contextmanager
    def built(self, sources: Mapping[str, str]) -> Iterator[Variant | None]:
        self.spent += self.build_cost
        with scratch_folder() as folder:
            texts = self._completed(sources)
            yield (
                Variant(sources, folder, texts)
                if self._job.language.rebuild(texts, self._driver, folder)
                else None
            )

    def variants(
        self, sources: Mapping[str, str], edits: Sequence[tuple[str, Edit]]
    ) -> Generator[tuple[Edit, Variant], None, None]:
        """Those that build, in order but for the ones that are dear to try. Each lasts until the next."""
        for start in range(0, len(edits), EDITS_IN_A_BUILD):
            part = edits[start : start + EDITS_IN_A_BUILD]
            texts, alone = self._completed(sources), []
            with scratch_folder() as folder:
                shared = self._job.language.build_switchable(texts, self._driver, part, folder)
                self.spent += SHARED_BUILD_COST * self.build_cost
                for index, (file, edit) in enumerate(part):
                    changed = {**sources, file: edit.applied(sources[file])}
                    if shared and (number := shared.numbers.get(index)):
                        yield edit, Variant(changed, folder, shared.sources, {SWITCH: str(number)})
                    elif not (shared and index in shared.broken):
                        alone.append((edit, changed))
            if not self._builds_alone:
                continue
            for edit, changed in alone[:MOST_OWN_BUILDS] if shared else alone:
                with self.built(changed) as variant:
                    yield from [(edit, variant)] if variant else ()

    def _judge_sample(self) -> Sequence[Check]:
        """An edit can also silence a wrong answer by keeping the question from being asked."""
        evidence = list(self._examiner.judge(self._sampled)) if self._sampled else []
        right = self.right = Counter()
        for each in evidence:
            right[each.item] += each.count if isinstance(each, Passes) else getattr(each, "right", 0)
        if self._answered is None:
            self._answered = {item for item, count in right.items() if count >= MANY_ANSWERS}
        if not all(right[item] for item in self._answered):
            raise _TryAborted
        return wrong_in(evidence)

    def _completed(self, sources: Mapping[str, str]) -> dict[str, str]:
        texts, original = dict(self._job.sources), self.original.sources
        return texts | {name: sources[name] + texts[name][len(original[name]) :] for name in self.editable}

    def _case_set(self, item: str, run: Callable[[], Sequence[Check]], cost: int = 0) -> CaseSet:
        """Its limit is set by the student's own program, unless that hangs."""
        case_set = CaseSet(item, run, cost)
        first = _Try(seconds=LONGEST_SAMPLE_SECONDS if cost else LONGEST_CASE_SECONDS)
        case_set.original = self._try(case_set, first)
        case_set.is_redirected = any(str(self.original.folder) in repr(each) for each in first.commands)
        spare = SPARE_STARTS * (1 + cost) * self.start_cost / 100
        case_set.seconds = spare + SLOWDOWN * first.longest
        if not cost and first.longest > SLOW_CASE_SECONDS:
            case_set.cost = SLOW_CASE_COST // self.start_cost
        return case_set

    def _try(self, case_set: CaseSet, current: _Try) -> Sequence[Check] | None:
        self._redirect.tries[:] = [current]
        try:
            return case_set.run()
        except _TryAborted:
            self.spent += RUNAWAY_COST * (1 + case_set.cost) * self.start_cost
        except (LookupError, ValueError, AssertionError):
            # In grading no examiner meets a program other than the one that it has learnt.
            if not current.moves:
                raise
        finally:
            self._redirect.tries.clear()
            self.spent += (max(current.starts, 1) + case_set.cost) * self.start_cost
        return None

    def _debug_build(self) -> Program | None:
        """Once the examiner has learnt the program, it would ask only to explain a crash."""
        if self._is_learning:
            self._debugging = self._job.debug_build()
            return self._debugging
        return None

    def _moved(self, command: Command, variant: Variant) -> Command:
        old, new = self.original.folder, variant.folder
        if self._debugging and self._debugging.argv[0] in command.argv:
            old, new = self._debugging.folder, self._debugging_folder(variant)

        def moved(word: str | Path) -> str:
            return str(word).replace(str(old), str(new))

        return dataclasses.replace(
            command,
            argv=tuple(map(moved, command.argv)),
            folder=Path(moved(command.folder)),
            readable=tuple(Path(moved(path)) for path in command.readable),
            env={**{name: moved(value) for name, value in command.env.items()}, **variant.env},
        )

    def _debugging_folder(self, variant: Variant) -> Path:
        if variant.folder not in self._debug_builds:
            self.spent += 2 * SHARED_BUILD_COST * self.build_cost
            folder = self._cleanup.enter_context(scratch_folder())
            self._debug_builds[variant.folder] = self._job.language.build_for_debugging(
                variant.built, self._driver, folder
            )
        if (program := self._debug_builds[variant.folder]) is None:
            raise _TryAborted
        return program.folder
