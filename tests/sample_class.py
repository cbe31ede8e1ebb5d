"""Writes the inbox that `make demo` grades: right, wrong and unbuildable samples, in C++ and Python."""

import sys
from dataclasses import replace
from pathlib import Path

from grader.engine.kits import archive
from tests import corpus

ASSIGNMENT = "seven_poker"
FIRST_ID = 2000000001
WRONG_SECTIONS = ("shuffle", "deal", "hand", "showdown", "money")


def sample_class() -> list[corpus.Sample]:
    solutions = corpus.solutions(ASSIGNMENT)
    mistakes = corpus.mistakes(ASSIGNMENT).values()
    right = [solutions[name] for name in ("counting", "bit_masks", "counting_py")]
    wrong = [
        next(
            each
            for each in mistakes
            if each.language == "cpp" and corpus.section_of(each.charged or "") == section
        )
        for section in WRONG_SECTIONS
    ]
    wrong.append(next(each for each in mistakes if each.language == "python" and each.charged))
    return [*right, *wrong, _unbuildable(solutions["counting"]), _unbuildable(solutions["counting_py"])]


def _unbuildable(sample: corpus.Sample) -> corpus.Sample:
    file, tail = {
        "cpp": (
            "poker.cpp",
            b"\nint total(vector<int> all) { int sum = 0; for (int n : all) sum += n; return sum; }\n",
        ),
        "python": ("poker.py", b"\ndef total(all)\n    return sum(all)\n"),
    }[sample.language]
    return replace(
        sample, name=f"unbuildable_{sample.language}", files={**sample.files, file: sample.files[file] + tail}
    )


def write_inbox(inbox: Path) -> None:
    inbox.mkdir(parents=True, exist_ok=True)
    for student_id, sample in enumerate(sample_class(), FIRST_ID):
        (inbox / f"{student_id}.tar.gz").write_bytes(archive(sample.files))
        print(student_id, sample.name)


if __name__ == "__main__":
    write_inbox(Path(sys.argv[1]))
