"""Runs tests in as few launches as it can. Whatever ends a launch costs the one case that was running."""

import re
import secrets
from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from msgspec import structs

from grader.cache import cache_folder
from grader.languages.base import Program
from grader.languages.frameworks import Framework, UnitTest
from grader.sandbox.base import Ending, Limits, Outcome, Sandbox

# A test's cases stop when this many more of them have met a limit than have passed.
MOST_RUNAWAYS = 3
MOST_CASES = 10_000  # of one test
_ADDRESS = re.compile(r"(?<=\b0x)0*[5-7][0-9a-f]{11}\b|(?<=\w@)[0-9a-f]{6,8}\b")


class Failure(NamedTuple):
    file: str  # "" for the test's own
    line: int
    text: str
    trace: str


@dataclass
class UnitTestRun:
    name: str
    failures: list[Failure] = field(default_factory=list)
    skipped: str | None = None  # the reason
    printed: str = ""
    errors: str = ""  # standard error
    stop: tuple[Ending, int] | None = None  # what kept it from reaching its end
    has_started: bool = True

    @property
    def passed(self) -> bool:
        return self.has_started and not (self.failures or self.stop) and self.skipped is None

    @property
    def met_a_limit(self) -> bool:
        return self.stop is not None and self.stop[0] not in ("exit", "signal")


@dataclass(frozen=True)
class UnitTestRunner:
    sandbox: Sandbox
    framework: Framework
    program: Program
    limits: Limits

    def run(self, tests: Sequence[UnitTest]) -> dict[UnitTest, list[UnitTestRun]]:
        """Every test gets at least one case."""
        runs: dict[UnitTest, list[UnitTestRun]] = {test: [] for test in tests}
        waiting = deque(runs)
        while waiting:
            self._launch(waiting, runs)
            cases = runs[waiting[0]] if waiting else []
            if len(cases) > MOST_CASES or sum(run.met_a_limit - run.passed for run in cases) >= MOST_RUNAWAYS:
                cases.append(UnitTestRun(waiting.popleft().name, has_started=False))  # for the rest
        return {test: cases or [UnitTestRun(test.name, has_started=False)] for test, cases in runs.items()}

    def rerun(self, test: UnitTest, index: int) -> str:
        """Runs this one case, and gives its standard error."""
        return self._text(self._start(secrets.token_hex(12), [(index, test)], "--one").stderr)

    def _start(self, key: str, requests: Iterable[tuple[int, UnitTest]], *arguments: str) -> Outcome:
        lines = [key, *(f"{left_out}\t{self.framework.selector(test)}" for left_out, test in requests), ""]
        seconds = self.limits.cpu_seconds + self.framework.startup_seconds
        command = self.program.command(structs.replace(self.limits, cpu_seconds=seconds), *arguments)
        return self.sandbox.run(command, "\n".join(lines).encode())

    def _launch(self, waiting: deque[UnitTest], runs: dict[UnitTest, list[UnitTestRun]]) -> None:
        """It takes the finished tests off `waiting`, and always gets one case further."""
        # What a program prints by accident, or in imitation of a framework, is never taken for an event.
        key, spare = secrets.token_hex(12), self.framework.startup_seconds
        outcome = self._start(key, ((len(runs[test]), test) for test in waiting))
        errors = self._text(outcome.stderr)

        case, used, has_advanced = None, 0.0, False
        for kind, *fields in self._events(outcome, key):
            if not waiting:
                return
            if kind == "case" and len(fields) == 2:
                case, used = UnitTestRun(fields[0], errors=errors), _number(fields[1])
            elif kind == "fail" and len(fields) >= 4:
                text, trace = (_ADDRESS.sub("…", each) for each in (" ".join(fields[2:-1]), fields[-1]))
                failure = Failure(fields[0], int(_number(fields[1])), text.strip(), trace)
                if case:
                    case.failures.append(failure)
                else:
                    runs[waiting[0]].append(UnitTestRun(waiting[0].name, [failure], has_started=False))
            elif case and kind == "printed":
                case.printed += fields[0]
            elif case and kind == "skip":
                case.skipped = case.skipped or " ".join(fields)
            elif case and kind in ("end", "gone"):
                if kind == "gone":
                    code = int(_number("".join(fields)))
                    case.stop = "signal" if code < 0 else "exit", abs(code)
                runs[waiting[0]].append(case)
                case, has_advanced = None, True
            elif kind == "done":
                runs[waiting.popleft()] += [replace(case, has_started=False)] if case else []
                case, has_advanced = None, True

        stop = outcome.ending, outcome.code
        had_its_due = outcome.ending in ("exit", "signal") or (
            outcome.ending in ("cpu", "wall") and used <= spare
        )
        if case and (had_its_due or not has_advanced):
            runs[waiting[0]].append(replace(case, stop=stop))
        elif not has_advanced:
            # Nothing could start, as when the student's file loops as it is loaded.
            for test in [each for each in waiting if each.file == waiting[0].file]:
                runs[test].append(UnitTestRun(test.name, errors=errors, stop=stop, has_started=False))
                waiting.remove(test)

    def _events(self, outcome: Outcome, key: str) -> Iterator[list[str]]:
        pieces = outcome.stdout.split(key.encode())
        for index, piece in enumerate(pieces):
            if not index % 2:
                yield ["printed", self._text(piece)]
            elif index + 1 < len(pieces):  # or it was cut short
                yield self._text(piece).split("\x1f")

    def _text(self, data: bytes) -> str:
        """Without the folders that differ with the run and the machine."""
        text = data[-200_000:].decode(self.program.encoding, "backslashreplace")
        cached = (folder for folder in self.program.readable if folder.parent == cache_folder())
        for folder in (self.program.folder, *cached):
            text = text.replace(f"{folder}/", "./").replace(str(folder), ".")
        return text


def _number(text: str) -> float:
    return float(text) if re.fullmatch(r"-?\d{1,9}(\.\d*)?", text) else 0
