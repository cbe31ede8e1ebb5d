"""A small assignment to open uploads against."""

from dataclasses import dataclass

from grader.intake.inbox import read_inboxes
from grader.intake.opening import open_upload
from grader.intake.submission import PackedUpload, Upload
from grader.intake.upload import read_upload
from grader.intake.versions import choose_version, content_digest
from grader.judging.assignment import Files

HEADER = "int deal();\n"
CPP = {"poker.cpp": '#include "poker.h"\nint deal() { return 7; }\n', "poker.h": HEADER}
PYTHON = {"poker.py": "def deal():\n    return 7\n"}
FILES = {"cpp": Files(("poker.cpp",), ("poker.h",)), "python": Files(("poker.py",))}
STARTER = {
    "cpp": {"poker.cpp": '#include "poker.h"\nint deal() { return 0; }\n', "poker.h": HEADER},
    "python": {"poker.py": "def deal():\n    pass\n"},
}
COURSE = ("main.cpp", "main.py", "poker_ai.cpp", "poker_ai.h", "poker.h", "poker.cpp", "poker.py", "Makefile")


def opened(upload, files=FILES, **options):
    if isinstance(upload, bytes):
        upload = PackedUpload(name="2016710580.tar.gz", data=upload, sha256="")
    return open_upload(upload, files, lambda language: STARTER.get(language, {}), COURSE, **options)


@dataclass(frozen=True)
class _Version:
    upload: Upload
    content: str

    def __getattr__(self, name):
        return getattr(self.upload, name)


@dataclass(frozen=True)
class Counted:
    student_id: str
    upload: Upload
    others: tuple
    flags: tuple
    doubt: object

    @property
    def identified(self):
        return not self.student_id.startswith("_")


def counted(paths, late=None, **options):
    """The version that counts for each student in the inboxes."""
    found = []
    for student_id, uploads in read_inboxes(paths, **options).uploads.items():
        versions = [_Version(each, content_digest(read_upload(each))) for each in uploads]
        row = options.get("roster", {}).get(student_id)
        selection = choose_version(versions, late, row.extension if row else "")
        upload, flags = selection.chosen.upload, selection.chosen.flags + selection.flags
        found.append(Counted(student_id, upload, selection.versions[1:], flags, selection.doubt))
    return found


def codes(*flagged):
    return {flag.code for each in flagged for flag in each.flags}
