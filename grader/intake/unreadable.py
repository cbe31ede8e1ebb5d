"""Why an upload can't be opened, and what the student should do about it."""

from grader.formats import limits
from grader.formats.file_names import ARCHIVES, format_of
from grader.model.messages import Message, msg


class Unreadable(Exception):
    """Carries a cause out of nested readers. It leaves this package as a value."""

    def __init__(self, cause: Message) -> None:
        super().__init__(cause.say())
        self.cause = cause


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
            "{problem} Hand in a new .tar.gz of just the source files, as `grade pack` makes.",
            problem=problem,
        )
    )
