import pickle

import pytest
from msgspec.structs import replace
from typer.testing import CliRunner

from grader.cli import application
from grader.gradebook.grade import Grade
from grader.model.errors import UsageError
from grader.model.findings import Flag
from grader.model.messages import verbatim
from grader.report import classroom, publish
from tests.report import gallery


@pytest.fixture
def store(tmp_path):
    return gallery.write_class(tmp_path, map(gallery.classmate, (1, 2, 3)), locale="en")


@pytest.fixture
def drawn(monkeypatch):
    """The ids whose pages are drawn, and `similarity` whenever the class is compared."""
    calls, draw, compare = [], publish.student_page, publish.similar_pairs
    monkeypatch.setattr(
        publish, "student_page", lambda g, locale: calls.append(g.result.student_id) or draw(g, locale)
    )
    monkeypatch.setattr(
        publish, "similar_pairs", lambda *given: calls.append("similarity") or compare(*given)
    )
    return calls


def test_only_what_is_out_of_date_is_drawn_again(store, drawn, monkeypatch):
    def redrawn(locale=None):
        drawn.clear()
        publish.publish(store.root, locale)
        return drawn

    everything = ["20230001", "20230002", "20230003", "similarity"]
    assert redrawn() == everything
    assert redrawn() == []
    store.write_result(replace(gallery.classmate(2), cases=7))
    assert redrawn() == ["20230002"]
    store.write_result(replace(gallery.classmate(2), sources={"a.py": "pass"}))
    assert redrawn() == ["20230002", "similarity"]
    store.report_file("20230001").unlink()
    store.report_file("20230003").write_text(store.report_file("20230003").read_text()[:5000])
    assert redrawn() == ["20230001", "20230003"]
    assert redrawn("ko") == everything
    monkeypatch.setattr(publish, "design_stamp", lambda: "another template")
    assert redrawn("ko") == everything


def test_workers_draw_every_page_and_leave_none_to_draw_again(store, drawn, monkeypatch):
    def in_workers(function, drawings):
        answers = [function(pickle.loads(pickle.dumps(drawing))) for drawing in drawings]
        drawn.append("done")
        return answers

    monkeypatch.setattr(publish, "PAGES_WORTH_WORKERS", 3)
    publish.publish(store.root, None, in_workers)
    assert drawn == ["similarity", "20230001", "20230002", "20230003", "done"]


def test_a_report_holds_nothing_of_a_classmate_even_a_copier(tmp_path):
    sources = {"a.cpp": "".join(f"int f{n}(int a) {{ return a * {n}; }}\n" for n in range(40))}
    twins = [gallery.result(student_id, sources=sources) for student_id in ("20230001", "20230002")]
    store = gallery.write_class(tmp_path, twins, {"20230001": "Sample 01", "20230002": "Sample 02"})
    for _ in ("compared", "remembered"):
        grades = publish.publish(tmp_path, "en")
        assert ">1 similar pair<" in store.index.read_text()
    assert [grade.result.auto_score for grade in grades] == [65.5, 65.5]
    page = store.report_file("20230001").read_text()
    assert "Sample 01" in page
    assert "Sample 02" not in page and "20230002" not in page
    assert gallery.SEED not in store.index.read_text()


def test_an_empty_class_has_a_page(tmp_path):
    store = gallery.write_class(tmp_path, [])
    assert publish.publish(tmp_path, "en") == []
    assert "Class results" in store.index.read_text()


def test_grade_report(store):
    run = CliRunner().invoke(application(), ["report", "--out", str(store.root), "--locale", "ko"])
    assert run.exit_code == 0
    assert "학생 3명" in run.output
    assert "전체 채점 결과" in store.index.read_text()
    assert store.grades_csv.read_text().count("graded") == 3


def test_grade_report_without_a_batch_makes_no_folder(tmp_path):
    run = CliRunner().invoke(application(), ["report", "--out", str(tmp_path / "typo")])
    assert isinstance(run.exception, UsageError)
    assert not (tmp_path / "typo").exists()


def test_the_histogram_keeps_full_marks_apart():
    bins = classroom.histogram([0, 9.9, 10, 89.5, 90, 90], 90)
    assert [(each.low, each.count) for each in bins if each.count] == [(0, 2), (10, 1), (80, 1), (90, 2)]
    assert [(each.low, each.high) for each in classroom.histogram([], 2.5)] == [
        (0, 1),
        (1, 2),
        (2, 2.5),
        (2.5, 2.5),
    ]
    assert [each.count for each in classroom.histogram([0], 0)] == [1]


@pytest.mark.parametrize(("failing", "passing", "warned"), [(3, 2, True), (3, 3, False), (2, 0, False)])
def test_a_rule_is_disputed_when_most_of_those_judged_fail_it(failing, passing, warned):
    wheel = gallery.items()[4]
    outcomes = ["failed"] * failing + ["passed"] * passing
    results = [gallery.result(items=(replace(wheel, outcome=outcome),)) for outcome in outcomes]
    results += [gallery.not_graded("build_failed")] * 9
    rules = classroom.disputed_rules(classroom.tally_items([Grade(result=result) for result in results]))
    assert [rule.remedy for rule in rules] == ["open_rules: {wheel: [...]}"] * warned


def test_a_student_counts_once_under_a_mistake_that_fails_two_items():
    wheel = gallery.items()[4]
    grade = Grade(result=gallery.result(items=(wheel, replace(wheel, id="hand.straight_flush"))))
    assert [len(group.grades) for group in classroom.shared_mistakes([grade, grade])] == [2]


def test_the_queue_holds_doubts_until_they_are_settled():
    doubt, repair = (Flag(kind, "code", verbatim(kind)) for kind in ("review", "repair"))
    assert classroom.concerns(Grade(result=gallery.result(), flags=(doubt, repair))) == [doubt.message]
    waiting = Grade(result=gallery.not_graded("needs_review"))
    assert waiting.result.cause.say() in classroom.concerns(waiting)[0].say()
    assert classroom.concerns(replace(waiting, score=40)) == []
