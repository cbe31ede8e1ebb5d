"""A small class for the toy assignment, graded for real."""

import csv
import io
import tarfile
from pathlib import Path

from grader.gradebook.final_grade import load_grade
from grader.gradebook.ledger import record
from grader.gradebook.marks import Points, new_mark

TOY = Path(__file__).parent.parent / "engine" / "toy" / "high_card.py"
RUBRIC = f"""\
format: 1
title: High card
assignment: {TOY}
languages: [python]
items:
  package.build: 2
  hand.highest: 5
  hand.sum: 3
  style.readable: {{points: 10, manual: true, title: Readable code}}
late: {{deadline: 2026-04-12 23:59, time_zone: Asia/Seoul, grace_minutes: 10, penalty_a_day: 2, cap: 5}}
penalties: {{enclosing_folder: 1}}
hidden: {{seed: a-secret-seed}}
"""
MANUAL = "item:style.readable"
RIGHT = """\
import sys

# </pre><script>alert(1)</script>
for line in sys.stdin:
    ranks = [int(word) for word in line.split()]
    print(1 if 1 in ranks else max(ranks), sum(ranks))
"""
ACE_LOW = RIGHT.replace("1 if 1 in ranks else ", "")
UNBUILDABLE = RIGHT.replace("sys.stdin:", "sys.stdin")

HONEST, WRONG, LATE, EXTENDED, BROKEN, TWO_FILES, TWO_VERSIONS, UNREADABLE, ABSENT, STRANGER = (
    f"00167105{number:02}" for number in range(1, 11)
)
ROSTER = f"""\
학번,이름,제출 일시,연장
{HONEST},Sample 01,2026-04-13 00:05,
{WRONG},=Sample 02,,
{LATE},표본 03,2026-04-14 09:00,
{EXTENDED},Sample 04,2026-04-14 09:00,2
{BROKEN},Sample 05,,
{TWO_FILES},Sample 06,,
{TWO_VERSIONS},Sample 07,,
{UNREADABLE},Sample 08,,
{ABSENT},Sample 09,,
"""


def hand_in(inbox, student_id, files):
    inbox.mkdir(exist_ok=True)
    with tarfile.open(inbox / f"{student_id}.tar.gz", "w:gz") as archive:
        for name, text in files.items():
            member = tarfile.TarInfo(name)
            member.size = len(text.encode())
            archive.addfile(member, io.BytesIO(text.encode()))


def lay_out(folder):
    """Returns the arguments of `grade batch`."""
    first, second = folder / "first", folder / "second"
    sources = {HONEST: RIGHT, WRONG: ACE_LOW, LATE: RIGHT, BROKEN: UNBUILDABLE, TWO_VERSIONS: ACE_LOW}
    for student_id, source in sources.items():
        hand_in(first, student_id, {"hand.py": source})
    hand_in(first, EXTENDED, {"work/hand.py": RIGHT})
    hand_in(first, TWO_FILES, {"a/hand.py": ACE_LOW, "b/hand.py": RIGHT})
    hand_in(second, TWO_VERSIONS, {"hand.py": RIGHT})
    hand_in(second, STRANGER, {"hand.py": RIGHT})
    (second / f"{UNREADABLE}.tar.gz").write_bytes(b"")
    (folder / "rubric.yaml").write_text(RUBRIC, encoding="utf-8")
    (folder / "roster.csv").write_text(ROSTER, encoding="utf-8")
    return [first, second, "--rubric", folder / "rubric.yaml", "--roster", folder / "roster.csv"]


def decide(out, student_id, subject, decision, by="ta1", **details):
    version = load_grade(out, student_id).result.submission_sha256
    mark = new_mark(student_id, subject, decision, by=by, **{"submission_sha256": version, **details})
    record(out, [mark])
    return mark


def give(out, student_id, points, by="ta1", **details):
    return decide(out, student_id, MANUAL, Points(points, 10), by, **details)


def read_csv(path, key="student_id", delimiter=","):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return {row[key]: row for row in csv.DictReader(file, delimiter=delimiter)}
