"""`course.json`: all that the autograder is told of the course."""

from typing import Literal

from msgspec import Struct

from grader.model.messages import Locale
from grader.rubric.bundle import Bundle

COURSE_FILE = "course.json"
Visibility = Literal["visible", "after_due_date", "after_published", "hidden"]


class Settings(Struct, frozen=True, kw_only=True):
    visibility: Visibility
    hidden_visibility: Visibility  # of the rubric's hidden items
    games: int  # for the leaderboard; 0 for none
    locale: Locale


class Course(Struct, frozen=True, kw_only=True):
    format: Literal[1] = 1
    settings: Settings
    bundle: Bundle
