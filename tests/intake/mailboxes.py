"""Builds e-mail as mail programs write it, and two TAs' mailboxes for a class of 30 with every known trouble.

`two_mailboxes(folder, right, wrong)` takes any two sets of source files, and says what each student must get.
"""

import base64
import hashlib
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from email.utils import format_datetime
from pathlib import Path
from urllib.parse import quote
from zoneinfo import ZoneInfo

from grader.intake.inbox import read_inboxes
from grader.intake.roster import read_roster
from tests.intake.inboxes import as_bytes, cut, tar_gz, write, zipped

LATE_POLICY = "late: {deadline: 2026-04-12 23:59, time_zone: Asia/Seoul, grace_minutes: 10, penalty_a_day: 2}"
DUE = datetime(2026, 4, 12, 23, 59, tzinfo=ZoneInfo("Asia/Seoul"))
TAS = TA1, TA2 = "ta1@course.example", "ta2@course.example"
PRIVATE = "Dinner-on-Friday"  # in every mail that must not be stored
SIGNATURE = b"\x89PNG\r\n\x1a\n" + bytes(40)
_DAY = 24 * 60


def encoded_word(text, charset="utf-8", codec=None):
    return f"=?{charset}?B?{base64.b64encode(text.encode(codec or charset)).decode()}?="


def korean_word(text):
    """As Outlook writes it."""
    return encoded_word(text, "ks_c_5601-1987", "cp949")


def part(content_type, body, *headers, codec="utf-8"):
    lines = [f"Content-Type: {content_type}", *headers, "", ""]
    return "\n".join(lines).encode(codec) + (body.encode(codec) if isinstance(body, str) else body)


def attachment(name, data, content_type="application/octet-stream", *, parameter=None, codec="utf-8"):
    disposition = f"Content-Disposition: attachment; {parameter or f'filename={chr(34)}{name}{chr(34)}'}"
    encoded = base64.encodebytes(as_bytes({name: data})[name])
    return part(content_type, encoded, disposition, "Content-Transfer-Encoding: base64", codec=codec)


def multipart(*parts, subtype="mixed"):
    boundary = hashlib.sha256(b"".join(parts)).hexdigest()[:16]
    body = b"".join(f"--{boundary}\n".encode() + each + b"\n" for each in parts)
    return part(f'multipart/{subtype}; boundary="{boundary}"', body + f"--{boundary}--\n".encode())


def compose(
    sender, subject, *parts, to=TAS, text="Here is my homework.", date=-60, headers=(), codec="utf-8"
):
    """As it leaves the sender. Times are minutes after the deadline."""
    body = multipart(*([part("text/plain; charset=utf-8", text)] if text else []), *parts)
    identity = hashlib.sha256(f"{sender}{subject}{date}".encode() + body).hexdigest()[:12]
    lines = [f"From: {sender}", f"To: {', '.join(to)}", f"Subject: {subject}", *headers]
    lines += [f"Date: {_stamp(date)}", f"Message-ID: <{identity}@mail.example>", "MIME-Version: 1.0", ""]
    return "\n".join(lines).encode(codec) + body


def delivered(message, minutes=-60, to=TA1):
    """With what the TA's server adds on top."""
    lines = f"Delivered-To: {to}\nReceived: from mail.example by mx.course.example with ESMTPS id 7;\n"
    return f"{lines}\t{_stamp(minutes)} (KST)\n".encode() + message


def mbox(*messages, start="From - Sun Apr 12 23:00:00 2026", newline=b"\n"):
    escaped = (message.replace(b"\nFrom ", b"\n>From ") for message in messages)
    return b"".join(f"{start}\n".encode() + message + b"\n" for message in escaped).replace(b"\n", newline)


def gmail_mbox(*messages):
    labelled = (b"X-GM-THRID: 1\n" + message for message in messages)
    return mbox(
        *labelled, start="From 1790000000000000001@xxx Sun Apr 12 14:00:00 +0000 2026", newline=b"\r\n"
    )


def _stamp(minutes):
    return format_datetime(DUE + timedelta(minutes=minutes))


@dataclass
class Expected:
    student_id: str
    trouble: str
    address: str  # that the student writes from
    on_roster: bool = True  # whether the roster has that address
    work: str | None = "right"  # or "wrong", or None where nothing counts
    days_late: int = 0
    codes: tuple[str, ...] = ()  # flags that it must get
    noticed: bool = False  # a mail of theirs is listed for the TA
    needs_mapping: bool = False  # until then it is nobody's


@dataclass
class MailedClass:
    inboxes: list[Path]
    roster: Path
    mapping: Path  # says whose the doubtful mails are
    students: dict[str, Expected]


@dataclass
class _Post:
    """What one student's trouble is written with."""

    student: Expected
    right: dict
    wrong: dict
    boxes: dict = field(default_factory=dict)

    @property
    def id(self):
        return self.student.student_id

    def expect(self, **changes):
        vars(self.student).update(changes)

    def work(self, sources=None, name=None):
        return attachment(name or f"{self.id}.tar.gz", tar_gz(sources or self.right), "application/gzip")

    def mail(self, *parts, subject=None, **options):
        return compose(self.student.address, subject or f"HW3 {self.id}", *parts, **options)

    def send(self, *parts, at=-60, **options):
        """To both TAs. It reaches the second a minute later."""
        self.deliver(self.mail(*parts, **{"date": at, **options}), {TA1: at, TA2: at + 1})

    def deliver(self, message, arrivals):
        for ta, minutes in arrivals.items():
            self.boxes[ta].append(delivered(message, minutes, ta))


def _plain(post):
    post.send(post.work(), text="Here is my homework.\nFrom now on I will start earlier. <b>Thanks</b>")


def _only_to_the_second_ta(post):
    post.deliver(post.mail(post.work(), to=[TA2]), {TA2: -60})


def _reaches_one_ta_late(post):
    post.deliver(post.mail(post.work()), {TA1: 45, TA2: 9})


def _late(post):
    post.send(post.work(), at=31)
    post.expect(days_late=1)


def _backdated(post):
    forged = [f"Received: from my.laptop by mail.example; {_stamp(-90)}"]
    post.send(post.work(), at=_DAY + 60, date=-90, headers=forged)
    post.expect(days_late=2)


def _no_time_of_arrival(post):
    post.boxes[TA1].append(post.mail(post.work()))
    post.expect(codes=("senders_date",))


def _resubmitted_on_time(post):
    post.send(post.work(), at=-30)
    post.send(post.work(post.wrong), at=-300)
    post.expect(codes=("other_versions",))


def _resubmitted_late(post):
    post.send(post.work(post.wrong))
    post.send(post.work(), at=31)
    post.expect(work="wrong", codes=("late_version", "late_version_passed_over"))


def _same_work_again_late(post):
    post.send(post.work())
    post.send(attachment(f"{post.id}.zip", zipped(post.right)), at=_DAY)


def _id_in_the_subject(post):
    post.send(post.work(name="homework.tar.gz"), subject=f"[CSE2026001] {post.id}")
    post.expect(codes=("archive_name",))


def _id_from_the_address(post):
    post.send(post.work(name="homework.tar.gz"), subject="Homework")


def _address_not_on_the_roster(post):
    post.expect(on_roster=False)
    post.send(post.work())


def _classmates_id(post):
    post.send(post.work(name=f"{int(post.id) - 1}.tar.gz"))
    post.expect(needs_mapping=True)


def _no_id_at_all(post):
    post.expect(on_roster=False, needs_mapping=True)
    post.send(post.work(name="homework.tar.gz"), subject="Homework")


def _loose_files(post):
    files = [attachment(name, text, "text/plain") for name, text in post.right.items()]
    post.send(*files, attachment("report.pdf", b"%PDF-1.4", "application/pdf"))
    post.expect(codes=("archive_format",))


def _outlook_in_korean(post):
    text = part('text/plain; charset="ks_c_5601-1987"', "똠방각하 과제 제출합니다.", codec="cp949")
    work = attachment(korean_word(f"{post.id}_똠방각하.tar.gz"), tar_gz(post.right))
    post.send(text, work, text="", subject=korean_word("과제 3 제출"))


def _rfc_2231_name(post):
    name = quote(f"과제_{post.id}.tar.gz")
    parameter = f"filename*0*=UTF-8''{name[:24]};\n filename*1*={name[24:]}"
    post.send(attachment("", tar_gz(post.right), parameter=parameter), subject=encoded_word("과제 3 제출"))


def _unencoded_headers(post):
    work = attachment("과제.tar.gz", tar_gz(post.right), codec="cp949")
    post.send(work, subject=f"과제 제출 {post.id}", codec="cp949")


def _html_with_a_signature_image(post):
    html = part("text/html; charset=utf-8", '<style>p {}</style><p>안녕하세요</p><img src="cid:1">')
    image = attachment("image001.png", SIGNATURE, "image/png")
    post.send(multipart(html, image, subtype="related"), post.work(), text="")


def _forwarded_by_the_student(post):
    first = delivered(post.mail(post.work(), to=["typo@course.example"]), -60, "typo@course.example")
    post.send(part("message/rfc822", first), subject="Fwd: HW3", at=120)
    post.expect(days_late=1)


def _forwarded_by_a_ta(post):
    first = delivered(post.mail(post.work(), to=["lecturer@course.example"]), -60, TA2)
    post.deliver(compose(TA2, "Fwd: HW3", part("message/rfc822", first), to=[TA1]), {TA1: 2 * _DAY})
    post.expect(codes=("forwarded_mail",))


def _forwarded_as_text_too(post):
    post.deliver(post.mail(post.work(), to=[TA2]), {TA2: -60})
    text = f"---------- Forwarded message ---------\nFrom: Sample <{post.student.address}>\n"
    post.deliver(compose(TA2, f"Fwd: HW3 {post.id}", post.work(), to=[TA1], text=text), {TA1: _DAY})


def _forgot_the_attachment(post):
    post.send(at=-120)
    post.send(post.work(), subject=f"Re: HW3 {post.id}", text="Sorry.\n\n> There is no file.")
    post.expect(noticed=True)


def _answered_by_a_ta(post):
    post.send(post.work(post.wrong))
    to, subject = [post.student.address], f"Re: HW3 {post.id}"
    post.boxes[TA1].append(b"X-Gmail-Labels: Sent\n" + compose(TA1, subject, post.work(), to=to, date=-20))
    post.deliver(compose(TA1, subject, post.work(), to=to, headers=[f"Cc: {TA2}"]), {TA2: -20})
    post.expect(work="wrong")


def _report_returned(post):
    post.send(post.work())
    page = attachment(f"{post.id}.html", "<html>", "text/html")
    report = compose("grades@course.example", f"HW3 {post.id}", page, headers=["X-Deckgrader-Report: 1"])
    bounce = multipart(part("text/plain", "No such user"), part("message/rfc822", report), subtype="report")
    post.deliver(report, {TA2: 3 * _DAY})
    post.deliver(f"From: mailer-daemon@mail.example\nSubject: {post.id}\n".encode() + bounce, {TA1: 3 * _DAY})


def _no_attachment(post):
    post.send(attachment("image001.png", SIGNATURE, "image/png"))
    post.expect(work=None, noticed=True)


def _link_to_a_drive(post):
    link = part("text/html", '<a href="https://drive.google.com/file/d/sample/view">homework.tar.gz</a>')
    post.send(link, subject="Homework", text="")
    post.expect(work=None, noticed=True)


def _cut_off_in_one_mailbox(post):
    message = post.mail(post.work())
    start = message.index(b"H4sI")
    post.deliver(message[:start] + cut(message[start:])[:-20], {TA1: -59})
    post.deliver(message, {TA2: -60})


def _photos_afterwards(post):
    post.send(post.work())
    photos = attachment("photos.zip", zipped({"cat.png": SIGNATURE}))
    post.send(photos, subject="A question", text=PRIVATE, at=-10)


def _absent(post):
    post.send(subject="Office hours", text=PRIVATE)
    post.expect(work=None)


_TROUBLES = [
    *(_plain, _only_to_the_second_ta, _reaches_one_ta_late, _late, _backdated, _no_time_of_arrival),
    *(_resubmitted_on_time, _resubmitted_late, _same_work_again_late, _id_in_the_subject),
    *(_id_from_the_address, _address_not_on_the_roster, _classmates_id, _no_id_at_all, _loose_files),
    *(_outlook_in_korean, _rfc_2231_name, _unencoded_headers, _html_with_a_signature_image),
    *(_forwarded_by_the_student, _forwarded_by_a_ta, _forwarded_as_text_too, _forgot_the_attachment),
    *(_answered_by_a_ta, _report_returned, _no_attachment, _link_to_a_drive, _cut_off_in_one_mailbox),
    *(_photos_afterwards, _absent),
]


def other_mail():
    invoice = attachment("invoice_87654321.zip", zipped({"invoice.pdf": b"%PDF-1.4"}))
    return [
        delivered(compose("friend@mail.example", PRIVATE, text=PRIVATE)),
        delivered(compose("shop@mail.example", f"Order 12345678 {PRIVATE}", invoice, text=PRIVATE)),
        b"X-Damaged: \xff\xfe\x00\n" + bytes(range(14, 256)) + b"\n",
    ]


def two_mailboxes(folder, right, wrong):
    """`right` and `wrong` map names to text. The rubric should hold `LATE_POLICY`."""
    boxes = {ta: other_mail() for ta in TAS}
    students = {}
    for number, trouble in enumerate(_TROUBLES, 1):
        title = trouble.__name__.strip("_").replace("_", " ")
        student = Expected(str(2026310100 + number), title, f"sample{number:02}@students.example")
        trouble(_Post(student, right, wrong, boxes))
        students[student.student_id] = student
    rows = [
        f"{each.student_id},Sample {each.student_id[-2:]},{each.address if each.on_roster else ''}\n"
        for each in students.values()
    ]
    files = {
        "ta1.mbox": gmail_mbox(*boxes[TA1]),
        "ta2/Inbox": mbox(*boxes[TA2]),
        "ta2/Inbox.msf": "// <!-- <mdb:mork:z v=1.4/> -->",
        "roster.csv": "학번,이름,이메일\n" + "".join(rows),
    }
    write(folder, files)
    inboxes = [folder / "ta1.mbox", folder / "ta2"]
    # As a TA would, copy the name of each doubtful mail from its flag.
    by_address = {each.address: each.student_id for each in students.values()}
    uploads = read_inboxes(inboxes, roster=read_roster(folder / "roster.csv")).uploads
    doubtful = [versions[0] for owner, versions in uploads.items() if owner not in students]
    rows = [f"{upload.place},{by_address[upload.mail.sender]}\n" for upload in doubtful]
    write(folder, {"mapping.csv": "file,student id\n" + "".join(rows)})
    return MailedClass(inboxes, folder / "roster.csv", folder / "mapping.csv", students)
