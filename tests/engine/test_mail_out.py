"""Drafts, and `grade send` against a real SMTP server on this machine."""

import email
import email.policy
import mailbox
import smtplib
import socket
import ssl
import sys
from pathlib import Path

import pexpect
import pytest
import trustme
from aiosmtpd.controller import Controller
from aiosmtpd.smtp import AuthResult

from grader.gradebook.marks import Points, Remark, Settled
from grader.model.errors import UsageError
from tests.conftest import GRADE
from tests.engine.course import ACE_LOW, RIGHT, WRONG_SUM, A, B, C
from tests.guides import code_blocks
from tests.intake.mailboxes import LATE_POLICY, attachment, compose, delivered, mbox, two_mailboxes

TA, PASSWORD = "ta1@course.example", "plum-orchard-7731"
MANUAL = "item:comments.readable"
ADDRESS = {A: "a@students.example", B: "b@students.example", C: "c@students.example"}
pytestmark = pytest.mark.filterwarnings("ignore:Session.login_data", "ignore:Requiring AUTH")


def parsed(data):
    return email.message_from_bytes(data, policy=email.policy.default)


def text_of(message):
    return message.get_body(("plain",)).get_content()


def report_in(message):
    (report,) = message.iter_attachments()
    return report.get_filename(), report.get_content()


class PostOffice:
    """Keeps what it is sent. `replies` holds, by command and address, what to answer once instead."""

    def __init__(self):
        self.received, self.replies, self.logins = [], {}, []
        self.most_in_a_session = None

    def check_login(self, server, session, envelope, mechanism, login):
        self.logins.append(login.login.decode())
        return AuthResult(success=login.password == PASSWORD.encode(), handled=False)

    async def handle_MAIL(self, server, session, envelope, address, options):
        session.count = getattr(session, "count", 0) + 1
        if self.most_in_a_session and session.count > self.most_in_a_session:
            return "421 Too many messages"
        envelope.mail_from = address
        return "250 OK"

    async def handle_RCPT(self, server, session, envelope, address, options):
        envelope.rcpt_tos.append(address)
        return self._reply(server, "RCPT", address)

    async def handle_DATA(self, server, session, envelope):
        (address,) = envelope.rcpt_tos
        if (reply := self._reply(server, "DATA", address)).startswith("250"):
            self.received.append((address, parsed(envelope.content)))
        return reply

    def _reply(self, server, command, address):
        if (reply := self.replies.pop((command, address), "250 OK")) == "hang up":
            server.transport.abort()
            return "250 OK"
        return reply

    def addresses(self):
        return [address for address, _ in self.received]


@pytest.fixture(scope="module")
def authority():
    return trustme.CA()


@pytest.fixture
def serve(authority, tmp_path, monkeypatch):
    authority.cert_pem.write_to_path(tmp_path / "authority.pem")
    monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "authority.pem"))
    monkeypatch.setenv("DECKGRADER_SMTP_PASSWORD", PASSWORD)
    running = []

    def start(tls="starttls", certified="127.0.0.1"):
        office, context = PostOffice(), ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
        authority.issue_cert(certified).configure_cert(context)
        with socket.create_server(("127.0.0.1", 0)) as free:
            port = free.getsockname()[1]
        options = {
            "starttls": {"tls_context": context, "require_starttls": True, "auth_required": True},
            "smtps": {"ssl_context": context, "auth_required": True, "auth_require_tls": False},
            None: {"auth_require_tls": False},
        }[tls]
        running.append(
            Controller(
                office, "127.0.0.1", port, server_hostname="test", authenticator=office.check_login, **options
            )
        )
        running[-1].start()
        office.options = ("--from", TA, "--server", f"{'smtps://' * (tls == 'smtps')}127.0.0.1:{port}")
        return office

    yield start
    for controller in running:
        controller.stop()


@pytest.fixture
def marked(course):
    for student, source in ((A, RIGHT), (B, ACE_LOW), (C, WRONG_SUM)):
        course.hand_in(student, source)
    rows = "".join(f"{student},표본 {student[-1]},{address}\n" for student, address in ADDRESS.items())
    course.batch("inbox", "--roster", course.write("roster.csv", f"id,name,email\n{rows}"))
    for student in ADDRESS:
        course.mark(student, MANUAL, Points(3, 4))
    return course


def test_a_mailbox_and_drafts_hold_each_students_own_score_and_report(marked):
    marked.mark(B, "comment:1", Remark("Line one.\nFrom here on, <b>aces</b> are high."))
    marked.grade("export", "mail.mbox", "--from", f"조교 <{TA}>")
    marked.grade("export", "drafts")
    in_mailbox = [parsed(each.as_bytes()) for each in mailbox.mbox("mail.mbox")]
    drafts = [parsed(Path(f"drafts/{student}.eml").read_bytes()) for student in ADDRESS]
    for messages in (in_mailbox, drafts):
        for message, student, points in zip(messages, ADDRESS, (13, 8, 10), strict=True):
            name, page = report_in(message)
            assert (message["To"], name) == (ADDRESS[student], f"{student}.html")
            assert f"{points} out of 14" in text_of(message) and f"표본 {student[-1]}" in page
            assert [each for each in ADDRESS if each in text_of(message) + page] == [student]
        assert "<b>aces</b> are high" in text_of(messages[1])
    assert (in_mailbox[0]["From"], drafts[0]["X-Unsent"]) == (f"조교 <{TA}>", "1")


def test_mail_is_in_the_rubrics_language_or_the_courses_own_words(marked):
    marked.rubric("locale: ko")
    marked.batch()
    marked.grade("export", "drafts")
    message = parsed(Path(f"drafts/{A}.eml").read_bytes())
    assert (
        "채점 결과" in message["Subject"]
        and "13점" in text_of(message)
        and 'lang="ko"' in report_in(message)[1]
    )

    (example,) = code_blocks("handing-back.md", "jinja")
    marked.grade("export", "drafts", "--template", marked.write("own.txt", example))
    message = parsed(Path(f"drafts/{A}.eml").read_bytes())
    assert (message["Subject"], len(message["Reply-To"].addresses)) == ("[CSE2026] 하이 카드", 2)
    assert text_of(message).startswith("표본 1, you have 13 of 14.")


def test_a_value_cannot_start_another_header(marked):
    marked.mark(A, "comment:1", Remark("Good.\nBcc: other@students.example"))
    marked.grade(
        "export", "drafts", "--template", marked.write("own.txt", "Subject: {{ feedback|last }}\n\nText")
    )
    message = parsed(Path(f"drafts/{A}.eml").read_bytes())
    assert "Bcc" not in message and message["Subject"] == "Good. Bcc: other@students.example"


def test_misuse_is_named_and_writes_no_mail(marked):
    marked.write("mine.mbox", "From me\nSubject: Keep this\n")
    for text, words in (
        ("No subject\n\nText", "begin with a `Subject:`"),
        ("Subject: {{ titel }}\n\nText", "'titel' is undefined; a template may use student_id"),
        ("Subject: Grade\n\n{% if score %}", "own.txt: Unexpected end"),
        ("Subject: Grade\nReply-To: nobody\n\nText", "not a list of addresses"),
    ):
        with pytest.raises(UsageError, match=words):
            marked.grade("export", "drafts", "--template", marked.write("own.txt", text))
    for arguments, words in (
        (["export", "mine.mbox"], "holds other mail"),
        (["export", "inbox"], "is an inbox"),
        (["export", "drafts", "--from", "me"], "not an address"),
        (["export", "all.csv", "--from", TA], "go with mail"),
        (["send"], "say who sends"),
        (["send", "--again"], "goes with --student"),
    ):
        with pytest.raises(UsageError, match=words):
            marked.grade(*arguments)
    assert not Path("drafts").exists() and "Keep this" in Path("mine.mbox").read_text()


def test_students_who_cannot_be_written_to_are_listed(marked):
    marked.grade("export", "drafts")
    marked.write("roster.csv", f"id,email\n{A},Sample <{ADDRESS[A]}>; {ADDRESS[B]}\n{B},none yet\n{C},\n")
    marked.batch()
    output = marked.grade("export", "drafts")
    assert "1 of 3" in output and f"valid one (1): {B}" in output and f"roster (1): {C}" in output
    assert f"don't send them: {B}.eml, {C}.eml" in output
    assert parsed(Path(f"drafts/{A}.eml").read_bytes())["To"] == ADDRESS[A]


def test_a_classmate_who_sent_the_work_in_does_not_get_its_report(course, serve):
    mails = [
        compose(
            "own@mail.example" if each == C else "shared@mail.example",
            each,
            attachment(file.name, file.read_bytes()),
        )
        for each in (A, B, C)
        for file in [course.hand_in(each, f"{RIGHT}# {each}", "files")]
    ]
    course.batch(course.write("ta1.mbox", mbox(*map(delivered, mails))))
    assert f"(2): {A}, {B}" in course.grade("export", "drafts")
    assert [parsed(file.read_bytes())["To"] for file in Path("drafts").iterdir()] == ["own@mail.example"]
    office = serve()
    assert f"(1): {B}" in course.grade("send", *office.options, "--yes", "--pending", "--student", B)
    assert not office.received


def test_whoever_sent_a_later_version_gets_no_report_until_a_ta_has_checked(course):
    mails = [
        delivered(compose(sender, A, attachment("hand.py", source)), minutes)
        for sender, source, minutes in ((ADDRESS[A], RIGHT, -60), ("other@mail.example", ACE_LOW, -30))
    ]
    course.batch(course.write("ta1.mbox", mbox(*mails)))
    assert f"(1): {A}" in course.grade("export", "drafts") and not list(Path().glob("drafts/*"))
    course.mark(A, "flag:other_sender", Settled())
    course.grade("export", "drafts")
    assert parsed(Path(f"drafts/{A}.eml").read_bytes())["To"] == "other@mail.example"


def test_a_report_is_sent_again_when_a_hidden_item_is_disclosed(marked, serve):
    office = serve()
    for rubric in ("items: {hand.highest: {hidden: true}}", ""):
        marked.rubric(rubric)
        marked.batch()
        marked.grade("send", *office.options, "--yes", "--student", B)
    assert ["Wrong answer" in report_in(message)[1] for _, message in office.received] == [False, True]


@pytest.mark.parametrize("tls", ["starttls", "smtps"])
def test_each_report_is_sent_once_and_again_only_when_it_changes(marked, serve, tls):
    office = serve(tls)
    marked.mark(C, MANUAL, None)
    output = marked.grade("send", *office.options, "--yes")
    assert office.addresses() == [ADDRESS[A], ADDRESS[B]] and f"--pending sends them too (1): {C}" in output
    assert office.logins == [TA]
    assert not [name for name, content in marked.files().items() if PASSWORD.encode() in content]

    marked.rubric("limits: {cpu_seconds: 6}")
    with pytest.raises(UsageError, match=r"rubric.*has changed"):
        marked.grade("send", "--yes")
    marked.batch()
    assert "nothing to send" in marked.grade("send")

    marked.mark(B, MANUAL, Points(4, 4))
    assert "8 -> 9" in marked.grade("send", "--yes")
    marked.mark(A, "comment:1", Remark("Well done."))
    marked.grade("send", "--yes", "--pending")
    assert office.addresses()[2:] == [ADDRESS[B], ADDRESS[A], ADDRESS[C]]
    updated, _, pending = (text_of(message) for _, message in office.received[2:])
    assert "has changed" in updated and "9 out of 14" in updated and "not a zero" in pending
    assert len({message["Message-ID"] for _, message in office.received}) == 5


def test_it_previews_and_asks_and_takes_the_password_unseen(marked, serve, monkeypatch):
    office = serve()
    monkeypatch.delenv("DECKGRADER_SMTP_PASSWORD")
    with pytest.raises(UsageError, match="nobody answered"):
        marked.grade("send", *office.options)
    assert "Nothing was sent" in marked.grade("send", *office.options, typed="\n")
    assert not office.logins

    arguments = [*GRADE[1:], "send", *office.options, "--user", "login7", "--locale", "en"]
    with pexpect.spawn(sys.executable, arguments, encoding="utf-8", timeout=100) as terminal:
        terminal.expect_exact("[y/N]")
        assert "13 out of 14" in terminal.before and all(each in terminal.before for each in ADDRESS.values())
        terminal.sendline("y")
        terminal.expect_exact("Password of login7")
        terminal.sendline(PASSWORD)
        shown = terminal.read()
    assert "Sent 3 of 3" in shown and PASSWORD not in shown and office.logins == ["login7"]


@pytest.mark.parametrize(
    ("command", "reply"), [("RCPT", "550 No such user"), ("DATA", "451 Try later"), ("RCPT", "hang up")]
)
def test_a_message_that_did_not_go_is_sent_next_time(marked, serve, command, reply):
    office = serve()
    office.replies[command, ADDRESS[B]] = reply
    if reply == "hang up":
        with pytest.raises(UsageError, match="failed"):
            marked.grade("send", *office.options, "--yes")
    else:
        assert f"{B}: {reply}" in marked.grade("send", *office.options, "--yes", code=1)
    marked.grade("send", "--yes")
    assert sorted(office.addresses()) == list(ADDRESS.values())


def test_a_message_that_may_have_gone_is_not_sent_twice(marked, serve):
    office = serve()
    office.replies["DATA", ADDRESS[B]] = "hang up"
    with pytest.raises(UsageError, match="failed"):
        marked.grade("send", *office.options, "--yes")
    assert f"--again sends it (1): {B}" in marked.grade("send", "--yes")
    assert office.addresses() == list(ADDRESS.values())
    marked.grade("send", "--yes", "--student", B, "--again")
    assert office.addresses()[3:] == [ADDRESS[B]] and "--again" not in marked.grade("send")


def test_a_server_that_limits_a_session_is_called_again(marked, serve):
    office = serve()
    office.most_in_a_session = 2
    marked.grade("send", *office.options, "--yes")
    assert (office.addresses(), len(office.logins)) == (list(ADDRESS.values()), 2)


def test_nothing_goes_without_trusted_tls_and_a_login(marked, serve, monkeypatch):
    plain, impostor, strict = serve(None), serve(certified="other.example"), serve()
    monkeypatch.setenv("DECKGRADER_SMTP_PASSWORD", "wrong")
    for office, words in (
        (plain, "offers no TLS"),
        (impostor, "can't be trusted"),
        (strict, "refused the login"),
    ):
        with pytest.raises(UsageError, match=words):
            marked.grade("send", *office.options, "--yes")
    assert not (plain.logins or impostor.logins or plain.received or impostor.received or strict.received)
    marked.grade("send", *plain.options, "--yes", "--no-tls")
    assert (len(plain.received), plain.logins) == (3, [])


@pytest.mark.parametrize(
    ("server", "words"),
    [("smtp.course.example", "only for a server on this machine"), ("host:port", "not a mail")],
)
def test_a_bad_server_is_refused_before_any_connection(marked, monkeypatch, server, words):
    monkeypatch.setattr(smtplib.SMTP, "connect", lambda *arguments: pytest.fail("it connected"))
    with pytest.raises(UsageError, match=words):
        marked.grade("send", "--from", TA, "--server", server, "--no-tls", "--yes")


def test_two_mailboxes_become_a_gradebook_and_30_delivered_reports(course, serve):
    """With `batch`, `review` and `send` alone."""
    course.rubric(LATE_POLICY)
    mailed = two_mailboxes(course.folder, {"hand.py": RIGHT}, {"hand.py": ACE_LOW})
    students = mailed.students
    course.batch(*mailed.inboxes, "--roster", mailed.roster)
    assert sum(name.startswith("_") for name in course.rows()) == 2
    course.batch("--mapping", mailed.mapping)

    for ta, share in (("ta1", list(students)[::2]), ("ta2", list(students)[1::2])):
        rows = (f"{name},3,,\n" if students[name].work else f"{name},,0,No work came.\n" for name in share)
        sheet = course.write(f"{ta}.csv", "student id,comments.readable,override_score,why\n" + "".join(rows))
        course.grade("review", "--import", sheet, "--by", ta)
    office = serve()
    assert "Sent 30 of 30" in course.grade("send", *office.options, typed="y\n")

    points = {
        name: {"right": 13, "wrong": 8}[each.work] - 2 * each.days_late if each.work else 0
        for name, each in students.items()
    }
    assert {name: float(row["score"]) for name, row in course.rows().items()} == points
    assert office.addresses() == [each.address for each in students.values()]
    for name, (_, message) in zip(students, office.received, strict=True):
        assert f" {points[name]} out of 14" in text_of(message)
        file, page = report_in(message)
        assert file == f"{name}.html" and name in page
        # One student put a classmate's id in the name of their own file.
        assert [each for each in students if each in page.replace(f"{each}.tar.gz", "")] == [name]

    # What was sent comes back in the TA's next export of the mailbox, and is no submission.
    sent = mailbox.mbox(course.folder / "ta2/Sent")
    for _, message in office.received:
        sent.add(message)
    sent.close()
    before = course.rows()
    course.batch()
    assert course.rows() == before and "nothing to send" in course.grade("send")
