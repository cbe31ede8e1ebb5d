"""Unpacks archives by their content, into memory and within the limits. Nothing is written or followed."""

from __future__ import annotations

import bz2
import copy
import gzip
import io
import lzma
import re
import stat
import tarfile
import zipfile
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import IO, Any

from grader.formats import limits
from grader.formats.file_names import (
    ARCHIVES,
    HEAD_BYTES,
    format_of,
    is_archive_name,
    is_clutter,
    readable,
    suffix,
)
from grader.formats.text import DEFAULT_ENCODINGS
from grader.intake import unreadable
from grader.intake.unreadable import Unreadable
from grader.model.messages import msg

_DECOMPRESSORS: dict[str | None, Callable[[IO[bytes]], Any]] = {
    "gzip": gzip.open,
    "bzip2": bz2.open,
    "xz": lzma.open,
}
_DOCUMENTS = (".docx", ".xlsx", ".pptx", ".hwpx", ".odt", ".jar")  # zips that nobody means as archives
_TAR_HEADER_BYTES = 2**16
_NAME_LENGTH = 255
_ZIP_CHUNK = 4096  # zipfile inflates all the LZMA that it reads, so it must read little at a time


@dataclass(frozen=True)
class ArchiveMember:
    parts: tuple[str, ...]
    data: bytes | None  # None when too large to be a source
    stray: bool = False  # its path was absolute, or led out of the archive

    @property
    def name(self) -> str:
        return self.parts[-1]

    @property
    def path(self) -> str:
        return "/".join(self.parts)

    @property
    def is_archive(self) -> bool:
        packed = is_archive_name(self.name) or format_of(self.data or b"") in ARCHIVES
        return packed and suffix(self.name) not in _DOCUMENTS


def worth_reading(name: str, size: int) -> bool:
    return size <= (limits.ARCHIVE_BYTES if is_archive_name(name) else limits.SOURCE_BYTES)


@dataclass
class Contents:
    """Everything unpacked from one upload. The limits are on the whole, however it is nested."""

    encodings: Sequence[str] = DEFAULT_ENCODINGS  # of names
    members: dict[tuple[tuple[str, ...], bool], ArchiveMember] = field(default_factory=dict)
    clutter: list[str] = field(default_factory=list)
    unsafe: list[str] = field(default_factory=list)  # links, devices and stray paths
    inner: set[tuple[str, ...]] = field(default_factory=set)  # archives within it that were opened
    _count: int = 0
    _size: int = 0
    _levels: int = 0

    def unpack(self, data: bytes, within: tuple[str, ...] = ()) -> str:
        """Add an archive's members, and return its format, such as `tar.gzip`."""
        layers: list[str] = []
        stream: io.BufferedReader[Any] = io.BufferedReader(io.BytesIO(data))
        try:
            while (format := format_of(head := stream.peek(HEAD_BYTES))) in _DECOMPRESSORS:
                layers.insert(0, str(format))
                _check_nesting(len(layers))
                stream = io.BufferedReader(_Metered(_DECOMPRESSORS[format](stream), self))
            if format == "tar":
                self._tar(stream, within)
            elif format in ("zip", "7z"):
                whole = stream.read(limits.ARCHIVE_BYTES + 1)
                if len(whole) > limits.ARCHIVE_BYTES:
                    raise unreadable.too_large()
                (self._zip if format == "zip" else self._seven_zip)(whole, within)
            elif layers == ["gzip"] and head and not format and (name := _gzipped_name(data, within)):
                self._add(name, within, 0, partial(stream.read, limits.SOURCE_BYTES + 1))
            else:
                raise unreadable.not_an_archive(head)
        except Unreadable:
            raise
        except Exception as error:  # each library has many ways to fail on damaged bytes
            if isinstance(error, ImportError):
                raise
            raise unreadable.damaged() from None
        return ".".join([format or "file", *layers])

    def unpack_inner(self) -> tuple[list[str], list[Unreadable]]:
        """Open one more level of archives. Returns those opened, and why others were not."""
        opened, failures = [], []
        inner = [member for member in self.members.values() if member.is_archive and not member.stray]
        self._levels += bool(inner)
        _check_nesting(self._levels)
        for member in inner:
            del self.members[member.parts, False]
            known = len(self.members)
            try:
                if member.data is None:
                    raise unreadable.too_large()
                self.unpack(member.data, member.parts)
                opened.append(member.path)
                self.inner.add(member.parts)
            except Unreadable as failure:
                if self._size > limits.UNPACKED_BYTES or self._count > limits.MEMBERS:
                    raise
                while len(self.members) > known:
                    self.members.popitem()
                failures.append(Unreadable(msg("{file}: {cause}", file=member.path, cause=failure.cause)))
        return opened, failures

    def spend(self, size: int) -> None:
        self._size += size
        if self._size > limits.UNPACKED_BYTES:
            limit = limits.UNPACKED_BYTES // limits.MB
            raise unreadable.resend(
                msg("The upload unpacks to more than the limit of {limit} MB.", limit=limit)
            )

    def _tally(self, count: int) -> None:
        self._count += count
        if self._count > limits.MEMBERS:
            raise unreadable.too_many_files()

    def _add(self, path: str, within: tuple[str, ...], size: int, read: Callable[[], bytes] | None) -> None:
        """`read` is None for a link or a device."""
        parts = tuple(part[-_NAME_LENGTH:] for part in split_path(path)[-_NAME_LENGTH:])
        if not parts:
            return
        if clutter := next((part for part in parts if is_clutter(part)), None):
            self.clutter.append(clutter)
            return
        if (stray := _is_stray(path)) or read is None:
            self.unsafe.append(path)
        if read:
            data = read() if worth_reading(parts[-1], size) else None
            self.members[within + parts, stray] = ArchiveMember(within + parts, data, stray)

    def _tar(self, stream: IO[bytes], within: tuple[str, ...]) -> None:
        with tarfile.open(fileobj=stream, mode="r|", tarinfo=_SizeLimitedHeader, encoding="utf-8") as tar:
            for info in tar:
                self._tally(1)
                if info.issparse() or self._size + info.size > limits.UNPACKED_BYTES * 1.01:
                    self.spend(info.size)  # known to be too much, before any is inflated
                file = tar.extractfile(info) if info.isfile() else None
                # tar stores a file that was named twice as a link to itself.
                if not info.isdir() and not (info.islnk() and info.linkname == info.name):
                    self._add(
                        readable(info.name, self.encodings), within, info.size, file.read if file else None
                    )
            # tarfile takes a cut between two members for the end, which a block of zeros must mark.
            if tar.fileobj.tell() < tar.offset + tarfile.BLOCKSIZE:
                raise unreadable.damaged()
        while stream.read(limits.MB):  # to reach the checksum
            pass

    def _zip(self, data: bytes, within: tuple[str, ...]) -> None:
        if data.count(b"PK\x01\x02") > 2 * limits.MEMBERS:  # before zipfile builds a record for each
            raise unreadable.too_many_files()
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            self._tally(len(archive.infolist()))
            self.spend(sum(info.file_size for info in archive.infolist()))
            for info in archive.infolist():
                if not (name := zip_name(info, self.encodings)).endswith("/"):
                    plain = stat.S_IFMT(info.external_attr >> 16) in (0, stat.S_IFREG)
                    self._add(
                        name, within, info.file_size, partial(read_zipped, archive, info) if plain else None
                    )

    def _seven_zip(self, data: bytes, within: tuple[str, ...]) -> None:
        import py7zr
        from py7zr.io import BytesIOFactory

        unpacked = BytesIOFactory(limits.ARCHIVE_BYTES)
        try:
            with py7zr.SevenZipFile(io.BytesIO(data)) as archive:
                if archive.needs_password():
                    raise unreadable.encrypted()
                self._tally(len(infos := archive.list()))
                self.spend(sum(info.uncompressed for info in infos))
                wanted = [
                    info.filename
                    for info in infos
                    if info.is_file
                    and worth_reading(info.filename, info.uncompressed)
                    and not _is_stray(info.filename)
                ]
                archive.extract(targets=wanted, factory=unpacked)
        except py7zr.PasswordRequired:
            raise unreadable.encrypted() from None
        files = {split_path(name): file for name, file in unpacked.products.items()}
        for file in files.values():
            file.seek(0)
        for info in infos:
            if not info.is_directory:
                found = files.get(split_path(info.filename))
                read = (
                    (found.read if found else bytes)
                    if info.is_file and not _is_stray(info.filename)
                    else None
                )
                self._add(readable(info.filename), within, info.uncompressed, read)


def split_path(path: str) -> tuple[str, ...]:
    return tuple(part for part in re.split(r"[/\\]", path) if part not in ("", ".", ".."))


def zip_name(info: zipfile.ZipInfo, encodings: Sequence[str]) -> str:
    """zipfile reads a name that is not marked as UTF-8 as CP437, which it hardly ever is."""
    known = info.flag_bits & 0x800 or info.orig_filename.isascii()
    name = info.orig_filename if known else info.orig_filename.encode("cp437")
    return readable(name, encodings).replace("\\", "/")


def read_zipped(archive: zipfile.ZipFile, info: zipfile.ZipInfo) -> bytes:
    if info.flag_bits & 1:
        raise unreadable.encrypted()
    if info.compress_type == zipfile.ZIP_BZIP2:
        # zipfile would inflate without bound, whatever size was declared. bzip2 has its own checksum.
        raw = copy.copy(info)
        raw.compress_type, raw.file_size = zipfile.ZIP_STORED, info.compress_size
        del raw.CRC
        with archive.open(raw) as packed, bz2.open(packed) as inflated:
            if len(data := inflated.read(info.file_size + 1)) != info.file_size:
                raise unreadable.damaged()
            return data
    try:
        with archive.open(info) as file:
            return b"".join(iter(partial(file.read, _ZIP_CHUNK), b""))
    except NotImplementedError:
        raise unreadable.resend(msg("The zip uses a kind of compression that can't be opened.")) from None


def _is_stray(path: str) -> bool:
    return bool(re.search(r"^[/\\]|^[A-Za-z]:|(^|[/\\])\.\.([/\\]|$)", path))


def _check_nesting(levels: int) -> None:
    if levels > limits.NESTING:
        raise unreadable.resend(
            msg("Archives are nested deeper than the limit of {limit}.", limit=limits.NESTING)
        )


def _gzipped_name(data: bytes, within: tuple[str, ...]) -> str:
    """The name of one file that was gzipped without tar."""
    if data[3] & 0b1100 == 0b1000:
        return readable(data[10:266].partition(b"\0")[0])
    return within[-1].removesuffix(".gz") if within else ""


class _Metered(io.RawIOBase):
    """Charges what a decompressor yields to the upload's limit."""

    def __init__(self, source: io.BufferedIOBase, contents: Contents) -> None:
        self.source = source
        self.contents = contents
        self.ended = False

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        data = b""
        while not self.ended and len(data) < min(len(buffer), HEAD_BYTES):
            try:
                chunk = self.source.read1(len(buffer) - len(data))
            except gzip.BadGzipFile as error:
                if "Not a gzipped file" not in str(error):  # bytes after the end, which gzip too ignores
                    raise
                chunk = b""
            data, self.ended = data + chunk, not chunk
        self.contents.spend(len(data))
        buffer[: len(data)] = data
        return len(data)


class _SizeLimitedHeader(tarfile.TarInfo):
    """tarfile reads and parses an extended header whole, however long it claims to be."""

    def _proc_member(self, tar: tarfile.TarFile) -> Any:
        extended = (
            tarfile.XHDTYPE,
            tarfile.XGLTYPE,
            tarfile.SOLARIS_XHDTYPE,
            tarfile.GNUTYPE_LONGNAME,
            tarfile.GNUTYPE_LONGLINK,
        )
        if self.size < 0 or (self.type in extended and self.size > _TAR_HEADER_BYTES):
            raise unreadable.damaged()
        return super()._proc_member(tar)  # type: ignore[misc]
