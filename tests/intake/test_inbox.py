import os
from datetime import datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st

from grader.formats.file_names import is_safe_id
from grader.intake.ids import IdFinder, stand_in_id
from grader.intake.inbox import read_inboxes
from grader.intake.roster import RosterRow, read_mapping
from grader.model.errors import UsageError
from grader.rubric.late_policy import LatePolicy
from tests.intake.inboxes import blackboard, older, tar_gz, under, write, zipped
from tests.intake.opening import CPP, codes, counted, opened

A, B = "2016710580", "2016710581"
WORK = tar_gz(CPP)
LATE = LatePolicy(deadline="2016-04-12 23:59", time_zone="Asia/Seoul", penalty_a_day=10)


def ids(*paths, **options):
    return [entry.student_id if entry.identified else None for entry in counted(paths, **options)]


def roster(*students):
    return {student.student_id: student for student in students}


def mapping(folder, text):
    return read_mapping(write(folder, {"mapping.csv": "file,student id,submitted\n" + text}) / "mapping.csv")


@pytest.mark.parametrize(
    ("name", "pattern", "known", "expected"),
    [
        ("20167105801.tar.gz", None, (), []),
        ("hw_20160412.tar.gz", None, (), []),
        ("20160412.tar.gz", None, (), ["20160412"]),
        ("hw3_20160412.zip", None, ["20160412"], ["20160412"]),
        (f"{A}_{A}.zip", None, (), [A]),
        (f"홍길동({A}).zip", None, (), [A]),
        ("007 (2).tar.gz", None, ["007", "2"], ["007"]),
        ("hw-JSmith.zip", None, ["jsmith"], ["jsmith"]),
        ("hw_S1234.zip", r"^s\d{4}$", (), ["S1234"]),
        ("cards1234.zip", r"s\d{4}", (), []),
        ("hw3-u42.zip", r"u(?P<id>\d+)", (), ["42"]),
        ("alice.tar.gz", r"[a-z]+", (), ["alice"]),
        ("...zip", r".*", (), []),
    ],
)
def test_ids_in_names(name, pattern, known, expected):
    assert IdFinder(pattern, known).ids_in(name) == expected


@given(
    st.integers(10**9, 10**10 - 1).map(str),
    st.text("hw_- 홍길동"),
    st.sampled_from(["", " (1)", "-2", "_v3"]),
)
def test_an_id_is_found_among_other_words(student, words, copy):
    assert IdFinder().ids_in(f"{words}{student}{words}{copy}.tar.gz") == [student]


@given(st.text(), st.sampled_from([None, ".*", r"\S+", r"(?P<id>x)?"]))
def test_ids_are_safe_and_stand_ins_are_not_ids(name, pattern):
    assert all(is_safe_id(each) and "/" not in each for each in IdFinder(pattern).ids_in(name))
    stand_in = stand_in_id(name, "key")
    assert not is_safe_id(stand_in)
    assert is_safe_id(stand_in[1:])
    assert IdFinder().ids_in(stand_in) == []


def test_paths_of_every_kind(tmp_path):
    write(tmp_path, {f"ta1/{A}.tar.gz": WORK, "ta1/roster.csv": "id", "ta1/.DS_Store": ""} | under(B, CPP))
    assert ids(tmp_path / "ta1", tmp_path / f"ta1/{A}.tar.gz", tmp_path / B) == [A, B]


def test_a_number_in_the_inboxs_name_is_nobodys_id(tmp_path):
    write(tmp_path, {f"2016001/{A}.tar.gz": WORK, f"2016001/{B}.tar.gz": WORK})
    assert ids(tmp_path) == ids(tmp_path / "2016001") == [A, B]


def test_a_zip_of_the_class(tmp_path):
    write(tmp_path, {"class.zip": zipped(under("hw3", {f"{A}.tar.gz": WORK} | under(B, CPP)))})
    assert [opened(entry.upload).sources for entry in counted([tmp_path / "class.zip"])] == [CPP, CPP]


def test_a_student_cannot_hand_in_for_others(tmp_path):
    inside = {f"x_1_22_{B}.tar.gz": WORK, "2016710582.tar.gz": WORK}
    assert ids(write(tmp_path, {f"{A}.zip": zipped(inside)})) == [A]


def test_earlier_results_in_the_inbox_are_not_submissions(tmp_path):
    assert ids(write(tmp_path, {f"{A}.tar.gz": WORK, f"graded/students/{B}/result.json": "{}"})) == [A]


def test_a_report_beside_the_archive_is_no_second_version(tmp_path):
    first, second = counted(
        [write(tmp_path, {f"{A}.tar.gz": WORK, f"{A}.pdf": "%PDF-", f"{B}.pdf": "%PDF-"})]
    )
    assert (first.doubt, first.others) == (None, ())
    assert "PDF" in opened(second.upload).cause.say()


def test_files_with_no_id_are_kept_apart(tmp_path):
    files = {"ta1/poker.tar.gz": WORK, "ta2/poker.tar.gz": tar_gz(older(CPP))} | under("alice", CPP)
    assert ids(write(tmp_path, files)) == [None] * 3


def test_a_name_in_cp949_on_disk(tmp_path):
    (tmp_path / os.fsdecode(f"{A}_홍길동.tar.gz".encode("cp949"))).write_bytes(WORK)
    (entry,) = counted([tmp_path])
    assert (entry.upload.name, opened(entry.upload).sources) == (f"{A}_홍길동.tar.gz", CPP)


def test_a_link_in_the_inbox_is_not_followed(tmp_path):
    write(tmp_path, {"elsewhere.tar.gz": WORK, f"inbox/{A}.tar.gz": WORK})
    (tmp_path / f"inbox/{B}.tar.gz").symlink_to(tmp_path / "elsewhere.tar.gz")
    assert "link" in opened(counted([tmp_path / "inbox"])[1].upload).cause.say()
    assert opened(counted([tmp_path / f"inbox/{B}.tar.gz"])[0].upload).sources == CPP


def test_a_mapping_settles_ids_and_versions(tmp_path):
    files = {"poker.tar.gz": WORK, f"ta1/{B}.tar.gz": tar_gz(older(CPP)), f"ta2/{B}.tar.gz": WORK}
    inbox = write(tmp_path / "inbox", files)
    for versions in (
        f"ta1/{B}.tar.gz,skip",
        f"ta1/{B}.tar.gz,,2016-04-01 10:00\nta2/{B}.tar.gz,,2016-04-02 10:00",
    ):
        entries = counted([inbox], mapping=mapping(tmp_path, f"poker.tar.gz,{A}\n{versions}"))
        assert [(e.student_id, e.doubt, opened(e.upload).sources) for e in entries] == [
            (A, None, CPP),
            (B, None, CPP),
        ]


def test_a_mapping_row_that_matches_nothing(tmp_path):
    rows = mapping(tmp_path, f"pokr.zip,{A}\npoker.zip,{B}")
    assert list(read_inboxes([write(tmp_path, {"poker.zip": WORK})], mapping=rows).unused_labels) == [
        "pokr.zip"
    ]


@pytest.mark.parametrize(("extension", "day"), [("", 12), ("2", 13)])
def test_the_last_on_time_version_counts(tmp_path, extension, day):
    for each in (10, 12, 13):
        write(tmp_path, blackboard(A, f"2016-04-{each}-23-30-00", CPP | {"poker.h": f"// {each}"}))
    (entry,) = counted([tmp_path], late=LATE, roster=roster(RosterRow(A, extension=extension)))
    assert (entry.upload.submitted_at, len(entry.others)) == (datetime(2016, 4, day, 23, 30), 2)
    assert opened(entry.upload).sources["poker.h"] == f"// {day}"


def test_the_same_work_again_is_not_later(tmp_path):
    write(tmp_path, blackboard(A, "2016-04-13-09-00-00", CPP) | blackboard(A, "2016-04-20-09-00-00", CPP))
    assert counted([tmp_path], late=LATE)[0].upload.submitted_at.day == 13


def test_a_time_from_the_roster_picks_no_version(tmp_path):
    when = datetime(2016, 4, 11)
    write(tmp_path, {f"{A}.tar.gz": WORK, f"{A}-1.tar.gz": tar_gz(older(CPP))})
    (entry,) = counted([tmp_path], roster=roster(RosterRow(A, submitted_at=when)))
    assert entry.doubt


@pytest.mark.parametrize(
    ("name", "student"),
    [
        ("whoever_1234567_7654321_poker.tar.gz", RosterRow(A, canvas_id="1234567")),
        ("onesample_1234567_7654321_poker.tar.gz", RosterRow(A, name="Sample One")),
        ("Sample One_1234567_assignsubmission_file_/poker.tar.gz", RosterRow(A, name="One, Sample")),
        ("길동 홍_1234567_assignsubmission_file/poker.tar.gz", RosterRow(A, name="홍길동")),
        ("HW_3_s_one_attempt_2016-04-10-09-00-00_poker.tar.gz", RosterRow(A, login="s_one")),
    ],
)
def test_an_lms_number_is_no_id_but_the_roster_knows_the_person(tmp_path, name, student):
    write(tmp_path, {name: WORK})
    assert ids(tmp_path) == [None]
    assert ids(tmp_path, roster=roster(student, RosterRow(B, "Sample Two"))) == [A]


def test_namesakes_and_a_classmates_id_are_not_guessed(tmp_path):
    write(tmp_path, {"sampleone_1_22_poker.tar.gz": WORK, f"sampletwo_3_44_{A}.tar.gz": WORK})
    students = roster(RosterRow(A, "Sample One"), RosterRow(B, "Sample One"), RosterRow("7", canvas_id="3"))
    assert ids(tmp_path, roster=students) == [None, None]


def test_files_attached_one_by_one_are_one_upload(tmp_path):
    write(
        tmp_path, {"sampleone_1_22_poker-1.cpp": CPP["poker.cpp"], "sampleone_1_23_poker-1.h": CPP["poker.h"]}
    )
    (entry,) = counted([tmp_path], roster=roster(RosterRow(A, canvas_id="1")))
    assert opened(entry.upload).sources == CPP
    assert "missing_file" not in codes(opened(entry.upload))


@pytest.mark.parametrize(
    ("path", "pattern", "says"),
    [("absent", None, "no such file or folder"), (".", "(", "not a regular expression")],
)
def test_misuse(tmp_path, path, pattern, says):
    with pytest.raises(UsageError, match=says):
        counted([tmp_path / path], id_pattern=pattern)
