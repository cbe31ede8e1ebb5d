import shutil
import subprocess

import pytest

from tests.conftest import GRADE
from tests.gradebook import course


@pytest.fixture(scope="session")
def graded_class(tmp_path_factory):
    folder = tmp_path_factory.mktemp("class")
    batch = [*GRADE, "batch", *map(str, course.lay_out(folder)), "--locale", "en"]
    done = subprocess.run(batch, cwd=folder, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return folder / "graded"


@pytest.fixture
def out(graded_class, tmp_path):
    """A copy to mark in, where `run_grade` finds it."""
    return shutil.copytree(graded_class, tmp_path / "graded")
