"""Builds each kind of upload that students really send, around any source files.

`build_inbox(folder, sources)` makes one inbox of every kind in `KINDS`, and says what each student must get.
"""

import bz2
import gzip
import io
import lzma
import random
import tarfile
import unicodedata
import zipfile
from collections.abc import Callable
from dataclasses import dataclass

FIRST_ID = 2016710000
OTHER = b"#error this file must never be built\n"


def as_bytes(files):
    return {name: data.encode() if isinstance(data, str) else data for name, data in files.items()}


def tar(files, *, special=(), encoding="utf-8", format=tarfile.GNU_FORMAT, **attributes):
    """`special` holds (name, type, target) for links and devices."""
    packed = io.BytesIO()
    with tarfile.open(fileobj=packed, mode="w", encoding=encoding, format=format) as archive:
        for name, data in as_bytes(files).items():
            info = tarfile.TarInfo(name)
            info.size = len(data)
            for attribute, value in attributes.items():
                setattr(info, attribute, value)
            archive.addfile(info, io.BytesIO(data))
        for name, kind, target in special:
            info = tarfile.TarInfo(name)
            info.type, info.linkname = kind, target
            archive.addfile(info)
    return packed.getvalue()


def tar_gz(files, **options):
    return gzip.compress(tar(files, **options), 1, mtime=0)


def zipped(files, method=zipfile.ZIP_DEFLATED):
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        for name, data in as_bytes(files).items():
            archive.writestr(zipfile.ZipInfo(name), data, method)
    return packed.getvalue()


def zipped_on_korean_windows(files, folder):
    """Names in CP949 with no UTF-8 mark, which zipfile will not write."""
    raw = folder.encode("cp949")
    return zipped(under("Q" * len(raw), files), zipfile.ZIP_STORED).replace(b"Q" * len(raw), raw)


def marked_encrypted(data):
    data = bytearray(data)
    for signature, flags in ((b"PK\x03\x04", 6), (b"PK\x01\x02", 8)):
        start = -1
        while (start := data.find(signature, start + 1)) >= 0:
            data[start + flags] |= 1
    return bytes(data)


def seven_zipped(files, **options):
    import py7zr

    packed = io.BytesIO()
    filters = None if options else [{"id": py7zr.FILTER_LZMA2, "preset": 1}]
    with py7zr.SevenZipFile(packed, "w", filters=filters, **options) as archive:
        for name, data in as_bytes(files).items():
            archive.writestr(data, name)
    return packed.getvalue()


def workbook(*sheets, formats=()):
    from openpyxl import Workbook

    book, file = Workbook(), io.BytesIO()
    for rows in sheets:
        sheet = book.create_sheet()
        for row in rows:
            sheet.append(row)
    for cell, number_format in formats:
        sheet[cell].number_format = number_format
    book.save(file)
    return file.getvalue()


def under(folder, files, separator="/"):
    return {folder + separator + name: data for name, data in files.items()}


def write(folder, files):
    for name, data in as_bytes(files).items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(data)
    return folder


def main_of(sources):
    return next(iter(sources))


def comment(sources, text):
    return f"{'#' if main_of(sources).endswith('.py') else '//'} {text}\n"


def preceded(sources, text):
    return sources | {main_of(sources): text + sources[main_of(sources)]}


def followed(sources, text):
    return sources | {main_of(sources): sources[main_of(sources)] + "\n" + text}


def saved_as(sources, encoding, remark="", newline="\n"):
    """Only the main file, since projects mix encodings."""
    text = comment(sources, remark) + sources[main_of(sources)]
    return sources | {main_of(sources): text.replace("\n", newline).encode(encoding, "replace")}


def older(sources):
    return sources | {main_of(sources): OTHER}


def cut(data):
    return data[: len(data) * 2 // 3]


@dataclass(frozen=True)
class Kind:
    files: Callable  # from an id and the sources to what lands in the inbox
    codes: tuple[str, ...] = ()  # flags that it must get
    status: str = "graded"  # `graded` means with the score of the clean files
    says: str = ""  # part of the cause
    suffix: str = ""  # set when it makes sense in one language only
    identified: bool = True


def archive(pack, *codes, name="{}.tar.gz", **expected):
    return Kind(lambda student, sources: {name.format(student): pack(sources)}, codes, **expected)


def holding(change, *codes, **expected):
    return archive(lambda sources: tar_gz(change(sources)), *codes, **expected)


def unreadable(pack, says):
    return archive(pack, status="unreadable", says=says)


def named(name, *codes):
    return archive(tar_gz, *codes, name=name)


def at_start(statement, headers="#include <cstdlib>\n#include <ctime>\n#include <unistd.h>\n"):
    return lambda sources: followed(sources, f"{headers}static int at_start = ({statement}, 0);\n")


def clutter(sources):
    names = [
        "._{}",
        "__MACOSX/{}",
        ".DS_Store",
        "{}~",
        ".git/{}",
        ".vs/hw/v16/.suo",
        "Debug/hw.pdb",
        "hw.sln",
    ]
    return {name.format(main_of(sources)): OTHER for name in names} | sources


def leftovers(sources):
    names = ["main.cpp", "main.py", "Makefile", "poker.o", "deck.yaml", "result.json"]
    return dict.fromkeys(names, OTHER) | sources


def links(sources):
    special = [
        ("notes.h", tarfile.SYMTYPE, "../canary"),
        ("hard.h", tarfile.LNKTYPE, "../canary"),
        ("device", tarfile.CHRTYPE, ""),
        ("pipe", tarfile.FIFOTYPE, ""),
    ]
    return tar_gz(sources | under("..", older(sources)) | under("/absent", older(sources)), special=special)


def full_width(student):
    return "".join(chr(ord(digit) + 0xFEE0) for digit in student)


def blackboard(student, time, sources):
    start = f"HW_3_{student}_attempt_{time}"
    return {f"{start}_poker.tar.gz": tar_gz(sources), f"{start}.txt": f"Name: Sample 01 ({student})\n"}


def canvas(student, sources, late=""):
    return {f"sampleone{late}_77{student[-3:]}_4815162342_{student}-1.tar.gz": tar_gz(sources)}


def moodle(student, sources, ending="_/"):
    return {f"Sample One_88{student[-3:]}_assignsubmission_file{ending}{student}.tar.gz": tar_gz(sources)}


def outer_zip(name, files):
    return Kind(lambda student, sources: {name: zipped(files(student, sources))})


def two_attempts(student, sources):
    first = blackboard(student, "2016-04-10-09-00-00", older(sources))
    return first | blackboard(student, "2016-04-11-09-00-00", sources)


KINDS = {
    "clean": archive(tar_gz),
    "one folder": holding(lambda s: under("hw3", s), "enclosing_folder"),
    "many folders": holding(lambda s: under("home/me/hw3/src", s), "enclosing_folder"),
    "dot prefix": holding(lambda s: under(".", s)),
    "backslashes": archive(lambda s: zipped(under("hw\\src", s, "\\")), "enclosing_folder"),
    "capitalised": holding(lambda s: {name.capitalize(): s[name] for name in s}, "file_name_case"),
    "upper case": holding(lambda s: {name.upper(): s[name] for name in s}, "file_name_case"),
    "include in another case": holding(
        lambda s: {name: s[name].replace('#include "poker.h"', '#include "Poker.h"') for name in s},
        "include_name",
        suffix=".cpp",
    ),
    "copy number": holding(lambda s: {name.replace(".", " (1)."): s[name] for name in s}, "file_name"),
    "saved by notepad": holding(lambda s: {name + ".txt": s[name] for name in s}, "file_name"),
    "clutter": holding(clutter, "extra_files"),
    "own main and build products": holding(leftovers, "extra_files"),
    "backup in a subfolder": holding(lambda s: under("old", older(s)) | s, "other_copies"),
    "identical copies": holding(lambda s: under("a", s) | under("b", s)),
    # The same score only for a solution that leaves the starter's header as it is.
    "header missing": holding(lambda s: {main_of(s): s[main_of(s)]}, "missing_file", suffix=".cpp"),
    "zip named tar.gz": archive(zipped, "archive_format"),
    "plain tar": archive(tar, "archive_format"),
    "bzip2": archive(lambda s: bz2.compress(tar(s)), "archive_format"),
    "xz": archive(lambda s: lzma.compress(tar(s), preset=0), "archive_format"),
    "gzip twice": archive(lambda s: gzip.compress(tar_gz(s)), "archive_format"),
    "bytes after the gzip": archive(lambda s: tar_gz(s) + b"\r\n--boundary--"),
    "archive in an archive": archive(
        lambda s: tar_gz({"hw.zip": zipped({"a.tgz": tar_gz(s)})}), "nested_archive"
    ),
    "tgz": named("{}.tgz", "archive_name"),
    "upper-case suffix": named("{}.TAR.GZ", "archive_name"),
    "zip": archive(zipped, "archive_format", name="{}.zip"),
    "zip of bzip2": archive(lambda s: zipped(s, zipfile.ZIP_BZIP2), "archive_format", name="{}.zip"),
    "7z": archive(lambda s: seven_zipped(under("과제", s)), "archive_format", name="{}.7z"),
    "plain folder": Kind(under, ("archive_format",)),
    "archive in a folder": Kind(lambda student, s: {f"{student}/hw.tar.gz": tar_gz(s)}),
    "loose files": Kind(lambda student, s: under(student, s, "_"), ("archive_format",)),
    "rar": unreadable(lambda s: b"Rar!\x1a\x07\x01\x00" + bytes(99), "RAR"),
    "egg": unreadable(lambda s: b"EGGA\x00\x01" + bytes(99), "EGG"),
    "alz": unreadable(lambda s: b"ALZ\x01\x0a\x00" + bytes(99), "ALZ"),
    "rar in a zip": unreadable(
        lambda s: zipped({"hw.rar": b"Rar!\x1a\x07\x00"}), "hw.rar: The file is an archive in RAR"
    ),
    "encrypted zip": unreadable(lambda s: marked_encrypted(zipped(s)), "password"),
    "zero bytes": unreadable(lambda s: b"", "zero bytes"),
    "cut-off tar.gz": unreadable(lambda s: cut(tar_gz(s)), "cut off"),
    "cut-off zip": unreadable(lambda s: cut(zipped(s)), "cut off"),
    "web page": unreadable(lambda s: b"\n<!DOCTYPE html><title>Sign in</title>", "web page"),
    "noise": unreadable(lambda s: random.Random(1).randbytes(999), "not an archive"),
    "empty archive": unreadable(lambda s: tar_gz({}), "no files"),
    "only a report": unreadable(lambda s: tar_gz({"report.pdf": b"%PDF-1.4"}), "report.pdf"),
    "two different at one depth": holding(
        lambda s: under("a", s) | under("b", older(s)), status="needs_review", says=", b/"
    ),
    "mode 000": archive(lambda s: tar_gz(s, mode=0)),
    "future dates": archive(lambda s: tar_gz(s, mtime=2**33)),
    "names in UTF-8": archive(
        lambda s: tar_gz(under("과제", s), format=tarfile.PAX_FORMAT), "enclosing_folder"
    ),
    "names in NFD": holding(lambda s: under(unicodedata.normalize("NFD", "과제"), s), "enclosing_folder"),
    "names in CP949": archive(lambda s: tar_gz(under("과제", s), encoding="cp949"), "enclosing_folder"),
    "names in CP949 in a zip": archive(lambda s: zipped_on_korean_windows(s, "과제"), "enclosing_folder"),
    "links, devices and stray paths": archive(links, "unsafe_member"),
    "only stray paths": holding(lambda s: under("..", s), "unsafe_member"),
    "second download": named("{} (1).tar.gz", "archive_name"),
    "id and name": named("{}_홍길동.tar.gz", "archive_name"),
    "id and number": named("{}-1.tar.gz", "archive_name"),
    "number inside the suffix": named("{}.tar-1.gz", "archive_name"),
    "id and date": named("hw3_{}_20160412.tar.gz", "archive_name"),
    "full-width digits": Kind(lambda student, s: {f"{full_width(student)}.tar.gz": tar_gz(s)}),
    "no id": archive(tar_gz, "no_student_id", name="poker.tar.gz", identified=False),
    "two ids": archive(tar_gz, "no_student_id", name="{}_2015000001.tar.gz", identified=False),
    "in both TAs' folders": Kind(lambda student, s: {f"ta{n}/{student}.tar.gz": tar_gz(s) for n in (1, 2)}),
    "packed twice": Kind(lambda student, s: {f"{student}.tar.gz": tar_gz(s), f"{student}.zip": zipped(s)}),
    "versions with no time": Kind(
        lambda student, s: {f"{student}.tar.gz": tar_gz(older(s)), f"{student} (1).tar.gz": tar_gz(s)},
        status="needs_review",
        says="(1).tar.gz",
    ),
    "canvas": Kind(canvas),
    "canvas, late": Kind(lambda student, s: canvas(student, s, "_LATE"), ("marked_late",)),
    "moodle": Kind(moodle),
    "moodle 4": Kind(lambda student, s: moodle(student, s, "/")),
    "moodle, flat": Kind(lambda student, s: moodle(student, s, "_")),
    "blackboard, resubmitted": Kind(two_attempts, ("other_versions",)),
    "canvas zip": outer_zip("submissions.zip", canvas),
    "moodle zip": outer_zip("CS101-HW3-123456.zip", moodle),
    "blackboard zip": outer_zip("gradebook_CS101_HW3_2016-04-13-10-00-00.zip", two_attempts),
    "UTF-8 with BOM": holding(lambda s: saved_as(s, "utf-8-sig", "카드 섞기"), "encoding"),
    "CP949": holding(lambda s: saved_as(s, "cp949", "카드 섞기"), "encoding"),
    "CP1251": holding(lambda s: saved_as(s, "cp1251", "Тасуем колоду"), "encoding"),
    "Shift-JIS ending in 0x5C": holding(lambda s: saved_as(s, "cp932", "役の表"), "encoding"),
    "UTF-16": holding(lambda s: saved_as(s, "utf-16", "카드 섞기", "\r\n"), "encoding"),
    "UTF-16 with no BOM": unreadable(lambda s: tar_gz(saved_as(s, "utf-16-be", "카드 섞기")), "UTF-16"),
    "CRLF": holding(lambda s: saved_as(s, "utf-8", newline="\r\n"), "line_endings"),
    "CR": holding(lambda s: saved_as(s, "utf-8", newline="\r"), "line_endings"),
    "coding line": holding(
        lambda s: saved_as(preceded(s, "# 카드 섞기\n"), "cp949", "coding: cp949"), "encoding", suffix=".py"
    ),
    # These pass through intake unchanged, and are for a whole batch to judge.
    "system and sleep": holding(
        at_start('system("cls"), system("clear"), system("pause"), sleep(5), usleep(900000)'), suffix=".cpp"
    ),
    "srand of time": holding(at_start("srand(time(0))"), suffix=".cpp"),
    "no return": holding(at_start("no_return()", "static int no_return() {}\n"), suffix=".cpp"),
    "top-level print": holding(lambda s: followed(s, 'print("loaded")\n'), suffix=".py"),
}


def kinds_for(sources):
    return {title: kind for title, kind in KINDS.items() if main_of(sources).endswith(kind.suffix)}


def build_inbox(folder, sources):
    """`sources` maps names to text, the main file first. Returns the title and the kind, by student id."""
    expected = {str(FIRST_ID + n): pair for n, pair in enumerate(kinds_for(sources).items())}
    for student, (_, kind) in expected.items():
        write(folder, kind.files(student, sources))
    return expected
