"""Writes the inbox that `make demo` grades: right, wrong and unbuildable samples, and one copy."""

import re
import sys
from dataclasses import replace
from pathlib import Path

from grader.engine.kits import archive
from tests import corpus

ASSIGNMENT = "seven_poker"
FIRST_ID = 2000000001
# Each rests on a solution of its own, so that only the planted copy is like a classmate's work.
RIGHT = ("counting", "bit_masks", "grouping_py")
WRONG = (
    "crash_on_two_triples",
    "leader_then_seat_order",
    "dying_is_refunded",
    "ai_winner_not_paid",
    "wheel_is_a_straight_py",
    "straight_wraps",
)
UNBUILDABLE = "sorted_scan"
COPIED = "straight_wraps"


def sample_class() -> list[corpus.Sample]:
    solutions, mistakes = corpus.solutions(ASSIGNMENT), corpus.mistakes(ASSIGNMENT)
    return [
        *(solutions[name] for name in RIGHT),
        *(mistakes[name] for name in WRONG),
        _unbuildable(solutions[UNBUILDABLE]),
        _copy_of(mistakes[COPIED]),
    ]


def _copy_of(sample: corpus.Sample) -> corpus.Sample:
    """With other names for two variables, and without the comments."""
    code = re.sub(rb"(?m)^[ \t]*//.*\n", b"", sample.files["poker.cpp"])
    code = re.sub(rb"\bbest\b", b"strongest", re.sub(rb"\bi\b", b"idx", code))
    return replace(sample, name=f"copy_of_{sample.name}", files={**sample.files, "poker.cpp": code})


def _unbuildable(sample: corpus.Sample) -> corpus.Sample:
    tail = b"\nint total(std::vector<int> all) { int sum = 0; for (int n : all) sum += n; return sum; }\n"
    files = {**sample.files, "poker.cpp": sample.files["poker.cpp"] + tail}
    return replace(sample, name=f"unbuildable_{sample.name}", files=files)


def write_inbox(inbox: Path) -> None:
    inbox.mkdir(parents=True, exist_ok=True)
    for student_id, sample in enumerate(sample_class(), FIRST_ID):
        (inbox / f"{student_id}.tar.gz").write_bytes(archive(sample.files))
        print(student_id, sample.name)


if __name__ == "__main__":
    write_inbox(Path(sys.argv[1]))
