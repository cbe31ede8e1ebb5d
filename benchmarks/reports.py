"""What pages cost: one student's, and a whole class's, drawn afresh and again unchanged.

Run from the checkout: python -m benchmarks.reports
"""

import os
import subprocess
import sys
from collections.abc import Callable
from itertools import cycle
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from time import process_time

from msgspec.structs import replace

from grader.gradebook.batch import Batch
from grader.gradebook.grade import Grade
from grader.gradebook.store import Store
from grader.report.similarity import SAMPLES, read_sources
from grader.report.source import highlighted
from grader.report.student import student_page
from grader.rubric.loading import load_rubric
from tests.report import gallery
from tests.similarity.disguises import disguised, pad

CLASS_SIZES = (120, 1200)


def milliseconds(draw: Callable[[Grade], object], grades: list[Grade]) -> str:
    times = []
    for grade in grades:
        start = process_time()
        draw(grade)
        times.append(process_time() - start)
    return f"{1000 * median(times):.0f} ms"


def report(out: Path) -> str:
    command = [sys.executable, "grade.py", "report", "--out", str(out)]
    _, status, usage = os.wait4(subprocess.Popen(command, stdout=subprocess.DEVNULL).pid, 0)
    if status:
        sys.exit("grade report failed")
    return f"{usage.ru_utime + usage.ru_stime:.1f} CPU-s, {usage.ru_maxrss / 1024:.0f} MB of memory"


def main() -> None:
    solutions = [read_sources(folder) for folder in sorted((SAMPLES / "seven_poker" / "solutions").iterdir())]
    grades = [Grade(result=gallery.result(sources=sources)) for sources in solutions]
    whole = milliseconds(lambda grade: student_page(grade, "en"), grades)
    source = milliseconds(lambda grade: [highlighted(*file) for file in grade.result.sources.items()], grades)
    print(f"A page with four failures: {whole}, of which highlighting {source} (medians)")
    for size in CLASS_SIZES:
        with TemporaryDirectory() as folder:
            store = Store(Path(folder))
            store.write_batch(Batch(rubric=load_rubric("seven_poker")))
            for number, sources in zip(range(size), cycle(solutions)):
                own = disguised(sources, (pad,), seed=number)
                store.write_result(replace(gallery.classmate(number), sources=own))
            print(f"{size} students, afresh: {report(store.root)}")
            print(f"{size} students, unchanged: {report(store.root)}")
            pages = sum(page.stat().st_size for page in store.root.rglob("*.html"))
            print(f"{size} students, on disk: {pages / 1e6:.0f} MB of pages")


if __name__ == "__main__":
    main()
