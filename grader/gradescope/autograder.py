"""What the two scripts start: `python -m grader.gradescope.autograder setup|run ROOT`.

What is printed here only the staff see.
"""

import os
import sys
import tempfile
import time
import traceback
from collections.abc import Iterator
from pathlib import Path
from statistics import fmean

from msgspec.structs import replace

from grader.engine.course import check_course
from grader.engine.grading import Grader
from grader.engine.hints.search import with_hints
from grader.engine.scoring import score
from grader.engine.work import attempt
from grader.gradebook.batch import Batch
from grader.gradebook.final_grade import grade_of
from grader.gradebook.grade import Grade
from grader.gradebook.store import read_json, write_json
from grader.gradescope.course import COURSE_FILE, Course, read_student
from grader.gradescope.results import Results, as_text, explanation, results_of, unscored
from grader.gradescope.sandboxes import Deadline, OtherUser
from grader.intake.upload import upload_at
from grader.languages.base import MissingToolchain
from grader.model.errors import GraderError, UsageError, described
from grader.model.messages import Message, msg
from grader.sandbox.base import Sandbox
from grader.sandbox.choose import best_sandbox, startup_error
from grader.tournament.playing import exclusion, play_entry

STUDENT = "submission"
METADATA = "submission_metadata.json"
SHARE_FOR_RUNS = 0.85  # of Gradescope's time limit


def main(step: str, root: Path) -> int:
    started = time.monotonic()
    course = read_json(root / "source" / COURSE_FILE, Course)
    file = root / "results" / "results.json"
    try:
        sandbox = _sandbox(root)
        rubric = course.bundle.unpack()
        # What passes here in `setup.sh` is remembered, along with all that it built.
        check_course(grader := Grader(rubric, sandbox))
        if step == "setup":
            _describe(grader)
            return 0
        deadline = Deadline(inner=sandbox, end=started + course.settings.minutes * 60 * SHARE_FOR_RUNS)
        for results in _graded(Grader(rubric, deadline), deadline, course, root):
            write_json(file, results)
    except Exception as error:
        print(f"grade: {described(error)}")
        if not isinstance(error, UsageError | GraderError):
            traceback.print_exc()
        if step == "run":
            # The cause may quote a hidden case, so the student is not told it.
            write_json(file, unscored(msg("The autograder failed."), course.settings))
        return 3
    return 0


def _sandbox(root: Path) -> Sandbox:
    workplace = _lock_up(root)
    if sandbox := best_sandbox():
        return sandbox.hiding(root)
    if cause := startup_error(sandbox := OtherUser(workplace)):
        raise GraderError(f"no sandbox starts here, and programs can't run as another user: {cause}")
    return sandbox


def _lock_up(root: Path) -> Path:
    """Closes the bundle and the results to other users, and returns the folder to work in."""
    os.umask(0o077)
    for name in ("source", "results", "submission", METADATA):
        if (path := root / name).exists():
            path.chmod(0o700 if path.is_dir() else 0o600)
    workplace = root / "work"
    (workplace / "tmp").mkdir(parents=True, exist_ok=True)
    os.environ["XDG_CACHE_HOME"] = str(workplace / "cache")
    tempfile.tempdir = str(workplace / "tmp")
    return workplace


def _describe(grader: Grader) -> None:
    print(
        f"{grader.rubric.title}: {grader.rubric.auto_max:g} automatic points; sandbox {grader.sandbox.name}"
    )
    for number, name in enumerate(grader.rubric.languages):
        try:
            print(f"{name}: {grader.required_toolchain(grader.language(name))}")
        except MissingToolchain as missing:
            if number == 0:
                raise UsageError(str(missing)) from missing
            print(f"Warning: a submission in {name} will get no score. {missing}")


def _graded(grader: Grader, deadline: Deadline, course: Course, root: Path) -> Iterator[Results]:
    """The score first, so that it stands if the leaderboard's games or the hints use up the time."""
    rubric, settings = grader.rubric, course.settings
    students = {STUDENT: read_student(root / METADATA)} if rubric.late else {}
    # Gradescope unpacks some uploads itself, so their packaging is not held against them.
    submission = grader.open(upload_at(root / "submission"), self_check=True)
    evidence = attempt(grader, submission.sha256, lambda: submission)
    grade = grade_of(score(evidence, rubric, STUDENT), Batch(rubric=rubric, students=students))
    for item in grade.result.items:
        if item.hidden and item.outcome in ("failed", "blocked"):
            print(f"Hidden item {item.id}", as_text(explanation(grade, item), settings.locale), sep="\n")
    if evidence.status == "grader_error":
        raise GraderError(evidence.cause.say() if evidence.cause else evidence.status)
    short_of_time = msg(
        "Time ran short, so slow cases were stopped sooner than the rubric says. "
        "If your program is only slow, tell the course staff."
    )
    notes = [short_of_time] if deadline.cut_short else []
    yield results_of(grade, settings, notes)
    gain = _gain(grader, grade, settings.games)
    yield results_of(grade, settings, notes, gain)
    hinted, _ = with_hints(grader, grade.result, rubric.hints)
    if hinted.hints:
        yield results_of(replace(grade, result=hinted), settings, notes, gain)


def _gain(grader: Grader, grade: Grade, games: int) -> float | Message | None:
    if not (games and (contest := grader.assignment.contest())):
        return None
    if exclusion(grade, contest):
        # Not which items, as those may be hidden still.
        return msg("Only a program that passes {sections} is ranked.", sections=", ".join(contest.sections))
    try:
        gains = play_entry(
            grader, grade.result.language or "", grade.result.sources, grader.rubric.seed, games
        )
    except Exception:  # the score must not be lost with the leaderboard
        traceback.print_exc()
        return msg("The autograder failed.")
    return gains if isinstance(gains, Message) else fmean(gains)


if __name__ == "__main__":
    sys.exit(main(sys.argv[1], Path(sys.argv[2]).resolve()))
