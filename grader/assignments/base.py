"""The assignment interface, at the path that release 0.1 offered. It lives in `grader.judging.assignment`."""

from grader.judging.assignment import Assignment, Contest, Deck, Files, Handout, Job, Rule

__all__ = ["Assignment", "Contest", "Deck", "Files", "Handout", "Job", "Rule"]
