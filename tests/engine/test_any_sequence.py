"""After any sequence of a TA's steps, an export is that of a fresh batch, or it says that it is not."""

import hashlib
import itertools
import os
import shutil
import tempfile
from contextlib import suppress
from pathlib import Path
from unittest.mock import patch

import pytest
from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import (
    RuleBasedStateMachine,
    initialize,
    precondition,
    rule,
    run_state_machine_as_test,
)

from grader.engine import batch as engine
from grader.engine.work import work
from grader.gradebook.marks import PATCH, TOTAL, Choice, Patch, Points
from grader.model.errors import UsageError
from grader.report import publish
from tests.engine.course import ACE_LOW, BROKEN, RIGHT, WRONG_SUM, A, B, C, Course, attempt

STUDENTS = st.sampled_from([A, B, C])
SOURCES = st.sampled_from([RIGHT, ACE_LOW, WRONG_SUM, BROKEN])
DAYS = st.sampled_from([11, 12, 14])  # of the month; the deadline is on the 12th
TAS = st.sampled_from(["ta1", "ta2"])
RUBRICS = st.builds(
    "rules: {{ace: {}}}\nitems: {{hand.sum: {}, comments.readable: {}}}\nlanguages: [python]\n"
    "late: {{deadline: 2016-04-12, time_zone: Asia/Seoul, penalty_a_day: {}, counts: {}}}".format,
    st.sampled_from(["high", "low"]),
    st.sampled_from([3, 6]),
    st.sampled_from(["drop", 4]),
    st.sampled_from([1, 3]),
    st.sampled_from(["last_on_time", "last", "best"]),
)
ROSTERS = st.dictionaries(STUDENTS, st.tuples(st.none() | DAYS, st.sampled_from(["", "2"])), min_size=1)
PICK = st.integers(0, 5)

_runs = {}


def work_once(task):
    """Each program is really run once under each ruling. The tool's own cache key has no part in this."""
    key = str(task.setup.bundle.rubric.rules), task.packed.sha256, task.patch and task.patch.submission_sha256
    if key not in _runs:
        _runs[key] = work(task)
    return _runs[key]


def pick(values, index):
    return sorted(values)[index % len(values)]


class Week(RuleBasedStateMachine):
    """The model knows only which files a batch has seen, and which of them were withdrawn."""

    def __init__(self):
        super().__init__()
        self.root, self.numbers = Path(tempfile.mkdtemp()), itertools.count()
        self.enter(self.root / "course")
        self.inboxes = {}  # name to {file name: bytes}, as on disk
        self.named = set()  # the inboxes that the output folder knows
        self.taken, self.withdrawn = {}, set()  # by file name
        self.settled = False  # a whole batch has run, and nothing that needs another has happened since

    def enter(self, folder):
        rubric = (folder / "course.yaml").read_bytes() if folder.exists() else None
        self.course = Course(folder)
        if rubric:
            self.course.write("course.yaml", rubric)
        os.chdir(folder)

    def teardown(self):
        try:
            if self.course.out.exists():
                self.export()
                self.batch()
                self.export()
        finally:
            os.chdir(self.root.parent)
            shutil.rmtree(self.root)

    @initialize(
        rubric=RUBRICS, roster=ROSTERS, uploads=st.lists(st.tuples(SOURCES, DAYS), min_size=2, max_size=2)
    )
    def first_batch(self, rubric, roster, uploads):
        self.edit_rubric(rubric)
        self.edit_roster(roster)
        for source, day in uploads:
            self.add_inbox([(A, source, day), (B, source, None)])
        self.batch(None, "--rubric", "course.yaml", "--roster", "roster.csv")

    @rule(uploads=st.lists(st.tuples(STUDENTS, SOURCES, st.none() | DAYS), min_size=1, max_size=2))
    def add_inbox(self, uploads):
        self.inboxes[inbox := f"inbox{next(self.numbers)}"] = {}
        for upload in uploads:
            self.hand_in(inbox, *upload)

    @precondition(lambda self: self.inboxes)
    @rule(index=PICK, student=STUDENTS, source=SOURCES, day=st.none() | DAYS)
    def add_upload(self, index, student, source, day):
        self.hand_in(pick(self.inboxes, index), student, source, day)

    def hand_in(self, inbox, student, source, day):
        number = next(self.numbers)
        name = (
            attempt(student, (day, 9)).replace("-00-00", f"-{number // 60:02}-{number % 60:02}")
            if day
            else None
        )
        file = self.course.hand_in(name or f"{student} ({number})", source, inbox)
        self.inboxes[inbox][file.name] = file.read_bytes()
        self.settled &= inbox not in self.named

    @precondition(lambda self: self.inboxes)
    @rule(index=PICK)
    def remove_inbox(self, index):
        shutil.rmtree(inbox := pick(self.inboxes, index))
        del self.inboxes[inbox]

    @precondition(lambda self: self.inboxes)
    @rule(index=PICK)
    def move_inbox(self, index):
        os.rename(old := pick(self.inboxes, index), new := f"inbox{next(self.numbers)}")
        self.inboxes[new] = self.inboxes.pop(old)

    @rule()
    def move_course(self):
        self.enter(self.course.folder.rename(self.root / f"course{next(self.numbers)}"))

    @rule(rubric=RUBRICS)
    def edit_rubric(self, rubric):
        self.course.rubric(rubric)
        self.settled = False

    @rule(roster=ROSTERS)
    def edit_roster(self, roster):
        rows = (
            f"{name},{f'2016-04-{day} 09:00' if day else ''},{more}\n" for name, (day, more) in roster.items()
        )
        self.course.write("roster.csv", "id,submitted,extension\n" + "".join(rows))
        self.settled = False

    @rule()
    def batch(self, writes=None, *arguments):
        """It is stopped after `writes` files, if given."""
        allowed, real, stored = itertools.count(), Path.replace, []

        def replace(draft, file):
            if next(allowed) == writes:
                raise KeyboardInterrupt
            stored.append(file.name)
            return real(draft, file)

        with patch.object(Path, "replace", replace):
            output = self.course.grade("batch", *self.inboxes, *arguments, code=None)
        whole = "Class page" in output
        if whole or "batch.json" in stored:
            self.named |= self.inboxes.keys()
            self.taken |= self.present()
        self.settled = whole and "--student" not in arguments

    @rule(writes=st.integers(0, 7), rubric=st.none() | RUBRICS)
    def interrupted_batch(self, writes, rubric):
        if rubric:
            self.edit_rubric(rubric)
        self.batch(writes)

    @rule(index=PICK)
    def regrade_one(self, index):
        if self.graded():
            with suppress(UsageError):  # the student may have left the roster
                self.batch(None, "--student", pick(self.graded(), index))

    @precondition(lambda self: self.taken)
    @rule(index=PICK)
    def withdraw_or_restore(self, index):
        file = pick(self.taken, index)
        self.batch(None, "--restore" if file in self.withdrawn else "--withdraw", file)
        student = next(each for each in (A, B, C) if each in file)
        copies = {name for name, data in self.taken.items() if student in name and data == self.taken[file]}
        self.withdrawn = self.withdrawn - copies if file in self.withdrawn else self.withdrawn | copies

    @rule(index=PICK)
    def lose_result(self, index):
        if self.graded():
            os.remove(f"graded/students/{pick(self.graded(), index)}/result.json")
            self.settled = False

    @rule(
        index=PICK,
        by=TAS,
        subject=st.sampled_from(["item:comments.readable", TOTAL]),
        points=st.integers(0, 4),
    )
    def give_points(self, index, by, subject, points):
        if self.graded():
            self.course.mark(pick(self.graded(), index), subject, Points(points, 4), by)

    @rule(index=PICK, by=TAS, what=st.sampled_from(["choose", "patch", "unpatch"]), regrade=st.booleans())
    def decide_what_is_graded(self, index, by, what, regrade):
        """As on the review page, or without `regrade` as when another TA's file is copied in."""
        if not self.graded():
            return
        student = pick(self.graded(), index)
        versions = {hashlib.sha256(data).hexdigest() for name, data in self.taken.items() if student in name}
        if what != "choose":
            patched = Patch({"hand.py": BROKEN}, {"hand.py": RIGHT}, penalty=2)
            self.course.mark(student, PATCH, patched if what == "patch" else None, by)
        elif versions:
            self.course.mark(student, "choice:version", Choice(pick(versions, index), tuple(versions)), by)
        if regrade:
            self.course.grade("batch", "--as-stored", "--student", student)
        self.settled &= regrade

    @precondition(lambda self: self.settled)
    @rule(by=TAS)
    def withdraw_a_graded_patch(self, by):
        """Chance alone seldom takes these steps in a row."""
        if broken := [name for name in self.graded() if self.course.result(name)["status"] == "build_failed"]:
            index = sorted(self.graded()).index(min(broken))
            self.decide_what_is_graded(index, by, "patch", regrade=True)
            self.decide_what_is_graded(index, by, "unpatch", regrade=False)
            self.export()

    @rule()
    def export(self):
        try:
            said = self.course.grade("export", "all.csv")
        except UsageError as refusal:
            assert not self.settled and "`grade batch`" in str(refusal)
            return
        exported, fresh = self.course.rows("all.csv"), self.fresh_rows()
        warned = "`grade batch`" in said
        assert not (warned and self.settled), said
        for student in {*exported, *fresh}:
            row, wanted = ({**rows.get(student, {}), "notes": ""} for rows in (exported, fresh))
            pending = row.get("score") == "" and student in said.partition("Flagged")[2] and not self.settled
            assert row == wanted or warned or pending, said

    def graded(self):
        return [file.parent.name for file in self.course.out.glob("students/*/result.json")]

    def present(self):
        return {name: data for inbox in self.named for name, data in self.inboxes.get(inbox, {}).items()}

    def fresh_rows(self):
        fresh = Course(self.root / "fresh")
        for name, data in {**self.taken, **self.present()}.items():
            if name not in self.withdrawn:
                fresh.write(f"inbox/{name}", data)
        fresh.hand_in("2016000009", RIGHT)  # an empty inbox is refused
        if (marks := self.course.out / "marks").exists():
            shutil.copytree(marks, fresh.out / "marks")
        self.course.batch(fresh.folder / "inbox", "--roster", "roster.csv", "--out", fresh.out)
        rows = fresh.rows()
        shutil.rmtree(fresh.folder)
        return {student: row for student, row in rows.items() if student != "2016000009"}


@pytest.mark.parametrize("examples", [12, pytest.param(200, marks=pytest.mark.slow)])
def test_an_export_is_a_fresh_batchs_or_says_otherwise(examples, course, monkeypatch):
    monkeypatch.setattr(engine, "work", work_once)
    # Pages and flushing are most of the cost, and no export depends on them.
    monkeypatch.setattr(publish, "student_page", lambda *arguments: "")
    monkeypatch.setattr(publish, "class_page", lambda *arguments: "")
    monkeypatch.setattr(publish, "_publish_similarity", lambda *arguments: None)
    monkeypatch.setattr(os, "fsync", lambda descriptor: None)
    run_state_machine_as_test(Week, settings=settings(max_examples=examples, stateful_step_count=15))
