"""One e-mail for each student: the score, and their own report attached."""

import io
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from email import policy
from email.generator import BytesGenerator
from email.message import EmailMessage
from email.utils import formatdate
from pathlib import Path

from jinja2 import StrictUndefined, Template, TemplateSyntaxError
from jinja2.sandbox import SandboxedEnvironment

from grader.formats import limits
from grader.formats.file_names import is_safe_id, listed
from grader.formats.text import decode, read_users_file
from grader.gradebook.batch import Batch, Student
from grader.gradebook.final_grade import is_left_behind
from grader.gradebook.grade import Grade
from grader.gradebook.store import write_atomically
from grader.gradebook.student_view import feedback, student_view
from grader.intake.inbox import OTHER_SENDER
from grader.intake.mail import REPORT_HEADER
from grader.intake.roster import addresses_in
from grader.model.errors import UsageError
from grader.model.messages import Locale, Message, msg, translatable
from grader.report.environment import TEMPLATES
from grader.report.student import student_page
from grader.report.text import number, visible

TEMPLATE_HEADERS = ("Subject", "Reply-To")
POLICY = policy.default.clone(cte_type="7bit")
_ADDRESS = r"[\w!#$%&'*+/=?^`{|}~-]+(?:\.[\w!#$%&'*+/=?^`{|}~-]+)*@[\w-]+(?:\.[\w-]+)*"


def address_in(text: str) -> str | None:
    """Of `a@b` or `Name <a@b>`. None unless there is exactly one."""
    found = re.fullmatch(rf"({_ADDRESS})|[^<>@\r\n]*<({_ADDRESS})>", text.strip(), re.ASCII)
    return (found[1] or found[2]) if found else None


@dataclass(frozen=True)
class Recipient:
    grade: Grade
    address: str
    on_roster: bool  # if not, the address is the one that the graded version came from

    @property
    def student_id(self) -> str:
        return self.grade.result.student_id


def recipients(grades: Sequence[Grade], batch: Batch) -> tuple[list[Recipient], list[Message]]:
    """Those who can be written to, and warnings about the others."""
    found, users = [], _users(batch)
    lacking, invalid, borrowed, doubted = list[str](), list[str](), list[str](), list[str]()
    for grade in grades:
        name = grade.result.student_id
        if is_left_behind(grade) or not is_safe_id(name):
            continue
        row, handin = batch.options.roster.get(name), batch.students.get(name, Student()).handin
        listed_as = row.email if row else ""
        stated = listed_as or (handin.mail.sender if handin and handin.mail else "")
        if not (address := address_in(stated) or address_in(re.split("[;,]", listed_as)[0])):
            (invalid if stated else lacking).append(name)
        # A classmate who sent the work in must not get its report.
        elif not listed_as and users[address.casefold()] - {name}:
            borrowed.append(name)
        elif not listed_as and any(flag.code == OTHER_SENDER for flag in grade.flags):
            doubted.append(name)
        else:
            found.append(Recipient(grade, address, on_roster=bool(listed_as)))
    uses = Counter(each.address.casefold() for each in found)
    sharing = [each.student_id for each in found if uses[each.address.casefold()] > 1]
    troubles = (
        (msg("No mail, for want of an address; add an `email` column to the roster"), lacking),
        (msg("No mail, as the address is not a valid one"), invalid),
        (msg("No mail, as the work came from an address that another student uses"), borrowed),
        (msg("No mail until a TA has checked the address that the work came from"), doubted),
        (msg("Their mail goes to an address that another student's goes to"), sharing),
    )
    return found, [
        msg("{label} ({count}): {students}.", label=label, count=len(names), students=listed(names))
        for label, names in troubles
        if names
    ]


def _users(batch: Batch) -> dict[str, set[str]]:
    """By address, the students of the whole class who have it on the roster or whose work came from it."""
    users = defaultdict(set)
    for name, row in batch.options.roster.items():
        for address in addresses_in(row.email):
            users[address.casefold()].add(name)
    for name, handins in batch.received.items():
        for handin in handins:
            if handin.mail and is_safe_id(name) and not handin.set_aside:
                users[handin.mail.sender.casefold()].add(name)
    return users


class Composer:
    """Fills in a template: header lines, an empty line, and the text."""

    def __init__(self, template: Path | None, sender: str | None, locale: Locale) -> None:
        if sender is not None and not address_in(sender):
            raise UsageError(
                msg("--from {text} is not an address; write one like ta@example.edu", text=sender)
            )
        self.sender, self.locale = sender, locale
        self.file = template or TEMPLATES / "mail" / f"{locale}.txt"
        text = decode(read_users_file(self.file, limits.YAML_BYTES)).text
        head, *body = re.split(r"\n[ \t]*\n", text.lstrip(), maxsplit=1)
        lines = (line.partition(":") for line in head.split("\n"))
        headers = {name.strip().title(): value for name, _, value in lines}
        if not body or "Subject" not in headers or headers.keys() - set(TEMPLATE_HEADERS):
            raise self._fault(
                msg("begin with a `Subject:` line, perhaps a `Reply-To:` line, and an empty line")
            )
        # Each header is filled in alone, so that no value can start another.
        self.headers = {name: self._compiled(value) for name, value in headers.items()}
        self.body = self._compiled(body[0])

    def texts(self, recipient: Recipient, is_update: bool = False) -> tuple[dict[str, str], str]:
        """The template's headers and its text."""
        values = self._values(student_view(recipient.grade), is_update)
        try:
            headers = {name: " ".join(each.render(values).split()) for name, each in self.headers.items()}
            body = self.body.render(values)
        except Exception as error:  # a template's expressions can raise anything
            names = ", ".join(values)
            raise self._fault(
                msg("{error}; a template may use {names}", error=str(error), names=names)
            ) from error
        if "Reply-To" in headers and not all(map(address_in, headers["Reply-To"].split(","))):
            raise self._fault(msg("`Reply-To:` is not a list of addresses"))
        return {name: visible(value) for name, value in headers.items()}, visible(body).strip() + "\n"

    def message(self, recipient: Recipient, is_update: bool = False) -> EmailMessage:
        headers, body = self.texts(recipient, is_update)
        message = EmailMessage(POLICY)
        fields = {
            REPORT_HEADER: "1",
            "From": self.sender,
            "To": recipient.address,
            "Date": formatdate(localtime=True),
        }
        for name, value in {**fields, **headers}.items():
            if value:
                message[name] = value
        message.set_content(body)
        page, name = student_page(recipient.grade, self.locale), f"{recipient.student_id}.html"
        message.add_attachment(page, subtype="html", filename=name, cte="base64")
        return message

    def _values(self, grade: Grade, is_update: bool) -> dict[str, object]:
        result = grade.result
        return {
            "student_id": result.student_id,
            "name": grade.name,
            "title": translatable(result.title).say(self.locale),
            "score": None if grade.score is None else number(grade.score),
            "max_score": number(grade.max_score),
            "problem": result.cause.say(self.locale) if result.cause else "",
            "feedback": [line.say(self.locale) for line in feedback(grade)],
            "attachment": f"{result.student_id}.html",
            "is_update": is_update,
        }

    def _compiled(self, text: str) -> Template:
        jinja = SandboxedEnvironment(undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True)
        try:
            return jinja.from_string(text)
        except TemplateSyntaxError as error:
            raise self._fault(str(error.message)) from error

    def _fault(self, cause: Message | str) -> UsageError:
        return UsageError(msg("the mail template {file}: {cause}", file=str(self.file), cause=cause))


def write_mailbox(file: Path, composer: Composer, people: Iterable[Recipient]) -> None:
    _check_replaceable(file)
    mailbox = io.BytesIO()
    for person in people:
        BytesGenerator(mailbox, mangle_from_=True).flatten(_draft(composer, person), unixfrom=True)
        mailbox.write(b"\n")
    write_atomically(file, mailbox.getvalue())


def write_drafts(folder: Path, composer: Composer, people: Sequence[Recipient]) -> Iterator[Message]:
    """`<student id>.eml` for each. Yields a warning of drafts that are left from an earlier export."""
    files = {folder / f"{person.student_id}.eml": person for person in people}
    for file, person in files.items():
        _check_replaceable(file)
        composer.texts(person)
    for file, person in files.items():
        write_atomically(file, _draft(composer, person).as_bytes(policy=POLICY.clone(linesep="\r\n")))
    if old := [file.name for file in sorted(folder.glob("*.eml")) if file not in files and _is_ours(file)]:
        yield msg("These drafts are from an earlier export; don't send them: {files}", files=listed(old))


def _draft(composer: Composer, person: Recipient) -> EmailMessage:
    message = composer.message(person)
    message["X-Unsent"] = "1"  # asks a mail program to open it for sending
    return message


def _is_ours(file: Path) -> bool:
    with file.open("rb") as content:
        return f"{REPORT_HEADER}:".encode() in content.read(200)


def _check_replaceable(file: Path) -> None:
    if file.is_file() and file.stat().st_size and not _is_ours(file):
        raise UsageError(msg("{file} holds other mail, which would be lost; name a new one", file=str(file)))
