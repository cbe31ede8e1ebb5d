"""Digests of everything that can change a verdict, and of nothing else: not points, titles or templates."""

from grader.digests import fingerprint, tool_digest
from grader.engine.grading import Grader


def grader_key(grader: Grader) -> str:
    """All but the submission and its toolchain, which is known only once the submission is opened."""
    return fingerprint([tool_digest(), grader.bundle.digest, grader.sandbox.name, grader.thorough])
