import pytest

from grader.assignments.seven_poker import examiner
from grader.assignments.seven_poker.cases.schedule import TWIN, games_for
from grader.judging import crashes


def fewer_games(seed, rules):
    planned = games_for(seed, rules)
    twins = [series for series in planned if series[0].tag == TWIN]
    *varied, streak = planned[: -len(twins)]
    return [*varied[::4], streak[-12:], *twins[:16]]


@pytest.fixture
def short_schedule(monkeypatch):
    """A quarter of the games, for a test whose subject is no rare hand."""
    monkeypatch.setattr(examiner, "games_for", fewer_games)


@pytest.fixture
def no_debug_build(monkeypatch):
    monkeypatch.setattr(crashes, "MOST_DEBUG_RUNS", 0)


@pytest.fixture
def rubric_with(tmp_path):
    def write(text):
        (path := tmp_path / "course.yaml").write_text(f"format: 1\nextends: seven_poker\n{text}\n")
        return str(path)

    return write
