import pytest

from grader.engine import work
from grader.engine.workers import Workers
from tests.engine.course import Course


@pytest.fixture
def course(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return Course(tmp_path)


@pytest.fixture
def real_workers():
    """Without this, a batch's work is done in the test's process, which is faster and sees its stand-ins."""


@pytest.fixture(autouse=True)
def _in_process(request, monkeypatch):
    if "real_workers" not in request.fixturenames:
        monkeypatch.setattr(Workers, "preload", lambda self, count, warm_up: None)
        monkeypatch.setattr(
            Workers, "map", lambda self, function, tasks: ((task, function(task)) for task in tasks)
        )
    yield
    work.grader_of.cache_clear()
