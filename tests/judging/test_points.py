"""What the rubric makes of verdicts, and what its handouts say of that."""

import pytest
import yaml

from grader.engine.evidence import Evidence
from grader.engine.kits import kit_files
from grader.engine.scoring import score
from grader.model.findings import Examination, Verdict
from grader.rubric.loading import load_rubric
from grader.rubric.rubric import REPAIRS
from grader.rubric.terms import PENALISED
from tests import corpus

POINTS = {"hand.one_pair": 2, "hand.triple": 5, "hand.flush": 3}


@pytest.fixture
def rubric_with(tmp_path):
    def load(extends="card_judge", **keys):
        (tmp_path / "course.yaml").write_text(yaml.safe_dump({"format": 1, "extends": extends, **keys}))
        return load_rubric(str(tmp_path / "course.yaml"))

    return load


def scored(rubric, verdicts):
    examinations = (({}, Examination(1, dict(zip(POINTS, verdicts, strict=True)))),)
    result = score(Evidence(status="graded", examinations=examinations), rubric, "1")
    return [item for name in POINTS for item in result.items if item.id == name]


def test_of_the_items_with_one_cause_only_the_dearest_is_lost(rubric_with):
    same = Verdict("failed", shared_cause="the suit")
    pair, triple, flush = scored(rubric_with(items=POINTS), [same, same, Verdict("failed")])
    assert (pair.points, triple.points, flush.points) == (2, 0, 0)
    assert triple.title.say() in pair.cause.say()


@pytest.mark.parametrize(("keys", "points"), [({}, [0, 0, 3]), ({"partial_credit": True}, [1.99, 1.45, 3])])
def test_a_share_earns_points_only_with_partial_credit_and_never_all(rubric_with, keys, points):
    verdicts = [Verdict("failed", share=0.9999), Verdict("failed", share=0.29), Verdict("passed")]
    assert [item.points for item in scored(rubric_with(items=POINTS, **keys), verdicts)] == points


def test_with_partial_credit_a_slip_costs_less_than_a_missing_rule(rubric_with, grade_sample):
    rubric, samples = rubric_with(partial_credit=True).source, corpus.mistakes("card_judge")
    results = [grade_sample(samples[name], rubric) for name in ("fourth_suit_skipped", "no_flushes")]
    slip, missing = (item.points for result in results for item in result.items if item.id == "hand.flush")
    assert 3 > slip > missing == 0


@pytest.mark.parametrize("assignment", corpus.ASSIGNMENTS)
def test_every_handout_states_the_deadline_and_the_penalties(assignment, rubric_with):
    late = {
        "deadline": "2031-03-09",
        "time_zone": "Asia/Seoul",
        "penalty_a_day": "12%",
        "cap": 37,
        "grace_minutes": 19,
    }
    files = kit_files(rubric_with(assignment, late=late, penalties={"encoding": 2.25}), "python")
    for locale in ("en", "ko"):
        terms = files[f"HANDOUT.{locale}.md"].decode().rpartition("\n## ")[2]
        assert all(
            each in terms for each in ("2031-03-09 23:59", "Asia/Seoul", "12%", "37", "19", "UTF-8", "2.25")
        )


def test_every_penalty_has_words_for_the_handout():
    assert set(REPAIRS) <= set(PENALISED)
