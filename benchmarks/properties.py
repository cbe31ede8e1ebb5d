"""Grades combinations of mistakes, unwritten functions and strategies, and lists each unfair score.

Run from the checkout: python -m benchmarks.properties [ASSIGNMENT...] [--kind KIND] [--most N] [--seed TEXT]
"""

import argparse
import sys

from grader.engine.machine import own_grader
from grader.rubric.loading import load_rubric
from tests import corpus, properties

COUNTS = "{} tried, {} lowered by a fix, {} charged for something else"
PROGRESS_EVERY = 20  # combinations; they come in a seeded order, so a run that is cut short is a fair slice


def report(assignment: str, kinds: list[str], most: int | None, seed: str) -> int:
    """How many combinations have a score that a step forward lowers."""
    grader = own_grader(load_rubric(assignment), None)
    sweeper = properties.Sweeper(assignment, lambda sample: sample.graded_by(grader, explains=False))
    total = 0
    for kind in kinds:
        tried = lowered = strayed = 0
        planned = properties.sweep(assignment, kind, most, seed)
        for changes in filter(sweeper.result, planned):
            steps, stray = sweeper.lowered(changes), sweeper.stray(changes)
            tried, lowered, strayed = tried + 1, lowered + bool(steps), strayed + bool(stray)
            for step in steps:
                print(f"  lowered: {step}", flush=True)
            if stray:
                print(f"  stray: {properties.name_of(changes)}: {stray}", flush=True)
            if tried % PROGRESS_EVERY == 0:
                so_far = COUNTS.format(tried, lowered, strayed)
                print(f"  {assignment} {kind}, of {len(planned)}: {so_far}", file=sys.stderr, flush=True)
        if tried:
            print(f"{assignment} {kind}: {COUNTS.format(tried, lowered, strayed)}", flush=True)
        total += lowered
    return total


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("assignments", nargs="*", default=corpus.ASSIGNMENTS)
    parser.add_argument("--kind", action="append", choices=properties.KINDS)
    parser.add_argument("--most", type=int, help="A seeded choice of this many of each kind.")
    parser.add_argument("--seed", default="")
    options = parser.parse_args()
    kinds = options.kind or list(properties.KINDS)
    sys.exit(sum(report(name, kinds, options.most, options.seed) for name in options.assignments) > 0)
