"""The names that Canvas, Moodle and Blackboard give to what they download."""

import re
from datetime import datetime
from typing import NamedTuple

from grader.intake.ids import is_date

_LATE = r"(?P<late>_LATE|_late)?"
_CANVAS = re.compile(rf"(?P<person>[^_]*){_LATE}_(?P<user>\d+)_(?P<attachment>\d{{2,}})_(?P<file>.+)")
_CANVAS_ANONYMOUS = re.compile(
    rf"(?P<person>anon){_LATE}_(?P<user>[A-Za-z0-9]{{5}})(?:_\d{{2,}})?_(?P<file>.+)"
)
_CANVAS_TYPED = re.compile(rf"(?P<person>[^_]*){_LATE}_(?P<user>\d+)_(?P<file>(?:text|link)\.html)")
_MOODLE = re.compile(r"(?P<person>.*?)_(?P<user>\d+)_assignsubmission_[a-z]+_?(?P<file>.*)")
_MOODLE_DOWNLOAD = re.compile(r"(?i).+-.+-\d+(\s*\(\d+\))?(\.zip)?")
_BLACKBOARD = re.compile(
    r"(?P<title_and_user>.+?_.+?)_attempt_(?P<time>\d{4}(?:-\d\d){5})(?:_(?P<file>.+)|\.txt)"
)


class LmsName(NamedTuple):
    user: str  # the same for every file of one student; not a student id
    file: str  # the student's own name for it; empty for a Moodle folder
    person: str = ""
    logins: tuple[str, ...] = ()  # the longest first, since a title and a login can both hold `_`
    canvas_id: str = ""
    submitted_at: datetime | None = None  # in the course's zone
    late: bool = False
    is_receipt: bool = False


def parse_lms_name(name: str) -> LmsName | None:
    if len(name) > 400:
        return None
    if match := _MOODLE.fullmatch(name):
        return LmsName(f"moodle {match['user']}", match["file"], match["person"])
    if match := _BLACKBOARD.fullmatch(name):
        return _blackboard(match)
    match = _CANVAS_ANONYMOUS.fullmatch(name) or _CANVAS_TYPED.fullmatch(name) or _canvas_upload(name)
    if match:
        user, late = match["user"], bool(match["late"])
        return LmsName(f"canvas {user}", match["file"], match["person"], canvas_id=user, late=late)
    return None


def is_moodle_download(name: str, names_inside: list[str]) -> bool:
    """`<course>-<assignment>-<module id>`, whose last number can look like a student id."""
    return bool(_MOODLE_DOWNLOAD.fullmatch(name[:400]) and names_inside) and all(
        _MOODLE.fullmatch(each[:400]) for each in names_inside
    )


def _canvas_upload(name: str) -> re.Match[str] | None:
    """Canvas keeps the digits of a person's name, but `hw3_<id>_<date>_…` is a name that a student chose."""
    match = _CANVAS.fullmatch(name)
    if not match or not re.search(r"\d", match["person"]):
        return match
    numbered_by_canvas = len(match["attachment"]) >= 5 and not is_date(match["attachment"])
    return match if numbered_by_canvas and not is_date(match["user"]) else None


def _blackboard(match: re.Match[str]) -> LmsName | None:
    try:
        time = datetime.strptime(match["time"], "%Y-%m-%d-%H-%M-%S")
    except ValueError:
        return None
    words = match["title_and_user"].split("_")
    logins = tuple("_".join(words[start:]) for start in range(1, len(words)))
    user = f"blackboard {match['title_and_user']}"
    return LmsName(user, match["file"] or "", logins=logins, submitted_at=time, is_receipt=not match["file"])
