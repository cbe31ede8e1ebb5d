"""Measures how often hints show the faulty line and find a tested fix, and fits the weights of the ranking.

Run from the checkout:
    python -m benchmarks.hints samples seven_poker [--every 3]    the sample mistakes of some games
    python -m benchmarks.hints labelled FOLDER [--rubric NAME]    programs beside a labels.json
    python -m benchmarks.hints real FOLDER [--count 60]           C-Pack-IPAs, or Refactory's data
    python -m benchmarks.hints fit FOLDER                         from what --keep FOLDER has saved
Add --fixes to search for fixes too.

The faulty lines are those that differ from the correct program, or lie on either side of what is missing.
In C-Pack-IPAs that program is the same student's next correct one. Refactory names no students, so there it
is the program with the tested fix: only fixed programs are counted, and that needs --fixes.
labels.json maps each folder's name to its `file`, its faulty `lines`, its `function`, and `omission`.
"""

import argparse
import json
import math
import pickle
import re
import sys
import tempfile
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from difflib import SequenceMatcher
from pathlib import Path
from statistics import median
from unittest.mock import patch

import numpy as np

from benchmarks import real_programs
from benchmarks.real_programs import RIGHT, WRONG, CountingKilled, cpu_so_far
from grader.engine.grading import Grader, no_progress
from grader.engine.hints import lines, search
from grader.engine.hints.lines import Observed
from grader.engine.hints.trial_edits import after_trials
from grader.engine.scoring import score
from grader.formats.diffs import patched_files
from grader.intake.submission import Submission
from grader.intake.upload import upload_at
from grader.languages.registry import LANGUAGES
from grader.model.findings import Place
from grader.model.result import MOST_LINES, Result
from grader.rubric.loading import load_rubric
from grader.sandbox.choose import best_sandbox
from tests import corpus

SHRINKAGE, STEPS = 0.2, 300


@dataclass(frozen=True)
class Program:
    name: str
    grader: Grader
    submission: Submission
    faulty: frozenset[Place] | None  # None if only a tested fix can tell
    function: str | None = None
    is_omission: bool = False


@dataclass(frozen=True)
class Measured:
    name: str
    observed: Observed
    faulty: frozenset[Place] | None
    shown: Sequence[Place]
    function: str | None
    line_seconds: float
    fixed: Result | None = None  # with the hints of a search for fixes
    fix_seconds: float = 0


def differing(wrong: Mapping[str, str], right: Mapping[str, str]) -> frozenset[Place]:
    """Blank lines and spacing outside strings aside."""

    def numbered(text: str) -> dict[int, str]:
        squeezed = (re.sub(r'("[^"]*")|\s', r"\1", line) for line in text.split("\n"))
        return {number: line for number, line in enumerate(squeezed, 1) if line}

    places = set()
    for file, text in wrong.items():
        own, other = numbered(text), numbered(right.get(file, text))
        numbers, matcher = (
            list(own),
            SequenceMatcher(None, [*own.values()], [*other.values()], autojunk=False),
        )
        for change, start, end, _, _ in matcher.get_opcodes():
            span = numbers[max(0, start - 1) : end + 1] if change == "insert" else numbers[start:end]
            places |= {Place(file, number) for number in span if change != "equal"}
    return frozenset(places)


def grader_for(rubric: str) -> Grader:
    if (sandbox := best_sandbox()) is None:
        sys.exit("No sandbox starts here; see `grade doctor`.")
    return Grader(load_rubric(rubric), CountingKilled(inner=sandbox))


def samples(games: Iterable[str], every: int, first: int) -> Iterator[Program]:
    for game in games:
        grader, bases = grader_for(game), {each.name: each.solution for each in corpus.changes(game)}
        solutions = corpus.solutions(game)
        edits = [each for each in corpus.mistakes(game).values() if bases.get(each.name) in solutions]
        for sample in [each for each in edits if LANGUAGES[each.language].probes][first::every]:
            submission, right = sample.opened_by(grader), solutions[bases[sample.name]].opened_by(grader)
            yield Program(
                f"{game}-{sample.name}", grader, submission, differing(submission.sources, right.sources)
            )


def labelled(folder: Path, rubric: str, every: int, first: int) -> Iterator[Program]:
    grader = grader_for(rubric)
    for name, label in [*json.loads((folder / "labels.json").read_bytes()).items()][first::every]:
        faulty = frozenset(Place(label["file"], number) for number in label["lines"])
        submission = grader.open(upload_at(folder / name), self_check=True)
        yield Program(name, grader, submission, faulty, label.get("function"), bool(label.get("omission")))


def real(root: Path, count: int, half: str, seed: int) -> Iterator[Program]:
    exercises = [each for read in real_programs.DATA_SETS for each in read(root)]
    verdicts = {file: verdict for each in exercises for file, verdict in each.programs.items()}
    wrong = [replace(e, programs={f: v for f, v in e.programs.items() if v == WRONG}) for e in exercises]
    for exercise in real_programs.sampled(wrong, count, half, seed):
        with tempfile.TemporaryDirectory() as folder:
            grader = real_programs.grader_of(exercise.rubric, Path(folder) / "rubric.yaml")
            for file in exercise.programs:
                submission, faulty = grader.open(upload_at(file)), None
                if later := next_correct(file, verdicts):
                    texts = grader.open(upload_at(later)).sources.values()
                    faulty = differing(submission.sources, dict(zip(submission.sources, texts, strict=False)))
                yield Program("-".join(file.parts[-4:]), grader, submission, faulty)


def next_correct(file: Path, verdicts: Mapping[Path, str]) -> Path | None:
    student, numbered, _ = file.name.partition("-sub_")
    later = (
        other
        for other, verdict in verdicts.items()
        if numbered and verdict == RIGHT and other.name.startswith(student) and other.name > file.name
    )
    return min((other for other in later if other.parts[-4:-1] == file.parts[-4:-1]), default=None)


def measured(program: Program, fixes: bool) -> Measured | None:
    """None for a program that does not build, or loses nothing."""
    grader = program.grader
    result = score(grader.examine(program.submission, check_memory="always"), grader.rubric, program.name)
    if result.status != "graded" or result.auto_score == result.auto_max:
        return None
    start = cpu_so_far()
    observed = lines.observe(grader, result, no_progress)
    suspects = after_trials(grader, result, lines.ranked(observed))
    hints = lines.hints_of(suspects)
    shown = [place for hint in hints for place in hint.places][:MOST_LINES]
    function = next((hint.function for hint in hints if hint.function), None)
    found = Measured(program.name, observed, program.faulty, shown, function, cpu_so_far() - start)
    if not fixes:
        return found
    start = cpu_so_far()
    with patch.object(search, "find_suspects", return_value=suspects):
        fixed, fault = search.with_hints(grader, result, "fixes")
    if fault:
        print(f"  {program.name}: {fault}")
    fix = next((hint.fix for hint in fixed.hints if hint.fix), None)
    if fix and found.faulty is None and "-sub_" not in program.name:
        found = replace(found, faulty=differing(result.sources, patched_files(result.sources, fix)))
    return replace(found, fixed=fixed, fix_seconds=cpu_so_far() - start)


def by_chance(each: Measured) -> float:
    """That three lines of code, drawn blindly, hold a faulty one."""
    code = each.observed.features().code.lines
    sound, drawn = len(code.keys() - each.faulty), min(MOST_LINES, len(code))
    return 1 - math.comb(sound, drawn) / math.comb(len(code), drawn)


def share(part: Iterable[object], whole: Sequence[object]) -> str:
    count = sum(map(bool, part))
    return f"{count} of {len(whole)} ({count / max(1, len(whole)):.0%})"


def report(programs: Iterable[Program], fixes: bool, keep: Path | None) -> None:
    pairs, passed_over = [], 0
    for program in programs:
        if not (each := measured(program, fixes)):
            passed_over += 1
            continue
        pairs.append((program, each))
        verdict = "?" if not each.faulty else "hit" if each.faulty & {*each.shown} else "MISS"
        fixed = "fixed" if each.fixed and any(hint.fix for hint in each.fixed.hints) else ""
        numbers = [place.line for place in each.shown]
        print(
            f"  {verdict} {each.name} {numbers} {each.function or ''} {fixed} {each.line_seconds:.1f} s",
            flush=True,
        )
        if keep and each.faulty:
            keep.mkdir(parents=True, exist_ok=True)
            (keep / f"{each.name}.pickle").write_bytes(pickle.dumps((each.observed, each.faulty)))

    everyone = [each for _, each in pairs]
    known = [each for each in everyone if each.faulty]
    print(f"Programs that lose points: {len(everyone)}. Others, left out: {passed_over}")
    results = [each.observed.result for each in everyone]
    told = (any(finding.mistake for item in r.items for finding in item.findings) for r in results)
    print("Given a named mistake:", share(told, results))
    print("Given lines:", share((each.shown for each in everyone), everyone))
    print("The faulty line is among them:", share((each.faulty & {*each.shown} for each in known), known))
    print("It is the first:", share((each.faulty & {*each.shown[:1]} for each in known), known))
    print(
        f"Three lines drawn blindly would hold it for {sum(map(by_chance, known)) / max(1, len(known)):.0%}"
    )
    if omissions := [(program, each) for program, each in pairs if program.is_omission]:
        print(
            "Omissions whose function is named:",
            share((p.function == e.function for p, e in omissions), omissions),
        )
        named = [(program, each) for program, each in pairs if each.function]
        print("Named functions that are right:", share((p.function == e.function for p, e in named), named))
    by_language = defaultdict(list)
    for each in everyone:
        by_language[each.observed.result.language].append(each.line_seconds)
    for language, seconds in by_language.items():
        print(f"CPU seconds for lines in {language}: median {median(seconds):.1f}, most {max(seconds):.1f}")
    if fixes and everyone:
        results, seconds = [each.fixed for each in everyone], [each.fix_seconds for each in everyone]
        print("With a tested fix:", share((any(hint.fix for hint in r.hints) for r in results), results))
        print(
            "Fixed to full marks:",
            share((any(h.score == r.auto_max for h in r.hints) for r in results), results),
        )
        print(f"CPU seconds for fixes: median {median(seconds):.1f}, most {max(seconds):.1f}")


Example = tuple[np.ndarray, np.ndarray]  # each line's features, and whether it is faulty


def example(observed: Observed, faulty: frozenset[Place]) -> tuple[list[str], Example] | None:
    """With the features' names. Each program is taken to have one mistake."""
    features = observed.features()
    values = [
        features.of(item) for item in lines.failed_items(observed.result) if features.has_evidence(item)
    ]
    if not values or faulty.isdisjoint(places := features.code.lines):
        return None
    table = [[[each[name].get(place, 0) for name in values[0]] for place in places] for each in values]
    return list(values[0]), (np.mean(table, axis=0), np.array([place in faulty for place in places]))


def fitted(examples: Sequence[Example]) -> np.ndarray:
    """The weights under which a softmax over each program's lines likeliest picks a faulty one."""
    table, faulty = (np.concatenate(column) for column in zip(*examples, strict=True))
    sizes = [len(each) for _, each in examples]
    starts = np.cumsum([0, *sizes[:-1]])

    def normalised(values: np.ndarray) -> np.ndarray:
        return values / np.repeat(np.add.reduceat(values, starts), sizes)

    weights, squares = np.zeros(table.shape[1]), 1e-9
    for _ in range(STEPS):
        odds = np.exp(table @ weights)
        slope = table.T @ (normalised(odds) - normalised(odds * faulty)) + 2 * SHRINKAGE * weights
        squares += slope**2
        weights -= 0.7 * slope / np.sqrt(squares)
    return weights


def fit(folder: Path) -> None:
    kept = (example(*pickle.loads(file.read_bytes())) for file in sorted(folder.glob("*.pickle")))
    names, examples = zip(*filter(None, kept), strict=True)
    print(f"# From {len(examples)} programs.")
    for name, weight in zip(names[0], fitted(examples), strict=True):
        print(f'    "{name}": {weight:.1f},')


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("source", choices=("samples", "labelled", "real", "fit"))
    parser.add_argument("names", nargs="+", metavar="GAME|FOLDER")
    parser.add_argument("--fixes", action="store_true")
    parser.add_argument("--keep", type=Path, metavar="FOLDER", help="save what `fit` needs")
    parser.add_argument("--every", type=int, default=1, help="take one sample or labelled program in so many")
    parser.add_argument("--first", type=int, default=0, help="and begin with this one")
    parser.add_argument("--rubric", default="seven_poker", help="of the labelled programs")
    parser.add_argument("--count", type=int, default=60, help="of real programs")
    parser.add_argument("--half", choices=("tune", "report"), default="report")
    parser.add_argument("--seed", type=int, default=1)
    given = parser.parse_args()
    if given.source == "samples":
        return report(samples(given.names, given.every, given.first), given.fixes, given.keep)
    for folder in (Path(name).resolve() for name in given.names):
        if given.source == "fit":
            fit(folder)
        elif given.source == "labelled":
            report(labelled(folder, given.rubric, given.every, given.first), given.fixes, given.keep)
        else:
            report(real(folder, given.count, given.half, given.seed), given.fixes, given.keep)
    return None


if __name__ == "__main__":
    main()
