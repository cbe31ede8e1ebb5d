"""What an examiner tells the search for suspect lines: which call gave which answer."""

from typing import NamedTuple

from grader.judging.checks import Check

PRINTED = "<output>"  # what a statement that prints changes


class Subject(NamedTuple):
    """What a wrong answer is about, in the names of the student's code."""

    changed: tuple[str, ...] = ()  # the variables or members that the call must change, or calls it must make
    used: tuple[str, ...] = ()  # others that bear on the rule
    forbidden: tuple[str, ...] = ()
    shared_with: str = ""  # another function that answers the same question, likely with the same code
    left_over: bool = False  # it is wrong only after an earlier case, so something is not reset


class JudgedCall(NamedTuple):
    """The call of the student's code that gave one answer, when its case was run again."""

    check: Check
    function: str = ""  # empty for the whole run
    number: int | None = None  # among that function's calls in the run, from 0; None for all of them
    subject: Subject = Subject()
    alone: bool = True  # False if the run's other calls may have led to the answer
