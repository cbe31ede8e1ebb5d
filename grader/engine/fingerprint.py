"""Digests of everything that can change a verdict, and of nothing else: not points, titles or templates."""

import hashlib
from functools import cache
from pathlib import Path

import msgspec

import grader as tool
import reference
from grader.engine.grading import Grader
from grader.rubric.bundle import digest_of
from grader.rubric.discovery import files_under
from grader.version import VERSION

_JUDGING_PARTS = ("assignments", "engine", "formats", "intake", "judging", "languages", "model", "sandbox")


def fingerprint(value: object) -> str:
    return hashlib.sha256(msgspec.json.encode(value)).hexdigest()


def grader_key(grader: Grader) -> str:
    """All but the submission and its toolchain, which is known only once the submission is opened."""
    return fingerprint([tool_digest(), grader.bundle.digest, grader.sandbox.name, grader.thorough])


@cache
def tool_digest() -> str:
    """The version alone would miss a checkout that changed between releases."""
    parts = [Path(reference.__file__).parent, *(Path(tool.__file__).parent / part for part in _JUDGING_PARTS)]
    return fingerprint([VERSION, digest_of(file for part in parts for file in files_under(part))])
