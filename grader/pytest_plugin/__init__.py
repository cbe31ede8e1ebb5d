"""`pytest --rubric FILE` tests a course's decks and rubric. See docs/pytest.md.

pytest loads this in every project where deckgrader is installed, so it imports nothing more until it is used.
"""

from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING

import pytest

if TYPE_CHECKING:
    from grader.pytest_plugin.course import CourseUnderTest, Graded


def pytest_addoption(parser: pytest.Parser) -> None:
    group = parser.getgroup("deckgrader")
    group.addoption("--rubric", metavar="NAME|FILE", help="Test this rubric's decks, skeletons and model.")
    group.addoption("--rubric-compiler", metavar="PATH", help="The C++ compiler, as `grade --compiler`.")


def pytest_configure(config: pytest.Config) -> None:
    if name := config.getoption("--rubric"):
        from grader.pytest_plugin.collection import RubricPlugin

        config.pluginmanager.register(RubricPlugin(config, name))


@pytest.fixture(scope="session")
def grade_folder(pytestconfig: pytest.Config) -> Callable[..., "Graded"]:
    """`grade_folder(path, rubric=None)` grades a folder or an archive, by default under --rubric."""
    return lambda path, rubric=None: _course(pytestconfig, rubric).grade(Path(path))


@pytest.fixture(scope="session")
def play_deck(pytestconfig: pytest.Config) -> Callable[..., str]:
    """`play_deck(deck, against=None, rubric=None)` gives the reference's transcript, or a submission's."""
    return lambda deck, against=None, rubric=None: _course(pytestconfig, rubric).play(str(deck), against)


def _course(config: pytest.Config, rubric: str | Path | None) -> "CourseUnderTest":
    from grader.pytest_plugin.course import course_of

    if not (name := rubric or config.getoption("--rubric")):
        pytest.fail("run pytest with --rubric FILE, or pass rubric=FILE", pytrace=False)
    is_file = rubric is not None and Path(rubric).is_file()  # named from wherever the test is working
    return course_of(config, str(Path(name).resolve() if is_file else name))
