"""Whether a large class costs more for each submission than a small one, and what doing nothing costs.

Run from the checkout, on an idle machine: python -m benchmarks.scale [SIZE...] [--tiny] [--jobs N]
"""

import argparse
import json
import os
import subprocess
import sys
import time
from dataclasses import dataclass
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

from benchmarks.classes import distinct_samples, varied, write_inbox
from grader.engine.workers import available_cores
from grader.gradebook.store import Store
from grader.resources import DATA
from tests.corpus import Sample
from tests.engine.course import RIGHT, TOY

# The command, and then its own account. `wait4` would mix in the workers and the compiler, and
# `ru_maxrss` the memory of this process, from which it was forked.
ACCOUNTED = """
import json, re, sys, time
from grader.cli import main
try:
    main()
finally:
    peak = int(re.search(r"VmHWM:\\s*(\\d+)", open("/proc/self/status").read())[1])
    print(json.dumps([time.process_time(), peak / 1024]))
"""
AS_INSTALLED = {"PYTHONDONTWRITEBYTECODE": ""}  # an installed command has its bytecode


def cpu_seconds() -> float:
    """Of the whole machine, since a process is not told the time of a sandbox that it did not wait for."""
    user, nice, system = map(int, Path("/proc/stat").read_text().split()[1:4])
    return (user + nice + system) / os.sysconf("SC_CLK_TCK")


@dataclass(frozen=True)
class Cost:
    wall: float
    cpu: float  # of every process
    own_cpu: float  # of the coordinator
    own_mb: float
    output: str


def grade(*arguments: object, cache: Path) -> Cost:
    cpu, started = cpu_seconds(), time.perf_counter()
    run = subprocess.run(
        [sys.executable, "-c", ACCOUNTED, *map(str, arguments)],
        cwd=DATA,
        env={**os.environ, **AS_INSTALLED, "XDG_CACHE_HOME": str(cache), "LC_ALL": "C.UTF-8"},
        capture_output=True,
        text=True,
    )
    wall = time.perf_counter() - started
    if run.returncode:
        sys.exit(f"grade {arguments[0]} failed:\n{run.stdout}{run.stderr}")
    own_cpu, own_mb = json.loads(run.stdout.splitlines()[-1])
    return Cost(wall, cpu_seconds() - cpu, own_cpu, own_mb, run.stdout)


def measure(size: int, tiny: bool, jobs: int) -> tuple[Cost, Cost]:
    """A first run with empty caches, and the median of three unchanged reruns."""
    samples = (
        varied([Sample("toy", "right", {"hand.py": RIGHT.encode()})], size)
        if tiny
        else distinct_samples(size)
    )
    with TemporaryDirectory() as name:
        folder = Path(name)
        folder.chmod(0o755)  # under root, programs run as another user
        store = Store(folder / "graded")
        rubric = TOY / "rubric.yaml" if tiny else "seven_poker"
        inbox = write_inbox(folder / "inbox", samples)
        command = ("batch", inbox, "--rubric", rubric, "--out", store.root, "--jobs", jobs)
        first = grade(*command, cache=folder / "cache")
        if (right := sum(result.auto_score == result.auto_max for result in store.results())) != size:
            sys.exit(f"only {right} of {size} correct submissions got full marks")
        reruns = [grade(*command, cache=folder / "cache") for _ in range(3)]
    if any("run this time: 0\n" not in rerun.output for rerun in reruns):
        sys.exit("an unchanged rerun ran a submission")
    return first, sorted(reruns, key=lambda rerun: rerun.wall)[1]


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.scale", description=__doc__.splitlines()[0])
    parser.add_argument("sizes", metavar="SIZE", nargs="*", type=int, default=[120, 1200])
    parser.add_argument(
        "--tiny", action="store_true", help="the tests' toy assignment, for the coordinator's part"
    )
    parser.add_argument("--jobs", type=int, default=available_cores())
    options = parser.parse_args()
    if min(options.sizes) < 1:
        parser.error("a class has at least one submission")

    with TemporaryDirectory() as cache:
        helps = [grade("--help", cache=Path(cache)) for _ in range(11)]
    wall, cpu = median(each.wall for each in helps), median(each.cpu for each in helps)
    print(f"grade --help: {wall:.3f} s, {cpu:.3f} CPU-s (medians; target 0.2 s)")
    print(f"Workers: {options.jobs}. Each class starts with empty caches.")
    base = None
    for size in options.sizes:
        first, rerun = measure(size, options.tiny, options.jobs)
        base = base or (first.wall / size, first.cpu / size)
        wall, cpu = first.wall / size, first.cpu / size
        print(
            f"{size} submissions: {first.wall:.1f} s\n"
            f"  each: {1000 * wall:.0f} ms, {1000 * cpu:.0f} CPU-ms; "
            f"{wall / base[0]:.2f} and {cpu / base[1]:.2f} times the first size's (target 1.10)\n"
            f"  coordinator: {1000 * first.own_cpu / size:.1f} CPU-ms each, "
            f"at most {first.own_mb:.0f} MB (target 300)\n"
            f"  unchanged rerun: {rerun.wall:.2f} s, {rerun.cpu:.2f} CPU-s, {rerun.own_mb:.0f} MB "
            "(target 3 s at 120)",
            flush=True,
        )


if __name__ == "__main__":
    main()
