"""`memory: true`: a check's cases run again on the debugging build, where a memory fault fails them."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

from msgspec import structs

from grader.judging.assignment import Job
from grader.judging.checks import Check
from grader.languages.base import MemoryFault, Program
from grader.model.errors import UsageError
from grader.model.findings import Flag
from grader.model.messages import msg
from grader.sandbox.base import Limits

RULE = msg("In C and C++ it must also leak no memory, and use none that is freed or outside an array.")
NOT_CHECKED = msg(
    "Memory could not be checked, since the submission does not build or start with the sanitizers."
)


@dataclass
class MemoryCheck:
    job: Job[Any]

    @property
    def applies(self) -> bool:
        """Other languages have no such faults."""
        return self.job.judges_memory and bool(self.job.language.memory_environment)

    @cached_property
    def program(self) -> Program | None:
        """It looks for leaks as it ends, or when a driver calls `deckgrader_check_leaks`."""
        if not (self.applies and (built := self.job.debug_build())):
            return None
        program = replace(built, env={**built.env, **self.job.language.memory_environment})
        # Under `ulimit -v`, and on some kernels, the sanitizers can't start. Every fault would then pass.
        probe = self.job.language.sandbox.run(program.command(self.limits, DECKGRADER_PROBE="1"))
        return program if (probe.ending, probe.code) == ("exit", 0) else None

    @property
    def limits(self) -> Limits:
        """For `program`, which is slower and larger. One that still meets them has shown no fault."""
        usual = self.job.limits
        return structs.replace(
            usual,
            cpu_seconds=min(4 * usual.cpu_seconds, usual.cpu_seconds + 30),
            memory_mb=2 * usual.memory_mb,
        )

    def fault(self, errors: str) -> MemoryFault | None:
        """From the standard error of `program`. A report that names no line of the student's is no fault."""
        return self.job.language.read_memory_fault(errors, self.job.sources)

    def unavailable(self, check: Check) -> Check:
        """In place of a right answer, where it `applies` and there is no `program`. A person decides."""
        doubt = Flag("review", "memory_not_checked", NOT_CHECKED)
        return replace(check, right=False, kind="unchecked", doubt=doubt)

    def require(self) -> None:
        """For the starter's job."""
        if self.applies and self.program is None:
            raise UsageError(
                msg(
                    "`memory: true` needs the sanitizers; install a recent gcc with its libasan and "
                    "libubsan, and lift any `ulimit -v`"
                )
            )
