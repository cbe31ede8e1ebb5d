"""A student's result with marks and penalties applied. Every view is drawn from this."""

from datetime import datetime

import msgspec

from grader.model.findings import Flag, Place
from grader.model.messages import Message
from grader.model.result import HintLevel, Penalty, Result


class Award(msgspec.Struct, frozen=True):
    """Points that a person gave for an item: a manual mark, or an override of an automatic one."""

    points: float
    by: str
    why: str = ""


class Comment(msgspec.Struct, frozen=True):
    text: str
    by: str
    place: Place | None = None
    subject: str = ""  # of its mark


class AppliedPatch(msgspec.Struct, frozen=True):
    """A TA's change to a submission that did not build, as a unified diff."""

    diff: str
    penalty: float
    by: str
    why: str


class AppliedSettings(msgspec.Struct, frozen=True):
    """What a TA had this one submission graded with."""

    values: tuple[tuple[Message, str], ...]  # each under its label
    penalty: float
    by: str
    why: str


class Grade(msgspec.Struct, frozen=True, kw_only=True):
    result: Result
    name: str = ""
    file: str = ""  # the name of what was handed in
    checked_path: str = ""  # in a self-check, the path as it was typed
    submitted_at: datetime | None = None
    awards: dict[str, Award] = {}  # by item id
    total: Award | None = None  # a final score that a person set, in place of the sum
    comments: tuple[Comment, ...] = ()
    penalties: tuple[Penalty, ...] = ()
    lateness: Penalty | None = None  # one of the penalties, unless it is excused
    excused: Award | None = None
    patch: AppliedPatch | None = None
    settings: AppliedSettings | None = None
    flags: tuple[Flag, ...] = ()  # the result's and the gradebook's, less those that a person settled
    score: float | None = None  # None while anything is pending
    max_score: float = 0
    hints_allowed: HintLevel = "lines"  # what the rubric lets the student see
