"""What a file is, by its first bytes, and what to say when it can't be opened."""

import re

from grader.formats import limits
from grader.model.messages import Message, msg

HEAD_BYTES = 512

_SIGNATURES = {
    "gzip": rb"\x1f\x8b",
    "bzip2": rb"BZh[1-9]",
    "xz": rb"\xfd7zXZ\0",
    "zip": rb"PK(\x03\x04|\x05\x06|\x07\x08)",
    "7z": rb"7z\xbc\xaf\x27\x1c",
    "tar": rb".{257}ustar|.{148}[0-7 ]{6}\0 |\0{512}",
    "RAR": rb"Rar!\x1a\x07",
    "EGG": rb"EGGA",
    "ALZ": rb"ALZ\x01",
    "Zstandard": rb"\x28\xb5\x2f\xfd",
    "PDF": rb"%PDF-",
    "RTF": rb"\{\\rtf",
    "HWP/Office": rb"\xd0\xcf\x11\xe0",
    "PNG": rb"\x89PNG",
    "JPEG": rb"\xff\xd8\xff",
    "ELF": rb"\x7fELF",
    "EXE": rb"MZ.\0",
    "LNK": rb"L\0\0\0\x01\x14\x02\0",
    "html": rb"(?i)(\xef\xbb\xbf)?\s*<(!doctype|html|head|meta|script|!--|\?xml)",
}
ARCHIVES = ("gzip", "bzip2", "xz", "zip", "7z", "tar", "RAR", "EGG", "ALZ", "Zstandard")


class Unreadable(Exception):
    """Carries a cause out of nested readers. It leaves this package as a value."""

    def __init__(self, cause: Message) -> None:
        super().__init__(cause.say())
        self.cause = cause


def format_of(data: bytes) -> str | None:
    head = data[:HEAD_BYTES]
    return next((name for name, signature in _SIGNATURES.items() if re.match(signature, head, re.S)), None)


def not_an_archive(head: bytes) -> Unreadable:
    format = format_of(head)
    if not head:
        return resend(msg("The file is empty (zero bytes)."))
    if format == "html":
        return resend(msg("The file is a saved web page, not the archive that the page offered."))
    if format in ARCHIVES:
        return resend(
            msg("The file is an archive in {format} format, which can't be opened.", format=format or "")
        )
    if format:
        return resend(msg("The file is in {format} format, and is not an archive.", format=format))
    return resend(msg("The file is not an archive of any known kind."))


def damaged() -> Unreadable:
    return resend(msg("The archive is cut off or damaged, as after an interrupted upload or download."))


def encrypted() -> Unreadable:
    return resend(msg("The archive is encrypted with a password."))


def too_large() -> Unreadable:
    return resend(
        msg("The upload is larger than the limit of {limit} MB.", limit=limits.ARCHIVE_BYTES // limits.MB)
    )


def too_many_files() -> Unreadable:
    return resend(msg("The upload holds more than the limit of {limit} files.", limit=limits.MEMBERS))


def resend(problem: Message) -> Unreadable:
    return Unreadable(
        msg(
            "{problem} Ask for a new .tar.gz of just the source files, as `grade pack` makes.",
            problem=problem,
        )
    )
