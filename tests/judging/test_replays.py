"""Every finding's replay shows a failure under the finding's own item."""

from random import Random

import pytest

from grader.model.messages import joined, say
from grader.rubric.decks import parse_deck
from tests import corpus

QUICK = 2  # samples of each game; the others run under `-m slow`
READ_FROM_THE_SOURCE = ("package.build", "fair_play.header")


def samples():
    for assignment in corpus.ASSIGNMENTS:
        found = corpus.mistakes(assignment)
        quick = Random(assignment).sample(sorted(found), QUICK)
        for name, sample in found.items():
            yield pytest.param(
                sample, id=f"{assignment}-{name}", marks=() if name in quick else pytest.mark.slow
            )


@pytest.mark.parametrize("sample", list(samples()))
@pytest.mark.long
def test_each_finding_replays_under_its_item(sample, grade_sample, grader_for):
    result, grader = grade_sample(sample), grader_for(sample.assignment)
    assert corpus.lost_items(result)
    replayed = [
        (item.id, parse_deck(finding.replay, "--case", grader.rubric))
        for item in result.items
        for finding in item.findings
        if item.outcome == "failed" and item.id not in READ_FROM_THE_SOURCE
    ]
    if replayed:
        with grader.built(grader.assignment, sample.language, result.sources) as (_, job):
            diffs = grader.assignment.replay_all([deck for _, deck in replayed], job)
        shown = zip(replayed, diffs, strict=True)
        assert [
            (item, deck)
            for (item, deck), diff in shown
            if f"Fails `{item}`" not in say(joined(diff.failures))
        ] == []
