"""Seven Poker's speed, side by side with the plain build and with an earlier release.

Run from the checkout, on an idle machine: python -m benchmarks.speed RELEASE [--size N] [--rows ROW...]
RELEASE is a checkout of release 0.1.0. `--profile` prints the CPU time of each stage instead.
"""

import argparse
import os
import resource
import shutil
import subprocess
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from itertools import count
from pathlib import Path
from statistics import mean, median
from typing import Any, NamedTuple
from unittest.mock import patch

from benchmarks.classes import varied, write_inbox
from grader.engine.grading import Grader
from grader.engine.machine import own_grader
from grader.engine.scoring import score
from grader.gradebook.grade import Grade
from grader.judging import checked_assignment
from grader.judging.assignment import Job
from grader.languages.base import Language
from grader.languages.cpp.building import Builder
from grader.languages.cpp.language import Cpp
from grader.report.student import student_page
from grader.resources import DATA
from grader.rubric.loading import load_rubric
from grader.sandbox.base import Outcome
from grader.sandbox.supervised import Supervised
from tests import corpus

WORKERS, WARM_UP_SIZE = 2, 8
PLAIN_BUILD = ("g++", "-std=gnu++98", "-w", "main.cpp", "poker_ai.cpp", "poker.cpp")


class Row(NamedTuple):
    title: str
    required: float
    goal: float


ROWS = {
    "correct": Row("{size} correct C++ submissions, driver cached, over the plain builds", 1.15, 0.9),
    "first": Row("The same, first run on a machine", 1.35, 1.1),
    "mistakes": Row("{size} with a mistake each, memory checks included, over the release", 1, 0.7),
    "ports": Row("{size} Python ports, over the release", 0.7, 0.4),
    "check": Row("A warm `grade check` of correct work, memory checks included, over the release", 1, 0.6),
}


class Seconds(NamedTuple):
    wall: float
    cpu: float


def timed(work: Callable[[], object]) -> Seconds:
    def cpu() -> float:
        usage = resource.getrusage(resource.RUSAGE_CHILDREN)
        return usage.ru_utime + usage.ru_stime

    started, cpu_before = time.perf_counter(), cpu()
    work()
    return Seconds(time.perf_counter() - started, cpu() - cpu_before)


def combined(average: Callable[[Iterable[float]], float], times: Iterable[Seconds]) -> Seconds:
    return Seconds(*map(average, zip(*times, strict=True)))


def averages(
    average: Callable[[Iterable[float]], float], pairs: Iterable[tuple[Seconds, Seconds]]
) -> tuple[Seconds, Seconds]:
    ours, theirs = zip(*pairs, strict=True)
    return combined(average, ours), combined(average, theirs)


def run(*argv: object, cwd: Path | None = None, **env: str) -> None:
    done = subprocess.run(
        list(map(str, argv)), cwd=cwd, env=os.environ | env, capture_output=True, text=True, errors="replace"
    )
    if done.returncode:
        raise SystemExit(f"{argv[:3]} failed:\n{done.stdout}{done.stderr}")


_numbers = count(step=10**6)


def new_class(kind: str, size: int) -> list[corpus.Sample]:
    """No file of it, the headers included, has been met before."""
    language = "python" if kind == "ports" else "cpp"
    samples = [one for one in corpus.solutions("seven_poker").values() if one.language == language]
    if kind == "mistakes":
        wrong = [one for one in corpus.mistakes("seven_poker").values() if one.charged]
        wrong = [one for one in wrong if one.language == language]
        samples = [wrong[place * len(wrong) // size] for place in range(size)]
    return list(varied(samples, size, next(_numbers)))


@dataclass(frozen=True)
class Tool:
    """A checkout of the grader, with a cache of its own."""

    checkout: Path
    folder: Path

    def grade(self, *arguments: object) -> Seconds:
        command = (sys.executable, self.checkout / "grade.py", *arguments)
        # An installed package has its bytecode.
        return timed(lambda: run(*command, XDG_CACHE_HOME=str(self.folder), PYTHONDONTWRITEBYTECODE=""))

    def batch(self, samples: Iterable[corpus.Sample]) -> Seconds:
        with tempfile.TemporaryDirectory() as folder:
            inbox = write_inbox(Path(folder, "inbox"), samples)
            return self.grade("batch", inbox, "--out", Path(folder, "out"), "--jobs", WORKERS)

    def check(self, sample: corpus.Sample) -> Seconds:
        """The second check of the work, after an edit."""
        with tempfile.TemporaryDirectory() as folder:
            work = sample.write(Path(folder, "work"))
            self.grade("check", work, "--out", Path(folder, "out"))
            with (work / "poker.cpp").open("ab") as source:
                source.write(b"\nint one_more_edit;\n")
            return self.grade("check", work, "--out", Path(folder, "out"))


def plain_builds(kit: Path, samples: Iterable[corpus.Sample]) -> Seconds:
    with tempfile.TemporaryDirectory() as folder, ThreadPoolExecutor(WORKERS) as pool:
        copies = [
            sample.write(Path(shutil.copytree(kit, Path(folder, str(number)))))
            for number, sample in enumerate(samples)
        ]
        return timed(lambda: list(pool.map(lambda copy: run(*PLAIN_BUILD, cwd=copy), copies)))


def plain_kit(tool: Tool, kit: Path) -> Path:
    """The kit's game and AI make one file, so that their headers are read once."""
    tool.grade("kit", kit)
    (kit / "poker_ai.cpp").write_bytes(b"".join((kit / name).read_bytes() for name in ("game.cpp", "ai.cpp")))
    return kit


def compare(
    root: Path, release: Path, rows: Sequence[str], size: int, rounds: int
) -> Iterator[tuple[str, Seconds, Seconds]]:
    """Each row's name, this checkout's time, and the time that it is held against."""
    now, then = Tool(DATA, root / "now"), Tool(release, root / "then")
    if {"correct", "first"} & {*rows}:
        other_machine = Tool(DATA, root / "other")
        other_machine.batch(new_class("correct", 1))
        kit = plain_kit(other_machine, root / "kit")
        first, plain, later = [], [], []
        for number in range(rounds):
            machine = Tool(DATA, root / f"machine {number}")
            first.append(machine.batch(new_class("correct", size)))
            plain.append(plain_builds(kit, new_class("correct", size)))
            later += [machine.batch(new_class("correct", size))] if "correct" in rows else []
        for row, times in (("correct", later), ("first", first)):
            if row in rows:
                yield row, combined(mean, times), combined(mean, plain)
    for row in (row for row in ("mistakes", "ports") if row in rows):
        warm_up = new_class(row, min(size, WARM_UP_SIZE if row == "mistakes" else 1))
        for tool in (now, then):
            tool.batch(warm_up)
        classes = [new_class(row, size) for _ in range(rounds)]
        yield row, *averages(mean, [(now.batch(samples), then.batch(samples)) for samples in classes])
    if "check" in rows:
        pairs = [(now.check(one), then.check(one)) for one in new_class("correct", min(size, WARM_UP_SIZE))]
        yield "check", *averages(median, pairs)


def print_table(release: Path, rows: Sequence[str], size: int, rounds: int) -> None:
    print("| Benchmark | Seconds | Against | Ratio | By CPU time | Required | Goal |\n" + "|---" * 7 + "|")
    with tempfile.TemporaryDirectory() as root:
        for name, ours, theirs in compare(Path(root), release, rows, size, rounds):
            figures = (ours.wall, theirs.wall, ours.wall / theirs.wall, ours.cpu / theirs.cpu)
            title, required, goal = ROWS[name]
            cells = (title.format(size=size), *(f"{each:.2f}" for each in figures), str(required), str(goal))
            print(f"| {' | '.join(cells)} |", flush=True)


class Profile:
    """CPU seconds by stage, in this process and in its sandboxes."""

    def __init__(self) -> None:
        self.spent: Counter[str] = Counter()
        self._stage, self._since = "", time.process_time()

    @contextmanager
    def stage(self, name: str) -> Iterator[None]:
        outer = self._enter(name)
        try:
            yield
        finally:
            self._enter(outer)

    def _enter(self, name: str) -> str:
        now, left = time.process_time(), self._stage
        self.spent[left] += now - self._since
        self._stage, self._since = name, now
        return left

    @contextmanager
    def watching(self) -> Iterator[None]:
        def staged(owner: object, function: str, name: str, within: str) -> Any:
            original = getattr(owner, function)

            def measured(*arguments: object, **named: object) -> object:
                with self.stage(name if self._stage == within else self._stage):
                    return original(*arguments, **named)

            return patch.object(owner, function, measured)

        def sandboxed(*arguments: Any, original: Callable[..., Outcome] = Supervised.run) -> Outcome:
            with self.stage("Feeding and watching the sandbox"):
                outcome = original(*arguments)
            self.spent[self._stage] += outcome.cpu_seconds
            return outcome

        judge, build = "Open and judge", "The student's file, and the link"
        with ExitStack() as patches, self.stage(judge):
            for each in (
                patch.object(Supervised, "run", sandboxed),
                staged(Language, "build_completed", build, judge),
                staged(Builder, "bound", "The binding", build),
                staged(Job, "run", "Play", judge),
                staged(Grader, "_check_memory", "Memory checks", judge),
                staged(Cpp, "build_for_debugging", "The debugging build", judge),
                staged(checked_assignment, "does_not_run", "The real main", judge),
            ):
                patches.enter_context(each)
            yield


def print_profile(rows: Sequence[str], size: int) -> None:
    grader = own_grader(load_rubric("seven_poker"), None)

    def profiled(samples: Sequence[corpus.Sample]) -> Counter[str]:
        profile = Profile()
        with profile.watching():
            for sample in samples:
                evidence = grader.examine(sample.opened_by(grader), check_memory="if_points_lost")
                with profile.stage("Score and report"):
                    student_page(Grade(result=score(evidence, grader.rubric, sample.name)), "en")
        del profile.spent[""]
        return profile.spent

    for row in (row for row in ("correct", "mistakes", "ports") if row in rows):
        profiled(new_class(row, min(size, 1 if row == "ports" else WARM_UP_SIZE)))
        spent = profiled(new_class(row, size))
        print(f"{row}: CPU milliseconds a submission, the mean of {size}")
        for stage, seconds in (*spent.most_common(), ("In all", spent.total())):
            print(f"  {stage:36} {1000 * seconds / size:6.0f}", flush=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("release", type=Path, nargs="?", help="A checkout of release 0.1.0.")
    parser.add_argument("--size", type=int, default=40, help="Submissions in a class.")
    parser.add_argument("--rounds", type=int, default=3, help="Turns of each side, since speed drifts.")
    parser.add_argument("--rows", nargs="+", choices=ROWS, default=list(ROWS))
    parser.add_argument("--profile", action="store_true", help="The stages, for the rows that are classes.")
    options = parser.parse_args()
    if min(options.size, options.rounds) < 1:
        parser.error("--size and --rounds must be at least 1")
    needs_release = not options.profile and {*options.rows} - {"correct", "first"}
    if needs_release and not (options.release and (options.release / "grade.py").is_file()):
        parser.error("name a checkout of the release, the folder that holds its grade.py")
    if options.profile:
        with tempfile.TemporaryDirectory() as cache:
            os.environ["XDG_CACHE_HOME"] = cache
            print_profile(options.rows, options.size)
    else:
        print_table((options.release or DATA).resolve(), options.rows, options.size, options.rounds)
