"""How well the similarity check tells disguised copies from independent solutions, and what it costs.

Run from the checkout: python -m benchmarks.similarity
"""

import re
from itertools import combinations, cycle, islice
from statistics import median
from time import process_time

from grader.report.similarity import (
    SAMPLES,
    THRESHOLD,
    Starter,
    Work,
    compare,
    fingerprints_of,
    read_sources,
    similar_pairs,
    starter_files,
)
from grader.resources import DATA
from grader.rubric.loading import load_rubric
from tests.similarity.disguises import DISGUISES, disguised, pad

SEEDS = range(3)
CLASS_SIZES = (120, 1200)


def row(label: str, shares: list[float], listed: int) -> None:
    spread = f"{min(shares):4.0%} {median(shares):6.0%} {max(shares):7.0%}"
    print(f"  {label:44} {listed:4} of {len(shares):<4} {spread}")


def accuracy(works: list[Work], starter: Starter, interface: set[str]) -> None:
    print(f"  {'':44} {'listed':12} least median highest")
    prints = [fingerprints_of(work, starter) for work in works]
    shares = [compare(*pair).share for pair in combinations(prints, 2)]
    row("pairs of independent solutions", shares, len(similar_pairs(works, starter)))
    for label, disguises in DISGUISES.items():
        shares, found = [], 0
        for seed in SEEDS:
            copies = [Work(f"{w.name} copy", disguised(w.sources, disguises, interface, seed)) for w in works]
            listed = {(p.left.work.name, p.right.work.name) for p in similar_pairs(works + copies, starter)}
            for original, copy in zip(prints, copies, strict=True):
                shares.append(compare(original, fingerprints_of(copy, starter)).share)
                found += (copy.name, original.work.name) in listed
        row(label, shares, found)


def cost(works: list[Work], starter: Starter) -> None:
    """Everyone here copies, which is the dearest case: every candidate is compared in full."""
    for size in CLASS_SIZES:
        originals = enumerate(islice(cycle(works), size))
        copies = [Work(str(seed), disguised(work.sources, (pad,), seed=seed)) for seed, work in originals]
        start = process_time()
        pairs = similar_pairs(copies, starter)
        print(f"  a class of {size}: {process_time() - start:.2f} CPU-s, {len(pairs)} pairs listed")


def main() -> None:
    print(f"A pair is listed from a share of {THRESHOLD:.0%}.")
    for file in sorted((DATA / "rubrics").glob("*.yaml")):
        rubric = load_rubric(file.stem)
        folders = sorted((SAMPLES / file.stem / "solutions").glob("*"))
        works = [Work(folder.name, read_sources(folder)) for folder in folders]
        if len(works) > 1:
            given = starter_files(rubric)
            print(f"{file.stem}: {len(works)} solutions")
            accuracy(works, Starter(given), {word for _, text in given for word in re.findall(r"\w+", text)})
            if file.stem == "seven_poker":
                cost(works, Starter(given))


if __name__ == "__main__":
    main()
