"""`submission_metadata.json`: when the work came, and any extension that its authors have."""

from datetime import datetime
from pathlib import Path

from msgspec import Struct

from grader.gradebook.store import Handin, Student, read_json


class _Dates(Struct):
    due_date: datetime | None = None


class _User(Struct):
    assignment: _Dates | None = None


class _Metadata(Struct):
    created_at: datetime
    assignment: _Dates | None = None
    users: list[_User] = []


def read_student(file: Path) -> Student:
    metadata = read_json(file, _Metadata)
    handin = Handin(name="", sha256="", submitted_at=metadata.created_at)
    due = metadata.assignment and metadata.assignment.due_date
    own = [
        user.assignment.due_date for user in metadata.users if user.assignment and user.assignment.due_date
    ]
    extended = due and own and max(own) > due
    return Student(handin=handin, extension=max(own).isoformat(" ", "minutes") if extended else "")
