import tracemalloc
import unicodedata
from datetime import timedelta
from types import SimpleNamespace
from urllib.parse import quote

import msgspec
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from grader.formats import limits
from grader.intake.inbox import read_inboxes
from grader.intake.roster import MappingRow, RosterRow, read_mapping, read_roster
from grader.intake.upload import read_upload
from grader.model.errors import UsageError
from grader.rubric.late_policy import LatePolicy
from tests.intake.inboxes import tar_gz, under, write, zipped
from tests.intake.mailboxes import (
    DUE,
    PRIVATE,
    TA1,
    TA2,
    attachment,
    compose,
    delivered,
    encoded_word,
    gmail_mbox,
    korean_word,
    mbox,
    part,
    two_mailboxes,
)
from tests.intake.opening import CPP, codes, counted, opened

A, B = "2016710580", "2016710581"
OF_A, OF_B, STRANGER = "a@students.example", "b@students.example", "somebody@mail.example"
ROSTER = {A: RosterRow(A, email=f"Sample <{OF_A.upper()}>; a2@mail.example"), B: RosterRow(B, email=OF_B)}
LATE = LatePolicy(deadline="2026-04-12 23:59", time_zone="Asia/Seoul", grace_minutes=10, penalty_a_day=2)
WORK = tar_gz(CPP)
WRONG = CPP | {"poker.h": "long deal();\n"}


def mail(student_id=A, sender=STRANGER, minutes=-60, work=WORK):
    return delivered(compose(sender, "HW3", attachment(f"{student_id}.tar.gz", work)), minutes)


@pytest.fixture
def read(tmp_path):
    return lambda *messages, **options: read_inboxes(
        [write(tmp_path, {"ta.mbox": mbox(*messages)}) / "ta.mbox"], **options
    )


@pytest.fixture(scope="module")
def course(tmp_path_factory):
    course = two_mailboxes(tmp_path_factory.mktemp("mail"), CPP, WRONG)
    given = {"roster": read_roster(course.roster), "mapping": read_mapping(course.mapping)}
    entries = {entry.student_id: entry for entry in counted(course.inboxes, LATE, **given)}
    by_trouble = {each.trouble: entries.get(each.student_id) for each in course.students.values()}
    inbox = read_inboxes(course.inboxes, **given)
    return SimpleNamespace(**vars(course), entries=entries, by_trouble=by_trouble, inbox=inbox)


def test_each_of_thirty_students_gets_the_right_version_and_time(course):
    assert len(course.students) == 30
    assert set(course.entries) == {name for name, each in course.students.items() if each.work}
    for name, entry in course.entries.items():
        expected, submission = course.students[name], opened(entry.upload)
        assert submission.sources == {"right": CPP, "wrong": WRONG}[expected.work], expected.trouble
        assert (LATE.days_late(entry.upload.submitted_at), entry.doubt) == (expected.days_late, None), (
            expected
        )
        assert entry.upload.mail.sender == expected.address
        unexpected = codes(entry, submission) - {"archive_name", "other_versions", *expected.codes}
        assert not unexpected and codes(entry, submission) >= set(expected.codes), expected.trouble


def test_mail_that_brought_nothing_is_listed_once(course):
    listed = [notice.student_id for notice in course.inbox.notices]
    assert sorted(listed) == [name for name, each in course.students.items() if each.noticed]
    assert "https://drive.google.com/file/d/sample/view" in "".join(
        n.reason.say() for n in course.inbox.notices
    )


def test_other_mail_is_counted_and_nothing_of_it_is_kept(course):
    assert PRIVATE not in repr(course.inbox)
    total = sum(
        file.read_bytes().count(b"\nFrom ") + 1 for file in (course.inboxes[0], course.inboxes[1] / "Inbox")
    )
    counts = course.inbox.remarks[0].values
    assert counts["count"] == total == counts["work"] + counts["listed"] + counts["other"]
    assert counts["work"] == sum(map(len, course.inbox.uploads.values()))
    assert "ta1.mbox #3, Inbox #3" in "\n".join(remark.say() for remark in course.inbox.remarks)


def test_ids_that_disagree_or_are_missing_wait_for_a_person(course):
    uploads = read_inboxes(course.inboxes, roster=read_roster(course.roster)).uploads
    doubtful = [versions for name, versions in uploads.items() if name not in course.students]
    assert len(doubtful) == 2
    assert not {name for name, each in course.students.items() if each.needs_mapping} & set(uploads)
    for first, second in doubtful:
        (flag,) = first.flags
        assert flag.kind == "review" and first.place == second.place and first.place in flag.message.say()


@pytest.mark.parametrize(
    ("trouble", "name", "subject", "text"),
    [
        ("plain", ".tar.gz", "HW3", "Here is my homework.\nFrom now on I will start earlier. <b>Thanks</b>"),
        ("outlook in korean", "_똠방각하.tar.gz", "과제 3 제출", "똠방각하 과제 제출합니다."),
        ("rfc 2231 name", "과제_2026310117.tar.gz", "과제 3 제출", "Here is my homework."),
        ("unencoded headers", "과제.tar.gz", "과제 제출 2026310118", "Here is my homework."),
        ("html with a signature image", ".tar.gz", "HW3", "안녕하세요"),
    ],
)
def test_names_subjects_and_text_stay_readable(course, trouble, name, subject, text):
    upload = course.by_trouble[trouble].upload
    assert upload.name.endswith(name) and upload.mail.subject.startswith(subject) and upload.mail.text == text


def test_a_signature_image_is_no_part_of_the_upload(course):
    assert read_upload(course.by_trouble["html with a signature image"].upload).data == WORK


@pytest.mark.parametrize(
    "files",
    [
        {"Takeout/Mail/HW3.mbox": gmail_mbox(mail(A), mail(B)), "Takeout/archive_browser.html": "<html>"},
        {"HW3": mbox(mail(A), mail(B)), "HW3.msf": "//", "Trash": "", "Trash.msf": "//"},
        {"HW3.mbox/mbox": mbox(mail(A), mail(B)), "HW3.mbox/table_of_contents": "\0"},
        {
            "box/cur/1776000000.host:2,S": mail(A),
            "box/new/1776000001.host": mail(B),
            "box/tmp/x": mail("1" * 9),
        },
        {"cur/1.host:2,S": mail(A), "tmp/.keep": "", ".HW3/new/2.host": mail(B)},
        {f"{A}.eml": mail(A), "saved/과제 제출.EML": b"\xef\xbb\xbf" + mail(B).replace(b"\n", b"\r\n")},
        {"ta1.mbox": mbox(mail(A)), f"{B}.tar.gz": WORK, "roster.csv": "id"},
    ],
    ids=["Gmail", "Thunderbird", "Apple Mail", "Maildir", "Maildir's subfolder", "eml", "beside an archive"],
)
def test_every_kind_of_mailbox_is_read_and_left_unchanged(tmp_path, files):
    entries = counted([write(tmp_path, files)])
    assert [(entry.student_id, entry.flags, opened(entry.upload).sources) for entry in entries] == [
        (A, (), CPP),
        (B, (), CPP),
    ]
    assert all(
        (tmp_path / name).read_bytes() == data for name, data in files.items() if isinstance(data, bytes)
    )


def test_a_zip_of_mail_must_be_unpacked(tmp_path):
    write(tmp_path, {"takeout-20260413T101500Z-001.zip": zipped({"Takeout/Mail/HW3.mbox": mbox(mail())})})
    with pytest.raises(UsageError, match="zip of mail; unpack it"):
        read_inboxes([tmp_path])


@pytest.mark.parametrize(
    "files", [{"hw.tar.gz": WORK, "proof.eml": mail(B)}, under("cur", CPP) | under("new", CPP)]
)
def test_a_students_own_folder_is_never_read_as_mail(tmp_path, files):
    assert list(read_inboxes([write(tmp_path, under(A, files))]).uploads) == [A]


@pytest.mark.parametrize(
    ("name", "subject", "sender", "roster", "owner"),
    [
        (A, "HW3", STRANGER, {}, A),
        (A, f"CSE 2026001 {A}", STRANGER, {}, A),
        (A, "CSE 2026001", STRANGER, ROSTER, A),
        (A, f"HW3 {B}", STRANGER, {}, None),
        (A, f"HW3 {A} {B}", STRANGER, ROSTER, None),
        (A, "HW3", OF_B, ROSTER, None),
        ("2016710850", "HW3", OF_A, ROSTER, None),
        ("2016710599", "HW3", STRANGER, ROSTER, "2016710599"),
        ("hw", f"HW3 {A}", OF_B, ROSTER, None),
        ("hw", "HW3", f'"One, Sample" <{OF_A}>', ROSTER, A),
        ("hw", "HW3", f"One, Sample (CS <{OF_A}>", ROSTER, A),
        ("hw", "CSE 2026001", "a2@mail.example", ROSTER, A),
    ],
)
def test_whose_it_is(read, name, subject, sender, roster, owner):
    (found,) = read(
        delivered(compose(sender, subject, attachment(f"{name}.tar.gz", WORK))), roster=roster
    ).uploads
    assert found == owner or (owner is None and found.startswith("_"))


@pytest.mark.parametrize(
    "parameter",
    [
        f'filename="{korean_word("과제 똠.zip")}"',
        f'filename="{encoded_word("과제 ")}\n {encoded_word("똠.zip")}"',
        f'filename="{encoded_word("과제 똠", "euc-kr", "cp949")}.zip"',
        f'filename="{encoded_word("과제 똠.zip", "no-such-charset", "utf-8")}"',
        'filename="=?UTF-8?Q?=EA=B3=BC=EC?= =?UTF-8?Q?=A0=9C_=EB=98=A0.zip?="',
        f"filename*=ks_c_5601-1987''{quote('과제 똠.zip'.encode('cp949'))}",
        f"filename*=utf-8''{quote(unicodedata.normalize('NFD', '과제 똠.zip'))}",
        'filename="../../과제 똠.zip"',
    ],
    ids=range(8),
)
def test_a_korean_file_name_however_it_is_written(read, parameter):
    inbox = read(delivered(compose(STRANGER, A, attachment("", zipped(CPP), parameter=parameter))))
    assert [upload.name for upload in inbox.uploads[A]] == ["과제 똠.zip"]


@pytest.mark.parametrize(
    "parts",
    [
        [
            attachment("hw.zip", zipped({"poker.cpp": CPP["poker.cpp"]})),
            attachment("poker.h", CPP["poker.h"]),
        ],
        [attachment(f"{name}.txt", text) for name, text in CPP.items()],
        [
            part(
                "application/octet-stream",
                attachment("", WORK).partition(b"\n\n")[2],
                "Content-Transfer-Encoding: base64",
            )
        ],
        [attachment("sent.eml", compose(OF_A, "HW3", attachment("hw.tar.gz", WORK)))],
    ],
    ids=["an archive and a header", "sources as text", "no name", "a saved mail"],
)
def test_attachments_make_one_upload(read, parts):
    (upload,) = read(delivered(compose(STRANGER, A, *parts))).uploads[A]
    assert opened(upload).sources == CPP


def test_text_attachments_are_the_same_under_either_mailboxs_line_ends(tmp_path):
    message = compose(STRANGER, A, *(part(f'text/plain; name="{name}"', CPP[name]) for name in CPP))
    files = {"ta1.mbox": gmail_mbox(delivered(message)), "ta2.mbox": mbox(delivered(message, -59, TA2))}
    (entry,) = counted([write(tmp_path, files)])
    assert (entry.others, opened(entry.upload).sources) == ((), CPP)


def test_an_archive_that_cannot_be_opened_is_still_the_students(read):
    (upload,) = read(
        delivered(compose(OF_A, "HW3", attachment("과제.egg", b"EGGA\0\1"))), roster=ROSTER
    ).uploads[A]
    assert "EGG" in opened(upload).cause.say()


def test_a_line_of_text_that_starts_like_a_message_cuts_nothing(tmp_path):
    message = compose(
        STRANGER, "HW3", attachment(f"{A}.tar.gz", WORK), text="Hello\n\nFrom your student\nBye"
    )
    write(tmp_path, {"ta.mbox": mbox(delivered(message)).replace(b">From", b"From")})
    assert opened(counted([tmp_path])[0].upload).sources == CPP


def test_a_ta_is_known_by_the_work_sent_to_them_where_the_server_does_not_say(read):
    students = [str(2016710580 + number) for number in range(3)]
    messages = [mail(each, f"{each}@mail.example") for each in students] + [mail(A, TA2, -10, tar_gz(WRONG))]
    inbox = read(*(message.partition(b"\n")[2] for message in messages))
    assert [len(uploads) for uploads in inbox.uploads.values()] == [1, 1, 1]
    assert TA2 in inbox.remarks[-1].say()


def test_a_tas_forward_as_text_asks_about_its_time_until_the_mapping_gives_it(read):
    text = f"보낸사람 : 표본 <{OF_A}>"
    forward = compose(TA2, encoded_word("전달: 과제"), attachment("hw.tar.gz", WORK), text=text, to=[TA1])
    messages = [delivered(forward, 600), delivered(compose(STRANGER, "Hello"), to=TA2)]
    (upload,) = read(*messages, roster=ROSTER).uploads[A]
    assert upload.mail.sender == OF_A and "forwarded_time" in codes(upload)
    (upload,) = read(*messages, roster=ROSTER, mapping={upload.place: MappingRow(submitted_at=DUE)}).uploads[
        A
    ]
    assert upload.submitted_at == DUE and "forwarded_time" not in codes(upload)


@pytest.mark.parametrize(("second", "asks"), [(STRANGER, True), ("a2@mail.example", False)])
def test_a_later_version_from_an_unknown_address_goes_to_a_person(read, second, asks):
    _, later = read(mail(A, second, -10, tar_gz(WRONG)), mail(A, OF_A), roster=ROSTER).uploads[A]
    assert ("other_sender" in codes(later)) == asks


@pytest.mark.parametrize("stamp", ["Sun, 12 Apr 2026 07:30:00 -0700 (PDT)", "12 Apr 2026 14:30:00 -0000"])
def test_the_servers_zone_is_respected(read, stamp):
    message = compose(STRANGER, "HW3", attachment(f"{A}.tar.gz", WORK), date=-5000)
    (upload,) = read(f"Received: by mx (a; b) id 7;\n {stamp}\n".encode() + message).uploads[A]
    assert upload.submitted_at == DUE - timedelta(minutes=29)


@pytest.mark.parametrize(
    ("first", "second", "asks"),
    [
        ({f"{A}.tar.gz": WORK}, {"try.cpp": "int main() {}"}, True),
        (CPP, {"poker.h": WRONG["poker.h"]}, True),
        (CPP, WRONG, False),
        (CPP, {f"{A}.tar.gz": WORK}, False),
    ],
)
def test_loose_files_that_may_not_be_the_whole_work_go_to_a_person(read, first, second, asks):
    mails = [
        delivered(compose(OF_A, "HW3", *(attachment(*file) for file in files.items())), minutes)
        for files, minutes in ((first, -60), (second, -30))
    ]
    uploads = read(*mails, roster=ROSTER).uploads[A]
    assert [any(flag.kind == "review" for flag in each.flags) for each in uploads] == [False, asks]


def test_a_mail_past_the_limit_is_listed_and_the_next_is_read(read, monkeypatch):
    monkeypatch.setattr(limits, "MAIL_BYTES", 5000)
    inbox = read(mail(A, OF_A, work=bytes(6000)), mail(B), roster=ROSTER)
    assert (list(inbox.uploads), [notice.student_id for notice in inbox.notices]) == ([B], [A])
    assert "larger than the limit" in inbox.notices[0].reason.say()


def test_memory_does_not_grow_with_the_mailbox(tmp_path):
    def peak(count):
        photo = delivered(compose(STRANGER, "Photo", attachment("cat.jpg", bytes(30_000), "image/jpeg")))
        write(tmp_path, {"ta.mbox": mbox(*[photo] * count, mail())})
        tracemalloc.start()
        try:
            assert list(read_inboxes([tmp_path]).uploads) == [A]
            return tracemalloc.get_traced_memory()[1]
        finally:
            tracemalloc.stop()

    assert peak(60) < 2 * peak(3)


def test_a_message_nested_without_end_stops_nothing(read):
    nested = b"From: x@mail.example\n" + b"Content-Type: message/rfc822\n\n" * 2000
    inbox = read(nested, mail())
    assert list(inbox.uploads) == [A] and "ta.mbox #1" in inbox.remarks[-1].say()


@settings(max_examples=80)
@given(
    st.integers(0, 900), st.integers(0, 200), st.binary(max_size=8) | st.sampled_from([b"=?", b'"', b"\n\n"])
)
def test_damage_to_one_message_leaves_its_neighbours_whole(tmp_path_factory, start, length, noise):
    message = mail("2016710599")
    file = tmp_path_factory.getbasetemp() / "damaged.mbox"
    file.write_bytes(
        mbox(mail(A), b"X-Damaged: 1\n" + message[:start] + noise + message[start + length :], mail(B))
    )
    inbox = read_inboxes([file])
    assert [read_upload(upload).data for each in (A, B) for upload in inbox.uploads[each]] == [WORK, WORK]
    assert msgspec.json.encode(
        [inbox.notices, [each.mail for some in inbox.uploads.values() for each in some]]
    )
    assert all(read_upload(upload).refusal is None for each in inbox.uploads.values() for upload in each)
