"""A course around the toy assignment, for tests to grade in."""

import csv
import json
import re
import shutil
from functools import cache
from pathlib import Path

from typer.testing import CliRunner

from grader.cli import application
from grader.engine.kits import archive
from grader.gradebook.ledger import read_marks, record
from grader.gradebook.marks import new_mark

TOY = Path(__file__).parent / "toy"
_PROGRAM = "import sys\nfor line in sys.stdin:\n    ranks = list(map(int, line.split()))\n    print({}, {})\n"
RIGHT = _PROGRAM.format("1 if 1 in ranks else max(ranks)", "sum(ranks)")
ACE_LOW = _PROGRAM.format("max(ranks)", "sum(ranks)")
WRONG_SUM = _PROGRAM.format("1 if 1 in ranks else max(ranks)", "sum(ranks) + 1")
BROKEN = RIGHT.replace("stdin:", "stdin")
LATE = "late: {deadline: 2016-04-12 23:59, time_zone: Asia/Seoul, penalty_a_day: 1}"
A, B, C = "2016000001", "2016000002", "2016000003"


_application = cache(application)


class Course:
    def __init__(self, folder):
        self.folder = folder
        self.out = folder / "graded"
        self.rubric()

    def rubric(self, text="", base=TOY / "rubric.yaml"):
        return self.write("course.yaml", f"format: 1\nextends: {base}\n{text}\n")

    def own_copy(self, text=""):
        """For a test that changes the assignment or its decks."""
        shutil.copytree(TOY, self.folder / "toy", ignore=shutil.ignore_patterns("__pycache__"))
        return self.rubric(text, "toy/rubric.yaml")

    def write(self, name, content):
        file = self.folder / name
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_bytes(content.encode() if isinstance(content, str) else content)
        return file

    def hand_in(self, name, source, inbox="inbox", file="hand.py"):
        return self.write(f"{inbox}/{name}.tar.gz", archive({file: source.encode()}))

    def grade(self, *arguments, code=0, typed=None):
        """The command, in this process, which saves starting one. `UsageError` is raised."""
        env = {"LC_ALL": "C.UTF-8", "COLUMNS": "200"}
        done = CliRunner().invoke(
            _application(), list(map(str, arguments)), typed, env, catch_exceptions=False
        )
        assert code in (None, done.exit_code), done.output
        return done.output

    def run(self, *arguments, code=0):
        return self.grade(
            *arguments, *(() if "--rubric" in arguments else ("--rubric", "course.yaml")), code=code
        )

    def batch(self, *arguments, code=0):
        return self.run("batch", *arguments, *(() if "--jobs" in arguments else ("--jobs", 1)), code=code)

    def result(self, student_id, out="graded"):
        return json.loads((self.folder / out / "students" / student_id / "result.json").read_bytes())

    def scores(self):
        """By student: the automatic score, or the status where there is none."""
        results = [self.result(folder.name) for folder in (self.out / "students").iterdir()]
        return {r["student_id"]: r["status"] if r["auto_score"] is None else r["auto_score"] for r in results}

    def files(self, out="graded"):
        root = self.folder / out
        files = {str(file.relative_to(root)): file.read_bytes() for file in root.rglob("*") if file.is_file()}
        return {name: re.sub(rb'"folder": ".*"', b"", content) for name, content in files.items()}

    def rows(self, name="graded/grades.csv"):
        with (self.folder / name).open(encoding="utf-8-sig", newline="") as file:
            return {row["student_id"]: row for row in csv.DictReader(file)}

    def mark(self, student_id, subject, decision, by="ta1"):
        """It replaces those in force, and regrades nothing."""
        seen = [mark.id for mark in read_marks(self.out).of(student_id).get(subject, ())]
        sha256 = self.result(student_id)["submission_sha256"]
        made = new_mark(
            student_id, subject, decision, by=by, why="a test", submission_sha256=sha256, replaces=seen
        )
        record(self.out, [made])


def attempt(student_id, time):
    """Blackboard's name for an upload, which holds its time. `time` is a day of April 2016 and an hour."""
    return "Poker_{0}_attempt_2016-04-{1:02}-{2:02}-00-00_{0}".format(student_id, *time)


def ran(output):
    return int(output.partition("Submissions run this time: ")[2].split()[0])
