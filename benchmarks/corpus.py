"""Grades an assignment's sample submissions, and says how fairly and at what cost.

Run from the checkout: python -m benchmarks.corpus [ASSIGNMENT...] [--compiler PATH]
"""

import argparse
import time
from collections import defaultdict
from pathlib import Path
from statistics import mean

from grader.engine.grading import Grader
from grader.engine.machine import own_grader
from grader.model.result import Result
from grader.rubric.loading import load_rubric
from tests import corpus

Graded = tuple[corpus.Sample, Result, float]


def graded(sample: corpus.Sample, grader: Grader) -> Graded:
    start = time.perf_counter()
    result = sample.graded_by(grader)
    return sample, result, time.perf_counter() - start


def share(label: str, outcomes: dict[str, bool]) -> None:
    if outcomes:
        short = ", ".join(name for name, met in outcomes.items() if not met)
        print(
            f"  {label}: {sum(outcomes.values())} of {len(outcomes)}" + (f" (not {short})" if short else "")
        )


def report(assignment: str, compiler: Path | None) -> None:
    grader = own_grader(load_rubric(assignment), compiler)
    solutions = corpus.solutions(assignment).values()
    for sample in {sample.language: sample for sample in solutions}.values():
        sample.graded_by(grader)  # builds the driver
    correct = [graded(sample, grader) for sample in solutions]
    faulty = [graded(sample, grader) for sample in corpus.mistakes(assignment).values()]
    wrong = [(sample, result) for sample, result, _ in faulty if sample.charged]
    print(assignment)
    share("correct, with full marks", {s.name: not corpus.lost_items(r) for s, r, _ in correct})
    share("mistakes caught", {s.name: s.is_caught_in(r) for s, r in wrong})
    share(
        "charged to no section that they leave intact", {s.name: not s.stray_sections_in(r) for s, r in wrong}
    )
    built = [(sample, result) for sample, result in wrong if result.status == "graded"]
    share("of those that build, charged to one section", {s.name: len(sections(r)) == 1 for s, r in built})
    share("named", {s.name: any(f.mistake for item in r.items for f in item.findings) for s, r in built})
    if idle := [result.auto_score for sample, result, _ in faulty if not sample.charged]:
        print(
            f"  most earned by {len(idle)} that are lazy or unfinished: "
            f"{max(idle):g} of {grader.rubric.auto_max:g}"
        )
    costs = defaultdict(list)
    for kind, group in (("correct", correct), ("with a mistake", [one for one in faulty if one[0].charged])):
        for sample, _, seconds in group:
            costs[f"{sample.language}, {kind}"].append(seconds)
    for label, seconds in sorted(costs.items()):
        print(f"  Seconds, {label}: mean {mean(seconds):.2f}, most {max(seconds):.2f}")


def sections(result: Result) -> set[str]:
    return set(map(corpus.section_of, corpus.lost_items(result)))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("assignments", nargs="*", default=corpus.ASSIGNMENTS)
    parser.add_argument("--compiler", type=Path)
    options = parser.parse_args()
    for name in options.assignments:
        report(name, options.compiler)
