"""A student's standing: the result with marks and penalties applied. Every view is drawn from this."""

from datetime import datetime

import msgspec

from grader.model.findings import Flag, Place
from grader.model.messages import Message
from grader.model.result import Result


class Award(msgspec.Struct, frozen=True):
    """Points that a person gave for an item: a manual mark, or an override of an automatic one."""

    points: float
    by: str
    why: str = ""


class Comment(msgspec.Struct, frozen=True):
    text: str
    by: str
    place: Place | None = None


class Penalty(msgspec.Struct, frozen=True):
    points: float
    reason: Message


class AppliedPatch(msgspec.Struct, frozen=True):
    """A TA's mend of a submission that did not build, as a unified diff."""

    diff: str
    penalty: float
    by: str
    why: str


class Grade(msgspec.Struct, frozen=True, kw_only=True):
    result: Result
    name: str = ""
    file: str = ""  # the name of what was handed in
    submitted_at: datetime | None = None
    awards: dict[str, Award] = {}  # by item id
    total: Award | None = None  # a final score that a person set, in place of the sum
    comments: tuple[Comment, ...] = ()
    penalties: tuple[Penalty, ...] = ()
    patch: AppliedPatch | None = None
    flags: tuple[Flag, ...] = ()  # the result's and the gradebook's, less those that a person settled
    score: float | None = None  # None while anything is pending
    max_score: float = 0
