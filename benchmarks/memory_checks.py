"""What the memory checks of a batch cost and report, over the C++ sample mistakes of an assignment.

Run from the checkout, twice for a warm cache: python -m benchmarks.memory_checks ASSIGNMENT [--every N]
"""

import argparse
import time
from dataclasses import dataclass, field
from statistics import median

from grader.engine.grading import Grader
from grader.engine.scoring import score
from grader.rubric.loading import load_rubric
from grader.sandbox.base import Command, Outcome, SandboxWrapper
from grader.sandbox.choose import best_sandbox
from tests import corpus


@dataclass(frozen=True, kw_only=True)
class CpuMeter(SandboxWrapper):
    """It leaves out programs on a terminal."""

    spent: list[float] = field(default_factory=list)

    def run(self, command: Command, stdin: bytes = b"") -> Outcome:
        outcome = self.inner.run(command, stdin)
        self.spent.append(outcome.cpu_seconds)
        return outcome

    def seconds(self) -> float:
        return sum(self.spent) + time.process_time()


def main(assignment: str, every: int) -> None:
    meter = CpuMeter(inner=best_sandbox())
    grader = Grader(load_rubric(assignment), meter)
    samples = [sample for sample in corpus.mistakes(assignment).values() if sample.language == "cpp"][::every]
    seconds: dict[str, list[float]] = {"never": [], "if_points_lost": []}
    for sample in samples:
        submission, scores = sample.opened_by(grader), set()
        for when, spent in seconds.items():
            before = meter.seconds()
            result = score(grader.examine(submission, check_memory=when), grader.rubric, sample.name)
            spent.append(meter.seconds() - before)
            scores.add(result.auto_score)
        assert len(scores) == 1, f"the checks changed the score of {sample.name}"
        for flag in (flag for flag in result.flags if flag.code.startswith("memory")):
            print(f"{sample.name}, line {flag.place.line}, {flag.code}: {flag.message.say()}", flush=True)
    without, checked = map(median, seconds.values())
    print(f"{len(samples)} samples: a median of {without:.2f} CPU s, and {checked:.2f} with the checks")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("assignment")
    parser.add_argument("--every", type=int, default=1, help="Take every N-th sample.")
    options = parser.parse_args()
    main(options.assignment, options.every)
