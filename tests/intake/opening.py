"""A small assignment to open uploads against."""

from grader.intake.opening import open_upload
from grader.intake.submission import Parcel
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
        upload = Parcel(name="2016710580.tar.gz", data=upload, sha256="")
    return open_upload(upload, files, lambda language: STARTER.get(language, {}), COURSE, **options)


def codes(*flagged):
    return {flag.code for each in flagged for flag in each.flags}
