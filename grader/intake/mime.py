"""One e-mail message as mail programs really write it: its headers, its text and its attachments."""

from __future__ import annotations

import codecs
import email
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime, timezone
from email.errors import CloseBoundaryNotFoundDefect, HeaderParseError
from email.header import decode_header
from email.message import Message as Part
from email.policy import Compat32
from email.utils import getaddresses, parsedate_to_datetime
from functools import cached_property
from html.parser import HTMLParser

from grader.formats import limits
from grader.formats.file_names import readable, suffix
from grader.formats.text import decode
from grader.intake.archives import split_path

# Mail programs name the national standard, such as ks_c_5601-1987, and send Windows's extension of it.
_SUPERSETS = {"euc_kr": "cp949", "shift_jis": "cp932", "gb2312": "gbk", "iso8859-1": "cp1252"}
_HEADER_LENGTH = 4000


class _RawHeaders(Compat32):
    """Keeps the bytes of a header that was sent unencoded, which the standard policies replace."""

    def header_fetch_parse(self, name: str, value: str) -> str:
        return value


@dataclass(frozen=True)
class Attachment:
    name: str
    data: bytes


class Email:
    def __init__(self, root: Part, encodings: Sequence[str], depth: int = 0) -> None:
        self._root, self._encodings, self._depth = root, encodings, depth

    @classmethod
    def parse(cls, data: bytes, encodings: Sequence[str], depth: int = 0) -> Email:
        return cls(email.message_from_bytes(data, policy=_RawHeaders()), encodings, depth)

    def header(self, name: str) -> str:
        """The topmost of that name, decoded and on one line."""
        return self._decoded(self._root.get(name, ""))

    def addresses(self, *headers: str) -> list[str]:
        """Of the topmost header of each name, in lower case."""
        values = [" ".join(self._root.get(name, "")[:_HEADER_LENGTH].split()) for name in headers]
        found = [address for value in values for _, address in getaddresses([value]) if "@" in address]
        # A name with an unquoted comma or bracket makes the whole header invalid.
        found = found or re.findall(r"<([^<>\s]+@[^<>\s]+)>", " ".join(values))
        return [readable(address).casefold()[:254] for address in found]

    @property
    def sender(self) -> str:
        return "".join(self.addresses("From")[:1])

    @property
    def received(self) -> datetime | None:
        """When it reached the mailbox. The sender can write any header but the topmost `Received`."""
        return _time(self.header("Received").rpartition(";")[2])

    @property
    def sent(self) -> datetime | None:
        return _time(self.header("Date"))

    @property
    def is_automatic(self) -> bool:
        """A bounce, a read receipt or an out-of-office answer."""
        is_report = self._root.get_content_type() == "multipart/report"
        return is_report or self.header("Auto-Submitted").lower().startswith("auto-replied")

    @property
    def is_cut_off(self) -> bool:
        return any(isinstance(defect, CloseBoundaryNotFoundDefect) for defect in self._root.defects)

    @cached_property
    def enclosed(self) -> list[Email]:
        """The messages that it forwards as attachments."""
        if self._depth >= limits.NESTING:
            return []
        found = []
        for part in _leaves(self._root):
            if part.get_content_type() == "message/rfc822":
                found += [Email(each, self._encodings, self._depth + 1) for each in _children(part)]
            elif suffix(self._file_name(part)) == ".eml":
                found.append(Email.parse(_content(part), self._encodings, self._depth + 1))
        return found

    @cached_property
    def attachments(self) -> list[Attachment]:
        """Its own, and then those of the messages that it encloses."""
        own = []
        for part in _leaves(self._root):
            name = self._file_name(part)
            if not name and part.get_content_maintype() == "application":
                name = "attachment"
            if name and not part.is_multipart() and suffix(name) != ".eml":
                own.append(Attachment(name, _content(part)))
        return own + [attachment for inner in self.enclosed for attachment in inner.attachments]

    @cached_property
    def bodies(self) -> dict[str, str]:
        """Its text by subtype, such as `plain` and `html`."""
        bodies: dict[str, str] = {}
        for part in _leaves(self._root):
            if part.get_content_maintype() == "text" and not self._file_name(part):
                text = self._text(_content(part)[: limits.MAIL_TEXT_BYTES], part.get_content_charset())
                bodies.setdefault(part.get_content_subtype(), text)
        return bodies

    @property
    def text(self) -> str:
        text = self.bodies.get("plain", "").strip() or _without_tags(self.bodies.get("html", ""))
        return re.sub(r"\n{3,}", "\n\n", "\n".join(line.rstrip() for line in text.splitlines())).strip()

    def _file_name(self, part: Part) -> str:
        written = part.get_param("filename", header="Content-Disposition") or part.get_param("name") or ""
        if isinstance(written, tuple):  # RFC 2231
            written = self._text(written[2].encode("latin-1", "surrogateescape"), written[0])
        return "".join(split_path(self._decoded(written))[-1:]).strip()[-255:]

    def _decoded(self, header: str) -> str:
        """RFC 2047, which mail programs also use in file names."""
        text = readable(
            re.sub(r"[\r\n]|(?<=\s)\s+", "", header[:_HEADER_LENGTH]).expandtabs(1), self._encodings
        )
        with suppress(HeaderParseError):
            text = "".join(
                word if isinstance(word, str) else self._text(word, charset or "raw-unicode-escape")
                for word, charset in decode_header(text)
            )
        return readable(" ".join(text.split()))

    def _text(self, data: bytes, charset: str | None) -> str:
        with suppress(LookupError, ValueError):
            if (name := codecs.lookup(charset or "ascii").name) != "ascii" or data.isascii():
                return data.decode(_SUPERSETS.get(name, name), "replace").encode(errors="replace").decode()
        return decode(data, self._encodings, mostly_utf_8=True).text


def _children(part: Part) -> list[Part]:
    return [each for each in part.get_payload() if isinstance(each, Part)] if part.is_multipart() else []


def _leaves(part: Part) -> Iterator[Part]:
    """An enclosed message is one leaf."""
    if part.get_content_maintype() == "multipart":
        for child in _children(part):
            yield from _leaves(child)
    else:
        yield part


def _content(part: Part) -> bytes:
    data = part.get_payload(decode=True)
    if not isinstance(data, bytes):
        return b""
    # A mailbox gives text its own line ends, so two mailboxes would hold different files.
    as_text = part.get("Content-Transfer-Encoding", "").strip().lower() not in ("base64", "binary")
    return data.replace(b"\r\n", b"\n") if as_text and b"\0" not in data else data


def _time(text: str) -> datetime | None:
    try:
        time = parsedate_to_datetime(text.strip())
        # -0000 gives no zone, and means UTC.
        time = time.replace(tzinfo=time.tzinfo or timezone.utc).astimezone(timezone.utc)
    except (ValueError, OverflowError):
        return None
    return time if 1970 <= time.year < 9000 else None


def _without_tags(html: str) -> str:
    parser = _TextOfHtml()
    parser.feed(html)
    parser.close()
    return "\n".join(line.strip() for line in "".join(parser.pieces).split("\n"))


class _TextOfHtml(HTMLParser):
    def __init__(self) -> None:
        super().__init__()
        self.pieces: list[str] = []
        self.hidden = False

    def handle_starttag(self, tag: str, attrs: object) -> None:
        self.hidden = tag in ("style", "script", "title")
        if tag in ("br", "p", "div", "tr", "li"):
            self.pieces.append("\n")

    def handle_endtag(self, tag: str) -> None:
        self.hidden = False

    def handle_data(self, data: str) -> None:
        if not self.hidden:
            self.pieces.append(re.sub(r"\s+", " ", data))
