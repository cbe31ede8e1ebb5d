"""Sorts the TAs' mail into uploads, mail for a person to look at, and the rest, which is only counted."""

import hashlib
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime, timezone
from pathlib import Path

from grader.formats import limits
from grader.formats.file_names import is_archive_name, listed, suffix
from grader.intake.archives import ArchiveMember, Contents
from grader.intake.discovery import Candidate
from grader.intake.ids import IdFinder
from grader.intake.mailboxes import StoredMessage, messages_in
from grader.intake.mime import Attachment, Email
from grader.intake.roster import Directory
from grader.intake.submission import Mail, Notice, Upload
from grader.intake.unreadable import Unreadable
from grader.intake.upload import attachment_place
from grader.languages.registry import SOURCE_SUFFIXES
from grader.model.findings import Flag
from grader.model.messages import Message, msg, nmsg

REPORT_HEADER = "X-Deckgrader-Report"  # on every mail that `grade export` and `grade send` write
# An address that is not on the roster is a TA's once this many people have sent work to it.
_SENDERS_TO_STAFF = 3
_SENT_LABELS = {"sent", "draft", "drafts", "보낸편지함", "임시보관함"}
_FORWARDED = re.compile(r"(?i)\W*(fwd?|전달|転送|wg|tr)\s*[:\]]")
_QUOTED_SENDER = re.compile(r"(?im)^[>* ]*(?:from|보낸 ?사람|差出人|от)\W.{0,200}?([\w.+-]{1,64}@[\w.-]+\w)")
_DRIVE_LINK = re.compile(
    r"(?i)https?://(?:[\w-]{1,63}\.){0,4}(?:(?:drive|docs)\.google\.com|dropbox\.com|1drv\.ms|onedrive\.live\.com"
    r"|sharepoint\.com|box\.com|icloud\.com|we\.tl|wetransfer\.com|mega\.nz|naver\.me|mybox\.naver\.com"
    r"|bigfile\.mail\.naver\.com|attach\.mail\.(?:daum\.net|kakao\.com)|disk\.yandex\.\w+|cloud\.mail\.ru)"
    r"/[^\s\"'<>]{0,200}"
)
_NEVER = datetime.max.replace(tzinfo=timezone.utc)


@dataclass(frozen=True)
class _Origin:
    """Who wrote a message, and when it came."""

    mail: Mail
    time: datetime | None
    flags: tuple[Flag, ...] = ()


@dataclass(frozen=True)
class _Summary:
    """All that is kept of a message that may be a student's, until the TAs' addresses are known."""

    stored: StoredMessage
    mailbox: str
    origin: _Origin
    original: _Origin | None  # if it forwards another message
    is_sent: bool  # by the mailbox's owner, as its label says
    is_bulk: bool
    work: dict[int, str]  # the attachments to grade, by their number
    digest: str  # of those
    other_files: tuple[str, ...]
    subjects: tuple[str, ...]
    link: str
    problem: Message | None


@dataclass
class SortedMail:
    candidates: list[Candidate] = field(default_factory=list)
    notices: list[Notice] = field(default_factory=list)
    remarks: list[Message] = field(default_factory=list)  # for the TA who runs the batch


class MailSorter:
    """Holds one message in memory at a time."""

    def __init__(self, finder: IdFinder, directory: Directory, encodings: Sequence[str]) -> None:
        self.finder, self.directory, self.encodings = finder, directory, encodings
        self._summaries: list[_Summary] = []
        self._count = 0
        self._unread: list[str] = []
        self._owners: set[str] = set()
        self._senders_to: dict[str, set[str]] = defaultdict(set)

    def read(self, path: Path, where: str) -> None:
        for number, stored in enumerate(messages_in(path), 1):
            self._count += 1
            try:
                is_read = self._read_message(stored, where)
            except Exception:  # the email package has many ways to fail on a damaged message
                is_read = False
            if not is_read:
                self._unread.append(f"{where.rpartition('/')[2]} #{number}")

    def sorted(self) -> SortedMail:
        staff = self._owners | {
            to for to, senders in self._senders_to.items() if len(senders) >= _SENDERS_TO_STAFF
        }
        staff = {address for address in staff if not self.directory.has_email(address)}
        found, notices, work_keys = SortedMail(), dict[str, Notice](), set[str]()
        passed_over = set[str]()
        # The earliest copy of a mail comes first, and stands for the others.
        for summary in sorted(self._summaries, key=lambda each: each.origin.time or _NEVER):
            from_staff = summary.is_sent or summary.origin.mail.sender in staff
            origin = summary.original if from_staff else summary.origin
            if origin is None or origin.mail.sender in staff:
                passed_over |= {summary.origin.mail.sender} if summary.work else set()
                continue
            if summary.work and not summary.problem:
                found.candidates.append(self._candidate(summary, origin))
                work_keys.add(_key(origin.mail))
            elif notice := self._notice(summary, origin):
                notices.setdefault(notice.key, notice)
        # One mailbox may hold whole what the other holds damaged.
        found.notices = [notice for key, notice in notices.items() if key not in work_keys]
        found.remarks = list(self._remarks(found))
        if passed_over:
            remark = msg(
                "Files that TAs sent were not taken for submissions: {senders}",
                senders=listed(sorted(passed_over)),
            )
            found.remarks.append(remark)
        return found

    def _read_message(self, stored: StoredMessage, mailbox: str) -> bool:
        """Says whether it could be read, or at least be told apart."""
        message = Email.parse(stored.read(), self.encodings)
        self._owners |= set(message.addresses("Delivered-To", "X-Original-To")) - {message.sender}
        if message.is_automatic or message.header(REPORT_HEADER):
            return True
        if not (message.sender or message.attachments or message.header("Subject")):
            return False
        summary = self._summary(message, stored, mailbox)
        if summary.work:
            for address in message.addresses("To"):
                self._senders_to[address].add(message.sender)
        if summary.work or any(
            self._notice(summary, each) for each in (summary.origin, summary.original) if each
        ):
            self._summaries.append(summary)
            return True
        return not stored.is_too_large

    def _summary(self, message: Email, stored: StoredMessage, mailbox: str) -> _Summary:
        subjects = tuple(each.header("Subject") for each in (message, *message.enclosed))
        files = [] if stored.is_too_large else message.attachments[: limits.MAIL_ATTACHMENTS]
        named = [
            each for name in (*subjects, *(file.name for file in files)) for each in self.finder.ids_in(name)
        ]
        is_students = bool(named or self.directory.by_email(message.sender))
        work = {number: file for number, file in enumerate(files) if self._is_work(file, is_students)}
        problem = None
        if stored.is_too_large:
            limit = limits.MAIL_BYTES // limits.MB
            problem = msg(
                "The mail is larger than the limit of {limit} MB. Save its attachment into an inbox.",
                limit=limit,
            )
        elif message.is_cut_off and any(_holds_sources(file) is None for file in work.values()):
            problem = msg("The mail is cut off in the mailbox. Export it again, or ask for the file.")
        link = _DRIVE_LINK.search(" ".join(message.bodies.values()))
        labels = {label.strip().casefold() for label in message.header("X-Gmail-Labels").split(",")}
        return _Summary(
            stored=stored,
            mailbox=mailbox,
            origin=_origin(message),
            original=_original(message),
            is_sent=bool(labels & _SENT_LABELS),
            is_bulk=bool(message.header("List-Unsubscribe")),
            work={number: file.name for number, file in work.items()},
            digest="".join(hashlib.sha256(file.data).hexdigest() for file in work.values()),
            other_files=tuple(file.name for number, file in enumerate(files) if number not in work),
            subjects=subjects,
            link=link[0] if link else "",
            problem=problem,
        )

    def _is_work(self, file: Attachment, is_students: bool) -> bool:
        """A signature image, a document or an archive of photos is not."""
        if not ArchiveMember((file.name,), file.data).is_archive:
            return _is_source(file.name)
        if self._on_roster(self.finder.ids_in(file.name)):
            return True
        holds_sources = _holds_sources(file)
        return is_students if holds_sources is None else holds_sources

    def _candidate(self, summary: _Summary, origin: _Origin) -> Candidate:
        def fitness(name: str) -> tuple[bool, bool]:
            return bool(self.finder.ids_in(name)), is_archive_name(name)

        name, mail = max(summary.work.values(), key=fitness), origin.mail
        # The same in both TAs' mailboxes and in every export, so that one mapping row settles it.
        tag = hashlib.sha256((_key(mail) + summary.digest).encode()).hexdigest()[:6]
        upload = Upload(
            path=summary.stored.file,
            members=tuple((attachment_place(summary.stored, n), each) for n, each in summary.work.items()),
            name=name,
            submitted_at=origin.time,
            where=f"{summary.mailbox}/{mail.sender.replace('/', '_') or 'mail'}-{tag}/{name}",
            flags=origin.flags,
            mail=mail,
        )
        return Candidate(upload, tuple(self._ids(list(summary.work.values()), summary.subjects, mail.sender)))

    def _ids(self, files: Sequence[str], subjects: Sequence[str], sender: str) -> list[str]:
        """What the attachments, the subject and the sender say, in that order."""
        in_files = [each for name in files for each in self.finder.ids_in(name)]
        in_subject = [each for subject in subjects for each in self.finder.ids_in(subject)]
        of_sender = self.directory.by_email(sender)
        # A subject also holds the numbers of courses, which contradict nobody.
        others = self._on_roster(in_subject) + in_files + of_sender
        if others and (self.finder.known or set(in_files) & set(in_subject)):
            in_subject = self._on_roster(in_subject)
        return list(dict.fromkeys(in_files + in_subject + of_sender))

    def _notice(self, summary: _Summary, origin: _Origin) -> Notice | None:
        """For mail that brought nothing to grade, and looks as if it was meant to."""
        files = [
            name for name in summary.other_files if suffix(name) not in (".png", ".jpg", ".jpeg", ".gif")
        ]
        ids = self._ids([*summary.work.values(), *files], summary.subjects, "")
        if self.finder.known or summary.is_bulk:
            ids = self._on_roster(ids) or (ids and self.directory.by_email(origin.mail.sender))
        if summary.link or summary.problem:
            ids = ids or self.directory.by_email(origin.mail.sender)
        if not ids:
            return None
        if summary.problem:
            reason = summary.problem
        elif summary.link:
            reason = msg(
                "The mail has only a link to a drive: {link}. "
                "Save the file into an inbox, and give its time in a mapping table.",
                link=summary.link,
            )
        elif files:
            reason = msg("The mail has no source files among its attachments: {files}.", files=listed(files))
        else:
            reason = msg("The mail has no attachment.")
        return Notice(ids[0], origin.mail, origin.time, reason, _key(origin.mail))

    def _on_roster(self, ids: list[str]) -> list[str]:
        return [each for each in ids if each.casefold() in self.finder.known]

    def _remarks(self, found: SortedMail) -> Iterator[Message]:
        if self._count:
            yield nmsg(
                "Read {count} mail: {work} with work, {listed} to look at, "
                "and {other} passed over and not stored.",
                "Read {count} mails: {work} with work, {listed} to look at, "
                "and {other} passed over and not stored.",
                count=self._count,
                work=len(found.candidates),
                listed=len(found.notices),
                other=self._count - len(found.candidates) - len(found.notices),
            )
        for notice in found.notices:
            yield msg("Mail from {id}: {reason}", id=notice.student_id, reason=notice.reason)
        uploads = [candidate.upload for candidate in found.candidates]
        if dated := [
            each.name for each in uploads if any(flag.code == "senders_date" for flag in each.flags)
        ]:
            yield msg(
                "These mails have no time of arrival, so the sender's own date counts: {files}",
                files=listed(dated),
            )
        if self._unread:
            yield msg(
                "These mails are damaged or too large, and were not read: {mails}", mails=listed(self._unread)
            )


def _origin(message: Email) -> _Origin:
    mail = Mail(
        message.sender,
        message.header("Subject"),
        message.text[: limits.MAIL_TEXT_LENGTH],
        message.header("Message-ID"),
    )
    if message.received or not message.sent:
        return _Origin(mail, message.received)
    note = msg("The mail shows no time of arrival, so the date that its sender's program set was used.")
    return _Origin(mail, message.sent, (Flag("warning", "senders_date", note),))


def _original(message: Email) -> _Origin | None:
    """What counts of a forwarded mail, if a TA forwarded it. A student could write any time in one."""
    if enclosed := [each for each in message.enclosed if each.attachments] or message.enclosed:
        origin = _origin(enclosed[0])
        note = msg("A TA forwarded this mail. Its time is when it first arrived.")
        return replace(origin, flags=origin.flags or (Flag("warning", "forwarded_mail", note),))
    if not _FORWARDED.match(message.header("Subject")):
        return None
    origin, quoted = _origin(message), _QUOTED_SENDER.search(message.text)
    mail = Mail(
        quoted[1].casefold() if quoted else "", origin.mail.subject, origin.mail.text, origin.mail.message_id
    )
    note = msg(
        "A TA forwarded this mail as text, so its time is the forward's. If that makes it late, add the "
        "mailbox that first received it, or give its time in a mapping table."
    )
    return _Origin(mail, origin.time, (Flag("review", "forwarded_time", note),))


def _key(mail: Mail) -> str:
    identity = mail.message_id or f"{mail.subject}\n{mail.text}"
    return hashlib.sha256(f"{mail.sender}\n{identity}".encode()).hexdigest()[:16]


def _is_source(name: str) -> bool:
    """Students add `.txt` to get a script past a mail filter."""
    return suffix(re.sub(r"(?i)\.txt$", "", name)) in SOURCE_SUFFIXES


def _holds_sources(file: Attachment) -> bool | None:
    """None for an archive that can't be opened."""
    if _is_source(file.name):
        return True
    contents = Contents()
    try:
        contents.unpack(file.data, (file.name,))
        while not any(_is_source(member.name) for member in contents.members.values()):
            opened, refused = contents.unpack_inner()
            if not opened:
                return None if refused else False
    except Unreadable:
        return None
    return True
