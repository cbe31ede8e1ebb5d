"""Each refusal happens in a process whose memory and CPU time are capped."""

import bz2
import gzip
import struct
import subprocess
import sys
import tarfile
import zipfile
from pathlib import Path

import pytest

from grader.formats import limits
from grader.formats.limits import MB
from tests.intake.inboxes import tar, tar_gz, zipped
from tests.intake.opening import CPP, opened

CAPPED = """
import resource, sys
from pathlib import Path
resource.setrlimit(resource.RLIMIT_AS, (400 << 20,) * 2)
resource.setrlimit(resource.RLIMIT_CPU, (20, 20))
from grader.model.errors import UsageError
from grader.intake.upload import upload_at
from grader.intake.roster import read_roster
from grader.formats.yaml_files import read_yaml
from tests.intake.opening import opened
for path in map(Path, sys.argv[1:]):
    try:
        read = {".yaml": read_yaml, ".csv": read_roster, ".xlsx": read_roster}.get(path.suffix)
        print(read(path) and "accepted" if read else opened(upload_at(path)).cause.say())
    except UsageError as error:
        print(error)
"""
ZEROS = gzip.compress(bytes(8 * MB))  # gzip streams join end to end


def header(name, size, kind=tarfile.REGTYPE):
    info = tarfile.TarInfo(name)
    info.size, info.type = size, kind
    return gzip.compress(info.tobuf(tarfile.GNU_FORMAT))


def nested(levels):
    return tar_gz({"inner.tgz": nested(levels - 1)} if levels else CPP)


def zip_declaring(size, payload, method):
    data = bytearray(zipped({"poker.cpp": payload}, zipfile.ZIP_STORED))
    entry = data.rindex(b"PK\x01\x02")
    struct.pack_into("<H", data, entry + 10, method)
    struct.pack_into("<I", data, entry + 24, size)
    return bytes(data)


def gzipped(times):
    return gzip.compress(gzipped(times - 1)) if times else tar(CPP)


ALIASES = "a0: &a0 [x, x]\n" + "".join(f"a{n + 1}: &a{n + 1} [*a{n}, *a{n}, *a{n}]\n" for n in range(30))
REFUSALS = {
    "huge.tar.gz": (lambda: 8192 * MB, "limit of 64 MB"),
    "declared.tar.gz": (lambda: header("a", 4096 * MB) + ZEROS * 512, "limit of 256 MB"),
    "padded.tar.gz": (lambda: tar_gz(CPP) + ZEROS * 512, "limit of 256 MB"),
    "long header.tar.gz": (lambda: header("a", 200 * MB, tarfile.XHDTYPE) + ZEROS * 25, "damaged"),
    "declared.zip": (lambda: zip_declaring(4000 * MB, b"x", zipfile.ZIP_DEFLATED), "limit of 256 MB"),
    "undeclared.zip": (
        lambda: zip_declaring(9, bz2.compress(bytes(8 * MB)) * 99, zipfile.ZIP_BZIP2),
        "damaged",
    ),
    "members.tar.gz": (lambda: gzip.compress(tar({"a": ""})[:512] * 1000) * 999, "limit of 20000 files"),
    "members.zip": (lambda: zipped(CPP) + b"PK\x01\x02" * MB, "limit of 20000 files"),
    "nested.tar.gz": (lambda: nested(limits.NESTING + 1), "nested deeper"),
    "layers.tar.gz": (lambda: gzipped(50), "nested deeper"),
    "source.tar.gz": (
        lambda: tar_gz(CPP | {"poker.cpp": " " * (MB + 1)}),
        "poker.cpp is larger than the limit",
    ),
    "huge.yaml": (lambda: 8192 * MB, "limit of 2 MB"),
    "aliases.yaml": (ALIASES.encode, "counting aliases"),
    "deep.yaml": (lambda: b"[" * MB, "nested deeper"),
    "huge.csv": (lambda: 8192 * MB, "limit of 16 MB"),
    "wide.csv": (lambda: b"id" + b"," * 9999 + b"\n1" * 9999, "cells"),
}


@pytest.fixture(scope="module")
def answers(tmp_path_factory):
    folder = tmp_path_factory.mktemp("limits")
    for name, (make, _) in REFUSALS.items():
        with (folder / name).open("wb") as file:
            data = make()
            file.truncate(data) if isinstance(data, int) else file.write(data)
    command = [sys.executable, "-c", CAPPED, *(folder / name for name in REFUSALS)]
    run = subprocess.run(command, cwd=Path(__file__).parents[2], capture_output=True, text=True, timeout=300)
    assert run.returncode == 0, run.stderr
    return dict(zip(REFUSALS, run.stdout.splitlines(), strict=True))


@pytest.mark.parametrize("name", REFUSALS)
def test_past_a_limit(answers, name):
    assert REFUSALS[name][1] in answers[name]


def test_at_the_limits():
    assert opened(nested(limits.NESTING)).sources == CPP
    assert opened(tar_gz(CPP | {"poker.cpp": " " * MB, "poker.exe": bytes(9 * MB)})).status is None


def test_a_bzip2_member_is_read_no_further_than_it_declares():
    assert opened(zip_declaring(3, bz2.compress(b"int x;"), zipfile.ZIP_BZIP2)).status == "unreadable"


def test_the_sources_together_are_limited():
    headers = {f"{number}.h": " " * MB for number in range(4)}
    files = headers | {"poker.cpp": "".join(f'#include "{name}"\n' for name in headers)}
    assert "together are larger" in opened(tar_gz(files)).cause.say()
