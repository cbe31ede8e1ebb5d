"""Finds the line at which a program crashed, from its own report or from a debugging build."""

from collections.abc import Callable
from typing import Any

from msgspec.structs import replace

from grader.judging.assignment import Job
from grader.languages.base import Crash, Program
from grader.model.findings import Finding, Listing
from grader.model.messages import msg

MOST_DEBUG_RUNS = 4


class CrashLocator:
    """A debugging build informs, and never changes a score."""

    def __init__(self, job: Job[Any]) -> None:
        self._job = job
        self._debug_runs = 0

    def locate(self, report: str, rerun: Callable[[Program], str]) -> Crash | None:
        """`rerun` repeats the crash with another build and gives its report, or "" if that can't help."""
        crash = self._read(report)
        if (crash and crash.place) or self._debug_runs >= MOST_DEBUG_RUNS:
            return crash
        self._debug_runs += 1
        program = self._job.debug_build()
        return (self._read(rerun(program)) if program else None) or crash

    def _read(self, report: str) -> Crash | None:
        return self._job.language.read_crash(report, self._job.sources)


def with_crash(finding: Finding, crash: Crash | None) -> Finding:
    if crash is None:
        return finding
    where = Listing(msg("Where it stopped"), crash.report)
    return replace(finding, exhibits=(*finding.exhibits, where), place=crash.place)
