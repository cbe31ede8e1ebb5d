"""The names that Canvas, Moodle and Blackboard give to what they download."""

import re
from datetime import datetime
from typing import NamedTuple

_CANVAS = re.compile(r"(?P<person>[^_\d]*)(?P<late>_LATE|_late)?_(?P<user>\d+)_\d{2,}_(?P<file>.+)")
_MOODLE = re.compile(r"(?P<person>.*?)_(?P<user>\d+)_assignsubmission_[a-z]+_?(?P<file>.*)")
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
        try:
            time = datetime.strptime(match["time"], "%Y-%m-%d-%H-%M-%S")
        except ValueError:
            return None
        words = match["title_and_user"].split("_")
        logins = tuple("_".join(words[start:]) for start in range(1, len(words)))
        user = f"blackboard {match['title_and_user']}"
        return LmsName(
            user, match["file"] or "", logins=logins, submitted_at=time, is_receipt=not match["file"]
        )
    if match := _CANVAS.fullmatch(name):
        user, late = match["user"], bool(match["late"])
        return LmsName(f"canvas {user}", match["file"], match["person"], canvas_id=user, late=late)
    return None
