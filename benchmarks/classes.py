"""Classes of any size, made of correct samples that differ enough for no cache of objects to help."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import cycle
from pathlib import Path

from grader.engine.kits import archive
from tests import corpus

FIRST_ID = 2000000001
# Code, since a comment would not outlive the preprocessor.
OWN_LINE = {
    ".h": "extern const int sample_{number};",
    ".cpp": "extern const int sample_{number} = {number};",
    ".py": "SAMPLE_{number} = {number}",
}


def distinct_samples(
    size: int, language: str = "cpp", assignment: str = "seven_poker"
) -> Iterator[corpus.Sample]:
    """The assignment's correct samples in turn, each time with a line of its own in every file."""
    solutions = [each for each in corpus.solutions(assignment).values() if each.language == language]
    return varied(solutions, size)


def varied(samples: Iterable[corpus.Sample], size: int, first: int = 0) -> Iterator[corpus.Sample]:
    for number, sample in zip(range(first, first + size), cycle(samples)):
        files = {name: _with_own_line(name, content, number) for name, content in sample.files.items()}
        yield replace(sample, files=files)


def write_inbox(inbox: Path, samples: Iterable[corpus.Sample]) -> Path:
    inbox.mkdir(parents=True)
    for student_id, sample in enumerate(samples, FIRST_ID):
        (inbox / f"{student_id}.tar.gz").write_bytes(archive(sample.files))
    return inbox


def _with_own_line(name: str, content: bytes, number: int) -> bytes:
    line_end = b"\r\n" if b"\r\n" in content else b"\n"
    return line_end.join((content, OWN_LINE[Path(name).suffix].format(number=number).encode(), b""))
