"""Decides whose fault a failed build is."""

import re
from collections.abc import Mapping, Sequence

from grader.languages.base import Driver
from grader.languages.c_syntax import words
from grader.languages.cpp.building import Attempt
from grader.languages.cpp.diagnostics import Remark
from grader.languages.cpp.includes import UNIT_SUFFIXES
from grader.languages.hints import NO_MISTAKE_NAMED
from grader.model.messages import Message, msg

_ABOUT_THE_INTERFACE = re.compile(
    "has no member|no matching function|is private|is protected|no declaration matches|does not match any"
    "|member function declared in|was not declared|has not been declared|does not name a type|is not a member"
    "|cannot convert|invalid conversion|invalid initialization|cannot bind|too (?:few|many) arguments"
    "|incomplete type|void value not ignored"
    "|no member named|no matching member function|is a private member|undeclared identifier|unknown type name"
)


def doubt_about_the_course(attempt: Attempt, errors: Sequence[Remark], driver: Driver) -> Message | None:
    """Set when the student's own files compile, and the failure may lie with the course's or the machine."""
    texts = [error.diagnostic.text for error in errors]
    if "internal compiler error" in attempt.run.stderr or not texts:
        return NO_MISTAKE_NAMED
    if (attempt.failed_at == "driver" and not _ABOUT_THE_INTERFACE.search(texts[0])) or any(
        _is_the_courses_to_define(text, driver) for text in texts
    ):
        return msg(
            "The submission compiles, but not together with the course's code: {error}", error=texts[0]
        )
    return None


def _is_the_courses_to_define(error: str, driver: Driver) -> bool:
    missing = re.match(r"undefined reference to '(?:\w+::)*(\w+)", error)
    if not (missing and driver.starter and driver.files):
        return False
    units = {name: text for name, text in driver.starter.items() if name.endswith(UNIT_SUFFIXES)}
    return missing[1] in _words({**driver.starter, **driver.files}) - _words(units)


def _words(files: Mapping[str, str]) -> set[str]:
    return words("\n".join(files.values()))
