"""Grades real students' programs, and sets the verdicts and the CPU time beside the course's own.

Run from the checkout: python -m benchmarks.real_programs FOLDER... [--count 400] [--half report]
FOLDER is a clone of pmorvalho/C-Pack-IPAs, or the unpacked data.zip of githubhuyang/refactory.
Their programs run only in a sandbox.
"""

import argparse
import hashlib
import json
import os
import random
import resource
import shutil
import subprocess
import sys
import tempfile
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from grader.engine.course import check_course, lost_items
from grader.engine.grading import Grader
from grader.engine.scoring import score
from grader.intake.upload import upload_at
from grader.languages.python.language import INTERPRETER
from grader.model.result import Result
from grader.rubric.loading import load_rubric
from grader.sandbox.base import Command, Outcome, SandboxWrapper
from grader.sandbox.choose import best_sandbox

RIGHT, WRONG, UNBUILT = "right", "wrong", "does not build"
LIMITS = {"cpu_seconds": 1, "output_mb": 1}
KILLED_SECONDS: list[float] = []
# Runs `judge FILE` on each program, and prints its verdict and the CPU time of all children so far.
LOOP = """
ulimit -f 1024 -v 1048576
for file; do echo "$(judge "$file" 2>/dev/null)"; times; done
"""


@dataclass(frozen=True)
class Exercise:
    name: str
    rubric: dict[str, object]  # the course's own tests
    stricter: dict[str, object]  # with generated cases, and memory checks where they apply
    judge: str  # the body of a shell function that prints the verdict on the file $1
    programs: dict[Path, str]  # each with the course's verdict


# Inputs like the course's own. Fractions are exact in binary, so that float and double agree.
C_PACK_INPUTS = {
    "lab02/ex01": "{3 x -20..20}",
    "lab02/ex02": "{2 x 1..20}",
    "lab02/ex03": "{1..40} {1..8}",
    "lab02/ex04": "{3 x -5..5}",
    "lab02/ex05": "{1..30}",
    "lab02/ex06": "{n = 1..6} {n x -7.5|-2.25|-1|0|0.5|3|12.75}",
    "lab02/ex07": "{1..100}",
    "lab02/ex08": "{n = 1..4} {n x -7.5|-2.25|-1|0|0.5|3|12.75}",
    "lab02/ex09": "{0..86399}",
    "lab02/ex10": "{1..999999}",
    "lab03/ex01": "{2..12}",
    "lab03/ex02": "{2..9}",
    "lab03/ex03": "{2..12}",
    "lab03/ex04": "{1..5 x 0|00|7|07|007|10|100|0100|305}",
    "lab03/ex05": r'{1..3 x "a"|"a b"|"a\"b"|"\\"|"a\\b"}',
    "lab03/ex06": "{1..9}{0..999999999999}",
    "lab03/ex07": "{0..200} {1..4 x + 1|- 3|+ 20|- 107}\n",
}


def c_pack(root: Path) -> Iterator[Exercise]:
    """C-Pack-IPAs, by Orvalho, Janota and Manquinho."""
    flags = ["-Wall", "-Wextra", "-Werror", "-pedantic", "-lm"]
    verdicts = {"correct": RIGHT, "semantically_incorrect": WRONG, "syntactically_incorrect": UNBUILT}
    for name, template in C_PACK_INPUTS.items() if (root / "reference_implementations").is_dir() else ():
        tests = root / "tests" / name
        rules = {"files": ["main.c"], "compare": "exact"}
        given = {"build": {"standard": "c90", "flags": flags}}
        own = {"own.tests": {"folder": str(tests)}}
        generated = {"cases": [{"generate": 20, "input": template, "line_end": False}]}
        more = {"more.generated": generated, "more.memory": {"folder": str(tests), "memory": True}}
        model = str(root / "reference_implementations" / f"{name}.c")
        yield Exercise(
            name,
            {"assignment": "console", **given, "rules": {**rules, "checks": own}},
            {"assignment": "console", **given, "rules": {**rules, "model": model, "checks": more}},
            f"""gcc -ansi -o program "$1" {" ".join(flags)} || {{ echo "{UNBUILT}"; return; }}
            verdict={RIGHT}; ulimit -t 1
            for test in '{tests}'/*.in; do
                timeout 10 ./program < "$test" > output
                diff -q output "${{test%in}}out" > /dev/null || verdict={WRONG}
            done; echo $verdict""",
            {
                file: verdict
                for folder, verdict in verdicts.items()
                for file in sorted(root.glob(f"{folder}_submissions/year-*/{name}/*-stu_*.c"))
            },
        )


# Beyond the course's tests. Question 3 asks for a new list, so the one given must stay as it is.
REFACTORY_CHECKS: dict[int, dict[str, object]] = {
    1: {"more.generated": {"calls": [{"generate": 60, "generator": "rising_sequence"}]}},
    3: {
        "more.generated": {"calls": [{"generate": 60, "call": "remove_extras([{0..9 x 0..4}])"}]},
        "more.unchanged": {"calls": ["given = [1, 2, 1]; result = remove_extras(given); given"]},
    },
}


def refactory_question(root: Path, number: int) -> Exercise:
    """Refactory, by Hu, Ahmed, Mechtaev, Leong and Roychoudhury. `root` holds the question_N folders."""
    folder = root / f"question_{number}"
    code, setup = folder / "code", folder / "code" / "global.py"
    given, expected = (sorted(folder.glob(f"ans/{side}_*.txt")) for side in ("input", "output"))
    calls = [
        " -> ".join(file.read_text().strip() for file in pair) for pair in zip(given, expected, strict=True)
    ]
    rules = {"files": ["answer.py"], "model": str(code / "reference" / "reference.py")}
    rules |= {"setup": str(setup)} if setup.exists() else {}
    generators = {"generators": str(Path(__file__).with_name("refactory_calls.py"))}
    return Exercise(
        folder.name,
        {"assignment": "functions", "rules": {**rules, "checks": {"own.tests": {"calls": calls}}}},
        {"assignment": "functions", "rules": {**rules, **generators, "checks": REFACTORY_CHECKS[number]}},
        f"""verdict={RIGHT}; ulimit -t 1; code=$(cat '{setup}'; echo; cat "$1")
        for test in '{folder}'/ans/input_*.txt; do
            call="open(3, 'w').write(repr($(< "$test")))"
            timeout 10 '{INTERPRETER}' -S -c "$code"$'\\n'"$call" 3> output > /dev/null
            diff -qZ output "${{test/input_/output_}}" > /dev/null || verdict={WRONG}
        done; echo $verdict""",
        {
            file: verdict
            for name, verdict in (("correct", RIGHT), ("wrong", WRONG))
            for file in sorted((code / name).glob("*.py"))
        },
    )


def refactory(root: Path) -> Iterator[Exercise]:
    if (root / "question_1").is_dir():
        yield from (refactory_question(root, number) for number in REFACTORY_CHECKS)


DATA_SETS = (c_pack, refactory)


def sampled(exercises: Sequence[Exercise], count: int, half: str, seed: int) -> list[Exercise]:
    """The two halves share no program, so that one can be tuned on and the other reported."""

    def half_of(file: Path) -> str:
        return ("tune", "report")[hashlib.sha256(file.name.encode()).digest()[0] % 2]

    files = [file for each in exercises for file in each.programs if half_of(file) == half]
    chosen = set(random.Random(seed).sample(files, min(count, len(files))))
    kept = (
        replace(each, programs={f: v for f, v in each.programs.items() if f in chosen}) for each in exercises
    )
    return [each for each in kept if each.programs]


@dataclass(frozen=True, kw_only=True)
class CountingKilled(SandboxWrapper):
    """The kernel credits nobody with the time of a program whose sandbox is killed."""

    def run(self, command: Command, stdin: bytes = b"") -> Outcome:
        outcome = self.inner.run(command, stdin)
        if outcome.ending not in ("exit", "signal"):
            KILLED_SECONDS.append(outcome.cpu_seconds)
        return outcome


def cpu_so_far() -> float:
    """Of this process and all that it started, the sandbox's supervisors too, which live on."""
    usages = map(resource.getrusage, (resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN))
    children = Path(f"/proc/self/task/{os.getpid()}/children").read_text().split()
    fields = (Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[11:15] for pid in children)
    ticks = sum(int(each) for four in fields for each in four)
    reaped = sum(each.ru_utime + each.ru_stime for each in usages) + ticks / os.sysconf("SC_CLK_TCK")
    return reaped + sum(KILLED_SECONDS)


def plain_loop(exercise: Exercise, root: Path) -> Iterator[tuple[str, float]]:
    """All of it in one sandbox, whose start is not counted."""
    shown = [Path(each) for each in ("/usr", "/bin", "/lib", "/lib64", "/etc/alternatives", sys.base_prefix)]
    command = [
        *("bwrap", "--unshare-all", "--die-with-parent", "--new-session", "--cap-drop", "ALL", "--clearenv"),
        *("--setenv", "PATH", "/usr/bin:/bin", "--dev", "/dev", "--tmpfs", "/tmp", "--chdir", "/tmp"),
        *(word for path in (*shown, root) for word in ("--ro-bind-try", str(path), str(path))),
        *("bash", "-c", f"judge() {{\n{exercise.judge}\n}}{LOOP}", "loop", *map(str, exercise.programs)),
    ]
    seconds = 60 + 120 * len(exercise.programs)
    lines = subprocess.run(
        command, capture_output=True, text=True, check=True, timeout=seconds
    ).stdout.splitlines()
    before = 0.0
    for at in range(0, len(lines), 3):
        times = (
            each.removesuffix("s").split("m") for line in lines[at + 1 : at + 3] for each in line.split()
        )
        total = sum(60 * int(minutes) + float(rest) for minutes, rest in times)
        yield lines[at], total - before
        before = total


def grader_of(stated: dict[str, object], file: Path) -> Grader:
    items = dict.fromkeys(stated["rules"]["checks"], 1)  # type: ignore[index]
    file.write_text(json.dumps({"format": 1, "limits": LIMITS, "items": items, **stated}))
    if (sandbox := best_sandbox()) is None:
        sys.exit("No sandbox starts here; see `grade doctor`.")
    grader = Grader(load_rubric(file), CountingKilled(inner=sandbox))
    check_course(grader)
    return grader


def graded(grader: Grader, file: Path) -> Result:
    return score(grader.examine(grader.open(upload_at(file))), grader.rubric, file.stem)


def verdict_of(result: Result) -> str:
    if result.status == "graded":
        return WRONG if lost_items(result) else RIGHT
    return UNBUILT if result.status == "build_failed" else result.status


def reason(result: Result) -> str:
    findings = (finding for item in result.items for finding in item.findings)
    if result.status == "graded":
        return next((finding.summary.say() for finding in findings), "passes every test")
    return result.build.first_error() if result.build else str(result.cause)


def batch_seconds(exercise: Exercise, rubric: Path, folder: Path) -> float:
    """The whole command, from its start to the pages."""
    (inbox := folder / "inbox").mkdir()
    for number, file in enumerate(exercise.programs):
        shutil.copy(file, inbox / f"{2016710000 + number}{file.suffix}")
    before = cpu_so_far()
    command = [sys.executable, "grade.py", "batch", inbox, "--rubric", rubric, "--out", folder / "graded"]
    subprocess.run(command, capture_output=True, check=True)
    return cpu_so_far() - before


def report(exercises: Sequence[Exercise], root: Path, stricter: bool, batch: bool) -> None:
    pairs: Counter[tuple[str, str]] = Counter()
    costs: dict[str, list[tuple[float, float]]] = defaultdict(list)
    caught: dict[str, set[Path]] = defaultdict(set)
    like_the_loop = whole_command = 0.0
    for exercise in exercises:
        with tempfile.TemporaryDirectory() as name:
            folder = Path(name)
            grader, right = grader_of(exercise.rubric, folder / "own.yaml"), []
            plain, killed = list(plain_loop(exercise, root)), len(KILLED_SECONDS)
            for (file, course), (loop, loop_seconds) in zip(exercise.programs.items(), plain, strict=True):
                before = cpu_so_far()
                result = graded(grader, file)
                cost, ours = (cpu_so_far() - before, loop_seconds), verdict_of(result)
                costs["all"].append(cost)
                costs["endless" if max(cost) > LIMITS["cpu_seconds"] else ours].append(cost)
                pairs[course, ours] += 1
                like_the_loop += ours == loop
                if ours != course or ours != loop:
                    print(
                        f"  course: {course}; loop: {loop}; ours: {ours}.",
                        file.relative_to(root),
                        reason(result),
                    )
                if ours == course == RIGHT:
                    right.append(file)
            whole_command += sum(KILLED_SECONDS[killed:])  # as the command will kill the same programs
            if stricter and right:
                grader = grader_of(exercise.stricter, folder / "stricter.yaml")
                for file in right:
                    for item in lost_items(graded(grader, file)):
                        caught[item.id].add(file)
                        found = item.findings[0]
                        print(f"  {item.id}: {file.relative_to(root)}: {found.summary} {found.replay}")
            if batch:
                whole_command += batch_seconds(exercise, folder / "own.yaml", folder)

    total, agreed = pairs.total(), sum(count for (course, ours), count in pairs.items() if course == ours)
    passing = sum(count for (course, ours), count in pairs.items() if (course == RIGHT) == (ours == RIGHT))
    print(f"Same verdict as the course: {agreed} of {total}; on pass or fail alone, {passing}")
    print(f"Same verdict as the plain loop on this machine: {like_the_loop:g} of {total}")
    for (course, ours), count in sorted(pairs.items()):
        print(f"  course: {course}; ours: {ours}: {count}")
    if stricter:
        by_item = ", ".join(f"{item} {len(files)}" for item, files in caught.items())
        print(
            f"Of {pairs[RIGHT, RIGHT]} right ones, shown wrong:", len(set().union(*caught.values())), by_item
        )
    print("CPU ms for each program: ours, the plain loop's, and the ratio")
    costs["all that end"] = [cost for kind in costs.keys() - {"all", "endless"} for cost in costs[kind]]
    if batch:
        costs["all, by `grade batch`"] = [(whole_command / total, loop) for _, loop in costs["all"]]
    for kind, each in costs.items():
        ours_ms, loop_ms = (1000 * sum(column) / len(each) for column in zip(*each, strict=True))
        print(f"  {kind} ({len(each)}): {ours_ms:.0f}, {loop_ms:.0f}, {ours_ms / loop_ms:.2f}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folders", nargs="+", type=Path, metavar="FOLDER")
    parser.add_argument("--count", type=int, default=400, help="programs from each data set")
    parser.add_argument("--half", choices=("tune", "report"), default="report")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--only", default="", help="the exercises whose names hold this")
    parser.add_argument("--stricter", action="store_true", help="try the right programs on more cases")
    parser.add_argument("--batch", action="store_true", help="time the whole `grade batch` too")
    given = parser.parse_args()
    for root in (folder.resolve() for folder in given.folders):
        exercises = [each for read in DATA_SETS for each in read(root) if given.only in each.name]
        if not (chosen := sampled(exercises, given.count, given.half, given.seed)):
            sys.exit(f"{root} holds no programs of a known data set")
        print(root.name)
        report(chosen, root, given.stricter, given.batch)


if __name__ == "__main__":
    main()
