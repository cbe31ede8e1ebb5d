"""What the coordinator does for each student must not grow with the class. Work is counted, not timed."""

import cProfile
import pstats

from msgspec.structs import replace

from benchmarks.classes import FIRST_ID, distinct_samples
from grader import digests
from grader.engine.work import work
from grader.engine.workers import Workers
from tests.engine.course import ACE_LOW, RIGHT, A


def calls(run):
    with cProfile.Profile() as profile:
        run()
    return pstats.Stats(profile).total_calls


def test_the_coordinators_work_is_linear_in_the_class(course, monkeypatch):
    once = []

    def answer(self, function, tasks):
        """Only the first submission is really run, and pages are left to the coordinator."""
        for task in tasks if function is work else ():
            once[:] = once or [work(task)]
            yield task, replace(once[0], submission_sha256=task.packed.sha256, rushed=False)

    def cost(size):
        for number in range(size):
            course.hand_in(FIRST_ID + number, f"{ACE_LOW}# {number}\n", f"inbox{size}")
        return [
            calls(lambda: course.batch(f"inbox{size}", "--out", f"out{size}")) for _ in ("first", "rerun")
        ]

    monkeypatch.setattr(Workers, "map", answer)
    cost(1)  # imports and caches
    for small, middle, large in zip(cost(10), cost(30), cost(90), strict=True):
        assert (large - middle) / 60 <= 1.02 * (middle - small) / 20


def test_an_unchanged_rerun_starts_no_worker_and_rewrites_no_file(course, monkeypatch, real_workers):
    def stamps():
        return {file: file.stat().st_mtime_ns for file in course.out.rglob("*") if file.is_file()}

    course.hand_in(A, RIGHT)
    course.batch("inbox")
    before = stamps()
    monkeypatch.delattr(Workers, "_start_worker")
    course.batch("inbox")
    assert stamps() == before


def test_another_version_of_the_tool_runs_everything_again(course, monkeypatch):
    course.hand_in(A, RIGHT)
    course.batch("inbox")
    monkeypatch.setattr(digests, "VERSION", "999")
    monkeypatch.setattr("grader.engine.work.tool_digest", digests.tool_digest.__wrapped__)
    assert "run this time: 1" in course.batch("inbox")


def test_jobs_default_to_the_available_cores(course, monkeypatch):
    sizes = []
    monkeypatch.setattr("grader.engine.workers.available_cores", lambda: 7)
    monkeypatch.setattr(Workers, "map", lambda self, function, tasks: sizes.append(self.size) or ())
    course.hand_in(A, RIGHT)
    course.run("batch", "inbox")
    assert sizes == [7]


def test_the_benchmarks_class_repeats_no_file():
    files = [content for sample in distinct_samples(40) for content in sample.files.values()]
    assert len(set(files)) == len(files) == 80
