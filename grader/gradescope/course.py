"""What the autograder is told: our `course.json`, and Gradescope's `submission_metadata.json`."""

from datetime import datetime
from pathlib import Path
from typing import Literal

from msgspec import Struct

from grader.gradebook.batch import Handin, Student
from grader.gradebook.store import read_json
from grader.model.messages import Locale
from grader.rubric.bundle import Bundle

COURSE_FILE = "course.json"
Visibility = Literal["visible", "after_due_date", "after_published", "hidden"]


class Settings(Struct, frozen=True, kw_only=True):
    visibility: Visibility
    hidden_visibility: Visibility  # of the rubric's hidden items
    games: int  # for the leaderboard; 0 for none
    locale: Locale
    minutes: float = 10  # after which Gradescope stops a run


class Course(Struct, frozen=True, kw_only=True):
    format: Literal[1] = 1
    settings: Settings
    bundle: Bundle


class _Dates(Struct):
    due_date: datetime | None = None


class _User(Struct):
    assignment: _Dates | None = None


class _Metadata(Struct):
    created_at: datetime
    assignment: _Dates | None = None
    users: list[_User] = []


def read_student(file: Path) -> Student:
    """When the work came, and any extension that its authors have."""
    metadata = read_json(file, _Metadata)
    handin = Handin(name="", sha256="", submitted_at=metadata.created_at)
    due = metadata.assignment and metadata.assignment.due_date
    own = [
        user.assignment.due_date for user in metadata.users if user.assignment and user.assignment.due_date
    ]
    extended = due and own and max(own) > due
    return Student(handin=handin, extension=max(own).isoformat(" ", "minutes") if extended else "")
