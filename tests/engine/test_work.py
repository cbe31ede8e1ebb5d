import os
import pickle
import shutil

import pytest

from grader.engine.machine import own_grader
from grader.engine.scoring import score
from grader.engine.work import Setup, Task, grader_key, work
from grader.engine.workers import available_cores
from grader.intake.upload import read_upload, upload_at
from grader.rubric.loading import load_rubric
from tests.engine.course import ACE_LOW, A


def key(rubric, **options):
    return grader_key(own_grader(load_rubric(rubric), None, **options))


def test_a_task_needs_no_file_of_the_machine_that_made_it(course, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(course.folder / "cache"))
    course.write("toy2/own.py", "pass")
    course.write("toy2/secret.yaml", "format: 1\nranks: [2]\n")
    rubric = load_rubric(course.own_copy("rules: {starter: toy2/own.py}\nhidden: {decks: [toy2]}"))
    packed = read_upload(upload_at(course.hand_in(A, ACE_LOW)))
    sent = pickle.dumps(Task(Setup.of(own_grader(rubric, None)), A, packed))
    for folder in ("toy", "toy2", "inbox"):
        shutil.rmtree(course.folder / folder)
    result = score(pickle.loads(pickle.dumps(work(pickle.loads(sent)))), rubric, A)
    assert (result.auto_score, result.cases) == (5, 23)


@pytest.mark.parametrize(
    "change",
    [
        "rules: {hands: 3}",
        "open_rules: {ace: [high, low]}",
        "build: {standard: c++11}",
        "limits: {memory_mb: 99}",
        "languages: [cpp]",
        "hidden: {seed: plum}",
    ],
)
def test_the_key_follows_what_can_change_a_verdict(course, change):
    assert key(course.rubric()) != key(course.rubric(change))


@pytest.mark.parametrize("file", ["toy/high_card.py", "toy/decks/ace_and_king.yaml", "own.py"])
def test_the_key_follows_the_content_of_the_courses_files(course, file):
    course.write("own.py", "")
    rubric = course.own_copy("rules: {starter: own.py}")
    before = key(rubric)
    course.write(file, (course.folder / file).read_text() + "\n# changed\n")
    assert key(rubric) != before


def test_the_key_ignores_points_and_words(course):
    before = key(course.rubric())
    rubric = course.rubric(
        "title: New\nlocale: ko\npenalties: {encoding: 1}\nitems: {hand.sum: {points: 9, hidden: on}}"
    )
    assert key(rubric) == before
    assert len({before, key(rubric, thorough=True), key(rubric, no_sandbox=True)}) == 3


@pytest.mark.parametrize(
    ("membership", "files", "cores"),
    [
        ("0::/a/b", {"a/b/cpu.max": "max 100000", "a/cpu.max": "250000 100000"}, 3),
        ("0::/", {"cpu.max": "50000 100000"}, 1),
        ("0::/", {"cpu.max": "max 100000"}, 16),
        ("0::/", {"cpu.max": "6400000 100000"}, 16),
        (
            "3:cpu,cpuacct:/job",
            {"cpu,cpuacct/cpu.cfs_quota_us": "400", "cpu,cpuacct/cpu.cfs_period_us": "100"},
            4,
        ),
        ("3:cpu:/", {"cpu/cpu.cfs_quota_us": "-1", "cpu/cpu.cfs_period_us": "100"}, 16),
    ],
)
def test_cores_heed_control_groups(course, monkeypatch, membership, files, cores):
    monkeypatch.setattr(os, "sched_getaffinity", lambda pid: set(range(16)), raising=False)
    course.write("proc/self/cgroup", f"{membership}\n")
    for name, text in files.items():
        course.write(f"sys/fs/cgroup/{name}", f"{text}\n")
    assert available_cores(course.folder) == cores
