import pytest

from grader.rubric.rubric import REPAIRS
from tests.intake.inboxes import KINDS, OTHER, build_inbox, kinds_for, write
from tests.intake.opening import CPP, PYTHON, codes, counted, opened

ID = "2016710580"
CASES = [
    pytest.param(title, sources, id=f"{title}-{next(iter(sources))}")
    for sources in (CPP, PYTHON)
    for title in kinds_for(sources)
]


def check(entry, kind, sources):
    submission = opened(entry.upload)
    cause = entry.doubt or submission.cause
    assert ("needs_review" if entry.doubt else submission.status or "graded") == kind.status
    assert codes(entry, submission) >= set(kind.codes)
    assert all(flag.code in REPAIRS for flag in entry.flags + submission.flags if flag.kind == "repair")
    if kind.status == "graded":
        assert list(submission.sources) == list(sources)
        assert all(sources[name] in text for name, text in submission.sources.items())
        assert OTHER.decode() not in "".join(submission.sources.values())
    else:
        assert kind.says in cause.say()
        assert kind.status != "unreadable" or "Hand in a new .tar.gz" in cause.say()


@pytest.mark.parametrize(("title", "sources"), CASES)
def test_each_kind_alone(tmp_path, title, sources):
    kind = KINDS[title]
    (entry,) = counted([write(tmp_path, kind.files(ID, sources))])
    assert (entry.student_id == ID) == entry.identified == kind.identified
    check(entry, kind, sources)


def test_every_kind_in_one_inbox_which_stays_unchanged(tmp_path):
    expected = build_inbox(tmp_path / "inbox", CPP)

    def snapshot():
        return {path: path.is_file() and path.read_bytes() for path in tmp_path.rglob("*")}

    before = snapshot()
    entries = {entry.student_id: entry for entry in counted([tmp_path / "inbox"])}
    assert len(entries) == len(expected)
    for student, (_, kind) in expected.items():
        assert (student in entries) == kind.identified
        if kind.identified:
            check(entries[student], kind, CPP)
    assert snapshot() == before


@pytest.mark.parametrize("title", ["clean", "dot prefix", "mode 000", "canvas", "moodle zip"])
def test_a_proper_upload_gets_no_note(tmp_path, title):
    (entry,) = counted([write(tmp_path, KINDS[title].files(ID, CPP))])
    assert codes(entry, opened(entry.upload)) == set()


@pytest.mark.parametrize(
    ("title", "text"),
    [
        *((title, "카드 섞기") for title in ("UTF-8 with BOM", "CP949", "UTF-16")),
        ("CP1251", "Тасуем колоду"),
        ("Shift-JIS ending in 0x5C", "役の表"),
    ],
)
def test_comments_stay_readable(title, text):
    (data,) = KINDS[title].files(ID, CPP).values()
    assert opened(data).sources["poker.cpp"] == f"// {text}\n" + CPP["poker.cpp"]


@pytest.mark.parametrize("title", [title for title in KINDS if title.startswith("names in")] + ["7z"])
def test_folder_names_stay_readable(title):
    (data,) = KINDS[title].files(ID, CPP).values()
    assert "The files were found in 과제." in [flag.message.say() for flag in opened(data).flags]


def test_a_coding_line_agrees_with_the_converted_text():
    (data,) = KINDS["coding line"].files(ID, PYTHON).values()
    assert opened(data).sources["poker.py"] == "# coding: utf-8\n# 카드 섞기\n" + PYTHON["poker.py"]
