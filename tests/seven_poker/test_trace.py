"""A student's process can write on its own trace, so no trace may upset the judge."""

import gc
from dataclasses import replace
from unittest.mock import patch

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from grader.assignments.seven_poker import wire
from grader.assignments.seven_poker.cases.schedule import games_for
from grader.assignments.seven_poker.items import items
from grader.assignments.seven_poker.runner import DriverRunner
from grader.assignments.seven_poker.trace import TracedGame, read_trace
from grader.judging.assignment import Job
from grader.sandbox.base import Outcome
from reference.seven_poker.rules import Rules
from tests import corpus
from tests.seven_poker.variants import sources

RULES = Rules()
PLAN = [games_for("public", RULES)[0][:6]]


def played(grader, name):
    files = {file: text.decode() for file, text in corpus.solutions("seven_poker")[name].files.items()}
    language = "python" if name.endswith("_py") else "cpp"
    with grader.built(grader.assignment, language, files) as (_, job):
        outcomes = []

        class Recording:
            def run(self, script, program):
                outcomes.append(job.run(script))
                return outcomes[0]

        return job, DriverRunner(Recording(), RULES).run(PLAN), outcomes[0].stdout


@pytest.fixture(scope="module")
def recording(grader_for):
    return played(grader_for(), "counting")


def test_both_drivers_record_the_same_play(recording, grader_for):
    def essence(trace):
        dealing = (wire.SHUFFLE_DECK, wire.FIRST_DRAW, wire.DRAW)
        return [
            (step if step.kind in dealing else step._replace(deck=b"", deck_size=0), game.printed(index))
            for game in trace.games
            for index, step in enumerate(game.steps)
        ]

    cpp, python = recording[1], played(grader_for(), "counting_py")[1]
    assert len(cpp.games) == len(PLAN[0])
    assert essence(cpp) == essence(python)


def test_noise_around_the_blocks_is_passed_over(recording):
    _, trace, output = recording
    noisy = read_trace(b"Welcome!\n\0DG-" + output + b"\0DG-PLAY\xff", PLAN[0], RULES)
    assert [game.steps for game in noisy.games] == [game.steps for game in trace.games]


@given(data=st.data())
@settings(max_examples=60)
def test_a_damaged_trace_still_gets_a_verdict_on_every_item(data, recording, grader_for):
    job, _, output = recording
    damaged = bytearray(output)
    first_record = output.index(wire.PLAY) + wire.BLOCK_HEAD.size
    for field, value, every in data.draw(
        st.lists(
            st.tuples(
                st.integers(0, wire.RECORD.size),
                st.sampled_from([0, 1, 2, 3, 4, 5, 7, 8, 9, 116, 127, 255]),
                st.integers(1, 40),
            ),
            max_size=4,
        )
    ):
        for place in range(first_record + field, len(damaged), every * wire.RECORD.size):
            damaged[place] = value
    for place, value in data.draw(
        st.lists(st.tuples(st.integers(0, len(output) - 1), st.integers(0, 255)), max_size=30)
    ):
        damaged[place] = value

    with (
        patch.object(Job, "run", return_value=Outcome("exit", 0, bytes(damaged), b"", 0)),
        patch.object(grader_for().assignment, "course_program", return_value=None),
    ):
        examination = grader_for().assignment.examine(replace(job, decks=(), debug_build=lambda: None))
    assert examination.verdicts.keys() == items(RULES).keys()
    assert [flag for flag in examination.flags if flag.kind == "review"]


def test_a_trace_is_freed_without_the_collector(short_schedule, grade_sources):
    """A cycle that held it would cost a tenth of a second to search."""
    gc.collect()
    before = sum(type(each) is TracedGame for each in gc.get_objects())
    gc.disable()
    try:
        assert corpus.lost_items(grade_sources(sources(("{0, 100, 200,", "{0, 100, 300,"))))
        assert sum(type(each) is TracedGame for each in gc.get_objects()) == before
    finally:
        gc.enable()
