"""Grades the samples, and lists each whose outcomes, points or named mistakes differ from those recorded.

Run from the checkout: python -m benchmarks.verdicts [ASSIGNMENT...] [--only PATTERN] [--record]
"""

import argparse
import sys
from fnmatch import fnmatch
from pathlib import Path

import yaml

from grader.engine.machine import own_grader
from grader.rubric.loading import load_rubric
from tests import corpus
from tests.corpus import summary


def compare(assignment: str, only: str, compiler: Path | None, record: bool) -> int:
    """How many samples differ."""
    file = corpus.SUBMISSIONS / assignment / "verdicts.yaml"
    recorded = corpus.recorded(assignment)
    grader = own_grader(load_rubric(assignment), compiler)
    samples = corpus.solutions(assignment) | corpus.mistakes(assignment)
    found = {name: summary(one.graded_by(grader)) for name, one in samples.items() if fnmatch(name, only)}
    changed = [name for name in found if found[name] != recorded.get(name)]
    for name in changed:
        before, now = recorded.get(name, {}), found[name]
        for key in sorted({*before, *now}):
            if before.get(key) != now.get(key):
                print(f"{assignment} {name}, {key}: {before.get(key)} -> {now.get(key)}")
    print(f"{assignment}: {len(found) - len(changed)} of {len(found)} as recorded", flush=True)
    if record:
        kept = {name: verdict for name in samples if (verdict := found.get(name, recorded.get(name)))}
        text = yaml.safe_dump(kept, sort_keys=False, allow_unicode=True, default_flow_style=None, width=110)
        file.write_text(text, encoding="utf-8")
    return len(changed)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("assignments", nargs="*", default=corpus.ASSIGNMENTS)
    parser.add_argument("--only", default="*", help="A pattern for the samples' names.")
    parser.add_argument("--compiler", type=Path)
    parser.add_argument("--record", action="store_true", help="Record what is found.")
    options = parser.parse_args()
    changes = [compare(name, options.only, options.compiler, options.record) for name in options.assignments]
    sys.exit(any(changes) and not options.record)
