"""Runs cases through a driver, and starts it again after each case that ends it."""

import signal
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from itertools import takewhile
from typing import Any

import msgspec

from grader.assignments.calls.trace import LOADING, UNFINISHED, Call, Case, Fault, decode, encode
from grader.judging.assignment import Job
from grader.judging.crashes import CrashLocator, with_crash
from grader.languages.base import Program
from grader.model.findings import Finding, Flag
from grader.model.messages import Message, joined, msg, verbatim
from grader.sandbox.base import Outcome

IDLE_SECONDS = 2
THOROUGH_TIMES = 10  # as many cases, and as much time
# After this many cases have ended the driver, one that does so takes those like it along.
STOPS_ALLOWED = 3
DEBUG_SECONDS = 5
KEPT_FOR_LATER = 0.25  # of the time left, so that a slow program still gets the runs that follow
LEAST_SECONDS = 0.05
# A subject that runs out of time is judged on this many cases of each group, the most that it finished.
# The steps are wide, so that a busier machine seldom gives another grade.
STAGES = (0, 1, 4, 16, 64)

Queue = list[tuple[int, Case]]  # each with its place among the cases given


class Caller:
    """All its runs together get the rubric's CPU time. A case left unrun has no calls, and proves nothing."""

    def __init__(self, job: Job[Any]) -> None:
        self.job = job
        self.cases_run = 0
        self.times = THOROUGH_TIMES if job.thorough else 1
        self._seconds_left = job.limits.cpu_seconds * self.times
        self._too_slow: set[str] = set()  # subjects
        self.has_loaded = False
        self._stops: Counter[str] = Counter()  # by function
        self._returned: set[str] = set()
        self._locator = CrashLocator(job)

    def run(self, cases: Sequence[Case]) -> list[list[Call]]:
        """All together at first. If time runs short, each subject gets its own share of the rest."""
        calls: list[list[Call]] = [[] for _ in cases]
        turns = _turns(cases)
        queue = sorted(enumerate(cases), key=lambda entry: turns[entry[0]])
        queue = [(index, case) for index, case in queue if case.subject not in self._too_slow]
        reserve = self._seconds_left * KEPT_FOR_LATER
        parts = min(2, len({case.subject for _, case in queue})) or 1
        waiting = self._run_within(queue, (self._seconds_left - reserve) / parts, calls)
        # The subject that was cut off is the likeliest to be slow, so it gets what the others leave.
        subjects = list(dict.fromkeys(case.subject for _, case in waiting))[::-1]
        for done, subject in enumerate(subjects):
            own = [(index, case) for index, case in waiting if case.subject == subject]
            if unrun := self._run_within(own, (self._seconds_left - reserve) / (len(subjects) - done), calls):
                self._too_slow.add(subject)
                kept = max(stage for stage in STAGES if stage < turns[unrun[0][0]])
                for index, case in queue:
                    if case.subject == subject and turns[index] > kept and calls[index]:
                        calls[index] = []
                        self.cases_run -= 1
        return calls

    def _run_within(self, waiting: Queue, seconds: float, calls: list[list[Call]]) -> Queue:
        """Fills in `calls`, and gives the cases that there was no time for."""
        floor = self._seconds_left - seconds
        while waiting and self._seconds_left - floor >= LEAST_SECONDS:
            outcome = self._launch([case for _, case in waiting], self._seconds_left - floor)
            self._seconds_left -= outcome.cpu_seconds + IDLE_SECONDS * (outcome.ending == "wall")
            begun = decode(outcome.stdout)[: len(waiting)] or [[Call(LOADING, fault=UNFINISHED)]]
            if outcome.ending == "cpu":
                begun.pop()
            for (index, _), made in zip(waiting, begun, strict=False):
                calls[index] = [_ended(call, outcome) if call.fault is UNFINISHED else call for call in made]
                self._returned.update(call.function for call in made if not call.fault)
                self.has_loaded |= any(call.function != LOADING for call in made)
            self.cases_run += len(begun)
            (_, last), waiting = waiting[len(begun) - 1], waiting[len(begun) :]
            self.job.progress(self.cases_run, self.cases_run + len(waiting))
            if outcome.ending == "cpu":
                break
            if waiting:
                waiting = self._worth_running(waiting, last, begun[-1][-1].function if begun[-1] else LOADING)
        return waiting

    def flags(self) -> tuple[Flag, ...]:
        if self.cases_run and not self.has_loaded:
            text = msg("The program never finished loading, so none of its functions was tried.")
            return (Flag("review", "never_loaded", text),)
        text = msg(
            "The time limit ran out after {count} cases. The grade rests on those.", count=self.cases_run
        )
        advice = msg(
            "The code is too slow for all the cases of {subjects} to run within the time limit.",
            subjects=", ".join(f"“{subject}”" for subject in sorted(self._too_slow)),
        )
        flags = (Flag("review", "out_of_time", text), Flag("warning", "too_slow", advice))
        return flags if self._too_slow else ()

    def with_fault(self, finding: Finding, case: Case, call: Call) -> Finding:
        """The finding, saying how and where the call ended if it did not return."""
        if call.fault is None:
            return finding
        crash = self._locator.locate(call.fault.report, lambda program: self.debug_report(case, program))
        summary = fault_summary(call, crash.cause if crash else None)
        return with_crash(msgspec.structs.replace(finding, summary=summary), crash)

    def fault_line(self, case: Case, call: Call) -> Message:
        """For a transcript."""
        finding = self.with_fault(Finding(verbatim("")), case, call)
        place = f" ({finding.place.file}:{finding.place.line})" if finding.place else ""
        return joined((finding.summary, place), "")

    def debug_report(self, case: Case, program: Program) -> str:
        return self._launch([case], DEBUG_SECONDS, "debug", program=program).stderr.decode(errors="replace")

    def _launch(
        self, cases: list[Case], seconds: float, *options: str, program: Program | None = None
    ) -> Outcome:
        limits = msgspec.structs.replace(self.job.limits, cpu_seconds=seconds, idle_seconds=IDLE_SECONDS)
        patience = self.job.language.call_milliseconds
        return replace(self.job, limits=limits).run(encode(cases), str(patience), *options, program=program)

    def _worth_running(self, waiting: Queue, last: Case, function: str) -> Queue:
        """After `function` has ended the driver in the case `last`."""
        self._stops[function] += 1
        if self._stops[function] >= STOPS_ALLOWED and function not in self._returned:
            if function == LOADING:
                return []
            if function != last.subject and _cut_at(function, last) != last:
                return [(index, _cut_at(function, case)) for index, case in waiting]
            return [(index, case) for index, case in waiting if case.subject != last.subject]
        if self._stops.total() > STOPS_ALLOWED:
            return [(index, case) for index, case in waiting if _kind(case) != _kind(last)]
        return waiting


def fault_summary(call: Call, cause: str | None) -> Message:
    assert call.fault
    who = msg("Loading your file") if call.function == LOADING else verbatim(str(call))
    if call.fault.kind in ("hang", "wall"):
        return msg("{call} did not finish.", call=who)
    if call.fault.kind == "exit":
        return msg("{call} ended the whole program.", call=who)
    if call.fault.kind in ("throw", "signal"):
        return msg("{call} crashed: {cause}", call=who, cause=cause or _short_cause(call.fault))
    return msg("{call} went over a limit: {limit}.", call=who, limit=call.fault.kind)


def _short_cause(fault: Fault) -> str:
    first = fault.report.strip().partition("\n")[0][:200]
    return (
        first.isdigit() and int(first) in signal.valid_signals() and signal.strsignal(int(first))
    ) or first


def _ended(call: Call, outcome: Outcome) -> Call:
    report = outcome.stderr[-20_000:].decode(errors="replace")
    heading = f"{outcome.code}\n" if outcome.ending == "signal" else ""
    return call._replace(fault=Fault(outcome.ending, heading + report))


def _kind(case: Case) -> tuple[str, str]:
    return case.subject, case.group


def _cut_at(function: str, case: Case) -> Case:
    return replace(case, commands=tuple(takewhile(lambda text: text.split()[0] != function, case.commands)))


def _turns(cases: Sequence[Case]) -> list[int]:
    """Each case's number in its group. Groups take turns, so that a slow program meets every rule."""
    met: Counter[tuple[str, str]] = Counter()
    turns = []
    for case in cases:
        met[_kind(case)] += 1
        turns.append(met[_kind(case)])
    return turns
