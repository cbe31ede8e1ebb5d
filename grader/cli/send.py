"""`grade send`: mails each student their report."""

import os
import sys
from collections.abc import Iterator
from typing import TYPE_CHECKING, Annotated

from typer import Exit, Option

from grader.cli.export import MailTemplate, Partial, Sender, finished_grades
from grader.cli.options import DEFAULT_OUT, LocaleName, Out, Speaker
from grader.model.errors import UsageError
from grader.model.messages import Message, joined, msg, nmsg, verbatim

if TYPE_CHECKING:
    from grader.report.mail import Composer
    from grader.report.outbox import Account, Outbox, OutgoingMail
    from grader.report.smtp import Server

PASSWORD = "DECKGRADER_SMTP_PASSWORD"


def send(
    out: Out = DEFAULT_OUT,
    sender: Sender = None,
    server: Annotated[
        str | None, Option("--server", metavar="HOST[:PORT]", help="Your SMTP server. [default port: 587]")
    ] = None,
    user: Annotated[
        str | None, Option("--user", metavar="NAME", help="The login there. [default: the --from address]")
    ] = None,
    template: MailTemplate = None,
    students: Annotated[
        list[str] | None, Option("--student", metavar="ID", help="Send to this student, and nobody else.")
    ] = None,
    again: Annotated[
        bool, Option("--again", help="With --student: send it though it was sent before.")
    ] = False,
    pending: Annotated[bool, Option("--pending", help="Also send to those who have no score yet.")] = False,
    partial: Partial = False,
    yes: Annotated[bool, Option("--yes", help="Send without asking.")] = False,
    no_tls: Annotated[bool, Option("--no-tls", help="For a relay on this machine that has no TLS.")] = False,
    locale: LocaleName = None,
) -> None:
    """Mail each student their score and report, after a preview.

    Run it again to pick up after an interruption, or to send the reports that have changed.
    The folder remembers --from, --server, --user and --template. The password is asked for, and never stored.
    """
    from grader.engine.planning import changes_since
    from grader.gradebook.store import Store
    from grader.report.mail import recipients
    from grader.report.outbox import Outbox
    from grader.report.smtp import Server

    store, outbox = Store(out), Outbox(out)
    batch = store.read_batch()
    speaker = Speaker(locale, batch.rubric.locale)
    if again and not students:
        raise UsageError(msg("--again goes with --student"))
    account = outbox.account(sender, template, server, user)
    if not (account.sender and account.server):
        raise UsageError(
            msg("say who sends and through what, as in --from ta@example.edu --server smtp.example.edu")
        )
    destination, composer = (
        Server.named(account.server, tls=not no_tls),
        outbox.composer(account, speaker.locale),
    )

    with outbox.lock(speaker.waiting_for(out)):
        grades, changes = finished_grades(out, partial), changes_since(batch, store)
        # Mail can't be taken back.
        if changes.edits and not partial:
            raise UsageError(
                joined([*changes.edits, msg("To send the grades as they are, add --partial.")], " ")
            )
        if strangers := set(students or ()) - {grade.result.student_id for grade in grades}:
            raise UsageError(msg("there is no student {student} in this batch", student=min(strangers)))
        grades = [grade for grade in grades if not students or grade.result.student_id in students]
        people, warnings = recipients(grades, batch)
        mails = outbox.mails(people)
        wanted = [each for each in mails if again or each.state == "due"]
        due = [each for each in wanted if pending or each.grade.score is not None]
        for line in _preview(due, composer):
            speaker.say(line)
        left_out = _left_out([] if again else mails, [] if pending else wanted, due)
        for warning in (*changes, *warnings, *left_out):
            speaker.warn(warning)
        if not due:
            speaker.say(msg("There is nothing to send."))
        elif not (yes or _confirmed(len(due), destination, speaker)):
            speaker.say(msg("Nothing was sent."))
        elif _deliver(due, outbox, account, composer, destination, speaker) < len(due):
            raise Exit(1)


def _preview(due: "list[OutgoingMail]", composer: "Composer") -> Iterator[Message]:
    from grader.report.text import number

    # Every text is filled in first, so that a fault in the template stops the command before any is sent.
    texts = [composer.texts(each.recipient, each.is_update) for each in due]
    if not due:
        return
    headers, body = texts[0]
    lines = [
        f"{name}: {value}"
        for name, value in {"From": composer.sender, "To": due[0].recipient.address, **headers}.items()
    ]
    yield msg("The first message:")
    yield verbatim(
        "\n".join(["", *(f"  | {line}".rstrip() for line in (*lines, "", *body.splitlines())), ""])
    )
    width = max(len(each.recipient.address) for each in due)
    for mail in due:
        person, score = mail.recipient, number(mail.grade.score)
        if mail.last and mail.is_update:
            score = f"{number(mail.last.grade.score)} -> {score}"
        notes = [] if person.on_roster else [msg("(the address that the work came from)")]
        yield joined([f"  {person.student_id}  {person.address:{width}}  {score}", *notes], "  ")


def _left_out(
    mails: "list[OutgoingMail]", wanted: "list[OutgoingMail]", due: "list[OutgoingMail]"
) -> Iterator[Message]:
    from grader.formats.file_names import listed

    if sent := sum(each.state == "sent" for each in mails):
        yield msg("Sent before, and unchanged: {count}", count=sent)
    for label, group in (
        (
            msg("Not sent, as they have no score yet; --pending sends them too"),
            [each for each in wanted if each.grade.score is None],
        ),
        (
            msg("Cut off while sending, so they may or may not have it; --student ID --again sends it"),
            [each for each in mails if each.state == "unconfirmed"],
        ),
        (
            msg("To be sent, though flagged for a TA to check"),
            [each for each in due if any(flag.kind == "review" for flag in each.recipient.grade.flags)],
        ),
    ):
        if group:
            students = listed(each.recipient.student_id for each in group)
            yield msg("{label} ({count}): {students}.", label=label, count=len(group), students=students)


def _confirmed(count: int, server: "Server", speaker: Speaker) -> bool:
    question = nmsg(
        "Send {count} message through {server}? [y/N] ",
        "Send {count} messages through {server}? [y/N] ",
        count=count,
        server=str(server),
    )
    try:
        # With the keyboard in Korean, the Y key types ㅛ.
        return input(question.say(speaker.locale)).strip().lower() in ("y", "yes", "ㅛ", "예", "네")
    except EOFError:
        print()
        raise UsageError(msg("nothing was sent, as nobody answered; --yes sends without asking")) from None


def _deliver(
    due: "list[OutgoingMail]",
    outbox: "Outbox",
    account: "Account",
    composer: "Composer",
    server: "Server",
    speaker: Speaker,
) -> int:
    """Returns how many the server took."""
    from getpass import getpass

    from grader.report.mail import address_in
    from grader.report.smtp import Connection, Rejected

    user, count = account.user or address_in(account.sender or "") or "", 0

    def password() -> str:
        if PASSWORD in os.environ or not sys.stdin.isatty():
            return os.environ.get(PASSWORD, "")
        return getpass(msg("Password of {user}, or Enter for none: ", user=user).say(speaker.locale))

    try:
        with Connection(server, user, password) as connection:
            for mail in due:
                student = mail.recipient.student_id
                try:
                    outbox.deliver(mail, composer, connection)
                except Rejected as reply:
                    speaker.warn(
                        msg(
                            "The server refused the mail to {student}: {reason}",
                            student=student,
                            reason=str(reply),
                        )
                    )
                    continue
                count += 1
                outbox.remember(account)
    finally:
        speaker.say(msg("Sent {count} of {total}.", count=count, total=len(due)))
        if 0 < count < len(due):
            speaker.warn(msg("Run the same command to send the rest. Nobody gets a message twice."))
    return count
