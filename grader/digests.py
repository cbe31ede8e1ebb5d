"""Digests of values, of files and of the tool's own code, which key what is cached."""

import hashlib
from collections.abc import Iterable
from functools import cache
from pathlib import Path

import msgspec

import reference
from grader.model.errors import UsageError
from grader.model.messages import msg
from grader.version import VERSION

_JUDGING_PARTS = ("assignments", "engine", "formats", "intake", "judging", "languages", "model", "sandbox")


def fingerprint(value: object) -> str:
    return hashlib.sha256(msgspec.json.encode(value)).hexdigest()


@cache
def tool_digest() -> str:
    """The version alone would miss a checkout that changed between releases."""
    parts = [Path(reference.__file__).parent, *(Path(__file__).parent / part for part in _JUDGING_PARTS)]
    return fingerprint([VERSION, digest_of(file for part in parts for file in files_under(part))])


def digest_of(files: Iterable[Path]) -> str:
    digest = hashlib.sha256()
    for file in files:
        digest.update(hashlib.sha256(bytes(Path(file.name)) + b"\0" + needed_bytes(file)).digest())
    return digest.hexdigest()


def files_under(root: Path) -> list[Path]:
    if not root.is_dir():
        return [root]
    return sorted(
        file
        for file in root.rglob("*")
        if file.is_file()
        and not any(part.startswith((".", "__pycache__")) for part in file.relative_to(root).parts)
    )


def needed_bytes(file: Path) -> bytes:
    try:
        return file.read_bytes()
    except OSError as error:
        raise UsageError(
            msg(
                "can't read {file}, which the rubric needs: {reason}",
                file=str(file),
                reason=str(error.strerror),
            )
        ) from error
