"""Reads an upload into bytes. Loose files become a tar that depends only on their names and content."""

import errno
import hashlib
import io
import os
import re
import tarfile
import zipfile
from collections.abc import Callable, Iterable, Iterator
from functools import lru_cache, partial
from pathlib import Path

from grader.formats import limits
from grader.formats.file_names import (
    is_archive_name,
    is_clutter,
    readable,
    suffix,
)
from grader.formats.text import DEFAULT_ENCODINGS
from grader.intake import unreadable
from grader.intake.archives import read_zipped, worth_reading
from grader.intake.mailboxes import StoredMessage
from grader.intake.mime import Email
from grader.intake.submission import PackedUpload, Upload
from grader.intake.unreadable import Unreadable
from grader.languages.registry import SOURCE_SUFFIXES
from grader.model.messages import msg

# The first file that a batch writes in its output folder.
LOCK_FILE = ".deckgrader.lock"
# A name, a size, and the means to read it, which a link or a device lacks.
_File = tuple[str, int, Callable[[], bytes] | None]


def upload_at(path: Path) -> Upload:
    return Upload(path=path, name=readable(path.resolve().name))


def read_upload(upload: Upload) -> PackedUpload:
    """Never raises for a bad upload: the result carries the refusal. Nothing is unpacked."""
    name, data, loose, refusal = upload.name, b"", False, None
    try:
        if not upload.members and not upload.path.is_dir():
            data = _alone(_on_disk(upload.path.resolve(), name))
        elif len(upload.members) == 1 and is_archive_name(name := upload.members[0][1]):
            data = _alone(next(_members(upload)))
        else:
            name, loose = upload.name, True
            data = _packed(_members(upload) if upload.members else _walk(upload.path))
    except OSError as error:
        refusal = msg(
            "{file} can't be read: {reason}.", file=name, reason=error.strerror or type(error).__name__
        )
    except Unreadable as failure:
        refusal = failure.cause
    digest = hashlib.sha256(refusal.say().encode() if refusal else data).hexdigest()
    return PackedUpload(name=name, data=data, sha256=digest, loose=loose, refusal=refusal)


def is_output_folder(folder: Path) -> bool:
    """The grader's own results, which often sit in the folder being graded."""
    marks = (folder / LOCK_FILE, folder / "students", folder / "result.json", folder / "report.html")
    lock, students, result, report = map(os.path.exists, marks)
    return lock or (result and report) or (students and any(folder.glob("students/*/result.json")))


def _alone(file: _File) -> bytes:
    _, size, read = file
    if read is None:
        raise unreadable.resend(msg("The upload is a link or a device, not a file."))
    if size > limits.ARCHIVE_BYTES:
        raise unreadable.too_large()
    return read()


def _packed(files: Iterable[_File]) -> bytes:
    packed = io.BytesIO()
    with tarfile.open(fileobj=packed, mode="w", encoding="utf-8") as tar:
        for name, size, read in files:
            info, data = tarfile.TarInfo(name), b""
            if read is None:
                info.type = tarfile.SYMTYPE
            elif worth_reading(name, size):
                data = read()
            elif is_archive_name(name):
                raise unreadable.too_large()
            elif suffix(name) in SOURCE_SUFFIXES:
                data = bytes(limits.SOURCE_BYTES + 1)  # enough to be refused, if it is needed
            info.size = len(data)
            tar.addfile(info, io.BytesIO(data))
            if packed.tell() > limits.ARCHIVE_BYTES:
                raise unreadable.too_large()
    return packed.getvalue()


def _on_disk(path: Path, name: str) -> _File:
    size = path.lstat().st_size
    return name, size, path.read_bytes if path.is_file() and not path.is_symlink() else None


def _walk(root: Path) -> Iterator[_File]:
    folders, count = [(root, "")], 0
    while folders:
        folder, prefix = folders.pop()
        for name, path in sorted((readable(path.name), path) for path in folder.iterdir()):
            if (count := count + 1) > limits.MEMBERS:
                raise unreadable.too_many_files()
            if is_clutter(name):
                continue
            if path.is_symlink() or not path.is_dir():
                yield _on_disk(path, prefix + name)
            elif not is_output_folder(path):
                folders.append((path, f"{prefix}{name}/"))


def _members(upload: Upload) -> Iterator[_File]:
    if len(upload.members) > limits.MEMBERS:
        raise unreadable.too_many_files()
    if upload.mail:
        yield from _attachments(upload)
        return
    for place, name in upload.members:
        if upload.path.is_dir():
            yield _on_disk(upload.path / place, name)
        else:
            archive = outer_zip(upload.path)
            yield name, archive.getinfo(place).file_size, partial(_unzipped, archive, place)


def attachment_place(message: StoredMessage, number: int) -> str:
    """For `Upload.members`."""
    return f"{message.start}+{message.size}#{number}"


def _attachments(upload: Upload) -> Iterator[_File]:
    places = [tuple(map(int, re.split("[+#]", place))) for place, _ in upload.members]
    stored = StoredMessage(upload.path, *places[0][:2])
    attachments = Email.parse(stored.read(), DEFAULT_ENCODINGS).attachments
    for (_, _, number), (_, name) in zip(places, upload.members, strict=True):
        if number >= len(attachments):  # the mailbox was rewritten meanwhile
            raise OSError(errno.ESTALE, os.strerror(errno.ESTALE))
        yield name, len(data := attachments[number].data), partial(bytes, data)


def _unzipped(archive: zipfile.ZipFile, place: str) -> bytes:
    try:
        return read_zipped(archive, archive.getinfo(place))
    except Unreadable:
        raise
    except Exception:  # zipfile has many ways to fail on damaged bytes
        raise unreadable.damaged() from None


def outer_zip(path: Path) -> zipfile.ZipFile:
    """Kept open, or a class would cost its size squared. A forked worker opens its own."""
    status = path.stat()
    return _open_zip(path.resolve(), (os.getpid(), status.st_ino, status.st_mtime_ns, status.st_size))


@lru_cache(maxsize=4)
def _open_zip(path: Path, version: object) -> zipfile.ZipFile:
    try:
        return zipfile.ZipFile(path)
    except (zipfile.BadZipFile, ValueError, NotImplementedError):
        raise unreadable.damaged() from None
