"""Whose a file is, by its name: student ids, and the names that Canvas, Moodle and Blackboard give."""

import hashlib
import re
import unicodedata
from collections.abc import Iterable
from datetime import datetime
from typing import NamedTuple

from grader.formats.file_names import is_safe_id
from grader.languages.registry import SOURCE_SUFFIXES
from grader.model.errors import UsageError
from grader.model.messages import msg

DEFAULT_ID_PATTERN = r"\d{7,10}"
_DATE = re.compile(r"20[0-4]\d(0[1-9]|1[0-2])(0[1-9]|[12]\d|3[01])")
_SUFFIXES = "|".join(re.escape(each[1:]) for each in sorted(SOURCE_SUFFIXES))
_ENDINGS = re.compile(rf"(?i)(\s*\(\d{{1,3}}\)|\.(tar(-\d+)?|t?gz|zip|7z|bz2|xz|rar|egg|alz|{_SUFFIXES}))+$")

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


def _is_date(digits: str) -> bool:
    return bool(_DATE.fullmatch(digits))


def stand_in_id(name: str, key: str) -> str:
    """For a file with no id. No id starts with an underscore, and this holds no digit."""
    words = "-".join(re.findall(r"[^\W\d_]+", _ENDINGS.sub("", name)))[:30].strip("-")
    letters = "".join(chr(ord("a") + byte % 26) for byte in hashlib.sha256(key.encode()).digest()[:8])
    return "-".join(filter(None, ("_unidentified", words, letters)))


class IdFinder:
    def __init__(self, pattern: str | None = None, known: Iterable[str] = ()) -> None:
        """A group named `id` in `pattern` marks the id within a longer match. `known` is the roster's."""
        try:
            self.pattern = re.compile(
                (pattern or DEFAULT_ID_PATTERN).removeprefix("^").removesuffix("$"), re.I
            )
        except re.error as error:
            raise UsageError(
                msg(
                    "id_pattern `{pattern}` is not a regular expression: {error}",
                    pattern=str(pattern),
                    error=str(error),
                )
            ) from None
        self.known = {student_id.casefold(): student_id for student_id in known}

    def ids_in(self, name: str) -> list[str]:
        name = _ENDINGS.sub("", unicodedata.normalize("NFKC", name[:300]))
        if name.casefold() in self.known:
            return [self.known[name.casefold()]]
        found = []
        for match in self.pattern.finditer(name):
            start, end = match.span("id" if "id" in self.pattern.groupindex else 0)
            text = name[start:end]
            whole = not _runs_on(name, start) and not _runs_on(name, end)
            dates_it = _is_date(text) and text != name and text not in self.known
            if whole and not dates_it and is_safe_id(text):
                found.append(self.known.get(text.casefold(), text))
        # An id of another shape counts if the roster has it, unless it is as short as a copy's number.
        words = [word for word in re.findall(r"[a-z0-9]{3,}", name.casefold()) if word in self.known]
        return list(dict.fromkeys(found or [self.known[word] for word in words]))


def _runs_on(name: str, edge: int) -> bool:
    """Whether a match stops in the middle of a number or of a Latin word."""
    return edge > 0 and bool(re.fullmatch(r"\d\d|[A-Za-z]{2}", name[edge - 1 : edge + 1]))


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
    numbered_by_canvas = len(match["attachment"]) >= 5 and not _is_date(match["attachment"])
    return match if numbered_by_canvas and not _is_date(match["user"]) else None


def _blackboard(match: re.Match[str]) -> LmsName | None:
    try:
        time = datetime.strptime(match["time"], "%Y-%m-%d-%H-%M-%S")
    except ValueError:
        return None
    words = match["title_and_user"].split("_")
    logins = tuple("_".join(words[start:]) for start in range(1, len(words)))
    user = f"blackboard {match['title_and_user']}"
    return LmsName(user, match["file"] or "", logins=logins, submitted_at=time, is_receipt=not match["file"])
