"""A connection to the TA's mail server."""

import ipaddress
import smtplib
import ssl
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import cache
from typing import Literal
from urllib.parse import urlsplit

from grader.model.errors import UsageError
from grader.model.messages import msg

SUBMISSION_PORT = 587  # starts in the clear, and turns to TLS with STARTTLS
TLS_PORT = 465
TIMEOUT_SECONDS = 60
# What the server is told of this machine. Its real name is none of the students' business.
CLIENT_NAME = "[127.0.0.1]"


@dataclass(frozen=True)
class Server:
    host: str
    port: int
    tls: Literal["from the start", "starttls"] | None

    @classmethod
    def named(cls, text: str, tls: bool) -> "Server":
        """`host`, `host:port` or `smtps://host:port`."""
        try:
            url = urlsplit(text if "://" in text else f"smtp://{text}")
            host, port = url.hostname, url.port or (TLS_PORT if url.scheme == "smtps" else SUBMISSION_PORT)
            valid = url.scheme in ("smtp", "smtps") and "@" not in url.netloc and not url.path.strip("/")
        except ValueError:
            host, valid = None, False
        if not (host and valid):
            raise UsageError(
                msg("--server is not a mail server's address; write one like smtp.example.edu:587")
            )
        if not tls and not _is_this_machine(host):
            raise UsageError(msg("--no-tls is only for a server on this machine, such as localhost:25"))
        from_the_start = url.scheme == "smtps" or port == TLS_PORT
        return cls(host, port, None if not tls else "from the start" if from_the_start else "starttls")

    def __str__(self) -> str:
        return f"{self.host}:{self.port}"


def _is_this_machine(host: str) -> bool:
    with suppress(ValueError):
        return ipaddress.ip_address(host).is_loopback
    return host == "localhost"


class Rejected(Exception):
    """The server said that it did not take this message. Others may still go."""


class Connection:
    """It connects when first needed, and again when a server that limits a session's messages hangs up."""

    def __init__(self, server: Server, user: str, password: Callable[[], str]) -> None:
        """`password` is asked only of a server that takes one. An empty one means not to log in."""
        self.server, self.user, self.password = server, user, cache(password)
        self._smtp: smtplib.SMTP | None = None

    def __enter__(self) -> "Connection":
        return self

    def __exit__(self, error: object, *_: object) -> None:
        if error and self._smtp:  # in the middle of a message, a farewell would be taken for its text
            self._smtp.close()
        self._close()

    def _close(self) -> None:
        if self._smtp:
            with suppress(OSError):
                self._smtp.quit()
            self._smtp.close()
            self._smtp = None

    def send(self, sender: str, address: str, message: bytes, about_to_send: Callable[[], None]) -> None:
        """After `about_to_send`, any error but `Rejected` leaves it unknown whether the message went."""
        with self._explained():
            smtp = self._begin(sender)
            reply: tuple[int, bytes | str] = smtp.rcpt(address)
            if reply[0] // 100 == 2:
                about_to_send()
                try:
                    reply = smtp.data(message)
                except smtplib.SMTPDataError as error:
                    reply = error.smtp_code, error.smtp_error
        if reply[0] // 100 != 2:
            with suppress(OSError):
                smtp.rset()
            raise Rejected(_reply(*reply))

    @contextmanager
    def _explained(self) -> Iterator[None]:
        server = str(self.server)
        try:
            yield
        except ssl.SSLCertVerificationError as error:
            raise UsageError(
                msg(
                    "the certificate of {server} can't be trusted: {reason}. "
                    "For a school's own authority, name its certificate in SSL_CERT_FILE",
                    server=server,
                    reason=error.verify_message,
                )
            ) from error
        except (OSError, UnicodeError) as error:  # smtplib's errors are OSErrors
            reason = str(error)
            if isinstance(error, smtplib.SMTPResponseException):
                reason = _reply(error.smtp_code, error.smtp_error)
            raise UsageError(
                msg("sending through {server} failed: {reason}", server=server, reason=reason)
            ) from error

    def _begin(self, sender: str) -> smtplib.SMTP:
        if self._smtp:
            with suppress(OSError):
                if self._smtp.mail(sender)[0] == 250:
                    return self._smtp
            self._close()
        smtp = self._connect()
        code, reply = smtp.mail(sender)
        if code != 250:
            raise smtplib.SMTPSenderRefused(code, reply, sender)
        return smtp

    def _connect(self) -> smtplib.SMTP:
        server, context = self.server, ssl.create_default_context()
        if server.tls == "from the start":
            smtp: smtplib.SMTP = smtplib.SMTP_SSL(
                server.host, server.port, CLIENT_NAME, timeout=TIMEOUT_SECONDS, context=context
            )
        else:
            smtp = smtplib.SMTP(server.host, server.port, CLIENT_NAME, timeout=TIMEOUT_SECONDS)
        self._smtp = smtp
        smtp.ehlo_or_helo_if_needed()
        if server.tls == "starttls":
            if not smtp.has_extn("starttls"):
                raise UsageError(
                    msg(
                        "{server} offers no TLS, so nothing was sent; a relay on this machine needs --no-tls",
                        server=str(server),
                    )
                )
            smtp.starttls(context=context)
            smtp.ehlo()
        if server.tls and smtp.has_extn("auth") and (password := self.password()):
            self._log_in(smtp, password)
        return smtp

    def _log_in(self, smtp: smtplib.SMTP, password: str) -> None:
        if not (self.user + password).isascii():
            raise UsageError(
                msg("the login and the password must be in ASCII; check the keyboard's language")
            )
        try:
            smtp.login(self.user, password)
        except smtplib.SMTPAuthenticationError as error:
            raise UsageError(
                msg(
                    "{server} refused the login of {user}: {reason}. Many servers want an app password",
                    server=str(self.server),
                    user=self.user,
                    reason=_reply(error.smtp_code, error.smtp_error),
                )
            ) from error


def _reply(code: int, text: bytes | str) -> str:
    return " ".join(f"{code} {text.decode(errors='replace') if isinstance(text, bytes) else text}".split())
