"""A cold batch of Seven Poker beside merely building the same submissions, and beside check50.

Run from the checkout, on an idle machine: python -m benchmarks.speed [--check50 PATH]
"""

import argparse
import os
import shutil
import subprocess
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from itertools import islice
from pathlib import Path
from statistics import mean, median
from unittest.mock import patch

from benchmarks.classes import distinct_samples, varied, write_inbox
from grader.engine.machine import own_grader
from grader.gradebook.grade import Grade
from grader.judging.assignment import Job
from grader.languages.cpp.language import Cpp
from grader.report.student import student_page
from grader.resources import DATA
from grader.rubric.loading import load_rubric
from tests import corpus

GRADE = (sys.executable, str(DATA / "grade.py"))
CLASS_SIZE, WORKERS, ROUNDS, SINGLES, CHECK50_GAMES = 40, 2, 3, 8, 50
BUILD = ("make",)  # the handout's command, which builds the game and the series
CHECKS = f"""
import check50

@check50.check()
def builds():
    "builds"
    check50.run("{" ".join(BUILD)}").exit(0, timeout=60)

@check50.check(builds)
def plays():
    "plays"
    for seed in range({CHECK50_GAMES}):
        check50.run(f"./poker {{seed}}").stdout("Money").exit(0)
"""
HANG = b"{ for (;;); }\n"


def run(*argv: object, cwd: Path | None = None, codes: Sequence[int] = (0,)) -> None:
    done = subprocess.run(list(map(str, argv)), cwd=cwd, capture_output=True, text=True, errors="replace")
    if done.returncode not in codes:
        raise SystemExit(f"{argv[:3]} failed:\n{done.stdout}{done.stderr}")


def cpu_seconds() -> float:
    """Of the whole machine, since a process is not told the time of a sandbox that it did not wait for."""
    user, nice, system = map(int, Path("/proc/stat").read_text().split()[1:4])
    return (user + nice + system) / os.sysconf("SC_CLK_TCK")


def timed(label: str, work: Callable[[], object], count: int = 1, against: float | None = None) -> float:
    started, cpu = time.perf_counter(), cpu_seconds()
    work()
    wall, cpu = time.perf_counter() - started, cpu_seconds() - cpu
    ratio = f"{wall / against:5.2f} times the build" if against else ""
    print(f"  {label:52} {wall:6.2f} s wall {cpu / count:6.2f} s CPU each  {ratio}", flush=True)
    return wall


def in_kit(sample: corpus.Sample, folder: Path) -> Path:
    return sample.write(Path(shutil.copytree(folder.parent / "kit", folder)))


def compare_classes(root: Path, samples: Iterator[corpus.Sample]) -> None:
    kits = [
        in_kit(sample, root / f"kit{number}") for number, sample in enumerate(islice(samples, CLASS_SIZE))
    ]

    def make(*target: str) -> Callable[[], object]:
        for kit in kits:
            run("make", "clean", cwd=kit)

        def build_all() -> None:
            with ThreadPoolExecutor(WORKERS) as pool:
                list(pool.map(lambda kit: run(*BUILD, *target, cwd=kit), kits))

        return build_all

    def batch(members: Iterable[corpus.Sample]) -> Callable[[], None]:
        inbox = write_inbox(Path(tempfile.mkdtemp(dir=root)) / "inbox", islice(members, CLASS_SIZE))
        return lambda: run(*GRADE, "batch", inbox, "--out", inbox.with_name("out"), "--jobs", WORKERS)

    print(f"{CLASS_SIZE} submissions on {WORKERS} workers")
    first = timed("grade batch, the first ever on this machine", batch(samples), CLASS_SIZE)
    # In turns, since a shared machine's speed drifts.
    rounds = [
        (timed("make", make(), CLASS_SIZE), timed("grade batch, a new class", batch(samples), CLASS_SIZE))
        for _ in range(ROUNDS)
    ]
    build, graded = map(mean, zip(*rounds, strict=True))
    print(f"  Times the build: {graded / build:.2f} for a new class, {first / build:.2f} for the first ever")
    timed("make poker, the game alone", make("poker"), CLASS_SIZE, build)
    timed("grade batch, Python ports", batch(distinct_samples(CLASS_SIZE, "python")), CLASS_SIZE, build)
    wrong = [one for one in corpus.mistakes("seven_poker").values() if one.charged and one.language == "cpp"]
    mixed = varied(wrong[:: len(wrong) // CLASS_SIZE], CLASS_SIZE)
    timed("grade batch, each with a mistake", batch(mixed), CLASS_SIZE, build)


def compare_singles(root: Path, singles: Iterable[corpus.Sample], check50: str | None) -> None:
    print(f"One submission, the median of {SINGLES}")
    folders = [in_kit(sample, root / f"single{number}") for number, sample in enumerate(singles)]
    rounds = [building_and_checking(folder, root / "checked") for folder in folders]
    build, *checks = map(median, zip(*rounds, strict=True))
    print(f"  make: {build:.2f} s")
    for label, seconds in zip(("with a new header", "after an edit to poker.cpp"), checks, strict=True):
        print(f"  grade check, {label}: {seconds:.2f} s, {seconds / build:.2f} times the build")
    stuck = hanging_everywhere(root / "stuck")
    timed(
        "grade check, hanging in every function",
        lambda: run(*GRADE, "check", stuck, "--out", root / "checked", codes=(1,)),
    )
    if check50:
        (suite := root / "checks").mkdir()
        (suite / ".cs50.yml").write_text("check50: true\n")
        (suite / "__init__.py").write_text(CHECKS)
        label = f"check50, building and {CHECK50_GAMES} games"
        timed(label, lambda: run(check50, "--dev", suite, "-o", "json", cwd=folders[0]), 1, build)


def building_and_checking(folder: Path, out: Path) -> list[float]:
    def seconds(*argv: object, cwd: Path | None = None) -> float:
        started = time.perf_counter()
        run(*argv, cwd=cwd)
        return time.perf_counter() - started

    build = seconds(*BUILD, cwd=Path(shutil.copytree(folder, f"{folder}-built")))
    first = seconds(*GRADE, "check", folder, "--out", out)
    with (folder / "poker.cpp").open("ab") as source:
        source.write(b"\nint one_more_edit;\n")
    return [build, first, seconds(*GRADE, "check", folder, "--out", out)]


def hanging_everywhere(folder: Path) -> Path:
    text = corpus.solutions("seven_poker")["counting"].files["poker.cpp"]
    start, *functions = text.split(b"\nvoid Poker::")
    hangs = b"".join(b"\nvoid Poker::" + function.partition(b"{")[0] + HANG for function in functions)
    return corpus.Sample("seven_poker", "stuck", {"poker.cpp": start + hangs}).write(folder)


def stages(unseen: Iterator[corpus.Sample]) -> None:
    spent: Counter[str] = Counter()

    @contextmanager
    def timing(stage: str, owner: type, method: str) -> Iterator[None]:
        original = getattr(owner, method)

        def measured(*arguments: object, **named: object) -> object:
            start = time.perf_counter()
            try:
                return original(*arguments, **named)
            finally:
                spent[stage] += time.perf_counter() - start

        with patch.object(owner, method, measured):
            yield

    grader = own_grader(load_rubric("seven_poker"), None)
    warm_up, *samples = islice(unseen, 17)
    student_page(Grade(result=warm_up.graded_by(grader)), "en")
    start = time.perf_counter()
    with timing("build", Cpp, "build"), timing("play", Job, "run"):
        results = [sample.graded_by(grader) for sample in samples]
    spent["open and judge"] = time.perf_counter() - start - spent.total()
    start = time.perf_counter()
    for result in results:
        student_page(Grade(result=result), "en")
    spent["report"] = time.perf_counter() - start
    print(
        "By stage, one at a time: "
        + ", ".join(f"{stage} {seconds / len(samples):.2f} s" for stage, seconds in spent.items())
    )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--check50", default=shutil.which("check50"), help="install it with pip, apart")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        os.environ["XDG_CACHE_HOME"] = f"{scratch}/cache"
        run(*GRADE, "kit", f"{scratch}/kit")
        unseen = distinct_samples(sys.maxsize)
        compare_classes(Path(scratch), unseen)
        compare_singles(Path(scratch), islice(unseen, SINGLES), options.check50)
        stages(unseen)
