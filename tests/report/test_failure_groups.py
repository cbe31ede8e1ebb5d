"""Students who fail alike, from a batch to one comment in each of their reports."""

import re

from grader.report.failure_groups import failure_groups
from grader.review.server import application
from grader.review.session import Session
from tests.handins import hand_in, write_files

RUBRIC = """\
format: 1
assignment: console
items: {package.build: 1, a.most: 1, a.again: 1}
rules:
  model: model.py
  files: [most.py]
  checks:
    a.most: &cases {cases: [{generate: 2, input: "{2..4 x -9..-1}"}]}
    a.again: *cases
"""
READ = "numbers = list(map(int, input().split()))\n"
WORK = {
    "starts_at_zero": READ + "print(max(0, *numbers))",
    "starts_at_zero_too": READ + "best = 0\nfor n in numbers:\n    best = max(best, n)\nprint(best)",
    "sums": READ + "print(sum(numbers))",
    "right": READ + "print(max(numbers))",
    "crashes": READ + "print(numbers[9])",
    "crashes_too": READ + "\n\nprint(numbers[len(numbers)])",
    "unclosed": "print(",
    "unclosed_too": "\nprint(max(1)",
}


def test_one_comment_reaches_a_group_and_nobody_else(tmp_path, run_grade):
    write_files(tmp_path, {"hw.yaml": RUBRIC, "model.py": WORK["right"]})
    ids = {name: f"201671050{number}" for number, name in enumerate(WORK)}
    for name, source in WORK.items():
        hand_in(tmp_path / "inbox", ids[name], {"most.py": source})
    run_grade("batch", "inbox", "--rubric", "hw.yaml", code=0)
    session = Session(tmp_path / "graded", "ta1", "en")
    groups = failure_groups(session.grades().values())
    assert [(list(group.grades), len(group.items)) for group in groups] == [
        ([ids[name], ids[f"{name}_too"]], items)
        for name, items in (("starts_at_zero", 2), ("crashes", 2), ("unclosed", 1))
    ]
    assert re.findall(r'data-group="g(\d)', (tmp_path / "graded" / "index.html").read_text()) == list("012")

    client, address = application(session, "t").test_client(), f"/t/students/{ids['crashes']}/"

    def save(text, **changed):
        form = re.search(r'(?s)<form id="group-.*?</form>', client.get(address).text)[0]
        values = dict(re.findall(r'name="(\w+)" value="([^"]*)"', form))
        values |= {
            "text": text,
            "version": session.grades()[ids["crashes"]].result.submission_sha256,
            **changed,
        }
        status = client.post(address, data=values, headers={"Origin": "http://localhost"}).status_code
        comments = ((name, each) for name in WORK for each in session.grades()[ids[name]].comments)
        return status, {name: (comment.text, comment.place.line) for name, comment in comments}

    assert save("first", group=groups[0].key) == save("first", version="older") == (400, {})
    save("first")
    assert save("Past the end") == (200, {"crashes": ("Past the end", 2), "crashes_too": ("Past the end", 4)})
    assert save("") == (200, {})
    save("Count from 0")
    session.publisher.finish()
    assert (
        "Count from 0" in (tmp_path / "graded" / "students" / ids["crashes_too"] / "report.html").read_text()
    )
