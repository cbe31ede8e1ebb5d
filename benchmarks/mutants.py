"""Grades mechanical mutants of the correct Seven Poker samples, and lists those that keep full marks.

Run from the checkout: python -m benchmarks.mutants [--each N] [--jobs N]
A survivor is either listed in equivalent_mutants.yaml, with the reason, or shows that a case is missing.
"""

import argparse
import re
from collections import Counter
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from dataclasses import replace
from functools import cache
from pathlib import Path
from random import Random

import yaml

from grader.engine.grading import Grader
from grader.engine.machine import own_grader
from grader.engine.workers import available_cores
from grader.rubric.loading import load_rubric
from tests import corpus

EQUIVALENT = Path(__file__).with_name("equivalent_mutants.yaml")
EXHAUSTED = "counting"  # gets every mutant; the other samples get a seeded few
SWAPS = {
    "<": "<=",
    "<=": "<",
    ">": ">=",
    ">=": ">",
    "==": "!=",
    "!=": "==",
    "+": "-",
    "-": "+",
    "+=": "-=",
    "-=": "+=",
    "&&": "||",
    "||": "&&",
    "and": "or",
    "or": "and",
}
_NOT_CODE = r"""(?P<skip>//.*|\#.*|"(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*')"""
_TOKEN = re.compile(
    rf"{_NOT_CODE}|(?<= )(?P<operator>[<>=!+-]=?|&&|\|\||and|or)(?= )|(?<![\w.])(?P<number>\d+)\b"
)
_STATEMENTS = {
    ".cpp": re.compile(r"\s+(?!return|const|static|for|[\w:<>]+ [\w&*])\w.*;(\s*//.*)?"),
    ".py": re.compile(r" {4,}(?!return|def )[\w.\[\]]+( [-+]?= .*[^(\[{,]|\(.*\))|\s+(continue|break)"),
}


def mutations(line: str, suffix: str) -> Iterator[tuple[str, str]]:
    for match in _TOKEN.finditer(line):
        others = [SWAPS[match[0]]] if match["operator"] in SWAPS else []
        if match["number"]:
            others = [str(number) for number in (int(match[0]) + 1, int(match[0]) - 1) if number >= 0]
        for other in others:
            yield f"{match.start() + 1} {other}", line[: match.start()] + other + line[match.end() :]
    if _STATEMENTS[suffix].fullmatch(line):
        yield "dropped", line[: -len(line.lstrip())] + (";" if suffix == ".cpp" else "pass")


def mutants_of(sample: corpus.Sample) -> Iterator[corpus.Sample]:
    file = next(name for name in sample.files if not name.endswith(".h"))
    lines = sample.files[file].decode("latin-1").replace("\r\n", "\n").split("\n")
    for index, line in enumerate(lines):
        for change, mutated in mutations(line, Path(file).suffix):
            text = "\n".join([*lines[:index], mutated, *lines[index + 1 :]]).encode("latin-1")
            name = f"{sample.name}:{index + 1}:{change}"
            yield replace(sample, name=name, about=mutated.strip(), files={**sample.files, file: text})


def chosen(each: int) -> Iterator[corpus.Sample]:
    for name, sample in corpus.solutions("seven_poker").items():
        mutants = list(mutants_of(sample))
        Random(name).shuffle(mutants)
        yield from mutants if name == EXHAUSTED else mutants[:each]


@cache
def grader() -> Grader:
    return own_grader(load_rubric("seven_poker"), None)


def fate(mutant: corpus.Sample) -> str:
    result = mutant.graded_by(grader())
    if result.status != "graded":
        return "do not build"
    return "killed" if corpus.lost_items(result) else "survive"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--each", type=int, default=25, help="mutants of each other sample")
    parser.add_argument("--jobs", type=int, default=available_cores())
    options = parser.parse_args()
    equivalent = {name for names in yaml.safe_load(EQUIVALENT.read_text()).values() for name in names}
    mutants = list(chosen(options.each))
    fates: Counter[str] = Counter()
    with ProcessPoolExecutor(options.jobs) as pool:
        for mutant, outcome in zip(mutants, pool.map(fate, mutants), strict=True):
            if mutant.name in equivalent:
                outcome = (
                    "are equivalent" if outcome == "survive" else "are listed as equivalent, yet charged"
                )
            fates[outcome] += 1
            if outcome == "survive" or outcome.startswith("are listed"):
                print(f"{mutant.name:34} {mutant.about}", flush=True)
    print(
        f"Of {len(mutants)} mutants, " + ", ".join(f"{count} {outcome}" for outcome, count in fates.items())
    )
    print(f"Kill rate: {fates['killed'] / (fates['killed'] + fates['survive']):.1%}")


if __name__ == "__main__":
    main()
