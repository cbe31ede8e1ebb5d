"""Stands in for the kit's lookup.py: a student's call is recorded, and evaluates nothing."""

import course
from deckgrader_wire import LOOK_UP


def look_up(cards: object) -> tuple[int, int, int, int]:
    course.game.course_called(LOOK_UP)
    return 0, 0, 0, 0
