"""What was mailed to whom, so that `grade send` sends only what is new, and nothing twice."""

import os
from collections.abc import Callable, Iterable
from contextlib import AbstractContextManager
from dataclasses import dataclass
from datetime import datetime, timezone
from pathlib import Path
from typing import Literal

import msgspec
from msgspec.structs import replace

from grader.digests import fingerprint
from grader.gradebook.batch import restored, storable
from grader.gradebook.export import Snapshot
from grader.gradebook.store import locked, read_json, write_json
from grader.model.messages import Locale
from grader.report.mail import POLICY, Composer, Recipient, address_in
from grader.report.smtp import Connection, Rejected


class Account(msgspec.Struct, frozen=True, kw_only=True, omit_defaults=True):
    """The options of the last `grade send` that delivered anything. The password is no part of them."""

    format: Literal[1] = 1
    sender: str | None = None
    server: str | None = None
    user: str | None = None
    template: str | None = None  # `storable`, and relative to the output folder


class Delivery(msgspec.Struct, frozen=True, kw_only=True):
    """The last message to one student."""

    format: Literal[1] = 1
    address: str
    grade: Snapshot
    at: datetime
    number: int  # how many they have been sent
    confirmed: bool  # False from just before it is handed over until the server says that it took it


@dataclass(frozen=True)
class OutgoingMail:
    recipient: Recipient
    grade: Snapshot
    last: Delivery | None

    @property
    def is_update(self) -> bool:
        return bool(self.last and self.last.grade != self.grade)

    @property
    def state(self) -> Literal["due", "sent", "unconfirmed"]:
        if not self.last or self.is_update or self.last.address != self.recipient.address:
            return "due"
        return "sent" if self.last.confirmed else "unconfirmed"


class Outbox:
    def __init__(self, out: Path) -> None:
        self.out = out
        self.account_file = out / "mail.json"

    def lock(self, waiting: Callable[[], None]) -> AbstractContextManager[None]:
        return locked(self.out / ".send.lock", waiting)

    def account(
        self, sender: str | None, template: Path | None, server: str | None = None, user: str | None = None
    ) -> Account:
        """What is given now, over what was given last time. A login belongs to its sender and its server."""
        last = read_json(self.account_file, Account) if self.account_file.exists() else Account()
        same_login = sender in (None, last.sender) and server in (None, last.server)
        return Account(
            sender=last.sender if sender is None else sender,
            server=server or last.server,
            user=user or (last.user if same_login else None),
            template=storable(os.path.relpath(template, self.out)) if template else last.template,
        )

    def remember(self, account: Account) -> None:
        write_json(self.account_file, account)

    def composer(self, account: Account, locale: Locale) -> Composer:
        template = account.template and os.path.normpath(self.out / restored(account.template))
        return Composer(Path(template) if template else None, account.sender, locale)

    def mails(self, recipients: Iterable[Recipient]) -> list[OutgoingMail]:
        return [
            OutgoingMail(each, Snapshot.of(each.grade), self._last(each.student_id)) for each in recipients
        ]

    def deliver(self, mail: OutgoingMail, composer: Composer, connection: Connection) -> None:
        """Raises `Rejected` if the server turns down this one message."""
        recipient, file = mail.recipient, self._file(mail.recipient.student_id)
        delivery = Delivery(
            address=recipient.address,
            grade=mail.grade,
            at=datetime.now(timezone.utc),
            number=mail.last.number + 1 if mail.last else 1,
            confirmed=False,
        )
        sender = address_in(composer.sender or "") or ""
        message = composer.message(recipient, mail.is_update)
        message["Message-ID"] = (
            f"<{fingerprint([recipient.student_id, delivery])[:24]}@{sender.partition('@')[2]}>"
        )
        content = message.as_bytes(policy=POLICY.clone(linesep="\r\n"))
        try:
            connection.send(sender, recipient.address, content, lambda: write_json(file, delivery))
        except Rejected:
            if mail.last:
                write_json(file, mail.last)
            else:
                file.unlink(missing_ok=True)
            raise
        write_json(file, replace(delivery, confirmed=True))

    def _file(self, student_id: str) -> Path:
        return self.out / "sent" / f"{student_id}.json"

    def _last(self, student_id: str) -> Delivery | None:
        file = self._file(student_id)
        return read_json(file, Delivery) if file.exists() else None
